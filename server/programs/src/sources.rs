//! Notices when an author saves any of a program's files.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use labcade_game_api::pack::has_extension;

use crate::files::{self, Quota};

/// Other files are left out, since a game that writes its high scores must not restart itself.
const WATCHED: [&str; 8] = ["py", "java", "jar", "png", "jpg", "jpeg", "sprite", "wav"];

/// The sizes and dates of a program's sources, pictures and sounds. A save makes two differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Sources {
    /// Looks at these files and folders. A source file may use the files beside it, so they count.
    pub fn look(paths: &[PathBuf]) -> Self {
        let stamp = |path: PathBuf| {
            let file = fs::metadata(&path).ok()?;
            Some((path, file.len(), file.modified().ok()))
        };
        let mut stamps: Vec<_> =
            paths.iter().flat_map(|it| watched(it)).filter_map(stamp).collect();
        stamps.sort();
        Self(stamps)
    }
}

fn watched(path: &Path) -> Vec<PathBuf> {
    let is_watched = |name: &String| {
        name == "run" || WATCHED.iter().any(|extension| has_extension(name, extension))
    };
    if path.is_dir() {
        let names = files::list(path, Quota::PROGRAM).unwrap_or_default();
        return names.into_iter().filter(is_watched).map(|name| path.join(name)).collect();
    }
    let name = path.to_string_lossy();
    let mut paths = vec![path.to_owned()];
    if has_extension(&name, "py") || has_extension(&name, "java") {
        let folder = Path::new(".").join(path).with_file_name("");
        let names = files::list_top(&folder).unwrap_or_default();
        paths.extend(names.into_iter().filter(is_watched).map(|name| folder.join(name)));
    }
    paths
}
