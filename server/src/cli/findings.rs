//! Errors and warnings for people, pointing into the file.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use labcade_games::pack::{Finding, Report, Source};
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Severity,
    SourceSpan,
};

use super::say;
use crate::report::printable;

/// A line is cut here, since minified JSON is all one line.
const WIDEST_LINE_CHARS: usize = 160;

/// Shows each finding on standard error. `paths` says where the files of `source` are.
pub fn show(pack: &Path, report: &Report, source: &Source, paths: &BTreeMap<String, PathBuf>) {
    let errors = report.errors.iter().map(|finding| (Severity::Error, finding));
    let warnings = report.warnings.iter().map(|finding| (Severity::Warning, finding));
    for (severity, finding) in errors.chain(warnings) {
        let path = paths.get(&finding.file).map_or(pack, PathBuf::as_path);
        let text = finding.line.and_then(|_| source.text(&finding.file).ok());
        say(render(severity, finding, path, text.as_deref()).trim_end());
    }
}

/// Shows why a path could not be read at all.
pub fn show_alone(path: &Path, finding: &Finding) {
    say(render(Severity::Error, finding, path, None).trim_end());
}

fn render(severity: Severity, finding: &Finding, path: &Path, text: Option<&str>) -> String {
    let file = printable(&path.to_string_lossy());
    let line = Finding { file: file.clone(), ..finding.clone() }.to_string();
    let line = printable(&line);
    let diagnostic = MietteDiagnostic::new(&line).with_severity(severity);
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
    handler.render_report(&mut rendered, report.as_ref()).map_or(line, |()| rendered)
}

/// The text up to the line after the finding's, made safe to show, and the part to underline.
fn excerpt(text: &str, finding: &Finding) -> Option<(String, SourceSpan)> {
    let index = finding.line?.checked_sub(1)? as usize;
    let mut shown = String::new();
    let mut span = None;
    for (at, line) in text.lines().enumerate().take(index + 2) {
        if at + 1 >= index {
            let line = printable(&line.chars().take(WIDEST_LINE_CHARS).collect::<String>());
            if at == index {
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
