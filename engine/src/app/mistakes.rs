//! Warnings for components that do nothing where they are. They are found by archetype, so their cost does
//! not grow with the world.

use hecs::{Archetype, Entity, World};

use crate::assets::{Model, ModelInstance, Scenes};
use crate::error::warn;
use crate::mesh::Mesh;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Billboard, Name, Parent, PointLight, SpotLight, Tint, Transform};

struct Mistake {
    is_made_in: fn(&Archetype) -> bool,
    /// Follows the entity's name.
    advice: &'static str,
    /// Whether loading warns of it too, with the file's line.
    is_found_in_files: bool,
}

const MISTAKES: [Mistake; 4] = [
    Mistake {
        is_made_in: |it| (it.has::<Mesh>() || it.has::<Billboard>()) && !it.has::<Transform>(),
        advice: "has a Mesh or a Billboard but no Transform, so it is not drawn",
        is_found_in_files: false,
    },
    Mistake {
        is_made_in: |it| {
            (it.has::<PointLight>() || it.has::<SpotLight>())
                && !it.has::<Transform>()
                && !it.has::<Parent>()
        },
        advice: "has a light but no Transform, so the light stays at the origin",
        is_found_in_files: false,
    },
    Mistake {
        is_made_in: |it| it.has::<Model>() && !it.has::<ModelInstance>(),
        advice: "has a Model as a component, which shows nothing; call `model.spawn(&mut world, entity)`",
        is_found_in_files: false,
    },
    Mistake {
        is_made_in: |it| it.has::<Tint>() && it.has::<ModelInstance>() && !it.has::<Mesh>(),
        advice: "is a model's root, whose Tint does not reach the parts; use TreeTint",
        is_found_in_files: true,
    },
];

/// Which mistakes a game has been told of.
#[derive(Default)]
pub(super) struct Mistakes {
    told: [bool; MISTAKES.len()],
    told_of_orphans: bool,
}

impl Mistakes {
    pub fn warn(&mut self, world: &World, hierarchy: &Hierarchy, scenes: &Scenes) {
        for archetype in world.archetypes().filter(|it| !it.is_empty()) {
            for (mistake, told) in MISTAKES.iter().zip(&mut self.told) {
                if *told || !(mistake.is_made_in)(archetype) {
                    continue;
                }
                *told = true;
                let entity =
                    world.iter().map(|it| it.entity()).find(|it| it.id() == archetype.ids()[0]);
                let entity = entity.expect("an archetype lists living entities");
                if !(mistake.is_found_in_files && scenes.lists(world, entity)) {
                    warn(format_args!("{} {}", Name::label(world, entity), mistake.advice));
                }
            }
        }
        if hierarchy.has_orphans && !std::mem::replace(&mut self.told_of_orphans, true) {
            let mut children = world.query::<(Entity, &Parent)>();
            if let Some((orphan, _)) = children.iter().find(|(_, parent)| !world.contains(parent.0))
            {
                let advice =
                    "is left behind by its despawned parent; `despawn_tree` takes the children too";
                warn(format_args!("{} {advice}", Name::label(world, orphan)));
            }
        }
    }
}
