//! The parts that menus are made of.

mod menu;

use labcade_client_core::{Edit, LineEditor};
use labcade_shared::scene::Align;
use macroquad::{
    miniquad::window,
    prelude::{Color, Rect, Vec2, vec2},
};

pub use menu::{Menu, ROW_HEIGHT, Row};

use crate::{
    app::Context,
    gfx::{Painter, centred, colour, columns, inset, width_of, wrap},
    input::Input,
    render::draw_line,
};

/// Menus are laid out for a square of this side, which is also the window's first size.
pub const SIDE: f32 = 480.0;
/// The distance from one line of small text to the next.
pub const LINE_HEIGHT: f32 = 12.0;

/// Returns a painter for the whole window, in whose units a square of [`SIDE`] fits.
pub fn painter<'a>(screen: &Painter<'a>) -> Painter<'a> {
    let exact = (screen.bounds().size().min_element() / SIDE).max(0.1);
    // The scale goes up in halves, so that a window grown to hold a stage and a bar keeps both
    // unscaled.
    screen.scaled(if exact < 1.0 { exact } else { (exact * 2.0).floor() / 2.0 })
}

/// Returns a painter whose small text can be read at a glance: the largest that `fits`, of up to
/// twice the menus' size. On a phone, where the menus shrink, its characters stay 8 points wide.
pub fn legible<'a>(menus: &Painter<'a>, fits: impl Fn(&Painter<'a>) -> bool) -> Painter<'a> {
    // A unit is a whole number of device pixels, which keeps the font sharp.
    let least = window::dpi_scale().round().max(1.0) as u16;
    let most = ((2.0 * menus.scale()) as u16).max(least);
    let with_unit = |pixels: u16| menus.scaled(f32::from(pixels) / menus.scale());
    (least..=most).rev().map(with_unit).find(fits).unwrap_or_else(|| with_unit(least))
}

/// Returns a legible painter for a dialog that holds a few sentences, and the width of its text.
pub fn dialog_painter<'a>(menus: &Painter<'a>) -> (Painter<'a>, f32) {
    let painter = legible(menus, |it| it.bounds().w >= 360.0 && it.bounds().h >= 320.0);
    let width = (painter.bounds().w - 48.0).min(384.0).floor();
    (painter, width)
}

/// Returns the height of small text that is wrapped to a width.
pub fn paragraph_height(text: &str, width: f32) -> f32 {
    wrap(text, columns(width, 8.0)).len() as f32 * LINE_HEIGHT
}

/// The clickable areas, as they were last drawn.
pub struct Buttons<A> {
    places: Vec<(Rect, A)>,
}

impl<A> Default for Buttons<A> {
    fn default() -> Self {
        Self { places: Vec::new() }
    }
}

impl<A: Clone> Buttons<A> {
    pub fn clear(&mut self) {
        self.places.clear();
    }

    /// Makes a rectangle clickable. Returns true if the pointer is over it.
    pub fn area(&mut self, painter: &Painter, cx: &Context, place: Rect, action: A) -> bool {
        let place = painter.screen_rect(place);
        self.places.push((place, action));
        place.contains(cx.pointer)
    }

    /// Draws a small button.
    pub fn button(
        &mut self,
        painter: &Painter,
        cx: &Context,
        place: Rect,
        text: &str,
        foreground: Color,
        action: A,
    ) {
        let is_hovered = self.area(painter, cx, place, action);
        painter.fill_rounded(place, if is_hovered { colour::IRON } else { colour::SLATE });
        painter.label(text, place.offset(Vec2::Y), Align::Centre, 8.0, foreground);
    }

    /// Returns the action of the area at a device pixel.
    pub fn at(&self, pixel: Vec2) -> Option<A> {
        self.places
            .iter()
            .rfind(|(place, _)| place.contains(pixel))
            .map(|(_, action)| action.clone())
    }

    /// Returns the action of the area that an input clicks.
    pub fn clicked(&self, input: &Input, cx: &Context) -> Option<A> {
        self.at(cx.pointer).filter(|_| input.pressed() == Some("MouseLeft"))
    }
}

/// Applies an input to a line of text. Returns false if the input does not edit text.
pub fn edit(line: &mut LineEditor, input: &Input) -> bool {
    match (input, input.pressed().unwrap_or_default()) {
        (Input::Text(text), _) => line.insert(text),
        (Input::SetLine(text), _) => line.set_text(text),
        (_, "Left") => line.edit(Edit::Left),
        (_, "Right") => line.edit(Edit::Right),
        (_, "Home" | "Ctrl+a") => line.edit(Edit::Home),
        (_, "End" | "Ctrl+e") => line.edit(Edit::End),
        (_, "Backspace") => line.edit(Edit::Backspace),
        (_, "Delete") => line.edit(Edit::Delete),
        (_, "Ctrl+Backspace" | "Ctrl+w") => line.edit(Edit::DeleteWord),
        (_, "Ctrl+u") => line.edit(Edit::Clear),
        _ => return false,
    }
    true
}

/// Draws a text field that has the keyboard focus.
pub fn field(painter: &Painter, cx: &Context, place: Rect, line: &LineEditor, hint: &str) {
    painter.fill_rounded(place, colour::IRON);
    painter.fill(inset(place, 2.0, 2.0), colour::INK);
    let inside = inset(place, 8.0, ((place.h - 8.0) / 2.0).floor());
    if line.text().is_empty() {
        painter.label(hint, inset(inside, 6.0, 0.0), Align::Left, 8.0, colour::IRON);
    }
    draw_line(painter, Rect { h: 8.0, ..inside }, line, colour::WHITE, cx.now);
}

/// Draws small wrapped text, as many lines as fit.
pub fn paragraph(painter: &Painter, text: &str, place: Rect, align: Align, colour: Color) {
    let lines = wrap(text, columns(place.w, 8.0));
    for (row, line) in lines.iter().take(columns(place.h, LINE_HEIGHT)).enumerate() {
        let place = Rect { y: place.y + row as f32 * LINE_HEIGHT, h: LINE_HEIGHT, ..place };
        painter.label(line, place, align, 8.0, colour);
    }
}

/// Dims the window and draws a titled box in its middle. Returns the area for contents of `size`.
pub fn dialog(painter: &Painter, title: &str, size: Vec2, footer: &str) -> Rect {
    painter.fill(painter.bounds(), colour::INK.with_alpha(0.6));
    let mut frame = centred(painter.bounds(), size + vec2(32.0, 72.0));
    frame.move_to(frame.point().floor());
    painter.panel(frame);
    let inner = inset(frame, 16.0, 0.0);
    painter.label(
        title,
        Rect { y: frame.y + 6.0, h: 32.0, ..inner },
        Align::Centre,
        16.0,
        colour::GOLD,
    );
    let foot = Rect { y: frame.bottom() - 26.0, h: 20.0, ..inner };
    painter.label(footer, foot, Align::Centre, 8.0, colour::STEEL);
    Rect { y: frame.y + 42.0, h: size.y, ..inner }
}

/// Draws the logo from its top left corner, with characters `size` high.
pub fn logo(painter: &Painter, at: Vec2, size: f32) {
    const NAME: &str = "LABCADE";
    let dot = size / 8.0;
    painter.text(NAME, at + dot, size, colour::PLUM);
    let stripes =
        [(0.0, colour::WHITE), (1.0, colour::GOLD), (4.0, colour::ORANGE), (6.0, colour::RUST)];
    for (row, colour) in stripes {
        let stripe = Rect::new(at.x, at.y + row * dot, width_of(NAME, size), size);
        painter.clipped(stripe).text(NAME, at, size, colour);
    }
}

/// Fills the window with a night sky that drifts.
pub fn sky(painter: &Painter, cx: &Context) {
    const STARS: u32 = 70;
    const BANDS: u8 = 16;
    let all = painter.bounds();
    for band in (0..BANDS).map(|band| f32::from(band) / f32::from(BANDS)) {
        let stripe = Rect { y: all.h * band, h: all.h / f32::from(BANDS), ..all };
        painter.fill(
            stripe,
            Color::from_vec(colour::INK.to_vec().lerp(colour::NAVY.to_vec(), band * band)),
        );
    }
    for star in 1..=STARS {
        // Multiples of these two numbers spread evenly, with no pattern that the eye finds.
        let (across, down) = (f64::from(star * star) * 0.754_877, f64::from(star) * 0.569_840);
        let nearness = (star % 3 + 1) as f32;
        let x = (across - cx.now * f64::from(nearness) / 400.0).rem_euclid(1.0) as f32 * all.w;
        let place = Rect::new(x.floor(), (down.fract() as f32 * all.h).floor(), 2.0, 2.0);
        painter.fill(place, colour::SKY.with_alpha(nearness * 0.15));
    }
}

/// Returns the label that is shown for a button's or a key's name.
pub fn key_cap(name: &str) -> String {
    match name {
        "Up" | "up" => "↑".into(),
        "Down" | "down" => "↓".into(),
        "Left" | "left" => "←".into(),
        "Right" | "right" => "→".into(),
        "MouseLeft" => "Click".into(),
        "MouseRight" => "Right click".into(),
        _ if name.chars().count() == 1 => name.to_uppercase(),
        _ => name.into(),
    }
}
