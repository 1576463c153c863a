//! Selecting, the fields, the handles, and undoing.

use cubelet::prelude::*;

use super::{Bench, Runner};
use crate::FRAME;

const CENTER: Vec2 = vec2(640.0, 360.0);

#[test]
fn clicks_select_what_is_under_the_cursor_and_then_what_is_above_that() {
    let mut bench = Bench::new();
    let cube = bench.app.find("box").unwrap();
    let shelf = bench.app.world.spawn((Name("shelf".into()), Transform::IDENTITY));
    bench.app.world.insert_one(cube, Parent(shelf)).unwrap();
    let beside_handles = CENTER + vec2(-20.0, 20.0);
    bench.drag(beside_handles, beside_handles);
    assert_eq!(bench.selection(), Some(cube));
    assert!(bench.shows("\"box\" is seen") && bench.shows("In level.json"));
    assert!(bench.shows(&format!("   box #{}", cube.id())), "the tree opens down to it");
    bench.drag(beside_handles, beside_handles);
    assert!(bench.selection() == Some(shelf) && bench.shows("It is in no file."));
    bench.drag(vec2(400.0, 100.0), vec2(400.0, 100.0));
    assert_eq!(bench.selection(), None);
}

#[test]
fn the_tree_opens_and_closes_and_a_search_finds_one_of_many() {
    let mut bench = Bench::new();
    let crowd = bench.app.world.spawn((Name("crowd".into()),));
    let person = |number| (Name(format!("person {number}")), Parent(crowd));
    let people = Vec::from_iter(bench.app.world.spawn_batch((0..20_000).map(person)));
    bench.app.step(1.0).unwrap();
    let first = format!("   person 0 #{}", people[0].id());
    bench.click(&format!("+ crowd #{}", crowd.id()));
    assert!(bench.shows(&first));
    bench.click(&format!("- crowd #{}", crowd.id()));
    assert!(!bench.shows(&first));
    assert_eq!(bench.select("PERSON 19876"), people[19_876]);
}

#[test]
fn built_in_and_registered_components_and_the_environment_are_edited_and_undone() {
    let mut bench = Bench::new();
    bench.click("Type numbers");
    bench.fill("exposure", "2.5");
    bench.press_for_component("Add fog");
    let lamp = bench.select("lamp");
    bench.fill("intensity", "7");
    bench.click("shadows");
    let cube = bench.select("box");
    bench.fill("lives", "9");
    bench.fill("color", "#ff0000");
    let state = |bench: &Bench| {
        let light = bench.get::<PointLight>(lamp);
        let environment = &bench.app.environment;
        (
            (environment.exposure, environment.fog.is_some()),
            (light.intensity, light.shadows),
            bench.app.world.get::<&Runner>(cube).unwrap().lives,
            bench.get::<Material>(cube).color().to_hex(),
        )
    };
    assert_eq!(state(&bench), ((2.5, true), (7.0, true), 9, 0xff0000));
    (0..6).for_each(|_| bench.ctrl(Key::Z));
    assert_eq!(state(&bench), ((1.0, false), (16.0, false), 3, 0x808080));
    bench.click("Undo");
    assert!(bench.shows("there is nothing to undo"));
}

#[test]
fn a_value_that_a_file_could_not_have_is_refused_with_its_reason() {
    let mut bench = Bench::new();
    bench.click("Type numbers");
    let eye = bench.select("eye");
    bench.fill("near", "-1");
    assert!(bench.shows("camera: `near` must be above 0"));
    assert!(bench.get::<Camera>(eye).near > 0.0);
}

#[test]
fn every_component_on_offer_can_be_added_and_removed() {
    let names = "spin tint tween camera viewport fly_control orbit_control layers tree_tint billboard \
        emitter sun point_light spot_light collider character runner";
    let mut bench = Bench::with(&[("a.json", r#"{"version": 1, "entities": [{"name": "it"}]}"#)]);
    bench.click("Type numbers");
    bench.click("Pause");
    let entity = bench.select("it");
    for name in names.split_whitespace() {
        bench.press_for_component(&format!("Add {name}"));
        assert_eq!(bench.app.world.entity(entity).unwrap().len(), 3, "{name}");
        bench.click(&format!("Remove {name}"));
        assert_eq!(bench.app.world.entity(entity).unwrap().len(), 2, "{name}");
    }
}

#[test]
fn a_slider_is_dragged_and_the_whole_drag_is_one_undo() {
    let mut bench = Bench::new();
    let lamp = bench.select("lamp");
    let row = bench.locate("intensity");
    bench.drag(row + vec2(20.0, 0.0), row + vec2(300.0, 0.0));
    assert_eq!(bench.get::<PointLight>(lamp).intensity, 50.0);
    bench.click("Undo");
    assert_eq!(bench.get::<PointLight>(lamp).intensity, 16.0);
}

#[test]
fn handles_move_turn_and_scale_with_snapping_also_below_a_parent() {
    let mut bench = Bench::new();
    let cube = bench.select("box");
    let parent = bench.app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(2.0)),));
    bench.app.world.insert_one(cube, Parent(parent)).unwrap();
    let unit = bench.app.pixel_of(Vec3::X).unwrap().x - CENTER.x;
    let tip = CENTER + vec2(70.0, 0.0);

    bench.drag(tip, tip + vec2(1.1 * unit, 30.0));
    assert_eq!(bench.get::<Transform>(cube).position, vec3(0.55, 0.0, 0.0));
    bench.ctrl(Key::Z);
    bench.click("Snap");
    bench.drag(tip, tip + vec2(1.1 * unit, 0.0));
    assert_eq!(bench.get::<Transform>(cube).position, vec3(0.5, 0.0, 0.0));
    bench.ctrl(Key::Z);

    bench.tap(&[Key::Digit3]);
    bench.drag(CENTER - vec2(0.0, 50.0), CENTER - vec2(0.0, 101.0));
    assert_eq!(bench.get::<Transform>(cube).scale, vec3(1.0, 2.0, 1.0));
    bench.tap(&[Key::Digit2]);
    bench.drag(CENTER + vec2(57.0, -57.0), CENTER + vec2(-55.0, -59.0));
    let turned = bench.get::<Transform>(cube).rotation * Vec3::X;
    assert!(turned.abs_diff_eq(Vec3::Y, 1e-5), "{turned}");
}

#[test]
fn a_deleted_tree_comes_back_with_its_handles_and_with_components_that_nobody_registered() {
    let mut bench = Bench::new();
    let cube = bench.select("box");
    let child = bench.app.world.spawn((Parent(cube), Transform::IDENTITY, Mesh::cube(), 7u8));
    bench.click("Duplicate");
    let copy = bench.selection().unwrap();
    assert_eq!((bench.get::<Name>(copy).0, bench.count::<Mesh>()), ("box 2".into(), 4));
    assert_eq!(*bench.app.world.get::<&Runner>(copy).unwrap(), Runner { speed: 5.5, lives: 3 });
    bench.ctrl(Key::Z);

    bench.select("box");
    bench.tap(&[Key::Delete]);
    assert_eq!((bench.count::<Mesh>(), bench.selection()), (0, None));
    bench.app.save_scene(bench.studio.path("all.json")).unwrap();
    assert_eq!(bench.studio.json("all.json")["entities"].as_array().unwrap().len(), 2);
    bench.app.world.spawn((Transform::IDENTITY,));
    bench.ctrl(Key::Z);
    assert_eq!((bench.get::<u8>(child), bench.get::<Parent>(child)), (7, Parent(cube)));
    assert_eq!(bench.app.find("box").unwrap(), cube);
}

#[test]
fn a_pad_alone_selects_edits_and_closes() {
    use PadButton::*;
    let mut bench = Bench::new();
    let tap = |bench: &mut Bench, button| {
        bench.send(&[true, false].map(|down| InputEvent::PadButton(0, button, down)));
    };
    for button in [Select, Select, DpadDown, DpadDown, DpadDown, South, Select] {
        tap(&mut bench, button);
    }
    let lamp = bench.app.find("lamp").unwrap();
    assert_eq!(bench.selection(), Some(lamp));
    for _ in 0..30 {
        if bench.app.inspector().unwrap().ui().focused() != Some("intensity") {
            tap(&mut bench, DpadDown);
        }
    }
    tap(&mut bench, DpadRight);
    assert_eq!(bench.get::<PointLight>(lamp).intensity, 16.1);
    bench.send(&[LeftThumb, RightThumb].map(|stick| InputEvent::PadButton(0, stick, true)));
    assert!(!bench.app.inspector().unwrap().is_open());
}

#[test]
fn colliders_lights_and_bones_are_drawn_when_they_are_asked_for() {
    let mut bench = Bench::new();
    let knight = Model::load(cubelet_tests::root().join("assets/dungeon/knight.glb")).unwrap();
    let root = bench.app.world.spawn((Transform::at(1.5, 0.0, 0.0), Collider::capsule(0.5, 2.0)));
    knight.spawn(&mut bench.app.world, root).unwrap();
    bench.app.world.spawn((Transform::at(-1.5, 0.0, 0.0), PointLight::default()));
    for (switch, color) in [("Colliders", 0x60ff90), ("Lights", 0xffff60), ("Bones", 0xffe080)] {
        let has_color = |bench: &mut Bench| {
            bench.app.step(FRAME).unwrap();
            bench.app.frame().pixels().contains(&color)
        };
        assert!(!has_color(&mut bench), "{switch}");
        bench.click(switch);
        assert!(has_color(&mut bench), "{switch}");
    }
}
