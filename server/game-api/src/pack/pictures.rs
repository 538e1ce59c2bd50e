//! Checks and names the pictures that come with a pack.

use std::collections::BTreeMap;

use labcade_art::{Picture, PictureError};
use labcade_shared::Name;
use sha2::{Digest, Sha256};

use super::{Finding, MAX_FILE_BYTES, PackFiles, Report, file_name, has_extension};

/// The folder whose pictures replace a game's own sprites.
const SPRITES_FOLDER: &str = "sprites";
/// The most characters in a sprite's name. The built-in names are far shorter.
const MAX_SPRITE_NAME: usize = 64;
/// Every client fetches and holds every replacement, and no game has nearly this many sprites.
const MAX_REPLACED_SPRITES: usize = 256;

/// Names some bytes by the first half of their SHA-256, in hex.
pub fn content_hash(bytes: &[u8]) -> Name {
    Sha256::digest(bytes)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns true if a file has a picture's extension.
pub fn is_picture(name: &str) -> bool {
    ["png", "jpg", "jpeg", "sprite"].iter().any(|extension| has_extension(name, extension))
}

/// Returns a picture's width and height in world pixels.
///
/// # Errors
/// The code is `bad-picture`, if the picture is broken or too large.
pub fn picture_size(file: &str, bytes: &[u8]) -> Result<(i32, i32), Finding> {
    let fault = |line, message: String| Finding::new("bad-picture", file, line, message);
    let refused = |error: PictureError| fault(error.line(), error.to_string());
    let is_text = has_extension(file, "sprite");
    if is_text && bytes.len() > MAX_FILE_BYTES {
        return Err(fault(None, "the file is over the limit of 1 MiB".into()));
    }
    let (width, height) = Picture::check(bytes).map_err(refused)?;
    let style = if is_text { Picture::decode(bytes).map_err(refused)?.style } else { None };
    let scale = style.map_or(1, |style| i64::from(style.scale));
    let pixels = |side: u32| i32::try_from(i64::from(side) * scale).unwrap_or(i32::MAX);
    Ok((pixels(width), pixels(height)))
}

/// Lists the sprites that the pictures in a pack's `sprites` folder replace. The folder may be at
/// any depth, since a zip often wraps its pack in another folder. The topmost one is used.
pub(crate) fn replaced_sprites(files: &PackFiles, report: &mut Report) -> Vec<(Name, Name)> {
    let pictures =
        || files.files().filter_map(|(path, bytes)| Some((sprites_folder(path)?, path, bytes)));
    let top =
        pictures().map(|(folder, ..)| folder).min_by_key(|folder| folder.matches('/').count());
    let mut replaced = BTreeMap::new();
    for (_, path, bytes) in pictures().filter(|(folder, ..)| Some(*folder) == top) {
        let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
        let name = Name::from(stem.trim().to_lowercase());
        if report.ok_or_report(picture_size(path, bytes)).is_none() {
            continue;
        }
        if name.chars().count() > MAX_SPRITE_NAME {
            let message = format!("a sprite's name has at most {MAX_SPRITE_NAME} characters");
            report.error("bad-picture", path, None, message);
        } else if let Some((other, _)) = replaced.get(&name) {
            report.error("duplicate", path, None, format!("{other} already replaces {name}"));
        } else if replaced.len() == MAX_REPLACED_SPRITES {
            let message = format!("a pack replaces at most {MAX_REPLACED_SPRITES} sprites");
            report.error("too-large", path, None, message);
            break;
        } else {
            replaced.insert(name, (path, content_hash(bytes)));
        }
    }
    replaced.into_iter().map(|(name, (_, hash))| (name, hash)).collect()
}

/// Returns a picture's folder, if that is named `sprites`. The hidden `._` files that macOS adds to
/// a zip are not pictures.
fn sprites_folder(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/')?;
    let is_sprite = is_picture(name) && !name.starts_with('.');
    (is_sprite && file_name(folder).eq_ignore_ascii_case(SPRITES_FOLDER)).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOT: &str = "sprite dot\nscale 3\nframe\nkw\n";

    fn replaced(files: &[(&str, &str)]) -> (Vec<(Name, Name)>, Vec<Finding>) {
        let mut report = Report::default();
        (replaced_sprites(&PackFiles::folder(files.iter().copied()), &mut report), report.errors)
    }

    #[test]
    fn a_picture_in_the_sprites_folder_replaces_the_sprite_of_its_name() {
        for folder in ["sprites", "My Pack/Sprites"] {
            let (sprites, errors) = replaced(&[
                (&format!("{folder}/Player.Left.SPRITE"), DOT),
                (&format!("{folder}/notes.txt"), "not a picture"),
                (&format!("__MACOSX/{folder}/._wall.png"), "a resource fork"),
                (&format!("{folder}/../old/sprites/wall.sprite"), DOT),
                ("pictures/goal.sprite", DOT),
            ]);
            assert_eq!(errors, []);
            assert_eq!(sprites, [("player.left".into(), content_hash(DOT.as_bytes()))]);
        }
    }

    #[test]
    fn a_broken_or_repeated_replacement_is_an_error_in_its_file() {
        let (_, errors) = replaced(&[
            ("sprites/a.png", "not a PNG"),
            ("sprites/b.sprite", "sprite b\nframe\n?"),
            ("sprites/C.sprite", DOT),
            ("sprites/c.sprite", DOT),
        ]);
        let found: Vec<_> = errors.iter().map(|it| (it.code, it.file.as_str(), it.line)).collect();
        let expected = [
            ("bad-picture", "sprites/a.png", None),
            ("bad-picture", "sprites/b.sprite", Some(3)),
            ("duplicate", "sprites/c.sprite", None),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn too_many_replacements_are_refused() {
        let names: Vec<_> =
            (0..=MAX_REPLACED_SPRITES).map(|n| format!("sprites/{n}.sprite")).collect();
        let files: Vec<_> = names.iter().map(|name| (name.as_str(), DOT)).collect();
        assert_eq!(replaced(&files[1..]).1, []);
        assert!(replaced(&files).1[0].message.contains("at most 256"));
    }

    #[test]
    fn a_text_sprite_is_measured_at_its_scale() {
        assert_eq!(picture_size("dot.sprite", DOT.as_bytes()), Ok((6, 3)));
    }
}
