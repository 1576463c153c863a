use glam::IVec2;

use super::Rasterizer;
use super::buffer::VisibilityBuffer;
use super::coords::{SampleCoords, slot_of};
use super::coverage::Coverage;
use super::job::{TileJob, TileVisibility};
use super::primitives::BACKGROUND;
use super::small::{FrontFaces, SmallRasterizer};
use crate::mesh::Mesh;
use crate::raster::geometry::assemble::{Boxes, double_area};
use crate::raster::geometry::setup::{Corner, set_up};
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::grid::STRIDE;
use crate::raster::test_scene::{assert_picture, binned, mesh, view};
use crate::raster::view::{ScreenVertices, View};
use crate::simd::*;

/// `expected` has the letter of the mesh that each sample sees.
#[track_caller]
fn assert_drawn(view: View, meshes: &[Mesh], expected: &str) {
    let mut visibility = TileVisibility::default();
    binned(view, meshes, |pass, bins| {
        let mut rasterizer = Rasterizer::default();
        rasterizer.drawn.reset(pass.instances);
        rasterizer.draw_tile(
            baseline(),
            &TileJob::new(pass, 0),
            bins,
            &mut visibility,
            &mut |_, _, _| unreachable!(),
        );
    });
    let letter = |x: i32, y: i32| match visibility.buffer.ids[y as usize * STRIDE + x as usize] {
        BACKGROUND => '.',
        id => char::from(b'a' + visibility.primitives.of(id).instance as u8),
    };
    assert_picture(view.grid.size, letter, expected);
}

#[test]
fn samples_on_an_edge_belong_to_the_triangle_to_its_right_or_below() {
    let [a, b, c, d] = [[0.5, 0.5, 1.0], [4.5, 0.5, 1.0], [4.5, 4.5, 1.0], [0.5, 4.5, 1.0]];
    let expected = "
        aaaa.
        baaa.
        bbaa.
        bbba.
        .....";
    assert_drawn(view(5, 5, false), &[mesh(&[a, b, c]), mesh(&[a, c, d])], expected);
}

#[test]
fn the_depth_test_keeps_the_nearer_of_two_triangles_that_cross() {
    let level = mesh(&[[-1.0, 1.0, 5.0], [900.0, 1.0, 5.0], [-1.0, 900.0, 5.0]]);
    let sloped = mesh(&[[0.0, 0.0, 1.0], [12.0, 0.0, 13.0], [0.0, 6.0, 1.0]]);
    let expected = "
        bbbbbbbb
        bbbbaaaa
        bbbbaaaa
        bbbbaaaa
        bbbaaaaa
        baaaaaaa";
    assert_drawn(view(8, 6, false), &[level, sloped], expected);
}

#[test]
fn four_samples_tell_quarters_of_a_pixel_apart() {
    let up_to = |x: f32| [mesh(&[[x, -9.0, 1.0], [x, 9.0, 1.0], [-9.0, 0.0, 1.0]])];
    for (x, expected) in [(0.25, ".. a."), (0.5, "a. a."), (0.75, "a. aa"), (1.0, "aa aa")] {
        assert_drawn(view(1, 1, true), &up_to(x), expected);
    }
}

const ID: i32 = 8;

/// Shows `check` a tile and a triangle with an area in it, two thousand times.
fn for_random_triangles(mut check: impl FnMut(&TileViewport<'_>, [Corner; 3])) {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..2000 {
        let view = view(30, 27, round % 2 == 0);
        // Eighths of a pixel put many samples exactly on edges.
        let size = [3, 12, 60][round % 3] * 8;
        let first = IVec2::new(random.i32(0..240), random.i32(0..216)) - size / 2;
        let corners = [(); 3].map(|()| {
            let eighths = first + IVec2::new(random.i32(0..size), random.i32(0..size));
            Corner {
                position: eighths * 32 + View::SNAP_ZERO,
                inv_depth: -1.0 - random.f32() * 50.0,
            }
        });
        let [a, b, c] = corners.map(|corner| corner.position);
        if (b - a).perp_dot(c - a) != 0 {
            check(&TileViewport::new(&view, view.grid.tile(0)), corners);
        }
    }
}

fn empty_buffer(viewport: &TileViewport<'_>) -> VisibilityBuffer {
    let mut buffer = VisibilityBuffer::default();
    buffer.clear(baseline(), viewport, false);
    buffer
}

fn drawn_singly(viewport: &TileViewport<'_>, corners: [Corner; 3]) -> VisibilityBuffer {
    let mut buffer = empty_buffer(viewport);
    match set_up(viewport, corners) {
        Some(it) if buffer.multisampled => {
            buffer.draw_triangle::<_, true>(baseline(), &it, ID, &|_, _| false)
        }
        Some(it) => buffer.draw_triangle::<_, false>(baseline(), &it, ID, &|_, _| false),
        None => {}
    }
    buffer
}

/// Draws a triangle from the queue, in the first `lanes`. That decides whether it counts as tiny.
fn drawn_from_queue(
    viewport: &TileViewport<'_>,
    corners: [Corner; 3],
    lanes: i32,
) -> VisibilityBuffer {
    let simd = baseline();
    let vertices = corners.map(|Corner { position, inv_depth }| ScreenVertices {
        x: ints(simd, position.x),
        y: ints(simd, position.y),
        inv_depth: floats(simd, inv_depth),
    });
    assert!(!double_area(&vertices).simd_eq(0).any_true());
    let chosen = Boxes::around(&vertices).touch(viewport) & lane_numbers(simd).simd_lt(lanes);
    let mut queue = FrontFaces::default();
    queue.push(&vertices, ints(simd, ID), chosen);
    let mut buffer = empty_buffer(viewport);
    let mut small = Box::<SmallRasterizer>::default();
    for chunk in queue.take() {
        match buffer.multisampled {
            true => small.draw::<_, true>(simd, viewport, &chunk, true, &mut buffer, &|_, _| false),
            false => {
                small.draw::<_, false>(simd, viewport, &chunk, true, &mut buffer, &|_, _| false)
            }
        }
    }
    buffer
}

#[test]
fn all_ways_to_draw_a_triangle_cover_the_same_samples_at_the_same_depths() {
    for_random_triangles(|viewport, corners| {
        let singly = drawn_singly(viewport, corners);
        let [alone, crowded] = [1, 8].map(|lanes| drawn_from_queue(viewport, corners, lanes));
        assert!(singly.ids == alone.ids && alone.ids == crowded.ids);
        assert!(alone.inv_depth == crowded.inv_depth);
        let mut depths = singly.inv_depth.iter().zip(&alone.inv_depth);
        assert!(depths.all(|(a, b)| a == b || (a - b).abs() < 0.02));
    });
}

#[test]
fn spans_cover_the_samples_that_blocks_do_and_pass_their_own_depth() {
    for_random_triangles(|viewport, corners| {
        let drawn = drawn_singly(viewport, corners);
        let mut coverage = Coverage::default();
        let spans =
            set_up(viewport, corners).map_or(&[][..], |it| coverage.find(baseline(), &it, &drawn));
        let mut ids = empty_buffer(viewport).ids;
        for span in spans {
            let pixels =
                SampleCoords(span.coords.get(baseline())).first_samples(drawn.multisampled);
            for (pixel, coverage) in (slot_of(pixels.0[0])..).zip(span.coverage.0) {
                for sample in set_bits(coverage as u64) {
                    let bits = viewport.view.grid.pixel_bits();
                    ids[(pixel << bits) + sample / 2 * STRIDE + sample % 2] = ID;
                }
            }
        }
        assert!(ids == drawn.ids);
    });
}
