//! Tells the instructor's scripts of what a request asked for in vain, such as a misspelt field.
//! Refusing such a request would break the scripts that already send one.

use std::sync::{Arc, Mutex};

use axum::{
    body::{Body, to_bytes},
    extract::Request,
    http::header,
    middleware::Next,
    response::Response,
};
use labcade_storage::report::printable;
use labcade_support::lock;
use serde_json::{Map, Value};

const MAX_WARNINGS: usize = 10;

/// The warnings about one request, which is where handlers find this. Clones share them.
#[derive(Clone, Default)]
pub struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    pub fn add(&self, warning: String) {
        let mut warnings = lock(&self.0);
        if warnings.len() < MAX_WARNINGS {
            warnings.push(warning);
        }
    }
}

/// Logs a request's warnings, and adds them to its answer as the field `warnings`.
pub async fn report(mut request: Request, next: Next) -> Response {
    let (warnings, route) =
        (Warnings::default(), format!("{} {}", request.method(), request.uri().path()));
    request.extensions_mut().insert(warnings.clone());
    let response = next.run(request).await;
    let warnings = std::mem::take(&mut *lock(&warnings.0));
    if warnings.is_empty() {
        return response;
    }
    tracing::warn!("{}", printable(&format!("{route}: {}", warnings.join("; "))));
    let (mut head, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let Ok(mut answer) = serde_json::from_slice::<Map<String, Value>>(&bytes) else {
        return Response::from_parts(head, bytes.into());
    };
    answer.insert("warnings".into(), warnings.into());
    head.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(head, Body::from(Value::Object(answer).to_string()))
}
