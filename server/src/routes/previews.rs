//! The editor's picture of a level, its solver, and playing it before it is saved.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
};
use labcade_engine::Viewer;
use labcade_game_api::editor::Solution;
use labcade_lab::{
    Lab, LabError,
    packs::{CheckQueue, LevelRequest, OpenLevel, Preview, TrialOffer},
};

use super::{
    Answer, LabState,
    extract::{VerifiedViewer, expected_bytes, parse_json, read_body},
    uploads::MAX_UPLOAD_BYTES,
};

pub async fn preview(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(game): Path<String>,
    body: Body,
) -> Answer<Preview> {
    with_level(&lab, &lab.preview_queue, viewer, game, body, |_, level, request| {
        Ok(level.map(|level| level.preview(request)).unwrap_or_default())
    })
    .await
}

pub async fn solve(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(game): Path<String>,
    body: Body,
) -> Answer<Solution> {
    with_level(&lab, &lab.check_queue, viewer, game, body, |_, level, _| {
        Ok(level.ok_or_else(no_level)?.solve())
    })
    .await
}

pub async fn offer_trial(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(game): Path<String>,
    body: Body,
) -> Answer<TrialOffer> {
    with_level(&lab, &lab.preview_queue, viewer, game, body, |lab, level, _| {
        level.ok_or_else(no_level)?.offer_trial(&lab.offers)
    })
    .await
}

fn no_level() -> LabError {
    LabError::invalid("these files have no level")
}

/// Receives a draft, and runs a job on its level once the queue gets to it.
async fn with_level<T: Send + 'static>(
    lab: &Arc<Lab>,
    queue: &CheckQueue,
    viewer: Viewer,
    game: String,
    body: Body,
    job: fn(&Lab, Option<OpenLevel>, &LevelRequest) -> Result<T, LabError>,
) -> Answer<T> {
    let place = queue.reserve(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let (lab, bytes) = (lab.clone(), read_body(body, MAX_UPLOAD_BYTES, "32 MiB").await?);
    let run = move || {
        let request = parse_json(&bytes, |_| {})?;
        job(&lab, OpenLevel::find(&lab.uploads, &viewer, &game, &request)?, &request)
    };
    Ok(Json(place.run(run).await?))
}
