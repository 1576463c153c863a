//! What the scene is seen through.

use glam::{Affine3, Mat3, Mat4, Vec3};
use hecs::{Entity, World};

use super::hierarchy::world_transform;
use super::inherited::Layers;
use super::viewport::{RenderTarget, Viewport};
use crate::transform::Transform;

/// Which way a camera looks. +X is to the right and +Y is up in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handedness {
    /// Looks down -Z; front faces are counter-clockwise, as in glTF.
    #[default]
    Right,
    /// Looks down +Z; front faces are clockwise, as in Unity.
    Left,
}

impl Handedness {
    /// The Z of the camera's own forward axis.
    pub(crate) fn forward_z(self) -> f32 {
        match self {
            Self::Right => -1.0,
            Self::Left => 1.0,
        }
    }
}

/// How a camera flattens the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The angle from the bottom of the picture to its top, in radians.
        fov: f32,
    },
    /// Size does not change with distance.
    Orthographic {
        /// World units from the bottom of the picture to its top.
        height: f32,
    },
}

/// Makes an entity's [`Transform`] a point of view. Of the active cameras that have no [`Viewport`] and
/// no [`RenderTarget`], the one with the lowest entity id fills the frame.
///
/// ```
/// # use cubelet::prelude::*;
/// let camera = Camera::perspective(90f32.to_radians()).with_range(0.5, 200.0);
/// let on_near_plane = camera.projection_matrix(1.0).project_point3(vec3(0.0, 0.0, -0.5));
/// assert!((on_near_plane.z + 1.0).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The default is a perspective of 60°.
    pub projection: Projection,
    /// Nothing nearer than this view depth is drawn. The default is 0.1.
    pub near: f32,
    /// Nothing further than this view depth is drawn. The default is 1000.
    pub far: f32,
    /// The default is right-handed.
    pub handedness: Handedness,
    /// An inactive camera is passed over.
    pub active: bool,
    /// The layers that it sees. The default is all of them.
    pub layers: Layers,
}

impl Camera {
    /// A camera with this vertical field of view, in radians.
    pub fn perspective(fov: f32) -> Self {
        let projection = Projection::Perspective { fov };
        Self {
            projection,
            near: 0.1,
            far: 1000.0,
            handedness: Handedness::Right,
            active: true,
            layers: Layers::ALL,
        }
    }

    /// A camera that shows `height` world units from the bottom of the picture to its top.
    pub fn orthographic(height: f32) -> Self {
        Self { projection: Projection::Orthographic { height }, ..Self::default() }
    }

    /// Sets the near and far planes.
    #[must_use]
    pub fn with_range(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// Sets the handedness.
    #[must_use]
    pub fn with_handedness(self, handedness: Handedness) -> Self {
        Self { handedness, ..self }
    }

    /// Sets the layers that it sees.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// The way this camera looks from `transform`.
    pub fn forward(&self, transform: &Transform) -> Vec3 {
        transform.rotation * Vec3::Z * self.handedness.forward_z()
    }

    /// Turns `transform` so that this camera looks at `target`.
    pub fn look_at(&self, transform: &mut Transform, target: Vec3) {
        transform.look_along((transform.position - target) * self.handedness.forward_z());
    }

    /// From the space that `transform` is in to the camera's own. No scale zooms it.
    pub fn view_matrix(&self, transform: &Transform) -> Mat4 {
        with_unit_axes(transform.affine()).inverse().into()
    }

    /// From the camera's own space to OpenGL's clip space, where depth runs from -1 at the near
    /// plane to +1 at the far one. `aspect` is the picture's width over its height.
    pub fn projection_matrix(&self, aspect: f32) -> Mat4 {
        let (near, far, zoom) = (self.near, self.far, self.zoom());
        let mut matrix = Mat4::from_scale(Vec3::new(zoom / aspect, zoom, 0.0));
        if self.is_perspective() {
            matrix.z_axis.z = (far + near) / (far - near);
            matrix.z_axis.w = 1.0;
            matrix.w_axis.z = -2.0 * far * near / (far - near);
            matrix.w_axis.w = 0.0;
        } else {
            matrix.z_axis.z = 2.0 / (far - near);
            matrix.w_axis.z = -(far + near) / (far - near);
        }
        matrix.z_axis *= self.handedness.forward_z();
        matrix
    }

    pub(crate) fn is_perspective(&self) -> bool {
        matches!(self.projection, Projection::Perspective { .. })
    }

    /// Half heights of the picture that one world unit covers, at view depth 1.
    pub(crate) fn zoom(&self) -> f32 {
        match self.projection {
            Projection::Perspective { fov } => 1.0 / libm::tanf(fov / 2.0),
            Projection::Orthographic { height } => 2.0 / height,
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::perspective(60f32.to_radians())
    }
}

fn with_unit_axes(pose: Affine3) -> Affine3 {
    let Mat3 { x_axis, y_axis, z_axis } = pose.matrix3;
    let matrix3 = Mat3::from_cols(x_axis.normalize(), y_axis.normalize(), z_axis.normalize());
    Affine3 { matrix3, ..pose }
}

/// A camera, and where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Eye {
    pub entity: Entity,
    pub camera: Camera,
    /// From eye space to the world. Whatever the handedness, eye space has +X to the right, +Y up,
    /// and view depth along +Z. A degenerate transform leaves NaN here.
    pub pose: Affine3,
}

impl Eye {
    /// The camera that fills the frame, or else that of the first viewport.
    pub fn find(world: &World) -> Option<Self> {
        let mut query =
            world.query::<(Entity, &Camera, Option<&Viewport>)>().without::<&RenderTarget>();
        let rank = |(entity, _, viewport): &(Entity, &Camera, Option<&Viewport>)| {
            (viewport.is_some(), entity.id())
        };
        let (entity, camera, _) = query.iter().filter(|it| it.1.active).min_by_key(rank)?;
        // Placing a camera walks all its parents, so the others are placed only if they must be.
        Self::place(world, (entity, camera)).or_else(|| {
            let cameras = query.iter().filter(|it| it.1.active);
            let eyes =
                cameras.filter_map(|it| Some((rank(&it), Self::place(world, (it.0, it.1))?)));
            eyes.min_by_key(|it| it.0).map(|it| it.1)
        })
    }

    /// `None` for a camera that has no place in the world.
    pub fn place(world: &World, (entity, &camera): (Entity, &Camera)) -> Option<Self> {
        let mut pose = with_unit_axes(world_transform(world, entity)?);
        pose.matrix3.z_axis *= camera.handedness.forward_z();
        Some(Self { entity, camera, pose })
    }

    pub fn position(&self) -> Vec3 {
        self.pose.translation
    }

    pub fn forward(&self) -> Vec3 {
        self.pose.matrix3.z_axis
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Parent;

    #[test]
    fn the_first_camera_with_a_place_is_found_even_in_a_chain_of_100_000() {
        let mut world = World::new();
        let orphan = world.spawn((Camera::default(), Parent(Entity::DANGLING)));
        let root = world.spawn((Camera::default(),));
        assert_eq!(Eye::find(&world).unwrap().entity, root);

        world.get::<&mut Camera>(orphan).unwrap().active = false;
        let mut last = root;
        for _ in 0..100_000 {
            last = world.spawn((Camera::default(), Parent(last)));
        }
        assert_eq!(Eye::find(&world).unwrap().entity, root);
    }

    #[test]
    fn perspective_matrix_follows_its_formula() {
        let (fov, aspect, near, far) = (1.1f32, 1.6, 0.5, 40.0);
        let d = 1.0 / (fov / 2.0).tan();
        let formula = Mat4::from_cols_array_2d(&[
            [d / aspect, 0.0, 0.0, 0.0],
            [0.0, d, 0.0, 0.0],
            [0.0, 0.0, (near + far) / (near - far), -1.0],
            [0.0, 0.0, 2.0 * near * far / (near - far), 0.0],
        ]);
        let matrix = Camera::perspective(fov).with_range(near, far).projection_matrix(aspect);
        assert!(matrix.abs_diff_eq(formula, 1e-6));
    }

    #[test]
    fn near_goes_to_minus_one_and_far_to_plus_one() {
        for camera in [Camera::default(), Camera::orthographic(3.0)] {
            for handedness in [Handedness::Right, Handedness::Left] {
                let camera = camera.with_range(0.5, 40.0).with_handedness(handedness);
                let mut place = Transform::at(1.0, 2.0, 3.0).with_scale(Vec3::splat(4.0));
                camera.look_at(&mut place, Vec3::ZERO);
                let clip = camera.projection_matrix(2.0) * camera.view_matrix(&place);
                for (distance, depth) in [(0.5, -1.0), (40.0, 1.0)] {
                    let point = place.position - place.position.normalize() * distance;
                    assert!(clip.project_point3(point).abs_diff_eq(Vec3::Z * depth, 1e-4));
                }
                assert!(camera.forward(&place).abs_diff_eq(-place.position.normalize(), 1e-6));
            }
        }
    }
}
