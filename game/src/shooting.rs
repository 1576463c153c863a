//! Shots, and the fragments that they leave.

use cubelet::prelude::*;

use crate::field::{Breakable, scatter};
use crate::round::Round;
use crate::sounds::{self, varied};

const SECONDS_BETWEEN_SHOTS: f32 = 0.2;
const RANGE: f32 = 150.0;
const POINTS_FOR_A_HIT: u32 = 5;

pub fn shoot(ctx: &mut Context<Round>) -> Result {
    ctx.state.reload -= ctx.time.delta();
    let repeats = ctx.input.held("shoot") && ctx.state.reload <= 0.0;
    if !ctx.input.pressed("shoot") && !repeats {
        return Ok(());
    }
    ctx.state.reload = SECONDS_BETWEEN_SHOTS;
    ctx.audio.play(varied(&sounds::SHOT, &mut ctx.random));

    let eye = *ctx.world.get::<&Transform>(ctx.state.player)?;
    let ray = Ray::new(eye.position, eye.forward()).with_range(RANGE);
    let hit = ctx.cast_ray_among::<&Breakable>(ray);
    let muzzle = eye.position + eye.rotation * vec3(0.3, -0.4, -0.5);
    flash(&mut ctx.world, muzzle, hit.map_or(ray.at(RANGE), |hit| hit.point));
    if let Some(hit) = hit {
        shatter(ctx, hit.entity);
        ctx.input.rumble(Rumble::new(0.35, 0.1));
        if !ctx.state.is_over() {
            ctx.state.score += POINTS_FOR_A_HIT;
        }
    }
    Ok(())
}

fn flash(world: &mut World, from: Vec3, to: Vec3) {
    let beam = Transform::from_position(from.midpoint(to)).looking_at(to);
    let length = from.distance(to);
    let beam = beam.with_scale(vec3(0.04, 0.04, length));
    let glow = Material::new(Color::hex(0xfff0b0)).with_unlit(true);
    world.spawn((beam, Mesh::cube(), glow, vanish(0.1, Vec3::Z * length)));
}

/// Shrinks something to a `scale` at which it cannot be seen, and then removes it.
fn vanish(seconds: f32, scale: Vec3) -> Tween {
    Tween::new(seconds).to_scale(scale).with_ease(Ease::Linear).then_despawn()
}

/// Replaces a cube with its eight corners, flying apart.
pub fn shatter(ctx: &mut Context<Round>, cube: Entity) {
    let looks = ctx.world.query_one_mut::<(&Transform, &Tint)>(cube);
    let Ok((&whole, &tint)) = looks else { return };
    ctx.commands.despawn(cube);
    let crash = varied(&sounds::SHATTER, &mut ctx.random).with_range(15.0, 2.0 * RANGE);
    ctx.audio.play_at(crash, whole.position);
    sparkle(ctx, whole, tint.0);
    for corner in 0..8 {
        let signs = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
        let outward = whole.rotation * signs;
        let position = whole.position + outward * whole.scale / 4.0;
        let place = Transform { position, scale: whole.scale / 2.0, ..whole };
        let end = position + (outward + scatter(&mut ctx.random)) * 3.0;
        let drift = vanish(1.2, Vec3::ZERO).to_position(end);
        let spin = Spin(scatter(&mut ctx.random) * 8.0);
        ctx.world.spawn((place, Mesh::cube(), tint, spin, drift));
    }
}

fn sparkle(ctx: &mut Context<Round>, cube: Transform, color: Color) {
    let sparks = Emitter::burst(150)
        .with_radius(cube.scale.x / 2.0)
        .with_spread(14.0)
        .with_drag(2.5)
        .with_lifetime(0.4..1.1)
        .with_sizes([0.35, 0.1])
        .with_colors([Color::rgb(4.0, 3.5, 2.0), color, color.with_alpha(0.0)])
        .with_additive(true);
    ctx.world.spawn((Transform::from_position(cube.position), sparks));
}
