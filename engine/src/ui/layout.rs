//! Gives a page and its widgets their places. Every widget takes a whole number of rows, and
//! scrolling goes by rows, so nothing ever has to be clipped.

use glam::{Vec2, vec2};

use super::page::{Area, Grid, Kind, Page, Widget};
use super::scroll::Scroll;
use super::theme::Theme;
use crate::overlay::{Anchor, Hud, ScaledFont, fitting_scale};

/// The sizes in which a menu and a panel differ.
struct Proportions {
    width: f32,
    /// Between the rows and the edge of the background.
    margin: f32,
    /// Between that and the edge of the frame, in margins.
    inset: f32,
    /// A title's text, and the room for it, in ems.
    title_size: f32,
    title_height: f32,
    anchor: Anchor,
}

const MENU: Proportions = Proportions {
    width: 440.0,
    margin: 26.0,
    inset: 2.0,
    title_size: 1.7,
    title_height: 3.1,
    anchor: Anchor::Center,
};
const PANEL: Proportions = Proportions {
    width: 260.0,
    margin: 10.0,
    inset: 1.4,
    title_size: 1.1,
    title_height: 2.2,
    anchor: Anchor::TopLeft,
};

/// Measures text of one size.
#[derive(Clone, Copy)]
pub(super) struct Ruler<'a> {
    pub hud: &'a Hud,
    pub em: f32,
}

impl<'a> Ruler<'a> {
    pub fn width(self, text: &str) -> f32 {
        self.hud.measure(text, self.em).x
    }

    /// How many of `letters` fit in `width`. It looks no further than that.
    pub fn count_fitting(self, letters: impl Iterator<Item = char>, mut width: f32) -> usize {
        let fits = |letter: &char| {
            width -= self.width(letter.encode_utf8(&mut [0; 4]));
            width >= 0.0 && *letter != '\n'
        };
        letters.take_while(fits).count()
    }

    /// The start of `text` that fits in one line.
    pub fn fit(self, text: &str, width: f32) -> &str {
        self.hud.scaled_font(self.em).fit(text, width)
    }

    pub fn count_lines(self, text: &str, width: f32) -> usize {
        self.wrapping(width).lines(text).count()
    }

    pub fn wrapping(self, width: f32) -> ScaledFont<'a> {
        self.hud.scaled_font(self.em).wrapping(Some(width))
    }
}

/// The first `count` characters, and the rest.
pub(super) fn split_after(text: &str, count: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(at, _)| at))
}

/// How many lines of a label share a row.
pub(super) fn lines_in_row(grid: &Grid) -> usize {
    ((grid.pitch() / (grid.em * 1.1)) as usize).clamp(1, 16)
}

pub(super) fn lay_out(page: &mut Page, theme: &Theme, hud: &Hud, frame: Vec2) {
    let usual = if page.is_panel { PANEL } else { MENU };
    let row_height = page.menu.row_height.unwrap_or(theme.row_height);
    let fitted =
        icons_across(page).map(|it| it as f32 * (row_height + theme.spacing) - theme.spacing);
    let wanted = page.menu.width.or(fitted).unwrap_or(usual.width);
    // A page that is too wide for the frame gets narrower, down to a menu's usual width, before its text
    // gets smaller. One that is too tall scrolls.
    let narrowest = if fitted.is_some() { wanted } else { wanted.min(MENU.width) };
    let scale = fitting_scale(frame).min(frame.x / (narrowest + 4.0 * usual.margin));
    let width = wanted.min((frame.x / scale - 4.0 * usual.margin).max(narrowest));
    let pixels = |size: f32| (size * scale).round().max(0.0).min(frame.max_element());
    let em = pixels(theme.text_size).max(1.0);
    let margin = pixels(usual.margin);
    let width = pixels(width);
    let gap = pixels(theme.spacing);
    page.grid = Grid {
        scale,
        em,
        title_em: em * usual.title_size,
        row_height: pixels(row_height).max(1.0),
        gap,
        rounding: pixels(theme.rounding),
        ..Grid::default()
    };
    let rows = place(page, Ruler { hud, em }, 0, 0, (0.0, width));

    let title = if page.label(0).is_empty() { 0.0 } else { (em * usual.title_height).round() };
    let room = (frame.y - 3.0 * margin - title + gap) / page.grid.pitch();
    page.scroll = Scroll::new(page.scroll.first, (room as usize).max(1).min(rows), rows);
    let body = vec2(width, (page.scroll.shown as f32 * page.grid.pitch() - gap).max(0.0));
    let size = body + 2.0 * margin + Vec2::Y * title;
    let anchor = page.menu.anchor.unwrap_or(usual.anchor).fraction();
    let spare = frame - size;
    let inset = Vec2::splat(usual.inset * margin).min(spare / 2.0);
    let corner = (inset + (spare - 2.0 * inset) * anchor + page.menu.offset * scale).round();
    page.grid.panel = Area { corner, size };
    page.grid.title = Area { corner: corner + margin * vec2(1.0, 0.75), size: vec2(width, title) };
    page.grid.body = Area { corner: corner + margin + Vec2::Y * title, size: body };
}

/// The most image buttons in a row of a panel that has nothing else.
fn icons_across(page: &Page) -> Option<usize> {
    let is_icon = |widget: &&Widget| matches!(widget.kind, Kind::ImageButton { .. });
    let is_container = |widget: &Widget| matches!(widget.kind, Kind::Row | Kind::Column);
    if !page.is_panel || page.images.is_empty() || !page.label(0).is_empty() {
        return None;
    }
    let rows = page.widgets.iter().enumerate().filter(|(_, widget)| widget.kind == Kind::Row);
    let lengths = rows.map(|(index, row)| {
        page.widgets[index..=index + row.descendants].iter().filter(is_icon).count()
    });
    let has_only_icons = page.widgets.iter().all(|widget| is_icon(&widget) || is_container(widget));
    has_only_icons.then(|| lengths.max().unwrap_or(1).max(1))
}

/// Places a widget and all inside it, from the row `top` down, and returns the row after them.
fn place(page: &mut Page, ruler: Ruler<'_>, index: usize, top: usize, span: (f32, f32)) -> usize {
    let (kind, (left, width)) = (page.widgets[index].kind, span);
    let end = index + 1 + page.widgets[index].descendants;
    let next = |page: &Page, child: usize| child + 1 + page.widgets[child].descendants;
    let children = std::iter::successors(Some(index + 1), |&it| (it < end).then(|| next(page, it)));
    let share = (width + page.grid.gap) / (children.count() - 1).max(1) as f32;

    let (mut child, mut column, mut bottom) = (index + 1, 0.0, top);
    while child < end {
        bottom = if kind == Kind::Row {
            let [start, end] = [column, column + 1.0].map(|it: f32| (it * share).round());
            place(page, ruler, child, top, (left + start, end - start - page.grid.gap)).max(bottom)
        } else {
            place(page, ruler, child, bottom, span)
        };
        (child, column) = (next(page, child), column + 1.0);
    }
    let bottom = match kind {
        Kind::Row | Kind::Column => bottom,
        Kind::List(list) => top + list.scroll.shown,
        Kind::Label => {
            let lines = ruler.count_lines(page.label(index), width - 2.0 * page.grid.inset());
            top + lines.div_ceil(lines_in_row(&page.grid)).max(1)
        }
        _ => top + 1,
    };
    let widget = &mut page.widgets[index];
    (widget.rows, widget.left, widget.width) = (top..bottom, left, width);
    bottom
}
