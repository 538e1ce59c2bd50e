//! Writes the class's CSV and page, which are for staff and have the hidden checks too.

use std::cmp::Reverse;

use labcade_shared::text::printable;
use labcade_storage::formula::escape_formula;

use super::html::{bar, escape, page, percent, plural, status_words};
use crate::{CheckResult, Marked, Status};

/// The most characters of a message that a table's cell has. The student's page has all of it.
const MAX_MESSAGE_CHARS: usize = 200;

/// One submission of the class.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Whose it is.
    pub student: &'a str,
    /// The path of the student's page from the class's, with `/` between its parts.
    pub page: Option<&'a str>,
    /// Its marks.
    pub marked: &'a Marked,
}

/// How one check went across the class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failures {
    /// The check's id.
    pub id: String,
    /// What the check demands.
    pub name: String,
    /// Whether the check is kept from students.
    pub hidden: bool,
    /// The submissions that failed it.
    pub failed: usize,
    /// The submissions that passed or failed it.
    pub tested: usize,
}

/// Counts each check's failures. The check that fails most is first, and ties keep the checklist's
/// order.
pub fn failures(entries: &[Entry<'_>]) -> Vec<Failures> {
    let count = |check: &CheckResult| {
        let verdicts = entries.iter().filter_map(|entry| find(entry, &check.id)?.passed);
        let (failed, tested) =
            (verdicts.clone().filter(|passed| !passed).count(), verdicts.count());
        Failures {
            id: check.id.clone(),
            name: check.name.clone(),
            hidden: check.hidden,
            failed,
            tested,
        }
    };
    let mut counts: Vec<_> = all_checks(entries).into_iter().map(count).collect();
    counts.sort_by_key(|check| Reverse(check.failed));
    counts
}

/// Returns a row for each submission, with the points that it earned on each check. No cell would
/// run as a formula.
pub fn class_csv(entries: &[Entry<'_>]) -> String {
    let checks = all_checks(entries);
    let headings = ["student", "path", "status", "score", "max_score", "message"].map(String::from);
    let headings = headings.into_iter().chain(checks.iter().map(|check| check.id.clone()));
    let row = |entry: &Entry<'_>| {
        let Marked { path, status, score, max_score, .. } = entry.marked;
        let status_id = status_words(*status).to_lowercase().replace(' ', "-");
        // A zero would pass for a mark, where a person has yet to give one.
        let score =
            if *status == Status::CannotBeTested { String::new() } else { score.to_string() };
        let points = checks.iter().map(|check| match find(entry, &check.id) {
            Some(CheckResult { passed: None, .. }) => "untested".into(),
            Some(result) => result.score().to_string(),
            None => String::new(),
        });
        let (student, message) = (entry.student.into(), short_message(entry.marked));
        let facts = [student, path.clone(), status_id, score, max_score.to_string(), message];
        csv_line(facts.into_iter().chain(points))
    };
    ["\u{feff}".into(), csv_line(headings)].into_iter().chain(entries.iter().map(row)).collect()
}

fn csv_line(cells: impl Iterator<Item = String>) -> String {
    let quoted = |cell: String| {
        let cell = escape_formula(&printable(&cell)).into_owned();
        if cell.contains([',', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
    };
    cells.map(quoted).collect::<Vec<_>>().join(",") + "\r\n"
}

/// Returns a page with the checks that fail most, and a row for each submission.
pub fn class_page(checklist_title: &str, entries: &[Entry<'_>]) -> String {
    let marked = entries.iter().map(|it| it.marked).filter(|it| it.status == Status::Marked);
    let mut scores: Vec<_> = marked.clone().map(|it| (it.score, it.max_score)).collect();
    scores.sort_unstable();
    let median = scores.get(scores.len().saturating_sub(1) / 2);
    let figures = [
        (scores.len().to_string(), "marked"),
        (median.map_or("–".into(), |(score, most)| format!("{score} / {most}")), "median"),
        (marked.filter(|it| it.score == it.max_score).count().to_string(), "with full marks"),
        ((entries.len() - scores.len()).to_string(), "not marked"),
    ];
    let figures = figures.map(|(figure, what)| format!("<li><b>{figure}</b> {what}</li>")).concat();
    let (failing, clean): (Vec<_>, Vec<_>) =
        failures(entries).into_iter().partition(|it| it.failed > 0);
    let mut main = format!(
        "<header><div><p class=\"subject\">{}, for staff only</p><h1>{}</h1></div></header>
<ul class=\"figures\">{figures}</ul>\n",
        plural(entries.len(), "submission"),
        escape(checklist_title)
    );
    if !failing.is_empty() {
        main += "<h2>Checks that fail most</h2>\n";
        main += &table("failures", &["Check", "Failed", "Share"], failing.iter().map(failure_row));
    }
    let (passed, untested): (Vec<_>, Vec<_>) = clean.iter().partition(|check| check.tested > 0);
    for (words, checks) in [("No one failed", passed), ("Never tested:", untested)] {
        let ids: Vec<_> =
            checks.iter().map(|it| format!("<code>{}</code>", escape(&it.id))).collect();
        if !ids.is_empty() {
            main += &format!("<p class=\"note\">{words} {}</p>\n", ids.join(" "));
        }
    }
    main += "<h2>Submissions</h2>\n";
    if entries.iter().flat_map(|it| &it.marked.checks).any(|check| check.passed.is_none()) {
        main += "<p class=\"note\">A check with a dashed outline could not be tested. It adds \
            nothing to the score, so mark it by hand.</p>\n";
    }
    main +=
        &table("students", &["Student", "Score", "Not passed"], entries.iter().map(student_row));
    page(checklist_title, &main, "")
}

fn table(id: &str, headings: &[&str], rows: impl Iterator<Item = String>) -> String {
    let headings: String = headings.iter().flat_map(|it| ["<th>", it, "</th>"]).collect();
    let rows: String = rows.collect();
    format!(
        "<table id=\"{id}\">\n<thead><tr>{headings}</tr></thead>\n<tbody>\n{rows}</tbody></table>\n"
    )
}

fn failure_row(Failures { id, name, hidden, failed, tested }: &Failures) -> String {
    let [id, name] = [id, name].map(|it| escape(it));
    let hidden = if *hidden { " <small class=\"tag\">hidden</small>" } else { "" };
    let share = format!("{}{} %", bar(*failed, *tested), percent(*failed, *tested));
    format!(
        "<tr><td>{name} <code>{id}</code>{hidden}</td><td>{failed} of {tested}</td><td>{share}</td></tr>\n"
    )
}

fn student_row(entry: &Entry<'_>) -> String {
    let Marked { status, score, max_score, checks, .. } = entry.marked;
    let link = |html: String, part: &str| match entry.page {
        Some(page) => format!("<a href=\"./{}{}\">{html}</a>", escape_path(page), escape(part)),
        None => html,
    };
    let chip = |check: &CheckResult| {
        let class = if check.passed.is_some() { "failed" } else { "untested" };
        let (id, message) = (escape(&check.id), escape(&check.message));
        let chip = format!("<code class=\"{class}\" title=\"{message}\">{id}</code> ");
        if check.hidden { chip } else { link(chip, &format!("#check-{}", check.id)) }
    };
    let (score, detail) = match status {
        Status::Marked => (
            format!("{score} / {max_score}"),
            checks.iter().filter(|check| check.passed != Some(true)).map(chip).collect(),
        ),
        _ => (
            format!("<b class=\"unmarked\">{}</b>", status_words(*status)),
            escape(&short_message(entry.marked)),
        ),
    };
    let student = link(escape(entry.student), "");
    format!("<tr><td>{student}</td><td>{score}</td><td>{detail}</td></tr>\n")
}

/// Makes a file's path safe in a link, whatever characters its name has.
fn escape_path(path: &str) -> String {
    let escaped = |byte: u8| match byte {
        b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'/' | b'.' | b'-' | b'_' => {
            char::from(byte).into()
        }
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(escaped).collect()
}

fn short_message(marked: &Marked) -> String {
    let words: Vec<_> = marked.message.iter().flat_map(|it| it.split_whitespace()).collect();
    let line = words.join(" ");
    match line.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn find<'a>(entry: &Entry<'a>, id: &str) -> Option<&'a CheckResult> {
    entry.marked.checks.iter().find(|check| check.id == id)
}

/// Lists each check once, in the checklist's order. Some apply only to some kinds of submission, so
/// the submission that has the most gives the order.
fn all_checks<'a>(entries: &[Entry<'a>]) -> Vec<&'a CheckResult> {
    let mut lists: Vec<_> = entries.iter().map(|entry| &entry.marked.checks).collect();
    lists.sort_by_key(|checks| Reverse(checks.len()));
    let mut all: Vec<&CheckResult> = Vec::new();
    for check in lists.into_iter().flatten() {
        if all.iter().all(|known| known.id != check.id) {
            all.push(check);
        }
    }
    all
}
