//! Defines the replay file. It holds a match's own stream of scenes, so it plays the same even
//! after the rules or the levels change.
//!
//! ```text
//! file  = "LCREPLAY", version (u16), chunk...          (numbers are little-endian)
//! chunk = kind (byte), length (u32), CRC-32 (u32), body
//! ```
//!
//! The chunks are a header, a segment for every five seconds with the pack's pictures after the
//! first, and at the end the pack's files, the provenance and a summary. A segment starts with a
//! keyframe, and gives its ticks and marks before its compressed records: those entries are the
//! index. Bots' notes, and a program's pictures and sounds, may come between any two segments.
//! Chunks of unknown kinds are skipped, and a file that stops anywhere plays up to there.
//!
//! On a server's disk, a reference may stand for a large pack's pictures or files. A download has
//! those chunks in its place.

mod chunk;
mod notes;
mod read;
mod record;
mod redact;

use serde::{Deserialize, Serialize};

pub use chunk::{
    file_chunk, header_chunk, picture_chunk, provenance_chunk, reference_chunk, references,
    summary_chunk, without_provenance,
};
pub use notes::{BotNote, NoteMark, notes_chunk};
pub use read::Replay;
pub use record::{Recorder, Segment};
pub use redact::Redaction;

use crate::{
    Seat, TICKS_PER_SECOND, Tick,
    codec::DecodeError,
    message::{Controls, SeatResult},
    scene::{Event, Scene},
};

/// The most ticks from one keyframe to the next.
pub const SEGMENT_TICKS: Tick = 5 * TICKS_PER_SECOND;

/// What is known when a match begins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// The match's id.
    pub id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// When the match began, in seconds since 1970.
    pub started_at: u64,
    /// How the game is played, for the help screen.
    pub controls: Controls,
}

/// What is known when a match is over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// The last tick.
    pub ticks: Tick,
    /// Each seat's result.
    pub seats: Vec<SeatResult>,
}

/// A moment that a scrubber shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The tick on which the event happened.
    pub tick: Tick,
    /// The kind of event.
    pub kind: MarkKind,
    /// The seat that the event happened to.
    pub seat: Option<Seat>,
}

impl Mark {
    /// Lists the deaths and levels of a scene's tick.
    pub fn all(scene: &Scene) -> impl Iterator<Item = Self> {
        scene.events.iter().filter_map(|event| {
            let kind = match event.kind.as_str() {
                Event::DEATH => MarkKind::Death,
                Event::LEVEL => MarkKind::Level,
                _ => return None,
            };
            Some(Self { tick: scene.tick, kind, seat: event.seat })
        })
    }
}

/// What a [`Mark`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    /// A life was lost.
    Death,
    /// A level or round was completed.
    Level,
}

/// Why a replay cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    /// The file does not start as a replay does.
    #[error("this is not a Labcade replay")]
    NotAReplay,
    /// A later release wrote the file.
    #[error("this replay has format version {0}, which needs a newer Labcade")]
    Newer(u16),
    /// The file ends before its first scene.
    #[error("this replay is cut short before its first scene")]
    Empty,
    /// A chunk fails its checksum or makes no sense.
    #[error("this replay is damaged near byte {0}")]
    Damaged(usize),
    /// A segment's records do not decode.
    #[error("this replay is damaged after tick {0}: {1}")]
    BadScenes(Tick, DecodeError),
}
