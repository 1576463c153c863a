//! The engine's own systems. In a frame that is not drawn, they are given no pixels.

use glam::UVec2;
use hecs::Entity;

use super::context::AnyContext;
use super::schedule::{Schedule, Stage};
use super::{drawing, viewer};
use crate::input::cameras;
use crate::scene::{self, Emitter, Parent, Transform, smooth};

pub(super) fn schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.add(Stage::Input, steer_cameras);
    schedule.add(Stage::FixedUpdate, tween);
    schedule.add(Stage::FixedUpdate, collide_in_step);
    schedule.add(Stage::Update, collide);
    schedule.add(Stage::TransformUpdate, use_reloaded_files);
    schedule.add(Stage::TransformUpdate, spin);
    schedule.add(Stage::TransformUpdate, tween);
    schedule.add(Stage::TransformUpdate, animate);
    schedule.add(Stage::TransformUpdate, smooth);
    schedule.add(Stage::TransformUpdate, follow);
    // These come after every system of the game's, so that none can leave them stale.
    #[cfg(feature = "rigid-bodies")]
    schedule.add_closing(Stage::FixedUpdate, move_bodies);
    schedule.add_closing(Stage::Render, place_children);
    schedule.add_closing(Stage::Render, emit_particles);
    schedule.add_closing(Stage::Render, mix_sound);
    schedule.add_closing(Stage::Render, skin);
    schedule.add_closing(Stage::Render, draw);
    schedule.add_closing(Stage::Render, draw_overlays);
    schedule
}

/// Cameras move in real time, so that one can look around a paused game.
fn steer_cameras(ctx: &mut AnyContext) {
    viewer::keep_framed(ctx);
    cameras::fly(&mut ctx.world, &ctx.input, ctx.time.real_delta());
    cameras::orbit(&mut ctx.world, &ctx.input, ctx.time.real_delta(), ctx.size.1);
}

fn collide_in_step(ctx: &mut AnyContext) {
    ctx.physics.begin_fixed_step(&mut ctx.world, &ctx.workers);
}

#[cfg(feature = "rigid-bodies")]
fn move_bodies(ctx: &mut AnyContext, _: &mut [u32]) {
    ctx.physics.move_bodies(&ctx.world, &ctx.workers, ctx.time.delta());
}

fn collide(ctx: &mut AnyContext) {
    ctx.physics.begin_update(&mut ctx.world, &ctx.workers);
}

fn use_reloaded_files(ctx: &mut AnyContext) {
    ctx.use_latest_versions();
}

fn spin(ctx: &mut AnyContext) {
    scene::spin::advance(&ctx.world, ctx.time.delta(), &ctx.workers);
}

fn tween(ctx: &mut AnyContext) {
    let despawn = &mut |entity| ctx.commands.despawn_tree(entity);
    scene::tween::advance(&mut ctx.world, ctx.time.delta(), ctx.time.in_fixed_step, despawn);
}

fn animate(ctx: &mut AnyContext) {
    scene::animation::advance(&ctx.world, ctx.time.delta(), &ctx.workers);
}

fn smooth(ctx: &mut AnyContext) {
    smooth::blend(&mut ctx.world, ctx.time.step_fraction());
}

fn follow(ctx: &mut AnyContext) {
    super::cameras::follow(
        &ctx.world,
        &ctx.input,
        &ctx.physics,
        &ctx.workers,
        ctx.time.real_delta(),
    );
}

fn place_children(ctx: &mut AnyContext, _: &mut [u32]) {
    ctx.hierarchy.update(&ctx.world, &ctx.workers);
    ctx.mistakes.warn(&ctx.world, &ctx.hierarchy, &ctx.scenes);
}

fn emit_particles(ctx: &mut AnyContext, _: &mut [u32]) {
    let emitters =
        ctx.world.query_mut::<(Entity, &mut Emitter, Option<&Transform>, Option<&Parent>)>();
    for (entity, emitter, own, parent) in emitters {
        let seed = || ctx.emitter_seeds.next(entity.id());
        if emitter.advance(seed, ctx.hierarchy.place(entity, own, parent), ctx.time.delta()) {
            ctx.commands.despawn_tree(entity);
        }
    }
}

fn mix_sound(ctx: &mut AnyContext, _: &mut [u32]) {
    ctx.ui.play_sound(&mut ctx.audio);
    ctx.audio.update(&ctx.world, &ctx.hierarchy, ctx.time.real_delta());
}

fn skin(ctx: &mut AnyContext, pixels: &mut [u32]) {
    if !pixels.is_empty() {
        drawing::prepare(ctx);
    }
}

fn draw(ctx: &mut AnyContext, pixels: &mut [u32]) {
    let frame = UVec2::from(ctx.size).as_vec2();
    ctx.ui.show_touch_controls(&mut ctx.input, &mut ctx.hud, frame);
    // Showing a menu also lays it out, which the next frame's input needs.
    ctx.ui.show(&mut ctx.hud, ctx.size);
    if !pixels.is_empty() {
        drawing::draw_world(ctx, pixels);
    }
}

fn draw_overlays(ctx: &mut AnyContext, pixels: &mut [u32]) {
    if !pixels.is_empty() {
        drawing::paint_overlays(ctx, pixels);
    }
}
