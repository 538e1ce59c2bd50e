//! Reads text files, however their authors saved them.

/// Decodes a file with [`labcade_text::decode`], and then applies [`normalize_text`].
pub fn decode_text(bytes: &[u8]) -> String {
    normalize_text(&labcade_text::decode(bytes))
}

/// Turns every line end into `\n`, and every no-break space into a space. Lines keep their numbers.
pub fn normalize_text(text: &str) -> String {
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
