//! Limits how fast a client may send messages.

use std::time::{Duration, Instant};

pub const MESSAGES_PER_SECOND: u32 = 240;
pub const MESSAGE_BURST: u32 = 480;
const COST: Duration = Duration::from_nanos(1_000_000_000 / MESSAGES_PER_SECOND as u64);

/// A token bucket. It counts the time that the spent tokens will take to come back.
pub struct RateLimiter {
    spent: Duration,
    at: Instant,
}

impl RateLimiter {
    pub fn new(now: Instant) -> Self {
        Self { spent: Duration::ZERO, at: now }
    }

    /// Counts a message, and returns true if it is within the limit.
    pub fn allows(&mut self, now: Instant) -> bool {
        self.spent = self.spent.saturating_sub(now.saturating_duration_since(self.at)) + COST;
        self.at = now;
        self.spent <= COST * MESSAGE_BURST
    }

    pub fn refund(&mut self, messages: u32) {
        self.spent = self.spent.saturating_sub(COST * messages);
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::RateLimiter;

    /// Sends messages at a steady rate for a minute, and counts those before the first refusal.
    fn allowed_at(rate: u32) -> usize {
        let start = Instant::now();
        let mut limiter = RateLimiter::new(start);
        let times = (0..60 * rate).map(|n| start + Duration::from_secs(1) * n / rate);
        times.take_while(|&time| limiter.allows(time)).count()
    }

    #[test]
    fn a_burst_is_480_messages() {
        let now = Instant::now();
        let mut limiter = RateLimiter::new(now);
        assert_eq!((0..500).take_while(|_| limiter.allows(now)).count(), 480);
    }

    #[test]
    fn a_rate_of_240_can_be_kept_up_and_250_cannot() {
        assert_eq!(allowed_at(240), 60 * 240);
        assert!(allowed_at(250) < 60 * 250);
    }
}
