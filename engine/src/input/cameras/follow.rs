//! A camera behind an entity, or in its head.

use std::ops::RangeInclusive;

use glam::Vec3;
use hecs::{Entity, World};

use super::steering::{DISTANCES, STEEPEST_PITCH, Steering, TURN_SPEED, turn, zoom};
use crate::input::state::Input;
use crate::scene::hierarchy::world_transform;
use crate::scene::{Camera, Layers, Transform};

/// Seconds by which a camera trails when it moves out again, once a wall is out of the way.
const RETURN_LAG: f32 = 0.25;

/// Keeps a camera that has no parent behind an entity, as in a third-person game. The look actions
/// of [`FlyControl`](crate::FlyControl) swing it round the entity, and `zoom` brings it nearer. It starts
/// out looking the way its [`Transform`] does, and stays put once the entity is gone.
///
/// It stays in front of solid colliders, except for those of its target, of characters and of rigid bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FollowControl {
    /// What it follows.
    pub target: Entity,
    /// From the target's origin to the point looked at, in the world's axes. The default is 0.
    pub offset: Vec3,
    /// How far it stays from that point, where there is room.
    pub distance: f32,
    /// Seconds by which it trails a moving target. 0 is rigid, and the default is 0.1.
    pub lag: f32,
    /// As in [`FlyControl`](crate::FlyControl).
    pub turn_speed: f32,
    /// As in [`FlyControl`](crate::FlyControl).
    pub player: Option<u8>,
    /// The least pitch that the player can turn it to, where a negative one looks down. The default is
    /// nearly straight down.
    pub min_pitch: f32,
    /// The greatest. The default is nearly straight up.
    pub max_pitch: f32,
    /// How far it keeps from walls. The default is 0.2, which leaves room for the usual near plane.
    pub radius: f32,
    /// The layers whose colliders it keeps out of. The default is all, and `Layers(0)` is none.
    pub mask: Layers,
    focus: Option<Vec3>,
    /// How much nearer than `distance` a wall has brought it.
    pulled_in: f32,
}

impl FollowControl {
    /// Following `target` from `distance` away.
    pub fn new(target: Entity, distance: f32) -> Self {
        Self {
            target,
            offset: Vec3::ZERO,
            distance,
            lag: 0.1,
            turn_speed: TURN_SPEED,
            player: None,
            min_pitch: -STEEPEST_PITCH,
            max_pitch: STEEPEST_PITCH,
            radius: 0.2,
            mask: Layers::ALL,
            focus: None,
            pulled_in: 0.0,
        }
    }

    /// Looking out of the eyes of `target`, this high above its origin. It has no lag, and does not zoom.
    pub fn first_person(target: Entity, eye_height: f32) -> Self {
        Self { lag: 0.0, offset: Vec3::Y * eye_height, ..Self::new(target, 0.0) }
    }

    /// Sets the offset, to look at a character's head and not at its feet.
    #[must_use]
    pub fn with_offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Leaves the steering to one player.
    #[must_use]
    pub fn with_player(self, player: u8) -> Self {
        Self { player: Some(player), ..self }
    }

    /// Sets the least and the greatest pitch.
    #[must_use]
    pub fn with_pitch_limits(self, pitches: RangeInclusive<f32>) -> Self {
        Self { min_pitch: *pitches.start(), max_pitch: *pitches.end(), ..self }
    }
}

/// How far a control's camera gets from a point along a vector, if a wall stops it.
type Room<'a> = &'a dyn Fn(&FollowControl, Vec3, Vec3) -> Option<f32>;

/// Moves every [`FollowControl`]. It runs after whatever moves the targets.
pub(crate) fn follow(world: &World, input: &Input, seconds: f32, room: Room<'_>) {
    let mut followers = world.query::<(Entity, &mut FollowControl, Option<&Camera>)>();
    for (entity, control, camera) in followers.iter() {
        let goal = world_transform(world, control.target).map(|it| it.translation + control.offset);
        let Some(goal) = goal.filter(|goal| goal.is_finite()) else { continue };
        // This is a copy, since looking for walls reads every transform.
        let Ok(mut transform) = world.get::<&Transform>(entity).map(|it| *it) else { continue };
        let steering = Steering { input, player: control.player, seconds };

        // Trailing round a corner could take the point itself into the wall.
        let mut trail = (control.focus.unwrap_or(goal) - goal) * steering.left_after(control.lag);
        if let Some(free) = room(control, goal, trail) {
            trail = trail.clamp_length_max(free);
        }
        let focus = goal + trail;
        control.focus = Some(focus);

        let lens = camera.copied().unwrap_or_default();
        let angles = steering.look() * control.turn_speed;
        zoom(&mut control.distance, steering.zoom(), DISTANCES);
        turn(&mut transform, &lens, angles, control.min_pitch..=control.max_pitch);

        let back = -lens.forward(&transform);
        let free = room(control, focus, back * control.distance);
        let needed = free.map_or(0.0, |free| control.distance - free);
        let returning = control.pulled_in * steering.left_after(RETURN_LAG);
        control.pulled_in = returning.min(control.distance).max(needed);
        transform.position = focus + back * (control.distance - control.pulled_in);
        if let Ok(mut own) = world.get::<&mut Transform>(entity) {
            *own = transform;
        }
    }
}
