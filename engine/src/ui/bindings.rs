//! The page on which players rebind a game's actions.

use std::fmt::{self, Display};

use super::navigator::Edit;
use super::page::Kind;
use super::state::Ui;
use crate::input::Input;
use crate::input::rebinding::Slot;

/// Three columns need a wider menu than most.
const WIDTH: f32 = 920.0;

impl Ui {
    /// Adds a table in which the player rebinds `actions`, and a button that resets them. It returns
    /// whether a binding changed, which is the time to [save](Input::save_bindings) them.
    ///
    /// Each row is an action's name and its label. An action that is read as an axis takes two, the
    /// second with `-` before the name: `[("steer", "Right"), ("-steer", "Left"), ("jump", "Jump")]`.
    /// An action that the game has not bound is left out.
    pub fn bindings(&mut self, input: &mut Input, actions: &[(&str, &str)]) -> bool {
        self.page().menu.width.get_or_insert(WIDTH);
        self.row(|ui| {
            ["", "Keyboard and mouse", "Gamepad"]
                .map(|it| ui.page().add(Kind::Heading, None, it, ""))
        });
        self.bound.clear();
        for slot in actions.iter().filter_map(|(name, _)| slot(name, actions, input)) {
            self.bound
                .extend(slot.presses(input).chain(Slot { is_pad: true, ..slot }.presses(input)));
        }
        let mut has_changed = false;
        for &(name, label) in actions {
            let Some(slot) = slot(name, actions, input) else { continue };
            self.row(|ui| {
                ui.label(label);
                for is_pad in [false, true] {
                    has_changed |= ui.binding(input, Slot { is_pad, ..slot });
                }
            });
        }
        if self.button("Reset to defaults") {
            input.reset_bindings();
            return true;
        }
        has_changed
    }

    /// One cell of the table.
    fn binding(&mut self, input: &mut Input, own: Slot<'_>) -> bool {
        let (id, is_pad, mut has_changed) = (self.next_id(), own.is_pad, false);
        let takes_chords = own.takes_chords(input);
        for edit in self.edits(id) {
            own.fill(input, if let Edit::Bind(control) = edit { Some(control) } else { None });
            has_changed = true;
        }
        if let Some((_, seconds)) =
            self.form_mut().navigator.binding.filter(|&(waiting, _)| waiting == id)
        {
            let what = if is_pad { "a button" } else { "a key" };
            let prompt = format_args!("Press {what}… {}", seconds.ceil());
            self.page().add(
                Kind::Binding { is_pad, clashes: false, takes_chords },
                Some(id),
                prompt,
                "",
            );
            return has_changed;
        }
        let uses = |press| self.bound.iter().filter(|other| other.overlaps(press)).count();
        let clashes = own.presses(input).any(|press| uses(press) > 1);
        self.page().add(
            Kind::Binding { is_pad, clashes, takes_chords },
            Some(id),
            Listed(own, input),
            "",
        );
        has_changed
    }
}

/// The keyboard's slot for a row's name.
fn slot<'a>(name: &'a str, all: &[(&str, &str)], input: &Input) -> Option<Slot<'a>> {
    let (action, direction) = match input.binding(name) {
        Some(_) => {
            let is_axis = all.iter().any(|(other, _)| other.strip_prefix('-') == Some(name));
            (name, is_axis.then_some(1.0))
        }
        None => (name.strip_prefix('-').filter(|&it| input.binding(it).is_some())?, Some(-1.0)),
    };
    Some(Slot { action, direction, is_pad: false })
}

/// A slot's controls, with commas between them.
struct Listed<'a>(Slot<'a>, &'a Input);

impl Display for Listed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut presses = self.0.presses(self.1);
        let Some(first) = presses.next() else { return out.write_str("–") };
        write!(out, "{first}")?;
        presses.try_for_each(|press| write!(out, ", {press}"))
    }
}
