//! A connection's health: round trips, traffic and silence.

use std::collections::VecDeque;

use labcade_shared::timeline::Seconds;

/// A ping with no bytes at all after it for this long means a dead connection. A pulled cable
/// closes nothing, and Wi-Fi can stall for a second or two and come back.
const SILENCE: Seconds = 4.0;
/// Round trips that are remembered: five seconds' worth while predicting.
const SAMPLES: usize = 20;
/// Traffic is averaged over this long.
const METER: Seconds = 2.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pulse {
    last_id: u64,
    last_ping: Option<Seconds>,
    unanswered: VecDeque<(u64, Seconds)>,
    /// The first ping since anything was heard. Silence counts from here and not from the last
    /// message, so that a tab whose timers were stopped does not blame the server.
    asked_at: Option<Seconds>,
    round_trips: VecDeque<Seconds>,
    meter_since: Option<Seconds>,
    metered: usize,
    bytes_per_second: u32,
}

impl Pulse {
    /// The id of a ping to send now, if `interval` has passed since the last.
    pub fn ping(&mut self, interval: Seconds, now: Seconds) -> Option<u64> {
        if self.last_ping.is_some_and(|last| now - last < interval) {
            return None;
        }
        self.last_ping = Some(now);
        self.asked_at.get_or_insert(now);
        self.last_id += 1;
        remember(&mut self.unanswered, (self.last_id, now));
        Some(self.last_id)
    }

    pub fn pong(&mut self, id: u64, at: Seconds) {
        if let Some((_, sent)) = self.unanswered.iter().find(|(asked, _)| *asked == id) {
            remember(&mut self.round_trips, (at - sent).max(0.0));
        }
        self.unanswered.retain(|(asked, _)| *asked > id);
    }

    pub fn heard(&mut self, bytes: usize, at: Seconds) {
        self.asked_at = None;
        self.metered += bytes;
        let elapsed = at - *self.meter_since.get_or_insert(at);
        if elapsed >= METER {
            self.bytes_per_second = (std::mem::take(&mut self.metered) as f64 / elapsed) as u32;
            self.meter_since = Some(at);
        }
    }

    pub fn is_silent(&self, now: Seconds) -> bool {
        self.asked_at.is_some_and(|asked| now - asked > SILENCE)
    }

    /// The round trip that this share of recent ones were no longer than.
    pub fn round_trip(&self, share: f64) -> Option<Seconds> {
        let mut sorted = Vec::from(self.round_trips.clone());
        sorted.sort_by(f64::total_cmp);
        sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
    }

    /// The mean difference between one round trip and the next.
    pub fn jitter(&self) -> Seconds {
        let pairs = self.round_trips.iter().zip(self.round_trips.iter().skip(1));
        let count = pairs.len().max(1) as f64;
        pairs.fold(0.0, |sum, (first, second)| sum + (first - second).abs()) / count
    }

    pub fn bytes_per_second(&self) -> u32 {
        self.bytes_per_second
    }
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == SAMPLES {
        recent.pop_front();
    }
    recent.push_back(item);
}
