//! Tells which files of a repository are no part of its pack, and words what is said of them.

use std::{cmp::Reverse, collections::BTreeSet};

use labcade_game_api::pack::{
    Finding, PackFiles, comparable_path, file_name, folder_of, has_extension, is_picture,
    short_list,
};

/// No game reads files with these extensions. Leaving them out keeps a student's code out of replays.
const UNUSED_EXTENSIONS: &str = "java class jar war gradle iml kt kts pde py pyc pyd whl ipynb c \
    cpp h hpp o a rs rlib rmeta cs js ts css html wasm exe dll so dylib lib pdb apk dmg msi iso \
    bat sh log lock exec hprof db sqlite pdf doc docx ppt pptx xls xlsx odt odp key ttf otf \
    woff woff2 mp3 wav ogg flac m4a aac aif aiff mid mp4 mov avi mkv webm m4v wmv flv mpg mpeg gif \
    bmp tif tiff webp heic svg ico icns psd xcf kra ai ase aseprite blend";
const ARCHIVE_EXTENSIONS: &str = "zip tar gz tgz 7z rar xz bz2 zst";
/// The folders that tools fill with other people's code and with reports.
const TOOL_FOLDERS: &str = "node_modules __pycache__ venv site-packages javadoc jacoco";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn has_archive_name(path: &str) -> bool {
    is_in(ARCHIVE_EXTENSIONS, extension(path))
}

pub fn is_tool_folder(name: &str) -> bool {
    is_in(TOOL_FOLDERS, name)
}

/// Returns true if no game can use a file, going by its path.
pub fn is_unused(path: &str) -> bool {
    is_in(UNUSED_EXTENSIONS, extension(path))
        || has_archive_name(path)
        || folder_of(path).split('/').any(is_tool_folder)
}

/// Makes a test for the pictures that a pack with these texts may show. Those are its sprites, and
/// any whose name ends a line, as in an adventure's page.
pub fn used_pictures(texts: &PackFiles) -> impl Fn(&str) -> bool + use<> {
    let mut named = BTreeSet::new();
    for (path, _) in texts.files().filter(|(path, _)| has_extension(path, "txt")) {
        let text = texts.text(path).unwrap_or_default();
        let ends = text.lines().filter_map(|line| line.rsplit(['/', '\\', ':']).next());
        let ends = ends.map(|end| end.trim().trim_matches(['"', '“', '”']));
        named.extend(ends.filter(|end| is_picture(end)).map(comparable_path));
    }
    move |path| {
        file_name(folder_of(path)).eq_ignore_ascii_case("sprites")
            || named.contains(&comparable_path(file_name(path)))
    }
}

/// Files by path and size in bytes.
pub type Sizes = Vec<(String, u64)>;

/// Makes the warning that names the files left out of the pack `name`, the largest first.
pub fn warning(name: &str, mut files: Sizes) -> Option<Finding> {
    files.sort_by_key(|(_, size)| Reverse(*size));
    let paths: Vec<_> = files.iter().map(|(path, _)| format!("{path:.200}")).collect();
    let message = format!("these are no part of a pack, and are left out: {}", short_list(&paths));
    (!files.is_empty()).then(|| Finding::new("skipped", name, None, message))
}

/// Names the files over 1 MiB that do most to put a pack over its limit, to end a message with.
pub fn largest(mut files: Sizes) -> String {
    files.retain(|(_, size)| *size > 1 << 20);
    files.sort_by_key(|(_, size)| Reverse(*size));
    let named =
        files.iter().take(3).map(|(path, size)| format!("{path:.200} ({} MiB)", size >> 20));
    match Vec::from_iter(named) {
        none if none.is_empty() => String::new(),
        named => format!("; its largest files include {}", short_list(&named)),
    }
}
