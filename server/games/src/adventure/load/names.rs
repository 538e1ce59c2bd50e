//! Looks up the names of a world's pages, shapes and states, and reports those that do not exist.

use std::collections::BTreeMap;

use labcade_shared::Name;

use super::fields::Line;
use crate::{
    adventure::{
        words::{QUOTES, listed, normalize_name},
        world::{NameId, PageId},
    },
    pack::{Report, closest_name},
};

/// The most characters in a name or verb, so that a label fits on the page and a command on a line.
const MAX_NAME: usize = 64;
/// Guessing what was meant looks at every name, so only the first errors get a guess.
const MAX_GUESSES: usize = 20;

/// The ids of all declared names, by their normalized form.
#[derive(Default)]
pub struct Names {
    pub pages: BTreeMap<String, PageId>,
    pub page_numbers: BTreeMap<u64, PageId>,
    pub shapes: BTreeMap<String, NameId>,
    pub states: BTreeMap<NameId, BTreeMap<String, usize>>,
}

impl Names {
    pub fn page(&self, name: &str, line: &Line, report: &mut Report) -> Option<PageId> {
        let name = unquoted(name);
        let numbered = name.parse().ok().and_then(|number| self.page_numbers.get(&number));
        numbered.or_else(|| self.pages.get(&normalize_name(name))).copied().or_else(|| {
            let guess = guess(name, &self.pages, report);
            line.fault(report, "no-such-page", format!("there is no page \"{name:.64}\"{guess}"))
        })
    }

    pub fn shape(&self, name: &str, line: &Line, report: &mut Report) -> Option<NameId> {
        self.shapes.get(&normalize_name(name)).copied().or_else(|| {
            let guess = guess(name, &self.shapes, report);
            line.fault(report, "no-such-shape", format!("there is no shape \"{name:.64}\"{guess}"))
        })
    }

    /// Looks up a shape and one of its states.
    pub fn state(
        &self,
        (shape, state): (&str, &str),
        line: &Line,
        report: &mut Report,
    ) -> Option<(NameId, usize)> {
        let id = self.shape(shape, line, report)?;
        let states = self.states.get(&id);
        if let Some(&state) = states.and_then(|states| states.get(&normalize_name(state))) {
            return Some((id, state));
        }
        let known = match states {
            Some(states) => format!("it has {}", listed(states.keys().take(MAX_GUESSES), "and")),
            None => "list its states under #States in its file".into(),
        };
        line.fault(report, "syntax", format!("{shape} has no state \"{state:.64}\"; {known}"))
    }
}

fn guess(name: &str, known: &BTreeMap<String, usize>, report: &Report) -> String {
    let worth_it = report.errors.len() < MAX_GUESSES && name.parse::<i64>().is_err();
    let meant = worth_it.then(|| closest_name(name, known.keys().map(String::as_str))).flatten();
    meant.map(|meant| format!("; did you mean \"{meant}\"?")).unwrap_or_default()
}

/// Checks a name that is being declared, and removes its quotes and extra spaces.
pub fn new_name(text: &str, line: &Line, report: &mut Report) -> Option<Name> {
    let name = unquoted(text).split_whitespace().collect::<Vec<_>>().join(" ");
    match name.chars().count() {
        0 => line.fault(report, "syntax", "a name is missing here"),
        1..=MAX_NAME => Some(name.into()),
        _ => line.fault(report, "syntax", format!("a name has at most {MAX_NAME} characters")),
    }
}

/// Removes the double quotes around a value, if it has them.
pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix(QUOTES).and_then(|rest| rest.strip_suffix(QUOTES)).unwrap_or(text).trim()
}

/// Splits text at spaces, except within double quotes.
pub fn tokens<'a>(text: &'a str, line: &Line, report: &mut Report) -> Option<Vec<&'a str>> {
    let parts: Vec<_> = text.split(QUOTES).collect();
    if parts.len().is_multiple_of(2) {
        return line.fault(report, "syntax", "a double quote is never closed");
    }
    let pairs = parts.chunks(2);
    Some(pairs.flat_map(|pair| pair[0].split_whitespace().chain(pair.get(1).copied())).collect())
}
