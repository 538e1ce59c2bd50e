//! The time, as the engine reads it. A simulation puts its own in place, for its thread.

use std::time::Instant;

#[cfg(test)]
thread_local! {
    pub static SIMULATED: std::cell::Cell<Option<Instant>> = const { std::cell::Cell::new(None) };
}

pub fn now() -> Instant {
    #[cfg(test)]
    if let Some(now) = SIMULATED.get() {
        return now;
    }
    Instant::now()
}
