//! The text of a JSON file that people write, and serde's errors in the engine's words.

use std::borrow::Cow;
use std::str::Utf8Error;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lossy_values::LossyValues;
use super::{comments, file};
use crate::error::{Error, Result};

/// The text in a file's bytes, with spaces in place of its comments and trailing commas.
pub(crate) fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let bytes = file::utf8(bytes)?;
    let refuse =
        |error: Utf8Error| Error::new("not UTF-8 text").at(place(bytes, error.valid_up_to()));
    Ok(comments::blank_out(str::from_utf8(bytes).map_err(refuse)?))
}

/// Whether somebody has written a comment in a file, which the engine would not write back.
pub(crate) fn has_comments(bytes: &[u8]) -> bool {
    let slashes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'/').count();
    text(bytes).is_ok_and(|strict| slashes(strict.as_bytes()) < slashes(bytes))
}

/// Where in `text` a slice of it starts.
pub(crate) fn offset_of(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Refuses the `text` that was written for a `value`, if reading it would fail or give another value.
pub(crate) fn check_round_trip<T: Serialize + DeserializeOwned>(value: &T, text: &str) -> Result {
    let read: T = serde_json::from_str(text)
        .map_err(|error| cause(&error).at("it could not be loaded again"))?;
    // A type may read `null` back as the infinity that it stood for.
    let lossy = LossyValues::of(value);
    match lossy.first().filter(|_| lossy != LossyValues::of(&read)) {
        Some(kind) => Err(format!("it could not be loaded again: JSON cannot hold {kind}").into()),
        None => Ok(()),
    }
}

/// The cause alone, without the line and column that serde_json puts last.
pub(crate) fn cause(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let place = format!(" at line {} column {}", error.line(), error.column());
    let message = message.strip_suffix(&place).unwrap_or(&message);
    let wordings = [
        ("unknown field", "unknown key"),
        ("missing field", "missing key"),
        ("duplicate field", "repeated key"),
        ("EOF while parsing", "the file ends inside"),
    ];
    let reword = |(theirs, ours)| Some(format!("{ours}{}", message.strip_prefix(theirs)?));
    Error::new(wordings.into_iter().find_map(reword).as_deref().unwrap_or(message))
}

/// The line and column in `text`, then the cause.
pub(crate) fn located(error: &serde_json::Error, text: &str) -> Error {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let mut cause = cause(error).to_string();
    if error.is_syntax() && (cause.starts_with("expected") || cause.starts_with("key")) {
        // Shows the NaN or the wrong kind of quote.
        let rest = text.get(offset..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        cause += &format!(", found {:?}", String::from_iter(rest.chars().take(16)));
    }
    Error::new(cause).at(place(text.as_bytes(), offset))
}

/// The line and column of a byte, both counted from 1.
fn place(text: &[u8], offset: usize) -> String {
    let lines = text[..offset.min(text.len())].split(|&byte| byte == b'\n');
    let (line, before) = lines.enumerate().last().unwrap_or_default();
    format!("line {}, column {}", line + 1, String::from_utf8_lossy(before).chars().count() + 1)
}
