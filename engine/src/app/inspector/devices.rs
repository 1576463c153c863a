//! Who gets each event: the inspector, the game, or both.

use crate::input::{Input, InputEvent, Key, Modifier, MouseButton, PadButton};

/// Pushing both sticks in is a pad's F12.
const STICKS: [PadButton; 2] = [PadButton::LeftThumb, PadButton::RightThumb];

#[derive(Default)]
pub(super) struct Devices {
    pub is_open: bool,
    /// Whether the game gets what the panels do not take.
    pub is_playing: bool,
    /// What the inspector reads.
    pub input: Input,
    /// What the game has yet to be given.
    pub for_game: Vec<InputEvent>,
    /// The input does not know of a press that a panel has taken.
    pub is_mouse_down: bool,
    /// Whether there has been no click since the last edit, which the next one then continues.
    pub is_same_gesture: bool,
    /// For each control that the game holds, the event that lets go of it.
    releases: Vec<InputEvent>,
    /// The presses of F12 and of the sticks that have not ended.
    switches: Vec<InputEvent>,
}

impl Devices {
    pub fn new() -> Self {
        let mut input = Input::default();
        input.bind("look_drag", MouseButton::Right);
        input.bind("duplicate", Key::D.with(Modifier::Ctrl));
        input.bind("undo", Key::Z.with(Modifier::Ctrl));
        input.bind("save", Key::S.with(Modifier::Ctrl));
        Self { is_open: true, input, ..Self::default() }
    }

    pub fn send(&mut self, event: InputEvent) {
        if self.is_switch(event) {
            self.is_open = !self.is_open;
            self.is_mouse_down = false;
            self.input.send(InputEvent::Focus(false));
            self.input.send(InputEvent::Focus(true));
            return self.release_game();
        }
        if let InputEvent::MouseButton(MouseButton::Left, is_down) = event {
            self.is_mouse_down = is_down;
            self.is_same_gesture &= !is_down;
        }
        if let InputEvent::Finger(..) | InputEvent::FingerUp(_) = event {
            self.is_mouse_down = matches!(event, InputEvent::Finger(..));
            self.is_same_gesture &= self.is_mouse_down;
        }
        let is_release = release_of(event) == Some(event);
        let mut is_for_game = !self.is_open;
        if self.is_open || is_release || matches!(event, InputEvent::Cursor(..)) {
            let seen = self.input.events().len();
            self.input.send(event);
            is_for_game |= self.is_playing && self.input.events().len() > seen;
        }
        is_for_game |= matches!(event, InputEvent::Focus(_) | InputEvent::PadPlugged(..));
        if is_for_game && !matches!(event, InputEvent::Key(Key::F12, _)) {
            self.for_game.push(event);
            self.releases.retain(|&release| Some(release) != release_of(event));
            self.releases.extend(release_of(event).filter(|_| !is_release));
        }
    }

    /// Lets go of all that the game holds, unless it still gets the devices.
    pub fn release_game(&mut self) {
        if self.is_open && !self.is_playing {
            self.for_game.append(&mut self.releases);
        }
    }

    /// Whether an event opens or closes the inspector.
    fn is_switch(&mut self, event: InputEvent) -> bool {
        self.switches.retain(|&press| release_of(press) != Some(event));
        let is_press = match event {
            InputEvent::Key(Key::F12, is_down) => is_down,
            InputEvent::PadButton(_, button, is_down) => is_down && STICKS.contains(&button),
            InputEvent::Focus(false) => {
                self.switches.clear();
                false
            }
            _ => false,
        };
        if !is_press || self.switches.contains(&event) {
            return false;
        }
        self.switches.push(event);
        let InputEvent::PadButton(pad, ..) = event else { return true };
        STICKS.iter().all(|&stick| self.switches.contains(&InputEvent::PadButton(pad, stick, true)))
    }
}

/// The event that puts the same control at rest.
fn release_of(event: InputEvent) -> Option<InputEvent> {
    match event {
        InputEvent::Key(key, _) => Some(InputEvent::Key(key, false)),
        InputEvent::MouseButton(button, _) => Some(InputEvent::MouseButton(button, false)),
        InputEvent::PadButton(pad, button, _) => Some(InputEvent::PadButton(pad, button, false)),
        InputEvent::PadAxis(pad, axis, _) => Some(InputEvent::PadAxis(pad, axis, 0.0)),
        InputEvent::Finger(id, ..) | InputEvent::FingerUp(id) => Some(InputEvent::FingerUp(id)),
        _ => None,
    }
}
