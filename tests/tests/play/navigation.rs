//! Finding a way.

use cubelet::prelude::*;
use fastrand::Rng;

use crate::{ODD, STEP, app, point, position, teleport};

fn block(app: &mut App, center: Vec3, size: Vec3) -> Entity {
    app.world.spawn((Transform::from_position(center), Collider::cuboid(size)))
}

fn floor(side: f32) -> App {
    let mut app = app(1, 1);
    block(&mut app, Vec3::NEG_Y / 2.0, vec3(side, 1.0, side));
    app
}

fn walker(app: &mut App, at: Vec3, radius: f32, height: f32) -> Entity {
    let body = Collider::capsule(radius, height).with_offset(Vec3::Y * height / 2.0);
    app.world.spawn((Transform::from_position(at), body, Character::default()))
}

/// A wall along X at Z = 0, with a gap of this width around the origin.
fn wall_with_gap(app: &mut App, gap: f32) {
    for side in [-1.0, 1.0] {
        block(app, vec3(side * (gap / 2.0 + 15.0), 1.5, 0.0), vec3(30.0, 3.0, 0.3));
    }
}

/// Walks the route to `goal` without asking again, and returns where that ends.
fn follow(app: &mut App, walker: Entity, mut route: Route) -> Vec3 {
    let mut fall = 0.0;
    // This sets the time for which `move_and_slide` moves.
    app.step(STEP).unwrap();
    for _ in 0..(route.length() * 20.0) as usize + 60 {
        let way = route.heading(position(app, walker));
        fall = app.move_and_slide(walker, (way * 5.0).with_y(fall - 0.3)).unwrap().velocity.y;
    }
    assert!(
        route.corners().is_empty(),
        "stuck at {} before {:?}",
        position(app, walker),
        route.corners()
    );
    position(app, walker)
}

#[test]
fn open_ground_is_crossed_in_one_straight_line() {
    let (mut app, rng) = (floor(80.0), &mut Rng::with_seed(1));
    let walker = walker(&mut app, Vec3::ZERO, 0.4, 1.8);
    for _ in 0..40 {
        let [start, goal] = [(); 2].map(|()| point(rng, 35.0).with_y(0.0));
        teleport(&mut app, walker, start);
        let route = app.find_path(walker, goal).unwrap().unwrap();
        assert!(matches!(route.corners(), [end] if end.distance(goal) < 0.03), "{route:?}");
    }
}

#[test]
fn a_gap_and_a_lintel_let_through_only_those_who_fit() {
    let mut app = floor(40.0);
    wall_with_gap(&mut app, 1.3);
    block(&mut app, vec3(0.0, 2.5, 0.0), vec3(2.0, 1.0, 0.3));
    let start = vec3(6.0, 0.0, 6.0);
    let goal = vec3(6.0, 0.0, -6.0);
    for (radius, height, fits) in [(0.4, 1.8, true), (0.7, 1.8, false), (0.4, 2.2, false)] {
        let walker = walker(&mut app, start, radius, height);
        let route = app.find_path(walker, goal).unwrap();
        assert_eq!(route.is_some(), fits, "{radius} by {height}");
        if let Some(route) = route {
            assert!((16.3..17.6).contains(&route.length()), "{route:?}");
            assert!(follow(&mut app, walker, route).distance(goal) < 0.2);
        }
        app.world.despawn(walker).unwrap();
    }
}

#[test]
fn a_door_changes_the_way_when_it_moves_goes_or_is_masked_out() {
    let mut app = floor(40.0);
    wall_with_gap(&mut app, 2.0);
    let door = block(&mut app, Vec3::Y, vec3(2.0, 2.0, 0.1));
    app.world.insert_one(door, Layers::only(3)).unwrap();
    let hero = walker(&mut app, Vec3::Z * 5.0, 0.4, 1.8);
    let has_way = |app: &App| app.find_path(hero, Vec3::NEG_Z * 0.6).unwrap().is_some();
    for _ in 0..2 {
        assert!(!has_way(&app));
        teleport(&mut app, door, Vec3::Y * 3.0);
        assert!(has_way(&app));
        teleport(&mut app, door, Vec3::Y);
    }
    let solid = *app.world.get::<&Collider>(hero).unwrap();
    app.world.insert_one(hero, solid.with_mask(Layers::ALL.without(3))).unwrap();
    assert!(has_way(&app));
    app.world.insert_one(hero, solid).unwrap();
    assert!(!has_way(&app));

    // Neither a sensor nor another character is in the way.
    app.world.insert_one(door, Collider::cuboid(vec3(2.0, 2.0, 0.1)).sensor()).unwrap();
    walker(&mut app, Vec3::ZERO, 0.9, 2.0);
    assert!(has_way(&app));
    app.world.clear();
    let hero = walker(&mut app, Vec3::Z * 5.0, 0.4, 1.8);
    assert_eq!(app.find_path(hero, Vec3::ZERO).unwrap(), None);
}

#[test]
fn stairs_lead_to_an_upper_floor_unless_they_are_too_high() {
    for (rise, can_climb) in [(0.3, true), (0.36, false)] {
        let mut app = floor(40.0);
        for step in 1..=10 {
            let top = step as f32 * rise;
            block(&mut app, vec3(step as f32 * 0.5, top / 2.0, 0.0), vec3(0.5, top, 2.5));
        }
        block(&mut app, vec3(10.25, 10.0 * rise - 0.1, 0.0), vec3(10.0, 0.2, 10.0));
        let hero = walker(&mut app, vec3(12.0, 0.0, 2.0), 0.4, 1.8);
        let upstairs = vec3(12.0, 10.0 * rise, 2.0);
        let route = app.find_path(hero, upstairs).unwrap();
        assert_eq!(route.is_some(), can_climb);
        if let Some(route) = route {
            assert!(follow(&mut app, hero, route).distance(upstairs) < 0.2);
        }
    }
}

#[test]
fn hills_are_crossed_and_a_steep_one_is_gone_round() {
    let mut app = app(1, 1);
    let height = |at: Vec2| {
        libm::sinf(at.x / 3.0) + libm::sinf(at.y / 4.0) + 2.0 * (4.0 - at.length()).max(0.0)
    };
    let ground = Mesh::height_map(Vec2::splat(50.0), 0.5, height).unwrap();
    app.world.spawn((Transform::IDENTITY, ground, Collider::mesh()));
    let on_ground = |x, z| vec3(x, height(vec2(x, z)), z);
    let hero = walker(&mut app, on_ground(-20.0, 0.5) + Vec3::Y * 0.1, 0.4, 1.8);
    assert_eq!(app.find_path(hero, on_ground(0.0, 0.0)).unwrap(), None);
    let route = app.find_path(hero, on_ground(20.0, 0.0)).unwrap().unwrap();
    assert!((40.3..43.0).contains(&route.length()), "{route:?}");
    assert!(follow(&mut app, hero, route).distance(on_ground(20.0, 0.0)) < 0.3);
}

#[test]
fn a_goal_inside_something_is_approached_and_one_in_the_air_or_walled_in_is_not() {
    let mut app = floor(4000.0);
    block(&mut app, vec3(5.0, 0.5, 0.0), vec3(2.0, 1.0, 2.0));
    block(&mut app, vec3(-9.0, 2.0, 0.0), vec3(8.0, 4.0, 8.0));
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        block(&mut app, vec3(0.0, 1.0, 30.0) + side * 2.0, vec3(4.2, 2.0, 4.2) - side.abs() * 4.0);
    }
    let hero = walker(&mut app, Vec3::ZERO, 0.4, 1.8);
    let end = |goal| app.find_path(hero, goal).unwrap().map(|it| *it.corners().last().unwrap());
    assert!((1.2..1.8).contains(&end(Vec3::X * 5.0).unwrap().distance(Vec3::X * 5.0)));
    assert!(end(vec3(1.0, 1.5, 1.0)).unwrap().abs_diff_eq(vec3(1.0, 0.0, 1.0), 0.03));
    // The last would take minutes if all of the floor were searched.
    assert_eq!([vec3(0.0, 9.0, 0.0), Vec3::X * -9.0, Vec3::Z * 30.0].map(end), [None; 3]);
}

#[test]
fn every_route_among_random_obstacles_can_be_walked() {
    let rng = &mut Rng::with_seed(2);
    let mut walked = 0;
    for _ in 0..cubelet_tests::rounds(4) {
        let mut app = floor(44.0);
        for index in 0..50 {
            let place = Transform::from_position(point(rng, 17.0).with_y(1.0));
            let shapes = [
                Collider::cuboid(vec3(rng.f32() * 7.0, 2.0, 0.4)),
                Collider::capsule(0.2 + rng.f32(), 5.0),
            ];
            app.world.spawn((
                place.with_yaw_pitch_roll(rng.f32() * 6.0, 0.0, 0.0),
                shapes[index % 3 / 2],
            ));
        }
        let hero = walker(&mut app, vec3(21.3, 0.0, 21.3), 0.4, 1.8);
        for _ in 0..10 {
            let Some(route) = app.find_path(hero, point(rng, 17.0).with_y(0.0)).unwrap() else {
                continue;
            };
            let end = *route.corners().last().unwrap();
            assert!(follow(&mut app, hero, route).distance(end) < 0.4);
            walked += 1;
        }
    }
    assert!(walked > cubelet_tests::rounds(25), "{walked}");
}

#[test]
fn a_way_goes_round_a_post_wherever_it_stands() {
    let rng = &mut Rng::with_seed(1);
    (0..cubelet_tests::rounds(1)).for_each(|_| go_round_the_posts_of_100_rooms(rng));
}

fn go_round_the_posts_of_100_rooms(rng: &mut Rng) {
    let mut app = floor(130.0);
    let hero = walker(&mut app, Vec3::ZERO, 0.4, 1.8);
    let mut posts = Vec::new();
    for index in 0..100 {
        let room = vec3((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 - 4.5) * 12.0;
        block(&mut app, room + Vec3::X * 6.0, vec3(0.5, 4.0, 9.0));
        block(&mut app, room + Vec3::Z * 6.0, vec3(9.0, 4.0, 0.5));
        let post = room + point(rng, 4.0).with_y(0.0);
        let shape = Collider::capsule(0.05 + rng.f32() * 0.4, 8.0);
        posts.push(post);
        app.world.spawn((Transform::from_position(post), shape));
    }
    for post in posts {
        teleport(&mut app, hero, post - Vec3::X * 1.2);
        let route = app.find_path(hero, post + Vec3::X * 1.2).unwrap();
        let detour = route.as_ref().map(Route::length);
        assert!(detour.is_some_and(|it| (2.45..5.0).contains(&it)), "{route:?} round {post}");
    }
}

#[test]
fn the_mesh_can_be_drawn_and_odd_numbers_find_no_way_or_are_named() {
    let mut app = floor(10.0);
    app.resize(40, 40).unwrap();
    app.world.spawn((Transform::at(0.0, 20.0, 0.0).looking_at(Vec3::ZERO), Camera::default()));
    let hero = walker(&mut app, Vec3::ZERO, 0.4, 1.8);
    assert!(app.find_path(hero, Vec3::X).unwrap().is_some());
    app.draw_navigation(Color::WHITE);
    app.draw();
    assert!(app.frame().pixels().contains(&0xff_ffff));

    for odd in ODD {
        assert_eq!(
            app.find_path(hero, Vec3::splat(odd)).unwrap().is_some(),
            odd.abs() <= 1.0,
            "{odd}"
        );
        let obstacle = block(&mut app, Vec3::X * 3.0, vec3(1.0, odd, odd));
        let strange = walker(&mut app, Vec3::ZERO, odd, 1.8);
        app.world
            .insert_one(strange, Character::default().with_step_height(odd).with_max_slope(odd))
            .unwrap();
        for walker in [strange, hero] {
            assert!(
                app.find_path(walker, Vec3::Z)
                    .unwrap()
                    .is_none_or(|route| route.length().is_finite())
            );
        }
        [obstacle, strange].into_iter().for_each(|entity| app.world.despawn(entity).unwrap());
    }
    app.world.remove_one::<Character>(hero).unwrap();
    assert!(
        app.find_path(hero, Vec3::X)
            .unwrap_err()
            .to_string()
            .contains("needs a Transform, a Character")
    );
}
