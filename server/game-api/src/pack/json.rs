//! Parses JSON so that each value keeps its line number, and no number becomes a float.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{Finding, MAX_NESTING, PackFiles, Report, json_fault};

/// A value and the line on which it starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The line number, from 1.
    pub line: u32,
    /// The value.
    pub value: Json,
}

/// A JSON value. A number is kept as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "these are JSON's own names")]
pub enum Json {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    Array(Vec<Node>),
    Object(Vec<(String, Node)>),
}

/// Parses the text of `file`.
///
/// # Errors
/// The finding has the code `json`, and points at the fault.
pub fn parse(file: &str, text: &str) -> Result<Node, Finding> {
    let root: &RawValue =
        serde_json::from_str(text).map_err(|error| json_fault::explain(file, text, &error))?;
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    Reader { file, text, line_ends }.node(root, 1)
}

/// Parses a pack's file, and reports its fault or the fields that it gives twice.
pub fn read(source: &PackFiles, file: &str, report: &mut Report) -> Option<Node> {
    let root = report.ok_or_report(source.text(file).and_then(|text| parse(file, &text)))?;
    root.warn_of_duplicates(file, report);
    Some(root)
}

impl Node {
    /// Warns of each field, at any depth, that has the name of an earlier one in its object.
    pub fn warn_of_duplicates(&self, file: &str, report: &mut Report) {
        let mut lines = BTreeMap::new();
        for (name, node) in self.fields().unwrap_or_default() {
            let name = name.trim();
            // Authors repeat names such as `//` and `_note` as comments.
            if name.starts_with(char::is_alphanumeric)
                && let Some(earlier) = lines.insert(name.to_ascii_lowercase(), node.line)
            {
                let name = format!("{name:.40}");
                let message = format!(
                    "the field {name:?} is also given on line {earlier}; the later one is used"
                );
                report.warn("duplicate", file, Some(node.line), message);
            }
            node.warn_of_duplicates(file, report);
        }
        for item in self.items().unwrap_or_default() {
            item.warn_of_duplicates(file, report);
        }
    }

    /// Finds an object's field, whatever the letter case of its name. A null counts as missing. If
    /// two fields have the same name, the later one is used.
    pub fn get(&self, name: &str) -> Option<&Node> {
        let field = self.fields()?.iter().rfind(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        field.map(|(_, node)| node).filter(|node| node.value != Json::Null)
    }

    /// Returns the fields, if this is an object.
    pub fn fields(&self) -> Option<&[(String, Node)]> {
        if let Json::Object(fields) = &self.value { Some(fields) } else { None }
    }

    /// Returns the items, if this is an array.
    pub fn items(&self) -> Option<&[Node]> {
        if let Json::Array(items) = &self.value { Some(items) } else { None }
    }

    /// Returns the trimmed text, if this is a string.
    pub fn text(&self) -> Option<&str> {
        if let Json::String(text) = &self.value { Some(text.trim()) } else { None }
    }

    /// Returns the value, if this is `true` or `false`.
    pub fn boolean(&self) -> Option<bool> {
        if let Json::Bool(flag) = self.value { Some(flag) } else { None }
    }

    /// Returns the value, if this is a whole number. It may be written as `3.0` or `"3"`.
    pub fn integer(&self) -> Option<i64> {
        let (numerator, denominator) = self.fraction()?;
        i64::try_from(numerator / denominator).ok().filter(|_| numerator % denominator == 0)
    }

    /// Multiplies a number by `factor`, and rounds to the nearest whole number.
    pub fn scaled(&self, factor: i32) -> Option<i64> {
        let (numerator, denominator) = self.fraction()?;
        let scaled = numerator.checked_mul(factor.into())?;
        i64::try_from(scaled.checked_add(scaled.signum() * denominator / 2)? / denominator).ok()
    }

    /// Returns a number exactly, as a numerator and a denominator.
    fn fraction(&self) -> Option<(i128, i128)> {
        let (Json::Number(text) | Json::String(text)) = &self.value else { return None };
        let text = text.trim();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if !decimals.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let decimals = &decimals[..decimals.len().min(18)];
        let digits: i128 = format!("{whole}{decimals}").parse().ok()?;
        let power = exponent.parse::<i32>().ok()?.checked_sub(decimals.len() as i32)?;
        if power < 0 {
            Some((digits, 10_i128.pow(power.unsigned_abs().min(38))))
        } else {
            Some((digits.checked_mul(10_i128.checked_pow(power.unsigned_abs())?)?, 1))
        }
    }
}

/// Shows a value briefly in a message.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Json::Null => f.write_str("null"),
            Json::Bool(flag) => write!(f, "{flag}"),
            Json::Number(number) => write!(f, "{number:.40}"),
            Json::String(text) => write!(f, "{:?}", format!("{text:.40}")),
            Json::Array(_) => f.write_str("a list"),
            Json::Object(_) => f.write_str("an object"),
        }
    }
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    line_ends: Vec<usize>,
}

impl Reader<'_> {
    /// A raw value borrows from the text, so its address gives its line.
    fn node(&self, raw: &RawValue, depth: usize) -> Result<Node, Finding> {
        let text = raw.get();
        let offset = text.as_ptr().addr() - self.text.as_ptr().addr();
        let line = self.line_ends.partition_point(|&end| end < offset) as u32 + 1;
        let fault = |message: String| Finding::new("json", self.file, Some(line), message);
        let invalid = |error: serde_json::Error| fault(format!("this is not valid JSON: {error}"));
        let value = match text.bytes().next() {
            Some(b'[' | b'{') if depth > MAX_NESTING => {
                return Err(fault(format!("nesting is past the limit of {MAX_NESTING}")));
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
                let nodes = items.into_iter().map(|item| self.node(item, depth + 1));
                Json::Array(nodes.collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let RawFields(fields) = serde_json::from_str(text).map_err(invalid)?;
                let nodes =
                    fields.into_iter().map(|(key, raw)| Ok((key, self.node(raw, depth + 1)?)));
                Json::Object(nodes.collect::<Result<_, _>>()?)
            }
            Some(b'"') => Json::String(serde_json::from_str(text).map_err(invalid)?),
            Some(b'n') => Json::Null,
            Some(b't' | b'f') => Json::Bool(text == "true"),
            _ => Json::Number(text.into()),
        };
        Ok(Node { line, value })
    }
}

/// An object's fields in the order written.
#[derive(Default)]
struct RawFields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for RawFields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for RawFields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::{Report, parse};

    #[test]
    fn a_name_is_a_duplicate_only_within_one_object() {
        let text = r#"{"time": 1, "//": 1, "//": 2, "levels": [{"time": 2}, {"time": 3,
            "Time ": 4}]}"#;
        let mut report = Report::default();
        parse("f", text).unwrap().warn_of_duplicates("f", &mut report);
        assert_eq!(Vec::from_iter(report.warnings.iter().map(|it| it.line)), [Some(2)]);
    }

    #[test]
    fn values_know_their_lines() {
        let root = parse("f", "{\n\"Lanes\": [1,\n 2]}").unwrap();
        let lines: Vec<_> =
            root.get("lanes").unwrap().items().unwrap().iter().map(|n| n.line).collect();
        assert_eq!(lines, [2, 3]);
    }

    #[test]
    fn numbers_are_exact() {
        let number = |text| parse("f", text).unwrap();
        assert_eq!(number("\" 180 \"").integer(), Some(180));
        assert_eq!(number("1.8e2").integer(), Some(180));
        assert_eq!(number("2.5").integer(), None);
        assert_eq!(number("1e999").integer(), None);
        assert_eq!(number("-0.26").scaled(10), Some(-3));
        assert_eq!(number("1e-999").scaled(10), Some(0));
    }

    #[test]
    fn nesting_stops_at_the_limit() {
        let nested = |depth| parse("f", &("[".repeat(depth) + &"]".repeat(depth)));
        assert!(nested(64).is_ok());
        assert!(nested(65).unwrap_err().message.contains("limit of 64"));
        assert!(nested(100_000).is_err());
    }
}
