//! Draws the help page: keys, rules and legend.

use labcade_client_core::{Bindings, Viewer};
use labcade_shared::scene::Align;
use macroquad::prelude::{Rect, vec2};

use crate::{
    app::Context,
    gfx::{Painter, colour, columns, wrap},
    render::ticks,
    ui::{self, LINE_HEIGHT},
};

const SIZE: [f32; 2] = [432.0, 392.0];
const ICON: f32 = 32.0;

const SPECTATOR_KEYS: [(&str, &str); 12] = [
    ("Space", "pause"),
    ("L", "back to live"),
    ("← →", "skip 5 seconds"),
    (", .", "one tick"),
    ("↑ ↓", "speed"),
    ("[ ]", "deaths, levels"),
    ("P N", "other matches"),
    ("F", "follow a player"),
    ("C 1-8", "camera"),
    ("I", "inspector"),
    ("K", "copy a link"),
    ("V", "3-D view"),
];
const TYPING_KEYS: [(&str, &str); 4] = [
    ("Enter", "send the line"),
    ("Tab", "complete"),
    ("↑ ↓", "earlier lines"),
    ("PgUp", "scroll back"),
];
const CLIENT_KEYS: [(&str, &str); 4] =
    [("Esc", "menu"), ("F2", "sound"), ("F1", "this page"), ("F4", "network")];

/// Returns the buttons that are bound to a key.
pub fn buttons(bindings: &Bindings, key: &str) -> String {
    let bound = bindings.get(key).into_iter().flatten().filter(|button| *button != "Touch");
    bound.map(|button| ui::key_cap(button)).collect::<Vec<_>>().join(" ")
}

/// Draws the page, `scroll` pixels down, and keeps `scroll` in range.
pub fn draw(painter: &Painter, viewer: &Viewer, scroll: &mut f32, cx: &Context) {
    let place = ui::dialog(painter, "HELP", SIZE.into(), "↑ ↓: scroll   Esc: back");
    *scroll = scroll.max(0.0);
    let mut page = Page {
        painter: painter.clipped(place),
        left: place.x,
        width: place.w - 8.0,
        y: place.y - *scroll,
    };
    match viewer.welcome().filter(|_| viewer.seat().is_some()) {
        None => page.keys("WATCHING", &SPECTATOR_KEYS),
        Some(welcome) if welcome.controls.typing => page.keys("TYPING", &TYPING_KEYS),
        Some(welcome) => {
            let own = [cx.client.bindings(&welcome.game, &welcome.controls)];
            let sets =
                if viewer.shares_keyboard() { &welcome.controls.shared_keyboard[..] } else { &own };
            for (player, bindings) in (1..).zip(sets) {
                let title = if sets.len() > 1 { format!("PLAYER {player}") } else { "KEYS".into() };
                let pairs = welcome.keys.iter().map(|key| (buttons(bindings, key), key.as_str()));
                page.keys(&title, &pairs.collect::<Vec<_>>());
            }
        }
    }
    if let Some((controls, frame)) = viewer.controls().zip(viewer.frame()) {
        if !controls.help.is_empty() {
            page.heading("RULES");
        }
        controls.help.iter().for_each(|paragraph| page.paragraph(paragraph));
        page.legend(&frame.scene.game, &controls.legend, ticks(cx.now));
    }
    page.keys("ALWAYS", &CLIENT_KEYS);

    let length = page.y + *scroll - place.y;
    if length > place.h {
        let track = Rect { x: place.right() - 4.0, w: 4.0, ..place };
        let share = place.h / length;
        painter.fill(track, colour::INK);
        painter.fill(
            Rect { y: place.y + *scroll * share, h: place.h * share, ..track },
            colour::STEEL,
        );
    }
    *scroll = scroll.min((length - place.h).max(0.0));
}

/// Lays out the help page from top to bottom.
struct Page<'a> {
    painter: Painter<'a>,
    left: f32,
    width: f32,
    y: f32,
}

impl Page<'_> {
    fn heading(&mut self, title: &str) {
        self.painter.text(title, vec2(self.left, self.y), 8.0, colour::SKY);
        self.painter.fill(Rect::new(self.left, self.y + 10.0, self.width, 1.0), colour::SLATE);
        self.y += 16.0;
    }

    /// Returns the box of each of `count` items, in two columns, and moves down past them.
    fn cells(&mut self, count: usize, height: f32) -> impl Iterator<Item = Rect> + use<> {
        let first = Rect::new(self.left, self.y, self.width / 2.0, height);
        self.y += count.div_ceil(2) as f32 * height + 8.0;
        (0..count)
            .map(move |at| first.offset(vec2((at % 2) as f32, (at / 2) as f32) * first.size()))
    }

    fn keys(&mut self, title: &str, pairs: &[(impl AsRef<str>, &str)]) {
        self.heading(title);
        let widest = pairs.iter().map(|(caps, _)| caps.as_ref().chars().count()).max().unwrap_or(0);
        let indent = (widest + 1).min(20) as f32 * 8.0;
        for (cell, (caps, meaning)) in self.cells(pairs.len(), LINE_HEIGHT).zip(pairs) {
            self.painter.label(
                caps.as_ref(),
                Rect { w: indent, ..cell },
                Align::Left,
                8.0,
                colour::GOLD,
            );
            let rest = Rect { x: cell.x + indent, w: cell.w - indent, ..cell };
            self.painter.label(meaning, rest, Align::Left, 8.0, colour::WHITE);
        }
    }

    fn paragraph(&mut self, text: &str) {
        for line in wrap(text, columns(self.width, 8.0)) {
            self.painter.text(line, vec2(self.left, self.y), 8.0, colour::WHITE);
            self.y += LINE_HEIGHT;
        }
        self.y += 6.0;
    }

    fn legend(&mut self, game: &str, legend: &[(labcade_shared::Name, String)], time: f64) {
        if legend.is_empty() {
            return;
        }
        self.heading("LEGEND");
        for (cell, (sprite, meaning)) in self.cells(legend.len(), 3.0 * LINE_HEIGHT).zip(legend) {
            self.painter.icon(game, sprite, Rect::new(cell.x, cell.y + 2.0, ICON, ICON), time);
            let mut message = Rect { x: cell.x + ICON + 6.0, w: cell.w - ICON - 10.0, ..cell };
            let lines = wrap(meaning, columns(message.w, 8.0)).len().min(3) as f32;
            message.y += (3.0 - lines) * LINE_HEIGHT / 2.0;
            ui::paragraph(&self.painter, meaning, message, Align::Left, colour::SILVER);
        }
    }
}
