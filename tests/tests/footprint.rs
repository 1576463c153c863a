//! What frames cost in memory, as told by an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use cubelet::prelude::*;
use cubelet::{
    AudioSource, Billboard, Emitter, Hidden, PostEffect, PostEffects, RenderTarget, Shader, Sound,
    TreeTint, Viewport,
};
use cubelet_tests::{Dice, root};

/// The next allocation clears this, and prints where it was made.
static WATCHING: AtomicBool = AtomicBool::new(false);
static BYTES_HELD: AtomicUsize = AtomicUsize::new(0);
static MOST_BYTES_HELD: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on unchanged to the system's allocator.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if WATCHING.swap(false, Relaxed) {
            eprintln!("{} bytes were allocated at\n{}", layout.size(), Backtrace::force_capture());
        }
        MOST_BYTES_HELD
            .fetch_max(BYTES_HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract with us.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES_HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the block came from `alloc` above, and so from the system, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Runs the body of a test in a process of its own, because the counts cover every thread.
fn alone<F: FnOnce()>(body: F) {
    const INSIDE: &str = "CUBELET_FOOTPRINT_ALONE";
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let test = std::any::type_name::<F>().split("::").nth(1).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let run =
        command.args([test, "--exact", "--test-threads=1"]).env(INSIDE, "1").output().unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}{}", String::from_utf8_lossy(&run.stderr));
}

fn app(size: (u32, u32), threads: usize) -> App {
    let mut options = Options::default();
    (options.size, options.threads) = (size, Some(threads));
    let mut app = App::with_options((), options).unwrap();
    app.world.spawn((Transform::at(0.0, 3.0, 12.0).looking_at(Vec3::ZERO), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -2.0, -1.0))));
    app
}

/// Frames after which everything that spins has come round.
const PERIOD: usize = 6;
const FRAME_TIME: f32 = 1.0 / 60.0;

fn spinning_cube(dice: &mut Dice, size: f32) -> (Transform, Mesh, Tint, Spin) {
    let spin = Spin::about(dice.vector(-1.0..1.0), TAU / (PERIOD as f32 * FRAME_TIME));
    (dice.pose(6.0).with_scale(Vec3::splat(size)), Mesh::cube(), Tint(dice.color()), spin)
}

fn turn_on_every_look(app: &mut App, dice: &mut Dice) {
    app.environment.samples = 4;
    app.environment.fog = Some(Fog::new(dice.color(), 10.0, 30.0));
    app.environment.sky = Some(Sky::new(dice.color(), dice.color(), dice.color()));
    app.world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.shadows = true);

    let textured =
        Material::default().with_texture(Texture::new(32, 32, &dice.blotches(32)).unwrap());
    let floor = Transform::at(0.0, -6.0, 0.0).with_scale(Vec3::splat(200.0));
    app.world.spawn((floor, Mesh::plane(), textured.clone().with_specular(0.5, 20.0)));
    let mut parent = app.world.spawn((Transform::IDENTITY, dice.rock(40, 20)));
    for mode in [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend].repeat(10) {
        parent = app.world.spawn((Transform::IDENTITY, Parent(parent)));
        let cube = app.world.spawn(spinning_cube(dice, 1.0));
        let light = PointLight::new(dice.color(), 1.0, 3.0);
        let material = textured.clone().with_alpha_mode(mode);
        app.world.insert(cube, (material, light, Parent(parent))).unwrap();
    }
}

/// A skinned model in the middle of a cross-fade, whose walk comes round with everything else.
fn add_an_animated_model(app: &mut App) {
    let robot = app.world.spawn((Transform::at(0.0, 0.0, 7.0),));
    let model = Model::load(root().join("assets/models/robot.glb")).unwrap();
    model.spawn(&mut app.world, robot).unwrap();
    let player = app.world.query_one_mut::<&mut AnimationPlayer>(robot).unwrap();
    player.play("wave").unwrap();
    player.cross_fade("walk", 1000.0).unwrap();
    player.speed = player.duration() / (PERIOD as f32 * FRAME_TIME);
}

/// A model out of view that blends two animations and plays a layer, and a tween without end.
fn add_a_blend_and_a_tween(app: &mut App) {
    let tween = Tween::new(0.05).to_scale(Vec3::splat(2.0)).with_repeat(Repeat::BackAndForth);
    let robot = app.world.spawn((Transform::at(0.0, 0.0, 70.0), tween));
    let model = Model::load(root().join("assets/models/robot.glb")).unwrap();
    model.spawn(&mut app.world, robot).unwrap();
    app.add_system(Stage::Update, move |ctx| {
        let player = ctx.world.query_one_mut::<&mut AnimationPlayer>(robot)?;
        player.blend([("wave", 0.0), ("walk", 1.0)], 0.3)?;
        player.layer("left arm").once("wave").speed(50.0).fade(0.01)
    });
}

/// Colliders that meet and part, a character, rays, camera controls, gizmos and the HUD.
fn add_a_game(app: &mut App, dice: &mut Dice) {
    for _ in 0..200 {
        let cube = app.world.spawn(spinning_cube(dice, 1.0));
        app.world.insert_one(cube, Collider::cube()).unwrap();
    }
    app.world.spawn((Transform::at(0.0, -20.5, 0.0), Collider::cuboid(vec3(50.0, 1.0, 50.0))));
    let hero =
        app.world.spawn((Transform::at(0.0, -19.5, 0.0), Collider::sphere(0.5), Smooth::default()));
    let camera = app.camera().unwrap();
    app.world.insert_one(camera, FlyControl::default()).unwrap();
    app.world.spawn((Transform::IDENTITY, Camera::default(), FollowControl::new(hero, 5.0)));
    app.world.spawn((
        Transform::at(1.0, 2.0, 3.0),
        Camera::default(),
        OrbitControl::around(Vec3::ZERO),
    ));
    app.add_system(Stage::FixedUpdate, move |ctx| {
        ctx.move_and_slide(hero, vec3(0.1, -1.0, 0.0)).map(drop)
    });

    let icon = Texture::new(8, 8, &dice.blotches(8)).unwrap();
    app.show_statistics = true;
    app.add_system(Stage::Update, move |ctx| {
        let hits = [ctx.pick(vec2(70.0, 40.0)), ctx.cast_ray(Ray::new(Vec3::Y * 9.0, Vec3::NEG_Y))];
        for hit in hits {
            ctx.gizmos.sphere(hit.expect("both rays meet something").point, 0.5, Color::WHITE);
        }
        let (frame, events) = (ctx.time.frame(), ctx.collisions().len());
        assert!(ctx.events.read::<u64>().all(|sent| sent + 1 == frame));
        ctx.events.send(frame);
        ctx.hud.text(Vec2::ZERO, format_args!("frame {frame:04}: {events:03} collisions"));
        ctx.hud.rect(Vec2::ZERO, Vec2::splat(20.0), Color::WHITE.with_alpha(0.5));
        ctx.hud.sprite(Vec2::ZERO, Vec2::splat(16.0), &icon);
        ctx.hud.sprite(Vec2::ONE, Vec2::splat(16.0), &icon).rotated(0.5).rounded(3.0);
        ctx.hud.circle(Vec2::splat(30.0), 9.0, Color::WHITE).outline(2.0, Color::BLACK);
        let label = ctx.hud.text(Vec2::ZERO, "A few words").in_world(Vec3::Z * 10.0);
        label.wrap(40.0).outline(1.0, Color::BLACK);
        ctx.ui.panel("Tools").anchor(Anchor::Bottom);
        ctx.ui.image_button("Pick", &icon, true);
        ctx.ui.tooltip("It digs.");
    });
}

/// Sounds on spinning cubes, which are panned anew in each frame.
fn add_sounds(app: &mut App, dice: &mut Dice) {
    let noise = Sound::from_samples(44_100, (0..1000).map(|_| dice.within(-1.0..1.0))).unwrap();
    for _ in 0..10 {
        let cube = app.world.spawn(spinning_cube(dice, 1.0));
        let source = AudioSource::new(&noise).with_looping(true).with_spatial(true);
        app.world.spawn((dice.pose(1.0), Parent(cube), source));
    }
}

#[test]
fn an_open_menu_allocates_nothing_while_it_is_worked() {
    alone(|| {
        let (mut app, mut state) = (app((320, 720), 1), (String::from("Ada"), 0.5, 0));
        app.add_system(Stage::Update, move |Context { ui, input, time, .. }| {
            ui.menu("Settings").closed_by("boost");
            ui.slider("Volume", &mut state.1, 0.0..=1.0, 0.1);
            ui.text_field("Name", &mut state.0, 9);
            ui.row(|ui| (ui.label("A few lines of text"), ui.list(&mut state.2, &[1, 2, 3], 2)));
            ui.bindings(input, &[("zoom", "In"), ("-zoom", "Out")]);
            input.tap([Key::ArrowLeft, Key::ArrowRight][time.frame() as usize % 2]);
        });
        assert_no_allocation(&mut app, "with a menu");
    });
}

/// Watches one period, once the buffers have had a few to grow in.
fn assert_no_allocation(app: &mut App, name: &str) {
    let mut period = || (0..PERIOD).for_each(|_| app.step(FRAME_TIME).unwrap());
    (0..3).for_each(|_| period());
    WATCHING.store(true, Relaxed);
    period();
    assert!(WATCHING.swap(false, Relaxed), "a steady frame allocated {name}");
}

/// Shaders, particles, billboards, inherited components, more cameras and a render scale.
fn add_effects(app: &mut App) {
    let target = RenderTarget::new(16, 16).unwrap();
    let holes =
        Shader::surface(|s| s.discard(s.sample(target.texture.clone(), s.uv).x.gt(0.9))).unwrap();
    let sway = Shader::vertex(1.0, |v| v.offset = v.normal * 0.1).unwrap();
    let shaded = Material::default().with_shader(holes).with_shader(sway);
    let top = app.world.spawn((
        Transform::IDENTITY,
        Mesh::sphere(),
        shaded,
        TreeTint::flash(Color::WHITE),
    ));
    app.world.spawn((Transform::IDENTITY, Parent(top), Mesh::cube(), Hidden));
    app.world.spawn((Transform::IDENTITY, Parent(top), Billboard::default()));
    app.world.spawn((Emitter::new(600.0)
        .with_lifetime(0.02..0.02)
        .with_velocity(Vec3::Y)
        .with_spread(0.0),));
    let (eye, dim) = (
        Transform::at(0.0, 0.0, 9.0),
        PostEffect::new(|p| p.color /= p.depth_at(p.screen_position)),
    );
    app.world.spawn((eye, Camera::default(), target));
    app.world.spawn((
        eye,
        Camera::default(),
        Viewport::new(0.0, 0.0, 0.3, 0.3),
        PostEffects(vec![dim.unwrap()]),
    ));
    app.render_scale.scale = 0.9;
}

fn assert_steady_frames_allocate_nothing(threads: usize) {
    let (mut app, mut dice) = (app((140, 80), threads), Dice::new(1));
    app.world.spawn_batch((0..4500).map(|_| spinning_cube(&mut dice, 0.1)));
    app.add_system(Stage::Update, |ctx| {
        ctx.par_for_each::<&mut Tint>(|tint| tint.0.r = 1.0 - tint.0.r)
    });
    assert_no_allocation(&mut app, "with plain cubes");
    assert!(app.counts().drawn > 0);

    turn_on_every_look(&mut app, &mut dice);
    assert_no_allocation(&mut app, "with every look");
    add_an_animated_model(&mut app);
    add_a_blend_and_a_tween(&mut app);
    assert_no_allocation(&mut app, "with an animated model");
    add_a_game(&mut app, &mut dice);
    assert_no_allocation(&mut app, "with a game");
    add_sounds(&mut app, &mut dice);
    assert_no_allocation(&mut app, "with sounds");
    add_effects(&mut app);
    assert_no_allocation(&mut app, "with effects");
    for view in [ViewMode::Wireframe, ViewMode::Depth] {
        (app.settings.view, app.settings.freeze_culling) = (view, view == ViewMode::Depth);
        assert_no_allocation(&mut app, &format!("in the {view:?} view"));
    }
}

#[test]
fn an_allocation_is_noticed() {
    alone(|| {
        WATCHING.store(true, Relaxed);
        std::hint::black_box(Box::new(1));
        assert!(!WATCHING.load(Relaxed));
    });
}

#[test]
fn a_steady_frame_allocates_nothing_on_one_thread() {
    alone(|| assert_steady_frames_allocate_nothing(1));
}

#[test]
fn a_steady_frame_allocates_nothing_on_four_threads() {
    alone(|| assert_steady_frames_allocate_nothing(4));
}

#[test]
fn a_run_of_100_000_frames_with_churn_does_not_grow_and_leaves_rotations_true() {
    alone(|| {
        let (mut app, mut dice) = (app((4, 4), 1), Dice::new(1));
        let (start, spin) = (dice.pose(1.0), Spin(vec3(0.7, -1.9, 0.4)));
        let top = app.world.spawn((start, spin));
        let mut oldest_first = VecDeque::new();
        app.add_system(Stage::Update, move |ctx| {
            // Each has a mesh and a material of its own, which nothing may hold on to.
            let mesh = Mesh::builder([Vec3::ZERO, Vec3::X, Vec3::Y]).build().unwrap();
            let parts = (dice.pose(3.0), mesh, Material::new(dice.color()), Parent(top));
            oldest_first.push_back(ctx.world.spawn(parts));
            if oldest_first.len() > 3 {
                ctx.commands.despawn(oldest_first.pop_front().unwrap());
            }
        });
        let mut bytes_after = |frames| {
            (0..frames).for_each(|_| app.step(FRAME_TIME).unwrap());
            BYTES_HELD.load(Relaxed)
        };
        let (early, late) = (bytes_after(10_000), bytes_after(90_000));
        // A buffer may meet its fullest frame late; a leak of a byte a frame is twenty times this.
        assert!(late <= early + 4096, "grew from {early} to {late} bytes");

        let turned = app.world.get::<&Transform>(top).unwrap().rotation.as_dquat();
        let angle = spin.0.as_dvec3() * 100_000.0 * f64::from(FRAME_TIME);
        let exact = cubelet::glam::DQuat::from_scaled_axis(angle) * start.rotation.as_dquat();
        assert!((turned.length() - 1.0).abs() < 1e-6, "its length is {}", turned.length());
        // After 3,400 radians, this is what rounding the step itself to 24 bits can add up to.
        let error = (turned * exact.inverse()).xyz().length() * 2.0;
        assert!(error < 2e-3, "it is {error} radians off");
    });
}

#[test]
fn ten_times_the_entities_take_at_most_ten_times_the_memory() {
    alone(|| {
        for chained in [false, true] {
            let [few, many] = [10_000, 100_000].map(|count| peak_bytes(count, chained));
            assert!(many <= 10 * few, "{few} bytes, then {many}");
        }
    });
}

#[test]
fn long_music_takes_little_more_memory_than_its_file() {
    alone(|| {
        let mut app = app((4, 4), 1);
        app.step(FRAME_TIME).unwrap();
        let before = BYTES_HELD.load(Relaxed);
        MOST_BYTES_HELD.store(before, Relaxed);
        let music = Sound::load(root().join("tests/fixtures/sounds/long.ogg")).unwrap();
        let voice = app.audio.play(&music);
        while app.audio.is_playing(voice) {
            app.step(FRAME_TIME).unwrap();
        }
        // Most of it is the decoder's tables. The samples would take 1,058,400 bytes.
        let peak = MOST_BYTES_HELD.load(Relaxed) - before;
        assert!(peak < 500_000, "{peak} bytes");
    });
}

/// The most memory that a game with this many cubes takes.
fn peak_bytes(cubes: usize, chained: bool) -> usize {
    let before = BYTES_HELD.load(Relaxed);
    MOST_BYTES_HELD.store(before, Relaxed);
    let (mut app, mut dice) = (app((160, 90), 2), Dice::new(1));
    let mut last = app.world.spawn((Transform::IDENTITY,));
    for _ in 0..cubes {
        let (place, mesh, tint, spin) = spinning_cube(&mut dice, if chained { 1.0 } else { 0.1 });
        last = match chained {
            true => app.world.spawn((place, mesh, tint, spin, Parent(last))),
            false => app.world.spawn((place, mesh, tint, spin)),
        };
    }
    (0..2).for_each(|_| app.step(FRAME_TIME).unwrap());
    MOST_BYTES_HELD.load(Relaxed) - before
}

/// 200 robots in a ring around a camera that turns once in a period. `radius` sets how many it sees.
fn ring_of_robots(radius: f32) -> App {
    let mut app = app((140, 80), 1);
    let turn = Spin::about(Vec3::Y, TAU / (PERIOD as f32 * FRAME_TIME));
    let camera = (Transform::IDENTITY, Camera::perspective(0.3).with_range(0.1, 50.0), turn);
    let eye = app.camera().unwrap();
    app.world.insert(eye, camera).unwrap();
    let model = Model::load(root().join("assets/models/robot.glb")).unwrap();
    for step in 0..200u8 {
        let position = Quat::from_rotation_y(f32::from(step) * TAU / 200.0) * Vec3::Z * radius;
        let robot = app.world.spawn((Transform::from_position(position),));
        model.spawn(&mut app.world, robot).unwrap();
        let player = app.world.query_one_mut::<&mut AnimationPlayer>(robot).unwrap();
        player.play("walk").unwrap();
        player.speed = player.duration() / (PERIOD as f32 * FRAME_TIME);
    }
    app
}

#[test]
fn characters_take_memory_while_they_are_seen_and_allocate_none_as_they_come_and_go() {
    alone(|| {
        let [none, some, all] =
            [(90.0, true), (30.0, true), (30.0, false)].map(|(radius, culls)| {
                let before = BYTES_HELD.load(Relaxed);
                let mut app = ring_of_robots(radius);
                app.settings.frustum_culling = culls;
                assert_no_allocation(&mut app, "with a ring of robots");
                BYTES_HELD.load(Relaxed) - before
            });
        assert!(none < all / 10 && some < all / 3, "{none}, {some} and {all} bytes");
    });
}
