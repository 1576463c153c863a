//! Turns a folder of models into thumbnails, each with a depth map and an id map.
//!
//! `cargo run --release --example thumbnails -- --models assets/models --out thumbnails`

use std::path::{Path, PathBuf};

use cubelet::prelude::*;
use cubelet::{Error, FrameData};
use indicatif::ProgressBar;

fn main() -> Result {
    let mut options = Options::from_args_with([
        Flag::value::<PathBuf>("models", "FOLDER", "Where to look for models [default: .]"),
        Flag::value::<PathBuf>("out", "FOLDER", "Where to write [default: thumbnails]"),
        Flag::value::<u32>("side", "PIXELS", "A thumbnail's width and height [default: 256]"),
    ])?;
    let side = options.flag("side")?.unwrap_or(256);
    options.size = (side, side);
    let models: PathBuf = options.flag("models")?.unwrap_or(".".into());
    let out: PathBuf = options.flag("out")?.unwrap_or("thumbnails".into());
    match draw_all(options, &models, &out)? {
        0 => Ok(()),
        failures => Err(format!("{failures} models could not be drawn").into()),
    }
}

/// Draws every model below `folder` to the same place below `out`, and returns how many failed.
pub fn draw_all(options: Options, folder: &Path, out: &Path) -> Result<usize> {
    let (mut app, mut data) = (App::with_options((), options)?, FrameData::default());
    data.transparent = true;
    let [zenith, horizon, ground] = [0xffffff, 0xa0a4ac, 0x404040].map(Color::hex);
    app.environment.sky = Some(Sky::new(zenith, horizon, ground).with_lighting(1.0));
    app.environment.tone_mapping = ToneMapping::Neutral;
    (app.environment.ambient, app.environment.samples) = (Color::BLACK, 4);

    let models = find_models(folder)?;
    let (bar, mut failures) = (ProgressBar::new(models.len() as u64), 0);
    for model in bar.wrap_iter(models.iter()) {
        let name = out.join(model.strip_prefix(folder).map_err(Error::new)?);
        if let Err(error) = draw(&mut app, model, &mut data).and_then(|()| save(&data, &name)) {
            bar.suspend(|| eprintln!("{error}"));
            failures += 1;
        }
    }
    Ok(failures)
}

fn find_models(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut models = Vec::new();
    for entry in folder.read_dir().map_err(|cause| Error::new(cause).at(folder.display()))? {
        let (path, kind) = entry.and_then(|it| Ok((it.path(), it.file_type()?)))?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if kind.is_dir() {
            models.extend(find_models(&path)?);
        } else if ["glb", "gltf", "obj"].iter().any(|known| extension == *known) {
            models.push(path);
        }
    }
    models.sort();
    Ok(models)
}

fn draw(app: &mut App, file: &Path, data: &mut FrameData) -> Result {
    let model = Model::load(file)?.without_lights();
    app.world.clear();
    let eye = Transform::at(0.55, 0.4, 1.0).looking_at(Vec3::ZERO);
    let camera = app.world.spawn((eye, Camera::perspective(0.5)));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(0.25, -1.0, -0.8))));
    let root = app.world.spawn((Transform::IDENTITY,));
    model.spawn(&mut app.world, root)?;
    app.frame_bounds(camera, model.bounds()).map_err(|error| error.at(file.display()))?;
    app.draw_data(data);
    Ok(())
}

/// `robot.glb` gives `robot.glb.png`, `robot.glb.depths.npy` and `robot.glb.ids.npy`.
fn save(data: &FrameData, name: &Path) -> Result {
    let with = |suffix: &str| {
        let mut path = name.as_os_str().to_owned();
        path.push(suffix);
        path
    };
    let folder = name.parent().unwrap_or(name);
    std::fs::create_dir_all(folder).map_err(|cause| Error::new(cause).at(folder.display()))?;
    data.save_rgba(with(".png"))?;
    data.save_depths(with(".depths.npy"))?;
    data.save_ids(with(".ids.npy"))
}
