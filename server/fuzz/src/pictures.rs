//! Checks pictures as a server does, and then decodes them as a client does.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbImage};
use labcade_art::Picture;

use crate::Target;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const SPRITE: &[u8] = include_bytes!("../../../assets/sprites/frogger/frogs.sprite");

/// PNGs, JPEGs and text sprites.
pub struct Pictures;

impl Target for Pictures {
    fn seeds(&self) -> Vec<Vec<u8>> {
        samples().into_iter().map(|(_, bytes)| bytes).chain([SPRITE.to_vec()]).collect()
    }

    fn run(&self, input: &[u8]) -> bool {
        let mut file = input.to_vec();
        fix_png_checksums(&mut file);
        if Picture::check(&file).is_err() {
            return false;
        }
        let Ok(Picture { width, height, frames, .. }) = Picture::decode(&file) else {
            return false;
        };
        assert!(width > 0 && height > 0 && !frames.is_empty());
        assert!(frames.iter().all(|frame| frame.len() == (width * height * 4) as usize));
        true
    }
}

/// Makes a small file of each format, with its name.
pub fn samples() -> [(&'static str, Vec<u8>); 4] {
    let colours = RgbImage::from_fn(9, 5, |x, y| [x as u8 * 25, y as u8 * 50, 90].into());
    let colours = DynamicImage::from(colours);
    let file = |image: &DynamicImage, format| {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).expect("the picture is in memory");
        bytes.into_inner()
    };
    [
        ("player.png", file(&colours, ImageFormat::Png)),
        ("wall.jpg", file(&colours, ImageFormat::Jpeg)),
        ("goal.png", file(&colours.to_luma_alpha16().into(), ImageFormat::Png)),
        ("bomb.sprite", b"sprite bomb\nscale 2\nframe\nkw\nframe\nwk\n".to_vec()),
    ]
}

/// Gives each chunk its checksum, so that a mutation gets past it.
fn fix_png_checksums(file: &mut [u8]) -> Option<()> {
    let (signature, mut rest) = file.split_at_mut_checked(PNG_SIGNATURE.len())?;
    (signature == PNG_SIGNATURE).then_some(())?;
    loop {
        let (length, after) = rest.split_first_chunk_mut()?;
        let (chunk, after) =
            after.split_at_mut_checked(u32::from_be_bytes(*length) as usize + 4)?;
        let (checksum, after) = after.split_first_chunk_mut()?;
        *checksum = crc32fast::hash(chunk).to_be_bytes();
        rest = after;
    }
}
