//! Who played a match and how it ended. Journals and the store hold these types as JSON.

use std::fmt;

use labcade_shared::{
    Tick,
    message::{MatchResult, Options, Outcome, SeatResult},
};
use serde::{Deserialize, Serialize};

/// A player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Identity {
    /// The player's stable id. It is not a secret, and journals hold it.
    pub id: String,
    /// The name to show.
    pub name: String,
}

/// The facts that decide who may see a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchFacts {
    /// The match's id, which is also its replay's id.
    pub id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The text of [`Plan::tag`](crate::Plan::tag).
    pub tag: Option<String>,
    /// The ids of the player who opened the room and of all who have or had a seat in it.
    pub player_ids: Vec<String>,
}

/// A match that is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinishedMatch {
    /// The match's id, game, pack and players.
    pub facts: MatchFacts,
    /// The room's code, which is empty if the match was played without a room.
    pub room: String,
    /// The seed.
    pub seed: u64,
    /// Every option of the game, defaults included.
    pub options: Options,
    /// Whether the match was played in lockstep.
    pub lockstep: bool,
    /// The match's length.
    pub ticks: Tick,
    /// When the room was opened or restarted, in seconds since 1970.
    pub started_at: u64,
    /// When the match ended, in seconds since 1970.
    pub finished_at: u64,
    /// Each seat's result, in order.
    pub seats: Vec<Standing>,
}

impl FinishedMatch {
    /// Makes the `result` message for the match's players and spectators.
    pub fn message(&self) -> MatchResult {
        let seat = |seat: &Standing| SeatResult {
            name: seat.name.clone(),
            score: seat.score,
            outcome: seat.outcome,
        };
        let id = &self.facts.id;
        MatchResult {
            r#match: id.clone(),
            replay: id.clone(),
            seats: self.seats.iter().map(seat).collect(),
        }
    }
}

/// Writes a line for a log, with all that is needed to enter the result by hand.
impl fmt::Display for FinishedMatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MatchFacts { id, game, pack, .. } = &self.facts;
        write!(out, "match {id} of {game} {pack:?}")?;
        for Standing { name, score, outcome, .. } in &self.seats {
            write!(out, ", {name:?} scored {score} ({})", format!("{outcome:?}").to_lowercase())?;
        }
        Ok(())
    }
}

/// A seat's score and outcome, during a match or at its end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Standing {
    /// The id of the seat's last holder, or of the player whom it is reserved for. A bot has none.
    pub player_id: Option<String>,
    /// The name shown.
    pub name: String,
    /// The score by the game's rules.
    pub score: i64,
    /// The outcome, which is `Abandoned` while the match runs.
    pub outcome: Outcome,
    /// Whether anyone ever took the seat. It is true for a bot.
    pub showed_up: bool,
    /// Whether the seat's holder ever connected over the JSON protocol.
    pub used_json: bool,
}

/// Names one player's saves in one pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveKey {
    /// The player's id.
    pub player_id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
}
