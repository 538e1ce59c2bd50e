//! The kinds of value in a line. Each checks its own limits as it is parsed.

use std::{fmt, marker::PhantomData};

use labcade_game_api::pack::closest_name;
use labcade_shared::{
    Name,
    program::Colour,
    scene::{Align, SUBPIXELS},
    text::printable,
};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor},
};

use crate::motion::FINE;

/// Something that has flown off the screen is held at this many pixels from 0, so that its
/// sub-pixels fit a scene.
const MAX_PIXELS: f64 = 4e6;

/// A kind, a state, a sprite or the like.
pub type Word = Text<128>;
/// A line for people to read.
pub type Sentence = Text<1_000>;

/// Printable text of at most `MAX` characters. A number or a flag is read as its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text<const MAX: usize>(pub Name);

impl<const MAX: usize> Text<MAX> {
    pub fn new<E: de::Error>(text: &str) -> Result<Self, E> {
        if text.len() > MAX && text.chars().count() > MAX {
            return Err(E::custom(format!(
                "the text is over the limit of {} characters",
                grouped(MAX)
            )));
        }
        Ok(Self(Name::new(printable(text))))
    }

    /// Returns the text, which is empty if the field was left out.
    pub fn or_empty(text: Option<Self>) -> Name {
        text.unwrap_or_default().0
    }
}

impl<const MAX: usize> Visitor<'_> for Text<MAX> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Self::new(text)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self, E> {
        Self::new(&flag.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        Self::new(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        Self::new(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        Self::new(&number.to_string())
    }
}

impl<'de, const MAX: usize> Deserialize<'de> for Text<MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// Any number.
pub struct Number(pub f64);

impl Visitor<'_> for Number {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number")
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(number))
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_f64(Self(0.0))
    }
}

/// A whole number from `MIN` to `MAX`, which may be written with a point, as `3.0`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Number")]
pub struct Whole<const MIN: u32, const MAX: u32>(pub u32);

impl<const MIN: u32, const MAX: u32> TryFrom<Number> for Whole<MIN, MAX> {
    type Error = String;

    fn try_from(Number(number): Number) -> Result<Self, String> {
        let whole = number as u32;
        if f64::from(whole) == number && (MIN..=MAX).contains(&whole) {
            return Ok(Self(whole));
        }
        Err(format!(
            "expected a whole number from {MIN} to {}, not {number}",
            grouped(MAX as usize)
        ))
    }
}

/// A place or a length, in [`FINE`] parts of a sub-pixel.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Number")]
pub struct Coordinate(pub i64);

impl Coordinate {
    pub const PIXEL: i64 = SUBPIXELS as i64 * FINE;

    pub fn subpixels(self) -> i32 {
        (self.0 + FINE / 2).div_euclid(FINE) as i32
    }

    pub fn pixels(self) -> i32 {
        (self.0 + Self::PIXEL / 2).div_euclid(Self::PIXEL) as i32
    }
}

impl TryFrom<Number> for Coordinate {
    type Error = String;

    fn try_from(Number(pixels): Number) -> Result<Self, String> {
        if pixels.abs() > i32::MAX.into() {
            return Err(format!("{pixels:e} pixels is out of range"));
        }
        Ok(Self((pixels.clamp(-MAX_PIXELS, MAX_PIXELS) * Self::PIXEL as f64).round() as i64))
    }
}

/// A colour, whose fault suggests a name.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Name")]
pub struct Paint(pub Colour);

impl TryFrom<Name> for Paint {
    type Error = String;

    fn try_from(text: Name) -> Result<Self, String> {
        Colour::parse(&text).map(Self).ok_or_else(|| {
            let hint = did_you_mean(&text, Colour::names());
            format!("{text:?} is not #rgb, #rrggbb, #rrggbbaa or a colour's name{hint}")
        })
    }
}

/// Returns the end of a message about a misspelt name, which is empty if no name is close.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest_name(name, known).map(|it| format!("; did you mean {it:?}?")).unwrap_or_default()
}

/// Which part of a text is at its x.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextAlign {
    Left,
    #[serde(alias = "center")]
    Centre,
    Right,
}

impl From<TextAlign> for Align {
    fn from(align: TextAlign) -> Self {
        match align {
            TextAlign::Left => Self::Left,
            TextAlign::Centre => Self::Centre,
            TextAlign::Right => Self::Right,
        }
    }
}

/// A list of at most `MAX` items.
#[derive(Clone, Debug)]
pub struct List<T, const MAX: usize>(pub Vec<T>);

impl<T, const MAX: usize> Default for List<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for List<T, MAX> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            if self.0.len() == MAX {
                return Err(too_many(MAX));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

pub fn too_many<E: de::Error>(limit: usize) -> E {
    E::custom(format!("there are more than the limit of {}", grouped(limit)))
}

/// Writes a limit with commas between its thousands.
pub fn grouped(number: usize) -> String {
    match number / 1_000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1_000),
    }
}

/// At most `MAX` lines, given as a list or as one string.
#[derive(Clone, Debug, Default)]
pub struct Lines<const MAX: usize>(pub Vec<Name>);

impl<'de, const MAX: usize> Visitor<'de> for Lines<MAX> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("text or a list of texts")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        if text.lines().count() > MAX {
            return Err(too_many(MAX));
        }
        let lines = text.lines().map(|line| Ok(Sentence::new::<E>(line)?.0));
        lines.collect::<Result<_, E>>().map(Self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        let List(lines) = List::<Sentence, MAX>::default().visit_seq(items)?;
        Ok(Self(lines.into_iter().map(|line| line.0).collect()))
    }
}

impl<'de, const MAX: usize> Deserialize<'de> for Lines<MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// A JSON object that is read as `T`. A derived `Deserialize` alone would also take a list.
#[derive(Clone, Debug)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Fields<T> {
            type Value = T;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(fields))
            }
        }
        deserializer.deserialize_map(Fields(PhantomData)).map(Self)
    }
}

/// Reads a field for which `null` differs from being left out.
pub fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}
