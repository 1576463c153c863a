//! What a model's file holds. All loads of one file share it.

use std::path::Path;
use std::sync::Arc;

use super::parts::Parts;
use super::sources::{Dependency, Sources};
use super::{gltf, obj};
use crate::assets::file;
use crate::assets::foreign;
use crate::assets::table::{self, Fingerprint};
use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::scene::animation::{OutlinePart, Repertoire};

/// What messages call a model that has no file.
pub(super) const IN_MEMORY: &str = "a model in memory";

pub(super) struct Contents {
    pub parts: Parts,
    pub repertoire: Arc<Repertoire>,
    pub bounds: Aabb,
    pub dependencies: Vec<Dependency>,
    pub warnings: Vec<String>,
}

type Reader = fn(&[u8], &mut Sources) -> Result<(Parts, Repertoire)>;

pub(super) fn reader_for(path: &Path) -> Option<Reader> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gltf" | "glb" => Some(gltf::read),
        "obj" => Some(obj::read),
        _ => None,
    }
}

fn refuse(_: &[u8], _: &mut Sources) -> Result<(Parts, Repertoire)> {
    Err(Error::new("not a .gltf, .glb or .obj file"))
}

impl Contents {
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        Self::find_or_parse(reader_for(path).unwrap_or(refuse), &file::read(path)?, path)
    }

    pub fn decode(bytes: &[u8]) -> Result<Arc<Self>> {
        Self::find_or_parse(gltf::read, bytes, Path::new(IN_MEMORY))
    }

    fn find_or_parse(read: Reader, bytes: &[u8], path: &Path) -> Result<Arc<Self>> {
        // The same bytes in another folder name other files.
        let folder = file::real_path(&path.with_file_name("."));
        let key = Fingerprint::of((folder, path.file_name(), bytes));
        let is_current =
            |known: &Arc<Self>| known.dependencies.iter().all(Dependency::is_unchanged);
        match table::get(key).filter(is_current) {
            Some(known) => Ok(known),
            None => Ok(table::insert(key, Arc::new(Self::parse(read, bytes, path)?))),
        }
    }

    fn parse(read: Reader, bytes: &[u8], path: &Path) -> Result<Self> {
        foreign::MODELS.check(bytes, Some(path)).map_err(|error| error.at(path.display()))?;
        let mut sources = Sources::new(path);
        let (parts, mut repertoire) =
            read(bytes, &mut sources).map_err(|error| error.at(path.display()))?;
        if !repertoire.clips.is_empty() {
            let outline =
                parts.iter().map(|it| OutlinePart { name: it.name.clone(), parent: it.parent });
            repertoire.outline = outline.collect();
        }
        let bounds = parts.bounds().map_err(|error| error.at(path.display()))?;
        let (dependencies, warnings) = sources.finish()?;
        Ok(Self { parts, repertoire: Arc::new(repertoire), bounds, dependencies, warnings })
    }
}
