//! What an instance takes from the entities above it.

use glam::Vec3;

use crate::color::Color;
use crate::material::Material;
use crate::shader::ShaderParameters;

/// The layer of an instance that has no overrides.
pub const FIRST_LAYER: u32 = 1;

#[derive(Clone)]
pub struct Overrides {
    pub is_hidden: bool,
    /// A bit for each layer that it is on.
    pub layers: u32,
    /// Multiplies its colour.
    pub tint: Color,
    /// Is laid over it once it is lit, as strongly as the alpha says.
    pub flash: Color,
    pub parameters: Option<ShaderParameters>,
    pub fade: Option<Fade>,
    /// Counts in place of its own. It has been put in the instance's chunk by the time that is drawn.
    pub material: Option<Material>,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
}

/// How a tree of instances is faded as one.
#[derive(Clone, Copy)]
pub struct Fade {
    /// Between 0 and 1.
    pub opacity: f32,
    /// The ID of the tree's root, and its position in the world, which the whole tree is sorted by.
    pub tree: u32,
    pub position: Vec3,
}

impl Overrides {
    pub const NONE: Self = Self {
        is_hidden: false,
        layers: FIRST_LAYER,
        tint: Color::WHITE,
        flash: Color::rgba(0.0, 0.0, 0.0, 0.0),
        parameters: None,
        fade: None,
        material: None,
        casts_shadows: true,
        receives_shadows: true,
    };
}

/// The overrides of all instances. Those of one tree share an entry.
#[derive(Default)]
pub struct OverrideTable {
    /// By an instance's ID, an index into `entries`. Any other number means that it has none.
    pub by_id: Vec<u32>,
    pub entries: Vec<Overrides>,
}

impl OverrideTable {
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&Overrides> {
        self.entries.get(*self.by_id.get(id as usize)? as usize)
    }

    /// Whether a camera that sees these layers sees the instance with this ID.
    #[inline(always)]
    pub fn shows(&self, id: u32, layers: u32) -> bool {
        let is_unseen =
            |it: &Overrides| it.is_hidden || it.fade.is_some_and(|fade| fade.opacity <= 0.0);
        self.get(id).map_or(FIRST_LAYER, |it| if is_unseen(it) { 0 } else { it.layers }) & layers
            != 0
    }
}
