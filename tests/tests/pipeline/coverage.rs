//! Which pixels a triangle covers. Meshes here are given in pixels, with Y down.

use cubelet::prelude::*;
use cubelet_tests::{Dice, seeds};

use crate::pictures::{app, assert_ascii, assert_filled, draw, unlit};

/// An app whose camera maps one world unit to one pixel, with the origin at the top left.
fn canvas((width, height): (u32, u32)) -> App {
    let mut app = app((width, height));
    let center = Transform::at(width as f32 / 2.0, height as f32 / -2.0, 1.0);
    app.world.spawn((center, Camera::orthographic(height as f32)));
    app
}

fn flat_mesh(corners: &[Vec2]) -> Mesh {
    Mesh::builder(Vec::from_iter(corners.iter().map(|at| vec3(at.x, -at.y, 0.0)))).build().unwrap()
}

/// Half-transparent white: one layer of it, two, and none are three different greys.
fn glaze() -> Material {
    unlit(Color::WHITE.with_alpha(0.5)).with_alpha_mode(AlphaMode::Blend)
}

fn one_glaze() -> u32 {
    (Color::WHITE * 0.5).to_hex()
}

/// Draws the first triangle as `a`, the second as `b` and so on, in either order and winding.
#[track_caller]
fn assert_covers(triangles: &[[(f32, f32); 3]], picture: &str) {
    let legend = [('.', 0), ('a', 0xff0000), ('b', 0x00ff00), ('c', 0x0000ff), ('d', 0xffffff)];
    let rows = Vec::from_iter(picture.split_whitespace());
    for reversed in [false, true] {
        let mut app = canvas((rows[0].len() as u32, rows.len() as u32));
        let mut colored = Vec::from_iter(triangles.iter().zip(&legend[1..]));
        if reversed {
            colored.reverse();
        }
        for (&[a, b, c], &(_, color)) in colored {
            let corners = if reversed { [c, b, a] } else { [a, b, c] }.map(Vec2::from);
            app.world.spawn((Transform::IDENTITY, flat_mesh(&corners), unlit(Color::hex(color))));
        }
        assert_ascii(&draw(&mut app), &legend, picture);
    }
}

#[test]
fn centers_on_top_and_left_edges_are_in_and_on_bottom_and_right_edges_out() {
    assert_covers(
        &[[(1.5, 0.5), (6.5, 0.5), (1.5, 5.5)], [(6.5, 0.5), (6.5, 5.5), (1.5, 5.5)]],
        ".aaaaa..
         .aaaab..
         .aaabb..
         .aabbb..
         .abbbb..
         ........",
    );
}

#[test]
fn a_vertex_on_a_center_goes_to_one_of_the_triangles_around_it() {
    let (middle, top, right, bottom, left) =
        ((3.5, 3.5), (3.5, 0.5), (6.5, 3.5), (3.5, 6.5), (0.5, 3.5));
    assert_covers(
        &[
            [middle, left, top],
            [middle, top, right],
            [middle, right, bottom],
            [middle, bottom, left],
        ],
        "........
         ..ab....
         .aabb...
         dddccc..
         .ddcc...
         ..dc....
         ........
         ........",
    );
}

#[test]
fn a_triangle_covers_the_centers_inside_it_and_nothing_else() {
    assert_covers(
        &[
            [(0.6, 0.6), (7.4, 0.6), (7.4, 1.4)],
            [(2.4, 2.4), (2.7, 2.4), (2.4, 2.7)],
            [(4.5, 1.5), (5.5, 2.5), (6.5, 3.5)],
        ],
        "........
         ........
         ..b.....
         ........",
    );
}

#[test]
fn positions_are_snapped_to_a_256th_of_a_pixel() {
    let (onto_center, past_center) = (1.5 + 0.4 / 256.0, 1.5 + 0.6 / 256.0);
    let wedge = |x: f32, y: f32| [(x, y), (x, y + 1.0), (4.0, y + 0.5)];
    assert_covers(
        &[wedge(onto_center, 0.0), wedge(past_center, 1.0)],
        ".aaa
         ..bb",
    );
}

/// Triangles that tile more than the frame, many with corners and edges exactly on samples.
fn tiling(dice: &mut Dice, (width, height): (u32, u32), cell: f32) -> Vec<Vec2> {
    let [columns, rows] = [width, height].map(|side| (side as f32 / cell) as usize + 4);
    let corner = |index: usize| {
        let regular = vec2((index % columns) as f32, (index / columns) as f32) - 1.0;
        let at = (regular + dice.vector(-0.15..0.15).truncate()) * cell;
        let grain = dice.pick(&[2f32, 8.0, 4096.0]).max(16.0 / cell);
        (at * grain).round() / grain
    };
    let corners = Vec::from_iter((0..columns * rows).map(corner));
    let cells = (0..columns * (rows - 1)).filter(|at| at % columns < columns - 1);
    let splits =
        [[0, 1, columns, 1, columns + 1, columns], [0, 1, columns + 1, 0, columns + 1, columns]];
    cells.flat_map(|at| dice.pick(&splits).map(|offset| corners[at + offset])).collect()
}

#[test]
fn shared_edges_cover_each_sample_exactly_once() {
    const SIZE: (u32, u32) = (150, 100);
    for seed in seeds(2) {
        for (cell, samples) in [2.0, 8.0, 32.0, 128.0].into_iter().flat_map(|it| [(it, 1), (it, 4)])
        {
            let mesh = flat_mesh(&tiling(&mut Dice::new(seed), SIZE, cell));
            // Blending shows a sample that is covered twice; solid triangles take another path.
            for (material, color) in [(glaze(), one_glaze()), (unlit(Color::WHITE), 0xffffff)] {
                let mut app = canvas(SIZE);
                app.environment.samples = samples;
                app.world.spawn((Transform::IDENTITY, mesh.clone(), material));
                let name = format!("seed {seed}, cells of {cell}, {samples} samples");
                assert_filled(&draw(&mut app), color, &name);
            }
        }
    }
}

#[test]
fn clipping_opens_no_crack_in_a_mesh_around_the_camera() {
    for seed in seeds(20) {
        let mut dice = Dice::new(seed);
        let mesh = dice.pick(&[Mesh::cube(), Mesh::sphere()]);
        // Close to the wall, triangles cross the near plane and reach far outside the frame.
        let eye = Transform::from_position(dice.rotation() * Vec3::X * 48.0)
            .with_rotation(dice.rotation());
        for (material, color) in [(glaze(), one_glaze()), (unlit(Color::WHITE), 0xffffff)] {
            let mut app = app((97, 71));
            app.world.spawn((eye, Camera::perspective(1.8).with_range(0.01, 500.0)));
            app.world.spawn((
                Transform::IDENTITY.with_scale(Vec3::splat(100.0)),
                mesh.clone(),
                material,
            ));
            assert_filled(&draw(&mut app), color, &format!("seed {seed}"));
        }
    }
}

#[test]
fn triangle_covering_viewport_is_drawn() {
    for reach in [400.0, 1e4, 1e6, 1e9] {
        let corners = [vec2(-1.0, -1.0), vec2(2.0, -0.7), vec2(-0.6, 2.0)].map(|at| at * reach);
        let triangle = (Transform::IDENTITY, flat_mesh(&corners), unlit(Color::WHITE));
        let (mut flat, mut deep) = (canvas((80, 70)), app((80, 70)));
        deep.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::default()));
        for app in [&mut flat, &mut deep] {
            app.world.spawn(triangle.clone());
            assert_filled(&draw(app), 0xffffff, &format!("corners {reach} away"));
        }
    }
}

#[test]
fn an_eye_1_above_a_floor_200_wide_fills_the_bottom_row() {
    for step in 0..24 {
        let mut app = app((96, 54));
        let (yaw, pitch) = (step as f32 * 0.3, [0.0, -0.4, 0.3][step % 3]);
        app.world.spawn((
            Transform::at(0.0, 1.0, 0.0).with_yaw_pitch_roll(yaw, pitch, 0.0),
            Camera::default(),
        ));
        let floor = Transform::IDENTITY.with_scale(vec3(200.0, 1.0, 200.0));
        app.world.spawn((floor, Mesh::plane(), Material::default().with_unlit(true)));
        let frame = draw(&mut app);
        assert!((0..96).all(|x| frame.pixel(x, 53) == 0xffffff), "yaw {yaw}, pitch {pitch}");
    }
}

#[test]
fn fronts_are_counter_clockwise_when_right_handed_and_clockwise_when_left_handed() {
    let counter_clockwise = [vec3(-9.0, -9.0, 0.0), vec3(9.0, -9.0, 0.0), vec3(0.0, 9.0, 0.0)];
    for (handedness, z, shown) in
        [(Handedness::Right, 1.0, [true, false]), (Handedness::Left, -1.0, [false, true])]
    {
        for (indices, shown) in [[0, 1, 2], [2, 1, 0]].into_iter().zip(shown) {
            let mut app = app((8, 8));
            app.world
                .spawn((Transform::at(0.0, 0.0, z), Camera::default().with_handedness(handedness)));
            let mesh = Mesh::builder(counter_clockwise).indices(indices).build().unwrap();
            app.world.spawn((Transform::IDENTITY, mesh, Material::default().with_unlit(true)));
            let name = format!("{handedness:?}, {indices:?}");
            assert_filled(&draw(&mut app), if shown { 0xffffff } else { 0 }, &name);
            app.settings.backface_culling = false;
            assert_filled(&draw(&mut app), 0xffffff, &name);
        }
    }
}
