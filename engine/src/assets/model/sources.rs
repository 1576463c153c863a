//! The files that a model draws on, and the warnings that reading them gives.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use crate::assets::file;
use crate::assets::image::{KEPT_BYTES_A_TEXEL, SCRATCH_BYTES_A_TEXEL};
use crate::assets::table::Fingerprint;
use crate::error::{Error, Result};
use crate::limits;
use crate::simd::SimdLevel;
use crate::workers::Workers;

/// Warnings past this many are summed up in one more.
const MOST_WARNINGS: usize = 100;

/// What one load has read so far.
pub(super) struct Sources {
    model: PathBuf,
    /// A file that could not be read has no fingerprint.
    others: BTreeMap<PathBuf, Option<Fingerprint>>,
    /// A small file can name a large one many times, so the sums have limits too.
    file_bytes: u64,
    texels: u64,
    /// Of the textures that have been counted and not yet made, all the texels, and the most in one.
    waiting_texels: u64,
    largest_texture: u64,
    cores: usize,
    warnings: Vec<String>,
}

impl Sources {
    pub fn new(model: &Path) -> Self {
        Self {
            model: model.to_owned(),
            others: BTreeMap::new(),
            file_bytes: 0,
            texels: 0,
            waiting_texels: 0,
            largest_texture: 0,
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            warnings: Vec::new(),
        }
    }

    /// The file that is being loaded.
    pub fn model(&self) -> &Path {
        &self.model
    }

    /// Adds a warning, unless it has been given already.
    pub fn warn(&mut self, cause: impl Display) {
        if self.warnings.len() > MOST_WARNINGS {
            return;
        }
        let cause = cause.to_string();
        if !self.warnings.contains(&cause) {
            let is_last = self.warnings.len() == MOST_WARNINGS;
            self.warnings.push(if is_last { "more warnings are not listed".into() } else { cause });
        }
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.others.insert(path.to_owned(), None);
        self.file_bytes += file::source().metadata(path).map_or(0, |file| file.bytes);
        limits::check("bytes in a model's files", self.file_bytes, limits::FILE_BYTES)
            .map_err(|error| error.at(path.display()))?;
        let bytes = file::read(path)?;
        self.others.insert(path.to_owned(), Some(Fingerprint::of(&bytes)));
        Ok(bytes)
    }

    /// Whether this file has been read, or looked for in vain.
    pub fn has_tried(&self, path: &Path) -> bool {
        self.others.contains_key(path)
    }

    /// The bytes of the files that have been read, besides the model's own.
    pub fn bytes_read(&self) -> u64 {
        self.file_bytes
    }

    /// Counts a texture that is about to be made, unless it would pass the limit or the memory.
    pub fn make_room_for_texture(&mut self, texels: u64) -> Result<()> {
        let (all, largest) = (self.texels + texels, self.largest_texture.max(texels));
        limits::check("bytes in a model's textures", 4 * all, limits::FILE_BYTES)?;
        let waiting = self.waiting_texels + texels;
        let at_once = waiting.min(largest * self.cores as u64);
        let bytes = waiting * KEPT_BYTES_A_TEXEL + at_once * SCRATCH_BYTES_A_TEXEL;
        limits::check_memory("the model's textures", bytes)?;
        (self.texels, self.waiting_texels, self.largest_texture) = (all, waiting, largest);
        Ok(())
    }

    /// Does each job on whichever core is free. All the textures that there is room for are made
    /// this way, so none is waiting afterwards.
    pub fn in_parallel<J: Send>(&mut self, jobs: &mut [J], work: impl Fn(&mut J) + Sync) {
        match Workers::new(Some(self.cores.min(jobs.len())), SimdLevel::default()) {
            Ok(workers) => workers.for_each(jobs.iter_mut(), work),
            Err(_) => jobs.iter_mut().for_each(work),
        }
        (self.waiting_texels, self.largest_texture) = (0, 0);
    }

    /// The files besides the model's own, and the warnings.
    pub fn finish(self) -> Result<(Vec<Dependency>, Vec<String>)> {
        let dependencies = self.others.iter().map(|(path, &fingerprint)| {
            Ok(Dependency { path: file::source().absolute(path)?, fingerprint })
        });
        let line = |cause| Error::new(cause).at(self.model.display()).to_string();
        Ok((dependencies.collect::<Result<_>>()?, self.warnings.iter().map(line).collect()))
    }
}

/// A file that was read for a model, or looked for in vain.
pub(super) struct Dependency {
    /// Absolute, because the working folder may change.
    pub path: PathBuf,
    fingerprint: Option<Fingerprint>,
}

impl Dependency {
    /// False for one that was missing, which may have turned up in any of the places that are searched.
    pub fn is_unchanged(&self) -> bool {
        let now = || file::read(&self.path).ok().map(|bytes| Fingerprint::of(&bytes));
        self.fingerprint.is_some() && self.fingerprint == now()
    }
}

/// The file that `name` means in the file `referrer`.
///
/// Exporters write names that worked on the artist's machine: in any case, or as a path of which
/// only the end is still right. That end is looked for beside the referrer, and then one and two
/// folders up, where packs keep their textures. The name alone is also looked for in a folder called
/// `textures`, as downloads have it.
pub(super) fn locate(referrer: &Path, name: &Path) -> PathBuf {
    /// The most folders of a path that are tried.
    const LONGEST_END: usize = 4;
    let folder = referrer.parent().unwrap_or(referrer);
    let find = |name: &Path| file::find_in_any_case(folder, name);
    let steps =
        Vec::from_iter(name.components().filter(|step| matches!(step, Component::Normal(_))));
    let ends = (1..=steps.len().min(LONGEST_END))
        .map(|length| PathBuf::from_iter(&steps[steps.len() - length..]));
    let guesses = ["", "..", "../.."].into_iter().flat_map(|up| {
        // A bare name is too weak a sign to take a file from another folder.
        ends.clone().skip(usize::from(!up.is_empty())).map(move |end| Path::new(up).join(end))
    });
    let in_textures = |folder| Some(Path::new(folder).join(name.file_name()?));
    let mut guesses =
        guesses.chain(["textures", "../textures"].into_iter().filter_map(in_textures));
    find(name)
        .or_else(|| guesses.find_map(|guess| find(&guess)))
        .unwrap_or_else(|| folder.join(name))
}
