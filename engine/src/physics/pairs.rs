//! Which colliders overlap.
//!
//! The pairs are kept from one search to the next, and only colliders that have changed go through
//! the broad and the narrow phase. This use of temporal coherence is that of Cohen, Lin, Manocha
//! and Ponamgi, "I-COLLIDE" (1995).
//!
//! Colliders in one spot all touch each other, which takes time and memory for every pair of them. So one
//! that has moved into a *crowd* keeps the overlaps that it had, and begins only a few more.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hecs::Entity;

use super::collider_set::ColliderSet;
use super::proxy::Proxy;
use crate::error::warn_once;
use crate::limits;
use crate::workers::Workers;

/// Changed colliders in one job.
const JOB: usize = 256;
/// However many colliders move at once, this many neighbours are no crowd.
const SMALLEST_CROWD: u64 = 64;
/// A collider in a crowd begins no overlap while it has this many.
const PARTNERS_IN_A_CROWD: usize = 32;

/// Two entities. Pairs sort by id, and then by generation.
pub(super) type Pair = (Entity, Entity);

#[derive(Default)]
pub(super) struct Pairs {
    /// Each overlapping pair both ways round, and sorted, so that an entity's partners are a run.
    pub overlapping: Vec<Pair>,
    /// The pairs that began or ceased to overlap in the last search: lower id first, and sorted.
    pub toggled: Vec<Pair>,
    /// Where rigid bodies touch something, kept like `overlapping`. They count as overlapping it.
    contacts: Vec<Pair>,
    /// The changed colliders that are in a crowd, sorted.
    crowded: Vec<Entity>,
    jobs: Vec<Job>,
    both_ways: Vec<Pair>,
    scratch: Vec<Pair>,
}

#[derive(Default)]
struct Job {
    partners: Vec<Entity>,
    toggled: Vec<Pair>,
    crowded: Vec<Entity>,
}

/// What the jobs of one search share.
#[derive(Clone, Copy)]
struct Search<'a> {
    set: &'a ColliderSet,
    overlapping: &'a [Pair],
    contacts: &'a [Pair],
    /// More neighbours than this are a crowd.
    most_neighbours: u64,
    crowded: &'a [Entity],
}

impl Pairs {
    /// Looks again at the colliders that have changed.
    pub fn search(&mut self, colliders: &mut ColliderSet, workers: &Workers) {
        colliders.sort_changes();
        let batches = || colliders.changed().chunks(JOB);
        self.jobs.resize_with(self.jobs.len().max(batches().len()), Job::default);
        let jobs = &mut self.jobs[..batches().len()];
        let share = limits::COLLIDER_PAIRS / colliders.changed().len().max(1) as u64;
        let search = Search {
            set: colliders,
            overlapping: &self.overlapping,
            contacts: &self.contacts,
            most_neighbours: share.clamp(SMALLEST_CROWD, limits::COLLIDER_NEIGHBOURS),
            crowded: &[],
        };
        // There is nearly never a crowd, so the first try does not look for one beforehand.
        if !search.run(jobs, workers) {
            warn_once!(
                "too many colliders in one spot, so some of their overlaps are left out; the limit is {}",
                search.most_neighbours
            );
            workers.for_each(jobs.iter_mut().zip(batches()), |(job, batch)| {
                job.crowded.clear();
                job.crowded.extend(batch.iter().filter(|&&entity| search.is_in_a_crowd(entity)));
            });
            self.crowded.clear();
            jobs.iter().for_each(|job| self.crowded.extend(&job.crowded));
            Search { crowded: &self.crowded, ..search }.run(jobs, workers);
        }
        self.toggled.clear();
        jobs.iter().for_each(|job| self.toggled.extend(&job.toggled));
        self.toggled.sort_unstable();
        self.apply_toggled();
        colliders.forget_changes();
    }

    /// Replaces the contacts, and has the next search look at those that came or went.
    #[cfg(feature = "rigid-bodies")]
    pub fn set_contacts(&mut self, contacts: &[Pair], colliders: &mut ColliderSet) {
        toggle(&mut self.contacts, contacts, &mut self.scratch);
        self.contacts.drain(..).for_each(|(entity, _)| colliders.touch(entity));
        self.contacts.extend_from_slice(contacts);
    }

    /// Ends every overlap.
    pub fn clear(&mut self) {
        self.contacts.clear();
        self.toggled.clear();
        self.toggled.extend(self.overlapping.drain(..).filter(|(a, b)| a < b));
    }

    fn apply_toggled(&mut self) {
        self.both_ways.clear();
        self.both_ways.extend(self.toggled.iter().flat_map(|&(a, b)| [(a, b), (b, a)]));
        self.both_ways.sort_unstable();
        toggle(&mut self.overlapping, &self.both_ways, &mut self.scratch);
    }
}

impl Search<'_> {
    /// Finds the pairs that have toggled. It gives up, and returns false, at a crowd that it does not know of.
    fn run(&self, jobs: &mut [Job], workers: &Workers) -> bool {
        let has_met_crowd = AtomicBool::new(false);
        workers.for_each(jobs.iter_mut().zip(self.set.changed().chunks(JOB)), |(job, batch)| {
            job.toggled.clear();
            for &entity in batch.iter().take_while(|_| !has_met_crowd.load(Relaxed)) {
                if !self.compare(entity, job) {
                    has_met_crowd.store(true, Relaxed);
                }
            }
        });
        !has_met_crowd.into_inner()
    }

    /// Visits the colliders whose bounds touch those of `proxy`, and returns false if it has stopped because
    /// they are a crowd. Much smaller ones do not count, such as all the things that stand on a floor.
    fn visit_neighbours(&self, proxy: &Proxy, mut visit: impl FnMut(&Proxy)) -> bool {
        let least_size = proxy.bounds.size().max_element() / 2.0;
        let count = Cell::new(0);
        let is_room = || count.get() <= self.most_neighbours;
        self.set.search(
            |bounds| is_room() && proxy.bounds.touches(bounds),
            |other| {
                if other.entity != proxy.entity {
                    count.set(
                        count.get() + u64::from(other.bounds.size().max_element() >= least_size),
                    );
                    visit(other);
                }
            },
        );
        is_room()
    }

    fn is_in_a_crowd(&self, entity: Entity) -> bool {
        self.set.get(entity).is_some_and(|proxy| !self.visit_neighbours(proxy, |_| {}))
    }

    /// Notes how the partners of `entity` have changed. Returns false at a crowd that is not known.
    fn compare(&self, entity: Entity, job: &mut Job) -> bool {
        let Self { set, overlapping, contacts, crowded, .. } = *self;
        let is_crowded = |entity| crowded.binary_search(&entity).is_ok();
        let is_in_crowd = is_crowded(entity);
        // Of two colliders that have both changed, one sees to their pair: the one that is in no crowd, or
        // else the one with the lower id.
        let is_ours =
            |other| !set.has_changed(other) || (is_in_crowd, entity) < (is_crowded(other), other);
        let before = pairs_of(entity, overlapping);
        let was_partner = |other| before.binary_search(&(entity, other)).is_ok();

        job.partners.clear();
        if let Some(proxy) = set.get(entity) {
            let touched = pairs_of(entity, contacts);
            let partners = touched.iter().map(|pair| pair.1);
            job.partners.extend(partners.filter(|&it| is_ours(it) && set.get(it).is_some()));
            let is_partner = |other: &Proxy| {
                // In one order always, so that rounding cannot depend on which of them moved.
                let [a, b] = if entity < other.entity { [proxy, other] } else { [other, proxy] };
                is_ours(other.entity)
                    && touched.binary_search(&(entity, other.entity)).is_err()
                    && a.overlaps(b)
            };
            if is_in_crowd {
                let earlier = before.iter().filter_map(|pair| set.get(pair.1));
                job.partners
                    .extend(earlier.filter(|other| is_partner(other)).map(|other| other.entity));
                let mut room = PARTNERS_IN_A_CROWD.saturating_sub(before.len());
                if room > 0 {
                    self.visit_neighbours(proxy, |other| {
                        if room > 0 && !was_partner(other.entity) && is_partner(other) {
                            job.partners.push(other.entity);
                            room -= 1;
                        }
                    });
                }
            } else if !self.visit_neighbours(proxy, |other| {
                job.partners.extend(is_partner(other).then_some(other.entity));
            }) {
                return false;
            }
        }
        job.partners.sort_unstable();

        let began = job.partners.iter().copied().filter(|&other| !was_partner(other));
        let ended = before.iter().map(|pair| pair.1);
        let ended = ended.filter(|&it| job.partners.binary_search(&it).is_err() && is_ours(it));
        job.toggled.extend(began.chain(ended).map(|it| (entity.min(it), entity.max(it))));
        true
    }
}

/// The run of `sorted` that has `entity` first.
fn pairs_of(entity: Entity, sorted: &[Pair]) -> &[Pair] {
    let rest = &sorted[sorted.partition_point(|pair| pair.0 < entity)..];
    &rest[..rest.iter().take_while(|pair| pair.0 == entity).count()]
}

/// Removes from `sorted` each of the sorted `changes` that it has, and adds each that it lacks.
pub(super) fn toggle(sorted: &mut Vec<Pair>, changes: &[Pair], scratch: &mut Vec<Pair>) {
    if changes.is_empty() {
        return;
    }
    scratch.clear();
    let mut rest = &sorted[..];
    for change in changes {
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|pair| pair < change));
        scratch.extend_from_slice(before);
        match rest {
            [first, after @ ..] if first == change => rest = after,
            _ => scratch.push(*change),
        }
    }
    scratch.extend_from_slice(rest);
    mem::swap(sorted, scratch);
    // The two take turns, so each is given the room that the other has needed.
    scratch.reserve_exact(sorted.capacity().saturating_sub(scratch.len()));
}
