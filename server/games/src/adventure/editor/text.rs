//! Changes lines of a world's file, and leaves its other characters as they were typed.

use std::ops::Range;

use crate::adventure::{load::fields::kind_with_field, world::Point};

/// A file's lines, each with its line end. A removed line is left empty, so that the others keep
/// their numbers.
pub struct FieldText {
    lines: Vec<String>,
    line_end: &'static str,
}

impl FieldText {
    pub fn new(text: &str) -> Self {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { lines: text.split_inclusive('\n').map(String::from).collect(), line_end }
    }

    pub fn finish(self) -> String {
        self.lines.concat()
    }

    fn line(&mut self, number: u32) -> Option<&mut String> {
        self.lines.get_mut((number as usize).checked_sub(1)?)
    }

    pub fn remove(&mut self, number: u32) {
        if let Some(line) = self.line(number) {
            line.clear();
        }
    }

    /// Gives a field of one line its value.
    pub fn set(&mut self, field: &str, value: &str) {
        let head = self.head(field);
        match self.values(head).next() {
            Some(index) => {
                let line = &mut self.lines[index];
                line.replace_range(
                    line.len() - line.trim_start().len()..line.trim_end().len(),
                    value,
                );
            }
            None => self.insert_after(head, value),
        }
    }

    pub fn add_shape(&mut self, name: &str, (x, y): Point) {
        let head = self.head("Shapes");
        let quote = if name.contains(' ') { "\"" } else { "" };
        let last = self.values(head).last().unwrap_or(head);
        self.insert_after(last, &format!("{quote}{name}{quote} at {x},{y}"));
    }

    pub fn move_shape(&mut self, number: u32, (x, y): Point) -> Option<()> {
        let line = self.line(number)?;
        let is_numeral = |it: char| it.is_ascii_digit() || "+-".contains(it);
        let point = keywords(line, "at").into_iter().find_map(|word| {
            let rest = line[word.end..].trim_start();
            let after = rest.trim_start_matches(is_numeral).trim_start().strip_prefix(',')?;
            Some(
                line.len() - rest.len()
                    ..line.len() - after.trim_start().trim_start_matches(is_numeral).len(),
            )
        });
        match point {
            Some(span) => line.replace_range(span, &format!("{x},{y}")),
            None => line.insert_str(line.trim_end().len(), &format!(" at {x},{y}")),
        }
        Some(())
    }

    pub fn hide_shape(&mut self, number: u32, hidden: bool) -> Option<()> {
        let line = self.line(number)?;
        match (keywords(line, "hide").pop(), hidden) {
            (Some(word), false) => {
                line.replace_range(line[..word.start].trim_end().len()..word.end, "")
            }
            (None, true) => line.insert_str(line.trim_end().len(), " hide"),
            _ => {}
        }
        Some(())
    }

    /// Returns the index of the line that starts a field. A field that is missing is added.
    fn head(&mut self, field: &str) -> usize {
        let names =
            |line: &String| marked(line).is_some_and(|it| it.trim().eq_ignore_ascii_case(field));
        let is_plain =
            |line: &String| marked(line).is_some_and(|it| it.eq_ignore_ascii_case(field));
        let found =
            self.lines.iter().position(is_plain).or_else(|| self.lines.iter().position(names));
        found.unwrap_or_else(|| {
            self.insert_after(self.lines.len().saturating_sub(1), &format!("#{field}"));
            self.lines.len() - 1
        })
    }

    /// Lists the indices of a field's lines, without blank lines and comments.
    fn values(&self, head: usize) -> impl Iterator<Item = usize> + use<> {
        let starts_field = |line: &String| {
            marked(line).is_some_and(|rest| {
                let is_rule =
                    rest.split(' ').next().is_some_and(|it| it.eq_ignore_ascii_case("On"));
                is_rule || kind_with_field(rest.trim()).is_some()
            })
        };
        let lines =
            self.lines.iter().enumerate().skip(head + 1).take_while(|(_, it)| !starts_field(it));
        let values = lines.filter(|(_, line)| marked(line).is_none() && !line.trim().is_empty());
        values.map(|(index, _)| index).collect::<Vec<_>>().into_iter()
    }

    fn insert_after(&mut self, index: usize, text: &str) {
        if let Some(line) = self.lines.get_mut(index).filter(|line| !line.ends_with('\n')) {
            line.push_str(self.line_end);
        }
        self.lines.insert((index + 1).min(self.lines.len()), format!("{text}{}", self.line_end));
    }
}

/// Returns what follows the `#` of a field or a comment.
fn marked(line: &str) -> Option<&str> {
    line.trim_start_matches('\u{feff}').trim().strip_prefix('#')
}

/// Finds a word in a shape's line, but not as the shape's name or inside quotes.
fn keywords(line: &str, keyword: &str) -> Vec<Range<usize>> {
    let (mut spans, mut is_quoted) = (Vec::new(), false);
    for (position, word) in line.split_whitespace().enumerate() {
        if position > 0 && !is_quoted && word.eq_ignore_ascii_case(keyword) {
            let start = word.as_ptr().addr() - line.as_ptr().addr();
            spans.push(start..start + word.len());
        }
        is_quoted ^= word.matches(['"', '“', '”']).count() % 2 == 1;
    }
    spans
}
