//! Packs the browser client into a page, so that replays play from a file on disk.

use base64::{Engine, engine::general_purpose::STANDARD};
use miniz_oxide::deflate::compress_to_vec_zlib;

const CLIENT_FILES: [&str; 3] = ["gl.js", "audio.js", "labcade.wasm"];
/// A page on disk cannot import a module, so these become one, with each after those that it needs.
const MODULES: [&str; 4] = [
    include_str!("../../../../assets/web/lib/system-font.js"),
    include_str!("../../../../assets/web/lib/client.js"),
    include_str!("../../../../assets/web/lib/stills.js"),
    include_str!("../../../../assets/web/report/main.js"),
];
const COMPRESSION_LEVEL: u8 = 6;

/// The browser client, ready to go in any number of pages.
#[derive(Clone, Debug)]
pub struct Player {
    pub(super) html: String,
}

impl Player {
    /// Packs the client. `built` finds one of its files by the name that it has under `/static/`.
    /// Returns `None` if the server was built without them.
    pub fn new(built: impl Fn(&str) -> Option<Vec<u8>>) -> Option<Self> {
        let mut html = String::from("<canvas id=\"glcanvas\" aria-hidden=\"true\"></canvas>\n");
        for name in CLIENT_FILES {
            let packed = STANDARD.encode(compress_to_vec_zlib(&built(name)?, COMPRESSION_LEVEL));
            html +=
                &format!("<script type=\"text/plain\" data-file=\"{name}\">{packed}</script>\n");
        }
        let script = MODULES.map(without_import).concat();
        html += &format!("<script type=\"module\">\n{script}</script>");
        Some(Self { html })
    }
}

/// Returns all that follows a module's only `import`, or the whole module if it has none.
fn without_import(module: &str) -> &str {
    let rest = module.split_once("\nimport ").and_then(|(_, rest)| rest.split_once(';'));
    rest.map_or(module, |(_, rest)| rest)
}
