//! The shortcuts of shading, each against the long way round.

use cubelet::prelude::*;
use cubelet::{Shader, Wrap};
use cubelet_tests::{Dice, seeds};

use crate::looks::{cover, square, stage, texture};
use crate::pictures::{app, assert_same, draw, keep, levels, places, unlit};

/// A shader that changes nothing still takes a material off every shortcut.
fn the_long_way(material: &Material) -> Material {
    material.clone().with_shader(Shader::surface(|s| s.albedo *= 1.0).unwrap())
}

#[track_caller]
fn assert_close(frame: &Frame, expected: &Frame, most: u8) {
    assert!(frame.pixels().iter().any(|&pixel| pixel != frame.pixel(0, 0)));
    for (x, y) in places(frame) {
        let [found, wanted] = [frame, expected].map(|it| levels(it.pixel(x, y)));
        let is_close = (0..3).all(|k| found[k].abs_diff(wanted[k]) <= most);
        assert!(is_close, "({x}, {y}) is {found:?}, not {wanted:?}: see {}", keep(frame, "short"));
    }
}

/// Four upright gradients, side by side.
fn palette() -> Texture {
    texture(128, |x, y| {
        let shade = 250 - y as u8;
        [[shade, 40, 30, 255], [20, shade, 90, 255], [60, 60, shade, 255], [shade, shade, 0, 255]]
            [x as usize / 32]
    })
}

/// A ball whose UVs fill the box from `low` to `high`.
fn ball(low: Vec2, high: Vec2) -> Mesh {
    let sphere = Mesh::sphere();
    let uvs = Vec::from_iter(sphere.uvs().iter().map(|&uv| low + uv * (high - low)));
    let builder = Mesh::builder(sphere.positions()).normals(sphere.normals()).uvs(uvs);
    builder.indices(sphere.triangles().as_flattened()).build().unwrap()
}

fn balls(seed: u64, size: f32, mesh: &Mesh, material: Material) -> Frame {
    let mut dice = Dice::new(seed);
    let mut app = app((120, 90));
    app.environment.samples = dice.pick(&[1, 4]);
    app.world.spawn((Transform::at(0.0, 0.0, 6.0), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -1.0, -1.0))));
    for _ in 0..6 {
        let place = dice.pose(2.0).with_scale(Vec3::splat(size));
        app.world.spawn((place, mesh.clone(), material.clone(), Tint(dice.color())));
    }
    draw(&mut app)
}

#[test]
fn colours_that_are_baked_from_a_palette_are_those_that_sampling_gives() {
    let mesh = ball(vec2(0.37, 0.1), vec2(0.38, 0.5));
    for seed in seeds(4) {
        let material = Material::default().with_texture(palette()).with_filter(Filter::Bilinear);
        let sampled = balls(seed, 2.0, &mesh, the_long_way(&material));
        assert_close(&balls(seed, 2.0, &mesh, material), &sampled, 3);
    }
}

#[test]
fn a_palettes_other_patches_do_not_bleed_in_from_afar() {
    let mesh = ball(vec2(0.26, 0.02), vec2(0.49, 0.98));
    let frame = balls(0, 0.3, &mesh, unlit(Color::WHITE).with_texture(palette()));
    let sharp = unlit(Color::WHITE).with_texture(palette()).with_filter(Filter::Bilinear);
    assert_close(&frame, &balls(0, 0.3, &mesh, the_long_way(&sharp)), 3);
}

#[test]
fn a_texture_with_detail_is_sampled_however_small_the_triangles_are_on_it() {
    let waves = texture(16, |x, y| [(128.0 + 100.0 * ((x + y) as f32).sin()) as u8, 0, 0, 255]);
    let thin_line = texture(128, |x, _| if x == 61 { [0, 0, 0, 255] } else { [255; 4] });
    for detailed in [waves, thin_line] {
        let mesh = ball(vec2(0.4, 0.4), vec2(0.6, 0.6));
        let material = unlit(Color::WHITE).with_texture(detailed);
        for size in [0.1, 2.0] {
            let sampled = balls(1, size, &mesh, the_long_way(&material));
            assert_close(&balls(1, size, &mesh, material.clone()), &sampled, 0);
        }
    }
}

#[test]
fn trimming_a_puffs_clear_corners_leaves_out_nothing_that_shows() {
    for seed in seeds(8) {
        let draw = |is_short: bool| {
            let mut dice = Dice::new(seed);
            let center = dice.vector(0.0..32.0).truncate();
            let puff = texture(32, |x, y| {
                let is_inside = vec2(x as f32, y as f32).distance(center) < 12.0;
                [255, 200, 100, if is_inside { 200 } else { 0 }]
            });
            let wrap = dice.pick(&[Wrap::Repeat, Wrap::Clamp]);
            let material = unlit(Color::WHITE).with_texture(puff).with_wrap(wrap, wrap);
            let material = material.with_alpha_mode(AlphaMode::Blend);
            let material = if is_short { material } else { the_long_way(&material) };
            let mut app = app((120, 90));
            app.world.spawn((Transform::at(0.0, 0.0, 9.0), Camera::orthographic(6.0)));
            for _ in 0..4 {
                let place = dice.pose(2.0).with_scale(dice.vector(0.5..4.0));
                app.world.spawn((place, Mesh::plane(), material.clone()));
            }
            draw(&mut app)
        };
        assert_close(&draw(true), &draw(false), 3);
    }
}

/// Draws the stage twice under a sun: as it is, and with a lamp that reaches nothing but makes the
/// renderer light every pixel on its own.
fn lit_by_triangle_and_by_pixel(mut app: App) -> [Frame; 2] {
    app.environment.ambient = Color::hex(0x404040);
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(1.0, -1.0, -0.7))));
    let by_triangle = draw(&mut app);
    app.world.spawn((Transform::at(0.0, 0.0, 4.0), PointLight::new(Color::WHITE, 1.0, 0.1)));
    [by_triangle, draw(&mut app)]
}

#[test]
fn flat_faces_get_the_same_light_once_as_at_each_pixel() {
    let mut app = stage();
    let mut dice = Dice::new(1);
    for _ in 0..30 {
        app.world.spawn((dice.pose(1.0), Mesh::cube(), Tint(dice.color())));
    }
    let [by_triangle, by_pixel] = lit_by_triangle_and_by_pixel(app);
    assert_same(&by_triangle, &by_pixel, "with an idle lamp");
}

#[test]
fn forward_shading_agrees_with_shading_in_batches() {
    let mut app = stage();
    let mut dice = Dice::new(1);
    let smooth = texture(64, |x, y| [4 * x as u8, 4 * y as u8, 200, 60 + 2 * x as u8]);
    for mode in [AlphaMode::Blend, AlphaMode::Add].into_iter().cycle().take(6) {
        let material = Material::new(dice.color()).with_texture(smooth.clone());
        let material = material
            .with_alpha_mode(mode)
            .with_wrap(Wrap::Clamp, Wrap::Clamp)
            .with_double_sided(true);
        app.world.spawn((dice.pose(1.0), square().build().unwrap(), material));
    }
    let [forward, batched] = lit_by_triangle_and_by_pixel(app);
    assert!(cover(&forward) > 0.3);
    for (&forward, &batched) in forward.pixels().iter().zip(batched.pixels()) {
        let mut channels = forward.to_le_bytes().into_iter().zip(batched.to_le_bytes());
        assert!(channels.all(|(a, b)| a.abs_diff(b) <= 1), "{forward:06x} and {batched:06x}");
    }
}
