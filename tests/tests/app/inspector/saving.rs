//! Saving changes only what was edited in the text of a file.

use cubelet::prelude::*;

use super::{Bench, LEVEL, Runner};

const TORCH: &str = r#"{"version": 1, "entities": [{"point_light": {"intensity": 4}}]}"#;
const HALL: &str = r#"{
  "version": 1,
  "entities": [
    { "position": [0, 0, 6], "camera": {} },
    { "scene": "torch.json", "position": [1, 0, 0] },
    { "scene": "torch.json", "position": [2, 0, 0] }
  ]
}"#;

fn typing(files: &[(&str, &str)]) -> Bench {
    let mut bench = Bench::with(files);
    bench.click("Type numbers");
    bench
}

#[test]
fn only_the_changed_keys_are_written_however_the_file_was_saved() {
    let edited = LEVEL
        .replace("[0,3,3]", "[0,4.5,3]")
        .replace(r#""intensity": 16"#, r#""intensity": 7, "shadows": true"#)
        .replace("#808080", "#ff0000")
        .replace(
            "5.5, \"lives\": 3 } } // fast",
            "8, \"lives\": 3 } }, // fast\n      \"hidden\": true",
        )
        .replace("  ],\n", "  ],\n  \"bloom\": 0.25,\n");
    let variants: [fn(&str) -> String; 3] = [
        |text| text.to_owned(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("  ", "\t"),
    ];
    for variant in variants {
        let mut bench = typing(&[("level.json", &variant(LEVEL))]);
        bench.fill("bloom", "0.25");
        let lamp = bench.select("lamp");
        bench.fill("position", "[0, 4.5, 3]");
        bench.fill("intensity", "7");
        bench.click("shadows");
        let cube = bench.select("box");
        bench.fill("speed", "8");
        bench.fill("color", "#ff0000");
        bench.click("hidden");
        // What the game changes is not the user's to save.
        bench.app.world.get::<&mut Runner>(cube).unwrap().lives = 1;
        bench.ctrl(Key::S);

        assert_eq!(bench.studio.text("level.json"), variant(&edited));
        assert!(bench.shows("Saved level.json.") && bench.shows("Save"));
        assert_eq!(bench.studio.names(), ["level.json", "scene.json"]);
        assert_eq!(*bench.app.world.get::<&Runner>(cube).unwrap(), Runner { speed: 8.0, lives: 1 });
        assert_eq!(
            (bench.get::<PointLight>(lamp).intensity, bench.app.environment.bloom),
            (7.0, 0.25)
        );
        assert_eq!(bench.get::<Material>(cube).color().to_hex(), 0xff0000);
    }
}

#[test]
fn a_prefab_is_placed_copied_and_tuned_and_each_change_goes_to_its_own_file() {
    let mut bench = typing(&[("hall.json", HALL), ("torch.json", TORCH)]);
    bench.click("Place in view");
    assert!(bench.shows("In hall.json"));
    bench.select("torch");
    bench.ctrl(Key::D);
    bench.fill("position", "[5, 0, 0]");
    bench.select("light");
    bench.fill("intensity", "9");
    bench.click("Save *");

    let added = r#"[2, 0, 0] },
    { "scene": "torch.json", "position": [0, 0, 1] },
    { "scene": "torch.json", "position": [5, 0, 0] }"#;
    assert_eq!(bench.studio.text("hall.json"), HALL.replace("[2, 0, 0] }", added));
    assert_eq!(bench.studio.text("torch.json"), TORCH.replace('4', "9"));
    let mut lights = bench.app.world.query::<(Entity, &PointLight)>();
    let mut found = Vec::from_iter(lights.iter().map(|(entity, light)| {
        (bench.app.world_transform(entity).unwrap().translation.x as i32, light.intensity as i32)
    }));
    found.sort();
    assert_eq!(found, [(0, 9), (1, 9), (2, 9), (5, 9)]);
}

#[test]
fn copies_and_deletions_keep_every_reference_and_strict_json_stays_strict() {
    let level = r#"{"version": 1, "entities": [
 {"name": "first"},
 {"parent": 0, "mesh": "cube"},
 {"name": "arm"},
 {"name": "hand", "parent": 2},
 {"parent": "hand", "mesh": "cube"},
 {"name": "last"}
]}"#;
    let mut bench = typing(&[("level.json", level)]);
    for name in ["first", "last"] {
        bench.select(name);
        bench.click("Delete");
    }
    bench.ctrl(Key::S);
    assert_eq!(bench.studio.json("level.json")["entities"][1]["parent"], 0);
    bench.select("arm");
    bench.click("Duplicate");
    bench.ctrl(Key::S);
    let expected = r#"{"version": 1, "entities": [
 {"name": "arm"},
 {"name": "hand", "parent": 0},
 {"parent": "hand", "mesh": "cube"},
 {"name": "arm 2", "position": [0, 0, 0]},
 {"name": "hand 4", "parent": 3},
 {"parent": 4, "mesh": "cube"}
]}"#;
    assert_eq!(bench.studio.text("level.json"), expected);
    assert_eq!((bench.count::<Transform>(), bench.count::<Parent>()), (6, 4));
}

#[test]
fn a_part_of_a_model_gets_an_entry_of_its_own() {
    let level = r#"{"version": 1, "entities": [{"model": "hut.obj"}]}"#;
    let hut = "o roof\nv 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n";
    let mut bench = typing(&[("level.json", level), ("hut.obj", hut)]);
    let roof = bench.select("roof");
    bench.click("Delete");
    assert!(bench.shows("this is a part of a model: hide it, or select the model"));
    bench.fill("scale", "[1, 2, 1]");
    bench.ctrl(Key::S);
    let entry = r#"}, { "parent": 0, "part": "roof", "scale": [1, 2, 1] }]"#;
    assert_eq!(bench.studio.text("level.json"), level.replace("}]", entry));
    assert_eq!(bench.get::<Transform>(roof).scale.y, 2.0);
}

#[test]
fn edits_find_their_entries_after_the_file_is_edited_or_the_level_is_unloaded() {
    let moved = LEVEL.replace("\"entities\": [\n", "\"entities\": [\n    { \"name\": \"new\" },\n");
    let mut bench = typing(&[("level.json", LEVEL)]);
    bench.select("lamp");
    bench.fill("intensity", "7");
    bench.studio.write("level.json", &moved);
    bench.ctrl(Key::S);
    assert_eq!(bench.studio.text("level.json"), moved.replace("16", "7"));

    bench.fill("intensity", "8");
    bench.click("Duplicate");
    bench.app.unload_scene(bench.studio.path("level.json"));
    assert_eq!(bench.count::<Transform>(), 0, "the copy goes with its level");
    bench.ctrl(Key::S);
    assert_eq!(bench.studio.text("level.json").matches("\"intensity\": 8").count(), 2);
}

#[test]
fn what_cannot_be_saved_changes_no_file_and_stays_to_be_undone() {
    let level = r#"{"version": 1, "entities": [{"name": "arm"}, {"parent": "arm"}]}"#;
    let mut bench = typing(&[("level.json", level)]);
    let arm = bench.select("arm");
    bench.fill("name", "leg");
    bench.ctrl(Key::S);
    assert!(bench.shows("Save *") && bench.get::<Name>(arm).0 == "leg");
    bench.ctrl(Key::Z);

    bench.app.world.spawn((Name("coded".into()), Transform::IDENTITY));
    bench.select("coded");
    bench.click("hidden");
    bench.ctrl(Key::S);
    assert!(bench.shows("Saved nothing. Edits that no file has a place for: 1."));
    assert_eq!((bench.studio.text("level.json").as_str(), bench.count::<Hidden>()), (level, 1));
}
