//! Draws the header above a match, the card over it and the footer under it.

use labcade_client_core::{
    Hold, MarkKind, Question, Scrubber, Status, Viewer, duration, key_guide, presence_lines,
    program,
};
use labcade_shared::{
    Tick,
    program::is_program,
    scene::{Phase, Scene},
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::Paragraph,
};

use crate::{
    colour::{AQUA, GOLD, INK, NIGHT, RED, STEEL, WHITE},
    widgets::{card, card_lines, cells, hints, wrap},
};

/// The feed starts on this row, under the HUD.
const FEED_ROW: usize = 2;

/// Draws the instructor's announcement and the match's contest at the top of an area, and returns
/// the rest of the area.
pub fn draw_header(frame: &mut Frame<'_>, area: Rect, viewer: &Viewer) -> Rect {
    let announcement = viewer.announcement().map_or(Vec::new(), |text| {
        wrap(&format!("{text}  (Ctrl-X hides this)"), area.width.saturating_sub(2), Style::new())
    });
    let label = viewer.contest_label();
    let heights = [cells(announcement.len()), label.is_some().into()].map(Constraint::Length);
    let [top, middle, rest] =
        Layout::vertical([heights[0], heights[1], Constraint::Fill(1)]).areas(area);
    frame.render_widget(Paragraph::new(announcement).centered().bold().fg(INK).bg(GOLD), top);
    frame
        .render_widget(Line::from(label.unwrap_or_default()).centered().fg(AQUA).bg(NIGHT), middle);
    rest
}

/// Draws a card with a question or the connection's problem, or else the phase or the game's banner.
pub fn draw_card(frame: &mut Frame<'_>, area: Rect, viewer: &Viewer) {
    let status = viewer.status();
    let mut lines = match (viewer.question(), status.message(), viewer.frame()) {
        (Some(question), ..) => question_lines(&question, area),
        (None, Some(message), _) => {
            let headline = viewer.walkover().map(|title| title.fg(GOLD).bold().into());
            headline.into_iter().chain(card_lines(message, area)).collect()
        }
        (None, None, Some(match_frame)) => phase_lines(viewer, &match_frame.scene, area),
        (None, None, None) => Vec::new(),
    };
    if matches!(status, Status::Ended(_)) {
        lines.push("Press Enter".fg(GOLD).into());
    }
    if !lines.is_empty() {
        card(frame, card_area(viewer, area), lines);
    }
    let is_over = viewer.frame().is_some_and(|it| it.scene.phase.is_over());
    let absent = if is_over { Vec::new() } else { presence_lines(viewer) };
    let feed = absent.iter().map(String::as_str).chain(viewer.moments().feed());
    for (line, row) in feed.zip(area.rows().skip(FEED_ROW)) {
        let line = Line::from(format!(" {line} ")).fg(WHITE).bg(NIGHT);
        let width = cells(line.width()).min(row.width);
        frame.render_widget(line, Rect { x: row.right() - width, width, ..row });
    }
    if let Some(notice) = viewer.notice() {
        let lines = card_lines(notice, area);
        let below = area.height.saturating_sub(cells(lines.len()));
        for (line, row) in lines.into_iter().zip(area.rows().skip(below.into())) {
            frame.render_widget(ratatui::widgets::Clear, row);
            frame.render_widget(line.centered().fg(INK).bg(GOLD), row);
        }
    }
}

/// Returns where a card may go. While the player needs to see themselves, that is the other half.
fn card_area(viewer: &Viewer, area: Rect) -> Rect {
    let Some(frame) = viewer.frame().filter(|_| viewer.status() == Status::Live) else {
        return area;
    };
    let scene = &frame.scene;
    let is_in_play =
        matches!(scene.phase, Phase::Playing | Phase::Countdown) || Hold::of(scene).is_some();
    let Some(player) = scene.avatar(frame.seat).filter(|_| is_in_play) else { return area };
    let [top, bottom] = Layout::vertical([Constraint::Fill(1); 2]).areas(area);
    if (player.y.pixel() as f32) < frame.view.y + frame.view.h / 2.0 { bottom } else { top }
}

/// Returns a program's title, the goal, and a line of keys for each player at this keyboard.
fn guide_lines(viewer: &Viewer) -> Vec<String> {
    let keys = key_guide(viewer).into_iter().map(|hints| {
        let keys = hints.iter().map(|it| match it.button.eq_ignore_ascii_case(&it.action) {
            true => it.button.to_string(),
            false => format!("{}: {}", it.button, it.action),
        });
        keys.collect::<Vec<_>>().join(", ")
    });
    let words = viewer.program_title().into_iter().chain(viewer.goal()).map(String::from);
    words.chain(keys).collect()
}

/// Returns the title and lines for a death or a level's end.
fn moment(viewer: &Viewer) -> Option<(String, Vec<String>)> {
    let tally = viewer.moments().tally().map(|tally| {
        let rows = tally.rows.iter().map(|(what, points)| format!("{what:<17}{points:>6}"));
        (tally.title.to_string(), rows.collect())
    });
    tally.or_else(|| Some((viewer.moments().death()?.0.cause.to_string(), Vec::new())))
}

fn question_lines(question: &Question, area: Rect) -> Vec<Line<'static>> {
    let mut lines = vec!["START AN ATTEMPT?".fg(GOLD).bold().into()];
    lines.extend(card_lines(&question.title, area).into_iter().map(|line| line.fg(AQUA)));
    lines.extend(card_lines(&question.text, area));
    lines.extend([Line::default(), "Press y to start, or n not to".fg(GOLD).into()]);
    lines
}

fn phase_lines(viewer: &Viewer, scene: &Scene, area: Rect) -> Vec<Line<'static>> {
    let room = viewer.welcome().map_or("", |welcome| &welcome.room);
    let pause_banner = viewer.pause_banner();
    let (title, mut lines) = match (scene.phase, pause_banner.as_ref().or(scene.banner.as_ref())) {
        (Phase::Waiting, _) if scene.players.iter().all(|player| !player.name.is_empty()) => {
            let away = scene.players.iter().filter(|player| !player.present);
            let away = away.map(|player| format!("{} is not here yet", player.name));
            ("WAITING FOR THE START".into(), away.collect())
        }
        (Phase::Waiting, _) => {
            let taken = scene.players.iter().filter(|player| !player.name.is_empty()).count();
            let seats = format!("{taken} of {} seats are taken", scene.players.len());
            ("WAITING FOR PLAYERS".into(), vec![seats, format!("Others join with --room {room}")])
        }
        (Phase::Countdown, _) => (format!("GET READY: {}", scene.countdown), guide_lines(viewer)),
        _ if Hold::of(scene) == Some(Hold::Start) => {
            if viewer.seat().is_none() || viewer.controls().is_some_and(|it| it.typing) {
                return Vec::new();
            }
            ("PRESS A KEY TO START".into(), guide_lines(viewer))
        }
        (_, Some(banner)) => {
            (banner.title.to_string(), banner.lines.iter().map(ToString::to_string).collect())
        }
        (Phase::Playing | Phase::Paused, None) => match moment(viewer) {
            Some(words) => words,
            None => return Vec::new(),
        },
        (_, None) if is_program(scene) => {
            let winner = scene.hud.shared.number("winner").and_then(|it| usize::try_from(it).ok());
            let title = match (scene.phase, winner.and_then(|seat| scene.players.get(seat))) {
                (Phase::Won, _) => "YOU WIN".into(),
                (Phase::Ended, Some(winner)) if scene.players.len() > 1 => {
                    format!("{} WINS", winner.name)
                }
                _ => "GAME OVER".into(),
            };
            (title, program::score_rows(scene))
        }
        (Phase::Won, None) => ("YOU WIN".into(), Vec::new()),
        (Phase::Lost | Phase::Ended, None) => ("GAME OVER".into(), Vec::new()),
    };
    if scene.phase.is_over() {
        let cause = viewer.moments().last_death().filter(|_| scene.phase == Phase::Lost);
        lines.extend(cause.map(|death| death.cause.to_string()));
        lines.extend(viewer.attempts_left());
        lines.extend(presence_lines(viewer).into_iter().chain(viewer.ranking_lines()));
    }
    let title = card_lines(&title, area).into_iter().map(|line| line.fg(GOLD).bold());
    title.chain(lines.iter().flat_map(|line| card_lines(line, area))).collect()
}

/// Draws the room, the player and the scrubber on the left, and hints for `keys` on the right.
pub fn draw_footer(frame: &mut Frame<'_>, area: Rect, viewer: &Viewer, keys: &[(&str, &str)]) {
    let scrubber = viewer.scrubber();

    let keys = hints(keys);
    let columns = [Constraint::Fill(1), Constraint::Length(cells(keys.width()))];
    let [left, right] = Layout::horizontal(columns).spacing(1).areas(area);
    frame.render_widget(keys, right);

    let mut line = Line::from(" ");
    if let Some(title) = viewer.program_title() {
        // The code of a hosted room would leave no room for the rest. The help screen has it.
        line.push_span(format!("{title:.20}  ").fg(WHITE).bold());
    } else if let Some(welcome) = viewer.welcome() {
        line.extend(["Room ".fg(STEEL), format!("{}  ", welcome.room).fg(WHITE)]);
    }
    if let Some(match_frame) = viewer.frame()
        && let Some(player) = match_frame.scene.players.get(usize::from(match_frame.seat))
    {
        let verb = if viewer.following().is_some() { "Following " } else { "" };
        line.push_span(format!("{verb}{:.16}  ", player.name.as_str()).fg(AQUA));
        if scrubber.as_ref().is_some_and(|scrubber| scrubber.live) {
            let down = match_frame.scene.keys_down(match_frame.seat).map(|key| format!(" {key}"));
            line.extend(["LIVE".fg(RED).bold(), down.collect::<String>().fg(STEEL)]);
        }
    }
    if let Some(scrubber) = scrubber.filter(|scrubber| !scrubber.live) {
        line.extend(track(&scrubber, usize::from(left.width).saturating_sub(line.width())));
    }
    frame.render_widget(line, left);
}

/// Returns the speed, the time, and a bar with an `x` for each death and a `+` for each level.
fn track(scrubber: &Scrubber, width: usize) -> [Span<'static>; 2] {
    let pace = if scrubber.paused { "||".into() } else { format!("x{}", scrubber.speed) };
    let message = format!("{pace} {}/{} ", duration(scrubber.tick), duration(scrubber.ticks));
    let mut bar = vec!['-'; width.saturating_sub(message.len())];
    let last = bar.len().saturating_sub(1) as u64;
    let place = |tick: Tick| (u64::from(tick) * last / u64::from(scrubber.ticks.max(1))) as usize;
    bar.iter_mut().take(place(scrubber.tick)).for_each(|played| *played = '=');
    let marks = scrubber.marks.iter();
    let marks = marks.map(|mark| (mark.tick, if mark.kind == MarkKind::Death { 'x' } else { '+' }));
    for (tick, sign) in marks.chain([(scrubber.tick, 'O')]) {
        if let Some(slot) = bar.get_mut(place(tick)) {
            *slot = sign;
        }
    }
    [message.fg(WHITE), String::from_iter(bar).fg(GOLD)]
}
