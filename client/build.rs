//! Packs the sprites and the font into one atlas, and gathers the sounds.

#[path = "src/gfx/atlas.rs"]
mod atlas;

use std::{cmp::Reverse, env, error::Error, fs, path::Path, process::ExitCode};

use atlas::{Corner, GLYPH_SIDE, Index, PURE_WHITE, Packed, WIDTH};
use labcade_art::{Library, bundle_sounds, bundle_sprites};
use labcade_prebuild::{FONT, fetch_npm_files};

const SPRITES: &str = "../assets/sprites";
const SOUNDS: &str = "../assets/sounds";
/// The tallest texture that every graphics card in use can hold.
const MAX_HEIGHT: usize = 4096;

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
    let mut shelves = Shelves::default();
    let mut index = Index { white: shelves.add(1, &[PURE_WHITE]), ..Index::default() };
    if let Some(bytes) = font(&out) {
        let font = fontdue::Font::from_bytes(bytes, fontdue::FontSettings::default())?;
        let mut characters: Vec<char> = font.chars().keys().copied().collect();
        characters.sort_unstable();
        for character in characters {
            index.glyphs.insert(character, shelves.add(GLYPH_SIDE, &glyph(&font, character)));
        }
    }
    let library = Library::sprites(&bundle_sprites(Path::new(SPRITES))?)?;
    let mut sprites: Vec<_> = library.iter().collect();
    sprites.sort_by_key(|(_, _, sprite)| Reverse(sprite.height));
    for (sheet, name, sprite) in sprites {
        let frames = sprite.frames.iter().map(|frame| shelves.add(sprite.width as usize, frame));
        let (size, style) = ([sprite.width, sprite.height], sprite.style.clone());
        index.sprites.insert(sheet, name, Packed { size, frames: frames.collect(), style });
    }
    if shelves.pixels.len() > WIDTH * MAX_HEIGHT {
        return Err(format!("the sprites do not fit in {WIDTH} x {MAX_HEIGHT} pixels").into());
    }
    fs::write(out.join("atlas.pixels"), shelves.pixels)?;
    fs::write(out.join("atlas.json"), serde_json::to_string(&index)?)?;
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
            pixels[y * GLYPH_SIDE + x] = PURE_WHITE;
        }
    }
    pixels
}

/// Packs frames side by side, in rows that are as tall as their tallest frame.
#[derive(Default)]
struct Shelves {
    pixels: Vec<u8>,
    left: usize,
    top: usize,
}

impl Shelves {
    /// Adds a frame with its edges repeated once all round, so that no neighbour bleeds into it.
    fn add(&mut self, width: usize, frame: &[u8]) -> Corner {
        let height = frame.len() / width;
        if self.left + width + 2 > WIDTH {
            (self.left, self.top) = (0, self.pixels.len() / WIDTH);
        }
        self.pixels.resize(self.pixels.len().max((self.top + height + 2) * WIDTH), b'.');
        for y in 0..height + 2 {
            let row = &frame[(y.clamp(1, height) - 1) * width..][..width];
            let place = &mut self.pixels[(self.top + y) * WIDTH + self.left..][..width + 2];
            place[1..=width].copy_from_slice(row);
            (place[0], place[width + 1]) = (row[0], row[width - 1]);
        }
        let corner = [self.left as u16 + 1, self.top as u16 + 1];
        self.left += width + 2;
        corner
    }
}
