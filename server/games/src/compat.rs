//! Deprecated names, kept so that programs written with them still compile.

use crate::pack::{PackFiles, shipped_files};

/// Calls [`shipped_files`].
#[deprecated = "use `shipped_files`"]
pub fn shipped_source(game: &str, pack: &str) -> Option<PackFiles> {
    shipped_files(game, pack)
}
