//! What glTF nodes hold besides triangles: lights, cameras, instances, points and lines.

use std::f32::consts::PI;

use cubelet::SpotLight;
use cubelet::prelude::*;
use serde_json::{Value, json};

use crate::files::*;
use crate::*;

/// The triangle, with a node for each light at a height of 2, named by the light's index.
fn lit(lights: Value) -> Gltf {
    let mut file = Gltf::triangle().set("/scenes", json!([]));
    for light in 0..lights.as_array().unwrap().len() {
        let extensions = json!({"KHR_lights_punctual": {"light": light}});
        file.push("nodes", json!({"name": light.to_string(), "translation": [0.5, 0.5, 2], "extensions": extensions}));
    }
    file.set("/extensions", json!({"KHR_lights_punctual": {"lights": lights}}))
        .set("/extensionsRequired", json!(["KHR_lights_punctual"]))
}

fn component<T: cubelet::hecs::Component + Copy>(model: &Model, part: &str) -> Option<T> {
    let (app, _, instance) = stage(model);
    app.world.get::<&T>(instance.part(part).unwrap()).ok().map(|it| *it)
}

/// The place of each part that has a mesh, in order.
fn places(model: &Model) -> Vec<Vec3> {
    let (app, _, instance) = stage(model);
    let shown = instance.parts().iter().filter(|&&part| app.world.satisfies::<&Mesh>(part));
    shown.map(|&part| app.world_transform(part).unwrap().translation).collect()
}

#[test]
fn lights_are_divided_by_pi_and_can_be_left_off() {
    let cone = json!({"innerConeAngle": 0.25, "outerConeAngle": 0.5});
    let file = lit(json!([
        {"type": "directional", "color": [1, 0.5, 0]},
        {"type": "point", "intensity": 10},
        {"type": "spot", "intensity": 2, "range": 7, "spot": cone},
    ]));
    let model = file.load().unwrap();
    assert_warnings(&model, &[]);
    let sun = Sun::shining(Vec3::NEG_Z).with_light(Color::rgb(1.0, 0.5, 0.0), 1.0 / PI);
    assert_eq!(component(&model, "0"), Some(sun));
    let bulb: PointLight = component(&model, "1").unwrap();
    assert_eq!(bulb.intensity, 10.0 / PI);
    assert!((bulb.intensity / (bulb.range * bulb.range) - 0.001).abs() < 1e-6);
    let spot = SpotLight::new(Color::WHITE, 2.0 / PI, 7.0).with_cone(0.25, 0.5);
    assert_eq!(component(&model, "2"), Some(spot.with_direction(Vec3::NEG_Z).with_shadows(false)));

    let dark = model.without_lights();
    assert_eq!((component::<Sun>(&dark, "0"), component::<PointLight>(&dark, "1")), (None, None));
    assert_eq!(component::<SpotLight>(&dark, "2"), None);
}

#[test]
fn lights_in_real_units_are_dimmed_together() {
    let model = lit(
        json!([{"type": "directional", "intensity": 683}, {"type": "point", "intensity": 54_640}]),
    );
    let model = model.load().unwrap();
    let (sun, bulb): (Sun, PointLight) =
        (component(&model, "0").unwrap(), component(&model, "1").unwrap());
    assert!((bulb.intensity / 4.0 - 1.5).abs() < 1e-4, "{bulb:?}");
    assert!((bulb.intensity / sun.intensity - 80.0).abs() < 1e-3, "{sun:?}");
}

#[test]
fn a_scene_leaves_a_models_lights_off_and_saves_that() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("lamp.glb"), lit(json!([{"type": "point"}])).glb()).unwrap();
    let entities = json!([{"model": "lamp.glb", "model_lights": false}, {"model": "lamp.glb"}]);
    std::fs::write(path("0.json"), json!({"version": 1, "entities": entities}).to_string())
        .unwrap();
    for (from, to) in [("0.json", "1.json"), ("1.json", "2.json")] {
        let mut app = App::new();
        app.load_scene(path(from)).unwrap();
        assert_eq!(app.world.query_mut::<&PointLight>().into_iter().count(), 1);
        app.save_scene(path(to)).unwrap();
        assert_eq!(cubelet_tests::read_json(path(to))["entities"], entities);
    }
}

#[test]
fn cameras_keep_their_projections_and_start_inactive() {
    let perspective = Camera::perspective(0.5);
    for (json, mut expected) in [
        (
            json!({"yfov": 0.5, "znear": 2, "zfar": 9, "aspectRatio": 3}),
            perspective.with_range(2.0, 9.0),
        ),
        (json!({"yfov": 0.5, "znear": 2}), perspective.with_range(2.0, 2e6)),
        (
            json!({"xmag": 9, "ymag": 3, "znear": 0, "zfar": 5}),
            Camera::orthographic(6.0).with_range(0.0, 5.0),
        ),
    ] {
        let kind = if json["yfov"].is_null() { "orthographic" } else { "perspective" };
        let file = Gltf::triangle().set("/cameras", json!([{"type": kind, kind: json}]));
        expected.active = false;
        assert_eq!(
            component(&file.set("/nodes/0/camera", json!(0)).load().unwrap(), "it"),
            Some(expected)
        );
    }
}

#[test]
fn a_mesh_is_shown_at_each_instance_and_nowhere_else() {
    for (first, primitives) in [(0.0, 1), (3.0, 1), (3.0, 2)] {
        let mut file = Gltf::triangle().set("/nodes/0/translation", json!([0, 10, 0]));
        let translation = file.floats("VEC3", &[[first, 0.0, 0.0], [5.0, 0.0, 0.0]]);
        let scale = file.floats("VEC3", &[[1.0; 3], [2.0; 3]]);
        let quarter_turn = [0, 0, 0, i16::MAX, 0, 0, 23_170, 23_170].map(i16::to_le_bytes);
        let rotation = file.accessor("VEC4", SHORT, 2, quarter_turn.as_flattened());
        let attributes = json!({"TRANSLATION": translation, "ROTATION": rotation, "SCALE": scale});
        let list = vec![file.primitive().clone(); primitives];
        let file = file.set("/meshes/0/primitives", list.into());
        let file = file.set(
            "/nodes/0/extensions",
            json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}}),
        );
        let model = file.load().unwrap();
        let expected = [first, 5.0].map(|x| vec![vec3(x, 10.0, 0.0); primitives]).concat();
        assert_eq!(places(&model), expected);
        assert_near(model.bounds().max, vec3(5.0, 12.0, 0.0));
        assert_refused(
            file.clone().set(&format!("/accessors/{scale}/count"), json!(1)).load(),
            "1 of SCALE for 2 instances",
        );
        assert_refused(
            file.set(&format!("/accessors/{scale}/count"), json!(1u64 << 40)).load(),
            "entities in a model",
        );
    }
}

#[test]
fn a_parent_outside_the_scene_is_not_counted() {
    let nodes = json!([
        {"children": [1, 3], "translation": [0, 0, 9]},
        {"children": [2], "translation": [1, 0, 0]},
        {"mesh": 0, "translation": [0, 1, 0]},
        {"mesh": 0},
    ]);
    for listed in [json!([1]), json!([2, 1]), json!([1, 1, 2])] {
        let file = Gltf::triangle().set("/nodes", nodes.clone()).set("/scenes/0/nodes", listed);
        assert_eq!(places(&file.load().unwrap()), [vec3(1.0, 1.0, 0.0)]);
    }
}

#[test]
fn points_and_lines_show_from_both_sides_in_their_own_colour() {
    // The corners of the triangle, the middles of its three sides, and its inside.
    let probes = [(0, 0), (32, 0), (0, 32), (16, 0), (16, 16), (0, 16), (10, 10)];
    for (mode, expected) in [(0, "xxx----"), (1, "xx-x---"), (2, "xxxxxx-"), (3, "xxxxx--")] {
        let red = json!([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}]);
        let file = Gltf::triangle()
            .set("/materials", red)
            .set("/meshes/0/primitives/0/material", json!(0));
        let model = file.set("/meshes/0/primitives/0/mode", json!(mode)).load().unwrap();
        assert_warnings(&model, &[]);
        for side in [1, -1] {
            let (mut app, ..) = stage(&model);
            app.resize(129, 129).unwrap();
            let eye = Transform::at(0.0, 0.0, 2.0 * side as f32).looking_at(Vec3::ZERO);
            app.world.spawn((eye, Camera::orthographic(129.0 / 32.0)));
            app.step(0.0).unwrap();
            let is_red = |(x, y): (i32, i32)| {
                app.frame().pixel((64 + side * x) as u32, (64 - y) as u32) == 0xff0000
            };
            let found = probes.map(|probe| if is_red(probe) { 'x' } else { '-' });
            // A line's own end may fall on either side of a pixel's centre.
            let skipped = if mode == 0 { 0 } else { 3 };
            assert_eq!(String::from_iter(&found[skipped..]), expected[skipped..], "mode {mode}");
        }
    }
}

#[test]
fn an_integer_may_be_written_with_a_point_or_an_exponent() {
    let file = Gltf::triangle().set("/buffers/0/uri", json!("a.0.bin"));
    let text = file
        .json
        .to_string()
        .replace(":3,", ":3.0,")
        .replace(":0", ":0.00")
        .replace("5126", "5.126e3");
    let model = load(&[("model.gltf", text.as_bytes()), ("a.0.bin", &file.data)]).unwrap();
    assert_eq!(only_piece(&model).0.positions(), [Vec3::ZERO, Vec3::X, Vec3::Y]);
}

#[test]
fn a_name_that_is_not_utf_8_and_zeros_after_the_text_cost_nothing() {
    let file = Gltf::triangle().set("/buffers/0/uri", json!("a.bin"));
    let text = file.json.to_string();
    let (before, after) = text.split_once("\"it\"").unwrap();
    let text = [before.as_bytes(), b"\"it\xe9\"", after.as_bytes(), b"\0\0"].concat();
    let model = load(&[("model.gltf", &text), ("a.bin", &file.data)]).unwrap();
    assert!(stage(&model).2.part("it\u{fffd}").is_some());
}

#[test]
fn a_normal_or_a_uv_that_is_no_number_is_mended() {
    let mut file = Gltf::textured();
    let normals = file.floats("VEC3", &[[f32::NAN; 3], [1.0, 0.0, 0.0], [f32::INFINITY; 3]]);
    let uvs = file.floats("VEC2", &[[f32::NAN, 0.5], [1.0, 0.0], [0.0, 1.0]]);
    file.attribute("NORMAL", normals);
    file.attribute("TEXCOORD_0", uvs);
    file.primitive()["indices"] =
        json!(file.accessor("SCALAR", UNSIGNED_BYTE, 6, &[0, 0, 1, 2, 1, 0]));
    let mesh = only_piece(&file.load().unwrap()).0;
    assert_eq!(mesh.normals(), [Vec3::NEG_Z, Vec3::X, Vec3::NEG_Z]);
    assert_eq!(mesh.uvs(), [vec2(0.0, 0.5), Vec2::X, Vec2::Y]);
}

#[test]
fn primitives_with_the_same_accessors_share_one_mesh() {
    let mut file = Gltf::triangle().set("/materials", json!([{"doubleSided": true}]));
    let plain = file.primitive().clone();
    file.primitive()["material"] = json!(0);
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(plain);
    let [(first, sheet), (second, solid)] = pieces(&file.load().unwrap()).try_into().unwrap();
    assert_eq!(first.positions().as_ptr(), second.positions().as_ptr());
    assert!(sheet.is_double_sided() && !solid.is_double_sided());
}

#[test]
fn a_lamp_that_reaches_nothing_dims_no_other_light() {
    let sun = json!({"type": "directional", "intensity": 3});
    let with = |lamp: Value| lit(json!([sun, lamp]));
    let spot = json!({"type": "spot", "intensity": 2000, "spot": {"outerConeAngle": 0.3}});
    let files = [
        with(json!({"type": "point", "intensity": 2000, "range": 1.5})),
        with(spot.clone()).set("/nodes/2/rotation", json!([0, 1, 0, 0])),
        with(spot.clone()).set("/nodes/2/translation", json!([9, 0, 2])),
        with(spot.clone())
            .set("/nodes/2/extensions/KHR_node_visibility", json!({"visible": false})),
    ];
    let intensity = |file: &Gltf| component::<Sun>(&file.load().unwrap(), "0").unwrap().intensity;
    assert_eq!(files.each_ref().map(intensity), [3.0 / PI; 4]);
    assert!(intensity(&with(spot)) < 0.1);
}

#[test]
fn a_node_that_is_not_visible_is_hidden_with_its_skinned_mesh_until_the_game_shows_it() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    for file in [Gltf::triangle(), Gltf::triangle().skinned()] {
        let file = file.set("/nodes/0/extensions", hidden.clone());
        let studio = cubelet_tests::Studio::default();
        let file = file.set("/extensionsRequired", json!(["KHR_node_visibility"]));
        let (mut app, _, instance) =
            stage(&Model::load(studio.write("a.glb", file.glb())).unwrap());
        app.world.spawn((Transform::at(0.3, 0.3, 1.0), Camera::default()));
        let is_seen = |app: &mut App| {
            app.step(0.0).unwrap();
            app.frame().pixel(16, 16) != 0
        };
        assert!(!is_seen(&mut app));
        app.world.remove_one::<cubelet::Hidden>(instance.part("it").unwrap()).unwrap();
        app.save_scene(studio.path("saved.json")).unwrap();
        app.world.clear();
        app.load_scene(studio.path("saved.json")).unwrap();
        assert!(is_seen(&mut app));
    }
}
