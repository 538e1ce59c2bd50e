//! Checks and decodes the pictures that come with packs. Their bytes are untrusted.

use std::io::Cursor;

use image::{ImageFormat, io::Reader};

use crate::{ArtError, Sprite, Style, parse_sprites};

/// The widest or tallest PNG or JPEG that is accepted, which is enough for a phone's photograph.
pub const MAX_PICTURE_SIDE: u32 = 4096;

/// Larger pictures are shrunk to this, twice the largest stage, to spare the graphics memory.
const KEPT_SIDE: u32 = 1280;

/// A decoded PNG, JPEG or text sprite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// The width of each frame.
    pub width: u32,
    /// The height of each frame.
    pub height: u32,
    /// The frames, as red, green, blue and alpha bytes. There is at least one.
    pub frames: Vec<Vec<u8>>,
    /// How a text sprite asks to be shown.
    pub style: Option<Style>,
}

/// Why some bytes are not a picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PictureError {
    /// The bytes are in no known format.
    #[error("this is not a PNG, a JPEG or a text sprite")]
    Unknown,
    /// The bytes start as a PNG or JPEG does, but are damaged.
    #[error("the picture is broken: {0}")]
    Broken(String),
    /// The picture has this width and height, and one is over [`MAX_PICTURE_SIDE`].
    #[error("the picture is {0} x {1} pixels; the limit is {MAX_PICTURE_SIDE} each way")]
    TooLarge(u32, u32),
    /// A text sprite has a fault.
    #[error("{}", .0.message)]
    Sprite(#[from] ArtError),
}

impl PictureError {
    /// Returns the line at fault, in a text sprite.
    pub fn line(&self) -> Option<u32> {
        if let Self::Sprite(error) = self { Some(error.line) } else { None }
    }
}

impl Picture {
    /// Returns a picture's width and height without unpacking its pixels. The format is told from
    /// the content. A picture that is broken, cut short or too large is refused.
    pub fn check(bytes: &[u8]) -> Result<(u32, u32), PictureError> {
        let Some(format) = format(bytes) else {
            return first_sprite(bytes).map(|sprite| (sprite.width, sprite.height));
        };
        let reader = Reader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader.into_dimensions().map_err(broken)?;
        if width.max(height) > MAX_PICTURE_SIDE {
            return Err(PictureError::TooLarge(width, height));
        }
        let whole = if format == ImageFormat::Png { whole_png(bytes) } else { whole_jpeg(bytes) };
        whole.map(|()| (width, height)).ok_or_else(|| broken("it is cut short or damaged"))
    }

    /// Decodes a PNG, a JPEG, or the first sprite of a `.sprite` file.
    pub fn decode(bytes: &[u8]) -> Result<Self, PictureError> {
        let Some(format) = format(bytes) else {
            let sprite = first_sprite(bytes)?;
            let (width, height) = (sprite.width, sprite.height);
            let frames = sprite.rgba_frames().collect();
            return Ok(Self { width, height, frames, style: Some(sprite.style) });
        };
        Self::check(bytes)?;
        let mut image =
            image::load_from_memory_with_format(bytes, format).map_err(broken)?.into_rgba8();
        let longest = image.width().max(image.height());
        if longest > KEPT_SIDE {
            let shrunk = |side: u32| (side * KEPT_SIDE / longest).max(1);
            image =
                image::imageops::thumbnail(&image, shrunk(image.width()), shrunk(image.height()));
        }
        let (width, height) = image.dimensions();
        Ok(Self { width, height, frames: vec![image.into_raw()], style: None })
    }
}

fn broken(cause: impl ToString) -> PictureError {
    PictureError::Broken(cause.to_string())
}

fn format(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(|&it| it == ImageFormat::Png || it == ImageFormat::Jpeg)
}

/// Returns `Some` if every chunk up to the closing one is present and has the right checksum.
fn whole_png(bytes: &[u8]) -> Option<()> {
    let mut rest = bytes.get(8..)?;
    loop {
        let (length, after) = rest.split_first_chunk()?;
        let length = (u32::from_be_bytes(*length) as usize).checked_add(4)?;
        let (chunk, after) = after.split_at_checked(length)?;
        let (checksum, after) = after.split_first_chunk()?;
        (crc32fast::hash(chunk) == u32::from_be_bytes(*checksum)).then_some(())?;
        if chunk.starts_with(b"IEND") {
            return Some(());
        }
        rest = after;
    }
}

/// Returns `Some` if an end marker follows the picture's own scan. Segments before that are skipped
/// whole, since one may hold a thumbnail with markers of its own.
fn whole_jpeg(bytes: &[u8]) -> Option<()> {
    let mut rest = bytes.get(2..)?;
    loop {
        rest = match *rest {
            [0xff, 0xda, ..] => return rest.windows(2).any(|it| it == [0xff, 0xd9]).then_some(()),
            [0xff, kind, high, low, ..] if kind != 0xff => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => rest.get(1..)?,
        };
    }
}

fn first_sprite(bytes: &[u8]) -> Result<Sprite, PictureError> {
    let text = labcade_text::decode(bytes);
    if !text.to_ascii_lowercase().contains("sprite") {
        return Err(PictureError::Unknown);
    }
    parse_sprites("picture", &text)?.into_iter().next().ok_or(PictureError::Unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(format: ImageFormat, width: u32, height: u32) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        let image = image::RgbImage::from_pixel(width, height, [255; 3].into());
        image.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn each_format_decodes_and_is_refused_when_cut_short() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let bytes = file(format, 5, 3);
            assert_eq!(Picture::check(&bytes), Ok((5, 3)));
            assert_eq!(Picture::decode(&bytes).unwrap().frames, [[255; 60]]);
            assert!((0..bytes.len()).all(|length| Picture::check(&bytes[..length]).is_err()));
        }
    }

    #[test]
    fn a_large_picture_is_shrunk_and_an_absurd_one_refused() {
        let wide = Picture::decode(&file(ImageFormat::Png, 2560, 4)).unwrap();
        assert_eq!((wide.width, wide.height), (1280, 2));
        let absurd = Picture::check(&file(ImageFormat::Png, 4097, 1));
        assert_eq!(absurd, Err(PictureError::TooLarge(4097, 1)));
    }

    #[test]
    fn a_text_sprite_is_a_picture_in_any_encoding() {
        let text = "\u{feff}sprite a\nframe\nkk\nsprite b\nframe\nk";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Picture::check(text.as_bytes()), Ok((2, 1)));
        assert_eq!(Picture::check(&utf16), Ok((2, 1)));
        assert_eq!(Picture::check(b"sprite a\nframe\n?").unwrap_err().line(), Some(3));
        assert_eq!(Picture::check(b"GIF89a"), Err(PictureError::Unknown));
    }
}
