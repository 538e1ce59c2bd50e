//! The journal's entries, and simulating a match again from them.
//!
//! A match is deterministic, so its header and its events are all that recovery needs. The tick
//! loop gathers entries in a [`Journal`], which hands them in batches to whatever stores them.

use std::{mem, sync::Arc};

use labcade_shared::{Name, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Change, Clock, Event, FinishedMatch, MatchContext, MatchEnd, MatchHeader, MatchState,
    ReplaySegment, RunningMatch, seconds,
};

/// No match stands still for a week between entries, so such a journal is not worth simulating.
const LONGEST_GAP: Clock = seconds(7 * 24 * 60 * 60);

/// One thing that happened to a match. These names are a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// The match was opened.
    Open {
        /// The room's code.
        room: String,
        /// The match's header.
        #[serde(rename = "opening")]
        header: Box<MatchHeader>,
    },
    /// The match took in an event.
    Event(Moment, Event),
    /// The match got this far, and had this [checksum](MatchState::checksum).
    #[serde(rename = "check")]
    Checkpoint(Moment, u32),
    /// A server took the match up again at this time, in seconds since 1970. A reader that does not
    /// know this entry skips it.
    Recovered(u64),
    /// The match ended with this result.
    Finished(Box<FinishedMatch>),
    /// The result is in the store.
    Stored,
    /// The match never needs to be recovered.
    Closed,
}

/// A match's clock and its scene's tick. In lockstep, neither can be worked out from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment(pub Clock, pub Tick);

impl Moment {
    /// Returns the moment that a match has reached.
    pub fn of(state: &MatchState) -> Self {
        Self(state.clock(), state.scene().tick)
    }
}

/// The entries of all matches since the last flush, with what must be stored beside them.
#[derive(Default)]
pub struct Batch {
    /// Each entry, with its match's id.
    pub entries: Vec<(Name, Entry)>,
    /// The matches that were opened. Their packs must be stored before their entries.
    pub opened: Vec<Arc<MatchContext>>,
    /// The matches that ended. Each replay is finished once the match's entries are safe.
    pub ended: Vec<MatchEnd>,
    /// The ids of erased players, whose matches must leave the disk as soon as each is closed.
    pub erased_players: Vec<String>,
}

/// Gathers entries on the tick loop's thread, and hands them over in batches.
pub struct Journal {
    batch: Batch,
    store: Box<dyn Fn(Batch) + Send>,
}

impl Journal {
    /// Makes a journal that calls `store` with each batch. That call must not block.
    pub fn new(store: impl Fn(Batch) + Send + 'static) -> Self {
        Self { batch: Batch::default(), store: Box::new(store) }
    }

    /// Records that a match has opened in the room with this code.
    pub fn open(&mut self, room: &str, context: &Arc<MatchContext>) {
        let header = Box::new(context.header.clone());
        self.add(&context.header.id, Entry::Open { room: room.into(), header });
        self.batch.opened.push(context.clone());
    }

    /// Adds an entry for the match with this id.
    pub fn add(&mut self, id: &str, entry: Entry) {
        self.batch.entries.push((id.into(), entry));
    }

    /// Records a match's end.
    pub fn end(&mut self, end: MatchEnd) {
        self.add(&end.context.header.id, Entry::Finished(Box::new(end.finished.clone())));
        self.batch.ended.push(end);
    }

    /// Asks for an erased player's matches to be removed from the disk.
    pub fn erase_player(&mut self, player_id: String) {
        self.batch.erased_players.push(player_id);
    }

    /// Returns true if the batch holds a match's opening or end, which clients rely on.
    pub fn is_urgent(&self) -> bool {
        !self.batch.opened.is_empty() || !self.batch.ended.is_empty()
    }

    /// Hands over the batch, unless it is empty.
    pub fn flush(&mut self) {
        if !self.batch.entries.is_empty() || !self.batch.erased_players.is_empty() {
            (self.store)(mem::take(&mut self.batch));
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.flush();
    }
}

/// A match that was open in a journal, after it has been simulated again.
pub struct Recovered {
    /// The match's id.
    pub id: String,
    /// The room's code.
    pub room: String,
    /// The match, if its room can go on.
    pub running: Option<RunningMatch>,
    /// The result, if the match has ended.
    pub finished: Option<FinishedMatch>,
    /// Whether the store has that result.
    pub is_stored: bool,
}

/// Plays a match again from its entries, and adds its replay's segments to `segments`. Returns
/// `None` if the match goes differently this time, as when the rules have changed.
pub fn simulate(
    context: Arc<MatchContext>,
    entries: &[Entry],
    segments: &mut Vec<ReplaySegment>,
) -> Option<RunningMatch> {
    let mut running = RunningMatch::new(context).ok()?;
    for entry in entries {
        if let Entry::Recovered(at) = entry {
            running.note_recovery(*at);
        }
        let (Entry::Event(moment, _) | Entry::Checkpoint(moment, _)) = entry else { continue };
        let Moment(clock, tick) = *moment;
        let ticks_behind = Clock::from(tick.checked_sub(running.state.scene().tick)?);
        if clock.checked_sub(running.state.clock())?.max(ticks_behind) > LONGEST_GAP {
            return None;
        }
        while running.state.clock() < clock {
            let change = running.state.tick();
            segments.extend(running.encode(change));
        }
        while running.state.is_lockstep() && running.state.scene().tick < tick {
            let change = Some(running.state.play()).filter(|change| *change == Change::Played)?;
            segments.extend(running.encode(change));
        }
        if Moment::of(&running.state) != *moment {
            return None;
        }
        match entry {
            Entry::Checkpoint(_, checksum) if *checksum != running.state.checksum() => return None,
            Entry::Event(_, event) => {
                let change = running.state.handle(event);
                segments.extend(running.encode(change));
            }
            _ => {}
        }
    }
    // These saves went to the store when the match was first played.
    running.state.take_saves();
    Some(running)
}
