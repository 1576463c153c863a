//! The first step of loading, which reads and checks everything and touches no world.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use hecs::{Entity, EntityBuilder};

use super::components::Components;
use super::definitions::{Definition, Definitions};
use super::document::Document;
use super::list::{Extras, Interner, List, Row, at_entity};
use super::mesh_keys::built_in_meshes;
use super::model_resolver::{ModelResolver, ModelSettings};
use super::plan::{PartRow, Plan, add};
use super::syntax::{Named, Object};
use super::values::Json;
use super::{byte_colors, parents, paths};
use crate::assets::file::Watch;
use crate::assets::foreign;
use crate::assets::{file, json};
use crate::audio::Sound;
use crate::error::{Error, Result};
use crate::material::Material;
use crate::scene::Hidden;
use crate::texture::{Panorama, Texture};

/// The text of a scene file.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = file::read(path)?;
    let length = scene_text(&bytes, path).map_err(|error| error.at(path.display()))?.len();
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).map_err(Error::new)
}

/// An FBX or an STL file is not helped by a complaint about its JSON.
fn scene_text<'a>(bytes: &'a [u8], path: &Path) -> Result<&'a str> {
    let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || file::utf8(bytes).is_ok_and(|text| text.trim_ascii_start().starts_with(b"{"));
    if !is_json {
        foreign::MODELS.check(bytes, Some(path))?;
        file::utf8(bytes)?;
        return Err(Error::new("not a scene (.json) or a model (.glb, .gltf, .obj)"));
    }
    json::text(bytes)
}

/// Reads what the `text` of the file at `path` names. The meshes and materials in `known` are taken as
/// they are. Every file that is opened goes into `watch`, also when reading fails.
pub(super) fn plan(
    text: &str,
    path: &Path,
    components: &Components,
    known: &Definitions,
    watch: &mut Watch,
) -> Result<Plan> {
    let plan =
        Document::parse(text).and_then(|document| check(document, path, components, known, watch));
    plan.map_err(|error| error.at(path.display()))
}

/// A model's file is a scene of one entity that plays the first animation. The text is that scene's.
pub(super) fn lone_model(path: &Path, watch: &mut Watch) -> Result<(String, Plan)> {
    let mut resolver = ModelResolver::default();
    let model = resolver.load(path, watch)?;
    let animation = resolver.first_animation(model);
    let text =
        serde_json::json!({"version": 1, "entities": [{"animation": animation}]}).to_string();
    resolver.assign(0, model, ModelSettings { animation, lights: true, solid: false })?;
    Ok((
        text,
        Plan { rows: vec![Row::default()], parents: vec![None], resolver, ..Plan::default() },
    ))
}

fn check(
    document: Document,
    path: &Path,
    components: &Components,
    known: &Definitions,
    watch: &mut Watch,
) -> Result<Plan> {
    let environment = document.environment(|written| {
        let image = paths::resolve(path, written);
        watch.add(&image);
        Panorama::load(image)
    })?;
    let warnings = byte_colors::warnings(&document, &environment);
    let mut list = document.entities;
    let parents = parents::link(&list)?;
    let follow_targets = parents::follow_targets(&list)?;
    let resolver = resolve_models(&mut list, path, watch)?;
    let parts = find_parts(&list, &parents, &resolver)?;
    let watch = &RefCell::new(watch);
    let mut sound = each_file_once(path, watch, |path| Sound::load(path));
    let mut texture = each_file_once(path, watch, |path| Texture::load(path));
    let extras = list.extras.into_iter().map(|(index, extras)| {
        let built = build_extras(&extras, components, &mut sound, &mut texture);
        Ok((index, built.map_err(at_entity(index))?))
    });
    let extras = extras.collect::<Result<_>>()?;
    let definitions = Definitions {
        meshes: define("mesh", document.meshes, &known.meshes, &list.meshes, |keys| keys.build())?,
        materials: define(
            "material",
            document.materials,
            &known.materials,
            &list.materials,
            |keys| keys.build(&mut texture).map(Material::from_data),
        )?,
    };
    let built_in = BTreeMap::from(built_in_meshes());
    let meshes = list.meshes.look_up(|name| {
        named("mesh", &definitions.meshes, name)
            .or_else(|error| built_in.get(name).cloned().ok_or(error))
    })?;
    let materials =
        list.materials.look_up(|name| named("material", &definitions.materials, name))?;
    Ok(Plan {
        environment: Some(environment),
        warnings,
        rows: list.rows,
        parents,
        extras,
        parts,
        morph_weights: list.morph_weights.into_iter().collect(),
        follow_targets,
        definitions,
        resolver,
        meshes,
        materials,
    })
}

fn resolve_models(list: &mut List, scene: &Path, watch: &mut Watch) -> Result<ModelResolver> {
    let mut resolver = ModelResolver::default();
    let models = list.models.look_up(|path| resolver.load(&paths::resolve(scene, path), watch))?;
    for (index, model, settings) in list.roots.drain(..) {
        let key = match settings {
            ModelSettings { animation: Some(_), .. } => "animation",
            ModelSettings { solid: true, .. } => "solid",
            _ => "model_lights",
        };
        let model = model.ok_or_else(|| format!("`{key}` needs a `model`").into());
        let assigned =
            model.and_then(|model| resolver.assign(index, models[model as usize], settings));
        assigned.map_err(at_entity(index))?;
    }
    resolver.check_count(list.rows.len() - list.parts.len())?;
    Ok(resolver)
}

fn find_parts(
    list: &List,
    parents: &[Option<u32>],
    resolver: &ModelResolver,
) -> Result<BTreeMap<usize, PartRow>> {
    let mut parts = BTreeMap::new();
    let mut claims = HashMap::new();
    for &(index, ref part, transform) in &list.parts {
        let extras = list.extras.binary_search_by_key(&index, |(index, _)| *index);
        let is_shown = extras.is_ok_and(|found| list.extras[found].1.hidden == Some(false));
        let mut find = || {
            let root = parents[index].ok_or_else(ModelResolver::no_root)? as usize;
            let part = resolver.find_part(root, part)?;
            match claims.insert((root, part), index) {
                Some(other) => Err(format!("entity {other} is the same part").into()),
                None => Ok(PartRow { root, part, transform, is_shown }),
            }
        };
        parts.insert(index, find().map_err(at_entity(index))?);
    }
    Ok(parts)
}

fn named<T: Clone>(kind: &str, known: &BTreeMap<String, Definition<T>>, name: &str) -> Result<T> {
    known
        .get(name)
        .map(|found| found.value.clone())
        .ok_or_else(|| Error::new(format_args!("no {kind} named {name:?}")))
}

fn build_extras(
    extras: &Extras,
    components: &Components,
    sound: &mut impl FnMut(&str) -> Result<Sound>,
    texture: &mut impl FnMut(&str) -> Result<Texture>,
) -> Result<EntityBuilder> {
    let mut builder = EntityBuilder::new();
    add(&mut builder, extras.camera.as_ref().map(|Object(camera)| camera.build()).transpose()?);
    add(&mut builder, extras.sun.as_ref().map(|Object(sun)| sun.build()));
    add(&mut builder, extras.point_light.as_ref().map(|Object(light)| light.build()));
    add(&mut builder, extras.spot_light.as_ref().map(|Object(light)| light.build()).transpose()?);
    add(&mut builder, extras.collider.as_ref().map(|Object(solid)| solid.build()).transpose()?);
    add(&mut builder, extras.character.as_ref().map(|Object(it)| it.build()));
    add(&mut builder, extras.rigid_body.as_deref().map(|Object(it)| it.build()).transpose()?);
    add(&mut builder, extras.viewport.map(|Json(viewport)| viewport));
    add(&mut builder, extras.fly_control.as_deref().map(|Object(it)| it.build()).transpose()?);
    add(&mut builder, extras.orbit_control.as_deref().map(|Object(it)| it.build()).transpose()?);
    // Its target may not exist yet.
    let follow = extras.follow_control.as_deref().map(|Object(it)| it.build(Entity::DANGLING));
    add(&mut builder, follow.transpose()?);
    add(&mut builder, (extras.hidden == Some(true)).then_some(Hidden));
    add(&mut builder, extras.layers.as_ref().map(|layers| layers.build()).transpose()?);
    add(&mut builder, extras.tree_tint.as_deref().map(|Object(it)| it.build()));
    add(&mut builder, extras.billboard.as_ref().map(|Object(it)| it.build()).transpose()?);
    if let Some(Object(keys)) = extras.emitter.as_deref() {
        builder.add(keys.build(keys.texture.as_deref().map(texture).transpose()?)?);
    }
    if let Some(Object(keys)) = extras.sound.as_deref() {
        builder.add(keys.build(&sound(&keys.file)?)?);
    }
    components.read(&extras.components, &mut builder)?;
    Ok(builder)
}

/// Builds the meshes or the materials of a file, except for those that are `known`.
fn define<K, T: Clone>(
    kind: &str,
    all: Named<Object<K>>,
    known: &BTreeMap<String, Definition<T>>,
    used: &Interner,
    mut build: impl FnMut(K) -> Result<T>,
) -> Result<BTreeMap<String, Definition<T>>> {
    let definitions = all.0.into_iter().map(|(name, Object(keys))| {
        let value = match known.get(&name) {
            Some(known) => known.value.clone(),
            None => build(keys).map_err(|error| error.at(format_args!("{kind} {name:?}")))?,
        };
        let is_used = used.contains(&name);
        Ok((name, Definition { value, is_used }))
    });
    definitions.collect()
}

/// Loads the files that a scene names. However its path is written, a file is loaded once.
fn each_file_once<T: Clone>(
    scene: &Path,
    watch: &RefCell<&mut Watch>,
    load: fn(&Path) -> Result<T>,
) -> impl FnMut(&str) -> Result<T> {
    let mut loaded: HashMap<PathBuf, T> = HashMap::new();
    move |written| {
        let path = paths::resolve(scene, written);
        watch.borrow_mut().add(&path);
        let real = file::real_path(&path);
        if !loaded.contains_key(&real) {
            loaded.insert(real.clone(), load(&path)?);
        }
        Ok(loaded[&real].clone())
    }
}
