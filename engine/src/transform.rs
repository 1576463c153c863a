//! Where an entity is.

use glam::{Affine3, EulerRot, Mat3, Mat4, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Position, rotation and scale, relative to the entity's [`Parent`](crate::Parent) if it has one.
///
/// +X is right, +Y is up and -Z is forward. Angles are radians.
///
/// ```
/// # use cubelet::prelude::*;
/// let eye = Transform::at(0.0, 0.0, 5.0).looking_at(vec3(5.0, 0.0, 5.0));
/// assert!(eye.forward().abs_diff_eq(Vec3::X, 1e-6));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Transform {
    /// Where the entity's origin is.
    pub position: Vec3,
    /// How it is turned; a unit quaternion.
    pub rotation: Quat,
    /// Its size along each of its own axes. A negative one mirrors it.
    pub scale: Vec3,
}

impl Transform {
    /// At the origin, not turned, and of size 1.
    pub const IDENTITY: Self = Self::at(0.0, 0.0, 0.0);

    /// At this place, not turned, and of size 1.
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self::from_position(Vec3::new(x, y, z))
    }

    /// [`Transform::at`], from a vector.
    pub const fn from_position(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// Replaces the rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Replaces the scale.
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Replaces the rotation with `Ry(yaw) Rx(pitch) Rz(roll)`. Positive yaw looks left, and
    /// positive pitch up.
    #[must_use]
    pub fn with_yaw_pitch_roll(self, yaw: f32, pitch: f32, roll: f32) -> Self {
        self.with_rotation(Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll))
    }

    /// The angles that [`Transform::with_yaw_pitch_roll`] would need to give this rotation.
    pub fn yaw_pitch_roll(&self) -> (f32, f32, f32) {
        self.rotation.to_euler(EulerRot::YXZ)
    }

    /// Turns the entity further, about an axis of its parent's frame.
    pub fn rotate(&mut self, turn: Quat) {
        self.rotation = (turn * self.rotation).normalize();
    }

    /// Turns [`Transform::forward`] towards `target`, with no roll. Looking at one's own position
    /// changes nothing, and looking straight up or down keeps the yaw.
    pub fn look_at(&mut self, target: Vec3) {
        self.look_along(target - self.position);
    }

    /// [`Transform::look_at`], for building a transform in one expression.
    #[must_use]
    pub fn looking_at(mut self, target: Vec3) -> Self {
        self.look_at(target);
        self
    }

    pub(crate) fn look_along(&mut self, direction: Vec3) {
        let Some(back) = (-direction).try_normalize() else { return };
        let level = |axis: Vec3| axis.with_y(0.0).try_normalize();
        let right = level(Vec3::Y.cross(back)).or(level(self.right())).unwrap_or(Vec3::X);
        let axes = Mat3::from_cols(right, back.cross(right), back);
        self.rotation = Quat::from_mat3(&axes).normalize();
    }

    /// The entity's own +X.
    pub fn right(&self) -> Vec3 {
        self.rotation * Vec3::X
    }

    /// The entity's own +Y.
    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// The entity's own -Z.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The model matrix: translation × rotation × scale.
    pub fn matrix(&self) -> Mat4 {
        self.affine().into()
    }

    /// Takes the position, the rotation and the scale of `new`, each only if it is still as it `was`.
    pub(crate) fn swap_unchanged(self, was: Self, new: Self) -> Self {
        Self {
            position: if self.position == was.position { new.position } else { self.position },
            rotation: if self.rotation == was.rotation { new.rotation } else { self.rotation },
            scale: if self.scale == was.scale { new.scale } else { self.scale },
        }
    }

    #[inline]
    pub(crate) fn affine(&self) -> Affine3 {
        Affine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for Mat4 {
    fn from(transform: Transform) -> Self {
        transform.matrix()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yaw_pitch_and_roll_come_back_out() {
        let turned = Transform::IDENTITY.with_yaw_pitch_roll(0.3, -0.7, 1.1);
        let by_axes =
            Mat4::from_rotation_y(0.3) * Mat4::from_rotation_x(-0.7) * Mat4::from_rotation_z(1.1);
        assert!(turned.matrix().abs_diff_eq(by_axes, 1e-6));
        assert!(Vec3::from(turned.yaw_pitch_roll()).abs_diff_eq(Vec3::new(0.3, -0.7, 1.1), 1e-5));
    }

    #[test]
    fn looking_at_oneself_or_straight_up_stays_finite() {
        let start = Transform::at(1.0, 2.0, 3.0).with_yaw_pitch_roll(0.5, 0.0, 0.0);
        assert_eq!(start.looking_at(start.position), start);
        for way in [Vec3::Y, Vec3::NEG_Y] {
            let looking = start.looking_at(start.position + way);
            assert!(looking.forward().abs_diff_eq(way, 1e-6));
            assert!(looking.right().abs_diff_eq(start.right(), 1e-6));
        }
    }
}
