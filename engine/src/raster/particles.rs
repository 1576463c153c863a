//! Particles, as the pipeline takes them: Reeves, "Particle Systems" (1983).
//!
//! A particle's path has a closed form, so only its birth is stored and no frame has to move it.

use glam::{UVec2, Vec3, Vec4};

use crate::limits;
use crate::simd::*;
use crate::texture::Texture;

/// Eight particles as they were born. An unused lane has an infinite `aging`.
#[derive(Clone, Copy, Debug)]
pub struct ParticleGroup {
    pub position: [[f32; LANES]; 3],
    pub velocity: [[f32; LANES]; 3],
    /// When each was born, in seconds after `start`.
    pub birth: [f32; LANES],
    /// One over each one's lifetime.
    pub aging: [f32; LANES],
    /// The part of its life that each had behind it then. It is 0 unless its path has been begun afresh.
    pub spent: [f32; LANES],
    /// On its emitter's clock.
    pub start: f64,
}

/// Values that are spread evenly over a particle's life.
#[derive(Clone, Copy)]
pub struct Keys {
    values: [f32; limits::PARTICLE_KEYS as usize],
    last: usize,
}

impl Keys {
    /// With no values, it is 1 throughout.
    pub fn new(given: impl Iterator<Item = f32>) -> Self {
        let mut keys = Self { values: [1.0; _], last: 0 };
        for (number, value) in given.take(keys.values.len()).enumerate() {
            keys.values[number] = value;
            keys.last = number;
        }
        keys
    }

    pub fn values(&self) -> &[f32] {
        &self.values[..=self.last]
    }

    /// The values at these fractions of a life.
    #[inline(always)]
    pub fn at<S: Simd>(&self, life: F32s<S>) -> F32s<S> {
        let values = F32s::load_array(life.simd, self.values);
        let position = life.saturate() * self.last as f32;
        let key: I32s<S> = position.to_int();
        let [from, to] = each!(k in 2 => permute(values, (key + k as i32).min(self.last as i32)));
        from + (to - from) * (position - key.to_float::<F32s<S>>())
    }
}

/// What the particles of one emitter share.
#[derive(Clone, Copy)]
pub struct ParticleLook<'a> {
    /// The emitter's clock.
    pub now: f64,
    pub gravity: Vec3,
    /// The fraction of its speed that a particle loses each second, as a rate.
    pub drag: f32,
    pub size: Keys,
    pub color: [Keys; 4],
    pub tint: Vec4,
    pub is_additive: bool,
    /// The distance over which it fades in front of a surface.
    pub softness: f32,
    /// Without one, a particle is a soft disc.
    pub sheet: Option<SpriteSheet<'a>>,
}

/// The pictures that a particle goes through in its life.
#[derive(Clone, Copy)]
pub struct SpriteSheet<'a> {
    pub texture: &'a Texture,
    /// Its columns and rows.
    pub size: UVec2,
}

/// Eight particles at one moment.
pub struct ParticlesNow<S: Simd> {
    pub position: Vec3s<S>,
    /// The fraction of each one's life that has passed.
    pub life: F32s<S>,
}

/// Some particles of one emitter: one job's worth.
#[derive(Clone, Copy)]
pub struct ParticleRun<'a> {
    pub groups: &'a [ParticleGroup],
    pub look: ParticleLook<'a>,
}

impl ParticleRun<'_> {
    /// The most groups in one.
    pub const GROUPS: usize = 256;
}

impl ParticleGroup {
    pub fn empty(start: f64) -> Self {
        let zero = [0.0; LANES];
        Self {
            position: [zero; 3],
            velocity: [zero; 3],
            birth: zero,
            aging: [f32::INFINITY; _],
            spent: zero,
            start,
        }
    }

    pub fn set(&mut self, lane: usize, position: Vec3, velocity: Vec3, birth: f64, lifetime: f32) {
        for k in 0..3 {
            self.position[k][lane] = position[k];
            self.velocity[k][lane] = velocity[k];
        }
        self.birth[lane] = (birth - self.start) as f32;
        self.aging[lane] = 1.0 / lifetime;
    }

    pub fn count_alive(&self, now: f64) -> usize {
        let age = |lane: usize| ((now - self.start) as f32 - self.birth[lane]).max(0.0);
        (0..LANES).filter(|&lane| age(lane) * self.aging[lane] + self.spent[lane] < 1.0).count()
    }

    #[inline(always)]
    pub fn now<S: Simd>(&self, simd: S, look: &ParticleLook<'_>) -> ParticlesNow<S> {
        let age = ((look.now - self.start) as f32 - F32s::load_array_ref(simd, &self.birth))
            .at_least(0.0);
        // How far a speed of 1 and an acceleration of 1 have taken it.
        let mut carried = age;
        let mut fallen = age * age * 0.5;
        if look.drag > 0.0 {
            let lost = age * look.drag;
            let exact = (1.0 - exp2(lost * -std::f32::consts::LOG2_E)) / look.drag;
            // While little speed is lost, those differences lose their precision and Taylor's series does not.
            let is_early = lost.simd_lt(0.1);
            let series = 1.0 - lost * (1.0 / 3.0 - lost * (1.0 / 12.0));
            carried = is_early.select(age - age * lost * 0.5 * series, exact);
            fallen = is_early.select(fallen * series, (age - exact) / look.drag);
        }
        let moved =
            Vec3s::load(simd, &self.velocity) * carried + Vec3s::splat(simd, look.gravity) * fallen;
        let life =
            age * F32s::load_array_ref(simd, &self.aging) + F32s::load_array_ref(simd, &self.spent);
        ParticlesNow { position: Vec3s::load(simd, &self.position) + moved, life }
    }
}
