//! What is held and what has changed, as events leave it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use glam::Vec2;

use super::chord::{Chord, Modifier, Modifiers};
use super::claim::{Claim, Situation};
use super::control::{Control, Controls};
use super::devices::{Device, Key, MouseAxis, MouseButton, PadAxis, PadButton, Source};
use super::drag::Drags;
use super::event::InputEvent;
use super::rumble::Rumble;
use super::touch::Touchscreen;

/// Worn sticks rest this far from the centre. Linux reports a far smaller figure for most pads.
const STICK_DEAD_ZONE: f32 = 0.15;
const TRIGGER_DEAD_ZONE: f32 = 0.05;
/// An axis is pressed past the first and released below the second, so that it cannot flicker.
pub(super) const AXIS_PRESS: f32 = 0.5;
const AXIS_RELEASE: f32 = 0.4;
/// No hand moves a mouse this far between two reports. A VM's tablet does: it reports its position,
/// from 0 to 65535, as motion.
const LONGEST_MOTION: f32 = 1000.0;
/// After such a report, only one this short shows that a real mouse is back.
const SHORT_MOTION: f32 = 64.0;

/// Something that is either down or up: a button, or one direction of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Switch {
    pub source: Source,
    pub pad: Option<u8>,
    pub negative: bool,
}

/// A switch that went down, and the modifiers that were down then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Touch {
    pub switch: Switch,
    pub chord: Chord,
}

impl Control {
    pub(super) fn hears(&self, pad: Option<u8>) -> bool {
        self.pad.is_none() || self.pad == pad
    }

    pub(super) fn is_among(&self, touches: &[Touch]) -> bool {
        let is_axis = matches!(self.source, Source::MouseAxis(_) | Source::PadAxis(_));
        let negative = is_axis && self.scale < 0.0;
        touches.iter().any(|Touch { switch, chord }| {
            switch.source == self.source
                && switch.negative == negative
                && self.hears(switch.pad)
                && chord.suits(self.modifiers)
        })
    }
}

/// What happened since a reader last looked.
#[derive(Debug, Default)]
pub(super) struct Changes {
    pub pressed: Vec<Touch>,
    pub released: Vec<Touch>,
    /// How far each [`MouseAxis`] moved, under each chord.
    pub travel: Vec<(MouseAxis, Chord, f32)>,
    pub drags: Drags,
    /// The actions that fingers have pressed (`true`) or released.
    pub by_fingers: Vec<(&'static str, bool)>,
    pub cursor_freed: bool,
}

impl Changes {
    fn clear(&mut self) {
        self.pressed.clear();
        self.released.clear();
        self.travel.clear();
        self.by_fingers.clear();
        self.drags.mark_seen();
        self.cursor_freed = false;
    }
}

/// The keyboard, the mouse and every pad, read directly or through named actions.
///
/// ```
/// # use cubelet::prelude::*;
/// let mut input = Input::default();
/// input.bind("jump", Key::Space | PadButton::South);
/// input.bind("steer", Key::D | -Key::A | PadAxis::LeftX);
///
/// input.tap(PadButton::South);
/// input.press(Key::A);
/// assert!(input.pressed("jump") && input.held(Key::A));
/// assert_eq!(input.axis("steer"), -1.0);
/// ```
#[derive(Debug)]
pub struct Input {
    pub(super) actions: BTreeMap<String, Controls>,
    /// Behind a lock, because input is read through a shared reference, on any thread.
    pub(super) reported_unbound: Mutex<BTreeSet<String>>,
    pub(super) held: Vec<Touch>,
    /// The raw axes of each pad that is plugged in, by [`PadAxis`].
    pub(super) pads: BTreeMap<u8, [f32; 6]>,
    /// Frames and fixed steps come at their own rates, so each is told of a change separately.
    frame: Changes,
    step: Changes,
    in_step: bool,
    pub(super) cursor: Option<Vec2>,
    cursor_captured: bool,
    mouse_is_absolute: bool,
    focused: bool,
    events: Vec<InputEvent>,
    rumbles: Vec<Rumble>,
    /// The game's own controls for each action that a player has rebound.
    pub(super) defaults: BTreeMap<String, Controls>,
    /// While a menu is open, the events that it has yet to read.
    pub(super) diverted: Option<Vec<InputEvent>>,
    pub(crate) claim: Claim,
    pub(crate) touchscreen: Touchscreen,
    pub(super) device: Device,
}

/// Nothing is held, and the engine's own actions are bound.
impl Default for Input {
    fn default() -> Self {
        Self {
            actions: built_in_actions(),
            reported_unbound: Mutex::default(),
            held: Vec::new(),
            pads: BTreeMap::new(),
            frame: Changes::default(),
            step: Changes::default(),
            in_step: false,
            cursor: None,
            cursor_captured: false,
            mouse_is_absolute: false,
            focused: true,
            defaults: BTreeMap::new(),
            diverted: None,
            claim: Claim::default(),
            touchscreen: Touchscreen::default(),
            device: Device::default(),
            events: Vec::new(),
            rumbles: Vec::new(),
        }
    }
}

fn built_in_actions() -> BTreeMap<String, Controls> {
    use {Key::*, PadAxis::*, PadButton::*};
    let actions = [
        ("move_right", D | -A | LeftX),
        ("move_forward", W | -S | LeftY),
        ("move_up", E | -Q | RightTrigger | -LeftTrigger),
        ("boost", ShiftLeft | LeftThumb),
        ("look_right", ArrowRight | -ArrowLeft | RightX | (MouseAxis::X * 0.00125)),
        ("look_up", ArrowUp | -ArrowDown | RightY | (MouseAxis::Y * -0.00125)),
        ("look_drag", MouseButton::Left | MouseButton::Right),
        ("zoom", RightBumper | -LeftBumper | (MouseAxis::Wheel * 0.1)),
        ("pan_drag", MouseButton::Middle.into()),
        ("next_panel", Tab | Select),
    ];
    actions.map(|(name, controls)| (name.to_owned(), controls)).into()
}

impl Input {
    /// Takes in a report from a device. One that holds NaN or an infinity is ignored, and one from
    /// a pad that was not plugged in plugs it in.
    pub fn send(&mut self, event: InputEvent) {
        if !event.is_finite() {
            return;
        }
        self.note_device(event);
        let is_seen = match event {
            InputEvent::Finger(id, x, y) => self.move_finger(id, Vec2::new(x, y)),
            InputEvent::FingerUp(id) => self.lift_finger(id),
            _ => return self.apply(event),
        };
        self.events.extend((is_seen && self.diverted.is_none()).then_some(event));
    }

    /// Gives an event of the keyboard, the mouse or a pad to a menu, a panel or the game.
    pub(super) fn apply(&mut self, event: InputEvent) {
        if let Some(diverted) = &mut self.diverted {
            diverted.push(event);
            if !event.is_for_everyone() {
                return;
            }
        }
        if self.is_taken_by_panel(event) {
            return;
        }
        if matches!(event, InputEvent::Text(letter) if letter.is_control() || self.is_shortcut()) {
            return;
        }
        self.events.push(event);
        let button = |source, pad| Switch { source, pad, negative: false };
        match event {
            InputEvent::Key(key, down) => self.flip(button(Source::Key(key), None), down),
            InputEvent::MouseButton(which, down) => {
                let switch = button(Source::MouseButton(which), None);
                let start = self.cursor.filter(|_| down && !self.is_down(switch));
                let chord = self.chord(switch.source, None);
                for changes in [&mut self.frame, &mut self.step] {
                    match start {
                        Some(start) => changes.drags.begin(which, chord, start),
                        None if !down => changes.drags.end(which),
                        None => {}
                    }
                }
                self.flip(switch, down);
            }
            InputEvent::Motion(x, y) => {
                let longest = if self.mouse_is_absolute { SHORT_MOTION } else { LONGEST_MOTION };
                self.mouse_is_absolute = x.abs().max(y.abs()) > longest;
                if !self.mouse_is_absolute {
                    self.move_mouse(Vec2::new(x, y));
                }
            }
            InputEvent::Cursor(x, y) => {
                let now = Vec2::new(x, y);
                self.frame.drags.move_to(now);
                self.step.drags.move_to(now);
                let is_motion = self.mouse_is_absolute && self.diverted.is_none();
                if let Some(before) = self.cursor.replace(now).filter(|_| is_motion) {
                    self.move_mouse(now - before);
                }
            }
            InputEvent::CursorLeft => self.cursor = None,
            InputEvent::CursorFreed => {
                self.flip(button(Source::Key(Key::Escape), None), true);
                self.flip(button(Source::Key(Key::Escape), None), false);
                self.frame.cursor_freed = true;
                self.step.cursor_freed = true;
            }
            InputEvent::Wheel(notches) => self.travel(MouseAxis::Wheel, notches),
            InputEvent::Focus(focused) => {
                self.focused = focused;
                if !focused {
                    self.release_all(None);
                }
            }
            InputEvent::PadPlugged(pad, plugged) => {
                self.release_all(Some(pad));
                if plugged {
                    self.pads.insert(pad, [0.0; 6]);
                } else {
                    self.pads.remove(&pad);
                }
            }
            InputEvent::PadButton(pad, which, down) => {
                self.pads.entry(pad).or_default();
                self.flip(button(Source::PadButton(which), Some(pad)), down);
            }
            InputEvent::PadAxis(pad, axis, value) => {
                self.pads.entry(pad).or_default()[axis as usize] = value.clamp(-1.0, 1.0);
                self.flip_axis(pad, axis);
            }
            InputEvent::Text(_) | InputEvent::Finger(..) | InputEvent::FingerUp(_) => {}
        }
    }

    fn is_taken_by_panel(&mut self, event: InputEvent) -> bool {
        if self.claim.is_idle() {
            return false;
        }
        let button = |source, pad| Some(Switch { source, pad, negative: false });
        let pressed = match event {
            InputEvent::Key(key, true) => button(Source::Key(key), None),
            InputEvent::PadButton(pad, which, true) => button(Source::PadButton(which), Some(pad)),
            _ => None,
        };
        // The game must get the release of what it holds, even if the press is repeated.
        if pressed.is_some_and(|switch| self.is_down(switch)) {
            return false;
        }
        let is_next_panel = pressed.is_some_and(|switch| {
            let touch = [Touch { switch, chord: self.chord(switch.source, switch.pad) }];
            let controls = self.actions.get("next_panel").map_or(&[][..], Controls::as_slice);
            controls.iter().any(|control| control.is_among(&touch))
        });
        let cursor = self.free_cursor();
        self.claim.takes(event, Situation { cursor, is_next_panel })
    }

    /// Where the cursor is, if the player can point at things with it.
    pub(crate) fn free_cursor(&self) -> Option<Vec2> {
        self.cursor.filter(|_| !self.cursor_captured && self.diverted.is_none())
    }

    fn is_down(&self, switch: Switch) -> bool {
        self.held.iter().any(|touch| touch.switch == switch)
    }

    /// The chord that a press of `source` makes now.
    pub(super) fn chord(&self, source: Source, pad: Option<u8>) -> Chord {
        let others = self.held.iter().map(|touch| touch.switch).filter(|it| it.source != source);
        let others = others.filter(|it| it.pad.zip(pad).is_none_or(|(one, other)| one == other));
        let modifiers = others.filter_map(|switch| Modifier::of(switch.source));
        let held = modifiers.fold(Modifiers::default(), Modifiers::with);
        if held.count() == 0 {
            return Chord::default();
        }
        let controls = self.actions.values().flat_map(Controls::as_slice);
        let chords = controls.filter(|it| it.source == source).map(|it| it.modifiers);
        let longest = chords.filter(|&it| held.includes(it)).max_by_key(|it| it.count());
        Chord { held, bound: longest.unwrap_or_default() }
    }

    /// Whether a letter's key is a command now. AltGr types, though it can come with Control.
    fn is_shortcut(&self) -> bool {
        let is_held = |key| self.held.iter().any(|touch| touch.switch.source == Source::Key(key));
        [Key::ControlLeft, Key::ControlRight, Key::SuperLeft, Key::SuperRight]
            .into_iter()
            .any(is_held)
            && !is_held(Key::AltRight)
    }

    /// Sends the event that puts a control at `value`, for tests. A button is down when `value` is
    /// not 0, the mouse moves by it, and a pad control that names no pad is pad 0's. A chord's modifiers
    /// go down and come up with it.
    pub fn set(&mut self, control: impl Into<Control>, value: f32) {
        let Control { source, pad, scale, modifiers } = control.into();
        let pad = pad.unwrap_or(0);
        for modifier in modifiers.iter() {
            self.set_source(modifier.source(), pad, f32::from(value != 0.0));
        }
        self.set_source(source, pad, value * scale);
    }

    fn set_source(&mut self, source: Source, pad: u8, value: f32) {
        self.send(match source {
            Source::Key(key) => InputEvent::Key(key, value != 0.0),
            Source::MouseButton(button) => InputEvent::MouseButton(button, value != 0.0),
            Source::MouseAxis(MouseAxis::X) => InputEvent::Motion(value, 0.0),
            Source::MouseAxis(MouseAxis::Y) => InputEvent::Motion(0.0, value),
            Source::MouseAxis(MouseAxis::Wheel) => InputEvent::Wheel(value),
            Source::PadButton(button) => InputEvent::PadButton(pad, button, value != 0.0),
            Source::PadAxis(axis) => InputEvent::PadAxis(pad, axis, value),
        });
    }

    /// Pushes a control all the way and leaves it there, for tests.
    pub fn press(&mut self, control: impl Into<Control>) {
        self.set(control, 1.0);
    }

    /// Lets go of a control, for tests.
    pub fn release(&mut self, control: impl Into<Control>) {
        self.set(control, 0.0);
    }

    /// Presses and releases a control before the next frame, for tests.
    pub fn tap(&mut self, control: impl Into<Control>) {
        let control = control.into();
        self.press(control);
        self.release(control);
    }

    /// The events since the last frame ended, in order.
    pub fn events(&self) -> &[InputEvent] {
        &self.events
    }

    /// Where the cursor is, in pixels from the top left of the frame, if it is over the window.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// Hides the cursor and keeps it in the window while that has the focus, or lets it go.
    pub fn capture_cursor(&mut self, captured: bool) {
        self.cursor_captured = captured;
    }

    /// What [`Input::capture_cursor`] last asked for, except that an open menu frees the cursor.
    pub fn cursor_captured(&self) -> bool {
        self.cursor_captured && self.diverted.is_none()
    }

    /// Whether the window has the keyboard. With no window it does.
    pub fn focused(&self) -> bool {
        self.focused
    }

    /// The numbers of the pads that are plugged in, in order. A pad keeps its number until it is
    /// unplugged, and a new one gets the lowest that is free.
    pub fn pads(&self) -> impl Iterator<Item = u8> {
        self.pads.keys().copied()
    }

    /// Shakes pads that can, once this frame ends. Rumbles that overlap add up.
    pub fn rumble(&mut self, rumble: Rumble) {
        self.rumbles.push(rumble);
    }

    /// The rumbles that the latest frame asked for.
    pub fn rumbles(&self) -> &[Rumble] {
        &self.rumbles
    }

    pub(super) fn changes(&self) -> &Changes {
        if self.in_step { &self.step } else { &self.frame }
    }

    /// Where an axis stands, with a round dead zone cut out and the rest stretched to fill it.
    pub(super) fn pad_axis(&self, pad: u8, axis: PadAxis) -> f32 {
        let Some(axes) = self.pads.get(&pad) else { return 0.0 };
        let (across, dead) = match axis.partner() {
            Some(partner) => (axes[partner as usize], STICK_DEAD_ZONE),
            None => (0.0, TRIGGER_DEAD_ZONE),
        };
        let raw = Vec2::new(axes[axis as usize], across);
        let length = raw.length();
        if length <= dead { 0.0 } else { raw.x / length * (length.min(1.0) - dead) / (1.0 - dead) }
    }

    fn flip(&mut self, switch: Switch, down: bool) {
        let touch = match self.held.iter().position(|touch| touch.switch == switch) {
            Some(index) if !down => self.held.remove(index),
            None if down => Touch { switch, chord: self.chord(switch.source, switch.pad) },
            _ => return,
        };
        self.held.extend(down.then_some(touch));
        for changes in [&mut self.frame, &mut self.step] {
            let list = if down { &mut changes.pressed } else { &mut changes.released };
            if !list.contains(&touch) {
                list.push(touch);
            }
        }
    }

    pub(super) fn flip_action(&mut self, action: &'static str, down: bool) {
        for Changes { by_fingers, .. } in [&mut self.frame, &mut self.step] {
            if !by_fingers.contains(&(action, down)) {
                by_fingers.push((action, down));
            }
        }
    }

    fn flip_axis(&mut self, pad: u8, axis: PadAxis) {
        let value = self.pads[&pad][axis as usize];
        for (negative, push) in [(false, value), (true, -value)] {
            let switch = Switch { source: Source::PadAxis(axis), pad: Some(pad), negative };
            let threshold = if self.is_down(switch) { AXIS_RELEASE } else { AXIS_PRESS };
            self.flip(switch, push >= threshold);
        }
    }

    /// Releases a pad, or with `None` the keyboard and the mouse.
    pub(super) fn release_all(&mut self, pad: Option<u8>) {
        while let Some(&touch) = self.held.iter().find(|touch| touch.switch.pad == pad) {
            self.flip(touch.switch, false);
        }
        if pad.is_none() {
            self.frame.drags.cancel();
            self.step.drags.cancel();
        }
    }

    pub(super) fn move_mouse(&mut self, by: Vec2) {
        self.travel(MouseAxis::X, by.x);
        self.travel(MouseAxis::Y, by.y);
    }

    /// Movement is also a tap in its direction, so that the wheel can stand in for a button.
    fn travel(&mut self, axis: MouseAxis, by: f32) {
        if by == 0.0 {
            return;
        }
        let chord = self.chord(Source::MouseAxis(axis), None);
        let by = by.clamp(-LONGEST_MOTION, LONGEST_MOTION);
        for Changes { travel, .. } in [&mut self.frame, &mut self.step] {
            match travel.iter_mut().find(|(own, under, _)| (*own, *under) == (axis, chord)) {
                Some((.., sum)) => *sum += by,
                None => travel.push((axis, chord, by)),
            }
        }
        let switch = Switch { source: Source::MouseAxis(axis), pad: None, negative: by < 0.0 };
        self.flip(switch, true);
        self.flip(switch, false);
    }
}

/// The frame loop's side. Events are sent between frames and take effect at once. A frame is:
///
/// 1. `begin_frame`. A recorder stores [`Input::events`] now; a replay sends them just before.
/// 2. `begin_step` and `end_step` around each fixed step, or `skip_steps` while time stands still.
/// 3. `end_frame`, after the last system. [`Input::rumbles`] then stands until the next frame.
impl Input {
    pub(crate) fn begin_frame(&mut self) {
        self.rumbles.clear();
    }

    /// Until `end_step`, presses and motion are those that no fixed step has seen yet.
    pub(crate) fn begin_step(&mut self) {
        self.in_step = true;
    }

    pub(crate) fn end_step(&mut self) {
        self.in_step = false;
        self.step.clear();
    }

    /// Forgets what fixed steps have not seen, so that a press during a pause does not act after it.
    pub(crate) fn skip_steps(&mut self) {
        self.step.clear();
    }

    pub(crate) fn end_frame(&mut self) {
        self.in_step = false;
        self.frame.clear();
        self.events.clear();
    }

    #[cfg(all(feature = "window", not(target_family = "wasm")))]
    pub(crate) fn release_keyboard_and_mouse(&mut self) {
        self.diverted.iter_mut().for_each(|events| events.push(InputEvent::Focus(false)));
        self.claim.interrupt();
        self.release_all(None);
    }
}
