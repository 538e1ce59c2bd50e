//! Cleaning and comparing the names and titles that users type.

use labcade_shared::message::MAX_NAME_CHARS;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::LabError;

/// Puts text on one line, with single spaces and no character that a terminal would act on.
pub fn normalize_text(text: &str) -> String {
    let invisible = |c| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    let text = text.replace(invisible, "");
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Normalizes a form's field, and returns `None` if nothing is left of it.
///
/// # Errors
/// Fails if the text has more than `max_chars` characters. The message calls the field `what`.
pub fn normalize_field(
    text: &str,
    what: &str,
    max_chars: usize,
) -> Result<Option<String>, LabError> {
    let text = normalize_text(text);
    if text.chars().count() > max_chars {
        let message = format!("{what} is over the limit of {max_chars} characters");
        return Err(LabError::invalid(message));
    }
    Ok((!text.is_empty()).then_some(text))
}

/// Cuts a name to the length that games can show. A roster's names may be longer.
pub fn short_name(name: &str) -> String {
    let end = name.char_indices().nth(MAX_NAME_CHARS).map_or(name.len(), |(end, _)| end);
    name[..end].trim_end().into()
}

/// Returns true if two names differ only in letter case and surrounding spaces.
pub fn same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// Returns text without its accents and letter case, so that a search for `zoe` finds Zoë.
pub fn search_key(text: &str) -> String {
    text.nfkd().filter(|&letter| !is_combining_mark(letter)).flat_map(char::to_lowercase).collect()
}

/// Trims optional text, and treats blank text as absent.
pub fn non_blank(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
