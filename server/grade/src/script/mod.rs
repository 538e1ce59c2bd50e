//! The steps of a check: how they are written, and what they mean.
//!
//! Nothing here starts a program. The [`Interpreter`] drives any [`Subject`].

mod cursor;
mod difference;
mod eval;
mod expr;
mod interpreter;
mod moves;
mod snapshot;
mod step;
mod value;
mod vocabulary;

pub use difference::first_difference;
pub use expr::Expr;
pub use interpreter::{Interpreter, Library, Measurements, Role, Stop, Subject};
pub use snapshot::Trace;
pub use step::{Step, parse_steps};
pub use value::Value;
pub use vocabulary::{Vocabulary, unknown};

/// A fault in a checklist's steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    /// The line in the checklist, from 1.
    pub line: u32,
    pub cause: String,
}
