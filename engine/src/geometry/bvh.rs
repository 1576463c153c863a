//! A bounding volume hierarchy (BVH) over a mesh's triangles, with four children to a node.
//!
//! It is built from the top down by the binned surface area heuristic (SAH) of Wald, "On fast
//! construction of SAH-based bounding volume hierarchies" (2007), and searched four boxes at a
//! time, as in Dammertz, Hanika and Keller, "Shallow bounding volume hierarchies for fast SIMD ray
//! tracing of incoherent rays" (2008).

use std::array;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use glam::Vec3;

use super::aabb::Aabb;

/// Children of a node.
const WIDTH: usize = 4;
/// The most triangles in a leaf.
const LEAF: usize = 4;
/// Bins along the axis of a split.
const BINS: usize = 8;
/// The most triangles that are binned to choose one split. More would hardly change the choice.
const SAMPLES: usize = 128;
/// Deeper nodes are split at the median, which bounds the depth of the recursion for any mesh.
const SAH_DEPTH: u32 = 24;

/// A mesh's BVH, which is built when it is first asked for. A clone is made in order to be deformed, so
/// it starts with a tree to refit.
#[derive(Default)]
pub(crate) struct LazyBvh {
    current: OnceLock<Bvh>,
    /// The BVH from before the vertices moved. Refitting it is quick and allocates nothing.
    outdated: Mutex<Option<Bvh>>,
}

impl LazyBvh {
    /// The BVH of these triangles, which must be the same in every call.
    pub fn get(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> &Bvh {
        self.current.get_or_init(|| {
            let bounds_of = |triangle: u32| {
                let [a, b, c] = triangles[triangle as usize].map(|at| positions[at as usize]);
                Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
            };
            let outdated = self.outdated.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut bvh = outdated.unwrap_or_else(|| Bvh::build(triangles.len(), bounds_of));
            bvh.refit(bounds_of);
            bvh
        })
    }

    /// To be called when the vertices have moved.
    pub fn invalidate(&mut self) {
        if let Some(bvh) = self.current.take() {
            self.outdated = Mutex::new(Some(bvh));
        }
    }
}

impl Clone for LazyBvh {
    fn clone(&self) -> Self {
        let outdated = || self.outdated.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Self {
            current: OnceLock::new(),
            outdated: Mutex::new(self.current.get().cloned().or_else(outdated)),
        }
    }
}

/// A tree of boxes, whose leaves name triangles by their indices in the mesh.
#[derive(Clone)]
pub(crate) struct Bvh {
    /// The root is first, and every node comes before its children.
    nodes: Vec<Node>,
    /// The triangles, leaf by leaf.
    order: Vec<u32>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node {
    /// The least and the greatest corner of each child, laid out so that all are tested at once.
    corners: [[[f32; WIDTH]; 3]; 2],
    children: [Child; WIDTH],
}

#[derive(Clone, Copy)]
enum Child {
    Node(u32),
    /// A run of [`Bvh::order`]. An unused child is a leaf of no triangles.
    Leaf {
        start: u32,
        count: u8,
    },
}

/// A box that moves along a line. With no size, it is a ray.
pub(crate) struct BoxSweep {
    pub origin: Vec3,
    /// Distances are counted in lengths of this vector.
    pub direction: Vec3,
    pub half_size: Vec3,
    pub range: Range<f32>,
}

impl Bvh {
    /// Sorts the triangles into a tree. Its boxes are left for [`Bvh::refit`] to fill in.
    fn build(count: usize, bounds_of: impl Fn(u32) -> Aabb) -> Self {
        let item = |triangle| Item { bounds: bounds_of(triangle), triangle };
        let mut items = Vec::from_iter((0..count as u32).map(item));
        let mut nodes = Vec::with_capacity(count / 6 + 1);
        add_node(&mut nodes, &mut items, 0, 0);
        nodes.shrink_to_fit();
        Self { nodes, order: items.iter().map(|item| item.triangle).collect() }
    }

    /// Fits every box around what is below it.
    fn refit(&mut self, bounds_of: impl Fn(u32) -> Aabb) {
        for index in (0..self.nodes.len()).rev() {
            let boxes = self.nodes[index].children.map(|child| match child {
                Child::Node(node) => self.nodes[node as usize].bounds(),
                Child::Leaf { start, count } => {
                    self.leaf(start, count).map(&bounds_of).fold(Aabb::EMPTY, Aabb::union)
                }
            });
            self.nodes[index].corners = [boxes.map(|it| it.min), boxes.map(|it| it.max)]
                .map(|corners| array::from_fn(|axis| corners.map(|corner| corner[axis])));
        }
    }

    fn leaf(&self, start: u32, count: u8) -> impl Iterator<Item = u32> {
        self.order[start as usize..][..count.into()].iter().copied()
    }

    /// Visits the triangles of each leaf that touches `bounds`.
    pub fn near(&self, bounds: &Aabb, visit: &mut impl FnMut(u32)) {
        self.near_node(0, bounds, visit);
    }

    fn near_node(&self, node: u32, bounds: &Aabb, visit: &mut impl FnMut(u32)) {
        let Node { corners: [min, max], children } = &self.nodes[node as usize];
        let mut touches = [true; WIDTH];
        for axis in 0..3 {
            for (child, touches) in touches.iter_mut().enumerate() {
                *touches &=
                    (min[axis][child] <= bounds.max[axis]) & (max[axis][child] >= bounds.min[axis]);
            }
        }
        for (&child, _) in children.iter().zip(touches).filter(|it| it.1) {
            match child {
                Child::Node(child) => self.near_node(child, bounds, visit),
                Child::Leaf { start, count } => self.leaf(start, count).for_each(&mut *visit),
            }
        }
    }

    /// Visits the triangles of each leaf that `sweep` meets, roughly from near to far. `visit`
    /// returns the distance past which nothing more is wanted.
    pub fn sweep(&self, sweep: &BoxSweep, visit: &mut dyn FnMut(u32) -> f32) {
        let mut far = sweep.range.end;
        self.sweep_node(0, &Slabs::new(sweep), &mut far, visit);
    }

    fn sweep_node(
        &self,
        node: u32,
        slabs: &Slabs,
        far: &mut f32,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        let node = &self.nodes[node as usize];
        let mut entries = slabs.entries(node);
        loop {
            let nearer = |a: usize, b: usize| if entries[b] < entries[a] { b } else { a };
            let nearest = nearer(nearer(0, 1), nearer(2, 3));
            if entries[nearest] > far.min(f32::MAX) {
                return;
            }
            entries[nearest] = f32::INFINITY;
            match node.children[nearest] {
                Child::Node(child) => self.sweep_node(child, slabs, far, visit),
                Child::Leaf { start, count } => {
                    self.leaf(start, count).for_each(|triangle| *far = far.min(visit(triangle)));
                }
            }
        }
    }
}

impl Node {
    fn bounds(&self) -> Aabb {
        let [min, max] = self.corners;
        Aabb {
            min: min.map(|[a, b, c, d]| a.min(b).min(c.min(d))).into(),
            max: max.map(|[a, b, c, d]| a.max(b).max(c.max(d))).into(),
        }
    }
}

/// A sweep made ready for the slab test of Kay and Kajiya, "Ray tracing complex scenes" (1986).
struct Slabs {
    /// For each axis, 0 if boxes are entered on the side of their least corner, and otherwise 1.
    entered_side: [usize; 3],
    /// Where the front and the back of the moving box start.
    front: Vec3,
    back: Vec3,
    inverse_direction: Vec3,
    near: f32,
}

impl Slabs {
    fn new(sweep: &BoxSweep) -> Self {
        let ahead = sweep.half_size.copysign(sweep.direction);
        Self {
            entered_side: sweep.direction.to_array().map(|way| way.is_sign_negative().into()),
            front: sweep.origin + ahead,
            back: sweep.origin - ahead,
            inverse_direction: sweep.direction.recip(),
            near: sweep.range.start,
        }
    }

    /// The distance at which each child is entered, or infinity if it is missed.
    #[inline]
    fn entries(&self, node: &Node) -> [f32; WIDTH] {
        let (mut enter, mut leave) = ([self.near; WIDTH], [f32::INFINITY; WIDTH]);
        for (axis, side) in self.entered_side.into_iter().enumerate() {
            let (entered, left) = (node.corners[side & 1][axis], node.corners[!side & 1][axis]);
            for child in 0..WIDTH {
                let from = (entered[child] - self.front[axis]) * self.inverse_direction[axis];
                let to = (left[child] - self.back[axis]) * self.inverse_direction[axis];
                // Each of these is one SIMD instruction. They ignore the NaN of a ray along a side.
                enter[child] = if from > enter[child] { from } else { enter[child] };
                leave[child] = if to < leave[child] { to } else { leave[child] };
            }
        }
        array::from_fn(|at| if enter[at] <= leave[at] { enter[at] } else { f32::INFINITY })
    }
}

/// A triangle while the tree is being built.
#[derive(Clone, Copy)]
struct Item {
    bounds: Aabb,
    triangle: u32,
}

impl Item {
    #[inline]
    fn center(&self, axis: usize) -> f32 {
        self.bounds.min[axis] * 0.5 + self.bounds.max[axis] * 0.5
    }
}

/// Adds the subtree of `items`, which start at `start` in the order of the leaves.
fn add_node(nodes: &mut Vec<Node>, items: &mut [Item], start: usize, depth: u32) -> u32 {
    let index = nodes.len();
    let unused = Child::Leaf { start: 0, count: 0 };
    nodes.push(Node { corners: Default::default(), children: [unused; WIDTH] });
    let middle = split(items, depth);
    let (before, after) = items.split_at_mut(middle);
    let cuts = [0, split(before, depth), middle, middle + split(after, depth), items.len()];
    for child in 0..WIDTH {
        let (part, start) = (&mut items[cuts[child]..cuts[child + 1]], start + cuts[child]);
        nodes[index].children[child] = match part.len() {
            count @ ..=LEAF => Child::Leaf { start: start as u32, count: count as u8 },
            _ => Child::Node(add_node(nodes, part, start, depth + 1)),
        };
    }
    index as u32
}

/// Sorts `items` into two groups, and returns the size of the first. A leaf's worth stays together.
fn split(items: &mut [Item], depth: u32) -> usize {
    if items.len() <= LEAF {
        return items.len();
    }
    let samples = items.iter().step_by(items.len().div_ceil(SAMPLES));
    let centers = Aabb::around(samples.clone().map(|item| item.bounds.center()));
    let axis = centers.size().max_position();
    if depth < SAH_DEPTH && items.len() > WIDTH * LEAF {
        let plane = cheapest_plane(samples, axis, centers.min[axis]..centers.max[axis]);
        let before = partition(items, |item| item.center(axis) < plane);
        if (1..items.len()).contains(&before) {
            return before;
        }
    }
    // Whole leaves on one side leave the fewest half empty.
    let median = (items.len() / 2).next_multiple_of(LEAF);
    items.select_nth_unstable_by(median, |a, b| a.center(axis).total_cmp(&b.center(axis)));
    median
}

/// Of the planes between bins, the one for which the sum of area times count on each side is least.
fn cheapest_plane<'a>(items: impl Iterator<Item = &'a Item>, axis: usize, span: Range<f32>) -> f32 {
    const NOTHING: (Aabb, f32) = (Aabb::EMPTY, 0.0);
    let merge = |a: (Aabb, f32), b: (Aabb, f32)| (a.0.union(b.0), a.1 + b.1);
    let (mut bins, width) = ([NOTHING; BINS], (span.end - span.start) / BINS as f32);
    for item in items {
        let bin = (((item.center(axis) - span.start) / width) as usize).min(BINS - 1);
        bins[bin] = merge(bins[bin], (item.bounds, 1.0));
    }
    let (mut before, mut after) = (bins, bins);
    for bin in 1..BINS {
        before[bin] = merge(before[bin], before[bin - 1]);
        after[BINS - 1 - bin] = merge(after[BINS - 1 - bin], after[BINS - bin]);
    }
    let cost = |(bounds, count): (Aabb, f32)| bounds.half_area() * count;
    let costs = (1..BINS).map(|bin| (bin, cost(before[bin - 1]) + cost(after[bin])));
    let (bin, _) =
        costs.fold((BINS / 2, f32::MAX), |best, it| if it.1 < best.1 { it } else { best });
    span.start + width * bin as f32
}

/// Moves the items that `is_first` takes to the front, and counts them.
fn partition(items: &mut [Item], is_first: impl Fn(&Item) -> bool) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        // Swapping every item is quicker than a branch that cannot be predicted.
        let belongs = is_first(&items[index]);
        items.swap(count, index);
        count += usize::from(belongs);
    }
    count
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn point(rng: &mut Rng) -> Vec3 {
        Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
    }

    fn soup(positions: &[Vec3]) -> Vec<[u32; 3]> {
        (0..positions.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect()
    }

    fn met(bvh: &Bvh, origin: Vec3, direction: Vec3) -> Vec<u32> {
        let (half_size, range, mut met) = (Vec3::splat(1e-4), 0.0..f32::INFINITY, Vec::new());
        bvh.sweep(&BoxSweep { origin, direction, half_size, range }, &mut |triangle| {
            met.push(triangle);
            f32::INFINITY
        });
        met
    }

    fn depth(bvh: &Bvh, child: Child) -> u32 {
        let Child::Node(node) = child else { return 0 };
        1 + bvh.nodes[node as usize].children.map(|it| depth(bvh, it)).into_iter().max().unwrap()
    }

    #[test]
    fn a_ray_meets_the_triangle_it_is_aimed_at_and_few_others_before_and_after_a_refit() {
        let (rng, mut lazy) = (&mut Rng::with_seed(1), LazyBvh::default());
        let mut positions = Vec::new();
        for center in Vec::from_iter((0..5000).map(|_| point(rng) * 20.0)) {
            positions.extend([(); 3].map(|()| center + point(rng) * 0.1));
        }
        let triangles = soup(&positions);
        for _ in 0..2 {
            let bvh = lazy.get(&positions, &triangles);
            for triangle in (0..5000).step_by(7) {
                let direction = [point(rng), Vec3::X, Vec3::NEG_Y][triangle % 3];
                let met = met(bvh, positions[3 * triangle] - direction * 30.0, direction);
                assert!(met.contains(&(triangle as u32)) && met.len() < 100, "{}", met.len());
            }
            positions.iter_mut().for_each(|at| *at = Vec3::new(at.y + 50.0, at.z, at.x));
            lazy.invalidate();
        }
    }

    #[test]
    fn no_mesh_makes_a_deep_tree_or_loses_a_triangle() {
        let halving = (0..3000).map(|at| Vec3::X * libm::exp2f(120.0 - (at / 3) as f32 / 4.0));
        let huge = [Vec3::MIN, Vec3::MAX, Vec3::ZERO].repeat(1000);
        for positions in [vec![], vec![Vec3::ZERO; 30_000], halving.collect(), huge] {
            let (triangles, lazy) = (soup(&positions), LazyBvh::default());
            let bvh = lazy.get(&positions, &triangles);
            assert!(depth(bvh, Child::Node(0)) <= SAH_DEPTH + 8);
            assert_eq!(met(bvh, Vec3::NEG_X, Vec3::X).len(), triangles.len());
        }
    }
}
