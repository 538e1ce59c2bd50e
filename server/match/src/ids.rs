//! Match ids, room codes, and the tokens that resume seats.

use labcade_game_api::pack::content_hash;
use rand::seq::IndexedRandom;
use sha2::{Digest, Sha256};

/// None of these 32 characters is easily mistaken for another.
const BASE_32: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// Room codes have no vowels, so that none spells a word.
const CONSONANTS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
const ROOM_CODE_LETTERS: usize = 4;
/// These are 69 bits, since the code is all that keeps strangers out of a hosted room.
const SECRET_CODE_LETTERS: usize = 16;
const HOST_MARK: &str = "-host-";

/// Makes an id of 50 random bits. The letter in front keeps a spreadsheet from reading a number.
pub fn match_id() -> String {
    format!("m{}", random_text(BASE_32, 10))
}

/// Makes a room code that is not in use. Codes grow longer when most short ones are taken.
pub fn room_code(in_use: impl Fn(&str) -> bool) -> String {
    const TRIES_PER_LENGTH: usize = 8;
    let mut codes =
        (0..).map(|tries| random_text(CONSONANTS, ROOM_CODE_LETTERS + tries / TRIES_PER_LENGTH));
    codes.find(|code| !in_use(code)).unwrap_or_default()
}

/// Makes a room code that is too long to guess.
pub fn secret_room_code() -> String {
    random_text(CONSONANTS, SECRET_CODE_LETTERS)
}

/// Returns true if [`room_code`] or [`secret_room_code`] could have made this text.
pub fn is_room_code(code: &str) -> bool {
    (ROOM_CODE_LETTERS..=SECRET_CODE_LETTERS).contains(&code.len())
        && code.bytes().all(|letter| CONSONANTS.contains(&letter))
}

/// Removes the spaces and lower case from a room code that a person typed.
pub fn normalize_room_code(code: &str) -> String {
    code.trim().to_uppercase()
}

/// Makes a resume token from the room's code and 130 bits of a cryptographic generator.
pub fn token(room: &str) -> String {
    format!("{room}-{}", random_text(BASE_32, 26))
}

/// Makes the token with which a program resumes hosting a room.
pub fn host_token(room: &str) -> String {
    token(room).replacen('-', HOST_MARK, 1)
}

/// Returns true if a token has the form of a host's, and not of a seat's.
pub fn is_host_token(token: &str) -> bool {
    token.contains(HOST_MARK)
}

/// Returns the code of the room that a token belongs to.
pub fn room_of_token(token: &str) -> &str {
    token.split('-').next().unwrap_or_default()
}

/// Hashes a token. Only hashes are stored and compared, so neither a journal nor the time that a
/// comparison takes gives a token away.
pub fn token_hash(token: &str) -> String {
    content_hash(token.as_bytes()).into()
}

/// Seals bytes so that only this token gives them back, or unseals them. A token is random and
/// seals one secret, so its hashes serve as a one-time pad. Journals hold sealed bytes, so this
/// construction is part of their format.
pub fn seal(token: &str, bytes: &[u8]) -> Vec<u8> {
    let pad = (0_u32..).flat_map(|block| Sha256::digest(format!("seal {block} {token}")));
    bytes.iter().zip(pad).map(|(byte, pad)| byte ^ pad).collect()
}

fn random_text(alphabet: &[u8], length: usize) -> String {
    let mut rng = rand::rng();
    (0..length).filter_map(|_| alphabet.choose(&mut rng)).map(|&byte| char::from(byte)).collect()
}
