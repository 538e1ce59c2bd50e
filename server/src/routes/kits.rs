//! The kits' downloads. They hold nothing of a lab's, so they need no code.

use std::sync::OnceLock;

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use labcade_game_api::pack::PackFiles;
use labcade_lab::packs::ZipBuilder;
use labcade_programs::kits::Language;

use super::downloads::{ZIP, attachment};
use crate::starters;

/// A download, which is zipped when it is first asked for.
type Zipped = OnceLock<Option<Vec<u8>>>;

pub async fn python() -> Response {
    static ZIPPED: Zipped = OnceLock::new();
    download("labcade-python", Language::Python, &ZIPPED)
}

pub async fn java() -> Response {
    static ZIPPED: Zipped = OnceLock::new();
    download("labcade-java", Language::Java, &ZIPPED)
}

fn download(name: &str, language: Language, zipped: &'static Zipped) -> Response {
    let zip = || {
        let mut zip = ZipBuilder::default();
        zip.add(&format!("{name}/"), &PackFiles::folder(starters::download(language))).ok()?;
        zip.finish().ok()
    };
    match zipped.get_or_init(zip) {
        Some(bytes) => attachment(&format!("{name}.zip"), ZIP, bytes.as_slice()),
        None => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
