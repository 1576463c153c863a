//! Handing the inherited components down the hierarchy.

use glam::Vec3;
use hecs::{Archetype, Entity, EntityRef, Or, PreparedView, World};

use super::subject::Subject;
use crate::raster::{Fade, OverrideTable, Overrides};
use crate::recycle::{ViewTable, with_view};
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{
    Hidden, Layers, NoShadowCasting, NoShadowReceiving, Opacity, Parent, Transform, TreeMaterial,
    TreeTint,
};
use crate::shader::ShaderParameters;

/// In place of an entry: the entity has not been visited yet, or it inherits nothing.
const UNKNOWN: u32 = u32::MAX;
const NOTHING: u32 = u32::MAX - 1;

/// A tree that is fainter than this casts no shadow.
const FAINTEST_CASTER: f32 = 0.5;

type Own = (
    Option<&'static Hidden>,
    Option<&'static Layers>,
    Option<&'static TreeTint>,
    Option<&'static ShaderParameters>,
    Option<&'static Opacity>,
    Option<&'static TreeMaterial>,
);
type Link = (Option<&'static Parent>, Own);

#[derive(Default)]
pub(super) struct Inheritance {
    pub table: OverrideTable,
    chain: Vec<Entity>,
    /// Parameters that were merged from two entities', of which this frame uses the first `merges`.
    merged: Vec<ShaderParameters>,
    merges: usize,
}

fn hands_down(archetype: &Archetype) -> bool {
    archetype.has::<Hidden>()
        || archetype.has::<Layers>()
        || archetype.has::<TreeTint>()
        || archetype.has::<ShaderParameters>()
        || archetype.has::<Opacity>()
        || archetype.has::<TreeMaterial>()
}

impl Inheritance {
    pub fn update(&mut self, &Subject { world, hierarchy, flagged_models, .. }: &Subject<'_>) {
        // Whatever fills `by_id` adds an entry too.
        if !self.table.entries.is_empty() {
            self.table.by_id.fill(UNKNOWN);
        }
        self.table.entries.clear();
        self.merges = 0;
        if world.archetypes().any(|it| !it.is_empty() && hands_down(it)) {
            self.hand_down(world, hierarchy);
        }
        flagged_models(world, &mut |root, parts| self.flag_parts(root, parts));
    }

    /// Gives the parts of a model the shadow flags of its root. Other children keep their own.
    fn flag_parts(&mut self, root: EntityRef<'_>, parts: &mut dyn Iterator<Item = Entity>) {
        let OverrideTable { by_id, entries } = &mut self.table;
        // Parts that have shared an entry go on sharing one.
        let mut last_replaced = None;
        for id in parts.map(|part| part.id() as usize) {
            by_id.resize(by_id.len().max(id + 1), UNKNOWN);
            if last_replaced.replace(by_id[id]) != Some(by_id[id]) {
                let mut entry = entries.get(by_id[id] as usize).unwrap_or(&Overrides::NONE).clone();
                entry.casts_shadows &= !root.has::<NoShadowCasting>();
                entry.receives_shadows &= !root.has::<NoShadowReceiving>();
                entries.push(entry);
            }
            by_id[id] = entries.len() as u32 - 1;
        }
    }

    fn hand_down(&mut self, world: &World, hierarchy: &Hierarchy) {
        thread_local!(static TABLE: ViewTable<Link> = ViewTable::default());
        with_view(&TABLE, world, |links| {
            type Any<'a> = Or<
                Or<Or<&'a Hidden, &'a Layers>, Or<&'a TreeTint, &'a ShaderParameters>>,
                Or<&'a Opacity, &'a TreeMaterial>,
            >;
            let position = |entity| match hierarchy.child(entity) {
                Some(matrix) => matrix.translation,
                None => world.get::<&Transform>(entity).map_or(Vec3::ZERO, |it| it.position),
            };
            for entity in world.query::<Entity>().with::<Or<&Parent, Any<'_>>>().iter() {
                self.visit(entity, &links, &position);
            }
        });
    }

    /// The table, unless no entity of this archetype can be in it.
    pub fn table_for(&self, archetype: &Archetype) -> Option<&OverrideTable> {
        let may_inherit = archetype.has::<Parent>() || hands_down(archetype);
        (may_inherit && !self.table.entries.is_empty()).then_some(&self.table)
    }

    /// Climbs to the first ancestor that has been visited, then settles the way back down.
    fn visit(
        &mut self,
        entity: Entity,
        links: &PreparedView<'_, Link>,
        position: &dyn Fn(Entity) -> Vec3,
    ) {
        let OverrideTable { by_id, entries } = &mut self.table;
        let mut above = NOTHING;
        let mut next = Some(entity);
        while let Some((entity, (parent, _))) = next.and_then(|it| Some((it, links.get(it)?))) {
            let id = entity.id() as usize;
            by_id.resize(by_id.len().max(id + 1), UNKNOWN);
            if by_id[id] != UNKNOWN {
                above = by_id[id];
                break;
            }
            // Marked first, so that a cycle ends when it comes round.
            by_id[id] = NOTHING;
            self.chain.push(entity);
            next = parent.map(|parent| parent.0);
        }
        while let Some(entity) = self.chain.pop() {
            let own = links.get(entity).map(|link| link.1);
            if let Some(own) =
                own.filter(|own| !matches!(own, (None, None, None, None, None, None)))
            {
                let inherited = entries.get(above as usize).unwrap_or(&Overrides::NONE);
                let mut entry = combine(inherited, own, || Fade {
                    opacity: 1.0,
                    tree: entity.id(),
                    position: position(entity),
                });
                if let (Some(own), Some(inherited)) = (own.3, &inherited.parameters) {
                    self.merges += 1;
                    self.merged.resize_with(self.merged.len().max(self.merges), Default::default);
                    self.merged[self.merges - 1].merge(own, inherited);
                    entry.parameters = Some(self.merged[self.merges - 1].clone());
                }
                entries.push(entry);
                above = entries.len() as u32 - 1;
            }
            by_id[entity.id() as usize] = above;
        }
    }
}

/// A fade that starts at this entity is that of a `new_tree`.
fn combine(
    above: &Overrides,
    (hidden, layers, tint, parameters, opacity, material): <Own as hecs::Query>::Item<'_>,
    new_tree: impl FnOnce() -> Fade,
) -> Overrides {
    let TreeTint { color, flash } = tint.copied().unwrap_or_default();
    let fade = match opacity {
        Some(&Opacity(opacity)) if opacity < 1.0 => {
            let outer = above.fade.unwrap_or_else(new_tree);
            Some(Fade { opacity: outer.opacity * opacity.max(0.0), ..outer })
        }
        _ => above.fade,
    };
    let opacity = fade.map_or(1.0, |fade| fade.opacity);
    Overrides {
        is_hidden: above.is_hidden || hidden.is_some(),
        layers: layers.map_or(above.layers, |layers| layers.0),
        tint: above.tint * color,
        flash: if flash.a > above.flash.a { flash } else { above.flash },
        parameters: parameters.or(above.parameters.as_ref()).cloned(),
        fade,
        material: material.map(|it| &it.0).or(above.material.as_ref()).cloned(),
        casts_shadows: opacity >= FAINTEST_CASTER,
        receives_shadows: true,
    }
}
