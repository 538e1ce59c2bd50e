//! Holds what the reports' pages share.

use labcade_shared::text::printable;

use crate::Status;

const STYLE: &str = include_str!("../../../../assets/web/report/report.css");
/// A page can load nothing from outside itself.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; connect-src data: blob:; \
    script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:";

/// Makes anyone's text safe in an element or a quoted attribute. Line breaks stay.
pub fn escape(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(printable).collect();
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    entities.iter().fold(lines.join("\n"), |text, (sign, entity)| text.replace(*sign, entity))
}

/// Returns a whole page. `main` and `after` are HTML.
pub fn page(title: &str, main: &str, after: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>{STYLE}</style>
</head>
<body>
<main>
{main}
<footer>Labcade ran these checks. They are evidence for a person to confirm.</footer>
</main>
{after}
</body>
</html>
"#,
        title = escape(title)
    )
}

/// Returns a bar that shows a part of a whole.
pub fn bar(part: usize, whole: usize) -> String {
    format!(r#"<span class="bar"><span style="width: {}%"></span></span>"#, percent(part, whole))
}

pub fn percent(part: usize, whole: usize) -> usize {
    (100 * part + whole / 2) / whole.max(1)
}

/// Returns a count with its noun, such as `2 points`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn status_words(status: Status) -> &'static str {
    match status {
        Status::Marked => "Marked",
        Status::DidNotBuild => "Did not build",
        Status::DidNotStart => "Did not start",
        Status::CannotBeTested => "Cannot be tested",
    }
}
