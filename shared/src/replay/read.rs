//! Opens and decodes a replay, which is untrusted input.

use std::{collections::BTreeMap, ops::Range};

use serde::de::DeserializeOwned;

use super::{
    BotNote, Header, Mark, ReplayError, SEGMENT_TICKS, Summary,
    chunk::{self, inflate},
    notes,
    record::IndexEntry,
};
use crate::{
    Tick,
    codec::{DecodeError, Decoder, wire},
    scene::{Phase, Scene},
};

/// This holds a full segment, its last record and a keyframe, with room to spare.
const MAX_SEGMENT_BYTES: usize = 16 << 20;
/// This is the size limit of a whole pack, so it also bounds any file in a pack. It covers a long
/// match's inputs too.
const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_HEADER_BYTES: usize = 1 << 20;
/// How far [`Replay::scenes_around`] reaches each way.
const WINDOW_TICKS: Tick = 60;

/// An opened replay. It holds the compressed file, and decodes one segment at a time.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    pub(super) bytes: Vec<u8>,
    header: Header,
    summary: Option<Summary>,
    pub(super) index: Vec<IndexedSegment>,
    pictures: BTreeMap<String, Range<usize>>,
    files: BTreeMap<String, Range<usize>>,
    provenance: Option<Range<usize>>,
    notes: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct IndexedSegment {
    pub entry: IndexEntry,
    content: Range<usize>,
    pub whole: bool,
}

impl Replay {
    /// Checks every chunk and reads the index.
    ///
    /// # Errors
    /// Fails if the file is not a replay, is damaged, or ends before its first scene.
    pub fn open(bytes: Vec<u8>) -> Result<Self, ReplayError> {
        let mut replay = Self::default();
        for found in chunk::chunks(&bytes)? {
            if replay.index_chunk(&found).is_none() && found.whole {
                return Err(ReplayError::Damaged(found.end - found.body.len()));
            }
        }
        replay.bytes = bytes;
        replay.trim_cut_segment();
        if replay.index.is_empty() { Err(ReplayError::Empty) } else { Ok(replay) }
    }

    /// Returns what was known when the match began.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Returns how the match ended, or `None` if it is still running or the file is cut short.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    /// Returns the last tick that can be shown.
    pub fn ticks(&self) -> Tick {
        self.index.last().map_or(0, |segment| segment.entry.last_tick)
    }

    /// Returns the marks for deaths and levels, in order.
    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.index.iter().flat_map(|segment| &segment.entry.marks)
    }

    /// Returns the bytes of the picture with this hash.
    pub fn picture(&self, hash: &str) -> Option<Vec<u8>> {
        self.content(self.pictures.get(hash)?)
    }

    /// Returns the pack's files, by name.
    pub fn files(&self) -> impl Iterator<Item = (&str, Vec<u8>)> {
        self.files.iter().filter_map(|(name, place)| Some((name.as_str(), self.content(place)?)))
    }

    /// Returns the bots' notes, in order of tick. Those past the first 32 MiB are left out.
    pub fn notes(&self) -> Vec<BotNote> {
        let (mut all, mut bytes) = (Vec::new(), 0);
        for content in self.notes.iter().filter_map(|place| self.bytes.get(place.clone())) {
            let (notes, inflated) = notes::read(content);
            bytes += inflated;
            if bytes > MAX_FILE_BYTES {
                break;
            }
            all.extend(notes);
        }
        all.sort_by_key(|note| note.tick);
        all
    }

    /// Returns the setup and inputs, if the file has them.
    pub fn provenance<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.content(self.provenance.as_ref()?)?).ok()
    }

    /// Returns the scenes of consecutive ticks up to a second either side of `tick`. A tick past
    /// the end stands for the last tick. Only the segment that holds `tick` is decoded, so the
    /// scenes may stop sooner, but they always include `tick`, and `tick + 1` if it exists.
    ///
    /// # Errors
    /// Fails if that segment is damaged.
    pub fn scenes_around(&self, tick: Tick) -> Result<Vec<Scene>, ReplayError> {
        let tick = tick.min(self.ticks());
        let holding = self.index.partition_point(|segment| segment.entry.last_tick <= tick);
        let segment = self.index.get(holding).or(self.index.last()).ok_or(ReplayError::Empty)?;
        let tick = tick.max(segment.entry.first_tick);
        let mut scenes = Vec::new();
        let mut keep = |scene: &Scene| {
            if scene.tick.abs_diff(tick) <= WINDOW_TICKS {
                scenes.push(scene.clone());
            }
        };
        let mut chooser = TickChooser::default();
        self.decode(segment, |scene| chooser.offer(scene, &mut keep))?;
        chooser.finish(&mut keep);
        Ok(scenes)
    }

    /// Calls `on_scene` with one scene for every tick, in order.
    ///
    /// # Errors
    /// Fails when it reaches a damaged segment.
    pub fn for_each_tick(&self, mut on_scene: impl FnMut(&Scene)) -> Result<(), ReplayError> {
        let mut chooser = TickChooser::default();
        for segment in &self.index {
            self.decode(segment, |scene| chooser.offer(scene, &mut on_scene))?;
        }
        chooser.finish(&mut on_scene);
        Ok(())
    }

    /// Adds a chunk to the replay's index. Returns `None` if the chunk is malformed.
    fn index_chunk(&mut self, found: &chunk::Chunk<'_>) -> Option<()> {
        let mut body = found.body;
        let place = |content: &[u8]| found.end - content.len()..found.end;
        let json = |body| inflate(body, MAX_HEADER_BYTES).ok();
        match found.kind {
            chunk::SEGMENT => {
                let entry: IndexEntry = wire::take(&mut body).ok()?;
                let length = entry.last_tick.checked_sub(entry.first_tick)?;
                if length > 2 * SEGMENT_TICKS || entry.first_tick < self.ticks() {
                    return None;
                }
                self.index.push(IndexedSegment { entry, content: place(body), whole: found.whole });
            }
            _ if !found.whole => {}
            chunk::HEADER => self.header = serde_json::from_slice(&json(body)?).ok()?,
            chunk::SUMMARY => self.summary = Some(serde_json::from_slice(&json(body)?).ok()?),
            chunk::PICTURE => {
                self.pictures.insert(wire::take(&mut body).ok()?, place(body));
            }
            chunk::FILE => {
                self.files.insert(wire::take(&mut body).ok()?, place(body));
            }
            chunk::NOTES => self.notes.push(place(body)),
            chunk::PROVENANCE => self.provenance = Some(place(body)),
            _ => {}
        }
        Some(())
    }

    /// Shortens the index entry of a segment that was cut short to the last tick that decodes.
    fn trim_cut_segment(&mut self) {
        let Some(mut segment) = self.index.pop_if(|segment| !segment.whole) else { return };
        let mut reached = None;
        if let (Ok(()), Some(tick)) =
            (self.decode(&segment, |scene| reached = Some(scene.tick)), reached)
        {
            segment.entry.last_tick = tick;
            segment.entry.marks.retain(|mark| mark.tick <= tick);
            self.index.push(segment);
        }
    }

    fn content(&self, place: &Range<usize>) -> Option<Vec<u8>> {
        inflate(self.bytes.get(place.clone())?, MAX_FILE_BYTES).ok()
    }

    /// Decodes a segment. It yields at least one scene if the segment is whole, and never a scene
    /// that is out of order or outside the segment's ticks.
    pub(super) fn decode(
        &self,
        segment: &IndexedSegment,
        mut on_scene: impl FnMut(&Scene),
    ) -> Result<(), ReplayError> {
        let IndexEntry { first_tick, last_tick, .. } = segment.entry;
        let content = self.bytes.get(segment.content.clone()).unwrap_or_default();
        let records = match inflate(content, MAX_SEGMENT_BYTES) {
            Ok(records) => records,
            Err(records) if !segment.whole => records,
            Err(_) => return Err(ReplayError::Damaged(segment.content.start)),
        };
        let mut decoder = Decoder::default();
        let mut rest = records.as_slice();
        let mut reached = None;
        let mut in_order = true;
        // Records are decoded one at a time, so that one which runs past the segment's ticks stops
        // the work.
        while !rest.is_empty() {
            let decoded = wire::whole_record(&mut rest).and_then(|record| {
                decoder.decode(record, |scene| {
                    in_order &= (reached.unwrap_or(first_tick)..=last_tick).contains(&scene.tick);
                    if in_order {
                        reached = Some(scene.tick);
                        on_scene(scene);
                    }
                })
            });
            match decoded.and(if in_order { Ok(()) } else { Err(DecodeError::Malformed) }) {
                Ok(()) => {}
                Err(DecodeError::CutShort) if !segment.whole => break,
                Err(error) => return Err(ReplayError::BadScenes(first_tick, error)),
            }
        }
        if segment.whole && reached != Some(last_tick) {
            return Err(ReplayError::BadScenes(first_tick, DecodeError::CutShort));
        }
        Ok(())
    }
}

/// A tick has several scenes if the match waited or paused on it. This picks the one that was
/// played, or the one that ended the match.
#[derive(Default)]
struct TickChooser {
    chosen: Option<Scene>,
}

impl TickChooser {
    fn offer(&mut self, scene: &Scene, on_chosen: &mut impl FnMut(&Scene)) {
        let Some(chosen) = &mut self.chosen else {
            self.chosen = Some(scene.clone());
            return;
        };
        let settled =
            chosen.phase.is_over() || (chosen.phase == Phase::Playing && !scene.phase.is_over());
        if scene.tick != chosen.tick {
            on_chosen(chosen);
        } else if settled {
            return;
        }
        chosen.clone_from(scene);
    }

    fn finish(self, on_chosen: &mut impl FnMut(&Scene)) {
        if let Some(scene) = &self.chosen {
            on_chosen(scene);
        }
    }
}
