//! The journal's lines.

use std::io::Write;

use labcade_shared::Tick;
use serde::{Deserialize, Serialize};

use crate::{
    authority::FinishedMatch,
    recording::Opening,
    room::{Clock, Event, Room},
};

pub const FIRST_LINE: &[u8] = b"labcade journal 1\n";
const CHECKSUM_CHARS: usize = 8;

/// One thing that happened to a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// It was opened in the room with this code.
    Open { room: String, opening: Box<Opening> },
    /// Its room was fed an event.
    Event(Moment, Event),
    /// It got this far, with this checksum.
    Check(Moment, u32),
    /// It ended with this result.
    Finished(Box<FinishedMatch>),
    /// The result is in the store.
    Stored,
    /// It need never be recovered.
    Closed,
}

/// The room's clock and the scene's tick. In lockstep, neither follows from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment(pub Clock, pub Tick);

impl Moment {
    pub fn of(room: &Room) -> Self {
        Self(room.clock(), room.scene().tick)
    }
}

pub fn write_line(id: &str, entry: &Entry, out: &mut Vec<u8>) {
    let line = format!("{id} {}", serde_json::to_string(entry).unwrap_or_default());
    let _ = writeln!(out, "{:08x} {line}", crc32fast::hash(line.as_bytes()));
}

/// The match's id and the entry, if the line is sound.
pub fn read_line(line: &[u8]) -> Option<(&str, Entry)> {
    let (id, json) = split_line(line)?;
    Some((id, serde_json::from_str(json).ok()?))
}

/// The match's id and the entry's JSON, if the line, with its end, is whole and sound.
pub fn split_line(line: &[u8]) -> Option<(&str, &str)> {
    let (checksum, rest) = str::from_utf8(line).ok()?.split_at_checked(CHECKSUM_CHARS)?;
    let rest = rest.strip_prefix(' ')?.strip_suffix('\n')?;
    let is_sound = u32::from_str_radix(checksum, 16) == Ok(crc32fast::hash(rest.as_bytes()));
    // The id becomes a file's name.
    let is_id = |id: &str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    rest.split_once(' ').filter(|(id, _)| is_sound && is_id(id))
}
