//! The few helpers that several of the server's crates need.

mod health;
mod limits;
mod sync;
mod time;

pub use health::StorageHealth;
pub use limits::{Limit, LimitLog, name_stem};
pub use sync::{lock, spawn};
pub use time::{timeout, unix_time};
