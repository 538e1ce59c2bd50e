//! A driver for point-and-click and typed adventures. It knows no story: a world is data.
//!
//! `load` reads a folder into a `World`, `rules` changes a `State` of it, `session` puts players
//! and a screen around that, and `search` explores it for `check` and `solve`.

mod layout;
mod load;
mod rules;
mod search;
mod session;
mod state;
#[cfg(test)]
mod tests;
mod words;
mod world;

use std::sync::Arc;

use labcade_shared::message::Controls;

use self::{session::Session, world::World};
use crate::{
    game::{Capabilities, Game, Info, Likeness, LoadedPack, Match, Mode},
    pack::{PackFiles, Report},
    play::{Action, Input, Setup, SetupError, TimedInput},
};

/// Ticks between a walkthrough's commands, so that each reply has a scene of its own.
const WALKTHROUGH_PACE: usize = 2;

/// The adventure driver.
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
        ];
        let help = help.map(String::from).into();
        Controls { typing: true, pointer: true, help, ..Controls::default() }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.saves = true;
        capabilities.folder_main_file = Some(load::WORLD_FILE);
        capabilities
    }

    fn recognises(&self, source: &PackFiles) -> Likeness {
        load::likeness(source)
    }

    fn load(&self, source: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>> {
        Some(Arc::new(Story(Arc::new(load::world(source, report)?))))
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
struct Story(Arc<World>);

impl LoadedPack for Story {
    fn examine(&self, report: &mut Report) {
        search::examine(&self.0, report);
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        Ok(Box::new(Session::new(self.0.clone(), setup.seat_count())))
    }

    fn solve(&self, _setup: &Setup) -> Result<Vec<TimedInput>, String> {
        let timed = |(text, tick)| TimedInput {
            tick,
            input: Input { seat: 0, action: Action::Command { text } },
        };
        let ticks = (1..).step_by(WALKTHROUGH_PACE);
        Ok(search::walkthrough(&self.0)?.into_iter().zip(ticks).map(timed).collect())
    }
}
