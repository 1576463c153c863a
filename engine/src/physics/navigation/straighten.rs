//! Pulling a path tight in its corridor, by the funnel algorithm of Lee and Preparata (1984).

use std::collections::HashSet;

use foldhash::fast::FixedState;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::mesh::{Level, NavMesh, Spot};
use super::tile::{Node, Portal};

/// A point of a path, and a polygon that it is in or on.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec3,
    node: Node,
}

/// The corners from `start` to `goal`, with both of those.
pub(super) fn straighten(
    mesh: &mut NavMesh,
    level: Level<'_>,
    start: Spot,
    goal: Spot,
    mut corridor: Vec<Portal>,
) -> Vec<Vec3> {
    corridor.push(Portal { to: goal.node, left: goal.point, right: goal.point });
    let corners = funnel(Corner { point: start.point, node: start.node }, &corridor);

    // The corridor is not always the best one, and then the path bends where nothing is in its way.
    let mut sight = Sight::default();
    let mut kept = vec![corners[0]];
    for pair in corners[1..].windows(2) {
        if !sight.is_clear(mesh, level, kept[kept.len() - 1], pair[1]) {
            kept.push(pair[0]);
        }
    }
    kept.iter().map(|corner| corner.point).chain([goal.point]).collect()
}

/// The last portal is the goal, with both ends in one point.
fn funnel(start: Corner, portals: &[Portal]) -> Vec<Corner> {
    let mut corners = vec![start];
    let mut first = 0;
    while first < portals.len() {
        let apex = corners[corners.len() - 1].point.xz();
        let (index, point) = next_corner(apex, &portals[first..]);
        corners.push(Corner { point, node: portals[first + index].to });
        first += index + 1;
    }
    corners
}

/// Narrows the angle in which the portals can be seen from `apex`, until one side would cross the other.
/// The path bends round the end that made that other side.
fn next_corner(apex: Vec2, portals: &[Portal]) -> (usize, Vec3) {
    let way = |point: Vec3| point.xz() - apex;
    let mut left = 0;
    let mut right = 0;
    for (index, portal) in portals.iter().enumerate().skip(1) {
        if way(portals[right].right).perp_dot(way(portal.right)) >= 0.0 {
            if way(portals[left].left).perp_dot(way(portal.right)) > 0.0 {
                return (left, portals[left].left);
            }
            right = index;
        }
        if way(portals[left].left).perp_dot(way(portal.left)) <= 0.0 {
            if way(portals[right].right).perp_dot(way(portal.left)) < 0.0 {
                return (right, portals[right].right);
            }
            left = index;
        }
    }
    (portals.len() - 1, portals[portals.len() - 1].left)
}

#[derive(Default)]
struct Sight {
    reached: HashSet<Node, FixedState>,
    waiting: Vec<Node>,
}

impl Sight {
    /// Whether a straight line stays on the mesh: portals that it touches lead from one end to the other.
    fn is_clear(&mut self, mesh: &mut NavMesh, level: Level<'_>, from: Corner, to: Corner) -> bool {
        let slack = mesh.gait.cell() / 100.0;
        self.reached.clear();
        self.waiting.clear();
        self.waiting.push(from.node);
        while let Some(node) = self.waiting.pop() {
            if node == to.node {
                return true;
            }
            for portal in mesh.portals(node, level) {
                let line = [from.point.xz(), to.point.xz()];
                let ends = [portal.left.xz(), portal.right.xz()];
                if straddles(line, ends, slack)
                    && straddles(ends, line, slack)
                    && overlap(line, ends, slack)
                    && self.reached.insert(portal.to)
                {
                    self.waiting.push(portal.to);
                }
            }
        }
        false
    }
}

/// Whether two points are not both on one side of a line.
fn straddles([from, to]: [Vec2; 2], points: [Vec2; 2], slack: f32) -> bool {
    let along = (to - from).normalize_or_zero();
    let [one, other] = points.map(|point| along.perp_dot(point - from));
    one.min(other) <= slack && one.max(other) >= -slack
}

/// Whether the boxes around two segments meet, which settles it for segments on one line.
fn overlap([a, b]: [Vec2; 2], [c, d]: [Vec2; 2], slack: f32) -> bool {
    (a.min(b) - slack).cmple(c.max(d)).all() && (c.min(d) - slack).cmple(a.max(b)).all()
}
