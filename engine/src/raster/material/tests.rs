use glam::{Affine3, IVec2, Vec2};

use super::addressing::Addressing;
use super::barycentrics::Barycentrics;
use super::even_sampler::EvenSampler;
use super::mip_level::TexCoords;
use super::sampler::{Lookups, SampledTexture, Sampler};
use crate::material::MapKind;
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::pass::ModelView;
use crate::raster::test_scene::{assert_picture, mesh, view};
use crate::simd::*;
use crate::texture::mips::MipKind;
use crate::texture::{Filter, Texture, Wrap};

#[test]
fn interpolation_is_perspective_correct() {
    let simd = baseline();
    let mut view = view(8, 8, false);
    view.projection.perspective = true;
    // On the screen this edge runs from the first pixel's centre to the fifth's, three times as far away.
    let triangle = mesh(&[[0.5, 0.5, 1.0], [13.5, 1.5, 3.0], [0.5, 4.5, 1.0]]);
    let model_view = ModelView { matrix: Affine3::IDENTITY, mirrored: false, double_sided: true };
    let found = Barycentrics::new(
        simd,
        &TileViewport::new(&view, view.grid.tile(0)),
        &model_view,
        &triangle.data().meshlets.packets[0],
    );
    let halfway = [floats(simd, 2.0), floats(simd, 0.0)];
    assert!(((found.weights[0].at(halfway) / found.inv_w.at(halfway))[0] - 0.25).abs() < 1e-6);
}

#[test]
fn a_long_footprint_takes_several_probes_of_a_finer_level() {
    let simd = baseline();
    let derivatives = [[2.0, 0.0], [0.0, 16.0]].map(|moves| moves.map(|it| floats(simd, it)));
    let coords = TexCoords { uv: derivatives[0], derivatives };
    let probes = [1.0, 4.0, 16.0].map(|most| coords.probes(Vec2::ONE, most));
    assert_eq!(
        probes.map(|it| (it.count[0], it.detail.0[0])),
        [(1.0, 4.0), (4.0, 2.0), (8.0, 1.0)]
    );
}

/// Reads a black and a white texel from u = 0 to 2, and gives each result as a digit from 0 to 8.
#[track_caller]
fn assert_sampled(filter: Filter, wrap: Wrap, texels_a_pixel: f32, expected: &str) {
    let simd = baseline();
    let texture = Texture::new(2, 1, &[0, 0, 0, 0, 255, 255, 255, 255]).unwrap();
    let data = &texture.current();
    let addressing = Addressing { filter, wrap: [wrap; 2], ..Addressing::default() };
    let textures = [SampledTexture { data, mips: MipKind::Srgb, slot: MapKind::Color }];
    let alpha = |x: i32| {
        let zero = floats(simd, 0.0);
        let uv = [floats(simd, (x as f32 + 0.5) / 8.0), zero];
        let derivatives = [[floats(simd, texels_a_pixel / 2.0), zero], [zero; 2]];
        let coords = TexCoords { uv, derivatives };
        let mut lookups = [Lookups::default(); _];
        lookups[0].coords[0].set(coords);
        Sampler { addressing, textures: &textures, sharpness: Default::default() }.sample(
            simd,
            &mut lookups,
            1,
        );
        let even = EvenSampler::new(addressing, data, coords.detail(data.size.as_vec2()));
        let alpha = even.sample::<false>(uv).alpha(floats(simd, 1.0))[0];
        assert!((alpha - lookups[0].texels[0].get(simd).alpha()[0]).abs() < 1e-4);
        alpha
    };
    assert_picture(
        IVec2::new(16, 1),
        |x, _| char::from(b'0' + (alpha(x) * 8.0).round() as u8),
        expected,
    );
}

#[test]
fn the_samplers_wrap_filter_and_pick_mip_levels_alike() {
    assert_sampled(Filter::Nearest, Wrap::Repeat, 9.0, "0000888800008888");
    assert_sampled(Filter::Nearest, Wrap::Mirror, 9.0, "0000888888880000");
    assert_sampled(Filter::Linear, Wrap::Repeat, 0.25, "3113577531135775");
    assert_sampled(Filter::Linear, Wrap::Clamp, 0.25, "0013578888888888");
    assert_sampled(Filter::Linear, Wrap::Repeat, 2.0, "4444444444444444");
}
