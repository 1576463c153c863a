//! The engine's own systems.

use super::context::Context;
use super::schedule::{Schedule, Stage};
use super::smooth;
use crate::input::cameras;
use crate::render::renderer::{Subject, Target};
use crate::scene;

pub(super) fn schedule<S: 'static>() -> Schedule<S> {
    let mut schedule = Schedule::new();
    schedule.add(Stage::Input, steer_cameras);
    schedule.add(Stage::TransformUpdate, spin);
    schedule.add(Stage::TransformUpdate, smooth);
    schedule.add(Stage::TransformUpdate, follow);
    // Children are placed after every system of the game's, so that none can leave them stale.
    schedule.add_closing(Stage::Render, place_children);
    schedule.add_closing(Stage::Render, draw);
    schedule
}

/// Cameras move in real time, so that one can look around a paused game.
fn steer_cameras<S>(ctx: &mut Context<S>) {
    cameras::fly(&mut ctx.world, &ctx.input, ctx.time.real_delta());
    cameras::orbit(&mut ctx.world, &ctx.input, ctx.time.real_delta());
}

fn spin<S>(ctx: &mut Context<S>) {
    scene::spin::advance(&ctx.world, ctx.time.delta(), &ctx.workers);
}

fn smooth<S>(ctx: &mut Context<S>) {
    smooth::blend(&mut ctx.world, ctx.time.step_fraction());
}

fn follow<S>(ctx: &mut Context<S>) {
    cameras::follow(&mut ctx.world, &ctx.input, ctx.time.real_delta());
}

fn place_children<S>(ctx: &mut Context<S>, _: &mut [u32]) {
    ctx.hierarchy.update(&ctx.world, &ctx.workers);
}

fn draw<S>(ctx: &mut Context<S>, pixels: &mut [u32]) {
    let (width, height) = ctx.size();
    let subject = Subject {
        world: &ctx.world,
        hierarchy: &ctx.hierarchy,
        environment: &ctx.environment,
        settings: &ctx.settings,
    };
    let target = Target { width, height, pixels, depths: None };
    let report = ctx.renderer.draw(&subject, target, &ctx.workers);
    ctx.statistics.add_drawing(&report);
}
