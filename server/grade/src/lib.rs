//! Marks students' programs and packs against a checklist.
//!
//! A [`Checklist`] is data, which `docs/checklists.md` describes. [`mark`] plays each of its checks
//! on one submission, compares what it measures with the model's run, and gives a [`Marked`].

mod checklist;
pub mod class;
pub mod gradescope;
mod mark;
mod marked;
mod model;
mod play;
pub mod report;
mod script;
mod sketch;
#[cfg(test)]
mod tests;

pub use checklist::{Checklist, ChecklistError};
pub use mark::{Settings, Unavailable, mark};
pub use marked::{CheckResult, Marked, Replays, Status};
