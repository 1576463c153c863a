//! The wireframe and depth views.

use cubelet::glam::DVec2;
use cubelet::prelude::*;
use cubelet_tests::seeds;

use crate::pictures::{app, assert_same, draw, levels, places};
use crate::random::{self, Feature};
use crate::ray_caster::RayCaster;

#[test]
fn the_depth_view_runs_from_white_at_the_near_plane_to_black_at_the_far_one() {
    for seed in seeds(4) {
        let scene = random::scene(seed, (91, 69), 10, &[Feature::Clipping]);
        let (mut app, caster) = (scene.app(), RayCaster::new(&scene));
        app.settings.view = ViewMode::Depth;
        let frame = draw(&mut app);
        let camera = *app.world.query_mut::<&Camera>().into_iter().next().unwrap();
        let (near, far) = (f64::from(camera.near), f64::from(camera.far));
        for (x, y) in places(&frame) {
            let around = [(0.49, 0.49), (0.51, 0.49), (0.49, 0.51), (0.51, 0.51), (0.5, 0.5)];
            let greys = around.map(|offset| {
                let depth = caster.depth(DVec2::new(x.into(), y.into()) + DVec2::from(offset));
                255.0 * (1.0 - (depth.unwrap_or(far) / near).log(far / near))
            });
            let [r, g, b] = levels(frame.pixel(x, y));
            let within = greys.iter().any(|grey| *grey <= f64::from(r) + 1.5)
                && greys.iter().any(|grey| *grey >= f64::from(r) - 1.5);
            assert!(within && r == g && g == b, "seed {seed}: ({x}, {y}) is {r}, not {}", greys[4]);
        }
    }
}

/// A square of two triangles that covers pixels 8 to 56 each way, in the wireframe view.
fn wire_square() -> App {
    let mut app = app((64, 64));
    app.settings.view = ViewMode::Wireframe;
    app.world
        .spawn((Transform::at(0.0, 100.0, 0.0).looking_at(Vec3::ZERO), Camera::orthographic(64.0)));
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(48.0)), Mesh::plane()));
    app
}

#[test]
fn the_wireframe_view_shows_unbroken_edges_and_nothing_between_them() {
    let frame = draw(&mut wire_square());
    let (outside, inside) = (frame.pixel(2, 2), frame.pixel(20, 20));
    let is_line = |(x, y)| ![outside, inside].contains(&frame.pixel(x, y));
    for along in 10..54 {
        for across in [8, 55, 63 - along] {
            assert!(
                (across - 1..=across + 1).any(|x| is_line((x, along))),
                "near ({across}, {along})"
            );
            assert!(
                (across - 1..=across + 1).any(|y| is_line((along, y))),
                "near ({along}, {across})"
            );
        }
    }
    for (x, y) in places(&frame).filter(|&place| is_line(place)) {
        let to_edges =
            [x.abs_diff(8), x.abs_diff(55), y.abs_diff(8), y.abs_diff(55), (x + y).abs_diff(63)];
        assert!(to_edges.iter().any(|&distance| distance <= 2), "({x}, {y}) is on no edge");
    }
}

#[test]
fn the_wireframe_view_leaves_out_hidden_triangles() {
    let mut app = wire_square();
    let alone = draw(&mut app);
    let sphere = app
        .world
        .spawn((Transform::at(0.0, -20.0, 0.0).with_scale(Vec3::splat(30.0)), Mesh::sphere()));
    assert_same(&draw(&mut app), &alone, "a sphere behind");
    app.world.get::<&mut Transform>(sphere).unwrap().position.y = 20.0;
    assert_ne!(draw(&mut app), alone);
}
