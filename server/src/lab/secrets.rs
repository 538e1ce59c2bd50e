//! Codes, secrets and the admin token.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use labcade_shared::message::GUEST_PREFIX;
use rand::{TryRngCore, rngs::OsRng, seq::IndexedRandom};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::store::private_file;

/// The admin token's name in the data folder.
pub const TOKEN_FILE: &str = "admin-token";

/// Easy to read from a slip or a projector: no I, L, O, 0 or 1. Each gives just under five bits.
const ALPHABET: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";
/// Short, since the whole room can see it anyway.
const LAB_CODE_CHARS: usize = 6;
/// Typed by hand, in two groups; 49 bits.
const PERSONAL_CODE_CHARS: usize = 10;
/// Never typed; 128 bits.
const SECRET_CHARS: usize = 26;

fn random(chars: usize) -> String {
    let mut system = OsRng.unwrap_err();
    (0..chars).filter_map(|_| ALPHABET.choose(&mut system).copied().map(char::from)).collect()
}

pub fn new_lab_code() -> String {
    random(LAB_CODE_CHARS)
}

pub fn new_personal_code() -> String {
    personal_code(&random(PERSONAL_CODE_CHARS))
}

pub fn new_guest_secret() -> String {
    format!("{GUEST_PREFIX}{}", random(SECRET_CHARS))
}

/// A guest's id is a hash of their secret, so a guest can join though nothing can be stored.
pub fn guest_id(secret: &str) -> Option<String> {
    let letters = secret.strip_prefix(GUEST_PREFIX)?;
    let sound = letters.len() == SECRET_CHARS && letters.bytes().all(|c| ALPHABET.contains(&c));
    sound.then(|| format!("{:.24x}", Sha256::digest(secret)))
}

/// A code less what makes no difference in typing it: letter case, spaces and dashes.
pub fn tidy_code(typed: &str) -> String {
    let kept = typed.chars().filter(|&c| !c.is_whitespace() && !"-‐‑–—".contains(c));
    kept.flat_map(char::to_uppercase).collect()
}

/// A typed personal code as slips print it.
pub fn personal_code(typed: &str) -> String {
    let mut code = tidy_code(typed);
    if code.is_char_boundary(PERSONAL_CODE_CHARS / 2) {
        code.insert(PERSONAL_CODE_CHARS / 2, '-');
    }
    code
}

/// Compares in a time that tells nothing of the secret, not even its length.
pub fn same(secret: &str, offered: &str) -> bool {
    Sha256::digest(secret).ct_eq(&Sha256::digest(offered)).into()
}

/// The token that is kept in a data folder, made up now if there is none.
pub fn kept_token(data: &Path) -> io::Result<String> {
    let path = data.join(TOKEN_FILE);
    match fs::read(&path).map(|bytes| labcade_games::pack::decode_text(&bytes)) {
        Ok(token) if !token.trim().is_empty() => return Ok(token.trim().into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let token = random(SECRET_CHARS).to_lowercase();
    keep_token(data, &token).map(|()| token)
}

pub fn keep_token(data: &Path, token: &str) -> io::Result<()> {
    let mut file = private_file().truncate(true).open(data.join(TOKEN_FILE))?;
    file.write_all(format!("{token}\n").as_bytes())?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_personal_code_may_be_typed_carelessly() {
        for typed in ["ABCDE-FGHJK", "abcdefghjk", " abc de – fgh jk\n"] {
            assert_eq!(personal_code(typed), "ABCDE-FGHJK");
        }
        assert_eq!(personal_code("ééé"), "ÉÉÉ");
    }

    #[test]
    fn only_a_whole_guest_secret_has_an_id() {
        let secret = new_guest_secret();
        assert_eq!(guest_id(&secret).unwrap().len(), 24);
        assert_ne!(guest_id(&secret), guest_id(&new_guest_secret()));
        assert_eq!(guest_id(&secret[..20]), None);
        assert_eq!(guest_id(&new_personal_code()), None);
    }
}
