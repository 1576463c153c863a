//! Shadows of shapes and lights that shadow maps are known to get wrong.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use cubelet::limits;
use cubelet::prelude::*;

use crate::pictures::{app, assert_filled, draw, keep, levels, places};

/// A smooth mesh of `columns` by `rows` faces. `vertex` gives the position and the normal at fractions of those.
fn grid(columns: u32, rows: u32, vertex: impl Fn(f32, f32) -> [Vec3; 2]) -> Mesh {
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    for row in 0..=rows {
        for column in 0..=columns {
            let first = vertices.len() as u32;
            let below = first + columns + 1;
            vertices.push(vertex(column as f32 / columns as f32, row as f32 / rows as f32));
            if row < rows && column < columns {
                indices.extend([first, below, first + 1, first + 1, below, below + 1]);
            }
        }
    }
    let [positions, normals] = [0, 1].map(|k| Vec::from_iter(vertices.iter().map(|it| it[k])));
    Mesh::builder(positions).normals(normals).indices(indices).build().unwrap()
}

/// Asserts that no more than `most` pixels get darker when the sun's shadows are turned on.
#[track_caller]
fn assert_unshadowed(mut app: App, sunlight: Vec3, most: usize) {
    app.environment.ambient = Color::rgb(0.05, 0.05, 0.05);
    let sun = app.world.spawn((Transform::IDENTITY, Sun::shining(sunlight)));
    let plain = draw(&mut app);
    app.world.insert_one(sun, Sun::shining(sunlight).with_shadows(true)).unwrap();
    let shadowed = draw(&mut app);
    let green = |frame: &Frame, x, y| i32::from(levels(frame.pixel(x, y))[1]);
    assert!(places(&plain).any(|(x, y)| green(&plain, x, y) > 200));
    let darker = places(&plain).filter(|&(x, y)| green(&plain, x, y) - green(&shadowed, x, y) > 12);
    let count = darker.count();
    assert!(count <= most, "{count} darker under {sunlight}: see {}", keep(&shadowed, "shadowed"));
}

#[test]
fn a_coarse_smooth_ball_does_not_shadow_its_lit_side() {
    let ball = grid(12, 6, |across, down| {
        let normal =
            Quat::from_rotation_y(across * TAU) * Quat::from_rotation_x(down * PI) * Vec3::Y;
        [normal, normal]
    });
    for step in 0..8 {
        let mut app = app((200, 200));
        app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::orthographic(2.1)));
        app.world.spawn((Transform::IDENTITY, ball.clone()));
        assert_unshadowed(app, Vec2::from_angle(0.2 + 0.75 * step as f32).extend(-0.3), 4);
    }
}

#[test]
fn hills_that_are_gentler_than_the_sun_is_high_have_no_specks() {
    let hills = grid(64, 64, |across, down| {
        let Vec2 { x, y: z } = (vec2(across, down) - 0.5) * 64.0;
        let [sine_x, sine_z] = [x, z].map(|it| (0.9 * it).sin());
        let [cosine_x, cosine_z] = [x, z].map(|it| (0.9 * it).cos());
        let normal = vec3(-0.45 * cosine_x * sine_z, 1.0, -0.45 * sine_x * cosine_z);
        [vec3(x, 0.5 * sine_x * sine_z, z), normal.normalize()]
    });
    for turn in [0.0, 0.8, 2.0, 4.0] {
        let mut app = app((640, 360));
        app.world.spawn((Transform::at(0.0, 25.0, 30.0).looking_at(Vec3::ZERO), Camera::default()));
        app.world.spawn((Transform::IDENTITY, hills.clone()));
        assert_unshadowed(app, Quat::from_rotation_y(turn) * vec3(1.0, -1.0, 0.0), 0);
    }
}

/// A white floor in the dark, seen from above. 16 pixels are one unit.
fn dark_floor() -> App {
    let mut app = app((128, 128));
    app.environment.ambient = Color::BLACK;
    let eye = Transform::at(0.0, 20.0, 0.0).with_yaw_pitch_roll(0.0, -FRAC_PI_2, 0.0);
    app.world.spawn((eye, Camera::orthographic(8.0)));
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(50.0)), Mesh::plane()));
    app
}

fn lamp(intensity: f32) -> PointLight {
    PointLight::new(Color::WHITE, intensity, 10.0).with_shadows(true)
}

#[test]
fn a_lamp_in_the_corner_of_a_shut_box_lights_nothing_outside() {
    /// Five pixels.
    const WALL: f32 = 5.0 / 16.0;
    for corner in [vec3(1.0, 1.0, 1.0), vec3(-1.0, -1.0, 1.0), vec3(1.0, -1.0, -1.0)] {
        let mut app = dark_floor();
        for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let size = Vec3::splat(2.0 + 2.0 * WALL) - axis.abs() * (2.0 + WALL);
            let center = Vec3::Y + axis * (1.0 + WALL / 2.0);
            app.world.spawn((Transform::from_position(center).with_scale(size), Mesh::cube()));
        }
        app.world.spawn((Transform::from_position(Vec3::Y + corner * 0.9), lamp(20.0)));
        assert_filled(&draw(&mut app), 0, &format!("corner {corner}"));
    }
}

#[test]
fn a_plate_right_under_a_bulb_shades_the_floor() {
    for gap in [0.2, 0.01, 0.002] {
        let mut app = dark_floor();
        let plate = Transform::at(0.0, 2.0 - gap, 0.0).with_scale(Vec3::splat(2.0 * gap));
        app.world.spawn((plate, Mesh::plane()));
        app.world.spawn((Transform::at(0.0, 2.0, 0.0), lamp(8.0)));
        let frame = draw(&mut app);
        assert_eq!(frame.pixel(64 + 24, 64), 0, "{gap} under");
        assert_ne!(frame.pixel(64 + 40, 64), 0, "{gap} under");
    }
}

#[test]
fn each_sun_casts_a_shadow_of_its_own() {
    let mut app = dark_floor();
    app.world.spawn((Transform::at(0.0, 2.0, 0.0), Mesh::plane()));
    for (x, color) in [(1.0, 0xff0000), (-1.0, 0x0000ff)] {
        let mut sun = Sun::shining(vec3(x, -1.0, 0.0)).with_shadows(true);
        sun.color = Color::hex(color);
        sun.intensity = 2.0;
        app.world.spawn((Transform::IDENTITY, sun));
    }
    let frame = draw(&mut app);
    assert_eq!([32, 48, 96].map(|x| frame.pixel(x, 64)), [0xff0000, 0xff00ff, 0x0000ff]);
}

#[test]
fn past_the_limit_the_lamps_that_add_least_lose_their_shadows() {
    for bright_comes_first in [false, true] {
        let mut app = dark_floor();
        app.world.spawn((Transform::at(2.0, 1.0, 0.0), Mesh::plane()));
        let mut intensities = vec![1e-7; limits::SHADOWED_LIGHTS as usize + 4];
        let bright = if bright_comes_first { 0 } else { intensities.len() - 1 };
        intensities[bright] = 8.0;
        for intensity in intensities {
            app.world.spawn((Transform::at(1.0, 2.0, 0.0), lamp(intensity)));
        }
        let frame = draw(&mut app);
        assert_eq!(frame.pixel(64 + 48, 64), 0);
        assert_ne!(frame.pixel(64, 64), 0);
    }
}
