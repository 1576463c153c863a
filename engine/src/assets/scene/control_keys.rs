//! The camera controls of a scene file, key by key, for both loading and saving.

use std::ops::RangeInclusive;

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::component_keys::{ComponentKeys, Media, Revision, Saving};
use super::effect_keys::LayerKeys;
use super::reference::Reference;
use super::values::{Angle, Json};
use crate::error::Result;
use crate::geometry::Aabb;
use crate::input::{FlyControl, FollowControl, OrbitControl};

/// Marks a camera's control that is there only so that a file can be looked at. It is not saved.
pub(crate) struct ViewerControl;

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FlyKeys {
    speed: Json<f32>,
    turn_speed: Json<Angle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Json<u32>>,
}

impl ComponentKeys for FlyKeys {
    type Component = FlyControl;

    fn of(&FlyControl { speed, turn_speed, player }: &FlyControl) -> Self {
        Self { speed: Json(speed), turn_speed: Json(Angle(turn_speed)), player: player_key(player) }
    }

    fn build(&self, _: &Media) -> Result<FlyControl> {
        let Json(Angle(turn_speed)) = self.turn_speed;
        Ok(FlyControl { speed: self.speed.0, turn_speed, player: player(self.player)? })
    }

    fn saved(control: &FlyControl, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        Ok((!saving.entity.has::<ViewerControl>()).then(|| Self::of(control)))
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OrbitKeys {
    center: Json<Vec3>,
    turn_speed: Json<Angle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<Json<u32>>,
    min_pitch: Json<Angle>,
    max_pitch: Json<Angle>,
    min_distance: Json<f32>,
    max_distance: Json<f32>,
    pan_speed: Json<f32>,
    /// The least and the greatest corner.
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<[Json<Vec3>; 2]>,
    lag: Json<f32>,
}

impl ComponentKeys for OrbitKeys {
    type Component = OrbitControl;

    fn of(control: &OrbitControl) -> Self {
        Self {
            center: Json(control.center),
            turn_speed: Json(Angle(control.turn_speed)),
            player: player_key(control.player),
            min_pitch: Json(Angle(control.min_pitch)),
            max_pitch: Json(Angle(control.max_pitch)),
            min_distance: Json(control.min_distance),
            // No limit at all is one that a file cannot hold.
            max_distance: Json(control.max_distance.min(f32::MAX)),
            pan_speed: Json(control.pan_speed),
            bounds: control
                .bounds
                .map(|it| [it.min, it.max].map(|it| Json(it.clamp(Vec3::MIN, Vec3::MAX)))),
            lag: Json(control.lag),
        }
    }

    fn build(&self, _: &Media) -> Result<OrbitControl> {
        let mut control = OrbitControl::around(self.center.0)
            .with_pitch_limits(limits("pitch", self.min_pitch.0.0, self.max_pitch.0.0)?)
            .with_distance_limits(limits("distance", self.min_distance.0, self.max_distance.0)?)
            .with_panning(self.pan_speed.0)
            .with_lag(self.lag.0);
        control.turn_speed = self.turn_speed.0.0;
        control.player = player(self.player)?;
        control.bounds = self.bounds.map(|corners| Aabb::around(corners.map(|Json(it)| it)));
        Ok(control)
    }

    fn saved(control: &OrbitControl, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        Ok((!saving.entity.has::<ViewerControl>()).then(|| Self::of(control)))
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
    min_pitch: Json<Angle>,
    max_pitch: Json<Angle>,
    radius: Json<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mask: Option<LayerKeys>,
}

impl ComponentKeys for FollowKeys {
    type Component = FollowControl;
    const INITIAL: Option<&str> = None;

    fn of(control: &FollowControl) -> Self {
        Self {
            target: None,
            offset: Json(control.offset),
            distance: Json(control.distance),
            lag: Json(control.lag),
            turn_speed: Json(Angle(control.turn_speed)),
            player: player_key(control.player),
            min_pitch: Json(Angle(control.min_pitch)),
            max_pitch: Json(Angle(control.max_pitch)),
            radius: Json(control.radius),
            mask: LayerKeys::unless_all(control.mask),
        }
    }

    /// Its target may not exist yet, and is set later.
    fn build(&self, _: &Media) -> Result<FollowControl> {
        let mut control = FollowControl::new(Entity::DANGLING, self.distance.0)
            .with_offset(self.offset.0)
            .with_pitch_limits(limits("pitch", self.min_pitch.0.0, self.max_pitch.0.0)?);
        control.lag = self.lag.0;
        control.turn_speed = self.turn_speed.0.0;
        control.player = player(self.player)?;
        control.radius = self.radius.0;
        control.mask = LayerKeys::or_all(&self.mask)?;
        Ok(control)
    }

    fn rebuild(&self, revision: &Revision<'_, FollowControl>) -> Result<FollowControl> {
        let mut control = self.build(&Media::default())?;
        control.target = revision.own.target;
        Ok(control)
    }

    fn saved(control: &FollowControl, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        Ok(Some(Self {
            target: (saving.reference_to)(control.target).map(Json),
            ..Self::of(control)
        }))
    }
}

fn limits(name: &str, least: f32, greatest: f32) -> Result<RangeInclusive<f32>> {
    if least > greatest {
        return Err(format!("`min_{name}` is above `max_{name}`").into());
    }
    Ok(least..=greatest)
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
        Self::of(&FollowControl::new(Entity::DANGLING, 5.0))
    }
}
