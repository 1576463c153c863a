//! What rasterizing one tile takes, and what it gives.

use super::buffer::{TileDepths, VisibilityBuffer};
use super::primitives::PrimitiveTable;
use crate::material::AlphaMode;
use crate::raster::cull::bins::BinEntry;
use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::instances::Instance;
use crate::raster::pass::{ModelView, Pass};
use crate::recycle;

/// One tile of a pass.
#[derive(Clone, Copy)]
pub struct TileJob<'a> {
    pub pass: &'a Pass<'a>,
    pub viewport: TileViewport<'a>,
    /// The inverse depths that a whole tile starts with, if something has been drawn there already.
    pub drawn: Option<&'a TileDepths>,
}

impl<'a> TileJob<'a> {
    pub fn new(pass: &'a Pass<'a>, tile: usize) -> Self {
        let view = pass.view_of(tile);
        Self { pass, viewport: TileViewport::new(view, view.grid.tile(tile)), drawn: None }
    }
}

/// What is visible in one tile.
#[derive(Default)]
pub struct TileVisibility {
    pub buffer: Box<VisibilityBuffer>,
    pub primitives: PrimitiveTable,
    /// The entries of blended instances that were not hidden. They are drawn after the rest has been shaded.
    pub blended: Vec<BlendedEntry>,
}

#[derive(Clone, Copy)]
pub struct BlendedEntry {
    pub entry: BinEntry,
    /// The view depth of the centre of its mesh, which it is sorted by.
    pub depth: f32,
    pub tree: Option<FadedTree>,
}

/// Instances that are faded as one, and take their turn together.
#[derive(Clone, Copy)]
pub struct FadedTree {
    pub id: u32,
    /// The view depth of its root.
    pub depth: f32,
}

impl TileVisibility {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).primitives.packets);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).blended);
    }

    /// Whether any opaque or masked triangle reached the tile.
    #[inline(always)]
    pub fn has_opaque(&self) -> bool {
        self.primitives.packets.len() > 1
    }
}

/// Triangles of one instance that write depth only where their alpha reaches a cutoff.
pub struct MaskedTriangles<'a> {
    pub instance: Instance<'a>,
    pub model_view: &'a ModelView,
    pub triangles: &'a [SetUpTriangle],
    pub cutoff: f32,
}

impl<'a> MaskedTriangles<'a> {
    /// With the cutoff of the instance's material. One that is no mask lets every alpha pass.
    #[inline(always)]
    pub fn new(
        instance: Instance<'a>,
        model_view: &'a ModelView,
        triangles: &'a [SetUpTriangle],
    ) -> Self {
        let cutoff = match instance.material().alpha_mode {
            AlphaMode::Mask(cutoff) => cutoff,
            _ => 0.0,
        };
        Self { instance, model_view, triangles, cutoff }
    }
}

/// Draws masked triangles. It reads textures, so a later stage supplies it.
pub type AlphaTest<'a> = &'a mut dyn FnMut(&TileJob<'_>, &mut TileVisibility, &MaskedTriangles<'_>);
