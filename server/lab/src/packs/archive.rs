//! Writes zips in memory.

use std::io::{Cursor, Write};

use labcade_game_api::pack::PackFiles;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

/// Turns users' text into a file or folder name that any system can unpack.
pub fn safe_file_name(text: &str) -> String {
    let safe = |c: char| if c.is_control() || r#"/\:*?"<>|"#.contains(c) { '_' } else { c };
    let text: String = text.chars().map(safe).collect();
    let text = text.trim_end_matches(['.', ' ']);
    if text.is_empty() { "_".into() } else { text.into() }
}

/// A zip being written in memory.
pub struct ZipBuilder(ZipWriter<Cursor<Vec<u8>>>);

impl Default for ZipBuilder {
    fn default() -> Self {
        Self(ZipWriter::new(Cursor::default()))
    }
}

impl ZipBuilder {
    /// Returns the bytes of a zip that holds just these files.
    pub fn of(files: &PackFiles) -> ZipResult<Vec<u8>> {
        let mut zip = Self::default();
        zip.add("", files).and_then(|()| zip.finish())
    }

    /// Adds files under a prefix that is empty or ends in a slash.
    pub fn add(&mut self, prefix: &str, files: &PackFiles) -> ZipResult<()> {
        for (path, bytes) in files.files() {
            self.0.start_file(format!("{prefix}{path}"), SimpleFileOptions::default())?;
            self.0.write_all(bytes)?;
        }
        Ok(())
    }

    /// Returns the zip's bytes.
    pub fn finish(self) -> ZipResult<Vec<u8>> {
        Ok(self.0.finish()?.into_inner())
    }
}
