//! The inspector, worked by its widgets as a user works it.

mod editing;
mod running;
mod saving;

use cubelet::prelude::*;
use cubelet_tests::Studio;
use serde::{Deserialize, Serialize};

use crate::FRAME;

/// The camera looks along -Z at a cube named "box".
const LEVEL: &str = r##"// Überschrift
{
  "version": 1,
  "materials": { "paint": { "color": "#808080" } }, /* é */
  "entities": [
    { "name": "eye", "position": [0, 0, 6], "camera": {} },
    { "name": "lamp", "position": [0,3,3], "point_light": { "intensity": 16 } }, // warm
    {
      "name": "box",
      "mesh": "cube",
      "material": "paint",
      "components": { "runner": { "speed": 5.5, "lives": 3 } } // fast
    },
  ],
}
"##;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Runner {
    speed: f32,
    lives: u32,
}

/// A game with its inspector open, and the folder of its files.
struct Bench {
    app: App,
    studio: Studio,
}

impl Bench {
    fn new() -> Self {
        Self::with(&[("level.json", LEVEL)])
    }

    /// It loads the first of the files.
    fn with(files: &[(&str, &str)]) -> Self {
        let studio = Studio::default();
        files.iter().for_each(|(name, text)| _ = studio.write(name, text));
        let mut options = Options::default();
        options.inspect = true;
        let mut app = App::with_options((), options).unwrap();
        app.register_component::<Runner>("runner").unwrap();
        app.load_scene(studio.path(files[0].0)).unwrap();
        app.step(FRAME).unwrap();
        Self { app, studio }
    }

    /// Gives each event a frame, and then waits for what the last has done to be shown.
    fn send(&mut self, events: &[InputEvent]) {
        for &event in events {
            self.app.inspector().unwrap().send(event);
            self.app.step_without_drawing(FRAME).unwrap();
        }
        self.app.step_without_drawing(FRAME).unwrap();
    }

    fn tap(&mut self, keys: &[Key]) {
        for &key in keys {
            self.send(&[true, false].map(|down| InputEvent::Key(key, down)));
        }
    }

    fn ctrl(&mut self, key: Key) {
        self.send(&[InputEvent::Key(Key::ControlLeft, true)]);
        self.tap(&[key]);
        self.send(&[InputEvent::Key(Key::ControlLeft, false)]);
    }

    fn drag(&mut self, from: Vec2, to: Vec2) {
        let at = |pixel: Vec2| InputEvent::Cursor(pixel.x, pixel.y);
        let button = |down| InputEvent::MouseButton(MouseButton::Left, down);
        self.send(&[at(from), button(true), at(from.midpoint(to)), at(to), button(false)]);
    }

    fn shows(&mut self, label: &str) -> bool {
        self.app.inspector().unwrap().ui().locate(label).is_some()
    }

    #[track_caller]
    fn locate(&mut self, label: &str) -> Vec2 {
        let found = self.app.inspector().unwrap().ui().locate(label);
        found.unwrap_or_else(|| panic!("nothing is labelled {label:?}"))
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        let pixel = self.locate(label);
        self.drag(pixel, pixel);
    }

    /// Replaces the text of a field.
    #[track_caller]
    fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.tap(&[Key::End]);
        self.tap(&[Key::Backspace; 24]);
        self.send(&Vec::from_iter(text.chars().map(InputEvent::Text)));
        self.tap(&[Key::Escape]);
    }

    /// Selects the first entity that a search finds, which has this title.
    #[track_caller]
    fn select(&mut self, title: &str) -> Entity {
        self.fill("Search", title);
        let first = self.locate("Environment") + vec2(0.0, 22.0);
        self.drag(first, first);
        self.selection().expect("the search finds it")
    }

    fn selection(&mut self) -> Option<Entity> {
        self.app.inspector().unwrap().selection()
    }

    fn get<T: cubelet::hecs::Component + Clone>(&self, entity: Entity) -> T {
        T::clone(&self.app.world.get::<&T>(entity).unwrap())
    }

    fn count<T: cubelet::hecs::Component>(&self) -> usize {
        self.app.world.query::<&T>().iter().len()
    }

    /// Chooses a component, and presses the button that adds or removes it.
    fn press_for_component(&mut self, button: &str) {
        for _ in 0..40 {
            if self.shows(button) {
                return self.click(button);
            }
            let next = self.locate("Component") + vec2(120.0, 0.0);
            self.drag(next, next);
        }
        panic!("there is no button {button:?}");
    }
}
