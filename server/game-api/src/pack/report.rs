//! Collects the errors, warnings and counts that `check` prints.

use std::fmt;

use serde::Serialize;

/// More findings with one code would bury the rest, and a hostile file could cause millions.
const MAX_FINDINGS_PER_CODE: usize = 100;

/// The faults and facts of a pack or file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Report {
    /// Faults that keep the pack from being played.
    pub errors: Vec<Finding>,
    /// Things that the pack's author would want to know.
    pub warnings: Vec<Finding>,
    /// Counts and other facts, which each game's page in `docs/games` lists.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub summary: serde_json::Map<String, serde_json::Value>,
}

/// One error or warning.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    /// A short name for the kind of finding, for programs to match on.
    pub code: &'static str,
    /// The file's name within its pack.
    pub file: String,
    /// The line number, from 1.
    pub line: Option<u32>,
    /// The number of the character within the line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub column: Option<u32>,
    /// The cause, and what to do about it.
    pub message: String,
    /// The path of a missing file, as `file` wrote it. The command line looks for it on disk.
    #[serde(skip)]
    pub wanted: Option<String>,
}

impl Finding {
    /// Makes a finding about a line, or about a whole file.
    pub fn new(
        code: &'static str,
        file: &str,
        line: Option<u32>,
        message: impl Into<String>,
    ) -> Self {
        Self { code, file: file.into(), line, message: message.into(), ..Self::default() }
    }

    /// Makes the finding that `file` refers to `wanted`, which does not exist.
    pub fn missing_file(file: &str, line: Option<u32>, wanted: &str) -> Self {
        let message = format!("cannot find the file {wanted:?}");
        Self { wanted: Some(wanted.into()), ..Self::new("missing-file", file, line, message) }
    }

    /// Points the finding at one character of its line.
    #[must_use]
    pub fn at_column(self, column: u32) -> Self {
        Self { column: Some(column), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        for place in [self.line, self.column].into_iter().flatten() {
            write!(f, ":{place}")?;
        }
        write!(f, ": {} [{}]", self.message, self.code)
    }
}

impl Report {
    /// Returns true if there is no error.
    pub fn is_ok(&self) -> bool {
        self.errors.is_empty()
    }

    /// Adds an error.
    pub fn error(
        &mut self,
        code: &'static str,
        file: &str,
        line: Option<u32>,
        message: impl Into<String>,
    ) {
        self.add_error(Finding::new(code, file, line, message));
    }

    /// Adds a warning.
    pub fn warn(
        &mut self,
        code: &'static str,
        file: &str,
        line: Option<u32>,
        message: impl Into<String>,
    ) {
        self.add_warning(Finding::new(code, file, line, message));
    }

    /// Adds an error that is already built.
    pub fn add_error(&mut self, finding: Finding) {
        add(&mut self.errors, finding);
    }

    /// Adds a warning that is already built.
    pub fn add_warning(&mut self, finding: Finding) {
        add(&mut self.warnings, finding);
    }

    /// Returns the value of a result that succeeded. Otherwise its error is added to the report.
    pub fn ok_or_report<T>(&mut self, result: Result<T, Finding>) -> Option<T> {
        result.map_err(|finding| self.add_error(finding)).ok()
    }

    /// Adds another report's findings, and those of its facts that this one lacks.
    pub fn merge(&mut self, other: Self) {
        other.errors.into_iter().for_each(|finding| self.add_error(finding));
        other.warnings.into_iter().for_each(|finding| self.add_warning(finding));
        for (name, value) in other.summary {
            self.summary.entry(name).or_insert(value);
        }
    }

    /// Adds a fact to the summary.
    pub fn summarise(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.summary.insert(name.into(), value.into());
    }
}

fn add(findings: &mut Vec<Finding>, finding: Finding) {
    let same_code = findings.iter().filter(|known| known.code == finding.code);
    // Each missing file is kept, since the command line may yet find it.
    let limit =
        if finding.wanted.is_some() { super::MAX_PACK_FILES } else { MAX_FINDINGS_PER_CODE };
    if same_code.count() < limit && !findings.contains(&finding) {
        findings.push(finding);
    }
}

/// Lists names for a message, as in `a, b and c`. A long list ends with the number of the rest.
pub fn short_list(names: &[impl AsRef<str>]) -> String {
    const MAX_NAMES: usize = 10;
    let mut shown: Vec<_> = names.iter().take(MAX_NAMES).map(|it| it.as_ref().to_owned()).collect();
    shown.extend((names.len() > MAX_NAMES).then(|| format!("{} more", names.len() - MAX_NAMES)));
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Finds the known name that a misspelt one was most likely meant to be.
pub fn closest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let distance = |known: &str| strsim::damerau_levenshtein(&name, &known.to_lowercase());
    let near_enough = 1 + name.len() / 3;
    let candidates =
        known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= near_enough);
    let (distance, best) =
        candidates.map(|known| (distance(known), known)).min_by_key(|pair| pair.0)?;
    // Names that differ in half of their letters are different words.
    let is_mostly_same = distance <= 1 || 2 * distance < name.len().max(best.len());
    (distance <= near_enough && is_mostly_same).then_some(best)
}
