//! Adapts every frame to what the terminal can show, and keeps users' text from controlling it.

use anstyle::RgbColor;
use ratatui::{buffer::Buffer, style::Color};

/// The terminal's sixteen basic colours, in the terminal's order.
const BASIC: [Color; 16] = [
    Color::Black,
    Color::Red,
    Color::Green,
    Color::Yellow,
    Color::Blue,
    Color::Magenta,
    Color::Cyan,
    Color::Gray,
    Color::DarkGray,
    Color::LightRed,
    Color::LightGreen,
    Color::LightYellow,
    Color::LightBlue,
    Color::LightMagenta,
    Color::LightCyan,
    Color::White,
];

/// A character whose two colours are two pixels, one above the other.
pub const HALF_BLOCK: &str = "\u{2580}";
/// Without colours, pixels are drawn as these, from dark to bright.
const SHADES: [char; 4] = ['.', ':', '+', '#'];

/// Returns whether a character neither controls the terminal nor changes the text's direction.
pub fn is_safe_to_print(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// What a terminal can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    colours: Colours,
    unicode: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Colours {
    None,
    Sixteen,
    Indexed,
    True,
}

impl Capabilities {
    /// Works out the capabilities from environment variables.
    pub fn of(variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name| variable(name).filter(|it| !it.is_empty()).map(|it| it.to_lowercase());
        let term = set("TERM").unwrap_or_default();
        let colours = if set("NO_COLOR").is_some() || term == "dumb" || term.starts_with("vt") {
            Colours::None
        } else if matches!(set("COLORTERM").as_deref(), Some("truecolor" | "24bit")) {
            Colours::True
        } else if term.contains("256") {
            Colours::Indexed
        } else {
            Colours::Sixteen
        };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set);
        Self { colours, unicode: locale.is_none_or(|locale| locale.contains("utf")) }
    }

    pub fn adapt(self, buffer: &mut Buffer) {
        for cell in &mut buffer.content {
            if cell.symbol() == HALF_BLOCK {
                if self.colours == Colours::None {
                    cell.set_char(SHADES[shade(cell.fg).max(shade(cell.bg))]);
                } else if !self.unicode || self.nearest(cell.fg) == self.nearest(cell.bg) {
                    cell.set_char(' ');
                }
            }
            if !cell.symbol().chars().all(|c| is_safe_to_print(c) && (self.unicode || c.is_ascii()))
            {
                cell.set_char('?');
            }
            (cell.fg, cell.bg) = (self.nearest(cell.fg), self.nearest(cell.bg));
            if cell.fg == cell.bg && cell.bg != Color::Reset {
                cell.fg = if cell.bg == Color::Black { Color::DarkGray } else { Color::Black };
            }
        }
    }

    fn nearest(self, colour: Color) -> Color {
        let Color::Rgb(red, green, blue) = colour else { return colour };
        let exact = RgbColor(red, green, blue);
        match self.colours {
            Colours::None => Color::Reset,
            Colours::Sixteen => {
                BASIC[anstyle_lossy::rgb_to_ansi(exact, anstyle_lossy::palette::VGA) as usize]
            }
            Colours::Indexed => Color::Indexed(anstyle_lossy::rgb_to_xterm(exact).index()),
            Colours::True => colour,
        }
    }
}

/// Returns the index in [`SHADES`] of a colour's brightness.
fn shade(colour: Color) -> usize {
    let Color::Rgb(red, green, blue) = colour else { return 0 };
    usize::from(red.max(green).max(blue)) * SHADES.len() / 256
}

#[cfg(test)]
mod tests {
    use ratatui::layout::Rect;

    use super::*;
    use crate::colour::rgb;

    fn adapted(symbol: &str, environment: &[(&str, &str)]) -> (String, Color) {
        let variable = |name: &str| Some(environment.iter().find(|it| it.0 == name)?.1.into());
        let mut buffer = Buffer::empty(Rect::new(0, 0, 1, 1));
        buffer[(0, 0)].set_symbol(symbol).set_fg(rgb([255, 255, 0]));
        Capabilities::of(variable).adapt(&mut buffer);
        (buffer[(0, 0)].symbol().into(), buffer[(0, 0)].fg)
    }

    #[test]
    fn no_cell_can_command_the_terminal() {
        for symbol in ["\u{1b}", "\u{9b}", "\u{7}", "\r\n", "a\u{202e}"] {
            assert_eq!(adapted(symbol, &[]).0, "?");
        }
    }

    #[test]
    fn accents_show_unless_the_locale_has_none() {
        assert_eq!(adapted("é", &[("LANG", "fr_FR.UTF-8")]).0, "é");
        assert_eq!(adapted("é", &[("LANG", "fr_FR.UTF-8"), ("LC_ALL", "C")]).0, "?");
    }

    #[test]
    fn pixels_show_without_colours_or_unicode() {
        let symbol = |environment: &[(&str, &str)]| adapted(HALF_BLOCK, environment).0;
        assert_eq!([symbol(&[]), symbol(&[("NO_COLOR", "1")])], [HALF_BLOCK, "#"]);
        assert_eq!(symbol(&[("LANG", "C")]), " ");
    }

    #[test]
    fn colours_are_as_fine_as_the_terminal_allows() {
        let colour = |environment: &[(&str, &str)]| adapted("x", environment).1;
        assert_eq!(colour(&[("COLORTERM", "truecolor")]), Color::Rgb(255, 255, 0));
        assert_eq!(colour(&[("TERM", "xterm-256color")]), Color::Indexed(226));
        assert_eq!(colour(&[("TERM", "linux")]), Color::LightYellow);
        assert_eq!(colour(&[("TERM", "vt100")]), Color::Reset);
        assert_eq!(colour(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")]), Color::Reset);
    }
}
