//! From an entity's components to its keys.

use hecs::EntityRef;

use super::component_keys::Saving;
use super::components::Components;
use super::definitions::Definitions;
use super::entity_keys::{AnimationKeys, EntityKeys};
use super::media_files::MediaFiles;
use super::name_table::Table;
use super::save_set::{Instances, References};
use super::syntax::{NameOr, Text};
use super::values::Json;
use crate::assets::ModelInstance;
use crate::audio::Audio;
use crate::error::Result;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::animation::Deformer;
use crate::scene::{
    AnimationPlayer, Hidden, MorphWeights, Name, NoShadowCasting, NoShadowReceiving, Parent,
    Smooth, Spin, Tint, Transform, TreeMaterial,
};

/// Turns entities into keys, and collects the meshes and materials that they name.
pub(super) struct EntityWriter<'a> {
    components: &'a Components,
    audio: &'a Audio,
    instances: Instances,
    pub meshes: Table<Mesh>,
    pub materials: Table<Material>,
    pub files: MediaFiles<'a>,
}

impl<'a> EntityWriter<'a> {
    /// The meshes and materials of the `loaded` files keep their names.
    pub fn new(
        components: &'a Components,
        audio: &'a Audio,
        instances: Instances,
        files: MediaFiles<'a>,
        loaded: &[&Definitions],
    ) -> Self {
        let meshes = Table::meshes(loaded);
        let materials = Table::materials(loaded);
        Self { components, audio, instances, meshes, materials, files }
    }

    /// The entity's `name` key. A part has none while it is called as in its model's file.
    pub fn name(&self, entity: EntityRef<'_>) -> Option<Name> {
        let original =
            self.instances.part(entity.entity()).map(|(part, pristine)| pristine.part(part.index));
        changed(entity, original, Name::eq)
    }

    /// False for a part that is just as its model gives it.
    pub fn must_list(&mut self, entity: EntityRef<'_>) -> bool {
        self.instances.part(entity.entity()).is_none()
            || self.instances.has_attachment(entity.entity())
            // An error comes up again when the entity is written, and gets its name there.
            || self.keys(entity, &References::default()).map_or(true, |keys| keys.overrides_anything())
    }

    /// The keys that differ from the defaults, or for a part from its model's file.
    pub fn keys(
        &mut self,
        entity: EntityRef<'_>,
        references: &References<'_>,
    ) -> Result<EntityKeys<'_>> {
        let part = self.instances.part(entity.entity());
        let original = part.map(|(part, pristine)| pristine.part(part.index));
        let parent = match part {
            Some((part, _)) => Some(part.root),
            None => entity.get::<&Parent>().map(|parent| parent.0),
        };

        let transform_of = |entity: EntityRef<'_>| entity.get::<&Transform>().map(|own| *own);
        let base = original.and_then(transform_of).unwrap_or_default();
        let is_animated = part.is_some_and(|(part, _)| part.is_animated);
        let own = transform_of(entity).filter(|_| !is_animated).unwrap_or(base);
        let own = entity.get::<&Smooth>().map_or(own, |smooth| smooth.true_transform(own));
        // Loading gives every entity a Transform, which would show a mesh and start a spin that had none.
        let has_transform = entity.has::<Transform>();

        let name = self.name(entity);
        // A deformer poses a copy of its mesh, and puts that off while it is out of view.
        let deformer = entity.get::<&Deformer>();
        let mesh = changed::<Mesh>(entity, original, |own, original| {
            own.identity() == original.identity()
                || deformer.as_ref().is_some_and(|it| it.owns(own))
        });
        let mesh = mesh.map(|mesh| match &deformer {
            // The part will pose it again.
            Some(_) if part.is_some() => mesh.unposed(),
            Some(deformer) => deformer.posed(&mesh),
            None => mesh,
        });
        let weights = changed(entity, original, MorphWeights::eq).filter(|_| part.is_some());
        let material = changed::<Material>(entity, original, |own, original| {
            let is_painted = own.data().maps.iter().flatten().any(|map| map.texture.was_replaced());
            own.identity() == original.identity() && !is_painted
        });
        let is_hidden = entity.has::<Hidden>();
        let was_hidden = original.is_some_and(|original| original.has::<Hidden>());

        let model = self.instances.path(entity.entity());
        let variant = model.and(entity.get::<&ModelInstance>()).map(|it| it.model().variant());
        let player = entity.get::<&AnimationPlayer>().filter(|_| model.is_some());
        let reference_to = &|entity| references.to(entity);
        let saving = &mut Saving {
            entity,
            original,
            files: &mut self.files,
            audio: self.audio,
            reference_to,
        };
        let of_table = EntityKeys::of_table(saving)?;
        let tree_material = entity
            .get::<&TreeMaterial>()
            .map(|it| Text(self.materials.name(&it.0).to_owned().into()));
        Ok(EntityKeys {
            name: name.map(|name| name.0),
            parent: parent.and_then(|parent| references.to(parent)).map(Json),
            part: part.map(|(part, pristine)| Json(pristine.reference(part.index))),
            position: (own.position != base.position).then_some(Json(own.position)),
            rotation: (own.rotation != base.rotation).then_some(Json(own.rotation)),
            scale: (own.scale != base.scale).then_some(Json(own.scale)),
            spin: entity.get::<&Spin>().filter(|_| has_transform).map(|spin| Json(*spin)),
            mesh: mesh.filter(|_| has_transform).map(|mesh| Text(self.meshes.name(&mesh).into())),
            material: material.map(|material| Text(self.materials.name(&material).into())),
            tree_material,
            tint: entity.get::<&Tint>().map(|tint| Json(tint.0)),
            cast_shadows: entity.has::<NoShadowCasting>().then_some(false),
            receive_shadows: entity.has::<NoShadowReceiving>().then_some(false),
            morph_weights: weights.map(|all| all.iter().copied().map(Json).collect()),
            model: model.map(|path| Text(path.into())),
            model_lights: variant.is_some_and(|it| !it.has_lights).then_some(false),
            solid: variant.is_some_and(|it| it.is_solid).then_some(true),
            animation: player.and_then(|player| AnimationKeys::of(&player)).map(NameOr),
            smooth: entity.has::<Smooth>().then_some(true),
            hidden: (is_hidden != was_hidden).then_some(is_hidden),
            components: self.components.write(entity)?,
            // There is no `scene`, because the entities of a prefab are listed one by one.
            ..of_table
        })
    }
}

/// The entity's `T`, unless its original in the model's file has the same.
fn changed<T: hecs::Component + Clone>(
    entity: EntityRef<'_>,
    original: Option<EntityRef<'_>>,
    same: impl Fn(&T, &T) -> bool,
) -> Option<T> {
    let own = entity.get::<&T>()?;
    let is_original = original
        .and_then(|original| original.get::<&T>())
        .is_some_and(|original| same(&own, &original));
    (!is_original).then(|| T::clone(&own))
}
