//! Writes one student's page.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    Player,
    html::{bar, escape, page, plural, status_words},
};
use crate::{CheckResult, Marked, Status};

/// The most bytes of replays in one page, which can then still be sent by e-mail. Each replay holds
/// all of its program's pictures.
const MAX_REPLAY_BYTES: usize = 12 << 20;

/// Returns a page that shows each failed check's replay beside the model's, from the replays that
/// `marked` holds in memory. Hidden checks are left out. Without a `player`, replays can only be saved.
pub fn student_page(
    checklist_title: &str,
    student: &str,
    marked: &Marked,
    player: Option<&Player>,
) -> String {
    let marked = marked.for_student();
    let mut main = header(checklist_title, student, &marked);
    let mut room = MAX_REPLAY_BYTES;
    for (verdict, heading) in [(Some(false), "Failed"), (None, "Could not be tested")] {
        let checks: Vec<_> = marked.checks.iter().filter(|it| it.passed == verdict).collect();
        if !checks.is_empty() {
            main += &format!("<h2>{heading} <small>{}</small></h2>\n", checks.len());
            main.extend(checks.iter().map(|check| card(check, &mut room)));
        }
    }
    main += &passes(&marked);
    let player = player.filter(|_| room < MAX_REPLAY_BYTES).map_or("", |player| &player.html);
    page(&format!("{student}: {checklist_title}"), &main, player)
}

fn header(checklist_title: &str, student: &str, marked: &Marked) -> String {
    let Marked { status, score, max_score, .. } = *marked;
    let (outcome, below) = match status {
        Status::Marked => (
            format!(r#"<p class="score"><b>{score}</b> / {max_score}</p>"#),
            bar(score as usize, max_score as usize),
        ),
        _ => (format!(r#"<p class="score unmarked">{}</p>"#, status_words(status)), String::new()),
    };
    let message = marked.message.iter().map(|it| format!("<pre>{}</pre>\n", escape(it)));
    let notes = marked.notes.iter().map(|it| format!("<p class=\"note\">{}</p>\n", escape(it)));
    format!(
        "<header><div><p class=\"subject\">{}</p><h1>{}</h1></div>{outcome}{below}</header>\n{}",
        escape(checklist_title),
        escape(student),
        message.chain(notes).collect::<String>()
    )
}

/// Describes a check that did not pass. Its replays are included if they fit in `room` bytes.
fn card(check: &CheckResult, room: &mut usize) -> String {
    let [id, name, message] = [&check.id, &check.name, &check.message].map(|it| escape(it));
    let class = if check.passed.is_some() { "failed" } else { "untested" };
    let points = plural(check.points as usize, "point");
    let replays = replays(check, room).unwrap_or_default();
    format!(
        r#"<section class="check {class}" id="check-{id}">
<h3><span>{name}</span> <code>{id}</code> <small>{points}</small></h3>
<p class="message">{message}</p>
{replays}</section>
"#
    )
}

fn replays(check: &CheckResult, room: &mut usize) -> Option<String> {
    let replays = check.replays.as_ref()?;
    let size = replays.submission.len() + replays.model.as_ref().map_or(0, Vec::len);
    let Some(left) = room.checked_sub(size) else {
        let why = "This page has no room for this replay. Your instructor has it as a file.";
        return Some(format!("<p class=\"note\">{why}</p>\n"));
    };
    *room = left;
    let figure = |caption: &str, suffix: &str, bytes: &[u8]| {
        let (id, bytes) = (escape(&check.id), STANDARD.encode(bytes));
        format!(
            r#"<figure><figcaption>{caption} <a download="{id}{suffix}.replay" href="data:application/octet-stream;base64,{bytes}">Save</a></figcaption></figure>"#
        )
    };
    let own = figure("Your program", "", &replays.submission);
    let model = replays.model.as_ref().map(|it| figure("The model", "-model", it));
    let tick = check.tick.map(|tick| format!(r#" data-tick="{tick}""#)).unwrap_or_default();
    Some(format!(
        r#"<div class="replays"{tick}>{own}{}
<p class="note">To watch a replay, save it and run <code>labcade --replay FILE</code>.</p></div>
"#,
        model.unwrap_or_default()
    ))
}

fn passes(marked: &Marked) -> String {
    let passed = marked.checks.iter().filter(|check| check.passed == Some(true));
    let item = |it: &CheckResult| {
        format!("<li>{} <code>{}</code></li>\n", escape(&it.name), escape(&it.id))
    };
    match passed.clone().count() {
        0 => String::new(),
        count => format!(
            "<h2>Passed <small>{count}</small></h2>\n<ul class=\"passed\">\n{}</ul>",
            passed.map(item).collect::<String>()
        ),
    }
}
