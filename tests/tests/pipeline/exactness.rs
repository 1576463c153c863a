//! Every pixel of seeded random scenes, against the ray caster.

use cubelet::glam::vec3;
use cubelet::glam::{DVec2, DVec3};
use cubelet_tests::seeds;

use crate::pictures::{draw, keep, levels, places};
use crate::random::Feature::{self, *};
use crate::random::{self, EVERYTHING};
use crate::ray_caster::{Leeway, RayCaster};
use crate::scene::Scene;
use crate::shadow_rays::{ShadowEdges, Share};
use crate::texels::Shortcuts;

/// In levels of 255: half for rounding, and the rest for the sRGB curve and filtering in fixed point.
const TOLERANCE: f64 = 3.0;
/// In pixels. Rounding in `f32` can snap a corner to the next subpixel.
const SHIFT: f64 = 1.0 / 256.0;
/// How far from the true one a mip level may be.
const LEVEL_BIAS: f64 = 0.4;
/// Alpha is filtered between texels in 256 steps, so half a step may fall on either side of a cutoff.
const ALPHA_ROUNDING: f64 = 0.5 / 256.0;

/// Freedoms of a right picture that only some of its pixels may need.
struct Allowance {
    name: &'static str,
    leeways: Vec<Leeway>,
    /// The fraction of a picture's pixels that may need it.
    most_pixels: f64,
}

/// The ways of filtering a texture, which any pixel may need.
fn filters(features: &[Feature]) -> Vec<Shortcuts> {
    if !features.contains(&TrilinearTextures) {
        return vec![Shortcuts::default()];
    }
    // A colour is linear between whole levels, so its extremes are at those and at the ends.
    let levels = [(0.0, 0.0), (0.0, LEVEL_BIAS), (-LEVEL_BIAS, 0.0), (LEVEL_BIAS, 0.0)];
    let both_ways = |(level_bias, level_snap)| {
        [false, true].map(|blend_encoded| Shortcuts { level_bias, level_snap, blend_encoded })
    };
    levels.into_iter().flat_map(both_ways).collect()
}

/// The ways in which rounding can decide which triangle, or which texel, a sample falls in.
fn roundings() -> Vec<Leeway> {
    let exact = Leeway::default();
    let steps = [0.0, -0.125, 0.125, -0.4, 0.4, -1.0, 1.0];
    let shifts = steps.iter().flat_map(|&x| steps.map(|y| DVec2::new(x, y) * SHIFT));
    let mut leeways = Vec::from_iter(shifts.map(|shift| Leeway { shift, ..exact }));
    leeways.push(Leeway { furthest_wins_ties: true, ..exact });
    for alpha_bias in [-ALPHA_ROUNDING, ALPHA_ROUNDING] {
        leeways.push(Leeway { alpha_bias, ..exact });
    }
    leeways
}

/// The ways in which a shadow map can move the edge of a shadow.
fn soft_shadows(features: &[Feature]) -> Vec<Leeway> {
    let soft = |share, probes| Leeway {
        shadow_edges: ShadowEdges::Soft { share, probes },
        ..Leeway::default()
    };
    let extremes = [1.0, 0.0].map(Share::Same);
    let mut leeways = extremes.map(|share| soft(share, 256)).to_vec();
    if features.contains(&ToneMapped) {
        // Tone mapping mixes the channels, so the extremes of one may be at any shares of the light.
        let same = (1..16).map(|step| Share::Same(f64::from(step) / 16.0));
        leeways.extend(same.chain((0..625).map(Share::Mixed)).map(|share| soft(share, 256)));
    }
    for rounding in roundings() {
        leeways.extend(
            extremes.map(|it| Leeway { shadow_edges: soft(it, 256).shadow_edges, ..rounding }),
        );
    }
    // A texel can fall on a sliver of shadow or light that passes between fewer probes.
    leeways.extend(extremes.map(|share| soft(share, 16_384)));
    leeways
}

/// The freedoms of a right picture, least first. A scene gets only those that its features call for.
fn allowances(features: &[Feature]) -> Vec<Allowance> {
    let filters = filters(features);
    let allowance = |name, leeways: Vec<Leeway>, most_pixels| {
        let filtered =
            |&leeway| filters.iter().map(move |&shortcuts| Leeway { shortcuts, ..leeway });
        Allowance { name, leeways: leeways.iter().flat_map(filtered).collect(), most_pixels }
    };
    let mut all = vec![
        allowance("a filter", vec![Leeway::default()], 1.0),
        allowance("a triangle's edge", roundings(), 0.01),
    ];
    if features.contains(&Shadows) || features.contains(&LocalShadows) {
        all.push(allowance("a shadow's edge", soft_shadows(features), 0.1));
    }
    all
}

/// Panics unless each channel of each pixel is among the values that the allowances give it, and few
/// pixels need more than the first.
pub fn assert_exact(scene: &Scene, features: &[Feature], name: &str) {
    let frame = draw(&mut scene.app());
    let caster = RayCaster::new(scene);
    let allowances = allowances(features);
    let mut needed_by = vec![0; allowances.len()];
    let mut faults = Vec::new();
    for (x, y) in places(&frame) {
        let corner = DVec2::new(x.into(), y.into());
        let drawn = DVec3::from(levels(frame.pixel(x, y)).map(f64::from));
        let mut least = DVec3::INFINITY;
        let mut most = DVec3::NEG_INFINITY;
        let mut explains = |&leeway: &Leeway| {
            let cast = caster.pixel(corner, leeway);
            least = least.min(cast);
            most = most.max(cast);
            drawn.clamp(least, most).abs_diff_eq(drawn, TOLERANCE)
        };
        match allowances.iter().position(|it| it.leeways.iter().any(&mut explains)) {
            Some(index) => needed_by[index] += 1,
            None => {
                let cast = caster.pixel(corner, Leeway::default());
                faults.push(format!("({x}, {y}) is {drawn}, not {cast:.1}"));
            }
        }
        if faults.len() == 8 {
            break;
        }
    }
    for (allowance, count) in allowances.iter().zip(needed_by) {
        if f64::from(count) > allowance.most_pixels * frame.pixels().len() as f64 {
            faults.push(format!("{count} pixels need the leeway of {}", allowance.name));
        }
    }
    assert!(faults.is_empty(), "{name}: see {}\n{}", keep(&frame, name), faults.join("\n"));
}

/// The frame is more than one tile each way, and no multiple of a tile or a SIMD vector.
fn check(features: &[Feature]) {
    for seed in seeds(4) {
        let scene = random::scene(seed, (91, 69), 10, features);
        assert_exact(&scene, features, &format!("seed {seed}"));
    }
}

macro_rules! checks {
    ($($name:ident: $features:expr;)*) => {$(
        #[test]
        fn $name() {
            check($features);
        }
    )*};
}

checks! {
    both_projections_and_handednesses_match: &[];
    mirrored_and_stretched_meshes_match: &[Stretching];
    children_of_mirrored_and_stretched_parents_match: &[Stretching, Hierarchy];
    near_and_far_clipping_matches: &[Clipping, VertexColors];
    vertex_colors_are_perspective_correct: &[VertexColors];
    nearest_textures_match_in_every_wrap_mode: &[NearestTextures, Clipping];
    trilinear_textures_match_in_every_wrap_mode: &[TrilinearTextures];
    suns_and_point_lights_match: &[Lights, Hierarchy, Stretching];
    fog_matches: &[Fog, Glow];
    the_sky_matches: &[Sky];
    emissive_and_unlit_materials_match: &[Glow, NearestTextures];
    specular_highlights_match: &[Specular, Lights];
    masked_materials_match: &[Masking, VertexColors];
    blended_materials_match: &[Blending, VertexColors, NearestTextures];
    blended_surfaces_choose_their_mip_levels_and_fade_in_fog: &[Blending, TrilinearTextures, Fog];
    multisampling_matches: &[Multisampling];
    multisampled_masks_and_blends_match: &[Multisampling, Masking, Blending, Clipping];
    shadows_match_away_from_their_edges: &[Shadows, Stretching];
    masks_cast_shadows_with_holes_and_blends_cast_none: &[Shadows, Masking, Blending];
    every_sun_casts_shadows: &[Shadows, Lights];
    the_metallic_roughness_brdf_matches: &[Physical, Lights];
    normal_and_other_maps_match: &[Maps, Physical, Glow, Stretching];
    spot_lights_match: &[SpotLights, Specular];
    shadows_of_point_and_spot_lights_match: &[SpotLights, LocalShadows, Masking];
    added_light_and_solid_blends_match: &[Blending, OtherBlending];
    tone_mapping_comes_after_blending_and_before_samples_are_averaged: &[ToneMapped, Blending, OtherBlending, Multisampling];
    everything_at_once_matches: EVERYTHING;
}

#[test]
fn a_seam_between_the_faces_of_a_cube_map_casts_no_shadow() {
    let features = [SpotLights, LocalShadows, Masking];
    assert_exact(&random::scene(167, (91, 69), 10, &features), &features, "seam");
}

#[test]
fn a_pixel_that_the_near_or_far_plane_cuts_is_lit_at_its_true_depth() {
    for seed in [5, 22] {
        let scene = random::scene(seed, (91, 69), 10, EVERYTHING);
        assert_exact(&scene, EVERYTHING, &format!("seed {seed}"));
    }
}

#[test]
fn crowds_of_meshes_a_few_pixels_wide_match() {
    for seed in seeds(4) {
        let mut scene = random::scene(seed, (91, 69), 150, &[Stretching]);
        scene.nodes[1..].iter_mut().for_each(|node| node.transform.scale *= 0.4);
        assert_exact(&scene, &[], &format!("seed {seed}"));
    }
}

#[test]
fn a_camera_under_a_turned_and_stretched_parent_matches() {
    for seed in seeds(4) {
        let mut scene = random::scene(seed, (91, 69), 10, &[]);
        let camera = scene.nodes.remove(0);
        scene.nodes[0].transform = scene.nodes[0].transform.with_scale(vec3(1.3, -0.8, 1.0));
        scene.nodes[0].transform.position *= 0.2;
        scene.nodes.push(crate::scene::Node { parent: Some(0), ..camera });
        assert_exact(&scene, &[], &format!("seed {seed}"));
    }
}
