//! Keyframes, the player and skins.

use std::f32::consts::FRAC_PI_2;

use cubelet::hecs::RefMut;
use cubelet::prelude::*;
use serde_json::json;

use crate::files::{Gltf, UNSIGNED_BYTE};
use crate::*;

pub struct Rig {
    pub app: App,
    root: Entity,
    pub instance: ModelInstance,
}

impl Rig {
    pub fn new(file: &Gltf) -> Self {
        let (app, root, instance) = stage(&file.load().unwrap());
        Self { app, root, instance }
    }

    /// "slide" goes from 0 to 2 along X in 2 seconds, "high" holds Y at 10, and "big" holds scale 3.
    pub fn sliding() -> Self {
        let mut file = Gltf::triangle();
        file.animate("slide", (0, "translation"), "LINEAR", &[[0.0; 3], [2.0, 0.0, 0.0]]);
        file.animate("high", (0, "translation"), "LINEAR", &[[0.0, 10.0, 0.0]; 2]);
        file.animate("big", (0, "scale"), "LINEAR", &[[3.0; 3]; 2]);
        Self::new(&file).playing("slide")
    }

    pub fn playing(self, name: &str) -> Self {
        self.player().play(name).unwrap();
        self
    }

    pub fn player(&self) -> RefMut<'_, AnimationPlayer> {
        self.app.world.get::<&mut AnimationPlayer>(self.root).unwrap()
    }

    pub fn transform(&self, part: &str) -> RefMut<'_, Transform> {
        self.app.world.get::<&mut Transform>(self.instance.part(part).unwrap()).unwrap()
    }

    /// The transform of "it" once `seconds` have passed, in steps as short as a game's.
    pub fn after(&mut self, seconds: f32) -> Transform {
        let steps = (seconds * 16.0).max(1.0);
        (0..steps as u32).for_each(|_| self.app.step(seconds / steps).unwrap());
        *self.transform("it")
    }

    pub fn mesh(&self) -> Mesh {
        Mesh::clone(&self.app.world.get::<&Mesh>(self.instance.part("it").unwrap()).unwrap())
    }

    #[track_caller]
    pub fn assert_corners(&self, expected: [Vec3; 3]) {
        let matrix = self.app.world_transform(self.instance.part("it").unwrap()).unwrap();
        for (&corner, expected) in self.mesh().positions().iter().zip(expected) {
            assert_near(matrix.transform_point3(corner), expected);
        }
    }
}

#[test]
fn each_interpolation_gives_its_own_value() {
    let x = |x| [x, 0.0, 0.0];
    // The spline is t³, whose slope at 2 seconds is 12. Its outer slopes are never used.
    let cubic = [x(99.0), x(0.0), x(0.0), x(12.0), x(8.0), x(99.0)];
    let parabola = [x(99.0), x(0.0), x(2.0), x(-2.0), x(0.0), x(99.0)];
    for (interpolation, values, expected) in [
        ("STEP", &[x(1.0), x(8.0)][..], 1.0),
        ("LINEAR", &[x(0.0), x(8.0)], 2.0),
        ("CUBICSPLINE", &cubic, 0.125),
        ("CUBICSPLINE", &parabola, 0.75),
    ] {
        let mut file = Gltf::triangle();
        file.animate("go", (0, "translation"), interpolation, values);
        assert_near(Rig::new(&file).playing("go").after(0.5).position, Vec3::X * expected);
    }
}

#[test]
fn rotations_turn_evenly_and_the_short_way() {
    let mut file = Gltf::triangle();
    let keys = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|key| key.to_array());
    file.animate("turn", (0, "rotation"), "LINEAR", &keys);
    let turned = Rig::new(&file).playing("turn").after(0.5);
    assert_near(turned.right(), Quat::from_rotation_y(0.5) * Vec3::X);
}

#[test]
fn animations_without_a_name_of_their_own_get_one() {
    let mut file = Gltf::triangle();
    for name in ["", "walk", "walk"] {
        file.animate(name, (0, "scale"), "STEP", &[[1.0; 3]; 2]);
    }
    let model = file.load().unwrap();
    assert_eq!(Vec::from_iter(model.animations()), ["animation 0", "walk", "walk 2"]);
}

#[test]
fn an_unknown_name_is_an_error_that_lists_the_names() {
    let error = Rig::sliding().player().play("slid").unwrap_err().to_string();
    assert_eq!(error, r#"no animation named "slid" among ["slide", "high", "big"]"#);
}

#[test]
fn an_animation_loops_or_holds_its_end() {
    let mut rig = Rig::sliding();
    assert_eq!(rig.after(2.5).position.x, 0.5);
    rig.player().looping = false;
    assert!(!rig.player().is_finished());
    assert_eq!(rig.after(3.0).position.x, 2.0);
    assert!(rig.player().is_finished());
}

#[test]
fn speed_scales_reverses_and_pauses() {
    let mut rig = Rig::sliding();
    for (speed, expected) in [(2.0, 1.0), (0.0, 1.0), (-3.0, 1.5), (f32::NAN, 1.5)] {
        rig.player().speed = speed;
        assert_eq!(rig.after(0.5).position.x, expected, "at speed {speed}");
    }
}

#[test]
fn asking_for_the_current_animation_does_not_restart_it_but_seeking_does() {
    let mut rig = Rig::sliding();
    rig.after(1.0);
    rig.player().play("slide").unwrap();
    assert_eq!(rig.after(0.0).position.x, 1.0);
    rig.player().seek(0.25);
    assert_eq!(rig.after(0.0).position.x, 0.25);
}

#[test]
fn a_cross_fade_blends_from_an_animation_that_goes_on_moving() {
    let mut rig = Rig::sliding();
    rig.after(0.5);
    rig.player().cross_fade("high", 1.0).unwrap();
    assert_near(rig.after(0.5).position, vec3(0.5, 5.0, 0.0));
    assert_near(rig.after(0.5).position, vec3(0.0, 10.0, 0.0));
}

#[test]
fn an_interrupted_fade_does_not_jump_and_undriven_properties_return_to_rest() {
    let mut rig = Rig::sliding();
    rig.player().cross_fade("high", 1.0).unwrap();
    let midway = rig.after(0.5);
    rig.player().cross_fade("big", 1.0).unwrap();
    assert_eq!(rig.after(0.0), midway);
    assert_eq!(rig.after(1.0), Transform::IDENTITY.with_scale(Vec3::splat(3.0)));
}

#[test]
fn a_stopped_player_leaves_the_parts_to_the_game() {
    let mut rig = Rig::sliding();
    rig.player().stop();
    rig.transform("it").position.z = 4.0;
    assert_eq!(rig.after(0.5).position, Vec3::Z * 4.0);
}

#[test]
fn a_skin_follows_its_bones_by_weight() {
    let mut rig = Rig::new(&Gltf::triangle().skinned());
    rig.assert_corners([Vec3::ZERO, Vec3::X, Vec3::Y]);
    rig.transform("tip").position.z = 2.0;
    rig.after(0.0);
    rig.assert_corners([Vec3::ZERO, vec3(1.0, 0.0, 1.0), vec3(0.0, 1.0, 2.0)]);
    rig.transform("base").rotation = Quat::from_rotation_y(FRAC_PI_2);
    rig.after(0.0);
    rig.assert_corners([Vec3::ZERO, vec3(1.0, 0.0, -1.0), vec3(2.0, 1.0, 0.0)]);
    assert_near(rig.mesh().normals()[2], Vec3::X);
}

#[test]
fn a_second_set_of_joints_counts_too() {
    let mut file = Gltf::triangle().skinned();
    let joints = file.accessor("VEC4", UNSIGNED_BYTE, 3, &[1; 12]);
    let weights = file.accessor("VEC4", UNSIGNED_BYTE, 3, &[255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    file.attribute("JOINTS_1", joints);
    file.attribute("WEIGHTS_1", weights);
    let rig = Rig::new(&file.set("/nodes/2/translation", json!([0, 1, 2])));
    rig.assert_corners([Vec3::Z, vec3(1.0, 0.0, 1.0), vec3(0.0, 1.0, 2.0)]);
}

#[test]
fn a_skinned_mesh_ignores_its_own_node_and_finds_joints_outside_the_scene() {
    let file = Gltf::triangle().skinned().set("/nodes/0/translation", json!([50, 0, 0]));
    let rig = Rig::new(&file.set("/scenes/0/nodes", json!([0])));
    rig.assert_corners([Vec3::ZERO, Vec3::X, Vec3::Y]);
}

/// Whether a camera on the +Z side, and one on the -Z side, see the surface at `point`.
fn sides_seen(rig: &mut Rig, point: Vec3) -> [bool; 2] {
    [Vec3::Z, Vec3::NEG_Z].map(|side| {
        let view = Transform::from_position(point + side * 2.0).looking_at(point);
        let camera = rig.app.world.spawn((view, Camera::default()));
        let is_hit = rig.app.pick(Vec2::splat(16.0)).is_some();
        rig.after(0.0);
        rig.app.world.despawn(camera).unwrap();
        assert_eq!(rig.app.frame().pixel(16, 16) != 0, is_hit);
        is_hit
    })
}

#[test]
fn a_skin_that_is_mirrored_at_its_node_its_joints_or_both_shows_its_outside() {
    for (node, joints) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
        let file = Gltf::triangle().skinned().set("/nodes/0/scale", json!([1, node, 1]));
        let mut rig = Rig::new(&file.set("/nodes/1/scale", json!([1, joints, 1])));
        for y in [joints, -joints, joints] {
            rig.transform("base").scale.y = y;
            assert_eq!(sides_seen(&mut rig, vec3(0.3, 0.3 * y, 0.0)), [true, false], "{node} {y}");
            rig.assert_corners([Vec3::ZERO, Vec3::X, Vec3::Y * y]);
            assert_near(rig.mesh().normals()[0], Vec3::Z);
        }
    }
}

#[test]
fn one_mirrored_limb_and_the_rest_of_the_mesh_both_show_their_outsides() {
    let mut file = Gltf::triangle().skinned();
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].repeat(2);
    let joints = [[0; 12], [1; 12]];
    file.primitive()["attributes"] = json!({
        "POSITION": file.floats("VEC3", &corners),
        "JOINTS_0": file.accessor("VEC4", UNSIGNED_BYTE, 6, joints.as_flattened()),
        "WEIGHTS_0": file.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 6]),
    });
    let mut rig = Rig::new(&file.set("/nodes/2/scale", json!([-1, 1, 1])));
    for x in [0.3, -0.3] {
        assert_eq!(sides_seen(&mut rig, vec3(x, 0.3, 0.0)), [true, false], "{x}");
    }
}

#[test]
fn a_channel_that_is_left_out_still_counts_towards_the_length() {
    let targets = [
        json!({"node": 0, "path": "weights"}),
        json!({"node": 1, "path": "translation"}),
        json!({"path": "pointer"}),
    ];
    for target in targets {
        let mut file = Gltf::triangle();
        file.push("nodes", json!({"name": "outside the scene"}));
        file.animate("slide", (0, "translation"), "LINEAR", &[[0.0; 3], [2.0, 0.0, 0.0]]);
        let sampler = json!({"input": file.floats("SCALAR", &[[0.0], [5.0]]), "output": 2});
        let animation = &mut file.json["animations"][0];
        animation["samplers"].as_array_mut().unwrap().push(sampler);
        animation["channels"].as_array_mut().unwrap().push(json!({"sampler": 1, "target": target}));
        let mut rig = Rig::new(&file).playing("slide");
        assert_eq!(rig.player().duration(), 5.0);
        assert_eq!(rig.after(3.0).position.x, 2.0);
    }
}

#[test]
fn instances_of_a_skin_move_apart() {
    let mut rig = Rig::new(&Gltf::triangle().skinned());
    let other = rig.app.world.spawn((Transform::IDENTITY,));
    let other = rig.instance.model().spawn(&mut rig.app.world, other).unwrap();
    rig.transform("base").position.z = 1.0;
    rig.after(0.0);
    assert_eq!(rig.mesh().positions()[0], Vec3::Z);
    rig.instance = other;
    assert_eq!(rig.mesh().positions()[0], Vec3::ZERO);
}

#[test]
fn a_skin_that_is_animated_into_view_is_drawn_in_the_same_frame() {
    let mut file = Gltf::triangle().skinned();
    file.animate("leap", (1, "translation"), "STEP", &[[100.0, 0.0, 0.0]; 2]);
    let mut rig = Rig::new(&file);
    rig.app.world.spawn((Transform::at(100.3, 0.3, 2.0), Camera::default()));
    rig.after(0.0);
    assert_eq!(rig.app.counts().frustum_culled, 1);
    rig.player().play("leap").unwrap();
    rig.after(0.0);
    assert_eq!(rig.app.counts().drawn, 1);
    assert_ne!(rig.app.frame().pixel(16, 16), 0);
}

#[test]
fn bones_that_are_broken_or_gone_leave_the_mesh_finite() {
    let mut file = Gltf::triangle().skinned();
    file.animate("nod", (2, "translation"), "LINEAR", &[[0.0; 3], [1.0; 3]]);
    let mut rig = Rig::new(&file).playing("nod");
    rig.app.world.despawn(rig.instance.part("tip").unwrap()).unwrap();
    for scale in [f32::NAN, f32::INFINITY, 0.0, 1e38] {
        rig.transform("base").scale = Vec3::splat(scale);
        rig.after(0.125);
        let mesh = rig.mesh();
        assert!(mesh.positions().iter().chain(mesh.normals()).all(|vector| vector.is_finite()));
    }
}

#[test]
fn the_viewer_frames_the_whole_of_an_animation_and_starts_at_its_beginning() {
    let mut file = Gltf::triangle();
    file.animate("slide", (0, "translation"), "LINEAR", &[[0.0; 3], [20.0, 0.0, 0.0]]);
    let studio = cubelet_tests::Studio::default();
    let mut options = Options::default();
    (options.headless, options.frames, options.size) = (true, Some(0), (32, 32));
    options.scene = Some(studio.write("model.glb", file.glb()));
    let mut app = App::with_options((), options).unwrap();
    app.run().unwrap();
    for point in [Vec3::ZERO, Vec3::X * 18.0] {
        let pixel = app.pixel_of(point).unwrap();
        assert!(pixel.min_element() > 0.0 && pixel.max_element() < 32.0, "{point} is at {pixel}");
    }
    let players = app.world.query_mut::<&AnimationPlayer>().into_iter();
    assert_eq!(Vec::from_iter(players.map(AnimationPlayer::time)), [0.0]);
}

#[test]
fn an_animation_that_plays_once_is_held_until_it_is_restarted_and_the_next_one_loops() {
    let mut rig = Rig::sliding().playing("high");
    for _ in 0..2 {
        rig.player().play_once("slide").unwrap();
        rig.after(1.5);
    }
    assert_near(rig.transform("it").position, Vec3::X * 2.0);
    let mut player = rig.player();
    assert!(player.is_finished() && player.looping);
    assert_eq!((player.current(), player.time()), (Some("slide"), 2.0));
    player.restart();
    drop(player);
    assert!(!rig.player().is_finished());
    assert_near(rig.after(0.5).position, Vec3::X * 0.5);

    assert!(rig.player().play("slid").is_err());
    assert_near(rig.after(2.0).position, Vec3::X * 2.0);
    rig.player().play("slide").unwrap();
    assert_near(rig.after(0.5).position, Vec3::X * 0.5);
}

#[test]
fn played_once_backwards_it_starts_and_restarts_at_its_end() {
    let mut rig = Rig::sliding().playing("high");
    rig.player().speed = -1.0;
    rig.player().play_once("slide").unwrap();
    for _ in 0..2 {
        assert_near(rig.after(0.5).position, Vec3::X * 1.5);
        assert_near(rig.after(2.0).position, Vec3::ZERO);
        assert!(rig.player().is_finished());
        rig.player().restart();
    }
}

#[test]
fn a_finished_animation_keeps_its_last_pose_while_it_fades_out() {
    let mut rig = Rig::sliding();
    rig.player().play_once("slide").unwrap();
    rig.after(3.0);
    rig.player().cross_fade("high", 1.0).unwrap();
    assert_near(rig.after(0.5).position, vec3(1.0, 5.0, 0.0));
}

#[test]
fn a_weight_that_is_not_a_number_counts_as_none() {
    let mut file = Gltf::triangle().skinned();
    let weights = file.floats(
        "VEC4",
        &[[f32::NAN; 4], [f32::INFINITY, 1.0, 0.0, 0.0], [0.0, 1.0, f32::NAN, 0.0]],
    );
    file.attribute("WEIGHTS_0", weights);
    let mut rig = Rig::new(&file);
    rig.transform("tip").position.z = 1.0;
    rig.after(0.0);
    assert_eq!(rig.mesh().positions(), [Vec3::ZERO, Vec3::X + Vec3::Z, Vec3::Y + Vec3::Z]);
}

#[test]
fn a_despawned_bone_is_at_rest_whatever_was_drawn_before() {
    let mut rig = Rig::new(&Gltf::triangle().skinned());
    rig.transform("tip").position.z = 1.0;
    rig.after(0.0);
    rig.app.world.despawn(rig.instance.part("tip").unwrap()).unwrap();
    rig.after(0.0);
    assert_eq!(rig.mesh().positions(), [Vec3::ZERO, Vec3::X, Vec3::Y]);
}
