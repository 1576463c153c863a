//! Cameras among walls, with limits, with lag, and in a head.

use cubelet::prelude::*;

const STEP: f32 = 1.0 / 60.0;

fn app() -> App {
    let mut app = App::new();
    app.resize(160, 100).unwrap();
    app
}

fn place(app: &App, entity: Entity) -> Transform {
    *app.world.get::<&Transform>(entity).unwrap()
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.step_without_drawing(STEP).unwrap());
}

#[test]
fn a_following_camera_stays_in_front_of_walls_and_floors_and_eases_back_out() {
    let mut app = app();
    app.world.spawn((
        Transform::IDENTITY.with_scale(Vec3::splat(99.0)),
        Mesh::plane(),
        Collider::mesh(),
    ));
    let hero = app.world.spawn((Transform::at(0.0, 1.0, 0.0), Collider::sphere(0.5)));
    app.world.spawn((Transform::at(0.0, 0.0, 1.0), Parent(hero), Collider::cube()));
    app.world.spawn((Transform::at(0.0, 1.0, 2.0), Collider::cube(), Character::default()));
    app.world.spawn((Transform::at(0.0, 1.0, 2.5), Collider::cube().sensor()));
    let wall = app.world.spawn((Transform::at(0.0, 1.0, 4.0), Collider::cube(), Layers::only(1)));
    let camera =
        app.world.spawn((Transform::IDENTITY, Camera::default(), FollowControl::new(hero, 6.0)));
    run(&mut app, 1);
    assert!((place(&app, camera).position.z - 3.3).abs() < 1e-3);

    app.world.get::<&mut FollowControl>(camera).unwrap().mask = Layers::only(0);
    run(&mut app, 1);
    assert!((3.35..3.6).contains(&place(&app, camera).position.z));
    run(&mut app, 200);
    assert!((place(&app, camera).position.z - 6.0).abs() < 1e-3);

    app.world.despawn(wall).unwrap();
    app.input.press(Key::ArrowUp);
    for _ in 0..60 {
        run(&mut app, 1);
        assert!(place(&app, camera).position.y > 0.199);
    }
    assert!(place(&app, camera).forward().y > 0.99);
}

#[test]
fn a_first_person_camera_looks_from_the_head_within_its_pitch_limits() {
    let mut app = app();
    let body = app.world.spawn((Transform::at(1.0, 0.0, 0.0), Collider::capsule(0.4, 4.0)));
    let control = FollowControl::first_person(body, 1.6).with_pitch_limits(-0.5..=0.25);
    let camera = app.world.spawn((Transform::IDENTITY, Camera::default(), control));
    for (key, pitch) in [(Key::ArrowUp, 0.25), (Key::ArrowDown, -0.5)] {
        app.input.press(key);
        app.input.set(MouseAxis::Wheel, -3.0);
        run(&mut app, 60);
        app.input.release(key);
        assert!((place(&app, camera).yaw_pitch_roll().1 - pitch).abs() < 1e-4);
        assert_eq!(place(&app, camera).position, vec3(1.0, 1.6, 0.0));
    }
}

#[test]
fn pushing_forward_leads_into_the_picture_whichever_way_a_camera_looks() {
    let mut app = app();
    for handedness in [Handedness::Right, Handedness::Left] {
        for eye in [vec3(3.0, 4.0, 5.0), Vec3::Y * 9.0] {
            let mut lens = Camera::default();
            lens.handedness = handedness;
            let mut place = Transform::from_position(eye);
            lens.look_at(&mut place, Vec3::ZERO);
            let camera = app.world.spawn((place, lens));
            let seen = |push| {
                app.pixel_in(camera, app.camera_relative(camera, push)).unwrap() - vec2(80.0, 50.0)
            };
            assert!(seen(Vec2::Y).normalize().abs_diff_eq(Vec2::NEG_Y, 1e-4));
            assert!(seen(Vec2::X).normalize().abs_diff_eq(Vec2::X, 1e-4));
        }
    }
    assert_eq!(app.camera_relative(Entity::DANGLING, Vec2::Y), Vec3::ZERO);
}

fn orbiting(control: OrbitControl) -> (App, Entity) {
    let mut app = app();
    let camera = app.world.spawn((Transform::at(0.0, 10.0, 10.0), Camera::default(), control));
    run(&mut app, 1);
    (app, camera)
}

#[test]
fn an_orbit_pans_and_zooms_within_its_limits_and_drags_the_ground_with_the_cursor() {
    let bounds = Aabb { min: Vec3::splat(-5.0), max: Vec3::splat(5.0) };
    let control = OrbitControl::default().with_panning(1.0).with_bounds(bounds);
    let (mut app, camera) =
        orbiting(control.with_distance_limits(8.0..=20.0).with_pitch_limits(-1.0..=-0.3));
    app.input.send(InputEvent::Cursor(80.0, 50.0));
    app.input.press(MouseButton::Middle);
    app.input.send(InputEvent::Cursor(84.0, 53.0));
    app.input.release(MouseButton::Middle);
    run(&mut app, 1);
    assert!(app.pixel_of(Vec3::ZERO).unwrap().abs_diff_eq(vec2(84.0, 53.0), 0.2));

    [Key::W, Key::D, Key::ArrowUp].into_iter().for_each(|key| app.input.press(key));
    app.input.press(PadButton::RightBumper);
    run(&mut app, 120);
    let center = app.world.get::<&OrbitControl>(camera).unwrap().center;
    assert_eq!(center, vec3(5.0, 0.0, -5.0));
    assert!((place(&app, camera).position.distance(center) - 8.0).abs() < 1e-3);
    assert!((place(&app, camera).yaw_pitch_roll().1 + 0.3).abs() < 1e-3);
}

#[test]
fn an_orbit_with_lag_gets_to_the_same_place_later_and_then_stands_still() {
    let [prompt, late] = [0.0, 0.2].map(|lag| {
        let (mut app, camera) = orbiting(OrbitControl::default().with_lag(lag));
        app.input.set(MouseAxis::Wheel, 5.0);
        [12, 200, 1].map(|frames| (run(&mut app, frames), place(&app, camera).position).1)
    });
    let start = vec3(0.0, 10.0, 10.0);
    let fraction = (late[0].length() / start.length()).ln() / -0.5;
    assert!((fraction - 0.632).abs() < 1e-3, "{fraction}");
    assert!(late[1].abs_diff_eq(prompt[0], 1e-3) && late[1] == late[2]);
}
