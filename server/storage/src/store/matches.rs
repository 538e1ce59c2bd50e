//! Stores a finished match: its results, its attempt at a contest, and its replay's facts.

use labcade_match::{FinishedMatch, MatchFacts, Standing};
use labcade_shared::Seat;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::{
    MatchTag,
    apply::{current_class, query_text, run},
    boards,
    contests::{self, REMOVED_NAME},
    erase::was_erased_since,
    replays::{self, ReplayFacts},
};

/// An uploaded version, even if it has been deleted.
struct UsedUpload {
    owner: Option<String>,
    name: String,
    public_name: Option<String>,
}

pub(super) fn record(db: &Connection, finished: &FinishedMatch) -> Result<()> {
    let FinishedMatch { lockstep, ticks, started_at: start, finished_at: end, .. } = finished;
    let replay = ReplayFacts::of(finished);
    let MatchFacts { id, game, pack, tag: tag_text, player_ids } = &replay.facts;
    let tag = MatchTag::parse(tag_text.as_deref());

    // Erase could not reach a match that was running, so that is done here.
    let (mut lost_upload, mut lost_pack, mut lost_player) = (false, false, false);
    if db.prepare_cached("SELECT 1 FROM erasures WHERE at >= ?1")?.exists([start])? {
        for version in &tag.uploads {
            let is_lost = find_upload(db, version)?.is_none();
            lost_upload |= is_lost;
            lost_pack |= is_lost && !tag.fighters.values().any(|it| it == version);
        }
        for player in player_ids {
            lost_player |= was_erased_since(db, player, *start)?;
        }
    }

    let mut seats = Vec::new();
    for (standing, seat) in finished.seats.iter().zip(0..) {
        seats.push((seat, standing, name_and_author(db, standing, seat, &tag)?));
    }
    let bots = seats.iter().filter(|(_, standing, _)| standing.player_id.is_none());
    let lineup = lineup(seats.len(), bots.map(|(.., (name, _))| name));
    let pack = if lost_pack { REMOVED_NAME } else { pack };
    let (options, seed) =
        (serde_json::json!(finished.options).to_string(), finished.seed.to_string());
    let sql = "INSERT INTO matches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)";
    run(
        db,
        sql,
        params![id, game, pack, tag_text, options, lineup, lockstep, seed, ticks, start, end],
    )?;

    let opened_in = query_text(db, "SELECT id FROM classes WHERE id = ?1", [&tag.class])?;
    let opened_in = opened_in.map_or_else(|| current_class(db), Ok)?;
    // A bot's result goes to the class of the person before it.
    let mut class = opened_in.clone();
    for (seat, standing, (name, author)) in seats {
        let Standing { player_id, score, outcome, showed_up, used_json, .. } = standing;
        if let Some(player) = player_id {
            if was_erased_since(db, player, *start)? {
                continue;
            }
            if *showed_up {
                record_presence(db, player, &name, &opened_in, *end)?;
            }
            let sql = "SELECT class FROM players WHERE id = ?1 AND code NOT NULL";
            class = query_text(db, sql, [player])?.unwrap_or_else(|| opened_in.clone());
        }
        let outcome = serde_json::json!(outcome);
        let outcome = outcome.as_str();
        run(
            db,
            "INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
            params![
                id, seat, class, player_id, name, score, outcome, showed_up, used_json, author, end
            ],
        )?;
    }
    boards::enter_match(db, id)?;
    contests::record_attempt(db, finished, &tag)?;
    if lost_upload || lost_player {
        return run(db, "INSERT OR IGNORE INTO erased_replays VALUES (?1)", [id]).map(drop);
    }
    replays::insert(db, &replay.in_class(&class))
}

/// Returns the name to store for a seat, and the id of its fighter's author. A fighter's name on
/// screen may include its author's, which is looked up rather than stored.
fn name_and_author(
    db: &Connection,
    standing: &Standing,
    seat: Seat,
    tag: &MatchTag,
) -> Result<(String, Option<String>)> {
    let shown = standing.name.clone();
    if let Some(version) = tag.fighters.get(&seat) {
        return Ok(match find_upload(db, version)? {
            Some(it) if it.public_name.as_ref() == Some(&shown) => (shown, it.owner),
            Some(it) => (it.name, it.owner),
            None => (REMOVED_NAME.into(), None),
        });
    }
    // A player who is barred during a match loses their name on screen, but not in the results.
    let sql = "SELECT name FROM players WHERE id = ?1";
    let own =
        if shown == REMOVED_NAME { query_text(db, sql, [&standing.player_id])? } else { None };
    Ok((own.unwrap_or(shown), None))
}

fn find_upload(db: &Connection, version: &str) -> Result<Option<UsedUpload>> {
    let sql = "SELECT owner, name, public_name FROM versions JOIN packs ON packs.id = pack
               WHERE versions.id = ?1
               UNION ALL SELECT owner, name, NULL FROM removed_versions WHERE id = ?1
               UNION ALL SELECT player, name, NULL FROM submissions WHERE id = ?1";
    let found = db.prepare_cached(sql)?.query_row([version], |row| row.try_into()).optional()?;
    Ok(found.map(|(owner, name, public_name)| UsedUpload { owner, name, public_name }))
}

/// A guest may have signed in again since the match began, so their name and class stay as they are.
fn record_presence(db: &Connection, player: &str, name: &str, class: &str, at: u64) -> Result<()> {
    let sql = "INSERT INTO players (id, class, name, seen_at) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (id) DO UPDATE SET seen_at = max(coalesce(seen_at, 0), ?4)";
    run(db, sql, params![player, class, name, at]).map(drop)
}

/// Describes a match's seats and bots, so that leaderboards compare like with like.
fn lineup<'a>(seats: usize, bots: impl Iterator<Item = &'a String>) -> String {
    let count = (seats > 1).then(|| format!("{seats} seats"));
    count.into_iter().chain(bots.cloned()).collect::<Vec<_>>().join(", ")
}
