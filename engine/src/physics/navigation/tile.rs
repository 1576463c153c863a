//! One square of a navigation mesh: convex polygons that a walker's centre can stand in.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::gait::TILE_CELLS;

/// The way to the next tile across each side, in the order of rerecast's numbers for them.
pub(super) const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// One polygon of a whole mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub tile: IVec2,
    pub index: u16,
}

/// The stretch of an edge through which a walker gets to another polygon.
#[derive(Clone, Copy)]
pub(super) struct Portal {
    pub to: Node,
    /// Its ends, as one who goes through sees them in the XZ plane with Z up.
    pub left: Vec3,
    pub right: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Beyond {
    Wall,
    /// The polygon of the same tile that has this index.
    Polygon(u16),
    /// The next tile, by an index into [`SIDES`].
    Side(usize),
}

/// From the right end to the left one, as seen from inside.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: [Vec3; 2],
    /// The same ends, in cells from the tile's corner.
    pub cells: [IVec2; 2],
    pub beyond: Beyond,
}

pub(super) struct Polygon {
    pub edges: Vec<Edge>,
    /// The stretch of ground that it was cut from, or 0 if it lies across several.
    pub region: u16,
    /// They are found when a search first comes to the tile.
    pub portals: Vec<Portal>,
    /// The same for all polygons that can be reached from each other, once a search has been through them.
    pub island: u64,
}

/// The ground in one cell. A polygon is flat between its corners, and the ground need not be.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    /// In levels above the tile's origin.
    pub level: u16,
    pub region: u16,
}

#[derive(Default)]
pub(super) struct Tile {
    pub polygons: Vec<Polygon>,
    pub has_portals: bool,
    pub origin: Vec3,
    /// The side of a cell, and the height of a level.
    pub cell: f32,
    pub level: f32,
    /// Row by row, where each cell's floors start, and at last where they end.
    pub first_floors: Vec<u32>,
    pub floors: Vec<Floor>,
}

impl Polygon {
    /// The point of it that is nearest to `point`, seen from above.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let flat = self.edges.iter().map(|edge| edge.ends.map(|end| end.xz()));
        if flat.clone().all(|[from, to]| (to - from).perp_dot(point - from) >= 0.0) {
            return point;
        }
        let on_edges = flat.map(|[from, to]| {
            let along = (point - from).dot(to - from) / from.distance_squared(to);
            from.lerp(to, if along > 0.0 { along.min(1.0) } else { 0.0 })
        });
        let by_distance =
            |a: &Vec2, b: &Vec2| a.distance_squared(point).total_cmp(&b.distance_squared(point));
        on_edges.min_by(by_distance).unwrap_or(point)
    }
}

impl Tile {
    /// The height of a polygon's ground at a point of it.
    pub fn height(&self, polygon: &Polygon, point: Vec2) -> f32 {
        let mean = polygon.edges.iter().map(|edge| edge.ends[0].y).sum::<f32>()
            / polygon.edges.len() as f32;
        let cell = ((point - self.origin.xz()) / self.cell).floor().as_ivec2();
        let side = i32::from(TILE_CELLS);
        let height_in = |offset: IVec2| {
            let cell = (cell + offset).clamp(IVec2::ZERO, IVec2::splat(side - 1));
            let index = (cell.y * side + cell.x) as usize;
            let floors = &self.floors
                [self.first_floors[index] as usize..self.first_floors[index + 1] as usize];
            let own =
                floors.iter().filter(|floor| polygon.region == 0 || floor.region == polygon.region);
            let heights = own.map(|floor| self.origin.y + f32::from(floor.level) * self.level);
            heights.min_by(|a, b| (a - mean).abs().total_cmp(&(b - mean).abs()))
        };
        // Straightening an outline takes it a little way out of its region's cells.
        let around = (-2..=2).flat_map(|x| (-2..=2).map(move |z| IVec2::new(x, z)));
        [IVec2::ZERO].into_iter().chain(SIDES).chain(around).find_map(height_in).unwrap_or(mean)
    }
}
