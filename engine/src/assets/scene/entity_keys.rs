//! An entity of a scene file, key by key, for both loading and saving.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::control_keys::{FlyKeys, FollowKeys, OrbitKeys};
use super::effect_keys::{BillboardKeys, EmitterKeys, LayerKeys, TreeTintKeys};
use super::light_keys::{PointLightKeys, SpotLightKeys, SunKeys};
use super::physics_keys::{CharacterKeys, ColliderKeys, RigidBodyKeys};
use super::reference::Reference;
use super::sound_keys::SoundKeys;
use super::syntax::{NameOr, Named, Object, Text};
use super::tween_keys::TweenKeys;
use super::values::{Angle, Json};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::scene::{AnimationPlayer, Camera, Handedness, Projection, Spin, Viewport};

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EntityKeys<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Json<Reference>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<Json<Reference>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Json<Vec3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Json<Quat>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<Json<Vec3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spin: Option<Json<Spin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tween: Option<Box<Object<TweenKeys>>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub mesh: Option<Text<'a>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub material: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tint: Option<Json<Color>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cast_shadows: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receive_shadows: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub morph_weights: Option<Vec<Json<f32>>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub model: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_lights: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solid: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub animation: Option<NameOr<AnimationKeys>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<Object<CameraKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Json<Viewport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fly_control: Option<Box<Object<FlyKeys>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orbit_control: Option<Box<Object<OrbitKeys>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_control: Option<Box<Object<FollowKeys>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smooth: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<LayerKeys>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree_tint: Option<Box<Object<TreeTintKeys>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub billboard: Option<Object<BillboardKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emitter: Option<Box<Object<EmitterKeys>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sun: Option<Object<SunKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub point_light: Option<Object<PointLightKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot_light: Option<Object<SpotLightKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collider: Option<Object<ColliderKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<Object<CharacterKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rigid_body: Option<Box<Object<RigidBodyKeys>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sound: Option<Box<Object<SoundKeys>>>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub components: Named<Box<RawValue>>,
}

impl EntityKeys<'_> {
    /// Whether there is any key besides those that say which entity this is.
    pub fn overrides_anything(&self) -> bool {
        // Only the keys that are there are written. One that cannot be is an error later.
        let Ok(Value::Object(written)) = serde_json::to_value(self) else { return true };
        written.keys().any(|key| key != "parent" && key != "part")
    }
}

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

impl CameraKeys {
    pub fn of(camera: &Camera) -> Self {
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
    pub fn build(&self) -> Result<Camera> {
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
}

impl Default for CameraKeys {
    fn default() -> Self {
        let plain = Self::of(&Camera::default());
        // Otherwise a `height` alone would count as giving both.
        Self { fov: None, ..plain }
    }
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnimationKeys {
    pub name: String,
    time: Option<Json<f32>>,
    speed: Option<Json<f32>>,
    looping: Option<bool>,
}

impl AnimationKeys {
    /// `None` for a player that is stopped.
    pub fn of(player: &AnimationPlayer) -> Option<Self> {
        let (time, speed) = (Some(Json(player.time())), Some(Json(player.speed)));
        Some(Self {
            name: player.current()?.to_owned(),
            time,
            speed,
            looping: Some(player.loops()),
        })
    }

    /// Gives the player those of the keys that are `wanted`.
    pub fn apply(&self, player: &mut AnimationPlayer, is_wanted: impl Fn(&str) -> bool) -> Result {
        if is_wanted("speed") {
            player.speed = Json::or(self.speed, 1.0);
        }
        if is_wanted("looping") {
            player.looping = self.looping.unwrap_or(true);
        }
        if is_wanted("name") {
            player.play(&self.name)?;
        }
        if let Some(Json(time)) = self.time.filter(|_| is_wanted("time")) {
            player.seek(time);
        }
        Ok(())
    }
}

impl From<&str> for AnimationKeys {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}
