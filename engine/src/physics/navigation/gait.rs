//! What a walker can pass, and the grid that the level is measured on for it.

use glam::{IVec2, Vec2, Vec3Swizzles};

use crate::geometry::Aabb;
use crate::physics::character::Character;
use crate::physics::proxy::{Proxy, Solid};
use crate::physics::slide::Slopes;
use crate::scene::Layers;

pub(super) const CELLS_IN_A_RADIUS: u16 = 3;
/// Cells along a side of a tile.
pub(super) const TILE_CELLS: u16 = 64;
/// The cells around a tile that are measured with it, so that walls just outside keep walkers off too.
pub(super) const BORDER_CELLS: u16 = CELLS_IN_A_RADIUS + 3;

/// The levels of height that a mesh has. rerecast counts them in 16 bits.
pub(super) const LEVELS: f32 = 60_000.0;

/// Walkers with equal gaits share a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Gait {
    pub radius: f32,
    pub height: f32,
    /// The greatest rise from one cell to the next.
    pub climb: f32,
    /// The least Y of the normal of any ground.
    pub flatness: f32,
    /// The height in the middle of the mesh's levels. A walker far above or below gets another mesh.
    pub altitude: f32,
    layers: Layers,
    mask: Layers,
}

impl Gait {
    /// `None` for a walker of no size.
    pub fn of(body: &Proxy, character: &Character) -> Option<Self> {
        let size = body.bounds.size();
        let radius = rounded_up(girth(body)?);
        let slopes = Slopes::up_to(character.max_slope);
        // The steepest ground must not count as a row of steps that are too high.
        let slope_rise = 1.2 * radius / f32::from(CELLS_IN_A_RADIUS) * slopes.grade;
        let height = rounded_up(size.y);
        let mut gait = Self {
            radius,
            height,
            climb: character.step_height.max(slope_rise).min(height),
            flatness: slopes.least_ground_y,
            altitude: 0.0,
            layers: body.layers,
            mask: body.mask,
        };
        let storey = gait.level() * LEVELS / 2.0;
        gait.altitude = (body.bounds.min.y / storey).round() * storey;
        (radius > 1e-4 && height > 1e-4).then_some(gait)
    }

    /// Whether the layers let the walker meet a collider.
    pub fn meets(&self, other: &Proxy) -> bool {
        self.mask.admits(other.layers) && other.mask.admits(self.layers)
    }

    /// The side of a cell.
    pub fn cell(&self) -> f32 {
        self.radius / f32::from(CELLS_IN_A_RADIUS)
    }

    /// The unit of height. The climb is a whole number of them, and rerecast counts headroom in a byte.
    pub fn level(&self) -> f32 {
        let finest = (self.cell() / 6.0).max(self.height / 200.0);
        (self.climb / (self.climb / finest).floor().max(1.0)).max(finest)
    }

    pub fn tile_side(&self) -> f32 {
        self.cell() * f32::from(TILE_CELLS)
    }

    pub fn tile_at(&self, point: Vec2) -> IVec2 {
        /// Beyond this, floats cannot tell cells apart, and the numbers of tiles could overflow.
        const FARTHEST: Vec2 = Vec2::splat(250_000.0);
        (point / self.tile_side()).floor().clamp(-FARTHEST, FARTHEST).as_ivec2()
    }

    /// The first and the last tile that something with these bounds has a part in.
    pub fn tiles_touched_by(&self, bounds: Aabb) -> [IVec2; 2] {
        let bounds = bounds.grown(self.cell() * f32::from(BORDER_CELLS + 1));
        [self.tile_at(bounds.min.xz()), self.tile_at(bounds.max.xz())]
    }
}

/// The radius of a round walker, or half the longer side of a box. A mesh cannot walk.
fn girth(body: &Proxy) -> Option<f32> {
    let Solid::Convex(shape) = &body.solid else { return None };
    Some(shape.radius + shape.half.x.max(shape.half.z))
}

/// Rounds up to five binary digits, so that walkers within a few percent of each other's size share a mesh.
fn rounded_up(length: f32) -> f32 {
    const DROPPED_BITS: u32 = (1 << 19) - 1;
    // Rounding may have made a round size a little larger, differently from place to place.
    f32::from_bits(((length * 0.999).to_bits() + DROPPED_BITS) & !DROPPED_BITS)
}
