//! Splits a file into its `#Fields`.

use std::collections::BTreeSet;

use labcade_shared::Name;

use crate::{
    adventure::{words::is_one_of, world::Origin},
    pack::{Report, closest_name},
};

/// The fields that one kind of file may have, beside `#On`.
pub struct Kind {
    /// Where such a file is, for messages.
    pub place: &'static str,
    fields: &'static [&'static str],
}

pub static WORLD: Kind = Kind { place: "world.txt", fields: &["Title", "Start", "End", "Text"] };
pub static PAGE: Kind = Kind {
    place: "a page's file",
    fields: &[
        "PageName",
        "PageNumber",
        "Text",
        "Image",
        "Shapes",
        "Exits",
        "North",
        "South",
        "East",
        "West",
    ],
};
pub static SHAPE: Kind =
    Kind { place: "a shape's file", fields: &["ShapeName", "Text", "Image", "Takeable", "States"] };

/// The field that starts a rule.
pub const RULE: &str = "On";
/// The fields that hold any number of lines. `Exits` holds none, and the rest one.
const LISTS: [&str; 4] = ["Text", "Shapes", "States", RULE];

/// A line that is not blank, trimmed.
#[derive(Clone, Debug)]
pub struct Line {
    pub origin: Origin,
    pub text: String,
}

impl Line {
    /// Reports an error on this line. There is never a value, so callers can return it.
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
    /// The line that starts it; for a rule, the text is what follows `#On`.
    pub head: Line,
    pub lines: Vec<Line>,
}

/// One file's fields.
pub struct Sheet {
    pub file: Name,
    fields: Vec<Field>,
}

impl Sheet {
    pub fn read(file: &str, text: &str, kind: &Kind, report: &mut Report) -> Self {
        let mut sheet = Self { file: file.into(), fields: Vec::new() };
        let lines = || text.lines().map(tidy).zip(1..).filter(|(text, _)| !text.is_empty());
        let plain: BTreeSet<_> =
            lines().filter_map(|(text, _)| kind.field(text.strip_prefix('#')?)).collect();
        let mut comment = None;
        // Set after a fault, so that the lines under it are not each reported too.
        let mut skipping = false;
        for (text, number) in lines() {
            let line = Line { origin: Origin { file: sheet.file.clone(), line: number }, text };
            let Some(rest) = line.text.strip_prefix('#') else {
                skipping = skipping || sheet.add_line(line, comment.take(), kind, report).is_none();
                continue;
            };
            // `# Text` is a field with a spare space, unless the file has `#Text` as well.
            let spaced = kind.field(rest.trim_start()).filter(|name| !plain.contains(name));
            let (word, tail) = rest.split_once(' ').unwrap_or((rest, ""));
            let started = if let Some(name) = kind.field(rest).or(spaced) {
                sheet.start(name, line, report)
            } else if word.eq_ignore_ascii_case(RULE) {
                sheet.start(RULE, Line { text: tail.trim().into(), ..line }, report)
            } else if let Some(other) = owner_of(rest) {
                line.fault(report, "syntax", format!("#{rest} belongs in {}", other.place))
            } else {
                comment = Some(line);
                continue;
            };
            (comment, skipping) = (None, started.is_none());
        }
        sheet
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
        kind: &Kind,
        report: &mut Report,
    ) -> Option<()> {
        let cause = match self.fields.last_mut() {
            None => format!("is in no field; start one first, such as #{}", kind.fields[0]),
            Some(Field { name: "Exits", .. }) => "needs #North, #South, #East or #West".into(),
            Some(field) if field.lines.is_empty() || LISTS.contains(&field.name) => {
                field.lines.push(line);
                return Some(());
            }
            Some(field) => format!("is one line too many for #{}", field.name),
        };
        let hint = comment.and_then(|comment| {
            let word = comment.text[1..].split_whitespace().next()?;
            let meant = closest_name(word, kind.fields.iter().copied())?;
            let number = comment.origin.line;
            Some(format!("; line {number} is a comment: was it meant to be #{meant}, alone?"))
        });
        let message = format!("\"{:.40}\" {cause}{}", line.text, hint.unwrap_or_default());
        line.fault(report, "syntax", message)
    }

    /// Every field of one name.
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.name.eq_ignore_ascii_case(name))
    }

    /// The lines of every field of one name.
    pub fn lines(&self, name: &'static str) -> impl Iterator<Item = &Line> {
        self.all(name).flat_map(|field| &field.lines)
    }

    /// The one line of a field.
    pub fn value(&self, name: &'static str) -> Option<&Line> {
        self.lines(name).next()
    }

    /// The one line of a field that must be there.
    pub fn required(&self, name: &'static str, report: &mut Report) -> Option<&Line> {
        self.value(name).or_else(|| {
            let line = self.all(name).next().map_or(1, |field| field.head.origin.line);
            let message = format!("this file needs a line #{name}, with its value on the next");
            report.error("syntax", &self.file, Some(line), message);
            None
        })
    }
}

impl Kind {
    fn field(&self, word: &str) -> Option<&'static str> {
        self.fields.iter().copied().find(|name| name.eq_ignore_ascii_case(word))
    }
}

/// The kind of file that has a field of this name.
pub fn owner_of(word: &str) -> Option<&'static Kind> {
    [&WORLD, &PAGE, &SHAPE].into_iter().find(|kind| is_one_of(word, kind.fields))
}

/// Tabs and other control characters become spaces, so that none reaches a terminal.
fn tidy(line: &str) -> String {
    line.replace(|c: char| c.is_control() || c == '\u{feff}', " ").trim().into()
}
