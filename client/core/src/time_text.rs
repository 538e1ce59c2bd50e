//! Formats times in the same way for every front end.

use labcade_shared::{TICKS_PER_SECOND, Tick};

/// Formats seconds as `m:ss`.
pub fn clock(seconds: i64) -> String {
    format!("{}:{:02}", seconds.max(0) / 60, seconds.max(0) % 60)
}

/// Formats ticks as `m:ss`.
pub fn duration(ticks: Tick) -> String {
    clock((ticks / TICKS_PER_SECOND).into())
}
