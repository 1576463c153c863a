//! A line of text to edit, and the on-screen keyboard with which a pad edits it.

use std::fmt::Display;

use super::layout::split_after;
use super::navigator::{Edit, Typing};
use super::page::Kind;
use super::state::Ui;

/// The keyboard's rows, plain and shifted.
const KEYS: [[&str; 2]; 4] = [
    ["qwertyuiop", "QWERTYUIOP"],
    ["asdfghjkl'", "ASDFGHJKL@"],
    ["zxcvbnm,.-", "ZXCVBNM;:_"],
    ["1234567890", "!?#&*+=/()"],
];

impl Ui {
    /// Edits one line of `text`, which can grow to `most` characters, and returns whether it
    /// changed. Pressed with a pad, it unfolds a keyboard.
    #[track_caller]
    pub fn text_field(&mut self, label: impl Display, text: &mut String, most: usize) -> bool {
        let id = self.next_id();
        let typing = self.form_mut().navigator.typing.filter(|typing| typing.field == id);
        if typing.is_none() && self.edits(id).next().is_none() {
            self.page().add(Kind::TextField, Some(id), label, text);
            return false;
        }
        let caret = self.form_mut().navigator.caret.min(text.chars().count());
        let mut line = Line { text, most, caret, has_changed: false };
        self.edits(id).for_each(|edit| line.apply(edit));
        self.column(|ui| {
            let index = ui.page().widgets.len();
            ui.page().add(Kind::TextField, Some(id), label, "");
            if let Some(typing) = typing.filter(|typing| typing.has_keyboard) {
                ui.keyboard(typing, &mut line);
            }
            let page = ui.page();
            page.widgets[index].value = page.write(&line.text);
        });
        self.form_mut().navigator.caret = line.caret;
        line.has_changed
    }

    fn keyboard(&mut self, mut typing: Typing, line: &mut Line<'_>) {
        for row in KEYS {
            self.row(|ui| {
                for letter in row[usize::from(typing.is_shifted)].chars() {
                    if ui.pressable(Kind::Key, letter) {
                        line.apply(Edit::Type(letter));
                    }
                }
            });
        }
        let keys = ["Shift", "Space", "Erase", "Done"];
        let [shift, space, erase, done] = self.row(|ui| keys.map(|it| ui.pressable(Kind::Key, it)));
        typing.is_shifted ^= shift;
        if space || erase {
            line.apply(if space { Edit::Type(' ') } else { Edit::Erase(-1) });
        }
        self.form_mut().navigator.typing = Some(typing).filter(|_| !done);
        if let Some(shown) = self.form_mut().trail.last_mut().filter(|_| done) {
            shown.focus = shown.find(typing.field);
        }
    }
}

/// Text that is being edited. Lengths and the caret count characters.
struct Line<'a> {
    text: &'a mut String,
    most: usize,
    caret: usize,
    has_changed: bool,
}

impl Line<'_> {
    fn apply(&mut self, edit: Edit) {
        let (length, byte) =
            (self.text.chars().count(), split_after(self.text, self.caret).0.len());
        match edit {
            Edit::Type(letter) if length < self.most => {
                self.text.insert(byte, letter);
                (self.caret, self.has_changed) = (self.caret + 1, true);
            }
            Edit::Erase(1) if self.caret < length => {
                self.text.remove(byte);
                self.has_changed = true;
            }
            Edit::Erase(-1) if self.caret > 0 => {
                self.caret -= 1;
                self.apply(Edit::Erase(1));
            }
            Edit::Step(way) => self.caret = self.caret.saturating_add_signed(way).min(length),
            Edit::End(way) => self.caret = if way > 0 { length } else { 0 },
            _ => {}
        }
    }
}
