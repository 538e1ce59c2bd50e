//! What is known about a finished replay without opening it.

use std::{fs, path::Path};

use labcade_match::MatchFacts;
use labcade_shared::{message::ReplayListing, replay::Replay};
use serde::{Deserialize, Serialize};

use crate::store::ReplayFacts;

const CARD_VERSION: u32 = 1;

/// What is known about a finished replay without opening it. The store holds this. As JSON it is a
/// *card*, which a cluster keeps with each replay, and which older servers kept in `ID.json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReplayMeta {
    version: u32,
    /// The replay's row of `/api/replays`, with the names as they were recorded.
    pub listing: ReplayListing,
    /// The facts of the match. A file that the store knows nothing of has none, and only the
    /// instructor sees it.
    pub facts: Option<MatchFacts>,
    /// The id of the player in each seat, where that is known.
    #[serde(default)]
    pub seat_players: Vec<Option<String>>,
    #[serde(skip)]
    pub(super) stored_row: i64,
}

impl From<ReplayFacts> for ReplayMeta {
    fn from(ReplayFacts { listing, facts, seat_players, stored_row }: ReplayFacts) -> Self {
        Self { version: CARD_VERSION, listing, facts: Some(facts), seat_players, stored_row }
    }
}

impl ReplayMeta {
    /// Reads the card of the replay with this id.
    pub(super) fn from_card(card: &[u8], id: &str) -> Option<Self> {
        let meta = serde_json::from_slice::<Self>(card).ok()?;
        (meta.version == CARD_VERSION && meta.listing.id == id).then_some(meta)
    }

    /// Reads what a replay's own file says.
    pub(super) fn from_replay(path: &Path, id: &str) -> Option<Self> {
        let replay = Replay::open(fs::read(path).ok()?).ok()?;
        let header = replay.header().clone();
        let seats = replay.summary().into_iter().flat_map(|summary| &summary.seats);
        let listing = ReplayListing {
            id: id.into(),
            game: header.game,
            pack: header.pack,
            players: seats.map(|seat| seat.name.clone()).collect(),
            ticks: replay.ticks(),
            started_at: header.started_at,
        };
        Some(Self {
            version: CARD_VERSION,
            listing,
            facts: None,
            seat_players: Vec::new(),
            stored_row: 0,
        })
    }

    pub(super) fn into_facts(self) -> Option<ReplayFacts> {
        Some(ReplayFacts {
            listing: self.listing,
            facts: self.facts?,
            seat_players: self.seat_players,
            stored_row: self.stored_row,
        })
    }
}
