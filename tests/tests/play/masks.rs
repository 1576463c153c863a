//! Layers in rays, overlaps and slides.

use cubelet::prelude::*;
use cubelet_tests::root;

use crate::{STEP, app, position};

const GLASS: Layers = Layers::only(1);
const SOLID: Layers = Layers::only(0);

/// A camera, a pane that inherits its layer at Z = -3, and a wall at -6.
fn pane_and_wall(solid: bool) -> (App, [Entity; 3]) {
    let mut app = app(9, 9);
    app.world.spawn((Transform::IDENTITY, Camera::default()));
    let frame = app.world.spawn((Transform::IDENTITY, GLASS));
    let pane = app.world.spawn((Transform::at(0.0, 0.0, -3.0), Mesh::cube(), Parent(frame)));
    let wall = app.world.spawn((Transform::at(0.0, 0.0, -6.0), Mesh::cube()));
    for entity in [pane, wall].into_iter().filter(|_| solid) {
        app.world.insert_one(entity, Collider::cube()).unwrap();
    }
    (app, [frame, pane, wall])
}

#[test]
fn rays_casts_and_picks_pass_through_other_layers_and_an_ignored_tree() {
    for solid in [false, true] {
        let (app, [frame, pane, wall]) = pane_and_wall(solid);
        let ray = Ray::new(Vec3::ZERO, Vec3::NEG_Z);
        let rays = [
            ray,
            ray.with_layers(GLASS),
            ray.with_layers(SOLID),
            ray.ignoring(frame),
            ray.with_layers(Layers(4)),
        ];
        let expected = [Some(pane), Some(pane), Some(wall), Some(wall), None];
        assert_eq!(rays.map(|ray| app.cast_ray(ray).map(|hit| hit.entity)), expected);
        if solid {
            assert_eq!(rays.map(|ray| app.cast_sphere(ray, 0.2).map(|hit| hit.entity)), expected);
        }
        let picked = [GLASS, SOLID].map(|it| app.pick_on(Vec2::splat(4.0), it).unwrap().entity);
        assert_eq!(picked, [pane, wall]);
    }
}

#[test]
fn two_colliders_meet_only_if_each_has_the_others_layer_in_its_mask() {
    let (mut app, [frame, pane, wall]) = pane_and_wall(true);
    let ball = Collider::sphere(0.3);
    let run = |app: &mut App, collider| {
        let runner = app.world.spawn((Transform::IDENTITY, collider));
        app.step(STEP).unwrap();
        let obstacle = app.move_and_slide(runner, Vec3::NEG_Z * 600.0).unwrap().obstacle;
        assert!(position(app, runner).z > -6.0);
        app.world.despawn(runner).unwrap();
        obstacle
    };
    assert_eq!(
        [run(&mut app, ball), run(&mut app, ball.with_mask(SOLID))],
        [Some(pane), Some(wall)]
    );
    app.world.insert_one(pane, Collider::cube().with_mask(GLASS)).unwrap();
    assert_eq!(run(&mut app, ball), Some(wall));

    let blast = Collider::sphere(9.0).sensor();
    assert_eq!(app.overlaps_at(blast.with_mask(GLASS), Transform::IDENTITY), [pane]);
    let sensor = app.world.spawn((Transform::IDENTITY, blast.with_mask(SOLID)));
    assert_eq!((app.overlaps(sensor), blast.mask()), (vec![wall], Layers::ALL));

    // A change of layer, anywhere above, begins and ends overlaps as a move does.
    app.world.insert_one(pane, Collider::cube()).unwrap();
    app.step(STEP).unwrap();
    for (layers, event) in
        [(SOLID, Collision::Began(pane, sensor)), (GLASS, Collision::Ended(pane, sensor))]
    {
        app.world.insert_one(frame, layers).unwrap();
        app.step(STEP).unwrap();
        assert_eq!(app.collisions(), [event]);
    }
}

#[test]
fn a_ray_meets_a_plane_only_ahead_and_within_its_range() {
    let ray = Ray::new(Vec3::Y * 2.0, vec3(1.0, -1.0, 0.0));
    for normal in [Vec3::Y * 3.0, Vec3::NEG_Y] {
        assert!(ray.intersect_plane(Vec3::Z, normal).unwrap().abs_diff_eq(Vec3::X * 2.0, 1e-6));
    }
    assert_eq!(ray.with_range(2.0).intersect_plane(Vec3::ZERO, Vec3::Y), None);
    assert_eq!(ray.intersect_plane(Vec3::Y * 3.0, Vec3::Y), None);
    assert_eq!([Vec3::Z, Vec3::ZERO].map(|it| ray.intersect_plane(Vec3::Z, it)), [None; 2]);
}

#[test]
fn a_part_leads_to_the_root_of_its_own_model() {
    let mut app = app(1, 1);
    let robot = Model::load(root().join("assets/models/robot.glb")).unwrap();
    let outer = app.world.spawn((Transform::IDENTITY,));
    let arm = robot.spawn(&mut app.world, outer).unwrap().part("right forearm").unwrap();
    let inner = robot.spawn(&mut app.world, arm).unwrap().part("head").unwrap();
    assert_eq!([inner, arm, outer].map(|it| app.model_root(it)), [arm, outer, outer]);
}
