//! Keeps a match's recent text in the scene, so that a late spectator can read it.

use std::{collections::VecDeque, sync::Arc};

use crate::Name;

/// The last lines of a match's text. Clones share their lines until one changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    lines: Arc<VecDeque<Name>>,
}

impl Log {
    /// How many lines are kept.
    pub const CAPACITY: usize = 50;

    /// Adds a line, forgetting the oldest when full.
    pub fn push(&mut self, line: impl Into<Name>) {
        let lines = Arc::make_mut(&mut self.lines);
        if lines.len() == Self::CAPACITY {
            lines.pop_front();
        }
        lines.push_back(line.into());
    }

    /// Returns the lines, oldest first.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Name> + ExactSizeIterator + Clone {
        self.lines.iter()
    }
}
