//! What a scene or a model needs to be looked at: a camera that flies, and for a model a light.

use std::path::Path;

use glam::Vec3;
use hecs::{Entity, Or, World};

use super::context::Context;
use crate::assets::Model;
use crate::color::Color;
use crate::geometry::Aabb;
use crate::input::{FlyControl, FollowControl, OrbitControl};
use crate::mesh::Mesh;
use crate::scene::{AnimationPlayer, Camera, Eye, Parent, Sun, Transform, animation};

/// From what is framed to the camera: in front, as glTF has it, and a little up and to the right.
const VANTAGE: Vec3 = Vec3::new(0.55, 0.4, 1.0);
/// A model's sun shines from above the camera's left shoulder, so that no two sides look alike.
const SUNLIGHT: Vec3 = Vec3::new(0.25, -1.0, -0.8);
/// Moments of an animation at which its reach is measured.
const POSES: u8 = 16;

type Steered<'a> = Or<&'a FlyControl, Or<&'a OrbitControl, &'a FollowControl>>;
type Shot = (Transform, Camera);

pub(super) struct Viewer {
    is_model: bool,
    /// One of the file's entities, which is gone once the file has been reloaded.
    witness: Option<Entity>,
    /// The camera that was added to a file without one. It stays through reloads.
    own_camera: Option<Entity>,
    /// The file's own camera.
    flight: Option<Flight>,
}

struct Flight {
    camera: Entity,
    as_loaded: Shot,
    as_flown: Shot,
}

impl Viewer {
    pub fn new<S>(ctx: &mut Context<S>, path: &Path, entities: Vec<Entity>) -> Self {
        let is_model = Model::is_model_file(path);
        if is_model {
            ctx.world.spawn((Transform::IDENTITY, Sun::shining(SUNLIGHT)));
        }
        let mut viewer = Self { is_model, witness: None, own_camera: None, flight: None };
        viewer.after_reload(ctx, entities);
        viewer
    }

    pub fn remember_flight(&mut self, world: &World) {
        if let Some(flight) = &mut self.flight {
            flight.as_flown = shot(world, flight.camera).unwrap_or(flight.as_flown);
        }
    }

    pub fn after_reload<S>(&mut self, ctx: &mut Context<S>, entities: Vec<Entity>) {
        if self.witness.is_some_and(|witness| ctx.world.contains(witness)) {
            return;
        }
        self.witness = entities.first().copied();
        if self.is_model {
            ctx.environment.background = Color::hex(0x2a2e36);
            ctx.environment.ambient = Color::rgb(0.3, 0.3, 0.3);
        }
        if entities.iter().any(|&entity| ctx.world.satisfies::<&Camera>(entity)) {
            ctx.despawn_tree(self.own_camera.take().unwrap_or(Entity::DANGLING));
        }
        match Eye::find(&ctx.world) {
            Some(eye) if entities.contains(&eye.entity) => self.fly(ctx, eye.entity),
            Some(_) => {}
            None if entities.is_empty() => {}
            None => self.own_camera = Some(frame_everything(ctx)),
        }
    }

    /// An edit elsewhere in the file leaves the camera where it has been flown to.
    fn fly<S>(&mut self, ctx: &mut Context<S>, camera: Entity) {
        let Some(as_loaded) = shot(&ctx.world, camera) else { return };
        let before = self.flight.take().filter(|flight| flight.as_loaded == as_loaded);
        let as_flown = before.map_or(as_loaded, |flight| flight.as_flown);
        self.flight = Some(Flight { camera, as_loaded, as_flown });
        ctx.commands.insert(camera, as_flown);
        if !ctx.world.satisfies::<Steered>(camera) {
            let speed = (radius(bounds(ctx)) / 4.0).clamp(1.0, 50.0);
            ctx.commands.insert_one(camera, FlyControl::new(speed));
        }
        ctx.commands.apply(&mut ctx.world);
    }
}

fn shot(world: &World, camera: Entity) -> Option<Shot> {
    Some((*world.get::<&Transform>(camera).ok()?, *world.get::<&Camera>(camera).ok()?))
}

/// Spawns a camera that has the sphere around every mesh in view, wherever animations take it.
fn frame_everything<S>(ctx: &mut Context<S>) -> Entity {
    let bounds = swept_bounds(ctx);
    let (radius, (width, height)) = (radius(bounds), ctx.size());
    let slope = (width as f32 / height as f32).min(1.0) / Camera::default().zoom();
    let distance = radius * libm::hypotf(1.0, slope) / slope;
    let camera = Camera::default().with_range(radius / 100.0, distance + radius * 100.0);
    let mut place = Transform::from_position(bounds.center() + VANTAGE.normalize() * distance);
    place.look_along(-VANTAGE);
    ctx.world.spawn((place, camera, FlyControl::new(radius)))
}

fn radius(bounds: Aabb) -> f32 {
    let radius = (bounds.size().as_dvec3().length() / 2.0) as f32;
    if radius.is_normal() { radius } else { 1.0 }
}

/// The box around every mesh, all through the animations that are playing.
fn swept_bounds<S>(ctx: &mut Context<S>) -> Aabb {
    let players = ctx.world.query_mut::<&AnimationPlayer>().into_iter();
    let times = Vec::from_iter(players.map(AnimationPlayer::time));
    let mut swept = Aabb::EMPTY;
    for pose in (0..POSES).filter(|_| !times.is_empty()) {
        for player in ctx.world.query_mut::<&mut AnimationPlayer>() {
            player.seek(player.duration() * f32::from(pose) / f32::from(POSES));
        }
        swept = swept.union(bounds(ctx));
    }
    for (player, time) in ctx.world.query_mut::<&mut AnimationPlayer>().into_iter().zip(times) {
        player.seek(time);
    }
    swept.union(bounds(ctx))
}

/// The box around every mesh that has a place, posed as the next frame will show it.
fn bounds<S>(ctx: &mut Context<S>) -> Aabb {
    animation::advance(&ctx.world, 0.0, &ctx.workers);
    animation::skin(&ctx.world, &ctx.workers);
    ctx.hierarchy.update(&ctx.world, &ctx.workers);
    let meshes = ctx.world.query_mut::<(Entity, &Mesh, &Transform, Option<&Parent>)>().into_iter();
    let boxes = meshes.filter_map(|(entity, mesh, own, parent)| {
        Some(mesh.bounds().transformed(&ctx.hierarchy.place(entity, Some(own), parent)?))
    });
    let all = boxes.filter(|bounds| bounds.size().is_finite()).reduce(Aabb::union);
    all.unwrap_or(Aabb::around([Vec3::ZERO]))
}
