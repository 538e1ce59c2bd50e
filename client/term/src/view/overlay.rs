//! Draws the card over a match and the footer under it.

use labcade_client_core::{MarkKind, Scrubber, Status, Viewer, duration};
use labcade_shared::{
    Tick,
    scene::{Phase, Scene},
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Stylize,
    text::{Line, Span},
};

use crate::{
    colour::{AQUA, GOLD, INK, RED, STEEL, WHITE},
    widgets::{card, card_lines, cells, hints},
};

/// Draws a card with the connection's problem, or else the phase or the game's banner.
pub fn draw_card(frame: &mut Frame<'_>, area: Rect, viewer: &Viewer) {
    let status = viewer.status();
    let mut lines = match (status.message(), viewer.frame()) {
        (Some(message), _) => card_lines(message, area),
        (None, Some(match_frame)) => announcement(viewer, &match_frame.scene, area),
        (None, None) => Vec::new(),
    };
    if matches!(status, Status::Ended(_)) {
        lines.push("Press Enter".fg(GOLD).into());
    }
    if !lines.is_empty() {
        card(frame, area, lines);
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

fn announcement(viewer: &Viewer, scene: &Scene, area: Rect) -> Vec<Line<'static>> {
    let room = viewer.welcome().map_or("", |welcome| &welcome.room);
    let (title, lines) = match (scene.phase, &scene.banner) {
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
        (Phase::Countdown, _) => (format!("GET READY: {}", scene.countdown), Vec::new()),
        (Phase::Paused, _) => ("PAUSED".into(), Vec::new()),
        (_, Some(banner)) => {
            (banner.title.to_string(), banner.lines.iter().map(ToString::to_string).collect())
        }
        (Phase::Playing, None) => return Vec::new(),
        (Phase::Won, None) => ("YOU WIN".into(), Vec::new()),
        (Phase::Lost | Phase::Ended, None) => ("GAME OVER".into(), Vec::new()),
    };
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
    if let Some(welcome) = viewer.welcome() {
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
