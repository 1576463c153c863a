//! From the devices' events to what they mean in a menu. These controls are fixed, so that no
//! bindings can lock a player out.

use std::collections::VecDeque;

use glam::Vec2;

use crate::input::{Control, Input, InputEvent, Key, MouseButton, PadAxis, PadButton, Source};

/// Seconds until a held control first repeats, and between its repeats.
const REPEAT_DELAY: f32 = 0.4;
const REPEAT_INTERVAL: f32 = 0.07;

/// In each of these, 1 is right, down or later, and -1 the other way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Across(isize),
    Down(isize),
    /// To the next widget, in the order of the calls.
    Next(isize),
    Page(isize),
    End(isize),
    /// Backspace or Delete.
    Erase(isize),
    Confirm,
    Back,
    /// A control of the action that [closes](super::Menu::closed_by) the menu.
    Close,
    Click(Vec2),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stroke {
    Press(Control, Option<Command>),
    Repeat(Command),
    Text(char),
    /// The cursor moved to here.
    Point(Vec2),
    /// The left button came up, here or nowhere.
    Release(Option<Vec2>),
    /// The wheel turned by this many rows down, with the cursor here.
    Wheel(Option<Vec2>, isize),
}

/// Reads the devices for a menu or a panel.
pub(super) struct Reader {
    /// The true state of the controls, which the game does not get to see.
    pub devices: Input,
    pub strokes: VecDeque<Stroke>,
    /// The control that was pressed last, and the seconds until it repeats.
    pub repeating: Option<(Control, Command, f32)>,
    /// What the wheel has turned that is not yet a whole row.
    wheel: f32,
}

impl Reader {
    pub fn new(devices: Input) -> Self {
        Self { devices, strokes: VecDeque::new(), repeating: None, wheel: 0.0 }
    }

    /// Reads the events of the last `seconds`.
    pub fn read(
        &mut self,
        events: &mut dyn Iterator<Item = InputEvent>,
        closers: &[Control],
        seconds: f32,
    ) {
        if let Some((_, _, wait)) = &mut self.repeating {
            *wait -= seconds;
        }
        events.for_each(|event| self.read_event(event, closers));
        self.repeating.take_if(|(control, ..)| !self.devices.held(*control));
        if let Some((_, command, wait)) = &mut self.repeating
            && *wait <= 0.0
            && self.strokes.is_empty()
        {
            *wait = (*wait + REPEAT_INTERVAL).max(0.0);
            self.strokes.push_back(Stroke::Repeat(*command));
        }
    }

    fn read_event(&mut self, event: InputEvent, closers: &[Control]) {
        let Self { devices, strokes, .. } = self;
        let cursor = devices.cursor();
        devices.send(event);
        for control in devices.presses() {
            let closes = closers.iter().any(|&closer| devices.pressed(closer));
            let command = match command(control, devices) {
                Some(Command::Next(_) | Command::Page(_) | Command::End(_) | Command::Erase(_))
                | None
                    if closes =>
                {
                    Some(Command::Close)
                }
                command => command,
            };
            strokes.push_back(Stroke::Press(devices.as_chord(control), command));
            self.repeating =
                command.filter(|it| it.repeats()).map(|it| (control, it, REPEAT_DELAY));
        }
        strokes.extend(devices.typed().map(Stroke::Text));
        strokes.extend(match event {
            // A window that opens under a resting cursor is told where that is.
            InputEvent::Cursor(..) if cursor.is_some() && devices.cursor() != cursor => {
                devices.cursor().map(Stroke::Point)
            }
            InputEvent::MouseButton(MouseButton::Left, false) => Some(Stroke::Release(cursor)),
            InputEvent::Focus(false) => Some(Stroke::Release(None)),
            InputEvent::Wheel(notches) => {
                let rows = self.wheel - notches;
                self.wheel = rows.fract();
                Some(Stroke::Wheel(cursor, rows as isize))
            }
            _ => None,
        });
        devices.skip_steps();
        devices.end_frame();
    }
}

impl Command {
    fn repeats(self) -> bool {
        use Command::*;
        matches!(self, Across(_) | Down(_) | Next(_) | Page(_) | Erase(_))
    }
}

fn command(control: Control, devices: &Input) -> Option<Command> {
    use Command::*;
    let is_shifted = devices.held(Key::ShiftLeft) || devices.held(Key::ShiftRight);
    Some(match control.source {
        Source::Key(Key::ArrowLeft) | Source::PadButton(PadButton::DpadLeft) => Across(-1),
        Source::Key(Key::ArrowRight) | Source::PadButton(PadButton::DpadRight) => Across(1),
        Source::Key(Key::ArrowUp) | Source::PadButton(PadButton::DpadUp) => Down(-1),
        Source::Key(Key::ArrowDown) | Source::PadButton(PadButton::DpadDown) => Down(1),
        Source::PadAxis(PadAxis::LeftX) => Across(control.scale as isize),
        Source::PadAxis(PadAxis::LeftY) => Down(-control.scale as isize),
        Source::Key(Key::Tab) => Next(if is_shifted { -1 } else { 1 }),
        Source::PadButton(PadButton::LeftBumper) => Next(-1),
        Source::PadButton(PadButton::RightBumper) => Next(1),
        Source::Key(Key::PageUp) | Source::PadAxis(PadAxis::LeftTrigger) => Page(-1),
        Source::Key(Key::PageDown) | Source::PadAxis(PadAxis::RightTrigger) => Page(1),
        Source::Key(Key::Home) => End(-1),
        Source::Key(Key::End) => End(1),
        Source::Key(Key::Backspace) | Source::PadButton(PadButton::West) => Erase(-1),
        Source::Key(Key::Delete) => Erase(1),
        Source::Key(Key::Enter | Key::NumpadEnter | Key::Space) => Confirm,
        Source::PadButton(PadButton::South) => Confirm,
        Source::Key(Key::Escape) | Source::PadButton(PadButton::East) => Back,
        Source::MouseButton(MouseButton::Back) => Back,
        Source::MouseButton(MouseButton::Left) => Click(devices.cursor()?),
        _ => return None,
    })
}
