//! The lists and files that anyone with the lab code may fetch.

use std::time::Duration;

use axum::{
    Json,
    extract::{FromRequestParts, Path, Query, Request, State},
    http::{StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use labcade_shared::{message::ErrorCode, replay::without_provenance};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::{task::spawn_blocking, time::sleep};

use super::{App, Downloads};
use crate::{
    authority::{Credentials, MatchFacts, Viewer},
    cluster::AllRooms,
};

const USUAL_REPLAY_ROWS: usize = 1_000;
/// A replay's end is written within moments of the match's. This is how to wait for it.
const ENDING_PAUSE: Duration = Duration::from_millis(25);
const ENDING_TRIES: u32 = 200;

type Answer = Result<Response, Response>;

impl FromRequestParts<App> for Viewer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let Ok(credentials) = Credentials::from_request_parts(parts, app).await;
        let authority = app.authority.clone();
        let refusal = match blocking(move || authority.viewer(&credentials)).await? {
            Ok(viewer) => return Ok(viewer),
            Err(refusal) => refusal,
        };
        sleep(refusal.delay).await;
        let is_barred = refusal.code == ErrorCode::Kicked;
        let status = if is_barred { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED };
        Err(failure(status, refusal.code, &refusal.message))
    }
}

/// In a cluster, an answer includes whatever any node had confirmed before the question.
pub async fn catch_up(State(rooms): State<AllRooms>, request: Request, next: Next) -> Response {
    if let Some(node) = rooms.node().filter(|_| request.uri().path().starts_with("/api/")) {
        node.catch_up().await;
    }
    next.run(request).await
}

pub async fn games(State(app): State<App>, viewer: Viewer) -> Answer {
    blocking(move || {
        let mut games = app.catalog.listings();
        app.authority.offer(&viewer, &mut games);
        list(&games)
    })
    .await
}

pub async fn rooms(State(app): State<App>, viewer: Viewer) -> Answer {
    let rooms = app.rooms.listings().await.into_iter();
    blocking(move || {
        let seen = rooms.filter(|(_, facts)| app.authority.may_see(&viewer, facts));
        list(&seen.map(|(listing, _)| listing).collect::<Vec<_>>())
    })
    .await
}

#[derive(Deserialize)]
pub struct Rows {
    limit: Option<usize>,
}

pub async fn replays(State(app): State<App>, viewer: Viewer, Query(rows): Query<Rows>) -> Answer {
    blocking(move || {
        let cards = app.replays.newest_first();
        let seen = cards.iter().filter(|card| may_see(&app, &viewer, card.facts.as_ref()));
        let listings = seen.take(rows.limit.unwrap_or(USUAL_REPLAY_ROWS)).map(|card| &card.listing);
        list(&listings.collect::<Vec<_>>())
    })
    .await
}

pub async fn replay(State(app): State<App>, viewer: Viewer, Path(id): Path<String>) -> Response {
    static REPLAYS: Downloads = Downloads::new();
    REPLAYS.serve(find_replay(app, viewer, id)).await
}

async fn find_replay(app: App, viewer: Viewer, id: String) -> Answer {
    let missing = || failure(StatusCode::NOT_FOUND, "not-found", "there is no such replay");
    for _ in 0..ENDING_TRIES {
        let unfinished =
            if app.replays.exists(&id) { None } else { app.rooms.unfinished(&id).await };
        let card = app.replays.card(&id);
        let is_finished = card.is_some();
        let facts =
            card.map(|card| card.facts.clone()).or(unfinished.map(Some)).ok_or_else(missing)?;
        let (asker, viewer) = (app.clone(), viewer.clone());
        let rights = move || {
            let hides_seed =
                facts.as_ref().is_some_and(|it| asker.authority.hides_seed(&viewer, it));
            (may_see(&asker, &viewer, facts.as_ref()), hides_seed)
        };
        let (true, hides_seed) = blocking(rights).await? else { break };
        let bytes = if is_finished {
            let file = tokio::fs::read(app.replays.path(&id)).await.map_err(|_| missing())?;
            let served = move || if hides_seed { without_provenance(&file) } else { Ok(file) };
            Some(blocking(served).await?.map_err(|_| missing())?)
        } else {
            app.rooms.replay_so_far(&id).await
        };
        if let Some(bytes) = bytes {
            let name =
                [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.replay\""))];
            return Ok((name, [(header::CACHE_CONTROL, "no-store")], bytes).into_response());
        }
        sleep(ENDING_PAUSE).await;
    }
    Err(missing())
}

pub async fn asset(State(app): State<App>, _: Viewer, Path(hash): Path<String>) -> Answer {
    let wanted = hash.clone();
    let picture = match blocking(move || app.catalog.picture(&wanted)).await? {
        None => app.rooms.picture_from_elsewhere(&hash).await,
        own => own,
    };
    let picture = picture
        .ok_or_else(|| failure(StatusCode::NOT_FOUND, "not-found", "there is no such picture"))?;
    let kind = match *picture {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, ..] => "image/jpeg",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, Bytes::from_owner(picture)).into_response())
}

fn may_see(app: &App, viewer: &Viewer, facts: Option<&MatchFacts>) -> bool {
    facts.map_or(*viewer == Viewer::Instructor, |facts| app.authority.may_see(viewer, facts))
}

fn list(rows: &impl Serialize) -> Response {
    ([(header::CACHE_CONTROL, "no-store")], Json(rows)).into_response()
}

fn failure(status: StatusCode, code: impl Serialize, message: &str) -> Response {
    (status, Json(json!({ "code": code, "message": message }))).into_response()
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Response> {
    spawn_blocking(work).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}
