//! What menus and panels keep from frame to frame, and their part in a frame.

use std::fmt::{self, Display};

use glam::{UVec2, Vec2};

use super::form::Form;
use super::navigator::{Edit, Navigator};
use super::page::{Id, Ids, Menu, Page};
use super::paint::{self, Attention};
use super::strokes::Reader;
use super::theme::Theme;
use super::touch_control::TouchControl;
use crate::audio::Audio;
use crate::input::claim::PanelId;
use crate::input::rebinding::Press;
use crate::input::{Input, InputEvent};
use crate::overlay::Hud;

/// Menus and panels that work by mouse, keyboard and gamepad. Systems find it in
/// [`Context::ui`](crate::Context::ui).
///
/// A menu is open in each frame in which a system calls for it, from any stage but the fixed one.
/// While it is open it has the devices, and the game's [`Input`] is at rest. A [panel](Ui::panel) takes only
/// what is aimed at it.
///
/// ```
/// # use cubelet::prelude::*;
/// let mut app = App::new();
/// app.add_system(Stage::Update, |ctx| {
///     ctx.ui.menu("Asteroids");
///     ctx.ui.checkbox("Fullscreen", &mut ctx.window.fullscreen);
///     if ctx.ui.button("Quit") {
///         ctx.quit();
///     }
/// });
/// app.step(1.0 / 60.0)?;
/// app.input.tap(PadButton::DpadDown);
/// app.input.tap(PadButton::South);
/// app.step(1.0 / 60.0)?;
/// assert!(app.is_quitting());
/// # Ok::<(), cubelet::Error>(())
/// ```
pub struct Ui {
    /// The colours, sizes and sounds.
    pub theme: Theme,
    /// Scratch space for every control in a table of bindings.
    pub(super) bound: Vec<Press>,
    /// The on-screen controls that this frame has called for.
    pub(super) touch_controls: Vec<TouchControl>,
    menu: Form,
    /// First those that this frame has called for, in that order.
    panels: Vec<Form>,
    panels_begun: usize,
    panels_made: u64,
    /// The index of the panel that widgets go into, if they do not go into the menu.
    current_panel: Option<usize>,
    /// The panel that the arrows and the D-pad work in this frame.
    entered: Option<PanelId>,
    /// The panel that is under the cursor in this frame, and where that is.
    pointed_at: Option<(PanelId, Vec2)>,
    form_ids: Ids,
    widget_ids: Ids,
    /// Scratch space for the events that a menu has yet to read.
    events: Vec<InputEvent>,
}

impl Ui {
    pub(crate) fn new() -> Self {
        Self {
            theme: Theme::default(),
            bound: Vec::new(),
            touch_controls: Vec::new(),
            menu: Form::default(),
            panels: Vec::new(),
            panels_begun: 0,
            panels_made: 0,
            current_panel: None,
            entered: None,
            pointed_at: None,
            form_ids: Ids::default(),
            widget_ids: Ids::default(),
            events: Vec::new(),
        }
    }

    /// Begins a menu, which the widgets that follow go into. Of several menus in one frame, only
    /// the last is shown. Widgets that follow no menu or panel get a menu with no title.
    #[track_caller]
    pub fn menu(&mut self, title: impl Display) -> &mut Menu {
        let id = self.form_ids.next();
        self.current_panel = None;
        self.begin(id, &title)
    }

    /// Begins a panel, such as a toolbar, which the widgets that follow go into. Any number can be up while
    /// the game goes on, and later ones lie over earlier ones. The title may be empty.
    ///
    /// A panel takes the clicks and the wheel that are on it. The action `next_panel`, which is Tab and the
    /// pad's Select, enters one after another. The one that is entered takes the arrows, Enter and Escape,
    /// and the D-pad, South and East.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// fn toolbar(ctx: &mut Context<u32>) {
    ///     ctx.ui.panel("").anchor(Anchor::Bottom);
    ///     if ctx.ui.enabled(ctx.state >= 50, |ui| ui.button("Build")) {
    ///         ctx.state -= 50;
    ///     }
    ///     ctx.ui.tooltip("It costs 50 coins.");
    /// }
    /// ```
    #[track_caller]
    pub fn panel(&mut self, title: impl Display) -> &mut Menu {
        let id = self.form_ids.next();
        self.choose_panel(id);
        self.begin(id, &title)
    }

    /// Makes the panel with this id the next of this frame's.
    fn choose_panel(&mut self, id: Id) {
        let first = self.panels_begun;
        let is_it = |form: &Form| form.shown().is_some_and(|page| page.id == Some(id));
        let offset = self.panels[first..].iter().position(is_it).unwrap_or_else(|| {
            self.panels_made += 1;
            let reader = Some(Reader::new(Input::default()));
            self.panels.push(Form {
                reader,
                panel_id: PanelId(self.panels_made),
                ..Form::default()
            });
            self.panels.len() - 1 - first
        });
        self.panels[first..=first + offset].rotate_right(1);
        self.current_panel = Some(first);
        self.panels_begun += 1;
    }

    fn begin(&mut self, id: Id, title: &dyn Display) -> &mut Menu {
        self.widget_ids.clear();
        let is_panel = self.current_panel.is_some();
        let form = self.form_mut();
        form.page.begin(id, title, is_panel);
        form.follow_strokes();
        &mut form.page.menu
    }

    /// Whether the player wants to leave the menu or the panel that was just begun: Escape, the pad's East
    /// button, the mouse's Back button, or the action of [`Menu::closed_by`].
    pub fn back(&self) -> bool {
        self.form().is_listening() && self.form().navigator.went_back
    }

    /// Whether the last frame showed a menu, which therefore has this frame's input.
    pub fn is_open(&self) -> bool {
        self.menu.shown().is_some()
    }

    /// Whether the cursor is on a panel, or a menu is open. A game then shows no preview under it.
    pub fn has_cursor(&self) -> bool {
        self.is_open() || self.pointed_at.is_some()
    }

    /// The label of the widget that had the focus in the last frame, in the menu or else in the panel that
    /// is entered. It is for tests.
    pub fn focused(&self) -> Option<&str> {
        let entered = self.panels.iter().find(|form| Some(form.panel_id) == self.entered);
        let shown = self.menu.shown().or(entered.and_then(Form::shown))?;
        Some(shown.label(shown.focus?))
    }

    /// The middle of the first widget or list item with this label that the last frame showed, in
    /// the frame's pixels. A test can click there.
    pub fn locate(&self, label: &str) -> Option<Vec2> {
        self.forms().filter_map(Form::shown).find_map(|shown| {
            let mut named = (1..shown.widgets.len()).filter(|&index| shown.label(index) == label);
            named.find_map(|index| Some(shown.area(index)?.centre()))
        })
    }

    /// Whether this frame has called for a menu.
    pub(super) fn is_menu_begun(&self) -> bool {
        self.menu.page.id.is_some()
    }

    fn forms(&self) -> impl Iterator<Item = &Form> {
        std::iter::once(&self.menu).chain(&self.panels)
    }

    /// The menu or the panel that was begun last.
    pub(super) fn form(&self) -> &Form {
        self.current_panel.map_or(&self.menu, |index| &self.panels[index])
    }

    pub(super) fn form_mut(&mut self) -> &mut Form {
        match self.current_panel {
            Some(index) => &mut self.panels[index],
            None => &mut self.menu,
        }
    }

    /// The page that widgets go into.
    pub(super) fn page(&mut self) -> &mut Page {
        if self.form().page.id.is_none() {
            self.menu("");
        }
        &mut self.form_mut().page
    }

    #[track_caller]
    pub(super) fn next_id(&mut self) -> Id {
        self.page();
        self.widget_ids.next()
    }

    /// What the player did to a widget since the last frame, in order.
    pub(super) fn edits(&self, id: Id) -> impl Iterator<Item = Edit> {
        self.form().edits(id)
    }
}

/// The frame loop's side, in the order of its calls.
impl Ui {
    pub(crate) fn begin_frame(&mut self, input: &mut Input, seconds: f32) {
        if let Some((reader, shown)) = self.menu.reader.as_mut().zip(self.menu.trail.last()) {
            input.swap_diverted(&mut self.events);
            let closers = input.binding(&shown.menu.closed_by).map_or(&[][..], |it| it.as_slice());
            reader.read(&mut self.events.drain(..), closers, seconds);
            self.menu.navigator.begin_frame(seconds);
        }

        for form in &mut self.panels {
            let own =
                input.claim.events.iter().filter(|(to, _)| to.is_none_or(|to| to == form.panel_id));
            let mut own = own.map(|&(_, event)| event);
            if own.clone().any(|event| event == InputEvent::Focus(false)) {
                form.navigator.typing = None;
                form.navigator.binding = None;
            }
            form.reader.iter_mut().for_each(|reader| reader.read(&mut own, &[], seconds));
            form.navigator.begin_frame(seconds);
        }
        input.claim.events.clear();
        self.entered = input.claim.entered;
        self.pointed_at = input.free_cursor().and_then(|at| Some((input.claim.panel_at(at)?, at)));
    }

    pub(crate) fn play_sound(&self, audio: &mut Audio) {
        let any = |has: fn(&Navigator) -> bool| self.forms().any(|form| has(&form.navigator));
        let sound = match (any(|it| it.has_acted), any(|it| it.has_moved)) {
            (true, _) => self.theme.press_sound.clone(),
            (_, true) => self.theme.move_sound.clone(),
            _ => None,
        };
        _ = sound.map(|sound| audio.play(sound));
    }

    /// Lays this frame's panels and menu out, and paints them onto the HUD.
    pub(crate) fn show(&mut self, hud: &mut Hud, size: (u32, u32)) {
        let frame = UVec2::from(size).as_vec2();
        let has_menu = self.is_menu_begun();
        self.panels.truncate(self.panels_begun);
        hud.unscaled(|hud| {
            // A tooltip lies over every panel.
            let mut tooltip = None;
            for form in &mut self.panels {
                let attention = match self.pointed_at {
                    _ if has_menu => Attention::Elsewhere,
                    _ if self.entered == Some(form.panel_id) || form.wants_every_key() => {
                        Attention::Focus
                    }
                    Some((id, cursor)) if id == form.panel_id => Attention::Cursor(cursor),
                    _ => Attention::Elsewhere,
                };
                let marked = form.show(&self.theme, hud, frame, attention);
                tooltip = form.shown().zip(marked).or(tooltip);
            }
            if has_menu {
                let marked = self.menu.show(&self.theme, hud, frame, Attention::Focus);
                tooltip = self.menu.shown().zip(marked);
            } else {
                self.menu.trail.clear();
            }
            if let Some((page, index)) = tooltip {
                paint::tooltip(page, index, &self.theme, hud, frame);
            }
        });
    }

    /// Takes the devices if a menu has just opened, and gives them back if the last has closed. It tells the
    /// input where the panels are.
    pub(crate) fn end_frame(&mut self, input: &mut Input) {
        self.menu.page.id = None;
        self.form_ids.clear();
        self.current_panel = None;
        self.panels_begun = 0;
        self.touch_controls.clear();
        input.release_vanished_controls();

        let cursor = input.cursor();
        let claim = &mut input.claim;
        claim.panels.clear();
        claim.panels.extend(self.panels.iter().filter_map(Form::as_shown));
        claim
            .entered
            .take_if(|id| !claim.panels.iter().any(|it| it.id == *id && it.can_be_entered));
        // A new panel has not seen the cursor come.
        for reader in self.panels.iter_mut().filter_map(|form| form.reader.as_mut()) {
            if let (None, Some(cursor)) = (reader.devices.cursor(), cursor) {
                reader.devices.send(InputEvent::Cursor(cursor.x, cursor.y));
            }
        }

        if self.is_open() {
            self.menu.reader.get_or_insert_with(|| Reader::new(input.divert()));
        } else if let Some(reader) = self.menu.reader.take() {
            input.resume(reader.devices, std::mem::take(&mut self.menu.navigator).spent);
        }
    }

    /// Whether a text field has the focus.
    #[cfg(any(feature = "inspector", all(feature = "window", not(target_family = "wasm"))))]
    pub(crate) fn takes_text(&self) -> bool {
        let focus = self.menu.shown().and_then(|shown| Some(shown.widgets[shown.focus?].kind));
        focus == Some(super::page::Kind::TextField)
            || self.panels.iter().any(|form| form.navigator.typing.is_some())
    }
}

impl fmt::Debug for Ui {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Ui({})", if self.is_open() { "open" } else { "closed" })
    }
}
