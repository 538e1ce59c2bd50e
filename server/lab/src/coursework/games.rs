//! Playing handed-in work. A worker hosts a game, as its author's machine would.

use std::sync::Arc;

use labcade_engine::{Admitted, Viewer};
use labcade_game_api::pack::PackFiles;
use labcade_games::pack::{guess_game, is_fighter_file, is_level_file};
use labcade_match::Identity;
use labcade_storage::{
    files::{is_zip, unzip},
    store::{
        HostedProgram, MatchTag, Store,
        coursework::{CourseChange, Job, NewJob, Outcome, Submission, Task},
        new_id, now,
    },
};
use serde::Serialize;

use super::{archive, no_such_submission};
use crate::{
    LabError,
    accounts::Accounts,
    contests::normalize_title,
    names::Names,
    packs::{UploadTarget, Uploads},
    secrets,
    visibility::{class_of, is_instructor},
};

const TICKET_PREFIX: &str = "job-";
/// Each game takes a process on a worker, so one person cannot have many.
const MAX_GAMES_PER_PERSON: usize = 2;
const MAX_GAMES_OF_STAFF: usize = 8;
const PROGRAM_ENDINGS: [&str; 4] = [".py", ".java", ".jar", "/run"];

/// Approves handed-in games for the lobby, and has workers host them.
pub struct HandedInGames {
    store: Arc<Store>,
    accounts: Arc<Accounts>,
}

/// A handed-in game that anyone in its class may start.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OfferedGame {
    /// The id of the submission.
    pub id: String,
    /// The name that the instructor gave it.
    pub title: String,
    /// The author's name, unless names are hidden.
    pub author: Option<String>,
}

impl HandedInGames {
    pub(crate) fn new(store: &Arc<Store>, accounts: &Arc<Accounts>) -> Self {
        Self { store: store.clone(), accounts: accounts.clone() }
    }

    /// Lists the games on offer in a viewer's class, by title.
    pub fn list(&self, viewer: &Viewer) -> Result<Vec<OfferedGame>, LabError> {
        let snapshot = self.store.snapshot();
        let (course, class) = (&snapshot.course, class_of(viewer, &snapshot));
        let mut own: Vec<_> = course.handed_in.iter().collect();
        own.retain(|(_, it)| course.hand_in(&it.hand_in).is_some_and(|it| it.class == class));
        let names = Names::load(&self.store, viewer, [], own.iter().map(|it| it.0))?;
        let games = own.into_iter().filter(|(id, _)| !names.masks(id)).filter_map(|(id, it)| {
            Some(OfferedGame {
                id: id.clone(),
                title: it.offered_as.clone()?,
                author: names.author_of(id),
            })
        });
        let mut games: Vec<_> = games.collect();
        games.sort_by_key(|game| game.title.to_lowercase());
        Ok(games)
    }

    /// Puts a version in the lobby, under its file's name if the title is blank.
    pub fn approve(&self, id: &str, title: &str) -> Result<(), LabError> {
        let submission = self.submission(id)?;
        if self.as_pack(&submission)?.is_some() {
            return Err(LabError::conflict(
                "this is a pack; play it once, and approve it under Packs",
            ));
        }
        let stem = submission.name.rsplit_once('.').map_or(&*submission.name, |it| it.0);
        let title = Some(normalize_title(title)?.unwrap_or_else(|| stem.into()));
        Ok(self.store.commit_course(CourseChange::Offer { submission: submission.id, title })?)
    }

    /// Takes a version out of the lobby. Its rooms close when their workers next renew their jobs.
    pub fn withdraw(&self, id: &str) -> Result<(), LabError> {
        let submission = self.submission(id)?.id;
        if self.store.snapshot().course.is_offered(&submission) {
            self.store.commit_course(CourseChange::Offer { submission, title: None })?;
        }
        Ok(())
    }

    /// Returns the path of the page that plays a version, if it is a pack or a fighter. Unless it
    /// came from an upload, it becomes one of its author's.
    pub fn play_as_pack(
        &self,
        uploads: &Uploads,
        submission: &Submission,
    ) -> Result<Option<String>, LabError> {
        let mut version =
            submission.pack.clone().filter(|it| self.store.snapshot().version(it).is_some());
        if version.is_none() {
            let Some((game, bytes)) = self.as_pack(submission)? else { return Ok(None) };
            let name = format!("{}-{:.6}", submission.hand_in, submission.id);
            let target =
                UploadTarget::new(&Viewer::Player(submission.player.clone()), game, &name)?;
            let report = uploads.upload(&target, Some(&submission.name), &bytes)?;
            if let Some(error) = report.verdict.report.errors.first() {
                return Err(LabError::conflict(format!("this pack does not load: {error}")));
            }
            let snapshot = self.store.snapshot();
            version = report.id.and_then(|id| Some(snapshot.pack(&id)?.version(None)?.id.clone()));
        }
        let snapshot = self.store.snapshot();
        let (pack, version) =
            version.and_then(|it| snapshot.version(&it)).ok_or_else(no_such_submission)?;
        let field = if pack.fighter { "option.bot1=" } else { "pack=" };
        Ok(Some(format!("play?game={}&{field}%40{}", pack.game, version.id)))
    }

    /// Reads a version as a pack or a fighter, with its game's id. Returns `None` for a program.
    fn as_pack(
        &self,
        submission: &Submission,
    ) -> Result<Option<(&'static str, Vec<u8>)>, LabError> {
        let path = self.store.course_files().path(&submission.id);
        let files =
            archive::list(submission, std::fs::File::open(&path).map_err(LabError::internal)?);
        let paths = || files.iter().map(|it| format!("/{}", it.path.to_lowercase()));
        if paths().any(|path| PROGRAM_ENDINGS.iter().any(|ending| path.ends_with(ending)))
            || !paths().any(|path| is_level_file(&path) || is_fighter_file(&path))
        {
            return Ok(None);
        }
        let bytes = std::fs::read(path).map_err(LabError::internal)?;
        let files = if is_zip(&bytes) {
            unzip(&submission.name, &bytes).ok()
        } else {
            Some(PackFiles::single(&submission.name, bytes.clone()))
        };
        Ok(files.as_ref().and_then(guess_game).map(|game| (game.info().id, bytes)))
    }

    /// Adds a job that hosts a version, and returns its id. `starter` is who it counts against, and
    /// their oldest game gives way if they have too many. The caller must know that they may.
    pub fn start(
        &self,
        viewer: &Viewer,
        starter: &str,
        id: &str,
        seats: Option<u8>,
    ) -> Result<String, LabError> {
        let submission = self.submission(id)?;
        let mut open = self.store.course().open_jobs(starter)?;
        open.retain(|job| matches!(job.task, Task::Host { .. }));
        open.sort_by_key(|job| std::cmp::Reverse(job.created_at));
        let most = if is_instructor(viewer) { MAX_GAMES_OF_STAFF } else { MAX_GAMES_PER_PERSON };
        for job in open.iter().skip(most - 1) {
            self.give_up(&job.id, "its player has started other games")?;
        }
        let is_public = self.store.snapshot().course.is_offered(id);
        let task = Task::Host { submission: submission.id, seats, is_public };
        let job = NewJob { id: new_id(), contest: submission.hand_in, owner: starter.into(), task };
        let id = job.id.clone();
        self.store.commit_course(CourseChange::Enqueue(vec![job]))?;
        Ok(id)
    }

    /// Returns the code of a job's room once it is open.
    ///
    /// # Errors
    /// Fails if the job has ended. Only those who may read the work are told why.
    pub fn room_of(&self, job: &str, may_read: bool) -> Result<Option<String>, LabError> {
        match self.store.course().job(job)?.ok_or_else(no_such_submission)? {
            Job { outcome: Some(Outcome::Failed(cause)), .. } if may_read => {
                Err(LabError::conflict(cause))
            }
            Job { outcome: Some(_), .. } => Err(LabError::conflict("that game did not start")),
            job => Ok(job.room),
        }
    }

    /// Ends a job whose game is not wanted any more.
    pub fn give_up(&self, job: &str, cause: &str) -> Result<(), LabError> {
        let (job, outcome) = (job.into(), Outcome::Failed(cause.into()));
        Ok(self.store.commit_course(CourseChange::EndJob { job, outcome, replays_file: None })?)
    }

    pub(crate) fn is_ticket(secret: &str) -> bool {
        secret.starts_with(TICKET_PREFIX)
    }

    /// Checks the secret with which a worker hosts a job's game. The room is then the author's, and
    /// its matches get the returned tag.
    pub(crate) fn admit(&self, offered: &str) -> Option<(Admitted, MatchTag)> {
        let (job, _) = offered.strip_prefix(TICKET_PREFIX)?.split_once('-')?;
        secrets::matches(&ticket(&self.accounts, job), offered).then_some(())?;
        let job = self.store.course().job(job).ok()?.filter(|job| job.is_running(now()))?;
        let snapshot = self.store.snapshot();
        let (class, program) = match job.task {
            Task::Host { submission, .. } => {
                let Submission { id, hand_in, player, .. } = self.submission(&submission).ok()?;
                let class = snapshot.course.hand_in(&hand_in)?.class.clone();
                (class, HostedProgram { host: player, run: id, handed_in: true })
            }
            Task::HostDraft { .. } => {
                let class = class_of(&Viewer::Player(job.owner.clone()), &snapshot).to_owned();
                (class, HostedProgram { host: job.owner, run: job.id, handed_in: false })
            }
            _ => return None,
        };
        let identity = Identity { id: program.host.clone(), name: "Worker".into() };
        let (class, program) = (Some(class), Some(program));
        Some((
            Admitted { identity, secret: offered.into() },
            MatchTag { program, class, ..MatchTag::default() },
        ))
    }

    fn submission(&self, id: &str) -> Result<Submission, LabError> {
        self.store.course().submission(id)?.ok_or_else(no_such_submission)
    }
}

/// Returns the secret with which a worker hosts a job's game. It works for nothing else.
pub(super) fn ticket(accounts: &Accounts, job: &str) -> String {
    format!("{TICKET_PREFIX}{job}-{}", accounts.sign(job))
}
