//! The lights of a scene file, key by key, for both loading and saving.

use std::ops::Not;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::component_keys::{ComponentKeys, Media};
use super::values::{Angle, Json};
use crate::color::Color;
use crate::error::Result;
use crate::scene::{PointLight, SpotLight, Sun};

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SunKeys {
    direction: Json<Vec3>,
    pub color: Json<Color>,
    intensity: Json<f32>,
    shadows: bool,
}

impl ComponentKeys for SunKeys {
    type Component = Sun;

    fn of(sun: &Sun) -> Self {
        let &Sun { direction, color, intensity, shadows } = sun;
        Self { direction: Json(direction), color: Json(color), intensity: Json(intensity), shadows }
    }

    fn build(&self, _: &Media) -> Result<Sun> {
        let sun = Sun::shining(self.direction.0).with_light(self.color.0, self.intensity.0);
        Ok(sun.with_shadows(self.shadows))
    }
}

impl Default for SunKeys {
    fn default() -> Self {
        Self::of(&Sun::default())
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PointLightKeys {
    pub color: Json<Color>,
    intensity: Json<f32>,
    range: Json<f32>,
    #[serde(skip_serializing_if = "Not::not")]
    shadows: bool,
}

impl ComponentKeys for PointLightKeys {
    type Component = PointLight;
    const OMITTED: &str = r#"{"shadows": false}"#;

    fn of(light: &PointLight) -> Self {
        let &PointLight { color, intensity, range, shadows } = light;
        Self { color: Json(color), intensity: Json(intensity), range: Json(range), shadows }
    }

    fn build(&self, _: &Media) -> Result<PointLight> {
        Ok(PointLight::new(self.color.0, self.intensity.0, self.range.0).with_shadows(self.shadows))
    }
}

impl Default for PointLightKeys {
    fn default() -> Self {
        Self::of(&PointLight::default())
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SpotLightKeys {
    pub color: Json<Color>,
    intensity: Json<f32>,
    range: Json<f32>,
    shadows: bool,
    direction: Json<Vec3>,
    inner: Json<Angle>,
    outer: Json<Angle>,
}

impl ComponentKeys for SpotLightKeys {
    type Component = SpotLight;

    fn of(light: &SpotLight) -> Self {
        let &SpotLight { color, intensity, range, shadows, direction, inner, outer } = light;
        Self {
            color: Json(color),
            intensity: Json(intensity),
            range: Json(range),
            shadows,
            direction: Json(direction),
            inner: Json(Angle(inner)),
            outer: Json(Angle(outer)),
        }
    }

    fn build(&self, _: &Media) -> Result<SpotLight> {
        let (Json(Angle(inner)), Json(Angle(outer))) = (self.inner, self.outer);
        if inner < 0.0 || outer < inner || outer > std::f32::consts::PI {
            return Err(
                "spot_light: `inner` must be from 0 to `outer`, and `outer` at most 180".into()
            );
        }
        let light = SpotLight::new(self.color.0, self.intensity.0, self.range.0);
        Ok(light
            .with_direction(self.direction.0)
            .with_cone(inner, outer)
            .with_shadows(self.shadows))
    }
}

impl Default for SpotLightKeys {
    fn default() -> Self {
        Self::of(&SpotLight::default())
    }
}
