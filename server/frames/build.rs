//! Lists the built-in sprites with their sizes, which programs name as `GAME/SPRITE`.

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

use labcade_art::{Library, bundle_sprites};

const SPRITES: &str = "../../assets/sprites";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SPRITES}");
    let library = Library::sprites(&bundle_sprites(Path::new(SPRITES))?)?;
    let mut sizes = BTreeMap::new();
    for (sheet, name, sprite) in library.iter() {
        let size = [sprite.width, sprite.height].map(|side| side * u32::from(sprite.style.scale));
        sizes.insert(format!("{sheet}/{name}"), size);
        // An entity's facing chooses among `player2.left` and the like.
        if let Some((stem, "down" | "up" | "left" | "right")) = name.rsplit_once('.') {
            sizes.entry(format!("{sheet}/{stem}")).or_insert(size);
        }
    }
    let table = format!("&{:?}", Vec::from_iter(sizes));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sprites.rs"), table)?)
}
