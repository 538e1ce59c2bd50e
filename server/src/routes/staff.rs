//! Assistants and workers: their tokens, and what an assistant's allows.

use axum::{
    Extension,
    extract::{MatchedPath, Path, Request, State},
    http::{Method, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use labcade_lab::{
    LabError,
    coursework::jobs::WorkerStatus,
    staff::{Actor, AddedStaff, NewStaff, StaffRow},
};
use labcade_match::Refusal;
use serde::Serialize;

use super::{
    Answer, ApiError, Done, LabState, answer,
    extract::{Caller, Form},
    perform,
};

/// An assistant may read anything but these, which hold students' personal codes.
const HIDDEN_FROM_ASSISTANTS: [&str; 2] = ["/api/admin/roster.csv", "/api/admin/slips"];
/// An assistant may change nothing but through these.
const OPEN_TO_ASSISTANTS: [&str; 8] = [
    "/api/admin/contests/{id}/mark-again",
    "/api/admin/contests/{id}/players/{player}/deadline",
    "/api/admin/contests/{id}/players/{player}/mark",
    "/api/admin/contests/{id}/players/{player}/rerun",
    "/api/admin/contests/{id}/players/{player}/speed",
    "/api/admin/contests/{id}/players/{player}/team",
    "/api/me",
    "/api/submissions/{id}/play",
];

/// The staff, and how the workers stand.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StaffList {
    /// The assistant who is asking, or null for the instructor.
    you: Option<String>,
    /// The assistants and workers whose tokens work, oldest first.
    members: Vec<StaffRow>,
    /// How the workers stand.
    workers: WorkerStatus,
}

pub async fn list(State(lab): LabState, Extension(actor): Extension<Actor>) -> Answer<StaffList> {
    let you = match actor {
        Actor::Instructor => None,
        Actor::Assistant(id) => Some(id),
    };
    answer(&lab, |lab| {
        Ok(StaffList { you, members: lab.staff.list(), workers: lab.jobs.status()? })
    })
    .await
}

pub async fn add(State(lab): LabState, Form(request): Form<NewStaff>) -> Answer<AddedStaff> {
    answer(&lab, move |lab| lab.staff.add(&request)).await
}

pub async fn revoke(State(lab): LabState, Path(id): Path<String>) -> Answer<Done> {
    perform(&lab, move |lab| lab.staff.revoke(&id)).await
}

/// Lets in the instructor and assistants, and tells the handler who it is.
pub async fn require_staff(
    State(lab): LabState,
    Caller(credentials): Caller,
    mut request: Request,
    next: Next,
) -> Response {
    match lab.accounts.check_staff(&credentials) {
        Ok(actor) => {
            request.extensions_mut().insert(actor);
            next.run(request).await
        }
        Err(refusal) => ask_for_token(refusal),
    }
}

pub fn ask_for_token(refusal: Refusal) -> Response {
    ([(header::WWW_AUTHENTICATE, "Bearer")], ApiError::from(refusal)).into_response()
}

/// An assistant sees as the instructor does on every route, so this stands before them all. A new
/// route that changes something is closed to assistants until it is listed here.
pub async fn limit_assistants(
    State(lab): LabState,
    Caller(credentials): Caller,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let is_open = match *request.method() {
        Method::GET | Method::HEAD => !HIDDEN_FROM_ASSISTANTS.contains(&route.as_str()),
        _ => OPEN_TO_ASSISTANTS.contains(&route.as_str()),
    };
    if is_open || !lab.accounts.is_assistant(&credentials) {
        return next.run(request).await;
    }
    let message = "an assistant can see, mark and extend; this needs the instructor";
    ApiError::from(LabError::Forbidden(message.into())).into_response()
}
