//! The one function that changes the database.

use labcade_match::{FinishedMatch, MatchFacts, Standing};
use rusqlite::{Connection, OptionalExtension, Params, Result, params};
use sha2::{Digest, Sha256};

use super::{Change, DEFAULT_CLASS, Record, Student, Upload, contests};

/// What remains to be done once a transaction has been committed.
#[derive(Default)]
pub(super) struct Effects {
    pub snapshot_changed: bool,
    pub erased: bool,
    pub results_changed: bool,
}

/// Applies a record, unless its id has been seen. It reads no clock and draws no random number.
pub(super) fn apply(db: &Connection, record: &Record, effects: &mut Effects) -> Result<()> {
    let at = record.at;
    if run(db, "INSERT OR IGNORE INTO records VALUES (?1, ?2)", params![record.id, at])? == 0 {
        return Ok(());
    }
    effects.snapshot_changed |=
        !matches!(record.change, Change::Match(_) | Change::Save { .. } | Change::Seen { .. });
    effects.results_changed |= !matches!(record.change, Change::Save { .. } | Change::Seen { .. });
    effects.erased |= matches!(record.change, Change::Erase { .. });
    match &record.change {
        Change::Match(finished) => {
            record_match(db, finished)?;
            contests::record_attempt(db, finished)?;
        }
        Change::Save { player, game, pack, save } => {
            let sql = "INSERT OR REPLACE INTO saves VALUES (?1, ?2, ?3, ?4, ?5)";
            run(db, sql, [player, game, pack, &save.name, &save.data])?;
        }
        Change::Settings(settings) => {
            for (name, value) in settings {
                run(db, "INSERT OR REPLACE INTO settings VALUES (?1, ?2)", [name, value])?;
            }
        }
        Change::Class { id, name } => {
            let sql = "INSERT INTO classes (id, name, created_at) VALUES (?1, ?2, ?3)
                       ON CONFLICT (id) DO UPDATE SET name = ?2";
            run(db, sql, params![id, name, at])?;
        }
        Change::Archive { class, archived } => {
            run(db, "UPDATE classes SET archived = ?2 WHERE id = ?1", params![class, archived])?;
        }
        Change::Roster { class, students } => enrol(db, class, students)?,
        Change::Seen { player, name } => record_visit(db, player, name, at)?,
        Change::Rename { player, alias } => {
            run(db, "UPDATE players SET alias = ?2 WHERE id = ?1", params![player, alias])?;
        }
        Change::Bar { player, barred } => {
            run(db, "UPDATE players SET barred = ?2 WHERE id = ?1", params![player, barred])?;
        }
        Change::Erase { player } => erase(db, player, at)?,
        Change::Upload(upload) => add_version(db, upload, at)?,
        Change::Approve { pack, offer } => {
            let (number, name) = offer.clone().unzip();
            let sql = "UPDATE packs SET approved = ?2, public_name = ?3 WHERE id = ?1";
            run(db, sql, params![pack, number, name])?;
        }
        Change::AddContest { contest, files } => contests::add(db, contest, files)?,
        Change::Contest(contest) => contests::replace(db, contest)?,
        Change::RemoveContest { id } => {
            run(db, "DELETE FROM contests WHERE id = ?1", [id])?;
            remove_unused_contents(db)?;
        }
        Change::RemovePack { pack } => {
            run(db, "DELETE FROM packs WHERE id = ?1", [pack])?;
            remove_unused_contents(db)?;
        }
    }
    Ok(())
}

/// Executes a statement, and returns how many rows it changed.
pub(super) fn run(db: &Connection, sql: &str, params: impl Params) -> Result<usize> {
    db.prepare_cached(sql)?.execute(params)
}

fn query_text(db: &Connection, sql: &str, params: impl Params) -> Result<Option<String>> {
    db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()
}

fn current_class(db: &Connection) -> Result<String> {
    let class = query_text(db, "SELECT value ->> '$' FROM settings WHERE name = 'class'", [])?;
    Ok(class.unwrap_or_else(|| DEFAULT_CLASS.into()))
}

/// A guest belongs to the class that was current when they were last seen.
fn record_visit(db: &Connection, player: &str, name: &str, at: u64) -> Result<()> {
    let sql = "INSERT INTO players (id, class, name) VALUES (?1, ?2, ?3)
               ON CONFLICT (id) DO UPDATE SET class = ?2, name = iif(alias IS ?3, name, ?3)
               WHERE code IS NULL";
    run(db, sql, [player, &current_class(db)?, name])?;
    run(db, "UPDATE players SET seen_at = ?2 WHERE id = ?1", params![player, at]).map(drop)
}

fn record_match(db: &Connection, finished: &FinishedMatch) -> Result<()> {
    let FinishedMatch { lockstep, ticks, started_at: start, finished_at: end, seats, .. } =
        finished;
    let MatchFacts { id, game, pack, tag, .. } = &finished.facts;
    let options = serde_json::json!(finished.options).to_string();
    let (seed, lineup) = (finished.seed.to_string(), lineup(seats));
    let sql = "INSERT INTO matches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)";
    run(db, sql, params![id, game, pack, tag, options, lineup, lockstep, seed, ticks, start, end])?;
    // A bot's result goes to the class of the person before it.
    let mut class = current_class(db)?;
    for (number, seat) in seats.iter().enumerate() {
        let Standing { player_id, name, score, outcome, showed_up, used_json } = seat;
        if let Some(player) = player_id {
            let sql = "SELECT player FROM erasures WHERE player = ?1 AND at >= ?2";
            if query_text(db, sql, params![player, start])?.is_some() {
                continue;
            }
            if *showed_up {
                record_visit(db, player, name, *end)?;
            }
            class = query_text(db, "SELECT class FROM players WHERE id = ?1", [player])?
                .unwrap_or(class);
        }
        let outcome = serde_json::json!(outcome);
        let outcome = outcome.as_str();
        run(
            db,
            "INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![id, number, class, player_id, name, score, outcome, showed_up, used_json],
        )?;
    }
    Ok(())
}

/// Describes a match's seats and bots, so that leaderboards compare like with like.
fn lineup(seats: &[Standing]) -> String {
    let count = (seats.len() > 1).then(|| format!("{} seats", seats.len()));
    let bots = seats.iter().filter(|seat| seat.player_id.is_none()).map(|seat| seat.name.clone());
    count.into_iter().chain(bots).collect::<Vec<_>>().join(", ")
}

fn enrol(db: &Connection, class: &str, students: &[Student]) -> Result<()> {
    run(db, "UPDATE players SET position = NULL WHERE class = ?1", [class])?;
    let sql = "INSERT INTO players (id, class, name, student_id, code, position)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT (id) DO UPDATE SET name = ?3, student_id = ?4, code = ?5, position = ?6";
    for (position, Student { id, name, student_id, code }) in students.iter().enumerate() {
        run(db, sql, params![id, class, name, student_id, code, position])?;
    }
    Ok(())
}

fn erase(db: &Connection, player: &str, at: u64) -> Result<()> {
    contests::erase_uploads(db, player, at)?;
    for sql in [
        "DELETE FROM matches WHERE id IN (SELECT match FROM results WHERE player = ?1)
         AND NOT EXISTS (SELECT 1 FROM results WHERE match = id AND player != ?1)",
        "DELETE FROM results WHERE player = ?1",
        "DELETE FROM plays WHERE slot = ?1",
        "DELETE FROM saves WHERE player = ?1",
        "DELETE FROM packs WHERE owner = ?1",
        "DELETE FROM players WHERE id = ?1",
    ] {
        run(db, sql, [player])?;
    }
    run(db, "INSERT OR REPLACE INTO erasures VALUES (?1, ?2)", params![player, at])?;
    remove_unused_contents(db)
}

fn remove_unused_contents(db: &Connection) -> Result<()> {
    let sql = "DELETE FROM contents
               WHERE hash NOT IN (SELECT hash FROM files UNION SELECT hash FROM contest_files)";
    run(db, sql, []).map(drop)
}

fn add_version(db: &Connection, upload: &Upload, at: u64) -> Result<()> {
    let Upload { pack, version, class, owner, game, name, fighter, entry, files } = upload;
    let sql = "INSERT OR IGNORE INTO packs VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL, NULL)";
    run(db, sql, params![pack, class, owner, game, name, fighter])?;
    let mut new_bytes = 0;
    let mut hashes = Vec::new();
    for (_, bytes) in files {
        let hash = Sha256::digest(bytes).to_vec();
        let sql = "INSERT OR IGNORE INTO contents VALUES (?1, ?2)";
        new_bytes += bytes.len() * run(db, sql, [&hash, bytes])?;
        hashes.push(hash);
    }
    let sql = "INSERT INTO versions SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4, ?5
               FROM versions WHERE pack = ?2";
    run(db, sql, params![version, pack, entry, new_bytes, at])?;
    for ((path, _), hash) in files.iter().zip(hashes) {
        run(db, "INSERT INTO files VALUES (?1, ?2, ?3)", params![version, path, hash])?;
    }
    let sql = "UPDATE packs SET public_name = name,
               approved = (SELECT number FROM versions WHERE id = ?2) WHERE id = ?1 AND owner IS NULL";
    run(db, sql, [pack, version]).map(drop)
}
