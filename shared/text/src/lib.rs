//! Turns the bytes of users' files into text. No other code in Labcade chooses an encoding.

#[cfg(any(test, target_arch = "wasm32"))]
mod browser;
#[cfg(test)]
mod tests;

#[cfg(target_arch = "wasm32")]
pub use browser::decode;

/// Decodes a file in the encoding that its byte-order mark names, or else that its content
/// suggests. Line ends and spaces are left as they are.
///
/// Valid UTF-8 is always read as UTF-8. Other encodings are guessed, and Windows-1252 can be
/// misread if most of its non-ASCII characters stand together outside words, as in a row of dashes.
#[cfg(not(target_arch = "wasm32"))]
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

    /// The detector is slow from the first escape character or non-ASCII byte on, so it reads only
    /// this far past that.
    const SAMPLE_BYTES: usize = 4 << 10;

    let plain = encoding_rs::Encoding::iso_2022_jp_ascii_valid_up_to(bytes);
    let end = bytes.len().min(plain + SAMPLE_BYTES);
    // ISO-2022-JP is also valid UTF-8, so allowing it would misread ASCII with escape characters.
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    // A Western domain favours Windows-1252. Without one, many short files such as `£5` are misread.
    detector.guess(Some(b"uk"), Utf8Detection::Allow).decode(bytes).0
}
