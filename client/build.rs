//! Checks and gathers the sprites and the sounds, and draws the font's characters.

use std::{env, error::Error, fs, path::Path, process::ExitCode};

use labcade_art::{bundle_sounds, bundle_sprites};
use labcade_prebuild::{FONT, fetch_npm_files};

const SPRITES: &str = "../assets/sprites";
const SOUNDS: &str = "../assets/sounds";
/// A character's width and height in the font's own pixels, as `gfx::atlas` reads them.
const GLYPH_SIDE: usize = 8;

fn main() -> ExitCode {
    if let Err(error) = build() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    for watched in [SPRITES, SOUNDS] {
        println!("cargo::rerun-if-changed={watched}");
    }
    let mut glyphs = Vec::new();
    if let Some(bytes) = font(&out) {
        let font = fontdue::Font::from_bytes(bytes, fontdue::FontSettings::default())?;
        let mut characters: Vec<char> = font.chars().keys().copied().collect();
        characters.sort_unstable();
        for character in characters {
            glyphs.extend(character.to_string().bytes().chain(glyph(&font, character)));
        }
    }
    fs::write(out.join("glyphs.txt"), glyphs)?;
    fs::write(out.join("sprites.txt"), bundle_sprites(Path::new(SPRITES))?)?;
    Ok(fs::write(out.join("sounds.txt"), bundle_sounds(Path::new(SOUNDS))?)?)
}

/// Reads the font that `make` has fetched, or else fetches it into `out`. Without the font, the
/// client uses macroquad's own.
fn font(out: &Path) -> Option<Vec<u8>> {
    let from_make = Path::new("../target").join(FONT);
    if let Ok(bytes) = fs::read(&from_make) {
        return Some(bytes);
    }
    if let Err(error) = fetch_npm_files(out) {
        println!(
            "cargo::warning=The window will use a plainer font, because {error}, then build again \
             (cargo install needs --force)."
        );
        // Cargo reruns a build script for as long as a watched file is missing.
        println!("cargo::rerun-if-changed={}", from_make.display());
    }
    fs::read(out.join(FONT)).ok()
}

/// Draws a character in its square. The font is drawn on that grid, so nothing is lost.
fn glyph(font: &fontdue::Font, character: char) -> Vec<u8> {
    let (metrics, coverage) = font.rasterize(character, GLYPH_SIDE as f32);
    let top = GLYPH_SIDE as i32 - metrics.ymin - metrics.height as i32;
    let inside = |at: i32| usize::try_from(at).ok().filter(|&at| at < GLYPH_SIDE);
    let mut pixels = vec![b'.'; GLYPH_SIDE * GLYPH_SIDE];
    for (at, _) in coverage.iter().enumerate().filter(|(_, covered)| **covered > 127) {
        let (x, y) = ((at % metrics.width) as i32, (at / metrics.width) as i32);
        if let (Some(x), Some(y)) = (inside(metrics.xmin + x), inside(top + y)) {
            pixels[y * GLYPH_SIDE + x] = b'#';
        }
    }
    pixels
}
