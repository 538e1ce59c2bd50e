//! The routes of workers, which are all that a worker's token opens. `docs/workers.md` lists them.

use std::time::Duration;

use axum::{
    Extension, Json,
    body::Body,
    extract::{Path, Request, State},
    middleware::Next,
    response::Response,
};
use labcade_lab::{
    LabError,
    coursework::jobs::{
        JobFile,
        messages::{Capacity, Lease, Renewal},
    },
};
use labcade_storage::store::now;
use tokio::time::{Instant, sleep};

use super::{
    Answer, ApiError, Done, LabState, blocking,
    downloads::{BYTES, attachment, file_body},
    extract::{Caller, Form, parse_json, read_body},
    perform,
    staff::ask_for_token,
};

/// A worker with nothing to do is answered after this long, which is within a proxy's patience.
const LONG_POLL: Duration = Duration::from_secs(20);
const CHANGE_POLL: Duration = Duration::from_millis(50);
/// Nothing is stored when a lease runs out, so the queue is read this often anyway.
const QUEUE_POLL: Duration = Duration::from_secs(1);
/// A handed-in game's room may stand empty until this many seconds after it was asked for.
const EMPTY_ROOM_SECONDS: u64 = 90;
const MAX_RESULT_BYTES: usize = 64 << 20;

/// The id of the worker that sent a request.
#[derive(Clone)]
pub struct Worker(String);

pub async fn require_worker(
    State(lab): LabState,
    Caller(credentials): Caller,
    mut request: Request,
    next: Next,
) -> Response {
    match lab.accounts.check_worker(&credentials) {
        Ok(id) => {
            request.extensions_mut().insert(Worker(id));
            next.run(request).await
        }
        Err(refusal) => ask_for_token(refusal),
    }
}

/// Answers with a job as soon as one is waiting, or after a while with null.
pub async fn lease(
    State(lab): LabState,
    Caller(credentials): Caller,
    Form(capacity): Form<Capacity>,
) -> Answer<Option<Lease>> {
    let deadline = Instant::now() + LONG_POLL;
    while Instant::now() < deadline {
        // The token may be revoked meanwhile.
        let worker = lab.accounts.check_worker(&credentials)?;
        let (seen, read_at) = (lab.generations().coursework, Instant::now());
        if let Some(lease) = blocking(&lab, move |lab| lab.jobs.lease(&worker, capacity)).await? {
            return Ok(Json(Some(lease)));
        }
        while lab.generations().coursework == seen && read_at.elapsed() < QUEUE_POLL {
            sleep(CHANGE_POLL).await;
        }
    }
    Ok(Json(None))
}

pub async fn renew(
    State(lab): LabState,
    Extension(Worker(worker)): Extension<Worker>,
    Path(id): Path<String>,
    Form(Renewal { room }): Form<Renewal>,
) -> Answer<Done> {
    let mut is_empty = false;
    if let Some(code) = &room {
        let mut rooms = lab.rooms.listings().await.into_iter().map(|(listing, _)| listing);
        is_empty =
            !rooms.any(|it| it.room == *code && (it.spectators > 0 || !it.players.is_empty()));
    }
    perform(&lab, move |lab| {
        if is_empty && lab.jobs.held(&worker, &id)?.created_at + EMPTY_ROOM_SECONDS < now() {
            lab.handed_in_games.give_up(&id, "everyone has left")?;
        }
        lab.jobs.renew(&worker, &id, room)
    })
    .await
}

pub async fn file(
    State(lab): LabState,
    Extension(Worker(worker)): Extension<Worker>,
    Path((id, file)): Path<(String, String)>,
) -> Result<Response, ApiError> {
    let body = blocking(&lab, move |lab| match lab.jobs.file(&worker, &id, &file)? {
        JobFile::Stored(path) => {
            std::fs::File::open(path).map(file_body).map_err(LabError::internal)
        }
        JobFile::Made(bytes) => Ok(bytes.into()),
    });
    Ok(attachment("file", BYTES, body.await?))
}

pub async fn finish(
    State(lab): LabState,
    Extension(Worker(worker)): Extension<Worker>,
    Path(id): Path<String>,
    body: Body,
) -> Answer<Done> {
    let bytes = read_body(body, MAX_RESULT_BYTES, "64 MiB").await?;
    perform(&lab, move |lab| {
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let report = parse_json(parts.next().unwrap_or_default(), |_| {})?;
        lab.jobs.finish(&lab.results, &worker, &id, report, parts.next().unwrap_or_default())
    })
    .await
}
