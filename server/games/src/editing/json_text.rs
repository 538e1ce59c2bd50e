//! Changes parts of a JSON text, and leaves its other characters as they were typed.

use std::{collections::BTreeMap, fmt::Display, ops::Range};

use serde_json::value::RawValue;

/// One step from a value to a value inside it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Field(&'a str),
    Index(usize),
}

/// One item of a list that is being rewritten.
#[derive(Clone)]
pub enum Entry {
    /// The item that had this index.
    Kept(usize),
    /// An item with this text.
    New(String),
}

/// A method returns `None`, and changes nothing, if its path leads to no value of the right kind.
pub struct JsonText(pub String);

impl JsonText {
    /// Returns the text of a value.
    pub fn get(&self, path: &[Step]) -> Option<&str> {
        self.0.get(find(&blanked(&self.0), path)?)
    }

    /// Returns the text of each item of a list.
    pub fn items(&self, path: &[Step]) -> Option<Vec<&str>> {
        let text = blanked(&self.0);
        Some(items(&text, find(&text, path)?)?.into_iter().map(|span| &self.0[span]).collect())
    }

    /// Replaces a value, or adds the path's last field to its object.
    pub fn set(&mut self, path: &[Step], value: impl Display) -> Option<()> {
        let text = blanked(&self.0);
        if let Some(span) = find(&text, path) {
            self.0.replace_range(span, &value.to_string());
            return Some(());
        }
        let (Step::Field(name), parent) = path.split_last()? else { return None };
        let span = find(&text, parent)?;
        let inside = text[span.clone()].strip_prefix('{')?.strip_suffix('}')?;
        let separator = if inside.trim().is_empty() { String::new() } else { separator(inside) };
        let end = span.start + 1 + inside.trim_end().len();
        self.0.insert_str(end, &format!("{separator}\"{name}\": {value}"));
        Some(())
    }

    /// Lets `change` add, drop and reorder a list's items. A list that is missing is added.
    pub fn edit_list(&mut self, path: &[Step], change: impl FnOnce(&mut Vec<Entry>)) -> Option<()> {
        if self.get(path).is_none_or(|value| value == "null") {
            let mut with_list = Self(self.0.clone());
            with_list.set(path, "[]")?;
            with_list.edit_list(path, change)?;
            if with_list.get(path) != Some("[]") {
                *self = with_list;
            }
            return Some(());
        }
        let text = blanked(&self.0);
        let span = find(&text, path)?;
        let old = items(&text, span.clone())?;
        let mut entries: Vec<_> = (0..old.len()).map(Entry::Kept).collect();
        change(&mut entries);
        let (opening, closing) = match old.first().zip(old.last()) {
            Some((first, last)) => {
                (self.0[span.start + 1..first.start].into(), self.0[last.end..span.end - 1].into())
            }
            None if entries.is_empty() => return Some(()),
            None => {
                let line = text[..span.start].rsplit('\n').next().unwrap_or_default();
                let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
                let margin = format!("{end}{}", &line[..line.len() - line.trim_start().len()]);
                (format!("{margin}  "), margin)
            }
        };
        let gap = |index: usize| Some(&self.0[old.get(index)?.end..old.get(index + 1)?.start]);
        let usual = gap(0).map_or_else(|| separator(&opening), String::from);
        let mut list = String::new();
        for (position, entry) in entries.iter().enumerate() {
            list += match position.checked_sub(1).map(|before| &entries[before]) {
                None => &opening,
                Some(Entry::Kept(index)) => gap(*index).unwrap_or(&usual),
                Some(Entry::New(_)) => &usual,
            };
            list += match entry {
                Entry::Kept(index) => &self.0[old.get(*index)?.clone()],
                Entry::New(item) => item,
            };
        }
        let closing = if entries.is_empty() { "" } else { &closing };
        self.0.replace_range(span, &format!("[{list}{closing}]"));
        Some(())
    }
}

/// Returns a comma and the space after it, for a list or object whose inside starts like this.
fn separator(inside: &str) -> String {
    let space = &inside[..inside.len() - inside.trim_start().len()];
    format!(",{}", if space.contains('\n') { space } else { " " })
}

/// Turns the characters that loaders read as spaces into as many bytes of plain space.
fn blanked(text: &str) -> String {
    text.replace('\u{a0}', "  ").replace(['\u{202f}', '\u{feff}'], "   ")
}

/// A raw value borrows from the text, so its address gives its place.
fn span_of(text: &str, raw: &RawValue) -> Range<usize> {
    let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + raw.get().len()
}

fn items(text: &str, list: Range<usize>) -> Option<Vec<Range<usize>>> {
    let items: Vec<&RawValue> = serde_json::from_str(&text[list]).ok()?;
    Some(items.into_iter().map(|raw| span_of(text, raw)).collect())
}

/// Finds a value as the loaders do: a field's letter case is ignored, and the last one counts.
fn find(text: &str, path: &[Step]) -> Option<Range<usize>> {
    let root = span_of(text, serde_json::from_str(text).ok()?);
    path.iter().try_fold(root, |span, step| match step {
        Step::Index(index) => items(text, span)?.into_iter().nth(*index),
        Step::Field(name) => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(&text[span]).ok()?;
            let named = fields.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
            named.map(|(_, raw)| span_of(text, raw)).max_by_key(|span| span.start)
        }
    })
}
