//! Ambient occlusion darkens corners, and nothing else.

use cubelet::prelude::*;
use cubelet_tests::{Dice, Studio};

use crate::{assert_alike, assert_same_everywhere, empty, furnish, light, outside, picture};

const SIZE: (u32, u32) = (480, 300);

/// A white floor at a height of 0, in white light from all sides.
fn floor(camera: Camera, samples: u32) -> App {
    let mut app = empty(SIZE);
    app.environment.ambient = Color::WHITE;
    app.environment.background = Color::WHITE;
    app.environment.samples = samples;
    app.environment.ambient_occlusion = Some(AmbientOcclusion::default());
    app.world.spawn((Transform::at(1.0, 3.0, 5.0).looking_at(Vec3::ZERO), camera));
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(60.0)), Mesh::plane()));
    app
}

/// The same with a wall along the X axis.
fn corner(camera: Camera, samples: u32) -> App {
    let mut app = floor(camera, samples);
    app.world
        .spawn((Transform::at(0.0, 0.0, -5.0).with_scale(vec3(60.0, 10.0, 10.0)), Mesh::cube()));
    app
}

fn every_view(check: impl Fn(Camera, u32)) {
    for camera in [Camera::default(), Camera::orthographic(6.0)] {
        [1, 4].into_iter().for_each(|samples| check(camera, samples));
    }
}

/// The light that a point shows in the last frame.
fn brightness(app: &App, point: Vec3) -> f32 {
    let pixel = app.pixel_in(app.camera().unwrap(), point).unwrap().as_uvec2();
    light(app.frame().pixel(pixel.x, pixel.y)).y
}

#[test]
fn a_corner_darkens_smoothly_and_no_further_than_the_radius() {
    every_view(|camera, samples| {
        let mut app = corner(camera, samples);
        app.draw();
        for away in [Vec3::Y, Vec3::Z] {
            let shades =
                Vec::from_iter((1..14).map(|step| brightness(&app, away * step as f32 * 0.05)));
            assert!((0.35..0.8).contains(&shades[0]), "{shades:?}");
            assert!(shades.windows(2).all(|pair| pair[1] > pair[0] - 0.02), "{shades:?}");
            assert_eq!(shades[12], 1.0);
        }
    });
}

#[test]
fn open_ground_and_what_floats_over_it_get_no_shade_and_no_halo() {
    every_view(|camera, samples| {
        let mut app = floor(camera, samples);
        app.world.spawn((Transform::at(-1.0, 1.5, 0.0), Mesh::cube()));
        app.world.spawn((Transform::at(1.0, 1.5, 0.0), Mesh::sphere()));
        let occluded = picture(&mut app);
        app.environment.ambient_occlusion = None;
        assert_alike(&occluded, &picture(&mut app), 6);
    });
}

#[test]
fn it_stays_on_its_surface_while_the_camera_moves() {
    let mut app = corner(Camera::default(), 1);
    let shades = Vec::from_iter((0..12).map(|step| {
        let eye = Transform::at(step as f32 * 0.13, 3.0, 5.0 - step as f32 * 0.11);
        let camera = app.camera().unwrap();
        app.world.insert_one(camera, eye.looking_at(Vec3::X * step as f32 * -0.1)).unwrap();
        app.draw();
        brightness(&app, Vec3::Z * 0.15)
    }));
    let spread =
        shades.iter().copied().fold(0.0, f32::max) - shades.iter().copied().fold(1.0, f32::min);
    assert!(shades[0] < 0.95 && spread < 0.1, "{shades:?}");
}

#[test]
fn direct_light_and_a_glow_are_left_alone() {
    let mut app = corner(Camera::default(), 1);
    app.environment.ambient = Color::BLACK;
    app.world.spawn((
        Transform::IDENTITY,
        Sun::shining(vec3(0.2, -1.0, -1.0)).with_light(Color::WHITE, 0.5),
    ));
    app.world.spawn((Transform::at(0.0, 1.0, 1.0), PointLight::new(Color::WHITE, 0.3, 9.0)));
    let glow = Material::default().with_emissive(Color::rgb(0.2, 0.0, 0.0));
    app.world.spawn((Transform::at(-2.0, 0.5, 0.7), Mesh::cube(), glow));
    let occluded = picture(&mut app);
    app.environment.ambient_occlusion = None;
    assert_alike(&occluded, &picture(&mut app), 1);
}

#[test]
fn it_is_the_same_everywhere_and_takes_any_numbers_and_sizes() {
    assert_same_everywhere(|app| {
        let dice = &mut Dice::new(4);
        furnish(app, dice);
        app.world.spawn((outside(dice), Camera::default()));
        app.environment.ambient_occlusion = Some(AmbientOcclusion::new(1.0, 1.0));
    });
    let mut app = corner(Camera::default(), 4);
    for size in [(1, 1), (3, 70), (131, 2)] {
        app.resize(size.0, size.1).unwrap();
        for bad in [0.0, -1.0, f32::NAN, 1e-30] {
            app.environment.ambient_occlusion = Some(AmbientOcclusion::new(bad, f32::INFINITY));
            assert!(picture(&mut app).pixels().iter().all(|&pixel| pixel == 0xffffff));
        }
        app.environment.ambient_occlusion = Some(AmbientOcclusion::new(f32::INFINITY, 1.0));
        app.draw();
    }
}

#[test]
fn it_and_agx_load_and_save() {
    let studio = Studio::default();
    let scene = r#"{"version": 1, "tone_mapping": "agx", "ambient_occlusion": {"radius": 2}}"#;
    let mut path = studio.write("scene.json", scene);
    for _ in 0..2 {
        let mut app = empty((1, 1));
        app.load_scene(&path).unwrap();
        assert_eq!(app.environment.ambient_occlusion, Some(AmbientOcclusion::new(2.0, 1.0)));
        assert_eq!(app.environment.tone_mapping, ToneMapping::Agx);
        path = studio.path("saved.json");
        app.save_scene(&path).unwrap();
    }
    let refusal =
        empty((1, 1)).load_scene(studio.write("bad.json", scene.replace('2', "-2"))).unwrap_err();
    assert!(refusal.to_string().contains("ambient_occlusion: `radius`"), "{refusal}");
}
