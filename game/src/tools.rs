//! What works in both the game and the viewer: pausing, adding cubes, the
//! renderer's switches, the title.

use std::fmt::Write;

use cubelet::prelude::*;

use crate::field::Breakable;

/// A title that changed every frame could not be read.
const SECONDS_PER_TITLE: f32 = 0.25;

/// A cube that the player added, and the frame in which that was.
struct Added(u64);

pub fn add_systems<S: 'static>(app: &mut App<S>) {
    app.input.capture_cursor(true);
    app.add_system(Stage::Input, pause);
    app.add_system(Stage::Update, add_cube);
    app.add_system(Stage::Update, remove_cube);
    app.add_system(Stage::Update, switch);
    let mut wait = 0.0;
    app.add_system(Stage::Update, move |ctx| {
        wait -= ctx.time.real_delta();
        if wait <= 0.0 {
            wait = SECONDS_PER_TITLE;
            write_title(ctx);
        }
    });
}

fn pause<S>(ctx: &mut Context<S>) {
    ctx.time.paused ^= ctx.input.pressed("pause");
    ctx.input.capture_cursor(!ctx.time.paused);
}

fn add_cube<S>(ctx: &mut Context<S>) {
    if ctx.input.pressed("add_cube")
        && let Some(eye) = ctx.camera()
        && let Some(pose) = ctx.world_transform(eye)
        && let Ok(camera) = ctx.world.get::<&Camera>(eye)
    {
        let ahead = pose.transform_vector3(camera.forward(&Transform::IDENTITY)).normalize();
        let place = Transform::from_position(pose.translation + ahead * 5.0);
        let spin = Spin(vec3(0.4, 1.0, 0.0));
        let added = Added(ctx.time.frame());
        ctx.commands.spawn((place, Mesh::cube(), Tint::default(), spin, Breakable, added));
    }
}

fn remove_cube<S>(ctx: &mut Context<S>) {
    if ctx.input.pressed("remove_cube") {
        let added = ctx.world.query_mut::<(Entity, &Added)>().into_iter();
        if let Some((latest, _)) = added.max_by_key(|(_, added)| added.0) {
            ctx.commands.despawn(latest);
        }
    }
}

fn switch<S>(ctx: &mut Context<S>) {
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
