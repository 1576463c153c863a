//! Where files come from: the disk, unless a platform has something else.

use std::cell::Cell;
use std::ffi::OsString;
#[cfg(not(target_family = "wasm"))]
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A tree of files to read. Every read in the engine goes through the current one.
pub(crate) trait FileSource: Sync {
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;
    /// A path that no longer depends on the working folder. The file need not exist.
    fn absolute(&self, path: &Path) -> io::Result<PathBuf>;
    /// The absolute path of a file that exists, with links and `..` resolved.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Metadata {
    /// False for a folder, a pipe or a device.
    pub is_file: bool,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

thread_local! {
    /// This is not a field of the app, because `Model::load` and its like are called without one.
    static CURRENT: Cell<&'static dyn FileSource> = const { Cell::new(&Disk) };
}

/// The source that this thread reads from.
pub(crate) fn source() -> &'static dyn FileSource {
    CURRENT.get()
}

pub(crate) fn set_source(files: &'static dyn FileSource) {
    CURRENT.set(files);
}

/// The operating system's files, or in a browser the page's.
pub(crate) struct Disk;

#[cfg(not(target_family = "wasm"))]
impl FileSource for Disk {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let it = fs::metadata(path)?;
        Ok(Metadata { is_file: it.is_file(), bytes: it.len(), modified: it.modified().ok() })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        // The dot makes an empty path the working folder.
        Ok(fs::read_dir(folder.join("."))?.flatten().map(|entry| entry.file_name()).collect())
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        std::path::absolute(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
