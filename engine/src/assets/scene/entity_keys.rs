//! An entity of a scene file, key by key, for both loading and saving.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::control_keys::{FlyKeys, FollowKeys, OrbitKeys};
use super::effect_keys::{BillboardKeys, EmitterKeys, LayerKeys, TreeTintKeys};
use super::light_keys::{PointLightKeys, SpotLightKeys, SunKeys};
use super::physics_keys::{CharacterKeys, ColliderKeys, RigidBodyKeys};
use super::reference::Reference;
use super::sound_keys::SoundKeys;
use super::syntax::{NameOr, Named, Object, Text};
use super::values::{Angle, Json};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::scene::{AnimationPlayer, Camera, Handedness, Layers, Projection, Spin, Viewport};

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
        let Self {
            parent: _,
            part: _,
            name,
            position,
            rotation,
            scale,
            spin,
            mesh,
            material,
            tint,
            cast_shadows,
            receive_shadows,
            morph_weights,
            model,
            model_lights: _,
            solid: _,
            animation,
            camera,
            viewport,
            fly_control,
            orbit_control,
            follow_control,
            smooth,
            hidden,
            layers,
            tree_tint,
            billboard,
            emitter,
            sun,
            point_light,
            spot_light,
            collider,
            character,
            rigid_body,
            sound,
            components,
        } = self;
        let moves = position.is_some() || rotation.is_some() || scale.is_some() || spin.is_some();
        let draws =
            mesh.is_some() || morph_weights.is_some() || material.is_some() || tint.is_some();
        let shadows = cast_shadows.is_some() || receive_shadows.is_some();
        let lights = sun.is_some() || point_light.is_some() || spot_light.is_some();
        let holds = model.is_some() || animation.is_some() || !components.is_empty();
        let collides = collider.is_some() || character.is_some() || rigid_body.is_some();
        let hands_down = hidden.is_some() || layers.is_some() || tree_tint.is_some();
        let shows = hands_down || viewport.is_some() || billboard.is_some() || emitter.is_some();
        let acts = camera.is_some() || collides || shows || sound.is_some();
        let steers = fly_control.is_some() || orbit_control.is_some() || follow_control.is_some();
        name.is_some()
            || smooth.is_some()
            || steers
            || moves
            || draws
            || shadows
            || lights
            || holds
            || acts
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
        let layers = (camera.layers != Layers::ALL).then(|| LayerKeys::of(camera.layers));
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
        let layers = self.layers.as_ref().map_or(Ok(Layers::ALL), LayerKeys::build)?;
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
