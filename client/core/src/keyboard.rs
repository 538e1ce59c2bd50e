//! Turns buttons into key edges, when several buttons may press one key.

use labcade_shared::{Name, movement::KeyEdge};

/// The buttons that one player is holding, each with the key that it pressed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keyboard {
    held: Vec<(Name, Name)>,
}

impl Keyboard {
    /// Returns the edges of a button press. A second button on a held key is a new press of that
    /// key, but auto-repeat is not.
    pub fn press(&mut self, button: &str, key: &str) -> Vec<KeyEdge> {
        let pair = (button.into(), key.into());
        if self.held.contains(&pair) {
            return Vec::new();
        }
        let again = self.holds(key).then(|| edge(key, false));
        self.held.push(pair);
        again.into_iter().chain([edge(key, true)]).collect()
    }

    /// Releases the key that the button pressed, even if the button has been rebound since. A key
    /// stays down while another button holds it.
    pub fn release(&mut self, button: &str) -> Vec<KeyEdge> {
        let freed: Vec<_> = self.held.extract_if(.., |(held, _)| held == button).collect();
        freed.iter().filter(|(_, key)| !self.holds(key)).map(|(_, key)| edge(key, false)).collect()
    }

    pub fn release_all(&mut self) -> Vec<KeyEdge> {
        let buttons: Vec<_> = self.held.iter().map(|(button, _)| button.clone()).collect();
        buttons.iter().flat_map(|button| self.release(button)).collect()
    }

    fn holds(&self, key: &str) -> bool {
        self.held.iter().any(|(_, held)| held == key)
    }
}

fn edge(key: &str, down: bool) -> KeyEdge {
    KeyEdge { key: key.into(), down }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_while_space_is_held_is_a_new_press_and_either_keeps_the_key_down() {
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.press("Space", "jump"), [edge("jump", true)]);
        assert_eq!(keyboard.press("Space", "jump"), []);
        assert_eq!(keyboard.press("MouseLeft", "jump"), [edge("jump", false), edge("jump", true)]);
        assert_eq!(keyboard.release("MouseLeft"), []);
        assert_eq!(keyboard.release("Space"), [edge("jump", false)]);
    }

    #[test]
    fn losing_focus_releases_each_held_key_once() {
        let mut keyboard = Keyboard::default();
        for (button, key) in [("Space", "jump"), ("Up", "jump"), ("Right", "fast")] {
            keyboard.press(button, key);
        }
        assert_eq!(keyboard.release_all(), [edge("jump", false), edge("fast", false)]);
        assert_eq!(keyboard.release("Space"), []);
    }
}
