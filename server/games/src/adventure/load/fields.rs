//! Splits a file into its `#Fields`.

use std::collections::BTreeSet;

use labcade_shared::Name;

use crate::{
    adventure::{words::is_one_of, world::Origin},
    pack::{Report, closest_name},
};

/// A kind of file, with the fields that it may have as well as `#On`.
pub struct FileKind {
    /// How messages refer to such a file.
    pub place: &'static str,
    fields: &'static [&'static str],
}

pub static WORLD: FileKind =
    FileKind { place: "world.txt", fields: &["Title", "Start", "End", "Text", "Sights"] };
pub static PAGE: FileKind = FileKind {
    place: "a page's file",
    fields: &[
        "PageName",
        "PageNumber",
        "Text",
        "Image",
        "Shapes",
        "Sights",
        "Exits",
        "North",
        "South",
        "East",
        "West",
    ],
};
pub static SHAPE: FileKind = FileKind {
    place: "a shape's file",
    fields: &["ShapeName", "Text", "Image", "Takeable", "States"],
};

/// The field that starts a rule.
pub const RULE: &str = "On";
/// The fields that hold any number of lines. `Exits` holds none, and every other field holds one.
const LISTS: [&str; 5] = ["Text", "Shapes", "Sights", "States", RULE];

/// A trimmed line that is not blank.
#[derive(Clone, Debug)]
pub struct Line {
    pub origin: Origin,
    pub text: String,
}

impl Line {
    /// Reports an error on this line. It always returns `None`, so that a caller can return the
    /// result.
    pub fn fault<T>(
        &self,
        report: &mut Report,
        code: &'static str,
        message: impl Into<String>,
    ) -> Option<T> {
        report.error(code, &self.origin.file, Some(self.origin.line), message);
        None
    }
}

pub struct Field {
    name: &'static str,
    /// The line that starts the field. For a rule, its text is what follows `#On`.
    pub head: Line,
    pub lines: Vec<Line>,
}

/// One file's fields.
pub struct FieldFile {
    pub file: Name,
    fields: Vec<Field>,
}

impl FieldFile {
    pub fn read(file: &str, text: &str, kind: &FileKind, report: &mut Report) -> Self {
        let mut parsed = Self { file: file.into(), fields: Vec::new() };
        let lines =
            || text.lines().map(normalize_line).zip(1..).filter(|(text, _)| !text.is_empty());
        let plain: BTreeSet<_> =
            lines().filter_map(|(text, _)| kind.field(text.strip_prefix('#')?)).collect();
        let mut comment = None;
        // This is set after a fault, so that the lines under the fault are not each reported too.
        let mut skipping = false;
        for (text, number) in lines() {
            let line = Line { origin: Origin { file: parsed.file.clone(), line: number }, text };
            let Some(rest) = line.text.strip_prefix('#') else {
                skipping =
                    skipping || parsed.add_line(line, comment.take(), kind, report).is_none();
                continue;
            };
            // `# Text` is a field with a spare space, unless the file has `#Text` as well.
            let spaced = kind.field(rest.trim_start()).filter(|name| !plain.contains(name));
            let (word, tail) = rest.split_once(' ').unwrap_or((rest, ""));
            let started = if let Some(name) = kind.field(rest).or(spaced) {
                parsed.start(name, line, report)
            } else if word.eq_ignore_ascii_case(RULE) {
                parsed.start(RULE, Line { text: tail.trim().into(), ..line }, report)
            } else if let Some(other) = kind_with_field(rest) {
                line.fault(report, "syntax", format!("#{rest} belongs in {}", other.place))
            } else {
                if let Some(name) = kind.field(word.trim_end_matches(':')) {
                    let message = format!(
                        "this is a comment; to start the field, write #{name} alone, with its value \
                         on the next line"
                    );
                    report.warn("unknown-field", file, Some(number), message);
                }
                comment = Some(line);
                continue;
            };
            (comment, skipping) = (None, started.is_none());
        }
        parsed
    }

    fn start(&mut self, name: &'static str, head: Line, report: &mut Report) -> Option<()> {
        let is_single = name != "Exits" && !LISTS.contains(&name);
        if let Some(first) = is_single.then(|| self.all(name).next()).flatten() {
            let message = format!("#{name} is already given on line {}", first.head.origin.line);
            return head.fault(report, "duplicate", message);
        }
        self.fields.push(Field { name, head, lines: Vec::new() });
        Some(())
    }

    fn add_line(
        &mut self,
        line: Line,
        comment: Option<Line>,
        kind: &FileKind,
        report: &mut Report,
    ) -> Option<()> {
        let unknown = comment.and_then(|comment| Some((kind.unknown_field(&comment)?, comment)));
        let cause = match self.fields.last_mut() {
            None => format!("is in no field; start one first, such as #{}", kind.fields[0]),
            Some(Field { name: "Exits", .. }) => "needs #North, #South, #East or #West".into(),
            Some(field) if field.lines.is_empty() || LISTS.contains(&field.name) => {
                if let Some((cause, comment)) = unknown.filter(|it| is_one_word(&it.1.text[1..])) {
                    let message = format!("the lines below go to #{}, since {cause}", field.name);
                    report.warn("unknown-field", &self.file, Some(comment.origin.line), message);
                }
                field.lines.push(line);
                return Some(());
            }
            Some(field) => format!("is one line too many for #{}", field.name),
        };
        match unknown {
            Some((cause, comment)) => comment.fault(report, "syntax", cause),
            None => line.fault(report, "syntax", format!("\"{:.40}\" {cause}", line.text)),
        }
    }

    /// Lists every field with this name.
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.name.eq_ignore_ascii_case(name))
    }

    /// Lists the lines of every field with this name.
    pub fn lines(&self, name: &'static str) -> impl Iterator<Item = &Line> {
        self.all(name).flat_map(|field| &field.lines)
    }

    /// Returns the line of a field that holds only one.
    pub fn value(&self, name: &'static str) -> Option<&Line> {
        self.lines(name).next()
    }

    /// Returns the line of a required field, or reports that it is missing.
    pub fn required(&self, name: &'static str, report: &mut Report) -> Option<&Line> {
        self.value(name).or_else(|| {
            let line = self.all(name).next().map_or(1, |field| field.head.origin.line);
            let message = format!("this file needs a line #{name}, with its value on the next");
            report.error("syntax", &self.file, Some(line), message);
            None
        })
    }
}

impl FileKind {
    /// Says why a comment starts no field, if it looks as if it was meant to.
    fn unknown_field(&self, comment: &Line) -> Option<String> {
        let rest = &comment.text[1..];
        let word = rest.split_whitespace().next()?.trim_end_matches(':');
        let hint = match closest_name(word, self.fields.iter().copied()) {
            Some(meant) => format!("was it meant to be #{meant}, alone?"),
            None if rest.starts_with(char::is_alphabetic) => {
                format!("it may have #{} and #{RULE}", self.fields.join(", #"))
            }
            None => return None,
        };
        Some(format!("{:.40} is not a field of {}; {hint}", comment.text, self.place))
    }

    fn field(&self, word: &str) -> Option<&'static str> {
        self.fields.iter().copied().find(|name| name.eq_ignore_ascii_case(word))
    }
}

fn is_one_word(text: &str) -> bool {
    text.trim_end_matches(':').chars().all(char::is_alphabetic)
}

/// Finds the kind of file that has a field of this name.
pub fn kind_with_field(word: &str) -> Option<&'static FileKind> {
    [&WORLD, &PAGE, &SHAPE].into_iter().find(|kind| is_one_of(word, kind.fields))
}

/// Trims a line, and turns tabs and other control characters into spaces, so that none reaches a
/// terminal.
fn normalize_line(line: &str) -> String {
    line.replace(|c: char| c.is_control() || c == '\u{feff}', " ").trim().into()
}
