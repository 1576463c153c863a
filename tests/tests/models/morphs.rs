//! Morph targets and their weights.

use std::f32::consts::FRAC_PI_2;

use cubelet::MorphWeights;
use cubelet::hecs::RefMut;
use cubelet::prelude::*;
use cubelet_tests::Studio;
use serde_json::json;

use crate::animation::Rig;
use crate::files::{Gltf, UNSIGNED_BYTE};
use crate::*;

/// Adds five targets to the triangle. Target `n` moves its first corner along Z by 10 to the `n`.
fn morphing(mut file: Gltf) -> Gltf {
    let target = |power: i32| {
        let moves = [[0.0, 0.0, 10f32.powi(power)], [0.0; 3], [0.0; 3]];
        json!({"POSITION": file.floats("VEC3", &moves)})
    };
    let targets = Vec::from_iter((0..5).map(target));
    file.primitive()["targets"] = json!(targets);
    file.set("/meshes/0/extras", json!({"targetNames": ["smile", "", "blink"]}))
}

/// Adds an animation of the weights, with keys at 0 and 2 seconds.
fn animate(file: &mut Gltf, name: &str, interpolation: &str, rows: &[[f32; 5]]) {
    let numbers = Vec::from_iter(rows.as_flattened().iter().map(|&weight| [weight]));
    file.animate(name, (0, "weights"), interpolation, &numbers);
    file.json["accessors"].as_array_mut().unwrap().last_mut().unwrap()["type"] = json!("SCALAR");
}

fn weights(rig: &Rig) -> RefMut<'_, MorphWeights> {
    rig.app.world.get::<&mut MorphWeights>(rig.instance.part("it").unwrap()).unwrap()
}

fn lift(mesh: &Mesh) -> f32 {
    mesh.positions()[0].z
}

#[test]
fn a_node_starts_with_its_own_weights_or_else_those_of_its_mesh() {
    let mut file = morphing(Gltf::triangle()).set("/meshes/0/weights", json!([0.5, 1]));
    file.push("nodes", json!({"mesh": 0, "weights": [0, 0, -1, 0, 0]}));
    file.push("nodes", json!({"mesh": 0}));
    let model = file.set("/scenes/0/nodes", json!([0, 1, 2])).load().unwrap();
    assert_warnings(&model, &[]);
    let pieces = pieces(&model);
    assert_eq!(Vec::from_iter(pieces.iter().map(|(mesh, _)| lift(mesh))), [10.5, -100.0, 10.5]);
    assert_eq!(pieces[0].0.positions().as_ptr(), pieces[2].0.positions().as_ptr());
    assert_eq!((model.bounds().min.z, model.bounds().max.z), (-100.0, 10.5));
}

#[test]
fn a_game_sets_the_weights_of_one_node_by_name_or_by_index() {
    let mut file = morphing(Gltf::triangle()).set("/scenes/0/nodes", json!([0, 1]));
    file.push("nodes", json!({"name": "twin", "mesh": 0}));
    let mut rig = Rig::new(&file);
    let names = ["smile", "target 1", "blink", "target 3", "target 4"];
    assert_eq!(Vec::from_iter(weights(&rig).names()), names);
    let error = weights(&rig).set("frown", 1.0).unwrap_err().to_string();
    assert_eq!(error, format!("no morph target named \"frown\" among {names:?}"));

    weights(&rig).set("blink", 0.5).unwrap();
    weights(&rig)[..2].copy_from_slice(&[2.0, f32::NAN]);
    rig.after(0.0);
    assert_eq!(lift(&rig.mesh()), 52.0);
    let twin = rig.instance.part("twin").unwrap();
    assert_eq!(lift(&rig.app.world.get::<&Mesh>(twin).unwrap()), 0.0);

    weights(&rig).fill(f32::MAX);
    rig.after(0.0);
    assert!(rig.mesh().positions().iter().all(|position| position.is_finite()));
}

#[test]
fn the_weights_of_a_node_move_each_of_its_primitives() {
    let mut file = morphing(Gltf::triangle());
    let primitive = file.primitive().clone();
    let mut rig = Rig::new(&file.set("/meshes/0/primitives", json!([primitive, primitive])));
    weights(&rig)[1] = 1.0;
    rig.after(0.0);
    let lifts = rig.app.world.query_mut::<&Mesh>().into_iter().map(lift);
    assert_eq!(Vec::from_iter(lifts), [10.0; 2]);
}

#[test]
fn weights_are_animated_with_each_interpolation() {
    let (zero, end) = ([0.0; 5], [8.0, 0.0, 0.0, 4.0, -8.0]);
    // The spline is t³ times an eighth of `end`. Its outer tangents are never used.
    let cubic = [[99.0; 5], zero, zero, end.map(|weight| weight * 1.5), end, [99.0; 5]];
    for (interpolation, rows, share) in [
        ("STEP", &[end, zero][..], 1.0),
        ("LINEAR", &[zero, end], 0.25),
        ("CUBICSPLINE", &cubic, 1.0 / 64.0),
    ] {
        let mut file = morphing(Gltf::triangle());
        animate(&mut file, "go", interpolation, rows);
        let mut rig = Rig::new(&file).playing("go");
        rig.after(0.5);
        assert_eq!(weights(&rig)[..], end.map(|weight| weight * share), "{interpolation}");
        assert_eq!(lift(&rig.mesh()), -75_992.0 * share);
    }
}

#[test]
fn weights_cross_fade_back_to_rest_and_may_be_stored_as_bytes() {
    let mut file = morphing(Gltf::triangle()).set("/meshes/0/weights", json!([0, 0.5, 0, 0, 0]));
    animate(&mut file, "smile", "STEP", &[[0.0; 5]; 2]);
    let bytes = file.accessor("SCALAR", UNSIGNED_BYTE, 10, &[255, 0, 0, 0, 0].repeat(2));
    file.json["animations"][0]["samplers"][0]["output"] = json!(bytes);
    file.animate("stand", (0, "scale"), "STEP", &[[1.0; 3]; 2]);
    let mut rig = Rig::new(&file).playing("smile");
    rig.after(0.0);
    assert_eq!(lift(&rig.mesh()), 1.0);
    rig.player().cross_fade("stand", 1.0).unwrap();
    for expected in [3.0, 5.0] {
        rig.after(0.5);
        assert_eq!(lift(&rig.mesh()), expected);
    }
}

#[test]
fn targets_move_positions_and_normals_before_the_skin_does() {
    let mut file = morphing(Gltf::triangle().skinned());
    let normals = file.floats("VEC3", &[[0.0, 1.0, 0.0]; 3]);
    file.primitive()["targets"][0]["NORMAL"] = json!(normals);
    let mut rig = Rig::new(&file);
    weights(&rig).set("smile", 1.0).unwrap();
    rig.transform("base").rotation = Quat::from_rotation_y(FRAC_PI_2);
    rig.after(0.0);
    rig.assert_corners([Vec3::X, Vec3::NEG_Z, Vec3::Y]);
    assert_near(rig.mesh().normals()[0], vec3(1.0, 1.0, 0.0).normalize());
}

#[test]
fn a_deformed_mesh_keeps_both_sets_of_uvs() {
    let mut file = morphing(Gltf::textured().skinned());
    let second = file.floats("VEC2", &[[0.5, 0.25]; 3]);
    file.attribute("TEXCOORD_1", second);
    let map = json!({"index": 0, "texCoord": 1});
    let mut rig = Rig::new(&file.set("/materials/0/occlusionTexture", map));
    weights(&rig)[0] = 1.0;
    rig.transform("base").scale.x = -1.0;
    rig.after(0.0);
    assert_eq!(lift(&rig.mesh()), 1.0);
    assert_eq!(rig.mesh().uvs(), [Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(rig.mesh().uvs1(), [vec2(0.5, 0.25); 3]);
}

#[test]
fn a_broken_target_or_curve_is_a_warning_and_the_rest_works() {
    let mut file = morphing(Gltf::triangle()).set("/meshes/0/weights", json!([1, 1, 1, 1, 1]));
    let broken =
        [99, file.floats("VEC3", &[[1.0; 3]; 2]), file.floats("VEC3", &[[f32::NAN; 3]; 3])];
    for (target, accessor) in broken.into_iter().enumerate() {
        file.primitive()["targets"][target + 2]["POSITION"] = json!(accessor);
    }
    animate(&mut file, "short", "LINEAR", &[[0.0; 5]]);
    let model = file.load().unwrap();
    let causes = [
        "a morph target is left out: there is no accessor 99",
        "2 displacements for 3 positions",
        "is not finite",
        "animation of morph weights is left out: sampler 0: 5 values for 2 keyframes",
    ];
    assert_warnings(&model, &causes);
    assert_eq!(lift(&only_piece(&model).0), 11.0);
}

#[test]
fn a_small_file_whose_weights_would_fill_the_memory_is_refused() {
    let mut file = Gltf::triangle();
    file.primitive()["targets"] = json!(vec![json!({}); 30_000]);
    let nodes = json!({"nodes": vec![json!({"mesh": 0}); 30_000], "scenes": []});
    assert_refused(file.with(nodes).load(), "expands to");
}

#[test]
fn a_saved_scene_keeps_the_weights_and_leaves_the_mesh_to_the_model() {
    let studio = Studio::default();
    let model = Model::load(studio.write("model.glb", morphing(Gltf::triangle()).glb())).unwrap();
    let (mut app, _, instance) = stage(&model);
    app.world.get::<&mut MorphWeights>(instance.parts()[0]).unwrap()[1] = 0.25;
    app.step(0.0).unwrap();
    app.save_scene(studio.path("scene.json")).unwrap();
    let mut scene = studio.json("scene.json");
    assert_eq!(scene["entities"][1]["part"], "it");
    assert_eq!(scene["entities"][1].get("mesh"), None);

    // A list of the wrong length is left out, with a warning.
    for (weights, expected) in
        [(scene["entities"][1]["morph_weights"].clone(), 2.5), (json!([1]), 0.0)]
    {
        scene["entities"][1]["morph_weights"] = weights;
        app.world.clear();
        let entities = app.load_scene(studio.write("again.json", scene.to_string())).unwrap();
        app.step(0.0).unwrap();
        assert_eq!(lift(&app.world.get::<&Mesh>(entities[1]).unwrap()), expected);
    }
}

#[test]
fn a_mesh_that_the_game_puts_on_a_morphed_part_looks_the_same_whatever_was_drawn_before() {
    type Swap = fn(&Mesh) -> Mesh;
    let swaps: [(Swap, f32); 4] = [
        (Mesh::clone, 1.0),
        (|rest| Mesh::builder(rest.positions()).colors([Color::BLACK; 3]).build().unwrap(), 1.0),
        (|_| Mesh::builder([Vec3::Z * 7.0, Vec3::X, Vec3::Y]).build().unwrap(), 7.0),
        (
            |rest| {
                let mut mesh = rest.clone();
                mesh.set_vertices(&[Vec3::Z * 5.0, Vec3::X, Vec3::Y], &[]).unwrap();
                mesh
            },
            5.0,
        ),
    ];
    for ((swap, expected), draws_first) in
        swaps.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut rig = Rig::new(&morphing(Gltf::triangle()));
        let mesh = swap(&rig.mesh());
        weights(&rig)[0] = 1.0;
        if draws_first {
            rig.after(0.0);
        }
        rig.app.world.insert_one(rig.instance.part("it").unwrap(), mesh).unwrap();
        rig.after(0.0);
        assert_eq!(lift(&rig.mesh()), expected);
    }
}
