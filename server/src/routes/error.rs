//! The one shape in which every route under `/api/` reports a failure.

use std::time::Duration;

use axum::{
    Extension, Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use labcade_lab::LabError;
use labcade_match::Refusal;
use labcade_shared::message::ErrorCode;
use labcade_storage::store::StoreError;
use serde::Serialize;

/// A failed request. Its fields other than the status and the delay are the JSON body.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// The kind of failure, for programs.
    pub code: &'static str,
    /// The cause, for people.
    pub message: String,
    /// The line at fault in an uploaded roster, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    line: Option<u32>,
    #[serde(skip)]
    delay: Duration,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), line: None, delay: Duration::ZERO }
    }
}

impl From<LabError> for ApiError {
    fn from(error: LabError) -> Self {
        let message = error.to_string();
        let plain = |status, code| Self::new(status, code, message);
        match error {
            LabError::Invalid(_) => plain(StatusCode::UNPROCESSABLE_ENTITY, "bad-message"),
            LabError::Conflict(_) => plain(StatusCode::CONFLICT, "conflict"),
            LabError::Forbidden(_) => plain(StatusCode::FORBIDDEN, "forbidden"),
            LabError::NotFound { code, .. } => plain(StatusCode::NOT_FOUND, code),
            LabError::Internal(_) => plain(StatusCode::INTERNAL_SERVER_ERROR, "failed"),
            LabError::Roster(error) => {
                Self { line: error.line, ..plain(StatusCode::UNPROCESSABLE_ENTITY, "bad-roster") }
            }
            LabError::Refused(refusal) => refusal.into(),
            LabError::Store(error @ StoreError::Cluster(_)) => {
                let message = format!("{error}; see whether the change was made when it is back");
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "not-stored", message)
            }
            LabError::Store(error) => {
                let message = format!("{error}; nothing was changed");
                Self::new(StatusCode::INSUFFICIENT_STORAGE, "not-stored", message)
            }
        }
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        let (status, code) = match refusal.code {
            ErrorCode::Kicked => (StatusCode::FORBIDDEN, "kicked"),
            ErrorCode::BadCode => (StatusCode::UNAUTHORIZED, "bad-code"),
            ErrorCode::BadToken => (StatusCode::UNAUTHORIZED, "bad-token"),
            ErrorCode::NoSuchGame => (StatusCode::NOT_FOUND, "no-such-game"),
            ErrorCode::NoSuchPack => (StatusCode::NOT_FOUND, "no-such-pack"),
            ErrorCode::ServerFull => (StatusCode::SERVICE_UNAVAILABLE, "server-full"),
            _ => (StatusCode::UNPROCESSABLE_ENTITY, "bad-option"),
        };
        Self { delay: refusal.delay, ..Self::new(status, code, refusal.message) }
    }
}

/// On a response, the time for which [`delay_refusal`] must hold it back.
#[derive(Clone, Copy)]
struct Delay(Duration);

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let delay = (!self.delay.is_zero()).then_some(Extension(Delay(self.delay)));
        (self.status, delay, Json(self)).into_response()
    }
}

/// Holds back the answer to a wrong code or token, to slow guessing.
pub async fn delay_refusal(response: Response) -> Response {
    if let Some(&Delay(delay)) = response.extensions().get() {
        tokio::time::sleep(delay).await;
    }
    response
}
