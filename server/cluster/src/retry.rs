//! Repeats a step of joining a cluster, since NATS may be starting or choosing a leader.

use std::time::{Duration, Instant};

use labcade_support::timeout;
use tokio::time::sleep;

use crate::{Result, membership::heartbeat_interval};

/// Nodes and NATS are often started together, so a node keeps trying to connect for this long.
pub const CONNECT_WAIT: Duration = Duration::from_secs(10);
/// NATS's servers may need several elections after they have lost one of their number.
pub const LEADER_WAIT: Duration = Duration::from_secs(45);

/// A failure that another try would only repeat.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Permanent(pub String);

/// Calls `attempt` until it succeeds, fails permanently, or has kept failing for this long.
pub async fn retry<T>(wait: Duration, mut attempt: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let mut first_failure = None;
    loop {
        let error = match attempt().await {
            Err(error) if !error.is::<Permanent>() => error,
            outcome => return outcome,
        };
        let since = first_failure.get_or_insert_with(|| {
            tracing::info!("waiting for NATS: {error}");
            Instant::now()
        });
        if since.elapsed() >= timeout(wait) {
            return Err(error);
        }
        sleep(heartbeat_interval()).await;
    }
}
