//! The questions that the store answers.

use labcade_games::{pack::Source, play::Save};
use rusqlite::{Connection, Params, Row, types::Type};
use serde::de::DeserializeOwned;

use super::{Player, Store, StoreError};

/// Every row of a query.
pub fn rows<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    each: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, each)?.collect()
}

/// Reads a column that holds JSON.
pub fn from_json<T: DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    serde_json::from_str(text)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

impl Store {
    /// All that a player has saved in a pack, oldest first.
    pub fn saves(&self, player: &str, game: &str, pack: &str) -> Result<Vec<Save>, StoreError> {
        let key = [player, game, pack].map(String::from);
        let sql = "SELECT name, data FROM saves WHERE player = ?1 AND game = ?2 AND pack = ?3
                   ORDER BY rowid";
        self.read(|db| rows(db, sql, key, |row| Ok(Save { name: row.get(0)?, data: row.get(1)? })))
    }

    /// A student, or a guest who has left a trace.
    pub fn player(&self, id: &str) -> Result<Option<Player>, StoreError> {
        let (sql, id) = (format!("{} WHERE id = ?1", Player::SELECT), id.to_owned());
        self.read(move |db| Ok(rows(db, &sql, [id], Player::from_row)?.pop()))
    }

    /// A class's students in the roster's order, then its guests.
    pub fn players_of(&self, class: &str) -> Result<Vec<Player>, StoreError> {
        let sql = format!("{} WHERE class = ?1 ORDER BY position NULLS LAST", Player::SELECT);
        let class = class.to_owned();
        self.read(move |db| rows(db, &sql, [class], Player::from_row))
    }

    /// The same, but of the guests who are not barred only those who came last.
    pub fn latest_players_of(&self, class: &str, guests: u32) -> Result<Vec<Player>, StoreError> {
        let sql = format!(
            "{} WHERE class = ?1 AND (code NOT NULL OR position NOT NULL OR barred OR rowid IN (
                 SELECT rowid FROM players WHERE class = ?1 AND code IS NULL
                 ORDER BY seen_at DESC, rowid DESC LIMIT ?2))
             ORDER BY position NULLS LAST, rowid",
            Player::SELECT
        );
        let class = class.to_owned();
        self.read(move |db| rows(db, &sql, (class, guests), Player::from_row))
    }

    /// The files of an uploaded version.
    pub fn files(&self, version: &str) -> Result<Source, StoreError> {
        let version = version.to_owned();
        self.read(move |db| {
            let sql = "SELECT path, bytes FROM files JOIN contents USING (hash) WHERE version = ?1";
            let files = rows(db, sql, [&version], |row| <(String, Vec<u8>)>::try_from(row))?;
            let mut source = Source::folder(files);
            let sql = "SELECT entry FROM versions WHERE id = ?1";
            source.entry = db.query_row(sql, [&version], |row| row.get(0))?;
            Ok(source)
        })
    }
}
