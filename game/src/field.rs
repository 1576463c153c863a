//! The field: ribbons of cubes that wind round a ring-shaped course, under an evening sky.

use std::f32::consts::TAU;

use cubelet::prelude::*;
use fastrand::Rng;

/// The radius of the ring, and how deep the cubes lie round it, at a size of 1.
const RING: f32 = 75.0;
const DEPTH: f32 = 20.0;
/// The radius of the free way through the middle.
const WAY: f32 = 8.0;
/// Cubes in a field of size 1. With more the field grows, so that they stay as far apart.
const CUBES_AT_SIZE_1: f32 = 20_000.0;
/// Each ribbon's colour, on its inside and its outside.
const RIBBONS: [[u32; 2]; 3] = [[0x5ff2e0, 0x1470c8], [0xff8a9a, 0xb0288c], [0xc9b8ff, 0x5238d0]];
/// Turns that a ribbon makes in one lap.
const TWIST: f32 = 5.0;

/// Spawns the camera, the light and `cubes` cubes.
pub fn spawn<S>(ctx: &mut Context<S>, cubes: u32) {
    let mut random = Rng::with_seed(ctx.options().seed);
    let size = size(cubes);
    let haze = Color::hex(0x3a2a66);
    ctx.environment.sky = Some(Sky::new(Color::hex(0x080a24), haze, Color::hex(0x0c0a20)));
    ctx.environment.fog = Some(Fog::new(haze, 20.0, 190.0 * size));
    ctx.environment.ambient = Color::rgb(0.14, 0.15, 0.28);
    let sun = Sun::toward(vec3(-0.6, -0.7, -0.4)).with_light(Color::hex(0xffe8cc), 1.1);
    ctx.world.spawn((Transform::IDENTITY, sun));
    let camera = Camera::perspective(70f32.to_radians()).with_range(0.1, 1000.0 * size);
    ctx.world.spawn((Transform::IDENTITY, camera, FlyControl::new(14.0)));

    let mesh = Mesh::cube();
    let ribbons = RIBBONS.map(|ribbon| ribbon.map(Color::hex));
    ctx.world.spawn_batch((0..cubes).map(|index| {
        let ribbon = index as usize % ribbons.len();
        let (lap, depth) = (random.f32(), random.f32());
        let blur = (random.f32() - random.f32()) * 0.14;
        let turns = lap * TWIST + ribbon as f32 / ribbons.len() as f32 + depth * 0.15 + blur;
        let aside = Vec2::from_angle(turns * TAU) * (WAY + depth * DEPTH * size);
        let place = Transform::from_position(on_course(lap, aside, size))
            .with_rotation(Quat::from_scaled_axis(scatter(&mut random) * 3.0))
            .with_scale(Vec3::splat(0.35 + random.f32() * (0.5 + depth)));
        let [inside, outside] = ribbons[ribbon];
        (place, mesh.clone(), Tint(mix(inside, outside, depth)), Spin(scatter(&mut random)))
    }));
}

/// A vector whose parts are each between -1 and 1.
pub fn scatter(random: &mut Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// A point this far round the course, which starts at the origin and bends left.
fn on_course(laps: f32, aside: Vec2, size: f32) -> Vec3 {
    let spoke = Vec3::X * RING * size;
    Quat::from_rotation_y(laps * TAU) * (spoke + aside.extend(0.0)) - spoke
}

/// A cube root by Newton's method, since the platform's `cbrt` could round a replay differently.
fn size(cubes: u32) -> f32 {
    let volume = (cubes as f32 / CUBES_AT_SIZE_1).max(1.0);
    (0..24).fold(volume, |side, _| (2.0 * side + volume / (side * side)) / 3.0)
}

fn mix(from: Color, to: Color, share: f32) -> Color {
    let mixed = vec3(from.r, from.g, from.b).lerp(vec3(to.r, to.g, to.b), share);
    Color::rgb(mixed.x, mixed.y, mixed.z)
}
