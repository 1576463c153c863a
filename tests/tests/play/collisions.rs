//! Overlap queries and events.

use std::collections::BTreeSet;

use cubelet::prelude::*;
use cubelet_tests::rounds;
use fastrand::Rng;

use crate::{ODD, STEP, app, options, place, point, position, teleport};

/// The events that the fixed stage and the update stage were told of.
type Heard = [Vec<Collision>; 2];

fn listening(threads: usize) -> App<Heard> {
    let mut app = App::with_options(Heard::default(), options(1, 1, threads)).unwrap();
    for (index, stage) in [Stage::FixedUpdate, Stage::Update].into_iter().enumerate() {
        app.add_system(stage, move |ctx| {
            let events = ctx.collisions().to_vec();
            ctx.state[index].extend(events);
        });
    }
    app
}

#[test]
fn each_stage_hears_of_a_pass_once_at_any_frame_rate() {
    for frame in [STEP / 3.0, STEP, STEP * 7.0] {
        let mut app = listening(2);
        let gate = app.world.spawn((Transform::at(5.0, 0.0, 0.0), Collider::cube().sensor()));
        let ball = app.world.spawn((Transform::IDENTITY, Collider::sphere(0.1), Smooth::default()));
        app.add_system(Stage::FixedUpdate, move |ctx| {
            ctx.move_and_slide(ball, Vec3::X * 60.0).map(drop)
        });
        while position(&app, ball).x < 10.0 {
            app.step(frame).unwrap();
        }
        let pass = [Collision::Began(gate, ball), Collision::Ended(gate, ball)];
        assert_eq!(app.state, [pass, pass]);
        assert_eq!(pass.map(|event| event.began_with(ball)), [Some(gate), None]);
        assert_eq!(pass.map(|event| event.ended_with(gate)), [None, Some(ball)]);
    }
}

#[test]
fn despawning_ends_an_overlap_even_if_the_id_is_used_again() {
    let mut app = listening(2);
    let [zone, old] = [(); 2].map(|()| app.world.spawn((Transform::IDENTITY, Collider::cube())));
    app.step(STEP).unwrap();
    app.world.despawn(old).unwrap();
    let new = app.world.spawn((Transform::IDENTITY, Collider::cube()));
    assert_eq!(new.id(), old.id());
    app.step(STEP).unwrap();
    app.world.clear();
    app.step(STEP).unwrap();
    let story = [old, new].map(|it| [Collision::Began(zone, it), Collision::Ended(zone, it)]);
    assert_eq!(app.state, [story.concat(), story.concat()]);
}

#[test]
fn events_among_10_000_movers_depend_on_neither_threads_nor_storage_order() {
    let heard = |threads: usize| {
        let (mut app, rng) = (listening(threads), &mut Rng::with_seed(3));
        let movers = Vec::from_iter((0..10_000).map(|index| {
            let collider = if rng.bool() { Collider::cube() } else { Collider::sphere(0.4) };
            let mover = app.world.spawn((place(rng, 30.0), collider));
            if index % threads == 1 {
                app.world.insert_one(mover, Tint::default()).unwrap();
            }
            mover
        }));
        for _ in 0..3 {
            app.step(STEP).unwrap();
            for &mover in &movers {
                let to = position(&app, mover) + point(rng, 0.5);
                teleport(&mut app, mover, to);
            }
        }
        std::mem::take(&mut app.state)
    };
    let alone = heard(1);
    assert!(alone[0].len() > 2000 && alone[0] == alone[1]);
    assert!(heard(3) == alone);
}

#[test]
fn overlaps_follow_the_turned_shape_and_not_its_bounds() {
    let mut app = app(1, 1);
    let diagonal = Transform::IDENTITY.with_yaw_pitch_roll(0.0, 0.0, 45f32.to_radians());
    let beam = app.world.spawn((diagonal, Collider::cuboid(vec3(10.0, 0.2, 0.2))));
    let on = app.world.spawn((Transform::at(3.0, 3.0, 0.0), Collider::sphere(0.5).sensor()));
    let off = app.world.spawn((Transform::at(3.0, -3.0, 0.0), Collider::cube()));
    let flush = app.world.spawn((Transform::at(4.0, -3.0, 0.0), Collider::cube()));
    assert_eq!([beam, on, off].map(|it| app.overlaps(it)), [vec![on], vec![beam], vec![]]);
    let blast = app.overlaps_at(Collider::sphere(3.0), Transform::at(3.5, -2.0, 0.0));
    assert_eq!(blast, [off, flush]);
    app.world.despawn(on).unwrap();
    assert_eq!([beam, on].map(|it| app.overlaps(it)), [[], []]);
}

#[test]
fn odd_colliders_neither_panic_nor_disturb_sound_ones() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..rounds(60) {
        let mut app = app(1, 1);
        let sound = [(); 2].map(|()| app.world.spawn((Transform::IDENTITY, Collider::cube())));
        let odd = |rng: &mut Rng| -> Vec3 {
            let usual = point(rng, 2.0);
            let or_odd = |usual| ODD.get(rng.usize(..60)).copied().unwrap_or(usual);
            usual.to_array().map(or_odd).into()
        };
        let mut all = sound.to_vec();
        for _ in 0..20 {
            let collider =
                [Collider::cuboid(odd(rng)), Collider::sphere(odd(rng).x)][rng.usize(..2)];
            let mut place = Transform::from_position(odd(rng)).with_scale(odd(rng));
            place.rotation = Quat::from_vec4(odd(rng).extend(1.0));
            let entity = app.world.spawn((place, collider.with_offset(odd(rng))));
            app.world.spawn((place, Mesh::cube()));
            all.push(entity);
            if rng.bool() {
                app.world.insert_one(entity, Parent(all[rng.usize(..all.len())])).unwrap();
            }
        }
        app.step(STEP).unwrap();
        assert!(app.collisions().contains(&Collision::Began(sound[0], sound[1])));
        assert!(app.overlaps(sound[0]).contains(&sound[1]));
        for &entity in &all {
            if let Some(hit) = app.cast_ray(Ray::new(odd(rng), odd(rng))) {
                assert!(hit.point.is_finite() && hit.normal.is_normalized(), "{hit:?}");
            }
            let own = |app: &App| app.world.get::<&Transform>(entity).unwrap().position;
            let was_finite = own(&app).is_finite();
            assert!(app.move_and_slide(entity, odd(rng)).unwrap().velocity.is_finite());
            assert_eq!(own(&app).is_finite(), was_finite);
        }
    }
}

#[test]
fn after_a_clear_the_same_handles_are_new_entities() {
    let pair = |world: &mut World, apart: f32| {
        [0.0, apart].map(|x| world.spawn((Transform::at(x, 0.0, 0.0), Collider::cube())))
    };
    let resets: [fn(&mut World); 2] = [World::clear, |world| *world = World::new()];
    for reset in resets {
        let mut app = listening(2);
        let [a, b] = pair(&mut app.world, 0.5);
        app.step(STEP).unwrap();
        for (apart, expected) in [(0.5, vec![Collision::Began(a, b)]), (9.0, vec![])] {
            app.state = Heard::default();
            reset(&mut app.world);
            assert_eq!(pair(&mut app.world, apart), [a, b]);
            assert_eq!(app.collisions(), []);
            (0..2).for_each(|_| app.step(STEP).unwrap());
            assert_eq!(app.state, [expected.clone(), expected]);
        }
    }
}

#[test]
fn a_clear_in_a_fixed_step_keeps_its_events_from_the_rest_of_the_frame() {
    let mut app = listening(2);
    let [a, b] = [(); 2].map(|()| app.world.spawn((Transform::IDENTITY, Collider::cube())));
    app.add_system(Stage::FixedUpdate, move |ctx| {
        if !ctx.collisions().is_empty() {
            ctx.world.clear();
            let apart = [0.0, 9.0].map(|x| (Transform::at(x, 0.0, 0.0), Collider::cube()));
            assert_eq!(apart.map(|parts| ctx.world.spawn(parts)), [a, b]);
            assert_eq!((ctx.overlaps(a), ctx.collisions()), (vec![], &[][..]));
        }
    });
    (0..2).for_each(|_| app.step(STEP).unwrap());
    assert_eq!(app.state, [vec![Collision::Began(a, b)], vec![]]);
}

#[test]
fn events_add_up_to_what_trying_every_pair_finds_as_colliders_come_move_and_go() {
    let (mut app, rng) = (listening(3), &mut Rng::with_seed(5));
    let parent = app.world.spawn((Transform::IDENTITY,));
    let (mut all, mut touching, mut changes) = (Vec::new(), BTreeSet::new(), 0);
    for _ in 0..rounds(150) {
        for _ in 0..rng.usize(..8) {
            let shape = [Collider::cube(), Collider::sphere(0.5)][rng.usize(..2)];
            if all.len() < 25 {
                all.push(app.world.spawn((place(rng, 2.0), shape)));
                continue;
            }
            let index = rng.usize(..all.len());
            match rng.usize(..7) {
                0 => app.world.despawn(all.swap_remove(index)).unwrap(),
                1 => _ = app.world.remove_one::<Collider>(all[index]),
                2 => app.world.insert_one(all[index], shape).unwrap(),
                3 => app.world.insert_one(all[index], Parent(parent)).unwrap(),
                4 => teleport(&mut app, parent, point(rng, 1.0)),
                5 => _ = app.overlaps(all[index]),
                _ => teleport(&mut app, all[index], point(rng, 2.0)),
            }
        }
        app.step(STEP).unwrap();
        for &event in app.collisions() {
            changes += 1;
            match event {
                Collision::Began(a, b) => assert!(touching.insert((a, b))),
                Collision::Ended(a, b) => assert!(touching.remove(&(a, b))),
                _ => unreachable!(),
            }
        }
        // A world of only two colliders has no history and no tree to get wrong.
        let mut alone = crate::app(1, 1);
        let pairs = all.iter().flat_map(|&a| all.iter().map(move |&b| (a, b)));
        let expected = pairs.filter(|&(a, b)| {
            let parts = |entity| {
                let own = *app.world.get::<&Transform>(entity).unwrap();
                let own = Transform { position: position(&app, entity), ..own };
                Some((own, *app.world.get::<&Collider>(entity).ok()?))
            };
            let (true, Some(a), Some(b)) = (a < b, parts(a), parts(b)) else { return false };
            alone.world.clear();
            alone.world.spawn(b);
            !alone.overlaps_at(a.1, a.0).is_empty()
        });
        assert_eq!(touching, BTreeSet::from_iter(expected));
    }
    assert!(changes > 300, "{changes}");
}

#[test]
fn a_heap_of_colliders_stops_neither_the_game_nor_the_events_of_others() {
    let mut app = listening(2);
    let heap = vec![(Transform::IDENTITY, Collider::sphere(0.5).sensor()); 5000];
    let heap = Vec::from_iter(app.world.spawn_batch(heap));
    let floor =
        app.world.spawn((Transform::at(0.0, -0.5, 0.0), Collider::cuboid(vec3(9.0, 1.0, 9.0))));
    let [player, coin] =
        [(); 2].map(|()| app.world.spawn((Transform::at(0.0, 9.0, 0.0), Collider::cube())));
    app.step(STEP).unwrap();
    let events = app.collisions();
    assert!(events.contains(&Collision::Began(player, coin)) && events.len() < 40 * heap.len());
    assert_eq!(events.iter().filter_map(|event| event.began_with(floor)).count(), heap.len());

    teleport(&mut app, player, Vec3::Y * 0.6);
    app.step(STEP).unwrap();
    assert!(app.collisions().contains(&Collision::Ended(player, coin)));
    assert!(app.collisions().iter().any(|event| event.began_with(player).is_some()));

    for (index, &entity) in heap.iter().chain([&player]).enumerate() {
        teleport(&mut app, entity, vec3(2.0 * index.max(1) as f32, 20.0, 0.0));
    }
    app.step(STEP).unwrap();
    teleport(&mut app, heap[0], Vec3::Y * 30.0);
    app.step(STEP).unwrap();
    assert_eq!(app.collisions(), [Collision::Ended(heap[0], heap[1])]);
}
