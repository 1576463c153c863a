//! The camera controls of a scene file, key by key, for both loading and saving.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::reference::Reference;
use super::values::{Angle, Json};
use crate::error::Result;
use crate::input::{FlyControl, FollowControl, OrbitControl};

/// Marks a [`FlyControl`] that is there only so that a scene can be looked at. It is not saved.
pub(crate) struct ViewerControl;

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FlyKeys {
    speed: Json<f32>,
    turn_speed: Json<Angle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Json<u32>>,
}

impl FlyKeys {
    pub fn of(&FlyControl { speed, turn_speed, player }: &FlyControl) -> Self {
        Self { speed: Json(speed), turn_speed: Json(Angle(turn_speed)), player: player_key(player) }
    }

    pub fn build(&self) -> Result<FlyControl> {
        let Json(Angle(turn_speed)) = self.turn_speed;
        Ok(FlyControl { speed: self.speed.0, turn_speed, player: player(self.player)? })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OrbitKeys {
    center: Json<Vec3>,
    turn_speed: Json<Angle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Json<u32>>,
}

impl OrbitKeys {
    pub fn of(&OrbitControl { center, turn_speed, player }: &OrbitControl) -> Self {
        Self {
            center: Json(center),
            turn_speed: Json(Angle(turn_speed)),
            player: player_key(player),
        }
    }

    pub fn build(&self) -> Result<OrbitControl> {
        let Json(Angle(turn_speed)) = self.turn_speed;
        Ok(OrbitControl { center: self.center.0, turn_speed, player: player(self.player)? })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FollowKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Json<Reference>>,
    offset: Json<Vec3>,
    distance: Json<f32>,
    lag: Json<f32>,
    turn_speed: Json<Angle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Json<u32>>,
}

impl FollowKeys {
    pub fn of(control: &FollowControl, target: Option<Reference>) -> Self {
        Self {
            target: target.map(Json),
            offset: Json(control.offset),
            distance: Json(control.distance),
            lag: Json(control.lag),
            turn_speed: Json(Angle(control.turn_speed)),
            player: player_key(control.player),
        }
    }

    pub fn build(&self, target: Entity) -> Result<FollowControl> {
        let mut control = FollowControl::new(target, self.distance.0).with_offset(self.offset.0);
        control.lag = self.lag.0;
        control.turn_speed = self.turn_speed.0.0;
        control.player = player(self.player)?;
        Ok(control)
    }
}

fn player_key(player: Option<u8>) -> Option<Json<u32>> {
    player.map(|player| Json(player.into()))
}

fn player(key: Option<Json<u32>>) -> Result<Option<u8>> {
    let player = key.map(|Json(player)| u8::try_from(player)).transpose();
    player.map_err(|_| "`player` is from 0 to 255".into())
}

impl Default for FlyKeys {
    fn default() -> Self {
        Self::of(&FlyControl::default())
    }
}

impl Default for OrbitKeys {
    fn default() -> Self {
        Self::of(&OrbitControl::default())
    }
}

impl Default for FollowKeys {
    fn default() -> Self {
        Self::of(&FollowControl::new(Entity::DANGLING, 5.0), None)
    }
}
