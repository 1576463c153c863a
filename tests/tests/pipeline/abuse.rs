//! Worlds and frames that make no sense, or only just do.

use cubelet::prelude::*;
use cubelet_tests::{Dice, seeds};

use crate::exactness::assert_exact;
use crate::pictures::{app, assert_filled, assert_same, draw, unlit};
use crate::random::{self, EVERYTHING, Feature};

const SIZE: (u32, u32) = (75, 67);
const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
const EXTREME: [f32; 12] =
    [0.0, -0.0, 1e-45, -1e-40, 1e-30, 1e-12, -1.0, 1e7, -1e12, 1e20, f32::MAX, f32::MIN];

/// Replaces one or more of `numbers` with values from the edges of `f32`.
fn spoil<const N: usize>(dice: &mut Dice, numbers: [&mut f32; N]) {
    for _ in 0..dice.usize(1..=N.min(3)) {
        let values = if dice.chance(0.3) { &NOT_FINITE[..] } else { &EXTREME };
        *numbers[dice.usize(..N)] = dice.pick(values);
    }
}

fn spoil_transform(dice: &mut Dice, Transform { position, rotation, scale }: &mut Transform) {
    match dice.u8(..4) {
        0 => spoil(dice, position.as_mut().each_mut()),
        1 => spoil(dice, [&mut rotation.x, &mut rotation.y, &mut rotation.z, &mut rotation.w]),
        2 => spoil(dice, scale.as_mut().each_mut()),
        _ => *scale = Vec3::splat(dice.pick(&EXTREME)),
    }
}

/// Spoils about a third of the components of type `T`.
fn spoil_some<T: cubelet::hecs::Component>(
    app: &mut App,
    dice: &mut Dice,
    how: fn(&mut Dice, &mut T),
) {
    for component in app.world.query_mut::<&mut T>() {
        if dice.chance(0.3) {
            how(dice, component);
        }
    }
}

/// Draws, and checks what must hold for any world at all.
fn survive(app: &mut App, name: &str) -> Frame {
    let (frame, counts) = (draw(app), app.counts());
    let meshes = app.world.query_mut::<(&Transform, &Mesh)>().into_iter().count() as u64;
    assert_eq!(counts.drawn + counts.frustum_culled + counts.occlusion_culled, meshes, "{name}");
    assert!(frame.pixels().iter().all(|pixel| pixel >> 24 == 0), "{name}");
    frame
}

/// Even in a spoilt world, the SIMD level and the thread count change nothing.
fn survive_spoiling(rounds: usize, spoil: impl Fn(&mut App, &mut Dice)) {
    for seed in seeds(rounds) {
        let mut dice = Dice::new(seed);
        let features = Vec::from_iter(EVERYTHING.iter().copied().filter(|_| dice.bool()));
        let scene = random::scene(seed, SIZE, 12, &features);
        let view =
            dice.pick(&[ViewMode::Shaded, ViewMode::Shaded, ViewMode::Wireframe, ViewMode::Depth]);
        let slowest = crate::pictures::app_on(SIZE, 1, cubelet::SimdLevel::available()[0]);
        let [first, second] = [app(SIZE), slowest].map(|mut app| {
            scene.spawn(&mut app);
            app.settings.view = view;
            spoil(&mut app, &mut Dice::new(seed));
            survive(&mut app, &format!("seed {seed}"))
        });
        assert_same(&first, &second, &format!("seed {seed}"));
    }
}

#[test]
fn transforms_from_the_edges_of_f32_are_survived() {
    survive_spoiling(40, |app, dice| spoil_some(app, dice, spoil_transform));
}

#[test]
fn degenerate_cameras_are_survived() {
    survive_spoiling(60, |app, dice| {
        for (transform, camera) in app.world.query_mut::<(&mut Transform, &mut Camera)>() {
            let Camera { projection, near, far, .. } = camera;
            match (dice.u8(..6), projection) {
                (0, _) => spoil_transform(dice, transform),
                (1, _) => (*near, *far) = (*far, dice.pick(&[*near, *far])),
                (2, projection) => {
                    *projection = Projection::Perspective { fov: std::f32::consts::PI }
                }
                (
                    3,
                    Projection::Perspective { fov: lens }
                    | Projection::Orthographic { height: lens },
                ) => {
                    spoil(dice, [lens]);
                }
                _ => spoil(dice, [near, far]),
            }
        }
    });
}

#[test]
fn degenerate_lights_and_environments_are_survived() {
    survive_spoiling(40, |app, dice| {
        spoil_some(app, dice, |dice, Sun { direction, color, intensity, .. }| match dice.u8(..3) {
            0 => *direction *= dice.pick(&EXTREME),
            1 => spoil(dice, direction.as_mut().each_mut()),
            _ => spoil(dice, [&mut color.r, intensity]),
        });
        spoil_some(app, dice, |dice, PointLight { color, intensity, range, .. }| {
            spoil(dice, [&mut color.g, intensity, range]);
        });
        let Environment { background, sky, ambient, fog, samples, .. } = &mut app.environment;
        *samples = dice.pick(&[0, 1, 3, u32::MAX]);
        match (dice.u8(..4), fog, sky) {
            (0, Some(fog), _) => fog.end = fog.start,
            (1, Some(fog), _) => spoil(dice, [&mut fog.start, &mut fog.end, &mut fog.color.b]),
            (2, _, Some(sky)) => spoil(dice, [&mut sky.zenith.r, &mut sky.horizon.g]),
            _ => spoil(dice, [&mut background.r, &mut ambient.b]),
        }
    });
}

#[test]
fn degenerate_materials_and_meshes_are_survived() {
    survive_spoiling(40, |app, dice| {
        spoil_some(app, dice, |dice, Tint(color)| spoil(dice, [&mut color.r, &mut color.a]));
        spoil_some(app, dice, |dice, material: &mut Material| {
            let [mut strength, mut shininess, mut cutoff, mut glow] = [0.5; 4];
            spoil(dice, [&mut strength, &mut shininess, &mut cutoff, &mut glow]);
            let mode = dice.pick(&[AlphaMode::Opaque, AlphaMode::Mask(cutoff), AlphaMode::Blend]);
            let shiny = material.clone().with_specular(strength, shininess);
            *material = shiny.with_emissive(Color::WHITE * glow).with_alpha_mode(mode);
        });
        spoil_some(app, dice, |dice, mesh: &mut Mesh| {
            let corners = dice.pick(&[0, 3, 30, 600]);
            let [positions, normals, uvs] = [(); 3].map(|()| {
                let mut number =
                    || if dice.chance(0.1) { dice.pick(&EXTREME) } else { dice.within(-1.0..1.0) };
                Vec::from_iter((0..corners).map(|_| vec3(number(), number(), number())))
            });
            let uvs = Vec::from_iter(uvs.into_iter().map(Vec3::truncate));
            *mesh = Mesh::builder(positions).normals(normals).uvs(uvs).build().unwrap();
        });
    });
}

#[test]
fn an_entity_with_no_place_changes_no_pixel() {
    for seed in seeds(8) {
        let mut dice = Dice::new(seed);
        let mut app = random::scene(seed, SIZE, 12, EVERYTHING).app();
        let clean = draw(&mut app);
        let mut lost = Vec::new();
        for bad in NOT_FINITE {
            let (place, axis) = (dice.pose(1.0), Vec3::AXES[dice.usize(..3)]);
            let spoilt = |vector| Vec3::select(axis.cmpeq(Vec3::ONE), Vec3::splat(bad), vector);
            lost.push(app.world.spawn((Transform { position: spoilt(place.position), ..place },)));
            lost.push(app.world.spawn((place.with_scale(spoilt(Vec3::ONE)),)));
            lost.push(app.world.spawn((place.with_rotation(Quat::from_xyzw(bad, 0.0, 0.0, 1.0)),)));
        }
        let [orphan, gone, own_parent] = [(); 3].map(|()| app.world.spawn((Transform::IDENTITY,)));
        app.world.insert_one(orphan, Parent(gone)).unwrap();
        app.world.insert_one(own_parent, Parent(own_parent)).unwrap();
        app.world.despawn(gone).unwrap();
        for entity in lost.into_iter().chain([orphan, own_parent]) {
            let mesh = dice.pick(&[Mesh::cube(), Mesh::sphere()]);
            let mode = dice.pick(&[AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend]);
            app.world.insert(entity, (mesh, Material::default().with_alpha_mode(mode))).unwrap();
            app.world.spawn((dice.pose(1.0), Mesh::cube(), PointLight::default(), Parent(entity)));
        }
        for frustum_culling in [true, false] {
            app.settings.frustum_culling = frustum_culling;
            let name = format!("seed {seed}, frustum {frustum_culling}");
            assert_same(&survive(&mut app, &name), &clean, &name);
        }
    }
}

#[test]
fn an_entity_too_small_or_too_far_to_see_changes_no_pixel() {
    for seed in seeds(8) {
        let mut dice = Dice::new(seed);
        let mut app = random::scene(seed, SIZE, 12, EVERYTHING).app();
        let clean = draw(&mut app);
        let tiny =
            [0.0, 1e-45, -1e-40, 1e-30, 1e-12].map(|it| dice.pose(2.0).with_scale(Vec3::splat(it)));
        let far = [1e7, -1e12, 1e20, f32::MAX]
            .map(|it| Transform::from_position(dice.rotation() * Vec3::X * it));
        for place in tiny.into_iter().chain(far) {
            let entity = app.world.spawn((place, dice.pick(&[Mesh::cube(), Mesh::sphere()])));
            let name = format!("seed {seed}, {place:?}");
            assert_same(&survive(&mut app, &name), &clean, &name);
            app.world.despawn(entity).unwrap();
        }
    }
}

#[test]
fn a_color_that_is_not_finite_stays_on_its_own_entity() {
    for seed in seeds(8) {
        let mut dice = Dice::new(seed);
        let mut app = random::scene(seed, SIZE, 12, EVERYTHING).app();
        let cube = app.world.spawn((dice.pose(1.0), Mesh::cube()));
        let [dark, bright, spoilt] = [0.0, 1e6, dice.pick(&NOT_FINITE)].map(|level| {
            app.world.insert_one(cube, unlit(Color::WHITE * level)).unwrap();
            draw(&mut app)
        });
        let mut pixels = dark.pixels().iter().zip(bright.pixels()).zip(spoilt.pixels());
        let leaks =
            |((dark, bright), spoilt): ((&u32, &u32), &u32)| dark == bright && spoilt != dark;
        assert!(!pixels.any(leaks), "seed {seed}");
    }
}

#[test]
fn a_light_that_is_not_finite_is_left_out() {
    let mut app = random::scene(0, SIZE, 12, &[Feature::Lights]).app();
    let clean = draw(&mut app);
    for bad in NOT_FINITE {
        app.world.spawn((Transform::at(bad, 0.0, 0.0), PointLight::default()));
        app.world.spawn((Transform::IDENTITY, Sun::shining(Vec3::splat(bad))));
    }
    app.world.spawn((Transform::IDENTITY, Sun::shining(Vec3::ZERO)));
    app.world.spawn((Transform::IDENTITY, Sun::default().with_light(Color::WHITE, f32::NAN)));
    app.world.spawn((Transform::IDENTITY, PointLight::new(Color::WHITE, f32::NAN, 5.0)));
    app.world.spawn((Transform::IDENTITY, PointLight::new(Color::WHITE, 1.0, f32::NAN)));
    assert_same(&draw(&mut app), &clean, "bad lights");
}

#[test]
fn with_no_camera_the_frame_is_the_background() {
    let mut app = app(SIZE);
    let camera = random::scene(0, SIZE, 12, &[]).spawn(&mut app)[0];
    draw(&mut app);
    app.environment.background = Color::hex(0x336699);
    app.world.get::<&mut Camera>(camera).unwrap().active = false;
    assert_filled(&survive(&mut app, "inactive"), 0x336699, "an inactive camera");
    app.world.despawn(camera).unwrap();
    assert_filled(&survive(&mut app, "despawned"), 0x336699, "no camera");
}

/// A new app with the same entities under the same ids.
fn copy_of(original: &App) -> App {
    let (mut copy, mut parts) = (app(SIZE), cubelet::hecs::EntityBuilder::new());
    for entity in original.world.iter() {
        macro_rules! copy {
            ($($component:ty),*) => {$(
                if let Some(component) = entity.get::<&$component>() {
                    parts.add(<$component>::clone(&component));
                }
            )*};
        }
        copy!(Transform, Camera, Sun, Mesh, Material, Tint);
        if let Some(&Parent(parent)) = entity.get::<&Parent>().as_deref() {
            // The copy does not know which ids have died.
            parts.add(Parent(if original.world.contains(parent) {
                parent
            } else {
                Entity::DANGLING
            }));
        }
        copy.world.spawn_at(entity.entity(), parts.build());
    }
    copy
}

#[test]
fn the_next_frame_shows_any_spawning_despawning_and_reparenting() {
    for seed in seeds(3) {
        let (mut app, mut dice) = (app(SIZE), Dice::new(seed));
        app.world.spawn((Transform::at(0.0, 0.0, 8.0), Camera::default(), Sun::default()));
        // The dead stay in the list, so that parents go missing; cycles form by chance.
        let mut known = vec![app.world.spawn((Transform::IDENTITY,))];
        for frame in 0..25 {
            for _ in 0..12 {
                let (entity, other, world) = (dice.pick(&known), dice.pick(&known), &mut app.world);
                match dice.u8(..9) {
                    _ if !world.contains(entity) => {
                        known.push(world.spawn((dice.pose(2.0), Mesh::cube())))
                    }
                    0 | 1 => known.push(world.spawn((dice.pose(1.0), Mesh::cube(), Parent(other)))),
                    2 | 3 => world.despawn(entity).unwrap(),
                    4 => world.insert_one(entity, Parent(other)).unwrap(),
                    5 => drop(world.remove_one::<Parent>(entity)),
                    6 => drop(world.remove_one::<Transform>(entity)),
                    7 => world.insert(entity, (dice.pose(2.0), dice.rock(12, 6))).unwrap(),
                    _ => world.insert_one(entity, Material::new(dice.color())).unwrap(),
                }
            }
            let name = format!("seed {seed}, frame {frame}");
            assert_same(&survive(&mut app, &name), &draw(&mut copy_of(&app)), &name);
        }
    }
}

/// Green fills the left half of the picture whatever its size, and blue the right.
fn two_halves() -> App {
    let mut app = app((1, 1));
    app.world
        .spawn((Transform::at(0.0, 1.0, 0.0).looking_at(Vec3::ZERO), Camera::orthographic(1.0)));
    for (x, color) in [(-500.0, 0x00ff00), (500.0, 0x0000ff)] {
        let half = Transform::at(x, 0.0, 0.0).with_scale(Vec3::splat(1000.0));
        app.world.spawn((half, Mesh::plane(), unlit(Color::hex(color))));
    }
    app
}

fn assert_halves(app: &mut App, (width, height): (u32, u32)) {
    app.resize(width, height).unwrap();
    app.step(0.0).unwrap();
    let frame = app.frame();
    assert_eq!((frame.width(), frame.height()), (width, height));
    for row in frame.pixels().chunks(width as usize) {
        let (left, right) = (&row[..row.len() / 2], &row[row.len().div_ceil(2)..]);
        let is_right =
            left.iter().all(|&it| it == 0x00ff00) && right.iter().all(|&it| it == 0x0000ff);
        assert!(is_right && row[row.len() / 2] != 0, "{width}x{height}");
    }
}

#[test]
fn every_size_from_1x1_to_70x70_is_drawn_whole() {
    let mut app = two_halves();
    for size in (1..=70).flat_map(|width| (1..=70).map(move |height| (width, height))) {
        app.environment.samples = if (size.0 + size.1) % 5 == 0 { 4 } else { 1 };
        assert_halves(&mut app, size);
    }
}

#[test]
fn frames_of_8k_and_of_the_longest_side_are_drawn_whole() {
    let (mut app, longest) = (two_halves(), cubelet::limits::FRAME_SIDE as u32);
    for size in [(1, 1), (661, 348), (7680, 4320), (longest, 9), (2, longest), (1921, 1081)] {
        assert_halves(&mut app, size);
    }
}

#[test]
fn tiny_frames_of_random_scenes_are_exact() {
    for seed in seeds(24) {
        let mut dice = Dice::new(seed);
        let size = (dice.u32(1..18), dice.u32(1..18));
        let features = [Feature::Lights, Feature::Blending, Feature::Sky];
        assert_exact(&random::scene(seed, size, 6, &features), &features, &format!("seed {seed}"));
    }
}
