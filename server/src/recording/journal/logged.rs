//! Gathering a journal's entries by match.

use std::collections::HashMap;

use super::{Entry, format::read_line};
use crate::recording::Opening;

/// A match that was open when the journal stopped.
pub struct Logged {
    pub room: String,
    pub opening: Opening,
    pub entries: Vec<Entry>,
}

impl Logged {
    pub fn has_ended(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::Finished(_)))
    }

    /// Whether the store has its result, and so its replay is finished.
    pub fn is_stored(&self) -> bool {
        self.entries.contains(&Entry::Stored)
    }
}

#[derive(Default)]
pub(super) struct OpenMatches {
    /// Each with its place in the order of opening.
    matches: HashMap<String, (u64, Logged)>,
    opened: u64,
}

impl OpenMatches {
    pub fn add(&mut self, id: &str, entry: Entry) {
        match entry {
            Entry::Open { room, opening } if opening.id == id => {
                self.opened += 1;
                let logged = Logged { room, opening: *opening, entries: Vec::new() };
                self.matches.insert(id.to_owned(), (self.opened, logged));
            }
            Entry::Closed => drop(self.matches.remove(id)),
            entry => {
                if let Some((_, logged)) = self.matches.get_mut(id) {
                    logged.entries.push(entry);
                }
            }
        }
    }

    pub fn oldest_first(self) -> Vec<Logged> {
        let mut matches: Vec<_> = self.matches.into_values().collect();
        matches.sort_by_key(|(order, _)| *order);
        matches.into_iter().map(|(_, logged)| logged).collect()
    }
}

/// The matches that these lines leave open, oldest first.
pub fn open_matches(lines: &[u8]) -> Vec<Logged> {
    let mut matches = OpenMatches::default();
    let entries = lines.split_inclusive(|&byte| byte == b'\n').filter_map(read_line);
    entries.for_each(|(id, entry)| matches.add(id, entry));
    matches.oldest_first()
}
