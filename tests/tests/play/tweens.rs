//! Easing, tweens, and the built-in shapes.

use std::f32::consts::PI;

use cubelet::prelude::*;

use crate::{ODD, STEP, app, assert_near, position};

#[test]
fn every_ease_runs_from_0_to_1_without_a_jump() {
    use Ease::*;
    for (ease, halfway) in [
        (Linear, 0.5),
        (In, 0.125),
        (Out, 0.875),
        (InOut, 0.5),
        (Back, 1.088),
        (Elastic, 1.016),
        (Bounce, 0.766),
    ] {
        assert_eq!(
            [-1.0, 0.0, f32::NAN, 1.0, 9.0].map(|it| ease.at(it)),
            [0.0, 0.0, 0.0, 1.0, 1.0]
        );
        assert!((ease.at(0.5) - halfway).abs() < 1e-3, "{ease:?}");
        let at = |step: u16| ease.at(f32::from(step) / 1000.0);
        assert!((0..1000).all(|step| (at(step + 1) - at(step)).abs() < 0.02), "{ease:?}");
    }
}

#[test]
fn a_tween_waits_arrives_exactly_at_any_frame_rate_and_then_lets_go() {
    let goal = Transform::at(0.3, 0.7, 9.1)
        .with_yaw_pitch_roll(2.0, 0.0, 0.0)
        .with_scale(Vec3::splat(0.1));
    for rate in [10, 60, 144] {
        let mut app = app(1, 1);
        let tween = Tween::new(1.0)
            .to_position(goal.position)
            .to_rotation(goal.rotation)
            .to_scale(goal.scale);
        let moved = app.world.spawn((Transform::IDENTITY, tween.clone().with_delay(0.5)));
        let doomed = app.world.spawn((Transform::IDENTITY, tween.then_despawn()));
        let child = app.world.spawn((Parent(doomed),));
        let mut half_a_second = || {
            (0..rate / 2).for_each(|_| app.step(1.0 / rate as f32).unwrap());
            (*app.world.get::<&Transform>(moved).unwrap(), app.world.contains(child))
        };
        let [waiting, halfway, there] = [(); 3].map(|()| half_a_second());
        assert_near(waiting.0.position, Vec3::ZERO, 1e-6);
        assert_near(halfway.0.position, goal.position / 2.0, 1e-4);
        assert_eq!((waiting.1, halfway.1, there.0), (true, false, goal));
        app.world.insert_one(moved, Transform::IDENTITY).unwrap();
        app.step(STEP).unwrap();
        assert_eq!(position(&app, moved), Vec3::ZERO);
    }
}

#[test]
fn a_tween_repeats_and_with_smooth_moves_in_fixed_steps() {
    let mut app = app(1, 1);
    app.time.fixed_step = 0.5;
    let tween = Tween::new(1.0).to_position(Vec3::X).with_ease(Ease::Linear);
    let [looping, swinging, stepping] = [Repeat::Loop, Repeat::BackAndForth, Repeat::BackAndForth]
        .map(|repeat| app.world.spawn((Transform::IDENTITY, tween.clone().with_repeat(repeat))));
    app.world.insert_one(stepping, Smooth::default()).unwrap();
    app.step(1.25).unwrap();
    assert_eq!([looping, swinging, stepping].map(|it| position(&app, it).x), [0.25, 0.75, 1.0]);

    for odd in ODD {
        let entity = app
            .world
            .spawn((Transform::IDENTITY, Tween::new(odd).with_delay(odd).to_position(Vec3::X)));
        app.step(STEP).unwrap();
        assert!(position(&app, entity).is_finite(), "{odd}");
    }
}

#[test]
fn round_shapes_are_closed_and_have_their_volumes() {
    let shapes = [
        (Mesh::cylinder(), PI / 4.0, Vec3::ONE),
        (Mesh::cone(), PI / 12.0, Vec3::ONE),
        (Mesh::capsule(0.5, 2.0), PI / 4.0 + PI / 6.0, vec3(1.0, 2.0, 1.0)),
        (Mesh::torus(1.0, 0.25), PI * PI / 8.0, vec3(2.5, 0.5, 2.5)),
    ];
    for (mesh, volume, size) in shapes {
        let triangles =
            mesh.triangles().iter().map(|it| it.map(|at| mesh.positions()[at as usize]));
        let found: f32 = triangles.clone().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((0.97..1.0).contains(&(found / volume)), "{found} for {volume}");
        assert_near(mesh.bounds().size(), size, 1e-5);
        let edges = Vec::from_iter(triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]));
        assert!(
            edges.iter().all(|&(from, to)| edges.contains(&(to, from))),
            "{mesh:?} has a crack"
        );
    }
    for odd in ODD {
        assert!(
            Mesh::capsule(odd, odd).bounds().size().is_finite()
                && Mesh::torus(odd, 1.0).bounds().size().is_finite()
        );
    }
}

#[test]
fn smooth_normals_ignore_seams_and_how_faces_are_cut() {
    let cube = Mesh::cube();
    let loose = cube.triangles().iter().flatten().map(|&at| cube.positions()[at as usize]);
    let smooth = Mesh::builder(loose).smooth_normals().build().unwrap();
    for (position, &normal) in smooth.positions().iter().zip(smooth.normals()) {
        assert_near(normal, position.normalize(), 1e-6);
    }
    let ramp = Mesh::height_map(vec2(4.0, 2.0), 0.9, |at| at.x).unwrap();
    assert_eq!(ramp.positions().len(), 6 * 4);
    ramp.normals().iter().for_each(|&it| assert_near(it, vec3(-1.0, 1.0, 0.0).normalize(), 1e-6));
    let refusal = |size, spacing, height| {
        Mesh::height_map(size, spacing, |_| height).unwrap_err().to_string()
    };
    assert!(refusal(Vec2::ONE, 1e-9, 0.0).contains("the limit is"));
    assert!(refusal(Vec2::NAN, 1.0, 0.0).contains("cannot have a size"));
    assert!(refusal(Vec2::ONE, 1.0, f32::NAN).contains("is not finite"));
}
