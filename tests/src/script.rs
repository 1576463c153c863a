//! A recording that a test writes out, move by move.

use cubelet::{InputEvent, Options, PadAxis, PadButton};
use serde_json::json;

use crate::studio::Studio;

const SIZE: [u32; 2] = [96, 54];

/// What players do with their pads, in small frames that each last a twentieth of a second.
#[derive(Clone, Default)]
pub struct Script {
    frames: String,
    /// The input of the next frame.
    input: Vec<InputEvent>,
}

impl Script {
    /// The length of each frame.
    pub const FRAME_SECONDS: f32 = 0.05;

    /// Adds events to the next frame.
    pub fn send(&mut self, events: &[InputEvent]) -> &mut Self {
        self.input.extend(events);
        self
    }

    /// Lets time pass.
    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        for _ in 0..(seconds / Self::FRAME_SECONDS).round() as usize {
            let input = std::mem::take(&mut self.input);
            let frame = json!({"seconds": Self::FRAME_SECONDS, "size": SIZE, "input": input});
            self.frames += &format!("{frame}\n");
        }
        self
    }

    /// Presses and releases each button in turn.
    pub fn tap(&mut self, pad: u8, buttons: &[PadButton]) -> &mut Self {
        for &button in buttons {
            self.input.extend([true, false].map(|down| InputEvent::PadButton(pad, button, down)));
            self.wait(2.0 * Self::FRAME_SECONDS);
        }
        self
    }

    /// Holds a stick or a trigger at `value` for a while, and lets it go.
    pub fn push(&mut self, pad: u8, axis: PadAxis, value: f32, seconds: f32) -> &mut Self {
        self.input.push(InputEvent::PadAxis(pad, axis, value));
        self.wait(seconds).input.push(InputEvent::PadAxis(pad, axis, 0.0));
        self.wait(Self::FRAME_SECONDS)
    }

    /// Writes the recording so far, and returns the options that replay it.
    pub fn options(&self, studio: &Studio) -> Options {
        let header = json!({
            "version": 1, "seed": 0, "size": SIZE, "scene": null, "flags": {},
            "backface_culling": true, "frustum_culling": true, "occlusion_culling": true,
        });
        let file = studio.write("script.replay", format!("{header}\n{}", self.frames));
        Options::replaying(file).expect("it is a recording")
    }
}
