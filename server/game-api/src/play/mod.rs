//! Plays a pack. The same code serves rooms, `simulate`, solvers and tests.

mod input;
mod run;
mod setup;
#[cfg(test)]
mod tests;

pub use input::{Action, Input, Save, TimedInput};
pub use run::{Run, StepError};
pub use setup::{Controller, Request, Setup, SetupError};

#[allow(deprecated)]
pub use crate::compat::Dice;

/// The random number generator that all rules use. It gives the same numbers on every machine, so
/// long as ranges are of `u32` or `i32` and never of `usize`.
pub type Rng = rand_pcg::Pcg32;
