//! Shaders, cameras, particles, and pictures as data.

mod ambient_occlusion;
mod cameras;
mod changing;
mod data;
mod examples;
mod inherited;
mod kept_tiles;
mod particles;
mod post;
mod scale;
mod scene_keys;
mod shader_functions;
mod shaders;
mod temporal;
mod whole_models;

use cubelet::SimdLevel;
use cubelet::prelude::*;
use cubelet_tests::Dice;

const RED: Color = Color::rgb(1.0, 0.0, 0.0);
const GREEN: Color = Color::rgb(0.0, 1.0, 0.0);
const BLUE: Color = Color::rgb(0.0, 0.0, 1.0);

/// An empty world on black.
fn app_with(size: (u32, u32), threads: usize, simd: SimdLevel) -> App {
    let mut options = Options::default();
    (options.size, options.threads, options.simd) = (size, Some(threads), simd);
    let mut app = App::with_options((), options).unwrap();
    (app.environment.background, app.environment.ambient) = (Color::BLACK, Color::BLACK);
    app
}

fn empty(size: (u32, u32)) -> App {
    app_with(size, 2, SimdLevel::default())
}

/// 64 by 64 pixels that show X and Y from -2 to 2, from Z = 10.
fn stage() -> App {
    let mut app = empty((64, 64));
    app.world
        .spawn((Transform::at(0.0, 0.0, 10.0), Camera::orthographic(4.0).with_range(0.1, 100.0)));
    app
}

fn unlit(color: Color) -> Material {
    Material::new(color).with_unlit(true)
}

/// A square that faces +Z, with UV (0, 0) at its top left.
fn card(z: f32, side: f32, material: Material) -> (Transform, Mesh, Material) {
    let corners = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    let square = Mesh::builder(corners.map(|it| vec3(it.x - 0.5, 0.5 - it.y, 0.0)));
    let square = square.uvs(corners).indices([0, 1, 2, 0, 2, 3]).build().unwrap();
    (Transform::at(0.0, 0.0, z).with_scale(Vec3::splat(side)), square, material)
}

fn picture(app: &mut App) -> Frame {
    app.draw();
    app.frame().clone()
}

/// Whether the last frame ran no stage of the pipeline.
fn drew_nothing(app: &App) -> bool {
    app.pipeline_times().all(|(_, time)| time.is_zero())
}

fn centre(app: &mut App) -> u32 {
    picture(app).pixel(app.size().0 / 2, app.size().1 / 2)
}

fn count(frame: &Frame, color: u32) -> usize {
    frame.pixels().iter().filter(|&&pixel| pixel == color).count()
}

/// The linear light of a pixel.
fn light(pixel: u32) -> Vec3 {
    let Color { r, g, b, .. } = Color::hex(pixel);
    vec3(r, g, b)
}

/// The most that a channel differs by.
fn difference(a: u32, b: u32) -> u8 {
    a.to_be_bytes().into_iter().zip(b.to_be_bytes()).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[track_caller]
fn assert_near(found: u32, expected: Color) {
    assert!(
        difference(found, expected.to_hex()) <= 1,
        "{found:06x} is not {:06x}",
        expected.to_hex()
    );
}

#[track_caller]
fn assert_alike(a: &Frame, b: &Frame, levels: u8) {
    let most = a.pixels().iter().zip(b.pixels()).map(|(&a, &b)| difference(a, b)).max().unwrap();
    assert!(most <= levels, "a channel differs by {most}");
}

/// Cubes and rocks about the origin, on a textured floor and under a sun with shadows.
fn furnish(app: &mut App, dice: &mut Dice) {
    app.environment.ambient = Color::rgb(0.2, 0.2, 0.3);
    app.environment.sky = Some(Sky::new(dice.color(), dice.color(), dice.color()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -2.0, -0.5)).with_shadows(true)));
    let textured =
        Material::default().with_texture(Texture::new(32, 32, &dice.blotches(32)).unwrap());
    let floor = Transform::at(0.0, -3.0, 0.0).with_scale(Vec3::splat(30.0));
    app.world.spawn((floor, Mesh::plane(), textured.clone()));
    for _ in 0..20 {
        app.world.spawn((dice.pose(3.0), Mesh::cube(), textured.clone(), Tint(dice.color())));
        app.world.spawn((dice.pose(3.0), dice.rock(8, 6), Material::new(dice.color())));
    }
}

fn outside(dice: &mut Dice) -> Transform {
    let away = dice.vector(-1.0..1.0).normalize() * 9.0;
    Transform::from_position(away.with_y(away.y.abs() / 2.0)).looking_at(Vec3::ZERO)
}

/// Asserts that what `build` makes is drawn alike on any threads and at every SIMD level.
#[track_caller]
fn assert_same_everywhere(build: impl Fn(&mut App)) {
    let draw = |threads, simd| {
        let mut app = app_with((150, 90), threads, simd);
        build(&mut app);
        (0..3).for_each(|_| app.step(0.3).unwrap());
        app.frame().clone()
    };
    let first = draw(1, "baseline".parse().unwrap());
    assert!(first.pixels().iter().any(|&pixel| pixel != first.pixel(0, 0)));
    assert!(draw(3, SimdLevel::default()) == first);
}
