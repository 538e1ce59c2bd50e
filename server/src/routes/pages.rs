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
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use labcade_game_api::pack::content_hash;
use labcade_shared::Name;
use mime_guess::{Mime, mime};
use rust_embed::{Embed, EmbeddedFile};

use super::embedded;

#[derive(Embed)]
#[folder = "../assets/web"]
struct Pages;

/// Every page is this file, which loads the script and the styles in the page's own folder.
const PAGE_TEMPLATE: &str = "page.html";
const WASM: &str = "labcade.wasm";
const FONT: &str = "PressStart2P.ttf";
const FONT_FACE: &str =
    r#"@font-face { font-family: "Press Start 2P"; src: url(PressStart2P.ttf); }"#;
const SOURCES_ARE_GONE: &str = "This debug build of labcade-server reads its pages from the \
    sources that it was built from, and they are gone. Install it again, without --debug.";

/// A page loads nothing from another host and runs no inline script, and no other site may frame it.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    img-src 'self' blob: data:; base-uri 'self'; form-action 'self'; frame-ancestors 'self'";

/// A hash of the pages and the browser client. Pages and welcomes both carry it, so that a page that
/// was left open notices a newer server. It is empty in a server built without the browser client.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    let Some(wasm) = embedded::get(WASM) else { return String::new() };
    let files = Pages::iter().filter_map(|name| Pages::get(&name)).chain([wasm]);
    content_hash(&files.flat_map(|file| file.metadata.sha256_hash()).collect::<Vec<_>>()).into()
});

/// Returns the routes of every page, and of `/static/`.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let page = |name: &'static str, title: &'static str, root: &'static str| {
        get(move |headers| answer(headers, move || Some(Content::page(name, title, root))))
    };
    let asset = |Path(name): Path<String>, headers| answer(headers, move || Content::asset(&name));
    Router::new()
        .route("/", page("lobby", "Labcade", "./"))
        .route("/play", page("play", "Labcade", "./"))
        .route("/watch/{room}", page("play", "Labcade", "../"))
        .route("/replay/{id}", page("play", "Labcade", "../"))
        .route("/wall", page("wall", "Labcade wall", "./"))
        .route("/admin", page("admin", "Labcade dashboard", "./"))
        .route("/editor", page("editor", "Labcade editor", "./"))
        .route("/kits", page("kits", "Labcade kits", "./"))
        .route("/work", page("work", "Labcade coursework", "./"))
        .route("/static/{*name}", get(asset))
}

/// A page or a static file, ready to be sent.
struct Content {
    media_type: Mime,
    /// A hash of the bytes, which serves as the ETag.
    hash: Name,
    bytes: Bytes,
}

impl Content {
    /// Fills in the template for the page in the folder `name`. `root` leads from the page's address
    /// to the server's, wherever a proxy has put that.
    fn page(name: &str, title: &str, root: &str) -> Self {
        let html = match Pages::get(PAGE_TEMPLATE) {
            None => SOURCES_ARE_GONE.as_bytes().into(),
            Some(_) if !embedded::has_renderer() => embedded::NO_RENDERER_PAGE.as_bytes().into(),
            Some(file) => file.data,
        };
        let html = String::from_utf8_lossy(&html)
            .replace("{{page}}", name)
            .replace("{{title}}", title)
            .replace("{{root}}", root)
            .replace("{{build}}", &BUILD);
        Self::text(PAGE_TEMPLATE, html)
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
        Some(Self {
            media_type: media_type(name),
            hash: content_hash(&metadata.sha256_hash()),
            bytes,
        })
    }

    fn text(name: &str, text: String) -> Self {
        Self {
            media_type: media_type(name),
            hash: content_hash(text.as_bytes()),
            bytes: text.into(),
        }
    }

    /// Returns the compressed bytes. The lock is held while compressing, so a file is compressed only
    /// once even if a whole class asks for it in the same second.
    fn gzipped(&self) -> Option<Bytes> {
        static CACHE: LazyLock<Mutex<HashMap<Name, Bytes>>> = LazyLock::new(Mutex::default);
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.contains_key(&self.hash) {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(&self.bytes).ok()?;
            cache.insert(self.hash.clone(), encoder.finish().ok()?.into());
        }
        cache.get(&self.hash).cloned()
    }

    fn response(self, request: &HeaderMap) -> Option<Response> {
        let etag: ETag = format!("W/\"{}\"", self.hash).parse().ok()?;
        let is_unchanged = request
            .typed_get::<IfNoneMatch>()
            .is_some_and(|known| !known.precondition_passes(&etag));
        let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
        let mut response = if is_unchanged {
            StatusCode::NOT_MODIFIED.into_response()
        } else if self.media_type != mime::IMAGE_PNG
            && accepted.is_some_and(|it| it.contains("gzip"))
        {
            ([(header::CONTENT_ENCODING, "gzip")], self.gzipped()?).into_response()
        } else {
            self.bytes.into_response()
        };
        response.headers_mut().typed_insert(etag);
        let charset = if self.media_type.type_() == mime::TEXT { "; charset=utf-8" } else { "" };
        let headers = [
            (header::CONTENT_TYPE, &*format!("{}{charset}", self.media_type)),
            // A browser keeps the file but checks it at each use, so that a cached client never
            // meets a newer server.
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "Accept-Encoding"),
            (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        Some((headers, response).into_response())
    }
}

fn media_type(name: &str) -> Mime {
    mime_guess::from_path(name).first_or_text_plain()
}

/// Answers with some content, or with 404. Reading and compressing it may block.
async fn answer(
    request: HeaderMap,
    content: impl FnOnce() -> Option<Content> + Send + 'static,
) -> Response {
    let response = tokio::task::spawn_blocking(move || content()?.response(&request)).await;
    response.ok().flatten().unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
}
