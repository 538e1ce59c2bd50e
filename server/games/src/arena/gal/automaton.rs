//! The parsed form of an automaton.

use labcade_shared::Name;

use super::{
    lexer::Position,
    words::{Category, Direction, GalKey, Predicate, Verb},
};

/// A parsed automaton. It is read-only, and shared by every entity that runs it.
#[derive(Debug)]
pub struct Automaton {
    pub name: Name,
    pub(super) place: Position,
    /// Every state, the initial one first.
    pub(super) states: Vec<State>,
    /// The states that head a mode. The target `(_)` picks one of these at random.
    pub(super) modes: Vec<usize>,
    /// Every transition, in the order written.
    pub(super) transitions: Vec<Transition>,
    /// The transitions of `* (_)`.
    pub(super) anywhere: Vec<usize>,
    /// The tokens after the automaton's name, without layout or comments.
    pub(super) body: String,
}

impl Automaton {
    pub fn line(&self) -> u32 {
        self.place.line
    }

    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    /// Returns true if two automata differ only in name, layout and comments.
    pub fn same_as(&self, other: &Self) -> bool {
        self.body == other.body
    }

    /// Lists every action in the order written, with its line.
    pub fn verbs(&self) -> impl Iterator<Item = (Verb, u32)> {
        let choices = self.transitions.iter().flat_map(|transition| &transition.choices);
        choices.flat_map(|choice| &choice.actions).map(|action| (action.verb, action.line))
    }

    /// Lists the transitions that a state tries, in order, each with its index.
    pub(super) fn tried_in(&self, state: usize) -> impl Iterator<Item = (usize, &Transition)> {
        let indices = self.states[state].transitions.iter().chain(&self.anywhere);
        indices.map(|&index| (index, &self.transitions[index]))
    }
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    /// The names of the automaton and the state, as the inspector shows them.
    pub label: Name,
    /// Where the state is first named.
    pub named_at: Position,
    /// Where the state first heads a mode.
    pub mode_at: Option<Position>,
    pub transitions: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    State(usize),
    /// A random state, written `(_)`.
    Any,
    /// The end of the entity, written `()`.
    End,
}

#[derive(Debug)]
pub struct Transition {
    pub condition: Condition,
    /// Whether the condition uses `d`, `c` and `e`.
    pub variables: [bool; 3],
    pub choices: Vec<Choice>,
    /// A random number below this picks the choice. One at or past the last choice's `below` picks
    /// nothing.
    pub odds: u64,
    pub target: Target,
    /// The transition's line and text, as the inspector shows them.
    pub label: Name,
    /// The label without the condition, which a fighter's author keeps private.
    pub label_without_condition: Name,
}

/// Operands that group to the right: `a & b / c` is `a & (b / c)`. The list is flat, so a long
/// condition does not nest deeply.
pub type Condition = Vec<Clause>;

#[derive(Debug)]
pub struct Clause {
    pub place: Position,
    /// Whether this operand and all that follow it are negated together.
    pub negated: bool,
    pub operand: Operand,
    /// The operator that joins this operand to the next.
    pub operator: Option<Operator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
}

#[derive(Debug)]
pub enum Operand {
    Group(Condition),
    /// A test of one key, or of any key if it is `None`.
    Key(Option<GalKey>),
    Predicate(Predicate, Arguments),
}

/// Actions that run together. They are chosen if the random number is under `below`, and not under
/// an earlier choice's.
#[derive(Debug)]
pub struct Choice {
    pub below: u64,
    pub actions: Vec<Action>,
}

#[derive(Debug)]
pub struct Action {
    pub verb: Verb,
    pub arguments: Arguments,
    pub line: u32,
}

/// A call's first argument of each kind, in whatever position it was written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    pub direction: Option<Term<Direction>>,
    pub category: Option<Term<Category>>,
    pub number: Option<i32>,
    /// Whether there is a `_` and no direction. A missing category means any, with or without `_`.
    pub any_direction: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Term<T> {
    Fixed(T),
    /// A variable, numbered 0 for `d` and `c`, and 1 for `e`.
    Variable(usize),
}

/// Turns each alternative's percentage, if it has one, into choices and their odds.
pub fn weigh(alternatives: Vec<(Option<i32>, Vec<Action>)>) -> (Vec<Choice>, u64) {
    let weight = |percent: i32| u64::try_from(percent).unwrap_or(0);
    let marked: u64 = alternatives.iter().filter_map(|(percent, _)| percent.map(weight)).sum();
    // Scaling by the number of alternatives without a percentage keeps their shares whole numbers.
    let scale = alternatives.iter().filter(|(percent, _)| percent.is_none()).count().max(1) as u64;
    let mut below = 0;
    let choices = alternatives.into_iter().map(|(percent, actions)| {
        below += percent.map_or(100_u64.saturating_sub(marked), |percent| weight(percent) * scale);
        Choice { below, actions }
    });
    (choices.collect(), marked.max(100) * scale)
}
