//! The instructor's control of the lab and its rooms, and its results.

use axum::{
    extract::{Path, Query, State},
    http::StatusCode,
    response::Response,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Reply, Shared, blocking, done, download,
    extract::{Form, InClass, line_of_text},
    reply,
};
use crate::{
    cluster::AllRooms,
    lab::{Lab, Problem, secrets},
    store::Change,
};

/// As much as fits across a game's window in a few lines.
const MAX_ANNOUNCEMENT_CHARS: usize = 500;
const MAX_LAB_CODE_CHARS: usize = 32;
/// The dashboard shows this many; the export has all.
const LATEST_RESULTS: usize = 200;

pub const REMOVED: &str = "the instructor has removed you";

#[derive(Deserialize)]
pub struct Choices {
    guests: Option<bool>,
    hide_names: Option<bool>,
}

pub async fn change_settings(State(lab): Shared, Form(choices): Form<Choices>) -> Reply {
    let given = [("guests", choices.guests), ("hide_names", choices.hide_names)].into_iter();
    let changed =
        given.filter_map(|(name, value)| Some((name.into(), value?.to_string()))).collect();
    blocking(&lab, |lab| {
        lab.store.commit(Change::Settings(changed))?;
        reply(lab.facts())
    })
    .await
}

#[derive(Deserialize)]
pub struct NewCode {
    /// Without one, a code is made up.
    #[serde(default)]
    code: String,
}

pub async fn change_lab_code(State(lab): Shared, Form(new): Form<NewCode>) -> Reply {
    if lab.given_lab_code.is_some() || !lab.in_lab_mode {
        return Err(Problem::conflict(
            "the code can be changed only under --lab without --lab-code",
        ));
    }
    let code = line_of_text(&secrets::tidy_code(&new.code), "the code", MAX_LAB_CODE_CHARS)?;
    let code = code.unwrap_or_else(secrets::new_lab_code);
    if !code.bytes().all(|c| c.is_ascii_alphanumeric()) {
        return Err(Problem::invalid("a lab code holds only the letters A to Z and digits"));
    }
    blocking(&lab, |lab| {
        lab.set("lab_code", code)?;
        reply(lab.facts())
    })
    .await
}

#[derive(Deserialize)]
pub struct Notice {
    text: String,
}

/// An order that only one node would hear is refused.
fn reachable_rooms(lab: &Lab) -> Result<&AllRooms, Problem> {
    lab.rooms.trouble().map_or(Ok(&lab.rooms), |trouble| {
        let message = format!("{trouble}; nothing was changed");
        Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "not-stored", message))
    })
}

pub async fn announce(State(lab): Shared, Form(notice): Form<Notice>) -> Reply {
    let text = line_of_text(&notice.text, "the announcement", MAX_ANNOUNCEMENT_CHARS)?;
    let text = text.ok_or_else(|| Problem::invalid("the announcement is empty"))?;
    reachable_rooms(&lab)?.announce(Some(text)).await;
    Ok(done())
}

pub async fn withdraw_announcement(State(lab): Shared) -> Reply {
    reachable_rooms(&lab)?.announce(None).await;
    Ok(done())
}

pub async fn pause_all(State(lab): Shared) -> Reply {
    reachable_rooms(&lab)?.pause_all(true).await;
    Ok(done())
}

pub async fn resume_all(State(lab): Shared) -> Reply {
    reachable_rooms(&lab)?.pause_all(false).await;
    Ok(done())
}

pub async fn control_room(
    State(lab): Shared,
    Path((room, action)): Path<(String, String)>,
) -> Reply {
    let rooms = reachable_rooms(&lab)?;
    let found = match action.as_str() {
        "pause" => rooms.pause(&room, true).await,
        "resume" => rooms.pause(&room, false).await,
        "close" => rooms.close_because(&room, "the instructor has closed the room").await,
        _ => return Err(Problem::not_found("no-such-route", "route")),
    };
    found.then(done).ok_or_else(|| Problem::not_found("no-such-room", "room"))
}

pub async fn disconnect(State(lab): Shared, Path(id): Path<u64>) -> Reply {
    let found = lab.rooms.disconnect(id, REMOVED).await;
    found.then(done).ok_or_else(|| Problem::not_found("no-such-connection", "connection"))
}

/// The id of the class that is meant, or none for `all`.
fn class_or_all(lab: &Lab, wanted: &InClass) -> Result<Option<String>, Problem> {
    match wanted.class.as_deref() {
        Some("all") => Ok(None),
        class => Ok(Some(lab.class(class)?.id)),
    }
}

pub async fn export(
    State(lab): Shared,
    Query(wanted): Query<InClass>,
) -> Result<Response, Problem> {
    blocking(&lab, move |lab| Ok(download("results.csv", lab.export(class_or_all(lab, &wanted)?)?)))
        .await
}

pub async fn latest_results(State(lab): Shared, Query(wanted): Query<InClass>) -> Reply {
    blocking(&lab, move |lab| {
        let latest =
            format!("ORDER BY finished_at DESC, matches.rowid DESC, seat LIMIT {LATEST_RESULTS}");
        let rows = lab.results(class_or_all(lab, &wanted)?, &latest)?.into_iter().map(|row| {
            let mut listed = json!(row);
            listed["replay"] = json!(lab.replays.exists(&row.r#match).then_some(&row.r#match));
            listed
        });
        reply(rows.collect::<Vec<_>>())
    })
    .await
}
