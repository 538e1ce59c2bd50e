//! Marks, which are kept in hundredths so that every node and every export agrees on them.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

const MAX_POINTS: f64 = 1e6;

/// A number of points, with up to two decimals. In JSON it is a plain number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "number"))]
pub struct Points(u32);

impl Points {
    /// Returns `part / whole` of these points, rounded. It is never more than all of them, and
    /// nothing if `whole` is 0.
    #[must_use]
    pub fn share(self, part: u64, whole: u64) -> Self {
        let (part, whole) = (u128::from(part.min(whole)), u128::from(whole));
        let share = (u128::from(self.0) * part + whole / 2).checked_div(whole).unwrap_or(0);
        Self(share.try_into().unwrap_or(self.0))
    }

    /// Takes points away, but stops at 0.
    #[must_use]
    pub fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f64::from(self.0) / 100.0).fmt(f)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 % 100 {
            0 => out.serialize_u32(self.0 / 100),
            _ => out.serialize_f64(f64::from(self.0) / 100.0),
        }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let points = f64::deserialize(from)
            .map_err(|_| D::Error::custom("points are a number without quotes, such as 7.5"))?;
        if !(0.0..=MAX_POINTS).contains(&points) {
            return Err(D::Error::custom(format!("points are from 0 to 1,000,000, not {points}")));
        }
        Ok(Self((points * 100.0).round() as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::Points;

    fn points(json: &str) -> Points {
        serde_json::from_str(json).unwrap()
    }

    #[test]
    fn points_are_written_as_they_were_typed() {
        for typed in ["0", "7", "7.5", "0.07", "19.99"] {
            assert_eq!(points(typed).to_string(), typed);
            assert_eq!(serde_json::to_string(&points(typed)).unwrap(), typed);
        }
        assert!(serde_json::from_str::<Points>("-1").is_err());
    }

    #[test]
    fn a_share_is_rounded_and_never_over_the_whole() {
        let shares = [(2, 3), (5, 3), (0, 0)].map(|(part, whole)| points("10").share(part, whole));
        assert_eq!(shares, ["6.67", "10", "0"].map(points));
    }
}
