//! The queries that read the database.

use std::collections::{BTreeMap, HashMap};

use labcade_game_api::{pack::PackFiles, play::Save};

use rusqlite::{Connection, Params, Row, types::Type};
use serde::de::DeserializeOwned;

use super::{
    DEFAULT_CLASS, Player, Store, StoreError,
    contests::{AttemptNote, AttemptNotes, AttemptResult, Contest, ContestResults},
};

/// Runs a query, and converts every row with `each`.
pub fn rows<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    each: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, each)?.collect()
}

/// Parses a column that holds JSON.
pub fn from_json<T: DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    serde_json::from_str(text)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

impl Store {
    /// Returns true if the record with this id is in the database.
    pub fn has_applied(&self, id: &str) -> Result<bool, StoreError> {
        let id = id.to_owned();
        self.read(|db| db.prepare_cached("SELECT 1 FROM records WHERE id = ?1")?.exists([id]))
    }

    /// Returns true if the database holds nothing but settings.
    pub fn is_blank(&self) -> Result<bool, StoreError> {
        let sql =
            "SELECT 1 FROM players UNION ALL SELECT 1 FROM matches UNION ALL SELECT 1 FROM packs
                   UNION ALL SELECT 1 FROM contests UNION ALL SELECT 1 FROM saves
                   UNION ALL SELECT 1 FROM hand_ins UNION ALL SELECT 1 FROM staff
                   UNION ALL SELECT 1 FROM drafts
                   UNION ALL SELECT 1 FROM classes WHERE id != ?1";
        self.read(|db| Ok(!db.prepare(sql)?.exists([DEFAULT_CLASS])?))
    }

    /// Returns a player's saves in a pack, oldest first, including any that were only noted.
    pub fn saves(&self, player: &str, game: &str, pack: &str) -> Result<Vec<Save>, StoreError> {
        self.flush();
        self.confirmed_saves(player, game, pack)
    }

    /// Returns a player's saves in a pack, oldest first, without waiting for any write.
    pub fn confirmed_saves(
        &self,
        player: &str,
        game: &str,
        pack: &str,
    ) -> Result<Vec<Save>, StoreError> {
        let key = [player, game, pack].map(String::from);
        let sql = "SELECT name, data FROM saves WHERE player = ?1 AND game = ?2 AND pack = ?3
                   ORDER BY rowid";
        self.query(|db| rows(db, sql, key, |row| Ok(Save { name: row.get(0)?, data: row.get(1)? })))
    }

    /// Finds a student, or a guest who has signed in or played.
    pub fn player(&self, id: &str) -> Result<Option<Player>, StoreError> {
        let (sql, id) = (format!("{} WHERE id = ?1", Player::SELECT), id.to_owned());
        self.read(move |db| Ok(rows(db, &sql, [id], Player::from_row)?.pop()))
    }

    /// Finds several players at once, by their ids. A visit that was just noted may not show yet.
    pub fn players<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> Result<HashMap<String, Player>, StoreError> {
        let ids: Vec<_> = ids.into_iter().collect();
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let ids = serde_json::json!(ids).to_string();
        let sql = format!("{} WHERE id IN (SELECT value FROM json_each(?1))", Player::SELECT);
        let players = self.query(move |db| rows(db, &sql, [ids], Player::from_row))?;
        Ok(players.into_iter().map(|player| (player.id.clone(), player)).collect())
    }

    /// Returns everyone who is in a class or has a result or an upload there, each with the names
    /// that they have played under. The students come first, and then the guests who were seen last.
    pub fn players_ever_in(&self, class: &str) -> Result<Vec<(Player, Vec<String>)>, StoreError> {
        let sql = format!(
            "SELECT *, (SELECT json_group_array(DISTINCT name) FROM results WHERE player = found.id)
             FROM ({} WHERE class = ?1 OR id IN (SELECT player FROM results WHERE class = ?1
                                                 UNION SELECT owner FROM packs WHERE class = ?1)) AS found
             ORDER BY code IS NULL, position NULLS LAST, seen_at DESC",
            Player::SELECT
        );
        let class = class.to_owned();
        self.flush();
        self.query(move |db| {
            rows(db, &sql, [class], |row| {
                Ok((Player::from_row(row)?, from_json(&row.get::<_, String>(9)?)?))
            })
        })
    }

    /// Returns a class's students in the roster's order, then its guests.
    pub fn players_of(&self, class: &str) -> Result<Vec<Player>, StoreError> {
        let sql = format!("{} WHERE class = ?1 ORDER BY position NULLS LAST", Player::SELECT);
        let class = class.to_owned();
        self.read(move |db| rows(db, &sql, [class], Player::from_row))
    }

    /// Returns a class's students, its barred guests, and the `guests` guests who were seen last.
    pub fn latest_players_of(&self, class: &str, guests: u32) -> Result<Vec<Player>, StoreError> {
        let sql = format!(
            "{} WHERE rowid IN (
                 SELECT rowid FROM players INDEXED BY players_in_memory
                 WHERE class = ?1 AND (code NOT NULL OR alias NOT NULL OR barred)
                     AND (code NOT NULL OR barred)
                 UNION ALL SELECT * FROM (
                     SELECT rowid FROM players INDEXED BY guests_by_visit
                     WHERE class = ?1 AND code IS NULL
                     ORDER BY seen_at DESC, rowid DESC LIMIT ?2))
             ORDER BY position NULLS LAST, rowid",
            Player::SELECT
        );
        let class = class.to_owned();
        self.read(move |db| rows(db, &sql, (class, guests), Player::from_row))
    }

    /// Returns the files of an uploaded version.
    pub fn files(&self, version: &str) -> Result<PackFiles, StoreError> {
        let version = version.to_owned();
        self.query(move |db| {
            let sql = "SELECT path, bytes FROM files JOIN contents USING (hash) WHERE version = ?1";
            let files = rows(db, sql, [&version], |row| <(String, Vec<u8>)>::try_from(row))?;
            let mut source = PackFiles::folder(files);
            let sql = "SELECT entry FROM versions WHERE id = ?1";
            source.entry = db.query_row(sql, [&version], |row| row.get(0))?;
            Ok(source)
        })
    }

    /// Returns a contest's own copy of its pack.
    pub fn contest_files(&self, contest: &Contest) -> Result<PackFiles, StoreError> {
        let id = contest.id.clone();
        let sql = "SELECT path, bytes FROM contest_files JOIN contents USING (hash)
                   WHERE contest = ?1";
        let files =
            self.query(|db| rows(db, sql, [id], |row| <(String, Vec<u8>)>::try_from(row)))?;
        let mut source = PackFiles::folder(files);
        source.entry.clone_from(&contest.entry);
        Ok(source)
    }

    /// Returns a contest's finished attempts. The players that come with them are the class's
    /// roster, whoever made an attempt, and those whose ids are in `others`.
    pub fn contest_results(
        &self,
        contest: &Contest,
        others: &[&str],
    ) -> Result<ContestResults, StoreError> {
        let (id, class) = (contest.id.clone(), contest.class.clone());
        let others = serde_json::json!(others).to_string();
        self.read(move |db| {
            let mut results = ContestResults::default();
            let sql = "SELECT slot, turn, match, ticks, finished_at, seats FROM plays
                       WHERE contest = ?1 ORDER BY slot, turn";
            rows(db, sql, [&id], |row| {
                let (slot, turn, id, ticks, finished_at, seats): (_, _, _, _, _, String) =
                    row.try_into()?;
                let seats = from_json(&seats)?;
                let attempt = AttemptResult { turn, id, ticks, finished_at, seats };
                results.plays.entry(slot).or_default().push(attempt);
                Ok(())
            })?;
            let sql = format!(
                "{} WHERE (class = ?2 AND position NOT NULL) OR id IN (
                    SELECT slot FROM plays WHERE contest = ?1 UNION SELECT value FROM json_each(?3))",
                Player::SELECT
            );
            let players = rows(db, &sql, [&id, &class, &others], Player::from_row)?;
            results.players = players.into_iter().map(|it| (it.id.clone(), it)).collect();
            Ok(results)
        })
    }

    /// Returns what [`Store::contest_results`] leaves out about a contest's attempts.
    pub fn attempt_notes(&self, contest: &Contest) -> Result<AttemptNotes, StoreError> {
        let sql = "SELECT match, late,
                       coalesce((SELECT at FROM records WHERE id = 'match:' || match), finished_at),
                       (SELECT json_group_object(player, name) FROM results
                    WHERE results.match = plays.match AND player NOT NULL)
                   FROM plays WHERE contest = ?1";
        let id = contest.id.clone();
        let notes = self.query(|db| {
            rows(db, sql, [id], |row| {
                let (id, late, stored_at, names): (_, _, _, String) = row.try_into()?;
                Ok((id, AttemptNote { late, stored_at, played_as: from_json(&names)? }))
            })
        })?;
        Ok(notes.into_iter().collect())
    }

    /// Counts the results that each of these players has in a class. A player with none is left out.
    pub fn match_counts(
        &self,
        class: &str,
        players: &[Player],
    ) -> Result<BTreeMap<String, u32>, StoreError> {
        let ids = Vec::from_iter(players.iter().map(|player| &player.id));
        let params = [class.to_owned(), serde_json::json!(ids).to_string()];
        let sql = "SELECT player, count FROM match_counts
                   WHERE class = ?1 AND player IN (SELECT value FROM json_each(?2))";
        let counts = self.query(|db| rows(db, sql, params, |row| row.try_into()))?;
        Ok(counts.into_iter().collect())
    }
}
