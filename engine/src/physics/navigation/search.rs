//! Finding a corridor of polygons by A*, after Hart, Nilsson and Raphael (1968).

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};

use foldhash::fast::FixedState;
use glam::{IVec2, Vec3, Vec3Swizzles};

use super::mesh::{Level, NavMesh, Spot};
use super::tile::{Node, Portal};
use crate::error::warn_once;
use crate::limits;

/// A search that has looked at this many polygons begins to suspect that the goal is shut in.
const PATIENCE: usize = 32;

/// The best way into a polygon so far.
struct Arrival {
    node: Node,
    /// An index into the list of arrivals, and the portal that leads from there.
    from: Option<(usize, Portal)>,
    point: Vec3,
    length: f32,
    is_settled: bool,
}

/// The memory of a search, which is kept for the next.
#[derive(Default)]
pub(super) struct Search {
    arrivals: Vec<Arrival>,
    indices: HashMap<Node, usize, FixedState>,
    /// The bits of each estimate of the whole way, which sort as it does, and an index into `arrivals`.
    open: BinaryHeap<Reverse<(u32, usize)>>,
    tiles: HashSet<IVec2, FixedState>,
    flood: Flood,
}

impl Search {
    /// The portals between the two spots, in order, if there is a way.
    pub fn corridor(
        &mut self,
        mesh: &mut NavMesh,
        level: Level<'_>,
        start: Spot,
        goal: Spot,
    ) -> Option<Vec<Portal>> {
        if mesh.are_known_apart(start.node, goal.node) {
            return None;
        }
        self.arrivals.clear();
        self.indices.clear();
        self.open.clear();
        self.tiles.clear();
        self.flood.start_at(goal.node);
        self.offer(
            Arrival {
                node: start.node,
                from: None,
                point: start.point,
                length: 0.0,
                is_settled: false,
            },
            goal,
        );

        let mut settled = 0;
        while let Some(Reverse((_, index))) = self.open.pop() {
            if std::mem::replace(&mut self.arrivals[index].is_settled, true) {
                continue;
            }
            let Arrival { node, point, length, .. } = self.arrivals[index];
            if node == goal.node {
                return Some(self.portals_to(index));
            }
            self.tiles.insert(node.tile);
            if self.tiles.len() as u64 > limits::PATH_TILES {
                warn_once!(
                    "a search for a path was given up; the limit is {} tiles",
                    limits::PATH_TILES
                );
                return None;
            }
            for &portal in mesh.portals(node, level) {
                let entry = crossing(portal, point, goal.point);
                let length = length + point.distance(entry);
                let from = Some((index, portal));
                self.offer(
                    Arrival { node: portal.to, from, point: entry, length, is_settled: false },
                    goal,
                );
            }
            settled += 1;
            if settled > PATIENCE && self.flood.finds_itself_shut_in(mesh, level, &self.indices) {
                return None;
            }
        }
        mesh.mark_island(self.arrivals.iter().map(|arrival| arrival.node));
        None
    }

    fn offer(&mut self, arrival: Arrival, goal: Spot) {
        let estimate = |it: &Arrival| it.length + it.point.distance(goal.point);
        let key = estimate(&arrival).to_bits();
        let index = match self.indices.entry(arrival.node) {
            Entry::Occupied(known) => {
                let earlier = &mut self.arrivals[*known.get()];
                if earlier.is_settled || estimate(earlier) <= estimate(&arrival) {
                    return;
                }
                *earlier = arrival;
                *known.get()
            }
            Entry::Vacant(entry) => {
                self.arrivals.push(arrival);
                *entry.insert(self.arrivals.len() - 1)
            }
        };
        self.open.push(Reverse((key, index)));
    }

    fn portals_to(&self, index: usize) -> Vec<Portal> {
        let steps =
            std::iter::successors(self.arrivals[index].from, |&(from, _)| self.arrivals[from].from);
        let mut portals = Vec::from_iter(steps.map(|(_, portal)| portal));
        portals.reverse();
        portals
    }
}

/// The point of a portal through which the way from `from` to `to` is shortest.
fn crossing(portal: Portal, from: Vec3, to: Vec3) -> Vec3 {
    let along = (portal.left - portal.right).xz();
    let [from, to] = [from, to].map(|point| (point - portal.right).xz());
    // Mirroring a point in the portal's line changes no length, so only how far each is from it counts.
    let [before, after] = [from, to].map(|point| along.perp_dot(point).abs());
    let on_line = from.lerp(to, if before > 0.0 { before / (before + after) } else { 0.0 });
    let fraction = on_line.dot(along) / along.length_squared();
    portal.right.lerp(portal.left, if fraction > 0.0 { fraction.min(1.0) } else { 0.0 })
}

/// A breadth-first search from the goal. Without it, a goal in a locked room would have the whole world
/// searched, and built.
#[derive(Default)]
struct Flood {
    reached: HashSet<Node, FixedState>,
    /// It is empty once the two searches have met.
    frontier: VecDeque<Node>,
}

impl Flood {
    fn start_at(&mut self, goal: Node) {
        self.reached.clear();
        self.frontier.clear();
        self.reached.insert(goal);
        self.frontier.push_back(goal);
    }

    /// Takes one step.
    fn finds_itself_shut_in(
        &mut self,
        mesh: &mut NavMesh,
        level: Level<'_>,
        from_start: &HashMap<Node, usize, FixedState>,
    ) -> bool {
        let Some(node) = self.frontier.pop_front() else { return false };
        if from_start.contains_key(&node) {
            self.frontier.clear();
            return false;
        }
        let onward = mesh.portals(node, level).iter().map(|portal| portal.to);
        self.frontier.extend(onward.filter(|&next| self.reached.insert(next)));
        if self.frontier.is_empty() {
            mesh.mark_island(self.reached.iter().copied());
        }
        self.frontier.is_empty()
    }
}
