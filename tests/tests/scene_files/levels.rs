//! Whole levels: unloading, loading in the background, comments, and the folders of a shipped game.

use std::fs;
use std::process::Command;

use cubelet::prelude::*;
use cubelet_tests::{root, succeed};

use crate::{
    Folder, app, assert_same_picture, centre, component, entities, loaded, picture, png, scene,
    wall,
};

#[test]
fn a_level_is_unloaded_with_all_below_it_and_others_stay() {
    let folder = Folder::new();
    folder.write("prop.json", entities(r#"{"mesh": "cube"}"#));
    let level =
        folder.write("level.json", entities(r#"{"scene": "prop.json"}, {"name": "shelf"}"#));
    let mut app = loaded(&folder.write("hero.json", entities("{}")));
    let shelf = app.load_scene(&level).unwrap()[1];
    app.world.spawn((Parent(shelf),));
    assert!(app.unload_scene(folder.path("./level.json")) && app.world.len() == 1);
    folder.write("level.json", entities("{}, {}, {}"));
    assert_eq!((app.unload_scene(&level), app.reload_scenes()), (false, Ok(false)));
}

#[test]
fn a_preloaded_level_is_the_same_and_its_files_are_watched() {
    let showcase = root().join("assets/showcase.json");
    let mut app = app();
    assert_eq!([app.preload_scene(&showcase), app.preload_scene(&showcase)], [0.0; 2]);
    app.step(0.0).unwrap();
    assert!(app.preload_scene(&showcase) == 1.0 && app.world.is_empty());
    app.load_scene(&showcase).unwrap();
    assert_same_picture(&mut app, &mut loaded(&showcase), 0.0);

    let folder = Folder::new();
    folder.write("wall.png", png([255, 0, 0]));
    let level = folder.write("level.json", wall("wall.png"));
    let mut app = crate::app();
    app.preload_scene(&level);
    app.load_scene(&level).unwrap();
    assert_eq!((centre(&mut app), app.reload_scenes()), (0xff0000, Ok(false)));
    fs::remove_file(folder.path("wall.png")).unwrap();
    _ = app.reload_scenes();
    folder.write("wall.png", png([0, 0, 255]));
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(true), 0xff));

    // A failure waits for the load, and a preload can be dropped.
    let broken = folder.write("broken.json", wall("lost.png"));
    app.preload_scene(&broken);
    assert_eq!(app.load_scene(&broken), crate::app().load_scene(&broken));
    app.preload_scene(&broken);
    assert_eq!([app.unload_scene(&broken), app.unload_scene(&broken)], [true, false]);
}

#[test]
fn a_players_choice_of_samples_and_anisotropy_outlasts_a_load_and_is_not_saved() {
    let folder = Folder::new();
    let stripes = image::RgbImage::from_fn(64, 64, |x, _| image::Rgb([(x % 8 * 32) as u8; 3]));
    stripes.save(folder.path("stripes.png")).unwrap();
    let keys = r#""materials": {"m": {"texture": "stripes.png", "unlit": true}}, "entities": [
        {"camera": {}}, {"mesh": "plane", "material": "m", "position": [0, -0.3, -3], "scale": [2, 1, 4]}]"#;
    let plain = folder.write("plain.json", scene(keys));
    let fine =
        folder.write("fine.json", scene(&format!(r#""samples": 4, "anisotropy": 8, {keys}"#)));
    let seen = |path, samples, anisotropy| {
        let mut app = app();
        app.settings.samples = samples;
        app.settings.anisotropy = anisotropy;
        app.load_scene(path).unwrap();
        (picture(&mut app, 0.0), app.environment.samples)
    };
    let finest = seen(&fine, None, None).0;
    assert!(seen(&plain, Some(4), Some(8)) == (finest.clone(), 1));
    assert!(seen(&fine, Some(1), Some(1)) == (seen(&plain, None, None).0, 4));
    assert!(seen(&plain, Some(4), None).0 != finest && seen(&plain, None, Some(8)).0 != finest);
}

#[test]
fn comments_and_trailing_commas_are_read_and_keep_the_lines_of_errors() {
    let folder = Folder::new();
    let text = "\u{feff}// A \"level\"\r\n{\"version\": 1, /* é\r\n */ \"entities\": [\r\n  {\"name\": \"a//b\",}, // last\r\n],}";
    let level = folder.write("level.json", text);
    let mut app = loaded(&level);
    folder.write("level.json", text.replace("b\",}", "b\", /* up */ \"position\": [0, 1, 0,]}"));
    assert_eq!(
        (app.reload_scenes(), component::<Transform>(&app, "a//b").position),
        (Ok(true), Vec3::Y)
    );
    for (old, new, place) in [
        ("b\",}", "b\", \"parent\": 7}", "line 4: entity 0: parent 7"),
        ("*/", "*/ \"bloom\": 2,", "line 3: `bloom` is from 0 to 1"),
        ("*/", "*/ \"meshes\": {\n\"m\": {\"positions\": [[0, 0, 0]]}},", "line 4: mesh \"m\""),
        ("*/", "", "line 2, column 16: key must be a string, found \"/* é"),
    ] {
        folder.write("level.json", text.replace(old, new));
        let error = app.reload_scenes().unwrap_err().to_string();
        assert!(error.contains(place), "{error}");
    }

    let settings = folder.write(
        "settings.json",
        "[[1, 2, 3], /* tuned */ {\"r\": 1, \"g\": 0, \"b\": 0, \"a\": 1},]",
    );
    let (place, color): (Vec3, Color) = cubelet::load_json(&settings).unwrap();
    cubelet::save_json(&settings, &(place, color)).unwrap();
    assert!(folder.read("settings.json.bak").contains("tuned"));
    let kin = (Transform::at(0.1, 0.2, 0.3), Mesh::cube().bounds(), Quat::from_rotation_x(1.0));
    cubelet::save_json(folder.path("kin.json"), &kin).unwrap();
    assert_eq!(cubelet::load_json(folder.path("kin.json")), Ok(kin));
}

#[test]
fn tweens_masks_camera_limits_and_shapes_are_loaded_saved_and_merged() {
    let folder = Folder::new();
    let text = scene(
        r#""meshes": {"fin": {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "smooth_normals": true}},
        "entities": [
            {"name": "lift", "mesh": "capsule", "collider": {"mask": [1, 2]},
             "tween": {"position": [0, 4, 0], "seconds": 4, "ease": "linear", "repeat": "back_and_forth"}},
            {"name": "fin", "mesh": "fin"}, {"mesh": "torus"},
            {"name": "eye", "camera": {}, "position": [0, 3, 9], "orbit_control":
                {"min_pitch": -80, "max_distance": 30, "pan_speed": 2, "bounds": [[-1, 0, -1], [1, 0, 1]], "lag": 0.1}},
            {"name": "tail", "follow_control": {"target": "lift", "max_pitch": 10, "radius": 0.5, "mask": []}}
        ]"#,
    );
    let mut app = loaded(&folder.write("level.json", &text));
    app.step(1.0).unwrap();
    app.save_scene(folder.path("saved.json")).unwrap();
    let mut again = loaded(&folder.path("saved.json"));
    assert_same_picture(&mut app, &mut again, 1.0);
    assert_eq!(component::<Collider>(&again, "lift").mask(), Layers(6));
    assert_eq!(component::<Mesh>(&again, "fin").normals(), [Vec3::Z; 3]);
    assert_eq!(component::<OrbitControl>(&again, "eye"), component(&app, "eye"));
    let tail: FollowControl = component(&again, "tail");
    assert_eq!((tail.max_pitch, tail.radius, tail.mask), (10f32.to_radians(), 0.5, Layers(0)));

    // The tween goes on from where it has got to, between its new ends.
    folder.write(
        "level.json",
        text.replace("[0, 4, 0]", "[0, 8, 0]")
            .replace("\"capsule\",", "\"cone\", \"position\": [2, 0, 0],"),
    );
    app.reload_scenes().unwrap();
    app.step(0.0).unwrap();
    assert_eq!(component::<Transform>(&app, "lift").position, vec3(1.0, 4.0, 0.0));
    folder.write("level.json", text.replace("-80", "89"));
    assert!(
        app.reload_scenes().unwrap_err().to_string().contains("`min_pitch` is above `max_pitch`")
    );
}

#[test]
fn a_shipped_game_finds_its_assets_and_its_players_folder_from_anywhere() {
    if std::env::var_os("CUBELET_IS_SHIPPED").is_some() {
        let level: u32 = cubelet::load_json(cubelet::asset_path("level.json")).unwrap();
        return cubelet::save_json(
            cubelet::player_path("My Game", "saves/1.json").unwrap(),
            &level,
        )
        .unwrap();
    }
    assert_eq!(cubelet::asset_path("showcase.json"), root().join("assets/showcase.json"));
    for (game, name) in [("", "a"), ("..", "a"), ("game", "../a"), ("game", "/a")] {
        assert!(cubelet::player_path(game, name).is_err(), "{game}, {name}");
    }

    // Windows cannot be told to keep a player's files elsewhere.
    if cfg!(unix) {
        let folder = Folder::new();
        folder.write("game/assets/level.json", "7");
        folder.write("assets/level.json", "0");
        // Unlike a file that this process writes, one that `cp` does cannot still be open when it is run.
        succeed(
            Command::new("cp").arg(std::env::current_exe().unwrap()).arg(folder.path("game/play")),
        );
        let mut game = Command::new(folder.path("game/play"));
        game.arg("a_shipped_game_finds")
            .current_dir(folder.path(""))
            .env("CUBELET_IS_SHIPPED", "1");
        succeed(game.env("HOME", folder.path("home")).env_remove("XDG_DATA_HOME"));
        let data =
            if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
        assert_eq!(folder.read(&format!("home/{data}/My Game/saves/1.json")), "7\n");
    }
}
