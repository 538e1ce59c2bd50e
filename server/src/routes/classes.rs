//! The instructor's control of classes and their rosters.

use axum::{
    Extension, Json,
    body::{Body, Bytes},
    extract::{Path, Query, State, rejection::QueryRejection},
    response::Response,
};
use labcade_engine::Command;
use labcade_lab::{
    LabError,
    classes::ClassSummary,
    links::Slip,
    roster::{Corrections, MAX_ROSTER_BYTES, RosterPreview},
    staff::Actor,
};
use labcade_storage::store::{Class, Student};

use super::{
    Answer, ApiError, DONE, Done, LabState, answer, blocking,
    downloads::{CSV, attachment},
    extract::{ClassQuery, Form, NameForm, read_body},
    no_such_route, perform,
};

pub async fn list(State(lab): LabState) -> Json<Vec<ClassSummary>> {
    Json(lab.classes.list())
}

pub async fn create(State(lab): LabState, Form(form): Form<NameForm>) -> Answer<Class> {
    answer(&lab, move |lab| lab.classes.create(&form.name)).await
}

pub async fn rename(
    State(lab): LabState,
    Path(id): Path<String>,
    Form(form): Form<NameForm>,
) -> Answer<Done> {
    perform(&lab, move |lab| lab.classes.rename(&id, &form.name)).await
}

pub async fn control(
    State(lab): LabState,
    Path((id, action)): Path<(String, String)>,
) -> Answer<Done> {
    match action.as_str() {
        "teach" => perform(&lab, move |lab| lab.classes.teach(&id)).await,
        "restore" => perform(&lab, move |lab| lab.classes.restore(&id)).await,
        "archive" => {
            for student in blocking(&lab, move |lab| lab.classes.archive(&id)).await? {
                lab.rooms.run(Command::kick(&student, "your class has ended")).await;
            }
            Ok(DONE)
        }
        _ => Err(no_such_route().into()),
    }
}

type CorrectionsQuery = Result<Query<Corrections>, QueryRejection>;

/// Reads a roster's file, and then what the query says about it.
async fn read_roster(
    corrections: CorrectionsQuery,
    body: Body,
) -> Result<(Bytes, Corrections), ApiError> {
    let file = read_body(body, MAX_ROSTER_BYTES, "8 MiB").await?;
    Ok((file, corrections.map_err(|fault| LabError::invalid(fault.body_text()))?.0))
}

pub async fn import_roster(
    State(lab): LabState,
    Query(ClassQuery { class }): Query<ClassQuery>,
    corrections: CorrectionsQuery,
    body: Body,
) -> Answer<Vec<Student>> {
    let (file, corrections) = read_roster(corrections, body).await?;
    answer(&lab, move |lab| lab.classes.import_roster(class.as_deref(), &file, &corrections)).await
}

pub async fn preview_roster(
    State(lab): LabState,
    Query(ClassQuery { class }): Query<ClassQuery>,
    corrections: CorrectionsQuery,
    body: Body,
) -> Answer<RosterPreview> {
    let (file, corrections) = read_roster(corrections, body).await?;
    answer(&lab, move |lab| lab.classes.preview_roster(class.as_deref(), &file, &corrections)).await
}

/// An assistant gets no personal codes, since those would let them act as a student.
pub async fn roster(
    State(lab): LabState,
    Extension(actor): Extension<Actor>,
    Query(query): Query<ClassQuery>,
) -> Answer<Vec<Student>> {
    let mut students =
        blocking(&lab, move |lab| lab.classes.roster(query.class.as_deref())).await?;
    if actor != Actor::Instructor {
        students.iter_mut().for_each(|student| student.code.clear());
    }
    Ok(Json(students))
}

pub async fn roster_csv(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Result<Response, ApiError> {
    let csv = blocking(&lab, move |lab| lab.classes.roster_csv(query.class.as_deref())).await?;
    Ok(attachment("codes.csv", CSV, csv))
}

pub async fn slips(State(lab): LabState, Query(query): Query<ClassQuery>) -> Answer<Vec<Slip>> {
    answer(&lab, move |lab| Ok(lab.links.slips(lab.classes.roster(query.class.as_deref())?))).await
}
