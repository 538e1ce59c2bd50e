//! Reads a frame's HUD, and finds the numbers in it that count steadily.

use std::fmt;

use labcade_shared::{
    Name,
    program::{DECIMAL_DIVISOR, HIDDEN_VALUE_PREFIX},
    scene::{Counter, Hud, Value, Values},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor},
};

use crate::{
    MAX_SEATS,
    fields::{List, Text, Word, too_many},
};

/// The most values of the match, and of each seat.
const MAX_VALUES: usize = 32;
const MAX_LIST_ITEMS: usize = 32;

/// The shared values and those under `seats`, in the order that they were written.
#[derive(Default)]
pub struct WrittenHud(pub Hud);

impl<'de> Visitor<'de> for WrittenHud {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let Self(mut hud) = self;
        while let Some(Text::<64>(name)) = fields.next_key()? {
            if name == "seats" {
                let seats: List<Self, { MAX_SEATS as usize }> = fields.next_value()?;
                hud.seats = seats.0.into_iter().map(|seat| seat.0.shared).collect();
                continue;
            }
            if name.is_empty() || name.starts_with(HIDDEN_VALUE_PREFIX) {
                return Err(de::Error::custom(format!("{name:?} cannot be a value's name")));
            }
            let values = &mut hud.shared.0;
            values.retain(|(known, _)| *known != name);
            values.push((name, fields.next_value::<WrittenValue>()?.0));
            if values.len() > MAX_VALUES {
                return Err(too_many(MAX_VALUES));
            }
        }
        Ok(Self(hud))
    }
}

impl<'de> Deserialize<'de> for WrittenHud {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

struct WrittenValue(Value);

impl<'de> Visitor<'de> for WrittenValue {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, text, true, false, null or a list of texts")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self(Value::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self, E> {
        Ok(Self(flag.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(i64::try_from(number).unwrap_or(i64::MAX).into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        let units = i32::try_from((number * f64::from(DECIMAL_DIVISOR)).round() as i64);
        let fraction = units.map(|units| counter(units, 0, DECIMAL_DIVISOR));
        Ok(Self(fraction.unwrap_or((number.round() as i64).into())))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(Text::<256>::new::<E>(text)?.0.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        let List(names) = List::<Word, MAX_LIST_ITEMS>::default().visit_seq(items)?;
        Ok(Self(names.into_iter().map(|name| name.0).collect::<Vec<Name>>().into()))
    }
}

impl<'de> Deserialize<'de> for WrittenValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Value::Null))
    }
}

fn counter(units: i32, per_tick: i32, divisor: u16) -> Value {
    Counter { units, per_tick, divisor, round_up: false }.into()
}

/// Follows a HUD from tick to tick. A number that has twice changed by the same amount becomes a
/// counter, which costs no bytes for as long as it goes on so.
#[derive(Default)]
pub struct HudTracker {
    pub hud: Hud,
    /// How each value changed on the last tick, in the order of [`values`].
    steps: Vec<i32>,
}

impl HudTracker {
    /// Moves on by a tick, and returns true if the names have changed.
    pub fn update(&mut self, written: Option<Hud>) -> bool {
        let old = std::mem::take(&mut self.hud);
        self.hud = written.unwrap_or_else(|| old.clone());
        let has_same_names =
            groups(&old).map(|it| it.0.len()).eq(groups(&self.hud).map(|it| it.0.len()))
                && values(&old).map(|it| &it.0).eq(values(&self.hud).map(|it| &it.0));
        if !has_same_names {
            self.steps = vec![0; values(&self.hud).count()];
            return true;
        }
        let Hud { shared, seats } = &mut self.hud;
        let new = std::iter::once(shared).chain(seats).flat_map(|values| &mut values.0);
        for (((_, new), (_, old)), last_step) in new.zip(values(&old)).zip(&mut self.steps) {
            let Some((units, divisor)) = amount(new) else { continue };
            let before = amount(old).filter(|it| it.1 == divisor).map_or(units, |it| it.0);
            let step = units.wrapping_sub(before);
            // A counter stops at 0, so a negative number cannot be one.
            let per_tick = if step == *last_step && units > 0 { step } else { 0 };
            let is_plain = per_tick == 0 && divisor == 1;
            *new = if is_plain { units.into() } else { counter(units, per_tick, divisor) };
            *last_step = step;
        }
        false
    }

    /// Returns whether advancing a scene would leave its HUD as it is.
    pub fn is_still(&self) -> bool {
        values(&self.hud).all(|(_, value)| match value {
            Value::Counter(counter) => counter.per_tick == 0 && counter.units >= 0,
            _ => true,
        })
    }
}

fn groups(hud: &Hud) -> impl Iterator<Item = &Values> {
    std::iter::once(&hud.shared).chain(&hud.seats)
}

fn values(hud: &Hud) -> impl Iterator<Item = &(Name, Value)> {
    groups(hud).flat_map(|values| &values.0)
}

/// Returns a number's units, and how many of them make 1.
fn amount(value: &Value) -> Option<(i32, u16)> {
    match value {
        Value::Number(number) => Some(((*number).try_into().ok()?, 1)),
        Value::Counter(counter) => Some((counter.units, counter.divisor)),
        _ => None,
    }
}
