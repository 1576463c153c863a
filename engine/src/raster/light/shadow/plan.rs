//! Planning the shadow pass: which of the requested pages have to be drawn, and through which views.
//!
//! The casters that stand still are drawn into a page of their own, which is kept like any other. Where
//! something moves, only the moving casters are drawn, over a copy of that page. The nearest depth wins in
//! any order, so the result is the same as if all had been drawn together.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use glam::IVec2;

use super::ShadowMaps;
use super::cache::{PAGE_LEN, PageCache};
use super::projection::Layer;
use super::signature::{Casters, Signature, Signatures};
use crate::raster::pass::{Culling, Pass};
use crate::raster::uniforms::ShaderGlobals;
use crate::raster::view::{View, ViewProjection};
use crate::workers::Workers;

#[derive(Clone, Copy, Default)]
pub struct PlannedPage {
    page: usize,
    layer: usize,
    /// Its tile among the views of its list.
    pub tile: usize,
    /// The slot of the cache that it is drawn into.
    pub slot: usize,
    /// The slot of the page that it is drawn over. 0 is an empty one.
    pub base: usize,
    keys: PageKeys,
}

/// The keys of a page with all its casters, and with the still ones alone. `None` stands for no caster.
#[derive(Clone, Copy, Default)]
struct PageKeys {
    all: Option<u64>,
    still: Option<u64>,
}

/// The plan, and its memory between frames.
#[derive(Default)]
pub struct ShadowPlan {
    requested: Vec<PlannedPage>,
    /// By [`Casters`], the pages to draw.
    missing: [Vec<PlannedPage>; 2],
    views: Vec<View>,
    wanted: Vec<bool>,
    signatures: Signatures,
}

/// One round of drawing.
pub struct ShadowRound<'a> {
    pub pass: Pass<'a>,
    /// In the order of their slots.
    pub pages: &'a [PlannedPage],
}

impl ShadowPlan {
    pub fn start_frame(&mut self) {
        self.signatures.start_frame();
    }

    /// Gives every requested page a slot in the cache, and lists those that have yet to be drawn.
    pub fn update(&mut self, maps: &mut ShadowMaps, camera: &Pass<'_>, workers: &Workers) {
        let ShadowMaps { layers, table, cache, .. } = maps;
        let Self { requested, missing, views, wanted, signatures } = self;
        let room = (table.requested().len() + 1024).next_power_of_two();
        for list in missing.iter_mut().chain([&mut *requested]) {
            list.clear();
            list.reserve(room);
        }
        requested.extend(table.requested().iter().map(|&page| {
            let layer = layers.partition_point(|layer| layer.first_page <= page) - 1;
            PlannedPage { page, layer, ..PlannedPage::default() }
        }));
        frame_pages(layers, requested, views);
        let signatures = signatures.find(camera, views, workers);
        wanted.clear();
        wanted.reserve((signatures.len() + 4096).next_power_of_two());

        let mut needed = 0;
        for page in requested.iter_mut() {
            let layer = &layers[page.layer];
            page.keys =
                PageKeys::new(layer, page.page, signatures[page.tile], camera.culling.backface);
            let has_two = page.keys.still.is_some() && page.keys.still != page.keys.all;
            needed += usize::from(page.keys.all.is_some()) + usize::from(has_two);
        }
        cache.start_round(needed);
        requested.retain(|page| {
            // Looking for the still page keeps it in the cache.
            if page.keys.still != page.keys.all {
                page.keys.still.and_then(|key| cache.find(key));
            }
            let slot = page.keys.all.map_or(Some(0), |key| cache.find(key));
            table.set_start(page.page, slot.unwrap_or(0) * PAGE_LEN);
            slot.is_none()
        });

        let [still, moving] = missing;
        for page in requested.iter() {
            let base = find_or_plan(cache, page.keys.still, *page, still);
            let slot = find_or_plan(cache, page.keys.all, PlannedPage { base, ..*page }, moving);
            table.set_start(page.page, slot * PAGE_LEN);
        }
    }

    /// The pass that draws some of the casters into the pages that lack them, unless there are none.
    pub fn round<'a>(
        &'a mut self,
        casters: Casters,
        maps: &ShadowMaps,
        camera: &Pass<'a>,
    ) -> Option<ShadowRound<'a>> {
        let Self { missing, views, wanted, signatures, .. } = self;
        let pages = &mut missing[casters as usize];
        frame_pages(&maps.layers, pages, views);
        wanted.clear();
        wanted.resize(views.last()?.grid.end_tile(), false);
        pages.iter().for_each(|page| wanted[page.tile] = true);
        pages.sort_unstable_by_key(|page| page.slot);
        let pass = Pass {
            views,
            culling: Culling { frustum: true, ..camera.culling },
            wanted,
            allowed: signatures.casters(casters),
            depth_only: true,
            has_fades: false,
            footprint: 1.0,
            globals: ShaderGlobals { time: camera.globals.time, ..ShaderGlobals::default() },
            ..*camera
        };
        Some(ShadowRound { pass, pages })
    }
}

/// The slot of the page with this key. If it is new, `page` is listed to be drawn into it.
fn find_or_plan(
    cache: &mut PageCache,
    key: Option<u64>,
    page: PlannedPage,
    list: &mut Vec<PlannedPage>,
) -> usize {
    let Some(key) = key else { return 0 };
    cache.find(key).unwrap_or_else(|| {
        let slot = cache.insert(key);
        list.extend(slot.map(|slot| PlannedPage { slot, ..page }));
        slot.unwrap_or(0)
    })
}

/// Makes a view of the box around each layer's pages, and tells each page its tile.
fn frame_pages(layers: &[Layer], pages: &mut [PlannedPage], views: &mut Vec<View>) {
    views.clear();
    views.reserve(layers.len());
    for pages in pages.chunk_by_mut(|a, b| a.layer == b.layer) {
        let layer = &layers[pages[0].layer];
        let positions = pages.iter().map(|page| layer.position_of(page.page));
        let first = positions.clone().fold(IVec2::MAX, IVec2::min);
        let last = positions.fold(IVec2::MIN, IVec2::max);
        let view = layer.view(first, last, views.last().map_or(0, |view| view.grid.end_tile()));
        for page in pages {
            let at = layer.position_of(page.page) - first;
            page.tile = view.grid.tile_number(at.x, at.y);
        }
        views.push(view);
    }
}

impl PageKeys {
    fn new(layer: &Layer, page: usize, signature: Signature, culls_back_faces: bool) -> Self {
        let ViewProjection { rotation, position, perspective, focal, near, far } = layer.projection;
        let rotation: [u32; 9] = bytemuck::cast(rotation.to_cols_array());
        let lens: [u32; 6] = bytemuck::cast([position.to_array(), [focal, near, far]]);
        let view =
            (rotation, lens, perspective, layer.position_of(page).to_array(), culls_back_faces);
        let view = FixedState::default().hash_one(view);
        let key =
            |casters: u64| (casters != 0).then(|| FixedState::default().hash_one((view, casters)));
        Self {
            all: key(signature.still.wrapping_add(signature.moving)),
            still: key(signature.still),
        }
    }
}
