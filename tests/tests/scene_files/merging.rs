//! An edit of a scene file is merged into the world, and what the game has done stays.

use cubelet::{AudioSource, Emitter, Hidden, Reloaded, Result, Sound};
use fastrand::Rng;
use serde_json::{Value, json};

use super::reloading::edit;
use super::*;

/// A level in a world, whose list can be edited.
struct Level {
    folder: Folder,
    app: App,
    entities: Vec<Entity>,
}

impl Level {
    fn new(list: &str) -> Self {
        Self::of(&entities(list))
    }

    fn of(text: &str) -> Self {
        let folder = Folder::with_fixture();
        let mut app = app();
        app.register_component::<Foe>("foe").unwrap();
        let entities = app.load_scene(folder.write("a.json", text)).unwrap();
        Self { folder, app, entities }
    }

    /// Replaces the first `old` in the file.
    #[track_caller]
    fn edit(&mut self, old: &str, new: &str) {
        let text = self.folder.read("a.json");
        assert!(text.contains(old), "{text}");
        edit(&self.folder, "a.json", text.replacen(old, new, 1));
        assert_eq!(self.app.reload_scenes(), Ok(true));
    }

    #[track_caller]
    fn get<T: cubelet::hecs::Component>(&self, index: usize) -> cubelet::hecs::RefMut<'_, T> {
        self.app.world.get::<&mut T>(self.entities[index]).unwrap()
    }
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
struct Foe {
    health: u32,
    speed: f32,
}

#[test]
fn only_the_keys_and_fields_that_changed_are_applied() {
    let mut level = Level::new(
        r##"{"position": [1, 0, 0], "tint": "#ff0000", "point_light": {"range": 5},
            "components": {"foe": {"health": 10, "speed": 1}}}"##,
    );
    level.get::<Transform>(0).position.x = 7.0;
    level.get::<Foe>(0).health = 3;
    level.get::<PointLight>(0).intensity = 9.0;
    level.edit(r#""speed": 1"#, r#""speed": 2.5"#);
    level.edit(r#""range": 5"#, r#""range": 6"#);
    level.edit(r##""tint": "#ff0000""##, r#""scale": [2, 2, 2]"#);
    level.edit("[1, 0, 0]", "[1.0,0.0,  0]");
    assert_eq!(
        *level.get::<Transform>(0),
        Transform::at(7.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))
    );
    assert_eq!(*level.get::<Foe>(0), Foe { health: 3, speed: 2.5 });
    assert_eq!(*level.get::<PointLight>(0), PointLight::new(Color::WHITE, 9.0, 6.0));
    assert!(!level.app.world.satisfies::<&Tint>(level.entities[0]));
}

#[test]
fn the_games_children_stay_and_so_does_what_it_despawned() {
    let mut level = Level::new(
        r#"{"name": "cart", "position": [1, 0, 0]}, {"name": "coin", "mesh": "cube"}, {"name": "rock"}"#,
    );
    let rider = level.app.world.spawn((Transform::at(0.0, 1.0, 0.0), Parent(level.entities[0])));
    level.app.despawn_tree(level.entities[1]);
    level.edit("[1, 0, 0]", "[2, 0, 0]");
    level.edit(r#""cube"}"#, r#""sphere"}, {"parent": "coin"}"#);
    assert_eq!(level.app.world.len(), 3);
    level.edit(r#"{"name": "cart", "position": [2, 0, 0]}, "#, "");
    assert_eq!(level.app.world.len(), 2);
    assert_eq!(level.app.world_transform(rider).unwrap().translation, vec3(2.0, 1.0, 0.0));
}

#[test]
fn entries_without_names_keep_their_entities_through_insertions_moves_and_renames() {
    let mut level = Level::new(
        r#"{"mesh": "cube", "position": [1, 0, 0]}, {"mesh": "cube", "position": [2, 0, 0]},
           {"parent": 1, "mesh": "sphere"}, {"name": "lamp", "point_light": {}}"#,
    );
    let text = entities(
        r#"{"sun": {}}, {"name": "bulb", "point_light": {}}, {"mesh": "cube", "position": [1, 0, 0]},
           {"mesh": "cube", "position": [5, 0, 0]}, {"parent": 3, "mesh": "sphere"}"#,
    );
    level.edit(&level.folder.read("a.json"), &text);
    assert_eq!([0, 1].map(|index| level.get::<Transform>(index).position.x), [1.0, 5.0]);
    assert_eq!(*level.get::<Parent>(2), Parent(level.entities[1]));
    assert_eq!(level.get::<Name>(3).0, "bulb");

    let [event] = Vec::from_iter(level.app.events.read::<Reloaded>()).try_into().unwrap();
    assert_eq!(event.path, level.folder.path("a.json"));
    assert!(event.spawned.len() == 1 && level.app.world.satisfies::<&Sun>(event.spawned[0]));
}

#[test]
fn an_edited_material_reaches_all_that_wear_it_and_no_others() {
    let mut level = Level::of(&scene(
        r#""materials": {"gold": {"specular": 1}}, "entities": [{"material": "gold"}, {"material": "gold"}]"#,
    ));
    let gold = level.get::<Material>(0).clone();
    level.entities.push(level.app.world.spawn((gold,)));
    *level.get::<Material>(1) = Material::default();
    level.edit(r#""specular": 1"#, r#""specular": 2"#);
    assert_eq!([0, 1, 2].map(|index| level.get::<Material>(index).specular()), [2.0, 0.0, 2.0]);
}

#[test]
fn the_environment_keeps_what_the_game_has_set() {
    let mut level =
        Level::of(&scene(r#""exposure": 2, "fog": {"color": [1, 1, 1], "start": 1, "end": 9}"#));
    level.app.environment.samples = 4;
    level.app.environment.fog.as_mut().unwrap().start = 3.0;
    level.edit(r#""exposure": 2"#, r#""bloom": 0.5"#);
    level.edit("9}", "20}");
    let Environment { samples, exposure, bloom, fog, .. } = level.app.environment;
    assert_eq!(
        (samples, exposure, bloom, fog),
        (4, 1.0, 0.5, Some(Fog::new(Color::WHITE, 3.0, 20.0)))
    );
}

#[test]
fn animations_particles_and_sounds_go_on_through_an_edit_of_their_settings() -> Result {
    let mut app = app();
    let folder = Folder::with_fixture();
    let hum = AudioSource::new(&Sound::from_samples(8000, [0.5; 8000])?);
    let entity = app.world.spawn((Transform::IDENTITY, hum.with_volume(0.5), Emitter::new(100.0)));
    Model::load(folder.path("arm.gltf"))?.spawn(&mut app.world, entity)?;
    app.world.get::<&mut AnimationPlayer>(entity)?.play("wave")?;
    app.save_scene(folder.path("a.json"))?;
    app.world.clear();
    let entities = app.load_scene(folder.path("a.json"))?;
    let mut level = Level { folder, app, entities };
    level.app.step(0.25)?;
    let voice = level.get::<AudioSource>(0).voice();

    level.edit(r#""speed":1.0"#, r#""speed":2"#);
    level.edit(r#""rate":100.0"#, r#""rate":7"#);
    level.edit(r#""volume":0.5"#, r#""volume":2"#);
    let player = level.get::<AnimationPlayer>(0);
    assert_eq!((player.time(), player.speed), (0.25, 2.0));
    let emitter = level.get::<Emitter>(0);
    assert_eq!((emitter.live_particles(), emitter.rate), (25, 7.0));
    let source = level.get::<AudioSource>(0);
    assert_eq!((source.voice(), source.volume), (voice, 2.0));
    Ok(())
}

#[test]
fn an_edit_of_a_model_keeps_what_the_scene_and_the_game_did_to_its_parts() {
    let mut level = Level::new(
        r#"{"model": "arm.gltf"}, {"parent": 0, "part": "hand", "position": [0, 3, 0]}, {"parent": 1}"#,
    );
    *level.get::<Material>(1) = Material::default().with_specular(0.7, 1.0);
    level.app.world.insert_one(level.entities[1], Hidden).unwrap();
    let mut model: Value = serde_json::from_str(&level.folder.read("arm.gltf")).unwrap();
    for node in model["nodes"].as_array_mut().unwrap() {
        node["translation"] = json!([9, 9, 9]);
        node["scale"] = json!([4, 4, 4]);
    }
    edit(&level.folder, "arm.gltf", model.to_string());
    assert_eq!(level.app.reload_scenes(), Ok(true));
    assert_eq!(
        *level.get::<Transform>(1),
        Transform::at(0.0, 3.0, 0.0).with_scale(Vec3::splat(4.0))
    );
    assert_eq!(level.get::<Material>(1).specular(), 0.7);
    assert_eq!(*level.get::<Parent>(2), Parent(level.entities[1]));
    assert!(level.app.world.satisfies::<&Hidden>(level.entities[1]));
}

/// A list whose entries have names, so that two worlds can be compared entity by entity.
fn random_scene(random: &mut Rng) -> String {
    let choices = json!({
        "position": [[1, 2, 3], [0, 1, 0]], "rotation": [[10, 0, 0]], "scale": [[2, 2, 2]],
        "spin": [[0, 9, 0]], "mesh": ["cube", "own"], "material": ["a", "b"], "tint": ["#102030"],
        "cast_shadows": [false], "receive_shadows": [false, true], "hidden": [true, false],
        "layers": [[1], [2, 3]], "smooth": [true], "tree_tint": [{"color": [1, 0, 0]}, {}],
        "camera": [{"fov": 40}, {"height": 3, "far": 9}, {}], "viewport": [[0, 0, 0.5, 0.5]],
        "fly_control": [{"speed": 2}, {"player": 1}], "orbit_control": [{"center": [1, 0, 0]}, {}],
        "follow_control": [{"target": "root", "lag": 1}, {"target": "root"}],
        "billboard": [{"frame": 1}, {"upright": true}], "emitter": [{"rate": 3}, {"burst": 9}],
        "sun": [{"intensity": 2}, {}], "point_light": [{"range": 2}, {"shadows": true}],
        "spot_light": [{"inner": 50, "outer": 60}, {}], "character": [{"step_height": 1}, {}],
        "collider": [{"radius": 1}, {"size": [1, 2, 3]}, {"mesh": true}],
        "components": [{"health": {"points": 1}}, {"health": {"points": 2}}, {}],
    });
    let mut entry = |mut entry: Value| {
        for (key, values) in choices.as_object().unwrap() {
            if random.u8(..3) == 0 {
                entry[key] = random.choice(values.as_array().unwrap()).unwrap().clone();
            }
        }
        entry
    };
    let mut list = Vec::from_iter(["root", "a", "b", "c"].map(|name| entry(json!({"name": name}))));
    let grip = entry(json!({"name": "grip", "parent": "root", "part": "hand"}));
    if random.bool() {
        list[0]["model"] = json!("arm.gltf");
        list[0]["solid"] = json!(random.bool());
        list[0]["animation"] =
            random.choice([json!(null), json!({"name": "wave", "speed": 2})]).unwrap();
        list.extend(random.bool().then_some(grip));
    }
    list[1]["parent"] = list[*random.choice(&[0, 2, list.len() - 1]).unwrap()]["name"].clone();
    if random.bool() {
        list.remove(1);
    }
    random.shuffle(&mut list);
    let triangle = json!({"positions": [[0, 0, 0], [random.u8(1..3), 0, 0], [0, 1, 0]]});
    let mut meshes = json!({"own": triangle});
    if random.bool() {
        meshes["cube"] = triangle;
    }
    let materials = json!({"a": {"specular": random.u8(..2)}, "b": {}});
    json!({"version": 1, "exposure": random.u8(1..3), "meshes": meshes, "materials": materials, "entities": list})
        .to_string()
}

/// The world as it is saved, with its list in the order of the names.
fn description(level: &mut Level) -> Value {
    level.app.save_scene(level.folder.path("saved.json")).unwrap();
    let mut saved = super::saving::saved_json(&level.folder);
    saved["checksum"].take();
    saved["entities"].as_array_mut().unwrap().sort_by_key(|entry| entry["name"].to_string());
    saved
}

#[test]
fn an_untouched_world_ends_up_as_loading_the_edited_file_would_make_it() {
    for seed in 0..cubelet_tests::rounds(40) {
        let random = &mut Rng::with_seed(seed as u64);
        let mut level = Level::of(&random_scene(random));
        for _ in 0..3 {
            let text = random_scene(random);
            level.edit(&level.folder.read("a.json"), &text);
            assert_eq!(description(&mut level), description(&mut Level::of(&text)), "seed {seed}");
        }
    }
}
