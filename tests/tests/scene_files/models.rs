//! Models in scenes. The fixture's `arm.gltf` is a shoulder with a hand, and a "wave" of 2 seconds.

use super::refusing::refusal_in;
use super::reloading::edit;
use super::saving::{round_trip, saved_json, stage};
use super::*;

/// A stage with an arm on an entity named "arm".
fn arm(folder: &Folder) -> (App, ModelInstance) {
    let mut app = stage();
    let holder = app.world.spawn((Name("arm".into()), Transform::IDENTITY));
    let copy = Model::load(folder.path("arm.gltf")).unwrap().spawn(&mut app.world, holder).unwrap();
    (app, copy)
}

fn player(app: &App) -> cubelet::hecs::RefMut<'_, AnimationPlayer> {
    app.world.get::<&mut AnimationPlayer>(named(app, "arm")).unwrap()
}

#[test]
fn a_named_animation_plays() {
    let folder = Folder::with_fixture();
    let list = entities(r#"{"name": "arm", "model": "arm.gltf", "animation": "wave"}"#);
    let mut app = loaded(&folder.write("a.json", list));
    app.step(1.0).unwrap();
    let hand = app.world_transform(named(&app, "hand")).unwrap().translation;
    assert!(hand.abs_diff_eq(vec3(1.0, 1.0, 0.0).normalize(), 1e-5), "{hand}");
}

#[test]
fn a_file_is_read_once_however_its_path_is_spelled() {
    let folder = Folder::with_fixture();
    let list = entities(r#"{"model": "arm.gltf"}, {"model": "./arm.gltf"}"#);
    let mut app = loaded(&folder.write("a.json", list));
    let meshes = app.world.query_mut::<&Mesh>().into_iter();
    let data = Vec::from_iter(meshes.map(|mesh| mesh.positions().as_ptr()));
    assert_eq!(data, [data[0]; 4]);
}

#[test]
fn a_part_takes_the_keys_that_are_given_and_keeps_the_rest() {
    let list = entities(
        r#"{"name": "ring", "parent": "grip"},
           {"name": "grip", "parent": "arm", "part": "hand", "position": [0, 3, 0]},
           {"name": "arm", "model": "arm.gltf"}"#,
    );
    let app = loaded(&Folder::with_fixture().write("a.json", list));
    assert_eq!(app.world.len(), 4);
    let expected = Transform::at(0.0, 3.0, 0.0).with_scale(Vec3::splat(0.5));
    assert_eq!(component::<Transform>(&app, "grip"), expected);
    assert_eq!(component::<Parent>(&app, "grip"), Parent(named(&app, "shoulder")));
    assert_eq!(component::<Parent>(&app, "ring"), Parent(named(&app, "grip")));
}

#[test]
fn faults_in_the_keys_of_models_are_named() {
    let folder = Folder::with_fixture();
    folder.write("broken.gltf", "{");
    let faults = [
        (r#""model": "none.glb""#, "none.glb: "),
        (r#""model": "broken.gltf""#, "broken.gltf: "),
        (r#""model": "level.json""#, "level.json: not a .gltf, .glb or .obj file"),
        (r#""animation": "wave""#, "`animation` needs a `model`"),
        (
            r#""model": "arm.gltf", "animation": "run""#,
            r#"no animation named "run" among ["wave"]"#,
        ),
        (r#""part": "hand""#, "`part` needs a `parent` that has a `model`"),
        (r#""part": "hand", "parent": 1"#, "`part` needs a `parent` that has a `model`"),
        (r#""part": "foot", "parent": 0"#, r#"no part named "foot""#),
        (r#""part": 2, "parent": 0"#, "part 2, but the model has 2"),
        (r#""part": 1, "parent": 0"#, "entity 1 is the same part"),
    ];
    for (fault, cause) in faults {
        let list =
            format!(r#"{{"model": "arm.gltf"}}, {{"parent": 0, "part": "hand"}}, {{{fault}}}"#);
        let error = refusal_in(&folder, entities(&list));
        assert!(error.starts_with(&format!("line 1: entity 2: {cause}")), "{error}");
    }
}

#[test]
fn models_that_multiply_past_the_limit_are_refused() {
    let folder = Folder::new();
    let nodes = vec![serde_json::json!({}); 4000];
    let scenes = serde_json::json!([{"nodes": Vec::from_iter(0..4000)}]);
    let model = serde_json::json!({"asset": {"version": "2.0"}, "scenes": scenes, "nodes": nodes});
    folder.write("crowd.gltf", model.to_string());
    let error = refusal_in(&folder, entities(&[r#"{"model": "crowd.gltf"}"#; 4000].join(",")));
    assert_eq!(error, "16004000 entities with the parts of models; the limit is 16000000");
}

#[test]
fn a_model_is_saved_as_a_reference_in_the_middle_of_its_animation() {
    let folder = Folder::with_fixture();
    let (mut app, _) = arm(&folder);
    player(&app).speed = -0.7;
    player(&app).play("wave").unwrap();
    app.step(0.9).unwrap();
    let mut again = round_trip(&mut app, &folder);
    let json = saved_json(&folder);
    assert_eq!(json["entities"][2]["model"], "arm.gltf");
    assert!(json["entities"][3].is_null() && json["meshes"].is_null(), "{json}");
    for seconds in [0.0, 2.5] {
        assert_same_picture(&mut app, &mut again, seconds);
    }
}

#[test]
fn changes_to_parts_are_saved_beside_the_reference() {
    let folder = Folder::with_fixture();
    let (mut app, copy) = arm(&folder);
    let (shoulder, hand) = (copy.part("shoulder").unwrap(), copy.part("hand").unwrap());
    player(&app).play("wave").unwrap();
    app.step(0.9).unwrap();
    player(&app).stop();
    app.world.insert(shoulder, (Mesh::cube(), Material::new(Color::hex(0x00ff00)))).unwrap();
    let held = copy.model().spawn(&mut app.world, hand).unwrap().part("hand").unwrap();
    app.world.spawn((Transform::at(0.0, 2.0, 0.0), Mesh::sphere(), Parent(held)));

    let mut again = round_trip(&mut app, &folder);
    assert_same_picture(&mut app, &mut again, 0.0);
    assert_eq!(again.world.len(), app.world.len());
    let json = saved_json(&folder);
    assert!(json["entities"][4]["model"] == "arm.gltf" && json["meshes"].is_null(), "{json}");
}

#[test]
fn a_copy_that_its_file_no_longer_describes_is_saved_as_plain_entities() {
    let changes: [fn(&mut World, Entity, &Folder); 4] = [
        |world, hand, _| world.despawn(hand).unwrap(),
        |world, hand, _| drop(world.remove_one::<Mesh>(hand)),
        |world, hand, _| drop(world.remove_one::<Parent>(hand)),
        |_, _, folder| fs::remove_file(folder.path("arm.gltf")).unwrap(),
    ];
    for change in changes {
        let folder = Folder::with_fixture();
        let (mut app, copy) = arm(&folder);
        player(&app).play("wave").unwrap();
        app.step(0.9).unwrap();
        change(&mut app.world, copy.part("hand").unwrap(), &folder);
        let mut again = round_trip(&mut app, &folder);
        assert!(!folder.read("saved.json").contains("arm.gltf"));
        assert_same_picture(&mut app, &mut again, 0.0);
    }
}

#[test]
fn an_edited_model_or_buffer_reloads_the_scene() {
    for name in ["scene.json", "arm.gltf"] {
        let folder = Folder::with_fixture();
        let mut app = loaded(&folder.path(name));
        let count = app.world.len();
        edit(&folder, "arm.gltf", folder.read("arm.gltf").replace("shoulder", "elbow"));
        assert_eq!(app.reload_scenes(), Ok(true));

        let mut buffer = fs::read(folder.path("arm.bin")).unwrap();
        edit(&folder, "arm.bin", &buffer[..20]);
        assert!(app.reload_scenes().is_err());
        buffer[..4].copy_from_slice(&(-0.25f32).to_le_bytes());
        edit(&folder, "arm.bin", buffer);
        assert_eq!(app.reload_scenes(), Ok(true));
        assert_eq!(component::<Mesh>(&app, "elbow").positions()[0].x, -0.25);
        assert_eq!(app.world.len(), count);
    }
}

#[test]
fn a_model_shows_without_its_texture_and_gets_it_when_it_appears() {
    let folder = Folder::new();
    folder.write(
        "card.obj",
        "mtllib card.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\no card\nusemtl m\nf 1/1 2/1 3/1",
    );
    folder.write("card.mtl", "newmtl m\nmap_Kd t.png");
    let mut app = loaded(&folder.write("a.json", entities(r#"{"model": "card.obj"}"#)));
    assert!(component::<Material>(&app, "card").texture().is_none());
    edit(&folder, "t.png", png([1, 2, 3]));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert!(component::<Material>(&app, "card").texture().is_some());
}

/// The first release saved both scenes from one world, the second after its models were deleted. The
/// models have lines, points, a light, a camera and instances, all of which that release left out.
#[test]
fn the_parts_that_the_first_release_loaded_keep_their_indices_and_meshes() {
    let folder = cubelet_tests::root().join("tests/fixtures/model-parts-v1");
    let now = loaded(&folder.join("by-reference.json"));
    let then = loaded(&folder.join("flattened.json"));
    let names = Vec::from_iter(then.world.query::<&Name>().iter().map(|name| name.0.clone()));
    assert_eq!(names.len(), 13);
    let mut meshes = 0;
    for name in names {
        let [now, then] = [&now, &then].map(|app| {
            let entity = named(app, &name);
            let mesh = app.world.get::<&Mesh>(entity).ok();
            let corners = |mesh: &Mesh| {
                let indices = mesh.triangles().as_flattened().iter();
                Vec::from_iter(indices.map(|&index| mesh.positions()[index as usize]))
            };
            (app.world_transform(entity), mesh.map(|mesh| corners(&mesh)))
        });
        assert_eq!(now.0, then.0, "{name}");
        // The mesh of a node with GPU instancing is not drawn at the node, but on new children.
        if then.1.is_some() && name != "mixed.gltf 5" {
            assert_eq!(now.1, then.1, "{name}");
            meshes += 1;
        }
    }
    assert_eq!(meshes, 6);
    let mut drawn = now.world.query::<&Parent>().with::<&Mesh>();
    assert_eq!(drawn.iter().filter(|it| it.0 == named(&now, "mixed.gltf 5")).count(), 3);
}

#[test]
fn a_models_own_lights_and_cameras_are_saved_only_once_they_have_changed() {
    let folder = Folder::new();
    let model = cubelet_tests::root().join("tests/fixtures/model-parts-v1/mixed.gltf");
    fs::copy(model, folder.path("mixed.gltf")).unwrap();
    let mut app = loaded(&folder.write("a.json", entities(r#"{"model": "mixed.gltf"}"#)));
    round_trip(&mut app, &folder);
    assert_eq!(saved_json(&folder)["entities"].as_array().unwrap().len(), 1);

    let lights = |app: &App| Vec::from_iter(app.world.query::<&PointLight>().iter().copied());
    let (lamp, light) =
        app.world.query_mut::<(Entity, &mut PointLight)>().into_iter().next().unwrap();
    light.shadows = true;
    assert_eq!(lights(&round_trip(&mut app, &folder)), lights(&app));
    app.world.remove_one::<PointLight>(lamp).unwrap();
    assert_eq!(lights(&round_trip(&mut app, &folder)), []);
}
