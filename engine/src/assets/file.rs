//! Reading a file within the size limit, and replacing one only when its successor is whole.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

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
        let mut draft = BufWriter::new(draft_beside(path)?);
        write(&mut draft)?;
        let draft = draft.into_inner().map_err(|error| error.into_error())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    replace().map_err(|error| error.at(path.display()))
}

/// Fails now if [`replace`] would fail later for want of a folder or of permission.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    match draft_beside(path) {
        Ok(_) => Ok(()),
        Err(error) => Err(error.at(path.display())),
    }
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return Err(Error::new("not a file"));
    }
    let folder = path.parent().ok_or_else(|| Error::new("not a file"))?;
    // `File::create_new` gives the usual permissions, where tempfile's own would be private.
    Ok(tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?)
}
