//! The live particles of one emitter.
//!
//! A particle's path is a formula of its birth, so a frame moves none of them. When the formula changes, or
//! the dead take up too much room, each path is begun afresh from where its particle now is.

use std::collections::VecDeque;

use glam::Vec3;

use crate::geometry::Aabb;
use crate::limits;
use crate::raster::ParticleGroup;
use crate::simd::LANES;

/// What bends the paths.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Forces {
    pub gravity: Vec3,
    pub drag: f32,
}

impl Forces {
    /// Unlike the numbers, the bits of a NaN equal themselves.
    fn bits(self) -> [u32; 4] {
        self.gravity.extend(self.drag).to_array().map(f32::to_bits)
    }

    /// Where a particle that has started as `from` is after some seconds.
    fn carry(self, from: Particle, seconds: f32) -> Particle {
        let (time, drag) = (f64::from(seconds), f64::from(self.drag));
        // How far a speed of 1 and an acceleration of 1 take it, and what is left of that speed.
        let mut carried = time;
        let mut fallen = time * time / 2.0;
        let mut left = 1.0;
        if drag * time > 1e-6 {
            carried = -libm::expm1(-drag * time) / drag;
            fallen = (time - carried) / drag;
            left = 1.0 - carried * drag;
        }
        Particle {
            position: from.position + from.velocity * carried as f32 + self.gravity * fallen as f32,
            velocity: from.velocity * left as f32 + self.gravity * carried as f32,
            lifetime: from.lifetime,
            spent: from.spent + seconds / from.lifetime,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    pub lifetime: f32,
    /// The part of its life that is behind it.
    pub spent: f32,
}

/// From the oldest to the youngest.
#[derive(Clone, Debug, Default)]
pub(super) struct Particles {
    pub groups: VecDeque<ParticleGroup>,
    /// The lanes of the last group that are still free.
    free: usize,
    pub clock: f64,
    /// Those that the paths were begun under.
    pub forces: Forces,
    /// The number of groups at which the dead are next counted.
    next_count: usize,
    /// Around the paths of the older particles and of the newer, before gravity. The two change places
    /// when the older have all died.
    paths: [Option<Aabb>; 2],
    last_deaths: [f64; 2],
    longest_life: f32,
}

impl Particles {
    pub fn count_alive(&self) -> usize {
        self.groups.iter().map(|group| group.count_alive(self.clock)).sum()
    }

    /// Lets `seconds` pass under these forces.
    pub fn age(&mut self, seconds: f32, forces: Forces) {
        if forces.bits() != self.forces.bits() {
            self.begin_afresh();
            self.forces = forces;
        }
        self.clock += f64::from(seconds);
        while self.groups.front().is_some_and(|group| group.count_alive(self.clock) == 0) {
            self.groups.pop_front();
        }
        if self.groups.is_empty() {
            self.free = 0;
        }
        if self.clock > self.last_deaths[0] {
            self.paths = [self.paths[1], None];
            self.last_deaths = [self.last_deaths[1], 0.0];
        }
    }

    /// Makes room for `wanted` more if it can, and returns for how many there is room.
    pub fn make_room(&mut self, wanted: usize) -> usize {
        /// Fewer groups than this are not worth packing.
        const FEW_GROUPS: usize = 64;
        let is_full = wanted > self.room();
        if is_full || self.groups.len() > self.next_count.max(FEW_GROUPS) {
            // The dead are dropped from the front only, so one that lives long holds all later ones back.
            let slots = self.groups.len() * LANES - self.free;
            let dead = slots - self.count_alive();
            if dead > slots / if is_full { 16 } else { 2 } {
                self.begin_afresh();
            }
            self.next_count = 2 * self.groups.len();
        }
        self.room()
    }

    fn room(&self) -> usize {
        limits::PARTICLES as usize + self.free - self.groups.len() * LANES
    }

    /// Adds a particle that was in this state at the time `birth`.
    pub fn push(&mut self, particle: Particle, birth: f64) {
        let Particle { position, velocity, lifetime, spent } = particle;
        if self.free == 0 {
            self.groups.push_back(ParticleGroup::empty(birth));
            self.free = LANES;
        }
        if let Some(group) = self.groups.back_mut() {
            group.set(LANES - self.free, position, velocity, birth, lifetime);
            group.spent[LANES - self.free] = spent;
        }
        self.free -= 1;
        let remaining = lifetime * (1.0 - spent);
        let path = Aabb::around([position, position + velocity * remaining]);
        self.paths[1] = Some(self.paths[1].map_or(path, |paths| paths.union(path)));
        self.last_deaths[1] = self.last_deaths[1].max(birth + f64::from(remaining));
        self.longest_life = self.longest_life.max(remaining);
    }

    /// Packs the living together, each as it is now.
    fn begin_afresh(&mut self) {
        self.free = 0;
        self.paths = [None; 2];
        self.last_deaths = [0.0; 2];
        self.longest_life = 0.0;
        // The queue goes round once, so that no memory is taken.
        for _ in 0..self.groups.len() {
            let Some(group) = self.groups.pop_front() else { break };
            for lane in 0..LANES {
                let age = ((self.clock - group.start) as f32 - group.birth[lane]).max(0.0);
                if age * group.aging[lane] + group.spent[lane] < 1.0 {
                    let born = Particle {
                        position: group.position.map(|axis| axis[lane]).into(),
                        velocity: group.velocity.map(|axis| axis[lane]).into(),
                        lifetime: 1.0 / group.aging[lane],
                        spent: group.spent[lane],
                    };
                    self.push(self.forces.carry(born, age), self.clock);
                }
            }
        }
    }

    /// A box around the centre of every live particle, if there is one.
    pub fn bounds(&self) -> Option<Aabb> {
        let paths = self.paths.iter().flatten().copied().reduce(Aabb::union);
        let fall = self.forces.gravity * (self.longest_life * self.longest_life / 2.0);
        paths.filter(|_| !self.groups.is_empty()).map(|paths| paths.swept(fall))
    }
}
