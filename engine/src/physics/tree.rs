//! A bounding volume hierarchy of bodies, which keeps queries from looking at all of them.

use glam::Vec3;

use super::body::Body;
use super::ray::{Hit, Ray, nearer, through_box};
use crate::geometry::Aabb;

#[derive(Clone, Copy)]
struct Node {
    body: Body,
    own_bounds: Aabb,
    /// Around this body and all below it.
    all_bounds: Aabb,
}

/// A balanced tree with no links: the middle of a slice is its root, and the halves its branches.
#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// By entity id, an index into `nodes`. It may be stale, so the entity there is compared.
    slots: Vec<u32>,
    /// The bodies as they were given, to tell that nothing has moved.
    given: Vec<Body>,
}

impl Tree {
    pub fn rebuild(&mut self, bodies: impl Iterator<Item = Body>) {
        let (mut count, mut is_same) = (0, true);
        for body in bodies {
            if self.given.get(count) != Some(&body) {
                self.given.truncate(count);
                self.given.push(body);
                is_same = false;
            }
            count += 1;
        }
        self.given.truncate(count);
        if is_same && count == self.nodes.len() {
            return;
        }
        self.nodes.clear();
        self.nodes.extend(self.given.iter().map(|&body| {
            let bounds = body.bounds();
            Node { body, own_bounds: bounds, all_bounds: bounds }
        }));
        split(&mut self.nodes);
        for (slot, node) in self.nodes.iter().enumerate() {
            let id = node.body.entity.id() as usize;
            self.slots.resize(self.slots.len().max(id + 1), 0);
            self.slots[id] = slot as u32;
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn body(&self, slot: usize) -> &Body {
        &self.nodes[slot].body
    }

    /// Moves one body, if it is in the tree, and grows the bounds above it.
    pub fn replace(&mut self, body: Body) {
        let slot = self.slots.get(body.entity.id() as usize).map_or(usize::MAX, |&at| at as usize);
        let node = self.nodes.get_mut(slot).filter(|node| node.body.entity == body.entity);
        let Some(node) = node else { return };
        let bounds = body.bounds();
        (node.body, node.own_bounds) = (body, bounds);
        self.given.clear();
        let mut branch = 0..self.nodes.len();
        while branch.contains(&slot) {
            let root = branch.start + branch.len() / 2;
            self.nodes[root].all_bounds = self.nodes[root].all_bounds.union(bounds);
            branch = if slot < root { branch.start..root } else { root + 1..branch.end };
        }
    }

    /// Visits each body whose bounds touch `bounds`, and returns how many nodes it looked at.
    pub fn near(&self, bounds: Aabb, mut visit: impl FnMut(&Body)) -> usize {
        let touches =
            |other: &Aabb| (bounds.min.cmple(other.max) & other.min.cmple(bounds.max)).all();
        search(&self.nodes, &touches, &mut visit)
    }

    /// The first body that `ray` enters, among those that `accept` takes.
    pub fn cast(&self, ray: &Ray, accept: impl Fn(&Body) -> bool) -> Option<Hit> {
        let is_crossed = |bounds: &Aabb| {
            // Wider than rounding can move a surface, so that the tree's shape changes no result.
            let slack = (bounds.min.abs().max(bounds.max.abs()) + ray.origin.abs()) * 1e-5;
            through_box((ray.origin, ray.direction), (bounds.min - slack, bounds.max + slack))
                .is_some_and(|(enter, leave, _)| enter <= ray.far && leave >= ray.near)
        };
        let mut first = None;
        search(&self.nodes, &is_crossed, &mut |body| {
            first = nearer(first, body.cast(ray).filter(|_| accept(body)));
        });
        first
    }
}

/// Halves `nodes` across the axis that they are most spread along, and returns their bounds.
fn split(nodes: &mut [Node]) -> Aabb {
    if nodes.is_empty() {
        return Aabb::EMPTY;
    }
    let centers = Aabb::around(nodes.iter().map(|node| node.body.center));
    let axis = Vec3::max_position(centers.size());
    let (before, root, after) = nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| {
        a.body.center[axis].total_cmp(&b.body.center[axis])
    });
    root.all_bounds = root.own_bounds.union(split(before)).union(split(after));
    root.all_bounds
}

fn search(nodes: &[Node], test: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(&Body)) -> usize {
    let (before, [root, after @ ..]) = nodes.split_at(nodes.len() / 2) else { return 0 };
    if !test(&root.all_bounds) {
        return 1;
    }
    if test(&root.own_bounds) {
        visit(&root.body);
    }
    1 + search(before, test, visit) + search(after, test, visit)
}
