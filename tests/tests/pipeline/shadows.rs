//! What a sun's shadows must do that a single picture of a small scene cannot show.

use std::f32::consts::FRAC_PI_2;

use cubelet::prelude::*;
use cubelet_tests::{Dice, seeds};

use crate::pictures::{app, draw, levels, move_camera, places};

/// A white floor 2,000 wide. It is black in shadow, and white under a sun that is straight above.
fn floor(size: (u32, u32), eye: Transform, camera: Camera, sunlight: Vec3) -> App {
    let mut app = app(size);
    app.environment.ambient = Color::BLACK;
    app.world.spawn((eye, camera));
    app.world.spawn((Transform::IDENTITY, Sun::shining(sunlight).with_shadows(true)));
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(2000.0)), Mesh::plane()));
    app
}

fn looking_down_from(height: f32) -> Transform {
    Transform::at(0.0, height, 0.0).with_yaw_pitch_roll(0.0, -FRAC_PI_2, 0.0)
}

#[test]
fn an_object_outside_the_view_casts_its_shadow() {
    for distance in [10.0, 100.0, 5000.0] {
        let sunlight = vec3(1.0, -1.0, 0.0);
        let mut app = floor((64, 64), looking_down_from(5.0), Camera::default(), sunlight);
        app.world.spawn((Transform::from_position(-sunlight * distance), Mesh::cube()));
        let frame = draw(&mut app);
        assert_eq!(app.counts().frustum_culled, 1);
        assert_eq!(frame.pixel(32, 32), 0, "a cube {distance} up");
        assert_ne!(frame.pixel(32, 4), 0, "a cube {distance} up");
    }
}

#[test]
fn a_hidden_object_casts_its_shadow() {
    let mut app = floor((64, 64), looking_down_from(20.0), Camera::default(), vec3(3.0, -1.0, 0.0));
    let lid = Transform::at(-1.0, 17.0, 0.0).with_scale(vec3(1.5, 0.01, 3.0));
    app.world.spawn((lid, Mesh::cube()));
    app.world.spawn((Transform::at(-7.5, 2.5, 0.0).with_scale(Vec3::splat(3.0)), Mesh::cube()));
    let frame = draw(&mut app);
    assert_eq!(app.counts().occlusion_culled, 1);
    assert_eq!(frame.pixel(32, 32), 0);
    assert_ne!(frame.pixel(32, 4), 0);
}

#[test]
fn a_bare_floor_does_not_shadow_itself() {
    for height in [1.0, 0.3, 0.05] {
        let eye = Transform::at(0.0, 2.0, 0.0).with_yaw_pitch_roll(0.4, -0.2, 0.0);
        let mut app = floor((120, 80), eye, Camera::default(), vec3(0.8, -height, 0.5));
        let shadowed = draw(&mut app);
        app.world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.shadows = false);
        let plain = draw(&mut app);
        let change =
            |(x, y)| levels(shadowed.pixel(x, y))[0].abs_diff(levels(plain.pixel(x, y))[0]);
        assert!(places(&plain).all(|place| change(place) <= 1), "a sun {height} high");
    }
}

#[test]
fn shadows_near_the_camera_are_sharp_in_a_large_world() {
    let mut app = floor((320, 180), looking_down_from(3.0), Camera::default(), Vec3::NEG_Y);
    let mut dice = Dice::new(1);
    for _ in 0..200 {
        let far_away =
            Quat::from_rotation_y(dice.within(0.0..7.0)) * Vec3::X * dice.within(50.0..1000.0);
        app.world.spawn((
            Transform::from_position(far_away).with_scale(Vec3::splat(20.0)),
            Mesh::cube(),
        ));
    }
    // A roof above the camera, which ends over the middle of the picture.
    app.world.spawn((Transform::at(-5.0, 4.0, 0.0).with_scale(Vec3::splat(10.0)), Mesh::plane()));
    let frame = draw(&mut app);
    for (x, y) in places(&frame).filter(|(x, _)| !(156..164).contains(x)) {
        assert_eq!(frame.pixel(x, y), if x < 160 { 0 } else { 0xffffff }, "({x}, {y})");
    }
}

/// A camera that slides by whole pixels over flat ground sees the same picture, moved. A shadow map
/// that slid with it would put its texels, and so the shadows' edges, somewhere new.
#[test]
fn shadows_do_not_shimmer_when_the_camera_moves() {
    const HEIGHT: f32 = 10.0;
    const PIXEL: f32 = 2.0 * HEIGHT / 128.0;
    for seed in seeds(4) {
        let lenses = [Camera::perspective(FRAC_PI_2), Camera::orthographic(2.0 * HEIGHT)];
        let (camera, mut dice) = (lenses[seed as usize % 2], Dice::new(seed));
        let mut app = floor((128, 128), looking_down_from(HEIGHT), camera, vec3(0.2, -1.0, 0.1));
        for _ in 0..40 {
            let mut overhead = dice.pose(10.0).with_scale(dice.vector(0.5..3.0));
            overhead.position.y = HEIGHT + 3.0;
            app.world.spawn((overhead, Mesh::cube()));
        }
        let first = draw(&mut app);
        let in_shadow = first.pixels().iter().filter(|&&pixel| pixel == 0).count();
        assert!((1000..15_000).contains(&in_shadow), "seed {seed}: {in_shadow} pixels in shadow");
        for slide in [1, 2, 5, 13] {
            move_camera(&mut app, |eye| eye.position.x = slide as f32 * PIXEL);
            let frame = draw(&mut app);
            let light = |frame: &Frame, x, y| Color::hex(frame.pixel(x, y)).r;
            let change = |&(x, y): &(u32, u32)| light(&frame, x, y) - light(&first, x + slide, y);
            let shared = places(&frame).filter(|(x, _)| x + slide < 128);
            // Rounding may tip one texel, which is four pixels; shimmer changes hundreds.
            let changed = shared.filter(|place| change(place).abs() > 0.03).count();
            assert!(changed <= 4, "seed {seed}: sliding by {slide} changed {changed} pixels");
        }
    }
}
