//! The browser client's decoder. The library's tables would add 130 kB to a first visit, even
//! compressed, and the only files that the browser reads are text sprites that the server has
//! checked. Those are ASCII, apart from names, comments and no-break spaces.

use std::borrow::Cow;

/// Decodes UTF-16 with a byte-order mark, UTF-8, or else Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |text: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = text.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units).into()
    };
    match bytes {
        [0xff, 0xfe, text @ ..] => utf16(text, u16::from_le_bytes),
        [0xfe, 0xff, text @ ..] => utf16(text, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, text @ ..] => String::from_utf8_lossy(text),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::from),
    }
}
