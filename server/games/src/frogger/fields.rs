//! Reads the fields of a board's JSON, with advice for those that are wrong.

use std::ops::RangeInclusive;

use crate::pack::{Report, closest_name, json::Node};

/// Reads on past each fault with a stand-in value, so the board that it makes is usable only if no
/// fault was found.
pub struct Parser<'a> {
    pub file: &'a str,
    pub report: &'a mut Report,
    /// How many objects have been read.
    pub objects: usize,
}

impl<'a> Parser<'a> {
    pub fn new(file: &'a str, report: &'a mut Report) -> Self {
        Self { file, report, objects: 0 }
    }

    pub fn type_of<T: Copy>(
        &mut self,
        parent: &Node,
        what: &str,
        known: &[(&'static str, T)],
    ) -> Option<(&'static str, T)> {
        let node = self.required(parent, "type", "unknown-type")?;
        self.choice(node, what, "unknown-type", known)
    }

    pub fn choice<T: Copy>(
        &mut self,
        node: &Node,
        what: &str,
        code: &'static str,
        known: &[(&'static str, T)],
    ) -> Option<(&'static str, T)> {
        let text = node.text().unwrap_or_default();
        let found = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        if found.is_none() {
            let names = || known.iter().map(|(name, _)| *name);
            let advice = match closest_name(text, names()) {
                Some(name) => format!("did you mean \"{name}\"?"),
                None => format!("use one of {}", names().collect::<Vec<_>>().join(", ")),
            };
            self.fault(code, node, format!("there is no {what} {node}; {advice}"));
        }
        found.copied()
    }

    pub fn required<'n>(
        &mut self,
        parent: &'n Node,
        name: &str,
        code: &'static str,
    ) -> Option<&'n Node> {
        let node = parent.get(name);
        if node.is_none() {
            let fields = parent.fields().unwrap_or_default();
            let is_meant = |key: &str| key != name && closest_name(key, [name]).is_some();
            let (place, advice) = match fields.iter().find(|(key, _)| is_meant(key)) {
                Some((key, near)) => (near, format!("; did you mean \"{name}\" for {key:?}?")),
                None => (parent, String::new()),
            };
            self.fault(code, place, format!("\"{name}\" is missing{advice}"));
        }
        node
    }

    /// Warns of fields that are nearly known ones. Other fields are left alone, since authors add
    /// their own.
    pub fn warn_of_misspelt_fields(&mut self, node: &Node, known: &[&str]) {
        for (key, value) in node.fields().unwrap_or_default() {
            let meant = closest_name(key.trim(), known.iter().copied());
            if let Some(name) = meant.filter(|name| !name.eq_ignore_ascii_case(key.trim())) {
                let message = format!("the field {key:?} is ignored; did you mean \"{name}\"?");
                self.report.warn("unknown-field", self.file, Some(value.line), message);
            }
        }
    }

    /// Reads an optional field that may be fractional, and multiplies it by `unit`.
    pub fn number(
        &mut self,
        parent: &Node,
        name: &str,
        unit: i32,
        range: RangeInclusive<i32>,
    ) -> Option<i32> {
        let node = parent.get(name)?;
        let scaled = node.scaled(unit).and_then(|number| i32::try_from(number).ok());
        let scaled = scaled.filter(|it| (range.start() * unit..=range.end() * unit).contains(it));
        scaled.or_else(|| self.out_of_range(node, name, "a number", &range))
    }

    pub fn integer(
        &mut self,
        parent: &Node,
        name: &str,
        range: RangeInclusive<i32>,
    ) -> Option<i32> {
        let node = parent.get(name)?;
        let integer = node.integer().and_then(|number| i32::try_from(number).ok());
        let integer = integer.filter(|number| range.contains(number));
        integer.or_else(|| self.out_of_range(node, name, "a whole number", &range))
    }

    fn out_of_range(
        &mut self,
        node: &Node,
        name: &str,
        what: &str,
        range: &RangeInclusive<i32>,
    ) -> Option<i32> {
        let (least, most) = (range.start(), range.end());
        let message = format!("\"{name}\" must be {what} from {least} to {most}, not {node}");
        self.fault("bad-value", node, message);
        None
    }

    pub fn boolean(&mut self, node: &Node, name: &str) -> bool {
        node.boolean().unwrap_or_else(|| {
            self.fault("bad-value", node, format!("\"{name}\" must be true or false, not {node}"));
            false
        })
    }

    pub fn list<'n>(&mut self, node: &'n Node, name: &str) -> &'n [Node] {
        node.items().unwrap_or_else(|| {
            self.fault("bad-value", node, format!("\"{name}\" must be a list, not {node}"));
            &[]
        })
    }

    pub fn fault(&mut self, code: &'static str, node: &Node, message: impl Into<String>) {
        self.report.error(code, self.file, Some(node.line), message);
    }
}

pub fn pair(node: &Node) -> Option<(i64, i64)> {
    let [first, second] = node.items()? else { return None };
    first.integer().zip(second.integer())
}
