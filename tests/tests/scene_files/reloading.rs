//! Files that change on disk while their scene is in the world.

use std::time::Duration;

use super::*;

/// Writes a file as a later edit would, however coarse the file system's clock is.
pub fn edit(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) {
    let before = fs::metadata(folder.path(name)).and_then(|old| old.modified());
    let file = fs::File::options().write(true).open(folder.write(name, contents)).unwrap();
    if let Ok(before) = before {
        file.set_modified(before + Duration::from_secs(2)).unwrap();
    }
}

fn red_wall() -> (Folder, App) {
    let folder = Folder::new();
    folder.write("t.png", png([255, 0, 0]));
    let app = loaded(&folder.write("a.json", wall("t.png")));
    (folder, app)
}

#[test]
fn an_entry_that_is_deleted_takes_its_entity_and_spares_the_games() {
    let (folder, mut app) = red_wall();
    let (wall, own) = (named(&app, "wall"), app.world.spawn((Transform::IDENTITY,)));
    assert_eq!(app.reload_scenes(), Ok(false));

    edit(&folder, "a.json", scene(r##""background": "#0000ff", "entities": [{"camera": {}}]"##));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert!(app.world.contains(own) && !app.world.contains(wall));
    assert_eq!((app.world.len(), centre(&mut app)), (2, 0x0000ff));
    assert_eq!(app.reload_scenes(), Ok(false));
}

#[test]
fn an_edited_texture_shows() {
    let (folder, mut app) = red_wall();
    edit(&folder, "t.png", png([0, 255, 0]));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!((app.world.len(), centre(&mut app)), (2, 0x00ff00));
}

#[test]
fn a_broken_edit_gives_its_error_once_and_keeps_the_last_good_scene() {
    let breaks = [("a.json", "{\"version\" 1}", "expected `:`"), ("t.png", "", "not a PNG")];
    for (name, broken, cause) in breaks {
        let (folder, mut app) = red_wall();
        let (wall, good) = (named(&app, "wall"), fs::read(folder.path(name)).unwrap());
        edit(&folder, name, broken);
        let error = app.reload_scenes().unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
        assert_eq!(app.reload_scenes(), Ok(false));
        assert_eq!((named(&app, "wall"), centre(&mut app)), (wall, 0xff0000));

        edit(&folder, name, good);
        assert_eq!(app.reload_scenes(), Ok(true));
        assert_eq!(app.world.len(), 2);
    }
}

#[test]
fn a_texture_that_is_named_before_it_exists_shows_once_it_does() {
    let (folder, mut app) = red_wall();
    edit(&folder, "a.json", wall("new.png"));
    assert!(app.reload_scenes().is_err());
    edit(&folder, "new.png", png([0, 0, 255]));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!(centre(&mut app), 0x0000ff);
}

#[test]
fn an_editor_may_remove_the_file_before_it_writes_the_new_one() {
    let (folder, mut app) = red_wall();
    fs::rename(folder.path("a.json"), folder.path("a.json~")).unwrap();
    assert!(app.reload_scenes().is_err());
    edit(&folder, "a.json", entities("{}"));
    assert_eq!((app.reload_scenes(), app.world.len()), (Ok(true), 1));
}

#[test]
fn each_of_two_scenes_reloads_alone() {
    let (folder, mut app) = red_wall();
    let props = scene(r#""samples": 4, "entities": [{"name": "prop"}]"#);
    app.load_scene(folder.write("props.json", props)).unwrap();
    let prop = named(&app, "prop");
    edit(&folder, "a.json", entities("{}, {}, {}"));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!((app.world.len(), named(&app, "prop"), app.environment.samples), (4, prop, 4));
}

#[test]
fn a_scene_that_the_game_removed_stays_away() {
    let (folder, mut app) = red_wall();
    app.world.clear();
    app.load_scene(folder.write("next.json", entities(r#"{"name": "next"}"#))).unwrap();
    edit(&folder, "a.json", entities("{}, {}"));
    assert_eq!((app.reload_scenes(), app.world.len()), (Ok(false), 1));
}

#[test]
fn entities_that_get_a_removed_scenes_handles_are_not_taken_for_its_own() {
    let removals: [fn(&mut World); 2] = [World::clear, |world| *world = World::new()];
    for (remove, players) in removals.into_iter().flat_map(|it| [(it, 1), (it, 9)]) {
        let (folder, mut app) = red_wall();
        let old = named(&app, "eye");
        remove(&mut app.world);
        let player = Vec::from_iter((0..players).map(|_| app.world.spawn(())))[0];
        assert_eq!(player, old);
        edit(&folder, "a.json", entities("{}, {}, {}"));
        assert_eq!((app.reload_scenes(), app.world.len()), (Ok(false), players));
        assert!(app.world.contains(player));
    }
}

#[test]
fn an_empty_scene_is_watched_until_the_world_is_cleared() {
    for is_cleared in [false, true] {
        let folder = Folder::new();
        let mut app = loaded(&folder.write("a.json", entities("")));
        if is_cleared {
            app.world.clear();
        }
        edit(&folder, "a.json", entities("{}"));
        assert_eq!(app.reload_scenes(), Ok(!is_cleared));
    }
}

#[test]
fn a_scene_that_is_loaded_again_after_each_clear_is_in_the_world_once() {
    let (folder, mut app) = red_wall();
    for round in 1..4 {
        app.world.clear();
        app.load_scene(folder.path("a.json")).unwrap();
        let player = app.world.spawn((Transform::IDENTITY, Collider::cube()));
        app.step(0.1).unwrap();
        edit(&folder, "a.json", entities(&vec!["{}"; round].join(",")));
        assert_eq!((app.reload_scenes(), app.world.len()), (Ok(true), round as u32 + 1));
        assert!(app.world.contains(player));
    }
}

#[test]
fn saving_over_a_loaded_scene_neither_reloads_it_nor_doubles_entities() {
    let (folder, mut app) = red_wall();
    app.world.spawn((Transform::IDENTITY, Mesh::cube()));
    app.save_scene(folder.path("a.json")).unwrap();
    assert_eq!(app.reload_scenes(), Ok(false));
    edit(&folder, "t.png", png([0, 255, 0]));
    assert_eq!((app.reload_scenes(), app.world.len()), (Ok(true), 3));
}
