//! Writes one match's replay.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    sync::Arc,
};

use labcade_game_api::play::{Controller, Setup};
use labcade_match::{FinishedMatch, MatchContext, PackChunks, ReplaySegment};
use labcade_shared::{
    Name,
    replay::{
        Header, Segment, Summary, header_chunk, notes_chunk, picture_chunk, provenance_chunk,
        reference_chunk, summary_chunk,
    },
};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Finished, GrowingFile, Replays, with_parts};
use crate::store::ReplayFacts;

/// A reader accepts 32 MiB of provenance. Past this size, a replay keeps its scenes and no inputs.
const MAX_INPUT_BYTES: u64 = 24 << 20;
/// This is about half a minute of one player's inputs, so most short matches need no file for them.
const BUFFERED_INPUT_BYTES: usize = 16 << 10;

/// How a match was made, for whoever wants to simulate it again.
#[derive(Serialize)]
struct Provenance<'a> {
    setup: Setup,
    /// The name of the level file, if the pack is a single file.
    entry: Option<&'a str>,
    /// The hash of each picture file.
    pictures: &'a BTreeMap<String, Name>,
    inputs: Option<Box<RawValue>>,
}

pub struct ReplayWriter {
    context: Arc<MatchContext>,
    replays: Replays,
    file: GrowingFile,
    /// Inputs wait in a file of their own, since a running match is served without them.
    inputs: GrowingFile,
    /// The inputs that are not in that file yet. After a crash, the journal has them.
    buffered_inputs: String,
    /// The hashes of a hosted game's assets that are in the file.
    written_assets: HashSet<Name>,
}

impl ReplayWriter {
    /// Makes a writer. Its first segment replaces any file that the match already has.
    pub fn new(replays: &Replays, context: Arc<MatchContext>) -> Self {
        let path = replays.path(&context.header.id);
        let inputs = replays.growing_file(path.with_extension("inputs"));
        let file = replays.growing_file(path);
        let (buffered_inputs, written_assets) = Default::default();
        Self { context, replays: replays.clone(), file, inputs, buffered_inputs, written_assets }
    }

    pub fn append(&mut self, segment: &ReplaySegment) {
        self.write(segment, &[]);
        self.buffered_inputs += &input_list(segment);
        if self.buffered_inputs.len() < BUFFERED_INPUT_BYTES {
            return;
        }
        let inputs = std::mem::take(&mut self.buffered_inputs);
        if self.file.is_cut() || self.inputs.length() > MAX_INPUT_BYTES {
            self.inputs.cut();
        }
        if !self.inputs.is_cut() {
            // What fails here fails for the replay too, and is reported there.
            let _ = self.inputs.append(inputs.as_bytes());
        }
    }

    /// Returns the file so far with `tail` added. It has no seed and no inputs.
    pub fn read_so_far(&self, tail: &Segment) -> Vec<u8> {
        let so_far = self.file.read().ok().filter(|bytes| !bytes.is_empty());
        let file = so_far
            .map_or_else(|| self.file_start(tail), |so_far| [so_far, tail.to_chunk()].concat());
        let file = [file, self.unwritten_assets().1].concat();
        // Only the pictures come before a replay's end.
        let MatchContext { pack, bundle, .. } = &*self.context;
        with_parts(file, |_| Some(&bundle.picture_chunks(&pack.source).bytes))
    }

    /// Writes the end, and puts the replay in the list as soon as all of it is on the disk.
    pub fn finish(mut self, last_segment: &ReplaySegment, finished: &FinishedMatch) {
        let context = self.context.clone();
        let provenance = Provenance {
            setup: without_fighters(&context.header.setup),
            entry: context.header.entry.as_deref(),
            pictures: &context.bundle.picture_hashes,
            inputs: self.all_inputs(last_segment),
        };
        let summary = Summary { ticks: finished.ticks, seats: finished.message().seats };
        let end = [
            self.chunks_or_reference(context.bundle.file_chunks(&context.pack.source)),
            provenance_chunk(&provenance),
            summary_chunk(&summary),
        ];
        self.write(last_segment, &end.concat());
        if self.inputs.length() > 0 {
            let _ = fs::remove_file(&self.inputs.path);
        }
        let facts = ReplayFacts::of(finished);
        self.replays.add_when_written(Finished { file: self.file, context, facts });
    }

    /// Ends the replay where it is.
    pub fn stop(&mut self, cause: &str) {
        self.file.cut();
        self.replays.health().note::<()>("replays", Err(cause));
    }

    /// Makes the start of the file. Pictures can be most of a replay, so the first scenes come
    /// before them, and a copy that is cut short still plays.
    fn file_start(&self, first: &Segment) -> Vec<u8> {
        let MatchContext { header, pack, bundle } = &*self.context;
        let chunk = header_chunk(&Header {
            id: header.id.clone(),
            game: header.game.clone(),
            pack: header.pack.clone(),
            started_at: header.started_at,
            controls: pack.controls(),
        });
        [chunk, first.to_chunk(), self.chunks_or_reference(bundle.picture_chunks(&pack.source))]
            .concat()
    }

    fn chunks_or_reference(&self, chunks: &PackChunks) -> Vec<u8> {
        if self.replays.is_part(chunks) {
            reference_chunk(&chunks.hash)
        } else {
            chunks.bytes.clone()
        }
    }

    fn write(&mut self, ReplaySegment { scenes, notes, .. }: &ReplaySegment, after: &[u8]) {
        if !self.replays.has_room_for(self.file.length(), &self.context.header) {
            self.stop("one match has filled all the room that --replay-disk gives");
        }
        if self.file.is_cut() {
            return;
        }
        let scenes =
            if self.file.length() == 0 { self.file_start(scenes) } else { scenes.to_chunk() };
        let notes = if notes.is_empty() { Vec::new() } else { notes_chunk(notes) };
        let (hashes, assets) = self.unwritten_assets();
        self.written_assets.extend(hashes);
        let chunks = [&scenes, &assets, &notes, after].concat();
        self.replays.health().note("replays", self.file.append(&chunks));
    }

    /// Returns the hashes and the chunks of the assets that a hosted game has sent since the last write.
    fn unwritten_assets(&self) -> (Vec<Name>, Vec<u8>) {
        let mut assets = self.context.bundle.assets.as_ref().map(|it| it.all()).unwrap_or_default();
        assets.retain(|(hash, _)| !self.written_assets.contains(hash));
        let chunks = assets.iter().flat_map(|(hash, bytes)| picture_chunk(hash, bytes)).collect();
        (assets.into_iter().map(|(hash, _)| hash).collect(), chunks)
    }

    fn all_inputs(&self, last_segment: &ReplaySegment) -> Option<Box<RawValue>> {
        if self.inputs.is_cut() || self.inputs.length() > MAX_INPUT_BYTES {
            return None;
        }
        let earlier = String::from_utf8(self.inputs.read().ok()?).ok()?;
        let list = earlier + &self.buffered_inputs + &input_list(last_segment);
        RawValue::from_string(format!("[{}]", list.trim_end_matches(','))).ok()
    }
}

/// Returns the chunks of a match's pictures, and those of its pack's other files.
pub(super) fn pack_chunks(MatchContext { pack, bundle, .. }: &MatchContext) -> [&PackChunks; 2] {
    [bundle.picture_chunks(&pack.source), bundle.file_chunks(&pack.source)]
}

/// Writes a segment's inputs as JSON, each followed by a comma.
fn input_list(segment: &ReplaySegment) -> String {
    segment
        .inputs
        .iter()
        .filter_map(|it| serde_json::to_string(it).ok())
        .map(|it| it + ",")
        .collect()
}

/// A fighter's source is its author's secret, and anyone may fetch a replay.
fn without_fighters(setup: &Setup) -> Setup {
    let mut setup = setup.clone();
    for seat in &mut setup.seats {
        if let Controller::Fighter { source, .. } = seat {
            source.clear();
        }
    }
    setup
}
