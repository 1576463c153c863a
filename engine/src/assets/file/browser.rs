//! Files in a browser: those that came with the page, and over them those in its local storage.
//!
//! The working folder is the root, and `web/page/files.js` names a file by its path from there.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Component, Path, PathBuf};

use wasm_bindgen::prelude::wasm_bindgen;

use super::source::{Disk, FileSource, Metadata};
use crate::error::{Error, Result};

#[wasm_bindgen(js_namespace = ["cubelet", "files"])]
extern "C" {
    fn size(name: &str) -> Option<u32>;
    fn read(name: &str) -> Option<Vec<u8>>;
    fn names() -> Vec<String>;
    #[wasm_bindgen(js_name = isStored)]
    fn is_stored(name: &str) -> bool;
    fn forget(name: &str);
    /// Returns why it failed, if it did.
    fn write(name: &str, bytes: &[u8]) -> Option<String>;
}

impl FileSource for Disk {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let bytes = size(&name_of(path));
        if bytes.is_none() && self.list(path)?.is_empty() {
            return Err(missing());
        }
        Ok(Metadata { is_file: bytes.is_some(), bytes: bytes.unwrap_or(0).into(), modified: None })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read(&name_of(path)).ok_or_else(missing)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = name_of(folder);
        let first_step =
            |name| Some(Path::new(name).strip_prefix(&folder).ok()?.iter().next()?.into());
        Ok(names().iter().filter_map(first_step).collect())
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(Path::new("/").join(name_of(path)))
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.metadata(path).and(self.absolute(path))
    }
}

/// There are no links, so `..` can be resolved without looking at any file.
fn name_of(path: &Path) -> String {
    let mut steps = Vec::new();
    for step in path.components() {
        match step {
            Component::Normal(name) => steps.push(name.to_string_lossy()),
            Component::ParentDir => _ = steps.pop(),
            _ => {}
        }
    }
    steps.join("/")
}

fn missing() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "no such file came with the page")
}

/// Writes a file. After a failure the old one is still whole.
pub(crate) fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    let mut bytes = Vec::new();
    let store = |bytes: &[u8]| write(&name_of(path), bytes).map(Error::new).map_or(Ok(()), Err);
    fill(&mut bytes).and_then(|()| store(&bytes)).map_err(|error| error.at(path.display()))
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    forget(&name_of(path));
    Ok(())
}

/// Storage has no folders to make, and no page has files under this name.
pub(crate) fn in_data_folder(name: &Path) -> Result<PathBuf> {
    Ok(Path::new(".player").join(name))
}

/// Whether [`replace`] would destroy what is at `path`. A file of the page is only hidden.
pub(crate) fn is_at_risk(path: &Path) -> bool {
    is_stored(&name_of(path))
}

/// Storage has no folders and no permissions, so only a write can tell.
pub(crate) fn check_writable(_: &Path) -> Result {
    Ok(())
}

/// A file that can be written at any position.
pub(crate) trait Editable: Write + Seek {}

pub(crate) fn open_to_append(path: &Path) -> io::Result<Box<dyn Write>> {
    Ok(open_to_edit(path)?)
}

pub(crate) fn open_to_edit(_: &Path) -> io::Result<Box<dyn Editable>> {
    Err(io::Error::new(ErrorKind::Unsupported, "a browser cannot record to a file"))
}
