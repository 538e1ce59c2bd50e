//! Hand-ins, as the staff and the students use them. `docs/coursework.md` lists these routes, and
//! `contests.rs` has those that hand-ins share with other contests.

use axum::{
    Extension,
    body::Body,
    extract::{Path, Query, State},
    response::Response,
};
use labcade_grade::Checklist;
use labcade_lab::{
    LabError,
    coursework::{
        HandInSettings, MAX_SUBMISSION_BYTES, OfferedGame,
        answers::{ForfeitRow, HandInDetails, HandInWork, OwnMark},
    },
    staff::Actor,
};
use serde::{Deserialize, Serialize};

use super::{
    Answer, ApiError, LabState, answer, blocking,
    downloads::{ZIP, attachment, written_body},
    extract::{Caller, Form, UnreadForm, VerifiedViewer, after_delay, read_body},
};
use crate::worker;

/// All that a student's page shows.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OwnCoursework {
    /// The class's hand-ins with the student's work, newest first.
    hand_ins: Vec<HandInWork>,
    /// The student's marks for the other contests.
    marks: Vec<OwnMark>,
    /// Why the student's programs gave up bouts.
    forfeits: Vec<ForfeitRow>,
    /// Whether the lab has a worker, without which nothing is marked or run.
    has_workers: bool,
}

/// What the lobby shows of coursework. In a lab that only plays, this is empty.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LobbyCoursework {
    /// Whether the viewer's class has any hand-in, or any contest with points.
    has_coursework: bool,
    /// The handed-in games that anyone may start.
    games: Vec<OfferedGame>,
}

#[derive(Deserialize)]
pub struct JoinForm {
    /// The code of the team to join. Without one, a team is made.
    code: Option<String>,
}

#[derive(Deserialize)]
pub struct FileQuery {
    name: Option<String>,
}

/// Reads a hand-in's settings, and checks that any checklist which they name is a shipped one.
pub fn read_settings(form: &UnreadForm) -> Result<HandInSettings, LabError> {
    let settings: HandInSettings = form.read()?;
    match &settings.checklist {
        Some(Some(name)) if Checklist::shipped_text(name.trim()).is_none() => {
            let shipped = Vec::from_iter(Checklist::shipped()).join(", ");
            Err(LabError::invalid(format!(
                "there is no checklist \"{name:.40}\"; the shipped ones are {shipped}, and your own \
                 can be uploaded once the hand-in is set"
            )))
        }
        _ => Ok(settings),
    }
}

pub async fn own(State(lab): LabState, Caller(credentials): Caller) -> Answer<OwnCoursework> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| {
        Ok(OwnCoursework {
            hand_ins: lab.hand_ins.all_own_work(&viewer)?,
            marks: lab.marks.own(&viewer)?,
            forfeits: lab.jobs.forfeits(&viewer, None)?,
            has_workers: lab.jobs.has_workers(),
        })
    })
    .await
}

pub async fn in_lobby(
    State(lab): LabState,
    Caller(credentials): Caller,
) -> Answer<LobbyCoursework> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| {
        let games =
            if lab.jobs.has_workers() { lab.handed_in_games.list(&viewer)? } else { Vec::new() };
        Ok(LobbyCoursework { has_coursework: lab.hand_ins.class_has_coursework(&viewer), games })
    })
    .await
}

pub async fn join_team(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
    Form(form): Form<JoinForm>,
) -> Answer<HandInWork> {
    answer(&lab, move |lab| {
        lab.teams.join(&viewer, &id, form.code.as_deref())?;
        lab.hand_ins.own_work(&viewer, &id)
    })
    .await
}

pub async fn leave_team(
    State(lab): LabState,
    VerifiedViewer(viewer): VerifiedViewer,
    Path(id): Path<String>,
) -> Answer<HandInWork> {
    answer(&lab, move |lab| {
        lab.teams.leave(&viewer, &id)?;
        lab.hand_ins.own_work(&viewer, &id)
    })
    .await
}

pub async fn shipped_checklists(State(_): LabState) -> Answer<Vec<&'static str>> {
    Ok(axum::Json(Checklist::shipped().collect()))
}

/// Takes a checklist's file, or a zip of it with the files that it names.
pub async fn upload_checklist(
    State(lab): LabState,
    Path(id): Path<String>,
    Query(query): Query<FileQuery>,
    body: Body,
) -> Answer<HandInDetails> {
    let bytes = read_body(body, MAX_SUBMISSION_BYTES as usize, "32 MiB").await?;
    answer(&lab, move |lab| {
        let name = query.name.as_deref().unwrap_or("checklist.toml");
        worker::UploadedChecklist::open(name, &bytes).map_err(LabError::invalid)?;
        lab.hand_ins.upload_checklist(&id, name, &bytes)?;
        lab.hand_ins.details(&id)
    })
    .await
}

pub async fn mark_again(
    State(lab): LabState,
    Extension(actor): Extension<Actor>,
    Path(id): Path<String>,
) -> Answer<HandInDetails> {
    answer(&lab, move |lab| {
        lab.hand_ins.mark_again(&actor, &id)?;
        lab.hand_ins.details(&id)
    })
    .await
}

pub async fn zip(State(lab): LabState, Path(id): Path<String>) -> Result<Response, ApiError> {
    let archive = blocking(&lab, move |lab| lab.submissions.archive(&id)).await?;
    Ok(attachment("submissions.zip", ZIP, written_body(move |out| archive.write(out))))
}
