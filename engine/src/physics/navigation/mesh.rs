//! The navigation mesh for one gait. A tile is built when a search first needs it, and dropped when a
//! collider in it changes.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use glam::{IVec2, Vec3, Vec3Swizzles};
use hecs::World;

use super::build::build;
use super::gait::Gait;
use super::tile::{Beyond, Edge, Node, Polygon, Portal, SIDES, Tile};
use crate::geometry::Aabb;
use crate::physics::collider_set::ColliderSet;

/// What tiles are built from.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub world: &'a World,
    pub colliders: &'a ColliderSet,
}

pub(super) struct NavMesh {
    pub gait: Gait,
    tiles: HashMap<IVec2, Tile, FixedState>,
    /// By slot, each collider as it was last seen.
    seen: Vec<Seen>,
    /// Islands with lower numbers were found before the latest change.
    first_current_island: u64,
    next_island: u64,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    version: u32,
    /// `None` if it is not in the walker's way.
    bounds: Option<Aabb>,
}

/// A point on the mesh, and how far that is from the point that was asked for.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub node: Node,
    pub point: Vec3,
    pub distance: f32,
}

impl NavMesh {
    pub fn new(gait: Gait) -> Self {
        Self {
            gait,
            tiles: HashMap::default(),
            seen: Vec::new(),
            first_current_island: 1,
            next_island: 1,
        }
    }

    /// Drops the tiles in which a collider has come, gone or moved.
    pub fn catch_up(&mut self, level: Level<'_>) {
        self.seen.resize(level.colliders.slots().len(), Seen::default());
        for (slot, (version, proxy)) in level.colliders.slots().enumerate() {
            if self.seen[slot].version != version {
                let obstacle =
                    proxy.filter(|it| self.gait.meets(it) && it.is_part_of_level(level.world));
                let now = Seen { version, bounds: obstacle.map(|it| it.bounds) };
                let before = std::mem::replace(&mut self.seen[slot], now);
                before
                    .bounds
                    .into_iter()
                    .chain(now.bounds)
                    .for_each(|it| self.drop_tiles_around(it));
            }
        }
    }

    fn drop_tiles_around(&mut self, bounds: Aabb) {
        let [first, last] = self.gait.tiles_touched_by(bounds);
        let touched =
            match (last - first + 1).as_i64vec2().element_product() < self.tiles.len() as i64 {
                true => Vec::from_iter(tiles_between(first, last)),
                false => Vec::from_iter(
                    self.tiles.keys().copied().filter(|it| it.clamp(first, last) == *it),
                ),
            };
        for tile in touched {
            if self.tiles.remove(&tile).is_some() {
                self.first_current_island = self.next_island;
                for side in SIDES {
                    self.tiles.entry(tile + side).and_modify(|beside| beside.has_portals = false);
                }
            }
        }
    }

    fn tile(&mut self, at: IVec2, level: Level<'_>) -> &mut Tile {
        self.tiles.entry(at).or_insert_with(|| build(at, &self.gait, level.world, level.colliders))
    }

    /// The ways out of a polygon.
    pub fn portals(&mut self, node: Node, level: Level<'_>) -> &[Portal] {
        if !self.tiles[&node.tile].has_portals {
            self.find_portals(node.tile, level);
        }
        &self.polygon(node).portals
    }

    fn polygon(&self, node: Node) -> &Polygon {
        &self.tiles[&node.tile].polygons[usize::from(node.index)]
    }

    fn find_portals(&mut self, at: IVec2, level: Level<'_>) {
        for index in 0..self.tiles[&at].polygons.len() {
            let node = Node { tile: at, index: index as u16 };
            let mut portals = Vec::new();
            for edge in self.polygon(node).edges.clone() {
                let [right, left] = edge.ends;
                match edge.beyond {
                    Beyond::Wall => {}
                    Beyond::Polygon(index) => {
                        portals.push(Portal { to: Node { tile: at, index }, left, right })
                    }
                    Beyond::Side(side) => {
                        self.tile(at + SIDES[side], level);
                        self.add_portals_across(node, edge, side, &mut portals);
                    }
                }
            }
            self.tile(at, level).polygons[index].portals = portals;
        }
        self.tile(at, level).has_portals = true;
    }

    /// Adds a portal wherever an edge on a tile's side runs along one of the next tile, at about its height.
    fn add_portals_across(&self, node: Node, edge: Edge, side: usize, portals: &mut Vec<Portal>) {
        let at = node.tile + SIDES[side];
        let axis = usize::from(SIDES[side].x != 0);
        let [right, left] = edge.cells.map(|cell| cell[axis]);
        let point_at = |cell: f32| {
            edge.ends[0].lerp(edge.ends[1], (cell - right as f32) / (left - right) as f32)
        };
        for (index, polygon) in (0..).zip(&self.tiles[&at].polygons) {
            for other in polygon.edges.iter().filter(|it| it.beyond == Beyond::Side((side + 2) % 4))
            {
                let [one, two] = other.cells.map(|cell| cell[axis]);
                let shared = [right, left].map(|end| end.clamp(one.min(two), one.max(two)));
                if shared[0] == shared[1] {
                    continue;
                }
                let middle = point_at((shared[0] + shared[1]) as f32 / 2.0).xz();
                let here = self.tiles[&node.tile].height(self.polygon(node), middle);
                let there = self.tiles[&at].height(polygon, middle);
                // Either height may have been taken a cell or two away.
                if (here - there).abs()
                    <= (3.0 * self.gait.climb).min(self.gait.height / 2.0).max(self.gait.climb)
                {
                    let [right, left] = shared.map(|cell| point_at(cell as f32));
                    portals.push(Portal { to: Node { tile: at, index }, left, right });
                }
            }
        }
    }

    /// The nearest point of each polygon that is within the walker's height of `point`, the nearest first.
    /// Being up to that high above the ground counts for little.
    pub fn spots_near(&mut self, point: Vec3, level: Level<'_>) -> Vec<Spot> {
        let reach = self.gait.height.max(2.0 * self.gait.radius).min(self.gait.tile_side());
        let [first, last] = [-reach, reach].map(|offset| self.gait.tile_at(point.xz() + offset));
        let walker_height = self.gait.height;
        let mut spots = Vec::new();
        for at in tiles_between(first, last) {
            let tile = &*self.tile(at, level);
            for (index, polygon) in (0..).zip(&tile.polygons) {
                let flat = polygon.nearest(point.xz());
                let aside = flat.distance(point.xz());
                if aside > reach {
                    continue;
                }
                let ground = tile.height(polygon, flat);
                let above = point.y - ground;
                let apart = (-above).max(above - walker_height).max(0.0) + 0.1 * above.abs();
                let distance = (aside * aside + apart * apart).sqrt();
                if distance <= reach {
                    let point = Vec3::new(flat.x, ground, flat.y);
                    spots.push(Spot { node: Node { tile: at, index }, point, distance });
                }
            }
        }
        spots.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        spots
    }

    /// Whether an earlier search has shown that no way leads from one to the other.
    pub fn are_known_apart(&self, one: Node, other: Node) -> bool {
        let [one, other] = [one, other].map(|node| self.polygon(node).island);
        one != other && one.max(other) >= self.first_current_island
    }

    /// Notes that these polygons are all that can be reached from any of them.
    pub fn mark_island(&mut self, nodes: impl Iterator<Item = Node>) {
        for node in nodes {
            if let Some(tile) = self.tiles.get_mut(&node.tile) {
                tile.polygons[usize::from(node.index)].island = self.next_island;
            }
        }
        self.next_island += 1;
    }

    /// The edges of every polygon that has been built, in an order that is the same in every run.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let mut tiles = Vec::from_iter(&self.tiles);
        tiles.sort_unstable_by_key(|(at, _)| at.to_array());
        let polygons = tiles.into_iter().flat_map(|(_, tile)| &tile.polygons);
        polygons.flat_map(|polygon| &polygon.edges).map(|edge| edge.ends)
    }
}

fn tiles_between(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}
