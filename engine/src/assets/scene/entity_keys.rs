//! An entity of a scene file, key by key, and the table of built-in components.
//!
//! A new component takes an implementation of [`ComponentKeys`] and a line of the table at the end of this
//! file. It is then loaded, saved, merged and shown in the inspector.

use glam::{Quat, Vec3};
use hecs::EntityBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::camera_keys::CameraKeys;
use super::codec::Codec;
use super::component_keys::{self, ComponentKeys, Media, Saving};
use super::control_keys::{FlyKeys, FollowKeys, OrbitKeys};
use super::effect_keys::{BillboardKeys, EmitterKeys, LayerKeys, OpacityKey, TreeTintKeys};
use super::light_keys::{PointLightKeys, SpotLightKeys, SunKeys};
use super::physics_keys::{CharacterKeys, ColliderKeys, RigidBodyKeys};
use super::reference::Reference;
use super::sound_keys::SoundKeys;
use super::syntax::{NameOr, Named, Text};
use super::tween_keys::TweenKeys;
use super::values::Json;
use crate::color::Color;
use crate::error::Result;
use crate::scene::{AnimationPlayer, Spin, Viewport};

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

impl EntityKeys<'_> {
    /// Whether there is any key besides those that say which entity this is.
    pub fn overrides_anything(&self) -> bool {
        // Only the keys that are there are written. One that cannot be is an error later.
        let Ok(Value::Object(written)) = serde_json::to_value(self) else { return true };
        written.keys().any(|key| key != "parent" && key != "part")
    }
}

/// Declares an entity's keys. Those that are spelt out here are the ones that most entities have, which a
/// [`Row`](super::list::Row) keeps packed, and those that are about other entities too.
macro_rules! entity_keys {
    ($($key:ident: $keys:ty,)*) => {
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
            #[serde(borrow, skip_serializing_if = "Option::is_none")]
            pub tree_material: Option<Text<'a>>,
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
            pub smooth: Option<bool>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub hidden: Option<bool>,
            $(
                #[serde(deserialize_with = "component_keys::read", skip_serializing_if = "Option::is_none")]
                pub $key: Option<Box<$keys>>,
            )*
            #[serde(skip_serializing_if = "Named::is_empty")]
            pub components: Named<Box<RawValue>>,
        }

        impl EntityKeys<'_> {
            /// The keys of the table's components, and no others.
            pub fn of_table(saving: &mut Saving<'_, '_>) -> Result<Self> {
                Ok(Self { $($key: saving.keys()?,)* ..Self::default() })
            }
        }

        /// The keys that few entities have, kept apart so that a row stays small.
        pub(super) struct Extras {
            $(pub $key: Option<Box<$keys>>,)*
            pub components: Named<Box<RawValue>>,
        }

        impl Extras {
            /// `None` if the entity has none of them.
            pub fn take(keys: &mut EntityKeys<'_>) -> Option<Self> {
                let has_any = $(keys.$key.is_some() ||)* !keys.components.is_empty();
                has_any.then(|| Self {
                    $($key: keys.$key.take(),)*
                    components: std::mem::take(&mut keys.components),
                })
            }

            /// Adds the table's components to `builder`.
            pub fn build(&self, media: &Media, builder: &mut EntityBuilder) -> Result {
                $(if let Some(keys) = &self.$key {
                    builder.add(keys.build(media)?);
                })*
                Ok(())
            }
        }

        pub(super) const TABLE: &[(&str, Codec)] = &[$((stringify!($key), Codec::of::<$keys>()),)*];
    };
}

entity_keys! {
    tween: TweenKeys,
    camera: CameraKeys,
    viewport: Json<Viewport>,
    fly_control: FlyKeys,
    orbit_control: OrbitKeys,
    follow_control: FollowKeys,
    layers: LayerKeys,
    tree_tint: TreeTintKeys,
    opacity: OpacityKey,
    billboard: BillboardKeys,
    emitter: EmitterKeys,
    sun: SunKeys,
    point_light: PointLightKeys,
    spot_light: SpotLightKeys,
    collider: ColliderKeys,
    character: CharacterKeys,
    rigid_body: RigidBodyKeys,
    sound: SoundKeys,
}

impl Extras {
    pub fn sound_file(&self) -> Option<&str> {
        Some(&self.sound.as_ref()?.file)
    }

    pub fn texture_file(&self) -> Option<&str> {
        self.emitter.as_ref()?.texture.as_deref()
    }

    /// The colour of each light that the entity has.
    pub fn light_colors(&self) -> impl Iterator<Item = Color> {
        let sun = self.sun.as_ref().map(|sun| sun.color.0);
        let point = self.point_light.as_ref().map(|light| light.color.0);
        let spot = self.spot_light.as_ref().map(|light| light.color.0);
        [sun, point, spot].into_iter().flatten()
    }
}
