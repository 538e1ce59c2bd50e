//! Prints a pack's errors and warnings for people, each with an excerpt of its file.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use labcade_game_api::pack::{Finding, PackFiles, Report};
use labcade_storage::report::printable;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Severity,
    SourceSpan,
};

use super::print_stderr;

/// An excerpt's lines are cut to this length, because minified JSON is all one line.
const MAX_LINE_CHARS: usize = 160;

/// Prints each finding on standard error. `paths` says where each of `files` is on disk, and a
/// finding in any other file is shown under the path `pack`.
pub fn print_all(
    pack: &Path,
    report: &Report,
    files: &PackFiles,
    paths: &BTreeMap<String, PathBuf>,
) {
    let errors = report.errors.iter().map(|finding| (Severity::Error, finding));
    let warnings = report.warnings.iter().map(|finding| (Severity::Warning, finding));
    for (severity, finding) in errors.chain(warnings) {
        let path = paths.get(&finding.file).map_or(pack, PathBuf::as_path);
        let text = finding.line.and_then(|_| files.text(&finding.file).ok());
        print_stderr(render(severity, finding, path, text.as_deref()).trim_end());
    }
}

/// Prints the finding that kept a path from being read at all.
pub fn print_one(path: &Path, finding: &Finding) {
    print_stderr(render(Severity::Error, finding, path, None).trim_end());
}

fn render(severity: Severity, finding: &Finding, path: &Path, text: Option<&str>) -> String {
    let file = printable(&path.to_string_lossy());
    let message = printable(&Finding { file: file.clone(), ..finding.clone() }.to_string());
    let diagnostic = MietteDiagnostic::new(&message).with_severity(severity);
    let report = match text.and_then(|text| excerpt(text, finding)) {
        Some((text, span)) => {
            miette::Report::new(diagnostic.with_label(LabeledSpan::underline(span)))
                .with_source_code(NamedSource::new(file, text))
        }
        None => miette::Report::new(diagnostic),
    };
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let theme =
        if in_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut rendered = String::new();
    handler.render_report(&mut rendered, report.as_ref()).map_or(message, |()| rendered)
}

/// Returns the finding's line and its two neighbours, made safe for a terminal, and the span to
/// underline. Earlier lines are kept as empty lines, so that the line numbers stay right.
fn excerpt(text: &str, finding: &Finding) -> Option<(String, SourceSpan)> {
    let finding_index = finding.line?.checked_sub(1)? as usize;
    let mut shown = String::new();
    let mut span = None;
    for (index, line) in text.lines().enumerate().take(finding_index + 2) {
        if index + 1 >= finding_index {
            let line = printable(&line.chars().take(MAX_LINE_CHARS).collect::<String>());
            if index == finding_index {
                let column = finding.column.and_then(|column| column.checked_sub(1));
                let (start, length) =
                    match column.and_then(|column| line.char_indices().nth(column as usize)) {
                        Some((start, character)) => (start, character.len_utf8()),
                        None => (line.len() - line.trim_start().len(), line.trim().len()),
                    };
                span = Some((shown.len() + start, length).into());
            }
            shown += &line;
        }
        shown.push('\n');
    }
    Some((shown, span?))
}
