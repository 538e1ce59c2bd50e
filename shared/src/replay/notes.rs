//! Defines the notes that a bot leaves in a replay, for its author to inspect.

use serde::{Deserialize, Deserializer, Serialize};

use super::chunk;
use crate::{Seat, Tick, program::Colour, text::printable};

/// Notes are compressed in batches of this many, so that any chunk inflates within
/// [`MAX_CHUNK_BYTES`].
const NOTES_PER_CHUNK: usize = 256;
const MAX_CHUNK_BYTES: usize = 8 << 20;
/// A mark's place and size are kept within this many pixels of 0.
const MAX_PIXELS: f64 = 1e6;

/// What a bot said about one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotNote {
    /// The tick of the scene that the bot was looking at.
    pub tick: Tick,
    /// The bot's seat.
    pub seat: Seat,
    /// One line of printable text.
    pub text: String,
    /// The boxes to show in the world.
    pub marks: Vec<NoteMark>,
}

/// A box that a bot points at, in world pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoteMark {
    /// The left edge.
    #[serde(deserialize_with = "pixels")]
    pub x: i32,
    /// The top edge.
    #[serde(deserialize_with = "pixels")]
    pub y: i32,
    /// The width.
    #[serde(deserialize_with = "pixels", default = "default_side")]
    pub w: i32,
    /// The height.
    #[serde(deserialize_with = "pixels", default = "default_side")]
    pub h: i32,
    /// The colour. With none, clients use the seat's.
    #[serde(default, alias = "color", skip_serializing_if = "Option::is_none")]
    pub colour: Option<Colour>,
}

fn pixels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i32, D::Error> {
    Ok(f64::deserialize(deserializer)?.clamp(-MAX_PIXELS, MAX_PIXELS).round() as i32)
}

fn default_side() -> i32 {
    16
}

impl BotNote {
    /// The most characters of a note's text that are kept.
    pub const MAX_TEXT_CHARS: usize = 500;
    /// The most marks of a note that are kept.
    pub const MAX_MARKS: usize = 256;

    /// Reads a `note` message. Text and marks past the limits are left out.
    ///
    /// # Errors
    /// The message says what is wrong, and is safe to show.
    pub fn parse(tick: Tick, seat: Seat, message: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Message {
            text: Option<String>,
            marks: Option<Vec<NoteMark>>,
        }
        let Message { text, marks } = serde_json::from_str(message)
            .map_err(|error| format!("bad note: {}", shortened(&error.to_string())))?;
        let (text, marks) = (text.unwrap_or_default(), marks.unwrap_or_default());
        Ok(Self { tick, seat, text, marks }.within_limits())
    }

    /// Returns roughly how many bytes the note takes in memory, for keeping to a budget.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(self.marks.as_slice())
    }

    fn within_limits(mut self) -> Self {
        self.text = shortened(&self.text);
        self.marks.truncate(Self::MAX_MARKS);
        self.marks.shrink_to_fit();
        self
    }
}

fn shortened(text: &str) -> String {
    printable(text).chars().take(BotNote::MAX_TEXT_CHARS).collect()
}

/// Returns the chunks for some notes, which is nothing if there are none. A replay may have any
/// number of these, anywhere before its summary.
pub fn notes_chunk(notes: &[BotNote]) -> Vec<u8> {
    notes.chunks(NOTES_PER_CHUNK).flat_map(|it| chunk::json_chunk(chunk::NOTES, &it)).collect()
}

/// Reads a chunk's notes, and returns them with the bytes that they inflated to. A damaged chunk
/// has no notes.
pub(super) fn read(content: &[u8]) -> (Vec<BotNote>, usize) {
    let json = chunk::inflate(content, MAX_CHUNK_BYTES).unwrap_or_else(|partial| partial);
    let notes: Vec<BotNote> = serde_json::from_slice(&json).unwrap_or_default();
    (notes.into_iter().map(BotNote::within_limits).collect(), json.len())
}
