//! Reading a busy class's key edges in batches. None applies before the next tick anyway, and
//! waking for one costs more than reading it.

use std::time::Duration;

/// A few players never notice naps, as they seldom wake the thread this often in one tick.
const WAKES_BEFORE_NAPPING: u32 = 2;
/// The most that is added to a ping's round trip.
const LONGEST_NAP: Duration = Duration::from_millis(4);

#[derive(Default)]
pub struct Naps {
    wakes: u32,
}

impl Naps {
    /// How long to ignore the sockets after being woken. `is_awaited` says that someone is waiting
    /// on this thread for more than a tick's scene: a command, or a step in lockstep.
    pub fn after_wake(&mut self, is_awaited: bool, until_tick: Duration) -> Duration {
        self.wakes = if is_awaited { 0 } else { self.wakes + 1 };
        if self.wakes > WAKES_BEFORE_NAPPING { until_tick.min(LONGEST_NAP) } else { Duration::ZERO }
    }

    /// A tick that needed naps is likely followed by another, which starts with one.
    pub fn end_tick(&mut self) {
        self.wakes = if self.wakes > WAKES_BEFORE_NAPPING + 1 { WAKES_BEFORE_NAPPING } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::Naps;

    /// The nap after each wake of one tick, given whether it was awaited and the ms left.
    fn tick(naps: &mut Naps, wakes: &[(bool, u64)]) -> Vec<u128> {
        let nap = |&(is_awaited, ms)| naps.after_wake(is_awaited, Duration::from_millis(ms));
        let taken = wakes.iter().map(nap).map(|nap| nap.as_millis()).collect();
        naps.end_tick();
        taken
    }

    #[test]
    fn only_frequent_wakes_bring_naps_and_none_runs_past_the_tick() {
        let mut naps = Naps::default();
        assert_eq!(tick(&mut naps, &[(false, 15), (false, 9)]), [0, 0]);
        let busy = [(false, 16), (false, 15), (false, 14), (false, 3)];
        assert_eq!(tick(&mut naps, &busy), [0, 0, 4, 3]);
        assert_eq!(tick(&mut naps, &[(false, 16)]), [4]);
        assert_eq!(tick(&mut naps, &[(false, 16)]), [0]);
    }

    #[test]
    fn whoever_waits_on_the_thread_keeps_it_awake() {
        let wakes = [(false, 16), (false, 15), (true, 14), (false, 13), (true, 12)];
        assert_eq!(tick(&mut Naps::default(), &wakes), [0; 5]);
    }
}
