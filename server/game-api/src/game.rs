//! The traits that a game implements: [`Game`] loads a [`LoadedPack`], which starts a [`Match`].

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use labcade_shared::{
    Name, Seat, Tick,
    message::{Controls, Options, Outcome},
    scene::{Event, Phase, Scene},
};

pub use crate::compat::Levels;
use crate::{
    editor::LevelEditor,
    pack::{PackFiles, PackInfo, Report},
    play::{Input, Save, Setup, SetupError, StepError, TimedInput},
};

/// One game, which recognises and loads its own packs.
pub trait Game: Sync {
    /// Returns the game's fixed facts. A match uses [`Pack::info`](crate::pack::Pack::info)
    /// instead, since a pack may have keys, seats and options of its own.
    fn info(&self) -> &'static Info;

    /// Returns the default key bindings, help and legend. A match uses
    /// [`Pack::controls`](crate::pack::Pack::controls) instead.
    fn controls(&self) -> Controls;

    /// Says what the game can do, so that no other code needs to know its id.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Judges how much these files look like this game's, even if they have faults.
    fn recognises(&self, files: &PackFiles) -> Likeness;

    /// Chooses the extension, without a dot, for an uploaded file that has no name.
    fn guess_extension(&self, text: &str) -> &'static str {
        json_or_txt(text)
    }

    /// Reads the files without running any search, and puts every fault and the summary in
    /// `report`. The result is used only if no error was reported.
    fn load(&self, files: &PackFiles, report: &mut Report) -> Option<Arc<dyn LoadedPack>>;

    /// Returns a small valid pack for an author to start from, as paths and texts.
    fn template(&self) -> &'static [(&'static str, &'static str)];

    /// Returns the game's palettes and pictures for the editor. Without them, it shows only text.
    fn editor(&self) -> Option<&'static dyn LevelEditor> {
        None
    }

    /// Returns a small fighter for an author to start from, if the game takes fighters.
    fn fighter_template(&self) -> Option<&'static str> {
        None
    }

    /// Checks a fighter, which is a user's program that plays a seat.
    fn check_fighter(&self, _files: &PackFiles, report: &mut Report) {
        report.error("syntax", "", None, format!("{} takes no fighters", self.info().title));
    }

    /// Returns the seconds after which a contest ends a match with this setup, unless the
    /// instructor sets a limit. Only a game whose matches might never end needs one.
    fn default_time_limit(&self, _setup: &Setup) -> Option<u32> {
        None
    }
}

/// A game's fixed facts.
#[derive(Debug)]
pub struct Info {
    /// The game's id in messages, folder names and sprite sheets.
    pub id: &'static str,
    /// The name that people see.
    pub title: &'static str,
    /// One sentence about the game.
    pub blurb: &'static str,
    /// The shipped pack that is played unless another is named.
    pub default_pack: &'static str,
    /// The names of the keys, at most 16.
    pub keys: &'static [&'static str],
    /// The options that a match may be given.
    pub options: &'static [OptionSpec],
    /// The ways to play. Without an option `mode`, there is one, named `""`.
    pub modes: &'static [Mode],
    /// The names of the built-in players, the default first.
    pub bots: &'static [&'static str],
}

/// What a game can do, beyond playing a match. The default has none of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The options that make a match of two seats into a duel, if the game can be played in
    /// tournaments. They replace any options of the same names, and the list may be empty.
    pub duel_options: Option<&'static [(&'static str, &'static str)]>,
    /// Whether players can save their progress, through [`Match::take_saves`].
    pub saves: bool,
    /// The extensions, without a dot, of the files that are each a pack of one level. The editor
    /// opens a pack at a file with the first of them.
    pub level_extensions: &'static [&'static str],
    /// The extension, without a dot, of a fighter's file, if the game takes fighters.
    pub fighter_extension: Option<&'static str>,
    /// The name of the main file, if a pack is always a whole folder. A user who names that file,
    /// in any letter case, means the folder that holds it.
    pub folder_main_file: Option<&'static str>,
    /// The options that a contest adds to the setup of each of its matches. No player can ask for
    /// them.
    pub contest_options: &'static [(&'static str, &'static str)],
}

/// One option of a game.
#[derive(Debug)]
pub struct OptionSpec {
    /// The option's name.
    pub name: &'static str,
    /// The allowed values, the default first.
    pub values: &'static [&'static str],
    /// The whole numbers that are allowed as well as `values`.
    pub numbers: Option<RangeInclusive<u32>>,
}

impl OptionSpec {
    /// Makes an option that takes only the listed values.
    pub const fn choice(name: &'static str, values: &'static [&'static str]) -> Self {
        Self { name, values, numbers: None }
    }
}

/// One way to play a game.
#[derive(Debug)]
pub struct Mode {
    /// The value of the option `mode` that chooses this way.
    pub name: &'static str,
    /// The fewest and the most seats.
    pub seats: RangeInclusive<Seat>,
    /// Whether bots and fighters can take seats.
    pub bots: bool,
}

/// How much some files look like a game's. Files of an unknown game go to the one that rates them
/// highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// The files are not this game's.
    None,
    /// Only the kind of file fits.
    Possible,
    /// Some of the content is typical of this game.
    Likely,
    /// The content has features that only this game's files have.
    Certain,
    /// The files are in a format that no other game reads, whatever words they happen to hold.
    Exclusive,
}

/// A pack's content, as its game has parsed it.
pub trait LoadedPack: Send + Sync {
    /// States the keys, seats, options and bots that this pack is played with. By default they are
    /// those of `game`, which loaded the pack. The answer must never change.
    fn info(&self, game: &dyn Game) -> PackInfo {
        game.info().into()
    }

    /// States this pack's key bindings, help and legend. By default they are those of `game`.
    fn controls(&self, game: &dyn Game) -> Controls {
        game.controls()
    }

    /// Returns the options that this pack plays with unless others are asked for.
    fn default_options(&self) -> Options {
        Options::new()
    }

    /// Runs the slow part of `check`: the searches, each of which visits a limited number of states.
    fn examine(&self, _report: &mut Report) {}

    /// Starts a match. The options and seats of `setup` have been checked against
    /// [`LoadedPack::info`].
    ///
    /// # Errors
    /// Fails if this pack cannot be played that way.
    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError>;

    /// Finds inputs that win.
    ///
    /// # Errors
    /// The message says how far a player can get, or that the search reached its limit.
    fn solve(&self, _setup: &Setup) -> Result<Vec<TimedInput>, String> {
        Err("this game has no solver".into())
    }
}

/// The rules and state of one match. [`Run`](crate::play::Run) drives it.
pub trait Match: Send {
    /// Plays `tick`, counted from 1. Inputs come in order, from seats that exist, with only the
    /// pack's own keys, and each key's edges alternate. This is not called after the match ends.
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>);

    /// Plays a tick as [`Match::step`] does. A run always calls this method, so rules that can fail
    /// override it.
    ///
    /// # Errors
    /// Fails if the match cannot go on. After that, only `score` and `take_saves` are called.
    fn try_step(
        &mut self,
        tick: Tick,
        inputs: &[Input],
        events: &mut Vec<Event>,
    ) -> Result<(), StepError> {
        self.step(tick, inputs, events);
        Ok(())
    }

    /// Draws the state after `scene.tick` over the previous scene, whose entities have been
    /// removed. It sets the stage, grid, level, entities (in any order), HUD, views, log, banner
    /// and, at the end, the phase. This runs every tick of every room, so keep it cheap.
    fn draw(&self, scene: &mut Scene);

    /// Returns true if the last step had no events, and [`Scene::advance_at_rest`] gives just what
    /// `draw` would. Such a tick is neither drawn nor compared, so it costs next to nothing.
    fn is_at_rest(&self) -> bool {
        false
    }

    /// Returns true if a step without input would change nothing but the tick, however many such
    /// steps follow. A run may then leave those steps out.
    fn waits_for_input(&self) -> bool {
        false
    }

    /// Returns a seat's current score.
    fn score(&self, seat: Seat) -> i64;

    /// Ends the match early, with the result that the current standings give. The next `draw` sets
    /// the final phase.
    fn call_time(&mut self);

    /// Returns the saves that players have made since the last call, for the server to keep.
    fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        Vec::new()
    }
}

/// Tells how a match ended for a seat. Returns `None` if the scene is not of an ended match.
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

/// Returns `json` for text that starts as JSON does, and otherwise `txt`.
pub fn json_or_txt(text: &str) -> &'static str {
    if text.trim_start().starts_with(['{', '[']) { "json" } else { "txt" }
}
