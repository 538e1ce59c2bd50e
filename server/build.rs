//! Provides the files that the server embeds and that `make` has not put under `target/`, so that
//! `cargo install` gives the whole product. `src/routes/embedded.rs` reads both places.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use labcade_prebuild::{Result, build_browser_client, fetch_npm_files, has_npm_files};

/// The browser client is built from these.
const CLIENT_SOURCES: [&str; 4] = ["client", "shared", "assets", "Cargo.lock"];

fn main() -> Result<()> {
    let sources = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let from_make = sources.join("target");
    let embeds_files = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    labcade_prebuild::declare_corpus_cfg();

    // `make` creates this folder even when it fails, and has then told the user why.
    if from_make.join("web").exists() {
        if embeds_files {
            watch(&from_make.join("web"));
            watch(&from_make.join("font"));
        }
    } else if embeds_files || is_cargo_checkout(&sources) {
        // Other builds skip this, since the browser client takes longer than a check or a test.
        for folder in CLIENT_SOURCES {
            watch(&sources.join(folder));
        }
        if let Err(error) = build_browser_client(&sources, &out) {
            warn(&out, &format!("Browsers will not be able to play, because {error}"));
        }
    }
    if !has_npm_files(&from_make)
        && let Err(error) = fetch_npm_files(&out)
    {
        warn(&out, &format!("The web pages will not work, because {error}"));
    }
    if embeds_files {
        watch(&sources.join("assets/web"));
    }

    // The derive takes only a literal path, so the declarations are written here.
    let declare = |name: &str, folder: &str| {
        let folder = out.join(folder);
        format!("#[derive(Embed)] #[folder = {folder:?}] #[allow_missing = true] struct {name};\n")
    };
    let declarations = declare("BuiltWeb", "web") + &declare("BuiltFont", "font");
    Ok(fs::write(out.join("embedded.rs"), declarations)?)
}

/// Says whether cargo fetched the sources itself, as `cargo install --git --debug` does.
fn is_cargo_checkout(sources: &Path) -> bool {
    sources.join(".cargo-ok").exists()
}

fn watch(path: &Path) {
    if path.exists() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// Tells the user what is missing, and has the next build try again.
fn warn(out: &Path, fault: &str) {
    println!("cargo::warning={fault}, then build again (cargo install needs --force).");
    // Cargo reruns a build script for as long as a watched file is missing.
    println!("cargo::rerun-if-changed={}", out.join("never-written").display());
}
