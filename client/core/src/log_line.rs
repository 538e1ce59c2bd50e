//! Tells the kinds of line in a scene's log apart.

use serde::Serialize;

/// A line of a log, without the marks that give its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "lowercase")]
pub enum LogLine<'a> {
    /// A story's title, written `** TITLE **`.
    Title(&'a str),
    /// A place's name, written `== NAME ==`.
    Heading(&'a str),
    /// What a player typed, with its prompt.
    Command(&'a str),
    /// Anything else.
    Text(&'a str),
}

impl<'a> LogLine<'a> {
    /// Reads one line.
    pub fn of(line: &'a str) -> Self {
        let inside = |open, close| line.strip_prefix(open)?.strip_suffix(close);
        let marked =
            inside("** ", " **").map(Self::Title).or(inside("== ", " ==").map(Self::Heading));
        marked.unwrap_or(if line.starts_with("> ") {
            Self::Command(line)
        } else {
            Self::Text(line)
        })
    }

    /// Returns the words to show.
    pub fn text(self) -> &'a str {
        match self {
            Self::Title(text) | Self::Heading(text) | Self::Command(text) | Self::Text(text) => {
                text
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LogLine::{self, *};

    #[test]
    fn only_marks_at_both_ends_make_a_heading() {
        let lines = ["** Moon **", "== Hall ==", "> == x ==", "== half"].map(LogLine::of);
        assert_eq!(lines, [Title("Moon"), Heading("Hall"), Command("> == x =="), Text("== half")]);
    }
}
