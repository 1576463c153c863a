//! What a system can ask of cameras: between pixels and the world.

use glam::{UVec2, Vec2, Vec3};
use hecs::{Entity, World};

use super::context::Context;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::input::{Input, cameras};
use crate::physics::state::Physics;
use crate::physics::{Hit, Ray, picking};
use crate::scene::projector::Projector;
use crate::scene::views::{CameraView, Views};
use crate::scene::{Camera, Eye, Layers, Parent, Projection, Transform};
use crate::workers::Workers;

/// What is framed keeps this much clear of the picture's edges.
const FRAMING_MARGIN: f32 = 1.05;

/// Cameras. Pixels are counted from the frame's top left corner, in a viewport too.
///
/// # Panics
/// These read transforms and cameras, so hecs panics if they are called inside a query that changes those.
impl<S: ?Sized> Context<S> {
    /// The camera that fills the frame: of the active ones, that with the lowest entity id. If all have
    /// viewports, it is the first of those.
    pub fn camera(&self) -> Option<Entity> {
        Eye::find(&self.world).map(|eye| eye.entity)
    }

    /// The camera whose picture shows at a pixel.
    pub fn camera_at(&self, pixel: Vec2) -> Option<Entity> {
        self.view_at(pixel).map(|view| view.eye.entity)
    }

    /// The mesh that shows in a pixel, such as the one under the cursor. Colliders play no part, and a
    /// blended material counts as solid, but the holes of a mask do not.
    pub fn pick(&self, pixel: Vec2) -> Option<Hit> {
        self.pick_on(pixel, Layers::ALL)
    }

    /// Like [`Context::pick`], but passes through all that is on none of these layers.
    pub fn pick_on(&self, pixel: Vec2, layers: Layers) -> Option<Hit> {
        let (view, ray) = self.view_and_ray(pixel.floor() + 0.5)?;
        let ray = ray.with_layers(layers);
        self.physics.cast_at_meshes(&self.world, &self.workers, ray, view.eye.camera.layers)
    }

    /// The level direction in the world that a stick's `push` means to whoever looks through `camera`: its Y
    /// leads away and its X to the right. It is as long as the push, or zero if that is no camera.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let mut app = App::new();
    /// let camera = app.world.spawn((Transform::at(9.0, 9.0, 0.0).looking_at(Vec3::ZERO), Camera::default()));
    /// app.input.press(Key::W);
    /// let way = app.camera_relative(camera, app.input.stick("move_right", "move_forward"));
    /// assert!(way.abs_diff_eq(Vec3::NEG_X, 1e-6));
    /// ```
    pub fn camera_relative(&self, camera: Entity, push: Vec2) -> Vec3 {
        along_ground(&self.world, camera, push).unwrap_or_default()
    }

    /// The ray through a place in the frame, from the camera that shows there or else from
    /// [`Context::camera`]. It hits only between the near and far planes. `None` without a camera.
    pub fn ray_through(&self, pixel: Vec2) -> Option<Ray> {
        Some(self.view_and_ray(pixel)?.1)
    }

    /// Where [`Context::camera`] sees a point of the world, which may be outside its picture. `None` if
    /// the point is behind the near plane.
    pub fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        self.pixel_in(self.camera()?, point)
    }

    /// Like [`Context::pixel_of`], for any camera. For one that draws a texture, it is a texel.
    pub fn pixel_in(&self, camera: Entity, point: Vec3) -> Option<Vec2> {
        Projector::new(&self.view_of(camera)?)?.pixel_of(point)
    }

    /// Moves a camera so that a box of the world just fits its picture, without turning it. Its near and
    /// far planes, and an orthographic camera's height, are set to suit.
    ///
    /// Fails if the entity lacks a [`Camera`] or a [`Transform`], or if the box is not finite.
    pub fn frame_bounds(&mut self, camera: Entity, bounds: Aabb) -> Result {
        let view = self.view_of(camera).ok_or("the entity is not a camera that can draw")?;
        let (pose, mut lens) = (view.eye.pose, view.eye.camera);
        let radius = bounds.size().length() / 2.0;
        if !(bounds.center() + radius).is_finite() || !pose.is_finite() {
            return Err(format!("{bounds:?} cannot be framed").into());
        }
        let (radius, aspect) = (
            if radius.is_normal() { radius } else { 1.0 },
            view.size.x as f32 / view.size.y as f32,
        );
        // Each corner's view depth from the centre, and half the height of a picture that reaches it.
        let corners = (0..8).map(|bits| {
            let sides = Vec3::from([1, 2, 4].map(|axis| if bits & axis == 0 { -0.5 } else { 0.5 }));
            let corner = pose.matrix3.inverse() * (bounds.size() * sides);
            (corner.z, (corner.x.abs() / aspect).max(corner.y.abs()) * FRAMING_MARGIN)
        });
        let zoom = lens.zoom();
        let distance = match &mut lens.projection {
            Projection::Perspective { .. } => corners.fold(radius / 10.0, |most, (depth, half)| {
                most.max((half * zoom).max(radius / 10.0) - depth)
            }),
            Projection::Orthographic { height } => {
                *height = corners.fold(radius / 100.0, |most, (_, half)| most.max(2.0 * half));
                2.0 * radius
            }
        };
        let parent =
            self.world.get::<&Parent>(camera).ok().and_then(|it| self.world_transform(it.0));
        let position = bounds.center() - view.eye.forward() * distance;
        let (transform, camera) =
            self.world.query_one_mut::<(&mut Transform, &mut Camera)>(camera)?;
        transform.position = parent.map_or(position, |it| it.inverse().transform_point3(position));
        *camera = lens.with_range(radius / 100.0, distance + radius * 100.0);
        Ok(())
    }

    fn view_of(&self, camera: Entity) -> Option<CameraView> {
        CameraView::of(&self.world, camera, self.size().into())
    }

    fn view_at(&self, pixel: Vec2) -> Option<CameraView> {
        view_at(&self.world, self.size().into(), pixel)
    }

    fn view_and_ray(&self, pixel: Vec2) -> Option<(CameraView, Ray)> {
        let view = self.view_at(pixel).or_else(|| self.view_of(self.camera()?))?;
        Some((view, picking::ray_through(&Projector::new(&view)?, pixel)?))
    }
}

/// The view that shows at a pixel of a frame of this size.
pub(super) fn view_at(world: &World, size: UVec2, pixel: Vec2) -> Option<CameraView> {
    thread_local!(static VIEWS: std::cell::RefCell<Views> = Default::default());
    VIEWS.with_borrow_mut(|views| {
        views.find(world, size);
        views.on_screen().iter().rfind(|view| view.contains(pixel)).copied()
    })
}

fn along_ground(world: &World, entity: Entity, push: Vec2) -> Option<Vec3> {
    let camera = world.get::<&Camera>(entity).ok()?;
    let eye = Eye::place(world, (entity, &camera))?;
    Some(cameras::along_ground(&camera, eye.pose.matrix3.x_axis, push))
}

/// Moves the cameras that follow something, and keeps them out of the level's colliders.
pub(super) fn follow(
    world: &World,
    input: &Input,
    physics: &Physics,
    workers: &Workers,
    seconds: f32,
) {
    cameras::follow(world, input, seconds, &|control, from, way| {
        let ray = Ray::new(from, way).with_range(way.length());
        let ray = ray.with_layers(control.mask).ignoring(control.target);
        physics.cast_sphere_at_level(world, workers, ray, control.radius).map(|hit| hit.distance)
    });
}
