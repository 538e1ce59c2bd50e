//! The time as the engine reads it. Tests replace it with a simulated clock on their own thread.

use std::time::{Duration, Instant};

use labcade_match::Clock;
use labcade_shared::TICKS_PER_SECOND;

#[cfg(test)]
thread_local! {
    pub(crate) static SIMULATED: std::cell::Cell<Option<Instant>> =
        const { std::cell::Cell::new(None) };
}

/// Returns the present moment.
pub fn now() -> Instant {
    #[cfg(test)]
    if let Some(now) = SIMULATED.get() {
        return now;
    }
    Instant::now()
}

/// Converts a duration to whole ticks.
pub fn ticks(duration: Duration) -> Clock {
    duration.as_millis() as Clock * Clock::from(TICKS_PER_SECOND) / 1_000
}
