//! Atomic writes: a file is written under a temporary name, and renamed once it is whole.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use etcetera::BaseStrategy;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// The temporary files that are being written. Ending the process runs no destructor, so they are
/// listed for [`exit_discarding_partial_files`].
static PARTIAL_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn partial_files() -> MutexGuard<'static, Vec<PathBuf>> {
    PARTIAL_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process at once, from any thread, and leaves no temporary file behind.
pub(crate) fn exit_discarding_partial_files(status: i32) -> ! {
    // The lock is held to the end, so that no other thread can start another file.
    let files = partial_files();
    files.iter().for_each(|path| drop(fs::remove_file(path)));
    std::process::exit(status)
}

/// Writes a file. After a failure the old one is still whole.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result) -> Result {
    let replace = || -> Result {
        let (temporary, target, _listed) = create_temporary(path)?;
        let mut temporary = BufWriter::new(temporary);
        write(&mut temporary)?;
        let temporary = temporary.into_inner().map_err(|error| error.into_error())?;
        temporary.as_file().sync_all()?;
        temporary.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    replace().map_err(|error| error.at(path.display()))
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Where `name` is in the folder that the system has for programs' data. Its own folders are made.
pub(crate) fn in_data_folder(name: &Path) -> Result<PathBuf> {
    let system = etcetera::base_strategy::choose_native_strategy().map_err(Error::new)?;
    let path = system.data_dir().join(name);
    let folder = path.parent().ok_or("not a file")?;
    fs::create_dir_all(folder).map_err(|cause| Error::new(cause).at(folder.display()))?;
    Ok(path)
}

/// Whether [`replace`] would destroy what is at `path`.
pub(crate) fn is_at_risk(path: &Path) -> bool {
    path.is_file()
}

/// Fails now if [`replace`] would fail later for want of a folder, a file's name or permission.
pub(crate) fn check_writable(path: &Path) -> Result {
    create_temporary(path).map(drop).map_err(|error| error.at(path.display()))
}

/// Opens a file that exists. Nothing that is written to it is buffered.
pub(crate) fn open_to_append(path: &Path) -> io::Result<Box<dyn Write>> {
    Ok(Box::new(File::options().append(true).open(path)?))
}

/// A file that can be written at any position.
pub(crate) trait Editable: Write + Seek {}

impl Editable for File {}

/// Like [`open_to_append`], for a file whose header changes as it grows.
pub(crate) fn open_to_edit(path: &Path) -> io::Result<Box<dyn Editable>> {
    Ok(Box::new(File::options().write(true).open(path)?))
}

/// Keeps a path in [`PARTIAL_FILES`] until it is dropped.
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        partial_files().retain(|path| *path != self.0);
    }
}

/// An empty file, and the path that it is to be renamed to. A rename ignores the old file, so its
/// permissions and a symbolic link to it are preserved here.
fn create_temporary(path: &Path) -> Result<(NamedTempFile, PathBuf, Listed)> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?),
    };
    // `file_name` overlooks a slash at the end.
    let is_last =
        |name: &OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
    if !path.file_name().is_some_and(is_last) || old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(Error::new("not a file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(Error::new("the file is read-only"));
    }
    let is_link = old.is_some() && path.is_symlink();
    let target = if is_link { path.canonicalize()? } else { path.to_owned() };
    let folder = target.parent().ok_or("not a file")?;
    let mut partial = partial_files();
    // `File::create_new` gives the usual permissions, where tempfile's own would be private.
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    partial.push(temporary.path().to_owned());
    if let Some(old) = old {
        // Some file systems have no permissions to set.
        _ = temporary.as_file().set_permissions(old.permissions());
    }
    let listed = Listed(temporary.path().to_owned());
    Ok((temporary, target, listed))
}
