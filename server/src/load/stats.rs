//! The counts and delays that a load test's users record.

use std::collections::BTreeMap;

use super::histogram::DelayHistogram;

/// Everything that the users record, in one value that they share.
#[derive(Default)]
pub struct Stats {
    /// The figures that are reset when measuring starts.
    pub measured: Measurements,
    /// The number of players who got in.
    pub players: u32,
    /// The number of spectators who got in.
    pub spectators: u32,
    /// The number of users who met each error, including those who never got in.
    pub errors: BTreeMap<String, u32>,
}

impl Stats {
    pub fn count_error(&mut self, message: String) {
        *self.errors.entry(message).or_default() += 1;
    }
}

/// The totals of all users over the measured time.
#[derive(Default)]
pub struct Measurements {
    /// The number of key edges and typed lines that were sent during play.
    pub inputs: u64,
    /// The time from sending an input to decoding the scene that acknowledges it.
    pub key_delay: DelayHistogram,
    /// How late spectators got the ticks that changed something.
    pub spectator_delay: DelayHistogram,
    /// How late spectators got every tick. A quiet tick has no record of its own, so it counts as
    /// arriving with the next record.
    pub tick_delay: DelayHistogram,
    /// How late the load test's own timers fired.
    pub own_delay: DelayHistogram,
    pub player_bytes: u64,
    pub spectator_bytes: u64,
    pub spectator_frames: u64,
    pub missed_ticks: u64,
    /// The number of scenes that were compared with another user's scene of the same tick.
    pub compared_scenes: u64,
    /// The number of compared scenes that differed.
    pub wrong_scenes: u64,
}
