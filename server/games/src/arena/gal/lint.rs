//! Warns of valid GAL that probably does not do what its author meant.

use std::collections::BTreeSet;

use super::{
    automaton::{Automaton, Clause, Operand, Operator, Target, Transition},
    interpreter::{MAX_ACTIONS, bindings, cost},
    lexer::Position,
    words::Predicate,
};
use crate::pack::{Finding, Report, closest_name};

/// Suggesting a name compares it with every mode, so only this many modes are looked at.
const SUGGESTED_MODES: usize = 50;

/// Warns of what is doubtful in a file's automata, whichever entities run them.
pub fn lint(file: &str, automata: &[Automaton], report: &mut Report) {
    let mut lints = Lints { file, report, left: 1_000 };
    if automata.is_empty() {
        let message = "there is no automaton in this file; one starts as in `Player(Start){`";
        lints.report.warn("empty", file, None, message);
    }
    let mut names = BTreeSet::new();
    for automaton in automata {
        if !names.insert(&automaton.name) {
            lints.warn("duplicate", automaton.place, || {
                format!("an earlier automaton is also named {:.40}, and is used", automaton.name)
            });
        }
        lints.states(automaton);
        for tried in automaton.states.iter().map(|it| &it.transitions).chain([&automaton.anywhere])
        {
            lints.order(automaton, tried);
        }
        for transition in &automaton.transitions {
            lints.grouping(&transition.condition);
            if transition.choices.iter().any(|choice| choice.actions.len() > MAX_ACTIONS) {
                lints.warn("step-limit", transition.condition[0].place, || {
                    format!("only the first {MAX_ACTIONS} actions joined by `;` are run")
                });
            }
        }
    }
}

impl Automaton {
    /// Finds the state whose step can take the most effort, and returns its name, its line and that
    /// effort.
    pub fn costliest_state(&self) -> Option<(&str, u32, u64)> {
        fn clauses(condition: &[Clause]) -> u64 {
            let operand = |clause: &Clause| match &clause.operand {
                Operand::Group(inner) => 1 + clauses(inner),
                other => cost(other).into(),
            };
            condition.iter().map(operand).sum()
        }
        let effort = |indices: &[usize]| -> u64 {
            let one =
                |transition: &Transition| bindings(transition) * clauses(&transition.condition);
            indices.iter().map(|&index| one(&self.transitions[index])).sum()
        };
        let state = self.states.iter().max_by_key(|state| effort(&state.transitions))?;
        let line = state.mode_at.unwrap_or(state.named_at).line;
        Some((&state.name, line, effort(&state.transitions) + effort(&self.anywhere)))
    }

    fn reachable_states(&self) -> Vec<bool> {
        let targets = |indices: &'_ [usize]| -> Vec<Target> {
            indices.iter().map(|&index| self.transitions[index].target).collect()
        };
        let mut reached = vec![false; self.states.len()];
        let mut pending = targets(&self.anywhere);
        pending.push(Target::State(0));
        let mut drawn = self.modes.as_slice();
        while let Some(target) = pending.pop() {
            match target {
                Target::State(state) if !reached[state] => {
                    reached[state] = true;
                    pending.extend(targets(&self.states[state].transitions));
                }
                Target::Any => {
                    pending.extend(std::mem::take(&mut drawn).iter().copied().map(Target::State));
                }
                _ => {}
            }
        }
        reached
    }
}

struct Lints<'a> {
    file: &'a str,
    report: &'a mut Report,
    /// How many more warnings may be written. A hostile file could cause a hundred thousand.
    left: u32,
}

impl Lints<'_> {
    fn warn(&mut self, code: &'static str, place: Position, message: impl FnOnce() -> String) {
        if let Some(left) = self.left.checked_sub(1) {
            self.left = left;
            let finding = Finding::new(code, self.file, Some(place.line), message());
            self.report.add_warning(finding.at_column(place.column));
        }
    }

    fn states(&mut self, automaton: &Automaton) {
        let owner = automaton.name.as_str();
        for (state, reached) in automaton.states.iter().zip(automaton.reachable_states()) {
            let name = state.name.as_str();
            match state.mode_at {
                Some(place) if !reached => self.warn("unreachable", place, || {
                    format!("the state {name:.40} of {owner:.40} cannot be reached")
                }),
                Some(_) => {}
                None => self.warn("no-mode", state.named_at, || {
                    let modes = automaton.modes.iter().take(SUGGESTED_MODES);
                    let hint = closest_name(name, modes.map(|&mode| &*automaton.states[mode].name));
                    let hint = hint.map(|mode| format!("; did you mean {mode}?"));
                    format!(
                        "the state {name:.40} of {owner:.40} has no mode `* ({name:.40})`, so it \
                         has no transitions of its own{}",
                        hint.unwrap_or_default()
                    )
                }),
            }
        }
    }

    /// Warns of the first transition of a mode that follows one which always fires.
    fn order(&mut self, automaton: &Automaton, tried: &[usize]) {
        let mut conditions = tried.iter().map(|&index| &automaton.transitions[index].condition[..]);
        let always = conditions.find(|condition| {
            matches!(
                condition,
                [Clause { negated: false, operand: Operand::Predicate(Predicate::True, _), .. }]
            )
        });
        if let (Some([always, ..]), Some([next, ..])) = (always, conditions.next()) {
            self.warn("unreachable", next.place, || {
                format!(
                    "this transition never fires, since the `True` on line {} is tried first; put \
                     that one last",
                    always.place.line
                )
            });
        }
    }

    fn grouping(&mut self, clauses: &[Clause]) {
        let mut open_and = None;
        for clause in clauses {
            if clause.negated && clause.operator.is_some() {
                self.warn("grouping", clause.place, || {
                    "this `!` covers all that follows it: `!a & b` is `!(a & b)`. Write \
                     `(!a) & b` to negate one condition"
                        .into()
                });
            }
            match clause.operator {
                Some(Operator::And) => open_and = Some(clause.place),
                Some(Operator::Or) => {
                    if let Some(place) = open_and.take() {
                        self.warn("grouping", place, || {
                            "`&` does not bind tighter than `/`: `a & b / c` is `a & (b / c)`. \
                             Add parentheses to say which you mean"
                                .into()
                        });
                    }
                }
                None => {}
            }
            if let Operand::Group(inner) = &clause.operand {
                self.grouping(inner);
            }
        }
    }
}
