//! Shadow maps (Williams, "Casting Curved Shadows on Curved Surfaces", 1978), drawn only where they
//! are read, as in Lefohn, Sengupta and Owens, "Resolution-Matched Shadow Maps" (2007).
//!
//! A light's map is far too large to draw whole. It is a *virtual shadow map*: a stack of layers of
//! different sharpness, each cut into *pages* of one tile. A frame takes three steps:
//!
//! 1. What the camera sees [`requests`] its pages.
//! 2. [`plan`] finds which of those the [`cache`] still has, and the driver draws the rest with the
//!    stages that draw the picture.
//! 3. Lighting reads them through [`pcf`].

pub mod cache;
mod caster_hash;
mod clipmap;
mod cube_map;
pub mod pages;
pub mod pcf;
pub mod plan;
pub mod projection;
pub mod requests;
pub mod signature;

use self::cache::PageCache;
use self::clipmap::Clipmap;
use self::cube_map::CubeMap;
use self::pages::PageTable;
use self::projection::{Layer, TexelSize};
use super::lists::{LightLists, VisibleLamp};
use crate::error::warn_once;
use crate::limits;
use crate::raster::view::View;

/// No caster that is further than this many pixels from a point's line to the light can shade it. A texel
/// is at most two pixels wide.
pub const SHADOW_REACH: f32 = 2.0 * (pcf::REACH + 2.0);

/// The shadow maps of one view, and the pages that are kept from earlier ones.
#[derive(Default)]
pub struct ShadowMaps {
    pub suns: Vec<Clipmap>,
    pub lamps: Vec<CubeMap>,
    /// The layers of all maps, in the order of their pages.
    layers: Vec<Layer>,
    pub table: PageTable,
    pub cache: PageCache,
    /// The lamps that cast shadows, by their index in the view's list.
    casting: Vec<usize>,
}

impl ShadowMaps {
    /// Lays out a map for each light that casts shadows, and tells the light its number.
    pub fn start(
        &mut self,
        view: &View,
        footprint: f32,
        LightLists { suns, lamps }: &mut LightLists,
    ) {
        let pixels = TexelSize::of_pixels(view, footprint);
        self.layers.clear();
        self.suns.clear();
        self.lamps.clear();
        self.casting.clear();
        self.casting.extend((0..lamps.len()).filter(|&index| lamps[index].light.casts_shadows));
        let limit = limits::SHADOWED_LIGHTS as usize;
        let casting_suns = suns.iter().filter(|sun| sun.light.casts_shadows).count();
        if casting_suns + self.casting.len() > limit {
            warn_once!("some lights cast no shadows; the limit is {limit} in view");
            keep_most_important(&mut self.casting, limit.saturating_sub(casting_suns), lamps, view);
        }

        for sun in suns.iter_mut().filter(|sun| sun.light.casts_shadows).take(limit) {
            sun.shadow_map = Some(self.suns.len());
            self.suns.push(Clipmap::new(view, pixels, sun.light.toward, &mut self.layers));
        }
        for &index in &self.casting {
            lamps[index].shadow_map = Some(self.lamps.len());
            self.lamps.push(CubeMap::new(pixels, &lamps[index], &mut self.layers));
        }
        self.table.resize(Layer::end_of(&self.layers));
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }
}

/// Keeps the `count` indices whose lamps add most to the picture. Of equals, the earlier is kept.
fn keep_most_important(indices: &mut Vec<usize>, count: usize, lamps: &[VisibleLamp], view: &View) {
    let importance = |index: usize| lamps[index].importance(view);
    if count < indices.len() {
        indices.select_nth_unstable_by(count, |&a, &b| {
            importance(b).total_cmp(&importance(a)).then(a.cmp(&b))
        });
        indices.truncate(count);
    }
}
