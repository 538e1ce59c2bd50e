//! The date, and the length of time-outs.

use std::{
    sync::LazyLock,
    time::{Duration, UNIX_EPOCH},
};

/// Tests set `LABCADE_TIMEOUT_PERCENT` so that they need not wait out real time-outs.
static TIMEOUT_PERCENT: LazyLock<u32> = LazyLock::new(|| {
    let percent = std::env::var("LABCADE_TIMEOUT_PERCENT").ok().and_then(|it| it.parse().ok());
    percent.unwrap_or(100).clamp(10, 1_000)
});

/// Scales a time-out's usual length by `LABCADE_TIMEOUT_PERCENT`, which may be from 10 to 1,000.
pub fn timeout(usual: Duration) -> Duration {
    usual * *TIMEOUT_PERCENT / 100
}

/// Returns the seconds since 1970.
pub fn unix_time() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
