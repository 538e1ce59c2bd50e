//! Says what is wrong with a line.

use std::fmt;

use labcade_game_api::play::{SetupError, StepError};
use labcade_shared::text::printable;
use serde::Deserialize;

/// A fault may quote the program, so each of its parts is cut to this many characters.
const MAX_CHARS: usize = 240;

/// What is wrong with a line. It shows as the field and the cause, and is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The field's path, such as `entities[3].x`. It is empty if the whole line is at fault.
    pub field: String,
    /// The cause.
    pub message: String,
}

impl Fault {
    /// Creates a fault from text that may quote the program.
    pub fn new(field: impl fmt::Display, message: impl fmt::Display) -> Self {
        let [field, message] = [field.to_string(), message.to_string()];
        Self { field: excerpt(&field, MAX_CHARS), message: excerpt(&message, MAX_CHARS) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.field.is_empty() { "" } else { ": " };
        write!(out, "{}{separator}{}", self.field, self.message)
    }
}

impl std::error::Error for Fault {}

impl From<Fault> for StepError {
    fn from(fault: Fault) -> Self {
        Self(fault.to_string())
    }
}

impl From<Fault> for SetupError {
    fn from(fault: Fault) -> Self {
        Self(fault.to_string())
    }
}

/// Returns the start of some text, made safe to print.
pub(crate) fn excerpt(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", printable(&text[..end])),
        None => printable(text).into(),
    }
}

/// Parses a line. Tracking the path is slow, so only a line that fails is parsed again with it.
pub(crate) fn parse<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, Fault> {
    serde_json::from_str(line).map_err(|error| {
        let mut deserializer = serde_json::Deserializer::from_str(line);
        let traced = serde_path_to_error::deserialize::<_, T>(&mut deserializer).err();
        let path = traced.map(|traced| traced.path().to_string()).unwrap_or_default();
        let field = path.trim_end_matches(['?', '.']);
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        if error.is_data() {
            return Fault::new(field, cause.replace('`', "\""));
        }
        let (column, start) = (error.column(), excerpt(line, 60));
        Fault::new(field, format!("this is not JSON ({cause} at column {column}): {start}"))
    })
}
