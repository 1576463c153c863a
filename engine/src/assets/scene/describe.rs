//! From an entity's components to its keys.

use hecs::{Entity, EntityRef};

use super::components::Components;
use super::entity_keys::{
    AnimationKeys, CameraKeys, ColliderKeys, EntityKeys, PointLightKeys, Reference, SunKeys,
};
use super::roster::{Copies, place_of};
use super::shared::Table;
use super::syntax::{NameOr, Object, Text};
use super::values::Json;
use crate::error::Result;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::physics::Collider;
use crate::scene::animation::Skin;
use crate::scene::{AnimationPlayer, Camera, Name, Parent, PointLight, Spin, Sun, Tint, Transform};

/// Describes entities, and collects the meshes and materials that they name.
pub(super) struct Describer<'a> {
    components: &'a Components,
    copies: Copies,
    pub meshes: Table<Mesh>,
    pub materials: Table<Material>,
}

impl<'a> Describer<'a> {
    pub fn new(components: &'a Components, copies: Copies) -> Self {
        Self { components, copies, meshes: Table::meshes(), materials: Table::materials() }
    }

    /// False for a part that is just as its model gives it.
    pub fn must_list(&mut self, entity: EntityRef<'_>) -> bool {
        self.copies.part(entity.entity()).is_none()
            || self.copies.bears_a_child(entity.entity())
            // An error comes up again when the entity is written, and gets its name there.
            || self.keys(entity, &[]).map_or(true, |keys| keys.says_anything())
    }

    /// The keys that differ from the defaults, or for a part from its model's file.
    pub fn keys(&mut self, entity: EntityRef<'_>, listed: &[Entity]) -> Result<EntityKeys<'_>> {
        let part = self.copies.part(entity.entity());
        let fresh = part.map(|(part, blueprint)| blueprint.part(part.place));
        let parent = match part {
            Some((part, _)) => Some(part.holder),
            None => entity.get::<&Parent>().map(|parent| parent.0),
        };

        let transform_of = |entity: EntityRef<'_>| entity.get::<&Transform>().map(|own| *own);
        let base = fresh.and_then(transform_of).unwrap_or_default();
        let is_driven = part.is_some_and(|(part, _)| part.is_driven);
        let own = transform_of(entity).filter(|_| !is_driven).unwrap_or(base);
        // Loading gives every entity a Transform, which would wake a mesh and a spin that had none.
        let is_awake = entity.has::<Transform>();

        let name = changed::<Name>(entity, fresh, |own, fresh| own == fresh);
        // A skin poses a copy of its mesh.
        let is_posed =
            |own: &Mesh, fresh: &Mesh| entity.has::<Skin>() && own.triangles() == fresh.triangles();
        let mesh = changed::<Mesh>(entity, fresh, |own, fresh| {
            own.identity() == fresh.identity() || is_posed(own, fresh)
        });
        let material =
            changed::<Material>(entity, fresh, |own, fresh| own.identity() == fresh.identity());

        let model = self.copies.path(entity.entity());
        let player = entity.get::<&AnimationPlayer>().filter(|_| model.is_some());
        let camera = entity.get::<&Camera>().map(|camera| CameraKeys::of(&camera));
        camera.as_ref().map(CameraKeys::build).transpose()?;
        Ok(EntityKeys {
            name: name.map(|name| name.0),
            parent: parent.and_then(|it| place_of(listed, it)).map(Reference::Place).map(Json),
            part: part.map(|(part, blueprint)| Json(blueprint.reference(part.place))),
            position: (own.position != base.position).then_some(Json(own.position)),
            rotation: (own.rotation != base.rotation).then_some(Json(own.rotation)),
            scale: (own.scale != base.scale).then_some(Json(own.scale)),
            spin: entity.get::<&Spin>().filter(|_| is_awake).map(|spin| Json(*spin)),
            mesh: mesh.filter(|_| is_awake).map(|mesh| Text(self.meshes.name(&mesh).into())),
            material: material.map(|material| Text(self.materials.name(&material).into())),
            tint: entity.get::<&Tint>().map(|tint| Json(tint.0)),
            model: model.map(|path| Text(path.into())),
            animation: player.and_then(|player| AnimationKeys::of(&player)).map(NameOr),
            camera: camera.map(Object),
            sun: entity.get::<&Sun>().map(|sun| Object(SunKeys::of(&sun))),
            point_light: entity.get::<&PointLight>().map(|it| Object(PointLightKeys::of(&it))),
            collider: entity.get::<&Collider>().map(|it| Object(ColliderKeys::of(&it))),
            components: self.components.write(entity)?,
        })
    }
}

/// The entity's `T`, unless a fresh copy of it has the same.
fn changed<T: hecs::Component + Clone>(
    entity: EntityRef<'_>,
    fresh: Option<EntityRef<'_>>,
    same: impl Fn(&T, &T) -> bool,
) -> Option<T> {
    let own = entity.get::<&T>()?;
    let is_fresh =
        fresh.and_then(|fresh| fresh.get::<&T>()).is_some_and(|fresh| same(&own, &fresh));
    (!is_fresh).then(|| T::clone(&own))
}
