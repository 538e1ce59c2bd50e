//! Normalizes names and typed words, so that they can be compared.

/// Words that a command may include or leave out.
const FILLERS: [&str; 4] = ["the", "a", "an", "at"];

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
