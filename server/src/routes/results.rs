//! Results, for the dashboard and as spreadsheets.

use axum::{
    body::Body,
    extract::{Path, Query, State},
    response::Response,
};
use futures_util::{StreamExt, stream};
use labcade_lab::{
    Lab, LabError,
    ledger::LedgerRow,
    results::{Export, ListedResult, ResultsPage},
};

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
    Query(page): Query<ResultsPage>,
) -> Answer<Vec<ListedResult>> {
    let class = class_or_all(&lab, &query)?;
    answer(&lab, move |lab| lab.results.latest(class.as_deref(), &page)).await
}

pub async fn csv(
    State(lab): LabState,
    Query(query): Query<ClassQuery>,
) -> Result<Response, ApiError> {
    let class = class_or_all(&lab, &query)?;
    let next_part = move |mut export: Export| {
        let lab = lab.clone();
        async move { blocking(&lab, move |lab| Ok((lab.results.next_csv(&mut export)?, export))).await }
    };
    // A failure before the first part is an ordinary error. A later one breaks the connection, so
    // that half an export cannot pass for a whole one.
    let (first, export) = next_part(Export::new(class)).await?;
    let rest = stream::try_unfold(export, move |export| {
        let part = next_part(export);
        async {
            let (part, export) =
                part.await.map_err(|error| std::io::Error::other(error.message))?;
            Ok::<_, std::io::Error>((!part.is_empty()).then_some((part, export)))
        }
    });
    Ok(attachment("results.csv", CSV, Body::from_stream(stream::iter([Ok(first)]).chain(rest))))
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
