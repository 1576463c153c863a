//! Comments and trailing commas in JSON. They are written over with spaces, so that what is left is
//! strict JSON with everything on its own line and in its own column.

use std::borrow::Cow;

/// `text` without `//` and `/* */` comments, and without commas before `]` and `}`. A comment that never
/// ends is left in, for the parser to point at.
pub(super) fn blank_out(text: &str) -> Cow<'_, str> {
    blank_out_with(text, |_| 1)
}

/// Like [`blank_out`], but everything keeps its offset in bytes, and not its column.
#[cfg(feature = "inspector")]
pub(super) fn blank_out_bytes(text: &str) -> Cow<'_, str> {
    blank_out_with(text, char::len_utf8)
}

/// `spaces` says how many take the place of a character.
fn blank_out_with(text: &str, spaces: fn(char) -> usize) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut blanks = Vec::new();
    // The latest comma that follows a value, while nothing but comments and spaces follow it.
    let mut comma = None;
    let mut previous = b'[';
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if let Some(length) = (byte == b'/').then(|| comment_length(&text[at..])).flatten() {
            blanks.push(at..at + length);
            at += length;
            continue;
        }
        if !byte.is_ascii_whitespace() {
            if let (b']' | b'}', Some(comma)) = (byte, comma) {
                blanks.push(comma..comma + 1);
            }
            comma = (byte == b',' && !b"[{,:".contains(&previous)).then_some(at);
            previous = byte;
        }
        at += if byte == b'"' { string_length(&bytes[at..]) } else { 1 };
    }
    if blanks.is_empty() {
        return Cow::Borrowed(text);
    }

    blanks.sort_unstable_by_key(|blank| blank.start);
    let mut strict = String::with_capacity(text.len());
    let mut copied = 0;
    for blank in blanks {
        strict.push_str(&text[copied..blank.start]);
        copied = blank.end;
        for letter in text[blank].chars() {
            let blank = if letter == '\n' { letter } else { ' ' };
            strict.extend(std::iter::repeat_n(blank, spaces(letter)));
        }
    }
    Cow::Owned(strict + &text[copied..])
}

/// The length of the comment that `text` starts with.
fn comment_length(text: &str) -> Option<usize> {
    match text.as_bytes().get(1)? {
        b'/' => Some(text.find('\n').unwrap_or(text.len())),
        b'*' => text[2..].find("*/").map(|inside| inside + 4),
        _ => None,
    }
}

/// The length of the string that `bytes` start with, its quotes included.
fn string_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_trailing_commas_become_spaces_and_nothing_else_does() {
        for (written, strict) in [
            ("[1, // é \"\n2,]", "[1,       \n2 ]"),
            ("{\"a\": 1, /* ]\n*/ }", "{\"a\": 1      \n   }"),
            (r#"["//", "\"/*", "\\", "*/,]"]"#, r#"["//", "\"/*", "\\", "*/,]"]"#),
            ("[,] [1,,] {\"a\":,}", "[,] [1,,] {\"a\":,}"),
            ("1 /*/ 2", "1 /*/ 2"),
            ("[#fff, 1/2] \"\\", "[#fff, 1/2] \"\\"),
        ] {
            assert_eq!(blank_out(written), strict);
        }
    }
}
