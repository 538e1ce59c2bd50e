//! A student's own packs and fighters.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::{Path, Query, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use labcade_games::pack::{MAX_FILE_BYTES, MAX_PACK_BYTES, Source, decode_text, has_extension};
use labcade_shared::message::ErrorCode;
use serde::Deserialize;
use serde_json::json;

use super::{
    Reply, Shared, blocking, done, download,
    extract::{self, Visitor, expected_bytes, parse_json, receive},
    reply,
};
use crate::{
    authority::{Refusal, Viewer},
    lab::{
        Lab, Problem,
        packs::{
            Answer, Destination, ZipFile, check_path, read_draft, read_upload, tidy_pack_name,
        },
        tag,
    },
    net::Downloads,
    store::{Change, StoredPack},
};

/// A full pack, and the zip's own records.
const MAX_UPLOAD_BYTES: usize = MAX_PACK_BYTES + (1 << 20);

static DOWNLOADS: Downloads = Downloads::new();

#[derive(Deserialize)]
pub struct Sent {
    name: Option<String>,
    /// The name that the file had, which findings then use.
    pub file: Option<String>,
}

/// The author's id, or none for the instructor.
fn author(viewer: &Viewer) -> Result<Option<String>, Problem> {
    match viewer {
        Viewer::Player(id) => Ok(Some(id.clone())),
        Viewer::Instructor => Ok(None),
        Viewer::Anyone => {
            Err(Refusal::new(ErrorCode::BadCode, "this needs a player's secret in X-Player").into())
        }
    }
}

fn destination(viewer: &Viewer, game: &str, sent: &Sent) -> Result<Destination, Problem> {
    let owner = author(viewer)?;
    let name = tidy_pack_name(sent.name.as_deref().unwrap_or("mine"))?;
    Ok(Destination { owner, game: extract::game(game)?, name })
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let status =
            if self.verdict.ok { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
        (status, Json(self)).into_response()
    }
}

pub async fn upload(
    State(lab): Shared,
    Visitor(viewer): Visitor,
    Path(game): Path<String>,
    Query(sent): Query<Sent>,
    body: Body,
) -> Result<Answer, Problem> {
    take_upload(lab, destination(&viewer, &game, &sent)?, sent.file, body).await
}

/// Receives, checks and keeps a zip or a single file.
pub async fn take_upload(
    lab: Arc<Lab>,
    to: Destination,
    file: Option<String>,
    body: Body,
) -> Result<Answer, Problem> {
    let ticket = lab.checker.queue(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let bytes = match receive(body, MAX_UPLOAD_BYTES, "32 MiB").await {
        Err(problem) if problem.code == "too-large" => {
            return Ok(Answer::too_large(&to, problem.message));
        }
        received => received?,
    };
    let check = move || {
        let reading = read_upload(to.game, &to.name, file.as_deref(), &bytes);
        lab.keep_upload(&to, if to.owner.is_some() { reading } else { reading.or_as_pack(to.game) })
    };
    ticket.run(check).await
}

/// The editor's files.
#[derive(Deserialize)]
struct Draft {
    /// Each file's text; null takes the file from `base`, as for a picture.
    files: BTreeMap<String, Option<String>>,
    /// The id of the version that was opened.
    base: Option<String>,
    /// Whether to run the searches and keep it. Otherwise it is only loaded, which is quick.
    #[serde(default)]
    save: bool,
}

pub async fn draft(
    State(lab): Shared,
    Visitor(viewer): Visitor,
    Path(game): Path<String>,
    Query(sent): Query<Sent>,
    body: Body,
) -> Result<Answer, Problem> {
    let to = destination(&viewer, &game, &sent)?;
    let ticket = lab.checker.queue(expected_bytes(&body, MAX_UPLOAD_BYTES))?;
    let bytes = receive(body, MAX_UPLOAD_BYTES, "32 MiB").await?;
    let check = move || {
        let draft: Draft = parse_json(&bytes)?;
        let reading = read_draft(to.game, assemble(&lab, &viewer, &draft)?, draft.save);
        if draft.save { lab.keep_upload(&to, reading) } else { Ok(Answer::unkept(&to, reading)) }
    };
    ticket.run(check).await
}

fn assemble(lab: &Lab, viewer: &Viewer, draft: &Draft) -> Result<Source, Problem> {
    let mut base = Source::default();
    if let Some(version) = draft.base.as_ref().filter(|_| draft.files.values().any(Option::is_none))
    {
        let directory = lab.store.directory();
        own_pack(viewer, directory.version(version).map(|(pack, _)| pack))?;
        base = lab.store.files(version)?;
    }
    let mut source = Source::default();
    for (path, text) in &draft.files {
        let path = check_path(path).map_err(|finding| Problem::invalid(finding.to_string()))?;
        let bytes =
            text.as_ref().map(|text| text.as_bytes().into()).or_else(|| base.bytes(&path).cloned());
        let bytes: Arc<[u8]> = bytes
            .filter(|_| !path.is_empty())
            .ok_or_else(|| Problem::invalid(format!("\"{path}\" is no file")))?;
        source.insert(&path, bytes);
        // A lone file plays as it would if it were uploaded.
        source.entry = (draft.files.len() == 1).then_some(path);
    }
    Ok(source)
}

/// Someone else's pack is as good as not there.
fn own_pack<'a>(viewer: &Viewer, pack: Option<&'a StoredPack>) -> Result<&'a StoredPack, Problem> {
    let is_theirs =
        |pack: &&StoredPack| tag::is_instructor(viewer) || tag::is(viewer, pack.owner.as_deref());
    pack.filter(is_theirs).ok_or_else(|| Problem::not_found("no-such-pack", "pack"))
}

#[derive(Deserialize)]
pub struct Kind {
    #[serde(default)]
    fighter: bool,
}

pub async fn template(_: Visitor, Path(game): Path<String>, Query(kind): Query<Kind>) -> Reply {
    let game = extract::game(&game)?;
    let files = match (kind.fighter, game.fighter_template()) {
        (false, _) => game.template(),
        (true, Some(text)) => &[("fighter.gal", text)],
        (true, None) => return Err(Problem::not_found("no-such-pack", "template")),
    };
    reply(
        files.iter().map(|(path, text)| json!({ "path": path, "text": text })).collect::<Vec<_>>(),
    )
}

pub async fn own(State(lab): Shared, Visitor(viewer): Visitor) -> Reply {
    let (owner, directory) = (author(&viewer)?, lab.store.directory());
    let is_theirs = |pack: &&StoredPack| pack.owner == owner && directory.is_active(&pack.class);
    reply(directory.packs.iter().filter(is_theirs).collect::<Vec<_>>())
}

#[derive(Deserialize)]
pub struct Which {
    pub version: Option<u32>,
}

/// A pack, the id of its version, and that version's files.
fn open(
    lab: &Lab,
    viewer: &Viewer,
    id: &str,
    which: &Which,
) -> Result<(StoredPack, String, Source), Problem> {
    let directory = lab.store.directory();
    let pack = own_pack(viewer, directory.pack(id))?;
    let version =
        pack.version(which.version).ok_or_else(|| Problem::not_found("no-such-pack", "version"))?;
    Ok((pack.clone(), version.id.clone(), lab.store.files(&version.id)?))
}

pub async fn files(
    State(lab): Shared,
    Visitor(viewer): Visitor,
    Path(id): Path<String>,
    Query(which): Query<Which>,
) -> Response {
    let listing = blocking(&lab, move |lab| {
        let (pack, version, source) = open(lab, &viewer, &id, &which)?;
        let files = source.files().map(|(path, bytes)| {
            let is_picture = ["png", "jpg", "jpeg"].iter().any(|kind| has_extension(path, kind));
            let text = (!is_picture && bytes.len() <= MAX_FILE_BYTES).then(|| decode_text(bytes));
            json!({ "path": path, "text": text.filter(|text| !text.contains('\0')) })
        });
        reply(json!({ "pack": pack, "version": version, "files": files.collect::<Vec<_>>() }))
    });
    DOWNLOADS.serve(listing).await
}

pub async fn zip(
    State(lab): Shared,
    Visitor(viewer): Visitor,
    Path(id): Path<String>,
    Query(which): Query<Which>,
) -> Result<Response, Problem> {
    let ticket = lab.checker.queue(0)?;
    let pack = move || {
        let mut zip = ZipFile::new();
        zip.add("", &open(&lab, &viewer, &id, &which)?.2).map_err(Problem::internal)?;
        Ok(download("pack.zip", zip.finish().map_err(Problem::internal)?))
    };
    Ok(DOWNLOADS.serve(ticket.run(pack)).await)
}

pub async fn remove(State(lab): Shared, Visitor(viewer): Visitor, Path(id): Path<String>) -> Reply {
    blocking(&lab, move |lab| {
        let directory = lab.store.directory();
        if own_pack(&viewer, directory.pack(&id))?.approved.is_some()
            && !tag::is_instructor(&viewer)
        {
            return Err(Problem::conflict(
                "this pack is on offer to all, so only the instructor can delete it",
            ));
        }
        lab.store.commit(Change::RemovePack { pack: id })?;
        Ok(done())
    })
    .await
}
