//! A checklist as an instructor uploads it: its file, or a zip of it with the files that it names.

use std::fs;

use labcade_game_api::pack::{decode_text, has_extension};
use labcade_grade::Checklist;
use labcade_programs::{
    Scratch,
    files::{self, Quota},
};
use labcade_storage::files::is_zip;

const QUOTA: Quota = Quota { bytes: 64 << 20, files: 2_000 };
/// A model may have these beside its sources, and they are no checklists.
const OTHER_FILES: [&str; 3] = ["pyproject.toml", "ruff.toml", "versions.toml"];

/// A checklist that has been read, with the folder that its files are unpacked in.
pub struct UploadedChecklist {
    pub checklist: Checklist,
    _folder: Option<Scratch>,
}

impl UploadedChecklist {
    /// Reads a checklist, and runs none of its model.
    ///
    /// # Errors
    /// The message names the file, the line and the cause.
    pub fn open(name: &str, bytes: &[u8]) -> Result<Self, String> {
        if !is_zip(bytes) {
            let checklist =
                Checklist::parse(name, &decode_text(bytes)).map_err(|error| error.to_string())?;
            return Ok(Self { checklist, _folder: None });
        }
        let unreadable = |error| format!("{name}: {error}");
        let scratch = Scratch::new().map_err(unreadable)?;
        let (zip, folder) = (scratch.path().join("checklist.zip"), scratch.path().join("files"));
        fs::write(&zip, bytes)
            .and_then(|()| files::unzip(&zip, &folder, QUOTA))
            .map_err(unreadable)?;
        let mut found = files::list(&folder, QUOTA).map_err(unreadable)?;
        found.retain(|path| {
            has_extension(path, "toml") && !OTHER_FILES.iter().any(|it| path.ends_with(it))
        });
        let depth = |path: &String| path.matches('/').count();
        let top = found.iter().map(depth).min();
        found.retain(|path| Some(depth(path)) == top);
        let [file] = &found[..] else {
            return Err(format!(
                "{name} must have one checklist, a .toml file, at its top; it has {}",
                found.len()
            ));
        };
        let checklist = Checklist::open(&folder.join(file).to_string_lossy());
        let checklist = checklist
            .map_err(|error| error.to_string().replace(&format!("{}/", folder.display()), ""))?;
        Ok(Self { checklist, _folder: Some(scratch) })
    }

    /// Returns a shipped checklist.
    pub fn shipped(name: &str) -> Result<Self, String> {
        Checklist::shipped_text(name)
            .ok_or_else(|| format!("this worker has no checklist {name}; upgrade it"))?;
        Ok(Self {
            checklist: Checklist::open(name).map_err(|error| error.to_string())?,
            _folder: None,
        })
    }
}
