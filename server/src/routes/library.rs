//! The instructor's view of packs: what is on offer, and what students have uploaded.

use axum::{
    body::Body,
    extract::{Path, Query, State},
    response::Response,
};
use labcade_engine::Viewer;
use labcade_lab::packs::{AuthoredPack, GameOffer, OfferUpdate, UploadTarget, Versions};
use serde::{Deserialize, Serialize};

use super::{
    Answer, ApiError, Done, LabState, answer, blocking,
    downloads::{ZIP, attachment},
    extract::{ClassQuery, Form},
    perform,
    uploads::{UploadQuery, VersionChoice, receive_upload},
};

/// The answer to approving an upload.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Approved {
    /// The name under which everyone sees the upload.
    name: String,
}

#[derive(Deserialize)]
pub struct ZipQuery {
    class: Option<String>,
    /// The value `all` asks for every version. Otherwise the zip holds only the latest.
    versions: Option<String>,
}

pub async fn upload(
    State(lab): LabState,
    Path((game, name)): Path<(String, String)>,
    Query(query): Query<UploadQuery>,
    body: Body,
) -> Result<Response, ApiError> {
    receive_upload(lab, UploadTarget::new(&Viewer::Instructor, &game, &name)?, query, body).await
}

pub async fn list(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Answer<Vec<AuthoredPack>> {
    let class = lab.classes.find(query.class.as_deref())?.id;
    answer(&lab, move |lab| lab.uploads.list_class(&class)).await
}

pub async fn zip(
    State(lab): LabState,
    Query(query): Query<ZipQuery>,
) -> Result<Response, ApiError> {
    let class = lab.classes.find(query.class.as_deref())?.id;
    let versions =
        if query.versions.as_deref() == Some("all") { Versions::All } else { Versions::Latest };
    let zip = blocking(&lab, move |lab| lab.uploads.zip_class(&class, versions)).await?;
    Ok(attachment("packs.zip", ZIP, zip))
}

pub async fn approve(
    State(lab): LabState,
    Path(id): Path<String>,
    Form(choice): Form<VersionChoice>,
) -> Answer<Approved> {
    answer(&lab, move |lab| Ok(Approved { name: lab.uploads.approve(&id, choice.version)? })).await
}

pub async fn withdraw(State(lab): LabState, Path(id): Path<String>) -> Answer<Done> {
    perform(&lab, move |lab| lab.uploads.withdraw_approval(&id)).await
}

pub async fn offers(State(lab): LabState) -> Answer<Vec<GameOffer>> {
    answer(&lab, |lab| Ok(lab.offers.list_all())).await
}

pub async fn update_offer(State(lab): LabState, Form(update): Form<OfferUpdate>) -> Answer<Done> {
    perform(&lab, move |lab| lab.offers.update(&update)).await
}
