//! Assignments, heats and tournaments. `docs/contests.md` lists these routes.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Path, Query, State},
};
use labcade_engine::Viewer;
use labcade_lab::{
    Lab, LabError,
    contests::{
        ContestEditor, ContestUpdate, NewContest,
        answers::{ContestDetails, ContestSummary},
    },
};
use serde::Deserialize;

use super::{
    Answer, Done, LabState, answer,
    extract::{Caller, ClassQuery, Form, after_delay},
    no_such_route, perform,
    warnings::Warnings,
};

#[derive(Deserialize)]
pub struct AwardForm {
    /// The winner's index in the seeding.
    winner: usize,
}

pub async fn public_list(
    State(lab): LabState,
    Caller(credentials): Caller,
) -> Answer<Vec<ContestSummary>> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| lab.contests.list(&viewer, None)).await
}

pub async fn public_details(
    State(lab): LabState,
    Caller(credentials): Caller,
    Path(id): Path<String>,
) -> Answer<ContestDetails> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| lab.contests.details(&viewer, &id)).await
}

/// Answers with the contest that is on the wall, or with null.
pub async fn on_wall(
    State(lab): LabState,
    Caller(credentials): Caller,
) -> Answer<Option<ContestDetails>> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| Ok(lab.contests.on_wall(&viewer))).await
}

pub async fn list(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Answer<Vec<ContestSummary>> {
    answer(&lab, move |lab| lab.contests.list(&Viewer::Instructor, query.class.as_deref())).await
}

pub async fn details(State(lab): LabState, Path(id): Path<String>) -> Answer<ContestDetails> {
    answer(&lab, move |lab| lab.contests.details(&Viewer::Instructor, &id)).await
}

pub async fn create(
    State(lab): LabState,
    Extension(warnings): Extension<Warnings>,
    Form(request): Form<NewContest>,
) -> Answer<ContestDetails> {
    for field in request.unused_fields() {
        warnings.add(format!("this kind of contest has no \"{field}\", so that was ignored"));
    }
    create_with(&lab, move |editor| editor.create(&request)).await
}

pub async fn update(
    State(lab): LabState,
    Path(id): Path<String>,
    Form(update): Form<ContestUpdate>,
) -> Answer<ContestDetails> {
    edit(&lab, id, move |editor, id| editor.update(id, &update)).await
}

pub async fn remove(State(lab): LabState, Path(id): Path<String>) -> Answer<Done> {
    perform(&lab, move |lab| lab.contest_editor.remove(&id)).await
}

pub async fn control(
    State(lab): LabState,
    Path((id, action)): Path<(String, String)>,
) -> Answer<ContestDetails> {
    match action.as_str() {
        "start" => edit(&lab, id, ContestEditor::start).await,
        "end" => edit(&lab, id, ContestEditor::end).await,
        "copy" => create_with(&lab, move |editor| editor.copy(&id)).await,
        _ => Err(no_such_route().into()),
    }
}

pub async fn grant_attempt(
    State(lab): LabState,
    Path((id, player)): Path<(String, String)>,
) -> Answer<ContestDetails> {
    edit(&lab, id, move |editor, id| editor.grant_attempt(id, &player)).await
}

pub async fn take_back_attempt(
    State(lab): LabState,
    Path((id, player)): Path<(String, String)>,
) -> Answer<ContestDetails> {
    edit(&lab, id, move |editor, id| editor.take_back_attempt(id, &player)).await
}

pub async fn withdraw(
    State(lab): LabState,
    Path((id, entrant)): Path<(String, usize)>,
) -> Answer<ContestDetails> {
    edit(&lab, id, move |editor, id| editor.withdraw_entrant(id, entrant)).await
}

pub async fn award(
    State(lab): LabState,
    Path((id, bout)): Path<(String, usize)>,
    Form(form): Form<AwardForm>,
) -> Answer<ContestDetails> {
    edit(&lab, id, move |editor, id| editor.award_bout(id, bout, form.winner)).await
}

/// Runs `create`, which returns a new contest's id, and answers with that contest.
async fn create_with(
    lab: &Arc<Lab>,
    create: impl FnOnce(&ContestEditor) -> Result<String, LabError> + Send + 'static,
) -> Answer<ContestDetails> {
    answer(lab, |lab| lab.contests.details(&Viewer::Instructor, &create(&lab.contest_editor)?))
        .await
}

/// Changes a contest, and answers with the contest as it then stands.
async fn edit(
    lab: &Arc<Lab>,
    id: String,
    change: impl FnOnce(&ContestEditor, &str) -> Result<(), LabError> + Send + 'static,
) -> Answer<ContestDetails> {
    answer(lab, move |lab| {
        change(&lab.contest_editor, &id)?;
        lab.contests.details(&Viewer::Instructor, &id)
    })
    .await
}
