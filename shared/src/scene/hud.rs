//! Defines the HUD: the named values that are shown beside the picture.

use serde::{Deserialize, Serialize};

use crate::{Name, Seat, TICKS_PER_SECOND, Tick};

/// A match's named values. Keep the same names in the same order from tick to tick, and use
/// [`Value::Null`] for a value that does not apply. Then only changed values are sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hud {
    /// The values of the whole match.
    pub shared: Values,
    /// Each seat's own values, in a match with several seats.
    pub seats: Vec<Values>,
}

impl Hud {
    /// Returns a seat's value, or else the shared one of that name.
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

    /// Returns the value with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// Returns the value with this name, if it is a number.
    pub fn number(&self, name: &str) -> Option<i64> {
        self.get(name)?.number()
    }
}

/// One value of the HUD.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// The value does not apply at present, and its widget is hidden.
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
    /// Returns the number that a [`Value::Number`] or [`Value::Counter`] shows.
    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Counter(counter) => Some(counter.shown()),
            _ => None,
        }
    }
}

/// A number that the server and the client each advance by themselves. It stops at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// The exact amount.
    pub units: i32,
    /// The units that are added each tick.
    pub per_tick: i32,
    /// How many units make 1 in the number that is shown.
    pub divisor: u16,
    /// Whether the number that is shown is rounded up rather than down.
    pub round_up: bool,
}

impl Counter {
    /// Creates a running countdown that is shown in seconds, rounded up.
    pub fn seconds_left(ticks: Tick) -> Self {
        let units = i32::try_from(ticks).unwrap_or(i32::MAX);
        Self { units, per_tick: -1, divisor: TICKS_PER_SECOND as u16, round_up: true }
    }

    /// Returns the number that is shown.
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
