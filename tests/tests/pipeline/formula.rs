//! The BRDFs and the tone mapper for the ray caster, as their specifications write them.

use std::f64::consts::PI;

use cubelet::glam::{DAffine2, DVec2, DVec3, DVec4};

use crate::ray_caster::rgb;
use crate::scene::{Finish, MAP_TRANSFORM};
use crate::solids::Corner;
use crate::texels::encode;

pub struct Surface {
    albedo: DVec3,
    normal: DVec3,
    specular: (f64, f64),
    physical: Option<(f64, f64)>,
    pub occlusion: f64,
    pub emissive: DVec3,
}

impl Surface {
    /// `side` is -1 on a back face, and `maps` is the texel of [`Finish::maps`] as light.
    pub fn new(
        finish: &Finish,
        albedo: DVec3,
        point: &Corner,
        side: f64,
        maps: Option<DVec4>,
    ) -> Self {
        let numbers = maps.map_or(DVec4::ONE, encode);
        let normal = maps.map_or(point.normal, |_| {
            let bump = numbers * 2.0 - 1.0;
            let tangent = point.tangent.truncate();
            let bitangent = point.normal.cross(tangent) * point.tangent.w;
            // The way on the surface in which a step across the map leads. The bitangent is against v.
            let on_surface = |step: DVec2| {
                let way = map_transform().inverse().transform_vector2(step).normalize();
                tangent * side * way.x - bitangent * way.y
            };
            let right = on_surface(DVec2::X);
            let up = on_surface(DVec2::NEG_Y);
            (right * bump.x + up * bump.y + point.normal * bump.z).normalize()
        });
        Self {
            albedo,
            normal,
            specular: (finish.specular.0.into(), finish.specular.1.into()),
            physical: finish.physical.map(|(metallic, roughness)| {
                (f64::from(metallic) * numbers.z, f64::from(roughness) * numbers.y)
            }),
            occlusion: numbers.x,
            emissive: rgb(finish.emissive) * maps.unwrap_or(DVec4::ONE).truncate(),
        }
    }

    /// What a light of 1 from `light` sends along `view`.
    pub fn reflected(&self, light: DVec3, view: DVec3) -> DVec3 {
        let (normal, half) = (self.normal, (light + view).normalize());
        let (nl, nv, nh) = (normal.dot(light), normal.dot(view).abs(), normal.dot(half).max(0.0));
        if nl <= 0.0 {
            return DVec3::ZERO;
        }
        let Some((metallic, roughness)) = self.physical else {
            return nl * (self.albedo + self.specular.0 * nh.powf(self.specular.1));
        };
        let a2 = roughness.max(0.05).powi(4);
        let distribution = a2 / (PI * (nh * nh * (a2 - 1.0) + 1.0).powi(2));
        let visibility = 0.5
            / (nl * (a2 + (1.0 - a2) * nv * nv).sqrt() + nv * (a2 + (1.0 - a2) * nl * nl).sqrt());
        let f0 = DVec3::splat(0.04).lerp(self.albedo, metallic);
        let fresnel = f0 + (1.0 - f0) * (1.0 - view.dot(half).abs()).powi(5);
        let diffuse = (1.0 - fresnel) * self.albedo * (1.0 - metallic) / PI;
        PI * nl * (diffuse + fresnel * distribution * visibility)
    }
}

/// From a mesh's UVs to those of [`Finish::maps`].
pub fn map_transform() -> DAffine2 {
    DAffine2::from_cols_array(&MAP_TRANSFORM.map(f64::from))
}

/// Khronos PBR Neutral.
pub fn neutral(light: DVec3) -> DVec3 {
    const START: f64 = 0.8 - 0.04;
    let low = light.min_element();
    let light = light - if low < 0.08 { low - 6.25 * low * low } else { 0.04 };
    let peak = light.max_element();
    if peak < START {
        return light;
    }
    let new_peak = 1.0 - (1.0 - START).powi(2) / (peak + 1.0 - 2.0 * START);
    (light * new_peak / peak)
        .lerp(DVec3::splat(new_peak), 1.0 - 1.0 / (0.15 * (peak - new_peak) + 1.0))
}
