//! The limit on a client's messages.

use std::time::{Duration, Instant};

pub const MESSAGES_PER_SECOND: u32 = 240;
pub const MESSAGE_BURST: u32 = 480;
const COST: Duration = Duration::from_nanos(1_000_000_000 / MESSAGES_PER_SECOND as u64);

/// A token bucket, measured in the time that its tokens take to come back.
pub struct Allowance {
    spent: Duration,
    at: Instant,
}

impl Allowance {
    pub fn new(now: Instant) -> Self {
        Self { spent: Duration::ZERO, at: now }
    }

    /// Counts a message, and says whether it is within the limit.
    pub fn take(&mut self, now: Instant) -> bool {
        self.spent = self.spent.saturating_sub(now.saturating_duration_since(self.at)) + COST;
        self.at = now;
        self.spent <= COST * MESSAGE_BURST
    }

    pub fn give_back(&mut self, messages: u32) {
        self.spent = self.spent.saturating_sub(COST * messages);
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::Allowance;

    /// How many messages get through at a steady rate, of a minute's worth.
    fn allowed_at(rate: u32) -> usize {
        let start = Instant::now();
        let mut allowance = Allowance::new(start);
        let times = (0..60 * rate).map(|n| start + Duration::from_secs(1) * n / rate);
        times.take_while(|&time| allowance.take(time)).count()
    }

    #[test]
    fn a_burst_is_480_messages() {
        let now = Instant::now();
        let mut allowance = Allowance::new(now);
        assert_eq!((0..500).take_while(|_| allowance.take(now)).count(), 480);
    }

    #[test]
    fn a_rate_of_240_can_be_kept_up_and_250_cannot() {
        assert_eq!(allowed_at(240), 60 * 240);
        assert!(allowed_at(250) < 60 * 250);
    }
}
