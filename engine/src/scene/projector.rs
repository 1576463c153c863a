//! Between the world and the pixels of a frame.

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};

use super::camera::{Camera, Eye};
use super::views::CameraView;

/// One camera's view of a frame. Pixels are counted from the top left corner, so the centre
/// of the first is (0.5, 0.5). It works in `f64`, to place the ends of lines far outside the frame.
pub(crate) struct Projector {
    pub camera: Camera,
    pose: DAffine3,
    view: DAffine3,
    center: DVec2,
    /// Pixels right and down that one unit right and up covers, at view depth 1.
    zoom: DVec2,
}

impl Projector {
    /// `None` for a camera that is degenerate.
    pub fn new(view: &CameraView) -> Option<Self> {
        let Eye { camera, pose, .. } = view.eye;
        let pose = DAffine3::from_cols_array(&pose.to_cols_array().map(f64::from));
        let center = view.corner.as_dvec2() + view.size.as_dvec2() / 2.0;
        let zoom = DVec2::new(1.0, -1.0) * f64::from(view.size.y) / 2.0 * f64::from(camera.zoom());
        let is_sound = pose.is_finite() && pose.matrix3.determinant() != 0.0 && zoom.x.is_normal();
        is_sound.then(|| Self { camera, pose, view: pose.inverse(), center, zoom })
    }

    /// From the world to eye space, where Z is the view depth.
    pub fn to_eye(&self, point: Vec3) -> DVec3 {
        self.view.transform_point3(point.as_dvec3())
    }

    /// Where a point of eye space lands in the frame.
    pub fn project(&self, point: DVec3) -> DVec2 {
        self.center + point.truncate() * self.zoom / self.spread(point.z)
    }

    /// Where a point of the world lands, inside the frame or not, unless it is behind the near plane.
    pub fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        let point = self.to_eye(point);
        let pixel = self.project(point).as_vec2();
        (point.z >= self.camera.near.into() && pixel.is_finite()).then_some(pixel)
    }

    /// The point of the world that is behind `pixel`, at this view depth.
    pub fn unproject(&self, pixel: DVec2, depth: f64) -> DVec3 {
        let across = (pixel - self.center) / self.zoom * self.spread(depth);
        self.pose.transform_point3(across.extend(depth))
    }

    /// How much wider the view is at this depth than at depth 1: clip space's `w`.
    pub fn spread(&self, depth: f64) -> f64 {
        if self.camera.is_perspective() { depth } else { 1.0 }
    }
}
