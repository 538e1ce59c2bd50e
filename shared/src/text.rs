//! Cleans up the names and other short texts that people type, so that they are safe to show.
//!
//! The name in a `join`, and a new name for a seat, go through [`normalize_name`]. Text from a form
//! or a roster goes through [`normalize_line`]. Where a long name is to be cut rather than
//! refused, [`truncate_name`] follows either.

use std::borrow::Cow;

use crate::message::MAX_NAME_CHARS;

/// Leaves one space between words, and removes the characters that would control a terminal or
/// reverse the text's direction.
pub fn normalize_name(name: &str) -> String {
    let is_removed = |c: char| (c.is_control() && !c.is_whitespace()) || changes_direction(c);
    name.replace(is_removed, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Does what [`normalize_name`] does for text that may have been pasted from another program. Any
/// control character separates words, and zero-width spaces and byte order marks are removed too.
pub fn normalize_line(text: &str) -> String {
    normalize_name(&text.replace(char::is_control, " ").replace(['\u{200b}', '\u{feff}'], ""))
}

/// Puts a space for each character that would control a terminal, break the line or reverse the
/// text's direction, and keeps all else as it is.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || changes_direction(c) || matches!(c, '\u{2028}' | '\u{2029}');
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_plain { text.into() } else { text.replace(is_unsafe, " ").into() }
}

/// Cuts a name to [`MAX_NAME_CHARS`] characters, leaving no space at its end.
pub fn truncate_name(name: &str) -> String {
    name.chars().take(MAX_NAME_CHARS).collect::<String>().trim_end().into()
}

/// Returns whether a character is one of Unicode's bidirectional embeddings, overrides or isolates.
pub fn changes_direction(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_lines_differ_only_in_stray_controls_and_zero_width_characters() {
        for (text, name, line) in [
            ("  Zoë \t van\r\nDijk\u{a0}", "Zoë van Dijk", "Zoë van Dijk"),
            ("A\u{202e}da \u{2066} L", "Ada L", "Ada L"),
            ("A\u{1b}da \u{7}", "Ada", "A da"),
            ("\u{feff}A\u{200b}da", "\u{feff}A\u{200b}da", "Ada"),
        ] {
            assert_eq!([normalize_name(text), normalize_line(text)], [name, line]);
        }
    }

    #[test]
    fn a_long_name_is_cut_between_characters_and_ends_in_no_space() {
        assert_eq!(truncate_name(&"é".repeat(40)), "é".repeat(32));
        assert_eq!(truncate_name(&("a".repeat(31) + " b")), "a".repeat(31));
    }
}
