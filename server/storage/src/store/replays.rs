//! The facts of replays, which decide who may see each and whose names it shows.

use labcade_match::{FinishedMatch, MatchFacts};
use labcade_shared::message::ReplayListing;
use rusqlite::{Connection, Result, Row, params};
use serde_json::json;

use super::{DEFAULT_CLASS, MatchTag, Store, StoreError, apply::run, from_json};

/// A row of the table `replays`.
#[derive(Clone)]
pub(crate) struct ReplayFacts {
    pub listing: ReplayListing,
    pub facts: MatchFacts,
    pub seat_players: Vec<Option<String>>,
    /// This is higher for a match that was stored later, and 0 until it is.
    pub stored_row: i64,
}

impl ReplayFacts {
    const SELECT: &str = "SELECT id, game, pack, tag, player_ids, names, seat_players, ticks, started_at, rowid FROM replays";

    pub fn of(finished: &FinishedMatch) -> Self {
        let mut facts = finished.facts.clone();
        for player in finished.seats.iter().filter_map(|seat| seat.player_id.as_ref()) {
            if !facts.player_ids.contains(player) {
                facts.player_ids.push(player.clone());
            }
        }
        let listing = ReplayListing {
            id: facts.id.clone(),
            game: facts.game.clone(),
            pack: facts.pack.clone(),
            players: finished.seats.iter().map(|seat| seat.name.clone()).collect(),
            ticks: finished.ticks,
            started_at: finished.started_at,
        };
        let seat_players = finished.seats.iter().map(|seat| seat.player_id.clone()).collect();
        Self { listing, facts, seat_players, stored_row: 0 }
    }

    /// Puts a match whose tag names no class in this one.
    pub fn in_class(mut self, class: &str) -> Self {
        let mut tag = MatchTag::parse(self.facts.tag.as_deref());
        if tag.class.is_none() {
            tag.class = Some(class.into());
            self.facts.tag = Some(tag.text());
        }
        self
    }

    fn from_row(row: &Row<'_>) -> Result<Self> {
        let (id, game, pack, tag): (String, String, String, _) =
            (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        let json = |column| row.get::<_, String>(column);
        let listing = ReplayListing {
            id: id.clone(),
            game: game.clone(),
            pack: pack.clone(),
            players: from_json(&json(5)?)?,
            ticks: row.get(7)?,
            started_at: row.get(8)?,
        };
        let facts = MatchFacts { id, game, pack, tag, player_ids: from_json(&json(4)?)? };
        Ok(Self { listing, facts, seat_players: from_json(&json(6)?)?, stored_row: row.get(9)? })
    }
}

pub(super) fn insert(db: &Connection, replay: &ReplayFacts) -> Result<()> {
    let ReplayFacts { listing, facts, seat_players, .. } = replay;
    let MatchFacts { id, game, pack, tag, player_ids } = facts;
    let [ids, names, seats] =
        [json!(player_ids), json!(listing.players), json!(seat_players)].map(|it| it.to_string());
    let sql = "INSERT OR REPLACE INTO replays VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
    run(db, sql, params![id, game, pack, tag, ids, names, seats, listing.ticks, listing.started_at])
        .map(drop)
}

impl Store {
    /// Returns the facts of those of these replays that have any, in the order of their ends.
    pub(crate) fn replay_facts(&self, ids: &[&str]) -> Result<Vec<ReplayFacts>, StoreError> {
        let ids = json!(ids).to_string();
        let sql = format!(
            "{} WHERE id IN (SELECT value FROM json_each(?1)) ORDER BY rowid",
            ReplayFacts::SELECT
        );
        self.query(move |db| super::rows(db, &sql, [ids], ReplayFacts::from_row))
    }

    /// Lists the replays that Erase has condemned.
    pub(crate) fn erased_replays(&self) -> Result<Vec<String>, StoreError> {
        self.query(|db| super::rows(db, "SELECT id FROM erased_replays", [], |row| row.get(0)))
    }

    /// Returns true if Erase has condemned this replay.
    pub(crate) fn is_replay_erased(&self, id: &str) -> Result<bool, StoreError> {
        let id = id.to_owned();
        self.query(|db| {
            db.prepare_cached("SELECT 1 FROM erased_replays WHERE id = ?1")?.exists([id])
        })
    }

    /// Stores the facts that an older server kept in a file beside each replay. Where the results
    /// already gave a replay its row, the file adds only who else took part.
    pub(crate) fn import_replay_facts(&self, cards: Vec<ReplayFacts>) -> Result<(), StoreError> {
        self.read(move |db| {
            let transaction = db.unchecked_transaction()?;
            for card in cards {
                let sql = "UPDATE replays SET player_ids = ?2 WHERE id = ?1";
                let known = [&card.facts.id, &json!(card.facts.player_ids).to_string()];
                if run(&transaction, sql, known)? == 0 {
                    insert(&transaction, &card.in_class(DEFAULT_CLASS))?;
                }
            }
            transaction.commit()
        })
    }
}
