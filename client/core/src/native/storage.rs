//! Stores the settings in a file.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use tempfile::NamedTempFile;

use crate::{Settings, Storage};

/// A file that is replaced whole, and that only its owner can read, since it holds secrets.
#[derive(Clone, Debug)]
pub struct FileStorage(pub PathBuf);

impl FileStorage {
    /// Returns `labcade/settings.json` in the user's configuration folder, if there is such a
    /// folder.
    pub fn in_config_folder() -> Option<Self> {
        Some(Self(dirs::config_dir()?.join("labcade").join("settings.json")))
    }

    fn replace(&self, text: &str) -> io::Result<()> {
        let folder = self.0.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        // A file that does not parse is set aside, so that a typo in it does not lose its secrets.
        if self.0.is_file() && self.load().and_then(|old| Settings::from_json(&old)).is_none() {
            fs::rename(&self.0, self.0.with_extension("broken"))?;
        }
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(&self.0)?;
        Ok(())
    }
}

impl Storage for FileStorage {
    fn load(&self) -> Option<String> {
        fs::read_to_string(&self.0).ok()
    }

    fn save(&self, text: &str) {
        // A failure is ignored, because lab machines often have a read-only home folder.
        self.replace(text).ok();
    }
}
