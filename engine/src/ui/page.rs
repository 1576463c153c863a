//! The widgets of one menu in one frame, and where they are.

use std::fmt::{Display, Write};
use std::ops::Range;
use std::panic::Location;

use glam::{Vec2, vec2};

use super::scroll::Scroll;
use crate::overlay::Anchor;
use crate::texture::Texture;

/// A menu or a panel that was just begun, whose place and size can still be changed.
#[derive(Debug, Default)]
pub struct Menu {
    /// `None` is the centre for a menu, and the top left corner for a panel.
    pub(super) anchor: Option<Anchor>,
    pub(super) offset: Vec2,
    pub(super) width: Option<f32>,
    pub(super) row_height: Option<f32>,
    pub(super) closed_by: String,
}

impl Menu {
    /// Puts it at a side or a corner of the frame. By default a menu is in the centre, and a panel at the
    /// top left.
    pub fn anchor(&mut self, anchor: Anchor) -> &mut Self {
        self.anchor = Some(anchor);
        self
    }

    /// Moves it right and down from there, in the [`Theme`](crate::Theme)'s pixels.
    pub fn offset(&mut self, pixels: Vec2) -> &mut Self {
        self.offset = if pixels.is_finite() { pixels } else { Vec2::ZERO };
        self
    }

    /// Sets the height of its rows in place of the theme's, as for larger icons.
    pub fn row_height(&mut self, pixels: f32) -> &mut Self {
        self.row_height = Some(pixels);
        self
    }

    /// Sets the width of its rows, in the [`Theme`](crate::Theme)'s pixels. The default is 440 for a menu and
    /// 260 for a panel. A panel with no title and only image buttons is as wide as makes them square.
    pub fn width(&mut self, pixels: f32) -> &mut Self {
        self.width = Some(pixels);
        self
    }

    /// Makes the controls of an action count as [`Ui::back`](crate::Ui::back), so that the key which
    /// opens a menu closes it too. Those that move the focus or press a widget keep doing that.
    /// A panel ignores it.
    pub fn closed_by(&mut self, action: &str) -> &mut Self {
        action.clone_into(&mut self.closed_by);
        self
    }
}

/// Tells a widget or a menu from all others, from one frame to the next: the place in the game's
/// source that calls for it, and how many that place has called for before it. So it stays the same
/// when its label changes, or when others come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Id(&'static Location<'static>, u32);

/// The last id that each place was given.
#[derive(Default)]
pub(super) struct Ids(Vec<Id>);

impl Ids {
    #[track_caller]
    pub fn next(&mut self) -> Id {
        let place = Location::caller();
        if let Some(last) = self.0.iter_mut().rfind(|last| last.0 == place) {
            last.1 += 1;
            return *last;
        }
        self.0.push(Id(place, 0));
        Id(place, 0)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Row,
    Column,
    Label,
    /// A label above a column of a table.
    Heading,
    Button,
    ImageButton {
        /// An index into [`Page::images`].
        image: usize,
        is_selected: bool,
    },
    Checkbox(bool),
    /// How far along it is, from 0 to 1.
    Slider(f32),
    Choice,
    TextField,
    /// A button of the on-screen keyboard.
    Key,
    /// The controls of an action on one device.
    Binding {
        is_pad: bool,
        clashes: bool,
        takes_chords: bool,
    },
    /// Its children are the items that are in view.
    List(List),
    Item,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct List {
    pub scroll: Scroll,
    /// The item that Enter would choose.
    pub highlight: usize,
    pub selected: usize,
}

pub(super) struct Widget {
    pub kind: Kind,
    /// Only what can have the focus has one.
    pub id: Option<Id>,
    /// Its label and its value, in [`Page::letters`].
    pub label: Range<usize>,
    pub value: Range<usize>,
    /// In [`Page::letters`] too.
    pub tooltip: Range<usize>,
    pub is_disabled: bool,
    /// How many of the widgets that follow it are inside it.
    pub descendants: usize,
    /// The rows of the page that it takes.
    pub rows: Range<usize>,
    pub left: f32,
    pub width: f32,
}

impl Widget {
    /// What it is to the player's strokes. One that is disabled can have the focus, so that its tooltip can
    /// say why, and does no more than a label.
    pub fn working_kind(&self) -> Kind {
        if self.is_disabled { Kind::Label } else { self.kind }
    }
}

/// A rectangle in the frame's pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Area {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Area {
    pub fn centre(self) -> Vec2 {
        self.corner + self.size / 2.0
    }

    /// How far across and down `point` is, from 0 to 1 inside.
    pub fn share(self, point: Vec2) -> Vec2 {
        (point - self.corner) / self.size
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.corner).all() && point.cmplt(self.corner + self.size).all()
    }

    pub fn shrunk(self, x: f32, y: f32) -> Self {
        Self { corner: self.corner + vec2(x, y), size: self.size - 2.0 * vec2(x, y) }
    }

    /// The left `width` pixels, and the rest.
    pub fn split(self, width: f32) -> (Self, Self) {
        let rest =
            Self { corner: self.corner + Vec2::X * width, size: self.size - Vec2::X * width };
        (Self { size: self.size.with_x(width), ..self }, rest)
    }
}

/// The theme's sizes in the frame's pixels, and the place of the page.
#[derive(Default)]
pub(super) struct Grid {
    /// The frame's pixels for one of the theme's.
    pub scale: f32,
    pub em: f32,
    pub title_em: f32,
    pub row_height: f32,
    pub gap: f32,
    pub rounding: f32,
    pub panel: Area,
    pub title: Area,
    /// The rows that are in view.
    pub body: Area,
}

impl Grid {
    /// Between the side of a widget and its text.
    pub fn inset(&self) -> f32 {
        self.em * 0.7
    }

    /// From the top of one row to the top of the next.
    pub fn pitch(&self) -> f32 {
        self.row_height + self.gap
    }
}

/// A menu's widgets, each before those inside it. The first is the column that holds them all.
#[derive(Default)]
pub(super) struct Page {
    pub id: Option<Id>,
    pub menu: Menu,
    pub is_panel: bool,
    /// Whether the widgets that are added now are disabled.
    pub is_disabling: bool,
    pub images: Vec<Texture>,
    pub widgets: Vec<Widget>,
    /// All text end to end, so that a steady frame allocates nothing.
    pub letters: String,
    pub grid: Grid,
    pub scroll: Scroll,
    /// The index of the widget that keys and pads act on.
    pub focus: Option<usize>,
}

impl Page {
    pub fn begin(&mut self, id: Id, title: &dyn Display, is_panel: bool) {
        let mut closed_by = std::mem::take(&mut self.menu.closed_by);
        closed_by.clear();
        self.id = Some(id);
        self.menu = Menu { closed_by, ..Menu::default() };
        self.is_panel = is_panel;
        self.is_disabling = false;
        self.images.clear();
        self.widgets.clear();
        self.letters.clear();
        self.add(Kind::Column, None, title, "");
    }

    pub fn add(&mut self, kind: Kind, id: Option<Id>, label: impl Display, value: impl Display) {
        let label = self.write(label);
        let value = self.write(value);
        self.widgets.push(Widget {
            kind,
            id,
            label,
            value,
            tooltip: 0..0,
            is_disabled: self.is_disabling,
            descendants: 0,
            rows: 0..0,
            left: 0.0,
            width: 0.0,
        });
        self.close(0);
    }

    /// Puts all that was added after the widget at `index` inside it.
    pub fn close(&mut self, index: usize) {
        if let [container, inside @ ..] = self.widgets.get_mut(index..).unwrap_or_default() {
            container.descendants = inside.len();
        }
    }

    pub fn write(&mut self, text: impl Display) -> Range<usize> {
        let start = self.letters.len();
        // A `Display` that fails has written what it could.
        _ = write!(self.letters, "{text}");
        start..self.letters.len()
    }

    pub fn label(&self, index: usize) -> &str {
        &self.letters[self.widgets[index].label.clone()]
    }

    pub fn value(&self, index: usize) -> &str {
        &self.letters[self.widgets[index].value.clone()]
    }

    pub fn find(&self, id: Id) -> Option<usize> {
        self.widgets.iter().position(|widget| widget.id == Some(id))
    }

    /// The indices of the widgets that can have the focus.
    pub fn focusable(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.widgets.len()).filter(|&index| self.widgets[index].id.is_some())
    }

    /// The rows of a widget that are in view.
    pub fn visible_rows(&self, index: usize) -> Range<usize> {
        let (rows, view) = (&self.widgets[index].rows, self.scroll.visible());
        rows.start.max(view.start)..rows.end.min(view.end)
    }

    /// The part of a widget that is in view.
    pub fn area(&self, index: usize) -> Option<Area> {
        let (Widget { left, width, .. }, grid) = (&self.widgets[index], &self.grid);
        let rows = Some(self.visible_rows(index)).filter(|rows| !rows.is_empty())?;
        let top = (rows.start - self.scroll.first) as f32 * grid.pitch();
        let size = vec2(*width, rows.len() as f32 * grid.pitch() - grid.gap);
        Some(Area { corner: grid.body.corner + vec2(*left, top), size })
    }

    /// Divides a widget's area between its label and the control that shows its value.
    pub fn halves(&self, index: usize, area: Area) -> (Area, Area) {
        let inside = area.shrunk(self.grid.inset(), 0.0);
        inside.split(if self.label(index).is_empty() {
            0.0
        } else {
            (inside.size.x * 0.42).round()
        })
    }

    /// Divides a slider's control between its track and its number.
    pub fn track(&self, control: Area) -> (Area, Area) {
        let (track, number) = control.split(control.size.x - self.grid.em * 3.1);
        (track.shrunk(self.grid.em * 0.4, 0.0), number)
    }

    /// The scroll bar of a list, or for index 0 of the whole page, if it has one.
    pub fn scroll_bar(&self, index: usize) -> Option<(Area, Scroll)> {
        let (em, body) = (self.grid.em, self.grid.body);
        let (area, right, scroll) = match self.widgets[index].kind {
            Kind::List(list) => (self.area(index)?.shrunk(0.0, em * 0.3), -em, list.scroll),
            _ if index == 0 => (body, em * 0.15, self.scroll),
            _ => return None,
        };
        scroll.has_bar().then(|| (area.split(area.size.x + right).1.split(em).0, scroll))
    }

    /// The scrolling of a list, or else of the whole page.
    pub fn scroll_mut(&mut self, index: usize) -> &mut Scroll {
        match &mut self.widgets[index].kind {
            Kind::List(list) => &mut list.scroll,
            _ => &mut self.scroll,
        }
    }

    /// Scrolls until the focus is in view; of a long list, its highlight.
    pub fn reveal_focus(&mut self) {
        let Some(Widget { kind, rows, .. }) = self.focus.map(|index| &self.widgets[index]) else {
            return;
        };
        self.scroll.reveal(rows.end - 1);
        self.scroll.reveal(rows.start);
        if let Kind::List(List { scroll, highlight, .. }) = *kind
            && scroll.visible().contains(&highlight)
        {
            self.scroll.reveal(rows.start + highlight - scroll.first);
        }
    }
}
