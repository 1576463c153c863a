//! The manual's formula for the colour of a pixel, worked out one ray at a time in double
//! precision. It shares no code with the pipeline: no projection matrix, edge function or depth buffer.

use cubelet::glam::{DMat4, DVec2, DVec3, DVec4};
use cubelet::prelude::*;
use cubelet::{SpotLight, ToneMapping};

use crate::formula::{Surface, map_transform, neutral};
use crate::lens::Lens;
use crate::scene::{Finish, Role, Scene};
use crate::shadow_rays::{Receiver, ShadowEdges};
use crate::solids::{Corner, Facet, Ray, Solid, Triangle, channels};
use crate::texels::{Shortcuts, encode};

/// Where the samples of a pixel are, in eighths of its side.
const ONE_SAMPLE: &[[f64; 2]] = &[[4.0, 4.0]];
const FOUR_SAMPLES: &[[f64; 2]] = &[[3.0, 1.0], [7.0, 3.0], [1.0, 5.0], [5.0, 7.0]];

/// One of the ways in which a right picture may differ from exact arithmetic.
#[derive(Clone, Copy, Default)]
pub struct Leeway {
    /// Moves the pixel, as rounding moves the triangles.
    pub shift: DVec2,
    pub shortcuts: Shortcuts,
    pub shadow_edges: ShadowEdges,
    /// Of faces whose depths `f32` cannot tell apart, the furthest shows.
    pub furthest_wins_ties: bool,
    /// Added to the alpha of a mask.
    pub alpha_bias: f64,
}

/// A triangle that a ray meets.
#[derive(Clone, Copy)]
struct Face<'a, 'b> {
    solid: &'a Solid<'b>,
    triangle: &'a Triangle,
    /// Which of the triangle's parts it is, if it was clipped.
    part: &'a Facet,
    depth: f64,
}

#[derive(Clone, Copy)]
struct Pixel<'a> {
    center: DVec2,
    samples: &'a [DVec2],
}

pub struct RayCaster<'a> {
    scene: &'a Scene,
    lens: Lens,
    /// From far to near.
    solids: Vec<Solid<'a>>,
    /// With the unit vector towards each.
    suns: Vec<(Sun, DVec3)>,
    /// With the world matrix of each. A point light is a spot light whose `outer` is infinite.
    local_lights: Vec<(SpotLight, DMat4)>,
}

impl<'a> RayCaster<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (mut bodies, mut suns, mut local_lights) = (vec![], vec![], vec![]);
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
                Role::Body(body) => bodies.push((body, matrix)),
                Role::PointLight(light) => {
                    let spot = SpotLight::new(light.color, light.intensity, light.range)
                        .with_cone(0.0, f32::INFINITY);
                    local_lights.push((spot.with_shadows(light.shadows), matrix));
                }
                Role::SpotLight(light) => local_lights.push((*light, matrix)),
                Role::Sun(sun) => {
                    suns.push((
                        *sun,
                        -matrix.transform_vector3(sun.direction.as_dvec3()).normalize(),
                    ));
                }
            }
        }
        let (camera, pose) = cameras[0];
        let lens = Lens::new(camera, pose, scene.size);
        let mut solids = Vec::from_iter(
            bodies.into_iter().map(|(body, matrix)| Solid::new(body, matrix, &lens)),
        );
        solids.sort_by(|a, b| lens.depth(b.center).total_cmp(&lens.depth(a.center)));
        Self { scene, lens, solids, suns, local_lights }
    }

    /// The sRGB levels of the pixel with this top left corner, not rounded.
    pub fn pixel(&self, corner: DVec2, leeway: Leeway) -> DVec3 {
        let corner = corner + leeway.shift;
        let samples = if self.scene.environment.samples == 1 { ONE_SAMPLE } else { FOUR_SAMPLES };
        let samples = Vec::from_iter(samples.iter().map(|&at| corner + DVec2::from(at) / 8.0));
        let pixel = Pixel { center: corner + 0.5, samples: &samples };
        let layers = Vec::from_iter(samples.iter().map(|&at| self.layers(at, pixel, leeway)));
        let mut shown = Vec::<&Triangle>::new();
        for face in layers.iter().flatten() {
            if !shown.iter().any(|&it| std::ptr::eq(it, face.triangle)) {
                shown.push(face.triangle);
            }
        }
        let light = |sample: &Vec<Face<'_, 'a>>| {
            let mut light = self.in_range(self.backdrop(pixel.center));
            for &Face { solid, triangle, part, .. } in sample {
                // The parts of a clipped triangle are blended one by one, but otherwise shaded as one.
                let is_same = |other: &Face<'_, 'a>| match is_blended(&solid.body.finish) {
                    true => std::ptr::eq(other.part, part),
                    false => std::ptr::eq(other.triangle, triangle),
                };
                let own = samples[layers.iter().position(|it| it.iter().any(is_same)).unwrap()];
                let number = shown.iter().position(|&it| std::ptr::eq(it, triangle)).unwrap();
                let leeway = Leeway { shadow_edges: leeway.shadow_edges.of_part(number), ..leeway };
                let color =
                    self.shade(solid, triangle, (self.centroid(triangle, pixel, own), own), leeway);
                light = match solid.body.finish.alpha_mode {
                    AlphaMode::Blend => light.lerp(color.truncate(), color.w),
                    AlphaMode::Add => light + color.truncate() * color.w,
                    _ => color.truncate(),
                };
            }
            let light = light * f64::from(self.scene.environment.exposure);
            if self.is_tone_mapped() { neutral(light) } else { light.min(DVec3::ONE) }
        };
        let mean = layers.iter().map(light).sum::<DVec3>() / samples.len() as f64;
        encode(mean.extend(1.0)).truncate() * 255.0
    }

    /// The view depth of the nearest face at this place in the picture.
    pub fn depth(&self, at: DVec2) -> Option<f64> {
        self.faces(at).map(|face| face.depth).min_by(f64::total_cmp)
    }

    /// Every face between the near and far planes at this place.
    fn faces(&self, at: DVec2) -> impl Iterator<Item = Face<'_, 'a>> {
        let ray = self.lens.ray(at);
        let faces = self.solids.iter().flat_map(move |solid| {
            let hits = solid.seen_by(ray);
            hits.map(move |(triangle, part, hit)| Face {
                solid,
                triangle,
                part,
                depth: hit.distance,
            })
        });
        faces.filter(|face| face.depth <= self.lens.far())
    }

    /// The faces that show at one sample, in the order in which they are drawn.
    fn layers(&self, at: DVec2, pixel: Pixel<'_>, leeway: Leeway) -> Vec<Face<'_, 'a>> {
        let alpha = |&Face { solid, triangle, part, .. }: &Face<'_, 'a>| {
            let covered =
                pixel.samples.iter().find(|&&at| part.cross(self.lens.ray(at)).is_inside());
            let point = self.centroid(triangle, pixel, *covered.unwrap());
            let point = triangle.interpolate(self.weights(triangle, point));
            albedo(solid, &point, 0.0, Shortcuts::default()).w
        };
        let (mut blended, solid): (Vec<_>, Vec<_>) =
            self.faces(at).partition(|face| is_blended(&face.solid.body.finish));
        let is_solid = |face: &Face<'_, 'a>| {
            !is_hole(&face.solid.body.finish, alpha(face) + leeway.alpha_bias)
        };
        let mut solid = Vec::from_iter(solid.into_iter().filter(is_solid));
        solid.sort_by(|a, b| a.depth.total_cmp(&b.depth));
        let tie = if leeway.furthest_wins_ties { 1e-6 } else { 0.0 };
        let nearest =
            solid.iter().copied().rfind(|face| face.depth <= solid[0].depth * (1.0 + tie));
        let hiding = blended.iter().filter(|face| {
            face.solid.body.finish.alpha_mode == AlphaMode::Blend && alpha(face) > 1.0 - 1e-9
        });
        let limit =
            nearest.iter().chain(hiding).map(|face| face.depth).fold(f64::INFINITY, f64::min);
        blended.retain(|face| face.depth <= limit);
        nearest.into_iter().chain(blended).collect()
    }

    fn weights(&self, triangle: &Triangle, at: DVec2) -> DVec3 {
        triangle.shaded.cross(self.lens.ray(at)).weights
    }

    /// The pixel's centre if that is inside the triangle, and else the sample.
    fn centroid(&self, triangle: &Triangle, pixel: Pixel<'_>, sample: DVec2) -> DVec2 {
        let is_inside = triangle.shaded.cross(self.lens.ray(pixel.center)).is_inside();
        if is_inside { pixel.center } else { sample }
    }

    fn is_tone_mapped(&self) -> bool {
        self.scene.environment.tone_mapping == ToneMapping::Neutral
    }

    /// With no tone mapping, each layer is cut off at 1 before it is blended.
    fn in_range(&self, light: DVec3) -> DVec3 {
        light.clamp(DVec3::ZERO, if self.is_tone_mapped() { DVec3::INFINITY } else { DVec3::ONE })
    }

    fn backdrop(&self, at: DVec2) -> DVec3 {
        let Some(sky) = self.scene.environment.sky else {
            return rgb(self.scene.environment.background);
        };
        let y = self.lens.ray(at).step.normalize().y;
        let pole = if y > 0.0 { sky.zenith } else { sky.ground };
        rgb(sky.horizon).lerp(rgb(pole), 1.0 - (1.0 - y.abs()).powi(2))
    }

    /// The colour and alpha of the triangle `at` a place in the picture. Shadows are found at `sample`.
    fn shade(
        &self,
        solid: &Solid<'_>,
        triangle: &Triangle,
        (at, sample): (DVec2, DVec2),
        leeway: Leeway,
    ) -> DVec4 {
        const NUDGE: f64 = 1e-4;
        let (ray, finish) = (self.lens.ray(at), &solid.body.finish);
        let crossing = triangle.shaded.cross(ray);
        let mut point = triangle.interpolate(crossing.weights);
        let side = -triangle.shaded.front.dot(ray.step).signum();
        (point.position, point.normal) = (ray.at(crossing.distance), point.normal * side);
        let uv_rate = |way: DVec2| {
            let beside = triangle
                .interpolate(triangle.shaded.cross(self.lens.ray(at + way * NUDGE)).weights);
            beside.uv.distance(point.uv) / NUDGE
        };
        let albedo =
            albedo(solid, &point, uv_rate(DVec2::X).max(uv_rate(DVec2::Y)), leeway.shortcuts);

        let uv = map_transform().transform_point2(point.uv);
        let maps = finish.maps.as_ref().map(|maps| maps.sample(uv, 0.0, leeway.shortcuts));
        let surface = Surface::new(finish, albedo.truncate(), &point, side, maps);
        let mut color = albedo.truncate();
        if !finish.unlit {
            color *= rgb(self.scene.environment.ambient) * surface.occlusion;
            let receiver = Receiver {
                position: triangle.interpolate(self.weights(triangle, sample)).position,
                shaded: point.position,
                front: triangle.exact.front * side,
                normal: point.normal,
                curved_side: triangle.curved_side(),
                pixel: self.lens.ray(at + DVec2::X).at(crossing.distance).distance(point.position),
            };
            for (number, light) in self.lights(point.position).into_iter().enumerate() {
                let Light { towards, distance, power, has_shadows } = light;
                let edges = leeway.shadow_edges.of_part(number);
                let in_shadow = |position, to_light| self.in_shadow(position, to_light);
                let visibility = match has_shadows {
                    true => receiver.visibility(towards, distance, edges, in_shadow),
                    false => 1.0,
                };
                color += power * visibility * surface.reflected(towards, -ray.step.normalize());
            }
        }
        color += surface.emissive;
        if let Some(Fog { color: fog, start, end, .. }) = self.scene.environment.fog {
            let share = (crossing.distance - f64::from(start)) / f64::from(end - start);
            // What lies behind added light has the fog's colour already, so fog only dims it.
            let fog = if finish.alpha_mode == AlphaMode::Add { DVec3::ZERO } else { rgb(fog) };
            color = color.lerp(fog, share.clamp(0.0, 1.0));
        }
        self.in_range(color).extend(albedo.w.clamp(0.0, 1.0))
    }

    /// Each light, as it would reach `position` if nothing cast a shadow.
    fn lights(&self, position: DVec3) -> Vec<Light> {
        let suns = self.suns.iter().map(|&(sun, towards)| Light {
            towards,
            distance: f64::INFINITY,
            power: rgb(sun.color * sun.intensity),
            has_shadows: sun.shadows,
        });
        let local = self.local_lights.iter().map(|(light, matrix)| {
            let (towards, distance) = (matrix.w_axis.truncate() - position).normalize_and_length();
            let mut falloff = (1.0 - (distance / f64::from(light.range)).powi(4)).clamp(0.0, 1.0)
                / distance.powi(2);
            if light.outer.is_finite() {
                let axis = matrix.transform_vector3(light.direction.as_dvec3()).normalize();
                let [inner, outer] = [light.inner, light.outer].map(|angle| f64::from(angle).cos());
                falloff *= ((-axis.dot(towards) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2);
            }
            Light {
                towards,
                distance,
                power: rgb(light.color * light.intensity) * falloff,
                has_shadows: light.shadows,
            }
        });
        suns.chain(local).filter(|light| light.power != DVec3::ZERO).collect()
    }

    fn in_shadow(&self, position: DVec3, to_light: DVec3) -> bool {
        let (step, distance) = (-to_light).normalize_and_length();
        let mut casters = self.solids.iter().filter(|it| !is_blended(&it.body.finish));
        casters.any(|solid| {
            let hits = solid.in_the_way_of(Ray { origin: position, step });
            hits.filter(|(_, hit)| (-distance..-1e-9).contains(&hit.distance)).any(
                |(triangle, hit)| {
                    let point = triangle.interpolate(hit.weights);
                    !is_hole(&solid.body.finish, albedo(solid, &point, 0.0, Shortcuts::default()).w)
                },
            )
        })
    }
}

struct Light {
    towards: DVec3,
    distance: f64,
    power: DVec3,
    has_shadows: bool,
}

fn is_blended(finish: &Finish) -> bool {
    matches!(finish.alpha_mode, AlphaMode::Blend | AlphaMode::Add)
}

fn albedo(solid: &Solid<'_>, point: &Corner, footprint: f64, shortcuts: Shortcuts) -> DVec4 {
    let finish = &solid.body.finish;
    let texel = finish.texels.as_ref().map(|texels| texels.sample(point.uv, footprint, shortcuts));
    channels(finish.color * solid.body.tint.unwrap_or_default())
        * point.color
        * texel.unwrap_or(DVec4::ONE)
}

fn is_hole(finish: &Finish, alpha: f64) -> bool {
    matches!(finish.alpha_mode, AlphaMode::Mask(cutoff) if alpha < cutoff.into())
}

pub fn rgb(color: Color) -> DVec3 {
    channels(color).truncate()
}
