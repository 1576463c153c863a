//! Menus, worked as a player works them.

mod bindings;
mod devices;
mod lists;
mod panels;
mod typing;
mod widgets;

use cubelet::prelude::*;

const FRAME: f32 = 1.0 / 60.0;

/// A game that has shown one frame of the menu that `system` calls for.
fn open<S: 'static>(state: S, system: impl FnMut(&mut Context<S>) + 'static) -> App<S> {
    let mut options = Options::default();
    (options.size, options.threads) = ((480, 360), Some(1));
    let mut app = App::with_options(state, options).unwrap();
    app.add_system(Stage::Update, system);
    app.step(FRAME).unwrap();
    app
}

/// What a player does. Each of these ends with a frame.
trait Player {
    fn wait(&mut self, frames: usize);
    /// Taps controls, named as in a bindings file, each in a frame of its own.
    fn tap(&mut self, controls: &str);
    fn send(&mut self, event: InputEvent);
    fn point(&mut self, at: Vec2) {
        self.send(InputEvent::Cursor(at.x, at.y));
    }
    fn click_at(&mut self, at: Vec2) {
        self.point(at);
        self.tap("mouse.Left");
    }
    fn place(&self, label: &str) -> Vec2;
    fn click(&mut self, label: &str) {
        self.click_at(self.place(label));
    }
}

impl<S: 'static> Player for App<S> {
    fn wait(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.step(FRAME).unwrap());
    }

    fn tap(&mut self, controls: &str) {
        for control in controls.split_whitespace() {
            self.input.tap(control.parse::<Control>().unwrap());
            self.wait(1);
        }
    }

    fn send(&mut self, event: InputEvent) {
        self.input.send(event);
        self.wait(1);
    }

    #[track_caller]
    fn place(&self, label: &str) -> Vec2 {
        self.ui.locate(label).unwrap_or_else(|| panic!("{label:?} is not in view"))
    }
}
