//! The editor's drafts, and running those that are programs. `docs/editor.md` lists the routes.

use axum::{
    Json,
    body::Body,
    extract::{Path, Query, State},
    response::Response,
};
use labcade_lab::{
    LabError,
    drafts::{DraftWithFiles, Run, RunRequest, author_id},
    packs::{PackFile, ZipBuilder},
};
use labcade_storage::store::drafts::StoredDraft;
use serde::{Deserialize, Serialize};

use super::{
    Answer, ApiError, Done, LabState, answer,
    downloads::{DownloadLimiter, ZIP, attachment},
    extract::{Form, VerifiedViewer, expected_bytes, parse_json, read_body},
    perform,
    uploads::MAX_UPLOAD_BYTES,
};
use crate::starters::STARTERS;

static LIMITER: DownloadLimiter = DownloadLimiter::new();

/// An author's drafts.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DraftList {
    /// The author's id, which is no secret.
    author: String,
    /// The drafts, the one that was edited last first.
    drafts: Vec<StoredDraft>,
    /// Why the author cannot run programs on this server, or null if they can.
    cannot_run: Option<&'static str>,
}

/// What a new program starts from.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ProgramStarter {
    /// Its id, which is the `kind` of its drafts.
    id: &'static str,
    /// The command that runs it on its author's machine.
    command: &'static str,
    /// Its source.
    file: PackFile,
}

#[derive(Deserialize)]
pub struct ImportQuery {
    /// The name that the file had on the sender's machine.
    file: String,
    /// The draft's name.
    name: Option<String>,
    /// The game that the file is for, should its content not tell.
    game: Option<String>,
}

#[derive(Deserialize)]
pub struct ClaimForm {
    /// The guest's secret.
    guest: String,
    /// The ids of the drafts to take.
    #[serde(default)]
    drafts: Vec<String>,
}

#[derive(Deserialize)]
pub struct ZipQuery {
    /// Whether a program's kit goes beside its files.
    #[serde(default)]
    kit: bool,
}

pub async fn starters(_: VerifiedViewer) -> Answer<Vec<ProgramStarter>> {
    let all = STARTERS.iter().map(|starter| {
        let (path, text) = starter.source();
        let file = PackFile { path, text: Some(text.into()) };
        ProgramStarter { id: starter.id, command: starter.command, file }
    });
    Ok(Json(all.collect()))
}

pub async fn list(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
) -> Answer<DraftList> {
    answer(&lab, move |lab| {
        Ok(DraftList {
            author: author_id(&viewer)?.into(),
            drafts: lab.drafts.list(&viewer)?,
            cannot_run: lab.draft_runs.obstacle(&lab.jobs, &viewer)?,
        })
    })
    .await
}

pub async fn import(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Query(query): Query<ImportQuery>,
    body: Body,
) -> Answer<DraftWithFiles> {
    author_id(&viewer)?;
    let place = lab.check_queue.reserve(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let bytes = read_body(body, MAX_UPLOAD_BYTES, "32 MiB").await?;
    let ImportQuery { file, name, game } = query;
    let name = name.unwrap_or_else(|| "mine".into());
    let import = move || lab.drafts.import(&viewer, &name, &file, game.as_deref(), &bytes);
    Ok(Json(place.run(import).await?))
}

/// Answers with a [`DraftWithFiles`].
pub async fn open(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Response {
    LIMITER.serve(answer(&lab, move |lab| lab.drafts.open(&viewer, &id))).await
}

pub async fn update(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    body: Body,
) -> Answer<StoredDraft> {
    author_id(&viewer)?;
    // The place only bounds the memory of bodies. An edit does not wait for the queue's checks.
    let place = lab.check_queue.reserve(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let bytes = read_body(body, MAX_UPLOAD_BYTES, "32 MiB").await?;
    answer(&lab, move |lab| {
        let _held = place;
        lab.drafts.update(&viewer, &id, parse_json(&bytes, |_| {})?)
    })
    .await
}

pub async fn remove(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<Done> {
    perform(&lab, move |lab| lab.drafts.remove(&viewer, &id)).await
}

pub async fn claim(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Form(form): Form<ClaimForm>,
) -> Answer<Vec<StoredDraft>> {
    answer(&lab, move |lab| lab.drafts.claim(&viewer, &form.guest, &form.drafts)).await
}

pub async fn zip(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Query(query): Query<ZipQuery>,
) -> Result<Response, ApiError> {
    // Compressing a draft is as slow as checking one, so it waits in the same queue.
    let place = lab.check_queue.reserve(0)?;
    let zip = move || {
        let (draft, mut files) = lab.drafts.read(&viewer, &id)?;
        let starter = STARTERS.iter().find(|it| query.kit && it.id == draft.details.kind);
        for (path, text) in starter.into_iter().flat_map(|starter| starter.kit()) {
            if files.bytes(&path).is_none() {
                files.insert(&path, text.as_bytes());
            }
        }
        ZipBuilder::of(&files).map_err(LabError::internal)
    };
    let build = async { Ok::<_, ApiError>(attachment("draft.zip", ZIP, place.run(zip).await?)) };
    Ok(LIMITER.serve(build).await)
}

pub async fn restore_points(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<Vec<StoredDraft>> {
    answer(&lab, move |lab| lab.drafts.restore_points(&viewer, &id)).await
}

pub async fn add_restore_point(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<StoredDraft> {
    answer(&lab, move |lab| lab.drafts.add_restore_point(&viewer, &id)).await
}

pub async fn start_run(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Form(request): Form<RunRequest>,
) -> Answer<Option<Run>> {
    answer(&lab, move |lab| lab.draft_runs.start(&lab.drafts, &lab.jobs, &viewer, &id, request))
        .await
}

pub async fn latest_run(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<Option<Run>> {
    answer(&lab, move |lab| lab.draft_runs.latest(&viewer, &id)).await
}

pub async fn stop_run(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<Done> {
    perform(&lab, move |lab| lab.draft_runs.stop(&viewer, &id)).await
}
