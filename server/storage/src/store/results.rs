//! Results as the database returns them.

use labcade_shared::{Tick, message::Options};
use rusqlite::{OptionalExtension, Result, Row};
use serde::Serialize;

use super::{Store, StoreError, from_json, rows};

/// The result of one seat in one match.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ResultRow {
    /// The match's id.
    pub r#match: String,
    /// The seat's number.
    pub seat: u8,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The player's name: the instructor's alias, else the roster's name, else the name played under.
    pub player: String,
    /// The school's id for the student, or empty.
    pub student_id: String,
    /// The seat's score.
    pub score: i64,
    /// How the match ended for the seat.
    pub outcome: String,
    /// The match's length.
    pub ticks: Tick,
    /// The match's seed, as text because it may not fit a JavaScript number.
    pub seed: String,
    /// When the match ended, in seconds since 1970.
    pub finished_at: i64,
    /// The match's options, defaults included.
    pub options: Options,
    /// The number of seats and the bots in them. It is empty for one person alone.
    pub lineup: String,
    /// Who held the seat: `student`, `guest`, `instructor` or `bot`.
    pub kind: String,
    /// Whether the match was played in lockstep.
    pub lockstep: bool,
    /// Whether the player ever connected over the JSON protocol.
    pub used_json: bool,
    /// The player's id, or `None` for a bot.
    pub player_id: Option<String>,
    /// The match's tag.
    #[serde(skip)]
    pub tag: Option<String>,
    /// The name of the class that the result belongs to.
    pub class: String,
    /// The name of the student who wrote the seat's fighter.
    pub author: Option<String>,
    /// The name that the player has now. It differs from `player` if a guest has taken another.
    #[serde(skip)]
    pub current_name: String,
}

impl ResultRow {
    /// Matches are found by their ends, so that a page of results reads few pages of the file.
    const SELECT: &str = "
        SELECT match, seat, game, pack,
               coalesce(alias, iif(code IS NULL, NULL, players.name), results.name),
               coalesce(student_id, ''), score, outcome, ticks, seed, results.finished_at, options, lineup,
               CASE WHEN player IS NULL THEN 'bot' WHEN player = 'instructor' THEN player
                    WHEN code IS NULL THEN 'guest' ELSE 'student' END,
               lockstep, used_json, player, tag, classes.name,
            (SELECT coalesce(alias, name) FROM players WHERE id = author),
            coalesce(alias, players.name, results.name), results.rowid
        FROM results
            CROSS JOIN matches INDEXED BY matches_by_end
                ON matches.finished_at = results.finished_at AND matches.id = match
            CROSS JOIN classes ON classes.id = results.class
            LEFT JOIN players ON players.id = player";

    /// Selects the results of the class `?1`, or of every class if there is none. One condition
    /// for both would keep SQLite from using an index.
    fn select(class: Option<&str>) -> String {
        let condition = if class.is_some() { "results.class = ?1" } else { "?1 IS NULL" };
        format!("{} WHERE {condition}", Self::SELECT)
    }

    fn from_row(row: &Row<'_>) -> Result<Self> {
        Ok(Self {
            r#match: row.get(0)?,
            seat: row.get(1)?,
            game: row.get(2)?,
            pack: row.get(3)?,
            player: row.get(4)?,
            student_id: row.get(5)?,
            score: row.get(6)?,
            outcome: row.get(7)?,
            ticks: row.get(8)?,
            seed: row.get(9)?,
            finished_at: row.get(10)?,
            options: from_json(&row.get::<_, String>(11)?)?,
            lineup: row.get(12)?,
            kind: row.get(13)?,
            lockstep: row.get(14)?,
            used_json: row.get(15)?,
            player_id: row.get(16)?,
            tag: row.get(17)?,
            class: row.get(18)?,
            author: row.get(19)?,
            current_name: row.get(20)?,
        })
    }
}

/// How far an export has come. The default is its start.
#[derive(Clone, Copy, Debug)]
pub struct ExportPosition {
    finished_at: i64,
    row: i64,
}

impl Default for ExportPosition {
    fn default() -> Self {
        Self { finished_at: i64::MIN, row: 0 }
    }
}

impl Store {
    /// Returns the next `count` results of one class, or of all classes, oldest first, and moves
    /// `position` past them.
    pub fn next_results(
        &self,
        class: Option<&str>,
        position: &mut ExportPosition,
        count: u32,
    ) -> Result<Vec<ResultRow>, StoreError> {
        let sql = format!(
            "{} AND (results.finished_at, results.rowid) > (?2, ?3)
             ORDER BY results.finished_at, results.rowid LIMIT ?4",
            ResultRow::select(class)
        );
        let params = (class.map(String::from), position.finished_at, position.row, count);
        let with_row = |row: &Row<'_>| Ok((ResultRow::from_row(row)?, row.get(21)?));
        let page = self.query(move |db| rows(db, &sql, params, with_row))?;
        if let Some((last, row)) = page.last() {
            *position = ExportPosition { finished_at: last.finished_at, row: *row };
        }
        Ok(page.into_iter().map(|(result, _)| result).collect())
    }

    /// Returns `count` results of one class, or of all classes, newest first. They follow the
    /// result that `before` names by its match and seat. Returns `None` if there is no such match.
    pub fn latest_results(
        &self,
        class: Option<&str>,
        before: Option<(&str, u8)>,
        count: u32,
    ) -> Result<Option<Vec<ResultRow>>, StoreError> {
        let sql = format!(
            "{} AND results.finished_at <= ?2
                 AND (results.finished_at, matches.rowid, -seat) < (?2, ?3, -?4)
             ORDER BY results.finished_at DESC, matches.rowid DESC, seat LIMIT ?5",
            ResultRow::select(class)
        );
        let (class, before) =
            (class.map(String::from), before.map(|(id, seat)| (id.to_owned(), seat)));
        self.query(move |db| {
            let (end, row, seat) = match before {
                None => (i64::MAX, 0, 0),
                Some((id, seat)) => {
                    let sql = "SELECT finished_at, rowid FROM matches WHERE id = ?1";
                    let found =
                        db.query_row(sql, [id], |row| <(i64, i64)>::try_from(row)).optional()?;
                    let Some((end, row)) = found else { return Ok(None) };
                    (end, row, seat)
                }
            };
            rows(db, &sql, (class, end, row, seat, count), ResultRow::from_row).map(Some)
        })
    }
}
