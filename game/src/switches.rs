//! What the player turns on and off: the pause, the statistics, the views and the cullings.

use cubelet::prelude::*;

pub fn pause<S>(ctx: &mut Context<S>) {
    ctx.time.paused ^= ctx.input.pressed("pause");
    ctx.input.capture_cursor(!ctx.time.paused);
}

pub fn switch<S>(ctx: &mut Context<S>) {
    ctx.show_statistics ^= ctx.input.pressed("statistics");
    let Context { input, settings, .. } = ctx;
    if input.pressed("view") {
        settings.view = match settings.view {
            ViewMode::Shaded => ViewMode::Wireframe,
            ViewMode::Wireframe => ViewMode::Depth,
            _ => ViewMode::Shaded,
        };
    }
    settings.backface_culling ^= input.pressed("backface_culling");
    settings.frustum_culling ^= input.pressed("frustum_culling");
    settings.occlusion_culling ^= input.pressed("occlusion_culling");
    settings.freeze_culling ^= input.pressed("freeze_culling");
}
