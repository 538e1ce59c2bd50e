//! The runner: the world scrolls by, and the player jumps over what comes.
//!
//! The movement itself is in [`labcade_shared::movement::runner`], since clients predict it.

mod draw;
mod editor;
mod generate;
mod hud;
mod level;
mod load;
mod race;
mod racer;
mod search;
mod solve;
#[cfg(test)]
mod tests;
mod thing;

use std::sync::Arc;

use labcade_game_api::editor::LevelEditor;
use labcade_shared::message::Controls;

use self::{
    level::{Difficulty, Level},
    race::{Course, Race},
};
use crate::{
    game::{Capabilities, Game, Info, Likeness, LoadedPack, Match, Mode, OptionSpec, bindings},
    pack::{PackFiles, Report},
    play::{Setup, SetupError, TimedInput},
};

/// The runner game.
pub struct Runner;

const INFO: Info = Info {
    id: "runner",
    title: "Runner",
    blurb: "Jump pits, spikes and beasts through day, night and winter, or race friends' ghosts.",
    default_pack: "trail",
    keys: &["jump", "fast"],
    options: &[
        OptionSpec::choice("difficulty", &["normal", "easy", "hard"]),
        OptionSpec::choice("mode", &["campaign", "random", "endless"]),
    ],
    modes: &[
        Mode { name: "campaign", seats: 1..=8, bots: false },
        Mode { name: "random", seats: 1..=8, bots: false },
        Mode { name: "endless", seats: 1..=8, bots: false },
    ],
    bots: &[],
};

const HELP: [&str; 3] = [
    "Reach the flag. Tap jump for a hop, hold it for a leap, and hold fast to save time.",
    "Spikes, beasts and pits cost a life and restart the level. A wall only pushes you back: \
     get over it before the edge of the screen catches you.",
    "Less time, more treasure and more lives each raise your score. In a race, the least time \
     over all levels wins.",
];

const LEGEND: [(&str, &str); 8] = [
    ("coin", "Coin: 1 treasure"),
    ("gem", "Gem: 5 treasure"),
    ("double-jump", "Feather: one more jump in the air"),
    ("invincible", "Star: safe from all but pits and walls"),
    ("spikes", "Spikes"),
    ("walker", "Stands in your way"),
    ("hopper", "Hops: go over it, or under"),
    ("chaser", "Charges, then follows you"),
];

impl Game for Runner {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn controls(&self) -> Controls {
        Controls {
            bindings: bindings(&[
                ("jump", &["Space", "Up", "MouseLeft", "Touch"]),
                ("fast", &["Right", "MouseRight"]),
            ]),
            shared_keyboard: vec![
                bindings(&[("jump", &["w"]), ("fast", &["d"])]),
                bindings(&[("jump", &["Up"]), ("fast", &["Right"])]),
            ],
            help: HELP.map(String::from).into(),
            legend: LEGEND.map(|(sprite, meaning)| (sprite.into(), meaning.into())).into(),
            ..Controls::default()
        }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.level_extensions = &["json"];
        capabilities
    }

    fn recognises(&self, source: &PackFiles) -> Likeness {
        load::level_files(source).likeness
    }

    fn load(&self, source: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        let levels = load::pack(source, report)?;
        Some(Arc::new(RunnerPack(levels.into_iter().map(Arc::new).collect())))
    }

    fn editor(&self) -> Option<&'static dyn LevelEditor> {
        Some(&editor::Editor)
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        &[("level1.json", include_str!("template.json"))]
    }
}

/// A pack's levels, in order.
struct RunnerPack(Arc<[Arc<Level>]>);

impl RunnerPack {
    fn race(&self, setup: &Setup) -> Result<Race, SetupError> {
        let course = match setup.option("mode") {
            "random" => Course::Random(setup.rng()),
            "endless" => Course::Endless(setup.rng()),
            _ => Course::Campaign(self.0.clone()),
        };
        let difficulty = Difficulty::named(setup.option("difficulty"));
        Race::new(course, difficulty, setup.seat_count())
            .ok_or_else(|| SetupError("the pack has no level".into()))
    }
}

impl LoadedPack for RunnerPack {
    fn examine(&self, report: &mut Report) {
        solve::examine(&self.0, solve::PACK_STATES, report);
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        Ok(Box::new(self.race(setup)?))
    }

    fn solve(&self, setup: &Setup) -> Result<Vec<TimedInput>, String> {
        solve::win(self.race(setup).map_err(|error| error.0)?)
    }
}
