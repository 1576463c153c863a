//! `--skip`, which runs frames without drawing them.

use cubelet::prelude::*;
use cubelet_tests::{Script, Studio, succeed};

/// Its state is every frame's length, whether Space was held in it, and a random number.
fn play(options: Options) -> Result<App<Vec<(f32, bool, u64)>>> {
    let mut app = App::with_options(Vec::new(), options)?;
    app.world.spawn((Transform::at(0.0, 1.0, 3.0).looking_at(Vec3::ZERO), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Mesh::cube(), Spin::about(Vec3::Y, 1.0)));
    app.add_system(Stage::Update, |ctx| {
        ctx.state.push((ctx.time.delta(), ctx.input.held(Key::Space), ctx.random.bits()));
        if ctx.input.pressed(Key::Escape) {
            ctx.quit();
        }
    });
    app.run()?;
    Ok(app)
}

#[test]
fn skipped_frames_come_before_those_that_are_counted_and_change_nothing() -> Result {
    let mut options = Options::default();
    (options.headless, options.size, options.frames) = (true, (32, 24), Some(50));
    let drawn = play(options.clone())?;
    (options.skip, options.frames) = (47, Some(3));
    let skipped = play(options.clone())?;
    assert_eq!(skipped.state, drawn.state);
    assert_eq!(skipped.frame().pixels(), drawn.frame().pixels());

    (options.skip, options.frames) = (50, Some(0));
    let still = play(options)?;
    assert_eq!(still.time.elapsed(), drawn.time.elapsed());
    assert_eq!(still.frame().pixels(), drawn.frame().pixels());
    Ok(())
}

#[test]
fn a_replay_ends_alike_however_much_of_it_is_skipped() -> Result {
    for last_key in [Key::A, Key::Escape] {
        let (studio, mut script) = (Studio::default(), Script::default());
        script.wait(0.5).send(&[InputEvent::Key(Key::Space, true)]).wait(0.5);
        script.send(&[InputEvent::Key(last_key, true)]).wait(0.5);
        let mut options = script.options(&studio);
        let drawn = play(options.clone())?;
        for skip in [1, drawn.time.frame() - 1, drawn.time.frame(), u64::MAX] {
            options.skip = skip;
            let skipped = play(options.clone())?;
            assert_eq!(skipped.state, drawn.state, "{skip}");
            assert_eq!(skipped.frame().pixels(), drawn.frame().pixels(), "{skip}");
        }
    }
    Ok(())
}

#[test]
fn skipped_frames_are_recorded_and_left_out_of_the_statistics() {
    let studio = Studio::default();
    let flags = "--cubes 50 --headless --size 64x48 --skip 40 --frames 2";
    succeed(&mut studio.game(&format!("{flags} --stats s.json --record r --screenshot a.png")));
    succeed(&mut studio.game("--headless --replay r --screenshot b.png"));
    assert_eq!(studio.json("s.json")["frame_ms"].as_array().unwrap().len(), 2);
    assert_eq!(studio.text("r").lines().count(), 1 + 42);
    assert_eq!(studio.picture("a.png"), studio.picture("b.png"));
}
