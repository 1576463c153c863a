//! Finding which entry of an edited list was which before the edit.
//!
//! An entry is known by its name, if no other has that. The rest are paired among their siblings, from the
//! roots down: first those that are unchanged, and then those that are most alike.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{diff, parents};
use crate::assets::table::Fingerprint;

/// Each changed entry is compared with at most this many, so that the time is linear in a list's length.
const MOST_CANDIDATES: usize = 64;
/// The keys that say where an entity is and what it is called, and not what it is.
const INCIDENTAL: [&str; 4] = ["name", "position", "rotation", "scale"];

/// One version of the list.
pub(super) struct Entries<'a> {
    texts: &'a [&'a RawValue],
    parents: &'a [Option<u32>],
    summaries: Vec<Summary>,
}

struct Summary {
    name: Option<Fingerprint>,
    /// Of all keys but `parent`, whose number changes when another entry is added.
    content: Fingerprint,
    /// Which part of a model it stands for, if any. Only entries that agree in this are paired.
    part: Option<Fingerprint>,
}

impl<'a> Entries<'a> {
    pub fn new(texts: &'a [&'a RawValue], parents: &'a [Option<u32>]) -> Self {
        let mut entries = Self { texts, parents, summaries: Vec::new() };
        entries.summaries = Vec::from_iter((0..texts.len()).map(|index| {
            let keys = entries.keys(index);
            let name = keys.get("name").map(Fingerprint::of);
            Summary {
                name,
                content: Fingerprint::of(&keys),
                part: keys.get("part").map(Fingerprint::of),
            }
        }));
        entries
    }

    /// An entry's keys, without `parent`.
    pub fn keys(&self, index: usize) -> Map<String, Value> {
        let mut keys = diff::keys(self.texts[index]);
        keys.remove("parent");
        keys
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.parents[index].map(|parent| parent as usize)
    }

    pub fn is_part(&self, index: usize) -> bool {
        self.summaries[index].part.is_some()
    }

    pub fn is_same(&self, index: usize, other: &Self, other_index: usize) -> bool {
        self.summaries[index].content == other.summaries[other_index].content
    }

    /// The indices, with parents before their children.
    pub fn top_down(&self) -> Vec<usize> {
        let depths = parents::depths(self.parents);
        let mut order = Vec::from_iter(0..depths.len());
        order.sort_by_key(|&index| depths[index]);
        order
    }

    /// The entry that has each name, unless several have it.
    fn by_name(&self) -> HashMap<Fingerprint, Option<usize>> {
        let mut found = HashMap::new();
        for (index, name) in
            self.summaries.iter().enumerate().filter_map(|(at, it)| Some((at, it.name?)))
        {
            found.entry(name).and_modify(|only| *only = None).or_insert(Some(index));
        }
        found
    }

    fn children(&self) -> BTreeMap<Option<usize>, Vec<usize>> {
        let mut children: BTreeMap<_, Vec<_>> = BTreeMap::new();
        (0..self.texts.len())
            .for_each(|index| children.entry(self.parent(index)).or_default().push(index));
        children
    }
}

/// For each new entry, the index that it had in the old list.
pub(super) fn counterparts(old: &Entries<'_>, new: &Entries<'_>) -> Vec<Option<usize>> {
    let found = vec![None; new.texts.len()];
    let mut matcher = Matcher { old, new, found, is_taken: vec![false; old.texts.len()] };
    matcher.pair_by_name();
    matcher.pair_siblings();
    // An entry that has only moved to another parent is still the same, and so are its children.
    matcher
        .pair_unchanged(&Vec::from_iter(0..old.texts.len()), &Vec::from_iter(0..new.texts.len()));
    matcher.pair_siblings();
    matcher.found
}

struct Matcher<'a> {
    old: &'a Entries<'a>,
    new: &'a Entries<'a>,
    /// By new index, the old one.
    found: Vec<Option<usize>>,
    /// By old index.
    is_taken: Vec<bool>,
}

impl Matcher<'_> {
    fn pair(&mut self, old: usize, new: usize) {
        let is_free = !self.is_taken[old] && self.found[new].is_none();
        if is_free && self.old.summaries[old].part == self.new.summaries[new].part {
            self.is_taken[old] = true;
            self.found[new] = Some(old);
        }
    }

    fn pair_by_name(&mut self) {
        let old_names = self.old.by_name();
        for (name, new) in self.new.by_name() {
            if let (Some(&Some(old)), Some(new)) = (old_names.get(&name), new) {
                self.pair(old, new);
            }
        }
    }

    fn pair_siblings(&mut self) {
        let old_children = self.old.children();
        let new_children = self.new.children();
        for parent in [None].into_iter().chain(self.new.top_down().into_iter().map(Some)) {
            let old_parent = parent.map(|parent| self.found[parent]);
            if old_parent != Some(None)
                && let Some(old) = old_children.get(&old_parent.flatten())
                && let Some(new) = new_children.get(&parent)
            {
                self.pair_unchanged(old, new);
                self.pair_alike(old, new);
            }
        }
    }

    fn unpaired(&self, old: &[usize], new: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let old = old.iter().copied().filter(|&old| !self.is_taken[old]);
        let new = new.iter().copied().filter(|&new| self.found[new].is_none());
        (old.collect(), new.collect())
    }

    fn pair_unchanged(&mut self, old: &[usize], new: &[usize]) {
        let (old, new) = self.unpaired(old, new);
        // Equal entries pair from both ends, so that an edit of one of them is seen where it is.
        for (&old, &new) in old.iter().rev().zip(new.iter().rev()) {
            if !self.old.is_same(old, self.new, new) {
                break;
            }
            self.pair(old, new);
        }
        let (old, new) = self.unpaired(&old, &new);
        let mut waiting: HashMap<Fingerprint, VecDeque<usize>> = HashMap::new();
        for old in old {
            waiting.entry(self.old.summaries[old].content).or_default().push_back(old);
        }
        for new in new {
            if let Some(old) =
                waiting.get_mut(&self.new.summaries[new].content).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the most alike first. Long lists are taken a stretch at a time.
    fn pair_alike(&mut self, old: &[usize], new: &[usize]) {
        let (old, new) = self.unpaired(old, new);
        for (old, new) in old.chunks(MOST_CANDIDATES).zip(new.chunks(MOST_CANDIDATES)) {
            let old_keys =
                Vec::from_iter(old.iter().map(|&index| Digest::of(&self.old.keys(index))));
            let mut candidates = Vec::new();
            for (new_place, &new) in new.iter().enumerate() {
                let keys = Digest::of(&self.new.keys(new));
                for (old_place, (&old, old_keys)) in old.iter().zip(&old_keys).enumerate() {
                    let distance = old_place.abs_diff(new_place);
                    candidates.extend(
                        keys.likeness(old_keys).map(|it| (Reverse(it), distance, old, new)),
                    );
                }
            }
            candidates.sort_unstable();
            candidates.into_iter().for_each(|(_, _, old, new)| self.pair(old, new));
        }
    }
}

/// An entry's keys, in a form that is quick to compare.
struct Digest(Vec<KeyDigest>);

struct KeyDigest {
    key: Fingerprint,
    value: Fingerprint,
    is_name: bool,
    is_incidental: bool,
}

impl Digest {
    fn of(keys: &Map<String, Value>) -> Self {
        Self(Vec::from_iter(keys.iter().map(|(key, value)| KeyDigest {
            key: Fingerprint::of(key),
            value: Fingerprint::of(value),
            is_name: key == "name",
            is_incidental: INCIDENTAL.contains(&key.as_str()),
        })))
    }

    /// Higher for entries that are more alike, and `None` for two that stand for different things.
    fn likeness(&self, other: &Self) -> Option<usize> {
        let mut shared = 0;
        let mut equal = 0;
        let mut shares_essence = false;
        let mut is_renamed = false;
        for own in &self.0 {
            if let Some(theirs) = other.0.iter().find(|theirs| theirs.key == own.key) {
                shared += 1;
                equal += usize::from(theirs.value == own.value);
                shares_essence |= !own.is_incidental;
                is_renamed |= own.is_name && theirs.value != own.value;
            }
        }
        let is_bare = |entry: &Self| entry.0.iter().all(|key| key.is_incidental);
        let is_same_thing = match is_renamed {
            true => equal + 1 == self.0.len().max(other.0.len()),
            false => shares_essence || is_bare(self) || is_bare(other),
        };
        is_same_thing.then_some(2 * equal + shared)
    }
}
