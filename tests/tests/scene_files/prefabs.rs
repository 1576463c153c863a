//! Scenes inside scenes.

use cubelet::prelude::*;

use crate::{Folder, Health, app, assert_same_picture, entities, loaded, png, scene};

const LAMP: &str = r##"{"version": 1, "background": "#ff0000", "samples": 3,
    "materials": {"shade": {"texture": "shade.png", "unlit": true}},
    "entities": [
        {"name": "post", "mesh": "cylinder", "components": {"health": {"points": 3}}},
        {"name": "shade", "parent": "post", "mesh": "cone", "material": "shade", "position": [0, 1, 0]}
    ]}"##;

/// `level.json` has a street twice, and each street two lamps.
fn town() -> Folder {
    let folder = Folder::new();
    folder.write("props/lamp.json", LAMP);
    folder.write("props/shade.png", png([255, 200, 0]));
    let lamps = r#"{"name": "post", "scene": "lamp.json"}, {"scene": "./lamp.json", "position": [2, 0, 0]}"#;
    folder.write("props/street.json", entities(lamps));
    let streets =
        r#"{"scene": "props/street.json"}, {"scene": "props/street.json", "position": [-4, 0, 0]}"#;
    folder.write(
        "level.json",
        entities(&format!(r#"{streets}, {{"camera": {{}}, "position": [0, 0, 9]}}"#)),
    );
    folder
}

fn all_named(app: &App, name: &str) -> Vec<Entity> {
    let mut names = app.world.query::<(Entity, &Name)>();
    let mut found =
        Vec::from_iter(names.iter().filter(|(_, own)| own.0 == name).map(|(entity, _)| entity));
    found.sort();
    found
}

fn places(app: &App, name: &str) -> Vec<Vec3> {
    all_named(app, name)
        .into_iter()
        .map(|it| app.world_transform(it).unwrap().translation)
        .collect()
}

#[test]
fn a_scene_key_spawns_a_file_below_its_entity_with_names_and_paths_of_its_own() {
    let folder = town();
    let mut app = loaded(&folder.path("level.json"));
    assert_eq!(places(&app, "shade"), [0.0, 2.0, -4.0, -2.0].map(|x| vec3(x, 1.0, 0.0)));
    assert_eq!(app.environment, Environment::default());

    app.save_scene(folder.path("saved.json")).unwrap();
    assert_same_picture(&mut app, &mut loaded(&folder.path("saved.json")), 0.0);
}

#[test]
fn a_prefab_is_spawned_from_code_with_components_of_its_own() {
    let (folder, mut app) = (town(), app());
    let lamp = app.load_prefab(folder.path("props/lamp.json")).unwrap();
    let [one, other] = [1.0, 2.0].map(|x| app.world.spawn((Transform::at(x, 0.0, 0.0),)));
    let [first, second] = [one, other].map(|root| lamp.spawn(&mut app.world, root).unwrap());
    app.world.get::<&mut Health>(first.entity("post").unwrap()).unwrap().points = 0.0;
    assert_eq!(app.world.get::<&Health>(second.entities()[0]).unwrap().points, 3.0);
    assert_eq!((first.entity("bulb"), app.find("shade").ok()), (None, first.entity("shade")));

    lamp.spawn(&mut app.world, one).unwrap();
    assert_eq!((app.world.len(), app.world.contains(first.entities()[1])), (6, false));
    app.despawn_tree(one);
    assert!(lamp.spawn(&mut app.world, one).unwrap_err().to_string().contains("lamp.json"));
    assert_eq!(app.find("bulb").unwrap_err().to_string(), "no entity named \"bulb\"");
}

#[test]
fn an_edit_of_a_prefab_is_merged_into_every_instance_and_shows_in_later_ones() {
    let folder = town();
    let mut app = loaded(&folder.path("level.json"));
    let held = app.load_prefab(folder.path("props/street.json")).unwrap();
    let shades = all_named(&app, "shade");
    app.world.despawn(shades[3]).unwrap();
    let post = app.world.get::<&Parent>(shades[0]).unwrap().0;
    app.world.insert_one(post, Health { points: 1.0 }).unwrap();

    folder.write("props/lamp.json", LAMP.replace("[0, 1, 0]}", r#"[0, 2, 0]}, {"name": "bulb"}"#));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!(all_named(&app, "shade"), shades[..3]);
    assert_eq!(places(&app, "shade"), [0.0, 2.0, -4.0].map(|x| vec3(x, 2.0, 0.0)));
    assert_eq!(app.world.get::<&Health>(post).unwrap().points, 1.0);
    let mut spawned = Vec::from_iter(app.events.read::<Reloaded>().flat_map(|event| event.spawned));
    spawned.sort();
    assert_eq!((spawned.len(), &spawned), (4, &all_named(&app, "bulb")));
    assert_eq!(places(&app, "bulb").iter().map(|it| it.x).sum::<f32>(), -4.0);

    let root = app.world.spawn((Transform::IDENTITY,));
    held.spawn(&mut app.world, root).unwrap();
    assert_eq!(all_named(&app, "bulb").len(), 6);
}

#[test]
fn an_edit_that_adds_removes_or_changes_a_scene_key_leaves_nothing_behind() {
    let folder = town();
    let mut app = loaded(&folder.path("level.json"));
    for (list, count) in [
        (r#"{"name": "a", "scene": "props/street.json"}"#, 7),
        (r#"{"name": "a", "scene": "props/lamp.json"}"#, 3),
        (r#"{"name": "a"}, {"name": "b", "scene": "props/lamp.json"}"#, 4),
        (r#"{"name": "a"}"#, 1),
    ] {
        folder.write("level.json", entities(list));
        assert_eq!((app.reload_scenes(), app.world.len()), (Ok(true), count), "{list}");
    }
    folder.write("props/lamp.json", "broken");
    assert_eq!(app.reload_scenes(), Ok(false), "a prefab that is out of use is not watched");
}

#[test]
fn a_file_that_comes_to_include_itself_is_named_and_so_is_the_way_to_any_mistake() {
    let folder = town();
    let mut running = loaded(&folder.path("level.json"));
    let count = running.world.len();
    for (lamp, cause) in [
        (entities(r#"{"scene": "../props/street.json"}"#), "street.json comes to include itself"),
        (
            entities("\n\n{}, {\"mesh\": \"cueb\"}"),
            "lamp.json: line 3: entity 1: no mesh named \"cueb\"",
        ),
        (entities(r#"{"scene": "lost.json"}"#), "lost.json"),
    ] {
        folder.write("props/lamp.json", lamp);
        let mut app = app();
        let error = app.load_scene(folder.path("level.json")).unwrap_err().to_string();
        assert!(
            error.contains(cause) && error.contains("street.json: line 1: entity 0:"),
            "{error}"
        );
        assert!(
            app.world.is_empty()
                && running.reload_scenes().is_err()
                && running.world.len() == count
        );
    }
    folder.write("props/lost.json", entities("{}"));
    assert_eq!(running.reload_scenes(), Ok(true));
}

#[test]
fn prefabs_that_multiply_or_nest_past_the_limits_are_refused_at_once() {
    for (copies, levels, cause) in
        [(10, 9, "the limit is 16000000"), (1, 70, "scenes inside one another")]
    {
        let folder = Folder::new();
        for level in 0..levels {
            let inner = vec![format!(r#"{{"scene": "{}.json"}}"#, level + 1); copies];
            folder.write(&format!("{level}.json"), entities(&inner.join(",")));
        }
        folder.write(&format!("{levels}.json"), scene(r#""entities": []"#));
        let error = app().load_scene(folder.path("0.json")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
