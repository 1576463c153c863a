//! What panels take of the input before the game sees it.
//!
//! It is decided event by event, from the panels that the player last saw. So quick presses go the same
//! way at any frame rate.

use glam::Vec2;

use super::devices::{Key, PadButton};
use super::event::InputEvent;

/// Tells a panel from all others, for as long as it stays up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PanelId(pub u64);

/// A panel as it was last shown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShownPanel {
    pub id: PanelId,
    pub corner: Vec2,
    pub size: Vec2,
    /// Whether it has a widget that can have the focus.
    pub can_be_entered: bool,
    /// Whether it wants every key and button, for a text field or a binding.
    pub is_listening: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Claim {
    /// From back to front.
    pub panels: Vec<ShownPanel>,
    /// The panel that the arrows and the D-pad work.
    pub entered: Option<PanelId>,
    /// What the panels have yet to read, each for one of them or for all.
    pub events: Vec<(Option<PanelId>, InputEvent)>,
    /// The release of each button whose press a panel has taken.
    awaited: Vec<InputEvent>,
}

/// What [`Claim::takes`] needs to know of the game's input.
pub(super) struct Situation {
    /// `None` while it is captured too.
    pub cursor: Option<Vec2>,
    /// Whether the event is a press of the action `next_panel`.
    pub is_next_panel: bool,
}

impl Claim {
    pub fn panel_at(&self, point: Vec2) -> Option<PanelId> {
        let covers = |it: &&ShownPanel| {
            point.cmpge(it.corner).all() && point.cmplt(it.corner + it.size).all()
        };
        self.panels.iter().rfind(covers).map(|panel| panel.id)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.panels.is_empty() && self.awaited.is_empty()
    }

    /// Passes an event on to the panels that it concerns, and returns whether it is theirs alone.
    pub(super) fn takes(&mut self, event: InputEvent, situation: Situation) -> bool {
        if let Some(index) = self.awaited.iter().position(|&release| release == event) {
            self.events.push((None, self.awaited.remove(index)));
            return true;
        }
        let listener = self.panels.iter().find(|panel| panel.is_listening).map(|panel| panel.id);
        let under_cursor = situation.cursor.and_then(|cursor| self.panel_at(cursor));
        let taker = match event {
            InputEvent::Cursor(..) | InputEvent::CursorLeft => {
                self.events.push((None, event));
                None
            }
            InputEvent::Focus(false) | InputEvent::PadPlugged(_, false) => {
                self.interrupt();
                None
            }
            InputEvent::Wheel(_) => under_cursor,
            InputEvent::Text(_) => listener,
            InputEvent::MouseButton(_, true) => {
                self.entered.take_if(|entered| Some(*entered) != under_cursor);
                if listener.is_some() && listener != under_cursor {
                    self.events.push((listener, InputEvent::Focus(false)));
                }
                under_cursor
            }
            InputEvent::Key(_, true) | InputEvent::PadButton(_, _, true) => match listener {
                Some(_) => listener,
                None if situation.is_next_panel && self.enter_next() => {
                    self.await_release(event);
                    return true;
                }
                None if leaves(event) => self.entered.take(),
                None => self.entered.filter(|_| navigates(event)),
            },
            _ => None,
        };
        if taker.is_some() {
            self.events.push((taker, event));
            self.await_release(event);
        }
        taker.is_some()
    }

    /// Tells the panels that all they hold is let go, without pressing anything.
    pub(super) fn interrupt(&mut self) {
        if !self.is_idle() {
            self.events.push((None, InputEvent::Focus(false)));
            self.events.extend(self.awaited.drain(..).map(|release| (None, release)));
        }
    }

    /// Goes on to the next panel, and from the last back to the game. False if there is none to enter.
    fn enter_next(&mut self) -> bool {
        let mut all = self.panels.iter().filter(|it| it.can_be_entered).map(|it| it.id).peekable();
        let has_any = all.peek().is_some();
        if let Some(entered) = self.entered {
            all.find(|&id| id == entered);
        }
        self.entered = all.next();
        has_any
    }

    fn await_release(&mut self, press: InputEvent) {
        let release = match press {
            InputEvent::Key(key, _) => InputEvent::Key(key, false),
            InputEvent::MouseButton(button, _) => InputEvent::MouseButton(button, false),
            InputEvent::PadButton(pad, button, _) => InputEvent::PadButton(pad, button, false),
            _ => return,
        };
        if !self.awaited.contains(&release) {
            self.awaited.push(release);
        }
    }
}

fn leaves(press: InputEvent) -> bool {
    matches!(press, InputEvent::Key(Key::Escape, _) | InputEvent::PadButton(_, PadButton::East, _))
}

/// The sticks, the letters and Space stay the game's, so that the player can go on moving.
fn navigates(press: InputEvent) -> bool {
    use {Key::*, PadButton::*};
    match press {
        InputEvent::Key(key, _) => {
            matches!(key, ArrowUp | ArrowDown | ArrowLeft | ArrowRight | Enter | NumpadEnter)
        }
        InputEvent::PadButton(_, button, _) => {
            matches!(button, DpadUp | DpadDown | DpadLeft | DpadRight | South)
        }
        _ => false,
    }
}
