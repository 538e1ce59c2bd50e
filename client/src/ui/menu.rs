//! A list of rows that works by keyboard and by mouse alike.

use labcade_shared::scene::Align;
use macroquad::prelude::{Rect, vec2};

use super::Buttons;
use crate::{
    app::Context,
    gfx::{Painter, colour, columns, inset, width_of},
    input::Input,
};

pub const ROW_HEIGHT: f32 = 22.0;

/// One line of a menu.
pub struct Row<A> {
    pub label: String,
    pub value: String,
    pub action: A,
    /// Whether Left and Right step through the row's values.
    pub cycles: bool,
}

impl<A> Row<A> {
    pub fn new(label: impl Into<String>, value: impl Into<String>, action: A) -> Self {
        Self { label: label.into(), value: value.into(), action, cycles: false }
    }

    pub fn cycling(self) -> Self {
        Self { cycles: true, ..self }
    }
}

/// The state of a menu: which row has the focus, and where the rows were drawn. The owner builds
/// the rows again for each call.
#[derive(Default)]
pub struct Menu {
    pub focus: usize,
    first: usize,
    /// The clickable areas, each with its row and the step that a click on it makes.
    parts: Buttons<(usize, i32)>,
}

impl Menu {
    /// Moves the focus, or returns the chosen row's action and the direction to step it in.
    pub fn handle<A: Clone>(
        &mut self,
        input: &Input,
        rows: &[Row<A>],
        cx: &Context,
    ) -> Option<(A, i32)> {
        let last = rows.len().checked_sub(1)?;
        let before = self.focus.min(last);
        let cycles = rows[before].cycles;
        let (focus, step) = match (input, input.pressed().unwrap_or_default()) {
            (Input::Pointer(at), _) => (self.parts.at(*at)?.0, 0),
            (Input::Wheel(turn), _) => (before.saturating_add_signed(-*turn as isize), 0),
            (_, "MouseLeft") => self.parts.at(cx.pointer)?,
            (_, "Up") => (before.checked_sub(1).unwrap_or(last), 0),
            (_, "Down") => ((before + 1) % rows.len(), 0),
            (_, "Left") if cycles => (before, -1),
            (_, "Right") if cycles => (before, 1),
            (_, "Enter") if input.just_pressed().is_some() => (before, 1),
            _ => return None,
        };
        self.focus = focus.min(last);
        if step != 0 {
            cx.play_ui_sound("menu.select");
        } else if self.focus != before {
            cx.play_ui_sound("menu.move");
        }
        (step != 0).then(|| (rows[self.focus].action.clone(), step))
    }

    /// Draws as many rows as fit, including the focused one. Returns the box of the focused row's
    /// value.
    pub fn draw<A>(
        &mut self,
        painter: &Painter,
        place: Rect,
        rows: &[Row<A>],
        cx: &Context,
    ) -> Rect {
        let room = columns(place.h, ROW_HEIGHT).max(1);
        self.focus = self.focus.min(rows.len().saturating_sub(1));
        self.first = self.first.clamp((self.focus + 1).saturating_sub(room), self.focus);
        self.first = self.first.min(rows.len().saturating_sub(room));
        self.parts.clear();
        let mut place = place;
        if rows.len() > room {
            place.w -= 8.0;
            let track = Rect::new(place.right() + 4.0, place.y, 4.0, room as f32 * ROW_HEIGHT);
            let each = track.h / rows.len() as f32;
            let thumb = Rect {
                y: track.y + self.first as f32 * each,
                h: (room as f32 * each).max(4.0),
                ..track
            };
            painter.fill(track, colour::INK);
            painter.fill(thumb, colour::STEEL);
        }
        let mut focused = Rect::default();
        for (index, row) in rows.iter().enumerate().skip(self.first).take(room) {
            let top = place.y + (index - self.first) as f32 * ROW_HEIGHT;
            let line = Rect { y: top, h: ROW_HEIGHT, ..place };
            let value = self.draw_row(painter, line, index, row, cx);
            if index == self.focus {
                focused = value;
            }
        }
        focused
    }

    fn draw_row<A>(
        &mut self,
        painter: &Painter,
        line: Rect,
        index: usize,
        row: &Row<A>,
        cx: &Context,
    ) -> Rect {
        let has_focus = index == self.focus;
        self.parts.area(painter, cx, line, (index, 1));
        if has_focus {
            painter.fill_rounded(inset(line, 0.0, 1.0), colour::SLATE);
            painter.fill(Rect { w: 3.0, ..inset(line, 0.0, 3.0) }, colour::GOLD);
        }
        let (foreground, accent) =
            if has_focus { (colour::WHITE, colour::GOLD) } else { (colour::SILVER, colour::SKY) };
        let inner = inset(line, 10.0, 0.0).offset(vec2(0.0, 1.0));
        let wide = (inner.w * 0.6).floor();
        let width = if row.cycles { wide } else { width_of(&row.value, 8.0).min(wide) };
        let value = Rect { x: inner.right() - width, w: width, ..inner };
        painter.label(
            &row.label,
            Rect { w: inner.w - width - 8.0, ..inner },
            Align::Left,
            8.0,
            foreground,
        );
        if row.cycles {
            let arrows = if has_focus { colour::GOLD } else { colour::IRON };
            painter.label("◀", value, Align::Left, 8.0, arrows);
            painter.label("▶", value, Align::Right, 8.0, arrows);
            painter.label(&row.value, inset(value, 12.0, 0.0), Align::Centre, 8.0, accent);
            self.parts.area(painter, cx, Rect { x: value.x - 16.0, w: 48.0, ..line }, (index, -1));
        } else {
            painter.label(&row.value, value, Align::Right, 8.0, accent);
        }
        Rect { x: line.right() - wide - 14.0, w: wide + 14.0, ..line }
    }
}
