//! Assignments, heats and tournaments as they are stored. Times are seconds since 1970.

use std::collections::{BTreeMap, BTreeSet};

use labcade_game_api::play::{Controller, Setup};
use labcade_match::FinishedMatch;
use labcade_shared::{Tick, message::Outcome};
use rusqlite::{Connection, Result, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{LateEntry, MatchTag, Player, apply::run, from_json, rows};
#[allow(deprecated)]
pub use crate::compat::{GONE, Ledger, Mark, Play, Ticket};

/// The name shown for a person who was erased, or for a pack or fighter that was deleted.
pub const REMOVED_NAME: &str = "(removed)";

/// What the instructor has decided about a contest. The standings are computed from this and from
/// the contest's [`ContestResults`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contest {
    /// The contest's id, which is short enough to type.
    pub id: String,
    /// The id of the class that the contest is for.
    pub class: String,
    /// The name that people see.
    pub title: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The level file's name, if the pack is a single file.
    pub entry: Option<String>,
    /// The tag that an ordinary match on this pack would have.
    pub tag: Option<String>,
    /// The seed, options and seats. A tournament fills the seats and varies the seed for each bout.
    pub setup: Setup,
    /// The most seconds that a match is played for.
    pub time_limit: Option<u32>,
    /// The kind of contest, with that kind's settings.
    pub rules: Rules,
    /// When the contest was created.
    pub created_at: u64,
    /// When the contest was started. For a heat, this moves later by any time that the server loses.
    pub started_at: Option<u64>,
    /// When the instructor ended the contest, or its last bout was decided.
    pub ended_at: Option<u64>,
    /// Each player's extra attempts or reruns.
    pub grants: BTreeMap<String, u32>,
    /// The players whose last extra attempt may be played although the contest has closed.
    /// An entry `ID#TURN` gives the first turn that counts as that attempt.
    pub excused: BTreeSet<String>,
}

/// The kinds of contest, each with its own settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum Rules {
    /// Each student has some attempts before a deadline. Other students see them only once the
    /// instructor has released them.
    Assignment { attempts: u32, deadline: Option<u64>, released: bool },
    /// Each student plays one match, and all start together. With `late_entry`, a student may
    /// also start later.
    Heat { late_entry: bool },
    /// Entrants meet in bouts of two.
    Tournament(Tournament),
}

/// A tournament's entrants and settings, and the bouts that were decided without play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tournament {
    /// How the entrants are paired.
    pub format: Format,
    /// The entrants, best seed first.
    pub entrants: Vec<Entrant>,
    /// Whether bouts between automata are simulated at full speed rather than played in rooms.
    pub fast: bool,
    /// How many seconds a bout waits for a person.
    pub wait: u32,
    /// The indexes in `entrants` of the entrants who have withdrawn, and so lose their remaining
    /// bouts.
    pub withdrawn: BTreeSet<usize>,
    /// The winning side (0 or 1) of each bout that was decided without play, by the bout's number.
    /// The side is `None` if both entrants gave the bout up.
    pub walkovers: BTreeMap<usize, Option<usize>>,
}

/// How a tournament pairs its entrants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// A loser is out.
    Knockout,
    /// Everyone meets everyone once.
    RoundRobin,
}

/// Who takes part in a tournament.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entrant {
    /// The player with this id.
    Player(String),
    /// The game's built-in player of this name.
    Bot(String),
    /// The uploaded fighter whose version has this id.
    Fighter(String),
}

/// Identifies one attempt at a contest. A match that counts for a contest carries this in the
/// field `contest` of its tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttemptId {
    /// The contest's id.
    pub id: String,
    /// A player's id, or in a tournament a bout's number.
    pub slot: String,
    /// The number of the attempt within its slot, from 0.
    pub turn: u32,
    /// Whether the contest is an assignment, whose matches stay hidden even if it is deleted.
    pub graded: bool,
}

impl AttemptId {
    /// Reads the attempt's id from a match's tag, if the match counts for a contest.
    pub fn of(tag: Option<&str>) -> Option<Self> {
        #[derive(Deserialize)]
        struct Tagged {
            contest: Option<AttemptId>,
        }
        serde_json::from_str::<Tagged>(tag?).ok()?.contest
    }
}

/// A finished match that counts for a contest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttemptResult {
    /// The attempt's [`AttemptId::turn`].
    pub turn: u32,
    /// The match's id.
    pub id: String,
    /// The match's length.
    pub ticks: Tick,
    /// When the match ended.
    pub finished_at: u64,
    /// Each seat, in order.
    pub seats: Vec<SeatScore>,
}

/// One seat's result in an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`Standing` documents the same fields")]
pub struct SeatScore {
    pub score: i64,
    pub outcome: Outcome,
    pub showed_up: bool,
    pub used_json: bool,
}

/// A contest's finished attempts, and the players that they may name.
#[derive(Debug, Default)]
pub struct ContestResults {
    /// The attempts of each slot, earliest first.
    pub plays: BTreeMap<String, Vec<AttemptResult>>,
    /// The class's roster and everyone else who takes part, by id.
    pub players: BTreeMap<String, Player>,
}

impl ContestResults {
    /// Returns one slot's attempts, earliest first.
    pub fn of(&self, slot: &str) -> &[AttemptResult] {
        self.plays.get(slot).map_or(&[], Vec::as_slice)
    }
}

/// What else is known about a contest's finished attempts, each by its match's id.
pub type AttemptNotes = BTreeMap<String, AttemptNote>;

/// What else is known about a finished attempt.
#[derive(Debug)]
pub struct AttemptNote {
    /// Whether the instructor let the attempt begin after the contest had closed.
    pub late: bool,
    /// When the attempt was stored. After a crash, that is later than its end.
    pub stored_at: u64,
    /// The name that each person played under, by their id.
    pub played_as: BTreeMap<String, String>,
}

pub(super) fn find(db: &Connection, id: &str) -> Result<Option<Contest>> {
    let sql = "SELECT contest FROM contests WHERE id = ?1";
    Ok(rows(db, sql, [id], |row| from_json(&row.get::<_, String>(0)?))?.pop())
}

pub(super) fn load(db: &Connection) -> Result<Vec<Contest>> {
    rows(db, "SELECT contest FROM contests ORDER BY rowid", [], |row| {
        from_json(&row.get::<_, String>(0)?)
    })
}

pub(super) fn add(db: &Connection, contest: &Contest, files: &[(String, Vec<u8>)]) -> Result<()> {
    let text = serde_json::json!(contest).to_string();
    run(db, "INSERT INTO contests (id, contest) VALUES (?1, ?2)", [&contest.id, &text])?;
    for (path, bytes) in files {
        let hash = Sha256::digest(bytes).to_vec();
        run(db, "INSERT OR IGNORE INTO contents VALUES (?1, ?2)", [&hash, bytes])?;
        run(db, "INSERT INTO contest_files VALUES (?1, ?2, ?3)", params![contest.id, path, hash])?;
    }
    Ok(())
}

pub(super) fn replace(db: &Connection, contest: &Contest, at: u64) -> Result<()> {
    let text = serde_json::json!(contest).to_string();
    let sql = "UPDATE contests SET contest = ?2, saved_at = ?3 WHERE id = ?1";
    run(db, sql, params![contest.id, text, at]).map(drop)
}

/// Ends each contest that is played on or against one of these versions, and deletes the contest's
/// copies of it. Each version's id comes with whether it is a fighter.
pub(super) fn erase_uploads(db: &Connection, uploads: &[(String, bool)], at: u64) -> Result<()> {
    for mut contest in load(db)? {
        let used = MatchTag::parse(contest.tag.as_deref()).uploads;
        let erased = uploads.iter().filter(|(version, _)| used.contains(version));
        let are_fighters: Vec<_> = erased.map(|&(_, is_fighter)| is_fighter).collect();
        if are_fighters.is_empty() {
            continue;
        }
        if are_fighters.contains(&false) {
            (contest.pack, contest.entry) = (REMOVED_NAME.into(), None);
        }
        for seat in &mut contest.setup.seats {
            if let Controller::Fighter { name, source } = seat {
                (*name, *source) = (REMOVED_NAME.into(), String::new());
            }
        }
        contest.ended_at.get_or_insert(at);
        contest.excused.clear();
        replace(db, &contest, at)?;
        run(db, "DELETE FROM contest_files WHERE contest = ?1", [&contest.id])?;
    }
    Ok(())
}

/// Records a match as an attempt at its contest, if it has one and its player has not been erased.
pub(super) fn record_attempt(
    db: &Connection,
    finished: &FinishedMatch,
    tag: &MatchTag,
) -> Result<()> {
    let FinishedMatch { facts, lockstep, ticks, started_at, finished_at, seats, .. } = finished;
    let attempt = tag.contest.as_ref().filter(|_| !lockstep);
    let Some(AttemptId { id, slot, turn, .. }) = attempt else { return Ok(()) };
    let scores = seats.iter().map(|seat| SeatScore {
        score: seat.score,
        outcome: seat.outcome,
        showed_up: seat.showed_up,
        used_json: seat.used_json,
    });
    let scores = serde_json::json!(scores.collect::<Vec<_>>()).to_string();
    let sql = "INSERT OR IGNORE INTO plays SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?9 FROM contests
               WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM erasures WHERE player = ?2 AND at >= ?8)";
    let late = tag.late == Some(LateEntry::Granted);
    run(db, sql, params![id, slot, turn, facts.id, ticks, finished_at, scores, started_at, late])
        .map(drop)
}
