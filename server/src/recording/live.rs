//! A room whose scenes are being encoded and recorded.

use std::{
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

use labcade_games::{
    pack::Pack,
    play::{Setup, SetupError, TimedInput},
};
use labcade_shared::{
    codec::Encoder,
    message::{Join, Outcome},
    replay::{Recorder, Segment},
    scene::Phase,
};
use serde::{Deserialize, Serialize};

use crate::{
    authority::{FinishedMatch, Identity, MatchFacts, Plan, Shelf, Standing, Terms},
    catalog::{Bundle, Catalog},
    ids,
    room::{Change, Room},
};

/// All that decides a match, beside its pack's files and its events. Journals hold it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub id: String,
    pub game: String,
    pub pack: String,
    pub pack_hash: String,
    /// The pack's `Source::entry`.
    pub entry: Option<String>,
    pub setup: Setup,
    pub terms: Terms,
    pub tag: Option<String>,
    /// None if the lab opened it.
    pub ask: Option<Ask>,
    pub started_at: u64,
}

/// The join that opened a room, less its secrets. A restart makes it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ask {
    pub opener: Identity,
    pub join: Join,
}

/// The parts of a match that never change, shared with the threads that record it.
pub struct Kit {
    pub opening: Opening,
    pub pack: Pack,
    pub bundle: Arc<Bundle>,
}

impl Kit {
    pub fn new(plan: Plan, ask: Option<Ask>, catalog: &Catalog) -> Self {
        let bundle = catalog.bundle(&plan.pack);
        let opening = Opening {
            id: ids::match_id(),
            game: plan.pack.game.info().id.into(),
            pack: plan.pack_name,
            pack_hash: bundle.hash.to_string(),
            entry: plan.pack.source.entry.clone(),
            setup: plan.setup,
            terms: plan.terms,
            tag: plan.tag,
            ask,
            started_at: unix_time(),
        };
        Self { opening, pack: plan.pack, bundle }
    }

    /// The plan for playing it again just as it was.
    pub fn plan(&self) -> Plan {
        let Opening { pack: pack_name, setup, terms, tag, .. } = self.opening.clone();
        Plan { pack_name, pack: self.pack.clone(), setup, terms, tag }
    }
}

impl Opening {
    pub fn shelf(&self, player_id: &str) -> Shelf {
        Shelf { player_id: player_id.into(), game: self.game.clone(), pack: self.pack.clone() }
    }

    pub fn facts(&self, seated: &[String]) -> MatchFacts {
        let opener = self.ask.iter().map(|ask| &ask.opener.id).filter(|id| !seated.contains(id));
        MatchFacts {
            id: self.id.clone(),
            game: self.game.clone(),
            pack: self.pack.clone(),
            tag: self.tag.clone(),
            player_ids: opener.chain(seated).cloned().collect(),
        }
    }

    pub fn finished(
        &self,
        room: &str,
        seated: &[String],
        ticks: u32,
        seats: Vec<Standing>,
    ) -> FinishedMatch {
        FinishedMatch {
            facts: self.facts(seated),
            room: room.into(),
            seed: self.setup.seed,
            options: self.setup.options.clone(),
            lockstep: self.terms.lockstep,
            ticks,
            started_at: self.started_at,
            finished_at: unix_time(),
            seats,
        }
    }
}

/// A segment of a replay, with the inputs that made it.
pub struct Reel {
    pub segment: Segment,
    pub inputs: Vec<TimedInput>,
}

/// A match's end, on its way to the disk.
pub struct Ending {
    pub kit: Arc<Kit>,
    pub last_reel: Reel,
    pub finished: FinishedMatch,
}

/// A match being played. Its scenes are encoded once, for the audience and the replay alike.
pub struct Live {
    pub kit: Arc<Kit>,
    pub room: Room,
    pub encoder: Encoder,
    /// What the last [`Live::capture`] encoded.
    pub records: Vec<u8>,
    /// In a cluster, the code that is reserved for its room.
    pub room_code: Option<String>,
    /// From the first scene of play to the end.
    recorder: Option<Recorder>,
    inputs: Vec<TimedInput>,
    ended: bool,
}

impl Live {
    pub fn new(kit: Arc<Kit>) -> Result<Self, SetupError> {
        let mut room = Room::new(&kit.pack, &kit.opening.setup, kit.opening.terms.clone())?;
        room.set_match_id(&kit.opening.id);
        let encoder = Encoder::new(room.scene());
        let recorder = (room.scene().phase == Phase::Playing).then(|| Recorder::new(&encoder));
        let (records, inputs) = Default::default();
        Ok(Self { kit, room, encoder, records, room_code: None, recorder, inputs, ended: false })
    }

    /// Encodes a change of the room's, and gives a reel when one is full.
    pub fn capture(&mut self, change: Change) -> Option<Reel> {
        self.records.clear();
        if change == Change::None {
            return None;
        }
        let scene = self.room.scene();
        if change == Change::Played && self.room.is_at_rest() {
            self.encoder.encode_at_rest(scene, &mut self.records);
        } else {
            self.encoder.encode(scene, &mut self.records);
        }
        let recorded = self.records.len();
        if change == Change::Played {
            // Lockstep sends every tick, but its replay needs no more than any other.
            if recorded == 0 && self.room.is_lockstep() {
                self.encoder.write_heartbeat(&mut self.records);
            }
            let applied = self.room.applied().iter().cloned();
            self.inputs.extend(applied.map(|input| TimedInput { tick: scene.tick, input }));
        }
        let Some(recorder) = &mut self.recorder else {
            let begins = scene.phase == Phase::Playing && !self.ended;
            self.recorder = begins.then(|| Recorder::new(&self.encoder));
            return None;
        };
        let segment = recorder.record(&self.encoder, &self.records[..recorded])?;
        Some(Reel { segment, inputs: mem::take(&mut self.inputs) })
    }

    /// A record that keeps clients' clocks true while the tick stands still. Replays need none.
    pub fn heartbeat(&mut self) -> &[u8] {
        self.records.clear();
        self.encoder.write_heartbeat(&mut self.records);
        &self.records
    }

    /// What has been played since the last reel.
    pub fn so_far(&self) -> Segment {
        match &self.recorder {
            Some(recorder) => recorder.so_far(&self.encoder),
            None => Recorder::new(&self.encoder).finish(&self.encoder),
        }
    }

    /// Stops recording, and gives the last reel.
    pub fn stop(&mut self) -> Reel {
        let reel = Reel { segment: self.so_far(), inputs: mem::take(&mut self.inputs) };
        (self.recorder, self.ended) = (None, true);
        reel
    }

    /// Stops recording, with these results.
    pub fn end(&mut self, room: &str, seats: Vec<Standing>) -> Ending {
        let ticks = self.encoder.scene().tick;
        let finished = self.kit.opening.finished(room, self.room.player_ids(), ticks, seats);
        Ending { kit: self.kit.clone(), last_reel: self.stop(), finished }
    }

    /// How each seat stands, even if the rules panic on being asked.
    pub fn standings(&self, unfinished: Outcome) -> Vec<Standing> {
        let standings = catch_unwind(AssertUnwindSafe(|| self.room.standings(unfinished)));
        standings.unwrap_or_else(|_| self.room.interrupted_standings())
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Whether there is anything to give a result for. The lab hears of its own matches even if no
    /// one came.
    pub fn deserves_result(&self) -> bool {
        self.encoder.scene().tick > 0 || self.room.is_over() || self.kit.opening.ask.is_none()
    }

    pub fn facts(&self) -> MatchFacts {
        self.kit.opening.facts(self.room.player_ids())
    }
}

/// Seconds since 1970.
fn unix_time() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs())
}
