//! The first step of loading, which reads and checks everything and touches no world.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use hecs::EntityBuilder;

use super::component_keys::Media;
use super::components::Components;
use super::definitions::{Definition, Definitions};
use super::document::Document;
use super::list::{Interner, List, Row};
use super::mesh_keys::built_in_meshes;
use super::model_resolver::{ModelResolver, ModelSettings};
use super::places::Places;
use super::plan::{PartRow, Plan};
use super::syntax::{Named, Object};
use super::{byte_colors, parents, paths};
use crate::assets::file::Watch;
use crate::assets::{Model, file, foreign, json};
use crate::audio::Sound;
use crate::error::{Error, Result, warn};
use crate::limits;
use crate::loaded::{Loaded, Origin};
use crate::material::Material;
use crate::texture::{Panorama, Texture};

/// A scene that is ready to be spawned.
pub(super) struct ReadScene {
    pub plan: Plan,
    pub watch: Watch,
    pub prefabs: Vec<PrefabFile>,
}

/// The file of a prefab, which is watched for as long as the prefab or an instance of it lives.
pub(super) struct PrefabFile {
    /// Absolute, because the working folder may change.
    pub path: PathBuf,
    pub origin: Weak<Origin<Plan>>,
    pub watch: Watch,
    /// Why the latest edit did not load.
    pub error: Option<Error>,
}

/// Reads a scene, and the scenes inside it.
pub(super) struct Loader<'a> {
    components: &'a Components,
    /// By real path, the prefabs that need not be read again.
    prefabs: HashMap<PathBuf, Loaded<Plan>>,
    /// The files of those that this loader has read.
    pub files: Vec<PrefabFile>,
    /// The real paths of the scenes that the present one is inside of, and its own.
    stack: Vec<PathBuf>,
    /// By the identity of each prefab.
    extents: HashMap<usize, Extent>,
}

/// What a scene file is read as.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Level,
    /// The settings of its top level are ignored.
    Prefab,
}

/// How large a scene is, with all that is inside it.
#[derive(Clone, Copy)]
struct Extent {
    entities: u64,
    depth: u64,
}

pub(super) fn read(path: &Path, components: &Components) -> Result<ReadScene> {
    let mut loader = Loader::new(components, &[]);
    let mut watch = Watch::of(path);
    let plan = loader.read(path, Role::Level, None, &mut watch)?;
    Ok(ReadScene { plan, watch, prefabs: loader.files })
}

/// The text of a scene file.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = file::read(path)?;
    match scene_text(&bytes, path).map_err(|error| error.at(path.display()))? {
        Cow::Owned(text) => Ok(text),
        // A large file is not copied.
        Cow::Borrowed(text) => {
            let start = bytes.len() - text.len();
            bytes.drain(..start);
            String::from_utf8(bytes).map_err(Error::new)
        }
    }
}

/// An FBX or an STL file is not helped by a complaint about its JSON.
fn scene_text<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>> {
    let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || file::utf8(bytes).is_ok_and(|text| text.trim_ascii_start().starts_with(b"{"));
    if !is_json {
        foreign::MODELS.check(bytes, Some(path))?;
        file::utf8(bytes)?;
        return Err(Error::new("not a scene (.json) or a model (.glb, .gltf, .obj)"));
    }
    json::text(bytes)
}

impl<'a> Loader<'a> {
    /// The prefabs of the files that are `known` are taken as they are.
    pub fn new(components: &'a Components, known: &[PrefabFile]) -> Self {
        let known = known.iter().filter_map(|it| {
            Some((file::real_path(&it.path), Loaded::latest_of(it.origin.upgrade()?)))
        });
        Self {
            components,
            prefabs: known.collect(),
            files: Vec::new(),
            stack: Vec::new(),
            extents: HashMap::new(),
        }
    }

    /// Reads a file that has been edited. What it still defines as in its `old_text` is not built again.
    /// Afterwards `watch` has the files to look at from now on.
    pub fn read_again(
        &mut self,
        path: &Path,
        role: Role,
        old_text: &str,
        old: &Definitions,
        watch: &mut Watch,
    ) -> Result<Plan> {
        self.extents.clear();
        let mut fresh = Watch::of(path);
        let plan = self.read(path, role, Some((old_text, old)), &mut fresh);
        match plan {
            Ok(_) => *watch = fresh,
            // The fix may be in a file that only the broken version names.
            Err(_) => watch.merge(fresh),
        }
        plan
    }

    /// Fails if the file at `path` would not load with this text.
    #[cfg(feature = "inspector")]
    pub fn try_text(&mut self, text: &str, path: &Path, role: Role) -> Result {
        self.stack.push(file::real_path(path));
        let plan = self.check(text, path, role, &Definitions::default(), &mut Watch::default());
        self.stack.pop();
        plan.map(drop).map_err(|error| error.at(path.display()))
    }

    /// Every file that is opened goes into `watch`, and stays there if reading fails.
    fn read(
        &mut self,
        path: &Path,
        role: Role,
        old: Option<(&str, &Definitions)>,
        watch: &mut Watch,
    ) -> Result<Plan> {
        let plan = match Model::is_model_file(path) {
            true => lone_model(path, watch)?,
            false => {
                let text = read_text(path)?;
                let known = old.map_or_else(Definitions::default, |(old_text, old)| {
                    old.unchanged(old_text, &text)
                });
                self.stack.push(file::real_path(path));
                let plan = self.check(&text, path, role, &known, watch);
                self.stack.pop();
                Plan { text, ..plan.map_err(|error| error.at(path.display()))? }
            }
        };
        plan.narrow(watch, &file::source().absolute(path)?);
        Ok(plan)
    }

    /// Reads a prefab, unless that has been done. If it fails, the files that were opened go into `outer`.
    pub fn prefab(&mut self, path: &Path, outer: &mut Watch) -> Result<Loaded<Plan>> {
        let real = file::real_path(path);
        self.check_room_for(&real)?;
        if let Some(known) = self.prefabs.get(&real) {
            return Ok(known.clone());
        }
        if Model::is_model_file(path) {
            return Err(
                Error::new("a model is no prefab; spawn it as a `model`").at(path.display())
            );
        }
        let mut watch = Watch::of(path);
        let plan = match self.read(path, Role::Prefab, None, &mut watch) {
            Ok(plan) => plan,
            Err(error) => {
                outer.merge(watch);
                return Err(error);
            }
        };
        plan.prefab_warnings(path).into_iter().for_each(warn);
        let path = file::source().absolute(path)?;
        let prefab = Loaded::from_file(Arc::new(plan), path.clone());
        self.files.push(PrefabFile { path, origin: prefab.origin(), watch, error: None });
        self.prefabs.insert(real, prefab.clone());
        Ok(prefab)
    }

    /// Refuses a scene inside itself, and one that lies too deep.
    fn check_room_for(&self, real_path: &Path) -> Result {
        if self.stack.iter().any(|outer| outer == real_path) {
            return Err(format!("{} comes to include itself", real_path.display()).into());
        }
        limits::check("scenes inside one another", self.stack.len() as u64 + 1, limits::SCENE_DEPTH)
    }

    /// A prefab that was known may have come to include the file that is being read, so it is walked too.
    fn extent(&mut self, prefab: &Loaded<Plan>) -> Result<Extent> {
        if let Some(&known) = self.extents.get(&prefab.identity()) {
            return Ok(known);
        }
        let real = prefab.source().map(file::real_path).unwrap_or_default();
        self.check_room_for(&real)?;
        self.stack.push(real);
        let extent = self.extent_of(&prefab.latest());
        self.stack.pop();
        extent.inspect(|&extent| _ = self.extents.insert(prefab.identity(), extent))
    }

    fn extent_of(&mut self, plan: &Plan) -> Result<Extent> {
        let mut whole = Extent { entities: plan.own_entity_count(), depth: 1 };
        for prefab in plan.prefabs.values() {
            let inner = self.extent(prefab)?;
            whole.entities += inner.entities;
            whole.depth = whole.depth.max(inner.depth + 1);
        }
        limits::check("entities with the parts of models", whole.entities, limits::ENTITIES)?;
        limits::check("scenes inside one another", whole.depth, limits::SCENE_DEPTH)?;
        Ok(whole)
    }

    fn check(
        &mut self,
        text: &str,
        path: &Path,
        role: Role,
        known: &Definitions,
        watch: &mut Watch,
    ) -> Result<Plan> {
        let document = Document::parse(text)?;
        let places = &Places::new(text);
        let environment = match role {
            Role::Prefab => Default::default(),
            Role::Level => document.environment(places, |written| {
                let image = paths::resolve(path, written);
                watch.add(&image);
                Panorama::load(image)
            })?,
        };
        let warnings = byte_colors::warnings(&document, &environment, places);
        let mut list = document.entities;
        let parents = parents::link(&list, places)?;
        let follow_targets = parents::follow_targets(&list, places)?;
        let resolver = resolve_models(&mut list, path, places, watch)?;
        let parts = find_parts(&list, &parents, &resolver, places)?;
        let prefabs = list.prefabs.look_up(places, |written| {
            let prefab = self.prefab(&paths::resolve(path, written), watch)?;
            self.extent(&prefab).map(|_| prefab)
        })?;
        let prefabs = list
            .prefab_roots
            .iter()
            .map(|&(index, number)| (index, prefabs[number as usize].clone()));

        let mut sounds = MediaLoader::new(path, |path| Sound::load(path));
        let mut textures = MediaLoader::new(path, |path| Texture::load(path));
        for (index, extras) in &list.extras {
            let texture = extras.texture_file().map(|written| textures.load(written, watch));
            texture.transpose().map_err(places.entity(*index))?;
            let sound = extras.sound_file().map(|written| sounds.load(written, watch));
            sound.transpose().map_err(places.entity(*index))?;
        }
        let definitions = Definitions {
            meshes: define(document.meshes, &known.meshes, &list.meshes, |name, keys| {
                keys.build().map_err(|error| places.mesh(name, error))
            })?,
            materials: define(
                document.materials,
                &known.materials,
                &list.materials,
                |name, keys| {
                    let built = keys.build(|written| textures.load(written, watch));
                    built.map(Material::from_data).map_err(|error| places.material(name, error))
                },
            )?,
        };
        let built_in = BTreeMap::from(built_in_meshes());
        let meshes = list.meshes.look_up(places, |name| {
            named("mesh", &definitions.meshes, name)
                .or_else(|error| built_in.get(name).cloned().ok_or(error))
        })?;
        let materials = list
            .materials
            .look_up(places, |name| named("material", &definitions.materials, name))?;

        let plan = Plan {
            text: String::new(),
            environment: Some(environment),
            warnings,
            prefabs: prefabs.collect(),
            rows: list.rows,
            parents,
            extras: list.extras,
            media: Media { sounds: sounds.by_written_path, textures: textures.by_written_path },
            components: self.components.clone(),
            parts,
            morph_weights: list.morph_weights.into_iter().collect(),
            tree_materials: list.tree_materials.into_iter().collect(),
            follow_targets,
            definitions,
            resolver,
            meshes,
            materials,
        };
        self.extent_of(&plan)?;
        let mut trial = EntityBuilder::new();
        for (index, extras) in &plan.extras {
            plan.add_extras(extras, &mut trial).map_err(places.entity(*index))?;
            trial.clear();
        }
        Ok(plan)
    }
}

/// A model's file is a scene of one entity that plays the first animation. The text is that scene's.
fn lone_model(path: &Path, watch: &mut Watch) -> Result<Plan> {
    let mut resolver = ModelResolver::default();
    let model = resolver.load(path, watch)?;
    let animation = resolver.first_animation(model);
    let text =
        serde_json::json!({"version": 1, "entities": [{"animation": animation}]}).to_string();
    resolver.assign(0, model, ModelSettings { animation, lights: true, solid: false })?;
    Ok(Plan { text, rows: vec![Row::default()], parents: vec![None], resolver, ..Plan::default() })
}

fn resolve_models(
    list: &mut List,
    scene: &Path,
    places: &Places<'_>,
    watch: &mut Watch,
) -> Result<ModelResolver> {
    let mut resolver = ModelResolver::default();
    let models =
        list.models.look_up(places, |path| resolver.load(&paths::resolve(scene, path), watch))?;
    for (index, model, settings) in list.roots.drain(..) {
        let key = match settings {
            ModelSettings { animation: Some(_), .. } => "animation",
            ModelSettings { solid: true, .. } => "solid",
            _ => "model_lights",
        };
        let model = model.ok_or_else(|| format!("`{key}` needs a `model`").into());
        let assigned =
            model.and_then(|model| resolver.assign(index, models[model as usize], settings));
        assigned.map_err(places.entity(index))?;
    }
    Ok(resolver)
}

fn find_parts(
    list: &List,
    parents: &[Option<u32>],
    resolver: &ModelResolver,
    places: &Places<'_>,
) -> Result<BTreeMap<usize, PartRow>> {
    let mut parts = BTreeMap::new();
    let mut claims = HashMap::new();
    for &(index, ref part, transform) in &list.parts {
        let mut find = || {
            let root = parents[index].ok_or_else(ModelResolver::no_root)? as usize;
            let part = resolver.find_part(root, part)?;
            match claims.insert((root, part), index) {
                Some(other) => Err(format!("entity {other} is the same part").into()),
                None => Ok(PartRow { root, part, transform }),
            }
        };
        parts.insert(index, find().map_err(places.entity(index))?);
    }
    Ok(parts)
}

fn named<T: Clone>(kind: &str, known: &BTreeMap<String, Definition<T>>, name: &str) -> Result<T> {
    known
        .get(name)
        .map(|found| found.value.clone())
        .ok_or_else(|| Error::new(format_args!("no {kind} named {name:?}")))
}

/// Builds the meshes or the materials of a file, except for those that are `known`.
fn define<K, T: Clone>(
    all: Named<Object<K>>,
    known: &BTreeMap<String, Definition<T>>,
    used: &Interner,
    mut build: impl FnMut(&str, K) -> Result<T>,
) -> Result<BTreeMap<String, Definition<T>>> {
    let definitions = all.0.into_iter().map(|(name, Object(keys))| {
        let value = match known.get(&name) {
            Some(known) => known.value.clone(),
            None => build(&name, keys)?,
        };
        let is_used = used.contains(&name);
        Ok((name, Definition { value, is_used }))
    });
    definitions.collect()
}

/// The sounds or the textures that a scene names. However its path is written, a file is loaded once.
struct MediaLoader<'a, T> {
    scene: &'a Path,
    read: fn(&Path) -> Result<T>,
    by_real_path: HashMap<PathBuf, T>,
    by_written_path: HashMap<String, T>,
}

impl<'a, T: Clone> MediaLoader<'a, T> {
    fn new(scene: &'a Path, read: fn(&Path) -> Result<T>) -> Self {
        Self { scene, read, by_real_path: HashMap::new(), by_written_path: HashMap::new() }
    }

    fn load(&mut self, written: &str, watch: &mut Watch) -> Result<T> {
        if !self.by_written_path.contains_key(written) {
            let path = paths::resolve(self.scene, written);
            watch.add(&path);
            let real = file::real_path(&path);
            if !self.by_real_path.contains_key(&real) {
                self.by_real_path.insert(real.clone(), (self.read)(&path)?);
            }
            self.by_written_path.insert(written.to_owned(), self.by_real_path[&real].clone());
        }
        Ok(self.by_written_path[written].clone())
    }
}
