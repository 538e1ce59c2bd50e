//! Makes the copy of a replay that one viewer may have.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    Replay, ReplayError, Segment, chunk, header_chunk, notes, notes_chunk, provenance_chunk,
    read::IndexedSegment, summary_chunk,
};
use crate::{
    Name, Seat,
    codec::{Encoder, wire},
    scene::Scene,
};

/// How a copy of a replay differs from the file. The copy shows the same play.
pub struct Redaction<'a> {
    /// Whether the copy has the pack's files. Without them, it has only the pictures that its
    /// scenes show.
    pub keeps_pack: bool,
    /// Whether the copy has the seed and the inputs.
    pub keeps_provenance: bool,
    /// Takes a seat, and returns whether the copy has the notes of the bot that played it.
    pub keeps_notes: &'a dyn Fn(Seat) -> bool,
    /// Takes a seat and a name that was recorded in it, and returns the name to show instead.
    pub rename: &'a dyn Fn(usize, &str) -> Option<Name>,
}

impl Replay {
    /// Returns a copy of the file. Only the segments in which a name changes are encoded again.
    ///
    /// # Errors
    /// Fails if a segment is damaged.
    pub fn redacted(&self, redaction: &Redaction<'_>) -> Result<Vec<u8>, ReplayError> {
        let mut shown_pictures = BTreeSet::new();
        let mut segments = Vec::new();
        for segment in &self.index {
            segments.push(self.renamed_segment(segment, redaction, &mut shown_pictures)?);
        }
        let mut segments = segments.into_iter();
        let mut copy = header_chunk(self.header());
        for found in chunk::chunks(&self.bytes)? {
            let is_shown = || {
                let hash = wire::take::<String>(&mut &*found.body);
                hash.is_ok_and(|hash| shown_pictures.contains(&hash))
            };
            let unchanged = &self.bytes[found.start()..found.end];
            match found.kind {
                chunk::SEGMENT => match segments.next() {
                    Some(Some(renamed)) => copy.extend(renamed.to_chunk()),
                    Some(None) => copy.extend(unchanged),
                    None => {}
                },
                _ if !found.whole => {}
                chunk::PICTURE if redaction.keeps_pack || is_shown() => copy.extend(unchanged),
                chunk::FILE if redaction.keeps_pack => copy.extend(unchanged),
                chunk::PROVENANCE if redaction.keeps_provenance => {
                    copy.extend(self.redacted_provenance(redaction).into_iter().flatten());
                }
                chunk::NOTES => {
                    let (mut kept, _) = notes::read(found.body);
                    kept.retain(|note| (redaction.keeps_notes)(note.seat));
                    copy.extend(notes_chunk(&kept));
                }
                chunk::SUMMARY => {
                    copy.extend(self.renamed_summary(redaction).into_iter().flatten())
                }
                _ => {}
            }
        }
        Ok(copy)
    }

    /// Returns `None` if the segment can stay as it is.
    fn renamed_segment(
        &self,
        segment: &IndexedSegment,
        redaction: &Redaction<'_>,
        shown_pictures: &mut BTreeSet<String>,
    ) -> Result<Option<Segment>, ReplayError> {
        // A game may keep a name in its banner after that player has left the seat.
        let mut changes = Vec::<(Name, Name)>::new();
        let mut last_names = Vec::<Name>::new();
        self.decode(segment, |scene| {
            for hash in scene.picture_hashes() {
                if !shown_pictures.contains(hash) {
                    shown_pictures.insert(hash.into());
                }
            }
            let names = || scene.players.iter().map(|player| &player.name);
            if !names().eq(&last_names) {
                last_names = names().cloned().collect();
                let named = names().enumerate().filter(|(_, name)| !name.is_empty());
                let changed = |(seat, name): (_, &Name)| {
                    Some((name.clone(), (redaction.rename)(seat, name)?))
                };
                changes.extend(named.filter_map(changed));
            }
        })?;
        if changes.is_empty() && segment.whole {
            return Ok(None);
        }
        let (mut encoder, mut records) = (None::<Encoder>, Vec::new());
        self.decode(segment, |scene| {
            let mut scene = Scene::clone(scene);
            scene.replace_names(&changes);
            let named = scene.players.iter_mut().enumerate().filter(|(_, it)| !it.name.is_empty());
            for (seat, player) in named {
                if let Some(name) = (redaction.rename)(seat, &player.name) {
                    player.name = name;
                }
            }
            match &mut encoder {
                Some(encoder) => drop(encoder.encode(&scene, &mut records)),
                None => records = encoder.insert(Encoder::new(&scene)).keyframe(),
            }
        })?;
        if let Some(encoder) = encoder {
            encoder.write_heartbeat(&mut records);
        }
        Ok(Some(Segment { entry: segment.entry.clone(), records }))
    }

    fn redacted_provenance(&self, redaction: &Redaction<'_>) -> Option<Vec<u8>> {
        let mut provenance: Value = self.provenance()?;
        // A picture's hash is all that is needed to fetch it.
        if let Some(pictures) = provenance.get_mut("pictures").filter(|_| !redaction.keeps_pack) {
            *pictures = Value::Object(Default::default());
        }
        let seats = provenance.pointer_mut("/setup/seats").and_then(Value::as_array_mut);
        for (seat, controller) in seats.into_iter().flatten().enumerate() {
            if let Some(Value::String(name)) = controller.pointer_mut("/fighter/name")
                && let Some(new_name) = (redaction.rename)(seat, name)
            {
                *name = new_name.into();
            }
        }
        Some(provenance_chunk(&provenance))
    }

    fn renamed_summary(&self, redaction: &Redaction<'_>) -> Option<Vec<u8>> {
        let mut summary = self.summary()?.clone();
        for (seat, result) in summary.seats.iter_mut().enumerate() {
            if let Some(name) = (redaction.rename)(seat, &result.name) {
                result.name = name.into();
            }
        }
        Some(summary_chunk(&summary))
    }
}
