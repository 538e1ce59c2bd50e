//! Keeping matches: their journals, replays, results and saves.
//!
//! The thread that ticks only hands things over. A match's end then passes through three stages in
//! turn, so that a crash between any two loses nothing that a client was told:
//!
//! ```text
//! journal (written, synced) -> replay (finished) -> store (result) -> `result` message
//! ```

mod clerk;
mod faults;
pub(crate) mod journal;
mod live;
mod recovery;
mod reels;
mod replays;
mod writer;

pub(crate) use clerk::Clerk;
pub(crate) use faults::Faults;
pub(crate) use live::{Ask, Ending, Kit, Live, Opening, Reel};
pub(crate) use recovery::{Recovered, recover, simulate};
pub(crate) use reels::Reels;
pub use replays::Replays;
