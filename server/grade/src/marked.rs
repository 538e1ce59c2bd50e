//! The outcome of marking one submission.

use labcade_shared::Tick;
use serde::{Deserialize, Serialize};

/// One submission's marks. It serialises as a line of `grade --json`, which is for the instructor:
/// students are shown only [`Marked::for_student`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marked {
    /// The submission, as the user named it.
    pub path: String,
    /// Whether the checks were run.
    pub status: Status,
    /// Why the checks were not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The points of the checks that passed.
    pub score: u32,
    /// The points of every check that applies to this kind of submission.
    pub max_score: u32,
    /// The verdicts, in the checklist's order. There are none unless the status is `marked`.
    pub checks: Vec<CheckResult>,
    /// What else a reader should know, such as that nothing could be hidden.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// How far marking got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The checks were run.
    #[default]
    Marked,
    /// No program was found, or it does not compile.
    DidNotBuild,
    /// The program never showed a frame.
    DidNotStart,
    /// The checks would say nothing about this submission, so a person must mark it.
    CannotBeTested,
}

/// The verdict of one check.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// The check's id, which has only letters, digits, `-` and `_`.
    pub id: String,
    /// What the check demands.
    pub name: String,
    /// Whether the check passed, or `None` if it could not be tested.
    pub passed: Option<bool>,
    /// The measured value and the wanted one, or why nothing could be measured. It is empty for a
    /// pass.
    pub message: String,
    /// What the check is worth.
    pub points: u32,
    /// Whether the check is kept from students.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Whether the model's replay is kept from students.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub model_hidden: bool,
    /// The first tick on which the run differs from the model's, or breaks the check's rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<Tick>,
    /// The path of the saved replay, under the output folder. Whoever saves it sets this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// The path of the model's saved replay, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_replay: Option<String>,
    /// The replays of a check that played a game and did not pass.
    #[serde(skip)]
    pub replays: Option<Replays>,
}

/// The contents of the replay files that show why a check did not pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replays {
    /// The submission's run.
    pub submission: Vec<u8>,
    /// The model's run of the same check, if the checklist has a model.
    pub model: Option<Vec<u8>>,
}

impl Marked {
    /// Makes the outcome for a submission whose checks were not run.
    pub fn unmarked(path: &str, status: Status, message: String, max_score: u32) -> Self {
        Self { path: path.into(), status, message: Some(message), max_score, ..Self::default() }
    }

    /// Makes the outcome that these verdicts add up to.
    pub fn of(path: &str, checks: Vec<CheckResult>) -> Self {
        let score = checks.iter().map(CheckResult::score).sum();
        let max_score = checks.iter().map(|check| check.points).sum();
        Self { path: path.into(), score, max_score, checks, ..Self::default() }
    }

    /// Returns a copy without the hidden checks, their points, or a hidden model's replays.
    #[must_use]
    pub fn for_student(&self) -> Self {
        if self.status != Status::Marked {
            return self.clone();
        }
        let mut shown: Vec<_> = self.checks.iter().filter(|check| !check.hidden).cloned().collect();
        for check in shown.iter_mut().filter(|check| check.model_hidden) {
            check.model_replay = None;
            check.replays.iter_mut().for_each(|replays| replays.model = None);
        }
        Self { notes: self.notes.clone(), ..Self::of(&self.path, shown) }
    }
}

impl CheckResult {
    /// Returns the points that were earned.
    pub fn score(&self) -> u32 {
        if self.passed == Some(true) { self.points } else { 0 }
    }
}
