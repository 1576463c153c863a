//! The registry's entries for the keys that most entities have.

use glam::{DVec3, Vec3};
use hecs::{Entity, EntityRef, World};
use serde_json::Value;

use super::codec::{Codec, Merge, from_value, to_value};
use super::component_keys::{ComponentKeys, Media};
use super::material_keys::MaterialKeys;
use super::values::{Json, JsonValue};
use crate::color::Color;
use crate::error::Result;
use crate::material::{Material, MaterialData};
use crate::mesh::Mesh;
use crate::scene::{
    Hidden, MorphWeights, Name, NoShadowCasting, NoShadowReceiving, Smooth, Spin, Tint, Transform,
    TreeMaterial, Tween,
};

/// The entry for one field of a [`Transform`], which `$show` turns into a value.
macro_rules! transform_field {
    ($field:ident, $show:expr) => {
        Codec {
            show: |entity| $show(true_transform(entity)?),
            set: |world, entity, value| {
                set_field(world, entity, value, |own, new| own.$field = new)
            },
            merge: |merge, _| merge_field(merge, |own, fresh| own.$field = fresh.$field),
            ..Codec::opaque::<Transform>()
        }
    };
}

pub(super) const ROW: &[(&str, Codec)] = &[
    ("name", Codec::of::<String>()),
    ("position", transform_field!(position, |own: Transform| to_value(&Json(own.position)))),
    ("rotation", transform_field!(rotation, angles)),
    ("scale", transform_field!(scale, |own: Transform| to_value(&Json(own.scale)))),
    ("spin", Codec::of::<Json<Spin>>()),
    ("mesh", Codec::opaque::<Mesh>()),
    ("material", Codec { show: show_material, set: set_material, ..Codec::opaque::<Material>() }),
    ("tree_material", Codec::opaque::<TreeMaterial>()),
    ("morph_weights", Codec::opaque::<MorphWeights>()),
    ("tint", Codec::of::<Json<Color>>()),
    ("hidden", Codec::flag::<Hidden, true>()),
    ("smooth", Codec::flag::<Smooth, true>()),
    ("cast_shadows", Codec::flag::<NoShadowCasting, false>()),
    ("receive_shadows", Codec::flag::<NoShadowReceiving, false>()),
];

/// A file gives a material by its name, and the inspector shows its keys, except for the maps.
fn show_material(entity: EntityRef<'_>) -> Option<Value> {
    let bare = MaterialData {
        maps: MaterialData::PLAIN.maps,
        ..entity.get::<&Material>()?.data().clone()
    };
    to_value(&MaterialKeys::of(&bare, |_| Ok(String::new())).ok()?)
}

fn set_material(world: &mut World, entity: Entity, value: Option<&Value>) -> Result {
    let keys: MaterialKeys = from_value(value.ok_or("it can be removed only in its file")?)?;
    let new = keys.build(|_| Err("a map can be changed only in its file".into()))?;
    let material = world.query_one_mut::<&mut Material>(entity)?;
    let MaterialData { maps, surface_shader, vertex_shader, discards, .. } =
        material.data().clone();
    *material =
        Material::from_data(MaterialData { maps, surface_shader, vertex_shader, discards, ..new });
    Ok(())
}

fn true_transform(entity: EntityRef<'_>) -> Option<Transform> {
    let own = *entity.get::<&Transform>()?;
    Some(entity.get::<&Smooth>().map_or(own, |smooth| smooth.true_transform(own)))
}

/// Yaw, pitch and roll in thousandths of a degree, as people write them.
fn angles(own: Transform) -> Option<Value> {
    let degrees = Vec3::from(own.yaw_pitch_roll()).as_dvec3().map(f64::to_degrees);
    let rounded = (degrees * 1000.0).round() / 1000.0 + DVec3::ZERO;
    to_value(&rounded.to_array().map(Json))
}

fn set_field<T: JsonValue + Copy>(
    world: &mut World,
    entity: Entity,
    value: Option<&Value>,
    set: fn(&mut Transform, T),
) -> Result {
    let Json(new) = from_value(value.ok_or("a transform always has it")?)?;
    change_transform(world, entity, &|own| set(own, new));
    Ok(())
}

fn merge_field(merge: &mut Merge<'_>, copy: fn(&mut Transform, &Transform)) {
    if let Some(fresh) = merge.fresh.get::<&Transform>() {
        change_transform(merge.world, merge.entity, &|own| copy(own, fresh));
    }
}

fn change_transform(world: &mut World, entity: Entity, change: &dyn Fn(&mut Transform)) {
    if let Ok((own, tween)) = world.query_one_mut::<(&mut Transform, Option<&mut Tween>)>(entity) {
        change(own);
        // A tween that is under way would put the entity back on its old path.
        tween.into_iter().flat_map(|tween| &mut tween.start).for_each(change);
    }
}

impl ComponentKeys for String {
    type Component = Name;
    const INITIAL: Option<&str> = Some(r#""entity""#);
    const IS_OBJECT: bool = false;

    fn of(name: &Name) -> Self {
        name.0.clone()
    }

    fn build(&self, _: &Media) -> Result<Name> {
        Ok(Name(self.clone()))
    }
}

impl ComponentKeys for Json<Spin> {
    type Component = Spin;
    const INITIAL: Option<&str> = Some("[0, 45, 0]");
    const IS_OBJECT: bool = false;

    fn of(spin: &Spin) -> Self {
        Self(*spin)
    }

    fn build(&self, _: &Media) -> Result<Spin> {
        Ok(self.0)
    }
}

impl ComponentKeys for Json<Color> {
    type Component = Tint;
    const INITIAL: Option<&str> = Some(r##""#ffffff""##);
    const IS_OBJECT: bool = false;

    fn of(tint: &Tint) -> Self {
        Self(tint.0)
    }

    fn build(&self, _: &Media) -> Result<Tint> {
        Ok(Tint(self.0))
    }
}
