//! Keeping a copy of a file that is about to be replaced.

use std::path::Path;

use super::{file, json};
use crate::error::{Result, warn};

/// What is in the file at `path`, if writing to it would destroy anything.
pub(super) fn at_risk(path: &Path) -> Result<Option<Vec<u8>>> {
    let bytes = file::is_at_risk(path).then(|| file::read(path)).transpose()?;
    Ok(bytes.filter(|bytes| !bytes.is_empty()))
}

/// Keeps a copy of the JSON file at `path` if it holds what replacing it would lose: comments, or anything
/// at all if it no longer `loads`.
pub(super) fn keep_if_precious(path: &Path, loads: &dyn Fn(&[u8]) -> bool) -> Result {
    match at_risk(path)? {
        Some(old) if !loads(&old) => {
            keep(path, &old, "the file that is being replaced does not load")
        }
        Some(old) if json::has_comments(&old) => {
            keep(path, &old, "the file that is being replaced has comments")
        }
        _ => Ok(()),
    }
}

/// Writes `bytes` beside `level.json` as `level.json.bak`, or `level.json.2.bak` and so on, and says
/// why. No earlier copy is replaced.
pub(super) fn keep(path: &Path, bytes: &[u8], reason: &str) -> Result {
    let mut number = 1;
    let copy = loop {
        let mut copy = path.as_os_str().to_owned();
        copy.push(if number == 1 { ".bak".to_owned() } else { format!(".{number}.bak") });
        match file::read(copy.as_ref()) {
            Ok(earlier) if earlier == bytes => break copy,
            Err(_) if file::source().metadata(copy.as_ref()).is_err() => {
                file::replace(copy.as_ref(), |out| Ok(out.write_all(bytes)?))?;
                break copy;
            }
            _ => number += 1,
        }
    };
    warn(format_args!("{}: {reason}, so a copy is kept as {}", path.display(), copy.display()));
    Ok(())
}
