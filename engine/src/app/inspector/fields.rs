//! Widgets for any JSON value, and so for any component that the registry knows.

use std::collections::HashMap;

use serde_json::Value;

use crate::assets::{Key, print};
use crate::ui::Ui;

const MOST_LETTERS: usize = 2000;
const AXES: [&str; 4] = ["x", "y", "z", "w"];
const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];

/// A value that the user has changed, or with `None` removed.
pub(super) struct Changed {
    pub path: Vec<String>,
    pub value: Option<Value>,
}

#[derive(Default)]
pub(super) struct Fields {
    /// Shows numbers in text fields, and not as sliders.
    is_exact: bool,
    /// By path, the number that a slider's range is made for. It stays while the mouse is down.
    pub anchors: HashMap<Vec<String>, f32>,
    /// The field that is being typed in, and its text, which may not be a value yet.
    pub draft: Option<(Vec<String>, String)>,
    /// The index of the key to add or remove.
    chosen: usize,
    changed: Option<Changed>,
}

impl Fields {
    pub fn show(&mut self, ui: &mut Ui, keys: &[Key]) -> Option<Changed> {
        ui.checkbox("Type numbers", &mut self.is_exact);
        // The rarest switches come last, below the components that tell entities apart.
        for is_switch in [false, true] {
            for Key { path, value, .. } in keys {
                if let Some(value) = value.as_ref().filter(|it| it.is_boolean() == is_switch) {
                    self.value(ui, path, value);
                }
            }
        }
        let optional = Vec::from_iter(keys.iter().filter(|key| key.initial.is_some()));
        let names = Vec::from_iter(optional.iter().filter_map(|key| key.path.last()));
        self.chosen = self.chosen.min(optional.len().saturating_sub(1));
        ui.choice("Component", &mut self.chosen, &names);
        if let Some(Key { path, value, initial }) = optional.get(self.chosen) {
            let verb = if value.is_some() { "Remove" } else { "Add" };
            if ui.button(format_args!("{verb} {}", names[self.chosen])) {
                let value = initial.clone().filter(|_| value.is_none());
                self.changed = Some(Changed { path: path.clone(), value });
            }
        }
        self.changed.take()
    }

    fn value(&mut self, ui: &mut Ui, path: &[String], value: &Value) {
        let label = &path[path.len() - 1];
        let is_vector = |items: &[Value]| {
            (2..=AXES.len()).contains(&items.len()) && items.iter().all(Value::is_f64)
        };
        let new = match value {
            Value::Object(members) => {
                ui.label(label.to_uppercase());
                // A sound does not know the name that a scene has for its file.
                for (key, member) in members.iter().filter(|(key, _)| *key != "file") {
                    self.value(ui, &[path, std::slice::from_ref(key)].concat(), member);
                }
                None
            }
            &Value::Bool(mut is_on) => ui.checkbox(label, &mut is_on).then_some(is_on.into()),
            Value::Number(_) if !self.is_exact => self.number(ui, label, path, value),
            Value::Array(items) if !self.is_exact && is_vector(items) => {
                let is_color = ["color", "tint", "ambient", "background", "emissive", "flash"]
                    .contains(&label.as_str());
                let mut new = items.clone();
                for (item, axis) in new.iter_mut().zip(if is_color { CHANNELS } else { AXES }) {
                    let own_path = [path, &[axis.to_owned()]].concat();
                    let slid = self.number(ui, &format!("{label} {axis}"), &own_path, item);
                    *item = slid.unwrap_or(item.take());
                }
                (new != *items).then_some(new.into())
            }
            _ => self.text(ui, label, path, value),
        };
        if new.is_some() {
            self.changed = Some(Changed { path: path.to_vec(), value: new });
        }
    }

    fn number(&mut self, ui: &mut Ui, label: &str, path: &[String], old: &Value) -> Option<Value> {
        let is_whole = !old.is_f64();
        let new = self.slider(ui, label, path, old.as_f64()? as f32, is_whole)?;
        // By way of its text, an `f32` of 0.1 does not become 0.10000000149.
        let decimal: f64 = new.to_string().parse().ok()?;
        Some(if is_whole { (new as i64).into() } else { decimal.into() })
    }

    /// Its range is 1, 2 or 5 times a power of ten, and grows when it is let go near its end.
    pub fn slider(
        &mut self,
        ui: &mut Ui,
        label: &str,
        path: &[String],
        mut number: f32,
        is_whole: bool,
    ) -> Option<f32> {
        let anchor = *self.anchors.entry(path.to_vec()).or_insert(number);
        let least = match path[0].as_str() {
            "position" => 5.0,
            "rotation" | "spin" => 180.0,
            _ => 1.0,
        };
        let needed = (anchor.abs() * 1.5).clamp(least, 1e30);
        let decade = std::iter::successors(Some(1.0f32), |it| Some(it * 10.0))
            .find(|decade| decade * 5.0 >= needed)?;
        let end = [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|&end| end >= needed)?;
        let is_signed = anchor <= 0.0 || path.last().is_some_and(|it| AXES.contains(&it.as_str()));
        let start = if is_signed { -end } else { 0.0 };
        let step = (decade / 100.0).max(if is_whole { 1.0 } else { 0.0 });
        ui.slider(label, &mut number, start..=end, step).then_some(number)
    }

    /// A string is typed without its quotes, and anything else as JSON.
    fn text(&mut self, ui: &mut Ui, label: &str, path: &[String], old: &Value) -> Option<Value> {
        let mut text = match (&self.draft, old) {
            (Some((own, draft)), _) if own == path => draft.clone(),
            (_, Value::String(text)) => text.clone(),
            _ => print(old),
        };
        if !ui.text_field(label, &mut text, MOST_LETTERS) {
            return None;
        }
        self.draft = Some((path.to_vec(), text.clone()));
        // A colour may be a string or a list, whichever it was before.
        if (old.is_string() && !text.starts_with('[')) || text.starts_with('#') {
            return Some(text.into());
        }
        serde_json::from_str(&text).ok()
    }
}
