//! From regions of ground to convex polygons, in the cases that rerecast cannot do by itself.

use rerecast::{BuildContoursFlags, CompactHeightfield, Contour, PolygonNavmesh, RegionId};

use super::gait::BORDER_CELLS;
use crate::error::{Error, Result};

pub(super) const MOST_CORNERS: u16 = 6;
/// The cells by which a polygon's edge may stray from the grid's outline.
const EDGE_ERROR: f32 = 1.1;

pub(super) fn cut_into_polygons(ground: &mut CompactHeightfield) -> Result<PolygonNavmesh> {
    let trace = |ground: &CompactHeightfield, error| {
        ground.build_contours(error, 0, BuildContoursFlags::empty())
    };
    // Unlike Recast, rerecast would lay a region's polygons right over a hole, such as one round a pillar.
    let mut outlines = trace(ground, EDGE_ERROR);
    for _ in 0..outlines.contours.len() {
        let Some(hole) = outlines.contours.iter().find(|outline| is_hole(outline)) else { break };
        split_region_at(hole, ground);
        outlines = trace(ground, EDGE_ERROR);
    }
    // Straightening can make the outline of a thin region cross itself. The grid's own never does.
    let polygons = outlines.into_polygon_mesh(MOST_CORNERS);
    polygons.or_else(|_| trace(ground, 0.0).into_polygon_mesh(MOST_CORNERS)).map_err(Error::new)
}

/// A hole's outline turns from X towards Z, and a region's the other way.
fn is_hole(outline: &Contour) -> bool {
    let corners = outline.raw_vertices.iter().map(|(corner, _)| corner.as_ivec3());
    let sides = corners.clone().zip(corners.cycle().skip(1));
    sides.map(|(from, to)| from.x * to.z - to.x * from.z).sum::<i32>() > 0
}

/// Makes a new region of the rows from the hole's first one on. In that region the hole is only a notch.
fn split_region_at(hole: &Contour, ground: &mut CompactHeightfield) {
    let first_row = hole.raw_vertices.iter().map(|(corner, _)| corner.z).min().unwrap_or(0);
    ground.max_region = RegionId::from(ground.max_region.bits() + 1);
    for z in first_row + BORDER_CELLS..ground.height {
        for x in 0..ground.width {
            for index in ground.cell_at(x, z).index_range() {
                if ground.spans[index].region == hole.region {
                    ground.spans[index].region = ground.max_region;
                }
            }
        }
    }
}
