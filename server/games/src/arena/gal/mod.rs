//! The parser, lints and interpreter of GAL, the Game Automata Language. Nothing here knows what a
//! condition senses or an action does.

mod automaton;
mod interpreter;
mod lexer;
mod lint;
mod parser;
#[cfg(test)]
mod tests;
mod words;

pub use automaton::Automaton;
pub use interpreter::{BoundArguments, Decision, Environment, Interpreter};
pub use lint::lint;
pub use parser::parse;
pub use words::{Category, Compass, Direction, GalKey, Predicate, Verb};
