//! Applying the keys that an edit has changed to the entity of one entry.

use hecs::{Component, Entity, EntityBuilder, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::components::Components;
use super::control_keys::{FlyKeys, FollowKeys, OrbitKeys, ViewerControl};
use super::diff::Change;
use super::effect_keys::{BillboardKeys, EmitterKeys, TreeTintKeys};
use super::entity_keys::CameraKeys;
use super::light_keys::{PointLightKeys, SpotLightKeys, SunKeys};
use super::physics_keys::{CharacterKeys, ColliderKeys, RigidBodyKeys};
use super::sound_keys::SoundKeys;
use super::tween_keys::TweenKeys;
use crate::audio::{AudioSource, Progress};
use crate::error::Result;
use crate::input::{FlyControl, FollowControl};
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{
    Emitter, Hidden, Layers, MorphWeights, Name, NoShadowCasting, NoShadowReceiving, Smooth, Spin,
    Tint, Transform, Tween, Viewport,
};

/// The keys of a `sound` that a voice follows while it plays. An edit of any other starts it again.
const LIVE_SOUND_KEYS: [&str; 4] = ["volume", "pitch", "near", "far"];

pub(super) struct EntityMerge<'a> {
    pub world: &'a mut World,
    pub entity: Entity,
    /// The components that loading the edited entry would give.
    pub fresh: &'a EntityBuilder,
    pub components: &'a Components,
}

impl EntityMerge<'_> {
    /// Applies the change of one key. Returns false for one that is about other entities too.
    pub fn apply(&mut self, key: &str, change: Change<'_>) -> bool {
        if key.ends_with("_control") && self.world.remove_one::<ViewerControl>(self.entity).is_ok()
        {
            _ = self.world.remove_one::<FlyControl>(self.entity);
        }
        match key {
            "name" => self.replace::<Name>(),
            "position" => self.transform(|own, fresh| own.position = fresh.position),
            "rotation" => self.transform(|own, fresh| own.rotation = fresh.rotation),
            "scale" => self.transform(|own, fresh| own.scale = fresh.scale),
            "spin" => self.replace::<Spin>(),
            "tween" => self.patch(change, TweenKeys::of, |keys, _, _| keys.build()),
            "mesh" => self.replace::<Mesh>(),
            "material" => self.replace::<Material>(),
            "tint" => self.replace::<Tint>(),
            "cast_shadows" => self.replace::<NoShadowCasting>(),
            "receive_shadows" => self.replace::<NoShadowReceiving>(),
            "morph_weights" => self.replace::<MorphWeights>(),
            "viewport" => self.replace::<Viewport>(),
            "smooth" => self.replace::<Smooth>(),
            "hidden" if change.new == Some(&false.into()) => self.set::<Hidden>(None),
            "hidden" => self.replace::<Hidden>(),
            "layers" => self.replace::<Layers>(),
            "camera" => self.patch(change, CameraKeys::of, |keys, _, _| keys.build()),
            "fly_control" => self.patch(change, FlyKeys::of, |keys, _, _| keys.build()),
            "orbit_control" => self.patch(change, OrbitKeys::of, |keys, _, _| keys.build()),
            "follow_control" => {
                let keys_of = |own: &FollowControl| FollowKeys::of(own, None);
                self.patch(change, keys_of, |keys, own, _| keys.build(own.target));
            }
            "tree_tint" => self.patch(change, TreeTintKeys::of, |keys, _, _| Ok(keys.build())),
            "billboard" => self.patch(change, BillboardKeys::of, |keys, _, _| keys.build()),
            "emitter" => self.emitter(change),
            "sun" => self.patch(change, SunKeys::of, |keys, _, _| Ok(keys.build())),
            "point_light" => self.patch(change, PointLightKeys::of, |keys, _, _| Ok(keys.build())),
            "spot_light" => self.patch(change, SpotLightKeys::of, |keys, _, _| keys.build()),
            "collider" => self.patch(change, ColliderKeys::of, |keys, _, _| keys.build()),
            "character" => self.patch(change, CharacterKeys::of, |keys, _, _| Ok(keys.build())),
            "rigid_body" => self.patch(change, RigidBodyKeys::of, |keys, _, _| keys.build()),
            "sound" => self.sound(change),
            "components" => self.components.merge(change, self.world, self.entity),
            _ => return false,
        }
        true
    }

    fn replace<T: Component + Clone>(&mut self) {
        self.set(self.fresh.get::<&T>().cloned());
    }

    fn set<T: Component>(&mut self, component: Option<T>) {
        match component {
            Some(component) => _ = self.world.insert_one(self.entity, component),
            None => _ = self.world.remove_one::<T>(self.entity),
        }
    }

    fn transform(&mut self, copy: impl Fn(&mut Transform, &Transform)) {
        if let (Ok(mut own), Some(fresh)) =
            (self.world.get::<&mut Transform>(self.entity), self.fresh.get::<&Transform>())
        {
            copy(&mut own, fresh);
            // A tween that is under way would put the entity back on its old path.
            if let Ok(mut tween) = self.world.get::<&mut Tween>(self.entity) {
                tween.start.iter_mut().for_each(|start| copy(start, fresh));
            }
        }
    }

    /// Changes only those fields of a component whose keys have changed. `build` is given the merged keys,
    /// the entity's component and the fresh one. If they make no sense together, the fresh one is taken.
    fn patch<T: Component + Clone, K: Serialize + DeserializeOwned>(
        &mut self,
        change: Change<'_>,
        keys_of: impl Fn(&T) -> K,
        build: impl Fn(K, &T, &T) -> Result<T>,
    ) {
        let Some(fresh) = self.fresh.get::<&T>().filter(|_| change.old.and(change.new).is_some())
        else {
            return self.replace::<T>();
        };
        // One that the game has taken away stays away.
        let Ok(own) = self.world.get::<&T>(self.entity) else { return };
        let keys = serde_json::to_value(keys_of(&own)).map(|keys| change.applied_to(keys));
        let merged =
            keys.and_then(K::deserialize).ok().and_then(|keys| build(keys, &own, fresh).ok());
        drop(own);
        self.set(Some(merged.unwrap_or_else(|| fresh.clone())));
    }

    fn emitter(&mut self, change: Change<'_>) {
        let keys_of = |own: &Emitter| EmitterKeys::of(own, None);
        self.patch(change, keys_of, |keys, own, fresh| {
            let textured = if change.within("texture").is_real() { fresh } else { own };
            let mut emitter = keys.build(textured.texture.clone())?;
            emitter.carry_on_from(own);
            Ok(emitter)
        });
    }

    fn sound(&mut self, change: Change<'_>) {
        let keys_of = |own: &AudioSource| SoundKeys::of(own, String::new(), Progress::default());
        self.patch(change, keys_of, |keys, own, fresh| {
            let recorded = if change.within("file").is_real() { fresh } else { own };
            let mut source = keys.build(&recorded.sound)?;
            if change.keys().all(|key| LIVE_SOUND_KEYS.contains(&key)) {
                source.carry_on_from(own);
            }
            Ok(source)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::entity_keys::EntityKeys;
    use super::*;

    #[test]
    fn every_key_of_an_entity_is_merged() {
        let by_the_list =
            ["parent", "part", "model", "model_lights", "solid", "animation", "scene"];
        // serde's refusal of an unknown key lists the known ones.
        let refusal =
            serde_json::from_str::<EntityKeys<'_>>(r#"{"?": 0}"#).err().unwrap().to_string();
        let keys = Vec::from_iter(refusal.split('`').skip(3).step_by(2));
        assert!(keys.contains(&"name") && keys.contains(&"components"), "{refusal}");
        let mut merge = EntityMerge {
            world: &mut World::new(),
            entity: Entity::DANGLING,
            fresh: &EntityBuilder::new(),
            components: &Components::default(),
        };
        for key in keys {
            assert!(
                merge.apply(key, Change { old: None, new: None }) || by_the_list.contains(&key),
                "{key}"
            );
        }
    }
}
