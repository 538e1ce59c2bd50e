//! All that the dashboard shows live, in one answer.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::Ordering,
};

use axum::extract::State;
use serde_json::json;

use super::{Reply, Shared, blocking, reply};
use crate::{
    lab::Lab,
    store::{StoreError, now, rows},
};

/// Someone who was seen within this many seconds has come to this lab, not to an earlier one.
const RECENT_SECONDS: u64 = 4 * 60 * 60;
/// A script that keeps no secret is a new guest at each join, and the dashboard asks every second.
const LISTED_GUESTS: u32 = 500;

pub async fn overview(State(lab): Shared) -> Reply {
    let (connections, rooms, (load, nodes)) =
        tokio::join!(lab.rooms.connections(), lab.rooms.list(), lab.rooms.load());
    blocking(&lab, move |lab| {
        let directory = lab.store.directory();
        let class = &directory.settings.class;
        let connected = connections.iter().filter_map(|connection| connection.player.as_ref());
        let people = people(lab, class, connected.map(|player| player.id.as_str()).collect())?;
        let rooms = rooms.iter().map(|room| {
            let mut row = json!(room.listing);
            row["tick"] = room.tick.into();
            row["frozen"] = room.frozen.into();
            row["standings"] = json!(room.standings);
            row
        });
        let unapproved = directory.packs.iter().filter(|pack| {
            pack.class == *class && pack.approved != pack.version(None).map(|latest| latest.number)
        });
        reply(json!({
            "now": now(),
            "lab": lab.facts(),
            "addresses": lab.addresses(),
            "loopback_only": lab.public_url.is_none() && lab.bound.ip().is_loopback(),
            "code_can_change": lab.in_lab_mode && lab.given_lab_code.is_none(),
            "remote_seen": load.remote_seen || lab.visited_from_afar.load(Ordering::Relaxed) || lab.public_url.is_some(),
            "load": load,
            "nodes": Vec::from_iter(nodes.iter().map(|(name, load)| json!({ "name": name, "load": load }))),
            "classes": lab.class_list(),
            "people": people,
            "connections": connections,
            "rooms": rooms.collect::<Vec<_>>(),
            "unapproved": unapproved.count(),
        }))
    })
    .await
}

/// The class's students and latest guests, and anyone else who is connected.
fn people(
    lab: &Lab,
    class: &str,
    mut visitors: BTreeSet<&str>,
) -> Result<Vec<serde_json::Value>, StoreError> {
    let mut players = lab.store.latest_players_of(class, LISTED_GUESTS)?;
    for player in &players {
        visitors.remove(player.id.as_str());
    }
    for id in visitors {
        players.extend(lab.store.player(id)?);
    }
    let (class, since) = (class.to_owned(), now().saturating_sub(RECENT_SECONDS));
    let ids = json!(Vec::from_iter(players.iter().map(|player| &player.id))).to_string();
    let sql = "SELECT player, count(*) FROM results INDEXED BY results_by_player
               WHERE class = ?1 AND player IN (SELECT value FROM json_each(?2)) GROUP BY player";
    let played = lab.store.read(move |db| rows(db, sql, [class, ids], |row| row.try_into()))?;
    let played: BTreeMap<String, u32> = played.into_iter().collect();
    let people = players.iter().map(|player| {
        json!({
            "id": player.id,
            "name": player.shown_name(),
            "own_name": player.name,
            "student_id": player.student_id,
            "guest": player.code.is_none(),
            "enrolled": player.position.is_some(),
            "barred": player.barred,
            "seen_at": player.seen_at,
            "came": player.seen_at >= Some(since),
            "matches": played.get(&player.id).unwrap_or(&0),
        })
    });
    Ok(people.collect())
}
