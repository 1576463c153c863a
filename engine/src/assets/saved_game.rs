//! A game's own data, as a JSON file.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{backup, file, json};
use crate::error::Result;

/// Writes any value that has serde's traits as JSON, such as a saved game or its settings.
///
/// The old file stays whole until the new one is. A value that [`load_json`] could not read back as
/// it is, such as one with a NaN or an infinity in it, is refused. If the old file does not load as a `T`,
/// or has comments, a copy of it is kept, with a warning.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("best.json");
/// cubelet::save_json(&file, &vec![("Ada".to_owned(), 1200)])?;
/// let best: Vec<(String, u32)> = cubelet::load_json(&file)?;
/// assert_eq!(best[0].1, 1200);
/// # Ok::<(), cubelet::Error>(())
/// ```
pub fn save_json<T: Serialize + DeserializeOwned>(path: impl AsRef<Path>, value: &T) -> Result {
    let path = path.as_ref();
    file::replace(path, |out| {
        let text = serde_json::to_string_pretty(value).map_err(|error| json::cause(&error))?;
        json::check_round_trip(value, &text)?;
        backup::keep_if_precious(path, &|old| parse::<T>(old).is_ok())?;
        Ok(writeln!(out, "{text}")?)
    })
}

/// Reads a JSON file, such as one from [`save_json`]. It may have comments and trailing commas. An
/// error names the file and the line.
pub fn load_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    let path = path.as_ref();
    parse(&file::read(path)?).map_err(|error| error.at(path.display()))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = json::text(bytes)?;
    serde_json::from_str(&text).map_err(|error| json::located(&error, &text))
}
