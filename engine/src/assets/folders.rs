//! Where a game's own files are, and where its player's go.

use std::path::{Component, Path, PathBuf};

use super::file;
use crate::error::Result;

const ASSETS: &str = "assets";

/// The path of a file in the game's `assets` folder, wherever the game was started from.
///
/// That folder is the first that exists of these: beside the program; in the `Resources` of a macOS
/// bundle; under `cargo run` and `cargo test`, in the crate or a folder above it; and in the working
/// folder, which is also where a browser has it.
///
/// ```no_run
/// # let mut app = cubelet::App::new();
/// app.load_scene(cubelet::asset_path("levels/cellar.json"))?;
/// # Ok::<(), cubelet::Error>(())
/// ```
pub fn asset_path(name: impl AsRef<Path>) -> PathBuf {
    // A program may be started through a link, and its files are beside the real one.
    let program = std::env::current_exe().ok().map(|program| file::real_path(&program));
    let beside = program.as_deref().and_then(Path::parent);
    let bundle = beside.filter(|it| it.ends_with("Contents/MacOS"));
    let bundle = bundle.map(|it| it.with_file_name("Resources"));
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let homes = beside.into_iter().chain(bundle.as_deref());
    let homes = homes.chain(package.iter().flat_map(|package| package.ancestors()));
    let is_folder = |path: &PathBuf| file::source().metadata(path).is_ok_and(|it| !it.is_file);
    let folder = homes.map(|home| home.join(ASSETS)).find(is_folder);
    folder.unwrap_or_else(|| ASSETS.into()).join(name)
}

/// The path for a file of the player's, such as a saved game, in a folder that is named after the `game`.
/// It makes the folders that are missing.
///
/// That folder is in `~/.local/share` (or `$XDG_DATA_HOME`), `~/Library/Application Support` or
/// `%APPDATA%`. In a browser it is in the page's storage.
///
/// ```no_run
/// cubelet::save_json(cubelet::player_path("Moon Miner", "best.json")?, &1200)?;
/// # Ok::<(), cubelet::Error>(())
/// ```
pub fn player_path(game: &str, name: impl AsRef<Path>) -> Result<PathBuf> {
    for part in [Path::new(game), name.as_ref()] {
        let is_plain = |step| matches!(step, Component::Normal(_));
        if part.as_os_str().is_empty() || !part.components().all(is_plain) {
            return Err(format!("{part:?} is no name for something in the player's folder").into());
        }
    }
    file::in_data_folder(&Path::new(game).join(name))
}
