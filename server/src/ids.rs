//! Names for matches and rooms, and the tokens that resume seats.

use labcade_games::pack::content_hash;
use rand::seq::IndexedRandom;
use sha2::{Digest, Sha256};

/// 32 characters, none easily taken for another.
const BASE_32: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// No vowels, so that no code spells a word.
const CONSONANTS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
const ROOM_CODE_LETTERS: usize = 4;

/// 50 random bits. The letter in front keeps a spreadsheet from reading it as a number.
pub fn match_id() -> String {
    format!("m{}", random_text(BASE_32, 10))
}

/// A code that is not in use. Codes grow longer when most short ones are.
pub fn room_code(in_use: impl Fn(&str) -> bool) -> String {
    const TRIES_PER_LENGTH: usize = 8;
    let mut codes =
        (0..).map(|tries| random_text(CONSONANTS, ROOM_CODE_LETTERS + tries / TRIES_PER_LENGTH));
    codes.find(|code| !in_use(code)).unwrap_or_default()
}

pub fn is_room_code(code: &str) -> bool {
    (ROOM_CODE_LETTERS..=2 * ROOM_CODE_LETTERS).contains(&code.len())
        && code.bytes().all(|letter| CONSONANTS.contains(&letter))
}

/// A room's code as a person may have typed it.
pub fn tidy_room_code(code: &str) -> String {
    code.trim().to_uppercase()
}

/// The room's code and 130 bits from a generator that the system's random source seeds.
pub fn token(room: &str) -> String {
    format!("{room}-{}", random_text(BASE_32, 26))
}

pub fn room_of_token(token: &str) -> &str {
    token.split('-').next().unwrap_or_default()
}

/// Only this is kept and compared, so neither a journal nor the time taken gives a token away.
pub fn token_hash(token: &str) -> String {
    content_hash(token.as_bytes()).into()
}

/// Seals bytes so that only this token gives them back, or unseals them. A token is random and
/// seals one thing, so its hashes serve as a one-time pad.
pub fn seal(token: &str, bytes: &[u8]) -> Vec<u8> {
    let pad = (0_u32..).flat_map(|block| Sha256::digest(format!("seal {block} {token}")));
    bytes.iter().zip(pad).map(|(byte, pad)| byte ^ pad).collect()
}

fn random_text(alphabet: &[u8], length: usize) -> String {
    let mut dice = rand::rng();
    (0..length).filter_map(|_| alphabet.choose(&mut dice)).map(|&byte| char::from(byte)).collect()
}
