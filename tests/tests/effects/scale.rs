//! The render scale.

use cubelet_tests::{Studio, stderr, succeed};

use crate::*;

fn scene(size: (u32, u32)) -> App {
    let (mut app, dice) = (empty(size), &mut Dice::new(4));
    furnish(&mut app, dice);
    app.world.spawn((outside(dice), Camera::default()));
    app
}

#[test]
fn the_world_is_drawn_smaller_and_scaled_up_and_the_hud_stays_sharp() {
    let (small, mut app) = (picture(&mut scene((75, 41))), scene((150, 82)));
    (app.render_scale.scale, app.render_scale.smooth) = (0.5, false);
    let crisp = picture(&mut app);
    app.render_scale.smooth = true;
    app.hud.rect(Vec2::ZERO, Vec2::ONE, RED);
    let smooth = picture(&mut app);
    assert_eq!(smooth.pixel(0, 0), 0xff0000);
    for (x, y) in (0..82).flat_map(|y| (0..150).map(move |x| (x, y))).skip(1) {
        assert_eq!(crisp.pixel(x, y), small.pixel(x / 2, y / 2));
        let taps = |at: u32, last: u32| {
            [(at / 2, 3), ((at / 2 + at % 2 * 2).saturating_sub(1).min(last), 1)]
        };
        let mean = [0, 1, 2, 3].map(|k| {
            let taps =
                taps(x, 74).into_iter().flat_map(|across| taps(y, 40).map(|down| (across, down)));
            let sum: u32 = taps
                .map(|((x, a), (y, b))| u32::from(small.pixel(x, y).to_be_bytes()[k]) * a * b)
                .sum();
            ((sum + 8) / 16) as u8
        });
        assert!(difference(smooth.pixel(x, y), u32::from_be_bytes(mean)) <= 1, "({x}, {y})");
    }
}

#[test]
fn any_scale_draws_alike_everywhere() {
    for scale in [0.0, 0.37, 0.99, -1.0, 5.0, f32::NAN] {
        assert_same_everywhere(|app| {
            let (world, environment) =
                (&mut scene((1, 1)).world, scene((1, 1)).environment.clone());
            (app.world, app.environment) = (std::mem::take(world), environment);
            app.render_scale.scale = scale;
        });
    }
}

#[test]
fn a_recording_keeps_the_scales_that_followed_a_frame_rate() {
    let studio = Studio::default();
    let flags = "--scene scene.json --headless --size 64x36 --frames 3 --crisp --render-scale 0.5";
    succeed(
        &mut studio.game(&format!("{flags} --target-rate 60 --record a.replay --screenshot a.png")),
    );
    let recording = studio.text("a.replay");
    assert_eq!(recording.matches(r#""render_scale":0.5}"#).count(), 3);
    studio
        .write("b.replay", recording.replace(r#""render_scale":0.5}"#, r#""render_scale":0.25}"#));
    succeed(&mut studio.game("--headless --replay a.replay --screenshot again.png"));
    succeed(&mut studio.game("--headless --replay b.replay --screenshot b.png"));
    succeed(&mut studio.game(&format!("{flags} --render-scale 0.25 --screenshot quarter.png")));
    let [a, again, b, quarter] =
        ["a.png", "again.png", "b.png", "quarter.png"].map(|it| studio.picture(it));
    assert!(a == again && a != b && b == quarter);
    assert!(stderr(&studio.game("--render-scale 50").output().unwrap()).contains("from 0.05 to 1"));
}

#[test]
fn a_recording_at_full_scale_is_replayed_at_full_scale() {
    let studio = Studio::default();
    succeed(&mut studio.game(
        "--scene scene.json --headless --size 64x36 --frames 2 --record run --screenshot a.png",
    ));
    succeed(
        &mut studio.game("--headless --replay run --render-scale 0.5 --crisp --screenshot b.png"),
    );
    assert!(studio.picture("a.png") == studio.picture("b.png"));
}
