//! The handles that move, turn and scale the selection. Their sums are in its parent's space.

use std::f32::consts::TAU;

use glam::{Affine3, DVec2, Quat, Vec2, Vec3};
use hecs::{Entity, World};
use serde_json::Value;

use crate::color::Color;
use crate::input::Drag;
use crate::overlay::Hud;
use crate::physics::{Ray, picking};
use crate::scene::projector::Projector;
use crate::scene::{Parent, Transform, hierarchy};

/// How long a handle is, and how near to it a click must be, in pixels.
const LENGTH: f64 = 80.0;
const REACH: f32 = 8.0;
const RING_SEGMENTS: u8 = 40;
const COLORS: [u32; 3] = [0xff5050, 0x50e050, 0x5090ff];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

impl Tool {
    pub const ALL: [Self; 3] = [Self::Move, Self::Turn, Self::Scale];
    pub const NAMES: [&str; 3] = ["Move", "Turn", "Scale"];
    /// What each snaps to: units, degrees, and a scale.
    const GRIDS: [f32; 3] = [0.25, 15.0, 0.1];
}

/// An entity's handles, as one camera sees them.
pub(super) struct Handles<'a> {
    tool: Tool,
    own: Transform,
    parent: Affine3,
    projector: &'a Projector,
}

/// A handle that is being dragged.
#[derive(Clone, Copy)]
pub(super) struct Grip {
    pub axis: usize,
    start: Transform,
    /// From the entity to where the handle was taken.
    contact: Vec3,
}

impl<'a> Handles<'a> {
    pub fn of(world: &World, entity: Entity, tool: Tool, projector: &'a Projector) -> Option<Self> {
        let own = *world.get::<&Transform>(entity).ok()?;
        let parent = match world.get::<&Parent>(entity) {
            Ok(parent) => hierarchy::world_transform(world, parent.0)?,
            Err(_) => Affine3::IDENTITY,
        };
        Some(Self { tool, own, parent, projector })
    }

    /// A scale is along the entity's own axes.
    fn direction(&self, axis: usize) -> Vec3 {
        let rotation = if self.tool == Tool::Scale { self.own.rotation } else { Quat::IDENTITY };
        rotation * Vec3::AXES[axis]
    }

    /// The corners of a handle's line, in pixels.
    fn outline(&self, axis: usize) -> Option<Vec<Vec2>> {
        let center = self.parent.transform_point3(self.own.position);
        let beside = self.projector.pixel_of(center)?.as_dvec2() + DVec2::X * LENGTH;
        let beside = self.projector.unproject(beside, self.projector.to_eye(center).z);
        let length = beside.as_vec3().distance(center);
        let direction = self.parent.transform_vector3(self.direction(axis)).try_normalize()?;
        let (u, v) = direction.any_orthonormal_pair();
        let on_ring = |segment: u8| {
            let (sin, cos) = libm::sincosf(TAU * f32::from(segment) / f32::from(RING_SEGMENTS));
            u * cos + v * sin
        };
        let offsets = match self.tool {
            Tool::Turn => (0..=RING_SEGMENTS).map(on_ring).collect(),
            Tool::Move | Tool::Scale => vec![direction * 0.15, direction],
        };
        offsets.into_iter().map(|it| self.projector.pixel_of(center + it * length)).collect()
    }

    pub fn draw(&self, hud: &mut Hud, held: Option<usize>) {
        for (axis, color) in COLORS.into_iter().enumerate() {
            let color = if held == Some(axis) { Color::WHITE } else { Color::hex(color) };
            let outline = self.outline(axis).unwrap_or_default();
            outline.windows(2).for_each(|ends| _ = hud.line(ends[0], ends[1], 3.0, color));
            match (self.tool, outline.last()) {
                (Tool::Move, Some(&tip)) => _ = hud.circle(tip, 6.0, color),
                (Tool::Scale, Some(&tip)) => _ = hud.rect(tip - 6.0, Vec2::splat(12.0), color),
                _ => {}
            }
        }
    }

    /// Takes the handle that is nearest to a pixel, if it is within reach.
    pub fn grab(&self, pixel: Vec2) -> Option<Grip> {
        let mut nearest = None;
        let mut least = REACH;
        for axis in 0..3 {
            for ends in self.outline(axis).unwrap_or_default().windows(2) {
                let along = ends[1] - ends[0];
                let fraction = (pixel - ends[0]).dot(along) / along.length_squared();
                let distance = pixel.distance(ends[0] + along * fraction.clamp(0.0, 1.0));
                if distance < least {
                    least = distance;
                    nearest = Some(axis);
                }
            }
        }
        let axis = nearest?;
        Some(Grip { axis, start: self.own, contact: self.contact(self.own.position, axis, pixel)? })
    }

    /// From `center` to the point of the axis that is nearest to a pixel's ray, or to where that meets the ring's plane.
    fn contact(&self, center: Vec3, axis: usize, pixel: Vec2) -> Option<Vec3> {
        let ray = picking::ray_through(self.projector, pixel)?;
        let inward = self.parent.inverse();
        let way = inward.transform_vector3(ray.direction());
        let ray = Ray::new(inward.transform_point3(ray.origin()), way);
        let axis = self.direction(axis);
        if self.tool == Tool::Turn {
            return Some(ray.intersect_plane(center, axis)? - center);
        }
        // Of all planes through the axis, this one faces the ray most squarely.
        let facing = way.reject_from_normalized(axis).try_normalize()?;
        Some((ray.intersect_plane(center, facing)? - center).project_onto_normalized(axis))
    }

    /// The key that a drag changes, and its value.
    pub fn drag(&self, grip: Grip, drag: Drag, snaps: bool) -> Option<(&'static str, Value)> {
        let Grip { axis, mut start, contact: from } = grip;
        let to = self.contact(start.position, axis, drag.end)?;
        let direction = self.direction(axis);
        let grid = if snaps { Tool::GRIDS[self.tool as usize] } else { 0.01 };
        let snap = |number: f32| (number / grid).round() * grid;
        let (key, vector) = match self.tool {
            Tool::Move => {
                start.position[axis] = snap(start.position[axis] + (to - from).dot(direction));
                ("position", start.position)
            }
            Tool::Scale => {
                let factor = to.dot(direction) / from.dot(direction);
                start.scale[axis] = snap(start.scale[axis] * factor);
                ("scale", start.scale)
            }
            Tool::Turn => {
                let angle = libm::atan2f(from.cross(to).dot(direction), from.dot(to));
                let turn = Quat::from_axis_angle(direction, snap(angle.to_degrees()).to_radians());
                start.rotation = turn * start.rotation;
                ("rotation", Vec3::from(start.yaw_pitch_roll()).map(f32::to_degrees))
            }
        };
        let rounded = (vector.as_dvec3() * 1000.0).round() / 1000.0 + 0.0;
        rounded.is_finite().then(|| (key, rounded.to_array().into()))
    }
}
