//! What the mouse does to a page: pointing, clicking, dragging and scrolling.

use glam::Vec2;

use super::focus::{item_at, widget_at};
use super::navigator::{Edit, Grip, Navigator, Swipe};
use super::page::{Kind, Page};

impl Navigator {
    pub(super) fn turn_wheel(&mut self, point: Option<Vec2>, rows: isize, page: &mut Page) {
        let under = point.and_then(|point| widget_at(page, point)).unwrap_or(0);
        scroll(page, under, rows);
    }

    pub(super) fn click(&mut self, point: Vec2, page: &mut Page) {
        let under = widget_at(page, point);
        let has_bar =
            |&index: &usize| page.scroll_bar(index).is_some_and(|it| it.0.contains(point));
        if let Some(index) = under.into_iter().chain([0]).find(has_bar) {
            self.grip = Some(Grip::ScrollBar(page.widgets[index].id));
            return self.point(point, page);
        }
        (self.typing, self.grip) = (self.typing.filter(|it| it.goes_on_at(page, under)), None);
        let list = under.map(|it| &page.widgets[it]).filter(|it| matches!(it.kind, Kind::List(_)));
        self.swipe =
            Some(Swipe { list: list.and_then(|it| it.id), anchor: point.y, has_begun: false });
        let Some((index, area)) = under.and_then(|it| Some((it, page.area(it)?))) else { return };
        let (kind, id) = (page.widgets[index].working_kind(), page.widgets[index].id);
        page.focus = under;
        // A slider's knob reaches past the ends of its track.
        let track = page.track(page.halves(index, area).1).0.shrunk(-page.grid.em / 2.0, 0.0);
        self.grip = match kind {
            Kind::Slider(_) if track.contains(point) => id.map(Grip::Slider),
            Kind::TextField => {
                self.start_typing(page).into_iter().for_each(|it| it.click = Some(point));
                self.has_acted = true;
                None
            }
            _ => id.map(Grip::Widget),
        };
        self.point(point, page);
    }

    pub(super) fn point(&mut self, point: Vec2, page: &mut Page) {
        match self.grip {
            Some(Grip::ScrollBar(list)) => {
                if let Some(index) = list.map_or(Some(0), |id| page.find(id))
                    && let Some((bar, _)) = page.scroll_bar(index)
                {
                    page.scroll_mut(index).drag_to(bar.share(point).y);
                }
            }
            Some(Grip::Slider(id)) => {
                if let Some(index) = page.find(id)
                    && let Some(area) = page.area(index)
                {
                    let track = page.track(page.halves(index, area).1).0;
                    self.edits.push((id, Edit::Slide(track.share(point).x)));
                }
            }
            _ => {
                if self.swipe_to(point.y, page) {
                    return;
                }
                let Some(index) = widget_at(page, point) else { return };
                // A nudge of the mouse must not end the typing.
                if self.typing.is_none() || page.widgets[index].kind == Kind::Key {
                    page.focus = Some(index);
                }
                if let Some(item) = item_at(page, index, point)
                    && let Kind::List(list) = &mut page.widgets[index].kind
                {
                    self.has_moved |= std::mem::replace(&mut list.highlight, item) != item;
                }
            }
        }
    }

    /// Scrolls by the whole rows that a swipe has passed, and returns whether one is under way. From
    /// its first row on, it presses nothing.
    fn swipe_to(&mut self, y: f32, page: &mut Page) -> bool {
        let Some(swipe) = &mut self.swipe else { return false };
        let list = swipe.list.and_then(|id| page.find(id)).unwrap_or(0);
        let rows = ((swipe.anchor - y) / page.grid.pitch()).trunc();
        if rows != 0.0 && (page.scroll_mut(list).has_bar() || page.scroll.has_bar()) {
            scroll(page, list, rows as isize);
            swipe.anchor -= rows * page.grid.pitch();
            swipe.has_begun = true;
            self.grip = None;
        }
        swipe.has_begun
    }

    /// A widget is pressed when the button comes up on the one that it went down on.
    pub(super) fn release(&mut self, point: Option<Vec2>, page: &mut Page) {
        self.swipe = None;
        let (Some(Grip::Widget(id)), Some(point)) = (self.grip.take(), point) else { return };
        let under = widget_at(page, point).filter(|&index| page.widgets[index].id == Some(id));
        let Some((index, area)) = under.and_then(|it| Some((it, page.area(it)?))) else { return };
        page.focus = under;
        match page.widgets[index].working_kind() {
            Kind::Choice if (-0.1..0.33).contains(&page.halves(index, area).1.share(point).x) => {
                self.act(Edit::Step(-1), page);
            }
            Kind::List(_) => {
                item_at(page, index, point)
                    .into_iter()
                    .for_each(|it| self.act(Edit::Choose(it), page));
            }
            _ => self.press(page),
        }
    }
}

/// Scrolls a widget. One that is no list, or is at its end, lets the page scroll.
fn scroll(page: &mut Page, index: usize, rows: isize) {
    if !page.scroll_mut(index).by(rows) {
        page.scroll.by(rows);
    }
}
