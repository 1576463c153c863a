//! Bringing an instance up to date with its model's file, by a three-way merge.
//!
//! A part keeps its entity. Each of its values follows the file, unless the game or a scene has set it
//! to something else than the old version of the file had.

use hecs::{Component, Entity, EntityBuilder, World};

use super::handle::Model;
use super::instance::ModelInstance;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::physics::Collider;
use crate::scene::animation::Deformer;
use crate::scene::despawn::despawn_sparing_children;
use crate::scene::{
    AnimationPlayer, Camera, Hidden, MorphWeights, Parent, PointLight, SpotLight, Sun, Transform,
};

/// Updates every instance of a model that has been reloaded.
pub(crate) fn update_instances(world: &mut World) {
    let instances = world.query_mut::<(Entity, &ModelInstance)>().into_iter();
    let outdated = instances.filter(|(_, instance)| instance.model.version.newer().is_some());
    let outdated = Vec::from_iter(outdated.map(|(root, instance)| (root, instance.model.latest())));
    let mut lost = Vec::new();
    for (root, model) in outdated {
        model.take_over(world, root, &mut lost);
    }
    despawn_sparing_children(world, &lost);
}

impl Model {
    /// Makes the instance under `root` one of this model. The parts that it has no counterpart for are
    /// added to `lost`, and one that the game has despawned stays away.
    pub(in crate::assets) fn take_over(
        &self,
        world: &mut World,
        root: Entity,
        lost: &mut Vec<Entity>,
    ) {
        let Ok(old) = world.get::<&ModelInstance>(root).map(|it| ModelInstance::clone(&it)) else {
            return;
        };
        let counterparts = self.parts().counterparts(old.model.parts());
        let mut is_kept = vec![false; old.parts.len()];
        let mut parts: Vec<Entity> = Vec::new();
        for (part, &counterpart) in self.parts().iter().zip(&counterparts) {
            let above = part.parent.map_or(root, |index| parts[index]);
            parts.push(match counterpart {
                Some(index) => {
                    is_kept[index] = true;
                    old.parts[index]
                }
                None if world.contains(above) => world.spawn(()),
                // A new part below one that was despawned shares its dead handle.
                None => above,
            });
        }
        lost.extend(old.parts.iter().zip(is_kept).filter(|(_, kept)| !kept).map(|(&part, _)| part));

        let new = ModelInstance { model: self.clone(), parts: parts.into() };
        for (index, counterpart) in counterparts.into_iter().enumerate() {
            let part = new.parts[index];
            let mut after = EntityBuilder::new();
            new.add_components(index, root, &mut after);
            match counterpart {
                Some(index) => {
                    let mut before = EntityBuilder::new();
                    old.add_components(index, root, &mut before);
                    PartMerge { world, part, before, after }.run();
                }
                None => _ = world.insert(part, after.build()),
            }
        }

        let old_player = world.remove_one::<AnimationPlayer>(root);
        if let Some(mut player) = new.new_player() {
            old_player.iter().for_each(|old| player.resume_from(old));
            _ = world.insert_one(root, player);
        }
        _ = world.insert_one(root, new);
    }
}

/// A part, and its components in the old and the new version of the file.
struct PartMerge<'a> {
    world: &'a mut World,
    part: Entity,
    before: EntityBuilder,
    after: EntityBuilder,
}

impl PartMerge<'_> {
    fn run(mut self) {
        self.transform();
        self.component(Parent::eq);
        self.component(Hidden::eq);
        self.component(Collider::eq);
        self.component(Sun::eq);
        self.component(PointLight::eq);
        self.component(SpotLight::eq);
        self.component(Camera::eq);
        self.component(|own: &Material, old| own.identity() == old.identity());

        let old_deformer = self.world.remove_one::<Deformer>(self.part).ok();
        let is_posed = |mesh: &Mesh| old_deformer.as_ref().is_some_and(|it| it.owns(mesh));
        self.component(|own: &Mesh, old| own.identity() == old.identity() || is_posed(own));
        if let Some(deformer) = self.after.get::<&Deformer>() {
            _ = self.world.insert_one(self.part, deformer.at_rest());
        }

        // Weights for other targets than the file now has would mean nothing.
        let new = self.after.get::<&MorphWeights>().cloned();
        let fits = |own: &MorphWeights| new.as_ref().is_some_and(|new| own.names().eq(new.names()));
        self.component(|own: &MorphWeights, old| own == old || !fits(own));
    }

    /// Gives the part the new version's `T`, or lack of one, if it `is_unchanged` from the old one's.
    fn component<T: Component + Clone>(&mut self, is_unchanged: impl Fn(&T, &T) -> bool) {
        let follows_file = match (self.world.get::<&T>(self.part), self.before.get::<&T>()) {
            (Ok(own), Some(old)) => is_unchanged(&own, old),
            (own, old) => own.is_err() && old.is_none(),
        };
        match self.after.get::<&T>() {
            Some(new) if follows_file => _ = self.world.insert_one(self.part, new.clone()),
            None if follows_file => _ = self.world.remove_one::<T>(self.part),
            _ => {}
        }
    }

    fn transform(&mut self) {
        let versions = self.before.get::<&Transform>().zip(self.after.get::<&Transform>());
        if let (Ok(mut own), Some((&old, &new))) =
            (self.world.get::<&mut Transform>(self.part), versions)
        {
            *own = own.swap_unchanged(old, new);
        }
    }
}
