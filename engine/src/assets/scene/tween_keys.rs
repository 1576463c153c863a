//! An entity's `tween`, key by key, for both loading and saving.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::component_keys::{ComponentKeys, Media};
use super::syntax::Object;
use super::values::Json;
use crate::error::Result;
use crate::scene::{Ease, Repeat, Transform, Tween};

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TweenKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<Json<Vec3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<Json<Quat>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<Json<Vec3>>,
    seconds: Json<f32>,
    delay: Json<f32>,
    ease: Ease,
    repeat: Repeat,
    despawn: bool,
    time: Json<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Object<StartKeys>>,
}

/// Where a tween that is under way began.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct StartKeys {
    position: Json<Vec3>,
    rotation: Json<Quat>,
    scale: Json<Vec3>,
}

impl ComponentKeys for TweenKeys {
    type Component = Tween;

    fn of(tween: &Tween) -> Self {
        let start = |Transform { position, rotation, scale }| {
            Object(StartKeys {
                position: Json(position),
                rotation: Json(rotation),
                scale: Json(scale),
            })
        };
        Self {
            position: tween.position.map(Json),
            rotation: tween.rotation.map(Json),
            scale: tween.scale.map(Json),
            seconds: Json(tween.seconds.max(0.0)),
            delay: Json(tween.delay.max(0.0)),
            ease: tween.ease,
            repeat: tween.repeat,
            despawn: tween.despawn,
            time: Json(tween.time),
            from: tween.start.map(start),
        }
    }

    fn build(&self, _: &Media) -> Result<Tween> {
        if self.seconds.0 < 0.0 || self.delay.0 < 0.0 {
            return Err("tween: `seconds` and `delay` must be 0 or more".into());
        }
        let start = |Object(keys): &Object<StartKeys>| Transform {
            position: keys.position.0,
            rotation: keys.rotation.0,
            scale: keys.scale.0,
        };
        Ok(Tween {
            position: self.position.map(|Json(it)| it),
            rotation: self.rotation.map(|Json(it)| it),
            scale: self.scale.map(|Json(it)| it),
            seconds: self.seconds.0,
            delay: self.delay.0,
            ease: self.ease,
            repeat: self.repeat,
            despawn: self.despawn,
            time: self.time.0,
            start: self.from.as_ref().map(start),
        })
    }
}

impl Default for TweenKeys {
    fn default() -> Self {
        Self::of(&Tween::new(1.0))
    }
}
