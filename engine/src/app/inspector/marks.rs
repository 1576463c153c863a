//! Lines that show what is not drawn: colliders, lights, bones and the navigation mesh.

use glam::{Affine3, Mat4, Vec3};
use hecs::{Entity, EntityRef, Or, World};

use super::super::context::AnyContext;
use crate::assets::ModelInstance;
use crate::color::Color;
use crate::mesh::Mesh;
use crate::overlay::{Gizmos, Hud};
use crate::physics::{Collider, ColliderShape};
use crate::scene::projector::Projector;
use crate::scene::{AnimationPlayer, Parent, PointLight, SpotLight, Sun, Transform, hierarchy};

/// Of each kind, only this many are marked: those that are nearest to the camera.
const MOST_MARKS: usize = 500;

#[derive(Default)]
pub(super) struct Marks {
    pub colliders: bool,
    pub lights: bool,
    pub bones: bool,
    pub navigation: bool,
}

impl Marks {
    /// The selection's collider and light are always marked.
    pub fn add_gizmos(&self, ctx: &mut AnyContext, selection: Option<Entity>, viewer: Vec3) {
        type Light<'a> = Or<&'a Sun, Or<&'a PointLight, &'a SpotLight>>;
        let colliders = self.colliders.then(|| nearest::<&Collider>(&ctx.world, viewer));
        let lights = self.lights.then(|| nearest::<Light>(&ctx.world, viewer));
        let placed =
            |it| Some((ctx.world.entity(it).ok()?, hierarchy::world_transform(&ctx.world, it)?));
        for (entity, place) in colliders.into_iter().flatten().chain(selection).filter_map(placed) {
            mark_collider(&mut ctx.gizmos, entity, place);
        }
        for (entity, place) in lights.into_iter().flatten().chain(selection).filter_map(placed) {
            mark_light(&mut ctx.gizmos, entity, place, Some(entity.entity()) == selection);
        }
        #[cfg(feature = "navigation")]
        if self.navigation {
            ctx.draw_navigation(Color::hex(0x40d0ff));
        }
    }

    /// Bones are inside their meshes, which would hide gizmos.
    pub fn draw_bones(&self, world: &World, hud: &mut Hud, projector: &Projector, viewer: Vec3) {
        let color = Color::hex(0xffe080);
        let pixel = |it| projector.pixel_of(hierarchy::world_transform(world, it)?.translation);
        let roots = self.bones.then(|| nearest::<&AnimationPlayer>(world, viewer));
        for root in roots.into_iter().flatten() {
            let Ok(model) = world.get::<&ModelInstance>(root) else { continue };
            for &bone in model.parts().iter().filter(|&&part| !world.satisfies::<&Mesh>(part)) {
                let Some(joint) = pixel(bone) else { continue };
                hud.circle(joint, 2.5, color);
                let parent = world.get::<&Parent>(bone).ok().filter(|parent| parent.0 != root);
                if let Some(above) = parent.and_then(|parent| pixel(parent.0)) {
                    hud.line(above, joint, 1.5, color);
                }
            }
        }
    }
}

fn nearest<Q: hecs::Query>(world: &World, viewer: Vec3) -> Vec<Entity> {
    let mut matches = world.query::<(Entity, Option<&Transform>, Option<&Parent>)>().with::<Q>();
    let mut found = Vec::from_iter(matches.iter().filter_map(|(entity, own, parent)| {
        let position = match (own, parent) {
            (Some(own), None) => own.position,
            _ => hierarchy::world_transform(world, entity)?.translation,
        };
        Some((position.distance_squared(viewer), entity))
    }));
    if found.len() > MOST_MARKS {
        found.select_nth_unstable_by(MOST_MARKS, |a, b| a.0.total_cmp(&b.0));
    }
    found.into_iter().take(MOST_MARKS).map(|(_, entity)| entity).collect()
}

/// A mesh's collider is shown as the box around it.
fn mark_collider(gizmos: &mut Gizmos, entity: EntityRef<'_>, place: Affine3) {
    let Some(collider) = entity.get::<&Collider>() else { return };
    let color = Color::hex(if collider.is_sensor() { 0xff80ff } else { 0x60ff90 });
    let place = place * Affine3::from_translation(collider.offset());
    let (scale, rotation, center) = place.to_scale_rotation_translation();
    let scale = scale.abs();
    match collider.shape {
        ColliderShape::Cuboid { size } => {
            gizmos.cuboid(Mat4::from(place) * Mat4::from_scale(size), color);
        }
        ColliderShape::Sphere { radius } => {
            gizmos.sphere(center, radius * scale.max_element(), color);
        }
        ColliderShape::Capsule { radius, height } => {
            let radius = radius * scale.x.max(scale.z);
            let up = rotation * Vec3::Y * (height * scale.y / 2.0 - radius).max(0.0);
            gizmos.sphere(center + up, radius, color);
            gizmos.sphere(center - up, radius, color);
            for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                let middle = center + rotation * side * radius;
                gizmos.line(middle - up, middle + up, color);
            }
        }
        ColliderShape::Mesh => {
            let Some(bounds) = entity.get::<&Mesh>().map(|mesh| mesh.bounds()) else { return };
            let inside = Transform::from_position(bounds.center()).with_scale(bounds.size());
            gizmos.cuboid(Mat4::from(place) * Mat4::from(inside), color);
        }
    }
}

fn mark_light(gizmos: &mut Gizmos, entity: EntityRef<'_>, place: Affine3, shows_range: bool) {
    let color = Color::hex(0xffff60);
    let center = place.translation;
    let way = |direction| place.transform_vector3(direction).normalize_or_zero();
    if let Some(sun) = entity.get::<&Sun>() {
        gizmos.circle(center, way(sun.direction), 0.3, color);
        gizmos.line(center, center + way(sun.direction) * 2.0, color);
    }
    if let Some(lamp) = entity.get::<&PointLight>() {
        gizmos.sphere(center, 0.15, color);
        if shows_range {
            gizmos.sphere(center, lamp.range, color);
        }
    }
    if let Some(spot) = entity.get::<&SpotLight>() {
        let length = if shows_range { spot.range } else { 1.0 };
        let (sin, cos) = libm::sincosf(spot.outer);
        let axis = way(spot.direction);
        let base = center + axis * length * cos;
        gizmos.circle(base, axis, length * sin, color);
        let (u, v) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        let rim = [u, -u, v, -v].map(|side| base + side * length * sin);
        rim.into_iter().for_each(|point| gizmos.line(center, point, color));
    }
}
