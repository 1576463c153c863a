//! One camera's view: what faces it, and the call of the pipeline.

use std::mem::take;

use glam::{Affine3, Vec2};
use hecs::Entity;

use super::billboards::Billboards;
use super::columns::Columns;
use super::displacement::Displacement;
use super::lights::Lights;
use super::settings::Counts;
use super::subject::Subject;
use super::uniforms::{projection_of, uniforms};
use super::visibility::Visibility;
use crate::color::Color;
use crate::raster::{
    Culling, InstanceChunk, Instances, OverrideTable, ParticleRun, Pipeline, Plane, ShaderGlobals,
    StageTimes, Target, ViewInputs, WorldMatrices, blank,
};
use crate::recycle::recycle;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Emitter, Environment, Eye, Tint};

/// What the views of a frame share.
pub(super) struct FrameScene<'a> {
    pub subject: &'a Subject<'a>,
    pub columns: &'a [Columns<'a>],
    /// Those of the meshes. Billboards differ from view to view.
    pub chunks: &'a [InstanceChunk<'a>],
    pub lights: &'a Lights,
    pub overrides: &'a OverrideTable,
    pub visibility: &'a Visibility,
}

/// One of those views.
pub(super) struct Viewpoint<'a> {
    /// Its number among them.
    pub index: usize,
    pub eye: &'a Eye,
    /// Where it is culled from, if culling is frozen.
    pub frozen: Option<Eye>,
}

/// What drawing a view found and cost.
pub(super) struct Drawn {
    pub counts: Counts,
    pub times: StageTimes,
}

/// The memory that one view after another is drawn with.
#[derive(Default)]
pub(super) struct ViewDrawer {
    pub pipeline: Pipeline,
    billboards: Billboards,
    /// That of the billboards.
    displacement: Displacement,
    chunks: Vec<InstanceChunk<'static>>,
    particles: Vec<ParticleRun<'static>>,
}

impl ViewDrawer {
    pub fn draw(
        &mut self,
        scene: &FrameScene<'_>,
        view: &Viewpoint<'_>,
        mut target: Target<'_>,
    ) -> Drawn {
        let Subject { world, hierarchy, environment, settings, time, workers, .. } = *scene.subject;
        let Some(projection) = projection_of(view.eye, target.size.y) else {
            clear(&mut target, environment);
            return Drawn { counts: nothing_drawn(scene.chunks), times: StageTimes::default() };
        };

        let mut chunks = recycle(take(&mut self.chunks));
        chunks.extend_from_slice(scene.chunks);
        self.billboards.face(view.eye, world, hierarchy);
        let mut first_row = 0;
        for columns in scene.columns.iter().filter(|it| it.has_billboards) {
            let rows = first_row..first_row + columns.ids.len();
            first_row = rows.end;
            chunks.extend(columns.billboard_chunks(self.billboards.rows(rows)));
        }
        let globals = ShaderGlobals { time, screen_size: Vec2::ZERO };
        self.displacement.apply(
            &mut chunks[scene.chunks.len()..],
            scene.visibility,
            globals,
            workers,
        );

        let layers = view.eye.camera.layers.0;
        let mut emitters = world.query::<(Entity, &Emitter, Option<&Tint>)>();
        let mut particles = recycle(take(&mut self.particles));
        for (entity, emitter, tint) in emitters.iter() {
            let is_in_view =
                emitter.bounds().is_some_and(|it| scene.visibility.may_see(view.index, it));
            if is_in_view && scene.overrides.shows(entity.id(), layers) {
                let inherited = scene.overrides.get(entity.id()).map_or(Color::WHITE, |it| it.tint);
                particles.extend(emitter.runs(tint.map_or(inherited, |tint| tint.0 * inherited)));
            }
        }

        let inputs = ViewInputs {
            instances: Instances(&chunks),
            layers,
            time,
            uniforms: uniforms(environment, settings.view, scene.lights, &particles),
            projection,
            culling_projection: view.frozen.and_then(|eye| projection_of(&eye, target.size.y)),
            culling: Culling {
                backface: settings.backface_culling,
                frustum: settings.frustum_culling,
                occlusion: settings.occlusion_culling,
            },
            multisampled: environment.samples > 1,
        };
        let stats = self.pipeline.draw(&inputs, target, workers);
        let counts = Counts {
            triangles: stats.triangles,
            drawn: stats.in_frustum - stats.hidden,
            frustum_culled: instance_count(&chunks) - stats.in_frustum,
            occlusion_culled: stats.hidden,
        };
        self.chunks = recycle(chunks);
        self.particles = recycle(particles);
        self.displacement.release();
        Drawn { counts, times: stats.times }
    }
}

impl WorldMatrices for Hierarchy {
    fn world_matrix(&self, id: u32) -> &Affine3 {
        self.child_with_id(id)
    }
}

/// Fills a target that no camera draws.
pub(super) fn clear(target: &mut Target<'_>, environment: &Environment) {
    let background = if target.has(Plane::Alpha) { 0 } else { environment.background.to_hex() };
    for plane in Plane::ALL {
        let word = if plane == Plane::Color { background } else { blank(plane) };
        target.rows(plane).for_each(|row| row.fill(word));
    }
}

/// The counts of a frame in which no camera saw anything.
pub(super) fn nothing_drawn(chunks: &[InstanceChunk<'_>]) -> Counts {
    Counts {
        triangles: chunks.iter().map(InstanceChunk::triangles).sum(),
        drawn: 0,
        frustum_culled: instance_count(chunks),
        occlusion_culled: 0,
    }
}

fn instance_count(chunks: &[InstanceChunk<'_>]) -> u64 {
    chunks.iter().map(|chunk| chunk.ids.len() as u64).sum()
}
