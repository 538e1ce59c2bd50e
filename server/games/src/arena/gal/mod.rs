//! GAL, the Game Automata Language: its parser, lints and interpreter. Nothing here knows what a
//! condition senses or an action does.

mod automaton;
mod lexer;
mod lint;
mod mind;
mod parser;
#[cfg(test)]
mod tests;
mod words;

pub use automaton::Automaton;
pub use lint::lint;
pub use mind::{Firing, Mind, Senses, Terms};
pub use parser::parse;
pub use words::{Category, Compass, Direction, GalKey, Sense, Verb};
