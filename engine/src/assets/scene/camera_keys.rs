//! An entity's `camera`, key by key, for both loading and saving.

use serde::{Deserialize, Serialize};

use super::component_keys::{ComponentKeys, Media, Saving};
use super::effect_keys::LayerKeys;
use super::values::{Angle, Json};
use crate::error::{Error, Result};
use crate::scene::{Camera, Handedness, Projection, RenderTarget};

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CameraKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    fov: Option<Json<Angle>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<Json<f32>>,
    near: Json<f32>,
    far: Json<f32>,
    handedness: Json<Handedness>,
    active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<LayerKeys>,
}

impl ComponentKeys for CameraKeys {
    type Component = Camera;

    fn of(camera: &Camera) -> Self {
        let (fov, height) = match camera.projection {
            Projection::Perspective { fov } => (Some(Json(Angle(fov))), None),
            Projection::Orthographic { height } => (None, Some(Json(height))),
        };
        let (near, far, handedness) =
            (Json(camera.near), Json(camera.far), Json(camera.handedness));
        let layers = LayerKeys::unless_all(camera.layers);
        Self { fov, height, near, far, handedness, active: camera.active, layers }
    }

    /// Refuses a camera through which nothing could be seen.
    fn build(&self, _: &Media) -> Result<Camera> {
        let refuse = |cause: &str| Err(Error::new(cause).at("camera"));
        let camera = match (self.fov, self.height) {
            (Some(_), Some(_)) => return refuse("give `fov` or `height`, not both"),
            (Some(Json(Angle(fov))), None) if fov <= 0.0 || fov >= std::f32::consts::PI => {
                return refuse("`fov` must be above 0 and below 180");
            }
            (None, Some(Json(height))) if height <= 0.0 => {
                return refuse("`height` must be above 0");
            }
            (Some(Json(Angle(fov))), None) => Camera::perspective(fov),
            (None, Some(Json(height))) => Camera::orthographic(height),
            (None, None) => Camera::default(),
        };
        let (Json(near), Json(far)) = (self.near, self.far);
        if camera.is_perspective() && near <= 0.0 {
            return refuse("`near` must be above 0");
        }
        if far <= near {
            return refuse("`far` must be above `near`");
        }
        let layers = LayerKeys::or_all(&self.layers)?;
        Ok(Camera {
            near,
            far,
            handedness: self.handedness.0,
            active: self.active,
            layers,
            ..camera
        })
    }

    /// Without its texture, a camera that draws one would draw the frame.
    fn saved(camera: &Camera, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        let active = camera.active && !saving.entity.has::<RenderTarget>();
        Ok(Some(Self { active, ..Self::of(camera) }))
    }
}

impl Default for CameraKeys {
    fn default() -> Self {
        let plain = Self::of(&Camera::default());
        // Otherwise a `height` alone would count as giving both.
        Self { fov: None, ..plain }
    }
}
