//! The window's title, with the frame time and the counts.

use std::fmt::Write;

use cubelet::prelude::*;

/// A title that changed every frame could not be read.
const SECONDS_PER_TITLE: f32 = 0.25;

pub fn system<S>() -> impl FnMut(&mut Context<S>) {
    let mut wait = 0.0;
    move |ctx| {
        wait -= ctx.time.real_delta();
        if wait <= 0.0 {
            wait = SECONDS_PER_TITLE;
            write_title(ctx);
        }
    }
}

fn write_title<S>(ctx: &mut Context<S>) {
    let milliseconds = ctx.frame_time().as_secs_f64() * 1e3;
    let Counts { drawn, frustum_culled, occlusion_culled, .. } = ctx.counts();
    let title = &mut ctx.window.title;
    title.clear();
    // Writing to a string cannot fail.
    _ = write!(
        title,
        "Cubelet | {milliseconds:.1} ms | {} entities: {drawn} drawn, {frustum_culled} outside, \
         {occlusion_culled} hidden",
        ctx.world.len()
    );
    for (shown, note) in [
        (!ctx.settings.backface_culling, " | no back-face culling"),
        (!ctx.settings.frustum_culling, " | no frustum culling"),
        (!ctx.settings.occlusion_culling, " | no occlusion culling"),
        (ctx.settings.freeze_culling, " | culling frozen"),
    ] {
        if shown {
            title.push_str(note);
        }
    }
}
