//! Remembers kicks and renames, for the rooms that had no owner when they were sent.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use labcade_engine::Command;

/// An owner may stop taking commands this long before it was last heard, as when it hands over.
const MISSED_BEFORE_LAST_HEARD: Duration = Duration::from_secs(5);
/// Commands are kept for far longer than a takeover takes.
const MEMORY: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct RecentCommands(VecDeque<(Instant, Command)>);

impl RecentCommands {
    pub fn note(&mut self, command: &Command) {
        while self.0.pop_front_if(|(at, _)| at.elapsed() > MEMORY).is_some() {}
        if matches!(command, Command::Kick { .. } | Command::Rename { .. }) {
            self.0.push_back((Instant::now(), command.clone()));
        }
    }

    /// Lists the commands that an owner who was last heard then may have missed, oldest first.
    pub fn since(&self, heard_at: Instant) -> Vec<Command> {
        let missed = self.0.iter().filter(|(at, _)| *at + MISSED_BEFORE_LAST_HEARD >= heard_at);
        missed.map(|(_, command)| command.clone()).collect()
    }
}
