//! Decides which node owns each room.
//!
//! A room belongs to the node that last appended to its journal. Each append names the sequence
//! number that it expects, so one append by a new owner fences off the old one for good.

mod appender;
mod journal;
mod missed;
mod owned;
mod packs;
mod takeover;

pub use missed::RecentCommands;
pub use owned::{JournalWork, OwnedRooms};
pub use takeover::Takeover;
