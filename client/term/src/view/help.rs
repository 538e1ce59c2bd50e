//! The rules, keys and legend.

use labcade_shared::message::Controls;
use ratatui::{
    Frame,
    layout::{Margin, Rect},
    style::{Style, Stylize},
    text::{Line, Span, Text},
};

use super::Sprites;
use crate::{
    ink::{AQUA, GOLD, STEEL, WHITE, rgb},
    keys::SPECTATOR_HELP,
    screen::MatchScreen,
    widgets::{hints, wrap},
};

impl MatchScreen {
    pub(super) fn draw_help(
        &mut self,
        frame: &mut Frame<'_>,
        area: Rect,
        foot: Rect,
        sprites: &Sprites,
    ) {
        let area = area.inner(Margin::new(1, 0));
        let controls = self.viewer.controls().cloned().unwrap_or_default();
        let game = self.viewer.frame().map_or("", |picture| &picture.scene.game);
        let rules = controls.help.iter().flat_map(|paragraph| wrap(paragraph, area.width, WHITE));
        let sections = [
            ("KEYS", in_columns(self.keys(game, &controls), area.width)),
            ("LEGEND", in_columns(legend(game, &controls, sprites), area.width)),
            ("RULES", rules.collect()),
            ("NETWORK", self.network().into_iter().collect()),
        ];
        let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let lines = sections.flat_map(|(title, lines)| {
            [title.fg(AQUA).bold().into()].into_iter().chain(lines).chain([Line::default()])
        });
        let lines: Vec<_> = lines.collect();

        let Some(help) = &mut self.help else { return };
        let overflow = lines.len().saturating_sub(usize::from(area.height) + 1);
        help.scroll = help.scroll.min(overflow);
        frame.render_widget(Text::from_iter(lines.into_iter().skip(help.scroll)), area);
        let keys = [("Down", "more"), ("q", "quit the match"), ("Any other key", "back")];
        let keys = hints(&keys[usize::from(help.scroll == overflow)..]);
        frame.render_widget(keys.right_aligned(), foot);
    }

    fn keys(&self, game: &str, controls: &Controls) -> Vec<Line<'static>> {
        let row = |keys: &str, does: &str| {
            Line::from(vec![format!("{keys:<12}").fg(GOLD), does.to_owned().into()])
        };
        if self.viewer.seat().is_none() {
            return SPECTATOR_HELP.iter().map(|(keys, does)| row(keys, does)).collect();
        }
        if controls.typing {
            let keys = [("Enter", "send the line"), ("Tab", "complete"), ("Up, Down", "history")];
            return keys.iter().map(|(keys, does)| row(keys, does)).collect();
        }
        let layouts = if self.viewer.shares_keyboard() {
            controls.shared_keyboard.clone()
        } else {
            vec![self.client.bindings(game, controls)]
        };
        let rows = layouts.iter().flatten().map(|(key, buttons)| {
            let typed = buttons.iter().filter(|it| !it.starts_with("Mouse") && *it != "Touch");
            row(&typed.cloned().collect::<Vec<_>>().join(", "), key)
        });
        rows.collect()
    }

    fn network(&self) -> Option<Line<'static>> {
        let stats = self.viewer.net_stats();
        let [trip, jitter, buffer] =
            [stats.round_trip?, stats.jitter, stats.buffer].map(|it| it * 1e3);
        let words = format!(
            "Round trip {trip:.0} ms, jitter {jitter:.0} ms, buffer {buffer:.0} ms, {} bytes a second",
            stats.bytes_per_second
        );
        Some(words.fg(STEEL).into())
    }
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
