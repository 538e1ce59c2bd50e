//! Bounds the memory of large answers, each of which is held until its client has read it.

use std::time::Duration;

use axum::{
    Json,
    body::{Body, Bytes, to_bytes},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use labcade_shared::message::ErrorCode;
use serde_json::json;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout_at},
};

/// An answer's size is known only once it is made, so this many are not yet counted.
const MADE_AT_ONCE: usize = 2;
/// A smaller answer is not counted: the socket takes it at once.
const UNIT_BYTES: usize = 64 << 10;
const UNITS: usize = (64 << 20) / UNIT_BYTES;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// One kind of download.
pub struct Downloads {
    turns: Semaphore,
    room: Semaphore,
}

struct Counted {
    bytes: Bytes,
    _room: SemaphorePermit<'static>,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Downloads {
    pub const fn new() -> Self {
        Self { turns: Semaphore::const_new(MADE_AT_ONCE), room: Semaphore::const_new(UNITS) }
    }

    /// Makes an answer in its turn, and gives it once there is room.
    pub async fn serve(&'static self, make: impl Future<Output = impl IntoResponse>) -> Response {
        self.try_serve(make).await.unwrap_or_else(|| {
            let message = "unread downloads are at their limit of 64 MiB; try again in a moment";
            let refusal = json!({ "code": ErrorCode::ServerFull, "message": message });
            (StatusCode::SERVICE_UNAVAILABLE, Json(refusal)).into_response()
        })
    }

    async fn try_serve(
        &'static self,
        make: impl Future<Output = impl IntoResponse>,
    ) -> Option<Response> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let _turn = timeout_at(deadline, self.turns.acquire()).await.ok()?.ok()?;
        let (head, body) = make.await.into_response().into_parts();
        let bytes = to_bytes(body, usize::MAX).await.ok()?;
        let units = (bytes.len() / UNIT_BYTES).min(UNITS) as u32;
        let room = timeout_at(deadline, self.room.acquire_many(units)).await.ok()?.ok()?;
        let counted = Bytes::from_owner(Counted { bytes, _room: room });
        Some(Response::from_parts(head, Body::from(counted)))
    }
}
