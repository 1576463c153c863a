//! An entity's `collider`, `character` and `rigid_body`, key by key, for both loading and saving.

use std::ops::Not;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::component_keys::{ComponentKeys, Media};
use super::effect_keys::LayerKeys;
use super::values::{Angle, Json};
use crate::error::Result;
use crate::physics::{Character, Collider, ColliderShape, RigidBody};
use crate::scene::Spin;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ColliderKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Json<Vec3>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    radius: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Not::not")]
    mesh: bool,
    offset: Json<Vec3>,
    sensor: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    mask: Option<LayerKeys>,
}

impl ComponentKeys for ColliderKeys {
    type Component = Collider;

    fn of(collider: &Collider) -> Self {
        Self {
            size: collider.size().map(Json),
            radius: collider.radius().map(Json),
            height: collider.height().map(Json),
            mesh: collider.shape == ColliderShape::Mesh,
            offset: Json(collider.offset),
            sensor: collider.is_sensor,
            mask: LayerKeys::unless_all(collider.mask),
        }
    }

    fn build(&self, _: &Media) -> Result<Collider> {
        let shape = match (self.size, self.radius, self.height, self.mesh) {
            (None, None, None, false) => Collider::cube(),
            (Some(Json(size)), None, None, false) => Collider::cuboid(size),
            (None, Some(Json(radius)), None, false) => Collider::sphere(radius),
            (None, Some(Json(radius)), Some(Json(height)), false) => {
                Collider::capsule(radius, height)
            }
            (None, None, None, true) => Collider::mesh(),
            (.., true) => Err("collider: a `mesh` takes no `size`, `radius` or `height`")?,
            (Some(_), Some(_), ..) => Err("collider: give `size` or `radius`, not both")?,
            (_, None, Some(_), _) => Err("collider: a capsule's `height` needs a `radius`")?,
        };
        let mask = LayerKeys::or_all(&self.mask)?;
        Ok(Collider { offset: self.offset.0, is_sensor: self.sensor, mask, ..shape })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CharacterKeys {
    step_height: Json<f32>,
    max_slope: Json<Angle>,
}

impl ComponentKeys for CharacterKeys {
    type Component = Character;

    fn of(character: &Character) -> Self {
        Self {
            step_height: Json(character.step_height),
            max_slope: Json(Angle(character.max_slope)),
        }
    }

    fn build(&self, _: &Media) -> Result<Character> {
        let (Json(step_height), Json(Angle(max_slope))) = (self.step_height, self.max_slope);
        Ok(Character::default().with_step_height(step_height).with_max_slope(max_slope))
    }
}

impl Default for CharacterKeys {
    fn default() -> Self {
        Self::of(&Character::default())
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RigidBodyKeys {
    mass: Json<f32>,
    friction: Json<f32>,
    bounce: Json<f32>,
    gravity: Json<Vec3>,
    velocity: Json<Vec3>,
    angular_velocity: Json<Spin>,
}

impl ComponentKeys for RigidBodyKeys {
    type Component = RigidBody;

    fn of(body: &RigidBody) -> Self {
        Self {
            mass: Json(body.mass),
            friction: Json(body.friction),
            bounce: Json(body.bounce),
            gravity: Json(body.gravity),
            velocity: Json(body.velocity),
            angular_velocity: Json(Spin(body.angular_velocity)),
        }
    }

    fn build(&self, _: &Media) -> Result<RigidBody> {
        let mut body = RigidBody::new(self.mass.0).with_velocity(self.velocity.0);
        (body.friction, body.bounce) = (self.friction.0, self.bounce.0);
        (body.gravity, body.angular_velocity) = (self.gravity.0, self.angular_velocity.0.0);
        if !cfg!(feature = "rigid-bodies") {
            Err("`rigid_body` needs Cubelet's Cargo feature `rigid-bodies`".into())
        } else if body.mass <= 0.0 {
            Err("rigid_body: `mass` must be above 0".into())
        } else if body.friction < 0.0 {
            Err("rigid_body: `friction` must be 0 or more".into())
        } else if !(0.0..=1.0).contains(&body.bounce) {
            Err("rigid_body: `bounce` must be from 0 to 1".into())
        } else {
            Ok(body)
        }
    }
}

impl Default for RigidBodyKeys {
    fn default() -> Self {
        Self::of(&RigidBody::default())
    }
}
