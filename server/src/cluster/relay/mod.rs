//! Playing in and watching another node's room.
//!
//! ```text
//! owner                                     any other node
//! table -> outlet ---- items, once ------>  mirror -> its players and spectators
//!   ^                                         |
//! visitor (a connection with no socket) <-- calls: a guest's messages
//! ```
//!
//! All but `follow` and the post run on the thread that ticks.

mod follow;
mod guests;
mod host;
mod mirror;
mod outlet;
mod seeking;
mod wire;

use std::collections::HashMap;

use slab::Slab;

use host::Visitor;
use mirror::Mirror;
use outlet::Pen;
pub use outlet::{Outlet, Post};
pub use wire::calls_subject;

/// The engine's part in relaying.
#[derive(Default)]
pub struct Relay {
    mirrors: Slab<Mirror>,
    /// Only those whose rooms are open.
    mirror_of_room: HashMap<String, usize>,
    mirrors_made: u64,
    visitors: HashMap<u64, Visitor>,
    /// Where the result of each match that has ended is to go, even if its room has closed by then.
    awaiting_result: HashMap<String, Pen>,
}
