//! The palette's colours, by the names that `assets/palette.txt` gives them.

use labcade_art::palette;
use labcade_shared::{
    Seat,
    program::Colour,
    scene::{Rgb, Stage, Whose, WidgetStyle},
};
use macroquad::color::Color;

pub const INK: Color = named('k');
pub const NIGHT: Color = named('K');
pub const SLATE: Color = named('d');
pub const IRON: Color = named('D');
pub const STEEL: Color = named('s');
pub const SILVER: Color = named('S');
pub const WHITE: Color = named('w');
pub const RED: Color = named('R');
pub const RUST: Color = named('o');
pub const ORANGE: Color = named('O');
pub const GOLD: Color = named('y');
pub const LIME: Color = named('l');
pub const AQUA: Color = named('C');
pub const NAVY: Color = named('n');
pub const SKY: Color = named('a');
pub const PLUM: Color = named('v');
pub const PINK: Color = named('P');

/// This tint leaves a sprite's colours as they are.
pub const UNTINTED: Color = rgb([255; 3]);

/// Returns the colour of a seat's name, which is the HUD's colour for it if there is one.
pub fn of_seat(stage: &Stage, seat: Seat) -> Color {
    let mut names = stage.widgets.iter().filter(|widget| widget.style == WidgetStyle::PlayerName);
    let own = names.find(|widget| widget.whose == Whose::Seat(seat));
    own.map_or([SKY, ORANGE, AQUA, PINK][usize::from(seat) % 4], |widget| rgb(widget.colour))
}

pub const fn rgb([red, green, blue]: Rgb) -> Color {
    Color::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0)
}

/// Converts a colour that a program chose.
pub fn chosen(colour: Colour) -> Color {
    colour.rgba.into()
}

/// Returns a colour with its brightness multiplied by `light`.
pub fn shaded(colour: Color, light: f32) -> Color {
    Color::new(colour.r * light, colour.g * light, colour.b * light, colour.a)
}

const fn named(character: char) -> Color {
    rgb(palette::colour(character).expect("the palette has this character"))
}
