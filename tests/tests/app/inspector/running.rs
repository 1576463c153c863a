//! What the game sees of the inspector: its input, its time, its camera and its tweaks.

use cubelet::prelude::*;
use cubelet_tests::{Studio, root};

use super::{Bench, LEVEL, Runner};
use crate::FRAME;

#[test]
fn the_game_gets_the_devices_only_while_it_is_closed_or_set_to_play() {
    let mut bench = Bench::new();
    let space = |down| [InputEvent::Key(Key::Space, down)];
    bench.send(&space(true));
    assert!(!bench.app.input.held(Key::Space));
    bench.send(&space(false));
    bench.tap(&[Key::F12]);
    bench.send(&space(true));
    assert!(bench.app.input.held(Key::Space) && !bench.shows("Pause"));
    bench.tap(&[Key::F12]);
    assert!(!bench.app.input.held(Key::Space), "opening it lets go");

    bench.click("Play");
    bench.send(&space(true));
    assert!(bench.app.input.held(Key::Space));
    let on_panel = bench.locate("Snap");
    let press = InputEvent::MouseButton(MouseButton::Left, true);
    bench.send(&[InputEvent::Cursor(on_panel.x, on_panel.y), press]);
    assert!(!bench.app.input.held(MouseButton::Left));
}

#[test]
fn closed_it_changes_no_pixel() {
    let mut bench = Bench::new();
    bench.select("box");
    bench.click("Lights");
    bench.tap(&[Key::W, Key::F12]);
    bench.app.step(FRAME).unwrap();
    let mut plain = App::new();
    plain.register_component::<Runner>("runner").unwrap();
    plain.load_scene(bench.studio.path("level.json")).unwrap();
    plain.step(FRAME).unwrap();
    assert!(plain.inspector().is_none() && plain.frame() == bench.app.frame());
}

#[test]
fn pause_stops_every_system_and_step_runs_one_frame() {
    let mut bench = Bench::new();
    bench.tap(&[Key::P]);
    let frame = bench.app.time.frame();
    bench.select("box");
    assert_eq!(bench.app.time.frame(), frame);
    bench.click("Step");
    bench.tap(&[Key::N]);
    assert_eq!(bench.app.time.frame(), frame + 2);
    bench.click("Pause");
    assert!(bench.app.time.frame() > frame + 2);
}

#[test]
fn the_free_camera_moves_the_picture_and_nothing_in_the_world() {
    let mut bench = Bench::new();
    let eye = bench.app.find("eye").unwrap();
    let is_cube_in_middle = |bench: &mut Bench| {
        bench.app.step(FRAME).unwrap();
        bench.app.frame().pixel(640, 360) != 0
    };
    assert!(is_cube_in_middle(&mut bench));
    bench.send(&[InputEvent::Key(Key::D, true)]);
    bench.app.step(0.2).unwrap();
    bench.send(&[InputEvent::Key(Key::D, false)]);
    assert!(!is_cube_in_middle(&mut bench));
    assert_eq!(
        (bench.get::<Transform>(eye), bench.app.world.len()),
        (Transform::at(0.0, 0.0, 6.0), 3)
    );
    bench.click("Fly");
    assert!(is_cube_in_middle(&mut bench));
}

#[test]
fn a_tweak_is_its_default_until_its_slider_moves() {
    let mut bench = Bench::new();
    assert_eq!(bench.app.tweak("jump speed", 6.0), 6.0);
    bench.send(&[]);
    let row = bench.locate("jump speed");
    bench.drag(row + vec2(20.0, 0.0), row + vec2(300.0, 0.0));
    assert_eq!((bench.app.tweak("jump speed", 6.0), bench.app.tweak("other", 2.0)), (10.0, 2.0));
}

#[test]
fn a_system_that_fails_after_an_edit_pauses_the_game_and_otherwise_ends_it() {
    let mut bench = Bench::new();
    let cube = bench.select("box");
    bench.app.add_system(Stage::Update, move |ctx| -> Result {
        Ok(ctx.world.get::<&Transform>(cube).map(drop)?)
    });
    bench.click("Delete");
    let frame = bench.app.time.frame();
    bench.click("Undo");
    assert_eq!(bench.app.time.frame(), frame);
    bench.click("Pause");
    bench.app.world.despawn(cube).unwrap();
    assert!(bench.app.step(FRAME).is_err());
}

#[test]
fn a_recording_with_tweaks_and_edits_replays_them_without_the_inspector() {
    let studio = Studio::default();
    let options = Options::replaying(root().join("tests/fixtures/recording-v1-edits.replay"));
    let mut app = App::with_options(Vec::new(), options.unwrap()).unwrap();
    app.register_component::<Runner>("runner").unwrap();
    app.load_scene(studio.write("level.json", LEVEL)).unwrap();
    app.add_system(Stage::Update, |ctx| {
        let cubes = ctx.world.query::<&Mesh>().iter().len();
        let lamps = Vec::from_iter(ctx.world.query::<&PointLight>().iter().map(|it| it.intensity));
        ctx.state.push((ctx.tweak("jump speed", 6.0), cubes, lamps));
    });
    app.run().unwrap();
    let expected =
        [(6.0, 1, vec![16.0]), (7.5, 2, vec![3.0]), (7.5, 1, vec![]), (7.5, 2, vec![3.0])];
    assert_eq!(app.state, expected);
}

#[test]
fn the_inspector_is_under_1200_lines() {
    let files = std::fs::read_dir(root().join("engine/src/app/inspector")).unwrap();
    let lines =
        files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap().lines().count());
    assert!(lines.sum::<usize>() < 1200);
}
