//! The list of entities. Its rows are only handles, and only those in view are given words.

use std::collections::HashSet;
use std::path::Path;

use hecs::{Entity, EntityRef, World};

use crate::assets::{ModelInstance, PrefabInstance};
use crate::mesh::Mesh;
use crate::physics::Collider;
use crate::scene::despawn::Deleted;
use crate::scene::hierarchy::ancestry;
use crate::scene::{Camera, Emitter, Name, Parent, PointLight, SpotLight, Sun};
use crate::ui::Ui;

/// A row that lies deeper is indented no further.
const DEEPEST_INDENT: usize = 10;

#[derive(Default)]
pub(super) struct Tree {
    search: String,
    expanded: HashSet<Entity>,
    rows: Vec<Row>,
    /// The selection's place in the list, whose first line is the environment.
    line: usize,
}

struct Row {
    entity: Entity,
    depth: u32,
    has_children: bool,
}

impl Tree {
    /// Opens all that is above an entity.
    pub fn reveal(&mut self, world: &World, entity: Entity) {
        self.expanded.extend(ancestry(world, entity).skip(1));
    }

    /// Lists the entities as they are now.
    pub fn refresh(&mut self, world: &World, selection: Option<Entity>) {
        self.rows.clear();
        if self.search.is_empty() {
            self.list_expanded(world);
        } else {
            let wanted = self.search.as_bytes();
            let id = self.search.parse().ok();
            let is_match = |it: &EntityRef<'_>| {
                let has_wanted = |title: &str| {
                    title.as_bytes().windows(wanted.len()).any(|it| it.eq_ignore_ascii_case(wanted))
                };
                (id == Some(it.entity().id()) || with_title(*it, has_wanted))
                    && !it.has::<Deleted>()
            };
            let found = world.iter().filter(is_match).map(|it| it.entity());
            self.rows.extend(found.map(|entity| Row { entity, depth: 0, has_children: false }));
            self.rows.sort_by_key(|row| row.entity.id());
        }
        let index = self.rows.iter().position(|row| Some(row.entity) == selection);
        self.line = selection.map_or(0, |_| index.map_or(usize::MAX, |index| index + 1));
    }

    fn list_expanded(&mut self, world: &World) {
        let mut all = world.query::<(Entity, Option<&Parent>)>().without::<&Deleted>();
        // An orphan is listed among the roots.
        let living = |parent: &Parent| world.contains(parent.0).then_some(parent.0.id());
        let mut links =
            Vec::from_iter(all.iter().map(|(it, parent)| (parent.and_then(living), it)));
        links.sort_by_key(|&(parent, entity)| (parent, entity.id()));
        let (roots, links) = links.split_at(links.partition_point(|link| link.0.is_none()));

        let mut stack = vec![roots.iter()];
        while let Some(siblings) = stack.last_mut() {
            let Some(&(_, entity)) = siblings.next() else {
                stack.pop();
                continue;
            };
            let own = &links[links.partition_point(|link| link.0 < Some(entity.id()))..];
            let has_children = own.first().is_some_and(|link| link.0 == Some(entity.id()));
            self.rows.push(Row { entity, depth: stack.len() as u32 - 1, has_children });
            if has_children && self.expanded.contains(&entity) {
                stack.push(own[..own.partition_point(|link| link.0 == Some(entity.id()))].iter());
            }
        }
    }

    /// Returns whether the search, the selection or the rows that are open have changed. Choosing a row
    /// opens it, and choosing it again closes it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &World,
        selection: &mut Option<Entity>,
        lines: usize,
    ) -> bool {
        let is_searched = ui.text_field("Search", &mut self.search, 100);
        let is_chosen = ui.list_with(&mut self.line, self.rows.len() + 1, lines, |line| {
            let Some(row) = line.checked_sub(1).map(|index| &self.rows[index]) else {
                return "Environment".to_owned();
            };
            let indent = 3 * DEEPEST_INDENT.min(row.depth as usize);
            let sign = match (row.has_children, self.expanded.contains(&row.entity)) {
                (false, _) => "",
                (true, false) => "+ ",
                (true, true) => "- ",
            };
            format!("{:indent$}{sign}{}", "", label(world, row.entity))
        });
        if is_chosen {
            let chosen = self.line.checked_sub(1).map(|index| self.rows[index].entity);
            if let Some(entity) = chosen
                && !self.expanded.insert(entity)
                && chosen == *selection
            {
                self.expanded.remove(&entity);
            }
            *selection = chosen;
        }
        is_searched || is_chosen
    }
}

pub(super) fn label(world: &World, entity: Entity) -> String {
    let Ok(own) = world.entity(entity) else { return "(despawned)".into() };
    with_title(own, |title| format!("{title} #{}", entity.id()))
}

/// Lends `read` an entity's name, or else its file's, or else a word for what it is.
fn with_title<R>(entity: EntityRef<'_>, read: impl FnOnce(&str) -> R) -> R {
    fn file_name(path: Option<&Path>) -> &str {
        path.and_then(|path| path.file_name()?.to_str()).unwrap_or("model")
    }
    if let Some(name) = entity.get::<&Name>() {
        read(&name.0)
    } else if let Some(prefab) = entity.get::<&PrefabInstance>() {
        read(file_name(prefab.source()))
    } else if let Some(instance) = entity.get::<&ModelInstance>() {
        read(file_name(instance.model().source()))
    } else {
        read(match entity {
            it if it.has::<Mesh>() => "mesh",
            it if it.has::<Camera>() => "camera",
            it if it.has::<Sun>() => "sun",
            it if it.has::<PointLight>() || it.has::<SpotLight>() => "light",
            it if it.has::<Emitter>() => "emitter",
            it if it.has::<Collider>() => "collider",
            _ => "entity",
        })
    }
}
