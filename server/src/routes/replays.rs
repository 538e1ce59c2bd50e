//! Replays, and the pictures of the packs that matches are played on.
//!
//! [`Visibility::replay_access`](labcade_lab::visibility::Visibility::replay_access) decides what a
//! viewer may download.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::{Path, Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use image::ImageFormat;
use labcade_engine::{Command, Viewer};
use labcade_lab::{Lab, LabError, visibility::ReplayAccess};
use labcade_shared::{message::ReplayListing, replay::without_provenance};
use serde::Deserialize;

use super::{
    Answer, ApiError, LabState, answer, blocking,
    downloads::{DownloadLimiter, attachment},
    extract::AnyViewer,
};

const DEFAULT_LIST_ROWS: usize = 1_000;
/// For a moment after a match ends, its replay is neither in its room nor on the disk. A download
/// is tried this many times while it waits for the file.
const MAX_TRIES: u32 = 200;
const RETRY_PAUSE: Duration = Duration::from_millis(25);

#[derive(Deserialize)]
pub struct ListQuery {
    limit: Option<usize>,
}

/// Lists the finished replays that the viewer may watch, newest first.
pub async fn list(
    State(lab): LabState,
    AnyViewer(viewer): AnyViewer,
    Query(query): Query<ListQuery>,
) -> Answer<Vec<ReplayListing>> {
    answer(&lab, move |lab| {
        let replays = lab.replays.newest_first().into_iter();
        let visible =
            replays.filter(|it| lab.visibility.may_see_replay(&viewer, it.facts.as_ref()));
        let rows = visible.take(query.limit.unwrap_or(DEFAULT_LIST_ROWS));
        Ok(rows.map(|replay| replay.listing.clone()).collect())
    })
    .await
}

/// Sends a finished replay, or a running match's replay so far.
pub async fn download(
    State(lab): LabState,
    AnyViewer(viewer): AnyViewer,
    Path(id): Path<String>,
) -> Response {
    static LIMITER: DownloadLimiter = DownloadLimiter::new();
    let build = async {
        let bytes = read_replay(&lab, &viewer, &id).await?;
        Ok::<_, ApiError>(attachment(&format!("{id}.replay"), "application/octet-stream", bytes))
    };
    LIMITER.serve(build).await
}

/// Checks that the viewer may have a replay, and reads as much of it as they may have.
async fn read_replay(lab: &Arc<Lab>, viewer: &Viewer, id: &str) -> Result<Vec<u8>, ApiError> {
    for _ in 0..MAX_TRIES {
        let running = if lab.replays.exists(id) { None } else { lab.rooms.unfinished(id).await };
        let finished = lab.replays.meta(id);
        let facts = match &finished {
            Some(replay) => replay.facts.clone(),
            None => Some(running.ok_or_else(no_such_replay)?),
        };
        let viewer = viewer.clone();
        let check = move |lab: &Lab| Ok(lab.visibility.replay_access(&viewer, facts.as_ref()));
        let access = blocking(lab, check).await?;
        if access == ReplayAccess::Denied {
            break;
        }
        if finished.is_some() {
            let id = id.to_owned();
            return blocking(lab, move |lab| read_file(lab, &id, access)).await;
        }
        // A running match's replay never holds the seed or the inputs.
        if let Some(bytes) = lab.rooms.run(Command::ReplaySoFar(id.into())).await.replay() {
            return Ok(bytes);
        }
        tokio::time::sleep(RETRY_PAUSE).await;
    }
    Err(no_such_replay().into())
}

fn read_file(lab: &Lab, id: &str, access: ReplayAccess) -> Result<Vec<u8>, LabError> {
    let file = std::fs::read(lab.replays.path(id)).map_err(|_| no_such_replay())?;
    if access == ReplayAccess::Full {
        return Ok(file);
    }
    without_provenance(&file).map_err(|_| no_such_replay())
}

fn no_such_replay() -> LabError {
    LabError::not_found("not-found", "replay")
}

/// Sends the picture that has this hash, from any pack that a node has loaded.
pub async fn picture(
    State(lab): LabState,
    _: AnyViewer,
    Path(hash): Path<String>,
) -> Result<Response, ApiError> {
    let wanted = hash.clone();
    let picture = match blocking(&lab, move |lab| Ok(lab.catalog.picture(&wanted))).await? {
        None => lab.rooms.picture_from_peers(&hash).await,
        own => own,
    };
    let picture = picture.ok_or_else(|| LabError::not_found("not-found", "picture"))?;
    let media_type = match image::guess_format(&picture) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format.to_mime_type(),
        // Any other picture is a sprite, which is text.
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, Bytes::from_owner(picture)).into_response())
}
