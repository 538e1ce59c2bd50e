//! The one function that changes the database.

use rusqlite::{Connection, OptionalExtension, Params, Result, params};
use sha2::{Digest, Sha256};

use super::{
    Change, DEFAULT_CLASS, Record, Student, Upload,
    contests::{self, AttemptId},
    coursework,
    erase::{erase, is_erased, was_erased_since},
    ledger, matches,
};

/// What remains to be done once a transaction has been committed.
#[derive(Default)]
pub(super) struct Effects {
    pub snapshot_changed: bool,
    pub erased: bool,
    pub results_changed: bool,
    pub attempts_changed: bool,
    pub coursework_changed: bool,
}

/// Applies a record, unless its id has been seen. It reads no clock and draws no random number.
pub(super) fn apply(db: &Connection, record: &Record, effects: &mut Effects) -> Result<()> {
    let at = record.at;
    if !record.is_note()
        && run(db, "INSERT OR IGNORE INTO records VALUES (?1, ?2)", params![record.id, at])? == 0
    {
        return Ok(());
    }
    effects.snapshot_changed |=
        !matches!(record.change, Change::Match(_) | Change::Save { .. } | Change::Seen { .. });
    effects.results_changed |=
        !matches!(record.change, Change::Save { .. } | Change::Seen { .. } | Change::Contest(_));
    effects.attempts_changed |= match &record.change {
        Change::Match(finished) => AttemptId::of(finished.facts.tag.as_deref()).is_some(),
        Change::Save { .. } | Change::Seen { .. } | Change::Contest(_) => false,
        _ => true,
    };
    effects.erased |= matches!(record.change, Change::Erase { .. });
    effects.coursework_changed |=
        matches!(record.change, Change::Erase { .. } | Change::RemoveContest { .. });
    if !record.is_automatic() {
        ledger::record(db, &record.change, at)?;
    }
    match &record.change {
        Change::Match(finished) => matches::record(db, finished)?,
        // These may have been on their way when their player was erased.
        Change::Save { player, .. } | Change::Upload(Upload { owner: Some(player), .. })
            if is_erased(db, player)? => {}
        Change::Seen { player, .. } if was_erased_since(db, player, at)? => {}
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
        Change::Seen { player, name } => {
            let is_renamed = record_visit(db, player, name, at)?;
            effects.results_changed |= is_renamed;
            effects.attempts_changed |= is_renamed;
        }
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
            // Earlier versions stay approved, until the whole pack is withdrawn.
            let sql = "UPDATE versions SET approved = coalesce(number = ?2 OR (approved AND number < ?2), 0)
                       WHERE pack = ?1";
            run(db, sql, params![pack, number])?;
        }
        Change::AddContest { contest, files } => contests::add(db, contest, files)?,
        Change::Contest(contest) => contests::replace(db, contest, at)?,
        Change::RemoveContest { id } => {
            run(db, "DELETE FROM contests WHERE id = ?1", [id])?;
            coursework::remove_contest(db, id)?;
            remove_unused_contents(db)?;
        }
        Change::RemovePack { pack } => {
            let sql =
                "INSERT OR IGNORE INTO removed_versions SELECT versions.id, owner, name, fighter
                       FROM versions JOIN packs ON packs.id = pack WHERE pack = ?1";
            run(db, sql, [pack])?;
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

pub(super) fn query_text(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Option<String>> {
    db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()
}

pub(super) fn current_class(db: &Connection) -> Result<String> {
    let class = query_text(db, "SELECT value ->> '$' FROM settings WHERE name = 'class'", [])?;
    Ok(class.unwrap_or_else(|| DEFAULT_CLASS.into()))
}

/// A guest belongs to the class that was current when they were last seen. Returns true if the
/// guest has taken another name.
fn record_visit(db: &Connection, player: &str, name: &str, at: u64) -> Result<bool> {
    let own_name = || query_text(db, "SELECT name FROM players WHERE id = ?1", [player]);
    let name_before = own_name()?;
    let sql = "INSERT INTO players (id, class, name) VALUES (?1, ?2, ?3)
               ON CONFLICT (id) DO UPDATE SET class = ?2, name = iif(alias IS ?3, name, ?3)
               WHERE code IS NULL";
    run(db, sql, [player, &current_class(db)?, name])?;
    run(db, "UPDATE players SET seen_at = ?2 WHERE id = ?1", params![player, at])?;
    Ok(name_before.is_some() && name_before != own_name()?)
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

pub(super) fn remove_unused_contents(db: &Connection) -> Result<()> {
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
    let sql = "INSERT INTO versions SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4, ?5, 0
               FROM versions WHERE pack = ?2";
    run(db, sql, params![version, pack, entry, new_bytes, at])?;
    for ((path, _), hash) in files.iter().zip(hashes) {
        run(db, "INSERT INTO files VALUES (?1, ?2, ?3)", params![version, path, hash])?;
    }
    let sql = "UPDATE packs SET public_name = name,
               approved = (SELECT number FROM versions WHERE id = ?2) WHERE id = ?1 AND owner IS NULL";
    run(db, sql, [pack, version]).map(drop)
}
