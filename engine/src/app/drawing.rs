//! Drawing a context: the world, and then what lies over it.

use std::mem::replace;

use glam::UVec2;

use super::context::AnyContext;
use crate::assets::ModelInstance;
use crate::overlay::canvas::Canvas;
use crate::overlay::{Depths, banner};
use crate::raster::{Change, Plane, Target};
use crate::render::renderer::Purpose;
use crate::render::subject::Subject;
use crate::render::{FrameData, RenderScale, RenderSettings};
use crate::scene::Environment;
use crate::stamp::Fingerprint;

/// What a context's frame is drawn from. As a macro, it leaves the renderer free to be borrowed.
macro_rules! subject {
    ($ctx:ident) => {
        Subject {
            world: &$ctx.world,
            hierarchy: &$ctx.hierarchy,
            environment: &as_drawn(&$ctx.environment, &$ctx.settings),
            settings: &$ctx.settings,
            flagged_models: ModelInstance::for_each_flagged,
            scale: scale_of($ctx),
            built_scale: $ctx.presentation.automatic_scale.map_or(1.0, |it| it.built),
            time: $ctx.time.elapsed() as f32,
            workers: &$ctx.workers,
        }
    };
}

/// The environment with the player's choices in place of the scene's.
fn as_drawn(environment: &Environment, settings: &RenderSettings) -> Environment {
    Environment {
        samples: settings.samples.unwrap_or(environment.samples),
        anisotropy: settings.anisotropy.unwrap_or(environment.anisotropy),
        ..environment.clone()
    }
}

/// The render scale that the game has set, or that a window has chosen in its place.
fn scale_of(ctx: &AnyContext) -> RenderScale {
    match ctx.presentation.automatic_scale.filter(|_| ctx.render_scale.is_automatic()) {
        Some(automatic) => {
            RenderScale { scale: automatic.drawn, temporal: true, ..ctx.render_scale }
        }
        None => ctx.render_scale,
    }
}

/// Finds the cameras, and poses the meshes that they may show. Children must have been placed.
pub(super) fn prepare(ctx: &mut AnyContext) {
    let subject = subject!(ctx);
    ctx.renderer.prepare(&subject, ctx.size.into());
}

pub(super) fn draw_world(ctx: &mut AnyContext, pixels: &mut [u32]) {
    // The last frame may become a screenshot.
    if let Some(error) = ctx.reload_error.as_ref().filter(|_| !ctx.is_quitting()) {
        banner::show(&mut ctx.hud, error, ctx.size.0);
    }
    let may_repeat = ctx.presentation.world_change == Change::Nothing
        && !ctx.show_statistics
        && !ctx.is_quitting();
    let overlays = may_repeat.then(|| hash_overlays(ctx));
    let are_same = replace(&mut ctx.presentation.overlays, overlays) == overlays && may_repeat;
    let purpose = if are_same { Purpose::ShowingChanges } else { Purpose::Showing };

    let subject = &subject!(ctx);
    let count = if ctx.gizmos.is_empty() && !ctx.hud.needs_depths() { 0 } else { pixels.len() };
    ctx.depths.resize(ctx.depths.len().max(count), 0.0);
    let depths = bytemuck::cast_slice_mut(&mut ctx.depths[..count]);
    let target = Target::new(ctx.size.into(), pixels).with(Plane::Depth, depths);
    let report = ctx.renderer.draw(subject, target, purpose);
    ctx.statistics.add_drawing(&report);
    ctx.presentation.world_change = report.change;
    ctx.presentation.change =
        if are_same { report.change } else { report.change.max(Change::Some) };
}

fn hash_overlays(ctx: &AnyContext) -> u64 {
    let print = &mut Fingerprint::new();
    ctx.hud.add_to(print);
    ctx.gizmos.add_to(print);
    print.add(ctx.presentation.is_on_screen).finish()
}

pub(super) fn paint_overlays(ctx: &mut AnyContext, pixels: &mut [u32]) {
    if ctx.presentation.change == Change::Nothing {
        return;
    }
    let (width, height) = ctx.size();
    let mut canvas = Canvas::new(width, height, pixels);
    let RenderScale { scale, temporal, .. } = scale_of(ctx);
    let scale = scale.max(RenderScale::SMALLEST);
    let is_exact =
        ctx.settings.samples.unwrap_or(ctx.environment.samples) <= 1 && scale >= 1.0 && !temporal;
    let error = if is_exact { 0 } else { scale.recip().ceil() as usize };
    let depths = Depths { values: &ctx.depths, error };
    if !ctx.gizmos.is_empty() {
        ctx.gizmos.draw(&mut canvas, &depths, ctx.renderer.views.on_screen());
    }
    if ctx.show_statistics {
        ctx.statistics.show(&mut ctx.hud, scale.min(1.0), temporal);
    }
    ctx.hud.draw(&mut canvas, ctx.renderer.views.on_screen(), &depths, &ctx.workers);
}

/// Draws the world as it stands, outside any frame.
pub(super) fn draw_alone(ctx: &mut AnyContext, pixels: &mut [u32]) {
    ctx.hierarchy.update(&ctx.world, &ctx.workers);
    prepare(ctx);
    draw_world(ctx, pixels);
    paint_overlays(ctx, pixels);
    ctx.hud.clear();
    ctx.gizmos.clear();
}

pub(super) fn draw_data(ctx: &mut AnyContext, data: &mut FrameData) {
    ctx.hierarchy.update(&ctx.world, &ctx.workers);
    let size = UVec2::from(ctx.size);
    let mut subject = subject!(ctx);
    subject.scale = RenderScale::default();
    ctx.renderer.prepare(&subject, size);
    ctx.renderer.draw(&subject, data.target(size, &ctx.world), Purpose::Data);
}
