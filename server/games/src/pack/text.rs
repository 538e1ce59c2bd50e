//! Text as people save it.

use encoding_rs::{Encoding, WINDOWS_1252};

/// Decodes UTF-8, UTF-16 with a byte-order mark, or failing those Windows-1252. Every line end
/// becomes `\n` and every no-break space a space, so lines keep their numbers.
pub fn decode_text(bytes: &[u8]) -> String {
    let text = match (Encoding::for_bom(bytes), str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => encoding.decode_with_bom_removal(bytes).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    };
    text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{202f}'], " ")
}

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn every_way_of_saving_a_text_reads_the_same() {
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            "\u{feff}é a\r\nb\r\n".encode_utf16().flat_map(order).collect::<Vec<_>>()
        };
        let saved = [
            "é a\nb\n".into(),
            "\u{feff}é\u{a0}a\rb\r".into(),
            b"\xe9\xa0a\r\nb\n".to_vec(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode_text(&bytes), "é a\nb\n", "{bytes:?}");
        }
    }
}
