//! The web pages and the browser client. A release build embeds them; a debug build reads them
//! from the source tree, so that an edit shows on the next reload.

use std::{
    collections::HashMap,
    io::Write,
    sync::{LazyLock, Mutex, PoisonError},
};

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use labcade_game_api::pack::content_hash;
use rust_embed::{Embed, EmbeddedFile};

use super::embedded;

#[derive(Embed)]
#[folder = "../assets/web"]
struct Pages;

const WASM: &str = "labcade.wasm";
const FONT: &str = "PressStart2P.ttf";
const FONT_FACE: &str =
    r#"@font-face { font-family: "Press Start 2P"; src: url(PressStart2P.ttf); }"#;
const SOURCES_ARE_GONE: &str = "This debug build of labcade-server reads its pages from the \
    sources that it was built from, and they are gone. Install it again, without --debug.";

/// Nothing comes from another host, no text can become a script, and no other site may frame us.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    img-src 'self' blob: data:; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

/// Changes whenever the browser client does. Pages and welcomes both carry it, so that a page
/// left open notices a newer server. It is empty in a server built without the browser client.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    let Some(wasm) = embedded::get(WASM) else { return String::new() };
    let files = Pages::iter().filter_map(|name| Pages::get(&name)).chain([wasm]);
    content_hash(&files.flat_map(|file| file.metadata.sha256_hash()).collect::<Vec<_>>()).into()
});

/// The routes of every page, and of `/static/`.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let page = |file: &'static str, root: &'static str| {
        get(move |headers| answer(headers, move || Some(Content::page(file, root))))
    };
    let asset = |Path(name): Path<String>, headers| answer(headers, move || Content::asset(&name));
    Router::new()
        .route("/", page("lobby.html", "./"))
        .route("/play", page("play.html", "./"))
        .route("/watch/{room}", page("play.html", "../"))
        .route("/replay/{id}", page("play.html", "../"))
        .route("/wall", page("wall.html", "./"))
        .route("/admin", page("admin.html", "./"))
        .route("/editor", page("editor.html", "./"))
        .route("/static/{*name}", get(asset))
}

struct Content {
    media_type: &'static str,
    tag: String,
    bytes: Bytes,
}

impl Content {
    /// `root` leads from the page's address to the server's, wherever a proxy has put that.
    fn page(file: &str, root: &str) -> Self {
        let html = match Pages::get(file) {
            None => SOURCES_ARE_GONE.as_bytes().into(),
            Some(_) if !embedded::has_renderer() => embedded::NO_RENDERER_PAGE.as_bytes().into(),
            Some(file) => file.data,
        };
        Self::text(
            file,
            String::from_utf8_lossy(&html).replace("{{root}}", root).replace("{{build}}", &BUILD),
        )
    }

    fn asset(name: &str) -> Option<Self> {
        if name == "font.css" {
            return Some(Self::text(
                name,
                if embedded::get(FONT).is_some() { FONT_FACE } else { "" }.into(),
            ));
        }
        if name.contains("..") {
            return None;
        }
        let EmbeddedFile { data, metadata } = Pages::get(name).or_else(|| embedded::get(name))?;
        let bytes = match data {
            std::borrow::Cow::Borrowed(embedded) => Bytes::from_static(embedded),
            std::borrow::Cow::Owned(read) => read.into(),
        };
        Some(Self { media_type: media_type(name), tag: tag(&metadata.sha256_hash()), bytes })
    }

    fn text(name: &str, text: String) -> Self {
        Self { media_type: media_type(name), tag: tag(text.as_bytes()), bytes: text.into() }
    }

    /// Compressed once, however many of a class ask in the same second.
    fn gzipped(&self) -> Option<Bytes> {
        static DONE: LazyLock<Mutex<HashMap<String, Bytes>>> = LazyLock::new(Mutex::default);
        let mut done = DONE.lock().unwrap_or_else(PoisonError::into_inner);
        if !done.contains_key(&self.tag) {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&self.bytes).ok()?;
            done.insert(self.tag.clone(), encoder.finish().ok()?.into());
        }
        done.get(&self.tag).cloned()
    }

    fn response(self, request: &HeaderMap) -> Response {
        let mentions = |name, word: &str| {
            request
                .get(name)
                .and_then(|value| value.to_str().ok())
                .is_some_and(|value| value.contains(word))
        };
        let headers = [
            (header::CONTENT_TYPE, self.media_type),
            (header::ETAG, &format!("W/\"{}\"", self.tag)),
            // Kept, but checked on each use: a cached client never meets a newer server.
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "Accept-Encoding"),
            (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        if mentions(header::IF_NONE_MATCH, &self.tag) {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }
        let worth_it = self.media_type != "image/png" && mentions(header::ACCEPT_ENCODING, "gzip");
        match worth_it.then(|| self.gzipped()).flatten() {
            Some(gzipped) => {
                (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response()
            }
            None => (headers, self.bytes).into_response(),
        }
    }
}

async fn answer(
    request: HeaderMap,
    content: impl FnOnce() -> Option<Content> + Send + 'static,
) -> Response {
    let response = tokio::task::spawn_blocking(move || Some(content()?.response(&request))).await;
    response.ok().flatten().unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
}

fn tag(bytes: &[u8]) -> String {
    content_hash(bytes).into()
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "wasm" => "application/wasm",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "ttf" => "font/ttf",
        _ => "text/plain; charset=utf-8",
    }
}
