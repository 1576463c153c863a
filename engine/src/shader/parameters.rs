//! Named parameters: the numbers that a game changes without recording a shader again.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3, Vec4};

use super::compiled::{PostEffect, Shader, ShaderData};
use super::values::{Components, Operand};
use crate::color::Color;
use crate::error::Result;
use crate::stamp::Stamp;

/// What a shader's parameter can be: an `f32`, one of glam's vectors, or a [`Color`].
pub trait Parameter: Operand + Numbers {}

/// No other crate can name this trait, and its items are not part of the API.
pub trait Numbers {
    /// Its components, and then anything.
    #[doc(hidden)]
    fn numbers(self) -> Vec4;
}

macro_rules! parameters {
    ($($name:ty: $convert:expr),*) => {$(
        impl Parameter for $name {}

        impl Numbers for $name {
            fn numbers(self) -> Vec4 {
                $convert(self)
            }
        }
    )*};
}
parameters!(
    f32: Vec4::splat,
    Vec2: |it: Vec2| it.extend(0.0).extend(0.0),
    Vec3: |it: Vec3| it.extend(0.0),
    Vec4: |it| it,
    Color: |it: Color| Vec4::from(it.to_array())
);

/// Gives shaders' parameters other values for one entity and everything below it. Where several
/// entities of a chain set one parameter, the lowest wins.
///
/// ```
/// # use cubelet::{Shader, ShaderParameters, prelude::*};
/// let fading = Shader::surface(|s| s.albedo *= s.parameter("health", 1.0))?;
/// let mut hurt = ShaderParameters::default();
/// hurt.set(&fading, "health", 0.3)?;
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ShaderParameters(Arc<Vec<(Stamp, usize, f32)>>);

impl ShaderParameters {
    /// Sets one parameter of one shader. Fails as [`Shader::set`] does.
    pub fn set<T: Parameter>(&mut self, shader: &Shader, name: &str, value: T) -> Result {
        let stamp = shader.data().stamp;
        let own = Arc::make_mut(&mut self.0);
        for (slot, number) in shader.data().slots(name, value)? {
            own.retain(|entry| (entry.0, entry.1) != (stamp, slot));
            own.push((stamp, slot, number));
        }
        Ok(())
    }

    /// Becomes `own`, with those of `inherited` that it does not set. It keeps its memory.
    pub(crate) fn merge(&mut self, own: &Self, inherited: &Self) {
        let is_set = |stamp, slot| own.0.iter().any(|entry| (entry.0, entry.1) == (stamp, slot));
        let all = Arc::make_mut(&mut self.0);
        all.clone_from(&own.0);
        all.extend(inherited.0.iter().filter(|entry| !is_set(entry.0, entry.1)));
    }
}

impl Shader {
    /// Changes a parameter, for this shader and all its clones, from the next frame that is drawn.
    /// Fails if it has another type, or if the shader has none of that name; that error lists the names.
    pub fn set<T: Parameter>(&self, name: &str, value: T) -> Result {
        self.data().set(name, value)
    }
}

impl PostEffect {
    /// Changes a parameter, as [`Shader::set`] does.
    pub fn set<T: Parameter>(&self, name: &str, value: T) -> Result {
        self.data().set(name, value)
    }
}

impl ShaderData {
    /// One number of the parameters, for an entity that may have its `own`.
    pub fn parameter(&self, slot: usize, own: Option<&ShaderParameters>) -> f32 {
        let mut own = own.iter().flat_map(|own| own.0.iter());
        let own = own.find(|entry| (entry.0, entry.1) == (self.stamp, slot));
        own.map_or(f32::from_bits(self.values[slot].load(Relaxed)), |entry| entry.2)
    }

    fn set<T: Parameter>(&self, name: &str, value: T) -> Result {
        for (slot, number) in self.slots(name, value)? {
            self.values[slot].store(number.to_bits(), Relaxed);
        }
        Ok(())
    }

    /// Where each number of `value` goes.
    fn slots<T: Parameter>(
        &self,
        name: &str,
        value: T,
    ) -> Result<impl Iterator<Item = (usize, f32)> + use<T>> {
        let Some((_, slots)) = self.parameters.iter().find(|known| known.0 == name) else {
            let names = Vec::from_iter(self.parameters.iter().map(|known| &known.0));
            return Err(format!("the shader has no parameter {name:?}; it has {names:?}").into());
        };
        let wanted = slots.len();
        let given = T::Value::COUNT;
        if wanted != given {
            return Err(format!("the parameter {name:?} has {wanted} numbers, not {given}").into());
        }
        Ok(slots.clone().zip(value.numbers().to_array()))
    }
}
