//! Answers that a browser saves as files, and a bound on the memory that large answers hold.

use std::{
    io::{self, BufWriter, Write},
    time::Duration,
};

use axum::{
    body::{Body, Bytes, to_bytes},
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::stream;
use labcade_match::Refusal;
use labcade_shared::message::ErrorCode;
use tokio::{
    io::AsyncReadExt,
    sync::{Semaphore, SemaphorePermit, mpsc},
    time::{Instant, timeout_at},
};

use super::ApiError;

pub const CSV: &str = "text/csv; charset=utf-8";
pub const ZIP: &str = "application/zip";
pub const BYTES: &str = "application/octet-stream";

/// An answer's size is known only once it is built, so only this many are built at once.
const MAX_BUILDING: usize = 2;
/// Memory is counted in blocks of this size. A smaller answer is free, since the socket's buffer
/// takes it at once.
const BLOCK_BYTES: usize = 64 << 10;
const MAX_BLOCKS: usize = (64 << 20) / BLOCK_BYTES;
const MAX_WAIT: Duration = Duration::from_secs(30);

/// Returns an answer that a browser saves under `name`, which must not hold users' text.
pub fn attachment(name: &str, media_type: &str, body: impl Into<Body>) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)];
    (headers, body.into()).into_response()
}

/// Returns a body that reads a file as it is sent.
pub fn file_body(file: std::fs::File) -> Body {
    Body::from_stream(stream::try_unfold(tokio::fs::File::from_std(file), async |mut file| {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        Ok::<_, io::Error>((file.read_buf(&mut block).await? > 0).then_some((block, file)))
    }))
}

/// Returns a body that `write` fills as it is sent, on a thread that may block. A failure breaks the
/// connection, so that half a file cannot pass for a whole one.
pub fn written_body(write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static) -> Body {
    struct Blocks(mpsc::Sender<io::Result<Vec<u8>>>);
    impl Write for Blocks {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.blocking_send(Ok(bytes.into())).map_err(|_| io::ErrorKind::BrokenPipe)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (sender, mut blocks) = mpsc::channel(2);
    tokio::task::spawn_blocking(move || {
        let mut out = BufWriter::with_capacity(BLOCK_BYTES, Blocks(sender.clone()));
        if let Err(error) = write(&mut out).and_then(|()| out.flush()) {
            let _ = sender.blocking_send(Err(error));
        }
    });
    Body::from_stream(stream::poll_fn(move |context| blocks.poll_recv(context)))
}

/// Bounds the memory of one kind of download. An answer holds its memory until its client has read it.
pub struct DownloadLimiter {
    building: Semaphore,
    blocks: Semaphore,
}

/// An answer's bytes, which give their blocks back when they are dropped.
struct CountedBytes {
    bytes: Bytes,
    _blocks: SemaphorePermit<'static>,
}

impl AsRef<[u8]> for CountedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl DownloadLimiter {
    pub const fn new() -> Self {
        Self {
            building: Semaphore::const_new(MAX_BUILDING),
            blocks: Semaphore::const_new(MAX_BLOCKS),
        }
    }

    /// Builds an answer after the earlier ones, and returns it once there is memory to spare.
    pub async fn serve(&'static self, build: impl Future<Output = impl IntoResponse>) -> Response {
        self.try_serve(build).await.unwrap_or_else(|| {
            let message = "unread downloads are at their limit of 64 MiB; try again in a moment";
            ApiError::from(Refusal::new(ErrorCode::ServerFull, message)).into_response()
        })
    }

    async fn try_serve(
        &'static self,
        build: impl Future<Output = impl IntoResponse>,
    ) -> Option<Response> {
        let deadline = Instant::now() + MAX_WAIT;
        let _building = timeout_at(deadline, self.building.acquire()).await.ok()?.ok()?;
        let (head, body) = build.await.into_response().into_parts();
        let bytes = to_bytes(body, usize::MAX).await.ok()?;
        let count = (bytes.len() / BLOCK_BYTES).min(MAX_BLOCKS) as u32;
        let blocks = timeout_at(deadline, self.blocks.acquire_many(count)).await.ok()?.ok()?;
        let counted = Bytes::from_owner(CountedBytes { bytes, _blocks: blocks });
        Some(Response::from_parts(head, Body::from(counted)))
    }
}
