//! Owning rooms. A room belongs to the node that last appended to its journal. Each append names
//! the sequence that it expects, so one append by a new owner fences off the old one for good.

mod journal;
mod keeper;
mod keepers;
mod missed;
mod packs;
mod takeover;

pub use keepers::{Keepers, Work};
pub use missed::LateOrders;
pub use packs::Packs;
