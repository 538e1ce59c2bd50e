//! Sheds load in two steps: first spectators' batches grow, and then newcomers are refused.

use std::time::Duration;

use labcade_shared::TICKS_PER_SECOND;

/// A second counts as overloaded if the loop worked for this much of it.
const OVERLOADED_PERCENT: u8 = 85;
/// Halving the batch may double the work, so it is halved only below this.
const SHRINK_BATCH_BELOW_PERCENT: u8 = 40;
/// Newcomers are let in again below this.
const ADMITTING_PERCENT: u8 = 70;
/// The batch can double this many times.
const MAX_DOUBLINGS: u32 = 2;
/// The largest batch must be overloaded for this long before anyone is refused, so that a class
/// that arrives all at once gets in.
const SECONDS_BEFORE_REFUSING: u32 = 3;
/// With more work than this in a second of ticks, matches are already running slow, and newcomers
/// are refused at once.
const SATURATED_WORK: Duration = Duration::from_millis(1_100);

pub struct LoadShedder {
    work: Duration,
    /// The ticks that are left in the second that is being measured.
    ticks_left: u32,
    /// The share of the last second in which the loop was working.
    pub busy_percent: u8,
    doublings: u32,
    overloaded_seconds: u32,
}

impl LoadShedder {
    pub fn new() -> Self {
        Self {
            work: Duration::ZERO,
            ticks_left: TICKS_PER_SECOND,
            busy_percent: 0,
            doublings: 0,
            overloaded_seconds: 0,
        }
    }

    pub fn add_work(&mut self, time: Duration) {
        // One long stall, such as a suspended laptop, is not a second of overload.
        self.work += time.min(Duration::from_millis(100));
    }

    pub fn end_tick(&mut self) {
        self.ticks_left -= 1;
        if self.ticks_left > 0 {
            return;
        }
        self.busy_percent = (self.work.as_millis() / 10).min(100) as u8;
        let is_saturated = self.work > SATURATED_WORK;
        (self.work, self.ticks_left) = (Duration::ZERO, TICKS_PER_SECOND);
        let was_refusing = self.is_refusing();
        match self.busy_percent {
            OVERLOADED_PERCENT.. if self.doublings < MAX_DOUBLINGS => self.doublings += 1,
            _ if is_saturated => self.overloaded_seconds = SECONDS_BEFORE_REFUSING,
            OVERLOADED_PERCENT.. => self.overloaded_seconds += 1,
            ..SHRINK_BATCH_BELOW_PERCENT if self.overloaded_seconds == 0 => {
                self.doublings = self.doublings.saturating_sub(1);
            }
            ..ADMITTING_PERCENT => self.overloaded_seconds = 0,
            _ => {}
        }
        if self.is_refusing() && !was_refusing {
            tracing::warn!("the server is overloaded, and is turning newcomers away");
        }
    }

    /// Returns how many times larger than usual the spectators' batches are.
    pub fn batch_factor(&self) -> u32 {
        1 << self.doublings
    }

    pub fn is_refusing(&self) -> bool {
        self.overloaded_seconds >= SECONDS_BEFORE_REFUSING
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::LoadShedder;

    impl LoadShedder {
        /// Refuses newcomers for the next minutes, whatever work is really done.
        pub fn pin_at_worst(&mut self) {
            (self.doublings, self.overloaded_seconds, self.ticks_left) = (2, 3, 10_000);
        }
    }

    fn second(shedder: &mut LoadShedder, busy_percent: u64) -> (u32, bool) {
        for _ in 0..60 {
            shedder.add_work(Duration::from_micros(busy_percent * 10_000 / 60));
            shedder.end_tick();
        }
        (shedder.batch_factor(), shedder.is_refusing())
    }

    #[test]
    fn when_the_largest_batch_still_leaves_matches_slow_newcomers_are_refused_at_once() {
        let mut shedder = LoadShedder::new();
        assert_eq!(
            [120; 3].map(|busy| second(&mut shedder, busy)),
            [(2, false), (4, false), (4, true)]
        );
    }

    #[test]
    fn batches_grow_before_anyone_is_refused_and_both_wear_off() {
        let mut shedder = LoadShedder::new();
        let seconds = [80, 95, 95, 95, 95, 95, 80, 60, 60, 20, 20];
        let expected = [
            (1, false),
            (2, false),
            (4, false),
            (4, false),
            (4, false),
            (4, true),
            (4, true),
            (4, false),
            (4, false),
            (2, false),
            (1, false),
        ];
        assert_eq!(seconds.map(|busy| second(&mut shedder, busy)), expected);
    }
}
