//! The instructor's control of the lab's settings and its rooms.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Path, State},
    http::StatusCode,
};
use labcade_engine::{AllRooms, Command, GlobalSetting};
use labcade_lab::{Lab, LabError, LabInfo, SettingsUpdate, text::normalize_field};
use labcade_match::ids;
use serde::Deserialize;

use super::{
    Answer, ApiError, DONE, Done, LabState, answer, blocking, extract::Form, no_such_route,
    warnings::Warnings,
};

/// This much text fits in a few lines across a game's window.
const MAX_ANNOUNCEMENT_CHARS: usize = 500;

pub async fn update_settings(
    State(lab): LabState,
    Form(update): Form<SettingsUpdate>,
) -> Answer<LabInfo> {
    let info = answer(&lab, move |lab| lab.update_settings(&update).map(|()| lab.info())).await?;
    if !info.hosting {
        for command in lab.hosting.commands_after_change(&lab.rooms.list().await) {
            lab.rooms.run(command).await;
        }
    }
    Ok(info)
}

#[derive(Deserialize)]
pub struct LabCodeForm {
    /// The new code. Without one, the server makes one up.
    #[serde(default)]
    code: String,
}

pub async fn change_lab_code(
    State(lab): LabState,
    Form(form): Form<LabCodeForm>,
) -> Answer<LabInfo> {
    answer(&lab, move |lab| lab.accounts.change_lab_code(&form.code).map(|()| lab.info())).await
}

/// Returns the rooms, unless the cluster is out of reach and a command would reach only this node.
fn reachable_rooms(lab: &Lab) -> Result<&AllRooms, ApiError> {
    let Some(cause) = lab.rooms.outage() else { return Ok(&lab.rooms) };
    let message = format!("{cause}; nothing was changed");
    Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "not-stored", message))
}

#[derive(Deserialize)]
pub struct AnnouncementForm {
    text: String,
}

pub async fn announce(State(lab): LabState, Form(form): Form<AnnouncementForm>) -> Answer<Done> {
    let text = normalize_field(&form.text, "the announcement", MAX_ANNOUNCEMENT_CHARS)?;
    let text = text.ok_or_else(|| LabError::invalid("the announcement is empty"))?;
    reachable_rooms(&lab)?.set(GlobalSetting::Announce(Some(text))).await;
    Ok(DONE)
}

pub async fn withdraw_announcement(State(lab): LabState) -> Answer<Done> {
    reachable_rooms(&lab)?.set(GlobalSetting::Announce(None)).await;
    Ok(DONE)
}

// A crash between the two steps of either route leaves the lab paused, with its button to resume.
pub async fn pause_all(
    State(lab): LabState,
    Extension(warnings): Extension<Warnings>,
) -> Answer<Done> {
    let rooms = reachable_rooms(&lab)?;
    store_all_paused(&lab, true, &warnings).await;
    rooms.set(GlobalSetting::PauseAll(true)).await;
    Ok(DONE)
}

pub async fn resume_all(
    State(lab): LabState,
    Extension(warnings): Extension<Warnings>,
) -> Answer<Done> {
    reachable_rooms(&lab)?.set(GlobalSetting::PauseAll(false)).await;
    store_all_paused(&lab, false, &warnings).await;
    Ok(DONE)
}

/// The instructor can pause and resume even while nothing can be stored.
async fn store_all_paused(lab: &Arc<Lab>, paused: bool, warnings: &Warnings) {
    if let Err(error) = blocking(lab, move |lab| lab.store_all_paused(paused)).await {
        warnings.add(format!("a restart will undo this, because {}", error.message));
    }
}

pub async fn control_room(
    State(lab): LabState,
    Path((room, action)): Path<(String, String)>,
) -> Answer<Done> {
    let rooms = reachable_rooms(&lab)?;
    let command = match action.as_str() {
        "pause" => Command::pause(&room, true),
        "resume" => Command::pause(&room, false),
        "close" => Command::close(&room, "the instructor has closed the room"),
        "list" | "unlist" => return set_listed(&lab, &room, action == "list").await,
        _ => return Err(no_such_route().into()),
    };
    if rooms.run(command).await.found() { Ok(DONE) } else { Err(no_such_room().into()) }
}

async fn set_listed(lab: &Arc<Lab>, code: &str, is_listed: bool) -> Answer<Done> {
    let (rooms, code) = (lab.rooms.list().await, ids::normalize_room_code(code));
    let room = rooms.into_iter().find(|it| it.listing.room == code).ok_or_else(no_such_room)?;
    blocking(lab, move |lab| lab.hosting.set_listed(&room.facts, is_listed)).await?;
    Ok(DONE)
}

fn no_such_room() -> LabError {
    LabError::not_found("no-such-room", "room")
}
