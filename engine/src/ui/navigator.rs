//! Follows the player's strokes over the page that was last shown: it moves the focus, scrolls,
//! and notes what is done to which widget.

use glam::Vec2;

use super::focus::{move_across, move_down, move_in_order};
use super::page::{Id, Kind, Page};
use super::strokes::{Command, Reader, Stroke};
use crate::input::{Control, Key, Modifier, Source};

/// How long a binding waits for its new control.
const SECONDS_TO_BIND: f32 = 5.0;

/// What is done to a widget. Directions are those of [`Command`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edit {
    Press,
    Step(isize),
    End(isize),
    /// Moves a slider this far along, from 0 to 1.
    Slide(f32),
    Choose(usize),
    Type(char),
    Erase(isize),
    Bind(Control),
}

/// The text field that is being typed in.
#[derive(Clone, Copy)]
pub(super) struct Typing {
    pub field: Id,
    /// The first character in view.
    pub first: usize,
    /// Where it was just clicked. Only painting knows which character is there.
    pub click: Option<Vec2>,
    pub has_keyboard: bool,
    pub is_shifted: bool,
}

impl Typing {
    /// Whether a widget is the field itself or one of its keys.
    pub fn goes_on_at(&self, page: &Page, index: Option<usize>) -> bool {
        let widget = index.map(|index| &page.widgets[index]);
        widget.is_some_and(|it| it.id == Some(self.field) || it.kind == Kind::Key)
    }
}

/// What the left mouse button went down on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grip {
    Widget(Id),
    Slider(Id),
    /// A list's, or else the page's.
    ScrollBar(Option<Id>),
}

/// A finger or the mouse that drags a list, or else the page.
#[derive(Clone, Copy)]
pub(super) struct Swipe {
    pub list: Option<Id>,
    /// Where it went down, plus the rows that it has scrolled by.
    pub anchor: f32,
    pub has_begun: bool,
}

#[derive(Default)]
pub(super) struct Navigator {
    pub edits: Vec<(Id, Edit)>,
    pub went_back: bool,
    pub has_moved: bool,
    /// Whether this frame's strokes ended with one that may change the page.
    pub has_acted: bool,
    /// The button that last did so.
    pub spent: Option<Control>,
    pub typing: Option<Typing>,
    /// The characters before the caret. It outlasts the typing, whose last edits still need it.
    pub caret: usize,
    /// The binding that waits for a control, and for how many more seconds.
    pub binding: Option<(Id, f32)>,
    pub grip: Option<Grip>,
    pub swipe: Option<Swipe>,
}

impl Navigator {
    pub fn begin_frame(&mut self, seconds: f32) {
        self.edits.clear();
        (self.went_back, self.has_moved, self.has_acted) = (false, false, false);
        self.binding = self.binding.map(|(id, left)| (id, left - seconds)).filter(|it| it.1 > 0.0);
    }

    /// Strokes after one that may change the page are left for a later frame, so that quick
    /// presses do the same at any frame rate.
    pub fn follow(&mut self, reader: &mut Reader, page: &mut Page) {
        while !self.has_acted
            && let Some(stroke) = reader.strokes.pop_front()
        {
            let focus = page.focus;
            self.follow_stroke(stroke, page);
            self.has_moved |= page.focus != focus;
            // The field must be done with the caret before another takes it.
            if self.typing.take_if(|typing| !typing.goes_on_at(page, page.focus)).is_some() {
                break;
            }
            if let Stroke::Press(control, _) = stroke
                && self.has_acted
            {
                (self.spent, reader.repeating) = (Some(control.alone()), None);
                // The space that pressed a button is not for a text field on the next page.
                if matches!(reader.strokes.front(), Some(Stroke::Text(_))) && is_letter(control) {
                    reader.strokes.pop_front();
                }
            }
        }
    }

    fn follow_stroke(&mut self, stroke: Stroke, page: &mut Page) {
        match stroke {
            Stroke::Release(_) if self.binding.is_some() => self.swipe = None,
            Stroke::Press(control, _) if self.binding.is_some() => self.bind(control, page),
            _ if self.binding.is_some() => {}
            Stroke::Press(_, Some(Command::Click(point))) => self.click(point, page),
            Stroke::Press(control, Some(command)) => self.command(command, Some(control), page),
            Stroke::Press(_, None) => {}
            Stroke::Repeat(command) => self.command(command, None, page),
            Stroke::Text(letter) => self.type_in(Edit::Type(letter), page),
            Stroke::Point(point) => self.point(point, page),
            Stroke::Release(point) => self.release(point, page),
            Stroke::Wheel(point, rows) => self.turn_wheel(point, rows, page),
        }
    }

    /// `control` is `None` for a repeat.
    fn command(&mut self, command: Command, control: Option<Control>, page: &mut Page) {
        let kind = page.focus.map_or(Kind::Column, |index| page.widgets[index].working_kind());
        let is_field = kind == Kind::TextField;
        let (is_typing, wraps) = (self.typing.is_some(), control.is_some());
        match (command, kind) {
            _ if (is_field || is_typing) && control.is_some_and(is_letter) => {}
            (Command::Back | Command::Close, _) if is_typing => {
                page.focus = self.typing.take().and_then(|typing| page.find(typing.field));
                self.has_acted = true;
            }
            (Command::Back | Command::Close, _) => (self.went_back, self.has_acted) = (true, true),

            (Command::Erase(way), Kind::TextField | Kind::Key) => {
                self.type_in(Edit::Erase(way), page)
            }
            (Command::Across(way), Kind::TextField) if is_typing => {
                self.edit(Edit::Step(way), page)
            }
            (Command::End(way), Kind::TextField) => self.type_in(Edit::End(way), page),
            (Command::Confirm, Kind::TextField) => {
                let is_pad = control.is_some_and(|it| it.source.is_pad());
                if is_typing && !is_pad {
                    self.typing = None;
                    move_in_order(page, 1);
                } else if let Some(typing) = self.start_typing(page) {
                    typing.has_keyboard = is_pad;
                }
                self.has_acted = true;
            }

            (Command::Across(way), Kind::Slider(_) | Kind::Choice) => {
                self.edit(Edit::Step(way), page);
                self.has_moved = true;
            }
            (Command::End(way), Kind::Slider(_) | Kind::Choice) => self.edit(Edit::End(way), page),
            (Command::Erase(way), Kind::Binding { .. }) => self.act(Edit::Erase(way), page),
            (Command::Confirm, _) => self.press(page),

            (Command::Down(way), Kind::List(_)) if self.highlight(way, page) => {}
            (Command::Page(way), Kind::List(list)) => {
                self.highlight(way * list.scroll.shown as isize, page);
            }
            (Command::End(way), Kind::List(_)) => _ = self.highlight(way * isize::MAX, page),
            // Up and down could take long to get out of a list, and a held key stops at its end.
            (Command::Across(way), Kind::List(_)) => {
                if !move_across(page, way) {
                    move_in_order(page, way);
                }
            }
            (Command::Down(_), Kind::List(_)) if !wraps => {}

            (Command::Across(way), _) => _ = move_across(page, way),
            (Command::Down(way), _) => move_down(page, way, wraps),
            (Command::Next(way), _) => move_in_order(page, way),
            (Command::Page(way), _) => {
                (1..page.scroll.shown.max(2)).for_each(|_| move_down(page, way, false));
            }
            (Command::End(way), _) => {
                page.focus = None;
                move_in_order(page, -way);
            }
            (Command::Erase(_) | Command::Click(_), _) => {}
        }
    }

    fn edit(&mut self, edit: Edit, page: &Page) {
        self.edits.extend(page.focus.and_then(|index| page.widgets[index].id).zip(Some(edit)));
    }

    pub fn act(&mut self, edit: Edit, page: &Page) {
        self.edit(edit, page);
        self.has_acted = true;
    }

    pub fn press(&mut self, page: &Page) {
        let Some(widget) = page.focus.map(|index| &page.widgets[index]) else { return };
        match widget.working_kind() {
            Kind::Button | Kind::ImageButton { .. } | Kind::Key | Kind::Checkbox(_) => {
                self.act(Edit::Press, page)
            }
            Kind::Choice => self.act(Edit::Step(1), page),
            Kind::List(list) => self.act(Edit::Choose(list.highlight), page),
            Kind::Binding { .. } => {
                (self.binding, self.has_acted) = (widget.id.zip(Some(SECONDS_TO_BIND)), true);
            }
            _ => {}
        }
    }

    /// Escape, or a press on the other kind of device, leaves the binding as it is.
    fn bind(&mut self, control: Control, page: &Page) {
        let Some((id, _)) = self.binding else { return };
        if let Some(Kind::Binding { is_pad, takes_chords, .. }) =
            page.find(id).map(|it| page.widgets[it].kind)
            && is_pad == control.source.is_pad()
            && control.source != Source::Key(Key::Escape)
        {
            if takes_chords && Modifier::of(control.source).is_some() {
                return;
            }
            self.edits.push((id, Edit::Bind(if takes_chords { control } else { control.alone() })));
        }
        self.binding = None;
        self.has_acted = true;
    }

    /// The field that is being typed in, which may be the one that merely had the focus.
    pub fn start_typing(&mut self, page: &Page) -> Option<&mut Typing> {
        let widget = &page.widgets[page.focus?];
        if self.typing.is_none() && widget.working_kind() == Kind::TextField {
            let (first, click, has_keyboard, is_shifted) = Default::default();
            self.typing =
                Some(Typing { field: widget.id?, first, click, has_keyboard, is_shifted });
            self.edit(Edit::End(1), page);
        }
        self.typing.as_mut()
    }

    fn type_in(&mut self, edit: Edit, page: &Page) {
        let field = self.start_typing(page).map(|typing| typing.field);
        self.edits.extend(field.zip(Some(edit)));
    }

    /// Moves the highlight of the list that has the focus, and returns whether it could.
    fn highlight(&mut self, by: isize, page: &mut Page) -> bool {
        let Some(Kind::List(list)) = page.focus.map(|it| &mut page.widgets[it].kind) else {
            return false;
        };
        let before = list.highlight;
        list.highlight = before.saturating_add_signed(by).min(list.scroll.all.saturating_sub(1));
        list.scroll.reveal(list.highlight);
        let has_moved = list.highlight != before;
        self.has_moved |= has_moved;
        page.reveal_focus();
        has_moved
    }
}

/// Whether a control is a key that may type something, and so means nothing else in a text field.
fn is_letter(control: Control) -> bool {
    use Key::*;
    let Source::Key(key) = control.source else { return false };
    let moves = [ArrowUp, ArrowDown, ArrowLeft, ArrowRight, Tab, PageUp, PageDown, Home, End];
    !moves.contains(&key) && ![Enter, NumpadEnter, Escape, Backspace, Delete].contains(&key)
}
