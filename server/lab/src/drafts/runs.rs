//! Has a worker run a draft of a program. A game gets a room, and a bot plays one match.

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_game_api::pack::Finding;
use labcade_games::find_game;
use labcade_shared::message::SeatResult;
use labcade_storage::store::{
    Store,
    coursework::{NewJob, Outcome, Task},
    drafts::DraftChange,
    new_id,
};
use serde::{Deserialize, Serialize};

use super::{Drafts, author_id, commit, findings, own_draft};
use crate::{LabError, coursework::Jobs, visibility::is_instructor};

/// The id of a bot's replay is this and then its job's id.
const REPLAY_PREFIX: &str = "run-";

/// Starts and stops authors' runs. Each author has one at a time.
pub struct DraftRuns {
    store: Arc<Store>,
}

/// How a program is to be run.
#[derive(Deserialize)]
pub struct RunRequest {
    /// The id of the game that the program is a bot for. Without one, the program is a game.
    bot_for: Option<String>,
    /// The number of a game's players.
    seats: Option<u8>,
}

/// How a run stands.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Run {
    /// The id of its job.
    pub id: String,
    /// Whether it waits for a worker.
    pub waiting: bool,
    /// Whether it is over.
    pub ended: bool,
    /// The path of the page that plays a game, or shows a bot's match.
    pub path: Option<String>,
    /// How a bot's match ended, as `won` or `lost` and so on.
    pub outcome: Option<String>,
    /// The bot's score.
    pub score: Option<i64>,
    /// Why the program stopped.
    pub errors: Vec<Finding>,
    /// The whole account of that, with the compiler's output or the end of the program's log.
    pub log: String,
}

impl DraftRuns {
    pub(crate) fn new(store: &Arc<Store>) -> Self {
        Self { store: store.clone() }
    }

    /// Returns the reason why a viewer cannot run programs now, if there is one.
    pub fn obstacle(&self, jobs: &Jobs, viewer: &Viewer) -> Result<Option<&'static str>, LabError> {
        Ok(if self.store.snapshot().hosting.hosting_off && !is_instructor(viewer) {
            Some("the instructor has turned hosting off")
        } else {
            jobs.status()?.online.is_empty().then_some("this server has no worker to run programs")
        })
    }

    /// Runs a viewer's draft as it stands, in place of their last run.
    pub fn start(
        &self,
        drafts: &Drafts,
        jobs: &Jobs,
        viewer: &Viewer,
        id: &str,
        request: RunRequest,
    ) -> Result<Option<Run>, LabError> {
        let owner = own_draft(&self.store, viewer, id)?.owner;
        if let Some(obstacle) = self.obstacle(jobs, viewer)? {
            return Err(LabError::conflict(obstacle));
        }
        if let Some(game) = request.bot_for.as_ref().filter(|game| find_game(game).is_none()) {
            return Err(LabError::invalid(format!("there is no game called \"{game:.40}\"")));
        }
        let point = drafts.add_restore_point(viewer, id)?.id;
        let task = match request.bot_for {
            Some(game) => Task::TryBot { point, game },
            None => Task::HostDraft { point, seats: request.seats },
        };
        let job = Some(NewJob { id: new_id(), contest: id.into(), owner: owner.clone(), task });
        commit(&self.store, DraftChange::Run { owner, job })?;
        self.latest(viewer, id)
    }

    /// Ends the run of a viewer's draft. Its room closes when the worker next renews the job.
    pub fn stop(&self, viewer: &Viewer, id: &str) -> Result<(), LabError> {
        let draft = own_draft(&self.store, viewer, id)?;
        let Some(job) = self.store.drafts().run(&draft.id)? else { return Ok(()) };
        commit(&self.store, DraftChange::Run { owner: job.owner, job: None })
    }

    /// Says how the run of a viewer's draft stands, if it has one.
    pub fn latest(&self, viewer: &Viewer, id: &str) -> Result<Option<Run>, LabError> {
        let draft = own_draft(&self.store, viewer, id)?;
        let Some(job) = self.store.drafts().run(&draft.id)? else { return Ok(None) };
        let room = job.room.filter(|_| job.outcome.is_none()).map(|it| format!("play?room={it}"));
        let mut run = Run {
            waiting: job.tries == 0 && job.outcome.is_none(),
            ended: job.outcome.is_some(),
            path: room.or(job.replays_file.map(|_| format!("replay/{REPLAY_PREFIX}{}", job.id))),
            id: job.id,
            ..Run::default()
        };
        match job.outcome {
            Some(Outcome::Failed(cause)) => {
                let sizes = self.store.drafts().sizes(id)?;
                let paths = Vec::from_iter(sizes.keys().map(String::as_str));
                (run.errors, run.log) = (findings::locate(&cause, &paths), cause);
            }
            Some(Outcome::Done(json)) => {
                if let Ok(seat) = serde_json::from_str::<SeatResult>(&json) {
                    run.outcome = serde_json::json!(seat.outcome).as_str().map(String::from);
                    run.score = Some(seat.score);
                }
            }
            None => {}
        }
        Ok(Some(run))
    }

    /// Returns true if a replay's id is of the form that bots' runs have. This never blocks.
    pub fn is_replay(id: &str) -> bool {
        id.starts_with(REPLAY_PREFIX)
    }

    /// Reads the replay of a viewer's run of a bot.
    pub fn replay(&self, viewer: &Viewer, id: &str) -> Result<Vec<u8>, LabError> {
        let job = self.store.course().job(id.trim_start_matches(REPLAY_PREFIX))?;
        let own = job.filter(|job| {
            matches!(job.task, Task::TryBot { .. })
                && author_id(viewer).is_ok_and(|it| it == job.owner)
        });
        let file =
            own.and_then(|job| job.replays_file).ok_or_else(crate::matches::no_such_replay)?;
        std::fs::read(self.store.course_files().path(&file)).map_err(LabError::internal)
    }
}
