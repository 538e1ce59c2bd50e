//! Draws the help page: keys, rules and legend.

use labcade_client_core::{Bindings, Viewer, key_guide};
use labcade_shared::scene::Align;
use macroquad::prelude::{Rect, vec2};

use crate::{
    app::Context,
    gfx::{Painter, colour, columns, wrap},
    input::Input,
    render::ticks,
    ui::{self, Drag, Gesture, LINE_HEIGHT},
};

const SIZE: [f32; 2] = [432.0, 392.0];
const ICON: f32 = 32.0;
/// A page that is narrower than this has one column.
const TWO_COLUMNS: f32 = 360.0;

const TOUCH_WATCHING: &str = "Drag along the bar to go to any moment. - and + change the speed, \
    and the arrows go to other matches. Tap a player to use their camera.";
const TOUCH_TYPING: &str = "Tap or drag things in the picture, or type in the field under it.";
const TOUCH_PLAYING: &str = "Use the buttons under the picture. A thumb can slide from one to the \
    next, and hold one while the other thumb taps.";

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

#[derive(Default)]
pub struct Help {
    /// How far down the page is scrolled, in device pixels.
    scroll: f32,
    /// The height of a line in device pixels, as last drawn.
    line_height: f32,
    drag: Drag,
}

impl Help {
    /// Scrolls the page, or returns true if the input closes it.
    pub fn is_closed_by(&mut self, input: &Input, cx: &Context) -> bool {
        let step = 3.0 * self.line_height;
        self.scroll += match (self.drag.handle(input, cx), input, input.pressed()) {
            (Some(Gesture::Tap), ..) => return !cx.is_touch,
            (Some(Gesture::Scroll(pixels)), ..) => -pixels,
            (_, Input::Wheel(turn), _) => -turn * step,
            (.., Some("Up" | "PageUp")) => -step,
            (.., Some("Down" | "PageDown")) => step,
            _ => 0.0,
        };
        matches!(input.just_pressed(), Some("?" | "F1" | "Enter" | "Space"))
    }

    /// Draws the dialog, and returns the area of its contents.
    pub fn draw(&mut self, painter: &Painter, viewer: &Viewer, cx: &Context) -> Rect {
        let keys = cx.key_hint("↑ ↓: scroll   Esc: back");
        let place = ui::dialog(painter, cx, "HELP", SIZE.into(), keys);
        let scroll = (self.scroll / painter.scale()).max(0.0);
        let (left, width, y) = (place.x, place.w - 8.0, place.y - scroll.floor());
        let mut page = Page { painter: painter.clipped(place), left, width, y, cx };
        page.write(viewer);
        let length = page.y - y;
        if length > place.h {
            let track = Rect { x: place.right() - 4.0, w: 4.0, ..place };
            let share = place.h / length;
            painter.fill(track, colour::INK);
            let thumb = Rect { y: place.y + scroll * share, h: place.h * share, ..track };
            painter.clipped(track).fill(thumb, colour::STEEL);
        }
        self.scroll = scroll.min((length - place.h).max(0.0)) * painter.scale();
        self.line_height = LINE_HEIGHT * painter.scale();
        place
    }
}

/// Lays out the help page from top to bottom.
struct Page<'a> {
    painter: Painter<'a>,
    left: f32,
    width: f32,
    y: f32,
    cx: &'a Context,
}

impl Page<'_> {
    fn write(&mut self, viewer: &Viewer) {
        let scene = viewer.frame().map(|frame| &frame.scene);
        if let Some(goal) = scene.and_then(|scene| scene.stage.goal()) {
            self.section("GOAL", goal);
        }
        let is_typed = viewer.controls().is_some_and(|controls| controls.typing);
        match (viewer.seat(), self.cx.is_touch) {
            (None, true) => self.section("WATCHING", TOUCH_WATCHING),
            (None, false) => self.keys("WATCHING", &SPECTATOR_KEYS),
            (_, true) => {
                self.section("CONTROLS", if is_typed { TOUCH_TYPING } else { TOUCH_PLAYING })
            }
            _ if is_typed => self.keys("TYPING", &TYPING_KEYS),
            _ => self.game_keys(viewer),
        }
        if let Some((controls, scene)) = viewer.controls().zip(scene) {
            if !controls.help.is_empty() {
                self.heading(viewer.program_title().unwrap_or("RULES"));
            }
            controls.help.iter().for_each(|paragraph| self.paragraph(paragraph));
            self.legend(&scene.game, &controls.legend, ticks(self.cx.now));
        }
        if !self.cx.is_touch {
            self.keys("ALWAYS", &CLIENT_KEYS);
        }
    }

    fn game_keys(&mut self, viewer: &Viewer) {
        let layouts = viewer.layouts();
        for (player, (layout, hints)) in (1..).zip(layouts.iter().zip(key_guide(viewer))) {
            let title = if layouts.len() > 1 { format!("PLAYER {player}") } else { "KEYS".into() };
            let pairs =
                hints.iter().map(|hint| match hint.pad_button.filter(|_| self.cx.uses_pad) {
                    Some(button) => (ui::key_cap(button.name()), hint.action.as_str()),
                    None => (buttons(layout, &hint.key), hint.action.as_str()),
                });
            self.keys(&title, &pairs.collect::<Vec<_>>());
        }
    }

    fn section(&mut self, title: &str, text: &str) {
        self.heading(title);
        self.paragraph(text);
    }

    fn describe(&self, line: String) {
        self.cx.description.borrow_mut().lines.push(line);
    }

    fn heading(&mut self, title: &str) {
        self.painter.text(title, vec2(self.left, self.y), 8.0, colour::SKY);
        self.painter.fill(Rect::new(self.left, self.y + 10.0, self.width, 1.0), colour::SLATE);
        self.y += 16.0;
    }

    /// Returns the box of each of `count` items, in one or two columns, and moves down past them.
    fn cells(&mut self, count: usize, height: f32) -> impl Iterator<Item = Rect> + use<> {
        let across = if self.width < TWO_COLUMNS { 1 } else { 2 };
        let first = Rect::new(self.left, self.y, self.width / across as f32, height);
        self.y += count.div_ceil(across) as f32 * height + 8.0;
        (0..count).map(move |at| {
            first.offset(vec2((at % across) as f32, (at / across) as f32) * first.size())
        })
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
            self.describe(format!("{}: {meaning}", caps.as_ref()));
            let rest = Rect { x: cell.x + indent, w: cell.w - indent, ..cell };
            self.painter.label(meaning, rest, Align::Left, 8.0, colour::WHITE);
        }
    }

    fn paragraph(&mut self, text: &str) {
        self.describe(text.into());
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
