//! From a world to pixels, view by view.

use std::mem::{replace, take};
use std::time::Duration;

use glam::{UVec2, Vec2};
use hecs::{Entity, World};

use super::columns::Columns;
use super::compositor::{Compositor, Finish, clear};
use super::displacement::Displacement;
use super::inheritance::Inheritance;
use super::lights::{LightScene, Lights};
use super::settings::{Counts, RenderScale, scaled};
use super::subject::Subject;
use super::tree_materials::TreeMaterials;
use super::view_drawer::{Drawn, FrameScene, ViewDrawer, Viewpoint, nothing_drawn};
use super::visibility::Visibility;
use crate::material::Material;
use crate::raster::{
    Change, InstanceChunk, OverrideTable, Plane, Planes, ShaderGlobals, StageTimes, Target,
    Transforms,
};
use crate::recycle::recycle;
use crate::scene::views::{CameraView, Destination, Views};
use crate::scene::{Eye, PostEffects, RenderTarget, animation};
use crate::shader::ShaderData;
use crate::stamp::Fingerprint;

/// What drawing a frame found and cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Report {
    /// Those of the first view on the screen.
    pub counts: Counts,
    /// The wall time of each pipeline stage, in order, for all views together.
    pub stages: [(&'static str, Duration); 4],
    /// How much the world's picture differs from the last.
    pub change: Change,
}

/// What a frame is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Showing,
    /// The same, but if nothing has changed, its pixels are left as they are.
    ShowingChanges,
    /// A picture apart, which leaves what has been kept for the others alone.
    Data,
}

/// The render system, and the memory that it keeps between frames.
#[derive(Default)]
pub(crate) struct Renderer {
    pub views: Views,
    inheritance: Inheritance,
    lights: Lights,
    visibility: Visibility,
    displacement: Displacement,
    tree_materials: TreeMaterials,
    compositor: Compositor,
    data_compositor: Compositor,
    /// The fingerprint of where the last frame's views were, and of what lay between them.
    layout: u64,
    drawer: ViewDrawer,
    /// Where the first camera stood when culling was frozen.
    frozen: Option<Eye>,
    columns: Vec<Columns<'static>>,
    chunks: Vec<InstanceChunk<'static>>,
}

impl Renderer {
    /// Finds the views and the lights, and poses the skinned and morphed meshes that they may show.
    /// It comes before each [`Renderer::draw`].
    pub fn prepare(&mut self, subject: &Subject<'_>, frame: UVec2) {
        let Subject { world, hierarchy, settings, workers, .. } = *subject;
        self.views.find(world, frame);
        self.inheritance.update(subject);
        self.lights.collect(LightScene { world, hierarchy, overrides: &self.inheritance.table });
        self.visibility.update(&self.views.all, &self.lights, settings, &subject.scale);
        animation::deform(world, workers, |entity, bounds| {
            // A part that a game has taken from its parent is rare, and is always posed.
            let Some(matrix) = hierarchy.child(entity) else { return true };
            let bounds = bounds.transformed(matrix).grown(vertex_bound(
                world,
                entity,
                &self.inheritance.table,
            ));
            self.inheritance.table.shows(entity.id(), u32::MAX) && self.visibility.may_show(bounds)
        });
    }

    pub fn draw(
        &mut self,
        subject: &Subject<'_>,
        mut frame: Target<'_>,
        purpose: Purpose,
    ) -> Report {
        let Subject { world, workers, time, .. } = *subject;
        let mut columns = recycle(take(&mut self.columns));
        columns.extend(world.archetypes().filter_map(|it| Columns::borrow(it, &self.inheritance)));
        let mut chunks = recycle(take(&mut self.chunks));
        chunks.extend(
            columns.iter().flat_map(|it| it.chunks(Transforms::Children(subject.hierarchy))),
        );
        workers.for_each(chunks.chunks_mut(16), |some| {
            some.iter_mut().for_each(InstanceChunk::condense)
        });
        self.tree_materials.apply(&mut chunks, &self.inheritance.table);
        let globals = ShaderGlobals { time, screen_size: Vec2::ZERO };
        self.displacement.apply(&mut chunks, &self.visibility, globals, workers);

        let layout = hash_layout(subject, &self.views, &frame);
        let is_same_layout =
            purpose != Purpose::Data && replace(&mut self.layout, layout) == layout;
        let waits = is_same_layout && purpose == Purpose::ShowingChanges;
        if !waits {
            clear_uncovered(subject, &self.views, &mut frame);
        }
        let compositor =
            if purpose == Purpose::Data { &mut self.data_compositor } else { &mut self.compositor };
        compositor.start_frame();
        let first = self.views.on_screen().first().map(|view| view.eye);
        self.frozen = self.frozen.or(first).filter(|_| subject.settings.freeze_culling);
        self.drawer.pipeline.start_frame();
        let scene = FrameScene {
            subject,
            columns: &columns,
            chunks: &chunks,
            lights: &self.lights,
            overrides: &self.inheritance.table,
            visibility: &self.visibility,
        };
        let mut counts = None;
        let mut times = StageTimes::default();
        let may_keep = is_same_layout && !subject.settings.full_redraw;
        let mut change = if may_keep { Change::Nothing } else { Change::All };
        let planes = Plane::ALL.map(|plane| frame.has(plane));
        for (index, view) in self.views.all.iter().enumerate() {
            let camera = world.entity(view.eye.entity).expect("the view has just been found");
            let is_first = first.is_some_and(|eye| eye.entity == view.eye.entity);
            let effects = camera.get::<&PostEffects>();
            let texture = camera.get::<&RenderTarget>();
            let mut finish = finish_of(subject, view, planes, purpose);
            finish.effects = effects.as_ref().map_or(&[], |it| &it.0);
            if let Some(target) = &texture {
                finish.planes = Plane::ALL
                    .map(|it| it == Plane::Color || it == Plane::Alpha && target.transparent);
            }
            let frozen = self.frozen.filter(|_| is_first);
            let viewpoint = Viewpoint { index, eye: &view.eye, frozen, finish: &finish };
            let target = (texture.is_none() && !waits).then(|| frame.crop(view.corner, view.size));
            let Drawn { counts: own_counts, composed } =
                self.drawer.draw(&scene, &viewpoint, compositor, target);
            counts = counts.or(is_first.then_some(own_counts));
            times += composed.stats.times;
            if let Some(target) = &texture {
                compositor.deliver_texels(&target.texture, composed.change, &finish);
                continue;
            }
            change = change.max(composed.change);
            if !waits && !composed.is_delivered {
                compositor.deliver(frame.crop(view.corner, view.size), &finish);
            }
        }
        if waits && change != Change::Nothing {
            clear_uncovered(subject, &self.views, &mut frame);
            for view in self.views.on_screen() {
                compositor.deliver(
                    frame.crop(view.corner, view.size),
                    &finish_of(subject, view, planes, purpose),
                );
            }
        }
        let counts = counts.unwrap_or_else(|| nothing_drawn(&chunks));
        self.chunks = recycle(chunks);
        self.columns = recycle(columns);
        self.displacement.release();

        Report { counts, stages: times.named(), change }
    }
}

/// How a view is finished, but for its post effects. The frame has these `planes`.
fn finish_of<'a>(
    subject: &Subject<'a>,
    view: &CameraView,
    planes: Planes,
    purpose: Purpose,
) -> Finish<'a> {
    let scale = if view.destination == Destination::Texture {
        RenderScale::default()
    } else {
        subject.scale
    };
    let size = scale.of(view.size);
    Finish {
        camera: view.eye.entity,
        size,
        temporal: scale.temporal.then(|| scaled(view.size, subject.built_scale).max(size)),
        smooth: scale.smooth,
        planes,
        may_keep_tiles: !subject.settings.full_redraw && purpose != Purpose::Data,
        effects: &[],
        time: subject.time,
        workers: subject.workers,
    }
}

fn clear_uncovered(subject: &Subject<'_>, views: &Views, frame: &mut Target<'_>) {
    if !views.cover(frame.size) {
        clear(frame, subject.environment.background.to_hex());
    }
}

/// All that decides a frame's pixels besides the pictures of its views.
fn hash_layout(subject: &Subject<'_>, views: &Views, frame: &Target<'_>) -> u64 {
    let print = &mut Fingerprint::new();
    print.add((frame.size, frame.has(Plane::Depth), subject.environment.background.to_hex()));
    print.add((subject.scale.smooth, subject.scale.temporal, subject.scale.scale.to_bits()));
    for view in views.on_screen() {
        print.add((view.eye.entity, view.corner, view.size));
    }
    print.finish()
}

/// How far an entity's vertex shader may move its vertices.
fn vertex_bound(world: &World, entity: Entity, overrides: &OverrideTable) -> f32 {
    if !ShaderData::any_moves_vertices() {
        return 0.0;
    }
    let own = world.get::<&Material>(entity).ok();
    let material =
        overrides.get(entity.id()).and_then(|it| it.material.as_ref()).or(own.as_deref());
    material.and_then(|it| it.data().vertex_shader.as_ref()?.data().bound).unwrap_or(0.0)
}
