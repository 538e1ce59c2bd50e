//! The files that the sources do not hold: the browser client, the pages' renderer and the font.
//! `make` puts them under `target/`, and `build.rs` provides any others under `OUT_DIR`.

use rust_embed::{Embed, EmbeddedFile};

#[derive(Embed)]
#[folder = "../target/web"]
#[allow_missing = true]
struct MadeWeb;

#[derive(Embed)]
#[folder = "../target/font"]
#[allow_missing = true]
struct MadeFont;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// This stands in for every page when the renderer is missing, since each would stay blank.
pub const NO_RENDERER_PAGE: &str = include_str!("no-renderer.html");

/// Finds a file by its name under `/static/`.
pub fn get(name: &str) -> Option<EmbeddedFile> {
    let places = [MadeWeb::get, MadeFont::get, BuiltWeb::get, BuiltFont::get];
    places.iter().find_map(|get| get(name))
}

/// Says whether the server has Preact, which the pages are drawn with.
pub fn has_renderer() -> bool {
    get("preact.js").is_some()
}

/// Logs each part that the build lacked, with the command that mends it.
pub fn warn_of_missing_parts() {
    if !has_renderer() {
        tracing::warn!(
            "built without npm, so the web pages do not work; install npm (on Debian: sudo apt \
             install npm), then run make or `cargo install --force` again"
        );
    }
    if get("labcade.wasm").is_none() {
        tracing::warn!(
            "built without the browser client, so only labcade and labcade-term can play and \
             watch; run `rustup target add wasm32-unknown-unknown`, then run make or \
             `cargo install --force` again"
        );
    }
}
