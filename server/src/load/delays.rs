//! Percentiles of delay, in memory that does not grow with a trial's length.

use std::{collections::BTreeMap, time::Duration};

use serde::Serialize;

const STEP_MICROS: u128 = 100;

/// How many delays there were of each length, in steps rounded up.
#[derive(Default)]
pub struct Delays(BTreeMap<u32, u64>);

/// In milliseconds; all 0 if there were none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    pub count: u64,
    pub median: f64,
    pub p99: f64,
    pub max: f64,
}

impl Delays {
    pub fn add(&mut self, delay: Duration) {
        let steps = u32::try_from(delay.as_micros().div_ceil(STEP_MICROS)).unwrap_or(u32::MAX);
        *self.0.entry(steps).or_default() += 1;
    }

    pub fn spread(&self) -> Spread {
        let count: u64 = self.0.values().sum();
        let percentile = |percent: u64| {
            let mut seen = 0;
            let reached = self.0.iter().find(|&(_, times)| {
                seen += times;
                seen * 100 >= count * percent
            });
            reached.map_or(0.0, |(&steps, _)| f64::from(steps) * STEP_MICROS as f64 / 1e3)
        };
        Spread { count, median: percentile(50), p99: percentile(99), max: percentile(100) }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Delays, Spread};

    #[test]
    fn percentiles_are_of_the_nearest_rank() {
        let mut delays = Delays::default();
        assert_eq!(delays.spread(), Spread::default());
        (1..=200).rev().for_each(|ms| delays.add(Duration::from_millis(ms)));
        assert_eq!(delays.spread(), Spread { count: 200, median: 100.0, p99: 198.0, max: 200.0 });
    }
}
