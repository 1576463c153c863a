//! The order of the engine's modules, checked against its source.
//!
//! A file *uses* the file that defines a name in it, however many re-exports lie between. So a
//! `mod.rs` that only declares and re-exports uses nothing. Unit tests are left out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use cubelet_tests::root;
use proc_macro2::{TokenStream, TokenTree};

/// The stages in `raster`, in the pipeline's order. Other files there are shared, and come first.
const STAGES: [&str; 8] =
    ["cull", "geometry", "rasterize", "material", "light", "output", "shade", "pipeline"];

/// Files that are compiled only for unit tests.
const UNIT_TESTS: [&str; 2] = ["tests", "test_scene"];

/// The names in a path such as `crate::mesh::Mesh`. A module's own path has no `crate`.
type Names = Vec<String>;
/// For each module, the others that it uses.
type Uses = BTreeMap<Names, BTreeSet<Names>>;

#[test]
fn a_module_uses_only_its_own_row_of_the_architecture_page_or_those_below() {
    let page = include_str!("../../engine/docs/architecture.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| module |")).skip(2);
    let rows = Vec::from_iter(table.map_while(|line| line.split('|').nth(1)));
    let row = |module: &Names| {
        let row = rows.iter().position(|row| row.contains(&format!("`{}`", module[0])));
        row.unwrap_or_else(|| panic!("the architecture page has no row for `{}`", module[0]))
    };
    assert_none(offences(&engine(), |user, used| row(used) < row(user)));
}

#[test]
fn a_stage_of_the_pipeline_uses_only_earlier_ones() {
    let folder = root().join("engine/src/raster");
    let stage = |module: &Names| {
        let name = module.get(1)?;
        let stage = STAGES.iter().position(|stage| stage == name);
        assert!(stage.is_some() || !folder.join(name).is_dir(), "raster/{name} is not a stage");
        stage
    };
    assert_none(offences(&engine(), |user, used| {
        user[0] == "raster" && used[0] == "raster" && stage(used) > stage(user)
    }));
}

#[test]
fn no_files_use_each_other_in_a_ring() {
    assert_none(rings(&engine()));
}

#[test]
fn uses_are_followed_through_re_exports_globs_and_inline_paths() {
    let files = [
        ("a", "mod b; mod c; pub use b::B as Renamed; pub(crate) use c::*;"),
        ("a/b", "use crate::{d::{self, D}}; pub struct B; // crate::e::E"),
        ("a/c", "pub fn c() -> super::Renamed {} #[cfg(test)]\nmod tests { use crate::e::E; }"),
        ("d", "use crate::a::*; pub struct D; fn d() { c() }"),
        ("e", "pub struct E(crate::d::D, std::a::B);"),
    ];
    let files =
        files.map(|(name, text)| (name.split('/').map(Into::into).collect(), File::new(text)));
    let uses = Crate(files.into()).uses();
    assert_eq!(
        offences(&uses, |_, _| true),
        ["a/b uses d", "a/c uses a/b", "d uses a", "d uses a/c", "e uses d"]
    );
    assert_eq!(rings(&uses), ["a/b uses d uses a/c uses a/b"]);
}

#[track_caller]
fn assert_none(offences: Vec<String>) {
    assert!(offences.is_empty(), "in engine/src:\n{}", offences.join("\n"));
}

fn describe<'a>(chain: impl IntoIterator<Item = &'a Names>) -> String {
    Vec::from_iter(chain.into_iter().map(|module| module.join("/"))).join(" uses ")
}

fn offences(uses: &Uses, offends: impl Fn(&Names, &Names) -> bool) -> Vec<String> {
    let pairs = uses.iter().flat_map(|(user, all)| all.iter().map(move |used| [user, used]));
    pairs.filter(|[user, used]| offends(user, used)).map(describe).collect()
}

/// The shortest ring through each module that is in one, found by breadth-first search.
fn rings(uses: &Uses) -> Vec<String> {
    let ring_through = |start| {
        let (mut chains, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(mut chain) = chains.pop_front() {
            let next = &uses[chain[chain.len() - 1]];
            if next.contains(start) {
                let first = (0..chain.len()).min_by_key(|&index| chain[index])?;
                chain.rotate_left(first);
                return Some(describe(chain.iter().copied().chain([chain[0]])));
            }
            let unseen = next.iter().filter(|&module| seen.insert(module));
            chains.extend(unseen.map(|module| [&chain[..], &[module]].concat()));
        }
        None
    };
    Vec::from_iter(BTreeSet::from_iter(uses.keys().filter_map(ring_through)))
}

fn engine() -> Uses {
    let mut engine = Crate(BTreeMap::new());
    engine.read(&root().join("engine/src"), Names::new());
    engine.uses()
}

/// The file of each module.
struct Crate(BTreeMap<Names, File>);

impl Crate {
    fn read(&mut self, folder: &Path, module: Names) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let own_name = (!["mod", "lib"].contains(&name)).then(|| name.to_owned());
            let module = module.iter().cloned().chain(own_name).collect();
            if path.is_dir() {
                self.read(&path, module);
            } else if path.extension().is_some_and(|extension| extension == "rs")
                && !UNIT_TESTS.contains(&name)
            {
                self.0.insert(module, File::new(&fs::read_to_string(path).unwrap()));
            }
        }
    }

    fn uses(&self) -> Uses {
        let uses_of = |(module, file): (&Names, &File)| {
            let used = file.paths.iter().filter_map(|path| self.resolve(module, path, 0));
            (module.clone(), used.filter(|used| used != module && !used.is_empty()).collect())
        };
        self.0.iter().filter(|(module, _)| !module.is_empty()).map(uses_of).collect()
    }

    /// The module that defines what `path` means in `module`, unless that is in another crate.
    fn resolve(&self, module: &[String], path: &[String], hops: u32) -> Option<Names> {
        let Some((name, rest)) = path.split_first() else { return Some(module.to_vec()) };
        let child = [module, &path[..1]].concat();
        match name.as_str() {
            // Globs may import each other.
            _ if hops > 4 => None,
            "crate" => self.resolve(&[], rest, hops),
            "super" => self.resolve(module.split_last()?.1, rest, hops),
            "self" | "*" => self.resolve(module, rest, hops),
            _ if !rest.is_empty() && self.0.contains_key(&child) => {
                self.resolve(&child, rest, hops)
            }
            _ => {
                let file = self.0.get(module)?;
                let through = |import: &[String], rest: &[String]| {
                    self.resolve(module, &[import, rest].concat(), hops + 1)
                };
                match file.imports.get(name) {
                    Some(import) => through(import, rest),
                    None if file.definitions.contains(name) => Some(module.to_vec()),
                    None => file.globs.iter().find_map(|glob| through(glob, path)),
                }
            }
        }
    }
}

/// The names that one file defines, imports and mentions.
#[derive(Default)]
struct File {
    definitions: BTreeSet<String>,
    imports: BTreeMap<String, Names>,
    globs: Vec<Names>,
    /// Every path but those that are only re-exported.
    paths: BTreeSet<Names>,
}

impl File {
    fn new(text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut file = Self::default();
        file.scan(code.parse().expect("it is Rust"), true);
        file
    }

    fn scan(&mut self, tokens: TokenStream, is_top_level: bool) {
        const ITEMS: [&str; 7] = ["struct", "enum", "trait", "type", "fn", "const", "static"];
        let tokens = Vec::from_iter(tokens);
        let words = Vec::from_iter(tokens.iter().map(word));
        let back = |at: usize, steps| at.checked_sub(steps).map_or("", |at| &words[at]);
        let mut at = 0;
        while at < tokens.len() {
            let mut end = at + 1;
            match &tokens[at] {
                TokenTree::Group(group) => self.scan(group.stream(), false),
                TokenTree::Ident(_) if words[at] == "use" && words[at + 1] != "<" => {
                    end += words[at..].iter().position(|word| word == ";").unwrap();
                    let is_re_export = back(at, 1) == "pub" || back(at, 2) == "pub";
                    self.import(&tokens[at + 1..end - 1], &[], is_re_export);
                }
                TokenTree::Ident(_)
                    if ITEMS.contains(&back(at, 1)) || back(at, 2) == "macro_rules" =>
                {
                    self.definitions.extend(is_top_level.then(|| words[at].clone()));
                }
                TokenTree::Ident(_)
                    if ![".", "mod"].contains(&back(at, 1)) || back(at, 2) == "." =>
                {
                    while words.get(end..end + 3).is_some_and(|next| next[..2] == [":", ":"])
                        && matches!(tokens[end + 2], TokenTree::Ident(_))
                    {
                        end += 3;
                    }
                    // The path in `pub(super)` or `pub(in crate::app)` is no use of that module.
                    if !(words[at] == "super" && end == at + 1 || words[0] == "in") {
                        self.paths.insert(words[at..end].iter().step_by(3).cloned().collect());
                    }
                }
                _ => {}
            }
            at = end;
        }
    }

    /// Takes what follows `use`, such as `a::{self, b::*, C as D}`.
    fn import(&mut self, tree: &[TokenTree], prefix: &[String], is_re_export: bool) {
        let words = tree.iter().filter(|token| !matches!(token, TokenTree::Group(_))).map(word);
        let mut path = Vec::from_iter(prefix.iter().cloned().chain(words.filter(|it| it != ":")));
        if let Some(TokenTree::Group(group)) = tree.last() {
            let list = Vec::from_iter(group.stream());
            let branches = list.split(|token| word(token) == ",").filter(|it| !it.is_empty());
            return branches.for_each(|branch| self.import(branch, &path, is_re_export));
        }
        let name = path.iter().rfind(|&name| name != "self").unwrap().clone();
        path.truncate(path.iter().position(|name| name == "as").unwrap_or(path.len()));
        self.paths.extend((!is_re_export).then(|| path.clone()));
        if name == "*" {
            self.globs.push(path[..path.len() - 1].to_vec());
        } else {
            self.imports.insert(name, path);
        }
    }
}

fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(_) => String::new(),
        other => other.to_string(),
    }
}
