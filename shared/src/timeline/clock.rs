//! Works out the server's clock from when its scenes arrive. All times here are in ticks.

use std::collections::VecDeque;

use crate::TICKS_PER_SECOND;

/// Arrivals are remembered for only four seconds, so the delay shrinks soon after the network
/// recovers.
const HISTORY_TICKS: f64 = 4.0 * TICKS_PER_SECOND as f64;
/// A server that runs in real time causes no more arrivals than this within [`HISTORY_TICKS`].
const MAX_ARRIVALS: usize = 256;
/// The delay covers this share of arrivals. Waiting for the rest would slow every frame.
const COVERED_SHARE: f64 = 0.95;
/// The most jitter that is waited out. A quarter of a second is already hard to play with.
const MAX_SPREAD: f64 = 15.0;
/// If every arrival is later than [`MAX_SPREAD`] for this long, the server's clock has slipped.
const SLIP_TICKS: f64 = 30.0;
/// Fewer arrivals than this say little about jitter.
const FEW_ARRIVALS: usize = 8;

/// An offset between clocks that moves towards its goal too slowly to be seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slew {
    /// The offset, and the time when it was last moved.
    last: Option<(f64, f64)>,
}

impl Slew {
    /// How much faster or slower than real time the picture may run.
    const RATE: f64 = 0.1;
    /// An error larger than this would take seconds to work off, so the offset jumps instead.
    const JUMP: f64 = 20.0;

    /// Moves the offset towards `goal`, and returns its value at `time`. All three are in ticks.
    pub fn towards(&mut self, goal: f64, time: f64) -> f64 {
        let offset = match self.last {
            Some((offset, then)) if (goal - offset).abs() <= Self::JUMP => {
                let reach = (time - then).max(0.0) * Self::RATE;
                offset + (goal - offset).max(-reach).min(reach)
            }
            _ => goal,
        };
        self.last = Some((offset, time));
        offset
    }
}

/// An estimate of the server's clock. Each arrival has a lag, which is the local time minus the
/// tick that arrived. The least lag is the network at its best, and the spread above that is
/// jitter.
#[derive(Clone, Debug, Default)]
pub(super) struct ServerClock {
    /// The time and lag of each recent arrival.
    arrivals: VecDeque<(f64, f64)>,
    /// Whether the only arrival so far is the first. That one is a keyframe, which may have been
    /// sent at any time after its tick, so the next arrival replaces it.
    provisional: bool,
    late_since: Option<f64>,
    least_lag: Option<f64>,
    spread: f64,
    slew: Slew,
}

impl ServerClock {
    /// Forgets the server's clock, but not how much the network jitters.
    pub fn reset(&mut self) {
        *self = Self { spread: self.spread, ..Self::default() };
    }

    pub fn record(&mut self, time: f64, tick: f64) {
        let lag = time - tick;
        let first = self.least_lag.is_none();
        if std::mem::replace(&mut self.provisional, first) {
            self.arrivals.clear();
            self.slew = Slew::default();
        }
        let late = self.least_lag.is_some_and(|least| lag > least + MAX_SPREAD);
        self.late_since = late.then(|| self.late_since.unwrap_or(time));
        let slipped = self.late_since.filter(|since| time - since > SLIP_TICKS);
        let oldest = slipped.unwrap_or(time - HISTORY_TICKS);
        self.arrivals.retain(|&(then, _)| then >= oldest);
        if self.arrivals.len() == MAX_ARRIVALS {
            self.arrivals.pop_front();
        }
        self.arrivals.push_back((time, lag));

        let mut lags: Vec<f64> = self.arrivals.iter().map(|&(_, lag)| lag).collect();
        let least = lags.iter().copied().fold(lag, f64::min);
        // Scenes that were held up by a stall say nothing about the next arrival.
        lags.retain(|lag| *lag <= least + MAX_SPREAD);
        let rank = (lags.len() as f64 * COVERED_SHARE) as usize;
        if rank < lags.len() {
            let spread = *lags.select_nth_unstable_by(rank, f64::total_cmp).1 - least;
            self.spread = if lags.len() < FEW_ARRIVALS { spread.max(self.spread) } else { spread };
        }
        self.least_lag = Some(least);
    }

    pub fn least_lag(&self) -> Option<f64> {
        self.least_lag
    }

    /// Returns the lag at which to draw: the least lag, plus the jitter, plus `allowance`.
    pub fn drawing_lag(&mut self, time: f64, allowance: f64) -> Option<f64> {
        Some(self.slew.towards(self.least_lag? + self.spread + allowance, time))
    }
}
