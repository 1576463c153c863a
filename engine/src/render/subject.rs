//! What the render system is given.

use hecs::World;

use super::settings::{RenderScale, RenderSettings};
use crate::scene::Environment;
use crate::scene::hierarchy::Hierarchy;
use crate::workers::Workers;

/// Everything that a frame is drawn from.
pub(crate) struct Subject<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy,
    pub environment: &'a Environment,
    pub settings: &'a RenderSettings,
    pub scale: RenderScale,
    pub time: f32,
    pub workers: &'a Workers,
}
