//! Cubelet's sample game: fly through a field of cubes and collect the golden ones against the
//! clock. With `--scene` it is a viewer for scenes and models.

mod building;
mod controls;
mod field;
mod flight;
mod hud;
mod menus;
mod preferences;
mod round;
mod shooting;
mod sounds;
mod switches;
mod title;
mod viewer;

use std::io::{self, Write};
use std::path::PathBuf;

use cubelet::limits;
use cubelet::prelude::*;

use crate::preferences::Preferences;

fn main() -> Result {
    let mut options = Options::from_args_with([
        Flag::value::<CubeCount>(
            "cubes",
            "N",
            "How many cubes the game has [default: as in Settings, 20000]",
        ),
        Flag::value::<bool>(
            "menus",
            "BOOL",
            "Show a title and a pause menu [default: in a window]",
        ),
        Flag::value::<PathBuf>("bindings", "FILE", "Rebind the controls from this file"),
        Flag::value::<PathBuf>("save-bindings", "FILE", "Write the controls to this file and exit"),
        Flag::value::<PathBuf>("describe", "FILE", "List what is in a model, and exit"),
    ])?;
    if let Some(file) = options.flag::<PathBuf>("describe")? {
        return describe(&Model::load(file)?);
    }
    if options.scene.as_deref().is_some_and(viewer::is_model) {
        return viewer::launch(options);
    }
    if options.scene.is_some() {
        let mut app = App::with_options((), options)?;
        controls::bind(&mut app.input);
        return launch(app, |_| Ok(()));
    }
    // A recording keeps the flags, so that it replays alike with a window and without.
    let has_player = !options.headless && options.replay.is_none();
    if has_player {
        options.flags.entry("menus".into()).or_insert("true".into());
        Preferences::load_into(&mut options)?;
    }
    let preferences = Preferences::of(&options)?;
    let cubes = options.flag("cubes")?.map_or(preferences.cubes, |CubeCount(cubes)| cubes);
    let mut app = round::app(options, cubes, preferences)?;
    if app.options().flag("menus")? == Some(true) {
        menus::add(&mut app);
    }
    if has_player {
        preferences::keep(&mut app);
    }
    launch(app, print_score)
}

fn describe(model: &Model) -> Result {
    let warnings = model.warnings().iter().map(|warning| format!("warning: {warning}\n"));
    let text = model.describe() + &String::from_iter(warnings);
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` may have seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_score(app: &mut App<round::Round>) -> Result {
    let round::Round { score, found, golden, .. } = app.state;
    if score > 0 {
        writeln!(io::stdout(), "Score {score}, with {found} of {golden} golden cubes")?;
    }
    Ok(())
}

/// Adds what the game and the viewer have in common, and runs either.
fn launch<S: 'static>(mut app: App<S>, at_end: fn(&mut App<S>) -> Result) -> Result {
    if let Some(file) = app.options().flag::<PathBuf>("bindings")? {
        app.input.load_bindings(file)?;
    }
    if let Some(file) = app.options().flag::<PathBuf>("save-bindings")? {
        return app.input.save_bindings(file);
    }
    app.input.capture_cursor(true);
    app.add_system(Stage::Input, switches::pause)
        .add_system(Stage::Update, building::add_cube)
        .add_system(Stage::Update, building::remove_cube)
        .add_system(Stage::Update, switches::switch)
        .add_system(Stage::Update, title::system());
    app.launch_then(at_end)
}

/// A number of cubes that is within the engine's limit.
struct CubeCount(u32);

impl std::str::FromStr for CubeCount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.parse().ok().filter(|&count: &u32| u64::from(count) <= limits::ENTITIES);
        count.map(Self).ok_or(format!("expected a whole number from 0 to {}", limits::ENTITIES))
    }
}
