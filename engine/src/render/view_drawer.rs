//! One camera's view: what faces it, and the call of the pipeline.

use std::mem::take;

use glam::{Affine3, Vec2};
use hecs::Entity;

use super::billboards::Billboards;
use super::columns::Columns;
use super::compositor::{Composed, Compositor, Finish};
use super::displacement::Displacement;
use super::lights::Lights;
use super::settings::Counts;
use super::subject::Subject;
use super::tree_materials::TreeMaterials;
use super::uniforms::{projection_of, uniforms};
use super::visibility::Visibility;
use crate::raster::{
    Culling, InstanceChunk, Instances, OverrideTable, Overrides, ParticleRun, Pipeline,
    ShaderGlobals, Target, ViewInputs, WorldMatrices,
};
use crate::recycle::recycle;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Emitter, Eye, Tint};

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
    pub finish: &'a Finish<'a>,
}

/// What drawing a view found and cost.
pub(super) struct Drawn {
    pub counts: Counts,
    pub composed: Composed,
}

/// The memory that one view after another is drawn with.
#[derive(Default)]
pub(super) struct ViewDrawer {
    pub pipeline: Pipeline,
    billboards: Billboards,
    /// These two are the billboards'.
    tree_materials: TreeMaterials,
    displacement: Displacement,
    chunks: Vec<InstanceChunk<'static>>,
    particles: Vec<ParticleRun<'static>>,
}

impl ViewDrawer {
    /// See [`Compositor::draw`].
    pub fn draw(
        &mut self,
        scene: &FrameScene<'_>,
        view: &Viewpoint<'_>,
        compositor: &mut Compositor,
        target: Option<Target<'_>>,
    ) -> Drawn {
        let Subject { world, hierarchy, environment, settings, time, workers, .. } = *scene.subject;
        let height = view.finish.size.y;
        let Some(projection) = projection_of(view.eye, height) else {
            let composed = compositor.draw_nothing(view.finish, environment.background.to_hex());
            return Drawn { counts: nothing_drawn(scene.chunks), composed };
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
        self.tree_materials.apply(&mut chunks[scene.chunks.len()..], scene.overrides);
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
                let Overrides { tint: inherited, fade, .. } =
                    scene.overrides.get(entity.id()).unwrap_or(&Overrides::NONE);
                let inherited =
                    inherited.with_alpha(inherited.a * fade.map_or(1.0, |it| it.opacity));
                particles.extend(emitter.runs(tint.map_or(inherited, |tint| tint.0 * inherited)));
            }
        }

        let inputs = ViewInputs {
            instances: Instances(&chunks),
            layers,
            time,
            uniforms: uniforms(environment, settings.view, scene.lights, &particles),
            projection,
            culling_projection: view.frozen.and_then(|eye| projection_of(&eye, height)),
            culling: Culling {
                backface: settings.backface_culling,
                frustum: settings.frustum_culling,
                occlusion: settings.occlusion_culling,
            },
            multisampled: environment.samples > 1,
            has_fades: scene.overrides.entries.iter().any(|it| it.fade.is_some()),
            jittered: None,
        };
        let composed = compositor.draw(&mut self.pipeline, inputs, view.finish, target);
        let stats = composed.stats;
        let counts = Counts {
            triangles: stats.triangles,
            drawn: stats.in_frustum - stats.hidden,
            frustum_culled: instance_count(&chunks) - stats.in_frustum,
            occlusion_culled: stats.hidden,
        };
        self.chunks = recycle(chunks);
        self.particles = recycle(particles);
        self.displacement.release();
        Drawn { counts, composed }
    }
}

impl WorldMatrices for Hierarchy {
    fn world_matrix(&self, id: u32) -> &Affine3 {
        self.child_with_id(id)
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
