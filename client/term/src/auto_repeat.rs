//! Guesses when keys go down and up, since a terminal reports only presses and their repeats.

use labcade_client_core::Seconds;

/// Auto-repeat comes faster than this, and no finger does.
const REPEAT_GAP: Seconds = 0.06;
/// Keys that come closer together than this were pasted or sent by a program.
const BURST_GAP: Seconds = 0.004;
/// Keyboards wait about this long before the first repeat.
const REPEAT_DELAY: std::ops::Range<Seconds> = 0.2..0.7;
/// Where keys are held to move, a press lasts this long.
const PRESS_TIME: Seconds = 0.15;

/// A button's name, and whether it went down.
pub type Edge = (String, bool);

#[derive(Default)]
pub struct AutoRepeat {
    /// The last button that was reported, and when.
    last: Option<(String, Seconds)>,
    is_repeating: bool,
    /// Whether that report has yet to show itself to be a press rather than a first repeat.
    is_in_doubt: bool,
    /// Each button that is down, and when it comes up.
    held: Vec<(String, Seconds)>,
}

impl AutoRepeat {
    /// Returns the edges for a key that the terminal reports. If the game `holds_keys`, a button
    /// stays down while it repeats. Otherwise it is tapped once, however long it is held.
    pub fn report(&mut self, button: String, holds_keys: bool, now: Seconds) -> Vec<Edge> {
        let same = self.last.as_ref().filter(|(last, _)| *last == button);
        let gap = same.map_or(Seconds::INFINITY, |(_, then)| now - then);
        self.is_repeating = gap <= REPEAT_GAP && (self.is_repeating || gap >= BURST_GAP);
        self.is_in_doubt &= !self.is_repeating;
        let mut edges = self.settle_doubt();
        self.last = Some((button.clone(), now));
        if holds_keys {
            let was_down = self.held.extract_if(.., |(held, _)| *held == button).count() > 0;
            if !(was_down && self.is_repeating) {
                edges.extend(was_down.then(|| (button.clone(), false)));
                edges.push((button.clone(), true));
            }
            let time = if self.is_repeating { REPEAT_GAP } else { PRESS_TIME };
            self.held.push((button, now + time));
        } else if REPEAT_DELAY.contains(&gap) {
            self.is_in_doubt = true;
        } else if !self.is_repeating {
            edges.extend(tap(button));
        }
        edges
    }

    /// Returns the edges that are due because no repeat has come.
    pub fn update(&mut self, now: Seconds) -> Vec<Edge> {
        let is_quiet = self.last.as_ref().is_some_and(|(_, then)| now - then > REPEAT_GAP);
        let mut edges = if is_quiet { self.settle_doubt() } else { Vec::new() };
        edges.extend(self.held.extract_if(.., |(_, until)| now > *until).map(|it| (it.0, false)));
        edges
    }

    fn settle_doubt(&mut self) -> Vec<Edge> {
        let was_in_doubt = std::mem::take(&mut self.is_in_doubt);
        self.last.iter().filter(|_| was_in_doubt).flat_map(|(it, _)| tap(it.clone())).collect()
    }
}

fn tap(button: String) -> [Edge; 2] {
    [(button.clone(), true), (button, false)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the milliseconds at which a button goes down and up, given those of its reports.
    fn edges(reports: &[u32], holds_keys: bool) -> Vec<u32> {
        let (mut keys, mut times) = (AutoRepeat::default(), Vec::new());
        for time in 0..3000 {
            let now = f64::from(time) / 1000.0 + 1e-7 * f64::from(time);
            let mut edges = keys.update(now);
            for _ in reports.iter().filter(|at| **at == time) {
                edges.extend(keys.report("Up".into(), holds_keys, now));
            }
            times.extend(edges.iter().map(|_| time));
        }
        times
    }

    #[test]
    fn a_held_key_steps_once_and_every_tap_steps() {
        let held: Vec<_> = [0].into_iter().chain((500..2000).step_by(33)).collect();
        assert_eq!(edges(&held, false), [0, 0]);
        assert_eq!(edges(&[0, 120, 420], false), [0, 0, 120, 120, 480, 480]);
        assert_eq!(edges(&[0, 300, 300, 300], false).len(), 8);
    }

    #[test]
    fn where_keys_are_held_a_key_stays_down_while_it_repeats() {
        assert_eq!(edges(&[0, 500, 540, 580], true), [0, 150, 500, 640]);
    }
}
