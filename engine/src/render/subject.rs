//! What the render system is given.

use hecs::{Entity, EntityRef, World};

use super::settings::{RenderScale, RenderSettings};
use crate::scene::Environment;
use crate::scene::hierarchy::Hierarchy;
use crate::workers::Workers;

/// Everything that a frame is drawn from.
pub(crate) struct Subject<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy,
    /// Finds the models whose roots have a shadow flag.
    pub flagged_models: fn(&World, ModelVisitor<'_>),
    pub environment: &'a Environment,
    pub settings: &'a RenderSettings,
    pub scale: RenderScale,
    /// The share of the frame's width and height that a temporal picture is built up to.
    pub built_scale: f32,
    pub time: f32,
    pub workers: &'a Workers,
}

/// Is shown the root of a model, and its parts.
pub(crate) type ModelVisitor<'a> =
    &'a mut dyn FnMut(EntityRef<'_>, &mut dyn Iterator<Item = Entity>);
