//! Decides a check from its cases, so that one bug fails one check.

use labcade_shared::Tick;

use crate::{
    CheckResult, Replays, Unavailable,
    checklist::{Case, Check},
};

/// What one case showed.
#[derive(Default)]
pub struct Trial {
    pub outcome: Outcome,
    pub message: String,
    pub tick: Option<Tick>,
    pub replays: Option<Replays>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Passed,
    Failed,
    /// The program could not go on. The text is the same for each time that one bug stops it.
    Broken(String),
    Untestable,
}

/// The verdicts so far.
#[derive(Default)]
pub struct Verdicts {
    pub results: Vec<CheckResult>,
    /// Each bug that has stopped the program, with the index of the check that it failed.
    blamed: Vec<(String, usize)>,
}

impl Verdicts {
    /// Tries a check's cases and adds its verdict. It fails with its first case that fails, and
    /// otherwise passes if any case does.
    pub fn decide(
        &mut self,
        check: &Check,
        mut try_case: impl FnMut(&Case) -> Result<Trial, Unavailable>,
    ) -> Result<(), Unavailable> {
        let (mut has_passed, mut untested, mut failed) = (false, None, None);
        for case in &check.cases {
            if case.is_fallback && has_passed {
                continue;
            }
            let trial = try_case(case)?;
            match (&trial.outcome, self.excuse(check, &trial)) {
                (Outcome::Passed, _) => has_passed = true,
                (Outcome::Untestable, _) => _ = untested.get_or_insert(trial),
                (Outcome::Broken(_), Some(Excuse::SameStop(id))) => {
                    let message = format!("as in `{id}`, {}", trial.message);
                    untested = Some(Trial { message, ..trial });
                    break;
                }
                (_, Some(Excuse::Needs(id) | Excuse::SameStop(id))) => {
                    let message =
                        format!("it depends on `{id}`, which did not pass ({})", trial.message);
                    (has_passed, untested) = (false, Some(Trial { message, ..trial }));
                    break;
                }
                (_, None) => {
                    failed = Some(trial);
                    break;
                }
            }
        }
        let (passed, trial) = match (failed, untested) {
            (Some(trial), _) => (Some(false), trial),
            (None, Some(trial)) if !has_passed => {
                (None, Trial { message: format!("cannot be tested: {}", trial.message), ..trial })
            }
            _ => (Some(true), Trial::default()),
        };
        if let (Some(false), Outcome::Broken(bug)) = (passed, trial.outcome) {
            self.blamed.push((bug, self.results.len()));
        }
        self.results.push(CheckResult {
            id: check.id.clone(),
            name: check.name.clone(),
            passed,
            message: trial.message,
            points: check.points,
            hidden: check.hidden,
            tick: trial.tick,
            replays: trial.replays,
            ..CheckResult::default()
        });
        Ok(())
    }

    /// Finds an earlier check that accounts for a trial's failure.
    fn excuse(&self, check: &Check, trial: &Trial) -> Option<Excuse> {
        let same =
            self.blamed.iter().filter(|(bug, _)| trial.outcome == Outcome::Broken(bug.clone()));
        let mut same = same.map(|(_, index)| &self.results[*index]);
        if let Some(other) = same.find(|other| check.hidden || !other.hidden) {
            return Some(Excuse::SameStop(other.id.clone()));
        }
        let mut needed = self.results.iter().filter(|other| check.needs.contains(&other.id));
        needed.find(|other| other.passed != Some(true)).map(|it| Excuse::Needs(it.id.clone()))
    }
}

/// Why a failure is not counted, with the id of the check that it is put down to.
enum Excuse {
    SameStop(String),
    Needs(String),
}
