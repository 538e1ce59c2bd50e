//! The gradebook, as a file and as a description of that file.

use axum::{
    extract::{Query, State},
    response::Response,
};
use labcade_lab::{LabError, gradebook::GradebookSummary, roster::Platform, text::non_blank};
use serde::Deserialize;

use super::{
    Answer, ApiError, LabState, answer, blocking,
    downloads::{CSV, attachment},
};

#[derive(Deserialize)]
pub struct GradebookQuery {
    class: Option<String>,
    format: Option<String>,
}

impl GradebookQuery {
    fn format(&self) -> Result<Option<Platform>, LabError> {
        let parse = |name: &str| {
            serde_json::from_value(name.to_lowercase().into()).map_err(|_| {
                LabError::invalid(format!(
                    "there is no format \"{name:.40}\"; use canvas, moodle, brightspace, blackboard or plain"
                ))
            })
        };
        non_blank(&self.format).map(parse).transpose()
    }
}

pub async fn summary(
    State(lab): LabState,
    Query(query): Query<GradebookQuery>,
) -> Answer<GradebookSummary> {
    let format = query.format()?;
    answer(&lab, move |lab| Ok(lab.gradebook(query.class.as_deref())?.summary(format))).await
}

pub async fn csv(
    State(lab): LabState,
    Query(query): Query<GradebookQuery>,
) -> Result<Response, ApiError> {
    let format = query.format()?;
    let csv = blocking(&lab, move |lab| lab.gradebook(query.class.as_deref())?.csv(format)).await?;
    Ok(attachment("gradebook.csv", CSV, csv))
}
