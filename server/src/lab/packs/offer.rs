//! What is on offer to whom, and the match that a join therefore asks for.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use labcade_games::{
    find_game,
    game::Game,
    pack::{Pack, Source, content_hash},
    play::Controller,
};
use labcade_shared::{
    Seat,
    message::{ErrorCode, GameListing, Join},
};

use super::same_name;
use crate::{
    authority::{Plan, Refusal, Viewer},
    lab::{Lab, Tag, lock, tag},
    store::{Directory, StoredPack, Version},
};

/// How many bytes of uploaded packs are kept loaded, so that a class's joins share one copy.
const MAX_LOADED_BYTES: usize = 64 << 20;
/// What a loaded pack is taken to need beyond its files.
const LOADED_OVERHEAD_BYTES: usize = 256 << 10;

/// Uploaded packs by the id of their version, each with its edition.
#[derive(Default)]
pub struct Loaded {
    packs: HashMap<String, (Pack, String)>,
    bytes: usize,
    /// The editions of the catalog's packs, which would be slow to work out at each join.
    editions: Vec<(Weak<Source>, String)>,
}

impl Loaded {
    /// One that is being played stays, or each later room would load a copy of its own.
    fn drop_unplayed(&mut self) {
        self.packs.retain(|_, (pack, _)| Arc::strong_count(&pack.source) > 1);
        self.bytes = self.packs.values().map(|(pack, _)| weight(&pack.source)).sum();
    }

    fn edition(&mut self, source: &Arc<Source>) -> String {
        self.editions.retain(|(known, _)| known.strong_count() > 0);
        let known = self.editions.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(source));
        known.map(|(_, edition)| edition.clone()).unwrap_or_else(|| {
            let edition = edition(source);
            self.editions.push((Arc::downgrade(source), edition.clone()));
            edition
        })
    }
}

/// An upload that a viewer may play, under the name that they know it by.
struct Offered<'a> {
    name: &'a str,
    pack: &'a StoredPack,
    version: &'a Version,
}

/// Their own at its latest, then the instructor's, then other students' as approved.
fn uploads<'a>(
    directory: &'a Directory,
    viewer: &Viewer,
    game: &str,
    fighters: bool,
) -> Vec<Offered<'a>> {
    let mut offered = Vec::new();
    for pack in directory.packs.iter().rev() {
        if pack.game != game || pack.fighter != fighters || !directory.is_active(&pack.class) {
            continue;
        }
        if tag::is(viewer, pack.owner.as_deref()) {
            offered.extend(
                pack.version(None).map(|version| (0, Offered { name: &pack.name, pack, version })),
            );
        }
        if let (Some(name), Some(version)) = (&pack.public_name, pack.version(pack.approved))
            && !is_withheld(directory, game, name)
        {
            offered.push((1 + u8::from(pack.owner.is_some()), Offered { name, pack, version }));
        }
    }
    offered.sort_by_key(|(rank, _)| *rank);
    offered.into_iter().map(|(_, offered)| offered).collect()
}

/// `@VERSION` names any version of a pack to its author and to the instructor.
fn find<'a>(
    directory: &'a Directory,
    viewer: &Viewer,
    game: &str,
    name: &str,
    fighter: bool,
) -> Option<Offered<'a>> {
    let Some(id) = name.trim().strip_prefix('@') else {
        return uploads(directory, viewer, game, fighter)
            .into_iter()
            .find(|it| same_name(it.name, name));
    };
    let (pack, version) = directory.version(id)?;
    let may_play = tag::is_instructor(viewer) || tag::is(viewer, pack.owner.as_deref());
    (may_play && pack.game == game && pack.fighter == fighter).then_some(Offered {
        name: &pack.name,
        pack,
        version,
    })
}

fn is_withheld(directory: &Directory, game: &str, pack: &str) -> bool {
    let wanted = format!("{game}/{}", pack.trim());
    directory.settings.withheld.iter().any(|withheld| same_name(withheld, &wanted))
}

fn weight(source: &Source) -> usize {
    source.files().map(|(_, bytes)| bytes.len()).sum::<usize>() + LOADED_OVERHEAD_BYTES
}

fn edition(source: &Source) -> String {
    let files = source.files().map(|(path, bytes)| format!("{path}\n{}\n", content_hash(bytes)));
    format!("{:.12}", content_hash(files.collect::<String>().as_bytes()))
}

impl Lab {
    pub(in crate::lab) fn adjust_offer(&self, viewer: &Viewer, games: &mut Vec<GameListing>) {
        let directory = self.store.directory();
        games.retain_mut(|game| {
            game.packs.retain(|pack| !is_withheld(&directory, &game.id, pack));
            game.fighters =
                find_game(&game.id).and_then(Game::fighter_template).map(|_| Vec::new());
            let fighters = game.fighters.as_mut().map(|names| (true, names));
            for (fighters, names) in [(false, &mut game.packs)].into_iter().chain(fighters) {
                for offered in uploads(&directory, viewer, &game.id, fighters) {
                    if !names.iter().any(|name| same_name(name, offered.name)) {
                        names.push(offered.name.into());
                    }
                }
            }
            !game.packs.is_empty() && !directory.settings.withheld.contains(&game.id)
        });
    }

    /// The match that a join asks for, from what is on offer to this viewer.
    ///
    /// # Errors
    /// `no-such-game`, `no-such-pack` or `bad-option`.
    pub fn plan(&self, viewer: &Viewer, join: &Join) -> Result<Plan, Refusal> {
        let directory = self.store.directory();
        let id = join.game.as_deref().unwrap_or_default().trim().to_lowercase();
        let game = find_game(&id).ok_or_else(|| {
            let message = format!(
                "there is no game \"{id:.32}\"; the games are {}",
                crate::report::game_ids()
            );
            Refusal::new(ErrorCode::NoSuchGame, message)
        })?;
        let withheld = |code, what: &str| Refusal::new(code, format!("{what} is not on offer now"));
        if directory.settings.withheld.contains(&id) && !tag::is_instructor(viewer) {
            return Err(withheld(ErrorCode::NoSuchGame, game.info().title));
        }
        let name = match join.pack.as_deref().map(str::trim).filter(|name| !name.is_empty()) {
            Some(name) => name.into(),
            None => self
                .default_pack(viewer, game)
                .ok_or_else(|| withheld(ErrorCode::NoSuchGame, game.info().title))?,
        };
        let mut used = Vec::new();
        let (name, pack, edition) =
            if let Some(offered) = find(&directory, viewer, &id, &name, false) {
                let (pack, edition) = self.load(game, &offered.version.id)?;
                let name = offered.name.to_owned();
                used.push(offered);
                (name, pack, edition)
            } else {
                let (name, pack) = self.catalog.pack(&id, Some(&name))?;
                if is_withheld(&directory, &id, &name) && !tag::is_instructor(viewer) {
                    return Err(withheld(ErrorCode::NoSuchPack, &format!("the pack {name}")));
                }
                let edition = lock(&self.loaded).edition(&pack.source);
                (name, pack, edition)
            };
        let mut fighters = Vec::new();
        for (option, value) in &join.options {
            let seat = option
                .trim()
                .to_lowercase()
                .strip_prefix("bot")
                .and_then(|seat| seat.parse::<Seat>().ok());
            if let Some((seat, offered)) =
                seat.and_then(|seat| Some((seat, find(&directory, viewer, &id, value, true)?)))
            {
                fighters.push((seat, self.fighter(offered.name, &offered.version.id)?));
                used.push(offered);
            }
        }
        let students = used.iter().filter(|offered| offered.pack.owner.is_some());
        let uploads = students.map(|offered| offered.version.id.clone()).collect();
        let tag = Some(Tag { edition, uploads, contest: None }.text());
        Ok(Plan { tag, ..Plan::new(&name, pack, join, fighters)? })
    }

    /// The game's own default, or while that is withheld the first pack that is not.
    fn default_pack(&self, viewer: &Viewer, game: &dyn Game) -> Option<String> {
        let info = game.info();
        if !is_withheld(&self.store.directory(), info.id, info.default_pack) {
            return Some(info.default_pack.into());
        }
        let mut games = self.catalog.listings();
        self.adjust_offer(viewer, &mut games);
        games.into_iter().find(|listing| listing.id == info.id)?.packs.into_iter().next()
    }

    fn version_files(&self, version: &str) -> Result<Source, Refusal> {
        self.store
            .files(version)
            .map_err(|error| Refusal::new(ErrorCode::NoSuchPack, error.to_string()))
    }

    /// An uploaded fighter's version, ready for a seat.
    ///
    /// # Errors
    /// If it is gone.
    pub fn fighter(&self, name: &str, version: &str) -> Result<Controller, Refusal> {
        let files = self.version_files(version)?;
        let source = files.text(files.entry.as_deref().unwrap_or_default());
        let source =
            source.map_err(|finding| Refusal::new(ErrorCode::BadOption, finding.to_string()))?;
        Ok(Controller::Fighter { name: name.into(), source })
    }

    fn load(&self, game: &'static dyn Game, version: &str) -> Result<(Pack, String), Refusal> {
        // Held while loading, so that a class that joins at once loads the pack once.
        let mut loaded = lock(&self.loaded);
        if let Some(found) = loaded.packs.get(version) {
            return Ok(found.clone());
        }
        let source = self.version_files(version)?;
        let bytes = weight(&source);
        let edition = edition(&source);
        let (pack, report) = Pack::load(game, source);
        let pack = pack.ok_or_else(|| {
            let cause = report.errors.first().map(ToString::to_string).unwrap_or_default();
            Refusal::new(ErrorCode::NoSuchPack, format!("this pack no longer loads: {cause}"))
        })?;
        if loaded.bytes + bytes > MAX_LOADED_BYTES {
            loaded.drop_unplayed();
        }
        loaded.bytes += bytes;
        loaded.packs.insert(version.into(), (pack.clone(), edition.clone()));
        Ok((pack, edition))
    }
}
