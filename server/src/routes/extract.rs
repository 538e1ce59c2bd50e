//! Reads a request's credentials, query and body, within limits.

use std::{
    convert::Infallible,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{ConnectInfo, FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
};
use futures_util::StreamExt;
use labcade_engine::{Credentials, Viewer};
use labcade_lab::{Lab, LabError, accounts::Identified};
use serde::{Deserialize, de::DeserializeOwned};

use super::{ApiError, warnings::Warnings};

/// No form needs nearly this many bytes.
const MAX_FORM_BYTES: usize = 64 << 10;
/// This is long enough for the largest pack on slow Wi-Fi. After it, the upload loses its place in
/// the queue of checks.
pub const UPLOAD_TIMEOUT: Duration = Duration::from_secs(120);

/// The credentials in a request's headers, which have not been checked.
pub struct Caller(pub Credentials);

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(credentials(parts)))
    }
}

fn credentials(parts: &Parts) -> Credentials {
    let header = |name| {
        let value = String::from_utf8_lossy(parts.headers.get(name)?.as_bytes());
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    let bearer = header("authorization").and_then(|value| {
        let (scheme, token) = value.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
    });
    let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>();
    let address = peer.map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip());
    Credentials { code: header("x-lab-code"), player: header("x-player"), bearer, address }
}

/// A caller who has the lab code. One whose own secret is rejected counts as [`Viewer::Anyone`].
pub struct AnyViewer(pub Viewer);

impl FromRequestParts<Arc<Lab>> for AnyViewer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, lab: &Arc<Lab>) -> Result<Self, ApiError> {
        Ok(Self(lab.accounts.identify(&credentials(parts))?.viewer))
    }
}

/// A caller who has the lab code. One whose own secret is rejected is refused.
pub struct VerifiedViewer(pub Viewer);

impl FromRequestParts<Arc<Lab>> for VerifiedViewer {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, lab: &Arc<Lab>) -> Result<Self, ApiError> {
        let Identified { viewer, rejection } = lab.accounts.identify(&credentials(parts))?;
        rejection.map_or(Ok(Self(viewer)), |refusal| Err(refusal.into()))
    }
}

/// Returns the viewer, after the delay for a wrong secret. A route whose answer shows whether the
/// secret was right uses this, so that it cannot be used to guess quickly.
pub async fn after_delay(identified: Identified) -> Viewer {
    if let Some(refusal) = identified.rejection {
        tokio::time::sleep(refusal.delay).await;
    }
    identified.viewer
}

/// The query of a route that takes a class.
#[derive(Deserialize)]
pub struct ClassQuery {
    /// The class's id. Without one, the route uses the class that is being taught.
    pub class: Option<String>,
}

/// A body that gives a name.
#[derive(Deserialize)]
pub struct NameForm {
    #[serde(default)]
    pub name: String,
}

/// A small JSON body, whatever its content type says. An empty body reads as `{}`. The
/// instructor is warned of any field that it should not have.
pub struct Form<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Form<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        Ok(Self(UnreadForm::from_request(request, state).await?.read()?))
    }
}

/// A [`Form`] whose type the handler chooses.
pub struct UnreadForm {
    bytes: Bytes,
    pub warnings: Warnings,
}

impl<S: Sync> FromRequest<S> for UnreadForm {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let warnings = request.extensions().get::<Warnings>().cloned().unwrap_or_default();
        let bytes = read_body(request.into_body(), MAX_FORM_BYTES, "64 KiB").await?;
        Ok(Self { bytes: if bytes.is_empty() { "{}".into() } else { bytes }, warnings })
    }
}

impl UnreadForm {
    /// Reads the body, and warns of each field that `T` does not have.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, LabError> {
        parse_json(&self.bytes, |field| {
            self.warnings.add(format!("the field \"{field:.40}\" is unknown, and was ignored"));
        })
    }

    /// Reads some of the body's fields.
    pub fn peek<T: DeserializeOwned>(&self) -> Result<T, LabError> {
        parse_json(&self.bytes, |_| {})
    }
}

/// Parses JSON, which may start with a byte-order mark. `on_unknown` is given each field that `T`
/// does not have.
pub fn parse_json<T: DeserializeOwned>(
    bytes: &[u8],
    on_unknown: impl Fn(&str),
) -> Result<T, LabError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut json = serde_json::Deserializer::from_slice(bytes);
    let parsed = serde_ignored::deserialize(&mut json, |field| on_unknown(&field.to_string()));
    let whole = parsed.and_then(|value| json.end().map(|()| value));
    whole.map_err(|error| LabError::invalid(format!("the body is not the JSON expected: {error}")))
}

/// Returns the most bytes that reading a body may keep in memory.
pub fn expected_bytes(body: &Body, limit: usize) -> usize {
    let declared = body.size_hint().upper().and_then(|bytes| usize::try_from(bytes).ok());
    declared.unwrap_or(limit).min(limit)
}

/// Reads a whole body, unless it has more than `limit` bytes or arrives too slowly.
pub async fn read_body(body: Body, limit: usize, limit_in_words: &str) -> Result<Bytes, ApiError> {
    let too_large = || {
        let message = format!("this is over the limit of {limit_in_words}");
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", message)
    };
    // A sender that is cut off in mid-upload sees no answer, so a body of up to twice the limit is
    // read to its end before it is refused.
    let drain_limit = 2 * limit;
    if body.size_hint().lower() > drain_limit as u64 {
        return Err(too_large());
    }
    let read = async {
        let (mut bytes, mut received) = (Vec::new(), 0);
        let mut chunks = body.into_data_stream();
        while received <= drain_limit
            && let Some(chunk) = chunks.next().await
        {
            let chunk = chunk.map_err(|_| LabError::invalid("the upload was cut short"))?;
            received += chunk.len();
            if received <= limit {
                bytes.extend_from_slice(&chunk);
            }
        }
        if received <= limit { Ok(bytes.into()) } else { Err(too_large()) }
    };
    tokio::time::timeout(UPLOAD_TIMEOUT, read).await.map_err(|_| {
        let message = "the upload is over the limit of 120 s";
        ApiError::new(StatusCode::REQUEST_TIMEOUT, "too-slow", message)
    })?
}
