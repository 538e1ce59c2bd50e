//! A histogram of delays, whose memory does not grow with the length of a test.

use std::{collections::BTreeMap, time::Duration};

use serde::Serialize;

const BUCKET_MICROS: u128 = 100;

/// The number of delays in each bucket. A delay is rounded up to a whole bucket.
#[derive(Default)]
pub struct DelayHistogram(BTreeMap<u32, u64>);

/// A summary of delays, in milliseconds. Every field is 0 if there were no delays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Percentiles {
    pub count: u64,
    pub median: f64,
    pub p99: f64,
    pub max: f64,
}

impl DelayHistogram {
    pub fn add(&mut self, delay: Duration) {
        let bucket = u32::try_from(delay.as_micros().div_ceil(BUCKET_MICROS)).unwrap_or(u32::MAX);
        *self.0.entry(bucket).or_default() += 1;
    }

    pub fn percentiles(&self) -> Percentiles {
        let count: u64 = self.0.values().sum();
        let percentile = |percent: u64| {
            let mut seen = 0;
            for (&bucket, delays) in &self.0 {
                seen += delays;
                if seen * 100 >= count * percent {
                    return f64::from(bucket) * BUCKET_MICROS as f64 / 1e3;
                }
            }
            0.0
        };
        Percentiles { count, median: percentile(50), p99: percentile(99), max: percentile(100) }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{DelayHistogram, Percentiles};

    #[test]
    fn percentiles_use_the_nearest_rank() {
        let mut delays = DelayHistogram::default();
        assert_eq!(delays.percentiles(), Percentiles::default());
        (1..=200).rev().for_each(|ms| delays.add(Duration::from_millis(ms)));
        let expected = Percentiles { count: 200, median: 100.0, p99: 198.0, max: 200.0 };
        assert_eq!(delays.percentiles(), expected);
    }
}
