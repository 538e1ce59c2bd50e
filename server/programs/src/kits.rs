//! The sources of the Python and Java kits, which are built into Labcade.

use include_dir::{Dir, include_dir};
use labcade_game_api::pack::has_extension;

static PYTHON: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../kits/python/labcade");
static JAVA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../kits/java/labcade");

/// A language that has a kit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Python 3.9 and later.
    Python,
    /// Java 11 and later.
    Java,
}

/// Lists a kit's files, as paths such as `labcade/game.py` with their texts.
pub fn files(language: Language) -> impl Iterator<Item = (String, &'static str)> {
    let (folder, extensions): (_, &[&str]) = match language {
        Language::Python => (&PYTHON, &["py", "typed"]),
        Language::Java => (&JAVA, &["java"]),
    };
    folder.files().filter_map(move |file| {
        let name = file.path().to_str()?;
        let is_source = extensions.iter().any(|extension| has_extension(name, extension));
        Some((format!("labcade/{name}"), file.contents_utf8().filter(|_| is_source)?))
    })
}
