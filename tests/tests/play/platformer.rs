//! The example game, played from start to finish.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/platformer.rs"]
mod example;

use cubelet::prelude::*;
use example::{Ferry, Game, ISLANDS, START, platformer};

use crate::{STEP, assert_near, options, position};

/// Runs to `goal` with the pad, and jumps where the ground ends.
fn travel(app: &mut App<Game>, player: Entity, goal: impl Fn(&App<Game>) -> Vec3) {
    for _ in 0..600 {
        let (here, on_ground) = (position(app, player), app.state.ground.is_some());
        let way = (goal(app) - here).with_y(0.0);
        let arrived = way.length() < 0.2 && on_ground;
        let push = if arrived { Vec3::ZERO } else { (way * 5.0).clamp_length_max(1.0) };
        app.input.set(PadAxis::LeftX, push.x);
        app.input.set(PadAxis::LeftY, -push.z);
        if arrived {
            return;
        }
        let below = Ray::new(here + push * 0.2, Vec3::NEG_Y).with_range(1.0);
        if on_ground && app.cast_ray_among::<&Collider>(below).is_none() {
            app.input.tap(PadButton::South);
        }
        app.step(STEP).unwrap();
    }
    panic!("never reached {}", goal(app));
}

fn ferry(app: &App<Game>) -> Vec3 {
    app.world.query::<(&Transform, &Ferry)>().iter().next().unwrap().0.position
}

fn wait_until(app: &mut App<Game>, done: impl Fn(&App<Game>) -> bool) {
    let happened = (0..900).any(|_| app.step(STEP).map(|()| done(app)).unwrap());
    assert!(happened);
}

#[test]
fn the_platformer_can_be_won_and_restarted_with_a_pad() {
    let (mut app, player) = platformer(options(16, 9, 2)).unwrap();
    for (index, (top, _)) in ISLANDS.into_iter().enumerate() {
        if index == 4 {
            wait_until(&mut app, |app| ferry(app).x < 0.0);
            wait_until(&mut app, |app| ferry(app).x > 3.0);
            travel(&mut app, player, ferry);
            wait_until(&mut app, |app| position(app, player).x < -5.0);
        }
        travel(&mut app, player, |_| top);
        assert_eq!(app.state.coins, index + 1);
    }
    let time = app.state.seconds;
    app.step(0.1).unwrap();
    assert_eq!(app.state.seconds, time);

    app.input.tap(PadButton::Start);
    app.step(STEP).unwrap();
    assert_eq!((app.state.coins, position(&app, player)), (0, START));
    travel(&mut app, player, |_| ISLANDS[0].0);
    assert_eq!(app.state.coins, 1);
}

#[test]
fn a_fall_leads_back_to_the_start() {
    let (mut app, player) = platformer(options(16, 9, 2)).unwrap();
    app.input.press(Key::S);
    wait_until(&mut app, |app| position(app, player).y < -5.0);
    app.input.release(Key::S);
    wait_until(&mut app, |app| app.state.ground.is_some());
    assert_near(position(&app, player), START.with_y(0.5), 0.01);
}
