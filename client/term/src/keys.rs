//! Maps the terminal's keys to controls, buttons and edits.

use labcade_client_core::{Control, Edit, LineEditor};
use labcade_shared::TICKS_PER_SECOND;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const SKIP_TICKS: i32 = 5 * TICKS_PER_SECOND as i32;

/// A spectator's keys, for the help screen.
pub const SPECTATOR_HELP: [(&str, &str); 10] = [
    ("Space", "pause or go on"),
    ("Left, Right", "five seconds back or on"),
    (", .", "one tick back or on"),
    ("[ ]", "the last or next death or level"),
    ("- +", "slower or faster"),
    ("Home, l", "to the start; back to live"),
    ("p n", "the previous or next match"),
    ("c", "the next player's camera"),
    ("f", "follow a player by name"),
    ("i", "bots' notes, in a replay"),
];

pub fn control(key: KeyCode) -> Option<Control> {
    Some(match key {
        KeyCode::Char(' ') => Control::TogglePause,
        KeyCode::Left => Control::Skip(-SKIP_TICKS),
        KeyCode::Right => Control::Skip(SKIP_TICKS),
        KeyCode::Char(',') => Control::Step(-1),
        KeyCode::Char('.') => Control::Step(1),
        KeyCode::Char('[') => Control::PreviousMark,
        KeyCode::Char(']') => Control::NextMark,
        KeyCode::Char('-') => Control::Slower,
        KeyCode::Char('+' | '=') => Control::Faster,
        KeyCode::Home => Control::Seek(0),
        KeyCode::Char('l') | KeyCode::End => Control::Live,
        KeyCode::Char('p') => Control::PreviousMatch,
        KeyCode::Char('n') => Control::NextMatch,
        KeyCode::Char('c') => Control::NextCamera,
        _ => return None,
    })
}

/// Returns a key's name in a game's bindings.
pub fn button(key: KeyCode) -> Option<String> {
    let name = match key {
        KeyCode::Up => "Up",
        KeyCode::Down => "Down",
        KeyCode::Left => "Left",
        KeyCode::Right => "Right",
        KeyCode::Enter => "Enter",
        KeyCode::Tab => "Tab",
        KeyCode::Backspace => "Backspace",
        KeyCode::Char(' ') => "Space",
        KeyCode::Char(typed) => return Some(typed.to_lowercase().collect()),
        _ => return None,
    };
    Some(name.into())
}

/// Applies a key to a line, with a shell's control keys.
pub fn type_into(line: &mut LineEditor, key: KeyEvent) {
    let edit = match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Left, _) => Edit::Left,
        (KeyCode::Right, _) => Edit::Right,
        (KeyCode::Up, _) => Edit::Older,
        (KeyCode::Down, _) => Edit::Newer,
        (KeyCode::Delete, _) => Edit::Delete,
        (KeyCode::Home, _) | (KeyCode::Char('a'), true) => Edit::Home,
        (KeyCode::End, _) | (KeyCode::Char('e'), true) => Edit::End,
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => Edit::Backspace,
        (KeyCode::Char('w'), true) => Edit::DeleteWord,
        (KeyCode::Char('u'), true) => Edit::Clear,
        (KeyCode::Char(typed), false) => return line.insert(&typed.to_string()),
        _ => return,
    };
    line.edit(edit);
}
