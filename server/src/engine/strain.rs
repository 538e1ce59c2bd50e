//! Giving way under overload: spectators' batches grow first, then newcomers are refused.

use std::time::Duration;

use labcade_shared::TICKS_PER_SECOND;

/// A second spent working more than this is a step towards refusing.
const STRAINED_PERCENT: u8 = 85;
/// Halving the batch may double the work, so a step back waits until that would fit.
const EASY_PERCENT: u8 = 40;
/// Newcomers are let in again below this.
const ADMITTING_PERCENT: u8 = 70;
/// How often the batch can double.
const DOUBLINGS: u32 = 2;
/// Seconds of strain at the largest batch before anyone is refused, so a class that arrives all at
/// once is not.
const PATIENCE_SECONDS: u32 = 3;
/// Past this, matches are already running slow, and each newcomer would slow them more.
const SWAMPED_WORK: Duration = Duration::from_millis(1_100);

pub struct Strain {
    work: Duration,
    /// Of the second that is being measured.
    ticks_left: u32,
    /// How much of the last second's ticks' time was spent working.
    pub busy_percent: u8,
    doublings: u32,
    strained_seconds: u32,
}

impl Strain {
    pub fn new() -> Self {
        Self {
            work: Duration::ZERO,
            ticks_left: TICKS_PER_SECOND,
            busy_percent: 0,
            doublings: 0,
            strained_seconds: 0,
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
        let is_swamped = self.work > SWAMPED_WORK;
        (self.work, self.ticks_left) = (Duration::ZERO, TICKS_PER_SECOND);
        let was_refusing = self.is_refusing();
        match self.busy_percent {
            STRAINED_PERCENT.. if self.doublings < DOUBLINGS => self.doublings += 1,
            _ if is_swamped => self.strained_seconds = PATIENCE_SECONDS,
            STRAINED_PERCENT.. => self.strained_seconds += 1,
            ..EASY_PERCENT if self.strained_seconds == 0 => {
                self.doublings = self.doublings.saturating_sub(1);
            }
            ..ADMITTING_PERCENT => self.strained_seconds = 0,
            _ => {}
        }
        if self.is_refusing() && !was_refusing {
            tracing::warn!("the server is overloaded, and is turning newcomers away");
        }
    }

    /// How many times the usual batch spectators get.
    pub fn batch_factor(&self) -> u32 {
        1 << self.doublings
    }

    pub fn is_refusing(&self) -> bool {
        self.strained_seconds >= PATIENCE_SECONDS
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::Strain;

    impl Strain {
        /// Refuses newcomers for the next minutes, whatever work is really done.
        pub fn pin_at_worst(&mut self) {
            (self.doublings, self.strained_seconds, self.ticks_left) = (2, 3, 10_000);
        }
    }

    fn second(strain: &mut Strain, busy_percent: u64) -> (u32, bool) {
        for _ in 0..60 {
            strain.add_work(Duration::from_micros(busy_percent * 10_000 / 60));
            strain.end_tick();
        }
        (strain.batch_factor(), strain.is_refusing())
    }

    #[test]
    fn when_the_largest_batch_still_leaves_matches_slow_newcomers_are_refused_at_once() {
        let mut strain = Strain::new();
        assert_eq!(
            [120; 3].map(|busy| second(&mut strain, busy)),
            [(2, false), (4, false), (4, true)]
        );
    }

    #[test]
    fn batches_grow_before_anyone_is_refused_and_both_wear_off() {
        let mut strain = Strain::new();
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
        assert_eq!(seconds.map(|busy| second(&mut strain, busy)), expected);
    }
}
