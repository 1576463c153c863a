//! One load of a model, in one state of its file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::contents::Contents;
use super::parts::Piece;
use crate::assets::file::Watch;
use crate::assets::replacements::Replacements;
use crate::assets::watched::Follower;
use crate::error::{Result, warn};
use crate::loaded::Origin;
use crate::material::Material;
use crate::texture::Texture;

/// A file's contents, with textures of this load's own. They share their texels with those of other
/// loads, until [`Texture::set_pixels`] changes one.
pub(super) struct Version {
    pub contents: Arc<Contents>,
    /// By the identity of each material of the contents that has a texture.
    materials: HashMap<usize, Material>,
    textures: Vec<OwnTexture>,
}

#[derive(Clone)]
struct OwnTexture {
    original: Texture,
    own: Texture,
}

impl Version {
    /// A texture that an `earlier` version has too stays the same, with whatever the game put in it.
    pub fn new(contents: Arc<Contents>, earlier: Option<&Self>) -> Self {
        let mut inherited = earlier.map_or(Vec::new(), |earlier| earlier.textures.clone());
        let mut textures: HashMap<usize, OwnTexture> = HashMap::new();
        let mut materials = HashMap::new();
        for piece in contents.parts.iter().filter_map(|part| part.piece.as_ref()) {
            let original = piece.material.data();
            if original.maps.iter().all(Option::is_none) {
                continue;
            }
            materials.entry(piece.material.identity()).or_insert_with(|| {
                let mut data = original.clone();
                for map in data.maps.iter_mut().flatten() {
                    let known = textures.entry(map.texture.identity());
                    let own = known.or_insert_with(|| OwnTexture::of(&map.texture, &mut inherited));
                    map.texture = own.own.clone();
                }
                Material::from_data(data)
            });
        }
        Self { contents, materials, textures: textures.into_values().collect() }
    }

    pub fn material<'a>(&'a self, piece: &'a Piece) -> &'a Material {
        self.materials.get(&piece.material.identity()).unwrap_or(&piece.material)
    }
}

impl OwnTexture {
    fn of(original: &Texture, inherited: &mut Vec<Self>) -> Self {
        let is_same = |other: &Self| match original.source() {
            Some(file) => other.original.source() == Some(file),
            None => Arc::ptr_eq(&other.original.current(), &original.current()),
        };
        let fresh = Texture::sharing(original.current().into_owned());
        let own = match (inherited.iter().position(is_same), original.source()) {
            (Some(index), _) => inherited.swap_remove(index).own,
            (None, Some(file)) => fresh.following(file.to_owned(), Watch::of(file)),
            (None, None) => fresh,
        };
        Self { original: original.clone(), own }
    }
}

/// Follows the edits of a model's files.
pub(super) struct ModelFollower(pub Weak<Origin<Version>>);

impl ModelFollower {
    /// Reads a model, and adds the files that it names to `watch`.
    pub fn read_quietly(path: &Path, watch: &mut Watch) -> Result<Arc<Contents>> {
        let contents = Contents::read(path)?;
        contents.dependencies.iter().for_each(|file| watch.add(&file.path));
        Ok(contents)
    }
}

impl Follower for ModelFollower {
    type Data = Arc<Contents>;

    const IS_COMPOSITE: bool = true;

    fn read(path: &Path, watch: &mut Watch) -> Result<Self::Data> {
        Self::read_quietly(path, watch).inspect(|contents| contents.warnings.iter().for_each(warn))
    }

    fn is_in_use(&self) -> bool {
        self.0.strong_count() > 0
    }

    fn follow(&self, contents: &Self::Data, replacements: &mut Replacements) {
        let Some(origin) = self.0.upgrade() else { return };
        let old = origin.latest();
        if Arc::ptr_eq(&old.contents, contents) {
            return;
        }
        let new = Arc::new(Version::new(contents.clone(), Some(&old)));
        // A game may have given a part's mesh or material to entities of its own.
        let earlier = contents.parts.counterparts(&old.contents.parts);
        for (part, earlier) in contents.parts.iter().zip(earlier) {
            let before = earlier.and_then(|index| old.contents.parts[index].piece.as_ref());
            if let Some((before, after)) = before.zip(part.piece.as_ref()) {
                replacements.add_mesh(&before.mesh, &after.mesh);
                replacements.add_material(old.material(before), new.material(after));
            }
        }
        origin.replace(new);
    }
}
