//! Characters that take steps and ride platforms, on boxes and on meshes.

use cubelet::Character;
use cubelet::prelude::*;
use cubelet_tests::{Dice, seeds};

use crate::{ODD, STEP, app, assert_near, place, position, teleport};

/// Each has its lowest point at the entity's origin.
const BODIES: [Collider; 4] = [
    Collider::capsule(0.4, 1.8).with_offset(vec3(0.0, 0.9, 0.0)),
    Collider::capsule(0.15, 1.8).with_offset(vec3(0.0, 0.9, 0.0)),
    Collider::sphere(0.5).with_offset(vec3(0.0, 0.5, 0.0)),
    Collider::cuboid(vec3(0.6, 1.8, 0.6)).with_offset(vec3(0.0, 0.9, 0.0)),
];

/// A character under gravity, in a level whose blocks have the collider `solid`.
struct Walk {
    app: App,
    hero: Entity,
    solid: Collider,
    slide: Slide,
}

/// Each body at the origin, once among boxes and once among meshes.
fn walks() -> impl Iterator<Item = Walk> {
    let walks = |body| [Collider::cube(), Collider::mesh()].map(|solid| Walk::new(body, solid));
    BODIES.into_iter().flat_map(walks)
}

impl Walk {
    fn new(body: Collider, solid: Collider) -> Self {
        // This shows which case it was if the test fails.
        println!("{body:?} on {solid:?}");
        let mut app = app(1, 1);
        let hero = app.world.spawn((Transform::IDENTITY, body, Character::default()));
        app.step(STEP).unwrap();
        Self { app, hero, solid, slide: Slide::default() }
    }

    fn block(&mut self, min: Vec3, max: Vec3) -> Entity {
        let place = Transform::from_position((min + max) / 2.0).with_scale(max - min);
        self.app.world.spawn((place, Mesh::cube(), self.solid))
    }

    /// Ground at this height, from `x` on.
    fn terrace(&mut self, x: f32, height: f32) -> Entity {
        self.block(vec3(x, -9.0, -30.0), vec3(30.0, height, 30.0))
    }

    /// A slope that rises towards +X, from the floor at `x` to this height. Returns the X of its top.
    fn ramp(&mut self, x: f32, degrees: f32, height: f32) -> f32 {
        let turn = Quat::from_rotation_z(degrees.to_radians());
        let size = vec3(height / degrees.to_radians().sin(), 0.05, 60.0);
        let center = Vec3::X * x + turn * vec3(size.x, -size.y, 0.0) / 2.0;
        let place = Transform::from_position(center).with_rotation(turn).with_scale(size);
        self.app.world.spawn((place, Mesh::cube(), self.solid));
        x + height / degrees.to_radians().tan()
    }

    /// Puts a floor under the character, and lets it find its feet.
    fn on_a_floor(mut self) -> Self {
        self.terrace(-30.0, 0.0);
        self.go(Vec3::ZERO, 2);
        self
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

    /// The same, without ever leaving the ground or entering anything.
    #[track_caller]
    fn stroll(&mut self, run: Vec3, steps: u32) -> Vec3 {
        let start = self.position();
        for _ in 0..steps {
            self.go(run, 1);
            assert!(self.slide.ground.is_some(), "in the air at {}", self.position());
            assert_eq!(self.app.overlaps(self.hero), [], "at {}", self.position());
        }
        self.position() - start
    }

    fn position(&self) -> Vec3 {
        position(&self.app, self.hero)
    }
}

#[test]
fn steps_up_to_the_given_height_are_climbed_and_descended_on_the_ground_at_any_speed() {
    for (height, speed) in [(0.05, 4.0), (0.18, 0.5), (0.3, 0.3), (0.3, 2.0), (0.3, 12.0)] {
        for mut walk in walks().map(Walk::on_a_floor) {
            let (kerb, steps) = (walk.terrace(0.6, height), (72.0 / speed) as u32);
            assert_near(walk.stroll(Vec3::X * speed, steps), vec3(1.2, height, 0.0), 0.02);
            assert_eq!(walk.slide.ground, Some(kerb));
            assert_near(walk.stroll(Vec3::X * -speed, steps), vec3(-1.2, -height, 0.0), 0.02);
        }
    }
}

#[test]
fn a_higher_step_is_a_wall_from_below_and_a_fall_from_above() {
    for mut walk in walks().map(Walk::on_a_floor) {
        let wall = walk.terrace(1.0, 0.33);
        walk.stroll(Vec3::X * 6.0, 30);
        assert_near(walk.stroll(vec3(6.0, 0.0, 3.0), 20), Vec3::Z, 0.01);
        assert!(walk.position().y < 0.01 && walk.slide.obstacle == Some(wall));

        walk.app.world.get::<&mut Character>(walk.hero).unwrap().step_height = 0.35;
        assert!(walk.stroll(Vec3::X * 6.0, 20).y > 0.32);
        walk.app.world.get::<&mut Character>(walk.hero).unwrap().step_height = 0.2;
        let mut is_in_the_air = |_| (walk.go(Vec3::X * -2.0, 1), walk.slide.ground.is_none()).1;
        assert!((0..90).any(&mut is_in_the_air));
    }
}

#[test]
fn stairs_are_taken_both_ways_at_full_speed_while_brushing_a_wall() {
    for (rise, run) in [(0.18, 0.28), (0.25, 0.2)] {
        for mut walk in walks().map(Walk::on_a_floor) {
            (1..=10u8).map(f32::from).for_each(|it| _ = walk.terrace(1.0 + it * run, it * rise));
            walk.block(vec3(-9.0, 0.0, 0.6), vec3(9.0, 9.0, 1.0));
            for way in [1.0, -1.0] {
                let moved = walk.stroll(vec3(3.0 * way, 0.0, 1.0), 100);
                assert_near(moved.with_z(0.0), vec3(5.0, 10.0 * rise, 0.0) * way, 0.05);
            }
        }
    }
}

#[test]
fn a_kerb_with_a_steep_bevel_is_climbed() {
    for mut walk in walks().map(Walk::on_a_floor) {
        let top = walk.ramp(1.0, 60.0, 0.25);
        walk.terrace(top, 0.25);
        assert_near(walk.stroll(Vec3::X, 120), vec3(2.0, 0.25, 0.0), 0.05);
    }
}

#[test]
fn a_capsule_steps_over_the_threshold_of_a_low_door() {
    for mut walk in walks().take(4).map(Walk::on_a_floor) {
        walk.block(vec3(1.0, 0.0, -1.0), vec3(1.2, 0.13, 1.0));
        walk.block(vec3(1.0, 2.0, -1.0), vec3(1.2, 3.0, 1.0));
        assert!(walk.stroll(Vec3::X * 2.0, 90).x > 2.5);
    }
}

#[test]
fn a_character_stands_still_on_the_edge_of_a_step() {
    for mut walk in walks().map(Walk::on_a_floor) {
        walk.terrace(0.6, 0.3);
        while walk.position().y < 0.03 {
            assert!(walk.stroll(Vec3::X, 1).x > 0.0);
        }
        assert_near(walk.stroll(Vec3::ZERO, 200), Vec3::ZERO, 1e-4);
    }
}

#[test]
fn the_given_slope_is_walked_and_a_steeper_one_is_slid_down() {
    for degrees in [30f32, 45.0, 60.0] {
        for (mut walk, excess) in walks().map(|it| (it, 0.0)).chain(walks().map(|it| (it, 4.0))) {
            let legs = Character::default().with_max_slope(degrees.to_radians());
            walk.app.world.insert_one(walk.hero, legs).unwrap();
            let mut walk = walk.on_a_floor();
            let top = walk.ramp(1.0, degrees + excess, 12.0);
            let climbed = walk.stroll(Vec3::X * 6.0, 50);
            if excess == 0.0 {
                assert!((climbed.x - 5.0).abs() < 0.02, "{climbed}");
                assert_near(walk.stroll(Vec3::ZERO, 30), Vec3::ZERO, 1e-4);
                assert_near(walk.stroll(Vec3::X * -6.0, 50), -climbed, 0.02);
            } else {
                assert!(climbed.y < 0.01, "{climbed}");
                teleport(&mut walk.app, walk.hero, vec3(top - 1.5, 12.5, 0.0));
                walk.go(Vec3::ZERO, 120);
                assert!(walk.position().y < 0.01 && walk.slide.ground.is_some());
            }
        }
    }
}

#[test]
fn the_same_slopes_are_ground_without_a_character_but_no_step_is_taken() {
    for has_legs in [true, false] {
        let walk = || {
            let mut walk = Walk::new(BODIES[0], Collider::cube());
            if !has_legs {
                walk.app.world.remove_one::<Character>(walk.hero).unwrap();
            }
            walk
        };
        for (degrees, is_ground) in [(45.45, true), (45.54, false)] {
            let mut walk = walk();
            walk.ramp(-20.0, degrees, 40.0);
            teleport(&mut walk.app, walk.hero, Vec3::Y * 21.0);
            walk.go(Vec3::ZERO, 30);
            assert_eq!(walk.slide.ground.is_some(), is_ground, "{degrees} with legs: {has_legs}");
        }
        let mut walk = walk().on_a_floor();
        walk.terrace(1.0, 0.28);
        assert_eq!(walk.go(Vec3::X * 3.0, 60).y > 0.2, has_legs);
    }
}

#[test]
fn a_character_that_is_wedged_between_steep_slopes_can_jump_out() {
    for mut walk in walks() {
        walk.ramp(0.0, 65.0, 4.0);
        walk.block(vec3(-1.0, 0.0, -9.0), vec3(0.0, 9.0, 9.0));
        teleport(&mut walk.app, walk.hero, vec3(0.6, 4.0, 0.0));
        walk.go(Vec3::ZERO, 90);
        assert_near(walk.stroll(Vec3::Z * 3.0, 20), Vec3::Z, 0.01);
        walk.slide.velocity.y = 8.0;
        assert!(walk.go(Vec3::ZERO, 10).y > 0.9 && walk.slide.ground.is_none());
    }
}

#[test]
fn a_platform_carries_its_rider_as_it_moves_and_turns() {
    for mut walk in walks() {
        let deck = walk.block(vec3(-5.0, -1.0, -3.0), vec3(1.0, 0.0, 3.0));
        walk.go(Vec3::ZERO, 2);
        let on_deck = |walk: &Walk| {
            walk.app.world_transform(deck).unwrap().inverse().transform_point3(walk.position())
        };
        let spot = on_deck(&walk);
        for motion in [Vec3::X * 0.2, Vec3::Y * 1.5, Vec3::Y * -1.5, vec3(0.1, -0.1, 0.1)] {
            for _ in 0..20 {
                let place = walk.app.world.query_one_mut::<&mut Transform>(deck).unwrap();
                place.position += motion;
                place.rotate(Quat::from_rotation_y(0.05));
                walk.stroll(Vec3::ZERO, 1);
                assert_near(on_deck(&walk), spot, 0.005);
            }
        }
    }
}

#[test]
fn a_wall_wipes_a_rider_off_and_a_parent_does_not_carry_it_twice() {
    for mut walk in walks() {
        let ship = walk.app.world.spawn((Transform::IDENTITY,));
        let deck = walk.block(vec3(-9.0, -1.0, -3.0), vec3(9.0, 0.0, 3.0));
        walk.app.world.insert_one(deck, Parent(ship)).unwrap();
        let wall = walk.block(vec3(2.0, 0.0, -3.0), vec3(2.1, 3.0, 3.0));
        walk.go(Vec3::ZERO, 2);
        let sail = |walk: &mut Walk| {
            for _ in 0..20 {
                walk.app.world.get::<&mut Transform>(ship).unwrap().position.x += 0.2;
                walk.stroll(Vec3::ZERO, 1);
            }
        };
        sail(&mut walk);
        let stopped = walk.position();
        assert!((1.4..2.0).contains(&stopped.x), "{stopped}");

        walk.app.world.despawn(wall).unwrap();
        walk.app.world.insert_one(walk.hero, Parent(ship)).unwrap();
        teleport(&mut walk.app, walk.hero, stopped - Vec3::X * 4.0);
        walk.go(Vec3::ZERO, 2);
        sail(&mut walk);
        assert_near(walk.position(), stopped + Vec3::X * 4.0, 0.01);
    }
}

/// A square of `2 * cells * cells` triangles, each cell of side 1, with the origin in its middle.
pub fn grid(cells: u32, mut height: impl FnMut() -> f32) -> Mesh {
    let (stride, middle) = (cells + 1, cells as f32 / 2.0);
    let corner =
        |at: u32| vec3((at % stride) as f32 - middle, height(), (at / stride) as f32 - middle);
    let quads = (0..cells * stride).filter(|at| at % stride < cells);
    let indices = quads.flat_map(|at| [0, stride, stride + 1, 0, stride + 1, 1].map(|it| at + it));
    let builder = Mesh::builder(Vec::from_iter((0..stride * stride).map(corner)));
    builder.indices(Vec::from_iter(indices)).build().unwrap()
}

#[test]
fn inner_edges_of_floors_and_walls_catch_nothing_with_or_without_a_character() {
    for (body, x) in BODIES.into_iter().flat_map(|it| [(it, 0.0), (it, 2000.0)]) {
        for is_character in [true, false] {
            let mut walk = Walk::new(body, Collider::mesh());
            if !is_character {
                walk.app.world.remove_one::<Character>(walk.hero).unwrap();
            }
            let floor = Transform::at(x, 0.0, 0.0).with_scale(Vec3::splat(0.3));
            let wall = Transform { position: vec3(x, 0.0, -0.6), ..floor };
            for place in [floor, wall.with_yaw_pitch_roll(0.0, 90f32.to_radians(), 0.0)] {
                walk.app.world.spawn((place, grid(60, || 0.0), Collider::mesh()));
            }
            teleport(&mut walk.app, walk.hero, vec3(x - 8.0, 0.1, 0.0));
            walk.go(Vec3::NEG_Z * 2.0, 30);
            for _ in 0..250 {
                assert_near(walk.stroll(vec3(3.21, 0.0, -2.0), 1), Vec3::X * 3.21 * STEP, 0.005);
                assert_near(walk.slide.velocity, Vec3::X * 3.21, 0.02);
            }
        }
    }
}

#[test]
fn rough_ground_is_crossed_without_leaving_it_or_slowing_down() {
    // With seed 299, the side of the box meets a peak that has lower ground behind it.
    for seed in seeds(8).chain([299]) {
        let body = BODIES[seed as usize % 4];
        let (mut walk, mut dice) = (Walk::new(body, Collider::mesh()), Dice::new(seed));
        let ground = grid(40, || dice.within(-0.5..-0.05));
        walk.app.world.spawn((Transform::IDENTITY, ground, Collider::mesh()));
        walk.go(Vec3::ZERO, 30);
        for _ in 0..10 {
            let run = dice.vector(-5.0..5.0).with_y(0.0);
            assert_near(walk.stroll(run, 30).with_y(0.0), run / 2.0, 0.05);
        }
    }
}

#[test]
fn no_speed_tunnels_through_a_triangle_from_either_side() {
    for (body, speed) in BODIES.into_iter().flat_map(|it| [600.0, -600.0, 6e6].map(|by| (it, by))) {
        let mut walk = Walk::new(body, Collider::mesh()).on_a_floor();
        let wall = Transform::at(5f32.copysign(speed), 0.0, 0.0).with_scale(vec3(9.0, 0.0, 9.0));
        let wall = wall.with_yaw_pitch_roll(0.0, 0.0, 90f32.to_radians());
        let wall = walk.app.world.spawn((wall, Mesh::plane(), Collider::mesh()));
        assert!((4.4..4.9).contains(&walk.stroll(Vec3::X * speed, 1).x.abs()));
        assert_eq!(walk.slide.obstacle, Some(wall));
    }
}

#[test]
fn a_character_never_ends_up_inside_clutter_or_under_the_floor() {
    for seed in seeds(24) {
        let (mut dice, solid) = (Dice::new(seed), Collider::mesh());
        let mut walk = Walk::new(BODIES[seed as usize % 4], solid).on_a_floor();
        teleport(&mut walk.app, walk.hero, Vec3::Y * 8.0);
        for _ in 0..60 {
            let shape = dice.pick(&[solid, solid, Collider::cube(), Collider::capsule(0.3, 2.0)]);
            walk.app.world.spawn((place(&mut dice, 4.0), Mesh::cube(), shape));
        }
        for _ in 0..30 {
            let run = (dice.vector(-4.0..4.0) - walk.position()) * 2.0;
            if walk.slide.ground.is_some() && dice.bool() {
                walk.slide.velocity.y = dice.within(0.0..8.0);
            }
            for _ in 0..15 {
                walk.go(run, 1);
                assert_eq!(walk.app.overlaps(walk.hero), [], "seed {seed} at {}", walk.position());
                assert!(walk.position().y > 0.0, "seed {seed}");
            }
        }
    }
}

#[test]
fn odd_settings_leave_a_character_on_the_floor_and_a_mesh_cannot_walk() {
    let mut walk = Walk::new(BODIES[0], Collider::mesh()).on_a_floor();
    walk.terrace(1.0, 20.0);
    for odd in ODD {
        let legs = Character::default().with_step_height(odd).with_max_slope(odd);
        walk.app.world.insert_one(walk.hero, legs).unwrap();
        walk.stroll(Vec3::X * 6.0, 20);
        assert_near(walk.position(), Vec3::X * 0.6, 0.01);
    }
    walk.app.world.insert_one(walk.hero, Collider::mesh()).unwrap();
    let error = walk.app.move_and_slide(walk.hero, Vec3::X).unwrap_err().to_string();
    assert!(error.starts_with("entity 0: a mesh collider cannot move and slide"), "{error}");
}
