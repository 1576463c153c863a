//! The objects of a scene file's environment, key by key, for both loading and saving.

use serde::{Deserialize, Serialize};

use super::values::Json;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::scene::{AmbientOcclusion, Fog, Sky};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FogKeys {
    color: Json<Color>,
    start: Json<f32>,
    end: Json<f32>,
}

impl FogKeys {
    pub fn of(fog: &Fog) -> Self {
        Self { color: Json(fog.color), start: Json(fog.start), end: Json(fog.end) }
    }

    pub fn build(&self) -> Result<Fog> {
        if self.end.0 < self.start.0 {
            return Err(Error::new("`end` is before `start`").at("fog"));
        }
        Ok(Fog::new(self.color.0, self.start.0, self.end.0))
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OcclusionKeys {
    radius: Json<f32>,
    strength: Json<f32>,
}

impl OcclusionKeys {
    pub fn of(occlusion: &AmbientOcclusion) -> Self {
        Self {
            radius: Json(occlusion.radius.max(0.0)),
            strength: Json(occlusion.strength.max(0.0)),
        }
    }

    pub fn build(&self) -> Result<AmbientOcclusion> {
        if self.radius.0 < 0.0 || self.strength.0 < 0.0 {
            return Err(
                Error::new("`radius` and `strength` must be 0 or more").at("ambient_occlusion")
            );
        }
        Ok(AmbientOcclusion::new(self.radius.0, self.strength.0))
    }
}

impl Default for OcclusionKeys {
    fn default() -> Self {
        Self::of(&AmbientOcclusion::default())
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SkyKeys {
    zenith: Json<Color>,
    horizon: Json<Color>,
    ground: Json<Color>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lighting: Option<Json<f32>>,
}

impl SkyKeys {
    pub fn of(sky: &Sky) -> Self {
        let [zenith, horizon, ground] = [sky.zenith, sky.horizon, sky.ground].map(Json);
        Self { zenith, horizon, ground, lighting: Json::unless(sky.lighting, 0.0) }
    }

    pub fn build(&self) -> Sky {
        let sky = Sky::new(self.zenith.0, self.horizon.0, self.ground.0);
        sky.with_lighting(Json::or(self.lighting, 0.0))
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PanoramaKeys {
    pub image: String,
    pub intensity: Option<Json<f32>>,
}

impl From<&str> for PanoramaKeys {
    fn from(image: &str) -> Self {
        Self { image: image.to_owned(), intensity: None }
    }
}
