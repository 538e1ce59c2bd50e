//! What staff decide about one student in a contest or a hand-in.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Path, State},
};
use labcade_engine::Viewer;
use labcade_lab::{
    Lab, LabError,
    contests::Timestamp,
    coursework::{
        MarkUpdate,
        answers::{ContestMark, ForfeitRow, HandInWork},
    },
    staff::Actor,
};
use serde::{Deserialize, Serialize};

use super::{Answer, LabState, answer, extract::Form};

/// A contest's id, and a student's id, student id or name.
type StudentPath = Path<(String, String)>;

/// How one student stands.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum StudentStanding {
    /// The student's work for a hand-in.
    HandIn(Box<HandInWork>),
    /// The student's mark and terms in any other contest.
    Played(Option<ContestMark>),
}

#[derive(Deserialize)]
pub struct DeadlineForm {
    /// The field must be there, since null takes the student's own deadline back.
    #[serde(deserialize_with = "Option::deserialize")]
    deadline: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct SpeedForm {
    #[serde(deserialize_with = "Option::deserialize")]
    speed: Option<u8>,
}

#[derive(Deserialize)]
pub struct TeamForm {
    /// A member of the team to join, or null to work alone.
    #[serde(deserialize_with = "Option::deserialize")]
    with: Option<String>,
}

pub async fn of_contest(State(lab): LabState, Path(id): Path<String>) -> Answer<Vec<ContestMark>> {
    answer(&lab, move |lab| lab.marks.of_contest(&id)).await
}

pub async fn forfeits(State(lab): LabState, Path(id): Path<String>) -> Answer<Vec<ForfeitRow>> {
    answer(&lab, move |lab| lab.jobs.forfeits(&Viewer::Instructor, Some(&id))).await
}

pub async fn of_student(State(lab): LabState, path: StudentPath) -> Answer<StudentStanding> {
    edit(&lab, path, |_, _, _| Ok(())).await
}

pub async fn set_mark(
    State(lab): LabState,
    Extension(actor): Extension<Actor>,
    path: StudentPath,
    Form(update): Form<MarkUpdate>,
) -> Answer<StudentStanding> {
    edit(&lab, path, move |lab, id, player| lab.marks.set_mark(&actor, id, player, &update)).await
}

pub async fn set_deadline(
    State(lab): LabState,
    Extension(actor): Extension<Actor>,
    path: StudentPath,
    Form(form): Form<DeadlineForm>,
) -> Answer<StudentStanding> {
    edit(&lab, path, move |lab, id, player| {
        lab.marks.set_deadline(&actor, id, player, form.deadline.as_ref())
    })
    .await
}

pub async fn set_speed(
    State(lab): LabState,
    Extension(actor): Extension<Actor>,
    path: StudentPath,
    Form(form): Form<SpeedForm>,
) -> Answer<StudentStanding> {
    edit(&lab, path, move |lab, id, player| lab.marks.set_speed(&actor, id, player, form.speed))
        .await
}

pub async fn set_team(
    State(lab): LabState,
    Extension(actor): Extension<Actor>,
    path: StudentPath,
    Form(form): Form<TeamForm>,
) -> Answer<StudentStanding> {
    edit(&lab, path, move |lab, id, player| {
        lab.teams.place(&actor, id, player, form.with.as_deref())
    })
    .await
}

/// Makes a change for one student, and answers with how they then stand.
async fn edit(
    lab: &Arc<Lab>,
    Path((id, player)): StudentPath,
    change: impl FnOnce(&Lab, &str, &str) -> Result<(), LabError> + Send + 'static,
) -> Answer<StudentStanding> {
    answer(lab, move |lab| {
        let player = lab.marks.resolve(&id, &player)?;
        change(lab, &id, &player)?;
        Ok(if lab.hand_ins.exists(&id) {
            StudentStanding::HandIn(lab.hand_ins.work_of(&id, &player)?.into())
        } else {
            StudentStanding::Played(
                lab.marks.of_contest(&id)?.into_iter().find(|it| it.player_id == player),
            )
        })
    })
    .await
}
