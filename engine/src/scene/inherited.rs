//! Components that hold for an entity and for everything below it.

use hecs::{Entity, World};

use super::hierarchy::ancestry;
use crate::color::Color;
use crate::material::Material;

/// Keeps an entity and everything below it from being drawn, casting shadows, giving light and being
/// picked. Colliders, sounds and animations go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden;

/// A bit for each of 32 layers. A [`Camera`](crate::Camera) sees the entities that share one with it, and
/// [rays](crate::Ray::with_layers) and [colliders](crate::Collider::with_mask) can be limited to some.
///
/// As a component it holds for everything below its entity that has none of its own. An entity with
/// none is on layer 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// One layer, from 0 to 31. A larger number gives none.
    pub const fn only(layer: u32) -> Self {
        Self(if layer < u32::BITS { 1 << layer } else { 0 })
    }

    /// These layers and another.
    #[must_use]
    pub const fn with(self, layer: u32) -> Self {
        Self(self.0 | Self::only(layer).0)
    }

    /// These layers but one.
    #[must_use]
    pub const fn without(self, layer: u32) -> Self {
        Self(self.0 & !Self::only(layer).0)
    }

    /// The layer of an entity that has no others.
    pub(crate) const USUAL: Self = Self::only(0);

    /// The layers that an entity is on, as things stand now.
    pub(crate) fn of(world: &World, entity: Entity) -> Self {
        let own = ancestry(world, entity).find_map(|it| world.get::<&Self>(it).ok().map(|it| *it));
        own.unwrap_or(Self::USUAL)
    }

    /// Whether a ray or a collider with this mask meets what is on `layers`. One that was given no mask
    /// meets even what is on no layer.
    pub(crate) fn admits(self, layers: Self) -> bool {
        self == Self::ALL || self.0 & layers.0 != 0
    }

    /// Whether a camera with these layers sees an entity, as things stand now.
    pub(crate) fn show(self, world: &World, entity: Entity) -> bool {
        let is_hidden = ancestry(world, entity).any(|it| world.satisfies::<&Hidden>(it));
        !is_hidden && self.0 & Self::of(world, entity).0 != 0
    }
}

/// Colours an entity and everything below it, such as all the parts of a model.
/// [`Tint`](crate::Tint) colours its own entity alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TreeTint {
    /// Multiplies the colour of each surface, as do those of the entities above.
    pub color: Color,
    /// Is laid over each surface once it is lit, as strongly as its alpha says. The strongest of those
    /// above an entity counts.
    pub flash: Color,
}

impl TreeTint {
    /// Multiplies by a colour.
    pub fn new(color: Color) -> Self {
        Self { color, flash: Color::WHITE.with_alpha(0.0) }
    }

    /// Covers with a colour, which shows on dark surfaces and in the dark too.
    pub fn flash(flash: Color) -> Self {
        Self { color: Color::WHITE, flash }
    }
}

impl Default for TreeTint {
    fn default() -> Self {
        Self::new(Color::WHITE)
    }
}

/// Fades an entity and everything below it as one, whatever their materials: 1 is solid, and 0 unseen. Only
/// its nearest surface shows, so a ghost has no insides. Those of the entities above multiply it.
///
/// Under one half it casts no shadow. Its lights shine on, and it can still be picked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opacity(pub f32);

/// Draws an entity and everything below it with one material in place of their own, such as a model of ice or
/// a building that is yet to be placed. The nearest one above an entity counts.
#[derive(Clone, Debug)]
pub struct TreeMaterial(pub Material);
