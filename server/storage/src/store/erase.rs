//! Removes every trace of a player from the database.

use rusqlite::{Connection, Result, params};

use super::{
    Store, StoreError,
    apply::{remove_unused_contents, run},
    boards,
    contests::{self, REMOVED_NAME},
    coursework, drafts, rows,
};

impl Store {
    /// Lists the ids of every version that a player has uploaded, even if it was deleted.
    pub fn versions_by(&self, player: &str) -> std::result::Result<Vec<String>, StoreError> {
        let player = player.to_owned();
        Ok(self.read(move |db| uploads_of(db, &player))?.into_iter().map(|(id, _)| id).collect())
    }
}

/// Lists the id of each of a player's versions, with whether it is a fighter.
fn uploads_of(db: &Connection, player: &str) -> Result<Vec<(String, bool)>> {
    let sql =
        "SELECT versions.id, fighter FROM versions JOIN packs ON packs.id = pack WHERE owner = ?1
        UNION ALL SELECT id, fighter FROM removed_versions WHERE owner = ?1
        UNION ALL SELECT id, 1 FROM submissions WHERE player = ?1";
    rows(db, sql, [player], |row| row.try_into())
}

pub(super) fn erase(db: &Connection, player: &str, at: u64) -> Result<()> {
    drafts::erase(db, player)?;
    coursework::erase(db, player)?;
    let uploads = uploads_of(db, player)?;
    contests::erase_uploads(db, &uploads, at)?;
    remove_names_of_uploads(db, player, &uploads)?;
    condemn_replays(db, player, &uploads)?;
    for sql in [
        "DELETE FROM matches WHERE id IN (SELECT match FROM results WHERE player = ?1)
         AND NOT EXISTS (SELECT 1 FROM results WHERE match = id AND player != ?1)",
        "DELETE FROM results WHERE player = ?1",
        "DELETE FROM match_counts WHERE player = ?1",
        "DELETE FROM best_scores WHERE player = ?1",
        "DELETE FROM plays WHERE slot = ?1",
        "DELETE FROM saves WHERE player = ?1",
        "DELETE FROM packs WHERE owner = ?1",
        "DELETE FROM removed_versions WHERE owner = ?1",
        "DELETE FROM submissions WHERE player = ?1",
        "DELETE FROM ledger WHERE player = ?1",
        "DELETE FROM players WHERE id = ?1",
    ] {
        run(db, sql, [player])?;
    }
    if !uploads.is_empty() {
        boards::rebuild(db)?;
    }
    run(db, "INSERT OR REPLACE INTO erasures VALUES (?1, ?2)", params![player, at])?;
    remove_unused_contents(db)
}

/// Returns true if a player was erased, and has not come back as a guest since.
pub(super) fn is_erased(db: &Connection, player: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM erasures WHERE player = ?1 AND ?1 NOT IN (SELECT id FROM players)";
    db.prepare_cached(sql)?.exists([player])
}

/// Returns true if a player was erased at this time or later.
pub(super) fn was_erased_since(db: &Connection, player: &str, time: u64) -> Result<bool> {
    let sql = "SELECT 1 FROM erasures WHERE player = ?1 AND at >= ?2";
    db.prepare_cached(sql)?.exists(params![player, time])
}

/// Other people keep their results, without the names that this player gave to packs and fighters.
fn remove_names_of_uploads(
    db: &Connection,
    player: &str,
    uploads: &[(String, bool)],
) -> Result<()> {
    let packs = uploads.iter().filter(|(_, is_fighter)| !is_fighter).map(|(version, _)| version);
    let sql = format!("UPDATE matches SET pack = ?2 WHERE {USES_UPLOAD}");
    run(db, &sql, [&json_list(packs), REMOVED_NAME])?;
    let sql = "SELECT match, name FROM results WHERE author = ?1";
    for (id, name) in rows(db, sql, [player], |row| <(String, String)>::try_from(row))? {
        let sql = "UPDATE matches
                   SET lineup = rtrim(replace(lineup || ',', ', ' || ?2 || ',', ', ' || ?3 || ','), ',')
                   WHERE id = ?1";
        run(db, sql, [&id, &name, REMOVED_NAME])?;
    }
    let sql = "UPDATE results SET name = ?2, author = NULL WHERE author = ?1";
    run(db, sql, [player, REMOVED_NAME]).map(drop)
}

/// Marks for deletion each replay that shows the player or holds one of their uploads.
fn condemn_replays(db: &Connection, player: &str, uploads: &[(String, bool)]) -> Result<()> {
    let sql = format!(
        "INSERT OR IGNORE INTO erased_replays
         SELECT id FROM replays WHERE instr(player_ids, json_quote(?2)) OR {USES_UPLOAD}"
    );
    run(db, &sql, [&json_list(uploads.iter().map(|(version, _)| version)), player])?;
    run(db, "DELETE FROM replays WHERE id IN (SELECT id FROM erased_replays)", []).map(drop)
}

/// The condition that a row's tag names one of the versions in the list `?1`.
const USES_UPLOAD: &str = "(instr(tag, '\"uploads\"') AND json_valid(tag) AND EXISTS (
    SELECT 1 FROM json_each(tag, '$.uploads') WHERE value IN (SELECT value FROM json_each(?1))))";

fn json_list<'a>(ids: impl Iterator<Item = &'a String>) -> String {
    serde_json::json!(ids.collect::<Vec<_>>()).to_string()
}
