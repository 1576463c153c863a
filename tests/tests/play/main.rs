//! Rays, collisions, the HUD, gizmos and the example games, through the public API.

mod arena;
mod characters;
mod collisions;
#[cfg(feature = "navigation")]
mod dungeon;
mod hud;
mod masks;
#[cfg(feature = "navigation")]
mod navigation;
mod overlay;
mod pinned;
mod platformer;
mod rays;
mod shapes;
mod tweens;
mod voxels;
mod walking;

use cubelet::prelude::*;
use fastrand::Rng;

const STEP: f32 = 1.0 / 60.0;
/// Numbers that a game's arithmetic ends up with by accident.
const ODD: [f32; 9] = [f32::NAN, f32::INFINITY, f32::MIN, 1e30, 1e19, 1e-42, 1e-20, 0.0, -1.0];

fn options(width: u32, height: u32, threads: usize) -> Options {
    let mut options = Options::default();
    (options.size, options.threads) = ((width, height), Some(threads));
    options
}

fn app(width: u32, height: u32) -> App {
    App::with_options((), options(width, height, 2)).unwrap()
}

/// A point of the cube that reaches `reach` from the origin.
fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0)) * reach
}

/// Turned, stretched and sometimes mirrored.
fn place(rng: &mut Rng, reach: f32) -> Transform {
    let (angles, scale) = (point(rng, 3.0), point(rng, 1.5));
    let place = Transform::from_position(point(rng, reach));
    place.with_yaw_pitch_roll(angles.x, angles.y, angles.z).with_scale(scale + scale.signum() * 0.3)
}

fn position<S>(ctx: &Context<S>, entity: Entity) -> Vec3 {
    ctx.world_transform(entity).unwrap().translation
}

fn teleport<S>(ctx: &mut Context<S>, entity: Entity, position: Vec3) {
    ctx.world.get::<&mut Transform>(entity).unwrap().position = position;
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, within: f32) {
    assert!(found.abs_diff_eq(expected, within), "{found} is not {expected}");
}
