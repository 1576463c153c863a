//! Scene files as a game sees them: loading, refusing, saving and reloading.

mod abuse;
mod fixture;
mod keeping;
mod levels;
mod loading;
mod looks;
mod loose_files;
mod merging;
mod models;
mod physics;
mod prefabs;
mod refusing;
mod reloading;
mod saving;

use std::fs;
use std::path::{Path, PathBuf};

use cubelet::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

/// A game's own component, registered as `"health"`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Health {
    points: f32,
}

/// An empty game that draws small frames.
fn app() -> App {
    let mut app = App::new();
    app.resize(96, 64).unwrap();
    app.register_component::<Health>("health").unwrap();
    app
}

fn loaded(path: &Path) -> App {
    let mut app = app();
    app.load_scene(path).unwrap();
    app
}

/// The pixels after a step of `seconds`.
fn picture(app: &mut App, seconds: f32) -> Frame {
    app.step(seconds).unwrap();
    app.frame().clone()
}

/// Two pictures of nothing would be equal too.
#[track_caller]
fn assert_same_picture(first: &mut App, second: &mut App, seconds: f32) {
    let (first, second) = (picture(first, seconds), picture(second, seconds));
    assert!(first.pixels().iter().any(|&pixel| pixel != first.pixel(0, 0)), "nothing was drawn");
    assert!(first == second, "the pictures differ");
}

fn named(app: &App, name: &str) -> Entity {
    let mut names = app.world.query::<(Entity, &Name)>();
    names.iter().find(|(_, own)| own.0 == name).unwrap_or_else(|| panic!("no {name:?}")).0
}

/// A copy of the component of the entity with this name.
fn component<T: cubelet::hecs::Component + Clone>(app: &App, name: &str) -> T {
    T::clone(&app.world.get::<&T>(named(app, name)).unwrap())
}

/// A version 1 file with these top-level keys.
fn scene(keys: &str) -> String {
    format!("{{\"version\": 1, {keys}}}")
}

/// A version 1 file with these entities.
fn entities(list: &str) -> String {
    scene(&format!("\"entities\": [{list}]"))
}

/// A folder of files for one test.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A copy of the version 1 fixture, whose `scene.json` uses every key.
    fn with_fixture() -> Self {
        let folder = Self::new();
        for file in fs::read_dir(fixture()).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.0.path()).unwrap();
        let mut names =
            Vec::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

fn fixture() -> PathBuf {
    cubelet_tests::root().join("tests/fixtures/scene-v1")
}

/// A PNG file of one texel.
fn png(rgb: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let texel = image::RgbImage::from_pixel(1, 1, image::Rgb(rgb));
    texel.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A scene whose picture is all one texture.
fn wall(texture: &str) -> String {
    scene(&format!(
        r#""materials": {{"wall": {{"texture": "{texture}", "unlit": true}}}},
        "entities": [
            {{"name": "eye", "camera": {{}}, "position": [0, 0, 2]}},
            {{"name": "wall", "mesh": "cube", "material": "wall", "scale": [50, 50, 1]}}
        ]"#
    ))
}

fn centre(app: &mut App) -> u32 {
    picture(app, 0.0).pixel(48, 32)
}
