//! The public items of `labcade_art`.

use crate::*;

#[rustfmt::skip]
fn released() {
    use art::palette::Rgb as _;
    let _: &char = &art::palette::CLEAR;
    let _: Option<art::palette::Rgb> = art::palette::colour(any::<char>());
    let art::ArtError { file: _, line: _, message: _ } = any::<art::ArtError>();
    let _: String = any::<art::ArtError>().file;
    let _: u32 = any::<art::ArtError>().line;
    let _: String = any::<art::ArtError>().message;
    implements!(art::ArtError: Send + Sync + Clone + Debug + Eq + Display);
    use art::Library as _;
    let _: &&str = &art::UI_SHEET;
    let _: Result<String, art::ArtError> = art::bundle_sounds(any::<&Path>());
    let _: Result<String, art::ArtError> = art::bundle_sprites(any::<&Path>());
    let _: Result<Vec<art::Sprite>, art::ArtError> = art::read_sheet(any::<&Path>());
    let _: &u32 = &art::MAX_PICTURE_SIDE;
    let art::Picture { width: _, height: _, frames: _, style: _ } = any::<art::Picture>();
    let _: u32 = any::<art::Picture>().width;
    let _: u32 = any::<art::Picture>().height;
    let _: Vec<Vec<u8>> = any::<art::Picture>().frames;
    let _: Option<art::Style> = any::<art::Picture>().style;
    let _: Result<(u32, u32), art::PictureError> = art::Picture::check(any::<&[u8]>());
    let _: Result<art::Picture, art::PictureError> = art::Picture::decode(any::<&[u8]>());
    implements!(art::Picture: Send + Sync + Clone + Debug + Eq);
    match any::<art::PictureError>() { art::PictureError::Unknown | art::PictureError::Broken(_) | art::PictureError::TooLarge(_, _) | art::PictureError::Sprite(_) => {} }
    let _: Option<u32> = art::PictureError::line(any::<&art::PictureError>());
    implements!(art::PictureError: Send + Sync + Clone + Debug + Eq + Display);
    let art::Sound { name: _, .. } = any::<art::Sound>();
    let _: String = any::<art::Sound>().name;
    let _: Vec<u8> = art::Sound::wav(any::<&art::Sound>());
    implements!(art::Sound: Send + Sync + Clone + Debug);
    let _: Result<Vec<art::Sound>, art::ArtError> = art::parse_sounds(any::<&str>(), any::<&str>());
    match any::<art::Fit>() { art::Fit::Feet | art::Fit::Centre | art::Fit::Stretch | art::Fit::Tile | art::Fit::Slice(_) => {} }
    implements!(art::Fit: Send + Sync + Clone + Copy + Debug + Eq + Serialize);
    let art::Glyph { text: _, ink: _, paper: _ } = any::<art::Glyph>();
    let _: String = any::<art::Glyph>().text;
    let _: art::palette::Rgb = any::<art::Glyph>().ink;
    let _: Option<art::palette::Rgb> = any::<art::Glyph>().paper;
    let _: char = art::Glyph::character(any::<&art::Glyph>(), any::<art::Fit>(), any::<usize>(), any::<usize>());
    implements!(art::Glyph: Send + Sync + Clone + Debug + Eq + Serialize);
    let art::Sprite { name: _, width: _, height: _, frames: _, style: _ } = any::<art::Sprite>();
    let _: String = any::<art::Sprite>().name;
    let _: u32 = any::<art::Sprite>().width;
    let _: u32 = any::<art::Sprite>().height;
    let _: Vec<Vec<u8>> = any::<art::Sprite>().frames;
    let _: art::Style = any::<art::Sprite>().style;
    let _ = art::Sprite::rgba_frames(any::<&art::Sprite>());
    implements!(art::Sprite: Send + Sync + Clone + Debug + Default + Eq);
    let art::Style { scale: _, fit: _, glyph: _, height: _, rate: _, shake: _ } = any::<art::Style>();
    let _: u16 = any::<art::Style>().scale;
    let _: art::Fit = any::<art::Style>().fit;
    let _: Option<art::Glyph> = any::<art::Style>().glyph;
    let _: u16 = any::<art::Style>().height;
    let _: u16 = any::<art::Style>().rate;
    let _: u16 = any::<art::Style>().shake;
    implements!(art::Style: Send + Sync + Clone + Debug + Eq + Serialize + Default);
    let _: Result<Vec<art::Sprite>, art::ArtError> = art::parse_sprites(any::<&str>(), any::<&str>());
}
