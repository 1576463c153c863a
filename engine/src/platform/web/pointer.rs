//! The mouse with its pointer lock, and fingers.

use wasm_bindgen::prelude::wasm_bindgen;
use winit::event::{MouseScrollDelta, Touch, TouchPhase};

use crate::input::{InputEvent, MouseButton};

/// Browsers make 100 to 132 CSS pixels of a wheel's notch, or three lines.
const PIXELS_A_NOTCH: f64 = 116.0;
const LINES_A_NOTCH: f32 = 3.0;

#[wasm_bindgen(js_namespace = cubelet)]
extern "C" {
    #[wasm_bindgen(js_name = captureCursor)]
    fn capture_cursor(wanted: bool);
    #[wasm_bindgen(js_name = isCursorLocked)]
    fn is_cursor_locked() -> bool;
    #[wasm_bindgen(js_name = awaitsLock)]
    fn awaits_lock() -> bool;
}

#[derive(Default)]
pub(super) struct Pointer {
    wants_lock: bool,
    is_locked: bool,
    /// The mouse's buttons that are down.
    buttons: Vec<MouseButton>,
    /// What those have done since a click asked for the lock.
    held_back: Vec<InputEvent>,
    /// The fingers that are down.
    fingers: Vec<u64>,
}

impl Pointer {
    /// Asks for the lock or lets it go, and tells the game if the player has ended it.
    pub fn update_lock(&mut self, wanted: bool, input: &mut Vec<InputEvent>) {
        let was_locked = std::mem::replace(&mut self.is_locked, is_cursor_locked());
        if std::mem::replace(&mut self.wants_lock, wanted) != wanted {
            capture_cursor(wanted);
        } else if wanted && was_locked && !self.is_locked {
            input.push(InputEvent::CursorFreed);
        }
    }

    /// Without the lock that the game wants, the mouse is only on its way somewhere, unless it drags.
    pub fn mouse_counts(&self) -> bool {
        self.fingers.is_empty() && (self.is_locked || !self.wants_lock || !self.buttons.is_empty())
    }

    pub fn click(&mut self, button: MouseButton, down: bool, input: &mut Vec<InputEvent>) {
        self.buttons.retain(|&other| other != button);
        self.buttons.extend(down.then_some(button));
        let asks_for_lock = down && self.wants_lock && !self.is_locked;
        let waits = asks_for_lock || !self.held_back.is_empty();
        let events = if waits { &mut self.held_back } else { input };
        events.push(InputEvent::MouseButton(button, down));
    }

    /// A click that has taken the lock is spent. One that was refused it is the game's.
    pub fn settle_clicks(&mut self, input: &mut Vec<InputEvent>) {
        if is_cursor_locked() {
            self.held_back.retain(|event| matches!(event, InputEvent::MouseButton(_, false)));
        } else if awaits_lock() {
            return;
        }
        input.append(&mut self.held_back);
    }

    pub fn touch(&mut self, touch: Touch, pixel_size: f32, input: &mut Vec<InputEvent>) {
        let [x, y] = [touch.location.x, touch.location.y].map(|it| it as f32 / pixel_size);
        self.fingers.retain(|&other| other != touch.id);
        input.push(match touch.phase {
            TouchPhase::Started | TouchPhase::Moved => {
                self.fingers.push(touch.id);
                InputEvent::Finger(touch.id, x, y)
            }
            TouchPhase::Ended | TouchPhase::Cancelled => InputEvent::FingerUp(touch.id),
        });
    }
}

/// How far the wheel has turned, on a screen with `scale` pixels to a CSS pixel.
pub(super) fn notches(delta: MouseScrollDelta, scale: f64) -> f32 {
    match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines / LINES_A_NOTCH,
        MouseScrollDelta::PixelDelta(pixels) => {
            let notches = (pixels.y / scale / PIXELS_A_NOTCH) as f32;
            // Only a touchpad moves by less than a notch.
            if notches.abs() < 0.75 { notches } else { notches.round() }
        }
    }
}
