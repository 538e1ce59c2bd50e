//! Normalizes names and typed words, so that they can be compared.

use unicode_normalization::UnicodeNormalization;

/// Words that a command may include or leave out.
const FILLERS: [&str; 4] = ["the", "a", "an", "at"];

/// Words that a player may put before a name, as in `my lamp`.
const DETERMINERS: [&str; 12] =
    ["my", "your", "our", "his", "her", "its", "their", "some", "this", "that", "these", "those"];

/// The quotation marks that may stand around a name of several words, including those that word
/// processors write.
pub const QUOTES: [char; 4] = ['"', '\u{201c}', '\u{201d}', '\u{201e}'];

/// Puts a name in lower case with single spaces. Names that come out equal are the same name.
pub fn normalize_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('\u{2019}', "'")
}

/// Reduces a name to the form that typed words are matched against: normalized, and without fillers
/// or final punctuation. A name that is nothing but fillers keeps them.
pub fn lookup_key(name: &str) -> String {
    let words = typed_words(name);
    let kept = without_fillers(&words);
    normalize_name(&if kept.is_empty() { words } else { kept }.join(" "))
}

/// Splits a name into words in lower case, with no accents, punctuation, possessive endings or
/// small words. `The Maître-d's Hat` gives `maitre`, `d` and `hat`.
pub fn plain_words(name: &str) -> Vec<String> {
    let mut plain = String::new();
    for letter in (normalize_name(name) + " ").replace("'s ", " ").nfd() {
        match letter {
            '\u{300}'..='\u{36f}' => {}
            // These letters have no accent that Unicode can take off.
            'ß' => plain += "ss",
            'æ' => plain += "ae",
            'œ' => plain += "oe",
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            '&' => plain += " and ",
            '\u{2010}'..='\u{201f}' => plain.push(' '),
            _ => plain.push(if letter.is_ascii_punctuation() { ' ' } else { letter }),
        }
    }
    let counts = |word: &&str| !is_one_of(word, &FILLERS) && !is_one_of(word, &DETERMINERS);
    plain.split_whitespace().filter(counts).map(String::from).collect()
}

/// Returns true if two results of [`plain_words`] differ at most in their spaces.
pub fn is_same_name(a: &[String], b: &[String]) -> bool {
    a.iter().flat_map(|word| word.bytes()).eq(b.iter().flat_map(|word| word.bytes()))
}

/// Returns true if a name has all the typed words in order, give or take a final `s`.
pub fn has_words(name: &[String], typed: &[String]) -> bool {
    let is_plural = |a: &str, b: &str| b.len() > 2 && a.strip_suffix('s') == Some(b);
    let mut name = name.iter();
    typed.iter().all(|a| name.any(|b| a == b || is_plural(a, b) || is_plural(b, a)))
}

/// Splits a typed line into words, without quotes or final punctuation.
pub fn typed_words(line: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || QUOTES.contains(&c);
    let bare = line.trim_end_matches(|c| is_gap(c) || ".,;:!?\u{2026}".contains(c));
    let line = if bare.is_empty() { line } else { bare };
    line.split(is_gap).filter(|word| !word.is_empty()).collect()
}

/// Returns the words that are not fillers.
pub fn without_fillers<'a>(words: &[&'a str]) -> Vec<&'a str> {
    words.iter().copied().filter(|word| !is_one_of(word, &FILLERS)).collect()
}

/// Returns true if a word is in a list, in any letter case.
pub fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Joins names as a sentence does: `a, b and c`.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().into()).collect();
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} {conjunction} {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}
