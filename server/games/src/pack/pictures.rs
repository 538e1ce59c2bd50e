//! Pictures that come with a pack.

use labcade_shared::Name;
use sha2::{Digest, Sha256};

use super::{Report, Source, has_extension};

/// Names some bytes: the first half of their SHA-256, in hex.
pub fn content_hash(bytes: &[u8]) -> Name {
    Sha256::digest(bytes)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether a file's name says that it is a picture.
pub fn is_picture(name: &str) -> bool {
    ["png", "jpg", "jpeg", "sprite"].iter().any(|extension| has_extension(name, extension))
}

/// The sprites that the pictures in a pack's `sprites` folder replace.
pub(super) fn replaced_sprites(_source: &Source, _report: &mut Report) -> Vec<(Name, Name)> {
    Vec::new()
}
