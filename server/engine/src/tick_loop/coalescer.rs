//! Reads a busy class's key edges in batches. No edge applies before the next tick anyway, and
//! waking the thread for one costs more than reading it.

use std::time::Duration;

/// A few players seldom wake the thread this often in one tick, so they never notice a pause.
const WAKEUPS_BEFORE_PAUSING: u32 = 2;
/// A pause adds at most this much to a ping's round trip.
const LONGEST_PAUSE: Duration = Duration::from_millis(4);

#[derive(Default)]
pub struct ReadCoalescer {
    wakeups: u32,
}

impl ReadCoalescer {
    /// Returns how long to ignore the sockets. `is_awaited` means that someone is waiting on the
    /// thread for a command's reply or a lockstep tick, so there must be no pause.
    pub fn pause_after_wakeup(&mut self, is_awaited: bool, time_to_tick: Duration) -> Duration {
        self.wakeups = if is_awaited { 0 } else { self.wakeups + 1 };
        let is_busy = self.wakeups > WAKEUPS_BEFORE_PAUSING;
        if is_busy { time_to_tick.min(LONGEST_PAUSE) } else { Duration::ZERO }
    }

    /// A busy tick is likely to be followed by another, so that one pauses from its first wakeup.
    pub fn end_tick(&mut self) {
        let was_busy = self.wakeups > WAKEUPS_BEFORE_PAUSING + 1;
        self.wakeups = if was_busy { WAKEUPS_BEFORE_PAUSING } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::ReadCoalescer;

    /// Returns the pause after each wakeup of one tick. A wakeup says whether it was awaited, and
    /// how many milliseconds were left until the tick.
    fn tick(coalescer: &mut ReadCoalescer, wakeups: &[(bool, u64)]) -> Vec<u128> {
        let pause =
            |&(awaited, ms)| coalescer.pause_after_wakeup(awaited, Duration::from_millis(ms));
        let pauses = wakeups.iter().map(pause).map(|pause| pause.as_millis()).collect();
        coalescer.end_tick();
        pauses
    }

    #[test]
    fn only_frequent_wakeups_bring_pauses_and_none_runs_past_the_tick() {
        let mut coalescer = ReadCoalescer::default();
        assert_eq!(tick(&mut coalescer, &[(false, 15), (false, 9)]), [0, 0]);
        let busy = [(false, 16), (false, 15), (false, 14), (false, 3)];
        assert_eq!(tick(&mut coalescer, &busy), [0, 0, 4, 3]);
        assert_eq!(tick(&mut coalescer, &[(false, 16)]), [4]);
        assert_eq!(tick(&mut coalescer, &[(false, 16)]), [0]);
    }

    #[test]
    fn there_is_no_pause_while_someone_waits_on_the_thread() {
        let wakeups = [(false, 16), (false, 15), (true, 14), (false, 13), (true, 12)];
        assert_eq!(tick(&mut ReadCoalescer::default(), &wakeups), [0; 5]);
    }
}
