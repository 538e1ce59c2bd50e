//! Results, for the dashboard and as spreadsheets.

use axum::{
    extract::{Path, Query, State},
    response::Response,
};
use labcade_lab::{Lab, LabError, ledger::LedgerRow, results::ListedResult};

use super::{
    Answer, ApiError, LabState, answer, blocking,
    downloads::{CSV, attachment},
    extract::ClassQuery,
};

/// Returns the id of the class that the query means, or `None` for `class=all`.
fn class_or_all(lab: &Lab, query: &ClassQuery) -> Result<Option<String>, LabError> {
    match query.class.as_deref() {
        Some("all") => Ok(None),
        class => Ok(Some(lab.classes.find(class)?.id)),
    }
}

pub async fn latest(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Answer<Vec<ListedResult>> {
    let class = class_or_all(&lab, &query)?;
    answer(&lab, move |lab| lab.results.latest(class.as_deref())).await
}

pub async fn csv(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Result<Response, ApiError> {
    let class = class_or_all(&lab, &query)?;
    let csv = blocking(&lab, move |lab| lab.results.csv(class.as_deref())).await?;
    Ok(attachment("results.csv", CSV, csv))
}

pub async fn contest_csv(
    State(lab): LabState,
    Path(id): Path<String>,
) -> Result<Response, ApiError> {
    let csv = blocking(&lab, move |lab| lab.results.contest_csv(&id)).await?;
    Ok(attachment("contest.csv", CSV, csv))
}

pub async fn ledger(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Answer<Vec<LedgerRow>> {
    let class = lab.classes.find(query.class.as_deref())?.id;
    answer(&lab, move |lab| lab.ledger.list(&class)).await
}
