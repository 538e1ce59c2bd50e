//! The instructor's control of players and their connections.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, Query, State},
};
use labcade_engine::Command;
use labcade_lab::{Lab, LabError, players::PlayerSummary};
use labcade_storage::store::contests::REMOVED_NAME;
use serde::{Deserialize, Serialize};

use super::{
    Answer, ApiError, DONE, Done, LabState, answer, blocking,
    extract::{Form, NameForm},
    no_such_route,
};

const REMOVED: &str = "the instructor has removed you";

/// The answer to renaming a player.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Renamed {
    /// The name that games show from now on.
    name: String,
}

/// The answer to removing, barring or unbarring a player.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Removed {
    /// How many seats the player was removed from.
    removed: usize,
}

/// The answer to erasing a player.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Erased {
    /// How many replays were deleted.
    replays: usize,
}

#[derive(Deserialize)]
pub struct SearchQuery {
    class: Option<String>,
    /// Part of a name or of a student id.
    #[serde(default)]
    q: String,
}

pub async fn search(
    State(lab): LabState,
    Query(query): Query<SearchQuery>,
) -> Answer<Vec<PlayerSummary>> {
    let class = lab.classes.find(query.class.as_deref())?.id;
    answer(&lab, move |lab| lab.players.search(&class, &query.q)).await
}

pub async fn disconnect(State(lab): LabState, Path(id): Path<u64>) -> Answer<Done> {
    if lab.rooms.run(Command::Disconnect { connection: id, reason: REMOVED.into() }).await.found() {
        return Ok(DONE);
    }
    Err(LabError::not_found("no-such-connection", "connection").into())
}

pub async fn rename(
    State(lab): LabState,
    Path(id): Path<String>,
    Form(form): Form<NameForm>,
) -> Answer<Renamed> {
    let player = id.clone();
    let name = blocking(&lab, move |lab| lab.players.rename(&player, &form.name)).await?;
    lab.rooms.run(Command::Rename { player: id, name: name.clone() }).await;
    update_rooms_of_uploads(&lab, Vec::new()).await?;
    Ok(Json(Renamed { name }))
}

pub async fn control(
    State(lab): LabState,
    Path((id, action)): Path<(String, String)>,
) -> Answer<Removed> {
    let player = id.clone();
    let set_barred = async |barred| {
        let name = blocking(&lab, move |lab| lab.players.set_barred(&player, barred)).await?;
        lab.rooms.run(Command::Rename { player: id.clone(), name }).await;
        update_rooms_of_uploads(&lab, Vec::new()).await
    };
    let removed = match action.as_str() {
        "remove" => lab.rooms.run(Command::kick(&id, REMOVED)).await.count(),
        "bar" => {
            set_barred(true).await?;
            lab.rooms.run(Command::kick(&id, "the instructor has barred you")).await.count()
        }
        "unbar" => {
            set_barred(false).await?;
            0
        }
        _ => return Err(no_such_route().into()),
    };
    Ok(Json(Removed { removed }))
}

pub async fn erase(State(lab): LabState, Path(id): Path<String>) -> Answer<Erased> {
    let player = id.clone();
    let erase =
        move |lab: &Lab| Ok((lab.players.versions_by(&player)?, lab.players.erase(&player)?));
    let (versions, replays) = blocking(&lab, erase).await?;
    lab.rooms.run(Command::Rename { player: id.clone(), name: REMOVED_NAME.into() }).await;
    lab.rooms.run(Command::kick(&id, REMOVED)).await;
    // The journal finds a match by any id in it, so it drops the matches on these versions too.
    for id in versions.iter().cloned().chain([id]) {
        lab.rooms.local().run(Command::ErasePlayer(id)).await;
    }
    update_rooms_of_uploads(&lab, versions).await?;
    Ok(Json(Erased { replays }))
}

/// A fighter's label may hold its author's name, and an erased person's uploads must stop playing.
async fn update_rooms_of_uploads(
    lab: &Arc<Lab>,
    erased_versions: Vec<String>,
) -> Result<(), ApiError> {
    let rooms = lab.rooms.list().await;
    let commands = move |lab: &Lab| lab.matches.commands_after_change(&rooms, &erased_versions);
    for command in blocking(lab, commands).await? {
        lab.rooms.run(command).await;
    }
    Ok(())
}
