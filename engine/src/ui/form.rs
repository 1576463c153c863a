//! One menu or panel, from frame to frame.

use glam::Vec2;

use super::navigator::{Edit, Navigator};
use super::page::{Id, Kind, Page};
use super::paint::Attention;
use super::strokes::Reader;
use super::theme::Theme;
use super::{focus, layout, paint};
use crate::input::claim::{PanelId, ShownPanel};
use crate::overlay::Hud;

#[derive(Default)]
pub(super) struct Form {
    /// The page that this frame's calls add to. It has no id before the first of them.
    pub page: Page,
    /// The page that was last shown, after those that led to it, which keep their focus.
    pub trail: Vec<Page>,
    pub navigator: Navigator,
    /// A menu has one while it has the devices, and a panel always.
    pub reader: Option<Reader>,
    /// Menus leave it at the default.
    pub panel_id: PanelId,
}

impl Form {
    /// The page that the player saw.
    pub fn shown(&self) -> Option<&Page> {
        self.trail.last()
    }

    /// Whether the page being called for is the one that the player saw.
    pub fn is_listening(&self) -> bool {
        self.shown().is_some_and(|shown| shown.id == self.page.id)
    }

    /// Follows what the player did, if that was to the page which has just been begun.
    pub fn follow_strokes(&mut self) {
        if self.is_listening()
            && let Some((reader, shown)) = self.reader.as_mut().zip(self.trail.last_mut())
        {
            self.navigator.follow(reader, shown);
        }
    }

    /// What the player did to a widget since the last frame, in order.
    pub fn edits(&self, id: Id) -> impl Iterator<Item = Edit> {
        let is_open = self.is_listening() && !self.page.is_disabling;
        let edits = if is_open { &self.navigator.edits[..] } else { &[] };
        edits.iter().filter(move |(target, _)| *target == id).map(|&(_, edit)| edit)
    }

    /// What a widget of this page was like when it was last shown.
    pub fn remembered(&self, id: Id) -> Option<Kind> {
        let page = self.trail.iter().find(|page| page.id == self.page.id)?;
        Some(page.widgets[page.find(id)?].kind)
    }

    /// Whether it waits for text or for a control to bind.
    pub fn wants_every_key(&self) -> bool {
        self.navigator.typing.is_some() || self.navigator.binding.is_some()
    }

    /// Lays this frame's page out, and paints it onto the HUD. Returns the widget to give a tooltip.
    pub fn show(
        &mut self,
        theme: &Theme,
        hud: &mut Hud,
        frame: Vec2,
        attention: Attention,
    ) -> Option<usize> {
        let Self { page, trail, navigator, .. } = self;
        let depth = trail.iter().position(|earlier| earlier.id == page.id).unwrap_or(trail.len());
        trail.resize_with(depth + 1, Page::default);
        let has_moved = carry_focus_over(&trail[depth], page, navigator);
        layout::lay_out(page, theme, hud, frame);
        if has_moved {
            page.reveal_focus();
        }
        let marked = match attention {
            Attention::Focus => page.focus,
            Attention::Cursor(cursor) => focus::widget_at(page, cursor),
            Attention::Elsewhere => None,
        };
        paint::paint(page, marked, navigator, theme, hud, frame);
        std::mem::swap(&mut trail[depth], page);
        marked
    }

    /// What the input must know of a panel.
    pub fn as_shown(&self) -> Option<ShownPanel> {
        let page = self.shown()?;
        Some(ShownPanel {
            id: self.panel_id,
            corner: page.grid.panel.corner,
            size: page.grid.panel.size,
            can_be_entered: page.focus.is_some(),
            is_listening: self.wants_every_key(),
        })
    }
}

/// Gives `page` the focus and the scrolling that the same menu had `before`, and returns whether
/// the focus had to go to another widget.
fn carry_focus_over(before: &Page, page: &mut Page, navigator: &mut Navigator) -> bool {
    let is_gone = |id| page.find(id).is_none_or(|index| page.widgets[index].is_disabled);
    navigator.typing.take_if(|typing| is_gone(typing.field));
    navigator.binding.take_if(|(id, _)| is_gone(*id));
    let same = before.focus.and_then(|index| page.find(before.widgets[index].id?));
    let is_key = |index: &usize| page.widgets[*index].kind == Kind::Key;
    let had_keyboard = before.widgets.iter().any(|widget| widget.kind == Kind::Key);
    let first_key = page.focusable().find(is_key).filter(|_| !had_keyboard);
    // One place in the source may begin several menus, which only their titles tell apart.
    let is_new = same.is_none() && (before.id.is_none() || before.label(0) != page.label(0));
    let earlier = before.focusable().take_while(|&index| Some(index) != before.focus).count();
    let nearest = page.focusable().take(if is_new { 1 } else { earlier + 1 }).last();
    page.focus = first_key.or(same).or(nearest);
    page.scroll.first = if is_new { 0 } else { before.scroll.first };
    !is_new && page.focus != same
}
