//! One student's work, and how it is gathered from a class's download.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use labcade_game_api::pack::{content_hash, decode_text, has_extension};
use labcade_programs::{
    Scratch,
    files::{self, Quota},
};

use super::names::first_name;

/// No program or pack is any of these.
const DOCUMENTS: [&str; 9] = ["pdf", "doc", "docx", "odt", "md", "html", "csv", "mp4", "mov"];
/// A larger file is not searched for the names of others.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// One student's work.
#[derive(Clone, Debug)]
pub struct Submission {
    /// Its path as the user named it, or a class's archive and then the student.
    pub path: String,
    /// The student, as far as the path tells. It is safe as a folder's name, and no other has it.
    pub name: String,
    /// Whether the platform says that it was handed in late.
    pub is_late: bool,
    pub(super) source: Source,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    /// A file, folder or zip that is marked where it is.
    Whole(PathBuf),
    /// Some entries of a folder or zip, the oldest first.
    Parts(PathBuf, Vec<Part>),
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    /// The path of a file or folder within the download.
    pub entry: String,
    /// The student's own name for it.
    pub name: String,
    /// Whether the platform adds a count to a name that is handed in again.
    pub may_be_counted: bool,
}

/// A submission's files, ready to be marked.
pub(super) struct Gathered {
    pub path: PathBuf,
    pub notes: Vec<String>,
    _scratch: Option<Scratch>,
}

impl Submission {
    /// Takes a file, folder or zip as one student's work, whatever it holds.
    pub fn whole(path: &Path) -> Self {
        let full = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let name = if path.is_dir() { full.file_name() } else { full.file_stem() };
        let name = safe_name(&name.unwrap_or_default().to_string_lossy());
        let source = Source::Whole(path.into());
        Self { path: path.to_string_lossy().into(), name, is_late: false, source }
    }

    /// Returns true for a student who is listed in a download that has none of their files.
    pub(super) fn is_missing(&self) -> bool {
        matches!(&self.source, Source::Parts(_, parts) if parts.is_empty())
    }

    /// Returns true if a file at this resolved path would count as part of the submission.
    pub(super) fn holds(&self, path: &Path) -> bool {
        let own = match &self.source {
            Source::Whole(path) => vec![path.clone()],
            Source::Parts(download, parts) => {
                parts.iter().map(|it| download.join(&it.entry)).collect()
            }
        };
        let is_seen =
            |within: &Path| !within.iter().any(|it| files::is_clutter(&it.to_string_lossy()));
        own.iter().flat_map(fs::canonicalize).any(|own| path.strip_prefix(own).is_ok_and(is_seen))
    }

    pub(super) fn gather(&self) -> io::Result<Gathered> {
        let mut notes = Vec::from_iter(self.is_late.then(|| "This was handed in late.".into()));
        let (download, parts) = match &self.source {
            Source::Whole(path) => {
                return Ok(Gathered { path: path.clone(), notes, _scratch: None });
            }
            Source::Parts(download, parts) => (download, latest_versions(parts, &mut notes)),
        };
        let scratch = Scratch::new()?;
        let folder = scratch.path().join(&self.name);
        if download.is_dir() {
            fs::create_dir(&folder)?;
            for Part { entry, name, .. } in &parts {
                files::copy_all(&download.join(entry), &folder.join(name), Quota::PROGRAM)?;
            }
        } else {
            files::unzip_some(download, &folder, Quota::PROGRAM, |path| {
                parts.iter().find_map(|Part { entry, name, .. }| {
                    let rest = path.strip_prefix(entry.as_str())?;
                    (rest.is_empty() || rest.starts_with('/')).then(|| format!("{name}{rest}"))
                })
            })?;
        }
        let names = files::list(&folder, Quota::PROGRAM)?;
        let path = match Vec::from_iter(names.iter().filter(|name| !is_document(name)))[..] {
            [only] if names.len() == 1 || files::is_zip(Path::new(only)) => folder.join(only),
            _ => {
                restore_names(&folder, &parts, &names)?;
                folder
            }
        };
        Ok(Gathered { path, notes, _scratch: Some(scratch) })
    }
}

impl Gathered {
    /// Returns a hash of the files' names and contents.
    pub fn digest(&self) -> io::Result<String> {
        let hash = |path: &Path| {
            let mut bytes = Vec::new();
            io::copy(&mut io::Read::take(fs::File::open(path)?, Quota::PROGRAM.bytes), &mut bytes)?;
            io::Result::Ok((content_hash(&bytes), files::is_executable(path)))
        };
        let hashes = if self.path.is_dir() {
            let names = files::list(&self.path, Quota::PROGRAM)?.into_iter();
            names
                .map(|name| Ok((hash(&self.path.join(&name))?, name)))
                .collect::<io::Result<_>>()?
        } else if self.path.is_file() {
            vec![(
                hash(&self.path)?,
                self.path.file_name().unwrap_or_default().display().to_string(),
            )]
        } else {
            Vec::new()
        };
        Ok(content_hash(format!("{hashes:?}").as_bytes()).into())
    }
}

/// Gives back their first names to the files that only work under those. Of two that then have one
/// name, the later is kept.
fn latest_versions(parts: &[Part], notes: &mut Vec<String>) -> Vec<Part> {
    let is_fixed = |name: &String| {
        ["py", "java", "jar", "zip"].iter().any(|extension| has_extension(name, extension))
            || ["run", "config.json", "world.txt", "arena.json"].contains(&&*name.to_lowercase())
    };
    let mut kept: Vec<Part> = Vec::new();
    for part in parts {
        let first = first_name(&part.name).filter(|name| part.may_be_counted && is_fixed(name));
        let name = first.unwrap_or_else(|| part.name.clone());
        for older in kept.extract_if(.., |older| older.name == name && part.may_be_counted) {
            notes.push(format!("{} was marked in place of {}.", part.entry, older.entry));
        }
        kept.push(Part { name, ..part.clone() });
    }
    kept
}

/// A map may really be called `level-1.txt`, so it loses its count only if the other files ask for it
/// by the shorter name alone.
fn restore_names(folder: &Path, parts: &[Part], names: &[String]) -> io::Result<()> {
    let counted = parts.iter().filter(|part| part.may_be_counted);
    let counted: Vec<_> =
        counted.filter_map(|it| Some((&it.name, first_name(&it.name)?))).collect();
    if counted.is_empty() {
        return Ok(());
    }
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() <= MAX_SEARCHED_BYTES);
    let paths = names.iter().map(|name| folder.join(name)).filter(is_small);
    let text: String = paths.flat_map(fs::read).map(|bytes| decode_text(&bytes)).collect();
    for (name, first) in counted {
        if text.contains(&first) && !text.contains(name.as_str()) {
            fs::rename(folder.join(name), folder.join(first))?;
        }
    }
    Ok(())
}

pub(super) fn is_document(name: &str) -> bool {
    DOCUMENTS.iter().any(|extension| has_extension(name, extension))
}

/// Makes a name that any system takes for a folder.
pub(super) fn safe_name(name: &str) -> String {
    let safe = |c: char| if c.is_control() || r#"/\:*?"<>|"#.contains(c) { '_' } else { c };
    let name: String = name.chars().map(safe).collect();
    let name = name[..name.floor_char_boundary(120)].trim_matches(['.', ' ']);
    if name.is_empty() { "submission".into() } else { name.into() }
}
