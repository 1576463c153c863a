//! The manual's formula for the colour of a pixel, worked out one ray at a time in double
//! precision. It shares no code with the pipeline: no projection matrix, clipping or depth buffer.

use cubelet::glam::{DMat4, DVec2, DVec3, DVec4};
use cubelet::prelude::*;

use crate::scene::{Look, Role, Scene};
use crate::solids::{Corner, Ray, Solid, Triangle, channels};
use crate::texels::{Shortcuts, encode};

/// Where the samples of a pixel are, in eighths of its side.
const ONE_SAMPLE: &[[f64; 2]] = &[[4.0, 4.0]];
const FOUR_SAMPLES: &[[f64; 2]] = &[[3.0, 1.0], [7.0, 3.0], [1.0, 5.0], [5.0, 7.0]];

/// One of the ways in which a right picture may differ from exact arithmetic.
#[derive(Clone, Copy, Default)]
pub struct Leeway {
    /// Moves the pixel, as snapping moves the triangles.
    pub shift: DVec2,
    pub shortcuts: Shortcuts,
    /// Moves the point that is tested for shadow across the sunlight and along its surface, in
    /// pixels, as the texels of a shadow map do.
    pub shadow_shift: DVec2,
    /// Lifts that point off its surface, in pixels, as a shadow map must to spare it its own shadow.
    pub shadow_lift: f64,
}

pub struct RayCaster<'a> {
    scene: &'a Scene,
    camera: Camera,
    /// From a space with +X to the right, +Y up and view depth along +Z to the world.
    eye: DMat4,
    /// From far to near.
    solids: Vec<Solid<'a>>,
    /// With the unit vector towards each.
    suns: Vec<(Sun, DVec3)>,
    /// With the position of each.
    point_lights: Vec<(PointLight, DVec3)>,
}

impl<'a> RayCaster<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (mut solids, mut suns, mut point_lights) = (vec![], vec![], vec![]);
        let (mut matrices, mut cameras) = (Vec::<DMat4>::new(), vec![]);
        for node in &scene.nodes {
            let Transform { position, rotation, scale } = node.transform;
            let matrix = node.parent.map_or(DMat4::IDENTITY, |parent| matrices[parent])
                * DMat4::from_translation(position.as_dvec3())
                * DMat4::from_quat(rotation.as_dquat().normalize())
                * DMat4::from_scale(scale.as_dvec3());
            matrices.push(matrix);
            match &node.role {
                Role::Camera(camera) => cameras.push((*camera, matrix)),
                Role::Body(body) => solids.push(Solid::new(body, matrix)),
                Role::PointLight(light) => point_lights.push((*light, matrix.w_axis.truncate())),
                Role::Sun(sun) => {
                    suns.push((
                        *sun,
                        -matrix.transform_vector3(sun.direction.as_dvec3()).normalize(),
                    ));
                }
            }
        }
        let (camera, pose) = cameras[0];
        let ahead = if camera.handedness == Handedness::Left { pose.z_axis } else { -pose.z_axis };
        let [x, y, z] = [pose.x_axis, pose.y_axis, ahead].map(DVec4::normalize);
        let eye = DMat4::from_cols(x, y, z, pose.w_axis);
        let depth = |solid: &Solid<'_>| eye.inverse().transform_point3(solid.origin).z;
        solids.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        Self { scene, camera, eye, solids, suns, point_lights }
    }

    /// The sRGB levels of the pixel with this top left corner, not rounded.
    pub fn pixel(&self, corner: DVec2, leeway: Leeway) -> DVec3 {
        let corner = corner + leeway.shift;
        let samples = if self.scene.environment.samples == 1 { ONE_SAMPLE } else { FOUR_SAMPLES };
        let light = |&at| self.sample(corner + DVec2::from(at) / 8.0, corner + 0.5, leeway);
        let mean = samples.iter().map(light).sum::<DVec3>() / samples.len() as f64;
        encode(mean.extend(1.0)).truncate() * 255.0
    }

    /// The view depth of the nearest face at this place in the picture.
    pub fn depth(&self, at: DVec2) -> Option<f64> {
        self.faces(at).map(|(.., depth)| depth).min_by(f64::total_cmp)
    }

    /// Distance along this ray is view depth.
    fn ray(&self, at: DVec2) -> Ray {
        let size = DVec2::new(self.scene.size.0.into(), self.scene.size.1.into());
        let across = (at - size / 2.0) / size.y * DVec2::new(1.0, -1.0);
        let (origin, step) = match self.camera.projection {
            Projection::Perspective { fov } => {
                (DVec3::ZERO, (across * 2.0 * f64::tan(f64::from(fov) / 2.0)).extend(1.0))
            }
            Projection::Orthographic { height } => {
                ((across * f64::from(height)).extend(0.0), DVec3::Z)
            }
            other => unreachable!("the ray caster has no {other:?}"),
        };
        Ray { origin: self.eye.transform_point3(origin), step: self.eye.transform_vector3(step) }
    }

    /// Every face between the near and far planes at this place, with its view depth.
    fn faces(&self, at: DVec2) -> impl Iterator<Item = (&Solid<'a>, &Triangle, f64)> {
        let (ray, range) = (self.ray(at), f64::from(self.camera.near)..=f64::from(self.camera.far));
        self.solids
            .iter()
            .flat_map(move |solid| solid.hits(ray).map(move |(it, hit)| (solid, it, hit.distance)))
            .filter(move |(.., depth)| range.contains(depth))
    }

    /// What is seen `at` one sample, when shaded at its pixel's `center`.
    fn sample(&self, at: DVec2, center: DVec2, leeway: Leeway) -> DVec3 {
        let (blended, mut solid): (Vec<_>, Vec<_>) =
            self.faces(at).partition(|(solid, ..)| solid.body.look.alpha_mode == AlphaMode::Blend);
        solid.sort_by(|a, b| a.2.total_cmp(&b.2));
        let nearest = solid.into_iter().find_map(|(solid, triangle, depth)| {
            let color = self.shade(solid, triangle, center, leeway);
            (!is_hole(&solid.body.look, color.w)).then_some((color.truncate(), depth))
        });
        let (mut light, limit) = nearest.unwrap_or((self.backdrop(center), f64::INFINITY));
        for (solid, triangle, _) in blended.into_iter().filter(|face| face.2 < limit) {
            let color = self.shade(solid, triangle, center, leeway);
            light = light.lerp(color.truncate(), color.w);
        }
        light
    }

    fn backdrop(&self, at: DVec2) -> DVec3 {
        let Some(sky) = self.scene.environment.sky else {
            return rgb(self.scene.environment.background);
        };
        let y = self.ray(at).step.normalize().y;
        let pole = if y > 0.0 { sky.zenith } else { sky.ground };
        rgb(sky.horizon).lerp(rgb(pole), 1.0 - (1.0 - y.abs()).powi(2))
    }

    /// The clamped colour and alpha of the triangle's plane at this place in the picture.
    fn shade(&self, solid: &Solid<'_>, triangle: &Triangle, at: DVec2, leeway: Leeway) -> DVec4 {
        const NUDGE: f64 = 1e-4;
        let (ray, look) = (self.ray(at), &solid.body.look);
        let crossing = triangle.cross(ray);
        let mut point = triangle.interpolate(crossing.weights);
        point.normal *= -triangle.front.dot(ray.step).signum();
        let uv_rate = |way: DVec2| {
            let beside = triangle.interpolate(triangle.cross(self.ray(at + way * NUDGE)).weights);
            beside.uv.distance(point.uv) / NUDGE
        };
        let albedo =
            albedo(solid, &point, uv_rate(DVec2::X).max(uv_rate(DVec2::Y)), leeway.shortcuts);

        let mut color = albedo.truncate();
        if !look.unlit {
            color *= rgb(self.scene.environment.ambient);
            let pixel = self.ray(at + DVec2::X).at(crossing.distance).distance(point.position);
            let shadow_probe = |sun: DVec3| {
                let (right, up) = sun.any_orthonormal_pair();
                let aside = right * leeway.shadow_shift.x + up * leeway.shadow_shift.y;
                let facing = triangle.front.dot(sun);
                let rise = leeway.shadow_lift / facing.abs() - triangle.front.dot(aside) / facing;
                point.position + (aside + sun * rise) * pixel
            };
            for (towards, power) in self.lights(point.position, shadow_probe) {
                let facing = point.normal.dot(towards);
                if facing > 0.0 {
                    let halfway = (towards - ray.step.normalize()).normalize();
                    let glint = point.normal.dot(halfway).max(0.0).powf(look.specular.1.into());
                    color +=
                        power * facing * (albedo.truncate() + glint * f64::from(look.specular.0));
                }
            }
        }
        color += rgb(look.emissive);
        if let Some(Fog { color: fog, start, end, .. }) = self.scene.environment.fog {
            // With multisampling, the plane may cross the pixel's centre outside the camera's range.
            let depth = crossing.distance.clamp(self.camera.near.into(), self.camera.far.into());
            let share = (depth - f64::from(start)) / f64::from(end - start);
            color = color.lerp(rgb(fog), share.clamp(0.0, 1.0));
        }
        color.extend(albedo.w).clamp(DVec4::ZERO, DVec4::ONE)
    }

    /// For each light that reaches `position`, the unit vector towards it and what is left of it.
    fn lights(
        &self,
        position: DVec3,
        shadow_probe: impl Fn(DVec3) -> DVec3,
    ) -> Vec<(DVec3, DVec3)> {
        let mut lights = Vec::new();
        let caster = self.suns.iter().position(|(sun, _)| sun.shadows);
        for (index, &(sun, towards)) in self.suns.iter().enumerate() {
            if caster != Some(index) || !self.in_shadow(shadow_probe(towards), towards) {
                lights.push((towards, rgb(sun.color * sun.intensity)));
            }
        }
        for &(light, place) in &self.point_lights {
            let d = place.distance(position);
            let falloff = (1.0 - (d / f64::from(light.range)).powi(4)).clamp(0.0, 1.0) / (d * d);
            lights.push(((place - position) / d, rgb(light.color * light.intensity) * falloff));
        }
        lights
    }

    fn in_shadow(&self, position: DVec3, towards_sun: DVec3) -> bool {
        let sunbeam = Ray { origin: position, step: -towards_sun };
        let casters = self.solids.iter().filter(|it| it.body.look.alpha_mode != AlphaMode::Blend);
        casters.into_iter().any(|solid| {
            solid.hits(sunbeam).filter(|(_, hit)| hit.distance < -1e-9).any(|(triangle, hit)| {
                let point = triangle.interpolate(hit.weights);
                !is_hole(&solid.body.look, albedo(solid, &point, 0.0, Shortcuts::default()).w)
            })
        })
    }
}

fn albedo(solid: &Solid<'_>, point: &Corner, footprint: f64, shortcuts: Shortcuts) -> DVec4 {
    let look = &solid.body.look;
    let texel = look.texels.as_ref().map(|texels| texels.sample(point.uv, footprint, shortcuts));
    channels(look.color * solid.body.tint.unwrap_or_default())
        * point.color
        * texel.unwrap_or(DVec4::ONE)
}

fn is_hole(look: &Look, alpha: f64) -> bool {
    matches!(look.alpha_mode, AlphaMode::Mask(cutoff) if alpha < cutoff.into())
}

fn rgb(color: Color) -> DVec3 {
    channels(color).truncate()
}
