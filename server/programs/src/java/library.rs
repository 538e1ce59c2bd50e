//! Compiles Labcade's own Java sources once, and keeps the classes in the user's cache.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Mutex,
};

use labcade_game_api::pack::content_hash;

use crate::{
    BuildError, Isolation, Scratch,
    cleanup::lock,
    files::{self, Quota},
    kits::{self, Language},
    runtime,
    workspace::Workspace,
};

/// Returns the folder of the Java kit's classes.
pub(crate) fn kit() -> Result<PathBuf, BuildError> {
    let files: Vec<_> = kits::files(Language::Java).collect();
    let sources: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), *text)).collect();
    library("kit", &sources, &[])
}

/// Returns a folder with the classes of these sources, given as paths and texts. It is outside any
/// workspace, and they are compiled with no sandbox.
pub(crate) fn library(
    name: &str,
    sources: &[(&str, &str)],
    classpath: &[PathBuf],
) -> Result<PathBuf, BuildError> {
    /// This stands in for a cache that cannot be written. The lock makes threads share one build.
    static STAND_IN: Mutex<Option<Scratch>> = Mutex::new(None);
    let mut stand_in = lock(&STAND_IN);
    let is_writable =
        |it: &PathBuf| fs::create_dir_all(it).and_then(|()| tempfile::tempfile_in(it)).is_ok();
    let cache = match dirs::cache_dir().map(|it| it.join("labcade/java")).filter(is_writable) {
        Some(cache) => cache,
        None => {
            let scratch = stand_in.take().map_or_else(Scratch::new, Ok)?;
            stand_in.insert(scratch).path().to_owned()
        }
    };
    let folder = cache.join(format!("{name}-{}", fingerprint(sources, classpath)?));
    if folder.is_dir() {
        return Ok(folder);
    }
    let workspace = Workspace::new(&Isolation::Copied)?;
    let classes =
        super::compile(&workspace, sources.iter().copied(), classpath).map_err(|error| {
            BuildError::Unavailable(format!("Labcade's own {name} does not compile here: {error}"))
        })?;
    install(&classes, &cache, &folder)?;
    Ok(folder)
}

/// Hashes all that the classes depend on. A jar counts by its content, since copies of it abound.
fn fingerprint(sources: &[(&str, &str)], classpath: &[PathBuf]) -> Result<String, BuildError> {
    let java = &runtime::java()?.command;
    let release = fs::read_to_string(java.with_file_name("../release")).unwrap_or_default();
    let mut text = format!("{java:?} {release} {sources:?}");
    for entry in classpath {
        let bytes = fs::read(entry).unwrap_or_else(|_| entry.to_string_lossy().as_bytes().into());
        text.push_str(&content_hash(&bytes));
    }
    Ok(content_hash(text.as_bytes()).to_string())
}

/// Makes the folder appear whole, as another process may be looking for it or making it too.
fn install(classes: &Path, cache: &Path, folder: &Path) -> io::Result<()> {
    let partial = tempfile::tempdir_in(cache)?;
    let copy = partial.path().join("classes");
    files::copy_all(classes, &copy, Quota::PROGRAM)?;
    fs::rename(copy, folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
}
