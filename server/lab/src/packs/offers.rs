//! Which games, packs and fighters each viewer may play, and the match that a join asks for.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use labcade_engine::Viewer;
use labcade_game_api::{
    game::Game,
    pack::{Pack, PackFiles},
    play::Controller,
};
use labcade_games::find_game;
use labcade_match::{Plan, Refusal};
use labcade_shared::{
    Seat,
    message::{ErrorCode, GameListing, Join, PackProblem},
};
use labcade_storage::{
    catalog::Catalog,
    store::{Change, MatchTag, Store, StoreSnapshot, StoredPack, Version, contests::Contest},
};

use serde::{Deserialize, Serialize};

use super::{
    loaded::{LoadedPacks, PackEdition, StoredAt},
    trials::{TRIAL, TRIAL_NAME, Trials},
};
use crate::{
    EditLock, LabError,
    names::Names,
    text::{non_blank, same_name},
    visibility::{class_of, is_instructor, is_player, may_open_upload, player_id},
};

/// Combines the catalog, the uploads and the instructor's choices into what is on offer.
pub struct Offers {
    store: Arc<Store>,
    edit_lock: Arc<EditLock>,
    catalog: Arc<Catalog>,
    loaded: LoadedPacks,
    pub(super) trials: Trials,
}

/// A game in the dashboard's list of what is on offer.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GameOffer {
    /// The game's id.
    pub id: String,
    /// The game's name for people.
    pub title: String,
    /// Whether students may play the game.
    pub offered: bool,
    /// Whether the game can be played in tournaments, even while it is withheld.
    pub duels: bool,
    /// Every pack that could be on offer to all.
    pub packs: Vec<PackOffer>,
    /// Why each broken pack failed to load.
    pub problems: Vec<PackProblem>,
    /// Each option's usual values, the default first.
    pub options: BTreeMap<String, Vec<String>>,
    /// The fewest and most seats for each mode.
    pub seats: BTreeMap<String, (Seat, Seat)>,
    /// The built-in players.
    pub bots: Vec<String>,
    /// The modes in which bots can play.
    pub bot_modes: Vec<String>,
}

/// A pack in the dashboard's list of what is on offer.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackOffer {
    /// The pack's name.
    pub name: String,
    /// Whether students may play the pack.
    pub offered: bool,
}

/// A request to offer or withhold a game or one of its packs.
#[derive(Deserialize)]
pub struct OfferUpdate {
    game: String,
    /// The pack's name. Without one, the change is to the whole game.
    pack: Option<String>,
    offered: bool,
}

/// The students who made a game's packs and fighters, by the names under which those are listed.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Authors {
    /// The authors of packs.
    pub authors: BTreeMap<String, String>,
    /// The authors of fighters.
    pub fighter_authors: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum UploadKind {
    Pack,
    Fighter,
}

impl UploadKind {
    fn of(upload: &StoredPack) -> Self {
        if upload.fighter { Self::Fighter } else { Self::Pack }
    }
}

/// An upload that a viewer may play, under the name that the viewer knows it by.
struct OfferedUpload<'a> {
    /// The name in results and saves.
    name: &'a str,
    /// The name in the viewer's list, which no other upload there has.
    label: String,
    pack: &'a StoredPack,
    version: &'a Version,
}

impl Offers {
    pub(crate) fn new(
        store: &Arc<Store>,
        edit_lock: &Arc<EditLock>,
        catalog: &Arc<Catalog>,
    ) -> Self {
        let (store, edit_lock) = (store.clone(), edit_lock.clone());
        Self {
            store,
            edit_lock,
            catalog: catalog.clone(),
            loaded: LoadedPacks::default(),
            trials: Trials::default(),
        }
    }

    /// Lists the games that a viewer may play, each with its packs and fighters and their authors.
    pub fn listings(&self, viewer: &Viewer) -> Vec<(GameListing, Authors)> {
        self.adjust_listings(viewer, self.catalog.listings())
    }

    /// Removes what is withheld from the catalog's listings, and adds the viewer's uploads.
    pub(crate) fn adjust_listings(
        &self,
        viewer: &Viewer,
        games: Vec<GameListing>,
    ) -> Vec<(GameListing, Authors)> {
        let names = self.names_of_authors(viewer);
        let with_uploads = |mut game: GameListing| {
            let (id, snapshot, mut authors) =
                (game.id.clone(), &*names.snapshot, Authors::default());
            let add_uploads = |listed: &mut Vec<String>, authors: &mut BTreeMap<_, _>, kind| {
                for offered in offered_uploads(&names, viewer, &id, kind) {
                    let is_own = is_player(viewer, offered.pack.owner.as_deref());
                    if is_own || !is_pack_withheld(snapshot, &id, offered.name) {
                        push_new_name(listed, &offered.label);
                        authors.extend(
                            names.author_of(&offered.version.id).map(|it| (offered.label, it)),
                        );
                    }
                }
            };
            game.packs.retain(|pack| !is_pack_withheld(snapshot, &id, pack));
            add_uploads(&mut game.packs, &mut authors.authors, UploadKind::Pack);
            game.fighters = find_game(&id).and_then(Game::fighter_template).map(|_| Vec::new());
            if let Some(fighters) = &mut game.fighters {
                add_uploads(fighters, &mut authors.fighter_authors, UploadKind::Fighter);
            }
            (!game.packs.is_empty() && !snapshot.settings.withheld.contains(&id))
                .then_some((game, authors))
        };
        games.into_iter().filter_map(with_uploads).collect()
    }

    /// Lists every game with every pack that could be on offer to all, and says which are.
    pub fn list_all(&self) -> Vec<GameOffer> {
        let snapshot = self.store.snapshot();
        let offer = |GameListing {
                         id,
                         title,
                         mut packs,
                         problems,
                         options,
                         seats,
                         bots,
                         bot_modes,
                         ..
                     }| {
            let uploads = active_uploads(&snapshot, &id, UploadKind::Pack);
            for name in uploads.filter_map(|pack| pack.public_name.as_ref()) {
                push_new_name(&mut packs, name);
            }
            let pack_offer = |name: String| PackOffer {
                offered: !is_pack_withheld(&snapshot, &id, &name),
                name,
            };
            let packs = packs.into_iter().map(pack_offer).collect();
            let duels =
                find_game(&id).is_some_and(|game| game.capabilities().duel_options.is_some());
            GameOffer {
                offered: !is_withheld(&snapshot, &id),
                duels,
                id,
                title,
                packs,
                problems,
                options,
                seats,
                bots,
                bot_modes,
            }
        };
        self.catalog.listings().into_iter().map(offer).collect()
    }

    /// Offers or withholds a game or a pack.
    pub fn update(&self, update: &OfferUpdate) -> Result<(), LabError> {
        let game = super::game_named(&update.game)?.info().id;
        let key = update.pack.as_ref().map_or_else(|| game.into(), |pack| pack_key(game, pack));
        let _guard = self.edit_lock.acquire()?;
        let mut withheld = self.store.snapshot().settings.withheld.clone();
        withheld.retain(|withheld| !same_name(withheld, &key));
        if !update.offered {
            withheld.insert(key);
        }
        Ok(self.store.commit(Change::setting("withheld", withheld))?)
    }

    /// Plans the match that a join asks for, from what is on offer to this viewer.
    ///
    /// # Errors
    /// The refusal's code is `no-such-game`, `no-such-pack` or `bad-option`.
    pub fn plan(&self, viewer: &Viewer, join: &Join) -> Result<Plan, Refusal> {
        let names = self.names_of_authors(viewer);
        let snapshot = &*names.snapshot;
        let id = join.game.as_deref().unwrap_or_default().trim().to_lowercase();
        let game = find_game(&id).ok_or_else(|| {
            let games = labcade_storage::report::game_ids();
            let message = format!("there is no game \"{id:.32}\"; the games are {games}");
            Refusal::new(ErrorCode::NoSuchGame, message)
        })?;
        let withheld = |code, what: &str| Refusal::new(code, format!("{what} is not on offer now"));
        if snapshot.settings.withheld.contains(&id) && !is_instructor(viewer) {
            return Err(withheld(ErrorCode::NoSuchGame, game.info().title));
        }
        let name =
            non_blank(&join.pack).map(String::from).or_else(|| self.default_pack(viewer, game));
        let name = name.ok_or_else(|| withheld(ErrorCode::NoSuchGame, game.info().title))?;
        let upload = find_upload(&names, viewer, &id, &name, UploadKind::Pack);
        let (name, PackEdition { pack, edition }) = if let Some(upload) = &upload {
            (upload.name.to_owned(), self.load_upload(game, &upload.version.id)?)
        } else if name == TRIAL {
            let gone =
                || Refusal::new(ErrorCode::NoSuchPack, "play this level from the editor again");
            let pack = player_id(viewer).and_then(|author| self.trials.get(author, &id));
            (TRIAL_NAME.into(), self.loaded.with_edition(pack.ok_or_else(gone)?))
        } else {
            let (name, pack) = self.catalog.pack(&id, Some(&name))?;
            if is_pack_withheld(snapshot, &id, &name) && !is_instructor(viewer) {
                return Err(withheld(ErrorCode::NoSuchPack, &format!("the pack {name}")));
            }
            (name, self.loaded.with_edition(pack))
        };
        let is_off_offer = name == TRIAL_NAME
            || is_withheld(snapshot, &id)
            || is_pack_withheld(snapshot, &id, &name);
        let class = Some(class_of(viewer, snapshot).into());
        let mut tag = MatchTag { edition, class, withheld: is_off_offer, ..MatchTag::default() };
        let (mut used, mut fighters) = (Vec::from_iter(upload), Vec::new());
        for (option, value) in &join.options {
            if let Some(seat) = bot_seat(option)
                && let Some(upload) = find_upload(&names, viewer, &id, value, UploadKind::Fighter)
            {
                let version = &upload.version.id;
                let label = names.fighter_label(upload.name, version);
                fighters.push((seat, self.fighter(&label, version)?));
                tag.fighters.insert(seat, version.clone());
                used.push(upload);
            }
        }
        let by_students = used.iter().filter(|upload| upload.pack.owner.is_some());
        tag.uploads = by_students.map(|upload| upload.version.id.clone()).collect();
        Ok(Plan { tag: Some(tag.text()), ..Plan::new(&name, pack, join, fighters)? })
    }

    /// Drops the loaded packs that have been deleted, so that their pictures are served no more.
    pub(crate) fn unload_deleted(&self) {
        let snapshot = self.store.snapshot();
        self.loaded.retain(|place| match place {
            StoredAt::Version(id) => snapshot.version(id).is_some(),
            StoredAt::Contest(id) => snapshot.contest(id).is_some(),
        });
    }

    /// Drops the contests' loaded packs.
    pub(crate) fn unload_contests(&self) {
        self.loaded.retain(|place| matches!(place, StoredAt::Version(_)));
    }

    /// Loads a contest's own copy of its pack.
    pub(crate) fn contest_pack(&self, contest: &Contest) -> Result<Pack, Refusal> {
        let refuse = |cause| Refusal::new(ErrorCode::NoSuchPack, cause);
        let game = find_game(&contest.game)
            .ok_or_else(|| refuse("this contest's game is unknown".into()))?;
        let read = || self.store.contest_files(contest).map_err(|error| error.to_string());
        Ok(self.loaded.get(StoredAt::Contest(contest.id.clone()), game, read).map_err(refuse)?.pack)
    }

    /// Play must go on while the store fails, so guests' uploads then go without their authors.
    fn names_of_authors<'a>(&self, viewer: &'a Viewer) -> Names<'a> {
        let snapshot = self.store.snapshot();
        let may_be_listed = |pack: &&StoredPack| {
            (pack.approved.is_some() || may_open_upload(viewer, pack))
                && snapshot.is_active(&pack.class)
        };
        let authors =
            snapshot.packs.iter().filter(may_be_listed).filter_map(|it| it.owner.as_ref());
        let names = Names::load(&self.store, viewer, authors, []);
        names.unwrap_or_else(|_| Names::without_guests(viewer, snapshot.clone()))
    }

    /// Reads a version of an uploaded or handed-in fighter, ready for a seat.
    ///
    /// # Errors
    /// Fails if the version has been deleted.
    pub fn fighter(&self, name: &str, version: &str) -> Result<Controller, Refusal> {
        let files = match self.store.course().submission(version) {
            Ok(Some(submission)) => {
                let bytes =
                    std::fs::read(self.store.course_files().path(version)).unwrap_or_default();
                PackFiles::single(&submission.name, bytes)
            }
            _ => self.version_files(version)?,
        };
        let source = files.text(files.entry.as_deref().unwrap_or_default());
        let source =
            source.map_err(|finding| Refusal::new(ErrorCode::BadOption, finding.to_string()))?;
        Ok(Controller::Fighter { name: name.into(), source })
    }

    /// Returns the game's default pack or, while that is withheld, the first pack on offer.
    fn default_pack(&self, viewer: &Viewer, game: &dyn Game) -> Option<String> {
        let info = game.info();
        if !is_pack_withheld(&self.store.snapshot(), info.id, info.default_pack) {
            return Some(info.default_pack.into());
        }
        let listing = self.listings(viewer).into_iter().find(|(it, _)| it.id == info.id);
        let on_offer = listing.and_then(|(listing, _)| listing.packs.into_iter().next());
        on_offer.or_else(|| is_instructor(viewer).then(|| info.default_pack.into()))
    }

    fn version_files(&self, version: &str) -> Result<PackFiles, Refusal> {
        let files = self.store.files(version);
        files.map_err(|error| Refusal::new(ErrorCode::NoSuchPack, error.to_string()))
    }

    fn load_upload(&self, game: &'static dyn Game, version: &str) -> Result<PackEdition, Refusal> {
        let read = || self.store.files(version).map_err(|error| error.to_string());
        let loaded = self.loaded.get(StoredAt::Version(version.into()), game, read);
        loaded.map_err(|cause| Refusal::new(ErrorCode::NoSuchPack, cause))
    }
}

/// Returns the seat that an option `botN` names.
fn bot_seat(option: &str) -> Option<Seat> {
    option.trim().to_lowercase().strip_prefix("bot")?.parse().ok()
}

fn push_new_name(names: &mut Vec<String>, name: &str) {
    if !names.iter().any(|known| same_name(known, name)) {
        names.push(name.into());
    }
}

/// Lists a game's uploads in the classes that are not archived, oldest first.
fn active_uploads<'a>(
    snapshot: &'a StoreSnapshot,
    game: &str,
    kind: UploadKind,
) -> impl DoubleEndedIterator<Item = &'a StoredPack> {
    snapshot.packs.iter().filter(move |pack| {
        pack.game == game && UploadKind::of(pack) == kind && snapshot.is_active(&pack.class)
    })
}

/// Lists the uploads that a viewer may play, unless they are withheld. The latest versions of the
/// viewer's own come first, then the instructor's, then the approved versions of other students'.
/// One whose name is already in the list is labelled with its author.
fn offered_uploads<'a>(
    names: &'a Names<'_>,
    viewer: &Viewer,
    game: &str,
    kind: UploadKind,
) -> Vec<OfferedUpload<'a>> {
    let (mut own, mut approved) = (Vec::new(), Vec::new());
    for pack in active_uploads(&names.snapshot, game, kind).rev() {
        if is_player(viewer, pack.owner.as_deref()) {
            own.extend(pack.version(None).map(|version| (&pack.name, pack, version)));
        }
        if let (Some(name), Some(version)) = (&pack.public_name, pack.version(pack.approved)) {
            approved.push((name, pack, version));
        }
    }
    approved.sort_by_key(|(_, pack, _)| pack.owner.is_some());
    let mut owners_by_label = HashMap::new();
    let labelled = |(name, pack, version): (&'a String, &'a StoredPack, &'a Version)| {
        if owners_by_label.get(&name.to_lowercase()) == Some(&&pack.owner) {
            return None;
        }
        let author = || match pack.owner {
            Some(_) => names.author_of(&version.id).unwrap_or_else(|| "approved".into()),
            None => "instructor".into(),
        };
        let others = (1..).map(|number| match number {
            1 => format!("{name} ({})", author()),
            _ => format!("{name} ({} {number})", author()),
        });
        let mut labels = [name.clone()].into_iter().chain(others);
        let label = labels.find(|it| !owners_by_label.contains_key(&it.to_lowercase()))?;
        owners_by_label.insert(label.to_lowercase(), &pack.owner);
        Some(OfferedUpload { name, label, pack, version })
    };
    own.into_iter().chain(approved).filter_map(labelled).collect()
}

/// Finds the upload that a viewer means by a label, or by `@ID` with the id of a pack or a version.
/// Only the author and the instructor can name a version that is not on offer.
fn find_upload<'a>(
    names: &'a Names<'_>,
    viewer: &Viewer,
    game: &str,
    wanted: &str,
    kind: UploadKind,
) -> Option<OfferedUpload<'a>> {
    let (snapshot, id) = (&*names.snapshot, wanted.trim().strip_prefix('@'));
    let latest = |id| snapshot.pack(id).and_then(|pack| Some((pack, pack.version(None)?)));
    if let Some((pack, version)) = id.and_then(|id| snapshot.version(id).or_else(|| latest(id)))
        && may_open_upload(viewer, pack)
    {
        let upload = OfferedUpload { name: &pack.name, label: wanted.into(), pack, version };
        return (pack.game == game && UploadKind::of(pack) == kind).then_some(upload);
    }
    offered_uploads(names, viewer, game, kind).into_iter().find(|it| {
        let is_meant = id.map_or_else(
            || same_name(&it.label, wanted),
            |id| it.pack.id == id || it.version.id == id,
        );
        is_meant && (may_open_upload(viewer, it.pack) || !is_pack_withheld(snapshot, game, it.name))
    })
}

/// Returns a pack's entry in the list of what is withheld.
fn pack_key(game: &str, pack: &str) -> String {
    format!("{game}/{}", pack.trim())
}

fn is_pack_withheld(snapshot: &StoreSnapshot, game: &str, pack: &str) -> bool {
    is_withheld(snapshot, &pack_key(game, pack))
}

fn is_withheld(snapshot: &StoreSnapshot, key: &str) -> bool {
    snapshot.settings.withheld.iter().any(|withheld| same_name(withheld, key))
}
