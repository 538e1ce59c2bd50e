//! Fetches and builds the files that the programs embed and that the sources do not hold: the font,
//! the pages' renderer, the editor's CodeMirror and the browser client.
//!
//! `make` runs this as a program, once for all profiles, and the files go under `target/`. Build
//! scripts call it for whatever `make` has not provided, as in `cargo install`, and the files go
//! under `OUT_DIR`. Both places have the same layout. Every build starts with this crate, so it has
//! no dependencies.

mod codemirror;

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// The pixel font.
pub const FONT: &str = "font/PressStart2P.ttf";
/// Preact with htm, as one module.
pub const RENDERER: &str = "web/preact.js";
/// The window client, compiled for browsers.
pub const BROWSER_CLIENT: &str = "web/labcade.wasm";

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// htm's module has Preact inside it, and only Preact's own package has Preact's licence.
const NPM_PACKAGES: [&str; 3] =
    ["@expo-google-fonts/press-start-2p@0.4.1", "htm@3.1.1", "preact@10.6.6"];
/// Each file's path under `node_modules`, and the path that it is copied to.
const NPM_FILES: [(&str, &str); 5] = [
    ("@expo-google-fonts/press-start-2p/400Regular/PressStart2P_400Regular.ttf", FONT),
    ("@expo-google-fonts/press-start-2p/LICENSE_FONT", "font/OFL.txt"),
    ("htm/preact/standalone.module.js", RENDERER),
    ("htm/LICENSE", "web/htm-licence.txt"),
    ("preact/LICENSE", "web/preact-licence.txt"),
];
/// The crates whose JavaScript the browser client needs, each with the file in its `js` folder.
const CRATE_SCRIPTS: [(&str, &str); 2] = [("miniquad", "gl.js"), ("quad-snd", "audio.js")];

/// An error's text is for the user, and says how to mend the fault.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Says whether `out` has all that [`fetch_npm_files`] puts there.
pub fn has_npm_files(out: &Path) -> bool {
    NPM_FILES.iter().all(|(_, name)| out.join(name).exists()) && codemirror::is_in(out)
}

/// Fetches the font, the renderer and CodeMirror into `out` with npm, unless they are there already.
pub fn fetch_npm_files(out: &Path) -> Result<()> {
    if has_npm_files(out) {
        return Ok(());
    }
    let packages: Vec<_> =
        NPM_PACKAGES.map(String::from).into_iter().chain(codemirror::packages()).collect();
    let prefix = out.join("npm");
    fs::create_dir_all(&prefix)?;
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(["install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts"])
        .args(["--prefer-offline", "--loglevel=error", "--prefix"])
        .arg(&prefix)
        .args(&packages)
        .stdout(Stdio::null())
        .status()
        .map_err(|_| "npm is not installed. Install it (on Debian: sudo apt install npm)")?;
    if !status.success() {
        let packages = packages.join(" ");
        return Err(format!("npm failed. Make `npm install {packages}` work").into());
    }
    for (source, name) in NPM_FILES {
        copy_if_changed(&prefix.join("node_modules").join(source), &out.join(name))?;
    }
    codemirror::copy(&prefix.join("node_modules"), out)?;
    Ok(fs::remove_dir_all(prefix)?)
}

/// Builds the browser client from the workspace in `sources`, and puts it in `out`.
pub fn build_browser_client(sources: &Path, out: &Path) -> Result<()> {
    if !has_wasm_target() {
        let mend = format!("rustup target add {WASM_TARGET}");
        return Err(format!("Rust's wasm target is not installed. Run `{mend}`").into());
    }
    let target_dir = out.join("wasm");
    let build = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .current_dir(sources)
        .args(["build", "--locked", "--package", "labcade", "--profile", "wasm"])
        .args(["--target", WASM_TARGET, "--message-format", "json-render-diagnostics"])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        // The page supplies the functions that the program imports. This setting also overrides
        // any flags that are meant for the native programs.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Clink-arg=--import-undefined")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .stderr(Stdio::inherit())
        .output()?;
    if !build.status.success() {
        return Err("it failed to compile. Mend the errors that `make browser-client` shows".into());
    }
    let messages = String::from_utf8(build.stdout)?;
    for (name, script) in CRATE_SCRIPTS {
        let folder = crate_folder(&messages, name).ok_or(format!("cargo did not build {name}"))?;
        copy_if_changed(&folder.join("js").join(script), &out.join("web").join(script))?;
    }
    let wasm = target_dir.join(WASM_TARGET).join("wasm/labcade.wasm");
    copy_if_changed(&wasm, &out.join(BROWSER_CLIENT))
}

/// Sets `cfg(has_corpus)` from a build script, if `LABCADE_CORPUS` names a folder. Tests that read
/// the corpus are ignored without it, so that they are reported as skipped.
pub fn declare_corpus_cfg() {
    println!("cargo::rustc-check-cfg=cfg(has_corpus)");
    println!("cargo::rerun-if-env-changed=LABCADE_CORPUS");
    if env::var_os("LABCADE_CORPUS").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=has_corpus");
    }
}

fn has_wasm_target() -> bool {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--print", "target-libdir", "--target", WASM_TARGET])
        .output()
        .is_ok_and(|rustc| Path::new(String::from_utf8_lossy(&rustc.stdout).trim()).is_dir())
}

/// Finds a crate's sources in cargo's JSON messages. A JSON parser would take longer to compile
/// than all the rest of this step.
fn crate_folder(messages: &str, name: &str) -> Option<PathBuf> {
    let id = format!("#{name}@");
    let (_, rest) = messages
        .lines()
        .filter(|message| message.contains(&id))
        .find_map(|message| message.split_once(r#""manifest_path":""#))?;
    let (folder, _) = rest.split_once("Cargo.toml\"")?;
    Some(folder.replace(r"\\", r"\").into())
}

/// An unchanged file keeps its date, so that the programs are not rebuilt for nothing.
fn copy_if_changed(from: &Path, to: &Path) -> Result<()> {
    let bytes = fs::read(from).map_err(|error| format!("{}: {error}", from.display()))?;
    if fs::read(to).is_ok_and(|present| present == bytes) {
        return Ok(());
    }
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(fs::write(to, bytes)?)
}
