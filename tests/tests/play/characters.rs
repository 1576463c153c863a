//! Moving and sliding.

use cubelet::prelude::*;
use cubelet_tests::rounds;
use fastrand::Rng;

use crate::{STEP, app, assert_near, place, point, position, teleport};

const SHAPES: [Collider; 2] = [Collider::cube(), Collider::sphere(0.5)];

/// A character of height 1 under gravity.
struct Walk {
    app: App,
    hero: Entity,
    slide: Slide,
}

impl Walk {
    fn new(shape: Collider, start: Vec3) -> Self {
        let mut app = app(1, 1);
        let hero = app.world.spawn((Transform::from_position(start), shape));
        app.step(STEP).unwrap();
        Self { app, hero, slide: Slide::default() }
    }

    fn block(&mut self, place: Transform, size: Vec3) -> Entity {
        self.app.world.spawn((place, Collider::cuboid(size)))
    }

    /// A wide floor through the origin, rising towards +X.
    fn floor(&mut self, degrees: f32) -> Entity {
        let tilt = Transform::IDENTITY.with_yaw_pitch_roll(0.0, 0.0, degrees.to_radians());
        let slab = Collider::cuboid(vec3(200.0, 1.0, 200.0)).with_offset(Vec3::Y * -0.5);
        self.app.world.spawn((tilt, slab))
    }

    /// Returns how far it went.
    fn go(&mut self, run: Vec3, steps: u32) -> Vec3 {
        let start = self.position();
        for _ in 0..steps {
            let velocity = run.with_y(self.slide.velocity.y - 20.0 * STEP);
            self.slide = self.app.move_and_slide(self.hero, velocity).unwrap();
        }
        self.position() - start
    }

    fn position(&self) -> Vec3 {
        position(&self.app, self.hero)
    }
}

#[test]
fn a_character_lands_and_then_stands_still_on_slopes_too() {
    for (shape, degrees) in SHAPES.into_iter().flat_map(|it| [0.0, 20.0, 44.0].map(|d| (it, d))) {
        let mut walk = Walk::new(shape, Vec3::Y * 4.0);
        let floor = walk.floor(degrees);
        assert_near(walk.go(Vec3::ZERO, 60).with_y(0.0), Vec3::ZERO, 1e-4);
        assert_near(walk.go(Vec3::ZERO, 600), Vec3::ZERO, 1e-4);
        assert_eq!((walk.slide.ground, walk.slide.velocity), (Some(floor), Vec3::ZERO));
        assert!((0.5..1.0).contains(&walk.position().y));
    }
}

#[test]
fn slopes_are_walked_up_and_down_at_full_speed_without_leaving_them() {
    for (shape, way) in SHAPES.into_iter().flat_map(|it| [(it, 1.0), (it, -1.0)]) {
        let mut walk = Walk::new(shape, Vec3::Y);
        let floor = walk.floor(40.0);
        walk.go(Vec3::ZERO, 60);
        for _ in 0..100 {
            let stride = vec3(0.1, 0.1 * 40f32.to_radians().tan(), 0.0) * way;
            assert_near(walk.go(Vec3::X * 6.0 * way, 1), stride, 1e-3);
            assert_eq!(walk.slide.ground, Some(floor));
        }
    }
}

#[test]
fn a_steep_slope_cannot_be_climbed_or_stood_on() {
    for shape in SHAPES {
        let mut walk = Walk::new(shape, vec3(2.0, 6.0, 0.0));
        let (floor, cliff) = (walk.floor(0.0), walk.floor(55.0));
        walk.go(Vec3::X * 6.0, 200);
        assert_near(walk.go(vec3(6.0, 0.0, 3.0), 60), Vec3::Z * 3.0, 0.01);
        assert!(walk.position().y < 0.52, "{}", walk.position());
        assert_eq!((walk.slide.ground, walk.slide.obstacle), (Some(floor), Some(cliff)));
    }
}

#[test]
fn seams_in_floors_and_walls_catch_nothing_near_the_origin_or_far_from_it() {
    for (shape, x) in SHAPES.into_iter().flat_map(|it| [(it, 0.0), (it, 2000.0)]) {
        let mut walk = Walk::new(shape, vec3(x, 1.0, 0.0));
        for tile in -2..40 {
            walk.block(Transform::at(x + tile as f32, 0.0, 0.0), Vec3::ONE);
            walk.block(Transform::at(x + tile as f32, 1.0, -1.0), Vec3::ONE);
        }
        walk.go(Vec3::ZERO, 1);
        for _ in 0..600 {
            assert_near(walk.go(vec3(3.21, 0.0, -2.0), 1), Vec3::X * 3.21 * STEP, 0.005);
            assert_near(walk.slide.velocity, Vec3::X * 3.21, 0.02);
            assert!(walk.slide.ground.is_some());
        }
    }
}

#[test]
fn a_sharp_corner_holds_a_character_still() {
    for shape in SHAPES {
        let mut walk = Walk::new(shape, vec3(0.3, 0.6, 8.0));
        walk.floor(0.0);
        for yaw in [-0.4, 0.4] {
            walk.block(
                Transform::IDENTITY.with_yaw_pitch_roll(yaw, 0.0, 0.0),
                vec3(0.1, 9.0, 30.0),
            );
        }
        walk.go(Vec3::Z * -6.0, 120);
        for _ in 0..60 {
            assert_near(walk.go(Vec3::Z * -6.0, 1), Vec3::ZERO, 0.005);
        }
        assert!((1.0..2.0).contains(&walk.position().z) && walk.app.overlaps(walk.hero).is_empty());
    }
}

#[test]
fn no_speed_tunnels_through_a_wall_with_no_thickness() {
    for (shape, speed) in SHAPES.into_iter().flat_map(|it| [(it, 600.0), (it, 6e6)]) {
        let mut walk = Walk::new(shape, Vec3::ZERO);
        let wall = walk.block(Transform::at(5.0, 0.0, 0.0), vec3(0.0, 9.0, 9.0));
        assert_near(walk.go(Vec3::X * speed, 1), Vec3::X * 4.5, 0.02);
        assert_eq!((walk.slide.obstacle, walk.slide.velocity.x), (Some(wall), 0.0));
    }
}

#[test]
fn a_jump_leaves_the_ground_and_ends_at_the_ceiling() {
    let mut walk = Walk::new(Collider::cube(), Vec3::Y * 0.5);
    walk.floor(0.0);
    let ceiling = walk.block(Transform::at(0.0, 2.0, 0.0), Vec3::ONE);
    walk.slide.velocity.y = 20.0;
    walk.go(Vec3::ZERO, 2);
    let Slide { velocity, ground, obstacle, .. } = walk.slide;
    assert_eq!((velocity, ground, obstacle), (Vec3::ZERO, None, Some(ceiling)));
    assert_near(walk.position(), Vec3::Y, 0.01);
}

#[test]
fn a_rising_platform_lifts_a_character() {
    let mut walk = Walk::new(Collider::sphere(0.5), Vec3::Y);
    let lift = walk.block(Transform::IDENTITY, Vec3::ONE);
    for step in 0..=60 {
        teleport(&mut walk.app, lift, Vec3::Y * step as f32 * 0.05);
        walk.app.refresh_colliders();
        walk.go(Vec3::ZERO, 1);
        assert_eq!(walk.slide.ground, Some(lift));
    }
    assert_near(walk.position(), Vec3::Y * 4.0, 0.01);
}

#[test]
fn characters_that_move_in_one_system_stop_each_other() {
    let mut walk = Walk::new(Collider::cube(), Vec3::X * -5.0);
    let rival = walk.block(Transform::at(5.0, 0.0, 0.0), Vec3::ONE);
    walk.go(Vec3::X * 420.0, 1);
    assert_eq!(walk.app.move_and_slide(rival, Vec3::X * -420.0).unwrap().obstacle, Some(walk.hero));
    assert_near(position(&walk.app, rival).with_y(0.0), Vec3::X * 3.0, 0.01);
}

#[test]
fn a_child_moves_in_world_space_and_is_not_stopped_by_its_own_parts() {
    let mut walk = Walk::new(Collider::cube(), Vec3::ZERO);
    let ship = Transform::at(1.0, 2.0, 3.0).with_yaw_pitch_roll(1.0, 0.5, 0.0);
    let ship = walk.app.world.spawn((ship.with_scale(Vec3::splat(3.0)),));
    walk.app.world.insert_one(walk.hero, Parent(ship)).unwrap();
    walk.app.world.spawn((Transform::at(0.2, 0.0, 0.0), Collider::cube(), Parent(walk.hero)));
    assert_near(walk.go(Vec3::X * 60.0, 1).with_y(0.0), Vec3::X, 1e-5);
}

#[test]
fn a_character_never_ends_up_inside_clutter() {
    for seed in 0..rounds(40) as u64 {
        let rng = &mut Rng::with_seed(seed);
        let mut walk = Walk::new(SHAPES[seed as usize % 2], Vec3::Y * 8.0);
        walk.floor(0.0);
        for _ in 0..80 {
            walk.app.world.spawn((place(rng, 4.0), SHAPES[rng.usize(..2)]));
        }
        for _ in 0..30 {
            let run = (point(rng, 4.0) - walk.position()) * 2.0;
            walk.slide.velocity.y +=
                if walk.slide.ground.is_some() { rng.f32() * 8.0 } else { 0.0 };
            for _ in 0..15 {
                walk.go(run, 1);
                assert_eq!(walk.app.overlaps(walk.hero), [], "seed {seed} at {}", walk.position());
            }
        }
    }
}

#[test]
fn an_entity_that_cannot_slide_is_named() {
    let mut app = app(1, 1);
    let ghost = app.world.spawn((Transform::IDENTITY,));
    let error = app.move_and_slide(ghost, Vec3::X).unwrap_err().to_string();
    assert_eq!(error, "entity 0: it needs a Transform and a Collider to move and slide");
    app.world.despawn(ghost).unwrap();
    let error = app.move_and_slide(ghost, Vec3::X).unwrap_err().to_string();
    assert_eq!(error, "entity 0: it was despawned, so it cannot move and slide");
}
