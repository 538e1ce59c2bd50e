//! Decides when ticks are due. They follow the monotonic clock, so an hour is 216,000 of them.

use std::time::{Duration, Instant};

use labcade_shared::TICKS_PER_SECOND;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// After a stall, at most half a second is played at once, since no one could react to more.
const MAX_CATCH_UP_TICKS: u64 = 30;
const RATE: u64 = TICKS_PER_SECOND as u64;

pub struct TickScheduler {
    start: Instant,
    /// The number of the next tick, counting those that slipped.
    next: u64,
    pub counters: TickCounters,
}

#[derive(Clone, Copy, Default)]
pub struct TickCounters {
    /// The ticks that began a whole tick late or more.
    pub late: u64,
    /// The ticks that were skipped after a stall.
    pub slipped: u64,
}

impl TickScheduler {
    pub fn new(start: Instant) -> Self {
        Self { start, next: 1, counters: TickCounters::default() }
    }

    pub fn due(&self) -> Instant {
        let nanos = self.next % RATE * 1_000_000_000 / RATE;
        self.start + Duration::from_secs(self.next / RATE) + Duration::from_nanos(nanos)
    }

    /// If a tick is due, counts it as begun and returns how late it is.
    pub fn take_due(&mut self, now: Instant) -> Option<Duration> {
        let lateness = now.checked_duration_since(self.due())?;
        let behind = u64::try_from(lateness.as_nanos() / TICK.as_nanos()).unwrap_or(0);
        let slipped = behind.saturating_sub(MAX_CATCH_UP_TICKS);
        self.counters.late += u64::from(behind > 0);
        self.counters.slipped += slipped;
        self.next += 1 + slipped;
        Some(lateness)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::TickScheduler;

    fn ticks_until(scheduler: &mut TickScheduler, now: Instant) -> usize {
        std::iter::from_fn(|| scheduler.take_due(now)).count()
    }

    #[test]
    fn an_hour_is_216_000_ticks_however_unevenly_it_wakes() {
        let start = Instant::now();
        let mut scheduler = TickScheduler::new(start);
        let wakes = (0..3_600_000).step_by(37).chain([3_600_000]);
        let ticks = wakes.map(|ms| ticks_until(&mut scheduler, start + Duration::from_millis(ms)));
        assert_eq!(ticks.sum::<usize>(), 216_000);
        assert_eq!(scheduler.counters.slipped, 0);
    }

    #[test]
    fn after_a_stall_it_catches_up_by_half_a_second_and_counts_the_rest() {
        let start = Instant::now();
        let mut scheduler = TickScheduler::new(start);
        assert_eq!(ticks_until(&mut scheduler, start + Duration::from_secs(10)), 31);
        assert_eq!(scheduler.counters.slipped, 600 - 31);
        assert_eq!(ticks_until(&mut scheduler, start + Duration::from_millis(10_100)), 6);
    }
}
