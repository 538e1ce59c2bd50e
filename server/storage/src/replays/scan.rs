//! Brings the index up to date with the folder, which a crash, an upgrade, a restored backup or an
//! instructor may have changed.

use std::{
    collections::HashSet,
    error::Error,
    fs::{self, DirEntry},
    time::SystemTime,
};

use super::{ReplayMeta, Replays, Scope};

/// Replays are looked up this many at a time, so that the index is never locked for long.
const BATCH: usize = 500;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub struct Scan {
    pub replays: Replays,
    /// The ids of the matches that recovery will go on with.
    pub running: HashSet<String>,
    /// With the server already running, a file that has changed since this time is left to it.
    pub server_started_at: Option<SystemTime>,
}

/// The files that the index lacks.
#[derive(Default)]
struct Unlisted {
    replays: Vec<String>,
    cards: Vec<String>,
    parts: Vec<String>,
    has_parts: bool,
}

impl Scan {
    pub fn run(&self) -> Result<()> {
        let unlisted = self.read_folder()?;
        unlisted.cards.chunks(BATCH).try_for_each(|ids| self.import_cards(ids))?;
        self.unlist_missing()?;
        self.list(&unlisted)?;
        for id in self.replays.0.store.erased_replays()? {
            if self.replays.exists(&id) {
                self.replays.discard(&id);
            }
        }
        unlisted.parts.iter().for_each(|hash| self.replays.delete_part_if_unused(hash));
        Ok(())
    }

    fn read_folder(&self) -> Result<Unlisted> {
        let mut unlisted = Unlisted::default();
        for entry in fs::read_dir(&self.replays.0.folder)?.flatten() {
            self.check_not_stopping()?;
            let name = entry.file_name();
            let Some((id, extension)) = name.to_str().and_then(|it| it.rsplit_once('.')) else {
                continue;
            };
            unlisted.has_parts |= extension == "pack";
            match extension {
                // Recovery lists these itself, and may have done so by now.
                "replay" if self.running.contains(id) => {}
                "replay" if !self.replays.exists(id) && self.is_old(&entry) => {
                    unlisted.replays.push(id.into())
                }
                "json" => unlisted.cards.push(id.into()),
                "pack" => unlisted.parts.push(id.into()),
                "inputs" | "new" if self.is_old(&entry) => drop(fs::remove_file(entry.path())),
                _ => {}
            }
        }
        Ok(unlisted)
    }

    fn is_old(&self, file: &DirEntry) -> bool {
        let modified = || file.metadata().and_then(|metadata| metadata.modified()).ok();
        self.server_started_at.is_none_or(|start| modified().is_some_and(|time| time < start))
    }

    /// Moves into the store the facts that an older server kept in a file beside each replay.
    fn import_cards(&self, ids: &[String]) -> Result<()> {
        let path = |id: &str| self.replays.path(id).with_extension("json");
        let read = |id: &String| ReplayMeta::from_card(&fs::read(path(id)).ok()?, id)?.into_facts();
        self.replays.0.store.import_replay_facts(ids.iter().filter_map(read).collect())?;
        ids.iter().for_each(|id| drop(fs::remove_file(path(id))));
        Ok(())
    }

    fn unlist_missing(&self) -> Result<()> {
        let mut before = i64::MAX;
        loop {
            self.check_not_stopping()?;
            let batch = self.replays.index(|index| index.before(Scope::All, before, BATCH))?;
            let Some(&(last, _)) = batch.last() else { return Ok(()) };
            let missing = batch.iter().filter(|(_, id)| !self.replays.path(id).exists());
            missing.for_each(|(_, id)| self.replays.discard(id));
            before = last;
        }
    }

    /// Adds replays to the index, in the order in which their matches began.
    fn list(&self, unlisted: &Unlisted) -> Result<()> {
        let mut order = Vec::new();
        for ids in unlisted.replays.chunks(BATCH) {
            let found = self.replays.describe(ids)?.into_iter();
            order.extend(found.map(|it| (it.listing.started_at, it.stored_row, it.listing.id)));
        }
        order.sort_unstable();
        for batch in order.chunks(BATCH) {
            self.check_not_stopping()?;
            let found = self
                .replays
                .describe_in_order(batch.iter().map(|(.., id)| id.clone()).collect())?;
            let entry = |replay: &ReplayMeta| {
                let id = &replay.listing.id;
                let parts = if unlisted.has_parts { self.replays.parts_in(id) } else { Vec::new() };
                self.replays.entry(replay, parts)
            };
            self.replays.list(&Vec::from_iter(found.iter().filter_map(entry)))?;
        }
        Ok(())
    }

    fn check_not_stopping(&self) -> Result<()> {
        if self.replays.is_stopping() { Err("the server is stopping".into()) } else { Ok(()) }
    }
}
