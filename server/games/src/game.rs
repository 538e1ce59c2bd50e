//! What a game must provide.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use labcade_shared::{
    Name, Seat, Tick,
    message::{Controls, Options, Outcome},
    scene::{Event, Phase, Scene},
};

use crate::{
    pack::{Report, Source},
    play::{Input, Save, Setup, SetupError, TimedInput},
};

/// One game: how to tell, read and start its packs.
pub trait Game: Sync {
    /// Its fixed facts.
    fn info(&self) -> &'static Info;

    /// Its default bindings, help and legend.
    fn controls(&self) -> Controls;

    /// How much these files, sound or faulty, look like this game's.
    fn recognises(&self, source: &Source) -> Likeness;

    /// Reads the files, with no search, putting every fault and the summary in `report`. The
    /// levels are used only if no error was reported.
    fn load(&self, source: &Source, report: &mut Report) -> Option<Arc<dyn Levels>>;

    /// A small valid pack to start from, as names and texts.
    fn template(&self) -> &'static [(&'static str, &'static str)];

    /// A small program to start a fighter from, if the game takes fighters.
    fn fighter_template(&self) -> Option<&'static str> {
        None
    }

    /// Checks a program that is to play a seat, for a game that takes them.
    fn check_fighter(&self, _source: &Source, report: &mut Report) {
        report.error("syntax", "", None, format!("{} takes no fighters", self.info().title));
    }
}

/// A game's fixed facts.
#[derive(Debug)]
pub struct Info {
    /// Its id in messages, folders and sprite sheets.
    pub id: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// One sentence about it.
    pub blurb: &'static str,
    /// The shipped pack that is played unless another is named.
    pub default_pack: &'static str,
    /// Its keys, 16 at most.
    pub keys: &'static [&'static str],
    /// Its options.
    pub options: &'static [OptionSpec],
    /// Its ways to play. With no option `mode` there is one, named `""`.
    pub modes: &'static [Mode],
    /// Its built-in players, the default first.
    pub bots: &'static [&'static str],
}

/// One option of a game.
#[derive(Debug)]
pub struct OptionSpec {
    /// Its name.
    pub name: &'static str,
    /// Its values, the default first.
    pub values: &'static [&'static str],
    /// Whole numbers that it takes beside `values`.
    pub numbers: Option<RangeInclusive<u32>>,
}

impl OptionSpec {
    /// An option that takes only the listed values.
    pub const fn choice(name: &'static str, values: &'static [&'static str]) -> Self {
        Self { name, values, numbers: None }
    }
}

/// One value of the option `mode`.
#[derive(Debug)]
pub struct Mode {
    /// The value.
    pub name: &'static str,
    /// How many seats it takes.
    pub seats: RangeInclusive<Seat>,
    /// Whether built-in players can take seats.
    pub bots: bool,
}

/// How much some files look like a game's. The likeliest game gets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Not this game's.
    None,
    /// Only the kind of file fits.
    Possible,
    /// Some of the content is typical of it.
    Likely,
    /// It has marks that only this game's files have.
    Certain,
    /// It is in a format that no other game reads, whatever words it happens to hold.
    Exclusive,
}

/// A pack that loaded.
pub trait Levels: Send + Sync {
    /// Options that this pack plays with unless others are asked for.
    fn default_options(&self) -> Options {
        Options::new()
    }

    /// The slow part of `check`: searches, within a budget of states.
    fn examine(&self, _report: &mut Report) {}

    /// Starts a match. The options and seats of `setup` are already known to suit [`Info`].
    ///
    /// # Errors
    /// If this pack cannot be played that way.
    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError>;

    /// Finds inputs that win.
    ///
    /// # Errors
    /// Says how far one can get, or that the search ran out.
    fn solve(&self, _setup: &Setup) -> Result<Vec<TimedInput>, String> {
        Err("this game has no solver".into())
    }
}

/// A match in play.
pub trait Match: Send {
    /// Plays `tick`, counted from 1. Inputs come in order, from seats that exist, with only the
    /// game's own keys, and each key's edges alternate. It is not called after the end.
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>);

    /// Draws the state after `scene.tick` over the previous scene, whose entities have been
    /// removed. It sets the stage, grid, level, entities (in any order), HUD, views, log, banner
    /// and, at the end, the phase. This runs every tick of every room, so keep it cheap.
    fn draw(&self, scene: &mut Scene);

    /// Whether the last step had no events, and [`Scene::advance_at_rest`] gives just what `draw`
    /// would. Such a tick is neither drawn nor compared, so it costs next to nothing.
    fn is_at_rest(&self) -> bool {
        false
    }

    /// A seat's score as things stand.
    fn score(&self, seat: Seat) -> i64;

    /// Ends the match now, by its standing; the next `draw` gives the final phase.
    fn call_time(&mut self);

    /// Saves that players have made since the last call, for the server to keep.
    fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        Vec::new()
    }
}

/// How a match ended for a seat, if its scene says that it has.
pub fn outcome(scene: &Scene, seat: Seat) -> Option<Outcome> {
    Some(match (scene.phase, scene.hud.shared.number("winner")) {
        (Phase::Won, _) => Outcome::Won,
        (Phase::Lost, _) => Outcome::Lost,
        (Phase::Ended, None) => Outcome::Draw,
        (Phase::Ended, Some(winner)) if winner == i64::from(seat) => Outcome::Won,
        (Phase::Ended, Some(_)) => Outcome::Lost,
        _ => return None,
    })
}

/// Builds [`Controls::bindings`] from each key's buttons.
pub fn bindings(keys: &[(&str, &[&str])]) -> BTreeMap<Name, Vec<Name>> {
    let buttons = |buttons: &[&str]| buttons.iter().map(|&button| button.into()).collect();
    keys.iter().map(|&(key, names)| (key.into(), buttons(names))).collect()
}
