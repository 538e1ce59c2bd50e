//! The packs that the server offers: those that ship with it, and those under `--levels`.

mod levels;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use levels::LevelsFolder;

use labcade_game_api::{
    game::{Game, Info},
    pack::{Finding, Pack, PackFiles, natural_order},
};
use labcade_games::{GAMES, find_game, pack::shipped};
use labcade_match::{Bundle, BundleCache, Refusal};
use labcade_shared::message::{ErrorCode, GameListing, PackProblem};

use crate::report::game_ids;

/// A pack, or the errors that keep it from loading.
type LoadResult = Result<Pack, Vec<Finding>>;

/// Finds packs by name. Its methods may read the disk.
pub struct Catalog {
    shipped: Vec<ShippedPack>,
    levels: Option<LevelsFolder>,
    bundles: Arc<BundleCache>,
}

/// A pack that is built into the program. It is loaded when it is first played.
struct ShippedPack {
    game: &'static dyn Game,
    name: &'static str,
    files: PackFiles,
    loaded: OnceLock<LoadResult>,
}

impl Catalog {
    /// Makes a catalog of the shipped packs and of those in `levels`, as `<game>/<pack>/`. A pack in
    /// `levels` replaces a shipped pack of the same name, as long as it loads.
    pub fn new(levels: Option<PathBuf>) -> Self {
        let shipped = GAMES.iter().flat_map(|&game| {
            let pack =
                move |(name, files)| ShippedPack { game, name, files, loaded: OnceLock::new() };
            shipped(game.info().id).map(pack)
        });
        let levels = levels.map(LevelsFolder::new);
        Self { shipped: shipped.collect(), levels, bundles: Arc::default() }
    }

    /// Finds the current version of a pack, or the game's default pack if `name` is `None` or blank.
    /// Letter case is ignored, so the pack's name is returned too, as the catalog spells it.
    ///
    /// # Errors
    /// Fails with `no-such-game` or `no-such-pack`. For a pack that does not load, the message gives
    /// its first error.
    pub fn pack(&self, game: &str, name: Option<&str>) -> Result<(String, Pack), Refusal> {
        let game = find_game(&game.trim().to_lowercase()).ok_or_else(|| {
            let message = format!("there is no game \"{game:.32}\"; the games are {}", game_ids());
            Refusal::new(ErrorCode::NoSuchGame, message)
        })?;
        let info = game.info();
        let wanted = name.map(str::trim).filter(|name| !name.is_empty());
        let wanted = wanted.unwrap_or(info.default_pack);
        let on_disk = self.levels.iter().filter_map(|levels| levels.pack(game, wanted));
        let shipped =
            self.shipped_packs(info).filter(|pack| pack.name.eq_ignore_ascii_case(wanted));
        let shipped = shipped.map(|pack| (pack.name.into(), pack.load().clone()));
        let mut message = format!("{} has no pack \"{wanted:.64}\"", info.id);
        for (name, loaded) in on_disk.chain(shipped) {
            match loaded.as_ref().map_err(|errors| errors.first()) {
                Ok(pack) => return Ok((name, pack.clone())),
                Err(Some(error)) => message = format!("the pack {name} does not load: {error}"),
                Err(None) => {}
            }
        }
        Err(Refusal::new(ErrorCode::NoSuchPack, message))
    }

    /// Lists every game, with the packs that load and the errors of those that do not.
    pub fn listings(&self) -> Vec<GameListing> {
        GAMES.iter().map(|&game| self.listing(game)).collect()
    }

    /// Finds a picture by its hash, in any pack that has been played and is still loaded.
    pub fn picture(&self, hash: &str) -> Option<Arc<[u8]>> {
        self.bundles.picture(hash)
    }

    /// Returns the bundles of the packs that are in play.
    pub fn bundles(&self) -> Arc<BundleCache> {
        self.bundles.clone()
    }

    /// Returns what recording needs of a pack. After this call, the pack's pictures can be found.
    pub fn bundle(&self, pack: &Pack) -> Arc<Bundle> {
        self.bundles.of(pack)
    }

    fn listing(&self, game: &'static dyn Game) -> GameListing {
        let info = game.info();
        let mut packs: Vec<String> =
            self.shipped_packs(info).map(|pack| pack.name.into()).collect();
        let mut problems = Vec::new();
        for (name, loaded) in self.levels.iter().flat_map(|levels| levels.packs(game)) {
            match loaded {
                Ok(_) => {
                    packs.retain(|other| !other.eq_ignore_ascii_case(&name));
                    packs.push(name);
                }
                Err(errors) => problems.extend(errors.into_iter().map(|error| PackProblem {
                    pack: name.clone(),
                    file: error.file,
                    line: error.line,
                    message: error.message,
                })),
            }
        }
        // The default pack comes first.
        let is_default = |name: &str| name.eq_ignore_ascii_case(info.default_pack);
        packs.sort_by(|a, b| is_default(b).cmp(&is_default(a)).then_with(|| natural_order(a, b)));
        let strings = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let options = info.options.iter().map(|spec| (spec.name.into(), strings(spec.values)));
        let seats =
            info.modes.iter().map(|mode| (mode.name.into(), mode.seats.clone().into_inner()));
        let bot_modes = info.modes.iter().filter(|mode| mode.bots);
        GameListing {
            fighters: None,
            id: info.id.into(),
            title: info.title.into(),
            blurb: info.blurb.into(),
            packs,
            options: options.collect::<BTreeMap<_, _>>(),
            seats: seats.collect(),
            bots: strings(info.bots),
            bot_modes: bot_modes.map(|mode| mode.name.into()).collect(),
            controls: game.controls(),
            problems,
        }
    }

    fn shipped_packs(&self, info: &Info) -> impl Iterator<Item = &ShippedPack> {
        self.shipped.iter().filter(|shipped| shipped.game.info().id == info.id)
    }
}

impl ShippedPack {
    fn load(&self) -> &LoadResult {
        self.loaded.get_or_init(|| load(self.game, self.files.clone()))
    }
}

fn load(game: &'static dyn Game, files: PackFiles) -> LoadResult {
    let (pack, report) = Pack::load(game, files);
    pack.ok_or(report.errors)
}
