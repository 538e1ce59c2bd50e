//! Point-and-click and typed adventures. No story is in the code: each world is a pack.
//!
//! `load` reads a folder into a `World`, and `rules` changes that world's `State`. `gameplay` adds
//! players and a screen, and `search` explores the states for `check` and `solve`.

mod editor;
mod gameplay;
mod layout;
mod load;
mod rules;
mod search;
mod state;
#[cfg(test)]
mod tests;
mod words;
mod world;

use std::sync::Arc;

use labcade_game_api::editor::LevelEditor;
use labcade_shared::message::Controls;

use self::{gameplay::AdventureMatch, world::World};
use crate::{
    game::{Capabilities, Game, Info, Likeness, LoadedPack, Match, Mode},
    pack::{PackFiles, Report},
    play::{Action, Input, Setup, SetupError, TimedInput},
};

/// The ticks between a walkthrough's commands, so that each reply has a scene of its own.
const TICKS_PER_COMMAND: usize = 2;

/// The option that turns `hint` off.
const NO_HINTS: (&str, &str) = ("hints", "off");

/// The adventure game.
pub struct Adventure;

static INFO: Info = Info {
    id: "adventure",
    title: "Adventure",
    blurb: "Click, drag and type your way through a story, or write your own.",
    default_pack: "bunnies",
    keys: &[],
    options: &[],
    modes: &[Mode { name: "", seats: 1..=8, bots: false }],
    bots: &[],
};

impl Game for Adventure {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn controls(&self) -> Controls {
        let help = [
            "Explore, pick things up and find the way to the story's last page.",
            "Click a thing to look at it, take it or work it. Drag it into your possessions, or \
             onto another thing to use it there.",
            "Or type: look, take, drop, use ONE on ANOTHER, north, south, east, west, inventory, \
             map, undo, save, restore and help. Tab completes a word, and Up recalls a line.",
            "Stuck? Outside contests, hint tells you the next step.",
        ];
        let help = help.map(String::from).into();
        Controls { typing: true, pointer: true, help, ..Controls::default() }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.saves = true;
        capabilities.contest_options = &[NO_HINTS];
        capabilities.folder_main_file = Some(load::WORLD_FILE);
        capabilities
    }

    fn recognises(&self, source: &PackFiles) -> Likeness {
        load::likeness(source)
    }

    fn load(&self, source: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        Some(Arc::new(AdventurePack(Arc::new(load::world(source, report)?))))
    }

    fn editor(&self) -> Option<&'static dyn LevelEditor> {
        Some(&editor::Editor)
    }

    fn template(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("world.txt", include_str!("template/world.txt")),
            ("pages/porch.txt", include_str!("template/pages/porch.txt")),
            ("pages/yard.txt", include_str!("template/pages/yard.txt")),
            ("pages/indoors.txt", include_str!("template/pages/indoors.txt")),
            ("shapes/flowerpot.txt", include_str!("template/shapes/flowerpot.txt")),
            ("shapes/latchkey.txt", include_str!("template/shapes/latchkey.txt")),
            ("pictures/latchkey.sprite", include_str!("template/pictures/latchkey.sprite")),
        ]
    }
}

/// A loaded world, shared by every match of it.
struct AdventurePack(Arc<World>);

impl LoadedPack for AdventurePack {
    fn examine(&self, report: &mut Report) {
        search::examine(&self.0, report);
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        let has_hints = setup.option(NO_HINTS.0) != NO_HINTS.1;
        Ok(Box::new(AdventureMatch::new(self.0.clone(), setup.seat_count(), has_hints)))
    }

    fn solve(&self, _setup: &Setup) -> Result<Vec<TimedInput>, String> {
        let timed = |(text, tick)| TimedInput {
            tick,
            input: Input { seat: 0, action: Action::Command { text } },
        };
        let ticks = (1..).step_by(TICKS_PER_COMMAND);
        Ok(search::walkthrough(&self.0)?.into_iter().zip(ticks).map(timed).collect())
    }
}
