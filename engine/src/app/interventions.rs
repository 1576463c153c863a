//! Where the inspector comes between a platform and its game, and how a replay repeats what it did.

use super::driver::AnyApp;
use super::recording::FrameInput;
use crate::error::Result;
use crate::input::InputEvent;

impl dyn AnyApp {
    /// The inspector's turn before a frame that the game steps by itself.
    pub fn inspect_without_runner(&mut self, seconds: f32) {
        if !self.inspect(&mut Vec::new(), seconds, true) {
            let mut frame = FrameInput::default();
            self.add_interventions(&mut frame, false);
            frame.input.into_iter().for_each(|event| self.input.send(event));
        }
    }

    /// Makes the changes that a recording holds for a frame.
    pub fn repeat_interventions(&mut self, frame: &FrameInput) -> Result {
        frame.tweaks.iter().for_each(|(name, &value)| self.tweaks.set(name.clone(), value));
        let repeated = frame.edits.iter().try_for_each(|edit| self.repeat(edit));
        repeated.map_err(|error| error.at("an edit in the recording"))
    }

    /// Whether the window is to hide the cursor and keep it.
    #[cfg(feature = "window")]
    pub fn wants_cursor(&self) -> bool {
        #[cfg(feature = "inspector")]
        if self.parts().0.inspector.as_ref().is_some_and(|inspector| inspector.is_open()) {
            return false;
        }
        self.input.cursor_captured()
    }
}

#[cfg(feature = "inspector")]
impl dyn AnyApp {
    /// Gives the inspector, if there is one, the devices' `events` and its turn. Returns whether it holds
    /// the game still for this frame.
    pub fn inspect(&mut self, events: &mut Vec<InputEvent>, seconds: f32, may_hold: bool) -> bool {
        let (driver, game) = self.parts_mut();
        let Some(inspector) = &mut driver.inspector else { return false };
        events.drain(..).for_each(|event| inspector.send(event));
        inspector.take_turn(game.context(), &mut driver.editor, seconds, may_hold)
    }

    /// Adds to a frame the events that the inspector passes on, and the changes that it has made.
    pub fn add_interventions(&mut self, frame: &mut FrameInput, is_replay: bool) {
        if let Some(inspector) = &mut self.parts_mut().0.inspector {
            inspector.hand_over(frame, is_replay);
        }
    }

    fn repeat(&mut self, edit: &serde_json::Value) -> Result {
        let edit = serde_json::from_str(&edit.to_string())
            .map_err(|it| crate::assets::json::cause(&it))?;
        let (driver, game) = self.parts_mut();
        driver.editor.apply(&mut game.context().level(), edit).map(drop)
    }
}

#[cfg(not(feature = "inspector"))]
impl dyn AnyApp {
    pub fn inspect(&mut self, _: &mut Vec<InputEvent>, _: f32, _: bool) -> bool {
        false
    }

    pub fn add_interventions(&mut self, _: &mut FrameInput, _: bool) {}

    fn repeat(&mut self, _: &serde_json::Value) -> Result {
        Err("it needs Cubelet's Cargo feature `inspector`".into())
    }
}
