//! Reading a file within the size limit, and replacing one only when its successor is whole.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::limits;

/// The file's bytes. Errors name the file.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    read_within(path, "bytes in a file", limits::FILE_BYTES)
}

/// Like [`read`], for a kind of file that has a limit of its own.
pub(crate) fn read_within(path: &Path, what: &str, limit: u64) -> Result<Vec<u8>> {
    let read = || -> Result<Vec<u8>> {
        // Checked before opening, which would wait forever on a pipe.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(Error::new("not a file"));
        }
        limits::check(what, metadata.len(), limit)?;
        Ok(fs::read(path)?)
    };
    read().map_err(|error| error.at(path.display()))
}

/// The bytes of a text file without the byte order mark that some editors put first.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// Writes beside `path` and then renames, so that a failure leaves the old file whole.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let replace = || -> Result<()> {
        let (draft, target) = draft_for(path)?;
        let mut draft = BufWriter::new(draft);
        write(&mut draft)?;
        let draft = draft.into_inner().map_err(|error| error.into_error())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    replace().map_err(|error| error.at(path.display()))
}

/// Fails now if [`replace`] would fail later for want of a folder, a file's name or permission.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    draft_for(path).map(drop).map_err(|error| error.at(path.display()))
}

/// One spelling of a path, whether or not its file exists yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// An empty file, and the path that it is to be renamed to. A rename pays no heed to the old file,
/// so its permissions and a link to it are looked after here.
fn draft_for(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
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
    // `File::create_new` gives the usual permissions, where tempfile's own would be private.
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        // Some file systems have no permissions to set.
        _ = draft.as_file().set_permissions(old.permissions());
    }
    Ok((draft, target))
}
