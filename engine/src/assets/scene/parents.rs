//! Finding the entities that others refer to, and following the chains of parents in linear time.

use std::collections::HashMap;

use super::list::List;
use super::places::Places;
use super::reference::Reference;
use super::values::Json;
use crate::error::{Error, Result};
use crate::limits;

/// The index of each entity's parent. Refuses unknown and ambiguous names, cycles and chains past
/// the limit.
pub(super) fn link(list: &List, places: &Places<'_>) -> Result<Vec<Option<u32>>> {
    let mut parents = vec![None; list.rows.len()];
    let references = list.parents.iter().map(|(child, parent)| (*child, parent));
    for (child, parent) in find_all(list, places, "parent", references)? {
        parents[child] = Some(parent);
    }
    for (index, depth) in depths(&parents).into_iter().enumerate() {
        let checked = depth.ok_or_else(|| Error::new("its parents form a cycle"));
        checked.and_then(check_depth).map_err(places.entity(index))?;
    }
    Ok(parents)
}

/// The index of each entity whose `follow_control` has a target, and the index of that target.
pub(super) fn follow_targets(list: &List, places: &Places<'_>) -> Result<Vec<(usize, u32)>> {
    let references = list.extras.iter().filter_map(|(index, extras)| {
        let keys = extras.follow_control.as_deref()?;
        keys.target.as_ref().map(|Json(target)| (*index, target))
    });
    find_all(list, places, "target", references)
}

/// Looks up the entity that each of some entities refers to with this `key`.
fn find_all<'a>(
    list: &List,
    places: &Places<'_>,
    key: &str,
    references: impl Iterator<Item = (usize, &'a Reference)> + Clone,
) -> Result<Vec<(usize, u32)>> {
    // The first two entities with each name that is referred to.
    let mut by_name: HashMap<&str, Vec<u32>> = HashMap::new();
    for (_, reference) in references.clone() {
        if let Reference::Name(name) = reference {
            by_name.entry(name).or_default();
        }
    }
    for (index, row) in (0..).zip(&list.rows) {
        let indices = row.name.as_ref().and_then(|name| by_name.get_mut(name.0.as_str()));
        if let Some(indices) = indices.filter(|indices| indices.len() < 2) {
            indices.push(index);
        }
    }

    let count = list.rows.len();
    let find = |reference: &Reference| match reference {
        &Reference::Index(index) if (index as usize) < count => Ok(index),
        Reference::Index(index) => {
            Err(format!("{key} {index}, but the last entity is {}", count - 1))
        }
        Reference::Name(name) => match by_name[name.as_str()][..] {
            [] => Err(format!("{key}: no entity named {name:?}")),
            [only] => Ok(only),
            [one, two, ..] => {
                Err(format!("{key}: entities {one} and {two} are both named {name:?}"))
            }
        },
    };
    let found = references.map(|(index, reference)| {
        Ok((index, find(reference).map_err(Error::new).map_err(places.entity(index))?))
    });
    found.collect()
}

pub(super) fn check_depth(depth: u32) -> Result {
    limits::check("parents above one entity", depth.into(), limits::HIERARCHY_DEPTH)
}

/// The number of parents above each entity, or `None` if they never end at a root.
pub(super) fn depths(parents: &[Option<u32>]) -> Vec<Option<u32>> {
    let mut depths = Vec::from_iter(parents.iter().map(|parent| parent.is_none().then_some(0)));
    let mut visited = vec![false; parents.len()];
    let mut chain = Vec::new();
    for mut index in 0..parents.len() {
        // The climb ends at a root, at a known depth, or where it meets itself and finds none.
        while let (Some(parent), false) = (parents[index], visited[index]) {
            visited[index] = true;
            chain.push(index);
            index = parent as usize;
        }
        let mut depth = depths[index];
        while let Some(child) = chain.pop() {
            depth = depth.map(|above| above + 1);
            depths[child] = depth;
        }
    }
    depths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_in_and_below_a_cycle_have_no_depth() {
        let parents = [Some(2), None, Some(1), Some(4), Some(5), Some(4), Some(6), Some(0)];
        assert_eq!(depths(&parents), [Some(2), Some(0), Some(1), None, None, None, None, Some(3)]);
    }
}
