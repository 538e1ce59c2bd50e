//! The palette's colours, by the names that `assets/palette.txt` gives them.

use labcade_art::palette;
use ratatui::style::Color;

pub const INK: Color = named('k');
pub const NIGHT: Color = named('K');
pub const STEEL: Color = named('s');
pub const WHITE: Color = named('w');
pub const GOLD: Color = named('y');
pub const AQUA: Color = named('C');
pub const RED: Color = named('R');

/// The least brightness for text, out of 255. Text in a darker colour was meant for a light
/// background.
const MIN_BRIGHTNESS: u8 = 110;

const fn named(character: char) -> Color {
    rgb(palette::colour(character).expect("the palette has this colour"))
}

pub const fn rgb([red, green, blue]: [u8; 3]) -> Color {
    Color::Rgb(red, green, blue)
}

/// Returns a colour that can be read on a dark background.
pub fn legible(colour: [u8; 3]) -> Color {
    if colour.iter().all(|&part| part < MIN_BRIGHTNESS) { WHITE } else { rgb(colour) }
}
