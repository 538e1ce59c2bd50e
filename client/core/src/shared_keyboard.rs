//! Works out the keys of the two players who share a keyboard.

use labcade_shared::{
    Name,
    message::{Controls, Welcome},
};

use crate::{Bindings, Client};

/// The games name a shared keyboard's keys as a US keyboard does. They are meant as places, so
/// this follows what those places turn out to type.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedKeyboard {
    /// Each place that has been seen to type another character than on a US keyboard.
    moved: Vec<(Name, Name)>,
}

impl SharedKeyboard {
    /// Notes what the key in a place types.
    pub fn learn(&mut self, place: &str, typed: &str) {
        let is_letter = |name: &str| matches!(name.as_bytes(), [b'a'..=b'z']);
        if is_letter(place) && typed.len() == 1 {
            self.moved.retain(|(known, other)| known != place && other != typed);
            self.moved.extend((place != typed).then(|| (place.into(), typed.into())));
        }
    }

    /// Returns each player's bindings, with the user's changes.
    pub fn layouts(&self, client: &Client, welcome: &Welcome) -> Vec<Bindings> {
        let players = 0..welcome.controls.shared_keyboard.len();
        players.map(|it| client.bindings(&entry(welcome, it), &self.usual(welcome, it))).collect()
    }

    /// Binds one player's key. If the other player has that button, they get the one it replaces.
    pub fn rebind(&self, client: &Client, welcome: &Welcome, player: usize, key: &str, to: &str) {
        let layouts = self.layouts(client, welcome);
        let Some(old) = layouts.get(player).and_then(|layout| layout.get(key)) else { return };
        let bind = |player, key: &str, button: &str| {
            client.rebind(&entry(welcome, player), &self.usual(welcome, player), key, button);
        };
        for (other, layout) in layouts.iter().enumerate().filter(|(other, _)| *other != player) {
            let taken = layout.iter().find(|(_, buttons)| buttons.iter().any(|it| it == to));
            if let Some(((key, _), freed)) = taken.zip(old.first()) {
                bind(other, key, freed);
            }
        }
        bind(player, key, to);
    }

    pub fn reset(client: &Client, welcome: &Welcome) {
        for player in 0..welcome.controls.shared_keyboard.len() {
            client.reset_bindings(&entry(welcome, player));
        }
    }

    fn usual(&self, welcome: &Welcome, player: usize) -> Controls {
        let mut bindings =
            welcome.controls.shared_keyboard.get(player).cloned().unwrap_or_default();
        for button in bindings.values_mut().flatten() {
            let seen = self.moved.iter().find(|(place, _)| place == button).map(|it| &it.1);
            // Until its own key is pressed, a letter that has moved is taken to have been swapped.
            let swapped = self.moved.iter().find(|(_, typed)| typed == button).map(|it| &it.0);
            if let Some(typed) = seen.or(swapped) {
                button.clone_from(typed);
            }
        }
        Controls { bindings, ..Controls::default() }
    }
}

/// Returns the name under which the settings keep one player's keys.
fn entry(welcome: &Welcome, player: usize) -> String {
    format!("{}/player{}", welcome.game, player + 1)
}
