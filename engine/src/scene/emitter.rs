//! Particles: what an emitter makes, and when.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3, Vec3, Vec4};

use super::billboard::drawn_sheet;
use super::particles::{Forces, Particle, Particles};
use crate::color::Color;
use crate::error::warn_once;
use crate::geometry::Aabb;
use crate::limits;
use crate::random::Random;
use crate::raster::{Keys, ParticleLook, ParticleRun, SpriteSheet};
use crate::texture::Texture;

/// Makes particles where its entity is. Once born they move through the world on their own, and touch
/// nothing. They take no light and cast no shadow.
///
/// ```
/// # use cubelet::prelude::*;
/// let sparks = Emitter::burst(200)
///     .with_velocity(Vec3::Y).with_spread(4.0)
///     .with_gravity(vec3(0.0, -9.8, 0.0))
///     .with_colors([Color::rgb(4.0, 2.0, 0.5), Color::rgba(1.0, 0.1, 0.0, 0.0)])
///     .with_additive(true);
/// App::new().world.spawn((Transform::at(0.0, 1.0, -5.0), sparks));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitter {
    /// Particles a second.
    pub rate: f32,
    /// Particles that are born at once, in its first frame.
    pub burst: u32,
    /// Each lives for some seconds in this range. The default is 1.
    pub lifetime: Range<f32>,
    /// Each is born within this distance of the entity.
    pub radius: f32,
    /// What each starts with, along the entity's own axes.
    pub velocity: Vec3,
    /// Each gets up to this much speed besides, in any direction. The default is 1.
    pub spread: f32,
    /// An acceleration along the world's axes.
    pub gravity: Vec3,
    /// How quickly speed is lost: after `1 / drag` seconds, 37% is left.
    pub drag: f32,
    /// The widths that each passes through, evenly spaced over its life. The default is 0.1.
    pub sizes: Vec<f32>,
    /// The same for colours. The default fades from white to nothing.
    pub colors: Vec<Color>,
    /// Adds light, as fire does, and hides nothing.
    pub additive: bool,
    /// The distance over which a particle fades in front of a surface. The default is 0.25.
    pub softness: f32,
    /// Without one, a particle is a soft disc.
    pub texture: Option<Texture>,
    /// The columns and rows of pictures in the texture. Each particle plays through them once.
    pub sheet: [u32; 2],
    /// What its random numbers start from. With the default, `None`, each emitter gets others.
    pub seed: Option<u64>,
    /// Despawns the entity and all below it, once the rate is zero and the last particle has died.
    pub despawn: bool,
    particles: Particles,
    births: Births,
}

/// What decides the next particles of an emitter.
#[derive(Clone, Debug, Default)]
struct Births {
    /// The part of a particle that the rate has made so far.
    owed: f64,
    /// From [`Emitter::emit`].
    asked: u32,
    skips_burst: bool,
    /// The random numbers and the last position, once it has started.
    running: Option<(Random, Vec3)>,
}

/// Gives each emitter that has no seed one of its own, the same in every run of a game.
#[derive(Default)]
pub(crate) struct EmitterSeeds {
    /// By entity id, how many emitters have started there. hecs hands an id out again and again.
    starts: HashMap<u32, u64>,
}

impl EmitterSeeds {
    pub fn next(&mut self, id: u32) -> u64 {
        let starts = self.starts.entry(id).or_default();
        *starts += 1;
        (*starts - 1) << 32 | u64::from(id)
    }
}

macro_rules! setters {
    ($($method:ident $field:ident: $kind:ty),*) => {$(
        #[doc = concat!("Sets [`Emitter::", stringify!($field), "`].")]
        #[must_use]
        pub fn $method(self, $field: $kind) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}

impl Emitter {
    /// One that makes `rate` particles a second.
    pub fn new(rate: f32) -> Self {
        Self {
            rate,
            burst: 0,
            lifetime: 1.0..1.0,
            radius: 0.0,
            velocity: Vec3::ZERO,
            spread: 1.0,
            gravity: Vec3::ZERO,
            drag: 0.0,
            sizes: vec![0.1],
            colors: vec![Color::WHITE, Color::WHITE.with_alpha(0.0)],
            additive: false,
            softness: 0.25,
            texture: None,
            sheet: [1, 1],
            seed: None,
            despawn: false,
            particles: Particles::default(),
            births: Births::default(),
        }
    }

    /// One that makes `count` particles at once, and despawns its entity when they have died.
    pub fn burst(count: u32) -> Self {
        Self { burst: count, despawn: true, ..Self::new(0.0) }
    }

    setters!(
        with_lifetime lifetime: Range<f32>, with_radius radius: f32, with_gravity gravity: Vec3,
        with_drag drag: f32, with_sizes sizes: impl Into<Vec<f32>>,
        with_colors colors: impl Into<Vec<Color>>, with_additive additive: bool,
        with_velocity velocity: Vec3, with_spread spread: f32, with_softness softness: f32,
        with_seed seed: u64
    );

    /// Sets the texture.
    #[must_use]
    pub fn with_texture(self, texture: Texture) -> Self {
        Self { texture: Some(texture), ..self }
    }

    /// Makes the texture a sprite sheet.
    #[must_use]
    pub fn with_sheet(self, columns: u32, rows: u32) -> Self {
        Self { sheet: [columns, rows], ..self }
    }

    /// Makes `count` more particles at the end of this frame.
    pub fn emit(&mut self, count: u32) {
        self.births.asked = self.births.asked.saturating_add(count);
    }

    /// Counts the particles that are alive.
    pub fn live_particles(&self) -> usize {
        self.particles.count_alive()
    }

    /// Whether its burst has come and gone.
    pub(crate) fn is_spent(&self) -> bool {
        let Particles { clock, groups, .. } = &self.particles;
        let is_over =
            groups.is_empty() || *clock > f64::from(self.lifetime.end.max(self.lifetime.start));
        self.births.skips_burst || (self.births.running.is_some() && is_over)
    }

    /// Leaves out the burst, as for an emitter that was saved after it.
    pub(crate) fn skip_burst(&mut self) {
        self.births.skips_burst = true;
    }

    /// Takes over the particles of the emitter that this one replaces.
    pub(crate) fn carry_on_from(&mut self, old: &Self) {
        self.particles = old.particles.clone();
        self.births = old.births.clone();
    }

    /// Lets `seconds` pass, and returns whether the entity is to be despawned. Without a `place`, nothing
    /// is born. `seed` is asked once, unless the emitter has its own.
    pub(crate) fn advance(
        &mut self,
        seed: impl FnOnce() -> u64,
        place: Option<Affine3>,
        seconds: f32,
    ) -> bool {
        if self.sizes.len().max(self.colors.len()) as u64 > limits::PARTICLE_KEYS {
            warn_once!(
                "an emitter's later sizes and colours are left out; the limit is {}",
                limits::PARTICLE_KEYS
            );
        }
        self.particles.age(seconds, Forces { gravity: self.gravity, drag: self.drag });
        if let Some(place) = place.filter(Affine3::is_finite) {
            self.give_birth(seed, &place, seconds.into());
        }
        self.despawn && self.rate <= 0.0 && self.particles.groups.is_empty()
    }

    fn give_birth(&mut self, seed: impl FnOnce() -> u64, place: &Affine3, seconds: f64) {
        let Self { births, particles, .. } = self;
        let here = place.translation;
        let burst = if births.running.is_none() && !births.skips_burst { self.burst } else { 0 };
        let at_once = std::mem::take(&mut births.asked).saturating_add(burst) as usize;
        let first = || (Random::new(self.seed.unwrap_or_else(seed)), here);
        let (mut random, before) = births.running.take().unwrap_or_else(first);

        let rate = f64::from(if self.rate > 0.0 { self.rate.min(f32::MAX) } else { 0.0 });
        let owed = births.owed + rate * seconds;
        births.owed = owed.fract();
        let wanted = at_once.saturating_add(owed as usize);
        let room = particles.make_room(wanted);
        if wanted > room {
            warn_once!(
                "an emitter makes fewer particles than it should; the limit is {}",
                limits::PARTICLES
            );
        }
        // Each is born at its own moment of the frame, where the emitter then was.
        let steady = (0..(owed as usize).min(room)).rev().map(|k| (owed.fract() + k as f64) / rate);
        for age in steady.chain(std::iter::repeat_n(0.0, at_once)).take(room) {
            let position = here.lerp(before, if age > 0.0 { (age / seconds) as f32 } else { 0.0 });
            let position = position + in_ball(&mut random, self.radius);
            let velocity = place.matrix3 * self.velocity + in_ball(&mut random, self.spread);
            let lifetime = random.range(self.lifetime.clone());
            if lifetime > 0.0 && (position + velocity * lifetime).is_finite() {
                particles.push(
                    Particle { position, velocity, lifetime, spent: 0.0 },
                    particles.clock - age,
                );
            }
        }
        births.running = Some((random, here));
    }

    /// A box around every live particle, if there is one.
    pub(crate) fn bounds(&self) -> Option<Aabb> {
        let size = self.sizes.iter().fold(0.0, |most, &size| size.max(most));
        self.particles.bounds().map(|centers| centers.grown(size))
    }

    /// The particles, as the pipeline takes them.
    pub(crate) fn runs(&self, tint: Color) -> impl Iterator<Item = ParticleRun<'_>> {
        let look = ParticleLook {
            now: self.particles.clock,
            gravity: self.particles.forces.gravity,
            drag: self.particles.forces.drag,
            size: Keys::new(self.sizes.iter().copied()),
            color: [0, 1, 2, 3].map(|k| Keys::new(self.colors.iter().map(|it| it.to_array()[k]))),
            tint: Vec4::from(tint.to_array()),
            is_additive: self.additive,
            softness: self.softness,
            sheet: self
                .texture
                .as_ref()
                .map(|texture| SpriteSheet { texture, size: drawn_sheet(self.sheet) }),
        };
        let (older, newer) = self.particles.groups.as_slices();
        let runs = older.chunks(ParticleRun::GROUPS).chain(newer.chunks(ParticleRun::GROUPS));
        runs.map(move |groups| ParticleRun { groups, look })
    }
}

/// A random point within `radius` of the origin.
fn in_ball(random: &mut Random, radius: f32) -> Vec3 {
    loop {
        let point = Vec3::from([(); 3].map(|()| random.range(-1.0..1.0)));
        if point.length_squared() <= 1.0 {
            return point * radius;
        }
    }
}
