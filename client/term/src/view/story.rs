//! A game that is told in words: what is here, the log, what is held, and the command line.

use labcade_client_core::{Frame as Picture, LineEditor};
use labcade_shared::scene::{Rect as WorldRect, Widget, WidgetStyle};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Margin, Rect},
    style::Stylize,
    text::{Line, Text},
};

use super::{Sprites, hud};
use crate::{
    ink::{AQUA, GOLD, NIGHT, WHITE},
    widgets::{cells, prompt, wrap},
};

/// The most rows for a list of things.
const MAX_LIST_ROWS: usize = 3;

pub struct Page<'a> {
    pub picture: &'a Picture,
    pub log: &'a Widget,
    /// None for one who cannot type.
    pub command: Option<&'a LineEditor>,
}

impl Page<'_> {
    pub fn draw(&self, frame: &mut Frame<'_>, area: Rect, sprites: &Sprites, scroll: &mut usize) {
        let scene = &self.picture.scene;
        let width = area.width.saturating_sub(2);
        let widgets = scene.stage.widgets.iter();
        let above = widgets.clone().filter(|widget| widget.place.y < self.log.place.y);
        let trays = widgets.filter_map(|widget| match widget.style {
            WidgetStyle::Inset { world } if widget.place.y > self.log.place.y => Some(world),
            _ => None,
        });
        let mut head = hud::lines(self.picture, above, sprites, width, 1);
        head.extend(self.things("Here", scene.view(self.picture.seat), width));
        let held: Vec<_> = trays.flat_map(|tray| self.things("Held", tray, width)).collect();

        let [top, middle, tray, bottom] = Layout::vertical([
            Constraint::Length(cells(head.len())),
            Constraint::Fill(1),
            Constraint::Length(cells(held.len())),
            Constraint::Length(self.command.is_some().into()),
        ])
        .areas(area);
        let inset = |area: Rect| area.inner(Margin::new(1, 0));
        for (lines, place) in [(head, top), (held, tray)] {
            frame.render_widget(Text::default().bg(NIGHT), place);
            frame.render_widget(Text::from(lines), inset(place));
        }
        self.draw_log(frame, inset(middle), scroll);
        if let Some(command) = self.command {
            prompt(frame, inset(bottom), "> ", command);
        }
    }

    /// The names of what is in one part of the world.
    fn things(&self, label: &str, place: WorldRect, width: u16) -> Vec<Line<'static>> {
        let inside = self.picture.scene.entities.iter().filter(|entity| {
            let WorldRect { x, y, w, h } = entity.rect();
            place.contains(x.saturating_add(w / 2), y.saturating_add(h / 2))
        });
        let names = inside.map(|it| if it.name.is_empty() { &it.text } else { &it.name });
        let names: Vec<_> = names.filter(|it| !it.is_empty()).map(|it| format!("[{it}]")).collect();
        let list = if names.is_empty() { "nothing".into() } else { names.join(" ") };
        wrap(&format!("{label}: {list}"), width, AQUA).into_iter().take(MAX_LIST_ROWS).collect()
    }

    fn draw_log(&self, frame: &mut Frame<'_>, area: Rect, scroll: &mut usize) {
        let lines = self.picture.scene.log.lines().flat_map(|line| {
            let typed = line.starts_with("> ");
            let gap = typed.then(Line::default);
            gap.into_iter().chain(wrap(line, area.width, if typed { GOLD } else { WHITE }))
        });
        let lines: Vec<_> = lines.collect();
        let overflow = lines.len().saturating_sub(area.height.into());
        *scroll = overflow.min(*scroll);
        frame.render_widget(Text::from_iter(lines.into_iter().skip(overflow - *scroll)), area);
    }
}
