//! Encodes scenes as bytes: a keyframe, then deltas.
//!
//! ```text
//! frame    = record...
//! record   = length (bincode u32), kind (byte), body
//! keyframe = kind 1: tick, the stream's dictionary, the scene as a patch on an empty one
//! delta    = kind 128 + (tick mod 128): a patch on the last scene, advanced to that tick
//! ```
//!
//! A heartbeat is a delta that changes nothing. Records of other kinds are skipped. A patch is a
//! mask of the fields that differ, then a patch for each; `fields.rs` gives their order.

mod axis;
mod dictionary;
mod entities;
mod fields;
mod patch;
pub(crate) mod wire;

use dictionary::Dictionary;
use patch::Patch;
use wire::{Reader, Writer};

use crate::{Tick, scene::Scene};

const KEYFRAME: u8 = 1;
const DELTA: u8 = 128;
/// A delta carries its tick modulo this number.
const TICK_WINDOW: Tick = 128;

/// The most ticks between two records. Four records a second keep a client's clock in step.
pub const HEARTBEAT_TICKS: Tick = 15;

/// Why bytes are not a stream of scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// A record stops before its end.
    #[error("a record is cut short")]
    CutShort,
    /// A record holds something that no encoder writes.
    #[error("a record is malformed")]
    Malformed,
    /// A record describes a scene past the decoder's limits.
    #[error("a scene is too large")]
    TooLarge,
    /// A delta came with nothing to apply it to.
    #[error("a delta came before any keyframe")]
    NoKeyframe,
}

/// Encodes a room's scenes once, for all who receive them.
#[derive(Clone, Debug)]
pub struct Encoder {
    scene: Scene,
    dictionary: Dictionary,
    last_record_tick: Tick,
}

impl Encoder {
    /// Starts a stream at this scene. Each receiver first needs an [`Encoder::keyframe`].
    pub fn new(scene: &Scene) -> Self {
        let mut dictionary = Dictionary::default();
        scene.write(&Scene::default(), &mut Writer::new(&mut Vec::new(), &mut dictionary));
        Self { scene: scene.clone(), dictionary, last_record_tick: scene.tick }
    }

    /// Returns the scene that was last encoded.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Returns a record from which a new receiver can decode every later record.
    pub fn keyframe(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut dictionary = self.dictionary.frozen();
        wire::record(&mut out, KEYFRAME, &mut dictionary, |writer| {
            writer.unsigned(self.scene.tick.into());
            self.dictionary.write(writer);
            self.scene.write(&Scene::default(), writer);
        });
        out
    }

    /// Appends the records that take a receiver to `scene`, and returns true if there were any.
    /// Call it with every scene. A new match, or a tick that goes back or far ahead, gets a
    /// keyframe.
    pub fn encode(&mut self, scene: &Scene, out: &mut Vec<u8>) -> bool {
        let since_record = scene.tick.wrapping_sub(self.last_record_tick);
        let follows = scene.tick >= self.scene.tick && since_record < TICK_WINDOW;
        if !follows || scene.match_id != self.scene.match_id {
            *self = Self::new(scene);
            out.extend(self.keyframe());
            return true;
        }
        while self.scene.tick < scene.tick {
            self.scene.advance();
        }
        if self.scene != *scene {
            let kind = self.delta_kind();
            wire::record(out, kind, &mut self.dictionary, |writer| {
                scene.write(&self.scene, writer)
            });
            self.copy(scene);
            self.last_record_tick = scene.tick;
        } else if since_record >= HEARTBEAT_TICKS {
            self.heartbeat(out);
        } else {
            return false;
        }
        true
    }

    /// Does what [`Encoder::encode`] does, without comparing most of the scene. The scene must
    /// differ from the last one only by [`Scene::advance_at_rest`] and in its players.
    pub fn encode_at_rest(&mut self, scene: &Scene, out: &mut Vec<u8>) {
        if scene.tick != self.scene.tick.wrapping_add(1) {
            self.encode(scene, out);
            return;
        }
        self.scene.advance_at_rest();
        if self.scene.players != scene.players {
            wire::record(out, self.delta_kind(), &mut self.dictionary, |writer| {
                writer.unsigned(fields::ONLY_PLAYERS);
                scene.players.write(&self.scene.players, writer);
            });
            self.scene.players.clone_from(&scene.players);
            self.last_record_tick = scene.tick;
        } else if scene.tick.wrapping_sub(self.last_record_tick) >= HEARTBEAT_TICKS {
            self.heartbeat(out);
        }
        debug_assert_eq!(self.scene, *scene);
    }

    /// Appends a record that only says which tick has been reached.
    pub fn heartbeat(&mut self, out: &mut Vec<u8>) {
        self.write_heartbeat(out);
        self.last_record_tick = self.scene.tick;
    }

    /// Appends a heartbeat for only some of the receivers. It does not count as a record, so the
    /// other receivers still get their heartbeats in time.
    pub fn write_heartbeat(&self, out: &mut Vec<u8>) {
        wire::record(out, self.delta_kind(), &mut Dictionary::default(), |_| {});
    }

    /// Returns whether ticks have passed since the last record without anything being sent.
    pub fn has_unsent_ticks(&self) -> bool {
        self.scene.tick != self.last_record_tick
    }

    /// Copies a scene field by field, because a derived `clone_from` would free and allocate every
    /// list.
    fn copy(&mut self, scene: &Scene) {
        macro_rules! copy_fields {
            ($($field:ident),+) => {
                let Scene { $($field,)+ hud } = scene;
                $(self.scene.$field.clone_from($field);)+
                if self.scene.hud != *hud {
                    self.scene.hud.clone_from(hud);
                }
            };
        }
        copy_fields!(
            match_id,
            game,
            tick,
            phase,
            countdown,
            level,
            cut,
            stage,
            grid,
            entities,
            views,
            events,
            log,
            banner,
            players,
            replaced_sprites
        );
    }

    fn delta_kind(&self) -> u8 {
        DELTA + (self.scene.tick % TICK_WINDOW) as u8
    }
}

/// Rebuilds scenes from a stream of records.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    scene: Option<Scene>,
    dictionary: Dictionary,
}

impl Decoder {
    /// Returns the newest scene.
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref()
    }

    /// Applies whole records. It calls `on_scene` with the scene of every tick that they cover, and
    /// again for each change within a tick.
    ///
    /// # Errors
    /// Fails if a record cannot be decoded. After that, the decoder needs a keyframe.
    pub fn decode(
        &mut self,
        bytes: &[u8],
        on_scene: impl FnMut(&Scene),
    ) -> Result<(), DecodeError> {
        self.apply(bytes, true, on_scene)
    }

    /// Does what [`Decoder::decode`] does, but calls `on_scene` only once for each record. The
    /// ticks that this leaves out follow from [`Scene::advance`].
    ///
    /// # Errors
    /// Fails as [`Decoder::decode`] does.
    pub fn decode_records(
        &mut self,
        bytes: &[u8],
        on_scene: impl FnMut(&Scene),
    ) -> Result<(), DecodeError> {
        self.apply(bytes, false, on_scene)
    }

    fn apply(
        &mut self,
        mut bytes: &[u8],
        reports_quiet_ticks: bool,
        mut on_scene: impl FnMut(&Scene),
    ) -> Result<(), DecodeError> {
        while !bytes.is_empty() {
            let previous = self.scene.take();
            let (kind, body) = wire::split_record(&mut bytes)?;
            self.scene = match kind {
                KEYFRAME => {
                    let scene = self.keyframe(body)?;
                    on_scene(&scene);
                    Some(scene)
                }
                DELTA.. => {
                    let scene = previous.ok_or(DecodeError::NoKeyframe)?;
                    Some(self.delta(scene, kind, body, reports_quiet_ticks, &mut on_scene)?)
                }
                _ => previous,
            };
        }
        Ok(())
    }

    fn keyframe(&mut self, body: &[u8]) -> Result<Scene, DecodeError> {
        let mut dictionary = Dictionary::default().frozen();
        let mut reader = Reader::new(body, &mut dictionary);
        let mut scene = Scene { tick: reader.unsigned_as()?, ..Scene::default() };
        Dictionary::read(&mut reader)?;
        scene.read(&mut reader)?;
        self.dictionary = dictionary.unfrozen();
        Ok(scene)
    }

    fn delta(
        &mut self,
        mut scene: Scene,
        kind: u8,
        body: &[u8],
        reports_quiet_ticks: bool,
        on_scene: &mut impl FnMut(&Scene),
    ) -> Result<Scene, DecodeError> {
        let ticks = Tick::from(kind).wrapping_sub(scene.tick) % TICK_WINDOW;
        for step in 1..=ticks {
            scene.advance();
            let is_reported = if step < ticks { reports_quiet_ticks } else { body.is_empty() };
            if is_reported {
                on_scene(&scene);
            }
        }
        if !body.is_empty() {
            let mut reader = Reader::new(body, &mut self.dictionary);
            scene.read(&mut reader)?;
            if reader.has_added_items() && fields::item_count(&scene) > wire::MAX_ITEMS {
                return Err(DecodeError::TooLarge);
            }
            on_scene(&scene);
        }
        Ok(scene)
    }
}

/// Returns how many bytes follow the keyframe when these scenes are sent.
pub fn stream_bytes(scenes: impl IntoIterator<Item = impl std::borrow::Borrow<Scene>>) -> usize {
    let mut scenes = scenes.into_iter();
    let Some(first) = scenes.next() else { return 0 };
    let mut encoder = Encoder::new(first.borrow());
    let mut out = Vec::new();
    for scene in scenes {
        encoder.encode(scene.borrow(), &mut out);
    }
    out.len()
}

/// Checks the codec for a game's tests. It sends these scenes to one receiver that is there from
/// the start, and to others that join along the way.
///
/// # Panics
/// Panics if any receiver decodes a scene that differs from the one sent.
pub fn assert_round_trip(scenes: impl IntoIterator<Item = impl std::borrow::Borrow<Scene>>) {
    /// This interval shares no factor with the heartbeat or a game's usual periods.
    const JOIN_EVERY: usize = 37;
    let mut encoder: Option<Encoder> = None;
    let mut receivers = [Decoder::default(), Decoder::default()];
    for (index, scene) in scenes.into_iter().enumerate() {
        let scene = scene.borrow();
        let encoder = encoder.get_or_insert_with(|| Encoder::new(scene));
        let mut records = Vec::new();
        encoder.encode(scene, &mut records);
        for (place, receiver) in receivers.iter_mut().enumerate() {
            let joins = index == 0 || (place == 1 && index % JOIN_EVERY == 0);
            let bytes = if joins { &encoder.keyframe() } else { &records };
            assert_eq!(receiver.decode(bytes, |_| {}), Ok(()), "on tick {}", scene.tick);
            let mut decoded = receiver.scene().cloned().unwrap_or_default();
            while decoded.tick < scene.tick {
                decoded.advance();
            }
            assert_eq!(&decoded, scene);
        }
    }
}
