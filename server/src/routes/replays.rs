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
use labcade_lab::{
    Lab, LabError,
    drafts::DraftRuns,
    lists::{ListedReplay, ReplayQuery},
    matches::{Cast, no_such_replay},
};

use super::{
    Answer, ApiError, LabState, answer, blocking,
    downloads::{DownloadLimiter, attachment},
    extract::AnyViewer,
};

/// For a moment after a match ends, its replay is neither in its room nor on the disk. A download
/// is tried this many times while it waits for the file.
const MAX_TRIES: u32 = 200;
const RETRY_PAUSE: Duration = Duration::from_millis(25);

/// Lists the finished replays that the viewer may watch, newest first.
pub async fn list(
    State(lab): LabState,
    AnyViewer(viewer): AnyViewer,
    Query(query): Query<ReplayQuery>,
) -> Answer<Vec<ListedReplay>> {
    answer(&lab, move |lab| lab.lists.replays(&viewer, &query)).await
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
    if DraftRuns::is_replay(id) {
        let (viewer, id) = (viewer.clone(), id.to_owned());
        return blocking(lab, move |lab| lab.draft_runs.replay(&viewer, &id)).await;
    }
    for _ in 0..MAX_TRIES {
        let running = if lab.replays.exists(id) { None } else { lab.rooms.unfinished(id).await };
        let viewer = viewer.clone();
        if lab.replays.exists(id) {
            let id = id.to_owned();
            return blocking(lab, move |lab| {
                lab.matches
                    .finished_replay(&viewer, &*lab.replays.meta(&id).ok_or_else(no_such_replay)?)
            })
            .await;
        }
        let facts = running.filter(|facts| lab.visibility.may_see_match(&viewer, facts));
        let facts = facts.ok_or_else(no_such_replay)?;
        if let Some(standings) = lab.rooms.standings(id).await
            && let Some(file) = lab.rooms.run(Command::ReplaySoFar(id.into())).await.replay()
        {
            return blocking(lab, move |lab| {
                let seats = standings.into_iter().map(|seat| (seat.player_id, seat.name));
                let (seat_players, names): (Vec<_>, Vec<_>) = seats.unzip();
                let cast =
                    Cast { facts: &facts, seat_players: &seat_players, recorded_names: &names };
                lab.matches.copy_for(
                    &viewer,
                    &cast,
                    lab.matches.access(&viewer, Some(&facts))?,
                    file,
                )
            })
            .await;
        }
        tokio::time::sleep(RETRY_PAUSE).await;
    }
    Err(no_such_replay().into())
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
