//! glTF lights, from `KHR_lights_punctual`, as the engine's.
//!
//! glTF measures a sun in lux and other lights in candela. One lux on white paper gives a radiance
//! of 1/π, where the engine's intensity 1 gives 1, so intensities are divided by π.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{Affine3, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::document::{Document, extension};
use super::nodes::Tree;
use crate::assets::model::parts::{Light, Parts};
use crate::assets::model::sources::Sources;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::scene::{PointLight, SpotLight, Sun};

pub(super) const EXTENSION: &str = "KHR_lights_punctual";
/// No light gives a typical part of its model more than this. Lights in real units, as Blender
/// writes them, would otherwise turn the whole picture white.
const BRIGHTEST: f32 = 1.5;
/// A light without a range ends where it has faded to this.
const FAINTEST: f32 = 0.001;
/// The least range and the least angle, so that no light has a size of zero.
const SMALLEST: f32 = 0.001;
/// The parts that are looked at to find a typical one: all, while that is at most this many for all
/// the lights together, and never fewer than the second number for each.
const SAMPLED_PARTS: usize = 1 << 22;
const LEAST_SAMPLED_PARTS: usize = 64;

#[derive(Deserialize)]
struct Reference {
    light: usize,
}

#[derive(Deserialize)]
struct LightJson {
    #[serde(rename = "type")]
    kind: Kind,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Directional,
    Point,
    Spot,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

/// Gives each node in the scene its light, once the meshes are in place. One that is broken is a warning.
pub(super) fn attach(document: &Document, tree: &mut Tree, sources: &mut Sources) {
    let mut lights = Vec::new();
    for (index, (node, part)) in document.nodes.iter().zip(&tree.part_of).enumerate() {
        let others = node.extensions.as_ref().map(|extensions| &extensions.others);
        let (&Some(part), Some(reference)) = (part, extension(others, EXTENSION).transpose())
        else {
            continue;
        };
        match reference.and_then(|reference| read(&document.extensions, reference)) {
            Ok(light) => lights.push((part, light)),
            Err(error) => {
                sources.warn(error.at(format_args!("the light of node {index} is left out")))
            }
        }
    }
    if !lights.is_empty() {
        let dimming = BRIGHTEST / most_light(&lights, &tree.parts).max(BRIGHTEST);
        lights.iter().for_each(|(part, light)| tree.parts.set_light(*part, light.convert(dimming)));
    }
}

fn read(extensions: &Value, Reference { light: index }: Reference) -> Result<LightJson> {
    let json = extensions[EXTENSION]["lights"].get(index);
    let json = json.ok_or_else(|| format!("there is no light {index}"))?;
    let light = LightJson::deserialize(json).map_err(Error::new)?;
    let strength = light.color().to_vec3() * light.intensity();
    match strength.is_finite() && strength.min_element() >= 0.0 && light.intensity() >= 0.0 {
        true => Ok(light),
        false => Err(Error::new("its strength is negative or not finite")),
    }
}

/// The most that any of the lights gives to a typical one of the parts that it reaches, which is the one
/// at the median distance.
fn most_light(lights: &[(usize, LightJson)], parts: &Parts) -> f32 {
    let matrices = parts.matrices();
    let is_visible = parts.visibilities();
    let boxes = (0..parts.len()).filter(|&part| is_visible[part]).filter_map(|part| {
        Some(parts[part].piece.as_ref()?.mesh.bounds().transformed(&matrices[part]))
    });
    let boxes = Vec::from_iter(boxes);
    let samples = (SAMPLED_PARTS / lights.len()).max(LEAST_SAMPLED_PARTS);
    let sampled = boxes.iter().step_by(boxes.len().div_ceil(samples).max(1));
    let arriving = |(part, light): &(usize, LightJson)| {
        // A file of lights alone is meant for things that are about a unit away.
        if light.kind == Kind::Directional || boxes.is_empty() {
            return light.peak();
        }
        // A large part, such as a room around the light, is about as far away as its own radius.
        let position: Vec3 = matrices[*part].translation;
        let distance = |it: &Aabb| it.center().distance(position).max(it.size().length() / 2.0);
        let reached = sampled.clone().filter(|bounds| light.reaches(&matrices[*part], bounds));
        let mut distances = Vec::from_iter(reached.map(distance));
        let Some(last) = distances.len().checked_sub(1) else { return 0.0 };
        let median = *distances.select_nth_unstable_by(last / 2, f32::total_cmp).1;
        light.peak() / (median * median)
    };
    let shining = lights.iter().filter(|(part, _)| is_visible[*part]);
    shining.map(arriving).filter(|light| light.is_finite()).fold(0.0, f32::max)
}

impl LightJson {
    /// Whether a point or spot light with this matrix may light anything in a box.
    fn reaches(&self, matrix: &Affine3, bounds: &Aabb) -> bool {
        let position = matrix.translation;
        let gap = position.max(bounds.min).min(bounds.max).distance(position);
        if self.range().is_some_and(|range| gap >= range) {
            return false;
        }
        if self.kind != Kind::Spot {
            return true;
        }
        let axis = (-matrix.matrix3.z_axis).normalize_or_zero();
        let to_center = bounds.center() - position;
        let half_size = bounds.size() / 2.0;
        let is_behind = to_center.dot(axis) + half_size.dot(axis.abs()) < 0.0;
        // The sphere around the box takes up this angle to either side of its centre. It is NaN from inside.
        let spread = libm::asinf(half_size.length() / to_center.length());
        let is_beside = to_center.angle_between(axis) - spread > self.outer_angle();
        !is_behind && !is_beside
    }

    fn range(&self) -> Option<f32> {
        self.range.filter(|range| range.is_normal() && *range > 0.0)
    }

    fn outer_angle(&self) -> f32 {
        self.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(SMALLEST, FRAC_PI_2)
    }

    fn color(&self) -> Color {
        self.color.map_or(Color::WHITE, |[r, g, b]| Color::rgb(r, g, b))
    }

    fn intensity(&self) -> f32 {
        self.intensity.unwrap_or(1.0) / PI
    }

    /// The strength of its strongest channel.
    fn peak(&self) -> f32 {
        self.color().to_vec3().max_element() * self.intensity()
    }

    fn convert(&self, dimming: f32) -> Light {
        let (color, intensity) = (self.color(), self.intensity() * dimming);
        let reach = ((self.peak() * dimming).sqrt() / FAINTEST.sqrt()).max(SMALLEST);
        let range = self.range().unwrap_or(reach);
        match self.kind {
            Kind::Directional => Light::Sun(Sun::default().with_light(color, intensity)),
            Kind::Point => Light::Point(PointLight::new(color, intensity, range)),
            Kind::Spot => {
                let outer = self.outer_angle();
                let inner = self.spot.inner_cone_angle.unwrap_or(0.0).clamp(0.0, outer);
                Light::Spot(SpotLight::new(color, intensity, range).with_cone(inner, outer))
            }
        }
    }
}
