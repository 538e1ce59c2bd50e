//! A student's own packs and fighters.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{Path, Query, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use labcade_engine::Viewer;
use labcade_game_api::pack::MAX_PACK_BYTES;
use labcade_lab::{
    Lab,
    packs::{self, PackFile, UploadReport, UploadTarget},
};
use labcade_storage::store::StoredPack;
use serde::Deserialize;

use super::{
    Answer, ApiError, Done, LabState, answer,
    downloads::{DownloadLimiter, ZIP, attachment},
    extract::{VerifiedViewer, expected_bytes, parse_json, read_body},
    perform,
};

/// An upload may hold a full pack, and the zip's own records.
pub const MAX_UPLOAD_BYTES: usize = MAX_PACK_BYTES + (1 << 20);

static LIMITER: DownloadLimiter = DownloadLimiter::new();

#[derive(Deserialize)]
pub struct UploadQuery {
    /// The pack's name.
    name: Option<String>,
    /// The name that the file had on the sender's machine, which the findings then use.
    file: Option<String>,
}

impl UploadQuery {
    fn target(&self, viewer: &Viewer, game: &str) -> Result<UploadTarget, ApiError> {
        Ok(UploadTarget::new(viewer, game, self.name.as_deref().unwrap_or("mine"))?)
    }
}

#[derive(Deserialize)]
pub struct VersionChoice {
    /// The version's number. Without one, the latest version is meant.
    pub version: Option<u32>,
}

#[derive(Deserialize)]
pub struct TemplateQuery {
    /// Whether the template is for a fighter rather than a pack.
    #[serde(default)]
    fighter: bool,
}

pub async fn upload(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(game): Path<String>,
    Query(query): Query<UploadQuery>,
    body: Body,
) -> Result<Response, ApiError> {
    receive_upload(lab, query.target(&viewer, &game)?.following_content(), query, body).await
}

/// Receives, checks and stores a zip or a single file.
pub async fn receive_upload(
    lab: Arc<Lab>,
    target: UploadTarget,
    query: UploadQuery,
    body: Body,
) -> Result<Response, ApiError> {
    let place = lab.check_queue.reserve(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let report = match read_body(body, MAX_UPLOAD_BYTES, "32 MiB").await {
        Ok(bytes) => {
            place.run(move || lab.uploads.upload(&target, query.file.as_deref(), &bytes)).await?
        }
        Err(error) if error.code == "too-large" => UploadReport::too_large(&target, error.message),
        Err(error) => return Err(error),
    };
    Ok(report_response(report))
}

/// Checks the level editor's files, and stores them if the draft asks for that.
pub async fn submit_draft(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(game): Path<String>,
    Query(query): Query<UploadQuery>,
    body: Body,
) -> Result<Response, ApiError> {
    let target = query.target(&viewer, &game)?;
    let place = lab.check_queue.reserve(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let bytes = read_body(body, MAX_UPLOAD_BYTES, "32 MiB").await?;
    let check = move || lab.uploads.submit_draft(&viewer, &target, &parse_json(&bytes, |_| {})?);
    Ok(report_response(place.run(check).await?))
}

fn report_response(report: UploadReport) -> Response {
    let status = if report.verdict.ok { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
    (status, Json(report)).into_response()
}

pub async fn template(
    _: VerifiedViewer,
    Path(game): Path<String>,
    Query(query): Query<TemplateQuery>,
) -> Answer<Vec<PackFile>> {
    Ok(Json(packs::template(&game, query.fighter)?))
}

pub async fn list_own(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
) -> Answer<Vec<StoredPack>> {
    Ok(Json(lab.uploads.list_own(&viewer)?))
}

/// Answers with a [`PackWithFiles`](packs::PackWithFiles).
pub async fn open(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Query(choice): Query<VersionChoice>,
) -> Response {
    LIMITER.serve(answer(&lab, move |lab| lab.uploads.open(&viewer, &id, choice.version))).await
}

pub async fn zip(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Query(choice): Query<VersionChoice>,
) -> Result<Response, ApiError> {
    // Compressing a pack is as slow as checking one, so it waits in the same queue.
    let place = lab.check_queue.reserve(0)?;
    let build = async {
        let zip = place.run(move || lab.uploads.zip(&viewer, &id, choice.version)).await?;
        Ok::<_, ApiError>(attachment("pack.zip", ZIP, zip))
    };
    Ok(LIMITER.serve(build).await)
}

pub async fn remove(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<Done> {
    perform(&lab, move |lab| lab.uploads.remove(&viewer, &id)).await
}
