//! Labels, buttons, checkboxes, sliders, choices and lists, and the rows and columns that hold them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::navigator::Edit;
use super::page::{Kind, List};
use super::scroll::Scroll;
use super::state::Ui;
use crate::texture::Texture;

/// The rows that a list can ask for, which is more than any frame shows.
const MOST_LIST_ROWS: usize = 1000;

impl Ui {
    /// Puts the widgets that `add` calls for side by side, each as wide as the next.
    pub fn row<R>(&mut self, add: impl FnOnce(&mut Self) -> R) -> R {
        self.container(Kind::Row, add)
    }

    /// Puts the widgets that `add` calls for one below another, as one part of a row.
    pub fn column<R>(&mut self, add: impl FnOnce(&mut Self) -> R) -> R {
        self.container(Kind::Column, add)
    }

    fn container<R>(&mut self, kind: Kind, add: impl FnOnce(&mut Self) -> R) -> R {
        let (menu, index) = (self.page().id, self.page().widgets.len());
        self.page().add(kind, None, "", "");
        let result = add(self);
        // `add` may have begun another menu.
        if self.page().id == menu {
            self.page().close(index);
        }
        result
    }

    /// Unless `is_enabled`, the widgets that `add` calls for are dimmed, and the player cannot work them.
    pub fn enabled<R>(&mut self, is_enabled: bool, add: impl FnOnce(&mut Self) -> R) -> R {
        let menu = self.page().id;
        let was_disabling = self.page().is_disabling;
        self.page().is_disabling |= !is_enabled;
        let result = add(self);
        // `add` may have begun another menu.
        if self.page().id == menu {
            self.page().is_disabling = was_disabling;
        }
        result
    }

    /// Gives the latest widget that can have the focus a text, which shows beside it while it has the focus
    /// or the cursor.
    pub fn tooltip(&mut self, text: impl Display) {
        let page = self.page();
        let tooltip = page.write(text);
        if let Some(widget) =
            page.widgets.iter_mut().rfind(|it| it.id.is_some() && it.kind != Kind::Key)
        {
            widget.tooltip = tooltip;
        }
    }

    /// Shows text, in as many lines as it takes.
    pub fn label(&mut self, text: impl Display) {
        self.page().add(Kind::Label, None, text, "");
    }

    /// Returns whether the button was pressed.
    #[track_caller]
    pub fn button(&mut self, label: impl Display) -> bool {
        self.pressable(Kind::Button, label)
    }

    /// Returns whether a button that shows a picture was pressed. Its label is its tooltip, until it is given
    /// another. `is_selected` marks it, as the tool in hand is marked in a toolbar.
    #[track_caller]
    pub fn image_button(
        &mut self,
        label: impl Display,
        image: &Texture,
        is_selected: bool,
    ) -> bool {
        let images = &mut self.page().images;
        images.push(image.clone());
        let kind = Kind::ImageButton { image: images.len() - 1, is_selected };
        let is_pressed = self.pressable(kind, label);
        if let Some(widget) = self.page().widgets.last_mut() {
            widget.tooltip = widget.label.clone();
        }
        is_pressed
    }

    #[track_caller]
    pub(super) fn pressable(&mut self, kind: Kind, label: impl Display) -> bool {
        let id = self.next_id();
        self.page().add(kind, Some(id), label, "");
        self.edits(id).any(|edit| edit == Edit::Press)
    }

    /// Switches `value` on and off, and returns whether it changed.
    #[track_caller]
    pub fn checkbox(&mut self, label: impl Display, value: &mut bool) -> bool {
        let id = self.next_id();
        let is_pressed = self.edits(id).any(|edit| edit == Edit::Press);
        *value ^= is_pressed;
        self.page().add(Kind::Checkbox(*value), Some(id), label, "");
        is_pressed
    }

    /// Moves `value` within `range` in whole `step`s from its start, and returns whether it changed.
    /// A step that is not above 0 is a hundredth of the range.
    #[track_caller]
    pub fn slider(
        &mut self,
        label: impl Display,
        value: &mut f32,
        range: RangeInclusive<f32>,
        step: f32,
    ) -> bool {
        let (id, before) = (self.next_id(), *value);
        let [start, end, step] = [*range.start(), *range.end(), step].map(f64::from);
        let step = if step > 0.0 { step.copysign(end - start) } else { (end - start) / 100.0 };
        let decimals = decimals(step).max(decimals(start));
        // The last step may be a short one.
        let last = ((end - start) / step - 1e-3).ceil();
        for edit in self.edits(id) {
            let now = (f64::from(*value) - start) / step;
            let steps = match edit {
                Edit::Step(1) => (now + 1e-3).floor().max(0.0) + 1.0,
                Edit::Step(_) => (now - 1e-3).ceil().min(last) - 1.0,
                Edit::End(way) => last * way as f64,
                Edit::Slide(share) if share >= 1.0 => last,
                Edit::Slide(share) => (f64::from(share) * (end - start) / step).round(),
                _ => continue,
            };
            let new = if steps >= last { end } else { start + steps.max(0.0) * step };
            // In binary, seven steps of 0.1 are not quite 0.7.
            let unit = f64::from(10u32.pow(decimals));
            let is_decimal = decimals < MOST_DECIMALS && steps < last;
            let new = if is_decimal { (new * unit).round() / unit + 0.0 } else { new } as f32;
            *value = if new.is_finite() { new } else { *value };
        }
        let share = ((f64::from(*value) - start) / (end - start)) as f32;
        let kind = Kind::Slider(if share > 0.0 { share.min(1.0) } else { 0.0 });
        self.page().add(kind, Some(id), label, format_args!("{value:.0$}", decimals as usize));
        value.to_bits() != before.to_bits()
    }

    /// Steps `selected` through the indices of a few `options`, and returns whether it changed.
    #[track_caller]
    pub fn choice(
        &mut self,
        label: impl Display,
        selected: &mut usize,
        options: &[impl Display],
    ) -> bool {
        let (id, before) = (self.next_id(), *selected);
        for edit in self.edits(id).filter(|_| !options.is_empty()) {
            let last = options.len() - 1;
            *selected = match edit {
                Edit::Step(1) if *selected < last => *selected + 1,
                Edit::Step(-1) if *selected > 0 => last.min(*selected - 1),
                Edit::Step(-1) | Edit::End(1) => last,
                _ => 0,
            };
        }
        match options.get(*selected) {
            Some(option) => self.page().add(Kind::Choice, Some(id), label, option),
            None => self.page().add(Kind::Choice, Some(id), label, ""),
        }
        *selected != before
    }

    /// Shows `rows` of any number of `items`, and scrolls through the rest. It returns whether one
    /// was chosen, even the same again, and `selected` is then its index.
    #[track_caller]
    pub fn list(&mut self, selected: &mut usize, items: &[impl Display], rows: usize) -> bool {
        self.list_with(selected, items.len(), rows, |index| &items[index])
    }

    /// Like [`Ui::list`], for `count` items that are made when they are in view: `item` gets the index of each.
    #[track_caller]
    pub fn list_with<T: Display>(
        &mut self,
        selected: &mut usize,
        count: usize,
        rows: usize,
        mut item: impl FnMut(usize) -> T,
    ) -> bool {
        let id = self.next_id();
        let chosen = self.edits(id).find_map(|edit| match edit {
            Edit::Choose(item) if item < count => Some(item),
            _ => None,
        });
        *selected = chosen.unwrap_or(*selected);
        // A list that is new, or whose selection the game has changed, shows that selection.
        let kept = match self.form().remembered(id) {
            Some(Kind::List(list)) => Some(list),
            _ => None,
        };
        let first = kept.map_or(0, |list| list.scroll.first);
        let mut scroll = Scroll::new(first, rows.clamp(1, MOST_LIST_ROWS), count);
        let mut highlight = kept.map_or(0, |list| list.highlight);
        if kept.is_none_or(|list| list.selected != *selected) && *selected < count {
            highlight = *selected;
            scroll.reveal(highlight);
        }
        let highlight = highlight.min(count.saturating_sub(1));
        let (list, index) =
            (List { scroll, highlight, selected: *selected }, self.page().widgets.len());
        self.page().add(Kind::List(list), Some(id), "", "");
        scroll.visible().for_each(|index| self.page().add(Kind::Item, None, item(index), ""));
        self.page().close(index);
        chosen.is_some()
    }
}

const MOST_DECIMALS: u32 = 4;

/// The digits that a number needs after its point.
fn decimals(number: f64) -> u32 {
    let is_enough = |&decimals: &u32| {
        let scaled = number * f64::from(10u32.pow(decimals));
        (scaled - scaled.round()).abs() <= scaled.abs() * 1e-6
    };
    (0..MOST_DECIMALS).find(is_enough).unwrap_or(MOST_DECIMALS)
}
