//! The named values beside the picture.

use serde::{Deserialize, Serialize};

use crate::{Name, Seat, TICKS_PER_SECOND, Tick};

/// A match's values. Keep the same names in the same order from tick to tick, using
/// [`Value::Null`] for one that does not apply: only changed values are then sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hud {
    /// Values of the whole match.
    pub shared: Values,
    /// Values of each seat, where there are several.
    pub seats: Vec<Values>,
}

impl Hud {
    /// A seat's value, or else the shared one of that name.
    pub fn for_seat(&self, seat: Seat, name: &str) -> Option<&Value> {
        let own = self.seats.get(usize::from(seat)).and_then(|values| values.get(name));
        own.or_else(|| self.shared.get(name))
    }

    pub(super) fn advance(&mut self) {
        let groups = std::iter::once(&mut self.shared).chain(&mut self.seats);
        for (_, value) in groups.flat_map(|values| &mut values.0) {
            if let Value::Counter(counter) = value {
                counter.units = counter.units.saturating_add(counter.per_tick).max(0);
            }
        }
    }
}

/// Named values, in the order that they were first set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(pub Vec<(Name, Value)>);

impl Values {
    /// Sets a value, replacing any of that name.
    pub fn set(&mut self, name: &'static str, value: impl Into<Value>) -> &mut Self {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, slot)) => *slot = value.into(),
            None => self.0.push((Name::new_static(name), value.into())),
        }
        self
    }

    /// The value of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// The number of that name.
    pub fn number(&self, name: &str) -> Option<i64> {
        self.get(name)?.number()
    }
}

/// One value of the HUD.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// Does not apply now; its widget is hidden.
    #[default]
    Null,
    /// Yes or no.
    Flag(bool),
    /// A whole number.
    Number(i64),
    /// A number that changes steadily.
    Counter(Counter),
    /// A line of text.
    Text(Name),
    /// Several names.
    List(Vec<Name>),
}

impl Value {
    /// The number that a [`Value::Number`] or [`Value::Counter`] shows.
    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Counter(counter) => Some(counter.shown()),
            _ => None,
        }
    }
}

/// A number that both ends count by themselves. It stops at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// The exact amount.
    pub units: i32,
    /// Added each tick.
    pub per_tick: i32,
    /// How many units make one of what is shown.
    pub divisor: u16,
    /// Whether a part counts as a whole one.
    pub round_up: bool,
}

impl Counter {
    /// A running countdown, shown in seconds rounded up.
    pub fn seconds_left(ticks: Tick) -> Self {
        let units = i32::try_from(ticks).unwrap_or(i32::MAX);
        Self { units, per_tick: -1, divisor: TICKS_PER_SECOND as u16, round_up: true }
    }

    /// The number that is shown.
    pub fn shown(self) -> i64 {
        let divisor = i64::from(self.divisor.max(1));
        let part = if self.round_up { divisor - 1 } else { 0 };
        (i64::from(self.units) + part).div_euclid(divisor)
    }
}

macro_rules! value_from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

value_from! {
    Flag: bool;
    Number: u8, u16, u32, i32, i64;
    Counter: Counter;
    Text: Name, &str;
    List: Vec<Name>;
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
