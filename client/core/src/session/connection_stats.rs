//! Measures a connection's round trips, traffic and silence.

use std::collections::VecDeque;

use labcade_shared::timeline::Seconds;

/// If no bytes at all arrive for this long after a ping, the connection is dead. A pulled cable
/// closes nothing, and Wi-Fi can stall for a second or two and come back.
const SILENCE_TIMEOUT: Seconds = 4.0;
/// The number of round trips that are remembered, which is five seconds' worth during prediction.
const SAMPLES: usize = 20;
/// Traffic is averaged over this long.
const TRAFFIC_WINDOW: Seconds = 2.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct ConnectionStats {
    last_id: u64,
    last_ping: Option<Seconds>,
    unanswered: VecDeque<(u64, Seconds)>,
    /// The time of the first ping since anything was received. Silence counts from here and not
    /// from the last message, so that a tab whose timers were stopped does not blame the server.
    awaited_since: Option<Seconds>,
    round_trips: VecDeque<Seconds>,
    window_start: Option<Seconds>,
    window_bytes: usize,
    bytes_per_second: u32,
}

impl ConnectionStats {
    /// Returns the id of a ping to send now, if `interval` has passed since the last.
    pub fn ping(&mut self, interval: Seconds, now: Seconds) -> Option<u64> {
        if self.last_ping.is_some_and(|last| now - last < interval) {
            return None;
        }
        self.last_ping = Some(now);
        self.awaited_since.get_or_insert(now);
        self.last_id += 1;
        push_sample(&mut self.unanswered, (self.last_id, now));
        Some(self.last_id)
    }

    pub fn pong(&mut self, id: u64, at: Seconds) {
        if let Some((_, sent)) = self.unanswered.iter().find(|(asked, _)| *asked == id) {
            push_sample(&mut self.round_trips, (at - sent).max(0.0));
        }
        self.unanswered.retain(|(asked, _)| *asked > id);
    }

    pub fn record_received(&mut self, bytes: usize, at: Seconds) {
        self.awaited_since = None;
        self.window_bytes += bytes;
        let elapsed = at - *self.window_start.get_or_insert(at);
        if elapsed >= TRAFFIC_WINDOW {
            self.bytes_per_second =
                (std::mem::take(&mut self.window_bytes) as f64 / elapsed) as u32;
            self.window_start = Some(at);
        }
    }

    pub fn is_silent(&self, now: Seconds) -> bool {
        self.awaited_since.is_some_and(|asked| now - asked > SILENCE_TIMEOUT)
    }

    /// Returns a percentile of the recent round trips. A `share` of 0.5 gives the median.
    pub fn round_trip(&self, share: f64) -> Option<Seconds> {
        let mut sorted = Vec::from(self.round_trips.clone());
        sorted.sort_by(f64::total_cmp);
        sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
    }

    /// Returns the mean difference between one round trip and the next.
    pub fn jitter(&self) -> Seconds {
        let pairs = self.round_trips.iter().zip(self.round_trips.iter().skip(1));
        let count = pairs.len().max(1) as f64;
        pairs.fold(0.0, |sum, (first, second)| sum + (first - second).abs()) / count
    }

    pub fn bytes_per_second(&self) -> u32 {
        self.bytes_per_second
    }
}

fn push_sample<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == SAMPLES {
        recent.pop_front();
    }
    recent.push_back(item);
}
