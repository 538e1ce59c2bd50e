//! Times as every front end writes them.

use labcade_shared::{TICKS_PER_SECOND, Tick};

/// Seconds as `m:ss`.
pub fn clock(seconds: i64) -> String {
    format!("{}:{:02}", seconds.max(0) / 60, seconds.max(0) % 60)
}

/// Ticks as `m:ss`.
pub fn duration(ticks: Tick) -> String {
    clock((ticks / TICKS_PER_SECOND).into())
}
