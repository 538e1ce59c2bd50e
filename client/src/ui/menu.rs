//! A list of rows that works by keyboard, mouse and touch alike.

use labcade_shared::scene::Align;
use macroquad::prelude::{Rect, vec2};

use super::{Buttons, Drag, Gesture, row_height};
use crate::{
    app::Context,
    gfx::{Painter, colour, columns, inset, width_of},
    input::Input,
};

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
    /// Whether the focused row has gone. No other is then chosen until the user moves the focus.
    is_focus_lost: bool,
    /// How many rows are scrolled out of sight above.
    scroll: f32,
    /// How many rows fit, and each one's height in device pixels, as last drawn.
    page: (usize, f32),
    drag: Drag,
    /// The clickable areas, each with its row and the step that a click on it makes.
    parts: Buttons<(usize, i32)>,
}

impl Menu {
    /// Puts the focus on the first row, as after a new search.
    pub fn focus_first(&mut self) {
        (self.focus, self.is_focus_lost) = (0, false);
    }

    /// Keeps the focus on the same row when a list changes under it.
    pub fn keep_focus<A: PartialEq>(&mut self, before: &[Row<A>], after: &[Row<A>]) {
        let Some(focused) = before.get(self.focus) else { return };
        let is_same = |row: &Row<A>| row.action == focused.action;
        if !after.get(self.focus).is_some_and(is_same) {
            let moved = after.iter().position(is_same);
            self.is_focus_lost |= moved.is_none() && !after.is_empty();
            self.focus = moved.unwrap_or(self.focus);
        }
    }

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
        let gesture = self.drag.handle(input, cx);
        if let Some(Gesture::Scroll(pixels)) = gesture {
            let (room, row_pixels) = self.page;
            let most = rows.len().saturating_sub(room) as f32;
            self.scroll = (self.scroll - pixels / row_pixels.max(1.0)).clamp(0.0, most);
            let first = self.scroll.round() as usize;
            self.focus = before.clamp(first, first + room.max(1) - 1);
            return None;
        }
        let (focus, step) = match (input, input.pressed().unwrap_or_default()) {
            _ if gesture.is_some() => self.parts.at(cx.pointer)?,
            (Input::Pointer(at), _) if !self.drag.is_held() => (self.parts.at(*at)?.0, 0),
            (Input::Wheel(turn), _) => (before.saturating_add_signed(-*turn as isize), 0),
            (_, "Up") => (before.checked_sub(1).unwrap_or(last), 0),
            (_, "Down") => ((before + 1) % rows.len(), 0),
            (_, "Left") if cycles => (before, -1),
            (_, "Right") if cycles => (before, 1),
            (_, "Enter") if input.just_pressed().is_some() && !self.is_focus_lost => (before, 1),
            _ => return None,
        };
        (self.focus, self.is_focus_lost) = (focus.min(last), false);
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
        let height = row_height(cx);
        let room = columns(place.h, height).max(1);
        self.page = (room, height * painter.scale());
        self.focus = self.focus.min(rows.len().saturating_sub(1));
        let scrolled = self.scroll.round() as usize;
        let first = scrolled.clamp((self.focus + 1).saturating_sub(room), self.focus);
        let first = first.min(rows.len().saturating_sub(room));
        if first != scrolled {
            self.scroll = first as f32;
        }
        self.parts.clear();
        let mut place = place;
        if rows.len() > room {
            place.w -= 8.0;
            let track = Rect::new(place.right() + 4.0, place.y, 4.0, room as f32 * height);
            let each = track.h / rows.len() as f32;
            let thumb = Rect {
                y: track.y + first as f32 * each,
                h: (room as f32 * each).max(4.0),
                ..track
            };
            painter.fill(track, colour::INK);
            painter.fill(thumb, colour::STEEL);
        }
        let mut focused = Rect::default();
        for (index, row) in rows.iter().enumerate().skip(first).take(room) {
            let top = place.y + (index - first) as f32 * height;
            let line = Rect { y: top, h: height, ..place };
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
        let has_focus = index == self.focus && !self.is_focus_lost;
        let label = format!("{} {}", row.label, row.value);
        cx.description.borrow_mut().add_button(painter, line, label.trim());
        self.parts.area(painter, cx, line, (index, 1));
        if has_focus {
            painter.fill_rounded(inset(line, 0.0, 1.0), colour::SLATE);
            painter.fill(Rect { w: 3.0, ..inset(line, 0.0, 3.0) }, colour::GOLD);
        }
        let (foreground, accent) =
            if has_focus { (colour::WHITE, colour::GOLD) } else { (colour::SILVER, colour::SKY) };
        let inner =
            inset(line, if line.w < 240.0 { 6.0 } else { 10.0 }, 0.0).offset(vec2(0.0, 1.0));
        let wide = (inner.w * 0.6).floor();
        let width = if row.cycles { wide } else { width_of(&row.value, 8.0).min(wide) };
        let value = Rect { x: inner.right() - width, w: width, ..inner };
        painter.label(
            &row.label,
            Rect { w: inner.w - if width > 0.0 { width + 8.0 } else { 0.0 }, ..inner },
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_focus_follows_its_row_and_is_lost_with_it() {
        let rows = |rooms: &str| rooms.chars().map(|it| Row::new("", "", it)).collect::<Vec<_>>();
        let mut menu = Menu { focus: 1, ..Menu::default() };
        menu.keep_focus(&rows("bc"), &rows("abc"));
        assert_eq!((menu.focus, menu.is_focus_lost), (2, false));
        menu.keep_focus(&rows("abc"), &rows("abd"));
        assert!(menu.is_focus_lost);
    }
}
