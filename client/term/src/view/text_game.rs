//! Draws a text game: what is here, the log, what is held, and the command line.

use labcade_client_core::{Frame as MatchFrame, LineEditor, LogLine};
use labcade_shared::{
    program::is_program,
    scene::{Rect as WorldRect, Widget, WidgetStyle},
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    style::{Style, Stylize},
    text::{Line, Text},
};

use super::{Sprites, hud};
use crate::{
    colour::{AQUA, GOLD, NIGHT, WHITE},
    widgets::{cells, prompt, wrap},
};

/// The most rows for a list of things.
const MAX_LIST_ROWS: usize = 3;

pub struct TextGame<'a> {
    pub match_frame: &'a MatchFrame,
    pub log: &'a Widget,
    /// The line being typed, or `None` if the user cannot type.
    pub command: Option<&'a LineEditor>,
}

impl TextGame<'_> {
    pub fn draw(&self, frame: &mut Frame<'_>, area: Rect, sprites: &Sprites, scroll: &mut usize) {
        let scene = &self.match_frame.scene;
        let width = area.width.saturating_sub(2);
        let widgets = scene.stage.widgets.iter();
        let above = widgets.clone().filter(|widget| widget.place.y < self.log.place.y);
        let inventories = widgets.filter_map(|widget| match widget.style {
            WidgetStyle::Inset { world } if widget.place.y > self.log.place.y => Some(world),
            _ => None,
        });
        let mut header = hud::lines(self.match_frame, above, sprites, width, 1);
        if !is_program(scene) {
            header.extend(self.entity_names("Here", scene.view(self.match_frame.seat), width));
        }
        let held: Vec<_> =
            inventories.flat_map(|inventory| self.entity_names("Held", inventory, width)).collect();

        let [top, middle, inventory, bottom] = Layout::vertical([
            Constraint::Length(cells(header.len())),
            Constraint::Fill(1),
            Constraint::Length(cells(held.len())),
            Constraint::Length(self.command.is_some().into()),
        ])
        .areas(area);
        let inset = |area: Rect| area.inner(Margin::new(1, 0));
        for (lines, place) in [(header, top), (held, inventory)] {
            frame.render_widget(Text::default().bg(NIGHT), place);
            frame.render_widget(Text::from(lines), inset(place));
        }
        self.draw_log(frame, inset(middle), scroll);
        if let Some(command) = self.command {
            prompt(frame, inset(bottom), "> ", command);
        }
    }

    /// Draws only the log and the command line.
    pub fn draw_console(&self, frame: &mut Frame<'_>, area: Rect, scroll: &mut usize) {
        let rows = [Constraint::Fill(1), Constraint::Length(self.command.is_some().into())];
        let [log, line] = Layout::vertical(rows).horizontal_margin(1).areas(area);
        self.draw_log(frame, log, scroll);
        if let Some(command) = self.command {
            prompt(frame, line, "> ", command);
        }
    }

    /// Returns the names of what is in one part of the world.
    fn entity_names(&self, label: &str, place: WorldRect, width: u16) -> Vec<Line<'static>> {
        let inside = self.match_frame.scene.entities.iter().filter(|entity| {
            let WorldRect { x, y, w, h } = entity.rect();
            place.contains(x.saturating_add(w / 2), y.saturating_add(h / 2))
        });
        let names = inside.map(|it| if it.name.is_empty() { &it.text } else { &it.name });
        let names: Vec<_> = names.filter(|it| !it.is_empty()).map(|it| format!("[{it}]")).collect();
        let list = if names.is_empty() { "nothing".into() } else { names.join(" ") };
        wrap(&format!("{label}: {list}"), width, AQUA).into_iter().take(MAX_LIST_ROWS).collect()
    }

    fn draw_log(&self, frame: &mut Frame<'_>, area: Rect, scroll: &mut usize) {
        let lines = self.match_frame.scene.log.lines().flat_map(|line| {
            let line = LogLine::of(line);
            let style = match line {
                LogLine::Title(_) | LogLine::Heading(_) => Style::from(AQUA).bold(),
                LogLine::Command(_) => GOLD.into(),
                LogLine::Text(_) => WHITE.into(),
            };
            let gap = matches!(line, LogLine::Command(_)).then(Line::default);
            gap.into_iter().chain(wrap(line.text(), area.width, style))
        });
        let lines: Vec<_> = lines.collect();
        let overflow = lines.len().saturating_sub(area.height.into());
        *scroll = overflow.min(*scroll);
        frame.render_widget(Text::from_iter(lines.into_iter().skip(overflow - *scroll)), area);
    }
}
