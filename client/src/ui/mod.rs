//! The parts that menus are made of.

mod description;
mod drag;
mod menu;

use labcade_client_core::{Edit, LineEditor};
use labcade_shared::scene::Align;
use macroquad::{
    miniquad::window,
    prelude::{Color, Rect, Vec2, vec2},
};

pub use description::Description;
pub use drag::{Drag, Gesture};
pub use menu::{Menu, Row};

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

/// The height of the part of a dialog that holds its title.
const TITLE_HEIGHT: f32 = 36.0;
/// On a touch screen a unit is at least this many points, so that small text is 14 points high.
const TOUCH_SCALE: f32 = 1.75;
/// The side of a button for a finger. At [`TOUCH_SCALE`] it is over 44 points.
pub const TOUCH_TARGET: f32 = 26.0;

/// Returns the height of a menu's row, or of a button.
pub fn row_height(cx: &Context) -> f32 {
    if cx.is_touch { TOUCH_TARGET } else { 22.0 }
}

/// Returns a painter for the whole window, in whose units a square of [`SIDE`] fits. On a phone it
/// does not fit, since text must stay readable.
pub fn painter<'a>(screen: &Painter<'a>, cx: &Context) -> Painter<'a> {
    let exact = (screen.bounds().size().min_element() / SIDE).max(0.1);
    // The scale goes up in halves, so that a window grown to hold a stage and a bar keeps both
    // unscaled.
    let scale = if exact < 1.0 { exact } else { (exact * 2.0).floor() / 2.0 };
    screen.scaled(if cx.is_touch { scale.max(TOUCH_SCALE * window::dpi_scale()) } else { scale })
}

/// Returns a painter whose small text can be read at a glance: the largest that `fits`, of up to
/// twice the menus' size. Its characters are at least 8 points wide.
pub fn legible<'a>(menus: &Painter<'a>, fits: impl Fn(&Painter<'a>) -> bool) -> Painter<'a> {
    // A unit is a whole number of device pixels, which keeps the font sharp.
    let least = window::dpi_scale().round().max(1.0) as u16;
    let most = ((2.0 * menus.scale()) as u16).max(least);
    let with_unit = |pixels: u16| menus.scaled(f32::from(pixels) / menus.scale());
    (least..=most).rev().map(with_unit).find(fits).unwrap_or_else(|| with_unit(least))
}

/// Returns a legible painter for dialogs and cards, whose units are never smaller than the menus'.
pub fn dialog_painter<'a>(menus: &Painter<'a>) -> Painter<'a> {
    let painter = legible(menus, |it| it.bounds().w >= 360.0 && it.bounds().h >= 320.0);
    if painter.scale() < menus.scale() { *menus } else { painter }
}

/// Returns the width of a dialog's contents: the width that is wanted, or else as much as fits.
pub fn dialog_width(painter: &Painter, wanted: f32) -> f32 {
    (painter.bounds().w - 2.0 * dialog_margin(painter) - 8.0).min(wanted).floor()
}

fn dialog_margin(painter: &Painter) -> f32 {
    if painter.bounds().w < 320.0 { 6.0 } else { 16.0 }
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
        self.blank(painter, cx, place, text, action);
        painter.label(text, place.offset(Vec2::Y), Align::Centre, 8.0, foreground);
    }

    /// Draws a button with nothing on it. `label` is what a screen reader calls it.
    pub fn blank(&mut self, painter: &Painter, cx: &Context, place: Rect, label: &str, action: A) {
        let is_hovered = self.area(painter, cx, place, action) && !cx.is_touch;
        painter.fill_rounded(place, if is_hovered { colour::IRON } else { colour::SLATE });
        cx.description.borrow_mut().add_button(painter, place, label);
    }

    /// Draws the button that most people will want.
    pub fn primary(&mut self, painter: &Painter, cx: &Context, place: Rect, text: &str, action: A) {
        self.blank(painter, cx, place, text, action);
        let is_hovered = painter.screen_rect(place).contains(cx.pointer) && !cx.is_touch;
        let face = Rect { h: place.h - 3.0, ..place };
        painter.fill_rounded(place, colour::RUST);
        painter.fill_rounded(face, if is_hovered { colour::WHITE } else { colour::GOLD });
        painter.label(text, face.offset(Vec2::Y), Align::Centre, 8.0, colour::INK);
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

/// Dims the window and draws a titled box in its middle. Returns the area for contents of `size`,
/// which is smaller if the window is.
pub fn dialog(painter: &Painter, cx: &Context, title: &str, size: Vec2, footer: &str) -> Rect {
    cx.description.borrow_mut().open_dialog(title);
    painter.fill(painter.bounds(), colour::INK.with_alpha(0.6));
    let (margin, width) = (dialog_margin(painter), dialog_width(painter, size.x));
    let footer_height =
        if footer.is_empty() { 0.0 } else { paragraph_height(footer, width) + 10.0 };
    let borders = TITLE_HEIGHT + footer_height + 8.0;
    let height = size.y.min(painter.bounds().h - borders - 4.0);
    let mut frame = centred(painter.bounds(), vec2(width + 2.0 * margin, height + borders));
    frame.move_to(frame.point().floor());
    painter.panel(frame);
    let inner = Rect::new(frame.x + margin, frame.y + TITLE_HEIGHT, width, height);
    let heading =
        Rect { y: frame.y + 2.0, h: TITLE_HEIGHT - 2.0, ..inset(inner, TOUCH_TARGET, 0.0) };
    let is_short = width_of(title, 16.0) <= heading.w;
    painter.label(title, heading, Align::Centre, if is_short { 16.0 } else { 8.0 }, colour::GOLD);
    let foot = Rect { y: inner.bottom() + 10.0, h: footer_height, ..inner };
    paragraph(painter, footer, foot, Align::Centre, colour::STEEL);
    inner
}

/// Returns the place for a button that closes the dialog whose contents are in `inner`.
pub fn close_button(inner: Rect) -> Rect {
    Rect::new(
        inner.right() - TOUCH_TARGET,
        inner.y - TOUCH_TARGET - 4.0,
        TOUCH_TARGET,
        TOUCH_TARGET,
    )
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
    let (all, now) = (painter.bounds(), if painter.reduces_motion() { 0.0 } else { cx.now });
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
        let x = (across - now * f64::from(nearness) / 400.0).rem_euclid(1.0) as f32 * all.w;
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
