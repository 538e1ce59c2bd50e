//! The rules and shipped packs of Labcade's five games.
//!
//! Each game implements the traits of `labcade-game-api`, whose modules are re-exported here.
//! [`GAMES`] is the only list of games. This crate has no I/O, clock or float.

#![deny(clippy::float_arithmetic)]

mod adventure;
mod arena;
mod compat;
mod demolition;
mod editing;
mod frogger;
mod level_files;
pub mod pack;
mod runner;
#[cfg(test)]
mod tapping;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use game::Game;
pub use labcade_game_api::{game, play};

/// Every game, in the order that lobbies show them. The first is the default where one is needed.
pub const GAMES: &[&dyn Game] = &[
    &demolition::Demolition,
    &frogger::Frogger,
    &runner::Runner,
    &arena::Arena,
    &adventure::Adventure,
];

/// Finds a game by its id.
pub fn find_game(id: &str) -> Option<&'static dyn Game> {
    GAMES.iter().copied().find(|game| game.info().id == id)
}
