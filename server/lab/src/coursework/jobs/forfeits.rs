//! Why programs gave up their bouts. Only a program's authors and the staff are told.

use labcade_engine::Viewer;
use labcade_shared::{Seat, Tick};
use labcade_storage::store::{
    Store,
    contests::{Entrant, Rules},
    coursework::{Outcome, Task},
};
use serde::{Deserialize, Serialize};

use super::messages::Forfeit;
use crate::{
    LabError,
    coursework::answers::ForfeitRow,
    visibility::{is_instructor, may_see_contest, player_id},
};

/// A program that crashes does so in every bout, and its author needs only a few of those.
const MAX_SHOWN_TO_STUDENT: usize = 3;

/// These names are a stored format.
#[derive(Serialize, Deserialize)]
struct StoredForfeit {
    submission: String,
    tick: Tick,
    reason: String,
    log: String,
}

/// Returns the outcome to store for a bout. `programs` has each seat with its submission's id.
pub fn to_json(forfeits: &[Forfeit], programs: &[(Seat, String, String)]) -> String {
    let stored = programs.iter().filter_map(|(seat, submission, _)| {
        let Forfeit { tick, reason, log, .. } = forfeits.iter().find(|it| it.seat == *seat)?;
        let (reason, log) = (format!("{reason:.2000}"), format!("{log:.4000}"));
        Some(StoredForfeit { submission: submission.clone(), tick: *tick, reason, log })
    });
    serde_json::json!(stored.collect::<Vec<_>>()).to_string()
}

/// Lists the forfeits of one tournament, or with no id of all that the viewer may see.
pub fn list(store: &Store, viewer: &Viewer, id: Option<&str>) -> Result<Vec<ForfeitRow>, LabError> {
    let (snapshot, mut rows) = (store.snapshot(), Vec::new());
    for contest in
        snapshot.contests.iter().rev().filter(|it| may_see_contest(viewer, it, &snapshot))
    {
        let Rules::Tournament(tournament) = &contest.rules else { continue };
        let handed_in = tournament.entrants.iter().find_map(|entrant| match entrant {
            Entrant::Fighter(id) => snapshot.course.handed_in.get(id),
            Entrant::Player(_) | Entrant::Bot(_) => None,
        });
        let Some(first) =
            handed_in.filter(|_| id.is_none_or(|id| contest.id.eq_ignore_ascii_case(id)))
        else {
            continue;
        };
        let own = store
            .course()
            .hand_in(&first.hand_in, Some(player_id(viewer).unwrap_or_default()))?
            .submissions;
        let mut found = Vec::new();
        for job in store.course().bouts(&contest.id)?.into_iter().rev() {
            let Task::Bout { attempt } = job.task else { continue };
            let row = |entrant, tick, reason, log| ForfeitRow {
                contest: contest.id.clone(),
                title: contest.title.clone(),
                bout: attempt.slot.parse().unwrap_or_default(),
                entrant,
                tick,
                reason,
                log,
            };
            match job.outcome {
                Some(Outcome::Failed(cause)) if is_instructor(viewer) && job.tries > 0 => {
                    found.push(row(None, 0, cause, String::new()));
                }
                Some(Outcome::Done(json)) => {
                    for it in serde_json::from_str::<Vec<StoredForfeit>>(&json).unwrap_or_default()
                    {
                        if is_instructor(viewer) || own.iter().any(|own| own.id == it.submission) {
                            let entrant = Entrant::Fighter(it.submission);
                            let index = tournament.entrants.iter().position(|it| *it == entrant);
                            found.push(row(index, it.tick, it.reason, it.log));
                        }
                    }
                }
                _ => {}
            }
        }
        rows.extend(found.into_iter().take(if is_instructor(viewer) {
            usize::MAX
        } else {
            MAX_SHOWN_TO_STUDENT
        }));
    }
    Ok(rows)
}
