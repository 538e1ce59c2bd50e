//! The folder of replays: its list, and the cap on its size.
//!
//! Beside each `ID.replay` is a card, `ID.json`, with its row of the list and the facts that decide
//! who may see it.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, Weak},
};

use labcade_shared::{
    message::{ErrorCode, Outcome, ReplayListing},
    replay::Replay,
    scene::{Phase, Scene},
};
use serde::{Deserialize, Serialize};

use super::{Faults, Kit, Live, Opening, writer::ReplayWriter};
use crate::{
    authority::{Authority, FinishedMatch, MatchFacts, Plan, Refusal},
    catalog::Catalog,
    room::Event,
    sync::lock,
};

const CARD_VERSION: u32 = 1;
/// A file takes whole blocks of the disk.
const BLOCK_BYTES: u64 = 4_096;

/// The finished replays. Clones share them, and every method may block.
#[derive(Clone)]
pub struct Replays(Arc<Shared>);

type Listener = Box<dyn Fn(&str) + Send + Sync>;

struct Shared {
    folder: PathBuf,
    cap_bytes: u64,
    catalog: Arc<Catalog>,
    faults: Faults,
    /// Weak, since the authority holds these replays.
    authority: OnceLock<Weak<dyn Authority>>,
    on_delete: OnceLock<Listener>,
    index: Mutex<Index>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Card {
    version: u32,
    pub listing: ReplayListing,
    /// None if the card was lost. Only the instructor then sees the replay.
    pub facts: Option<MatchFacts>,
    #[serde(skip)]
    disk_bytes: u64,
}

#[derive(Default)]
struct Index {
    /// Oldest first.
    cards: BTreeMap<u64, Arc<Card>>,
    places: HashMap<String, u64>,
    disk_bytes: u64,
}

impl Replays {
    /// Touches nothing until [`Replays::open`].
    pub(crate) fn new(data: &Path, cap_bytes: u64, catalog: Arc<Catalog>, faults: Faults) -> Self {
        let (folder, (authority, on_delete, index)) = (data.join("replays"), Default::default());
        Self(Arc::new(Shared { folder, cap_bytes, catalog, faults, authority, on_delete, index }))
    }

    /// Reads the folder, leaving out the matches that are still `running`.
    pub(crate) fn open(&self, running: impl Fn(&str) -> bool) -> io::Result<()> {
        fs::create_dir_all(&self.0.folder)?;
        let mut cards = Vec::new();
        for path in fs::read_dir(&self.0.folder)?.flatten().map(|entry| entry.path()) {
            let Some(id) = path.file_stem().and_then(|id| id.to_str()) else { continue };
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("replay") if !running(id) => cards.extend(read_card(&path, id)),
                Some("inputs") => drop(fs::remove_file(&path)),
                _ => {}
            }
        }
        cards.sort_by_key(|card| card.listing.started_at);
        cards.into_iter().for_each(|card| self.insert(card));
        Ok(())
    }

    /// Says who protects replays from the cap, which is not applied until then.
    pub(crate) fn answer_to(&self, authority: &Arc<dyn Authority>) {
        let _ = self.0.authority.set(Arc::downgrade(authority));
        self.keep_under_cap();
    }

    /// Has `listener` told of each replay that is erased or goes for the cap.
    pub(crate) fn on_delete(&self, listener: impl Fn(&str) + Send + Sync + 'static) {
        let _ = self.0.on_delete.set(Box::new(listener));
    }

    /// Makes a replay the newest, first writing its card and file if they are given. Says whether
    /// there is one.
    pub(crate) fn take_in(&self, id: &str, files: Option<(&[u8], &[u8])>) -> io::Result<bool> {
        let path = self.path(id);
        let card = match files {
            Some((card, replay)) => {
                fs::write(&path, replay)?;
                fs::write(path.with_extension("json"), card)?;
                read_card(&path, id)
            }
            None => self.card(id).map(Arc::unwrap_or_clone),
        };
        Ok(card.map(|card| self.insert(card)).is_some())
    }

    /// Deletes this machine's files of a match, finished or not, and tells no one.
    pub(crate) fn discard(&self, id: &str) {
        lock(&self.0.index).remove(id);
        for extension in ["replay", "json", "inputs"] {
            let _ = fs::remove_file(self.path(id).with_extension(extension));
        }
    }

    /// Whether this match has a finished replay.
    pub fn exists(&self, id: &str) -> bool {
        self.card(id).is_some()
    }

    /// Deletes the finished replays that `doomed` picks, and says how many there were.
    pub fn erase(&self, mut doomed: impl FnMut(&MatchFacts) -> bool) -> usize {
        let mut cards = self.newest_first();
        cards.retain(|card| card.facts.as_ref().is_some_and(&mut doomed));
        cards.iter().for_each(|card| self.delete(&card.listing.id));
        cards.len()
    }

    /// Plays a match between bots as fast as this thread can, and leaves its replay. Time is called
    /// as soon as `stop` says so. Nothing is journalled, and the result is not stored.
    ///
    /// # Errors
    /// If it has a person's seat, or cannot be played as planned.
    pub fn play_out(
        &self,
        plan: &Plan,
        mut stop: impl FnMut(&Scene) -> bool,
    ) -> Result<FinishedMatch, Refusal> {
        let refuse = |message| Refusal::new(ErrorCode::BadOption, message);
        let kit = Arc::new(Kit::new(plan.clone(), None, &self.0.catalog));
        let mut live = Live::new(kit.clone()).map_err(|error| refuse(error.0))?;
        if live.room.has_people() {
            return Err(refuse("only a match between bots can be played out".into()));
        }
        let mut writer = ReplayWriter::new(self, kit);
        let mut change = live.room.handle(&Event::Start);
        loop {
            live.capture(change).inspect(|reel| writer.append(reel));
            change = match live.room.scene() {
                scene if scene.phase.is_over() => break,
                scene if scene.phase == Phase::Playing && stop(scene) => {
                    live.room.handle(&Event::CallTime)
                }
                _ => live.room.tick(),
            };
        }
        let ending = live.end("", live.room.standings(Outcome::Abandoned));
        writer.finish(&ending.last_reel, &ending.finished);
        Ok(ending.finished)
    }

    pub(crate) fn path(&self, id: &str) -> PathBuf {
        self.0.folder.join(format!("{id}.replay"))
    }

    pub(crate) fn card(&self, id: &str) -> Option<Arc<Card>> {
        let index = lock(&self.0.index);
        index.cards.get(index.places.get(id)?).cloned()
    }

    pub(crate) fn newest_first(&self) -> Vec<Arc<Card>> {
        lock(&self.0.index).cards.values().rev().cloned().collect()
    }

    pub(super) fn faults(&self) -> &Faults {
        &self.0.faults
    }

    /// Whether a replay of this size may grow.
    pub(super) fn has_room_for(&self, bytes: u64, opening: &Opening) -> bool {
        bytes <= self.0.cap_bytes || self.is_protected(&opening.facts(&[]))
    }

    /// Lists whatever has been written of a match that is over.
    pub(super) fn enter(&self, finished: &FinishedMatch) {
        let facts = &finished.facts;
        let path = self.path(&facts.id);
        let Some(disk_bytes) = disk_bytes(&path) else { return };
        let listing = ReplayListing {
            id: facts.id.clone(),
            game: facts.game.clone(),
            pack: facts.pack.clone(),
            players: finished.seats.iter().map(|seat| seat.name.clone()).collect(),
            ticks: finished.ticks,
            started_at: finished.started_at,
        };
        let card = Card { version: CARD_VERSION, listing, facts: Some(facts.clone()), disk_bytes };
        let text = serde_json::to_vec(&card).unwrap_or_default();
        if let Err(error) = fs::write(path.with_extension("json"), text) {
            self.0.faults.note::<()>("replays", Err(error));
        }
        self.insert(card);
        self.keep_under_cap();
    }

    fn insert(&self, card: Card) {
        let mut index = lock(&self.0.index);
        index.remove(&card.listing.id);
        let place = index.cards.last_key_value().map_or(0, |(last, _)| last + 1);
        index.disk_bytes += card.disk_bytes;
        index.places.insert(card.listing.id.clone(), place);
        index.cards.insert(place, Arc::new(card));
    }

    /// Deletes the oldest that are not protected, but never the newest.
    fn keep_under_cap(&self) {
        let mut from = 0;
        while let Some((place, card)) = self.next_over_cap(from) {
            if !card.facts.as_ref().is_some_and(|facts| self.is_protected(facts)) {
                self.delete(&card.listing.id);
            }
            from = place + 1;
        }
    }

    fn next_over_cap(&self, from: u64) -> Option<(u64, Arc<Card>)> {
        let index = lock(&self.0.index);
        let mut cards = index.cards.range(from..);
        cards.next_back();
        let (place, card) = cards.next().filter(|_| index.disk_bytes > self.0.cap_bytes)?;
        Some((*place, card.clone()))
    }

    fn is_protected(&self, facts: &MatchFacts) -> bool {
        let authority = self.0.authority.get().and_then(Weak::upgrade);
        authority.is_none_or(|authority| authority.protects_replay(facts))
    }

    fn delete(&self, id: &str) {
        self.discard(id);
        self.0.on_delete.get().inspect(|listener| listener(id));
    }
}

impl Index {
    fn remove(&mut self, id: &str) {
        if let Some(card) = self.places.remove(id).and_then(|place| self.cards.remove(&place)) {
            self.disk_bytes -= card.disk_bytes;
        }
    }
}

/// What a replay and its card take; none if the replay is missing or empty.
fn disk_bytes(replay: &Path) -> Option<u64> {
    let length = fs::metadata(replay).ok()?.len();
    (length > 0).then(|| length.next_multiple_of(BLOCK_BYTES) + BLOCK_BYTES)
}

fn read_card(replay: &Path, id: &str) -> Option<Card> {
    let text = fs::read(replay.with_extension("json")).unwrap_or_default();
    let card = serde_json::from_slice::<Card>(&text).ok();
    let card = card.filter(|card| card.version == CARD_VERSION && card.listing.id == id);
    Some(Card { disk_bytes: disk_bytes(replay)?, ..card.or_else(|| make_card(replay, id))? })
}

fn make_card(replay: &Path, id: &str) -> Option<Card> {
    let replay = Replay::open(fs::read(replay).ok()?).ok()?;
    let header = replay.header().clone();
    let seats = replay.summary().into_iter().flat_map(|summary| &summary.seats);
    let listing = ReplayListing {
        id: id.into(),
        game: header.game,
        pack: header.pack,
        players: seats.map(|seat| seat.name.clone()).collect(),
        ticks: replay.ticks(),
        started_at: header.started_at,
    };
    Some(Card { version: CARD_VERSION, listing, facts: None, disk_bytes: 0 })
}
