//! Cubes that the player adds and removes.

use cubelet::prelude::*;

use crate::field::Breakable;

/// A cube that the player added, and the frame in which that was.
struct Added(u64);

pub fn add_cube<S>(ctx: &mut Context<S>) {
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

pub fn remove_cube<S>(ctx: &mut Context<S>) {
    if ctx.input.pressed("remove_cube") {
        let added = ctx.world.query_mut::<(Entity, &Added)>().into_iter();
        if let Some((latest, _)) = added.max_by_key(|(_, added)| added.0) {
            ctx.commands.despawn(latest);
        }
    }
}
