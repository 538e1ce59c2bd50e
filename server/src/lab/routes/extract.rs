//! Reading requests, within limits.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
};
use futures_util::StreamExt;
use labcade_games::{find_game, game::Game};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    authority::{Credentials, Viewer},
    lab::{Lab, Problem, identity::tidy_text},
};

/// Far more than any form needs.
const MAX_FORM_BYTES: usize = 64 << 10;
/// Enough for the largest pack on slow Wi-Fi; after it, the upload's place goes to another.
const UPLOAD_TIME: Duration = Duration::from_secs(120);

/// Someone who has passed the lab code, and whose `X-Player`, if any, is good.
pub struct Visitor(pub Viewer);

impl FromRequestParts<Arc<Lab>> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, lab: &Arc<Lab>) -> Result<Self, Problem> {
        let Ok(credentials) = Credentials::from_request_parts(parts, lab).await;
        let (viewer, stale) = lab.identify_viewer(&credentials)?;
        stale.map_or(Ok(Self(viewer)), |refusal| Err(refusal.into()))
    }
}

impl Lab {
    /// Notes whether a request came from another machine.
    pub(super) fn note_origin(&self, credentials: &Credentials) {
        let address = credentials.address.to_canonical();
        if self.visited_from_afar.load(Ordering::Relaxed) || address.is_loopback() {
            return;
        }
        let own = if_addrs::get_if_addrs().unwrap_or_default();
        self.visited_from_afar
            .fetch_or(own.iter().all(|own| own.ip() != address), Ordering::Relaxed);
    }
}

/// A small JSON body, whatever its content type says. An empty one reads as `{}`.
pub struct Form<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Form<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let bytes = receive(request.into_body(), MAX_FORM_BYTES, "64 KiB").await?;
        parse_json(if bytes.is_empty() { b"{}" } else { &bytes }).map(Self)
    }
}

pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(|error| Problem::invalid(format!("the body is not the JSON expected: {error}")))
}

/// How many bytes a body may turn out to have.
pub fn expected_bytes(body: &Body, limit: usize) -> usize {
    body.size_hint()
        .upper()
        .and_then(|bytes| usize::try_from(bytes).ok())
        .unwrap_or(limit)
        .min(limit)
}

/// A whole body, if it is within a limit and comes in time.
pub async fn receive(body: Body, limit: usize, limit_in_words: &str) -> Result<Bytes, Problem> {
    let too_large = || {
        let message = format!("this is over the limit of {limit_in_words}");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", message)
    };
    // A sender that is cut off in mid-upload sees no answer, so a near miss is heard out.
    let patience = 2 * limit;
    if body.size_hint().lower() > patience as u64 {
        return Err(too_large());
    }
    let read = async {
        let (mut bytes, mut received) = (Vec::new(), 0);
        let mut chunks = body.into_data_stream();
        while received <= patience
            && let Some(chunk) = chunks.next().await
        {
            let chunk = chunk.map_err(|_| Problem::invalid("the upload was cut short"))?;
            received += chunk.len();
            if received <= limit {
                bytes.extend_from_slice(&chunk);
            }
        }
        if received <= limit { Ok(bytes.into()) } else { Err(too_large()) }
    };
    tokio::time::timeout(UPLOAD_TIME, read).await.map_err(|_| {
        Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            "too-slow",
            "the upload is over the limit of 120 s",
        )
    })?
}

/// The query of a route that takes a class; without one, it is the class being taught.
#[derive(Deserialize)]
pub struct InClass {
    pub class: Option<String>,
}

#[derive(Deserialize)]
pub struct Named {
    #[serde(default)]
    pub name: String,
}

/// One tidy line of at most `limit` characters, or none if it is empty.
pub fn line_of_text(text: &str, what: &str, limit: usize) -> Result<Option<String>, Problem> {
    let text = tidy_text(text);
    if text.chars().count() > limit {
        return Err(Problem::invalid(format!("{what} is over the limit of {limit} characters")));
    }
    Ok((!text.is_empty()).then_some(text))
}

pub fn game(id: &str) -> Result<&'static dyn Game, Problem> {
    find_game(&id.to_lowercase()).ok_or_else(|| Problem::not_found("no-such-game", "game"))
}
