//! Gives a game's keys to a gamepad's buttons.

use labcade_shared::{Name, Seat, message::Welcome, scene::Stage};
use serde::Deserialize;

/// A button of a gamepad, named as on an Xbox pad. The left stick counts as the direction pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum PadButton {
    Up,
    Down,
    Left,
    Right,
    A,
    B,
    X,
    Y,
    L,
    R,
    Start,
}

impl PadButton {
    const DIRECTIONS: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];
    /// The buttons that take a game's other keys, in the game's order.
    const ACTIONS: [Self; 6] = [Self::A, Self::B, Self::X, Self::Y, Self::L, Self::R];

    /// Returns the button's name. A direction has the name of its arrow key.
    pub fn name(self) -> &'static str {
        ["Up", "Down", "Left", "Right", "A", "B", "X", "Y", "L", "R", "Start"][self as usize]
    }
}

/// Returns each button with the key that it presses for a seat.
pub(crate) fn pad_bindings(welcome: &Welcome, stage: &Stage, seat: Seat) -> Vec<(PadButton, Name)> {
    let keys = welcome.keys.iter().filter(|key| !stage.key_action(seat, key).is_empty());
    let is_direction =
        |key: &Name| PadButton::DIRECTIONS.iter().any(|it| key.eq_ignore_ascii_case(it.name()));
    let actions = PadButton::ACTIONS.into_iter().zip(keys.clone().filter(|key| !is_direction(key)));
    let directions = PadButton::DIRECTIONS.into_iter().filter_map(|button| {
        let arrow = Name::new_static(button.name());
        let bindings = &welcome.controls.bindings;
        let has_arrow = |key: &&Name| bindings.get(*key).is_some_and(|it| it.contains(&arrow));
        Some((button, keys.clone().find(has_arrow)?))
    });
    actions.chain(directions).map(|(button, key)| (button, key.clone())).collect()
}
