//! Assignments, heats, tournaments and hand-ins. `docs/contests.md` lists these routes.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use labcade_engine::Viewer;
use labcade_lab::{
    Lab, LabError,
    contests::{
        ContestEditor, NewContest,
        answers::{ContestDetails, ContestSummary},
    },
    coursework::answers::{HandInDetails, HandInSummary, HandInWork},
};
use serde::{Deserialize, Serialize};

use super::{
    Answer, Done, LabState, answer,
    extract::{Caller, ClassQuery, Form, UnreadForm, after_delay},
    hand_ins::read_settings,
    no_such_route, perform,
};

/// What a route says of a contest that may be a hand-in. The field `kind` tells which it is.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum AnyContest<Played, HandIn> {
    /// An assignment, a heat or a tournament.
    Played(Played),
    /// A hand-in.
    HandIn(HandIn),
}

type AnyDetails = AnyContest<ContestDetails, HandInDetails>;

#[derive(Deserialize)]
struct KindForm {
    kind: Option<String>,
}

#[derive(Deserialize)]
pub struct AwardForm {
    /// The winner's index in the seeding.
    winner: usize,
}

/// This leaves hand-ins out, since released clients offer each contest in it as one to play.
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
) -> Answer<AnyContest<ContestDetails, HandInWork>> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| match lab.hand_ins.exists(&id) {
        true => lab.hand_ins.own_work(&viewer, &id).map(AnyContest::HandIn),
        false => lab.contests.details(&viewer, &id).map(AnyContest::Played),
    })
    .await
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
    Query(ClassQuery { class }): Query<ClassQuery>,
) -> Answer<Vec<AnyContest<ContestSummary, HandInSummary>>> {
    answer(&lab, move |lab| {
        let played = lab.contests.list(&Viewer::Instructor, class.as_deref())?.into_iter();
        let hand_ins = lab.hand_ins.list(class.as_deref())?.into_iter();
        Ok(played.map(AnyContest::Played).chain(hand_ins.map(AnyContest::HandIn)).collect())
    })
    .await
}

pub async fn details(State(lab): LabState, Path(id): Path<String>) -> Answer<AnyDetails> {
    describe(&lab, |_| Ok(id)).await
}

pub async fn create(State(lab): LabState, form: UnreadForm) -> Answer<AnyDetails> {
    if form.peek::<KindForm>()?.kind.as_deref() == Some("hand-in") {
        return describe(&lab, move |lab| lab.hand_ins.create(&read_settings(&form)?)).await;
    }
    let request: NewContest = form.read()?;
    for field in request.unused_fields() {
        form.warnings.add(format!("this kind of contest has no \"{field}\", so that was ignored"));
    }
    describe(&lab, move |lab| lab.contest_editor.create(&request)).await
}

pub async fn update(
    State(lab): LabState,
    Path(id): Path<String>,
    form: UnreadForm,
) -> Answer<AnyDetails> {
    describe(&lab, move |lab| {
        match lab.hand_ins.exists(&id) {
            true => lab.hand_ins.update(&id, &read_settings(&form)?),
            false => lab.contest_editor.update(&id, &form.read()?),
        }
        .map(|()| id)
    })
    .await
}

pub async fn remove(State(lab): LabState, Path(id): Path<String>) -> Answer<Done> {
    perform(&lab, move |lab| match lab.hand_ins.exists(&id) {
        true => lab.hand_ins.remove(&id),
        false => lab.contest_editor.remove(&id),
    })
    .await
}

pub async fn control(
    State(lab): LabState,
    Path((id, action)): Path<(String, String)>,
) -> Answer<AnyDetails> {
    describe(&lab, move |lab| match (action.as_str(), lab.hand_ins.exists(&id)) {
        ("start", true) => Ok(id),
        ("start", false) => lab.contest_editor.start(&id).map(|()| id),
        ("end", true) => lab.hand_ins.close(&id).map(|()| id),
        ("end", false) => lab.contest_editor.end(&id).map(|()| id),
        ("copy", true) => lab.hand_ins.copy(&id),
        ("copy", false) => lab.contest_editor.copy(&id),
        _ => Err(no_such_route()),
    })
    .await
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

/// Runs `act`, which returns a contest's id, and answers with that contest as it then stands.
async fn describe(
    lab: &Arc<Lab>,
    act: impl FnOnce(&Lab) -> Result<String, LabError> + Send + 'static,
) -> Answer<AnyDetails> {
    answer(lab, |lab| match act(lab)? {
        id if lab.hand_ins.exists(&id) => lab.hand_ins.details(&id).map(AnyContest::HandIn),
        id => lab.contests.details(&Viewer::Instructor, &id).map(AnyContest::Played),
    })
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
