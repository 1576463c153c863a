//! The example of a world of blocks, played from recordings.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/voxels.rs"]
mod example;

use cubelet::PadButton::{DpadDown, East, RightBumper, South, Start};
use cubelet::glam::ivec2;
use cubelet::prelude::*;
use cubelet_tests::{Script, Studio};
use example::{Block, Game, voxels};

use crate::position;

/// Plays in a new world.
fn replay(script: &Script, studio: &Studio, threads: usize) -> App<Game> {
    let _ = std::fs::remove_file(studio.path("world.json"));
    resume(script, studio, threads)
}

fn start(script: &Script, studio: &Studio, threads: usize) -> App<Game> {
    let mut options = script.options(studio);
    options.threads = Some(threads);
    options.flags.insert("world".into(), studio.path("world.json").display().to_string());
    voxels(options).unwrap()
}

fn resume(script: &Script, studio: &Studio, threads: usize) -> App<Game> {
    let mut app = start(script, studio, threads);
    app.run().unwrap();
    app
}

fn feet(app: &App<Game>) -> Vec3 {
    position(app, app.state.player)
}

fn block_underfoot(app: &App<Game>) -> Block {
    let cell = (feet(app) - Vec3::Y * 0.5).floor().as_ivec3();
    app.state.land.column(ivec2(cell.x, cell.z))[cell.y as usize]
}

fn brightness(app: &App<Game>) -> u32 {
    let pixels = app.frame().pixels();
    pixels.iter().map(|pixel| pixel >> 8 & 0xff).sum::<u32>() / pixels.len() as u32
}

#[test]
fn a_player_digs_down_builds_up_and_finds_it_all_in_the_next_run() {
    let (studio, mut script) = (Studio::default(), Script::default());
    let ground = feet(&replay(script.push(0, PadAxis::RightY, -1.0, 1.0), &studio, 1)).y;
    for _ in 0..3 {
        script.push(0, PadAxis::RightTrigger, 1.0, 0.1).wait(0.4);
    }
    // There is no room for a block where the player stands.
    let dug = replay(script.push(0, PadAxis::LeftTrigger, 1.0, 0.1), &studio, 1);
    assert!((feet(&dug).y - (ground - 3.0)).abs() < 0.01, "{} from {ground}", feet(&dug));

    script.tap(0, &[RightBumper; 4]).tap(0, &[South]).wait(0.15);
    script.push(0, PadAxis::LeftTrigger, 1.0, 0.1).wait(0.5);
    let built = replay(&script, &studio, 1);
    assert!((feet(&built).y - (ground - 2.0)).abs() < 0.01, "{} from {ground}", feet(&built));
    assert_eq!(block_underfoot(&built), Block::Lamp);
    assert_eq!(replay(&script, &studio, 3).frame(), built.frame());

    let loaded = resume(Script::default().wait(0.3), &studio, 1);
    assert!(feet(&loaded).abs_diff_eq(feet(&built), 0.01));
    assert_eq!(block_underfoot(&loaded), Block::Lamp);
    assert_eq!(loaded.world.query::<&PointLight>().iter().count(), 1);
}

#[test]
fn pausing_and_time_save_the_world_and_one_that_does_not_load_is_kept() {
    let studio = Studio::default();
    let damaged = "{\"seed\": 0,\n\"hour\": noon";
    studio.write("world.json", damaged);
    let mut app = start(Script::default().wait(0.1), &studio, 1);
    assert!(app.state.notice.contains("world.json: line 2"), "{}", app.state.notice);
    app.input.tap(Key::Escape);
    app.step(0.0).unwrap();
    assert_eq!(studio.json("world.json")["hour"], 9.0);
    assert!(studio.text("world.json.bak") == damaged && app.state.notice.is_empty());

    app.input.tap(Key::Escape);
    (0..130).for_each(|_| app.step(0.25).unwrap());
    assert!(studio.json("world.json")["hour"].as_f64() > Some(14.0));
}

#[test]
fn the_land_goes_on_wherever_the_player_walks_and_night_falls() {
    let (studio, mut script) = (Studio::default(), Script::default());
    let morning = replay(script.wait(0.1), &studio, 2);
    script.tap(0, &[Start, DpadDown]).tap(0, &[PadButton::DpadRight; 10]).tap(0, &[East]);
    let night = replay(script.push(0, PadAxis::LeftY, 1.0, 12.0).wait(0.5), &studio, 2);
    assert!(feet(&night).distance(feet(&morning)) > 48.0, "{}", feet(&night));
    assert_ne!(block_underfoot(&night), Block::Air);
    assert!(night.state.chunks.keys().any(|it| !morning.state.chunks.contains_key(it)));
    assert!(morning.state.chunks.keys().any(|it| !night.state.chunks.contains_key(it)));
    assert!(night.state.land.hour > 21.0 && brightness(&night) < brightness(&morning) / 2);
}
