//! Demolition Man: bomb a way through a maze to the goal, alone, together or against each other.

mod battle;
mod board;
mod bot;
mod campaign;
mod cause;
mod closing;
mod draw;
mod editor;
mod forecast;
mod load;
mod map;
mod rounds;
mod solve;
#[cfg(test)]
mod tests;
mod versus;

use std::sync::Arc;

use labcade_game_api::editor::LevelEditor;
use labcade_shared::message::Controls;

use crate::{
    game::{Capabilities, Game, Info, Likeness, LoadedPack, Mode, OptionSpec, bindings},
    pack::{PackFiles, Report},
};

/// The game Demolition Man.
pub struct Demolition;

static INFO: Info = Info {
    id: "demolition",
    title: "Demolition Man",
    blurb: "Bomb a way through the maze and reach the goal before time runs out.",
    default_pack: "campaign",
    keys: &["up", "down", "left", "right", "bomb"],
    options: &[OptionSpec::choice("mode", &["solo", "coop", "versus", "battle"])],
    modes: &[
        Mode { name: "solo", seats: 1..=1, bots: false },
        Mode { name: "coop", seats: 2..=4, bots: false },
        Mode { name: "versus", seats: 2..=4, bots: true },
        Mode { name: "battle", seats: 2..=4, bots: true },
    ],
    bots: &["hunter", "rookie"],
};

const HELP: [&str; 5] = [
    "Reach the goal before the clock runs out. Each press moves one cell.",
    "A bomb explodes after two seconds. Its fire reaches two cells each way, breaks brick walls \
     and removes enemies.",
    "Fire or an enemy costs a life and starts the level again. In co-op, lives are shared.",
    "In versus, the last one alive takes the round, and three rounds win. The walls close in for \
     the last 30 seconds.",
    "In battle, hold a key to walk. Bombs are solid and set each other off, and bricks hide items. \
     The dead throw bombs from the edge, and a hit brings them back.",
];

const LEGEND: [(&str, &str); 10] = [
    ("player", "Bomb Guy"),
    ("goal", "the goal"),
    ("wall", "solid wall"),
    ("broken", "brick wall: bomb it"),
    ("bomb", "bomb"),
    ("red", "turns at random at a wall"),
    ("yellow", "turns clockwise at a wall"),
    ("item.bomb", "battle: one more bomb"),
    ("item.range", "battle: longer fire"),
    ("item.speed", "battle: more speed"),
];

const TEMPLATE: [(&str, &str); 2] = [
    ("config.json", include_str!("template/config.json")),
    ("level1.txt", include_str!("template/level1.txt")),
];

impl Game for Demolition {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn controls(&self) -> Controls {
        let layout = |[up, down, left, right, bomb]: [&str; 5]| {
            bindings(&[
                ("up", &[up]),
                ("down", &[down]),
                ("left", &[left]),
                ("right", &[right]),
                ("bomb", &[bomb]),
            ])
        };
        Controls {
            bindings: layout(["Up", "Down", "Left", "Right", "Space"]),
            shared_keyboard: vec![
                layout(["w", "s", "a", "d", "Space"]),
                layout(["Up", "Down", "Left", "Right", "Enter"]),
            ],
            help: HELP.map(String::from).into(),
            legend: LEGEND.map(|(sprite, meaning)| (sprite.into(), meaning.into())).into(),
            ..Controls::default()
        }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.duel_options = Some(&[("mode", "versus")]);
        capabilities.level_extensions = &["txt", "json"];
        capabilities
    }

    fn recognises(&self, source: &PackFiles) -> Likeness {
        load::likeness(source)
    }

    fn load(&self, source: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        Some(Arc::new(load::read(source, report)?))
    }

    fn editor(&self) -> Option<&'static dyn LevelEditor> {
        Some(&editor::Editor)
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        &TEMPLATE
    }
}
