//! Handing the inherited components down the hierarchy.

use hecs::{Archetype, Entity, PreparedView, World};

use crate::raster::{OverrideTable, Overrides};
use crate::recycle::{ViewTable, with_view};
use crate::scene::{Hidden, Layers, Parent, TreeTint};
use crate::shader::ShaderParameters;

/// In place of an entry: the entity has not been visited yet, or it inherits nothing.
const UNKNOWN: u32 = u32::MAX;
const NOTHING: u32 = u32::MAX - 1;

type Own = (
    Option<&'static Hidden>,
    Option<&'static Layers>,
    Option<&'static TreeTint>,
    Option<&'static ShaderParameters>,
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
}

impl Inheritance {
    pub fn update(&mut self, world: &World) {
        self.table.entries.clear();
        self.merges = 0;
        if !world.archetypes().any(|it| !it.is_empty() && hands_down(it)) {
            return;
        }
        self.table.by_id.fill(UNKNOWN);
        thread_local!(static TABLE: ViewTable<Link> = ViewTable::default());
        with_view(&TABLE, world, |links| {
            type Any<'a> = hecs::Or<
                hecs::Or<&'a Hidden, &'a Layers>,
                hecs::Or<&'a TreeTint, &'a ShaderParameters>,
            >;
            for entity in world.query::<Entity>().with::<hecs::Or<&Parent, Any<'_>>>().iter() {
                self.visit(entity, &links);
            }
        });
    }

    /// The table, unless no entity of this archetype can be in it.
    pub fn table_for(&self, archetype: &Archetype) -> Option<&OverrideTable> {
        let may_inherit = archetype.has::<Parent>() || hands_down(archetype);
        (may_inherit && !self.table.entries.is_empty()).then_some(&self.table)
    }

    /// Climbs to the first ancestor that has been visited, then settles the way back down.
    fn visit(&mut self, entity: Entity, links: &PreparedView<'_, Link>) {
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
            if let Some(own) = own.filter(|own| !matches!(own, (None, None, None, None))) {
                let inherited = entries.get(above as usize).unwrap_or(&Overrides::NONE);
                let mut entry = combine(inherited, own);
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

fn combine(
    above: &Overrides,
    (hidden, layers, tint, parameters): <Own as hecs::Query>::Item<'_>,
) -> Overrides {
    let TreeTint { color, flash } = tint.copied().unwrap_or_default();
    Overrides {
        is_hidden: above.is_hidden || hidden.is_some(),
        layers: layers.map_or(above.layers, |layers| layers.0),
        tint: above.tint * color,
        flash: if flash.a > above.flash.a { flash } else { above.flash },
        parameters: parameters.or(above.parameters.as_ref()).cloned(),
    }
}
