//! What the lobby and the wall ask.

use axum::{
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use labcade_shared::message::{ErrorCode, MAX_NAME_CHARS};
use serde::Deserialize;
use serde_json::json;

use super::{
    Reply, Shared, blocking,
    extract::{Form, Named, line_of_text},
    reply,
};
use crate::{
    authority::{Credentials, Refusal, Viewer},
    lab::{Lab, Problem, links::qr_svg, packs::same_name},
};

impl Lab {
    pub(super) fn facts(&self) -> serde_json::Value {
        let directory = self.store.directory();
        let (settings, address) = (&directory.settings, self.address());
        let has_code = |player: &crate::store::Player| {
            player.code.is_some() && directory.is_active(&player.class)
        };
        json!({
            "link": self.link_from(&address),
            "address": address,
            "code": self.lab_code(),
            "class": directory.class(&settings.class).map(|class| &class.name),
            "hide_names": settings.hide_names,
            "guests": settings.guests,
            "roster": directory.players.values().any(has_code),
            "announcement": self.rooms.announcement(),
        })
    }
}

pub async fn lab(State(lab): Shared, credentials: Credentials) -> Reply {
    lab.note_origin(&credentials);
    lab.pass_gate(&credentials)?;
    reply(lab.facts())
}

pub async fn qr(State(lab): Shared, credentials: Credentials) -> Result<Response, Problem> {
    lab.pass_gate(&credentials)?;
    let svg = qr_svg(&lab.join_link())
        .ok_or_else(|| Problem::conflict("the link is too long for a QR code"))?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], svg).into_response())
}

pub async fn me(State(lab): Shared, credentials: Credentials) -> Reply {
    if credentials.player.as_deref().is_none_or(|secret| secret.trim().is_empty()) {
        lab.pass_gate(&credentials)?;
        return Err(Refusal::new(ErrorCode::BadCode, "this needs the header X-Player").into());
    }
    blocking(&lab, move |lab| sign_in(lab, &credentials, None)).await
}

pub async fn become_guest(
    State(lab): Shared,
    credentials: Credentials,
    Form(named): Form<Named>,
) -> Reply {
    lab.pass_gate(&credentials)?;
    let name = line_of_text(&named.name, "the name", MAX_NAME_CHARS)?;
    blocking(&lab, move |lab| sign_in(lab, &credentials, name.as_deref())).await
}

fn sign_in(lab: &Lab, credentials: &Credentials, name: Option<&str>) -> Reply {
    let (admitted, guest) = lab.sign_in(credentials, name)?;
    reply(json!({ "name": admitted.identity.name, "guest": guest, "player": admitted.secret }))
}

#[derive(Deserialize)]
pub struct Boards {
    game: Option<String>,
    pack: Option<String>,
    limit: Option<usize>,
    /// Only the instructor may choose.
    class: Option<String>,
}

pub async fn leaderboard(
    State(lab): Shared,
    credentials: Credentials,
    Query(wanted): Query<Boards>,
) -> Reply {
    let (viewer, stale) = lab.identify_viewer(&credentials)?;
    if let Some(refusal) = stale {
        tokio::time::sleep(refusal.delay).await;
    }
    blocking(&lab, move |lab| {
        let directory = lab.store.directory();
        let class = match &viewer {
            Viewer::Instructor => wanted.class.as_deref(),
            Viewer::Player(id) => {
                directory.players.get(id).filter(|it| it.code.is_some()).map(|it| &*it.class)
            }
            Viewer::Anyone => None,
        };
        let mut boards =
            lab.leaderboards(&viewer, &lab.class(class)?.id, wanted.limit.unwrap_or(10))?;
        let fits = |wanted: &Option<String>, name: &str| {
            wanted.as_ref().is_none_or(|it| same_name(it, name))
        };
        boards.retain(|board| fits(&wanted.game, &board.game) && fits(&wanted.pack, &board.pack));
        reply(boards)
    })
    .await
}
