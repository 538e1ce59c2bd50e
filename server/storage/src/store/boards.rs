//! Each player's best score under each set of conditions. A leaderboard joins the boards that its
//! viewer may see.

use labcade_frames::GAME_ID;
use labcade_shared::{Tick, message::Options};
use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};
use serde_json::json;

use super::{MatchTag, Store, StoreError, apply::run, from_json, rows};

/// The conditions that some matches of one class have in common.
pub struct Board {
    /// The board's id, which an erasure may change.
    pub id: i64,
    /// This grows whenever the board's scores or names change.
    pub revision: i64,
    /// The id of the class.
    pub class: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The matches' tag, without what differs between attempts at one contest.
    pub tag: MatchTag,
    /// The matches' options, defaults included.
    pub options: Options,
    /// The number of seats and the bots in them.
    pub lineup: String,
}

/// One player's best match.
pub struct BestScore {
    /// The player's id.
    pub player_id: String,
    /// The name that the player has now.
    pub name: String,
    /// Whether the player has no personal code.
    pub is_guest: bool,
    /// The player's score.
    pub score: i64,
    /// The match's length.
    pub ticks: Tick,
    /// How the match ended for the player.
    pub outcome: String,
    /// The match's id.
    pub match_id: String,
    finished_at: i64,
}

/// The top of several boards taken together. Barred players are left out.
pub struct Ranking {
    /// How many players have a score.
    pub players: usize,
    /// The best of them, best first.
    pub top: Vec<BestScore>,
}

/// Where one player stands on several boards taken together.
pub struct Place {
    /// The player's best score.
    pub best: i64,
    /// How many players have a higher score.
    pub players_above: usize,
    /// The one of them whose score is lowest.
    pub next: Option<BestScore>,
}

/// Selects from the boards in the JSON list `?1`.
const ON_BOARDS: &str = "FROM best_scores WHERE board IN (SELECT value FROM json_each(?1))
                         AND player NOT IN (SELECT id FROM players WHERE barred)";

impl BestScore {
    const SELECT: &str = "
        SELECT player, coalesce(alias, name), code IS NULL, score, ticks, outcome, match, finished_at
        FROM best_scores CROSS JOIN players ON id = player WHERE NOT barred";

    fn from_row(row: &Row<'_>) -> Result<Self> {
        let (player_id, name, is_guest, score, ticks, outcome, match_id, finished_at) =
            row.try_into()?;
        Ok(Self { player_id, name, is_guest, score, ticks, outcome, match_id, finished_at })
    }
}

/// Enters a match that has just been stored.
pub(super) fn enter_match(db: &Connection, id: &str) -> Result<()> {
    enter(db, "match = ?1", [id])
}

/// Works out every board again, after the names of packs or fighters have changed.
pub(super) fn rebuild(db: &Connection) -> Result<()> {
    db.execute_batch("DELETE FROM best_scores; DELETE FROM boards")?;
    enter(db, "true", [])
}

/// Of a player's equal scores, the earliest stays. A hosted game's scores can be forged, so they
/// are left out.
fn enter(db: &Connection, condition: &str, params: impl Params + Copy) -> Result<()> {
    let condition = format!("{condition} AND game != '{GAME_ID}'");
    let sql = format!(
        "INSERT OR IGNORE INTO boards (class, game, pack, tag, options, lineup)
         SELECT class, game, pack, tag, options, lineup FROM ranked_results WHERE {condition}"
    );
    run(db, &sql, params)?;
    let sql = format!(
        "INSERT INTO best_scores SELECT id, player, score, ticks, finished_at, outcome, match
         FROM ranked_results CROSS JOIN boards USING (class, game, pack, tag, options, lineup)
         WHERE {condition} ORDER BY position
         ON CONFLICT DO UPDATE SET (score, ticks, finished_at, outcome, match) =
             (excluded.score, excluded.ticks, excluded.finished_at, excluded.outcome, excluded.match)
         WHERE excluded.score > score"
    );
    run(db, &sql, params).map(drop)
}

/// Counts the players of some boards, without reading those of the largest.
fn count_players(db: &Connection, boards: &[i64]) -> Result<usize> {
    let sql = "SELECT id, players FROM boards WHERE id IN (SELECT value FROM json_each(?1)) ORDER BY players";
    let mut sizes = rows(db, sql, [json!(boards).to_string()], |row| <(i64, i64)>::try_from(row))?;
    let Some((largest, count)) = sizes.pop() else { return Ok(0) };
    let others = json!(Vec::from_iter(sizes.iter().map(|(id, _)| id))).to_string();
    let sql = format!(
        "SELECT ?3 + (
             SELECT count(DISTINCT player) {ON_BOARDS} AND NOT EXISTS (
                 SELECT 1 FROM best_scores AS own WHERE own.board = ?2 AND own.player = best_scores.player)
         ) - (
             SELECT count(*) FROM players CROSS JOIN best_scores ON board = ?2 AND player = id WHERE barred)"
    );
    db.prepare_cached(&sql)?.query_row(params![others, largest, count], |row| row.get(0))
}

impl Store {
    /// Lists the boards that have changed since this revision, in the order of their changes.
    pub fn boards_after(&self, revision: i64) -> Result<Vec<Board>, StoreError> {
        let sql = "SELECT id, revision, class, game, pack, tag, options, lineup FROM boards
                   WHERE revision > ?1 ORDER BY revision";
        self.query(move |db| {
            rows(db, sql, [revision], |row| {
                let (id, revision, class, game, pack, tag, options, lineup) =
                    <(_, _, _, _, _, String, String, _)>::try_from(row)?;
                let (tag, options) = (MatchTag::parse(Some(&tag)), from_json(&options)?);
                Ok(Board { id, revision, class, game, pack, tag, options, lineup })
            })
        })
    }

    /// Finds the board that a player's result in a match belongs on.
    pub fn board_of(&self, match_id: &str, player: &str) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT boards.id FROM ranked_results
                   CROSS JOIN boards USING (class, game, pack, tag, options, lineup)
                   WHERE match = ?1 AND player = ?2";
        let key = [match_id, player].map(String::from);
        self.query(|db| db.prepare_cached(sql)?.query_row(key, |row| row.get(0)).optional())
    }

    /// Ranks the best `count` players of these boards.
    pub fn ranking(&self, boards: &[i64], count: usize) -> Result<Ranking, StoreError> {
        let (boards, limit) = (boards.to_vec(), i64::try_from(count).unwrap_or(i64::MAX));
        self.query(move |db| {
            let sql = format!(
                "{} AND board = ?1 ORDER BY score DESC, ticks, finished_at LIMIT ?2",
                BestScore::SELECT
            );
            let mut top = Vec::new();
            for board in &boards {
                top.extend(rows(db, &sql, [board, &limit], BestScore::from_row)?);
            }
            top.sort_by_key(|best| (std::cmp::Reverse(best.score), best.ticks, best.finished_at));
            let mut listed = std::collections::HashSet::new();
            top.retain(|best| listed.insert(best.player_id.clone()));
            top.truncate(count);

            let players = count_players(db, &boards)?;
            Ok(Ranking { players, top })
        })
    }

    /// Finds where a player stands on these boards, if the player has a score there.
    pub fn place(&self, boards: &[i64], player: &str) -> Result<Option<Place>, StoreError> {
        let (boards, player) = (json!(boards).to_string(), player.to_owned());
        self.query(move |db| {
            let sql = format!("SELECT max(score) {ON_BOARDS} AND player = ?2");
            let best = db.prepare_cached(&sql)?.query_row([&boards, &player], |row| row.get(0))?;
            let Some(best) = best else { return Ok(None) };

            let sql = format!(
                "SELECT player, board, max(score) {ON_BOARDS} AND score > ?2 GROUP BY player ORDER BY 3, 1"
            );
            let above = rows(db, &sql, params![boards, best], |row| <(String, i64, i64)>::try_from(row))?;
            let sql = format!("{} AND player = ?1 AND board = ?2", BestScore::SELECT);
            let next = match above.first() {
                Some((player, board, _)) => rows(db, &sql, params![player, board], BestScore::from_row)?.pop(),
                None => None,
            };
            Ok(Some(Place { best, players_above: above.len(), next }))
        })
    }
}
