//! What the game adds to the engine's `FlyControl`: a current that keeps the player among the cubes, and a
//! feel of speed.

use cubelet::prelude::*;

use crate::field::{self, scatter};
use crate::round::Round;

pub const SPEED: f32 = 14.0;
/// The part of the way to its own direction that the full current turns the view, for each unit flown.
const TURN_A_UNIT: f32 = 0.2;
/// How far the current leads back to the middle, for each unit along the course.
const INWARD: f32 = 0.6;
/// The view widens by this share for each unit a second.
const WIDENING: f32 = 0.007;
/// How quickly the widening and the streaks follow the speed, in shares of the gap a second.
const RESPONSE: f32 = 5.0;
/// Motes of dust fill a cube of this side round the player, which repeats through the world.
const DUST_SIDE: f32 = 30.0;
const MOTES: u32 = 240;
/// A streak is a mote's way in this time.
const STREAK_SECONDS: f32 = 0.035;

/// How the player has been moving.
pub struct Flight {
    last_position: Vec3,
    /// It trails the true one a little.
    velocity: Vec3,
    /// How many times wider the view is than the player has zoomed it.
    widening: f32,
}

impl Default for Flight {
    fn default() -> Self {
        Self { last_position: Vec3::ZERO, velocity: Vec3::ZERO, widening: 1.0 }
    }
}

/// Runs after the engine has moved the camera.
pub fn follow_up(ctx: &mut Context<Round>) -> Result {
    let round = &mut ctx.state;
    let mut eye = ctx.world.get::<&mut Transform>(round.player)?;
    let seconds = ctx.time.real_delta();
    if ctx.time.paused || seconds == 0.0 {
        // The engine lets a camera fly through a pause, which here would be cheating.
        eye.position = round.flight.last_position;
        return Ok(());
    }
    keep_among_cubes(&mut eye, round.flight.last_position, round.cubes);

    let flight = &mut round.flight;
    let velocity = (eye.position - flight.last_position) / seconds;
    flight.velocity = flight.velocity.lerp(velocity, (RESPONSE * seconds).min(1.0));
    flight.last_position = eye.position;
    Ok(())
}

/// Widens the view with the speed, and on an upright screen, which would show only a narrow slice.
pub fn widen_view(ctx: &mut Context<Round>) -> Result {
    let (width, height) = ctx.size();
    let flight = &mut ctx.state.flight;
    let for_screen = (height as f32 / width as f32).clamp(1.0, 3.0).sqrt();
    let widening = for_screen * (1.0 + WIDENING * flight.velocity.length());
    // Only the change is applied, which leaves the player's own zoom as it is.
    let change = widening / std::mem::replace(&mut flight.widening, widening);
    let mut camera = ctx.world.get::<&mut Camera>(ctx.state.player)?;
    if let Projection::Perspective { fov } = &mut camera.projection
        && change != 1.0
    {
        let top_edge = Vec2::from_angle(*fov / 2.0) * vec2(1.0, change);
        *fov = 2.0 * top_edge.to_angle();
    }
    Ok(())
}

/// Towards the field's edge, flying outwards gets slower and the view turns along the course. Both go by the
/// distance flown, so a player who stands still is left alone.
fn keep_among_cubes(eye: &mut Transform, from: Vec3, cubes: u32) {
    let step = eye.position - from;
    let field::Bearings { along, outward, edge } = field::bearings(eye.position, cubes);
    if edge == 0.0 || step == Vec3::ZERO {
        return;
    }
    eye.position -= outward * step.dot(outward).max(0.0) * edge;

    // Flying backwards or sideways along the edge turns nothing.
    let forward = eye.forward();
    let goal = (along * along.dot(forward).signum() - outward * INWARD).normalize();
    if forward.dot(outward) > goal.dot(outward) {
        let turn = (step.dot(forward).max(0.0) * edge * TURN_A_UNIT).min(1.0);
        let level = |way: Vec3| vec2(way.z, way.x).normalize_or(Vec2::X);
        eye.rotation *= Quat::from_rotation_x((goal.y - forward.y) * turn);
        eye.rotate(Quat::from_rotation_y(level(forward).angle_to(level(goal)) * turn));
    }
}

/// Draws the dust that rushes past.
pub fn draw_streaks(ctx: &mut Context<Round>) {
    let Flight { last_position: eye, velocity, .. } = ctx.state.flight;
    let strength = (velocity.length() / (2.0 * SPEED)).min(1.0);
    if strength < 0.1 || ctx.time.paused {
        return;
    }
    let width = ctx.size().1 as f32 / 400.0;
    ctx.hud.set_scale(1.0);
    // The same numbers in every frame give each mote a lasting place.
    let mut places = Random::new(0);
    for _ in 0..MOTES {
        let from_eye = scatter(&mut places) - eye / DUST_SIDE;
        let from_eye = (from_eye - from_eye.round()) * DUST_SIDE;
        // A mote fades before it leaves the cube, and is left out where its streak would cross the frame.
        let fade = 1.0 - from_eye.length() / (DUST_SIDE / 2.0);
        if (0.0..0.75).contains(&fade)
            && let Some(head) = ctx.pixel_of(eye + from_eye)
            && let Some(tail) = ctx.pixel_of(eye + from_eye + velocity * STREAK_SECONDS)
        {
            ctx.hud.line(head, tail, width, Color::hex(0xd8f4ff).with_alpha(fade * strength));
        }
    }
}
