//! Names the keys. A key that types a character is named by that character, whatever the layout.

use labcade_shared::Name;
use macroquad::miniquad::KeyCode::{self, *};

/// Each key's name on a US keyboard, without Shift.
#[rustfmt::skip]
const KEYS: &[(KeyCode, &str)] = &[
    (A, "a"), (B, "b"), (C, "c"), (D, "d"), (E, "e"), (F, "f"), (G, "g"), (H, "h"), (I, "i"),
    (J, "j"), (K, "k"), (L, "l"), (M, "m"), (N, "n"), (O, "o"), (P, "p"), (Q, "q"), (R, "r"),
    (S, "s"), (T, "t"), (U, "u"), (V, "v"), (W, "w"), (X, "x"), (Y, "y"), (Z, "z"), (Key0, "0"),
    (Kp0, "0"), (Key1, "1"), (Kp1, "1"), (Key2, "2"), (Kp2, "2"), (Key3, "3"), (Kp3, "3"),
    (Key4, "4"), (Kp4, "4"), (Key5, "5"), (Kp5, "5"), (Key6, "6"), (Kp6, "6"), (Key7, "7"),
    (Kp7, "7"), (Key8, "8"), (Kp8, "8"), (Key9, "9"), (Kp9, "9"), (Apostrophe, "'"), (Comma, ","),
    (Minus, "-"), (KpSubtract, "-"), (Period, "."), (KpDecimal, "."), (Slash, "/"), (KpDivide, "/"),
    (Semicolon, ";"), (Equal, "="), (LeftBracket, "["), (RightBracket, "]"), (Backslash, "\\"),
    (GraveAccent, "`"), (KpAdd, "+"), (KpMultiply, "*"), (Up, "Up"), (Down, "Down"), (Left, "Left"),
    (Right, "Right"), (Space, "Space"), (Escape, "Escape"), (Tab, "Tab"), (Backspace, "Backspace"),
    (Delete, "Delete"), (Home, "Home"), (End, "End"), (PageUp, "PageUp"), (PageDown, "PageDown"),
    (F1, "F1"), (F2, "F2"), (F3, "F3"), (F4, "F4"), (F5, "F5"), (F6, "F6"), (F7, "F7"), (F8, "F8"),
    (F9, "F9"), (F10, "F10"), (Enter, "Enter"), (KpEnter, "Enter"), (LeftShift, "Shift"),
    (RightShift, "Shift"),
];

pub fn of_key(code: KeyCode) -> Option<&'static str> {
    KEYS.iter().find(|(known, _)| *known == code).map(|(_, name)| *name)
}

/// Returns the name and the alias of a key that was pressed.
pub fn of_press(code: KeyCode, typed: Option<char>, shift: bool) -> Option<(Name, Option<Name>)> {
    let own = of_key(code).map(Name::new_static);
    let typed = match typed {
        // In a browser, miniquad reports this key as typing `/` even with Shift.
        Some('/') | None if code == Slash && shift => '?',
        Some(character) if character != ' ' => character,
        _ => return Some((own?, None)),
    };
    let name: Name = typed.to_lowercase().collect();
    let alias = own.filter(|own| (shift || !typed.is_ascii()) && *own != name);
    Some((name, alias))
}

pub fn is_modifier(code: KeyCode) -> bool {
    matches!(code, LeftShift | RightShift | LeftControl | RightControl | LeftSuper | RightSuper)
}

/// Returns whether a character is text. macOS reports arrows and function keys as characters in
/// Unicode's private use area.
pub fn is_printable(character: char) -> bool {
    !character.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&character)
}
