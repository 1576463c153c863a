//! Overlap queries and events.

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
