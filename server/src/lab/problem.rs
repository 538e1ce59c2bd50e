//! Why a request over HTTP failed.

use std::time::Duration;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use labcade_shared::message::ErrorCode;
use serde_json::json;

use crate::{authority::Refusal, store::StoreError};

/// Answers as `{"code", "message"}`.
#[derive(Debug)]
pub struct Problem {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    pub line: Option<u32>,
    /// How long the answer is held back, to slow guessing.
    pub delay: Duration,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), line: None, delay: Duration::ZERO }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "bad-message", message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, "conflict", message)
    }

    pub fn not_found(code: &'static str, what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, code, format!("there is no such {what}"))
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "failed", cause.to_string())
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        if let StoreError::Cluster(_) = error {
            let message = format!("{error}; see whether the change was made when it is back");
            return Self::new(StatusCode::SERVICE_UNAVAILABLE, "not-stored", message);
        }
        let message = format!("{error}; nothing was changed");
        Self::new(StatusCode::INSUFFICIENT_STORAGE, "not-stored", message)
    }
}

impl From<Refusal> for Problem {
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

/// On a response, asks the router to hold it back.
#[derive(Clone, Copy)]
pub struct HeldBack(pub Duration);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut body = json!({ "code": self.code, "message": self.message });
        if let Some(line) = self.line {
            body["line"] = line.into();
        }
        (self.status, axum::Extension(HeldBack(self.delay)), Json(body)).into_response()
    }
}
