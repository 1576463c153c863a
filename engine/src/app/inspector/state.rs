//! The inspector's part in a frame.

use hecs::Entity;

use super::super::context::AnyContext;
use super::super::drawing;
use super::super::recording::FrameInput;
use super::devices::Devices;
use super::panels::Panels;
use crate::assets::Editor;
use crate::error::{Result, warn};
use crate::input::InputEvent;
use crate::overlay::canvas::Canvas;
use crate::overlay::{Depths, Hud};
use crate::ui::Ui;

/// The inspector of a game that was started with [`Options::inspect`](crate::Options::inspect). A game
/// needs no code for it; [`App::inspector`](crate::App::inspector) lets a test work it as a user does.
pub struct Inspector {
    devices: Devices,
    ui: Ui,
    hud: Hud,
    panels: Panels,
    /// Whether the coming frame is only drawn, because the game is paused.
    is_holding: bool,
}

impl Inspector {
    /// Takes in a report from a device. What the inspector does not use goes to the game in its next frame.
    pub fn send(&mut self, event: InputEvent) {
        self.devices.send(event);
    }

    /// Its widgets, for [`Ui::locate`] and [`Ui::focused`].
    pub fn ui(&self) -> &Ui {
        &self.ui
    }

    /// The entity that is selected.
    pub fn selection(&self) -> Option<Entity> {
        self.panels.selection
    }

    /// Whether it is shown. F12 changes that.
    pub fn is_open(&self) -> bool {
        self.devices.is_open
    }

    pub(crate) fn new() -> Self {
        let mut ui = Ui::new();
        ui.theme.text_size = 12.0;
        ui.theme.row_height = 20.0;
        ui.theme.spacing = 2.0;
        ui.theme.rounding = 3.0;
        let hud = Hud::default();
        let mut panels = Panels::default();
        panels.status = "F12 closes this. Tab goes through the panels.".into();
        Self { devices: Devices::new(), ui, hud, panels, is_holding: false }
    }

    /// Follows what the user has done since the last frame, and returns whether the game is to stand still.
    pub(crate) fn take_turn(
        &mut self,
        ctx: &mut AnyContext,
        editor: &mut Editor,
        seconds: f32,
        may_hold: bool,
    ) -> bool {
        let Self { devices, ui, hud, panels, .. } = self;
        hud.clear();
        ui.begin_frame(&mut devices.input, seconds);
        self.is_holding =
            devices.is_open && !panels.show(ctx, editor, ui, devices, seconds) && may_hold;
        hud.begin_frame(glam::UVec2::from(ctx.size).as_vec2(), None, &|_| None);
        ui.show(hud, ctx.size);
        ui.end_frame(&mut devices.input);
        devices.input.skip_steps();
        devices.input.end_frame();
        self.is_holding
    }

    /// Adds all that has happened to the game since its last frame. A replay takes no events from the user.
    pub(crate) fn hand_over(&mut self, frame: &mut FrameInput, is_replay: bool) {
        frame.input.extend(self.devices.for_game.drain(..).filter(|_| !is_replay));
        let edits = self.panels.edits.drain(..).filter_map(|edit| serde_json::to_value(edit).ok());
        frame.edits.splice(..0, edits);
        for (name, value) in std::mem::take(&mut self.panels.tweaks) {
            frame.tweaks.entry(name).or_insert(value);
        }
    }

    /// If the game is held still, draws it as it stands and returns true.
    pub(crate) fn show_held_frame(&mut self, ctx: &mut AnyContext, pixels: &mut [u32]) -> bool {
        if self.is_holding {
            self.draw(ctx, pixels);
            ctx.hud.discard_items();
            ctx.gizmos.clear();
        }
        std::mem::take(&mut self.is_holding)
    }

    /// An edit may make a system fail, as deleting the hero would. That pauses the game, so that the edit
    /// can be undone and the others are not lost.
    pub(crate) fn survive(&mut self, outcome: Result) -> Result {
        match outcome {
            Err(error) if self.panels.has_unsaved_edits => {
                warn(&error);
                self.panels.status = format!("The game has failed. {error}");
                self.panels.is_paused = true;
                self.devices.is_open = true;
                Ok(())
            }
            other => other,
        }
    }

    /// Draws the world, what the game lays over it, and the inspector over that.
    pub(crate) fn draw(&mut self, ctx: &mut AnyContext, pixels: &mut [u32]) {
        if !self.is_open() || pixels.is_empty() {
            return;
        }
        ctx.hierarchy.update(&ctx.world, &ctx.workers);
        ctx.renderer.views.free_eye = self.panels.free_camera.eye();
        drawing::prepare(ctx);
        ctx.renderer.views.free_eye = None;
        self.panels.mark_world(ctx);
        // Its own panels are no part of what a frame is compared by.
        ctx.presentation.forget_pixels();
        drawing::draw_world(ctx, pixels);
        drawing::paint_overlays(ctx, pixels);
        ctx.presentation.forget_pixels();
        let mut canvas = Canvas::new(ctx.size.0, ctx.size.1, pixels);
        self.hud.draw(&mut canvas, &[], &Depths { values: &[], error: 0 }, &ctx.workers);
    }
}
