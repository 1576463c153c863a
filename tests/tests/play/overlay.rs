//! The HUD, fonts and gizmos.

use cubelet::prelude::*;
use cubelet_tests::rounds;
use fastrand::Rng;

use crate::{ODD, STEP, app, place};

const NANUM: &str = "/usr/share/fonts/truetype/nanum/NanumGothic.ttf";
const RED: u32 = 0xff0000;

fn count(app: &App, color: u32) -> usize {
    app.frame().pixels().iter().filter(|&&pixel| pixel == color).count()
}

fn written(font: &Font, text: &'static str) -> Frame {
    let mut app = app(96, 48);
    app.hud.set_font(font.clone());
    app.add_system(Stage::Update, move |ctx| _ = ctx.hud.text(Vec2::ZERO, text).size(32.0));
    app.step(STEP).unwrap();
    app.frame().clone()
}

#[test]
fn the_hud_covers_gizmos_and_both_last_one_frame() {
    let mut app = app(20, 9);
    app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::default()));
    app.add_system(Stage::Update, |ctx| {
        if ctx.time.frame() == 1 {
            ctx.hud.rect(Vec2::ZERO, vec2(5.0, 9.0), Color::WHITE).anchor(Anchor::Right);
            ctx.gizmos.line(Vec3::X * -99.0, Vec3::X * 99.0, Color::hex(RED));
        }
    });
    app.step(STEP).unwrap();
    assert_eq!((count(&app, 0xffffff), count(&app, RED)), (45, 15));
    app.step(STEP).unwrap();
    assert_eq!(count(&app, 0), 180);
}

#[test]
fn a_cube_hides_a_box_inside_it_and_shows_its_own_front_edges() {
    for seed in 0..rounds(12) as u64 {
        // Seen straight on, a cube's hidden edges lie on those in front.
        let is_askew =
            |cube: &Transform| (cube.rotation.inverse() * Vec3::Z).abs().min_element() > 0.2;
        let rng = &mut Rng::with_seed(seed);
        let cube = std::iter::repeat_with(|| place(rng, 0.2)).find(is_askew).unwrap();
        let lines = |scale: f32, solid: bool| {
            let mut app = app(96, 96);
            let camera = [Camera::default(), Camera::orthographic(4.0)][seed as usize % 2];
            app.world.spawn((Transform::at(0.0, 0.0, 3.5), camera));
            app.world.spawn_batch(solid.then(|| (cube, Mesh::cube())));
            let outline = cube.with_scale(cube.scale * scale);
            app.add_system(Stage::Update, move |ctx| ctx.gizmos.cuboid(outline, Color::hex(RED)));
            app.step(STEP).unwrap();
            count(&app, RED) as f32
        };
        assert_eq!(lines(0.5, true), 0.0, "seed {seed}");
        // Of twelve edges, four to nine face the camera.
        let shown = lines(1.0, true) / lines(1.0, false);
        assert!((0.33..0.95).contains(&shown), "seed {seed}: {shown}");
    }
}

#[test]
fn odd_numbers_leave_the_rest_of_the_overlay_whole() {
    let mut app = app(7, 5);
    app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::default()));
    let (mut rng, texture) = (Rng::with_seed(5), Texture::new(3, 2, &[200; 24]).unwrap());
    app.add_system(Stage::Update, move |ctx| {
        let mut odd = || ODD.get(rng.usize(..40)).copied().unwrap_or(rng.f32() * 9.0 - 2.0);
        let color = Color::rgba(odd(), odd(), odd(), odd());
        let [a, b, c, d] = [(); 4].map(|()| vec2(odd(), odd()));
        ctx.gizmos.line(a.extend(odd()), b.extend(odd()), color);
        ctx.gizmos.axes(Transform::from_position(c.extend(odd())));
        ctx.hud.set_scale(odd());
        ctx.hud.rect(a, b, color).anchor(Anchor::Center);
        ctx.hud.sprite(a, b, &texture).region(c, d).color(color);
        ctx.hud.text(c, "a\t\0\u{10ffff}\n\né").size(odd()).color(color).background(color);
        ctx.hud.set_scale(1.0);
        ctx.hud.rect(Vec2::ZERO, Vec2::ONE, Color::hex(RED));
    });
    for _ in 0..rounds(500) {
        app.step(STEP).unwrap();
        assert_eq!(app.frame().pixel(0, 0), RED);
        assert!(app.frame().pixels().iter().all(|pixel| pixel >> 24 == 0));
    }
}

#[test]
fn a_file_that_is_no_font_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("글꼴.ttf");
    assert!(Font::load(&path).unwrap_err().to_string().contains("글꼴.ttf: "));
    for content in ["", "<html>Not found</html>"] {
        std::fs::write(&path, content).unwrap();
        let error = Font::load(&path).unwrap_err().to_string();
        assert_eq!(error, format!("{}: not a TrueType or OpenType font", path.display()));
    }
}

#[test]
fn letters_that_the_font_lacks_show_as_one_box() {
    let font = Font::default();
    assert_eq!(written(&font, "한"), written(&font, "글"));
    assert_ne!(written(&font, "한"), written(&font, " "));
}

#[test]
#[ignore = "needs the fonts-nanum package"]
fn korean_draws_with_a_font_that_has_it() {
    let (nanum, built_in) = (Font::load(NANUM).unwrap(), Font::default());
    let pictures = [written(&nanum, "한"), written(&nanum, "글"), written(&built_in, "한")];
    assert!(pictures[0] != pictures[1] && !pictures[..2].contains(&pictures[2]));
    assert!(pictures[0].pixels().iter().filter(|&&pixel| pixel != 0).count() > 150);

    let mut hud = Hud::default();
    let georgian = hud.measure("ღ", 32.0).x;
    hud.set_font(nanum);
    assert_eq!((hud.measure("한글", 32.0).x, hud.measure("ღ", 32.0).x), (60.0, georgian));
}

/// The pixel that the texels under it should give, worked out one pixel at a time.
fn expected_pixel(texels: &[[u8; 4]], tint: Color, below: Color) -> u32 {
    let (mut light, mut alpha) = (Vec3::ZERO, 0.0);
    for &[r, g, b, a] in texels {
        let color = Color::hex(u32::from_be_bytes([0, r, g, b])) * tint;
        let share = f32::from(a) / 255.0 * tint.a / texels.len() as f32;
        (light, alpha) = (light + vec3(color.r, color.g, color.b) * share, alpha + share);
    }
    let light = light + vec3(below.r, below.g, below.b) * (1.0 - alpha);
    Color::rgb(light.x, light.y, light.z).to_hex()
}

#[test]
fn a_sprite_is_a_copy_at_one_to_one_and_blends_in_linear_light_at_any_size() {
    const SIDE: usize = 600;
    let rng = &mut Rng::with_seed(6);
    let texels = Vec::from_iter((0..SIDE * SIDE).map(|at| {
        let alpha = [255, rng.u8(..), 0][at / 50 % 3];
        [rng.u8(..), rng.u8(..), rng.u8(..), alpha]
    }));
    let texture = Texture::new(SIDE as u32, SIDE as u32, texels.as_flattened()).unwrap();
    // Texels that a pixel covers and pixels that a texel covers, along each axis.
    for (shrink, grow) in [(1, 1), (1, 2), (2, 1)] {
        for tint in [Color::WHITE, Color::rgba(0.9, 0.5, 0.1, 0.7)] {
            let (mut app, below) = (app(290, 200), Color::hex(0x336699));
            app.environment.background = below;
            let size = Vec2::splat((SIDE * grow / shrink) as f32);
            app.hud.sprite(vec2(-7.0, -3.0), size, &texture).color(tint);
            app.step(STEP).unwrap();
            for (x, y) in (0..290).flat_map(|x| (0..200).map(move |y| (x, y))) {
                let first = (y + 3) * shrink / grow * SIDE + (x + 7) * shrink / grow;
                let under = (0..shrink).flat_map(|row| &texels[first + row * SIDE..][..shrink]);
                let under = Vec::from_iter(under.copied());
                let is_exact = shrink == 1 && tint == Color::WHITE && under[0][3] % 255 == 0;
                let expected = expected_pixel(&under, tint, below).to_be_bytes();
                let found = app.frame().pixel(x as u32, y as u32).to_be_bytes();
                let error = expected.iter().zip(found).map(|(a, b)| a.abs_diff(b)).max().unwrap();
                assert!(error <= u8::from(!is_exact), "{found:?} is not {expected:?} at {x}, {y}");
            }
        }
    }
}

#[test]
fn a_line_on_a_surface_shows_whatever_the_samples_and_the_render_scale() {
    let red_pixels = |samples: u32, scale: f32, height: f32| {
        let mut app = app(320, 180);
        app.environment.samples = samples;
        app.render_scale.scale = scale;
        app.world.spawn((Transform::at(0.0, 12.0, 16.0).looking_at(Vec3::ZERO), Camera::default()));
        app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(40.0)), Mesh::plane()));
        for (from, to) in [
            (vec3(2.0, 0.0, -5.0), vec3(2.0, 0.0, 5.0)),
            (vec3(-9.0, 0.0, 1.0), vec3(0.0, 0.0, 2.0)),
        ] {
            app.gizmos.line(from.with_y(height), to.with_y(height), Color::hex(0xff0000));
        }
        app.draw();
        app.frame().pixels().iter().filter(|&&pixel| pixel == 0xff0000).count()
    };
    let whole = red_pixels(1, 1.0, 0.0);
    assert!(whole > 100);
    for (samples, scale) in [(4, 1.0), (1, 0.5), (4, 0.7)] {
        assert_eq!([0.0, -0.6].map(|height| red_pixels(samples, scale, height)), [whole, 0]);
    }
}
