//! Keeps what a socket has brought since a rewind began, so that the replay is fetched only once.

use std::collections::VecDeque;

use labcade_shared::{TICKS_PER_SECOND, Tick, codec::Decoder, replay::Mark, scene::Scene};

const SEGMENT_TICKS: Tick = 5 * TICKS_PER_SECOND;
const SEGMENT_BYTES: usize = 256 << 10;
/// This is five minutes. A rewind that is further behind fetches the replay again.
const MAX_SEGMENTS: usize = 60;

/// A decoder, and the records that follow its scene.
struct Segment {
    decoder: Decoder,
    after: Tick,
    records: Vec<u8>,
    marks: Vec<Mark>,
}

/// The latest unbroken run of one match's records.
#[derive(Default)]
pub(crate) struct Backlog(VecDeque<Segment>);

impl Backlog {
    /// Keeps the records that `decoder` is about to apply.
    pub fn record(&mut self, decoder: &Decoder, records: &[u8]) {
        let Some(scene) = decoder.scene() else { return self.0.clear() };
        if !self
            .0
            .back()
            .is_some_and(|last| last.is_of(&scene.match_id) && last.after <= scene.tick)
        {
            self.0.clear();
        }
        match self.0.back_mut() {
            Some(last)
                if scene.tick - last.after < SEGMENT_TICKS
                    && last.records.len() < SEGMENT_BYTES =>
            {
                last.records.extend(records);
            }
            _ => {
                let (decoder, after) = (decoder.clone(), scene.tick);
                self.0.push_back(Segment {
                    decoder,
                    after,
                    records: records.into(),
                    marks: vec![],
                });
                self.0.drain(..self.0.len().saturating_sub(MAX_SEGMENTS));
            }
        }
    }

    /// Notes the deaths and levels of a scene that the last records held.
    pub fn mark(&mut self, scene: &Scene) {
        let Some(last) = self.0.back_mut().filter(|it| it.is_of(&scene.match_id)) else { return };
        if last.marks.last().is_some_and(|mark| mark.tick >= scene.tick) {
            return;
        }
        last.marks.extend(Mark::all(scene));
    }

    /// Returns whether every tick of a match after this one is here, as far as the present.
    pub fn continues(&self, match_id: &str, tick: Tick) -> bool {
        self.0.front().is_some_and(|first| first.is_of(match_id) && first.after <= tick)
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.0.iter().flat_map(|segment| &segment.marks)
    }

    /// Returns the scenes of the segment that holds a tick, one for each tick.
    pub fn scenes_around(&self, tick: Tick) -> Vec<Scene> {
        let mut scenes: Vec<Scene> = Vec::new();
        if let Some(segment) = self.0.iter().rfind(|segment| segment.after < tick) {
            let keep = |scene: &Scene| {
                let last = scenes.last().map_or(segment.after, |last| last.tick);
                if scene.tick > last && segment.is_of(&scene.match_id) {
                    scenes.push(scene.clone());
                }
            };
            // The session has decoded these records once, and drops the connection if it cannot.
            segment.decoder.clone().decode(&segment.records, keep).ok();
        }
        scenes
    }
}

impl Segment {
    fn is_of(&self, match_id: &str) -> bool {
        self.decoder.scene().is_some_and(|scene| scene.match_id == match_id)
    }
}
