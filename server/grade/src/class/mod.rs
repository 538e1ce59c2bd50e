//! Marks a whole class: finds each student's work, and keeps the results in a folder.

mod manifest;
mod names;
mod results;
mod submission;
mod survey;

pub use results::{Outcome, Results};
pub use submission::Submission;
pub use survey::find;
