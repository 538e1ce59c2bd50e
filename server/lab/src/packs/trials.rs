//! Holds the unsaved level that each author is trying out. Nothing here outlasts the process.

use std::{collections::VecDeque, sync::Mutex};

use labcade_game_api::pack::Pack;
use labcade_support::lock;

use super::loaded::size_in_memory;

/// A join names its player's trial with this, in place of a pack.
pub const TRIAL: &str = "@trial";
/// A trial's name in results. No pack's name can start with a bracket.
pub const TRIAL_NAME: &str = "(draft)";
/// Past this many bytes the oldest trials are dropped. A room that is playing one keeps its copy.
const MAX_BYTES: usize = 64 << 20;

/// Each author's id and pack, with the pack's size, oldest first.
#[derive(Default)]
pub struct Trials(Mutex<VecDeque<(String, Pack, usize)>>);

impl Trials {
    pub fn put(&self, author: String, pack: Pack) {
        let (size, mut trials) = (size_in_memory(&pack.source), lock(&self.0));
        trials.retain(|(other, ..)| *other != author);
        let mut total = size + trials.iter().map(|(.., size)| size).sum::<usize>();
        while total > MAX_BYTES
            && let Some((.., size)) = trials.pop_front()
        {
            total -= size;
        }
        trials.push_back((author, pack, size));
    }

    pub fn get(&self, author: &str, game: &str) -> Option<Pack> {
        let trials = lock(&self.0);
        let own =
            trials.iter().find(|(other, pack, _)| other == author && pack.game.info().id == game);
        own.map(|(_, pack, _)| pack.clone())
    }
}
