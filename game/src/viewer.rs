//! Showing a scene or a model, which the engine loads and reloads.

use cubelet::Result;
use cubelet::prelude::*;

pub fn app(options: Options) -> Result<App> {
    let mut app = App::with_options((), options)?;
    app.add_system(Stage::Input, steer);
    Ok(app)
}

/// This looks every frame, because a reloaded scene brings a new camera.
fn steer(ctx: &mut Context) {
    if let Some(eye) = ctx.camera()
        && !ctx.world.satisfies::<&FlyControl>(eye)
    {
        ctx.commands.insert_one(eye, FlyControl::default());
    }
    if ctx.input.pressed("pause") {
        ctx.time.paused ^= true;
        ctx.input.capture_cursor(!ctx.time.paused);
    }
}
