//! The bouts in which a handed-in program has a seat. Workers play those.

use std::collections::HashMap;

use labcade_match::Plan;
use labcade_shared::{Seat, TICKS_PER_SECOND, Tick};
use labcade_storage::store::{
    MatchTag, Store,
    contests::AttemptId,
    coursework::{CourseChange, Job, NewJob, Outcome, Task},
    new_id,
};

use super::{ContestState, planner::MatchPlanner, tournament::TournamentState};
use crate::LabError;

/// Two programs that do nothing would otherwise hold a worker for ever.
const DEFAULT_TIME_LIMIT: Tick = 180 * TICKS_PER_SECOND;
/// A bout that no worker could play is tried again after this many seconds.
const RETRY_SECONDS: u64 = 60;
/// After this many jobs, a bout waits for the instructor to award it.
const MAX_JOBS_PER_MATCH: usize = 10;

/// A match for a worker to play.
pub struct ProgramBout {
    /// The match. Each program has a person's seat in it.
    pub plan: Plan,
    /// Each program's seat, its submission's id and the name that it plays under.
    pub programs: Vec<(Seat, String, String)>,
}

/// Adds a job for each playable bout of programs that lacks one.
pub fn enqueue(store: &Store, tournament: &TournamentState<'_>) -> Result<(), LabError> {
    let mut bouts = tournament.playable_bouts();
    bouts.retain(|(_, pair)| tournament.needs_worker(*pair));
    if bouts.is_empty() {
        return Ok(());
    }
    let ContestState { contest, now, .. } = tournament.state;
    let mut known = HashMap::<AttemptId, Vec<Job>>::new();
    for job in store.course().bouts(&contest.id)? {
        if let Task::Bout { attempt } = &job.task {
            known.entry(attempt.clone()).or_default().push(job);
        }
    }
    let has_failed = |job: &Job| {
        matches!(job.outcome, Some(Outcome::Failed(_))) && job.leased_until + RETRY_SECONDS < *now
    };
    let attempts = bouts.iter().map(|(bout, _)| tournament.next_attempt(bout)).filter(|attempt| {
        let jobs = known.get(attempt).map_or(&[][..], Vec::as_slice);
        jobs.len() < MAX_JOBS_PER_MATCH && jobs.iter().all(has_failed)
    });
    let job = |attempt| NewJob {
        id: new_id(),
        contest: contest.id.clone(),
        owner: contest.id.clone(),
        task: Task::Bout { attempt },
    };
    let jobs: Vec<_> = attempts.map(job).collect();
    if !jobs.is_empty() {
        store.commit_course(CourseChange::Enqueue(jobs))?;
    }
    Ok(())
}

/// Plans a bout's match, unless the bout has been decided or its tournament is over.
pub fn plan(
    planner: &MatchPlanner,
    state: &ContestState<'_>,
    attempt: &AttemptId,
) -> Result<Option<ProgramBout>, LabError> {
    let Some(tournament) = TournamentState::of(state).filter(|_| !state.is_closed()) else {
        return Ok(None);
    };
    let bout = attempt.slot.parse().ok().and_then(|number: usize| tournament.bouts.get(number));
    let is_due = |bout: &&_| tournament.next_attempt(bout) == *attempt;
    let is_on = |pair: [usize; 2]| !pair.into_iter().any(|it| tournament.is_out(it));
    let bout =
        bout.filter(is_due).filter(|it| it.decision.is_none() && it.pair().is_some_and(is_on));
    let Some(bout) = bout else { return Ok(None) };
    let mut plan = planner.plan_bout(&tournament, bout)?;
    plan.terms.time_limit.get_or_insert(DEFAULT_TIME_LIMIT);
    let fighters = MatchTag::parse(plan.tag.as_deref()).fighters.into_iter();
    let programs = fighters.filter_map(|(seat, id)| {
        let entrant = labcade_storage::store::contests::Entrant::Fighter(id.clone());
        tournament.is_program(&entrant).then(|| (seat, id, tournament.label_of(&entrant)))
    });
    Ok(Some(ProgramBout { plan, programs: programs.collect() }))
}
