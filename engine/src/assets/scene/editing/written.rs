//! Changing JSON as somebody wrote it. All that a change does not concern stays, byte for byte.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::assets::{comments, json};
use crate::error::Result;

/// The text of an object or a list, and the changes that are to be made to its items.
pub(super) struct Container<'a> {
    text: &'a str,
    /// Where its closing bracket is.
    close: usize,
    items: Vec<Item>,
    /// By index, an item's new value, or `None` if it is to go.
    pub changed: BTreeMap<usize, Option<String>>,
    pub added: Vec<String>,
}

struct Item {
    /// Empty in a list.
    key: String,
    /// Where its key starts, or in a list its value.
    start: usize,
    value: Range<usize>,
    comma: Option<usize>,
}

impl<'a> Container<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let strict = comments::blank_out_bytes(text);
        let values: serde_json::Result<Vec<(String, &RawValue)>> =
            if strict.trim_start().starts_with('[') {
                let list = serde_json::from_str::<Vec<_>>(&strict);
                list.map(|list| list.into_iter().map(|it| (String::new(), it)).collect())
            } else {
                serde_json::from_str::<BTreeMap<_, _>>(&strict).map(Vec::from_iter)
            };
        let mut values = values.map_err(|error| json::cause(&error))?;
        values.sort_by_key(|(_, value)| value.get().as_ptr());

        let skip_spaces = |at: usize| strict.len() - strict[at..].trim_start().len();
        let close = strict.trim_end().len() - 1;
        let mut items = Vec::new();
        let mut separator = skip_spaces(0);
        for (key, value) in values {
            let start = skip_spaces(separator + 1);
            let offset = json::offset_of(value.get(), &strict);
            let value = offset..offset + value.get().len();
            separator = skip_spaces(value.end);
            let comma = if separator < close {
                Some(separator)
            } else {
                // A trailing comma has been blanked out, which it is not when a value follows it.
                let rest = format!("{}0", &text[value.end..close]);
                comments::blank_out_bytes(&rest).find(',').map(|at| value.end + at)
            };
            items.push(Item { key, start, value, comma });
        }
        Ok(Self { text, close, items, changed: BTreeMap::new(), added: Vec::new() })
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &'a str> {
        self.items.iter().map(|item| &self.text[item.value.clone()])
    }

    /// The index and the value of a key.
    pub fn find(&self, key: &str) -> Option<(usize, &'a str)> {
        let index = self.items.iter().position(|item| item.key == key)?;
        Some((index, &self.text[self.items[index].value.clone()]))
    }

    /// The text with the changes made. It has a trailing comma if it had one before.
    pub fn finish(mut self) -> String {
        let mut splices = Vec::new();
        let mut last_kept = None;
        for (index, item) in self.items.iter().enumerate() {
            match self.changed.remove(&index) {
                Some(None) => {
                    splices.push((self.extent_of(item), String::new()));
                    continue;
                }
                Some(Some(value)) => splices.push((item.value.clone(), value)),
                None => {}
            }
            last_kept = Some(item);
        }
        let has_trailing_comma = self.items.last().is_some_and(|item| item.comma.is_some());
        if let Some(Item { value, comma, .. }) = last_kept {
            match (comma, has_trailing_comma || !self.added.is_empty()) {
                (None, true) => splices.push((value.end..value.end, ",".into())),
                (&Some(comma), false) => splices.push((comma..comma + 1, String::new())),
                _ => {}
            }
        }
        if !self.added.is_empty() {
            let end = self.text[..self.close].trim_end().len();
            let gap = self.gap_before_new_item(end);
            let ending = if has_trailing_comma { "," } else { "" };
            let padding = if self.items.is_empty() && end == self.close { " " } else { "" };
            let items = self.added.join(&format!(",{gap}"));
            splices.push((end..end, format!("{gap}{items}{ending}{padding}")));
        }

        splices.sort_by_key(|(range, _)| range.start);
        let mut result = String::new();
        let mut copied = 0;
        for (range, replacement) in splices {
            result += &self.text[copied..range.start.max(copied)];
            result += &replacement;
            copied = copied.max(range.end);
        }
        result + &self.text[copied..]
    }

    /// An item with its comma, and with its line if nothing else is on that.
    fn extent_of(&self, item: &Item) -> Range<usize> {
        let end = item.comma.map_or(item.value.end, |comma| comma + 1);
        let before = self.text[..item.start].trim_end_matches([' ', '\t']);
        let after = self.text[end..].trim_start_matches([' ', '\t']);
        let start = match before.strip_suffix('\n').filter(|_| after.starts_with(['\r', '\n'])) {
            Some(earlier) => earlier.trim_end_matches('\r').len(),
            None => item.start,
        };
        start..self.text.len() - after.len()
    }

    /// A space, or a new line like the last item's if the closing bracket has a line of its own.
    fn gap_before_new_item(&self, end: usize) -> String {
        let space = &self.text[end..self.close];
        let Some((_, bracket_indent)) = space.rsplit_once('\n') else { return " ".into() };
        let newline = if space.contains('\r') { "\r\n" } else { "\n" };
        let before_last = &self.text[..self.items.last().map_or(0, |item| item.start)];
        match before_last.rsplit_once('\n') {
            Some((_, line)) => {
                format!("{newline}{}", &line[..line.len() - line.trim_start().len()])
            }
            None => format!("{newline}{bracket_indent}  "),
        }
    }
}

pub(super) fn value_of(text: &str) -> Value {
    serde_json::from_str(&comments::blank_out_bytes(text)).unwrap_or_default()
}

/// The text of an object with another value at the end of a `path` of keys, or with none there.
pub(super) fn with_key(object: &str, path: &[&str], value: Option<&Value>) -> Result<String> {
    let (key, rest) = path.split_first().ok_or("there is no key")?;
    let mut members = Container::parse(object)?;
    let nest = |inner: Value, key: &&str| serde_json::json!({ *key: inner });
    let nested = value.map(|value| rest.iter().rfold(value.clone(), nest));
    match (members.find(key), nested) {
        (Some((index, old)), _) if !rest.is_empty() && old.starts_with('{') => {
            members.changed.insert(index, Some(with_key(old, rest, value)?));
        }
        (Some((index, old)), Some(new)) => {
            members.changed.insert(index, Some(with_value(old, &new)?));
        }
        (Some((index, _)), None) if rest.is_empty() => _ = members.changed.insert(index, None),
        (None, Some(new)) => members.added.push(format!("{}: {}", Value::from(*key), print(&new))),
        (_, None) => {}
    }
    Ok(members.finish())
}

/// The text for a `new` value, which keeps what it can of the `old` text.
fn with_value(old: &str, new: &Value) -> Result<String> {
    match (value_of(old), new) {
        (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
            let mut list = Container::parse(old)?;
            let texts = list.values().zip(after).map(|(old, new)| with_value(old, new).map(Some));
            list.changed = (0..).zip(texts.collect::<Result<Vec<_>>>()?).collect();
            Ok(list.finish())
        }
        (before, _) if print(&before) == print(new) => Ok(old.to_owned()),
        _ => Ok(print(new)),
    }
}

/// A value on one line, as people write it.
pub(crate) fn print(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(print)).join(", ")),
        Value::Object(keys) if !keys.is_empty() => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(key.as_str()), print(value))
            };
            format!("{{ {} }}", Vec::from_iter(keys.iter().map(member)).join(", "))
        }
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}
