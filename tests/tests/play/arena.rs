//! The example of a duel in split screen, played from recordings.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/arena.rs"]
mod example;

use cubelet::PadButton::{DpadDown, DpadLeft, DpadUp, East, South, Start};
use cubelet::prelude::*;
use cubelet_tests::{Script, Studio};
use example::{Game, Screen, arena};

use crate::position;

fn replay(script: &Script, threads: usize) -> App<Game> {
    let studio = Studio::default();
    let mut options = script.options(&studio);
    options.threads = Some(threads);
    let mut app = arena(options).unwrap();
    app.run().unwrap();
    app
}

fn standings(app: &App<Game>) -> [(u32, u32); 2] {
    app.state.players.each_ref().map(|player| (player.health, player.score))
}

#[test]
fn two_players_trade_knockouts_until_one_wins() {
    let mut script = Script::default();
    script.wait(0.1).tap(1, &[DpadDown, DpadLeft, DpadUp, South]).wait(0.2);
    script.push(0, PadAxis::LeftY, 1.0, 1.0).push(0, PadAxis::RightTrigger, 1.0, 0.1);
    assert!(replay(&script, 1).audio.heard().iter().any(|sample| sample[0] != 0));
    script.wait(0.5);
    let hit = replay(&script, 1);
    assert_eq!((hit.state.screen, standings(&hit)), (Screen::Playing, [(3, 0), (2, 0)]));
    let [first, second] = hit.state.players.each_ref().map(|player| position(&hit, player.body).z);
    assert!((first - 3.0).abs() < 0.3 && second == -9.0, "{first}, {second}");

    script.push(1, PadAxis::RightTrigger, 1.0, 0.9).tap(0, &[Start]).wait(2.0);
    assert_eq!(replay(&script, 1).state.screen, Screen::Paused);
    script.tap(0, &[East]).wait(2.5);
    assert_eq!(standings(&replay(&script, 1)), [(3, 0), (2, 1)]);

    script.push(1, PadAxis::RightTrigger, 1.0, 0.9).wait(1.0);
    let won = replay(&script, 1);
    assert_eq!((won.state.screen, standings(&won)), (Screen::Won(1), [(0, 0), (2, 2)]));
    assert!(replay(&script, 3).frame() == won.frame());
    assert_eq!(replay(script.tap(0, &[South]), 1).state.screen, Screen::Won(1));
    assert_eq!(standings(&replay(script.tap(0, &[Start, South]), 1)), [(3, 0); 2]);
}

/// A match that has just begun, with this many pads.
fn started(pads: u8) -> App<Game> {
    let mut app = arena(crate::options(32, 18, 1)).unwrap();
    (0..pads).for_each(|pad| app.input.send(InputEvent::PadPlugged(pad, true)));
    wait(&mut app, 0.1);
    tap(&mut app, &[Key::Enter]);
    assert_eq!(app.state.screen, Screen::Playing);
    app
}

fn wait(app: &mut App<Game>, seconds: f32) {
    (0..(seconds / 0.05).round() as u32).for_each(|_| app.step(0.05).unwrap());
}

fn tap(app: &mut App<Game>, keys: &[Key]) {
    for &key in keys {
        app.input.tap(key);
        wait(app, 0.1);
    }
}

fn hold(app: &mut App<Game>, controls: &[Control], seconds: f32) {
    controls.iter().for_each(|&control| app.input.press(control));
    wait(app, seconds);
    controls.iter().for_each(|&control| app.input.release(control));
}

/// Whether each robot has left its start, and whether its camera has turned.
fn moved_and_turned(app: &App<Game>) -> [[bool; 2]; 2] {
    app.state.players.each_ref().map(|player| {
        let has_moved = (position(app, player.body).z.abs() - 9.0).abs() > 0.01;
        let ahead = app.camera_relative(player.camera, Vec2::Y);
        [has_moved, ahead.x.abs() > 0.01]
    })
}

#[test]
fn each_device_steers_one_robot() {
    let sticks = |pad| [PadAxis::LeftY.on_pad(pad), PadAxis::RightX.on_pad(pad)];
    for (pads, controls, steered) in [
        (0, [Key::W.into(), Key::E.into()], 0),
        (0, [Key::I.into(), Key::O.into()], 1),
        (1, [Key::W.into(), MouseAxis::X * 90.0], 0),
        (1, sticks(0), 1),
        (2, sticks(0), 0),
        (2, sticks(1), 1),
    ] {
        let mut app = started(pads);
        hold(&mut app, &controls, 0.3);
        let expected = [0, 1].map(|number| [number == steered; 2]);
        assert_eq!(moved_and_turned(&app), expected, "{controls:?} with {pads} pads");
    }
}

#[test]
fn losing_a_pad_pauses() {
    let mut app = started(2);
    app.input.send(InputEvent::PadPlugged(1, false));
    wait(&mut app, 0.1);
    assert_eq!(app.state.screen, Screen::Paused);
}

#[test]
fn a_robot_that_is_higher_than_the_wall_stays_inside() {
    let mut app = started(0);
    let body = app.state.players[0].body;
    crate::teleport(&mut app, body, vec3(11.5, 4.0, 0.0));
    hold(&mut app, &[Key::D.into()], 1.5);
    crate::assert_near(position(&app, body), vec3(11.9, 0.0, 0.0), 0.1);
}

#[test]
fn a_new_match_has_no_shots_and_no_facing_of_the_last() {
    let mut app = started(0);
    let entities = app.world.len();
    hold(&mut app, &[Key::H.into(), Key::E.into()], 0.2);
    assert!(app.world.len() > entities);
    tap(&mut app, &[Key::Escape, Key::ArrowDown, Key::Enter]);
    assert_eq!((app.state.screen, app.world.len()), (Screen::Playing, entities));
    wait(&mut app, 1.0);
    assert_eq!((standings(&app), moved_and_turned(&app)), ([(3, 0); 2], [[false; 2]; 2]));
}

#[test]
fn two_last_knockouts_at_once_are_a_draw_that_stays_up() {
    let mut app = started(0);
    app.state.goal = 1.0;
    hold(&mut app, &[Key::F.into(), Key::H.into()], 2.5);
    tap(&mut app, &[Key::Space, Key::Enter]);
    assert_eq!((app.state.screen, standings(&app)), (Screen::Draw, [(0, 1); 2]));
}
