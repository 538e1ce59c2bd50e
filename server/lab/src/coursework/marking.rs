//! Reads what a worker found in a version, as one viewer may see it.

use std::collections::BTreeMap;

use labcade_storage::store::coursework::{Job, Outcome};

use super::answers::{CheckRow, Marking, MarkingStatus};

const NOT_MARKED: &str = "This could not be marked, through no fault of yours. Staff can see why.";

impl Marking {
    /// Reads a job's outcome, with the verdicts that staff gave in place of the checklist's.
    pub(super) fn of(job: &Job, overrides: &BTreeMap<String, bool>, now: u64) -> Self {
        let unmarked = |status, message| Self { status, message, ..Self::default() };
        let failed = |cause| unmarked(MarkingStatus::Failed, Some(cause));
        let mut marking = match &job.outcome {
            None if job.is_running(now) => unmarked(MarkingStatus::Running, None),
            None => unmarked(MarkingStatus::Waiting, None),
            Some(Outcome::Failed(cause)) => failed(cause.clone()),
            Some(Outcome::Done(json)) => {
                serde_json::from_str(json).unwrap_or_else(|error| failed(error.to_string()))
            }
        };
        for check in &mut marking.checks {
            let verdict = overrides.get(&check.id).copied();
            (check.passed, check.overridden) = (verdict.or(check.passed), verdict.is_some());
        }
        marking.add_up();
        marking
    }

    /// Takes out the hidden checks with their points, a hidden model, and what concerns the workers.
    pub(super) fn hide_from_student(&mut self) {
        self.checks.retain(|check| !check.hidden);
        for check in self.checks.iter_mut().filter(|check| check.model_hidden) {
            check.model_replay = None;
        }
        if self.status == MarkingStatus::Failed {
            self.message = Some(NOT_MARKED.into());
        }
        self.add_up();
    }

    /// Turns the names that replays have in the job's zip into the paths of their route.
    pub(super) fn link_replays(&mut self, submission: &str) {
        for CheckRow { id, replay, model_replay, .. } in &mut self.checks {
            let path = |side| format!("api/submissions/{submission}/checks/{id}/{side}");
            *replay = replay.take().map(|_| path("replay"));
            *model_replay = model_replay.take().map(|_| path("model"));
        }
    }

    fn add_up(&mut self) {
        let sum = |is_counted: fn(&&CheckRow) -> bool| {
            let counted = self.checks.iter().filter(is_counted);
            counted.fold(0_u32, |sum, check| sum.saturating_add(check.points))
        };
        (self.score, self.max_score) = (sum(|it| it.passed == Some(true)), sum(|_| true));
    }
}
