//! Writing one match's replay. No file stays open, so a thousand matches need no descriptors.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use labcade_games::play::{Controller, Setup};
use labcade_shared::{
    Name,
    replay::{Header, Segment, Summary, header_chunk, provenance_chunk, summary_chunk},
};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Kit, Reel, Replays};
use crate::authority::FinishedMatch;

/// A reader takes 32 MiB of provenance. Past this, a replay has its scenes and no inputs.
const MAX_INPUT_BYTES: u64 = 24 << 20;
/// About half a minute of one player's. Most short matches so need no file for them.
const HELD_INPUT_BYTES: usize = 16 << 10;

/// How a match was made, for whoever wants to simulate it again.
#[derive(Serialize)]
struct Provenance<'a> {
    setup: Setup,
    /// The one level file, if the pack is one.
    entry: Option<&'a str>,
    /// The hash of each picture file.
    pictures: &'a BTreeMap<String, Name>,
    inputs: Option<Box<RawValue>>,
}

pub struct ReplayWriter {
    kit: Arc<Kit>,
    replays: Replays,
    path: PathBuf,
    /// Inputs wait in a file of their own, since a running match is served without them.
    inputs_path: PathBuf,
    /// Those that are not yet in that file. After a crash, the journal has them.
    held_inputs: String,
    bytes: u64,
    input_bytes: u64,
    /// A write failed. The replay ends there rather than have a gap.
    stopped: bool,
}

impl ReplayWriter {
    /// The first reel replaces any file of this match's.
    pub fn new(replays: &Replays, kit: Arc<Kit>) -> Self {
        let path = replays.path(&kit.opening.id);
        let inputs_path = path.with_extension("inputs");
        let replays = replays.clone();
        let held_inputs = String::new();
        Self {
            kit,
            replays,
            path,
            inputs_path,
            held_inputs,
            bytes: 0,
            input_bytes: 0,
            stopped: false,
        }
    }

    pub fn append(&mut self, reel: &Reel) {
        self.write(&reel.segment, &[]);
        self.held_inputs += &input_list(reel);
        if self.held_inputs.len() < HELD_INPUT_BYTES {
            return;
        }
        let inputs = std::mem::take(&mut self.held_inputs);
        if !self.stopped && self.input_bytes <= MAX_INPUT_BYTES {
            let appended = append(&self.inputs_path, self.input_bytes, &[inputs.as_bytes()]);
            self.input_bytes = appended.unwrap_or(u64::MAX);
        }
    }

    /// The file as it stands with `tail` added, which has no seed and no inputs.
    pub fn so_far(&self, tail: &Segment) -> Vec<u8> {
        let written = (self.bytes > 0).then(|| fs::read(&self.path).ok()).flatten();
        written.map_or_else(|| self.start(tail), |written| [written, tail.to_chunk()].concat())
    }

    /// Writes the end, and puts the replay in the list.
    pub fn finish(mut self, last_reel: &Reel, finished: &FinishedMatch) {
        let kit = self.kit.clone();
        let provenance = Provenance {
            setup: without_fighters(&kit.opening.setup),
            entry: kit.opening.entry.as_deref(),
            pictures: &kit.bundle.picture_hashes,
            inputs: self.all_inputs(last_reel),
        };
        let summary = Summary { ticks: finished.ticks, seats: finished.message().seats };
        let end = [
            kit.bundle.file_chunks(&kit.pack.source),
            &provenance_chunk(&provenance),
            &summary_chunk(&summary),
        ];
        self.write(&last_reel.segment, &end.concat());
        if self.input_bytes > 0 {
            let _ = fs::remove_file(&self.inputs_path);
        }
        self.replays.enter(finished);
    }

    /// Ends the replay where it is.
    pub fn stop(&mut self, cause: &str) {
        self.stopped = true;
        self.replays.faults().note::<()>("replays", Err(cause));
    }

    /// Pictures can be most of the file, so scenes come first, for a copy that is cut short.
    fn start(&self, first: &Segment) -> Vec<u8> {
        let Kit { opening, pack, bundle } = &*self.kit;
        let header = Header {
            id: opening.id.clone(),
            game: opening.game.clone(),
            pack: opening.pack.clone(),
            started_at: opening.started_at,
            controls: pack.game.controls(),
        };
        [&header_chunk(&header), &first.to_chunk(), bundle.picture_chunks(&pack.source)].concat()
    }

    fn write(&mut self, segment: &Segment, after: &[u8]) {
        if !self.replays.has_room_for(self.bytes, &self.kit.opening) {
            self.stop("one match has filled all the room that --replay-disk gives");
        }
        if self.stopped {
            return;
        }
        let scenes = if self.bytes == 0 { self.start(segment) } else { segment.to_chunk() };
        let appended = append(&self.path, self.bytes, &[&scenes, after]);
        match self.replays.faults().note("replays", appended) {
            Some(bytes) => self.bytes = bytes,
            None => self.stopped = true,
        }
    }

    fn all_inputs(&self, last_reel: &Reel) -> Option<Box<RawValue>> {
        let earlier = match self.input_bytes {
            0 => String::new(),
            1..=MAX_INPUT_BYTES => fs::read_to_string(&self.inputs_path).ok()?,
            _ => return None,
        };
        let list = earlier + &self.held_inputs + &input_list(last_reel);
        RawValue::from_string(format!("[{}]", list.trim_end_matches(','))).ok()
    }
}

/// A reel's inputs as JSON, each followed by a comma.
fn input_list(reel: &Reel) -> String {
    reel.inputs.iter().filter_map(|it| serde_json::to_string(it).ok()).map(|it| it + ",").collect()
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

/// Adds to a file of this length, all or nothing, and gives its new length. A length of 0 starts
/// the file afresh.
fn append(path: &Path, length: u64, parts: &[&[u8]]) -> io::Result<u64> {
    let mut file =
        if length == 0 { File::create(path)? } else { File::options().append(true).open(path)? };
    let bytes = parts.concat();
    file.write_all(&bytes).inspect_err(|_| drop(file.set_len(length)))?;
    Ok(length + bytes.len() as u64)
}
