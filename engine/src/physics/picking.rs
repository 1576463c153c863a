//! From a pixel to a ray.

use glam::Vec2;

use super::ray::Ray;
use crate::scene::projector::Projector;

/// The ray from the camera through `pixel`, which hits only between the near and far planes.
pub(crate) fn ray_through(projector: &Projector, pixel: Vec2) -> Option<Ray> {
    let [origin, ahead] = [0.0, 1.0].map(|depth| projector.unproject(pixel.as_dvec2(), depth));
    let step = (ahead - origin).as_vec3();
    let (near, far) = (projector.camera.near * step.length(), projector.camera.far * step.length());
    Some(Ray { near, far, ..Ray::new(origin.as_vec3(), step) }).filter(Ray::is_sound)
}
