//! Codes, secrets and the admin token.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use labcade_shared::message::GUEST_PREFIX;
use labcade_storage::{disk::sync_name, store::private_file};
use rand::{TryRngCore, rngs::OsRng, seq::IndexedRandom};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// The admin token's name in the data folder.
pub const TOKEN_FILE: &str = "admin-token";

/// Codes leave out I, L, O, 0 and 1, so that they are easy to read from a slip or a projector. Each
/// character carries just under five bits.
const ALPHABET: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";
/// A lab code is short, since the whole room can see it anyway.
const LAB_CODE_CHARS: usize = 6;
/// A personal code is typed by hand, in two groups. It has 49 bits.
const PERSONAL_CODE_CHARS: usize = 10;
/// A team's code is typed by hand, and opens its work. It has 49 bits.
const TEAM_CODE_CHARS: usize = 10;
/// A guest's secret or an admin token is never typed. It has 128 bits.
const SECRET_CHARS: usize = 26;

fn random_text(chars: usize) -> String {
    let mut system = OsRng.unwrap_err();
    (0..chars).filter_map(|_| ALPHABET.choose(&mut system).copied().map(char::from)).collect()
}

pub fn new_lab_code() -> String {
    random_text(LAB_CODE_CHARS)
}

pub fn new_personal_code() -> String {
    normalize_personal_code(&random_text(PERSONAL_CODE_CHARS))
}

pub fn new_guest_secret() -> String {
    format!("{GUEST_PREFIX}{}", random_text(SECRET_CHARS))
}

/// Makes up an admin token, or a token for an assistant or a worker.
pub fn new_token() -> String {
    random_text(SECRET_CHARS).to_lowercase()
}

/// Makes up the code with which a student joins a team.
pub fn new_team_code() -> String {
    random_text(TEAM_CODE_CHARS)
}

/// Returns a secret's SHA-256, in hexadecimal.
pub fn hash(secret: &str) -> String {
    format!("{:x}", Sha256::digest(secret))
}

/// Returns the id of the guest who has this secret, or `None` if it is not a guest's secret. The id
/// is a hash of the secret, so a guest can join even while nothing can be stored.
pub fn guest_id(secret: &str) -> Option<String> {
    let letters = secret.strip_prefix(GUEST_PREFIX)?;
    let is_well_formed =
        letters.len() == SECRET_CHARS && letters.bytes().all(|c| ALPHABET.contains(&c));
    is_well_formed.then(|| format!("{:.24x}", Sha256::digest(secret)))
}

/// Removes spaces and dashes from a typed code, and puts it in upper case.
pub fn normalize_code(typed: &str) -> String {
    let kept = typed.chars().filter(|&c| !c.is_whitespace() && !"-‐‑–—".contains(c));
    kept.flat_map(char::to_uppercase).collect()
}

/// Puts a typed personal code in the form that slips print.
pub fn normalize_personal_code(typed: &str) -> String {
    let mut code = normalize_code(typed);
    if code.is_char_boundary(PERSONAL_CODE_CHARS / 2) {
        code.insert(PERSONAL_CODE_CHARS / 2, '-');
    }
    code
}

/// Compares two secrets in constant time, so that timing reveals neither a secret nor its length.
pub fn matches(secret: &str, offered: &str) -> bool {
    Sha256::digest(secret).ct_eq(&Sha256::digest(offered)).into()
}

/// Reads the admin token from a data folder, creating one if there is none.
pub fn kept_token(data: &Path) -> io::Result<String> {
    let path = data.join(TOKEN_FILE);
    match fs::read(&path).map(|bytes| labcade_games::pack::decode_text(&bytes)) {
        Ok(token) if !token.trim().is_empty() => return Ok(token.trim().into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let token = new_token();
    keep_token(data, &token).map(|()| token)
}

/// Writes the admin token to a data folder, where only the folder's owner can read it.
pub fn keep_token(data: &Path, token: &str) -> io::Result<()> {
    let mut file = private_file().truncate(true).open(data.join(TOKEN_FILE))?;
    file.write_all(format!("{token}\n").as_bytes())?;
    file.sync_all()?;
    sync_name(&data.join(TOKEN_FILE));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_personal_code_may_be_typed_carelessly() {
        for typed in ["ABCDE-FGHJK", "abcdefghjk", " abc de – fgh jk\n"] {
            assert_eq!(normalize_personal_code(typed), "ABCDE-FGHJK");
        }
        assert_eq!(normalize_personal_code("ééé"), "ÉÉÉ");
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
