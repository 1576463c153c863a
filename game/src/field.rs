//! The field: ribbons of cubes that wind round a ring-shaped course, under an evening sky.

use std::f32::consts::TAU;
use std::ops::Range;

use cubelet::prelude::*;

/// The radius of the ring, and how deep the cubes lie round it, at a size of 1.
const RING: f32 = 75.0;
const DEPTH: f32 = 20.0;
/// The radius of the free way through the middle.
const WAY: f32 = 8.0;
/// The part of that depth in which the player meets the field's edge.
const EDGE: Range<f32> = 0.15..0.7;
/// Cubes in a field of size 1. With more the field grows, so that they stay as far apart.
const CUBES_AT_SIZE_1: f32 = 20_000.0;
/// Each ribbon's colour, on its inside and its outside.
const RIBBONS: [[u32; 2]; 3] = [[0x5ff2e0, 0x1470c8], [0xff8a9a, 0xb0288c], [0xc9b8ff, 0x5238d0]];
/// Turns that a ribbon makes in one lap.
const TWIST: f32 = 5.0;
/// World units along the course from one golden cube to the next.
const GOLD_SPACING: f32 = 34.0;
pub const GOLD: u32 = 0xffc629;

/// A cube to collect.
pub struct Golden;

/// A cube that a shot breaks.
pub struct Breakable;

/// Where a point lies in the field.
pub struct Bearings {
    /// The direction of the course there.
    pub along: Vec3,
    /// The direction away from the middle of the free way.
    pub outward: Vec3,
    /// It is 0 in the free way and well into the cubes, and rises to 1 before they end.
    pub edge: f32,
}

pub fn bearings(point: Vec3, cubes: u32) -> Bearings {
    let size = size(cubes);
    let from_hub = point + Vec3::X * RING * size;
    let spoke = from_hub.with_y(0.0).normalize_or(Vec3::X);
    let aside = from_hub - spoke * RING * size;
    let depth = (aside.length() - WAY) / (DEPTH * size);
    Bearings {
        along: Vec3::Y.cross(spoke),
        outward: aside.normalize_or_zero(),
        edge: ((depth - EDGE.start) / (EDGE.end - EDGE.start)).clamp(0.0, 1.0),
    }
}

/// How many of a field's cubes are golden.
pub fn golden_among(cubes: u32) -> u32 {
    cubes.min(12)
}

/// Spawns `cubes` cubes, and returns a camera that sees them all.
pub fn spawn(
    world: &mut World,
    environment: &mut Environment,
    cubes: u32,
    random: &mut Random,
) -> Camera {
    let size = size(cubes);
    let haze = Color::hex(0x3a2a66);
    environment.sky = Some(Sky::new(Color::hex(0x080a24), haze, Color::hex(0x0c0a20)));
    environment.fog = Some(Fog::new(haze, 20.0, 190.0 * size));
    environment.ambient = Color::rgb(0.14, 0.15, 0.28);
    spawn_gold(world, golden_among(cubes), size);
    spawn_ribbons(world, cubes - golden_among(cubes), size, random);
    Camera::perspective(70f32.to_radians()).with_range(0.1, 1000.0 * size)
}

/// They zigzag along the free way, so that none is met by flying straight on.
fn spawn_gold(world: &mut World, count: u32, size: f32) {
    let shine = Material::default().with_emissive(Color::hex(GOLD) * 0.55);
    let (tint, spin) = (Tint(Color::hex(GOLD)), Spin(vec3(0.9, 1.6, 0.4)));
    for index in 0..count {
        let laps = (index as f32 + 0.6) * GOLD_SPACING / (TAU * RING * size);
        let aside = Vec2::from_angle(2.7 + index as f32 * 2.4) * WAY * 0.6;
        let place =
            Transform::from_position(on_course(laps, aside, size)).with_scale(Vec3::splat(2.0));
        let shine = shine.clone();
        world.spawn((place, Mesh::cube(), shine, halo(), tint, spin, Collider::cube(), Golden));
    }
}

/// One particle that stays where it is. It glows for far less work than bloom, which takes the whole frame.
fn halo() -> Emitter {
    Emitter::burst(1)
        .with_lifetime(f32::MAX..f32::MAX)
        .with_spread(0.0)
        .with_sizes([9.0])
        .with_colors([Color::rgba(1.0, 0.5, 0.06, 0.8)])
        .with_softness(2.0)
        .with_additive(true)
}

fn spawn_ribbons(world: &mut World, count: u32, size: f32, random: &mut Random) {
    let mesh = Mesh::cube();
    let ribbons = RIBBONS.map(|ribbon| ribbon.map(Color::hex));
    world.spawn_batch((0..count).map(|index| {
        let ribbon = index as usize % ribbons.len();
        let (lap, depth) = (random.range(0.0..1.0), random.range(0.0..1.0));
        let blur = (random.range(0.0..1.0) - random.range(0.0..1.0)) * 0.14;
        let turns = lap * TWIST + ribbon as f32 / ribbons.len() as f32 + depth * 0.15 + blur;
        let aside = Vec2::from_angle(turns * TAU) * (WAY + depth * DEPTH * size);
        let place = Transform::from_position(on_course(lap, aside, size))
            .with_rotation(Quat::from_scaled_axis(scatter(random) * 3.0))
            .with_scale(Vec3::splat(random.range(0.35..0.85 + depth)));
        let [inside, outside] = ribbons[ribbon];
        (place, mesh.clone(), Tint(inside.lerp(outside, depth)), Spin(scatter(random)), Breakable)
    }));
}

/// A vector whose parts are each between -1 and 1.
pub fn scatter(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.range(-1.0..1.0)))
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
