//! Slows guessing. Only wrong answers wait, so a class behind one address is never locked out.

use std::{
    collections::HashMap,
    net::IpAddr,
    time::{Duration, Instant},
};

/// Each recent wrong guess from an address adds this to the wait.
const WAIT_PER_GUESS: Duration = Duration::from_millis(100);
/// The longest wait is well inside the time that a client has to join.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// An address that has not guessed wrong for this long starts afresh.
const FORGET_AFTER: Duration = Duration::from_secs(60);
/// While this many addresses are guessing, any other gets the longest wait.
const MAX_ADDRESSES: usize = 4_096;

/// For each address, how many wrong guesses it has made and when it made the last.
#[derive(Default)]
pub struct WrongGuesses(HashMap<IpAddr, (u32, Instant)>);

impl WrongGuesses {
    /// Records a wrong guess, and returns how long its answer must wait.
    pub fn record(&mut self, address: IpAddr, now: Instant) -> Duration {
        self.0.retain(|_, (_, latest)| now.duration_since(*latest) < FORGET_AFTER);
        if self.0.len() >= MAX_ADDRESSES && !self.0.contains_key(&address) {
            return LONGEST_WAIT;
        }
        let (count, latest) = self.0.entry(address).or_insert((0, now));
        (*count, *latest) = (count.saturating_add(1), now);
        WAIT_PER_GUESS.saturating_mul(*count).min(LONGEST_WAIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_grows_to_a_cap_for_one_address_and_is_forgotten() {
        let (mut guesses, start) = (WrongGuesses::default(), Instant::now());
        let [one, other] = [[10, 0, 0, 1], [10, 0, 0, 2]].map(IpAddr::from);
        let waits: Vec<_> = (0..30).map(|_| guesses.record(one, start).as_millis()).collect();
        assert_eq!((waits[0], waits[9], waits[29]), (100, 1_000, 2_000));
        assert_eq!(guesses.record(other, start), WAIT_PER_GUESS);
        assert_eq!(guesses.record(one, start + FORGET_AFTER), WAIT_PER_GUESS);
    }
}
