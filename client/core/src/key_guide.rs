//! Lists a player's keys, to show before play begins.

use labcade_shared::Name;

use crate::{PadButton, Viewer, gamepad::pad_bindings};

/// One of a game's keys, as one player at this client has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyHint {
    /// The game's name for the key.
    pub key: Name,
    /// A word for what the key does.
    pub action: Name,
    /// The keyboard's button that is easiest to recognise. It is empty if none is bound.
    pub button: Name,
    /// The gamepad's button.
    pub pad_button: Option<PadButton>,
}

impl KeyHint {
    /// Returns whether the key only moves its player, in the direction that it is named after.
    pub fn is_movement(&self) -> bool {
        self.action == self.key && ["up", "down", "left", "right"].contains(&self.key.as_str())
    }
}

/// Returns the keys that do something in this match, for each player at this client.
pub fn key_guide(viewer: &Viewer) -> Vec<Vec<KeyHint>> {
    let Some((welcome, frame)) = viewer.welcome().zip(viewer.frame()) else { return Vec::new() };
    let stage = &frame.scene.stage;
    let players = viewer.local_seats().into_iter().zip(viewer.layouts());
    let guides = players.map(|(seat, layout)| {
        let pad = pad_bindings(welcome, stage, seat);
        let hints = welcome.keys.iter().map(|key| {
            let buttons = layout.get(key).map_or(&[][..], Vec::as_slice);
            let arrow = buttons.iter().find(|button| button.eq_ignore_ascii_case(key));
            KeyHint {
                key: key.clone(),
                action: stage.key_action(seat, key).into(),
                button: arrow.or(buttons.first()).cloned().unwrap_or_default(),
                pad_button: pad.iter().find(|(_, bound)| bound == key).map(|(button, _)| *button),
            }
        });
        hints.filter(|hint| !hint.action.is_empty()).collect()
    });
    guides.collect()
}
