//! A checklist, once it has been read and found to have no fault.

mod folder;
mod load;
mod written;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use labcade_game_api::{
    game::Game,
    pack::{MAX_FILE_BYTES, PackFiles, closest_name, decode_text, has_extension, is_picture},
};
use labcade_shared::{Seat, message::Options};
use labcade_storage::{files::take_within, report::printable};

use self::folder::{Folder, SHIPPED_MODELS};
use crate::{
    model::Model,
    script::{Library, ScriptError, Step},
};

/// The shipped checklists, by name.
const SHIPPED: [(&str, &str); 5] = [
    ("demolition", include_str!("../../checklists/demolition.toml")),
    ("snake", include_str!("../../checklists/snake.toml")),
    ("adventure-pack", include_str!("../../checklists/adventure-pack.toml")),
    ("frogger-pack", include_str!("../../checklists/frogger-pack.toml")),
    ("runner-pack", include_str!("../../checklists/runner-pack.toml")),
];

/// The checks that submissions are marked against. One checklist can serve many threads, and plays
/// its model only once.
pub struct Checklist {
    file: String,
    title: String,
    digest: String,
    files: Vec<PathBuf>,
    pub(crate) library: Library,
    pub(crate) checks: Vec<Check>,
    pub(crate) target: Target,
}

/// What a checklist marks.
pub(crate) enum Target {
    Packs(&'static dyn Game),
    Programs(Box<Programs>),
}

/// What only a checklist for programs has.
pub(crate) struct Programs {
    pub model: Option<Model>,
    /// Whether a sketch's drawing is read as Demolition Man.
    pub reads_sketches: bool,
    /// There is at least one.
    pub variants: Vec<Variant>,
    /// A run that shows whether the checks can say anything about a program.
    pub probe: Option<Case>,
}

pub(crate) struct Check {
    pub id: String,
    pub name: String,
    pub points: u32,
    pub hidden: bool,
    pub only_sketches: bool,
    /// The ids of earlier checks, whose failure may explain this one's.
    pub needs: Vec<String>,
    /// There is at least one.
    pub cases: Vec<Case>,
}

/// One run of a check.
pub(crate) struct Case {
    /// This is unique within the checklist.
    pub number: usize,
    pub line: u32,
    pub files: PackFiles,
    pub seed: u64,
    pub seats: Option<Seat>,
    pub options: Options,
    pub steps: Vec<Step>,
    /// Whether it is played only if no earlier case could be tested.
    pub is_fallback: bool,
}

/// Another way of writing every level, for programs that crash on the first.
#[derive(Default)]
pub(crate) struct Variant {
    pub name: String,
    replacements: Vec<(String, String)>,
}

impl Variant {
    /// Returns the files with each text in UTF-8, however it was saved, and its replacements made.
    pub fn apply(&self, files: &PackFiles) -> PackFiles {
        let mut changed = files.clone();
        let names = files.files().map(|(name, _)| name);
        for name in names.filter(|name| !is_picture(name) && !has_extension(name, "wav")) {
            if let Ok(text) = files.text(name) {
                let replace = |text: String, (old, new): &(String, String)| text.replace(old, new);
                let text = self.replacements.iter().fold(text, replace);
                changed.insert(name, text.into_bytes());
            }
        }
        changed
    }
}

/// A fault in a checklist. It displays as `FILE:LINE: CAUSE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChecklistError {
    /// The checklist, as the user named it.
    pub file: String,
    /// The line, from 1, unless the file could not be read at all.
    pub line: Option<u32>,
    /// What is wrong.
    pub cause: String,
}

impl ChecklistError {
    fn on_line(file: &str, ScriptError { line, cause }: ScriptError) -> Self {
        Self { file: file.into(), line: Some(line), cause }
    }
}

impl fmt::Display for ChecklistError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        f.write_str(&printable(&format!("{}{line}: {}", self.file, self.cause)))
    }
}

impl std::error::Error for ChecklistError {}

impl Checklist {
    /// Lists the names of the shipped checklists.
    pub fn shipped() -> impl Iterator<Item = &'static str> {
        SHIPPED.into_iter().map(|(name, _)| name)
    }

    /// Returns the text of a shipped checklist.
    pub fn shipped_text(name: &str) -> Option<&'static str> {
        SHIPPED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|it| it.1)
    }

    /// Returns the names and texts of a shipped checklist's file, and of its model if that is a
    /// program. Written to a folder, they are a start for an instructor's own.
    pub fn shipped_files(name: &str) -> Option<Vec<(String, &'static str)>> {
        let text = Self::shipped_text(name)?;
        let is_named = |(model, _): &(&str, _)| text.contains(&format!("model = \"{model}\""));
        let models =
            SHIPPED_MODELS.into_iter().filter(is_named).map(|(name, text)| (name.into(), text));
        Some([(format!("{}.toml", name.to_lowercase()), text)].into_iter().chain(models).collect())
    }

    /// Loads a shipped checklist by its name, or else a file with those that it names.
    ///
    /// # Errors
    /// The error names the line and the cause.
    pub fn open(name_or_path: &str) -> Result<Self, ChecklistError> {
        if let Some(text) = Self::shipped_text(name_or_path) {
            return load::load(name_or_path, text, Folder::shipped());
        }
        let refuse = |cause| ChecklistError { file: name_or_path.into(), line: None, cause };
        let path = Path::new(name_or_path);
        let read = std::fs::File::open(path).and_then(|file| take_within(file, MAX_FILE_BYTES));
        let bytes = read.map_err(|error| {
            let hint = match closest_name(name_or_path, Self::shipped()) {
                Some(name) => format!("did you mean `{name}`?"),
                None => {
                    format!("the shipped ones are {}", Vec::from_iter(Self::shipped()).join(", "))
                }
            };
            refuse(format!("cannot read this checklist: {error}; {hint}"))
        })?;
        let bytes = bytes.ok_or_else(|| refuse("the file is over the limit of 1 MiB".into()))?;
        load::load(name_or_path, &decode_text(&bytes), Folder::beside(path))
    }

    /// Loads a checklist from its text alone, so it may name no file. Errors call it `file`.
    ///
    /// # Errors
    /// The error names the line and the cause.
    pub fn parse(file: &str, text: &str) -> Result<Self, ChecklistError> {
        if text.len() > MAX_FILE_BYTES {
            let cause = "the checklist is over the limit of 1 MiB".into();
            return Err(ChecklistError { file: file.into(), line: None, cause });
        }
        load::load(file, &decode_text(text.as_bytes()), Folder::default())
    }

    /// Returns the title that reports show.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Returns the points of all of its checks.
    pub fn max_score(&self) -> u32 {
        self.checks.iter().map(|check| check.points).sum()
    }

    /// Returns false if it marks packs, which needs no sandbox.
    pub fn runs_programs(&self) -> bool {
        matches!(self.target, Target::Programs(_))
    }

    /// Returns true if it keeps a check or its model from students.
    pub fn has_hidden(&self) -> bool {
        let hides_model = |it: &Programs| it.model.as_ref().is_some_and(|model| model.is_hidden);
        self.checks.iter().any(|check| check.hidden)
            || matches!(&self.target, Target::Programs(programs) if hides_model(programs))
    }

    /// Returns a text that changes whenever the checklist, its levels or its model do.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// Lists its own file, and then each file or folder that it names. A shipped one has none.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Describes a fault that only a run could show.
    pub(crate) fn fault(&self, error: ScriptError) -> ChecklistError {
        ChecklistError::on_line(&self.file, error)
    }
}
