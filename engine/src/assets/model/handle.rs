//! A model, as a game holds it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::contents::{Contents, IN_MEMORY, reader_for};
use super::parts::Parts;
use super::version::{ModelFollower, Version};
use crate::assets::file::{self, Watch};
use crate::assets::watched;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::loaded::Loaded;

/// The meshes, materials and animations of a glTF or OBJ file. Clones share their data.
///
/// ```no_run
/// # use cubelet::prelude::*;
/// # let mut world = World::new();
/// let tree = Model::load("tree.glb")?;
/// for x in 0..100 {
///     let place = world.spawn((Transform::at(x as f32 * 4.0, 0.0, 0.0),));
///     tree.spawn(&mut world, place)?;
/// }
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    pub(super) version: Loaded<Version>,
    variant: Variant,
}

/// What a model's instances get besides its meshes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// The lights in its file.
    pub has_lights: bool,
    /// A collider for each mesh.
    pub is_solid: bool,
}

impl Variant {
    const PLAIN: Self = Self { has_lights: true, is_solid: false };
}

impl Model {
    /// Reads a `.gltf`, `.glb` or `.obj` file, and the files that it names.
    ///
    /// Broken geometry is an error. What the model can be shown without, such as a missing texture
    /// or a feature that the engine lacks, is one of its [`warnings`](Model::warnings).
    ///
    /// In a window, the model is loaded again whenever one of its files changes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut watch = Watch::of(path.as_ref());
        let contents = ModelFollower::read_quietly(path.as_ref(), &mut watch)?;
        let path = file::source().absolute(path.as_ref())?;
        let version = Loaded::from_file(Arc::new(Version::new(contents, None)), path.clone());
        watched::add(path, watch, ModelFollower(version.origin()));
        Ok(Self { version, variant: Variant::PLAIN })
    }

    /// Reads a glTF file from memory, such as a `.glb` from `include_bytes!`. Any files that it names
    /// are looked for in the working folder. A saved scene holds its parts as plain entities.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let version = Loaded::in_memory(Version::new(Contents::decode(bytes)?, None));
        Ok(Self { version, variant: Variant::PLAIN })
    }

    /// The same model, whose instances get none of the lights in its file.
    #[must_use]
    pub fn without_lights(self) -> Self {
        Self { variant: Variant { has_lights: false, ..self.variant }, ..self }
    }

    /// The same model, whose instances can be walked on and bumped into: each part that has a mesh
    /// gets [`Collider::mesh`](crate::Collider::mesh).
    #[must_use]
    pub fn solid(self) -> Self {
        Self { variant: Variant { is_solid: true, ..self.variant }, ..self }
    }

    pub(crate) fn variant(&self) -> Variant {
        self.variant
    }

    /// The same model, as its file is since the last reload.
    pub(crate) fn latest(&self) -> Self {
        Self { version: self.version.latest(), variant: self.variant }
    }

    pub(super) fn parts(&self) -> &Parts {
        &self.version.contents.parts
    }

    /// One line for each thing in the file that is missing or was left out.
    pub fn warnings(&self) -> &[String] {
        &self.version.contents.warnings
    }

    /// A box around the model at rest, in the space of the entity that it is spawned under.
    pub fn bounds(&self) -> Aabb {
        self.version.contents.bounds
    }

    /// The names of the animations, in the file's order. One without a name is `"animation 0"`,
    /// by its place.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = &str> {
        self.version.contents.repertoire.clips.iter().map(|clip| clip.name.as_str())
    }

    /// Whether the extension is one that [`Model::load`] reads.
    pub(crate) fn is_model_file(path: &Path) -> bool {
        reader_for(path).is_some()
    }

    /// The buffers and images that a `.gltf` file names, which often hold most of its bytes.
    pub(crate) fn files_beside(path: &Path) -> Vec<PathBuf> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Outline {
            buffers: Vec<Link>,
            images: Vec<Link>,
        }
        #[derive(Deserialize)]
        struct Link {
            uri: Option<String>,
        }
        let is_text = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gltf"));
        let bytes = is_text.then(|| file::read(path).ok()).flatten().unwrap_or_default();
        let Outline { buffers, images } = serde_json::from_slice(&bytes).unwrap_or_default();
        let uris = buffers.into_iter().chain(images).filter_map(|link| link.uri);
        let names = uris.filter(|uri| !uri.starts_with("data:"));
        names
            .map(|uri| path.with_file_name(&*percent_decode_str(&uri).decode_utf8_lossy()))
            .collect()
    }

    /// The absolute path of the file that this was loaded from.
    pub(crate) fn source(&self) -> Option<&Path> {
        self.version.source()
    }

    pub(super) fn name(&self) -> &Path {
        self.source().unwrap_or(Path::new(IN_MEMORY))
    }

    /// The same for all clones of one version of one load, and for no other that is alive.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(self.version.data()).addr()
    }

    /// The entities that one [`Model::spawn`] adds.
    pub(crate) fn entity_count(&self) -> u64 {
        self.parts().len() as u64
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Model({})", self.name().display())
    }
}
