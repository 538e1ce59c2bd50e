//! Finds the levels and the model that a checklist names, beside it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use labcade_game_api::pack::{PackFiles, content_hash, normalize_path};
use labcade_programs::files::{self, Quota};
use labcade_storage::files::{Symlinks, list_folder, read_files, read_single};

use crate::model::Source;

/// The programs that shipped checklists have as their models.
pub const SHIPPED_MODELS: [(&str, &str); 1] =
    [("snake.py", include_str!("../../../../kits/examples/python/snake.py"))];

/// The place that a checklist came from, and what has been taken from there.
#[derive(Default)]
pub struct Folder {
    path: Option<PathBuf>,
    is_shipped: bool,
    /// The checklist's own file, and each path that it names.
    pub used: Vec<PathBuf>,
    /// The names and hashes of the files at those paths.
    pub hashes: String,
}

impl Folder {
    pub fn shipped() -> Self {
        Self { is_shipped: true, ..Self::default() }
    }

    pub fn beside(file: &Path) -> Self {
        Self { path: file.parent().map(Path::to_owned), used: vec![file.into()], ..Self::default() }
    }

    /// Reads a level's file or folder, if there is one of that name.
    pub fn level(&mut self, name: &str) -> Option<Result<PackFiles, String>> {
        let path = self.find(name)?;
        let read = if path.is_dir() {
            list_folder(&path, Symlinks::Follow).and_then(|entries| read_files(&entries))
        } else {
            read_single(&path)
        };
        for (name, bytes) in read.iter().flat_map(PackFiles::files) {
            self.note(name, bytes);
        }
        Some(read.map_err(|finding| finding.to_string()))
    }

    /// Finds a model's program, if there is one of that name.
    pub fn model(&mut self, name: &str) -> Option<Result<Source, String>> {
        if self.is_shipped {
            let (name, text) = SHIPPED_MODELS.into_iter().find(|(known, _)| *known == name)?;
            self.note(name, text.as_bytes());
            return Some(Ok(Source::Shipped { name, text }));
        }
        let path = self.find(name)?;
        let noted = if path.is_dir() {
            files::list(&path, Quota::PROGRAM).and_then(|names| {
                let note = |name: &String| fs::read(path.join(name)).map(|it| self.note(name, &it));
                names.iter().try_for_each(note)
            })
        } else {
            fs::read(&path).map(|bytes| self.note(name, &bytes))
        };
        Some(noted.map(|()| Source::Path(path)).map_err(|it| format!("cannot read `{name}`: {it}")))
    }

    /// Says where a name was looked for, to end a message.
    pub fn where_sought(&self) -> &'static str {
        match self.path {
            Some(_) => "nor is there such a file beside the checklist",
            None => "and a checklist that is given as text can name no file",
        }
    }

    fn find(&mut self, name: &str) -> Option<PathBuf> {
        let is_absolute = Path::new(name).is_absolute();
        let path =
            self.path.as_ref()?.join(if is_absolute { name.into() } else { normalize_path(name) });
        let is_there = !name.is_empty() && path.exists();
        if is_there && !self.used.contains(&path) {
            self.used.push(path.clone());
        }
        is_there.then_some(path)
    }

    fn note(&mut self, name: &str, bytes: &[u8]) {
        self.hashes += &format!("{name} {}\n", content_hash(bytes));
    }
}
