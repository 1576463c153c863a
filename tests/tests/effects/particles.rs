//! Emitters and billboards.

use cubelet::{Billboard, Emitter, limits};
use cubelet_tests::seeds;

use crate::*;

/// One red particle that lives for two seconds, and has no speed of its own.
fn dot() -> Emitter {
    Emitter::burst(1).with_spread(0.0).with_lifetime(2.0..2.0).with_sizes([1.0]).with_colors([RED])
}

/// The centre of the red light in the world's X and Y, and how much there is of it.
fn red_light(app: &mut App) -> (Vec2, f32) {
    let (mut sum, mut total) = (Vec2::ZERO, 0.0);
    for (at, &pixel) in picture(app).pixels().iter().enumerate() {
        let (place, light) =
            (vec2((at % 64) as f32 - 31.5, 31.5 - (at / 64) as f32), Color::hex(pixel).r);
        (sum, total) = (sum + place / 16.0 * light, total + light);
    }
    (sum / total, total)
}

/// Red, green, blue and white, two by two.
fn sheet() -> Texture {
    Texture::new(2, 2, &[255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255])
        .unwrap()
}

#[test]
fn a_particle_flies_as_its_velocity_gravity_and_drag_say_at_any_frame_rate() {
    let thrown =
        dot().with_velocity(vec3(1.0, 2.0, 0.0)).with_spread(0.0).with_gravity(Vec3::NEG_Y * 2.0);
    let slowed = 1.0 - (-1f32).exp();
    for (emitter, expected) in
        [(thrown.clone(), Vec2::ONE), (thrown.with_drag(1.0), vec2(slowed, 4.0 * slowed - 2.0))]
    {
        for frames in [1, 50] {
            let mut app = stage();
            app.world.spawn((Transform::IDENTITY, emitter.clone()));
            app.step(0.0).unwrap();
            (0..frames).for_each(|_| app.step_without_drawing(1.0 / frames as f32).unwrap());
            assert!(red_light(&mut app).0.abs_diff_eq(expected, 0.01), "{:?}", red_light(&mut app));
        }
    }
}

#[test]
fn weak_drag_slows_a_particle_too() {
    for drag in [1e-30, 0.004, 0.04] {
        let thrown = dot().with_velocity(Vec3::X / 16.0).with_gravity(Vec3::Y / 160.0);
        let mut app = stage();
        app.world
            .spawn((Transform::IDENTITY, thrown.with_lifetime(30.0..30.0).with_drag(drag as f32)));
        [0.0, 20.0].into_iter().for_each(|seconds| app.step(seconds).unwrap());
        let carried = -f64::exp_m1(-20.0 * drag) / drag;
        let fallen = if drag < 1e-9 { 200.0 } else { (20.0 - carried) / drag };
        let (found, expected) =
            (red_light(&mut app).0, vec2(carried as f32 / 16.0, fallen as f32 / 160.0));
        assert!(found.abs_diff_eq(expected, 0.01), "{found} for {expected}");
    }
}

#[test]
fn a_negative_scale_mirrors_a_billboard_with_a_parent_as_without() {
    for has_parent in [false, true] {
        let (mut app, mirrored) = (stage(), Transform::IDENTITY.with_scale(vec3(-1.0, 1.0, 1.0)));
        let material = unlit(Color::WHITE).with_texture(sheet()).with_filter(Filter::Nearest);
        let sprite = app.world.spawn((mirrored, Billboard::new(4.0, 4.0), material));
        if has_parent {
            let parent = app.world.spawn((Transform::IDENTITY,));
            app.world.insert_one(sprite, Parent(parent)).unwrap();
        }
        assert_eq!(picture(&mut app).pixel(8, 8), 0x00ff00);
    }
}

#[test]
fn size_colour_and_picture_change_over_a_life_and_then_the_entity_goes() {
    let mut app = stage();
    let entity = app
        .world
        .spawn((Transform::IDENTITY, dot().with_sizes([1.0, 3.0]).with_colors([RED, RED, BLUE])));
    app.step(0.0).unwrap();
    let young = red_light(&mut app).1;
    app.step(1.0).unwrap();
    assert!((red_light(&mut app).1 / young - 4.0).abs() < 0.05);
    app.step(0.5).unwrap();
    assert_near(centre(&mut app), Color::rgb(0.5, 0.0, 0.5));
    app.step(0.5).unwrap();
    assert!(centre(&mut app) == 0 && !app.world.contains(entity));

    app.world.spawn((
        Transform::IDENTITY,
        dot().with_colors([Color::WHITE]).with_texture(sheet()).with_sheet(2, 2),
    ));
    for (seconds, color) in [(0.0, 0xff0000), (0.6, 0x00ff00), (0.5, 0x0000ff), (0.5, 0xffffff)] {
        app.step(seconds).unwrap();
        assert_eq!(count(app.frame(), color), 16 * 16);
    }
}

#[test]
fn particles_blend_in_order_among_surfaces_and_fade_where_they_meet_one() {
    let over = |emitter: Emitter, z: f32, wall: Material| {
        let mut app = stage();
        app.world.spawn(card(0.0, 4.0, wall));
        app.world
            .spawn((Transform::at(0.0, 0.0, z), emitter.with_sizes([50.0]).with_softness(1.0)));
        app.step(0.0).unwrap();
        centre(&mut app)
    };
    assert_near(over(dot(), 2.0, unlit(BLUE)), RED);
    assert_near(over(dot().with_additive(true), 2.0, unlit(BLUE)), Color::rgb(1.0, 0.0, 1.0));
    assert_near(over(dot(), 0.25, unlit(BLUE)), Color::rgb(0.25, 0.0, 0.75));
    assert_near(over(dot(), -0.1, unlit(BLUE)), BLUE);
    let glass = unlit(BLUE.with_alpha(0.5)).with_alpha_mode(AlphaMode::Blend);
    assert_near(over(dot(), -1.0, glass.clone()), Color::rgb(0.5, 0.0, 0.5));
    assert_near(over(dot(), 1.0, glass), RED);
}

#[test]
fn the_rate_and_the_bursts_give_their_numbers_up_to_the_limit() {
    let mut app = empty((8, 8));
    let entity = app.world.spawn((Emitter::new(100.0).with_lifetime(2.0..2.0),));
    let live = |app: &mut App, seconds, frames| {
        (0..frames).for_each(|_| app.step(seconds).unwrap());
        app.world.get::<&Emitter>(entity).unwrap().live_particles()
    };
    assert_eq!([live(&mut app, 1.0 / 64.0, 64), live(&mut app, 0.125, 41)], [100, 200]);
    app.world.get::<&mut Emitter>(entity).unwrap().emit(7);
    assert_eq!(live(&mut app, 0.0, 2), 207);
    app.world.get::<&mut Emitter>(entity).unwrap().rate = f32::INFINITY;
    assert!(
        (limits::PARTICLES - 16..=limits::PARTICLES).contains(&(live(&mut app, 0.1, 2) as u64))
    );
}

fn random_emitter(dice: &mut Dice) -> Emitter {
    let emitter = Emitter::new(dice.within(0.0..300.0)).with_lifetime(0.2..dice.within(0.2..2.0));
    let emitter = emitter
        .with_velocity(dice.vector(-9.0..9.0))
        .with_spread(2.0)
        .with_gravity(dice.vector(-9.0..9.0));
    let emitter =
        emitter.with_drag(dice.pick(&[0.0, 2.0])).with_sizes([0.01, dice.within(0.0..3.0)]);
    let emitter = emitter
        .with_colors([dice.color(), dice.color().with_alpha(0.3)])
        .with_additive(dice.chance(0.5));
    if dice.chance(0.5) {
        emitter.with_texture(Texture::new(32, 32, &dice.blotches(32)).unwrap()).with_sheet(2, 1)
    } else {
        emitter
    }
}

#[test]
fn particles_are_the_same_everywhere_and_a_seed_changes_them() {
    for seed in seeds(4) {
        assert_same_everywhere(|app| {
            let dice = &mut Dice::new(seed);
            furnish(app, dice);
            app.environment.samples = dice.pick(&[1, 4]);
            app.world.spawn((outside(dice), Camera::default()));
            (0..6).for_each(|_| _ = app.world.spawn((dice.pose(4.0), random_emitter(dice))));
            for bad in [f32::NAN, f32::INFINITY, -1e30] {
                let emitter = random_emitter(dice);
                for emitter in [
                    emitter.clone().with_sizes([bad]),
                    emitter.clone().with_drag(bad),
                    emitter.clone().with_gravity(Vec3::splat(bad)),
                    emitter.clone().with_softness(bad),
                    emitter.with_colors([Color::rgba(bad, bad, 0.0, bad)]),
                ] {
                    app.world.spawn((dice.pose(4.0), emitter));
                }
            }
        });
    }
    let frames = [1, 1, 2].map(|seed| {
        let mut app = stage();
        app.world.spawn((Emitter::burst(30).with_radius(2.0).with_seed(seed),));
        app.step(0.1).unwrap();
        app.frame().clone()
    });
    assert!(frames[0] == frames[1] && frames[1] != frames[2]);
}

#[test]
fn culling_an_emitter_never_changes_the_picture() {
    for seed in seeds(6) {
        let (mut app, dice) = (empty((60, 40)), &mut Dice::new(seed));
        app.world.spawn((Transform::IDENTITY, Camera::perspective(0.5)));
        (0..20).for_each(|_| _ = app.world.spawn((dice.pose(15.0), random_emitter(dice))));
        for _ in 0..12 {
            app.world
                .query_mut::<&mut Transform>()
                .into_iter()
                .for_each(|it| *it = dice.pose(15.0));
            app.settings.frustum_culling = true;
            app.step(0.3).unwrap();
            let culled = app.frame().clone();
            app.settings.frustum_culling = false;
            assert!(picture(&mut app) == culled, "seed {seed}");
        }
    }
}

#[test]
fn a_billboard_faces_any_camera_and_shows_its_frame_upright() {
    let material = unlit(Color::WHITE).with_texture(sheet()).with_filter(Filter::Nearest);
    for seed in seeds(8) {
        let (mut app, dice) = (empty((64, 64)), &mut Dice::new(seed));
        let camera = Camera::orthographic(4.0)
            .with_handedness(dice.pick(&[Handedness::Left, Handedness::Right]));
        let mut eye = outside(dice);
        camera.look_at(&mut eye, Vec3::ZERO);
        app.world.spawn((eye, camera));
        let parent = app.world.spawn((Transform::IDENTITY
            .with_rotation(dice.rotation())
            .with_scale(Vec3::splat(2.0)),));
        let entity = app.world.spawn((
            Transform::IDENTITY,
            Parent(parent),
            Billboard::new(1.0, 0.5),
            material.clone(),
        ));
        let frame = picture(&mut app);
        assert_eq!(
            [(20, 28), (44, 28), (20, 36), (44, 36)].map(|(x, y)| frame.pixel(x, y)),
            [0xff0000, 0x00ff00, 0x0000ff, 0xffffff]
        );
        assert_eq!((count(&frame, 0), app.counts().drawn), (64 * 64 - 32 * 16, 1));

        let mut billboard = Billboard::default().with_sheet(2, 2).with_upright(true);
        billboard.frame = 6;
        app.world.insert_one(entity, billboard).unwrap();
        let rows = count(&picture(&mut app), 0x0000ff) as f32 / 32.0;
        assert!((rows - 32.0 * eye.up().y).abs() <= 1.0, "seed {seed}: {rows}");
    }
}

#[test]
fn a_few_particles_that_live_long_hold_no_others_back() {
    let mut app = stage();
    let fire =
        app.world.spawn((Transform::IDENTITY, Emitter::new(40_000.0).with_lifetime(100.0..100.0)));
    app.step_without_drawing(0.0005).unwrap();
    app.world.get::<&mut Emitter>(fire).unwrap().lifetime = 0.25..0.25;
    (0..300).for_each(|_| app.step_without_drawing(0.1).unwrap());
    let alive = app.world.get::<&Emitter>(fire).unwrap().live_particles();
    assert!(alive.abs_diff(10_020) < 5, "{alive}");
}

#[test]
fn one_burst_differs_from_the_last_unless_they_have_a_seed_and_every_run_is_the_same() {
    let run = |seed: Option<u64>| {
        let mut app = stage();
        let frames = [(); 2].map(|()| {
            let mut burst = Emitter::burst(50).with_sizes([0.3]);
            burst.seed = seed;
            app.world.spawn((Transform::IDENTITY, burst));
            [0.0, 0.5].into_iter().for_each(|seconds| app.step(seconds).unwrap());
            let frame = app.frame().clone();
            app.step(1.0).unwrap();
            frame
        });
        assert_eq!(app.random.bits(), stage().random.bits());
        frames
    };
    let ([first, second], [seeded, seeded_again]) = (run(None), run(Some(1)));
    assert!(first != second && seeded == seeded_again && run(None) == [first, second]);
}

#[test]
fn new_gravity_and_drag_bend_a_live_particles_path_from_where_it_is() {
    let mut app = stage();
    let spark = app.world.spawn((Transform::IDENTITY, dot().with_velocity(Vec3::X).with_drag(1.0)));
    [0.0, 1.0].into_iter().for_each(|seconds| app.step(seconds).unwrap());
    let before = red_light(&mut app).0;
    let mut emitter = app.world.get::<&mut Emitter>(spark).unwrap();
    (emitter.gravity, emitter.drag) = (Vec3::Y * 8.0, 0.0);
    drop(emitter);
    assert!(red_light(&mut app).0.abs_diff_eq(before, 0.001));
    app.step(0.5).unwrap();
    let expected = before + vec2((-1f32).exp() * 0.5, 1.0);
    assert!(red_light(&mut app).0.abs_diff_eq(expected, 0.01));
    app.step(0.51).unwrap();
    assert!(!app.world.contains(spark));
}

#[test]
fn a_billboard_shows_none_of_the_cells_around_its_own() {
    let is_in_middle = |at: usize| (at % 48 / 16, at / 48 / 16) == (1, 1);
    let texels =
        (0..48 * 48).map(|at| if is_in_middle(at) { [0, 255, 0, 255] } else { [255, 0, 0, 0] });
    let sheet = Texture::new(48, 48, Vec::from_iter(texels).as_flattened()).unwrap();
    let modes = [AlphaMode::Opaque, AlphaMode::Mask(0.9), AlphaMode::Blend, AlphaMode::Add];
    for mode in modes {
        for pixels in [48, 4] {
            let mut app = stage();
            let side = pixels as f32 / 16.0;
            let mut billboard = Billboard::new(side, side).with_sheet(3, 3);
            billboard.frame = 4;
            let material = unlit(Color::WHITE).with_texture(sheet.clone()).with_alpha_mode(mode);
            app.world.spawn((Transform::IDENTITY, billboard, material));
            assert_eq!(count(&picture(&mut app), 0x00ff00), pixels * pixels, "{mode:?}");
        }
    }
}
