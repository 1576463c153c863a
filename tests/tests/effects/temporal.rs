//! Temporal upscaling: what it gains, and that it leaves no trails.

use cubelet::prelude::*;
use cubelet::{FrameData, SimdLevel};
use cubelet_tests::{Dice, root};

use crate::{
    BLUE, GREEN, RED, app_with, card, difference, drew_nothing, empty, furnish, outside, picture,
    unlit,
};

const SIZE: (u32, u32) = (256, 160);

fn upscale(app: &mut App, scale: f32) {
    app.render_scale.scale = scale;
    app.render_scale.temporal = true;
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.step(1.0 / 60.0).unwrap());
}

/// The world as it stands, with 36 samples in each pixel, as levels of sRGB.
fn truth(app: &mut App) -> Vec<[u8; 4]> {
    let before = (app.render_scale, app.environment.samples);
    app.render_scale = RenderScale::default();
    app.environment.samples = 4;
    app.resize(3 * SIZE.0, 3 * SIZE.1).unwrap();
    let large = picture(app);
    app.resize(SIZE.0, SIZE.1).unwrap();
    (app.render_scale, app.environment.samples) = before;
    Vec::from_iter((0..SIZE.0 * SIZE.1).map(|index| {
        let part = |k: u32| large.pixel(index % SIZE.0 * 3 + k % 3, index / SIZE.0 * 3 + k / 3);
        let mean = (0..9).map(|k| crate::light(part(k))).sum::<Vec3>() / 9.0;
        Color::rgb(mean.x, mean.y, mean.z).to_hex().to_be_bytes()
    }))
}

/// The peak signal-to-noise ratio of the last frame against the [`truth`].
fn decibels(app: &mut App) -> f32 {
    let frame = app.frame().clone();
    let levels = frame.pixels().iter().flat_map(|pixel| pixel.to_be_bytes());
    let errors =
        levels.zip(truth(app).into_flattened()).map(|(a, b)| f32::from(a.abs_diff(b)).powi(2));
    -10.0 * (errors.sum::<f32>() / (3.0 * frame.pixels().len() as f32 * 255.0 * 255.0)).log10()
}

fn furnished(threads: usize, simd: SimdLevel) -> App {
    let mut app = app_with(SIZE, threads, simd);
    let dice = &mut Dice::new(3);
    furnish(&mut app, dice);
    app.world.spawn((outside(dice), Camera::default()));
    app
}

fn circle_the_camera(app: &mut App) {
    app.add_system(Stage::Update, |ctx| {
        for (place, _) in ctx.world.query_mut::<(&mut Transform, &Camera)>() {
            *place = Transform::from_position(Quat::from_rotation_y(0.006) * place.position)
                .looking_at(Vec3::ZERO);
        }
    });
}

/// A camera that shows X from -4 to 4, before a grey wall.
fn before_a_wall() -> App {
    let mut app = empty(SIZE);
    app.world
        .spawn((Transform::at(0.0, 0.0, 10.0), Camera::orthographic(5.0).with_range(0.1, 100.0)));
    app.world.spawn(card(-2.0, 20.0, unlit(Color::hex(0x808080))));
    app
}

/// How many decibels a moving scene is nearer to the truth than with smooth scaling.
fn gain(scale: f32, build: impl Fn() -> App) -> f32 {
    let [smooth, temporal] = [false, true].map(|is_temporal| {
        let mut app = build();
        upscale(&mut app, scale);
        app.render_scale.temporal = is_temporal;
        run(&mut app, 30);
        decibels(&mut app)
    });
    temporal - smooth
}

#[test]
fn a_moving_view_is_sharper_than_smooth_scaling_and_at_full_size_is_antialiased() {
    for scale in [0.5, 0.75, 1.0] {
        let gain = gain(scale, || {
            let mut app = furnished(2, SimdLevel::default());
            circle_the_camera(&mut app);
            app
        });
        assert!(gain > 1.5, "{gain} dB at {scale}");
    }
}

/// Without their own motion, each of these would be further from the truth than smooth scaling is.
#[test]
fn rigid_reshaped_and_displaced_meshes_bring_their_own_motion() {
    let movers: [fn(&mut App, Entity); 3] = [
        |app, entity| {
            app.add_system(Stage::Update, move |ctx| {
                ctx.world.get::<&mut Transform>(entity).unwrap().position.x += 0.04
            });
        },
        |app, entity| {
            app.add_system(Stage::Update, move |ctx| {
                let mut mesh = ctx.world.get::<&mut Mesh>(entity).unwrap();
                let moved = Vec::from_iter(mesh.positions().iter().map(|at| at + Vec3::X * 0.01));
                mesh.set_vertices(&moved, &[]).unwrap();
            });
        },
        |app, entity| {
            let slide = Shader::vertex(2.0, |v| v.position.x += v.time * 2.4).unwrap();
            let material = app.world.remove_one::<Material>(entity).unwrap();
            app.world.insert_one(entity, material.with_shader(slide)).unwrap();
        },
    ];
    for (number, mover) in movers.into_iter().enumerate() {
        let gain = gain(0.5, || {
            let mut app = before_a_wall();
            let mut dice = Dice::new(1);
            let noise = Vec::from_iter((0..32 * 32).flat_map(|_| [dice.u8(..); 4]));
            let texture = Texture::new(32, 32, &noise).unwrap();
            let material = unlit(Color::WHITE).with_texture(texture).with_filter(Filter::Nearest);
            let entity = app.world.spawn(card(0.0, 4.1, material));
            mover(&mut app, entity);
            app
        });
        assert!(gain > 1.5, "mover {number} gains {gain} dB");
    }
}

/// The wall has all colours close together, so that clamping alone would not hide a trail.
#[test]
fn what_was_hidden_or_blended_over_or_before_a_cut_leaves_no_trail() {
    let stripes = [RED, GREEN, BLUE].map(|color| color.to_hex().rotate_left(8).to_be_bytes());
    let wall = Texture::new(3, 1, stripes.as_flattened()).unwrap();
    let wall = unlit(Color::WHITE).with_texture(wall).with_uv_scale(Vec2::splat(50.0));
    let glass = unlit(Color::WHITE.with_alpha(0.8)).with_alpha_mode(AlphaMode::Blend);
    for (name, cover) in [("solid", unlit(Color::WHITE)), ("blended", glass)] {
        let mut app = before_a_wall();
        upscale(&mut app, 0.5);
        app.world.spawn(card(-1.0, 10.0, wall.clone()));
        let cover = app.world.spawn(card(0.0, 3.0, cover));
        run(&mut app, 10);
        app.world.despawn(cover).unwrap();
        run(&mut app, 1);
        let brightness = |columns: std::ops::Range<u32>| {
            let levels = columns.flat_map(|x| app.frame().pixel(x, 80).to_be_bytes());
            levels.map(u32::from).sum::<u32>() as f32
        };
        // The two runs are alike but for the cover.
        let ratio = brightness(96..160) / brightness(0..64);
        assert!(ratio < 1.05, "{name}: {ratio}");
    }

    let mut app = furnished(2, SimdLevel::default());
    upscale(&mut app, 0.5);
    run(&mut app, 10);
    let elsewhere = outside(&mut Dice::new(8));
    let mut fresh = furnished(2, SimdLevel::default());
    upscale(&mut fresh, 0.5);
    let [cut, fresh] = [app, fresh].map(|mut app| {
        let camera = app.camera().unwrap();
        app.world.insert_one(camera, elsewhere).unwrap();
        run(&mut app, 1);
        decibels(&mut app)
    });
    assert!(cut > fresh - 1.0, "{cut} dB after a cut, and {fresh} with no history");
}

#[test]
fn a_view_that_stops_settles_on_a_picture_as_good_as_the_full_one_and_then_draws_nothing() {
    let mut full = furnished(2, SimdLevel::default());
    run(&mut full, 1);
    let full = decibels(&mut full);
    for (scale, frames) in [(1.0, 40), (0.5, 40), (0.3, 140)] {
        let mut app = furnished(2, SimdLevel::default());
        upscale(&mut app, scale);
        run(&mut app, frames);
        assert!(drew_nothing(&app), "at {scale}");
        let settled = decibels(&mut app);
        assert!(settled >= full, "{settled} dB at {scale}, and {full} at full size");
    }
}

#[test]
fn the_hud_picking_and_data_are_untouched() {
    let [plain, temporal] = [false, true].map(|is_temporal| {
        let mut app = furnished(2, SimdLevel::default());
        if is_temporal {
            upscale(&mut app, 0.5);
        }
        app.add_system(Stage::Update, |ctx| {
            _ = ctx.hud.text(Vec2::splat(8.0), "Sharp").background(BLUE)
        });
        run(&mut app, 5);
        let mut data = FrameData::default();
        app.draw_data(&mut data);
        let label = Vec::from_iter((8..50).map(|x| app.frame().pixel(x, 16)));
        let picked = app.pick(vec2(128.0, 80.0)).map(|hit| hit.point);
        (label, picked, data.depths().to_vec(), Vec::from_iter(data.rgba()))
    });
    assert!(plain == temporal);
}

#[test]
fn flat_colours_keep_their_levels_at_any_size() {
    for size in [(1, 1), (2, 9), (9, 2), (65, 33)] {
        for scale in [0.05, 0.6, 1.0] {
            let mut app = before_a_wall();
            app.world.spawn(card(0.0, 90.0, unlit(Color::hex(0xff0187))));
            app.resize(size.0, size.1).unwrap();
            upscale(&mut app, scale);
            run(&mut app, 40);
            assert!(app.frame().pixels().iter().all(|&pixel| difference(pixel, 0xff0187) == 0));
        }
    }
}

#[test]
fn the_bits_are_the_same_on_any_threads_and_at_every_level() {
    let robot = Model::load(root().join("assets/models/robot.glb")).unwrap();
    let draw = |threads, simd| {
        let mut app = furnished(threads, simd);
        let walker = app.world.spawn((Transform::at(0.0, 2.0, 0.0),));
        robot.spawn(&mut app.world, walker).unwrap();
        app.world.query_one_mut::<&mut AnimationPlayer>(walker).unwrap().play("walk").unwrap();
        app.world.spawn((Transform::IDENTITY, Emitter::new(200.0)));
        circle_the_camera(&mut app);
        for scale in [0.5, 0.66, 1.0] {
            upscale(&mut app, scale);
            run(&mut app, 3);
        }
        app.frame().clone()
    };
    let first = draw(1, SimdLevel::default());
    SimdLevel::available().into_iter().for_each(|level| assert!(draw(3, level) == first));
}
