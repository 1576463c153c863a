//! The inspector's panels, and what clicks and keys do in the world between them.

use std::collections::BTreeMap;

use glam::Vec2;
use hecs::Entity;

use super::super::context::AnyContext;
use super::devices::Devices;
use super::fields::{Changed, Fields};
use super::free_camera::FreeCamera;
use super::handles::{Grip, Handles, Tool};
use super::marks::Marks;
use super::tree::{self, Tree};
use crate::assets::{Edit, Editor};
use crate::error::Result;
use crate::input::{Key, MouseButton};
use crate::overlay::Anchor;
use crate::physics::{Hit, Ray, picking};
use crate::scene::despawn::Deleted;
use crate::scene::hierarchy::ancestry;
use crate::scene::projector::Projector;
use crate::ui::Ui;

/// The tree and the explanation are made anew this many seconds apart, and one more for each
/// `ENTITIES_A_SECOND`, so that they take the same small fraction of the time in any world.
const REFRESH_SECONDS: f32 = 0.25;
const ENTITIES_A_SECOND: f32 = 100_000.0;
/// A drag that is shorter than this many pixels is a click.
const CLICK_SLOP: f32 = 4.0;
/// How far ahead a prefab is placed when nothing is there to put it on.
const PLACING_DISTANCE: f32 = 5.0;

#[derive(Default)]
pub(super) struct Panels {
    pub selection: Option<Entity>,
    pub is_paused: bool,
    pub status: String,
    pub free_camera: FreeCamera,
    /// What has been changed since the game's last frame, for a recording.
    pub edits: Vec<Edit>,
    pub tweaks: BTreeMap<String, f32>,
    pub has_unsaved_edits: bool,
    /// What the user has asked for in this turn.
    wishes: Vec<Edit>,
    tree: Tree,
    fields: Fields,
    marks: Marks,
    tool: Tool,
    snaps: bool,
    is_dragging: bool,
    grip: Option<Grip>,
    prefab: usize,
    /// The file that the selection is saved to, and why it is seen or not.
    file: Option<String>,
    explanation: Option<String>,
    seconds_to_refresh: f32,
}

impl Panels {
    /// Returns whether the game is to run a frame.
    pub fn show(
        &mut self,
        ctx: &mut AnyContext,
        editor: &mut Editor,
        ui: &mut Ui,
        devices: &mut Devices,
        seconds: f32,
    ) -> bool {
        let is_alive =
            |&it: &Entity| ctx.world.contains(it) && !ctx.world.satisfies::<&Deleted>(it);
        self.select(self.selection.filter(is_alive));
        self.seconds_to_refresh -= seconds;
        if self.seconds_to_refresh <= 0.0 {
            self.refresh(ctx, editor);
        }
        let steps = self.show_tools(ctx, editor, ui, devices);
        if !devices.is_playing {
            self.free_camera.fly(&ctx.world, &devices.input, seconds);
            self.follow_mouse(ctx, devices);
        }

        ui.panel("").anchor(Anchor::BottomLeft).width(270.0);
        let mut selection = self.selection;
        let lines = if ctx.size.1 < 500 { 4 } else { 13 };
        if self.tree.show(ui, &ctx.world, &mut selection, lines) {
            self.select(selection);
            self.refresh(ctx, editor);
        }
        self.show_selection(ctx, ui, devices.is_same_gesture);
        self.show_tweaks(ctx, ui);
        self.fields.draft.take_if(|_| !ui.takes_text());
        if !devices.is_mouse_down {
            self.fields.anchors.clear();
        }

        for wish in std::mem::take(&mut self.wishes) {
            devices.is_same_gesture = true;
            self.status =
                self.apply(ctx, editor, wish).err().map_or(String::new(), |it| it.to_string());
        }
        steps || !self.is_paused
    }

    fn select(&mut self, selection: Option<Entity>) {
        if std::mem::replace(&mut self.selection, selection) != selection {
            self.fields.draft = None;
            self.grip = None;
            self.seconds_to_refresh = 0.0;
        }
    }

    fn refresh(&mut self, ctx: &mut AnyContext, editor: &Editor) {
        self.seconds_to_refresh = REFRESH_SECONDS + ctx.world.len() as f32 / ENTITIES_A_SECOND;
        self.tree.refresh(&ctx.world, self.selection);
        self.file = editor.file_of(&ctx.level(), self.selection);
        // As in a system, all its rays then share one look at the world.
        ctx.physics.begin_system();
        self.explanation = self.selection.map(|entity| ctx.explain(entity));
        ctx.physics.end_frame();
    }

    fn apply(&mut self, ctx: &mut AnyContext, editor: &mut Editor, edit: Edit) -> Result {
        let added = editor.apply(&mut ctx.level(), edit.clone())?;
        self.select(added.or(self.selection));
        if !matches!(edit, Edit::Set { .. }) {
            self.seconds_to_refresh = 0.0;
        }
        self.has_unsaved_edits = editor.unsaved() > 0;
        self.edits.push(edit);
        Ok(())
    }

    fn save(&mut self, ctx: &mut AnyContext, editor: &mut Editor) -> Result<String> {
        // The edits are made to the files as they are now.
        ctx.reload_scenes()?;
        let written = editor.save(&mut ctx.level());
        self.has_unsaved_edits = editor.unsaved() > 0;
        self.seconds_to_refresh = 0.0;
        ctx.reload_scenes()?;
        let names = written?;
        let names = if names.is_empty() { "nothing".into() } else { names.join(", ") };
        Ok(match editor.unsaved() {
            0 => format!("Saved {names}."),
            left => format!("Saved {names}. Edits that no file has a place for: {left}."),
        })
    }

    /// Returns whether a single step is asked for.
    fn show_tools(
        &mut self,
        ctx: &mut AnyContext,
        editor: &mut Editor,
        ui: &mut Ui,
        devices: &mut Devices,
    ) -> bool {
        let Devices { input, is_playing, .. } = devices;
        let has_keys = !*is_playing;
        let key = |key: Key| has_keys && input.pressed(key);
        ui.panel("Inspector").width(270.0);
        self.is_paused ^= key(Key::P);
        let steps = ui.row(|ui| {
            ui.checkbox("Pause", &mut self.is_paused);
            ui.button("Step") || key(Key::N)
        });
        self.is_paused |= steps;
        ui.row(|ui| {
            ui.checkbox("Play", is_playing);
            ui.tooltip("Gives the game all that the panels do not take.");
            ui.checkbox("Fly", &mut self.free_camera.is_on);
            ui.tooltip("A free camera: W, A, S, D, Q, E and the right button, or the sticks.");
        });
        ui.row(|ui| {
            ui.checkbox("Colliders", &mut self.marks.colliders);
            ui.checkbox("Lights", &mut self.marks.lights);
        });
        ui.row(|ui| {
            ui.checkbox("Bones", &mut self.marks.bones);
            let has_paths = cfg!(feature = "navigation");
            ui.enabled(has_paths, |ui| ui.checkbox("Navigation", &mut self.marks.navigation));
        });
        let by_key = [Key::Digit1, Key::Digit2, Key::Digit3].into_iter().position(key);
        let mut tool = by_key.unwrap_or(self.tool as usize);
        ui.row(|ui| {
            ui.choice("", &mut tool, &Tool::NAMES);
            ui.checkbox("Snap", &mut self.snaps);
        });
        if self.grip.is_none() {
            self.tool = Tool::ALL[tool];
        }

        let selected = self.selection.map(|entity| entity.to_bits().get());
        ui.enabled(selected.is_some(), |ui| {
            ui.row(|ui| {
                let duplicates = ui.button("Duplicate") || input.pressed("duplicate");
                let deletes = ui.button("Delete") || key(Key::Delete);
                self.wishes.extend(selected.filter(|_| duplicates).map(Edit::Duplicate));
                self.wishes.extend(selected.filter(|_| deletes).map(Edit::Delete));
            });
        });
        self.show_prefabs(ctx, ui);
        let saves = ui.row(|ui| {
            self.wishes.extend((ui.button("Undo") || input.pressed("undo")).then_some(Edit::Undo));
            ui.button(if editor.unsaved() > 0 { "Save *" } else { "Save" }) || input.pressed("save")
        });
        if saves {
            self.status = self.save(ctx, editor).unwrap_or_else(|error| error.to_string());
        }
        ui.label(&self.status);
        devices.release_game();
        steps
    }

    fn show_prefabs(&mut self, ctx: &mut AnyContext, ui: &mut Ui) {
        let prefabs = ctx.level().prefabs();
        self.prefab = self.prefab.min(prefabs.len().saturating_sub(1));
        let Some(prefab) = prefabs.get(self.prefab).cloned() else { return };
        ui.choice("Prefab", &mut self.prefab, &prefabs);
        let middle = glam::UVec2::from(ctx.size).as_vec2() / 2.0;
        if ui.button("Place in view")
            && let Some((ray, hit)) = look_through(ctx, middle)
        {
            let position = hit.map_or(ray.at(PLACING_DISTANCE), |hit| hit.point);
            let position = (position * 100.0).round() / 100.0 + 0.0;
            self.wishes.push(Edit::Place { prefab, position });
        }
    }

    fn show_selection(&mut self, ctx: &mut AnyContext, ui: &mut Ui, continues: bool) {
        let title = self.selection.map_or("Environment".into(), |it| tree::label(&ctx.world, it));
        ui.panel(title).anchor(Anchor::TopRight).width(300.0);
        ui.label(self.file.as_ref().map_or("It is in no file.".into(), |it| format!("In {it}")));
        let entity = self.selection.map(|entity| entity.to_bits().get());
        let changed = self.fields.show(ui, &ctx.level().keys(self.selection));
        self.wishes.extend(changed.map(|Changed { path, value }| match value {
            Some(value) => Edit::Set { entity, path, value, continues },
            None => Edit::Remove { entity, path },
        }));
        // Above the fields, a change of its length would move them under the cursor.
        if let Some(explanation) = &self.explanation {
            ui.panel("").anchor(Anchor::Top).width(360.0);
            ui.label(explanation);
        }
    }

    fn show_tweaks(&mut self, ctx: &mut AnyContext, ui: &mut Ui) {
        let tweaks = ctx.tweaks.asked_for();
        if !tweaks.is_empty() {
            ui.panel("Tweaks").anchor(Anchor::Bottom).width(300.0);
        }
        for (name, value) in tweaks {
            let path = [name.clone(), "tweak".into()];
            if let Some(value) = self.fields.slider(ui, &name, &path, value, false) {
                ctx.tweaks.set(name.clone(), value);
                self.tweaks.insert(name, value);
            }
        }
    }

    /// A drag works a handle, and a click selects.
    fn follow_mouse(&mut self, ctx: &AnyContext, devices: &Devices) {
        let drag = devices.input.drag(MouseButton::Left);
        let was_dragging = self.is_dragging;
        self.is_dragging = drag.is_some_and(|drag| !drag.is_over);
        let Some(drag) = drag else { return self.grip = None };
        let projector = ctx.renderer.views.on_screen().first().and_then(Projector::new);
        let handles = projector.as_ref().and_then(|it| self.handles(ctx, it));
        if !was_dragging {
            self.grip = handles.as_ref().and_then(|handles| handles.grab(drag.start));
        }
        if let Some((handles, grip)) = handles.zip(self.grip) {
            let change = handles.drag(grip, drag, self.snaps).filter(|_| drag.delta != Vec2::ZERO);
            self.wishes.extend(change.map(|(key, value)| Edit::Set {
                entity: self.selection.map(|entity| entity.to_bits().get()),
                path: vec![key.into()],
                value,
                continues: devices.is_same_gesture,
            }));
        } else if drag.is_over && drag.start.distance(drag.end) < CLICK_SLOP {
            let hit = look_through(ctx, drag.end).and_then(|(_, hit)| hit);
            let clicked = hit.map(|hit| ctx.model_root(hit.entity));
            // Each further click on the same thing goes one level up.
            let chain = Vec::from_iter(clicked.into_iter().flat_map(|it| ancestry(&ctx.world, it)));
            let above = chain.iter().skip_while(|&&it| Some(it) != self.selection).nth(1);
            self.select(above.copied().or(clicked));
            self.selection.into_iter().for_each(|entity| self.tree.reveal(&ctx.world, entity));
        }
    }

    fn handles<'a>(&self, ctx: &AnyContext, projector: &'a Projector) -> Option<Handles<'a>> {
        Handles::of(&ctx.world, self.selection?, self.tool, projector)
    }

    /// Adds the gizmos and the handles, once the frame's views are known.
    pub fn mark_world(&self, ctx: &mut AnyContext) {
        let Some(&view) = ctx.renderer.views.on_screen().first() else { return };
        let Some(projector) = Projector::new(&view) else { return };
        self.marks.add_gizmos(ctx, self.selection, view.eye.position());
        let handles = self.handles(ctx, &projector);
        ctx.hud.unscaled(|hud| {
            self.marks.draw_bones(&ctx.world, hud, &projector, view.eye.position());
            handles.iter().for_each(|handles| handles.draw(hud, self.grip.map(|grip| grip.axis)));
        });
    }
}

/// The ray through a pixel of the picture that the user sees, and the mesh that shows there.
fn look_through(ctx: &AnyContext, pixel: Vec2) -> Option<(Ray, Option<Hit>)> {
    let view = ctx.renderer.views.on_screen().iter().rfind(|view| view.contains(pixel))?;
    let ray = picking::ray_through(&Projector::new(view)?, pixel)?;
    Some((ray, ctx.physics.cast_at_meshes(&ctx.world, &ctx.workers, ray, view.eye.camera.layers)))
}
