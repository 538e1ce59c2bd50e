//! The one palette, from `assets/palette.txt`.

/// A colour's red, green and blue.
pub type Rgb = [u8; 3];

/// The character of a pixel that is not drawn.
pub const CLEAR: char = '.';

const COLOURS: [Option<Rgb>; 128] = parse(include_bytes!("../../../assets/palette.txt"));

/// Returns the colour that a character stands for.
pub const fn colour(character: char) -> Option<Rgb> {
    if character.is_ascii() { COLOURS[character as usize] } else { None }
}

/// Reads lines of the form `k 14121f ink` while compiling, so a faulty palette fails the build.
const fn parse(text: &[u8]) -> [Option<Rgb>; 128] {
    let mut colours = [None; 128];
    let mut at = 0;
    while at < text.len() {
        if (at == 0 || text[at - 1] == b'\n') && text[at].is_ascii_alphanumeric() {
            let rgb = [hex_pair(text, at + 2), hex_pair(text, at + 4), hex_pair(text, at + 6)];
            colours[text[at] as usize] = Some(rgb);
        }
        at += 1;
    }
    colours
}

const fn hex_pair(text: &[u8], at: usize) -> u8 {
    match ((text[at] as char).to_digit(16), (text[at + 1] as char).to_digit(16)) {
        (Some(high), Some(low)) => (high * 16 + low) as u8,
        _ => panic!("a colour in assets/palette.txt is not six hexadecimal digits"),
    }
}
