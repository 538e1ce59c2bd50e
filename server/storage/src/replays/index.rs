//! The list of the replays that this machine has, with the space that each user takes.
//!
//! It is a database of its own, because the store is the same on every node and in every backup,
//! whereas the files are not. It holds no names, and is made again from the folder if it is lost.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params, types::FromSql};

use super::share::Share;
use crate::store::{private_file, rows};

const VERSION: u32 = 1;
/// Someone may be about to watch any of this many latest replays.
const FRESH_REPLAYS: i64 = 64;

pub struct Index {
    db: Connection,
    path: PathBuf,
}

/// What the index keeps of one replay.
pub struct Entry {
    pub id: String,
    /// This is empty if the match named no class, and `None` if nothing is known of the match.
    pub class: Option<String>,
    pub share: Share,
    pub players: Vec<String>,
    pub bytes: u64,
    /// The hash and size of each part that the replay refers to.
    pub parts: Vec<(String, u64)>,
    /// Only its author can multiply a pack, so its parts count against no one else.
    pub is_own_pack: bool,
}

/// Which replays a list covers.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// Every replay.
    All,
    /// The replays of the class with this id, and those of a player in any class.
    Class(&'a str, Option<&'a str>),
    /// The replays of the player with this id.
    Player(&'a str),
}

/// One of a user's latest replays.
pub struct Recent {
    /// The replay's id.
    pub id: String,
    /// A small number that is the same for all of one user's replays in a list.
    pub user: usize,
    /// Whether the match was a guest's first.
    pub is_new_guest: bool,
}

/// A replay's id, after a number that is higher for a later replay.
pub type Position = (i64, String);

impl Index {
    /// Opens the index. One that is damaged or of another version is replaced by an empty one.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let _ = private_file().append(true).open(path);
            Self::prepare(Connection::open(path)?, path)
        };
        open().or_else(|_| {
            delete_files(path);
            open()
        })
    }

    /// Makes an empty index that needs no disk.
    pub fn in_memory(path: &Path) -> Result<Self> {
        delete_files(path);
        Self::prepare(Connection::open_in_memory()?, path)
    }

    fn prepare(db: Connection, path: &Path) -> Result<Self> {
        // Commits are not synced, since the next start finds any replay that a power cut unlists.
        db.execute_batch(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -1024;
             PRAGMA wal_autocheckpoint = 200;",
        )?;
        db.set_prepared_statement_cache_capacity(48);
        match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => db.execute_batch(&format!("BEGIN; {} COMMIT;", include_str!("index.sql")))?,
            VERSION => {}
            _ => return Err(rusqlite::Error::InvalidQuery),
        }
        Ok(Self { db, path: path.into() })
    }

    /// Has the next start make a new index.
    pub fn condemn(&self) {
        delete_files(&self.path);
    }

    /// Returns true if there are fewer than `count` replays.
    pub fn has_fewer_than(&self, count: u32) -> Result<bool> {
        Ok(self
            .value::<i64>("SELECT position FROM replays LIMIT 1 OFFSET ?1", [count - 1])?
            .is_none())
    }

    pub fn position(&self, id: &str) -> Result<Option<i64>> {
        self.value("SELECT position FROM replays WHERE id = ?1", [id])
    }

    pub fn has_part(&self, hash: &str) -> Result<bool> {
        self.db.prepare_cached("SELECT 1 FROM parts WHERE hash = ?1")?.exists([hash])
    }

    pub fn disk_bytes(&self) -> Result<u64> {
        Ok(self.value("SELECT disk_bytes FROM totals", [])?.unwrap_or(0))
    }

    /// Makes these replays the newest, in order.
    pub fn insert(&self, entries: &[Entry]) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        entries.iter().try_for_each(|entry| self.insert_one(entry))?;
        transaction.commit()
    }

    fn insert_one(
        &self,
        Entry { id, class, share, players, bytes, parts, is_own_pack }: &Entry,
    ) -> Result<()> {
        let has_played = |player: &str| {
            let sql = "SELECT 1 FROM players JOIN replays USING (position) WHERE player = ?1 AND id != ?2";
            self.db.prepare_cached(sql)?.exists([player, id])
        };
        let (share, is_new) = share.key(has_played)?;
        self.remove_one(id)?;

        self.run(
            "INSERT INTO replays VALUES (NULL, ?1, ?2, ?3, ?4)",
            params![id, class, share, bytes],
        )?;
        let position = self.db.last_insert_rowid();
        for player in players {
            self.run("INSERT OR IGNORE INTO players VALUES (?1, ?2)", params![player, position])?;
        }
        let (mut on_disk, mut charged) = (*bytes, *bytes);
        for (hash, bytes) in parts {
            on_disk += bytes
                * self.run("INSERT OR IGNORE INTO parts VALUES (?1, ?2)", params![hash, bytes])?;
            charged += if !is_own_pack || self.share_uses(hash, &share)? { 0 } else { *bytes };
            let payer = if *is_own_pack { &share } else { "" };
            self.run(
                "INSERT OR IGNORE INTO uses VALUES (?1, ?2, ?3)",
                params![hash, payer, position],
            )?;
        }
        let sql = "INSERT INTO shares VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET bytes = bytes + ?3, class = ?4, newest = ?5";
        self.run(sql, params![share, is_new, charged, class, position])?;
        let sql = "UPDATE totals SET disk_bytes = disk_bytes + ?1, new_guests_bytes = new_guests_bytes + ?2 * ?3";
        self.run(sql, params![on_disk, charged, is_new]).map(drop)
    }

    /// Removes a replay, and returns the hashes of the parts that no other replay refers to.
    pub fn remove(&self, id: &str) -> Result<Vec<String>> {
        let transaction = self.db.unchecked_transaction()?;
        let unused = self.remove_one(id)?;
        transaction.commit().map(|()| unused)
    }

    fn remove_one(&self, id: &str) -> Result<Vec<String>> {
        let sql = "DELETE FROM replays WHERE id = ?1 RETURNING position, share, bytes";
        let removed = rows(&self.db, sql, [id], |row| <(i64, String, u64)>::try_from(row))?.pop();
        let Some((position, share, bytes)) = removed else { return Ok(Vec::new()) };

        let sql =
            "SELECT hash, bytes, share != '' FROM uses JOIN parts USING (hash) WHERE position = ?1";
        let parts = rows(&self.db, sql, [position], |row| <(String, u64, bool)>::try_from(row))?;
        self.run("DELETE FROM uses WHERE position = ?1", [position])?;
        let (mut on_disk, mut charged, mut unused) = (bytes, bytes, Vec::new());
        for (hash, bytes, is_own_pack) in parts {
            charged += if !is_own_pack || self.share_uses(&hash, &share)? { 0 } else { bytes };
            let sql = "DELETE FROM parts WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM uses WHERE hash = ?1)";
            if self.run(sql, [&hash])? > 0 {
                on_disk += bytes;
                unused.push(hash);
            }
        }

        let sql = "UPDATE totals SET disk_bytes = disk_bytes - ?1,
                   new_guests_bytes = new_guests_bytes - ?2 * (SELECT is_new FROM shares WHERE share = ?3)";
        self.run(sql, params![on_disk, charged, share])?;
        self.run("UPDATE shares SET bytes = bytes - ?2 WHERE share = ?1", params![share, charged])?;
        let sql = "DELETE FROM shares WHERE share = ?1 AND NOT EXISTS (SELECT 1 FROM replays WHERE share = ?1)";
        self.run(sql, [&share]).map(|_| unused)
    }

    /// Lists up to `count` replays that come before a position, newest first.
    pub fn before(&self, scope: Scope<'_>, position: i64, count: usize) -> Result<Vec<Position>> {
        const OF_PLAYER: &str =
            "SELECT players.position, id FROM players CROSS JOIN replays USING (position)
                                 WHERE player = ?3 AND players.position < ?1";
        const ANY: &str = "SELECT position, id FROM replays WHERE position < ?1";
        let list = |sql: &str, params: &[&dyn rusqlite::ToSql]| {
            rows(&self.db, &format!("{sql} ORDER BY 1 DESC LIMIT ?2"), params, |row| row.try_into())
        };
        match scope {
            Scope::All => list(ANY, params![position, count]),
            Scope::Player(player) => list(OF_PLAYER, params![position, count, player]),
            Scope::Class(class, player) => {
                let sql =
                    format!("{ANY} AND class = ?4 UNION {ANY} AND class = '' UNION {OF_PLAYER}");
                list(&sql, params![position, count, player, class])
            }
        }
    }

    /// Lists the newest replays of a class's `users` latest users, newest first: about `total` in
    /// all, and at least `least_each`. New guests are taken apart, so that they crowd no one out.
    pub fn newest_of_each_share(
        &self,
        class: &str,
        users: usize,
        total: usize,
        least_each: usize,
    ) -> Result<Vec<Recent>> {
        let sql = "SELECT share, is_new FROM shares WHERE class = ?1 AND is_new = ?2 ORDER BY newest DESC LIMIT ?3";
        let latest = |is_new: bool| {
            rows(&self.db, sql, params![class, is_new, users], |row| {
                <(String, bool)>::try_from(row)
            })
        };
        let shares = [latest(false)?, latest(true)?].concat();
        let each = (total / shares.len().max(1)).max(least_each);

        let mut found = Vec::new();
        for (user, (share, is_new_guest)) in shares.into_iter().enumerate() {
            let sql =
                "SELECT position, id FROM replays WHERE share = ?1 ORDER BY position DESC LIMIT ?2";
            let recent = |row: &Row<'_>| {
                Ok((row.get::<_, i64>(0)?, Recent { id: row.get(1)?, user, is_new_guest }))
            };
            found.extend(rows(&self.db, sql, params![share, each], recent)?);
        }
        found.sort_unstable_by_key(|(position, _)| -position);
        Ok(found.into_iter().map(|(_, recent)| recent).collect())
    }

    /// Lists the replays of which nothing is known but their files.
    pub fn without_facts(&self) -> Result<Vec<String>> {
        rows(&self.db, "SELECT id FROM replays WHERE class IS NULL", [], |row| row.get(0))
    }

    /// Finds the oldest replay of the largest share that is not `spared`, and returns its share and
    /// id. A fresh replay is chosen only from a share of at least `large_bytes`, or as a last resort,
    /// and the newest of all never is.
    pub fn next_to_evict(
        &self,
        spared: &[String],
        large_bytes: u64,
    ) -> Result<Option<(String, String)>> {
        let sql = "SELECT shares.bytes, share, id FROM shares CROSS JOIN replays USING (share)
                   WHERE is_new = ?1 AND share NOT IN (SELECT value FROM json_each(?2))
                       AND position = (SELECT min(position) FROM replays WHERE share = shares.share)
                       AND position <= (SELECT max(position) FROM replays) - iif(shares.bytes < ?3, ?4, 1)
                   ORDER BY shares.bytes DESC, newest LIMIT 1";
        let spared = serde_json::json!(spared).to_string();
        let largest = |is_new: bool, large_bytes: u64| {
            let params = params![is_new, spared, large_bytes, FRESH_REPLAYS];
            rows(&self.db, sql, params, |row| <(u64, String, String)>::try_from(row))
        };
        let new_guests_bytes = self.value("SELECT new_guests_bytes FROM totals", [])?.unwrap_or(0);
        for large_bytes in [large_bytes, 0] {
            let of_new_guests =
                largest(true, if new_guests_bytes < large_bytes { large_bytes } else { 0 })?.pop();
            let of_new_guests = of_new_guests.map(|(_, share, id)| (new_guests_bytes, share, id));
            if let Some((_, share, id)) = largest(false, large_bytes)?.pop().max(of_new_guests) {
                return Ok(Some((share, id)));
            }
        }
        Ok(None)
    }

    fn share_uses(&self, hash: &str, share: &str) -> Result<bool> {
        self.db
            .prepare_cached("SELECT 1 FROM uses WHERE hash = ?1 AND share = ?2")?
            .exists([hash, share])
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<u64> {
        Ok(self.db.prepare_cached(sql)?.execute(params)? as u64)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()
    }
}

fn delete_files(path: &Path) {
    let _ = (fs::remove_file(path), fs::remove_file(path.with_extension("sqlite-wal")));
}
