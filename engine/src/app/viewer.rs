//! What a scene or a model needs to be looked at: a camera that flies through a scene or orbits a
//! model, and for a model a light.

use glam::Vec3;
use hecs::{Entity, Or};

use super::context::Context;
use crate::assets::{LoadedScene, ViewerControl};
use crate::color::Color;
use crate::geometry::Aabb;
use crate::input::{FlyControl, FollowControl, Key, OrbitControl};
use crate::mesh::Mesh;
use crate::scene::animation::Deformer;
use crate::scene::despawn::despawn_trees;
use crate::scene::{
    AnimationPlayer, Camera, Environment, Eye, Parent, Sky, Sun, ToneMapping, Transform, animation,
};

/// From what is framed to the camera: in front, as glTF has it, and a little up and to the right.
const VANTAGE: Vec3 = Vec3::new(0.55, 0.4, 1.0);
/// A model's sun shines from above the camera's left shoulder, so that no two sides look alike.
const SUNLIGHT: Vec3 = Vec3::new(0.25, -1.0, -0.8);
/// Moments of an animation at which its reach is measured.
const POSES: u8 = 16;

type Steered<'a> = Or<&'a FlyControl, Or<&'a OrbitControl, &'a FollowControl>>;

/// The action that brings the framing camera back.
const RESET_VIEW: &str = "reset_view";

/// The camera that was added to a file without one. It stays through reloads.
#[derive(Clone, Copy)]
struct FramingCamera {
    /// The middle and the radius of the sphere that it has in view.
    center: Vec3,
    radius: f32,
    /// From where that sphere just fits in the frame.
    distance: f32,
    orbits: bool,
}

impl FramingCamera {
    fn home(&self) -> Vec3 {
        self.center + VANTAGE.normalize() * self.distance
    }
}

pub(super) fn after_load<S: ?Sized>(ctx: &mut Context<S>, scene: &LoadedScene) {
    if scene.is_model {
        ctx.world.spawn((Transform::IDENTITY, Sun::shining(SUNLIGHT)));
        light_as_studio(&mut ctx.environment);
    }
    provide_camera(ctx, scene);
}

/// Brings the framing camera back when the player asks, and follows the shape of the window.
pub(super) fn keep_framed<S: ?Sized>(ctx: &mut Context<S>) {
    if ctx.viewed_scene.is_none() {
        return;
    }
    let size = ctx.size();
    let mut cameras =
        ctx.world.query_mut::<(Entity, &mut FramingCamera, &mut Transform)>().into_iter();
    let Some((camera, framing, transform)) = cameras.next() else { return };

    // A camera that has been flown is somewhere inside the scene, and must stay there.
    let follows_window = framing.orbits || transform.position == framing.home();
    let distance = distance_to_fit(framing.radius, size);
    if follows_window && distance != framing.distance {
        let offset = (transform.position - framing.center) * (distance / framing.distance);
        framing.distance = distance;
        transform.position = if framing.orbits { framing.center + offset } else { framing.home() };
    }
    if ctx.input.pressed(RESET_VIEW) {
        let orbits = framing.orbits;
        frame_everything(ctx, camera, orbits);
    }
}

/// Lets the file's camera be flown, or adds one if it has none.
pub(super) fn provide_camera<S: ?Sized>(ctx: &mut Context<S>, scene: &LoadedScene) {
    if scene.entities.iter().any(|&entity| ctx.world.satisfies::<&Camera>(entity)) {
        let framing = Vec::from_iter(ctx.world.query_mut::<Entity>().with::<&FramingCamera>());
        despawn_trees(&mut ctx.world, framing);
    }
    match Eye::find(&ctx.world) {
        Some(eye) if scene.entities.contains(&eye.entity) => let_fly(ctx, eye.entity),
        None if !scene.entities.is_empty() => {
            if ctx.input.binding(RESET_VIEW).is_none() {
                ctx.input.bind(RESET_VIEW, Key::H | Key::Home);
            }
            let camera = ctx.world.spawn(());
            frame_everything(ctx, camera, scene.is_model);
        }
        _ => {}
    }
}

/// Metal shows only what it reflects, so the light comes from a sky that is brighter above than
/// below. The sky is drawn darker than it shines, which lets the model stand out.
fn light_as_studio(environment: &mut Environment) {
    let [zenith, horizon, ground] = [0x767b84, 0x50555e, 0x2a2c30].map(Color::hex);
    environment.sky = Some(Sky::new(zenith, horizon, ground).with_lighting(5.0));
    environment.ambient = Color::BLACK;
    environment.tone_mapping = ToneMapping::Neutral;
}

fn let_fly<S: ?Sized>(ctx: &mut Context<S>, camera: Entity) {
    if !ctx.world.satisfies::<Steered>(camera) {
        let speed = (radius(bounds(ctx)) / 4.0).clamp(1.0, 50.0);
        _ = ctx.world.insert(camera, (FlyControl::new(speed), ViewerControl));
    }
}

/// Makes `entity` a camera that has the sphere around every mesh in view, wherever animations take it.
fn frame_everything<S: ?Sized>(ctx: &mut Context<S>, entity: Entity, orbits: bool) {
    let bounds = swept_bounds(ctx);
    let radius = radius(bounds);
    let distance = distance_to_fit(radius, ctx.size());
    let framing = FramingCamera { center: bounds.center(), radius, distance, orbits };
    let camera = Camera::default().with_range(radius / 100.0, distance + radius * 100.0);
    let mut transform = Transform::from_position(framing.home());
    transform.look_along(-VANTAGE);
    _ = ctx.world.insert(entity, (transform, camera, framing, ViewerControl));
    if orbits {
        let distances = radius / 20.0..=radius * 50.0;
        let orbit = OrbitControl::around(framing.center).with_distance_limits(distances);
        _ = ctx.world.insert_one(entity, orbit);
    } else {
        _ = ctx.world.insert_one(entity, FlyControl::new(radius));
    }
}

/// How far a sphere's middle is from a camera when it just fits the frame's shorter side.
fn distance_to_fit(radius: f32, (width, height): (u32, u32)) -> f32 {
    let slope = (width as f32 / height as f32).min(1.0) / Camera::default().zoom();
    radius * libm::hypotf(1.0, slope) / slope
}

fn radius(bounds: Aabb) -> f32 {
    let radius = (bounds.size().as_dvec3().length() / 2.0) as f32;
    if radius.is_normal() { radius } else { 1.0 }
}

/// The box around every mesh, all through the animations that are playing.
fn swept_bounds<S: ?Sized>(ctx: &mut Context<S>) -> Aabb {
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

/// The box around every mesh that is drawn, posed as the next frame will show it.
fn bounds<S: ?Sized>(ctx: &mut Context<S>) -> Aabb {
    animation::advance(&ctx.world, 0.0, &ctx.workers);
    animation::read_poses(&ctx.world, &ctx.workers);
    ctx.hierarchy.update(&ctx.world, &ctx.workers);
    type Drawn<'a> = (Entity, &'a Mesh, &'a Transform, Option<&'a Parent>, Option<&'a Deformer>);
    let meshes = ctx.world.query_mut::<Drawn>().into_iter();
    let boxes = meshes.filter_map(|(entity, mesh, own, parent, deformer)| {
        let bounds = deformer.map_or(mesh.bounds(), |deformer| deformer.exact_bounds(mesh));
        Some(bounds.transformed(&ctx.hierarchy.place(entity, Some(own), parent)?))
    });
    let all = boxes.filter(|bounds| bounds.size().is_finite()).reduce(Aabb::union);
    all.unwrap_or(Aabb::around([Vec3::ZERO]))
}
