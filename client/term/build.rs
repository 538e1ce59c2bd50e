//! Gathers the sprites, for their glyphs.

use std::{env, error::Error, fs, path::Path};

const SPRITES: &str = "../../assets/sprites";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SPRITES}");
    let bundle = labcade_art::bundle_sprites(Path::new(SPRITES))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sprites.txt"), bundle)?)
}
