//! A model in a world.

use std::sync::Arc;

use crate::render::subject::ModelVisitor;
use crate::scene::{NoShadowCasting, NoShadowReceiving};
use hecs::{Entity, EntityBuilder, Or, World};

use super::handle::Model;
use super::parts::Light;
use crate::error::{Error, Result};
use crate::physics::Collider;
use crate::scene::animation::Deformer;
use crate::scene::despawn::despawn_trees;
use crate::scene::hierarchy::ancestry;
use crate::scene::{AnimationPlayer, Hidden, ModelPart, Name, Parent};

/// The model that was spawned under this entity. A saved scene keeps it as a reference to its file.
#[derive(Clone, Debug)]
pub struct ModelInstance {
    pub(super) model: Model,
    pub(super) parts: Arc<[Entity]>,
}

impl Model {
    /// Adds the model's parts as descendants of `parent`. They share its meshes and materials.
    ///
    /// `parent` gets the [`ModelInstance`] that is returned, and an [`AnimationPlayer`] if the model
    /// has animations. An entity holds one model: an earlier one is despawned.
    pub fn spawn(&self, world: &mut World, parent: Entity) -> Result<ModelInstance> {
        if !world.contains(parent) {
            return Err(Error::new("the entity to spawn under is gone").at(self.name().display()));
        }
        if let Ok(earlier) = world.remove_one::<ModelInstance>(parent) {
            despawn_trees(world, earlier.parts.iter().copied());
            world.remove_one::<AnimationPlayer>(parent).ok();
        }

        let model = self.latest();
        let mut parts = Vec::from_iter(world.reserve_entities(model.parts().len() as u32));
        // Ties in depth go by id, and a used world hands out ids in any order.
        parts.sort_unstable_by_key(|entity| entity.id());
        let instance = ModelInstance { model, parts: parts.into() };
        let mut builder = EntityBuilder::new();
        for (index, &part) in instance.parts.iter().enumerate() {
            instance.add_components(index, parent, &mut builder);
            world.insert(part, builder.build())?;
        }
        if let Some(player) = instance.new_player() {
            builder.add(player);
        }
        world.insert(parent, builder.add(instance.clone()).build())?;
        Ok(instance)
    }
}

impl ModelInstance {
    /// Shows `visit` each model whose root has a shadow flag.
    pub(crate) fn for_each_flagged(world: &World, visit: ModelVisitor<'_>) {
        let mut models =
            world.query::<(Entity, &Self)>().with::<Or<&NoShadowCasting, &NoShadowReceiving>>();
        for (root, instance) in &mut models {
            let root = world.entity(root).expect("the query has just found it");
            visit(root, &mut instance.parts.iter().copied().filter(|&part| world.contains(part)));
        }
    }

    /// The entity whose model has this part. An entity that is no part is its own root.
    pub(crate) fn root_of(world: &World, entity: Entity) -> Entity {
        if !world.satisfies::<&ModelPart>(entity) {
            return entity;
        }
        // A part may hold a model of its own, and the game may have moved it below another.
        let has_part = |&above: &Entity| {
            world.get::<&Self>(above).is_ok_and(|instance| instance.parts.contains(&entity))
        };
        ancestry(world, entity).skip(1).find(has_part).unwrap_or(entity)
    }

    /// Adds the components that the file gives to one part of the instance under `root`.
    pub(in crate::assets) fn add_components(
        &self,
        index: usize,
        root: Entity,
        builder: &mut EntityBuilder,
    ) {
        let part = &self.model.parts()[index];
        let variant = self.model.variant();
        let above = part.parent.map_or(root, |index| self.parts[index]);
        builder.add_bundle((ModelPart, Parent(above), part.transform));
        if let Some(name) = &part.name {
            builder.add(Name(name.clone()));
        }
        if part.is_hidden {
            builder.add(Hidden);
        }
        if let Some(piece) = &part.piece {
            builder.add_bundle((piece.mesh.clone(), self.model.version.material(piece).clone()));
            if variant.is_solid {
                builder.add(Collider::mesh());
            }
            if let Some(binding) = &piece.binding {
                builder.add(Deformer::new(binding.clone(), self.parts.clone()));
            }
        }
        match part.light.as_deref().filter(|_| variant.has_lights) {
            Some(&Light::Sun(sun)) => _ = builder.add(sun),
            Some(&Light::Point(light)) => _ = builder.add(light),
            Some(&Light::Spot(light)) => _ = builder.add(light),
            None => {}
        }
        if let Some(weights) = part.morph_weights.as_deref() {
            builder.add(weights.clone());
        }
        if let Some(camera) = part.camera.as_deref() {
            builder.add(*camera);
        }
    }

    /// A stopped player, if the model has animations.
    pub(super) fn new_player(&self) -> Option<AnimationPlayer> {
        let repertoire = &self.model.version.contents.repertoire;
        let has_clips = !repertoire.clips.is_empty();
        has_clips.then(|| AnimationPlayer::new(repertoire.clone(), self.parts.clone()))
    }

    /// The model that this is an instance of.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The first part with this name: a glTF node or bone, or an OBJ object or group.
    ///
    /// A part with one material has the [`Mesh`](crate::Mesh) itself. One with several has a child
    /// for each.
    pub fn part(&self, name: &str) -> Option<Entity> {
        let place = self.model.parts().iter().position(|part| part.name.as_deref() == Some(name));
        Some(self.parts[place?])
    }

    /// Every part, parents before their children.
    pub fn parts(&self) -> &[Entity] {
        &self.parts
    }
}
