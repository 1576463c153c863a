//! What a system can ask of cameras: between pixels and the world.

use glam::{Vec2, Vec3};
use hecs::Entity;

use super::context::Context;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::physics::{Hit, Ray, picking};
use crate::scene::projector::Projector;
use crate::scene::views::{CameraView, Views};
use crate::scene::{Camera, Eye, Parent, Projection, Transform};

/// What is framed keeps this much clear of the picture's edges.
const FRAMING_MARGIN: f32 = 1.05;

/// Cameras. Pixels are counted from the frame's top left corner, in a viewport too.
///
/// # Panics
/// These read transforms and cameras, so hecs panics if they are called inside a query that changes those.
impl<S> Context<S> {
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
        let (view, ray) = self.view_and_ray(pixel.floor() + 0.5)?;
        self.physics.cast_at_meshes(&self.world, &self.workers, ray, view.eye.camera.layers)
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
        picking::pixel_of(&Projector::new(&self.view_of(camera)?)?, point)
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
        thread_local!(static VIEWS: std::cell::RefCell<Views> = Default::default());
        VIEWS.with_borrow_mut(|views| {
            views.find(&self.world, self.size().into());
            views.on_screen().iter().rfind(|view| view.contains(pixel)).copied()
        })
    }

    fn view_and_ray(&self, pixel: Vec2) -> Option<(CameraView, Ray)> {
        let view = self.view_at(pixel).or_else(|| self.view_of(self.camera()?))?;
        Some((view, picking::ray_through(&Projector::new(&view)?, pixel)?))
    }
}
