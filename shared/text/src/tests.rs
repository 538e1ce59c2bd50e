//! Tests that files read back as the text that was saved.

use encoding_rs::WINDOWS_1252;

use super::{browser, decode};

const NAMES: &str = "Zoë Müller Weiß Größe Käßmann Özil José Núñez Iñaki Ángel François Benoît \
    Hélène Éloïse Anaïs Cœur Åsa Øst Søren Kjær Ærø Sjöström Väinö Jääskeläinen João Conceição \
    Simões Inês Niccolò Forlì Cantù Seán Súilleabháin Þórður Guðrún Daniël Llúcia Šimon Žagar \
    Tõnu O’Brien";

const PHRASES: &str = "é|ß|à|£5|€5|20°C|½ cup|© 2020|\u{a0}|W\u{a0}\u{a0}\u{a0}W|Müller,1|naïve’s|\
    Åsa Øst|“quoted”|„Tür“|a – b|wait…|¿Qué?|«\u{a0}oui\u{a0}»|déjà vu|créée|ÅÄÖ|æøå|äöüß|n.º 1";

/// Each name and phrase alone, in capitals, as a line, and within a roster and a JSON file.
fn short_files() -> impl Iterator<Item = String> {
    NAMES.split(' ').chain(PHRASES.split('|')).flat_map(|text| {
        [
            text.into(),
            text.to_uppercase(),
            format!("{text}\r\n"),
            format!("name,id\r\n{text} Smith,123\r\n"),
            format!("{{\"name\": \"{text}\"}}"),
        ]
    })
}

#[test]
fn short_windows_1252_files_read_as_they_were_typed() {
    for text in short_files() {
        assert_eq!(decode(&WINDOWS_1252.encode(&text).0), text);
    }
}

#[test]
fn utf_8_is_never_taken_for_another_encoding() {
    let others = ["", "Łukasz", "Ольга", "王芳", "🙂", "\x1b$B$3$s\x1b(B", "a\0b"];
    for text in short_files().chain(others.map(String::from)) {
        assert_eq!(decode(text.as_bytes()), text);
    }
}

#[test]
fn a_long_file_reads_right_wherever_its_accents_are() {
    let filler = "plain words\n".repeat(1_000);
    let late = format!("{filler}Zoë{filler}Müller");
    assert_eq!(decode(&WINDOWS_1252.encode(&late).0), late);
    assert_eq!(decode(late.as_bytes()), late);
    // The detector's sample ends in the middle of one of these characters.
    let cut = "€".repeat(2_000);
    assert_eq!(decode(cut.as_bytes()), cut);
}

#[test]
fn the_browser_reads_a_sprite_as_the_server_does() {
    let text = "# café\r\nsprite\u{a0}cup\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let files: [Vec<u8>; 5] = [
        text.into(),
        marked.as_bytes().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        WINDOWS_1252.encode(text).0.into(),
    ];
    for bytes in files {
        assert_eq!([decode(&bytes), browser::decode(&bytes)], [text, text], "{bytes:?}");
    }
}
