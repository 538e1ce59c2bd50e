//! Writes the replay of a match that is played outside any room.

use std::sync::Arc;

use labcade_shared::{
    Name,
    codec::Encoder,
    message::SeatResult,
    replay::{
        BotNote, Header, Recorder, Summary, header_chunk, notes_chunk, picture_chunk, summary_chunk,
    },
    scene::Scene,
};

/// A bot's notes are packed in batches of this many, since they are small only once compressed.
const NOTES_AT_ONCE: usize = 256;

/// A replay file that is being made in memory.
pub struct Recording {
    file: Vec<u8>,
    encoder: Encoder,
    recorder: Recorder,
    notes: Vec<BotNote>,
    note_chunks: Vec<u8>,
    recorded_bytes: usize,
}

impl Recording {
    /// Starts from a match's first scene.
    pub fn new(header: &Header, scene: &Scene) -> Self {
        let encoder = Encoder::new(scene);
        let (file, recorder) = (header_chunk(header), Recorder::new(&encoder));
        Self {
            file,
            encoder,
            recorder,
            notes: Vec::new(),
            note_chunks: Vec::new(),
            recorded_bytes: 0,
        }
    }

    /// Adds the next tick's scene.
    pub fn record(&mut self, scene: &Scene) {
        let mut records = Vec::new();
        self.encoder.encode(scene, &mut records);
        self.recorded_bytes += records.len();
        if let Some(segment) = self.recorder.record(&self.encoder, &records) {
            self.file.extend(segment.to_chunk());
        }
    }

    /// Returns the size of the ticks so far, before they are compressed.
    pub fn recorded_bytes(&self) -> usize {
        self.recorded_bytes
    }

    /// Adds a bot's note.
    pub fn note(&mut self, note: BotNote) {
        self.notes.push(note);
        if self.notes.len() == NOTES_AT_ONCE {
            self.note_chunks.extend(notes_chunk(&std::mem::take(&mut self.notes)));
        }
    }

    /// Returns the file, with these pictures and sounds under their hashes.
    pub fn finish(
        mut self,
        assets: impl IntoIterator<Item = (Name, Arc<[u8]>)>,
        seats: Vec<SeatResult>,
    ) -> Vec<u8> {
        self.file.extend(self.recorder.finish(&self.encoder).to_chunk());
        self.file.extend(assets.into_iter().flat_map(|(hash, bytes)| picture_chunk(&hash, &bytes)));
        let summary = summary_chunk(&Summary { ticks: self.encoder.scene().tick, seats });
        [self.file, self.note_chunks, notes_chunk(&self.notes), summary].concat()
    }
}
