//! Giving files to the images and sounds of a world that is being saved.
//!
//! One that has no file gets a *generated* one beside the scene, named after a checksum of its bytes.
//! So a save replaces nothing that another scene needs, and a file that somebody has edited since is
//! known by its name no longer fitting. A generated file is removed with the last scene beside it that
//! names it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::paths;
use crate::assets::file;
use crate::audio::Sound;
use crate::error::Result;
use crate::texture::{Panorama, Texture};

/// What the name of a generated file has before and after its checksum.
#[derive(Clone, Copy)]
struct Kind {
    prefix: &'static str,
    extension: &'static str,
}

const TEXTURE: Kind = Kind { prefix: "texture-", extension: ".png" };
const PANORAMA: Kind = Kind { prefix: "panorama-", extension: ".hdr" };
const SOUND: Kind = Kind { prefix: "sound-", extension: ".wav" };
const KINDS: [Kind; 3] = [TEXTURE, PANORAMA, SOUND];
const CHECKSUM_DIGITS: usize = 8;

impl Kind {
    /// A `copy` above 1 tells apart two contents with one checksum.
    fn name(self, bytes: &[u8], copy: u32) -> String {
        let Self { prefix, extension } = self;
        let copy = if copy > 1 { format!("-{copy}") } else { String::new() };
        format!("{prefix}{:0CHECKSUM_DIGITS$x}{copy}{extension}", crc32fast::hash(bytes))
    }

    /// Whether this file is still as a save has written it.
    fn has_generated(self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        name.starts_with(self.prefix)
            && file::read(path).is_ok_and(|bytes| self.name(&bytes, 1) == name)
    }
}

/// The paths under which the scene file at `scene` names images and sounds.
pub(super) struct MediaFiles<'a> {
    scene: &'a Path,
    /// By the identity of the image or sound.
    paths: HashMap<usize, String>,
    /// The real paths of the files that have been written or removed.
    pub touched: HashSet<PathBuf>,
}

impl<'a> MediaFiles<'a> {
    pub fn new(scene: &'a Path) -> Self {
        Self { scene, paths: HashMap::new(), touched: HashSet::new() }
    }

    pub fn texture(&mut self, texture: &Texture) -> Result<String> {
        self.path(TEXTURE, texture.identity(), texture.source(), || texture.encode())
    }

    pub fn panorama(&mut self, panorama: &Panorama) -> Result<String> {
        let image = &panorama.image;
        self.path(PANORAMA, image.identity(), image.source(), || panorama.encode())
    }

    pub fn sound(&mut self, sound: &Sound) -> Result<String> {
        self.path(SOUND, sound.0.identity(), sound.0.source(), || Ok(sound.encode()))
    }

    fn path(
        &mut self,
        kind: Kind,
        identity: usize,
        source: Option<&Path>,
        encode: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<String> {
        if let Some(known) = self.paths.get(&identity) {
            return Ok(known.clone());
        }
        let path = match source.zip(source.and_then(|source| paths::relative(self.scene, source))) {
            // A save in that folder could not know that this scene needs the file.
            Some((source, path)) if path.contains('/') && kind.has_generated(source) => {
                self.generate(kind, &file::read(source)?)?
            }
            Some((_, path)) => path,
            None => self.generate(kind, &encode()?)?,
        };
        self.paths.insert(identity, path.clone());
        Ok(path)
    }

    fn generate(&mut self, kind: Kind, bytes: &[u8]) -> Result<String> {
        let mut copy = 1;
        loop {
            let name = kind.name(bytes, copy);
            let path = self.scene.with_file_name(&name);
            if file::source().metadata(&path).is_err() {
                file::replace(&path, |out| Ok(out.write_all(bytes)?))?;
                self.touched.insert(file::real_path(&path));
                return Ok(name);
            }
            if file::read(&path).is_ok_and(|known| known == bytes) {
                return Ok(name);
            }
            copy += 1;
        }
    }

    /// Removes the files that were generated for a save that has failed.
    pub fn discard(&mut self) {
        self.touched.iter().for_each(|path| _ = file::remove(path));
    }

    /// Removes those of the generated files with these `names` that no scene in the folder has a use for.
    pub fn remove_unused(&mut self, mut names: BTreeSet<String>) {
        self.paths.values().for_each(|in_use| _ = names.remove(in_use));
        if names.is_empty() {
            return;
        }
        let folder = self.scene.with_file_name("");
        let Ok(neighbours) = file::source().list(&folder) else { return };
        for neighbour in neighbours {
            let path = folder.join(&neighbour);
            // This takes in copies, such as `slot.json.bak`.
            let may_be_scene = path.extension() == self.scene.extension()
                || path.with_extension("").extension() == self.scene.extension()
                || neighbour.to_string_lossy().to_lowercase().contains(".json")
                || path.extension().is_some_and(|it| it == "bak");
            if may_be_scene && file::source().metadata(&path).is_ok_and(|it| it.is_file) {
                let Ok(text) = file::read(&path) else { return };
                generated_names(&text).iter().for_each(|in_use| _ = names.remove(in_use));
            }
        }
        for path in names.iter().map(|name| folder.join(name)) {
            if KINDS.iter().any(|kind| kind.has_generated(&path)) && file::remove(&path).is_ok() {
                self.touched.insert(file::real_path(&path));
            }
        }
    }
}

/// Every name in the text of a scene that may be a generated file's.
pub(super) fn generated_names(text: &[u8]) -> BTreeSet<String> {
    let text = String::from_utf8_lossy(text);
    let mut names = BTreeSet::new();
    for Kind { prefix, extension } in KINDS {
        let length = prefix.len() + CHECKSUM_DIGITS + extension.len();
        let found =
            text.match_indices(prefix).filter_map(|(start, _)| text.get(start..start + length));
        names.extend(found.filter(|name| name.ends_with(extension)).map(str::to_owned));
    }
    names
}
