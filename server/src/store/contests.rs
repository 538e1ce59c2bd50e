//! Assignments, heats and tournaments as they are stored. Times are seconds since 1970.

use std::collections::{BTreeMap, BTreeSet};

use labcade_games::{
    pack::Source,
    play::{Controller, Setup},
};
use labcade_shared::{Tick, message::Outcome};
use rusqlite::{Connection, Result, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Player, Store, StoreError, apply::run, from_json, rows};
use crate::authority::FinishedMatch;

/// What stands for a person who was erased, or a pack or fighter that was deleted.
pub const GONE: &str = "(removed)";

/// All that the instructor has decided about a contest. Standings follow from it and its [`Play`]s.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contest {
    /// Short enough to type.
    pub id: String,
    /// Its class's id.
    pub class: String,
    /// Its name for people.
    pub title: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The pack's one level file, if it is one.
    pub entry: Option<String>,
    /// The tag that an ordinary match on this pack would have.
    pub tag: Option<String>,
    /// Its seed, options and seats. A tournament fills the seats and varies the seed for each bout.
    pub setup: Setup,
    /// The most seconds that a match is played for.
    pub time_limit: Option<u32>,
    /// What kind of contest it is.
    pub rules: Rules,
    /// When it was made.
    pub created_at: u64,
    /// When it was started.
    pub started_at: Option<u64>,
    /// When it was ended, or its last bout decided.
    pub ended_at: Option<u64>,
    /// Each player's extra attempts or reruns.
    pub grants: BTreeMap<String, u32>,
    /// The players who may play although it has closed.
    pub excused: BTreeSet<String>,
}

/// What is particular to a kind of contest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum Rules {
    /// So many attempts each before a deadline, hidden from other students until released.
    Assignment { attempts: u32, deadline: Option<u64>, released: bool },
    /// One match each from one countdown; with `late_entry`, also from a later one.
    Heat { late_entry: bool },
    /// Bouts between two entrants.
    Tournament(Tournament),
}

/// A tournament's draw, and what has been decided without play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tournament {
    /// Who meets whom.
    pub format: Format,
    /// Best seed first.
    pub entrants: Vec<Entrant>,
    /// Whether bouts between automata are played flat out, and not in rooms.
    pub fast: bool,
    /// How many seconds a bout waits for a person.
    pub wait: u32,
    /// The places in `entrants` of those who give up every bout that is left.
    pub withdrawn: BTreeSet<usize>,
    /// By bout, the corner that was awarded it, or none if both gave it up.
    pub walkovers: BTreeMap<usize, Option<usize>>,
}

/// Who meets whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// What a match counts for. It is the field `contest` of the match's tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ticket {
    /// The contest's id.
    pub id: String,
    /// A player's id, or in a tournament a bout's number.
    pub slot: String,
    /// Which attempt, rerun or replay it is, from 0.
    pub turn: u32,
    /// Whether the contest is an assignment, whose matches stay hidden even if it is deleted.
    pub graded: bool,
}

impl Ticket {
    /// The ticket in a match's tag.
    pub fn of(tag: Option<&str>) -> Option<Self> {
        #[derive(Deserialize)]
        struct Tagged {
            contest: Option<Ticket>,
        }
        serde_json::from_str::<Tagged>(tag?).ok()?.contest
    }
}

/// A finished match that counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Play {
    /// From its [`Ticket`].
    pub turn: u32,
    /// The match's id.
    pub id: String,
    /// Its length.
    pub ticks: Tick,
    /// When it ended.
    pub finished_at: u64,
    /// Each seat, in order.
    pub seats: Vec<Mark>,
}

/// How a seat did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are a standing's")]
pub struct Mark {
    pub score: i64,
    pub outcome: Outcome,
    pub showed_up: bool,
    pub used_json: bool,
}

/// What a contest has come to so far.
#[derive(Debug, Default)]
pub struct Ledger {
    /// By slot, earliest turn first.
    pub plays: BTreeMap<String, Vec<Play>>,
    /// Its class's roster and everyone else who has a part in it, by id.
    pub players: BTreeMap<String, Player>,
}

impl Ledger {
    /// One slot's plays, earliest turn first.
    pub fn of(&self, slot: &str) -> &[Play] {
        self.plays.get(slot).map_or(&[], Vec::as_slice)
    }
}

impl Store {
    /// A contest's plays, with the players of its roster, of those plays, and with these ids.
    pub fn ledger(&self, contest: &Contest, others: &[&str]) -> Result<Ledger, StoreError> {
        let (id, class) = (contest.id.clone(), contest.class.clone());
        let others = serde_json::json!(others).to_string();
        self.read(move |db| {
            let mut ledger = Ledger::default();
            let sql = "SELECT slot, turn, match, ticks, finished_at, seats FROM plays
                       WHERE contest = ?1 ORDER BY slot, turn";
            rows(db, sql, [&id], |row| {
                let (slot, turn, id, ticks, finished_at, seats): (_, _, _, _, _, String) =
                    row.try_into()?;
                let play = Play { turn, id, ticks, finished_at, seats: from_json(&seats)? };
                ledger.plays.entry(slot).or_default().push(play);
                Ok(())
            })?;
            let sql = format!(
                "{} WHERE (class = ?2 AND position NOT NULL) OR id IN (
                    SELECT slot FROM plays WHERE contest = ?1 UNION SELECT value FROM json_each(?3))",
                Player::SELECT
            );
            let players = rows(db, &sql, [&id, &class, &others], Player::from_row)?;
            ledger.players = players.into_iter().map(|it| (it.id.clone(), it)).collect();
            Ok(ledger)
        })
    }

    /// A contest's copy of its pack.
    pub fn contest_files(&self, contest: &Contest) -> Result<Source, StoreError> {
        let id = contest.id.clone();
        let sql = "SELECT path, bytes FROM contest_files JOIN contents USING (hash)
                   WHERE contest = ?1";
        let files =
            self.read(|db| rows(db, sql, [id], |row| <(String, Vec<u8>)>::try_from(row)))?;
        let mut source = Source::folder(files);
        source.entry.clone_from(&contest.entry);
        Ok(source)
    }
}

pub(super) fn load(db: &Connection) -> Result<Vec<Contest>> {
    rows(db, "SELECT contest FROM contests ORDER BY rowid", [], |row| {
        from_json(&row.get::<_, String>(0)?)
    })
}

pub(super) fn add(db: &Connection, contest: &Contest, files: &[(String, Vec<u8>)]) -> Result<()> {
    let text = serde_json::json!(contest).to_string();
    run(db, "INSERT INTO contests VALUES (?1, ?2)", [&contest.id, &text])?;
    for (path, bytes) in files {
        let hash = Sha256::digest(bytes).to_vec();
        run(db, "INSERT OR IGNORE INTO contents VALUES (?1, ?2)", [&hash, bytes])?;
        run(db, "INSERT INTO contest_files VALUES (?1, ?2, ?3)", params![contest.id, path, hash])?;
    }
    Ok(())
}

pub(super) fn replace(db: &Connection, contest: &Contest) -> Result<()> {
    let text = serde_json::json!(contest).to_string();
    run(db, "UPDATE contests SET contest = ?2 WHERE id = ?1", [&contest.id, &text]).map(drop)
}

/// Ends each contest that is played on or against a player's upload, and drops its copies.
pub(super) fn erase_uploads(db: &Connection, player: &str, at: u64) -> Result<()> {
    let sql = "SELECT packs.fighter FROM versions JOIN packs ON packs.id = versions.pack
               WHERE owner = ?1 AND versions.id IN (SELECT value FROM json_each(?2, '$.uploads'))";
    for mut contest in load(db)? {
        let are_fighters =
            rows(db, sql, params![player, contest.tag], |row| row.get::<_, bool>(0))?;
        if are_fighters.is_empty() {
            continue;
        }
        if are_fighters.contains(&false) {
            (contest.pack, contest.entry) = (GONE.into(), None);
        }
        for seat in &mut contest.setup.seats {
            if let Controller::Fighter { name, source } = seat {
                (*name, *source) = (GONE.into(), String::new());
            }
        }
        contest.ended_at.get_or_insert(at);
        contest.excused.clear();
        replace(db, &contest)?;
        run(db, "DELETE FROM contest_files WHERE contest = ?1", [&contest.id])?;
    }
    Ok(())
}

/// Counts a match for its contest, if it has one and its player has not been erased.
pub(super) fn count(db: &Connection, finished: &FinishedMatch) -> Result<()> {
    let FinishedMatch { facts, lockstep, ticks, started_at, finished_at, seats, .. } = finished;
    let ticket = Ticket::of(facts.tag.as_deref()).filter(|_| !lockstep);
    let Some(Ticket { id, slot, turn, .. }) = ticket else { return Ok(()) };
    let marks = seats.iter().map(|seat| Mark {
        score: seat.score,
        outcome: seat.outcome,
        showed_up: seat.showed_up,
        used_json: seat.used_json,
    });
    let marks = serde_json::json!(marks.collect::<Vec<_>>()).to_string();
    let sql = "INSERT OR IGNORE INTO plays SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM contests
               WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM erasures WHERE player = ?2 AND at >= ?8)";
    run(db, sql, params![id, slot, turn, facts.id, ticks, finished_at, marks, started_at]).map(drop)
}
