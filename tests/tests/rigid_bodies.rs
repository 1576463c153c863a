//! Rigid bodies, which need `--features rigid-bodies`.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../engine/examples/tower.rs"]
mod tower;

use cubelet::hecs::RefMut;
use cubelet::prelude::*;
use cubelet::{Character, RigidBody};
use cubelet_tests::{Dice, Studio, root};

const STEP: f32 = 1.0 / 60.0;

fn options(threads: usize) -> Options {
    let mut options = Options::default();
    (options.size, options.threads) = ((16, 16), Some(threads));
    options
}

/// A floor whose top is at 0, and the collision events so far.
struct Yard {
    app: App<Vec<Collision>>,
    floor: Entity,
}

impl Yard {
    fn new(solid: Collider) -> Self {
        let mut app = App::with_options(Vec::new(), options(2)).unwrap();
        let place = Transform::at(0.0, -0.5, 0.0).with_scale(vec3(80.0, 1.0, 80.0));
        let floor = app.world.spawn((place, Mesh::cube(), solid));
        app.add_system(Stage::Update, |ctx| ctx.state.extend(ctx.collisions().to_vec()));
        Self { app, floor }
    }

    fn cube(&mut self, position: Vec3, body: RigidBody) -> Entity {
        self.app.world.spawn((Transform::from_position(position), Collider::cube(), body))
    }

    fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.app.step(STEP).unwrap());
    }

    fn position(&self, entity: Entity) -> Vec3 {
        self.app.world_transform(entity).unwrap().translation
    }

    fn body(&self, entity: Entity) -> RefMut<'_, RigidBody> {
        self.app.world.get::<&mut RigidBody>(entity).unwrap()
    }

    fn transform(&self, entity: Entity) -> RefMut<'_, Transform> {
        self.app.world.get::<&mut Transform>(entity).unwrap()
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, within: f32) {
    assert!(found.abs_diff_eq(expected, within), "{found} is not {expected}");
}

#[test]
fn a_body_falls_with_its_own_gravity_whatever_its_mass() {
    let mut yard = Yard::new(Collider::cube());
    let [light, heavy] =
        [0.01, 900.0].map(|mass| yard.cube(vec3(mass, 20.0, 0.0), RigidBody::new(mass)));
    yard.body(heavy).gravity = Vec3::Z * 2.0;
    yard.run(60);
    assert_near(yard.body(light).velocity, Vec3::NEG_Y * 9.81, 0.2);
    assert_near(yard.position(light), vec3(0.01, 20.0 - 9.81 / 2.0, 0.0), 0.2);
    assert_near(yard.position(heavy), vec3(900.0, 20.0, 1.0), 0.05);
}

#[test]
fn each_shape_lands_on_a_box_or_a_mesh_makes_one_event_and_sleeps() {
    let shapes =
        [Collider::cube(), Collider::sphere(0.5), Collider::capsule(0.25, 1.0), Collider::mesh()];
    for floor in [Collider::cube(), Collider::mesh()] {
        for shape in shapes {
            let mut yard = Yard::new(floor);
            let place = Transform::at(3.0, 3.0, 1.0).with_scale(Vec3::splat(2.0));
            let body = yard.app.world.spawn((place, Mesh::cube(), shape, RigidBody::default()));
            yard.run(240);
            assert_near(yard.position(body), vec3(3.0, 1.0, 1.0), 0.02);
            assert!(yard.body(body).is_sleeping(), "{shape:?}");
            assert_eq!(yard.transform(body).scale, Vec3::splat(2.0));
            yard.body(body).apply_impulse(Vec3::Y * 5.0);
            yard.run(10);
            let events = [Collision::Began(yard.floor, body), Collision::Ended(yard.floor, body)];
            assert_eq!(yard.app.state, events, "{shape:?} on {floor:?}");
        }
    }
}

#[test]
fn a_bounce_gives_back_its_share_of_the_speed_and_makes_events() {
    for bounce in [0.5, 0.9] {
        let mut yard = Yard::new(Collider::cube());
        let body = RigidBody::default().with_bounce(bounce).with_velocity(Vec3::NEG_Y * 7.0);
        let ball =
            yard.app.world.spawn((Transform::at(0.0, 2.0, 0.0), Collider::sphere(0.5), body));
        yard.body(ball).gravity = Vec3::ZERO;
        yard.run(30);
        assert_near(yard.body(ball).velocity, Vec3::Y * 7.0 * bounce, 0.1);
        assert_eq!(
            yard.app.state,
            [Collision::Began(yard.floor, ball), Collision::Ended(yard.floor, ball)]
        );
    }
}

#[test]
fn friction_stops_a_box_in_the_distance_that_the_textbook_gives() {
    for (floor, friction) in
        [(Collider::cube(), 0.2), (Collider::cube(), 0.6), (Collider::mesh(), 0.2)]
    {
        let mut yard = Yard::new(floor);
        let body = RigidBody::new(3.0).with_friction(friction).with_velocity(Vec3::X * 5.0);
        let cube = yard.cube(vec3(-2.0, 0.5, 0.0), body);
        yard.run(200);
        assert_near(
            yard.position(cube),
            vec3(25.0 / (2.0 * friction * 9.81) - 2.0, 0.5, 0.0),
            0.15,
        );
    }
}

#[test]
fn an_impulse_at_a_point_turns_a_body_and_a_collision_keeps_its_momentum() {
    let mut yard = Yard::new(Collider::cube());
    let [spun, heavy, light] = [(9.0, 6.0), (0.0, 3.0), (2.0, 1.0)].map(|(x, mass)| {
        let cube = yard.cube(vec3(x, 5.0, 0.0), RigidBody::new(mass));
        yard.body(cube).gravity = Vec3::ZERO;
        cube
    });
    // A cube of side 1 and mass 6 has a moment of inertia of 1.
    yard.body(spun).apply_impulse_at(Vec3::Y * 3.0, vec3(9.5, 5.0, 0.0));
    yard.body(heavy).apply_impulse(Vec3::X * 12.0);
    yard.run(40);
    assert_near(yard.body(spun).velocity, Vec3::Y * 0.5, 1e-3);
    assert_near(yard.body(spun).angular_velocity, Vec3::Z * 1.5, 1e-3);
    let momentum = yard.body(heavy).velocity * 3.0;
    assert_near(momentum + yard.body(light).velocity, Vec3::X * 12.0, 1e-2);
    assert!(yard.body(light).velocity.x > 2.9);
}

#[test]
fn a_sleeping_body_wakes_when_it_or_what_it_lies_on_is_changed() {
    let changes: [fn(&mut Yard, Entity); 7] = [
        |yard, cube| yard.transform(cube).position.x = 99.0,
        |yard, cube| yard.app.world.insert_one(cube, Collider::cube().sensor()).unwrap(),
        |yard, _| yard.app.world.despawn(yard.floor).unwrap(),
        |yard, _| yard.transform(yard.floor).position.x = 999.0,
        |yard, _| yard.transform(yard.floor).position.y = -9.0,
        |yard, _| yard.transform(yard.floor).scale.x = 1.0,
        |yard, _| yard.app.world.insert_one(yard.floor, RigidBody::default()).unwrap(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut yard = Yard::new(Collider::cube());
        let cube = yard.cube(vec3(5.0, 0.5, 0.0), RigidBody::default());
        yard.run(200);
        assert!(yard.body(cube).is_sleeping());
        change(&mut yard, cube);
        yard.run(40);
        assert!(yard.position(cube).y < -1.0, "change {index}");
    }
}

#[test]
fn a_platform_carries_a_body_and_a_character_stands_on_one() {
    let mut yard = Yard::new(Collider::mesh());
    let cube = yard.cube(Vec3::Y * 0.5, RigidBody::default());
    yard.run(200);
    for _ in 0..120 {
        yard.transform(yard.floor).position += vec3(1.0, 0.5, 0.0) * STEP;
        yard.run(1);
    }
    yard.run(60);
    // It slips as far at the start as at the stop, and then also hops for 2 * 0.5 / 9.81 s at 1 m/s.
    assert_near(yard.position(cube), vec3(2.102, 1.5, 0.0), 0.02);

    let legs = (Transform::at(2.1, 4.0, 0.0), Collider::capsule(0.4, 1.8), Character::default());
    let hero = yard.app.world.spawn(legs);
    yard.app.add_system(Stage::FixedUpdate, move |ctx| {
        ctx.move_and_slide(hero, Vec3::NEG_Y * 3.0).map(drop)
    });
    yard.run(120);
    assert_near(yard.position(hero), vec3(2.1, 2.9, 0.0), 0.03);
    assert_near(yard.position(cube), vec3(2.102, 1.5, 0.0), 0.02);
}

#[test]
fn children_and_solid_models_make_one_body_which_may_have_a_parent_itself() {
    let mut yard = Yard::new(Collider::cube());
    let room = Transform::at(1.0, 2.0, 3.0).with_yaw_pitch_roll(1.0, 0.0, 0.0);
    let room = yard.app.world.spawn((room.with_scale(Vec3::splat(2.0)),));
    let table =
        yard.app.world.spawn((Transform::at(0.0, 2.0, 0.0), RigidBody::default(), Parent(room)));
    for x in [-2.0, 2.0] {
        yard.app.world.spawn((Transform::at(x, -1.0, 0.0), Collider::cube(), Parent(table)));
    }
    let robot = yard.app.world.spawn((Transform::at(20.0, 3.0, 0.0), RigidBody::new(50.0)));
    let model = Model::load(root().join("assets/models/robot.glb")).unwrap();
    model.solid().spawn(&mut yard.app.world, robot).unwrap();
    yard.run(400);
    assert_near(yard.position(table), vec3(1.0, 3.0, 3.0), 0.02);
    assert!(yard.transform(table).rotation.abs_diff_eq(Quat::IDENTITY, 0.01));
    assert!(yard.body(table).is_sleeping() && yard.body(robot).is_sleeping());
    assert!((-0.1..1.0).contains(&yard.position(robot).y));

    yard.app.world.remove_one::<RigidBody>(table).unwrap();
    let cube = yard.cube(
        yard.app.world_transform(table).unwrap().transform_point3(vec3(2.0, 2.0, 0.0)),
        RigidBody::default(),
    );
    yard.run(120);
    assert!((yard.position(cube).y - 2.5).abs() < 0.02);
}

#[test]
fn a_fast_body_does_not_pass_through_a_thin_wall() {
    let mut yard = Yard::new(Collider::cube());
    let wall = Transform::at(10.0, 0.0, 0.0).with_yaw_pitch_roll(0.0, 0.0, 90f32.to_radians());
    yard.app.world.spawn((wall.with_scale(Vec3::splat(60.0)), Mesh::plane(), Collider::mesh()));
    let body = RigidBody::default().with_velocity(Vec3::X * 300.0);
    let ball = yard.app.world.spawn((Transform::at(0.3, 3.0, 1.0), Collider::sphere(0.1), body));
    yard.run(20);
    assert!(yard.position(ball).x < 10.0);
}

/// The bits of where each body is.
fn snapshot<S>(app: &Context<S>) -> Vec<[u32; 16]> {
    let mut bodies = app.world.query::<(&Transform, &RigidBody)>();
    bodies.iter().map(|(it, _)| it.matrix().to_cols_array().map(f32::to_bits)).collect()
}

fn pile_up(world: &mut World) {
    let mut dice = Dice::new(1);
    world.spawn((
        Transform::IDENTITY.with_scale(vec3(9.0, 2.0, 9.0)),
        dice.rock(16, 8),
        Collider::mesh(),
    ));
    for index in 0..40u8 {
        let mut place = dice.pose(1.0);
        place.position.y = 4.0 + f32::from(index) / 2.0;
        let shape =
            dice.pick(&[Collider::cube(), Collider::sphere(0.5), Collider::capsule(0.3, 1.5)]);
        world.spawn((place, shape, RigidBody::default().with_bounce(0.3), Smooth::default()));
    }
}

#[test]
fn a_pile_ends_in_the_same_bits_at_any_frame_rate_and_thread_count_and_after_a_clear() {
    let run = |threads, seconds: f32, is_used: bool| {
        let mut app = App::with_options((0, Vec::new()), options(threads)).unwrap();
        if is_used {
            pile_up(&mut app.world);
            (0..20).for_each(|_| app.step(0.1).unwrap());
            app.world.clear();
        }
        pile_up(&mut app.world);
        app.add_system(Stage::FixedUpdate, |ctx| {
            ctx.state.0 += 1;
            if ctx.state.0 == 150 {
                ctx.state.1 = snapshot(ctx);
            }
        });
        (0..(2.6 / seconds) as u32).for_each(|_| app.step(seconds).unwrap());
        std::mem::take(&mut app.state.1)
    };
    let expected = run(1, STEP, false);
    assert_eq!(expected.len(), 40);
    assert!(run(3, 0.007, false) == expected && run(2, 0.05, false) == expected);
    assert!(run(1, STEP, true) == expected);
    // Only a new version of rapier may change this number.
    let mix = |hash: u32, word: &u32| (hash ^ word).wrapping_mul(0x0100_0193);
    assert_eq!(expected.as_flattened().iter().fold(0, mix), 3_179_590_196);
}

#[test]
fn a_scene_keeps_its_bodies_and_refuses_an_impossible_one() {
    let (studio, mut yard) = (Studio::default(), Yard::new(Collider::cube()));
    let mut body = RigidBody::new(7.0).with_friction(0.1).with_bounce(0.4).with_velocity(Vec3::X);
    (body.gravity, body.angular_velocity) = (Vec3::Z, Vec3::Y);
    yard.cube(Vec3::Y, body.clone());
    yard.app.save_scene(studio.path("saved.json")).unwrap();
    yard.app.world.clear();
    let entities = yard.app.load_scene(studio.path("saved.json")).unwrap();
    assert_eq!(*yard.body(entities[1]), body);

    for (keys, cause) in [
        ("\"mass\": 0", "`mass` must be above 0"),
        ("\"bounce\": 2", "`bounce` must be from 0 to 1"),
    ] {
        let scene = format!(r#"{{"version": 1, "entities": [{{"rigid_body": {{{keys}}}}}]}}"#);
        let error = yard.app.load_scene(studio.write("bad.json", scene)).unwrap_err().to_string();
        assert!(error.ends_with(&format!("entity 0: rigid_body: {cause}")), "{error}");
    }
}

#[test]
fn odd_numbers_neither_panic_nor_disturb_a_sound_body() {
    for odd in [f32::NAN, f32::INFINITY, f32::MIN, 1e30, 1e19, 1e-42, 1e-20, 0.0, -1.0] {
        let mut yard = Yard::new(Collider::cube());
        let sound = yard.cube(vec3(-30.0, 2.0, 0.0), RigidBody::default());
        let cubes = [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|x: u8| yard.cube(vec3(f32::from(x) * 4.0, 0.6, 9.0), RigidBody::default()));
        *yard.body(cubes[0]) = RigidBody::new(odd).with_friction(odd).with_bounce(odd);
        yard.body(cubes[1]).apply_impulse_at(Vec3::Y * odd, Vec3::X * odd);
        yard.body(cubes[2]).gravity.y = odd;
        yard.body(cubes[3]).angular_velocity.x = odd;
        yard.transform(cubes[4]).position.y = odd;
        yard.transform(cubes[5]).rotation = Quat::from_xyzw(odd, 0.0, 0.0, odd);
        yard.transform(cubes[6]).scale = Vec3::splat(odd);
        yard.transform(cubes[7]).scale.y = odd;
        yard.app.world.insert(cubes[7], (Collider::mesh(), Mesh::cube())).unwrap();
        yard.run(90);
        assert_near(yard.position(sound), vec3(-30.0, 0.5, 0.0), 0.02);
        assert!(cubes[..4].iter().all(|&it| yard.position(it).is_finite()), "{odd}");
    }
}

#[test]
fn the_tower_stands_until_the_ball_knocks_it_down_and_can_be_rebuilt() {
    let mut app = tower::tower(options(2)).unwrap();
    let high_cubes = |app: &mut App, seconds: u32| {
        (0..seconds * 20).for_each(|_| app.step(0.05).unwrap());
        let bodies = app.world.query_mut::<(&Transform, &RigidBody)>().into_iter();
        bodies.filter(|(place, body)| place.position.y > 10.0 && body.mass == 10.0).count()
    };
    assert_eq!(high_cubes(&mut app, 1), 500);
    assert!(high_cubes(&mut app, 4) < 350);
    app.input.tap(Key::R);
    assert_eq!(high_cubes(&mut app, 1), 500);
}

#[test]
fn a_thin_door_stops_fast_balls_while_it_moves_and_afterwards() {
    for keeps_moving in [false, true] {
        let mut yard = Yard::new(Collider::cube());
        let door = yard
            .app
            .world
            .spawn((Transform::at(0.0, 5.0, 0.0), Collider::cuboid(vec3(0.05, 9.0, 40.0))));
        let nudge = |yard: &mut Yard| {
            yard.app.world.get::<&mut Transform>(door).unwrap().position.z += 0.01;
            yard.run(1);
        };
        yard.cube(vec3(30.0, 0.5, 0.0), RigidBody::default());
        (0..3).for_each(|_| nudge(&mut yard));
        yard.run(5);
        let balls = Vec::from_iter((0..20).map(|index| {
            let place = Transform::at(-3.0 - index as f32 * 0.11, 5.0, index as f32 - 10.0);
            let ball = RigidBody::default().with_velocity(Vec3::X * 60.0);
            yard.app.world.spawn((place, Collider::sphere(0.1), ball))
        }));
        (0..12).for_each(|_| if keeps_moving { nudge(&mut yard) } else { yard.run(1) });
        assert_eq!(balls.iter().filter(|&&ball| yard.position(ball).x > 0.0).count(), 0);
    }
}

#[test]
fn a_kicked_football_rolls_on_at_five_sevenths_of_its_speed() {
    let mut yard = Yard::new(Collider::cube());
    let kicked = RigidBody::new(0.43).with_velocity(Vec3::X * 20.0);
    let ball =
        yard.app.world.spawn((Transform::at(-39.0, 0.11, 0.0), Collider::sphere(0.11), kicked));
    yard.run(240);
    let speed = yard.body(ball).velocity.x;
    assert!((speed - 20.0 * 5.0 / 7.0).abs() < 0.5, "{speed}");
}

#[test]
fn a_body_falls_through_what_its_mask_leaves_out() {
    let mut yard = Yard::new(Collider::cube());
    let [held, ghost] = [0.0, 5.0].map(|x| yard.cube(vec3(x, 1.0, 0.0), RigidBody::new(1.0)));
    yard.app.world.insert_one(ghost, Collider::cube().with_mask(Layers::only(1))).unwrap();
    yard.run(90);
    assert_near(yard.position(held), Vec3::Y * 0.5, 0.02);
    assert!(yard.position(ghost).y < -5.0);

    // Once the floor is on the ghost's layer, it holds both.
    yard.app.world.insert_one(yard.floor, Layers::only(1)).unwrap();
    yard.transform(ghost).position.y = 1.0;
    yard.body(ghost).velocity = Vec3::ZERO;
    yard.run(90);
    assert_near(yard.position(held), Vec3::Y * 0.5, 0.02);
    assert_near(yard.position(ghost), vec3(5.0, 0.5, 0.0), 0.02);
}
