//! A folder to run the game in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use image::RgbImage;
use serde_json::Value;
use tempfile::TempDir;

use crate::game::{game, read_json, test_game};
use crate::process::wait_for;

/// A temporary folder that holds `scene.json`: three lit cubes before a camera at (0, 0, 6).
pub struct Studio {
    folder: TempDir,
    /// Where a game that is run here keeps its player's files.
    home: TempDir,
}

impl Default for Studio {
    fn default() -> Self {
        let temporary = || TempDir::new().expect("there is a folder for temporary files");
        let studio = Self { folder: temporary(), home: temporary() };
        studio.write("scene.json", Self::SCENE);
        studio
    }
}

impl Studio {
    /// What `scene.json` starts as.
    pub const SCENE: &str = r##"{"version": 1, "background": "#204060", "entities": [
        {"position": [0, 0, 6], "camera": {}},
        {"sun": {"direction": [-1, -2, -3]}},
        {"mesh": "cube", "rotation": [30, 20, 0], "tint": "#ff8040"},
        {"mesh": "cube", "position": [2, 1, -1], "tint": "#40ff80"},
        {"mesh": "cube", "position": [0, 0, 90]}
    ]}"##;

    /// The game, run in this folder with flags that are separated by spaces.
    pub fn game(&self, flags: &str) -> Command {
        self.prepare(game(), flags)
    }

    /// Like [`Studio::game`], for a small game whose flags make it fail, panic or run twice.
    pub fn test_game(&self, flags: &str) -> Command {
        self.prepare(test_game(), flags)
    }

    fn prepare(&self, mut game: Command, flags: &str) -> Command {
        game.current_dir(self.folder.path()).args(flags.split_whitespace());
        game.envs(self.player_variables());
        game
    }

    /// Variables that keep a game from the settings of whoever runs the tests.
    pub fn player_variables(&self) -> [(&'static str, PathBuf); 3] {
        let home = self.home.path();
        [("XDG_DATA_HOME", home.into()), ("APPDATA", home.into()), ("HOME", home.into())]
    }

    /// The file in which the sample keeps its settings.
    pub fn preferences_path(&self) -> PathBuf {
        let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { "" };
        self.home.path().join(data).join("cubelet-game/preferences.json")
    }

    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), contents).expect("the folder is writable");
        self.path(name)
    }

    /// The names of the files in the folder, in order.
    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.folder.path()).expect("the folder exists").flatten();
        let mut names = Vec::from_iter(files.map(|it| it.file_name().to_string_lossy().into()));
        names.sort();
        names
    }

    /// A file's text; empty while it does not exist.
    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Reads a JSON file.
    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        read_json(self.path(name))
    }

    /// Reads a PNG file.
    #[track_caller]
    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).expect("it is a picture").into_rgb8()
    }

    /// Waits until a running game has added `more` frames to a recording, and returns how many it
    /// holds then.
    #[track_caller]
    pub fn wait_for_frames(&self, recording: &str, more: usize) -> usize {
        let frames = || self.text(recording).matches('\n').count().saturating_sub(1);
        let goal = frames() + more;
        wait_for("recorded frames", || Some(frames()).filter(|&now| now >= goal))
    }
}
