//! Ray casts and picking.

use cubelet::hecs::Without;
use cubelet::prelude::*;
use cubelet_tests::rounds;
use fastrand::Rng;

use crate::{STEP, app, assert_near, options, place, point, teleport};

fn ahead() -> Ray {
    Ray::new(Vec3::ZERO, Vec3::NEG_Z)
}

#[test]
fn picking_finds_the_entity_that_a_pixel_shows() {
    for seed in 0..rounds(8) as u64 {
        let (mut app, rng) = (app(64, 40), &mut Rng::with_seed(seed));
        let camera = [Camera::default(), Camera::orthographic(8.0)][seed as usize % 2];
        let handedness = [Handedness::Right, Handedness::Left][seed as usize / 2 % 2];
        let camera = camera.with_handedness(handedness).with_range(2.0, 9.0);
        let mut view = Transform::from_position(point(rng, 1.0).normalize() * 5.0);
        camera.look_at(&mut view, Vec3::ZERO);
        app.world.spawn((view, camera));

        let parent = app.world.spawn((place(rng, 1.0),));
        for index in 0..40 {
            let mesh = [Mesh::cube, Mesh::sphere, Mesh::plane][index % 3]();
            let material = Material::default().with_unlit(true).with_double_sided(rng.bool());
            let entity = app.world.spawn((place(rng, 3.0), mesh, material));
            app.world.insert_one(entity, Tint(Color::hex(entity.id() * 5))).unwrap();
            if rng.bool() {
                app.world.insert(entity, (Parent(parent), Collider::sphere(9.0))).unwrap();
            }
        }
        app.step(STEP).unwrap();

        let (mut hits, mut wrong) = (0, 0);
        for (x, y) in (0..64).flat_map(|x| (0..40).map(move |y| (x, y))) {
            let pixel = vec2(x as f32, y as f32);
            let hit = app.pick(pixel);
            wrong += u32::from(hit.map_or(0, |hit| hit.entity.id() * 5) != app.frame().pixel(x, y));
            if let Some(hit) = hit {
                assert!(app.pixel_of(hit.point).unwrap().abs_diff_eq(pixel + 0.5, 0.01));
                hits += 1;
            }
        }
        // The rasterizer snaps corners to 1/256 pixel, so a pixel centre on an edge can go either way.
        assert!(hits > 200 && wrong <= 8, "seed {seed}: {wrong} wrong, {hits} hits");
    }
}

#[test]
fn a_box_collider_is_hit_where_its_cube_is() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..rounds(20) {
        let (mut meshes, mut colliders) = (app(1, 1), app(1, 1));
        for place in (0..30).map(|_| place(rng, 4.0)).collect::<Vec<_>>() {
            meshes.world.spawn((place, Mesh::cube()));
            colliders.world.spawn((place, Collider::cube()));
        }
        let (mut hits, mut differing) = (0, 0);
        for _ in 0..200 {
            let origin = point(rng, 6.0);
            let ray = Ray::new(origin, point(rng, 2.0) - origin);
            match (meshes.cast_ray(ray), colliders.cast_ray(ray)) {
                (Some(a), Some(b)) if a.entity == b.entity && a.normal.dot(b.normal) > 0.9999 => {
                    assert_near(a.point, b.point, 0.01);
                    hits += 1;
                }
                (None, None) => {}
                _ => differing += 1,
            }
        }
        // Rounding decides a ray that grazes an edge.
        assert!(hits > 20 && differing <= 1, "{differing} differ, {hits} agree");
    }
}

#[test]
fn a_sphere_collider_follows_its_offset_scale_and_parent() {
    let mut app = app(1, 1);
    let parent = app.world.spawn((Transform::at(0.0, 0.0, -20.0).with_scale(Vec3::splat(2.0)),));
    let ball = Collider::sphere(2.5).with_offset(Vec3::X * -1.5);
    let entity = app.world.spawn((Transform::IDENTITY, ball, Parent(parent)));
    let hit = app.cast_ray(ahead()).unwrap();
    assert_eq!((hit.entity, hit.distance, hit.point), (entity, 16.0, Vec3::Z * -16.0));
    assert_near(hit.normal, vec3(0.6, 0.0, 0.8), 1e-6);
    assert_eq!(app.cast_ray(ahead().with_range(15.9)), None);
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_mesh() {
    let (mut app, rng, mesh) = (app(1, 1), &mut Rng::with_seed(2), Mesh::sphere());
    let place = place(rng, 5.0);
    app.world.spawn((place, mesh.clone()));
    for corner in mesh.positions().iter().map(|&corner| place.matrix().transform_point3(corner)) {
        let outward = corner - place.position;
        assert_near(
            app.cast_ray(Ray::new(corner + outward, -outward)).unwrap().point,
            corner,
            1e-4,
        );
    }
}

#[test]
fn a_ray_passes_what_it_starts_in_unseen_sensors_and_what_a_query_leaves_out() {
    struct Friend;
    let mut app = app(1, 1);
    let at = |z: f32| Transform::at(0.0, 0.0, -z);
    app.world.spawn((at(0.0), Collider::cube(), Mesh::cube()));
    app.world.spawn((at(0.0), Collider::sphere(1.0)));
    app.world.spawn((at(2.0), Collider::cube().sensor()));
    let friend = app.world.spawn((at(4.0), Collider::cube().sensor(), Mesh::cube(), Friend));
    let scenery = app.world.spawn((at(6.0), Mesh::cube()));
    let wall = app.world.spawn((at(8.0), Collider::cube()));
    assert_eq!(app.cast_ray(ahead()).unwrap().entity, friend);
    assert_eq!(app.cast_ray_among::<Without<(), &Friend>>(ahead()).unwrap().entity, scenery);
    app.world.despawn(friend).unwrap();
    assert_eq!(app.cast_ray_among::<&Collider>(ahead()).unwrap().entity, wall);
}

#[test]
fn the_lowest_id_wins_a_tie_on_any_number_of_threads() {
    for threads in [1, 2, 5] {
        let mut app = App::with_options((), options(1, 1, threads)).unwrap();
        let cube = (Transform::at(0.1, 0.2, -7.3).with_yaw_pitch_roll(1.0, 2.0, 3.0), Mesh::cube());
        let cubes = Vec::from_iter(app.world.spawn_batch(vec![cube; 20_000]));
        app.world.insert_one(cubes[0], Tint::default()).unwrap();
        assert_eq!(app.cast_ray(ahead()).unwrap().entity, cubes[0]);
    }
}

#[test]
fn each_system_sees_what_the_one_before_it_moved() {
    let mut app = app(1, 1);
    let wall = app.world.spawn((Transform::at(0.0, 0.0, -2.5), Collider::cube()));
    for distance in [2.0, 3.0, 4.0] {
        app.add_system(Stage::Update, move |ctx| {
            assert_eq!(ctx.cast_ray(ahead()).unwrap().distance, distance);
            teleport(ctx, wall, Vec3::NEG_Z * (distance + 1.5));
        });
    }
    app.step(STEP).unwrap();
    assert_eq!(app.cast_ray(ahead()).unwrap().distance, 5.0);
    teleport(&mut app, wall, Vec3::Z);
    app.refresh_colliders();
    assert_eq!(app.cast_ray(ahead()), None);
}

#[test]
fn outside_systems_every_query_sees_the_world_as_it_is() {
    let mut app = app(8, 8);
    app.world.spawn((Transform::IDENTITY, Camera::default()));
    let holder = app.world.spawn((Transform::at(0.0, 0.0, -5.0),));
    let part = app.world.spawn((Transform::IDENTITY, Mesh::cube(), Parent(holder)));
    for _ in 0..2 {
        let seen = |app: &App| {
            let probe = app.overlaps_at(Collider::sphere(0.1), Transform::at(0.0, 0.0, -2.0));
            let hits = [app.cast_ray(ahead()), app.pick(Vec2::splat(4.0))];
            (hits.map(|hit| hit.map(|hit| hit.entity)), probe)
        };
        assert_eq!(seen(&app), ([Some(part); 2], vec![]));
        let wall = app.world.spawn((Transform::at(0.0, 0.0, -2.0), Collider::cube()));
        assert_eq!(seen(&app), ([Some(wall), Some(part)], vec![wall]));
        // These changes need only a shared reference to the world.
        for entity in [wall, holder] {
            app.world.get::<&mut Transform>(entity).unwrap().position.x = 50.0;
        }
        assert_eq!(seen(&app), ([None; 2], vec![]));
        teleport(&mut app, holder, Vec3::Z * -5.0);
        app.step(STEP).unwrap();
    }
}

#[test]
fn a_system_sees_its_own_changes_after_a_refresh() {
    let mut app = app(1, 1);
    app.add_system(Stage::Update, |ctx| {
        assert_eq!(ctx.cast_ray(ahead()), None);
        ctx.world.spawn((Transform::at(0.0, 0.0, -2.5), Collider::cube()));
        ctx.refresh_colliders();
        assert_eq!(ctx.cast_ray(ahead()).unwrap().distance, 2.0);
    });
    app.step(STEP).unwrap();
    assert_eq!(app.world.len(), 1);
}

#[test]
fn broken_rays_and_cameras_hit_nothing() {
    let mut app = app(8, 8);
    app.world.spawn((Transform::at(0.0, 0.0, -3.0), Mesh::cube()));
    app.world.spawn((Transform::at(0.0, 0.0, -5.0), Collider::cube()));
    for bad in [Vec3::NAN, Vec3::INFINITY, Vec3::NEG_Z.with_x(f32::NAN)] {
        assert_eq!(app.cast_ray(Ray::new(bad, Vec3::NEG_Z)), None);
        assert_eq!(app.cast_ray(Ray::new(Vec3::ZERO, bad)), None);
    }
    assert_eq!(app.cast_ray(Ray::new(Vec3::ZERO, Vec3::ZERO)), None);
    assert_eq!(app.cast_ray(ahead().with_range(f32::NAN)), None);
    for length in [1e-40, 1e38] {
        assert_eq!(app.cast_ray(Ray::new(Vec3::ZERO, Vec3::NEG_Z * length)).unwrap().distance, 2.5);
    }

    let middle = Vec2::splat(4.0);
    assert_eq!(app.pick(middle), None);
    let camera = app.world.spawn((Transform::IDENTITY, Camera::default()));
    assert!(app.pick(middle).is_some());
    assert_eq!(
        (app.pick(Vec2::NAN), app.pixel_of(Vec3::Z), app.pixel_of(Vec3::NAN)),
        (None, None, None)
    );
    for broken in [
        (Transform::IDENTITY.with_scale(Vec3::ZERO), Camera::default()),
        (Transform::at(f32::NAN, 0.0, 0.0), Camera::default()),
        (Transform::IDENTITY, Camera::perspective(0.0)),
        (Transform::IDENTITY, Camera::orthographic(f32::NAN)),
        (Transform::IDENTITY, Camera::default().with_range(9.0, 1.0)),
    ] {
        app.world.insert(camera, broken).unwrap();
        assert_eq!(app.pick(middle), None);
    }
}

#[test]
fn a_ray_from_inside_a_character_passes_through_all_of_it_and_through_no_other() {
    let robot = Model::load(cubelet_tests::root().join("assets/models/robot.glb")).unwrap();
    let body = Collider::capsule(0.5, 2.0).with_offset(Vec3::Y);
    for (model, collider) in
        [(robot.clone(), body), (robot.clone().solid(), body), (robot, body.sensor())]
    {
        let mut app = app(8, 8);
        let hero = app.world.spawn((Transform::IDENTITY, collider));
        model.spawn(&mut app.world, hero).unwrap();
        let zone = app.world.spawn((Transform::IDENTITY, Collider::sphere(50.0).sensor()));
        let wall = app.world.spawn((Transform::at(0.0, 1.0, 5.0), Mesh::cube(), Parent(zone)));
        let hit =
            |from| app.cast_ray(Ray::new(vec3(0.0, 1.0, from), Vec3::Z)).map(|hit| hit.entity);
        assert_eq!(hit(-0.45), Some(wall));
        assert!(hit(-3.0).is_some_and(|entity| entity != wall));
        assert_eq!(app.cast_sphere(Ray::new(vec3(0.0, 1.0, -0.45), Vec3::Z), 0.1), None);
    }
}

#[test]
fn pick_goes_through_the_holes_of_a_mask_as_the_picture_does() {
    let rng = &mut Rng::with_seed(1);
    let holes = Texture::new(4, 4, &[(); 64].map(|()| rng.u8(..))).unwrap();
    for (filter, wrap) in [
        (Filter::Nearest, Wrap::Mirror),
        (Filter::Linear, Wrap::Repeat),
        (Filter::Linear, Wrap::Clamp),
    ] {
        let (mut app, mut data) = (app(64, 64), cubelet::FrameData::default());
        let mask =
            Material::default().with_texture(holes.clone()).with_alpha_mode(AlphaMode::Mask(0.4));
        let mask = mask.with_filter(filter).with_wrap(wrap, wrap).with_uv_scale(vec2(1.7, -1.3));
        let place = Transform::at(0.0, 0.0, -1.5).with_yaw_pitch_roll(0.2, 0.1, 0.3);
        app.world.spawn((
            place,
            Mesh::cube(),
            mask.with_double_sided(true),
            Tint(Color::WHITE.with_alpha(0.8)),
        ));
        app.world.spawn((Transform::IDENTITY, Camera::default()));
        app.draw_data(&mut data);
        let pixels = (0..64 * 64).map(|index| (index % 64, index / 64));
        let differing = pixels.filter(|&(x, y)| {
            app.pick(vec2(x as f32, y as f32)).map(|hit| hit.entity) != data.entity(x, y)
        });
        let differing = differing.count();
        assert!(differing < 20, "{differing}");
    }
}
