//! Reads colours as CSS writes them, and writes each back as it was given.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// CSS's common names. Replays hold a name's index, so add new ones at the end.
#[rustfmt::skip]
const NAMES: &[(&str, u32)] = &[
    ("black", 0x000000ff), ("white", 0xffffffff), ("red", 0xff0000ff), ("green", 0x008000ff),
    ("blue", 0x0000ffff), ("yellow", 0xffff00ff), ("orange", 0xffa500ff), ("purple", 0x800080ff),
    ("pink", 0xffc0cbff), ("brown", 0xa52a2aff), ("gray", 0x808080ff), ("grey", 0x808080ff),
    ("cyan", 0x00ffffff), ("magenta", 0xff00ffff), ("lime", 0x00ff00ff), ("gold", 0xffd700ff),
    ("silver", 0xc0c0c0ff), ("navy", 0x000080ff), ("teal", 0x008080ff), ("maroon", 0x800000ff),
    ("olive", 0x808000ff), ("aqua", 0x00ffffff), ("fuchsia", 0xff00ffff), ("transparent", 0),
    ("aquamarine", 0x7fffd4ff), ("azure", 0xf0ffffff), ("beige", 0xf5f5dcff),
    ("chartreuse", 0x7fff00ff), ("chocolate", 0xd2691eff), ("coral", 0xff7f50ff),
    ("cornflowerblue", 0x6495edff), ("crimson", 0xdc143cff), ("darkblue", 0x00008bff),
    ("darkcyan", 0x008b8bff), ("darkgray", 0xa9a9a9ff), ("darkgreen", 0x006400ff),
    ("darkgrey", 0xa9a9a9ff), ("darkorange", 0xff8c00ff), ("darkred", 0x8b0000ff),
    ("darkslategray", 0x2f4f4fff), ("darkviolet", 0x9400d3ff), ("deeppink", 0xff1493ff),
    ("deepskyblue", 0x00bfffff), ("dimgray", 0x696969ff), ("dimgrey", 0x696969ff),
    ("dodgerblue", 0x1e90ffff), ("firebrick", 0xb22222ff), ("forestgreen", 0x228b22ff),
    ("goldenrod", 0xdaa520ff), ("greenyellow", 0xadff2fff), ("hotpink", 0xff69b4ff),
    ("indigo", 0x4b0082ff), ("ivory", 0xfffff0ff), ("khaki", 0xf0e68cff), ("lavender", 0xe6e6faff),
    ("lawngreen", 0x7cfc00ff), ("lightblue", 0xadd8e6ff), ("lightcoral", 0xf08080ff),
    ("lightcyan", 0xe0ffffff), ("lightgray", 0xd3d3d3ff), ("lightgreen", 0x90ee90ff),
    ("lightgrey", 0xd3d3d3ff), ("lightpink", 0xffb6c1ff), ("lightskyblue", 0x87cefaff),
    ("lightyellow", 0xffffe0ff), ("limegreen", 0x32cd32ff), ("midnightblue", 0x191970ff),
    ("orangered", 0xff4500ff), ("orchid", 0xda70d6ff), ("peru", 0xcd853fff), ("plum", 0xdda0ddff),
    ("royalblue", 0x4169e1ff), ("saddlebrown", 0x8b4513ff), ("salmon", 0xfa8072ff),
    ("sandybrown", 0xf4a460ff), ("seagreen", 0x2e8b57ff), ("sienna", 0xa0522dff),
    ("skyblue", 0x87ceebff), ("slateblue", 0x6a5acdff), ("slategray", 0x708090ff),
    ("slategrey", 0x708090ff), ("snow", 0xfffafaff), ("springgreen", 0x00ff7fff),
    ("steelblue", 0x4682b4ff), ("tan", 0xd2b48cff), ("tomato", 0xff6347ff),
    ("turquoise", 0x40e0d0ff), ("violet", 0xee82eeff), ("wheat", 0xf5deb3ff),
    ("yellowgreen", 0x9acd32ff),
];

/// A notation is the number of hex digits, plus this if they are capitals.
const CAPITALS: u8 = 16;
/// The notation of the first name. Later names count up from here.
const FIRST_NAME: u8 = 32;

/// A colour, with the notation that it was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour {
    /// Red, green, blue and opacity.
    pub rgba: [u8; 4],
    notation: u8,
}

impl Colour {
    /// Creates an opaque colour.
    pub const fn opaque([red, green, blue]: [u8; 3]) -> Self {
        Self { rgba: [red, green, blue, u8::MAX], notation: 6 }
    }

    /// Reads `#rgb`, `#rgba`, `#rrggbb`, `#rrggbbaa` or a name.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let Some(digits) = text.strip_prefix('#') else {
            let index = NAMES.iter().position(|(name, _)| name.eq_ignore_ascii_case(text))?;
            let notation = FIRST_NAME + index as u8;
            return Some(Self { rgba: NAMES[index].1.to_be_bytes(), notation });
        };
        let per_part = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        let mut rgba = [u8::MAX; 4];
        for (part, digits) in rgba.iter_mut().zip(digits.as_bytes().chunks(per_part)) {
            let value = |digit: &u8| char::from(*digit).to_digit(16);
            *part = (value(digits.first()?)? * 16 + value(digits.last()?)?) as u8;
        }
        let case = if digits.bytes().any(|it| it.is_ascii_uppercase()) { CAPITALS } else { 0 };
        Some(Self { rgba, notation: digits.len() as u8 + case })
    }

    /// Lists the names that [`Colour::parse`] knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(name, _)| *name)
    }

    /// Returns red, green and blue.
    pub fn rgb(self) -> [u8; 3] {
        let [rgb @ .., _] = self.rgba;
        rgb
    }

    /// Packs a colour into two numbers, which are both 0 for none.
    pub(super) fn pack(colour: Option<Self>) -> [i32; 2] {
        colour.map_or([0; 2], |it| [i32::from_be_bytes(it.rgba), it.notation.into()])
    }

    pub(super) fn unpack(rgba: i32, notation: i32) -> Option<Self> {
        (notation != 0).then_some(Self { rgba: rgba.to_be_bytes(), notation: notation as u8 })
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = self.notation.checked_sub(FIRST_NAME);
        if let Some((name, _)) = index.and_then(|index| NAMES.get(usize::from(index))) {
            return out.write_str(name);
        }
        let digits = self.notation % CAPITALS;
        let (parts, width) = if digits <= 4 { (digits, 1) } else { (digits / 2, 2) };
        out.write_str("#")?;
        self.rgba.iter().take(parts.into()).try_for_each(|&part| {
            let part = if width == 1 { part / 16 } else { part };
            match self.notation & CAPITALS {
                0 => write!(out, "{part:0width$x}"),
                _ => write!(out, "{part:0width$X}"),
            }
        })
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Colour {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = crate::Name::deserialize(deserializer)?;
        let wrong = || de::Error::custom("a colour is #rgb, #rrggbb, #rrggbbaa or a CSS name");
        Self::parse(&text).ok_or_else(wrong)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_is_read_and_written_back() {
        for (text, rgba) in [
            ("#3c3", [0x33, 0xcc, 0x33, 0xff]),
            ("#3C38", [0x33, 0xcc, 0x33, 0x88]),
            ("#0A0B0C", [10, 11, 12, 0xff]),
            ("#01020304", [1, 2, 3, 4]),
            ("orange", [0xff, 0xa5, 0, 0xff]),
        ] {
            let colour = Colour::parse(text).unwrap();
            assert_eq!((colour.rgba, colour.to_string().as_str()), (rgba, text));
            let [packed, notation] = Colour::pack(Some(colour));
            assert_eq!(Colour::unpack(packed, notation), Some(colour));
        }
        for text in ["", "#", "#12", "#12345", "#ggg", "#é1", "#+12", "reddish"] {
            assert_eq!(Colour::parse(text), None, "{text}");
        }
    }
}
