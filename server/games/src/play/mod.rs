//! Playing a pack: the same code serves rooms, `simulate`, solvers and tests.

mod input;
mod run;
mod setup;

pub use input::{Action, Input, Save, TimedInput};
pub use run::Run;
pub use setup::{Controller, Request, Setup, SetupError};

/// The one random generator of the rules. It gives the same numbers on every machine, so long as
/// ranges are of `u32` or `i32` and never of `usize`.
pub type Dice = rand_pcg::Pcg32;
