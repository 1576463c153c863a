//! A picture with what is at each of its pixels.

use std::fmt;

use glam::{UVec2, Vec3};
use hecs::{Entity, Or, World};

use crate::frame::NORMAL_BITS;
use crate::mesh::Mesh;
use crate::raster::{Picture, Plane, Target};
use crate::scene::Billboard;

/// The colour, the depth, the entity and the normal at each pixel, as
/// [`App::draw_data`](crate::App::draw_data) fills them in. Lists go row by row from the top left.
///
/// All but the colour are those of the nearest solid surface. With four samples, a pixel's nearest
/// sample counts. The methods that take a pixel panic if it is outside the picture.
#[derive(Clone, Default)]
pub struct FrameData {
    /// Leaves the background out, so that alpha says how much of each pixel is covered.
    pub transparent: bool,
    picture: Picture,
    has_alpha: bool,
    /// By id, the entities that could be seen.
    entities: Vec<Entity>,
}

impl FrameData {
    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.picture.size.x
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.picture.size.y
    }

    /// The view depth of each pixel, in world units. It is infinite where there is no surface.
    pub fn depths(&self) -> &[f32] {
        bytemuck::cast_slice(self.picture.plane(Plane::Depth))
    }

    /// For each pixel, one more than the [`Entity::id`] of what is there, or else 0.
    pub fn ids(&self) -> &[u32] {
        self.picture.plane(Plane::Id)
    }

    /// The unit normal in the world at each pixel, before any normal map and to within 0.002. It is zero
    /// where there is no surface.
    pub fn normals(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.picture.plane(Plane::Normal).iter().map(|&packed| unpack(packed))
    }

    /// The sRGB red, green and blue of each pixel, and its alpha, which they are not multiplied by.
    pub fn rgba(&self) -> impl ExactSizeIterator<Item = [u8; 4]> {
        self.picture.rgba(self.has_alpha)
    }

    /// One of [`FrameData::depths`].
    pub fn depth(&self, x: u32, y: u32) -> f32 {
        self.depths()[self.index(x, y)]
    }

    /// One of [`FrameData::normals`].
    pub fn normal(&self, x: u32, y: u32) -> Vec3 {
        unpack(self.picture.plane(Plane::Normal)[self.index(x, y)])
    }

    /// The entity that a pixel shows.
    pub fn entity(&self, x: u32, y: u32) -> Option<Entity> {
        self.entities.get(self.ids()[self.index(x, y)].checked_sub(1)? as usize).copied()
    }

    /// The colours, as a [`Frame`](crate::Frame) has them.
    pub(crate) fn pixels(&self) -> &[u32] {
        self.picture.plane(Plane::Color)
    }

    fn index(&self, x: u32, y: u32) -> usize {
        assert!(x < self.width() && y < self.height(), "({x}, {y}) is outside {self:?}");
        y as usize * self.width() as usize + x as usize
    }

    /// Notes the world's entities, and lends the planes out to be drawn.
    pub(crate) fn target(&mut self, size: UVec2, world: &World) -> Target<'_> {
        for entity in world.query::<Entity>().with::<Or<&Mesh, &Billboard>>().iter() {
            let id = entity.id() as usize;
            self.entities.resize(self.entities.len().max(id + 1), Entity::DANGLING);
            self.entities[id] = entity;
        }
        self.has_alpha = self.transparent;
        self.picture.target(size, |plane| match plane {
            Plane::Color | Plane::Depth | Plane::Id | Plane::Normal => true,
            Plane::Alpha => self.transparent,
            Plane::Motion | Plane::Trace => false,
        })
    }
}

fn unpack(packed: u32) -> Vec3 {
    let zero = (1 << (NORMAL_BITS - 1)) as f32;
    let levels = [0, 1, 2].map(|k| (packed >> (k * NORMAL_BITS) & ((1 << NORMAL_BITS) - 1)) as f32);
    (Vec3::from(levels) - zero).normalize_or_zero()
}

impl fmt::Debug for FrameData {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "FrameData({}x{})", self.width(), self.height())
    }
}
