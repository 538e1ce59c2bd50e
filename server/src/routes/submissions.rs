//! Handing work in, reading it back and playing it.

use std::{
    net::IpAddr,
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use axum::{
    Json,
    body::{Body, HttpBody},
    extract::{Path, Query, State},
    http::StatusCode,
    response::Response,
};
use futures_util::StreamExt;
use labcade_engine::Viewer;
use labcade_lab::{
    Lab, LabError,
    coursework::{Arrival, FileContent, FileRow, MAX_SUBMISSION_BYTES, answers::VersionRow},
};
use labcade_storage::store::{StoreError, now};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncWriteExt, BufWriter},
    time::{Instant, sleep},
};

use super::{
    Answer, ApiError, Done, LabState, answer, blocking,
    downloads::{BYTES, DownloadLimiter, attachment, file_body},
    extract::{Caller, Form, UPLOAD_TIMEOUT, VerifiedViewer},
    no_such_route, perform,
};

const WRITE_BUFFER_BYTES: usize = 256 << 10;
/// This leaves a worker time to compile a game, and is within a proxy's usual minute.
const START_TIMEOUT: Duration = Duration::from_secs(50);
const START_POLL: Duration = Duration::from_millis(100);

static LIMITER: DownloadLimiter = DownloadLimiter::new();

#[derive(Deserialize)]
pub struct HandInQuery {
    /// The name of the file in the body.
    #[serde(default)]
    name: String,
    /// The id of one of the sender's uploads, which is handed in instead.
    pack: Option<String>,
}

#[derive(Deserialize)]
pub struct PlayForm {
    seats: Option<u8>,
}

#[derive(Deserialize)]
pub struct TitleForm {
    #[serde(default)]
    title: String,
}

/// Where handed-in work can be played.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Playable {
    /// The path of the page that plays it, under the server's address.
    path: String,
    /// The code of its room, if a worker hosts it.
    room: Option<String>,
}

pub async fn hand_in(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Query(query): Query<HandInQuery>,
    body: Body,
) -> Answer<VersionRow> {
    let began = SystemTime::now();
    if let Some(pack) = query.pack {
        let place = lab.check_queue.reserve(0)?;
        return Ok(Json(
            place.run(move || lab.submissions.accept_pack(&viewer, &id, &pack)).await?,
        ));
    }
    let permit = move |lab: &Lab| lab.submissions.permit(&viewer, &id, &query.name, seconds(began));
    let permit = match blocking(&lab, permit).await {
        Ok(permit) => permit,
        Err(refusal) => return Err(after_draining(body, refusal).await),
    };
    let arrival = receive(&lab, body, began).await?;
    answer(&lab, move |lab| lab.submissions.accept(&permit, arrival)).await
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or_else(|_| now(), |time| time.as_secs())
}

/// Writes a body to the disk as it comes. It arrives when its last byte would have, had the server
/// never kept it waiting, so a busy disk makes no one late and a slow sender gains nothing.
async fn receive(lab: &Arc<Lab>, body: Body, began: SystemTime) -> Result<Arrival, ApiError> {
    let too_large = || {
        ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "too-large",
            "this is over the limit of 32 MiB",
        )
    };
    if body.size_hint().lower() > MAX_SUBMISSION_BYTES {
        return Err(after_draining(body, too_large()).await);
    }
    let (file, out) = blocking(lab, |lab| lab.submissions.create_file()).await?;
    let mut out = BufWriter::with_capacity(WRITE_BUFFER_BYTES, tokio::fs::File::from_std(out));
    let (mut hash, mut bytes, mut waited) = (Sha256::new(), 0, Duration::ZERO);
    let not_stored = |error| LabError::from(StoreError::from(error));
    let mut chunks = body.into_data_stream();
    loop {
        let asked = Instant::now();
        let next = tokio::time::timeout(UPLOAD_TIMEOUT.saturating_sub(waited), chunks.next()).await;
        waited += asked.elapsed();
        let too_slow = |_| {
            ApiError::new(
                StatusCode::REQUEST_TIMEOUT,
                "too-slow",
                "the upload is over the limit of 120 s",
            )
        };
        let Some(chunk) = next.map_err(too_slow)? else { break };
        let chunk = chunk.map_err(|_| LabError::invalid("the upload was cut short"))?;
        bytes += chunk.len() as u64;
        if bytes > MAX_SUBMISSION_BYTES {
            return Err(after_draining(Body::from_stream(chunks), too_large()).await);
        }
        hash.update(&chunk);
        out.write_all(&chunk).await.map_err(not_stored)?;
    }
    out.flush().await.map_err(not_stored)?;
    Ok(Arrival {
        file,
        sha256: format!("{:x}", hash.finalize()),
        bytes,
        at: seconds(began + waited),
    })
}

/// A sender that is cut off in mid-upload sees no answer, so a body of a likely size is read to its
/// end before it is refused.
async fn after_draining(body: Body, refusal: ApiError) -> ApiError {
    let mut left = 2 * MAX_SUBMISSION_BYTES;
    if body.size_hint().lower() <= left {
        let mut chunks = body.into_data_stream();
        let drain = async {
            while left > 0
                && let Some(Ok(chunk)) = chunks.next().await
            {
                left = left.saturating_sub(chunk.len() as u64);
            }
        };
        let _ = tokio::time::timeout(UPLOAD_TIMEOUT, drain).await;
    }
    refusal
}

pub async fn download(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Result<Response, ApiError> {
    let (submission, file) = blocking(&lab, move |lab| lab.submissions.open(&viewer, &id)).await?;
    let name =
        submission.name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
    Ok(attachment(&name, BYTES, file_body(file)))
}

pub async fn list_files(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Response {
    LIMITER
        .serve(answer::<Vec<FileRow>>(&lab, move |lab| lab.submissions.list_files(&viewer, &id)))
        .await
}

pub async fn read_file(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path((id, index)): Path<(String, usize)>,
) -> Response {
    LIMITER
        .serve(answer::<FileContent>(&lab, move |lab| {
            lab.submissions.read_file(&viewer, &id, index)
        }))
        .await
}

pub async fn check_replay(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path((id, check, side)): Path<(String, String, String)>,
) -> Response {
    let read = move |lab: &Lab| match side.as_str() {
        "replay" | "model" => lab.submissions.check_replay(&viewer, &id, &check, side == "model"),
        _ => Err(no_such_route()),
    };
    LIMITER
        .serve(async {
            blocking(&lab, read).await.map(|bytes| attachment("check.replay", BYTES, bytes))
        })
        .await
}

/// Makes work ready to play: its own authors and the staff may play any, and others what is offered.
pub async fn play(
    State(lab): LabState,
    Caller(credentials): Caller,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Form(form): Form<PlayForm>,
) -> Answer<Playable> {
    let (asker, wanted) = (viewer.clone(), id.clone());
    let own = blocking(&lab, move |lab| match lab.submissions.find(&asker, &wanted) {
        Err(_) if lab.handed_in_games.list(&asker)?.iter().any(|game| game.id == wanted) => {
            Ok(None)
        }
        found => found.map(Some),
    });
    let own = own.await?;
    let may_read = own.is_some();
    if let Some(submission) = own {
        let (place, lab) = (lab.check_queue.reserve(0)?, lab.clone());
        if let Some(path) =
            place.run(move || lab.handed_in_games.play_as_pack(&lab.uploads, &submission)).await?
        {
            return Ok(Json(Playable { path, room: None }));
        }
    }
    let job = blocking(&lab, move |lab| {
        if lab.jobs.status()?.online.is_empty() {
            return Err(LabError::conflict(
                "no worker is running, so no handed-in program can be played",
            ));
        }
        lab.handed_in_games.start(&viewer, &starter(&viewer, credentials.address), &id, form.seats)
    });
    let room = wait_for_room(&lab, job.await?, may_read).await?;
    Ok(Json(Playable { path: format!("play?room={room}"), room: Some(room) }))
}

/// Returns whose share of the workers a game uses.
fn starter(viewer: &Viewer, address: IpAddr) -> String {
    match viewer {
        Viewer::Player(id) => id.clone(),
        Viewer::Instructor => "staff".into(),
        Viewer::Anyone => address.to_string(),
    }
}

async fn wait_for_room(lab: &Arc<Lab>, job: String, may_read: bool) -> Result<String, ApiError> {
    let deadline = Instant::now() + START_TIMEOUT;
    while Instant::now() < deadline {
        let job = job.clone();
        if let Some(room) =
            blocking(lab, move |lab| lab.handed_in_games.room_of(&job, may_read)).await?
        {
            return Ok(room);
        }
        sleep(START_POLL).await;
    }
    let message = "the workers are busy with other games; try again in a few minutes";
    blocking(lab, move |lab| lab.handed_in_games.give_up(&job, message)).await?;
    Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "server-full", message))
}

pub async fn approve(
    State(lab): LabState,
    Path(id): Path<String>,
    Form(form): Form<TitleForm>,
) -> Answer<Done> {
    perform(&lab, move |lab| lab.handed_in_games.approve(&id, &form.title)).await
}

pub async fn withdraw(State(lab): LabState, Path(id): Path<String>) -> Answer<Done> {
    perform(&lab, move |lab| lab.handed_in_games.withdraw(&id)).await
}

pub async fn remove_staff_file(State(lab): LabState, Path(id): Path<String>) -> Answer<Done> {
    perform(&lab, move |lab| lab.hand_ins.remove_staff_file(&id)).await
}
