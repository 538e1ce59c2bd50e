//! The packs that the server has: those built in, and those under `--levels`.

mod bundles;
mod levels;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use labcade_games::{
    GAMES, find_game,
    game::{Game, Info},
    pack::{Finding, Pack, Source, natural_order, shipped},
};
use labcade_shared::message::{ErrorCode, GameListing, PackProblem};

pub(crate) use bundles::Bundle;
use bundles::Bundles;
use levels::LevelsFolder;

use crate::{authority::Refusal, report::game_ids};

/// A pack, or the errors that keep it from loading.
type Loaded = Result<Pack, Vec<Finding>>;

/// Finds packs by name. Its methods may read the disk.
pub struct Catalog {
    shipped: Vec<Shipped>,
    levels: Option<LevelsFolder>,
    bundles: Bundles,
}

struct Shipped {
    game: &'static dyn Game,
    name: &'static str,
    source: Source,
    loaded: OnceLock<Loaded>,
}

impl Catalog {
    /// The shipped packs, and those in `levels` as `<game>/<pack>/`, which win where names clash.
    pub fn new(levels: Option<PathBuf>) -> Self {
        let shipped = GAMES.iter().flat_map(|&game| {
            let pack =
                move |(name, source)| Shipped { game, name, source, loaded: OnceLock::new() };
            shipped(game.info().id).map(pack)
        });
        let levels = levels.map(LevelsFolder::new);
        Self { shipped: shipped.collect(), levels, bundles: Bundles::default() }
    }

    /// A game's pack as it is now, with its proper name; the default pack if none is named.
    ///
    /// # Errors
    /// `no-such-game`, or `no-such-pack` with the first fault of a broken one.
    pub fn pack(&self, game: &str, name: Option<&str>) -> Result<(String, Pack), Refusal> {
        let game = find_game(&game.trim().to_lowercase()).ok_or_else(|| {
            let message = format!("there is no game \"{game:.32}\"; the games are {}", game_ids());
            Refusal::new(ErrorCode::NoSuchGame, message)
        })?;
        let info = game.info();
        let wanted = name.map(str::trim).filter(|name| !name.is_empty());
        let wanted = wanted.unwrap_or(info.default_pack);
        let edited = self.levels.iter().filter_map(|levels| levels.pack(game, wanted));
        let built_in = self.shipped_of(info).filter(|it| it.name.eq_ignore_ascii_case(wanted));
        let mut message = format!("{} has no pack \"{wanted:.64}\"", info.id);
        for (name, loaded) in edited.chain(built_in.map(|it| (it.name.into(), it.load().clone()))) {
            match loaded.as_ref().map_err(|errors| errors.first()) {
                Ok(pack) => return Ok((name, pack.clone())),
                Err(Some(error)) => message = format!("the pack {name} does not load: {error}"),
                Err(None) => {}
            }
        }
        Err(Refusal::new(ErrorCode::NoSuchPack, message))
    }

    /// Every game, with the packs that load and the faults of those that do not.
    pub fn listings(&self) -> Vec<GameListing> {
        GAMES.iter().map(|&game| self.listing(game)).collect()
    }

    /// The picture with this hash, from any pack that has been played and is still loaded.
    pub(crate) fn picture(&self, hash: &str) -> Option<Arc<[u8]>> {
        self.bundles.picture(hash)
    }

    /// What recording needs of a pack. Its pictures are served from now on.
    pub(crate) fn bundle(&self, pack: &Pack) -> Arc<Bundle> {
        self.bundles.of(pack)
    }

    fn listing(&self, game: &'static dyn Game) -> GameListing {
        let info = game.info();
        let mut packs: Vec<String> = self.shipped_of(info).map(|it| it.name.into()).collect();
        let mut problems = Vec::new();
        for (name, loaded) in self.levels.iter().flat_map(|levels| levels.packs(game)) {
            match loaded {
                Ok(_) => {
                    packs.retain(|known| !known.eq_ignore_ascii_case(&name));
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
        let is_other = |name: &str| !name.eq_ignore_ascii_case(info.default_pack);
        packs.sort_by(|a, b| is_other(a).cmp(&is_other(b)).then_with(|| natural_order(a, b)));
        let strings = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let options = info.options.iter().map(|spec| (spec.name.into(), strings(spec.values)));
        let seats = info.modes.iter().map(|it| (it.name.into(), it.seats.clone().into_inner()));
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

    fn shipped_of(&self, info: &Info) -> impl Iterator<Item = &Shipped> {
        self.shipped.iter().filter(|shipped| shipped.game.info().id == info.id)
    }
}

impl Shipped {
    fn load(&self) -> &Loaded {
        self.loaded.get_or_init(|| load(self.game, self.source.clone()))
    }
}

fn load(game: &'static dyn Game, source: Source) -> Loaded {
    let (pack, report) = Pack::load(game, source);
    pack.ok_or(report.errors)
}
