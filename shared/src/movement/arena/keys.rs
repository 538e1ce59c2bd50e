//! The arena's keys.

use super::Vector;

/// The names of the keys, in the order of [`Key`].
pub const KEY_NAMES: [&str; 10] =
    ["left", "right", "up", "down", "jump", "shoot", "reload", "dash", "pop", "wizz"];

/// One of the arena's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Key {
    Left,
    Right,
    Up,
    Down,
    Jump,
    Shoot,
    Reload,
    Dash,
    Pop,
    Wizz,
}

/// A set of keys, with a bit for each of [`KEY_NAMES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys(pub u16);

impl Keys {
    /// Applies a tick's edges, and returns the keys that count as down on that tick: those still
    /// held, and those that were tapped within it.
    #[must_use]
    pub fn apply<'a>(&mut self, edges: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let mut pressed = 0;
        for (name, down) in edges {
            let bit = KEY_NAMES.iter().position(|key| *key == name).map_or(0, |index| 1 << index);
            if down {
                pressed |= bit & !self.0;
                self.0 |= bit;
            } else {
                self.0 &= !bit;
            }
        }
        Self(self.0 | pressed)
    }

    /// Returns whether a key is in the set.
    pub fn has(self, key: Key) -> bool {
        self.0 >> key as u16 & 1 == 1
    }

    /// Returns the direction that the four arrow keys point in. Opposite keys cancel.
    pub fn pointing(self) -> Vector {
        let axis = |less, more| i32::from(self.has(more)) - i32::from(self.has(less));
        (axis(Key::Left, Key::Right), axis(Key::Up, Key::Down))
    }
}
