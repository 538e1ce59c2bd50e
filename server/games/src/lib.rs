//! The rules of every game, as pure functions from inputs to scenes.
//!
//! A [`pack::Source`] of files loads into a [`pack::Pack`]; a pack and a [`play::Setup`] start a
//! [`play::Run`], which is stepped once a tick. There is no I/O, clock or float in this crate.

#![deny(clippy::float_arithmetic)]

mod adventure;
mod arena;
mod demolition;
mod frogger;
pub mod game;
pub mod pack;
pub mod play;
mod runner;
#[cfg(test)]
mod tapping;
#[cfg(test)]
mod testing;

use game::Game;

/// Every game, in the order that lobbies show them.
pub const GAMES: &[&dyn Game] = &[
    &demolition::Demolition,
    &frogger::Frogger,
    &runner::Runner,
    &arena::Arena,
    &adventure::Adventure,
];

/// The game with this id.
pub fn find_game(id: &str) -> Option<&'static dyn Game> {
    GAMES.iter().copied().find(|game| game.info().id == id)
}
