use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::*;
use crate::app::App;
use crate::assets::file::{Disk, Metadata};

/// A scene that shows a red triangle on blue.
const FILES: [(&str, &str); 3] = [
    ("/game/level.json", r#"{"version":1,"background":[0,0,1],"entities":[{"model":"A.obj"}]}"#),
    ("/game/a.obj", "mtllib a.mtl\nusemtl red\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3"),
    ("/game/a.mtl", "newmtl red\nKd 1 0 0"),
];

struct InMemory;

impl FileSource for InMemory {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        Ok(Metadata { is_file: true, bytes: self.read(path)?.len() as u64, modified: None })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = FILES.iter().find(|(name, _)| path == Path::new(name));
        Ok(file.ok_or(io::ErrorKind::NotFound)?.1.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<OsString>> {
        Ok(FILES.map(|(name, _)| name["/game/".len()..].into()).into())
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}

impl Screen for [u32; 81] {
    fn size(&self) -> Option<(u32, u32)> {
        Some((9, 9))
    }

    fn request_size(&mut self, _: (u32, u32)) {}

    fn present(&mut self, draw: &mut dyn FnMut(&mut [u32]) -> Result<Change>) -> Result {
        draw(self).map(drop)
    }
}

#[test]
fn progress_on_a_screen_is_the_true_one_and_a_replay_sees_the_same() -> Result {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    /// How many of the pictures can be read so far.
    static RELEASED: AtomicUsize = AtomicUsize::new(0);
    struct SlowDisk;
    impl FileSource for SlowDisk {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            while number.is_some_and(|number| RELEASED.load(Relaxed) < number) {
                std::thread::yield_now();
            }
            Disk.read(path)
        }

        fn metadata(&self, path: &Path) -> io::Result<Metadata> {
            Disk.metadata(path)
        }

        fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
            Disk.list(folder)
        }

        fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
            Disk.absolute(path)
        }

        fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
            Disk.canonical(path)
        }
    }

    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    for name in ["1.bmp", "2.bmp"] {
        image::RgbImage::new(400, 400).save(path(name)).map_err(Error::new)?;
    }
    let materials = r#"{"a": {"texture": "2.bmp"}, "b": {"texture": "1.bmp"}}"#;
    std::fs::write(path("level.json"), format!(r#"{{"version": 1, "materials": {materials}}}"#))?;
    let game = |options| -> Result<App<Vec<f32>>> {
        let mut app = App::with_options(Vec::new(), options)?;
        let level = path("level.json");
        app.add_system(crate::Stage::Update, move |ctx| {
            let progress = ctx.preload_scene(&level);
            ctx.state.push(progress);
        });
        Ok(app)
    };

    let mut app = game(Options { record: Some(path("run.replay")), ..Options::default() })?;
    let mut runner = Runner::start(&mut app, &SlowDisk)?;
    for (released, least) in [(0, 0.001), (1, 0.45), (2, 1.0)] {
        RELEASED.store(released, Relaxed);
        while app.state.last().is_none_or(|&progress| progress < least) {
            runner.tick(&mut app, 0.01, Some(&mut [0; 81]))?;
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(app.state[app.state.len() - 1] < least + 0.1, "{:?}", app.state);
    }
    let mut replay = game(Options::replaying(path("run.replay"))?)?;
    replay.run()?;
    assert_eq!(replay.state, app.state);
    Ok(())
}

#[test]
fn a_run_needs_only_the_files_the_time_and_the_screen_that_it_is_given() -> Result {
    let scene = Some("/game/level.json".into());
    let mut app = App::with_options((), Options { scene, frames: Some(2), ..Options::default() })?;
    let (mut runner, mut screen) = (Runner::start(&mut app, &InMemory)?, [0; 81]);
    assert!(!runner.tick(&mut app, 0.125, Some(&mut screen))?);
    assert!(runner.tick(&mut app, 60.0, Some(&mut screen))?);
    assert_eq!(app.time.elapsed(), 0.375);
    assert_eq!(screen[0], 0x0000ff);
    assert!(screen[40] > 0 && screen[40] & 0xffff == 0, "{:06x}", screen[40]);
    assert_eq!(app.frame().pixels(), screen);
    Ok(())
}
