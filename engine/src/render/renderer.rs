//! From a world to pixels, view by view.

use std::mem::take;
use std::time::Duration;

use glam::{UVec2, Vec2};
use hecs::{Entity, World};

use super::columns::Columns;
use super::compositor::{Compositor, Finish};
use super::displacement::Displacement;
use super::inheritance::Inheritance;
use super::lights::{LightScene, Lights};
use super::settings::Counts;
use super::subject::Subject;
use super::view_drawer::{FrameScene, ViewDrawer, Viewpoint, clear, nothing_drawn};
use super::visibility::Visibility;
use crate::material::Material;
use crate::raster::{InstanceChunk, ShaderGlobals, StageTimes, Target, Transforms};
use crate::recycle::recycle;
use crate::scene::views::Views;
use crate::scene::{Eye, PostEffects, RenderTarget, animation};
use crate::shader::ShaderData;

/// What drawing a frame found and cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Report {
    /// Those of the first view on the screen.
    pub counts: Counts,
    /// The wall time of each pipeline stage, in order, for all views together.
    pub stages: [(&'static str, Duration); 4],
}

/// The render system, and the memory that it keeps between frames.
#[derive(Default)]
pub(crate) struct Renderer {
    pub views: Views,
    inheritance: Inheritance,
    lights: Lights,
    visibility: Visibility,
    displacement: Displacement,
    compositor: Compositor,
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
        self.inheritance.update(world);
        self.lights.collect(LightScene { world, hierarchy, overrides: &self.inheritance.table });
        self.visibility.update(&self.views.all, &self.lights, settings, &subject.scale);
        animation::deform(world, workers, |entity, bounds| {
            // A part that a game has taken from its parent is rare, and is always posed.
            let Some(matrix) = hierarchy.child(entity) else { return true };
            let bounds = bounds.transformed(matrix).grown(vertex_bound(world, entity));
            self.inheritance.table.shows(entity.id(), u32::MAX) && self.visibility.may_show(bounds)
        });
    }

    pub fn draw(&mut self, subject: &Subject<'_>, mut frame: Target<'_>) -> Report {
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
        let globals = ShaderGlobals { time, screen_size: Vec2::ZERO };
        self.displacement.apply(&mut chunks, &self.visibility, globals, workers);

        if !self.views.cover(frame.size) {
            clear(&mut frame, subject.environment);
        }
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
        for (index, view) in self.views.all.iter().enumerate() {
            let camera = world.entity(view.eye.entity).expect("the view has just been found");
            let is_first = first.is_some_and(|eye| eye.entity == view.eye.entity);
            let viewpoint =
                Viewpoint { index, eye: &view.eye, frozen: self.frozen.filter(|_| is_first) };
            let draw = |target: Target<'_>| {
                let drawn = self.drawer.draw(&scene, &viewpoint, target);
                counts = counts.or(is_first.then_some(drawn.counts));
                times += drawn.times;
            };
            let effects = camera.get::<&PostEffects>();
            let effects = effects.as_ref().map_or(&[][..], |it| &it.0);
            let finish = Finish { effects, time, workers };
            match camera.get::<&RenderTarget>() {
                Some(target) => self.compositor.draw_to_texture(&target.texture, &finish, draw),
                None => {
                    let target = frame.crop(view.corner, view.size);
                    self.compositor.draw_to_frame(target, &subject.scale, &finish, draw);
                }
            }
        }
        let counts = counts.unwrap_or_else(|| nothing_drawn(&chunks));
        self.chunks = recycle(chunks);
        self.columns = recycle(columns);
        self.displacement.release();

        Report { counts, stages: times.named() }
    }
}

/// How far an entity's vertex shader may move its vertices.
fn vertex_bound(world: &World, entity: Entity) -> f32 {
    let material = ShaderData::any_moves_vertices().then(|| world.get::<&Material>(entity).ok());
    material.flatten().and_then(|it| it.data().vertex_shader.as_ref()?.data().bound).unwrap_or(0.0)
}
