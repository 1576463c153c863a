//! Drawing a context: the world, and then what lies over it.

use glam::UVec2;

use super::context::AnyContext;
use crate::overlay::canvas::Canvas;
use crate::overlay::{Depths, banner};
use crate::raster::{Plane, Target};
use crate::render::subject::Subject;
use crate::render::{FrameData, RenderScale, RenderSettings};
use crate::scene::Environment;

/// What a context's frame is drawn from. As a macro, it leaves the renderer free to be borrowed.
macro_rules! subject {
    ($ctx:ident) => {
        Subject {
            world: &$ctx.world,
            hierarchy: &$ctx.hierarchy,
            environment: &as_drawn(&$ctx.environment, &$ctx.settings),
            settings: &$ctx.settings,
            scale: $ctx.render_scale,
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

/// Finds the cameras, and poses the meshes that they may show. Children must have been placed.
pub(super) fn prepare(ctx: &mut AnyContext) {
    ctx.renderer.prepare(&subject!(ctx), ctx.size.into());
}

pub(super) fn draw_world(ctx: &mut AnyContext, pixels: &mut [u32]) {
    let count = if ctx.gizmos.is_empty() && !ctx.hud.needs_depths() { 0 } else { pixels.len() };
    ctx.depths.resize(ctx.depths.len().max(count), 0.0);
    let depths = bytemuck::cast_slice_mut(&mut ctx.depths[..count]);
    let target = Target::new(ctx.size.into(), pixels).with(Plane::Depth, depths);
    let report = ctx.renderer.draw(&subject!(ctx), target);
    ctx.statistics.add_drawing(&report);
}

pub(super) fn paint_overlays(ctx: &mut AnyContext, pixels: &mut [u32]) {
    let (width, height) = ctx.size();
    let mut canvas = Canvas::new(width, height, pixels);
    let scale = ctx.render_scale.scale.max(RenderScale::SMALLEST);
    let is_exact = ctx.settings.samples.unwrap_or(ctx.environment.samples) <= 1 && scale >= 1.0;
    let error = if is_exact { 0 } else { scale.recip().ceil() as usize };
    let depths = Depths { values: &ctx.depths, error };
    if !ctx.gizmos.is_empty() {
        ctx.gizmos.draw(&mut canvas, &depths, ctx.renderer.views.on_screen());
    }
    if ctx.show_statistics {
        ctx.statistics.show(&mut ctx.hud);
    }
    // The last frame may become a screenshot.
    if let Some(error) = ctx.reload_error.as_ref().filter(|_| !ctx.is_quitting()) {
        banner::show(&mut ctx.hud, error, width);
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
    ctx.renderer.draw(&subject, data.target(size, &ctx.world));
}
