//! Labcade's art: sprites and sounds written as text, and the pictures that come with packs.
//!
//! `docs/art.md` describes the formats. Nothing here needs a display or a sound card.

mod error;
mod library;
pub mod palette;
#[cfg(feature = "pictures")]
mod picture;
mod sound;
mod sprite;
#[cfg(feature = "pictures")]
mod wav;

pub use error::ArtError;
pub use library::{Library, UI_SHEET, bundle_sounds, bundle_sprites, read_sheet};
#[cfg(feature = "pictures")]
pub use picture::{MAX_PICTURE_SIDE, Picture, PictureError};
pub use sound::{Sound, parse_sounds};
pub use sprite::{Fit, Glyph, Sprite, Style, parse_sprites};
#[cfg(feature = "pictures")]
pub use wav::{MAX_WAV_SECONDS, check_wav, is_wav};
