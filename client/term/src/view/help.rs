//! Draws the help screen: keys, legend and rules.

use labcade_client_core::Viewer;
use labcade_shared::message::Controls;
use ratatui::{
    Frame,
    layout::{Margin, Rect},
    style::{Style, Stylize},
    text::{Line, Span, Text},
};

use super::Sprites;
use crate::{
    colour::{AQUA, GOLD, STEEL, WHITE, rgb},
    keys::SPECTATOR_HELP,
    widgets::{hints, wrap},
};

/// The open help screen.
pub struct Help {
    pub scroll: usize,
    /// Whether opening the help paused the match, so that closing it must resume the match.
    pub paused_the_match: bool,
}

impl Help {
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        area: Rect,
        footer: Rect,
        viewer: &Viewer,
        sprites: &Sprites,
    ) {
        let area = area.inner(Margin::new(1, 0));
        let controls = viewer.controls().cloned().unwrap_or_default();
        let game = viewer.frame().map_or("", |match_frame| &match_frame.scene.game);
        let rules = controls.help.iter().flat_map(|paragraph| wrap(paragraph, area.width, WHITE));
        let sections = [
            ("KEYS", in_columns(key_rows(viewer, &controls), area.width)),
            ("LEGEND", in_columns(legend(game, &controls, sprites), area.width)),
            (viewer.program_title().unwrap_or("RULES"), rules.collect()),
            ("ROOM", viewer.welcome().map(|it| it.room.clone().into()).into_iter().collect()),
            ("NETWORK", network(viewer).into_iter().collect()),
        ];
        let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let lines = sections.flat_map(|(title, lines)| {
            [title.to_owned().fg(AQUA).bold().into()]
                .into_iter()
                .chain(lines)
                .chain([Line::default()])
        });
        let lines: Vec<_> = lines.collect();

        let overflow = lines.len().saturating_sub(usize::from(area.height) + 1);
        self.scroll = self.scroll.min(overflow);
        frame.render_widget(Text::from_iter(lines.into_iter().skip(self.scroll)), area);
        let keys = [("Down", "more"), ("q", "quit the match"), ("Any other key", "back")];
        let keys = hints(&keys[usize::from(self.scroll == overflow)..]);
        frame.render_widget(keys.right_aligned(), footer);
    }
}

fn key_rows(viewer: &Viewer, controls: &Controls) -> Vec<Line<'static>> {
    let row = |keys: &str, action: &str| {
        Line::from(vec![format!("{keys:<12}").fg(GOLD), action.to_owned().into()])
    };
    if viewer.seat().is_none() {
        return SPECTATOR_HELP.iter().map(|(keys, action)| row(keys, action)).collect();
    }
    if controls.typing {
        let keys = [("Enter", "send the line"), ("Tab", "complete"), ("Up, Down", "history")];
        return keys.iter().map(|(keys, action)| row(keys, action)).collect();
    }
    let layouts = viewer.layouts();
    let rows = layouts.iter().flatten().map(|(key, buttons)| {
        let typed = buttons.iter().filter(|it| !it.starts_with("Mouse") && *it != "Touch");
        row(&typed.cloned().collect::<Vec<_>>().join(", "), key)
    });
    rows.collect()
}

fn network(viewer: &Viewer) -> Option<Line<'static>> {
    let stats = viewer.net_stats();
    let [trip, jitter, buffer] = [stats.round_trip?, stats.jitter, stats.buffer].map(|it| it * 1e3);
    let message = format!(
        "Round trip {trip:.0} ms, jitter {jitter:.0} ms, buffer {buffer:.0} ms, {} bytes a second",
        stats.bytes_per_second
    );
    Some(message.fg(STEEL).into())
}

fn legend(game: &str, controls: &Controls, sprites: &Sprites) -> Vec<Line<'static>> {
    let rows = controls.legend.iter().filter_map(|(name, meaning)| {
        let glyph = sprites.get(game, name)?.style.glyph.as_ref()?;
        let style = Style { bg: glyph.paper.map(rgb), ..Style::from(rgb(glyph.ink)) };
        let rest = " ".repeat(6_usize.saturating_sub(glyph.text.len()).max(1)) + meaning;
        Some(Line::from(vec![Span::styled(glyph.text.clone(), style), rest.into()]))
    });
    rows.collect()
}

/// Sets short rows side by side, as many as fit.
fn in_columns(rows: Vec<Line<'static>>, width: u16) -> Vec<Line<'static>> {
    let pitch = rows.iter().map(Line::width).max().unwrap_or(0) + 2;
    let across = ((usize::from(width) + 2) / pitch).max(1);
    let padded = |row: &Line<'static>| {
        row.spans.clone().into_iter().chain([" ".repeat(pitch - row.width()).into()])
    };
    rows.chunks(across).map(|rows| rows.iter().flat_map(padded).collect()).collect()
}
