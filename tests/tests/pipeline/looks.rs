//! Texture filters, masks, blending and light from all sides, each against a value that is known.

use cubelet::glam::Affine2;
use cubelet::prelude::*;
use cubelet::{MapKind, Panorama, TextureMap, ToneMapping};
use cubelet_tests::Dice;

use crate::pictures::{app, assert_filled, assert_same, draw, levels, places, unlit};

const SIDE: u32 = 128;
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// Shows the square from -1 to 1 of the XY plane, where a matte surface is its albedo.
pub fn stage() -> App {
    let mut app = app((SIDE, SIDE));
    app.environment.ambient = Color::WHITE;
    app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::orthographic(2.0)));
    app
}

/// A square that fills the stage when it is not moved.
pub fn square() -> cubelet::MeshBuilder {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(Vec2::from);
    Mesh::builder(corners.map(|at| at.extend(0.0)))
        .uvs(corners.map(|at| Vec2::new(at.x, -at.y) * 0.5 + 0.5))
        .indices([0, 1, 2, 0, 2, 3])
}

pub fn texture(side: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Texture {
    let texels = Vec::from_iter((0..side * side).map(|at| texel(at % side, at / side)));
    Texture::new(side, side, texels.as_flattened()).unwrap()
}

fn show(material: Material, transform: Transform, change: impl FnOnce(&mut Environment)) -> Frame {
    let mut app = stage();
    change(&mut app.environment);
    app.world.spawn((transform, square().build().unwrap(), material));
    draw(&mut app)
}

/// Yellow discs on clear black, which cover 31% of it.
fn leaves() -> Material {
    let inside =
        |x: u32, y: u32| (Vec2::new((x % 16) as f32, (y % 16) as f32) - 7.5).length() < 5.0;
    Material::default()
        .with_texture(texture(256, |x, y| if inside(x, y) { [255, 255, 0, 255] } else { [0; 4] }))
}

pub fn cover(frame: &Frame) -> f32 {
    frame.pixels().iter().filter(|&&pixel| pixel != 0).count() as f32 / (SIDE * SIDE) as f32
}

#[test]
fn a_mask_covers_as_much_from_far_as_from_near() {
    for (repeats, samples) in [(0.5, 1), (2.1, 1), (4.1, 1), (8.3, 4), (33.0, 1)] {
        let material =
            leaves().with_alpha_mode(AlphaMode::Mask(0.5)).with_uv_scale(Vec2::splat(repeats));
        let found = cover(&show(material, Transform::IDENTITY, |it| it.samples = samples));
        assert!((found - 0.31).abs() < 0.1, "{found} at {repeats} repeats");
    }
}

#[test]
fn the_colour_of_clear_texels_never_shows() {
    for (mode, repeats) in [AlphaMode::Mask(0.5), AlphaMode::Blend]
        .into_iter()
        .flat_map(|mode| [(mode, 0.1), (mode, 1.7)])
    {
        let material = leaves().with_alpha_mode(mode).with_uv_scale(Vec2::splat(repeats));
        let frame = show(material, Transform::IDENTITY, |it| it.background = Color::hex(0xffff00));
        assert_filled(&frame, 0xffff00, &format!("{mode:?} {repeats}"));
    }
}

#[test]
fn an_atlas_does_not_bleed_with_four_samples() {
    let atlas = texture(48, |x, y| if (x / 16, y / 16) == (1, 1) { GREEN } else { RED });
    let cell = Material::default().with_texture(atlas).with_filter(Filter::Nearest);
    let cell = cell.with_uv_scale(Vec2::splat(0.33)).with_uv_offset(Vec2::splat(0.335));
    let (mut app, turn) = (stage(), Quat::from_rotation_z(0.3));
    app.environment.samples = 4;
    for at in (0..169).map(|at| vec3((at % 13 - 6) as f32, (at / 13 - 6) as f32, 0.0) / 4.0) {
        let transform =
            Transform::from_position(turn * at).with_rotation(turn).with_scale(Vec3::splat(0.13));
        app.world.spawn((transform, square().build().unwrap(), cell.clone()));
    }
    assert_filled(&draw(&mut app), 0x00ff00, "tiles");
}

#[test]
fn anisotropy_keeps_lines_apart_at_a_grazing_angle() {
    let stripes = Material::default()
        .with_texture(texture(256, |x, _| if x % 16 < 8 { [255; 4] } else { [0, 0, 0, 255] }));
    let contrast = |anisotropy| {
        let tilted = Transform::IDENTITY.with_scale(vec3(1.0, 1.0 / 8.0, 1.0));
        let frame = show(stripes.clone(), tilted, |it| it.anisotropy = anisotropy);
        levels(frame.pixel(17, 64))[1].abs_diff(levels(frame.pixel(21, 64))[1])
    };
    assert_eq!([contrast(1), contrast(16)], [0, 255]);
}

#[test]
fn filters_differ_as_they_say_when_magnified_and_when_minified() {
    let checks = Material::default()
        .with_texture(texture(64, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let greys = |filter, repeats| {
        let frame = show(
            checks.clone().with_filter(filter).with_uv_scale(Vec2::splat(repeats)),
            Transform::IDENTITY,
            |_| {},
        );
        std::collections::BTreeSet::from_iter(frame.pixels().iter().map(|&pixel| levels(pixel)[0]))
    };
    for (filter, is_crisp, has_mips) in [
        (Filter::Linear, false, true),
        (Filter::Nearest, true, false),
        (Filter::Pixelated, true, true),
        (Filter::Bilinear, false, false),
    ] {
        assert_eq!(greys(filter, 0.13) == [0, 255].into(), is_crisp, "{filter:?}");
        assert_eq!(greys(filter, 13.3).is_subset(&[187, 188].into()), has_mips, "{filter:?}");
    }
}

#[test]
fn a_map_reads_its_own_set_of_uvs() {
    let halves =
        TextureMap::new(texture(2, |x, _| [RED, GREEN][x as usize])).with_filter(Filter::Nearest);
    for (set, expected) in [(0, 0xff0000), (1, 0x00ff00)] {
        let (mut app, mesh) =
            (stage(), square().uvs([Vec2::splat(0.2); 4]).uvs1([Vec2::splat(0.7); 4]));
        let material = Material::new(Color::BLACK)
            .with_emissive(Color::WHITE)
            .with_map(MapKind::Emissive, halves.clone().with_uv_set(set));
        app.world.spawn((Transform::IDENTITY, mesh.build().unwrap(), material));
        assert_filled(&draw(&mut app), expected, "emissive");
    }
}

#[test]
fn a_normal_map_with_derived_tangents_leans_along_u_and_up_the_picture() {
    for (texel, lean) in [([204, 128, 230, 255], Vec3::X), ([128, 204, 230, 255], Vec3::Y)] {
        let mut app = stage();
        app.environment.ambient = Color::BLACK;
        app.world.spawn((Transform::IDENTITY, Sun::shining(-(lean * 0.6 + Vec3::Z * 0.8))));
        app.world.spawn((
            Transform::IDENTITY,
            square().build().unwrap(),
            Material::default().with_map(MapKind::Normal, texture(1, |_, _| texel)),
        ));
        assert_filled(&draw(&mut app), 0xffffff, "facing the sun");
    }
}

#[test]
fn a_normal_map_takes_its_relief_along_when_it_is_mirrored_or_turned() {
    let leans_right = texture(1, |_, _| [204, 128, 230, 255]);
    let mirror = Affine2::from_scale(Vec2::new(-1.0, 1.0));
    let turn = Affine2::from_angle(std::f32::consts::FRAC_PI_2);
    for (uv_scale, transform, lean) in [
        (Vec2::new(-1.0, 1.0), Affine2::IDENTITY, Vec3::NEG_X),
        (Vec2::ONE, mirror, Vec3::NEG_X),
        (Vec2::new(-3.0, 1.0), mirror, Vec3::X),
        (Vec2::ONE, turn, Vec3::Y),
    ] {
        let mut app = stage();
        app.environment.ambient = Color::BLACK;
        app.world.spawn((Transform::IDENTITY, Sun::shining(-(lean * 0.6 + Vec3::Z * 0.8))));
        let map = TextureMap::new(leans_right.clone()).with_transform(transform);
        let material = Material::default().with_map(MapKind::Normal, map).with_uv_scale(uv_scale);
        app.world.spawn((Transform::IDENTITY, square().build().unwrap(), material));
        assert_filled(&draw(&mut app), 0xffffff, &format!("leaning to {lean}"));
    }
}

#[test]
fn fog_dims_added_light_and_adds_no_colour_of_its_own() {
    let glow = Material::new(Color::rgb(0.8, 0.0, 0.0)).with_alpha_mode(AlphaMode::Add);
    // A highlight takes it off the forward path.
    for material in [glow.clone().with_unlit(true), glow.with_roughness(1.0).with_metallic(0.0)] {
        let frame = show(material, Transform::IDENTITY, |it| {
            it.fog = Some(Fog::new(Color::hex(0x0000ff), 0.0, 10.0));
        });
        let Color { r, b, .. } = Color::hex(frame.pixel(64, 64));
        assert!((r - 0.4).abs() < 0.02 && b < 0.03, "{r} of red and {b} of blue");
    }
}

#[test]
fn glass_tints_what_is_behind_it_and_fog_can_be_turned_off() {
    let glass =
        unlit(Color::hex(0xffff00)).with_alpha_mode(AlphaMode::Blend).with_transmission(1.0);
    assert_filled(
        &show(glass, Transform::IDENTITY, |it| it.background = Color::hex(0x00ffff)),
        0x00ff00,
        "glass",
    );
    for (fog, expected) in [(true, 0x0000ff), (false, 0xffffff)] {
        let frame = show(Material::default().with_fog(fog), Transform::IDENTITY, |it| {
            it.fog = Some(Fog::new(Color::hex(0x0000ff), 0.0, 1.0))
        });
        assert_filled(&frame, expected, "fog");
    }
}

fn ball(material: Material, change: impl FnOnce(&mut Environment)) -> Frame {
    let mut app = stage();
    app.environment.ambient = Color::BLACK;
    change(&mut app.environment);
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(1.9)), Mesh::sphere(), material));
    draw(&mut app)
}

/// The white furnace test: a white surface neither makes nor loses light.
#[test]
fn a_white_ball_vanishes_in_even_light() {
    let grey = Color::hex(0xa0a0a0);
    let panorama = Panorama::new(1, 1, [[grey.r; 3]]).unwrap();
    for (metallic, roughness) in
        [(0.0, 0.0), (0.0, 0.7), (0.5, 0.2), (0.5, 0.8), (1.0, 0.0), (1.0, 0.4), (1.0, 1.0)]
    {
        let material = Material::default().with_metallic(metallic).with_roughness(roughness);
        let under_sky = ball(material.clone(), |it| {
            it.sky = Some(Sky::new(grey, grey, grey).with_lighting(1.0))
        });
        assert_filled(&under_sky, 0xa0a0a0, "sky");
        assert_same(
            &ball(material, |it| it.panorama = Some(panorama.clone())),
            &under_sky,
            "panorama",
        );
    }
}

#[test]
fn a_panorama_is_mirrored_in_polished_metal_and_lights_matte_surfaces_by_the_cosine() {
    let (above, below) = ([[1.0, 0.0, 0.0]; 64 * 16], [[0.0, 0.0, 1.0]; 64 * 16]);
    let panorama = Panorama::new(64, 32, [above, below].concat()).unwrap();
    let mirror = ball(Material::default().with_metallic(1.0).with_roughness(0.0), |it| {
        it.panorama = Some(panorama.clone())
    });
    assert_eq!([mirror.pixel(64, 50), mirror.pixel(64, 78)], [0xff0000, 0x0000ff]);
    let matte = ball(Material::default(), |it| it.panorama = Some(panorama));
    for y in [10, 30, 64, 100] {
        let (color, height) = (Color::hex(matte.pixel(64, y)), (63.5 - y as f32) / (64.0 * 0.95));
        assert!(
            (color.r - (0.5 + 0.5 * height)).abs() < 0.02 && (color.r + color.b - 1.0).abs() < 0.02,
            "{color:?} at {y}"
        );
    }
}

#[test]
fn a_small_sun_in_a_panorama_lights_a_matte_ball_as_a_sun_does() {
    const WIDTH: usize = 128;
    const HEIGHT: usize = 256;
    const ROWS: usize = 4;
    // The top rows are a disc about the zenith, which gives a surface that faces it a light of 0.9.
    let radiance = 0.9 / (std::f32::consts::PI * ROWS as f32 / HEIGHT as f32).sin().powi(2);
    let mut pixels = vec![[0.0; 3]; WIDTH * HEIGHT];
    pixels[..ROWS * WIDTH].fill([radiance; 3]);
    let panorama = Panorama::new(WIDTH as u32, HEIGHT as u32, pixels).unwrap();
    let frame = ball(Material::default(), |it| it.panorama = Some(panorama));
    for (x, y) in places(&frame) {
        let at = (Vec2::new(x as f32, y as f32) - 63.5) / (64.0 * 0.95);
        let light = Color::hex(frame.pixel(x, y)).g;
        let lambert = 0.9 * (-at.y).max(0.0);
        assert!(at.length() > 0.95 || (light - lambert).abs() < 0.03, "{light} at {at}");
    }
}

#[test]
fn a_polished_ball_glows_alike_wherever_it_lies_in_a_pixel() {
    let glows = [0.0, 0.13, 0.25, 0.4, 0.5, 0.63, 0.75, 0.9].map(|fraction| {
        let mut app = stage();
        app.environment.ambient = Color::BLACK;
        app.environment.bloom = 0.05;
        let mut sun = Sun::shining(vec3(-1.0, -1.0, -2.0));
        sun.intensity = 3.0;
        app.world.spawn((Transform::IDENTITY, sun));
        let position = vec3(fraction, (3.0 * fraction).fract(), 0.0) * 2.0 / SIDE as f32;
        let polished = Material::default().with_metallic(1.0).with_roughness(0.1);
        let place = Transform::from_position(position).with_scale(Vec3::splat(0.5));
        app.world.spawn((place, Mesh::sphere(), polished));
        let frame = draw(&mut app);
        let beside = places(&frame).filter(|&(x, y)| x.abs_diff(64).max(y.abs_diff(64)) > 20);
        beside.map(|(x, y)| Color::hex(frame.pixel(x, y)).g).sum::<f32>()
    });
    let least = glows.into_iter().fold(f32::MAX, f32::min);
    assert!(least > 0.0 && glows.iter().all(|&glow| glow < 2.0 * least), "{glows:?}");
}

#[test]
fn the_middle_of_a_panorama_is_along_minus_z_and_its_right_half_towards_x() {
    let colors = [0xff0000, 0x00ff00, 0x0000ff, 0xffffff];
    let pixels = Vec::from_iter(
        (0..64).map(|x| Color::hex(colors[(x + 8) / 16 % 4])).map(|it| [it.r, it.g, it.b]),
    );
    for (ahead, expected) in [Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::X].into_iter().zip(colors) {
        let mut app = app((16, 16));
        app.environment.panorama = Some(Panorama::new(64, 1, pixels.clone()).unwrap());
        app.world.spawn((Transform::IDENTITY.looking_at(ahead), Camera::default()));
        assert_filled(&draw(&mut app), expected, "the view");
    }
}

#[test]
fn bloom_spreads_its_share_of_the_light_widely_and_keeps_the_sum() {
    let lamp = |bloom| {
        show(
            unlit(Color::rgb(0.8, 0.8, 0.8)),
            Transform::IDENTITY.with_scale(Vec3::splat(0.25)),
            |it| it.bloom = bloom,
        )
    };
    let sum = |frame: &Frame| frame.pixels().iter().map(|&pixel| Color::hex(pixel).g).sum::<f32>();
    let (plain, glowing) = (lamp(0.0), lamp(0.5));
    assert!((sum(&glowing) / sum(&plain) - 1.0).abs() < 0.03);
    let row = Vec::from_iter((80..112).map(|x| levels(glowing.pixel(x, 64))[1]));
    assert!(row.is_sorted_by(|a, b| a >= b) && row[16] > 0, "{row:?}");
    assert!(places(&glowing).all(|(x, y)| {
        levels(glowing.pixel(x, y))[1].abs_diff(levels(glowing.pixel(127 - y, x))[1]) <= 1
    }));
    assert_filled(
        &show(unlit(Color::hex(0x406080)), Transform::IDENTITY, |it| it.bloom = 0.5),
        0x406080,
        "even light",
    );
}

#[test]
fn dark_gradients_are_dithered_only_with_tone_mapping() {
    let steps = |tone_mapping| {
        let (mut app, [dark, light]) = (stage(), [0.03, 0.035].map(|it| Color::rgb(it, it, it)));
        app.environment.tone_mapping = tone_mapping;
        app.world.spawn((
            Transform::IDENTITY,
            square().colors([dark, light, light, dark]).build().unwrap(),
        ));
        draw(&mut app).pixels()[..SIDE as usize]
            .windows(2)
            .filter(|pair| pair[0] != pair[1])
            .count()
    };
    assert!(steps(ToneMapping::None) <= 5 && steps(ToneMapping::Neutral) > 30);
}

#[test]
fn a_clear_pane_changes_no_pixel_behind_it() {
    let mut app = stage();
    (app.environment.tone_mapping, app.environment.exposure, app.environment.ambient) =
        (ToneMapping::Neutral, 1.3, Color::hex(0x404040));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(1.0, -1.0, -0.3))));
    let mut dice = Dice::new(1);
    for mesh in [Mesh::sphere(), Mesh::cube()].iter().cycle().take(12) {
        app.world.spawn((dice.pose(1.0), mesh.clone(), Tint(dice.color())));
    }
    let before = draw(&mut app);
    let clear = Material::new(Color::WHITE.with_alpha(0.0)).with_alpha_mode(AlphaMode::Blend);
    app.world.spawn((Transform::at(0.0, 0.0, 3.0), square().build().unwrap(), clear));
    assert_same(&draw(&mut app), &before, "behind the pane");
}
