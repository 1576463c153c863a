//! The app as games and their players use it, without a window.

mod accessors;
mod command_line;
mod endings;
mod golden;
mod inspector;
mod mistakes;
mod projection;
mod readme;
mod skipping;
mod structure;
mod systems;
mod time;
mod tiny_renderer;
mod trace;
mod viewer;
mod warnings;

use cubelet::prelude::*;

const FRAME: f32 = 1.0 / 60.0;

fn small_app<S: 'static>(state: S) -> App<S> {
    let mut app = App::with_state(state);
    app.resize(32, 24).unwrap();
    app
}

fn position<S>(ctx: &Context<S>, entity: Entity) -> Vec3 {
    ctx.world.get::<&Transform>(entity).unwrap().position
}
