//! The component that gives an entity a solid shape.

use glam::Vec3;

use crate::scene::Layers;

/// A box, a sphere, a capsule or a mesh that follows its entity's [`Transform`](crate::Transform),
/// scale and parents included. One with NaN or infinity in it touches nothing.
///
/// ```
/// # use cubelet::prelude::*;
/// # let mut world = World::new();
/// let wall = Transform::at(0.0, 1.0, -5.0).with_scale(vec3(8.0, 2.0, 0.5));
/// world.spawn((wall, Mesh::cube(), Collider::cube()));
///
/// let reach = Collider::sphere(3.0).with_offset(Vec3::Y).sensor();
/// assert_eq!((reach.radius(), reach.size()), (Some(3.0), None));
/// assert!(reach.is_sensor() && reach.offset() == Vec3::Y);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    pub(crate) shape: Shape,
    pub(crate) offset: Vec3,
    pub(crate) is_sensor: bool,
    pub(crate) mask: Layers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Cuboid { size: Vec3 },
    Sphere { radius: f32 },
    Capsule { radius: f32, height: f32 },
    Mesh,
}

impl Collider {
    /// A cube of side 1, which fits [`Mesh::cube`](crate::Mesh::cube).
    pub const fn cube() -> Self {
        Self::cuboid(Vec3::ONE)
    }

    /// A box with sides of these lengths, centred on the entity's origin.
    pub const fn cuboid(size: Vec3) -> Self {
        Self::new(Shape::Cuboid { size })
    }

    /// A sphere around the entity's origin; radius 0.5 fits [`Mesh::sphere`](crate::Mesh::sphere).
    /// It stays round, and takes the greatest of the entity's three scales.
    pub const fn sphere(radius: f32) -> Self {
        Self::new(Shape::Sphere { radius })
    }

    /// A capsule along Y, centred on the entity's origin. `height` includes both round ends. It
    /// stays round, and its radius takes the greater of the scales along X and Z.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let person = Collider::capsule(0.4, 1.8);
    /// assert_eq!((person.radius(), person.height()), (Some(0.4), Some(1.8)));
    /// ```
    pub const fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Shape::Capsule { radius, height })
    }

    /// The triangles of the entity's own [`Mesh`](crate::Mesh), whichever that is at the time. Each
    /// is solid from both sides, and the space between them is empty.
    /// [`Model::solid`](crate::Model::solid) gives one to every part of a model.
    pub const fn mesh() -> Self {
        Self::new(Shape::Mesh)
    }

    /// Moves the shape's centre, in the entity's own space.
    #[must_use]
    pub const fn with_offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Makes this a sensor, which reports overlaps but stops no character.
    #[must_use]
    pub const fn sensor(self) -> Self {
        Self { is_sensor: true, ..self }
    }

    /// Makes it pass through all that is on none of these [`Layers`]. Two colliders stop or overlap each
    /// other only if each is on a layer that the other's mask has. The default is every layer.
    #[must_use]
    pub const fn with_mask(self, mask: Layers) -> Self {
        Self { mask, ..self }
    }

    /// The layers that it meets.
    pub const fn mask(&self) -> Layers {
        self.mask
    }

    /// The sides of a box, or `None` for another shape.
    pub const fn size(&self) -> Option<Vec3> {
        if let Shape::Cuboid { size } = self.shape { Some(size) } else { None }
    }

    /// The radius of a sphere or a capsule, or `None` for another shape.
    pub const fn radius(&self) -> Option<f32> {
        match self.shape {
            Shape::Sphere { radius } | Shape::Capsule { radius, .. } => Some(radius),
            _ => None,
        }
    }

    /// The height of a capsule, or `None` for another shape.
    pub const fn height(&self) -> Option<f32> {
        if let Shape::Capsule { height, .. } = self.shape { Some(height) } else { None }
    }

    /// The shape's centre, in the entity's own space.
    pub const fn offset(&self) -> Vec3 {
        self.offset
    }

    /// Whether this is a [sensor](Self::sensor).
    pub const fn is_sensor(&self) -> bool {
        self.is_sensor
    }

    /// Equal bits mean an equal collider, given the identity of its `mesh` if it has one. The last
    /// word is never `u32::MAX`.
    #[inline]
    pub(super) fn to_bits(self, mesh: impl FnOnce() -> u64) -> [u32; 8] {
        let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
        let (kind, [a, b, c]) = match self.shape {
            Shape::Cuboid { size } => (0, bits(size)),
            Shape::Sphere { radius } => (1, [radius.to_bits(), 0, 0]),
            Shape::Capsule { radius, height } => (2, [radius.to_bits(), height.to_bits(), 0]),
            Shape::Mesh => {
                let identity = mesh();
                (3, [identity as u32, (identity >> 32) as u32, 0])
            }
        };
        let [d, e, f] = bits(self.offset);
        [a, b, c, d, e, f, self.mask.0, kind << 1 | u32::from(self.is_sensor)]
    }

    const fn new(shape: Shape) -> Self {
        Self { shape, offset: Vec3::ZERO, is_sensor: false, mask: Layers::ALL }
    }
}
