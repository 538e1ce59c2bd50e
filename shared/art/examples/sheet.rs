//! Draws an enlarged contact sheet of a folder of sprites, and lists them row by row.
//!
//! `sheet DIR out.png [PREFIX]` draws only the names that start with `PREFIX`.

use std::{error::Error, path::Path, process::ExitCode};

use image::{Rgb, RgbImage};
use labcade_art::{Sprite, palette, read_sheet};

const WIDTH: u32 = 1280;
const GAP: u32 = 4;
const BACKGROUND: Rgb<u8> = Rgb([72, 76, 92]);
const BEHIND_FRAME: [u8; 3] = [112, 120, 136];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let drawn = match &arguments[..] {
        [folder, out] => draw(folder, out, ""),
        [folder, out, prefix] => draw(folder, out, prefix),
        _ => Err("usage: sheet DIR out.png [PREFIX]".into()),
    };
    if let Err(error) = drawn {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn zoom(sprite: &Sprite) -> u32 {
    (WIDTH / 2 / sprite.width.max(sprite.height)).clamp(1, 4)
}

fn draw(folder: &str, out: &str, prefix: &str) -> Result<(), Box<dyn Error>> {
    let sprites = read_sheet(Path::new(folder))?;
    let mut placed = Vec::new();
    let (mut x, mut y, mut bottom) = (GAP, GAP, GAP);
    for sprite in sprites.iter().filter(|sprite| sprite.name.starts_with(prefix)) {
        let (width, height) = (sprite.width * zoom(sprite), sprite.height * zoom(sprite));
        for (index, frame) in sprite.frames.iter().enumerate() {
            if x + width > WIDTH {
                (x, y) = (GAP, bottom + GAP);
                println!();
            }
            if index == 0 {
                print!("{}({}) ", sprite.name, sprite.frames.len());
            }
            placed.push((x, y, sprite, frame));
            x += width + GAP;
            bottom = bottom.max(y + height + GAP);
        }
        x += 3 * GAP;
    }
    println!();
    let mut sheet = RgbImage::from_pixel(WIDTH, bottom, BACKGROUND);
    for (left, top, sprite, frame) in placed {
        let zoom = zoom(sprite);
        for y in 0..sprite.height * zoom {
            for x in 0..sprite.width * zoom {
                let pixel = frame[(y / zoom * sprite.width + x / zoom) as usize];
                let colour = palette::colour(pixel.into()).unwrap_or(BEHIND_FRAME);
                sheet.put_pixel(left + x, top + y, Rgb(colour));
            }
        }
    }
    Ok(sheet.save(out)?)
}
