//! Keeps one player's saves, within limits.

use super::reply::{Code, Reply};
use crate::{adventure::words::listed, play::Save};

/// The most saves for one player and world. That is plenty for a story, and bounds what the server
/// keeps.
const MAX_SAVES: usize = 20;
/// The most characters in a save's name.
const MAX_NAME: usize = 32;
/// The most bytes in a save. A thousand pages with one changed shape each need under half of this.
const MAX_BYTES: usize = 256 << 10;

/// One player's saves, oldest first.
#[derive(Default)]
pub struct SaveSlots(Vec<Save>);

impl SaveSlots {
    /// Takes the newest of the saves that the server has kept.
    pub fn new(saves: &[Save]) -> Self {
        Self(saves[saves.len().saturating_sub(MAX_SAVES)..].to_vec())
    }

    /// Stores a save, replacing any with the same name.
    pub fn put(&mut self, save: Save) -> Result<(), Reply> {
        let refuse = |text: String| Err(Reply::new(Code::Cannot, text));
        if save.name.chars().count() > MAX_NAME {
            return refuse(format!("A save's name has at most {MAX_NAME} characters."));
        }
        if save.data.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 10;
            return refuse(format!("This game is too large to save: the limit is {limit} KiB."));
        }
        self.0.retain(|old| old.name != save.name);
        if self.0.len() == MAX_SAVES {
            let names = self.names();
            return refuse(format!("The limit is {MAX_SAVES} saves. Save over one of: {names}."));
        }
        self.0.push(save);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Result<&Save, Reply> {
        self.0.iter().rfind(|save| save.name == name).ok_or_else(|| {
            let text = match self.names() {
                none if none.is_empty() => "You have no saves in this world yet.".into(),
                names => format!("You have no save called \"{name}\". You have: {names}."),
            };
            Reply::new(Code::Cannot, text)
        })
    }

    fn names(&self) -> String {
        listed(self.0.iter().map(|save| &save.name), "and")
    }
}
