//! An automaton, ready to run.

use labcade_shared::Name;

use super::{
    lexer::Place,
    words::{Category, Direction, GalKey, Sense, Verb},
};

/// Read-only, and shared by every entity that runs it.
#[derive(Debug)]
pub struct Automaton {
    pub name: Name,
    pub(super) place: Place,
    /// The initial state is the first.
    pub(super) states: Vec<State>,
    /// The states that head a mode, among which `(_)` draws.
    pub(super) modes: Vec<usize>,
    /// As written.
    pub(super) transitions: Vec<Transition>,
    /// The transitions of `* (_)`.
    pub(super) anywhere: Vec<usize>,
    /// Its tokens after its name, without layout or comments.
    pub(super) body: String,
}

impl Automaton {
    pub fn line(&self) -> u32 {
        self.place.line
    }

    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    /// Whether the two differ only in name, layout and comments.
    pub fn same_as(&self, other: &Self) -> bool {
        self.body == other.body
    }

    /// Every action as written, with its line.
    pub fn verbs(&self) -> impl Iterator<Item = (Verb, u32)> {
        let choices = self.transitions.iter().flat_map(|transition| &transition.choices);
        choices.flat_map(|choice| &choice.actions).map(|action| (action.verb, action.line))
    }

    /// The transitions that a state tries, in order, each with its index.
    pub(super) fn tried_in(&self, state: usize) -> impl Iterator<Item = (usize, &Transition)> {
        let indices = self.states[state].transitions.iter().chain(&self.anywhere);
        indices.map(|&index| (index, &self.transitions[index]))
    }
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    /// The automaton's name and its own, for the inspector.
    pub label: Name,
    /// Where it is first named.
    pub named_at: Place,
    /// Where it first heads a mode.
    pub mode_at: Option<Place>,
    pub transitions: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    State(usize),
    /// `(_)`
    Any,
    /// `()`
    Gone,
}

#[derive(Debug)]
pub struct Transition {
    pub condition: Condition,
    /// Whether the condition uses `d`, `c` and `e`.
    pub variables: [bool; 3],
    pub choices: Vec<Choice>,
    /// Past the last choice's `below`, a draw under this picks nothing.
    pub odds: u64,
    pub target: Target,
    /// Its line and text, for the inspector.
    pub label: Name,
    /// The same without the condition, which is what a fighter's author keeps private.
    pub discreet_label: Name,
}

/// Operands joined to the right: `a & b / c` is `a & (b / c)`. Being flat, a long one is not deep.
pub type Condition = Vec<Link>;

#[derive(Debug)]
pub struct Link {
    pub place: Place,
    /// Whether this operand and all that follow it are negated together.
    pub negated: bool,
    pub operand: Operand,
    /// What joins it to the next.
    pub joint: Option<Joint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
}

#[derive(Debug)]
pub enum Operand {
    Group(Condition),
    /// `None` is any key.
    Key(Option<GalKey>),
    Sense(Sense, Arguments),
}

/// Actions that run together, if a draw falls under `below` and under no earlier choice's.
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

/// The first argument of each kind, wherever it stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    pub direction: Option<Term<Direction>>,
    pub category: Option<Term<Category>>,
    pub number: Option<i32>,
    /// Whether there is a `_` and no direction. A missing category is any in either case.
    pub any_direction: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Term<T> {
    Fixed(T),
    /// 0 for `d` and `c`, 1 for `e`.
    Variable(usize),
}

/// Turns each alternative's percentage, if it has one, into choices and their odds.
pub fn weigh(alternatives: Vec<(Option<i32>, Vec<Action>)>) -> (Vec<Choice>, u64) {
    let weight = |percent: i32| u64::try_from(percent).unwrap_or(0);
    let marked: u64 = alternatives.iter().filter_map(|(percent, _)| percent.map(weight)).sum();
    // Scaling by the number of unmarked alternatives keeps their shares whole.
    let scale = alternatives.iter().filter(|(percent, _)| percent.is_none()).count().max(1) as u64;
    let mut below = 0;
    let choices = alternatives.into_iter().map(|(percent, actions)| {
        below += percent.map_or(100_u64.saturating_sub(marked), |percent| weight(percent) * scale);
        Choice { below, actions }
    });
    (choices.collect(), marked.max(100) * scale)
}
