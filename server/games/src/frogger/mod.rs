//! Frogger: bring a frog over the road and the river into each home, by turns or in real time.

mod arcade;
mod board;
mod draw;
mod editor;
mod fields;
mod frog;
mod gameplay;
mod load;
mod parse;
mod search;
mod solve;
mod stage;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use labcade_game_api::editor::LevelEditor;
use labcade_shared::message::Controls;

use crate::{
    game::{Capabilities, Game, Info, Likeness, LoadedPack, Mode, OptionSpec, bindings},
    pack::{PackFiles, Report},
};

/// The game Frogger.
pub struct Frogger;

/// The difficulties, the default first.
const DIFFICULTIES: [&str; 3] = ["normal", "easy", "hard"];

static INFO: Info = Info {
    id: "frogger",
    title: "Frogger",
    blurb: "Hop across the road and the river, and bring a frog into every home.",
    default_pack: "classic",
    keys: &["up", "down", "left", "right", "jump", "wait"],
    options: &[
        OptionSpec::choice("mode", &["realtime", "turns", "arcade"]),
        OptionSpec::choice("difficulty", &DIFFICULTIES),
    ],
    modes: &[
        Mode { name: "realtime", seats: 1..=4, bots: false },
        Mode { name: "turns", seats: 1..=1, bots: false },
        Mode { name: "arcade", seats: 1..=4, bots: false },
    ],
    bots: &[],
};

const HELP: [&str; 5] = [
    "Bring a frog into every home. Vehicles, snakes, water and the hedge kill. Ride what floats, \
     but not off the board.",
    "A jump leaps the way you face, over everything: 4 lanes on easy, 3 on normal, 2 on hard.",
    "The boulevard is safe only until its count runs out.",
    "In turns, each press is one second of the world. In a race, the highest score wins.",
    "In arcade, each frog has a clock and one leap, and the boards come round three times, faster.",
];

const LEGEND: [(&str, &str); 10] = [
    ("player", "your frog"),
    ("exit", "a home"),
    ("vehicle", "vehicle: deadly"),
    ("log", "log: safe"),
    ("turtles", "turtles: they dive"),
    ("alligator", "alligator: mind the open mouth"),
    ("deadly-alligator", "red alligator: always deadly"),
    ("snake", "snake: deadly"),
    ("girl", "girl frog: 200 points"),
    ("boulevard", "boulevard: do not linger"),
];

impl Game for Frogger {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn controls(&self) -> Controls {
        let half = |buttons: [&str; 5]| {
            let pairs = INFO.keys.iter().zip(buttons);
            pairs.map(|(&key, button)| (key.into(), vec![button.into()])).collect()
        };
        Controls {
            bindings: bindings(&[
                ("up", &["f", "Up"]),
                ("down", &["Down"]),
                ("left", &["z", "Left"]),
                ("right", &["/", "Right"]),
                ("jump", &["j"]),
                ("wait", &["Space"]),
            ]),
            shared_keyboard: vec![
                half(["w", "s", "a", "d", "Space"]),
                half(["Up", "Down", "Left", "Right", "Enter"]),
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
        load::board_files(source).likeness
    }

    fn load(&self, source: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        Some(Arc::new(load::read(source, report)?))
    }

    fn editor(&self) -> Option<&'static dyn LevelEditor> {
        Some(&editor::Editor)
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        &[("board1.json", include_str!("template/board1.json"))]
    }
}
