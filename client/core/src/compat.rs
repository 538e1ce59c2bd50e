//! Keeps older names compiling. Each is re-exported at the path where it was defined.

use labcade_shared::scene::Event;

use crate::{Status, excitement};

/// An older name of [`excitement`].
#[deprecated(note = "use `excitement`")]
pub fn drama(events: &[Event]) -> u32 {
    excitement(events)
}

impl Status {
    /// An older name of [`Status::message`].
    #[deprecated(note = "use `message`")]
    pub fn words(&self) -> Option<&str> {
        self.message()
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl crate::native::FileStorage {
    /// An older name of [`Self::in_config_folder`].
    #[deprecated(note = "use `in_config_folder`")]
    pub fn usual() -> Option<Self> {
        Self::in_config_folder()
    }
}
