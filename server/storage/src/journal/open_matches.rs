//! Groups a journal's entries by match.

use std::collections::HashMap;

use labcade_match::{FinishedMatch, MatchHeader, journal::Entry};

use super::format::read_line;

/// A match that was open when its journal stopped.
pub struct JournaledMatch {
    /// The room's code.
    pub room: String,
    /// The match's header.
    pub header: MatchHeader,
    /// The entries after the one that opened it.
    pub entries: Vec<Entry>,
}

impl JournaledMatch {
    /// Returns the result, if the match has ended.
    pub fn result(&self) -> Option<&FinishedMatch> {
        self.entries.iter().find_map(|entry| match entry {
            Entry::Finished(finished) => Some(&**finished),
            _ => None,
        })
    }

    /// Returns true if the store has the result, which means that the replay is finished too.
    pub fn is_stored(&self) -> bool {
        self.entries.contains(&Entry::Stored)
    }
}

#[derive(Default)]
pub(super) struct OpenMatches {
    /// Each match by its id, with its number in the order of opening.
    matches: HashMap<String, (u64, JournaledMatch)>,
    opened: u64,
}

impl OpenMatches {
    pub fn add(&mut self, id: &str, entry: Entry) {
        match entry {
            Entry::Open { room, header } if header.id == id => {
                self.opened += 1;
                let journaled = JournaledMatch { room, header: *header, entries: Vec::new() };
                self.matches.insert(id.to_owned(), (self.opened, journaled));
            }
            Entry::Closed => drop(self.matches.remove(id)),
            entry => {
                if let Some((_, journaled)) = self.matches.get_mut(id) {
                    journaled.entries.push(entry);
                }
            }
        }
    }

    pub fn oldest_first(self) -> Vec<JournaledMatch> {
        let mut matches: Vec<_> = self.matches.into_values().collect();
        matches.sort_by_key(|(order, _)| *order);
        matches.into_iter().map(|(_, journaled)| journaled).collect()
    }
}

/// Returns the matches that these lines leave open, oldest first.
pub fn open_matches(lines: &[u8]) -> Vec<JournaledMatch> {
    let mut matches = OpenMatches::default();
    let entries = lines.split_inclusive(|&byte| byte == b'\n').filter_map(read_line);
    entries.for_each(|(id, entry)| matches.add(id, entry));
    matches.oldest_first()
}
