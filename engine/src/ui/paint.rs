//! Draws a page that has been laid out, as rectangles and text on the HUD.

use glam::{Vec2, vec2};

use super::layout::{Ruler, lines_in_row, split_after};
use super::navigator::{Navigator, Typing};
use super::page::{Area, Kind, List, Page};
use super::theme::{Skin, Theme};
use crate::color::Color;
use crate::overlay::{Anchor, Hud, ScaledFont};

/// How much of what is in a disabled widget shows.
const DISABLED_ALPHA: f32 = 0.15;
/// The width at which a tooltip wraps, in ems.
const TOOLTIP_WIDTH: f32 = 16.0;

/// Which widget of a page is marked for the player.
#[derive(Clone, Copy)]
pub(super) enum Attention {
    /// The one that has the focus.
    Focus,
    /// The one at this point.
    Cursor(Vec2),
    /// None.
    Elsewhere,
}

/// `marked` is the index of the widget that is shown as having the focus.
pub(super) fn paint(
    page: &Page,
    marked: Option<usize>,
    navigator: &mut Navigator,
    theme: &Theme,
    hud: &mut Hud,
    frame: Vec2,
) {
    if !page.is_panel {
        hud.rect(Vec2::ZERO, frame, theme.backdrop);
    }
    let (grid, em) = (&page.grid, page.grid.em);
    let mut painter = Painter { page, theme, hud, em: grid.title_em, alpha: 1.0 };
    match &theme.panel_skin {
        Some(skin) => painter.skin(grid.panel, skin),
        None => painter.fill(grid.panel, 2.0 * grid.rounding, theme.panel),
    }
    let title = Area { size: grid.title.size * vec2(1.0, 0.75), ..grid.title };
    painter.text(title, Anchor::Center, page.label(0), theme.text);
    painter.em = em;
    if title.size.y > 0.0 {
        let size = vec2(em * 2.4, (em * 0.15).round().max(1.0));
        let corner = title.corner + title.size * vec2(0.5, 1.0) - size * vec2(0.5, 0.0);
        painter.fill(Area { corner, size }, em, theme.accent);
    }
    for index in 0..page.widgets.len() {
        if let Some(area) = page.area(index) {
            painter.alpha = if page.widgets[index].is_disabled { DISABLED_ALPHA } else { 1.0 };
            painter.widget(index, area, marked == Some(index), navigator);
            painter.scroll_bar(index);
        }
    }
}

/// Shows a widget's tooltip above it, or below it where there is no room.
pub(super) fn tooltip(page: &Page, index: usize, theme: &Theme, hud: &mut Hud, frame: Vec2) {
    let text = &page.letters[page.widgets[index].tooltip.clone()];
    let Some(area) = page.area(index).filter(|_| !text.is_empty()) else { return };
    let em = (page.grid.em * 0.85).round();
    let padding = (vec2(0.6, 0.35) * em).round();
    let width = (TOOLTIP_WIDTH * em).min(frame.x - 2.0 * padding.x);
    let size = Ruler { hud, em }.wrapping(width).measure(text) + 2.0 * padding;
    let above = area.corner.y - page.grid.gap - size.y;
    let top = if above >= 0.0 { above } else { area.corner.y + area.size.y + page.grid.gap };
    let corner =
        vec2(area.centre().x - size.x / 2.0, top).min(frame - size).max(Vec2::ZERO).round();
    let rim = theme.widget.lerp(theme.text, 0.1);
    hud.rect(corner, size, theme.panel.with_alpha(1.0))
        .rounded(page.grid.rounding)
        .outline(1.0, rim);
    hud.text(corner + padding, text).size(em).wrap(width).color(theme.text);
}

struct Painter<'a> {
    page: &'a Page,
    theme: &'a Theme,
    hud: &'a mut Hud,
    em: f32,
    /// Multiplies the alpha of all but backgrounds.
    alpha: f32,
}

impl Painter<'_> {
    fn widget(&mut self, index: usize, area: Area, has_focus: bool, navigator: &mut Navigator) {
        let Self { page, theme, em, .. } = *self;
        let widget = &page.widgets[index];
        let label = page.label(index);
        let (name, control) = page.halves(index, area);
        match widget.kind {
            Kind::Row | Kind::Column | Kind::Item => {}
            Kind::Label => self.label(index, area),
            Kind::Heading => self.text(area, Anchor::Center, label, self.dim_text()),
            Kind::Button | Kind::Key => {
                let has_skin = theme.widget_skin.is_some() || theme.focus_skin.is_some();
                let is_lit = has_focus && !has_skin && !widget.is_disabled;
                if is_lit {
                    self.fill(area, page.grid.rounding, theme.accent);
                } else {
                    self.plate(area, has_focus);
                }
                let color = if is_lit { theme.panel } else { theme.text };
                self.text(area.shrunk(em * 0.2, 0.0), Anchor::Center, label, color);
            }
            Kind::ImageButton { image, is_selected } => {
                self.plate(area, has_focus);
                let inside = area.shrunk(em * 0.2, em * 0.2);
                if is_selected {
                    self.fill(inside, page.grid.rounding / 2.0, theme.accent.with_alpha(0.3));
                }
                let texture = &page.images[image];
                let texels = vec2(texture.width() as f32, texture.height() as f32);
                let size = texels * (inside.shrunk(em * 0.1, em * 0.1).size / texels).min_element();
                let tint = Color::WHITE.with_alpha(self.alpha);
                self.hud.sprite(area.centre(), size, texture).pivot(Anchor::Center).color(tint);
            }
            Kind::Binding { clashes, .. } => {
                self.plate(area, has_focus);
                let is_waiting = has_focus && navigator.binding.is_some();
                let color = if clashes { theme.warning } else { theme.text };
                let color = if is_waiting { theme.accent } else { color };
                self.text(area.shrunk(em * 0.4, 0.0), Anchor::Center, label, color);
            }
            Kind::Checkbox(is_on) => {
                self.plate(area, has_focus);
                let inside = area.shrunk(page.grid.inset(), 0.0);
                let (name, switch) = inside.split(inside.size.x - em * 2.2);
                self.text(name, Anchor::Left, label, theme.text);
                self.switch(switch, is_on);
            }
            Kind::Slider(share) => {
                self.plate(area, has_focus);
                self.text(name, Anchor::Left, label, theme.text);
                let (track, number) = page.track(control);
                self.slider(track, share);
                self.text(number, Anchor::Right, page.value(index), self.dim_text());
            }
            Kind::Choice => {
                self.plate(area, has_focus);
                self.text(name, Anchor::Left, label, theme.text);
                let arrows = if has_focus { theme.accent } else { self.dim_text() };
                self.text(control, Anchor::Left, "◀", arrows);
                self.text(control, Anchor::Right, "▶", arrows);
                self.text(control.shrunk(em, 0.0), Anchor::Center, page.value(index), theme.text);
            }
            Kind::TextField => {
                let typing = navigator.typing.as_mut().filter(|it| Some(it.field) == widget.id);
                self.plate(area, has_focus);
                self.text(name, Anchor::Left, label, theme.text);
                self.fill(
                    control.shrunk(-em * 0.4, em * 0.3),
                    page.grid.rounding / 2.0,
                    theme.panel,
                );
                match typing {
                    Some(typing) => {
                        self.typed(control, page.value(index), typing, &mut navigator.caret)
                    }
                    None => self.text(control, Anchor::Left, page.value(index), theme.text),
                }
            }
            Kind::List(list) => {
                self.plate(area, has_focus);
                self.items(index, list, has_focus);
            }
        }
    }

    /// The background of a widget, with a ring round it if it has the focus.
    fn plate(&mut self, area: Area, has_focus: bool) {
        let Theme { widget_skin, focus_skin, widget, accent, .. } = self.theme;
        let focus_skin = focus_skin.as_ref().filter(|_| has_focus);
        let skin = focus_skin.or(widget_skin.as_ref());
        if let Some(skin) = skin {
            self.skin(area, skin);
        }
        let ring =
            if has_focus && focus_skin.is_none() { (self.em * 0.1).round().max(1.0) } else { 0.0 };
        let fill = if skin.is_some() { widget.with_alpha(0.0) } else { *widget };
        self.hud
            .rect(area.corner, area.size, fill)
            .rounded(self.page.grid.rounding)
            .outline(ring, *accent);
    }

    fn skin(&mut self, area: Area, skin: &Skin) {
        // The HUD's scale is also that of a sprite's border.
        let scale = self.page.grid.scale;
        self.hud.set_scale(scale);
        self.hud.sprite(area.corner / scale, area.size / scale, &skin.texture).sliced(skin.border);
        self.hud.set_scale(1.0);
    }

    /// A label by itself is centred, and one in a row starts at the left.
    fn label(&mut self, index: usize, area: Area) {
        let (page, grid) = (self.page, &self.page.grid);
        let (rows, text) = (&page.widgets[index].rows, page.label(index));
        let pivot = if area.size.x < grid.body.size.x { Anchor::Left } else { Anchor::Center };
        let area = area.shrunk(grid.inset(), 0.0);
        let line_height = grid.pitch() / lines_in_row(grid) as f32;
        let lines = self.ruler().count_lines(text, area.size.x);
        let spare = rows.len() as f32 * grid.pitch() - grid.gap - lines as f32 * line_height;
        let scrolled_away = (page.visible_rows(index).start - rows.start) as f32 * grid.pitch();
        let mut middle = spare / 2.0 + line_height / 2.0 - scrolled_away;
        let font = self.hud.font();
        for line in ScaledFont::new(&font, self.em).wrapping(Some(area.size.x)).lines(text) {
            if (line_height / 4.0..=area.size.y - line_height / 4.0).contains(&middle) {
                let place =
                    Area { corner: area.corner + Vec2::Y * middle, size: area.size * Vec2::X };
                self.text(place, pivot, line, self.theme.text);
            }
            middle += line_height;
        }
    }

    fn switch(&mut self, area: Area, is_on: bool) {
        let height = (self.em * 1.15).round();
        let pill = area.shrunk(0.0, (area.size.y - height) / 2.0);
        self.fill(pill, height, if is_on { self.theme.accent } else { self.groove() });
        let knob = if is_on { pill.split(pill.size.x - height).1 } else { pill.split(height).0 };
        let rim = (self.em * 0.15).round();
        self.fill(
            knob.shrunk(rim, rim),
            height,
            if is_on { self.theme.panel } else { self.dim_text() },
        );
    }

    fn slider(&mut self, area: Area, share: f32) {
        let track = area.shrunk(0.0, (area.size.y - (self.em * 0.3).round()) / 2.0);
        let (filled, rest) = track.split(track.size.x * share);
        self.fill(track, self.em, self.groove());
        self.fill(filled, self.em, self.theme.accent);
        let size = Vec2::splat((self.em * 0.9).round());
        let corner = rest.corner + Vec2::Y * rest.size.y / 2.0 - size / 2.0;
        self.fill(Area { corner, size }, self.em, self.theme.text);
    }

    /// Shows the part of `text` that has the caret in it, and moves the caret to a click.
    fn typed(&mut self, area: Area, text: &str, typing: &mut Typing, caret: &mut usize) {
        let (ruler, width) = (self.ruler(), area.size.x);
        if let Some(click) = typing.click.take() {
            let reach = click.x - area.corner.x + self.em * 0.3;
            *caret = typing.first + ruler.count_fitting(text.chars().skip(typing.first), reach);
        }
        let first_to_show = |end: usize| {
            let before = split_after(text, end).0;
            before.chars().count() - ruler.count_fitting(before.chars().rev(), width)
        };
        typing.first =
            typing.first.min(*caret).min(first_to_show(usize::MAX)).max(first_to_show(*caret));
        let shown = ruler.fit(split_after(text, typing.first).1, width);
        let left = ruler.width(split_after(shown, *caret - typing.first).0);
        self.text(area, Anchor::Left, shown, self.theme.text);
        let size = vec2((self.em * 0.1).round().max(1.0), self.em * 1.1);
        let corner = area.corner + vec2(left, (area.size.y - size.y) / 2.0);
        self.fill(Area { corner, size }, 0.0, self.theme.accent);
    }

    fn items(&mut self, index: usize, list: List, has_focus: bool) {
        let Self { page, theme, em, .. } = *self;
        let bar = if list.scroll.has_bar() { em * 0.7 } else { 0.0 };
        for (item, child) in list.scroll.visible().zip(index + 1..) {
            let Some(row) = page.area(child) else { continue };
            let row = row.split(row.size.x - bar).0;
            if has_focus && item == list.highlight {
                self.fill(
                    row.shrunk(em * 0.3, em * 0.3),
                    page.grid.rounding / 2.0,
                    theme.widget.lerp(theme.accent, 0.08),
                );
            }
            let color = if item == list.selected { theme.accent } else { theme.text };
            let (mark, text) = row.shrunk(page.grid.inset(), 0.0).split(em);
            self.text(mark, Anchor::Left, if item == list.selected { "•" } else { "" }, color);
            self.text(text, Anchor::Left, page.label(child), color);
        }
    }

    fn scroll_bar(&mut self, index: usize) {
        let Some((area, scroll)) = self.page.scroll_bar(index) else { return };
        let (bar, (top, length)) = (area.shrunk(self.em * 0.35, 0.0), scroll.thumb());
        let corner = bar.corner + Vec2::Y * bar.size.y * top;
        self.fill(bar, self.em, self.groove());
        self.fill(Area { corner, size: bar.size * vec2(1.0, length) }, self.em, self.dim_text());
    }

    /// Writes one line, which ends in an ellipsis if it does not all fit.
    fn text(&mut self, area: Area, pivot: Anchor, text: &str, color: Color) {
        let ruler = self.ruler();
        let (start, end) = match ruler.fit(text, area.size.x) {
            all if all.len() == text.len() => (all, ""),
            _ => (ruler.fit(text, area.size.x - ruler.width("…")), "…"),
        };
        let position = area.corner + area.size * pivot.fraction();
        self.hud
            .text(position, format_args!("{start}{end}"))
            .size(self.em)
            .pivot(pivot)
            .color(color.with_alpha(color.a * self.alpha));
    }

    fn fill(&mut self, area: Area, radius: f32, color: Color) {
        self.hud
            .rect(area.corner, area.size, color.with_alpha(color.a * self.alpha))
            .rounded(radius);
    }

    fn ruler(&self) -> Ruler<'_> {
        Ruler { hud: self.hud, em: self.em }
    }

    fn groove(&self) -> Color {
        self.theme.widget.lerp(self.theme.text, 0.06)
    }

    fn dim_text(&self) -> Color {
        self.theme.widget.lerp(self.theme.text, 0.45)
    }
}
