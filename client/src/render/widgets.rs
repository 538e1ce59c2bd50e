//! Draws the HUD's widgets.

use labcade_client_core::{Frame, clock, program::number_text};
use labcade_shared::{
    Name, Seat,
    scene::{Align, Value, Whose, Widget, WidgetStyle},
};
use macroquad::prelude::{Rect, vec2};

use super::{Sheet, rect};
use crate::gfx::{Art, CAP_HEIGHT, Painter, cap_width, colour, inset, width_of};

/// Draws any widget but a log, a prompt or an inset. A meter carries the cap of its key.
pub fn draw(
    painter: &Painter,
    widget: &Widget,
    frame: &Frame,
    sheet: Sheet,
    caps: &[(Seat, Name, String)],
) {
    let seat = match widget.whose {
        Whose::Viewed => frame.seat,
        Whose::Seat(seat) => seat,
    };
    let value = match frame.scene.hud.for_seat(seat, &widget.value) {
        _ if widget.value.is_empty() => &Value::Flag(true),
        None | Some(Value::Null | Value::Flag(false)) => return,
        Some(Value::List(names)) if names.is_empty() => return,
        Some(value) => value,
    };
    let icon = Some(&widget.icon).filter(|name| !name.is_empty()).and_then(|name| sheet.get(name));
    let mut place = rect(widget.place);
    if !caps.is_empty()
        && let Some(key) = frame.scene.stage.meter_key(widget)
        && let Some((.., cap)) = caps.iter().find(|(whose, it, _)| *whose == seat && it == key)
    {
        place.w -= cap_width(cap) + 1.0;
        painter.key_cap(cap, vec2(place.right() + 1.0, place.center().y - CAP_HEIGHT / 2.0));
    }
    let widget_painter = WidgetPainter { painter, widget, place, icon, time: frame.time };
    let number = value.number().unwrap_or(0);
    match (&widget.style, value, icon) {
        (WidgetStyle::Panel { opacity }, ..) => {
            painter.fill(
                widget_painter.place,
                colour::rgb(widget.colour).with_alpha(f32::from(*opacity) / 255.0),
            );
        }
        (WidgetStyle::Bar { max }, ..) => widget_painter.bar(number as f32 / (*max).max(1) as f32),
        (WidgetStyle::Pips, _, Some(icon)) if widget_painter.has_room(icon, number) => {
            widget_painter.icons(&vec![icon; number.max(0) as usize]);
        }
        (WidgetStyle::Icons, Value::List(names), _) => {
            let arts = names.iter().map(|name| sheet.find(&widget.icon, name, ""));
            match arts.collect::<Option<Vec<_>>>() {
                Some(arts) => widget_painter.icons(&arts),
                None => widget_painter.text(&format_value(&widget.style, value)),
            }
        }
        (WidgetStyle::PlayerName, ..) => {
            let player = frame.scene.players.get(usize::from(seat));
            widget_painter.text(player.map_or("", |player| &player.name));
        }
        (WidgetStyle::Plain, ..) if let Some(number) = number_text(&frame.scene, value) => {
            widget_painter.text(&number);
        }
        (style, ..) => widget_painter.text(&format_value(style, value)),
    }
}

/// Formats a value in a widget's style.
fn format_value(style: &WidgetStyle, value: &Value) -> String {
    match (style, value.number(), value) {
        (WidgetStyle::Clock, Some(seconds), _) => clock(seconds),
        (WidgetStyle::Tenths, Some(tenths), _) => format!("{:.1}", tenths as f64 / 10.0),
        (WidgetStyle::Percent, Some(number), _) => format!("{number}%"),
        (_, Some(number), _) => number.to_string(),
        (_, _, Value::Text(text)) => text.to_string(),
        (_, _, Value::List(names)) => names.join(", "),
        _ => String::new(),
    }
}

/// Returns the size of a box's text, which is the box's height rounded down to a multiple of 8.
pub fn text_size(place: Rect) -> f32 {
    ((place.h / 8.0).floor() * 8.0).max(8.0)
}

struct WidgetPainter<'a> {
    painter: &'a Painter<'a>,
    widget: &'a Widget,
    place: Rect,
    icon: Option<&'a Art>,
    time: f64,
}

impl WidgetPainter<'_> {
    fn gap(&self) -> f32 {
        (text_size(self.place) / 4.0).max(3.0)
    }

    /// Returns the size to draw an icon at. It keeps its own size unless it is far taller than the
    /// box.
    fn icon_size(&self, art: &Art) -> macroquad::prelude::Vec2 {
        let fits = art.size().y <= self.place.h * 1.5;
        if fits { art.size() } else { art.size() * self.place.h / art.size().y }
    }

    fn left_for(&self, width: f32) -> f32 {
        match self.widget.align {
            Align::Left => self.place.x,
            Align::Centre => (self.place.center().x - width / 2.0).floor(),
            Align::Right => self.place.right() - width,
        }
    }

    fn put_icon(&self, art: &Art, left: f32) {
        let size = self.icon_size(art);
        let place = Rect::new(left, (self.place.center().y - size.y / 2.0).floor(), size.x, size.y);
        art.stretch(self.painter, place, art.frame_at(self.time), colour::UNTINTED);
    }

    fn has_room(&self, icon: &Art, count: i64) -> bool {
        count as f32 * self.icon_size(icon).x <= self.place.w && count < 100
    }

    fn icons(&self, arts: &[&Art]) {
        let bare: f32 = arts.iter().map(|art| self.icon_size(art).x).sum();
        let gaps = arts.len().saturating_sub(1) as f32;
        let gap = ((self.place.w - bare) / gaps.max(1.0)).floor().min(2.0);
        let mut left = self.left_for(bare + gap * gaps);
        for art in arts {
            self.put_icon(art, left);
            left += self.icon_size(art).x + gap;
        }
    }

    fn text(&self, value: &str) {
        let labelled = format!("{} {value}", self.widget.label);
        let text = if self.icon.is_none() || value.is_empty() { labelled.trim() } else { value };
        let lead = self.icon.map_or(0.0, |art| self.icon_size(art).x + self.gap());
        let room = self.place.w - lead;
        let mut size = text_size(self.place);
        while size > 8.0 && width_of(text, size) > room {
            size -= 8.0;
        }
        let width = width_of(text, size).min(room);
        let left = self.left_for(lead + width);
        if let Some(art) = self.icon {
            self.put_icon(art, left);
        }
        let place = Rect { x: left + lead, w: width, ..self.place };
        self.painter.label(text, place, Align::Left, size, colour::rgb(self.widget.colour));
    }

    /// Draws a bar, which drains towards the side that it is aligned to.
    fn bar(&self, share: f32) {
        let colour = colour::rgb(self.widget.colour);
        let label = &self.widget.label;
        let label_fits = self.place.h >= 8.0 && width_of(label, 8.0) < self.place.w / 2.0;
        let lead = match self.icon {
            Some(art) => {
                self.put_icon(art, self.place.x);
                self.icon_size(art).x + self.gap()
            }
            None if label_fits && !label.is_empty() => {
                self.painter.label(label, self.place, Align::Left, 8.0, colour);
                width_of(label, 8.0) + self.gap()
            }
            None => 0.0,
        };
        let frame = Rect { x: self.place.x + lead, w: self.place.w - lead, ..self.place };
        let track = inset(frame, 1.0, 1.0);
        let mut filled = Rect { w: (track.w * share.clamp(0.0, 1.0)).ceil(), ..track };
        if self.widget.align == Align::Right {
            filled = filled.offset(vec2(track.w - filled.w, 0.0));
        }
        self.painter.fill(frame, colour::INK);
        self.painter.fill(track, colour::SLATE);
        self.painter.fill(filled, colour::shaded(colour, 0.75));
        self.painter.fill(Rect { h: (filled.h * 0.6).ceil(), ..filled }, colour);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_writes_its_value() {
        assert_eq!(format_value(&WidgetStyle::Clock, &65.into()), "1:05");
        assert_eq!(format_value(&WidgetStyle::Tenths, &123.into()), "12.3");
        assert_eq!(format_value(&WidgetStyle::Percent, &40.into()), "40%");
        assert_eq!(
            format_value(&WidgetStyle::Plain, &Value::List(vec!["a".into(), "b".into()])),
            "a, b"
        );
        assert_eq!(format_value(&WidgetStyle::Plain, &true.into()), "");
    }
}
