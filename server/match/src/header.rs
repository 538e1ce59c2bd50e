//! The parts of a match that are fixed when it opens.

use std::sync::Arc;

use labcade_game_api::{
    pack::{Pack, content_hash},
    play::Setup,
};
use labcade_shared::{Tick, message::Join};
use serde::{Deserialize, Serialize};

use crate::{
    Bundle, Clock, FinishedMatch, Identity, JoinFlags, MatchFacts, Plan, RoomOptions, SaveKey,
    Standing, ids, seconds,
};

/// Everything that decides a match, apart from its pack's files and its events. Journals hold it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchHeader {
    /// The match's id.
    pub id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The hash of the pack's files.
    pub pack_hash: String,
    /// The name of the level file, if the pack is a single file.
    pub entry: Option<String>,
    /// The seed, options and seats.
    pub setup: Setup,
    /// How the room behaves.
    #[serde(rename = "terms")]
    pub room_options: RoomOptions,
    /// The text of [`Plan::tag`].
    pub tag: Option<String>,
    /// The join that opened the room. A room that the lab opened, as for a tournament, has none.
    #[serde(rename = "ask")]
    pub request: Option<JoinRequest>,
    /// When the match was opened, in seconds since 1970.
    pub started_at: u64,
}

/// The join that opened a room, without its secrets. A rematch repeats it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinRequest {
    /// The player who sent it.
    pub opener: Identity,
    /// The message.
    pub join: Join,
}

impl MatchHeader {
    /// Returns the flags of the join that opened the room.
    pub fn flags(&self) -> JoinFlags {
        self.request.as_ref().map(|request| JoinFlags::of(&request.join)).unwrap_or_default()
    }

    /// Returns a hash that is the same for quick joins whose players may meet. It covers the tag,
    /// so whoever could open such a room may also see it.
    pub(crate) fn quick_key(&self) -> Option<String> {
        let Self { game, pack, pack_hash, setup, room_options, tag, .. } = self;
        let terms = (game, pack, pack_hash, &setup.options, &setup.seats, room_options, tag);
        let json = self.flags().quick.then(|| serde_json::to_vec(&terms).ok())??;
        Some(content_hash(&json).into())
    }

    /// Names a player's saves in this match's pack.
    pub fn save_key(&self, player_id: &str) -> SaveKey {
        SaveKey { player_id: player_id.into(), game: self.game.clone(), pack: self.pack.clone() }
    }

    /// Makes the match's facts, given the ids of the players who have had seats.
    pub fn facts(&self, seated: &[String]) -> MatchFacts {
        let opener = self.request.iter().map(|it| &it.opener.id).filter(|id| !seated.contains(id));
        MatchFacts {
            id: self.id.clone(),
            game: self.game.clone(),
            pack: self.pack.clone(),
            tag: self.tag.clone(),
            player_ids: opener.chain(seated).cloned().collect(),
        }
    }

    /// Works out when the match's clock first showed `clock`, in seconds since 1970. The clock
    /// stands still while no server runs the match, so this needs its value and the date at each
    /// recovery.
    pub fn date_of(&self, clock: Clock, recoveries: &[(Clock, u64)]) -> u64 {
        let earlier = recoveries.iter().rfind(|(then, _)| *then < clock);
        let (then, date) = earlier.copied().unwrap_or((0, self.started_at));
        date.saturating_add((clock - then) / seconds(1))
    }

    /// Makes the match's result.
    pub fn finished(
        &self,
        room: &str,
        seated: &[String],
        ticks: Tick,
        seats: Vec<Standing>,
        finished_at: u64,
    ) -> FinishedMatch {
        FinishedMatch {
            facts: self.facts(seated),
            room: room.into(),
            seed: self.setup.seed,
            options: self.setup.options.clone(),
            lockstep: self.room_options.lockstep,
            ticks,
            started_at: self.started_at,
            finished_at,
            seats,
        }
    }
}

/// A match's header and pack. The tick loop shares it with the threads that record the match.
pub struct MatchContext {
    /// The header.
    pub header: MatchHeader,
    /// The pack.
    pub pack: Pack,
    /// The pack's hashes, and its files in the form that replays hold.
    pub bundle: Arc<Bundle>,
}

impl MatchContext {
    /// Gives a planned match its id. `bundle` must be that of the plan's pack.
    pub fn new(
        plan: Plan,
        request: Option<JoinRequest>,
        bundle: Arc<Bundle>,
        started_at: u64,
    ) -> Self {
        let header = MatchHeader {
            id: ids::match_id(),
            game: plan.pack.game.info().id.into(),
            pack: plan.pack_name,
            pack_hash: bundle.hash.to_string(),
            entry: plan.pack.source.entry.clone(),
            setup: plan.setup,
            room_options: plan.terms,
            tag: plan.tag,
            request,
            started_at,
        };
        Self { header, pack: plan.pack, bundle }
    }

    /// Makes a plan for playing the same match again, with the same seed.
    pub fn plan(&self) -> Plan {
        let MatchHeader { pack: pack_name, setup, room_options, tag, .. } = self.header.clone();
        Plan { pack_name, pack: self.pack.clone(), setup, terms: room_options, tag }
    }
}
