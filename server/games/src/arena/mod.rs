//! The arena: a platform shooter for two, in which GAL automata drive everything that moves.

mod duel;
mod editor;
mod fighters;
mod files;
mod gal;
mod map;
mod roles;
mod routes;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use labcade_game_api::editor::LevelEditor;
use labcade_shared::{message::Controls, movement::arena::KEY_NAMES};

use crate::{
    game::{Capabilities, Game, Info, Likeness, LoadedPack, Match, Mode, OptionSpec, bindings},
    pack::{PackFiles, Report},
    play::{Setup, SetupError},
};
use duel::{Duel, Theme};
use map::Map;
use roles::AutomataByRole;

/// The arena game.
pub struct Arena;

static INFO: Info = Info {
    id: "arena",
    title: "Arena",
    blurb: "A platform duel on a map that wraps, against a friend or a fighter written in GAL.",
    default_pack: "foundry",
    keys: &KEY_NAMES,
    options: &[
        OptionSpec { name: "duration", values: &["210"], numbers: Some(1..=3600) },
        OptionSpec::choice("character0", &["engineer", "wrangler"]),
        OptionSpec::choice("character1", &["wrangler", "engineer"]),
    ],
    modes: &[Mode { name: "", seats: 2..=2, bots: true }],
    bots: &["easy", "hard"],
};

/// In a contest, sudden death is a draw after this long.
const CONTEST_SUDDEN_DEATH_SECONDS: u32 = 120;

const TEMPLATE: &[(&str, &str)] = &[
    ("arena.json", include_str!("../../../../levels/arena/foundry/arena.json")),
    ("map.txt", files::DEFAULT_MAP),
    ("default.gal", roles::DEFAULT_GAL),
];

const HELP: [&str; 4] = [
    "Most kills when the clock runs out wins, and a tie goes to sudden death. The map wraps: \
     leave on the right and you come in on the left; fall out and you drop from the top.",
    "Hold jump to go higher. Shots and the dash go the way you are holding, diagonals too. A \
     magazine has 12 bullets, and you have three more.",
    "The engineer's pop is a turret, and his wizz a missile that kills in one hit. The wrangler's \
     pop is a raptor that does too, and her wizz a flask that heals.",
    "Round pickups help you and square ones hinder your opponent. Spikes kill, shield or not.",
];

const LEGEND: [(&str, &str); 10] = [
    ("pickup.speed", "You run twice as fast"),
    ("pickup.damage", "You do double damage"),
    ("pickup.shield", "Only spikes hurt you"),
    ("pickup.ammo", "Two more magazines"),
    ("pickup.slow", "They run at half speed"),
    ("pickup.weak", "They do half damage"),
    ("pickup.vulnerable", "They take double damage"),
    ("icon.turret", "Turret: shoot it down"),
    ("icon.raptor", "Raptor: jump it or shoot it"),
    ("trap", "Spikes"),
];

impl Game for Arena {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn controls(&self) -> Controls {
        let bound = |buttons: [&[&str]; 10]| {
            bindings(&KEY_NAMES.into_iter().zip(buttons).collect::<Vec<_>>())
        };
        let each = |buttons: [&str; 10]| bound(buttons.each_ref().map(std::slice::from_ref));
        Controls {
            bindings: bound([
                &["Left"],
                &["Right"],
                &["Up"],
                &["Down"],
                &["Space"],
                &["f", "x"],
                &["r"],
                &["d", "Shift"],
                &["q", "a"],
                &["w", "s"],
            ]),
            shared_keyboard: vec![
                each(["a", "d", "w", "s", "Space", "f", "r", "g", "q", "e"]),
                each(["Left", "Right", "Up", "Down", "l", "k", "p", "j", "i", "o"]),
            ],
            help: HELP.map(String::from).into(),
            legend: LEGEND.map(|(sprite, meaning)| (sprite.into(), meaning.into())).into(),
            ..Controls::default()
        }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.duel_options = Some(&[]);
        capabilities.level_extensions = &["txt", "json", "tmx", "tmj"];
        capabilities.fighter_extension = Some("gal");
        capabilities
    }

    fn recognises(&self, source: &PackFiles) -> Likeness {
        files::likeness(source)
    }

    fn guess_extension(&self, text: &str) -> &'static str {
        files::guess_extension(text)
    }

    fn load(&self, source: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        Some(Arc::new(files::load(source, report)?))
    }

    fn editor(&self) -> Option<&'static dyn LevelEditor> {
        Some(&editor::Editor)
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        TEMPLATE
    }

    fn fighter_template(&self) -> Option<&'static str> {
        Some(roles::EASY_GAL)
    }

    fn check_fighter(&self, source: &PackFiles, report: &mut Report) {
        files::check_fighter(source, report);
    }

    fn default_time_limit(&self, setup: &Setup) -> Option<u32> {
        setup.option("duration").parse::<u32>().ok()?.checked_add(CONTEST_SUDDEN_DEATH_SECONDS)
    }
}

/// An arena pack's map, theme and automata.
struct ArenaPack {
    map: Map,
    theme: Theme,
    by_role: AutomataByRole,
}

impl LoadedPack for ArenaPack {
    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        let by_role = self.by_role.with_fighters(&setup.seats)?;
        Ok(Box::new(Duel::new(&self.map, self.theme, by_role, setup)))
    }
}
