//! Faults in art files, and the line reader that both formats share.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

/// A fault in a sprite or sound file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct ArtError {
    /// The file at fault.
    pub file: String,
    /// The line at fault, from 1.
    pub line: u32,
    /// What is wrong.
    pub message: String,
}

impl ArtError {
    pub(crate) fn new(file: &str, line: u32, message: impl Display) -> Self {
        Self { file: file.to_owned(), line, message: message.to_string() }
    }
}

/// Lists the number and words of each line that is neither blank nor a comment.
pub(crate) fn lines_of_words(text: &str) -> impl Iterator<Item = (u32, Vec<&str>)> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..)
        .zip(lines.map(|line| line.split_whitespace().collect::<Vec<_>>()))
        .filter(|(_, words)| words.first().is_some_and(|first| !first.starts_with('#')))
}

pub(crate) fn number<T>(word: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        format!("expected a number from {} to {}, found {word:?}", range.start(), range.end())
    })
}
