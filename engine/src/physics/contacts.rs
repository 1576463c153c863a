//! Which colliders overlap, and the events when that changes.

use std::mem;

use hecs::Entity;

use super::tree::Tree;
use crate::workers::Workers;

/// Bodies in one job.
const JOB: usize = 256;

/// Two colliders have begun to overlap, or have stopped. The one with the lower entity id is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collision {
    /// They overlap now, and did not before.
    Began(Entity, Entity),
    /// They overlap no longer. Either may have been despawned.
    Ended(Entity, Entity),
}

impl Collision {
    /// The other entity, if this is the beginning of an overlap with `entity`.
    pub fn began_with(self, entity: Entity) -> Option<Entity> {
        let Self::Began(a, b) = self else { return None };
        other(entity, a, b)
    }

    /// The other entity, if this is the end of an overlap with `entity`.
    pub fn ended_with(self, entity: Entity) -> Option<Entity> {
        let Self::Ended(a, b) = self else { return None };
        other(entity, a, b)
    }
}

fn other(entity: Entity, a: Entity, b: Entity) -> Option<Entity> {
    (a == entity).then_some(b).or((b == entity).then_some(a))
}

type Pair = (Entity, Entity);

/// Ids come first. The generations tell apart entities that have had the same one.
fn order(&(a, b): &Pair) -> impl Ord + use<> {
    (a.id(), b.id(), a.to_bits(), b.to_bits())
}

/// The overlapping pairs. Fixed steps and frames each hear of a change once, however they interleave.
#[derive(Default)]
pub(super) struct Contacts {
    /// Sorted by `order`, as are the next two.
    now: Vec<Pair>,
    before: Vec<Pair>,
    at_last_fixed_step: Vec<Pair>,
    found_by_job: Vec<(Vec<Pair>, usize)>,
    since_last_update: Vec<Collision>,
    /// What the running stage is told.
    pub events: Vec<Collision>,
}

impl Contacts {
    pub fn begin_fixed_step(&mut self, tree: &Tree, workers: &Workers) {
        self.detect(tree, workers);
        self.events.clear();
        report_changes(&self.at_last_fixed_step, &self.now, &mut self.events);
        self.at_last_fixed_step.clone_from(&self.now);
    }

    pub fn begin_update(&mut self, tree: &Tree, workers: &Workers) {
        self.detect(tree, workers);
        self.events.clear();
        self.events.append(&mut self.since_last_update);
    }

    /// Finds the pairs that overlap now, and returns how many pairs of bounds that compared.
    fn detect(&mut self, tree: &Tree, workers: &Workers) -> usize {
        self.found_by_job.resize_with(tree.len().div_ceil(JOB), Default::default);
        let find = |(job, (pairs, tests)): (usize, &mut (Vec<Pair>, usize))| {
            for body in (job * JOB..tree.len()).take(JOB).map(|slot| tree.body(slot)) {
                *tests += tree.near(body.bounds(), |other| {
                    if body.entity.id() < other.entity.id() && body.overlaps(other) {
                        pairs.push((body.entity, other.entity));
                    }
                });
            }
        };
        match &mut self.found_by_job[..] {
            [] => {}
            [only] => find((0, only)),
            jobs => workers.for_each(jobs.iter_mut().enumerate(), find),
        }
        mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
        self.found_by_job.iter_mut().for_each(|(pairs, _)| self.now.append(pairs));
        self.now.sort_unstable_by_key(order);
        report_changes(&self.before, &self.now, &mut self.since_last_update);
        self.found_by_job.iter_mut().map(|(_, tests)| mem::take(tests)).sum()
    }
}

/// Ends come before beginnings, so that leaving one zone for the next reads in that order.
fn report_changes(before: &[Pair], now: &[Pair], events: &mut Vec<Collision>) {
    events.extend(missing_from(now, before).map(|&(a, b)| Collision::Ended(a, b)));
    events.extend(missing_from(before, now).map(|&(a, b)| Collision::Began(a, b)));
}

fn missing_from<'a>(sorted: &'a [Pair], pairs: &'a [Pair]) -> impl Iterator<Item = &'a Pair> {
    pairs.iter().filter(|pair| sorted.binary_search_by_key(&order(pair), order).is_err())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use glam::Vec3;
    use hecs::World;

    use super::super::body::Body;
    use super::super::collider::Collider;
    use super::*;
    use crate::scene::Transform;

    /// Turned boxes and spheres scattered through `extent`, over a floor that spans it.
    fn crowd(count: usize, extent: Vec3, rng: &mut Rng) -> Vec<Body> {
        let mut world = World::new();
        let floor = (Collider::cube(), Transform::IDENTITY.with_scale(extent.with_y(0.1) * 2.0));
        let scattered = (1..count).map(|_| {
            let place = Transform::from_position(Vec3::from([(); 3].map(|()| rng.f32())) * extent);
            let collider = if rng.bool() { Collider::cube() } else { Collider::sphere(0.6) };
            (collider, place.with_yaw_pitch_roll(rng.f32() * 6.0, rng.f32() * 6.0, 0.0))
        });
        let body = |(collider, place): (_, Transform)| {
            Body::new(world.spawn(()), &collider, &place.affine())
        };
        scattered.chain([floor]).filter_map(body).collect()
    }

    fn detected(bodies: &[Body], tree: &mut Tree) -> (Vec<Pair>, usize) {
        tree.rebuild(bodies.iter().copied());
        let mut contacts = Contacts::default();
        let tests = contacts.detect(tree, &Workers::new(Some(3), Default::default()).unwrap());
        (contacts.now, tests)
    }

    #[test]
    fn the_tree_finds_the_pairs_that_trying_all_does() {
        let (rng, tree) = (&mut Rng::with_seed(1), &mut Tree::default());
        let bodies = crowd(600, Vec3::splat(12.0), rng);
        for bodies in [&bodies[..], &bodies[..], &bodies[..300], &bodies[200..]] {
            let all = bodies.iter().enumerate().flat_map(|(at, a)| {
                bodies[at + 1..].iter().filter(|b| a.overlaps(b)).map(|b| (a.entity, b.entity))
            });
            let all = Vec::from_iter(all);
            assert!(all.len() > 50);
            assert_eq!(detected(bodies, tree).0, all);
        }
    }

    #[test]
    fn ten_times_the_moving_colliders_need_about_ten_times_the_tests() {
        let (rng, tree) = (&mut Rng::with_seed(2), &mut Tree::default());
        // A cloud, a crowd on the ground and a queue, each as dense at both sizes.
        for spread in [Vec3::splat(1.0 / 3.0), Vec3::new(0.5, 0.0, 0.5), Vec3::Z] {
            let [few, many] = [1000, 10_000].map(|count| {
                let extent = spread.map(|power| 2.0 * libm::powf(count as f32, power));
                let mut bodies = crowd(count, extent, rng);
                detected(&bodies, tree);
                bodies.iter_mut().for_each(|body| body.center.z += rng.f32());
                detected(&bodies, tree).1
            });
            assert!(many < 15 * few && many < 100 * 10_000, "{spread}: {few}, then {many}");
        }
    }
}
