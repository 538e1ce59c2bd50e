//! Several servers as one, sharing nothing but NATS JetStream. `docs/cluster.md` is its manual.
//!
//! | Part | Job |
//! | --- | --- |
//! | `presence`, `station` | which nodes live; pausing when this one may be taken for dead |
//! | `rooms` | journals, fencing and takeover |
//! | `relay` | playing in and watching another node's room |
//! | `store` | one order of records for every node's database, and the replays |
//! | `all_rooms`, `orders` | lists and the instructor's control, across nodes |
//! | `claims` | what only one node may do at a time |

mod all_rooms;
mod blobs;
mod claims;
mod decrees;
mod nats;
mod node;
mod orders;
mod parcels;
mod presence;
mod relay;
mod rooms;
mod rounds;
mod station;
mod store;

use std::sync::mpsc;

use tokio::runtime::Handle;

pub use all_rooms::AllRooms;
pub use claims::Turn;
pub use nats::Servers;
pub use node::{Node, Parts};
pub use relay::{Outlet, Relay};
pub use station::Station;

use crate::store::StoreError;

type Outcome<T> = Result<T, async_nats::Error>;

/// Waits, on a thread that may block, for work that needs NATS. Without it, that fails at once.
fn block_on<T: Send + 'static>(
    runtime: &Handle,
    nats: &nats::Nats,
    work: impl Future<Output = Outcome<T>> + Send + 'static,
) -> Result<T, StoreError> {
    if !nats.is_in_touch() {
        return Err(StoreError::Cluster("NATS cannot be reached".into()));
    }
    let (reply, answer) = mpsc::channel();
    runtime.spawn(async move { reply.send(work.await).is_ok() });
    let outcome = answer.recv().map_err(|_| StoreError::Closed)?;
    outcome.map_err(|error| StoreError::Cluster(error.to_string()))
}
