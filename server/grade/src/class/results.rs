//! The folder of a class's results, which also lets an interrupted run carry on.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use labcade_game_api::pack::content_hash;
use labcade_programs::Isolation;
use serde::{Deserialize, Serialize};

use super::Submission;
use crate::{
    Checklist, Marked, Settings, Status, mark,
    report::{self, Entry, Player},
};

const CLASS_CSV: &str = "marks.csv";
const CLASS_PAGE: &str = "index.html";
const STUDENT_PAGE: &str = "report.html";
/// A student's folder can be sent to them, so the replays of hidden checks and models are kept here.
const HIDDEN: &str = "hidden";
const RECORDS: &str = ".progress";
/// No student's folder has one of these names.
pub(super) const RESERVED: [&str; 3] = [CLASS_CSV, CLASS_PAGE, HIDDEN];

/// Marks submissions into a folder. Threads may share it.
pub struct Results<'a> {
    folder: PathBuf,
    checklist: &'a Checklist,
    settings: &'a Settings,
    player: Option<Player>,
    /// All that a verdict depends on, apart from the submission.
    conditions: String,
}

/// One submission's marks, whose replays are in the folder.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The marks.
    pub marked: Marked,
    /// Whether an earlier run gave them.
    pub is_kept: bool,
}

/// What is kept of a submission once all its files have been written.
#[derive(Serialize, Deserialize)]
struct Record {
    /// The hash of the conditions and the submission. It covers this program, so no other version's
    /// record is ever used.
    key: String,
    marked: Marked,
}

impl<'a> Results<'a> {
    /// Makes the folder, unless it exists.
    ///
    /// # Errors
    /// Fails if it cannot be written, or if marking would write into one of these submissions.
    pub fn open(
        folder: &Path,
        checklist: &'a Checklist,
        settings: &'a Settings,
        player: Option<Player>,
        submissions: &[Submission],
    ) -> io::Result<Self> {
        let real = real_path(folder)?;
        if let Some(it) = submissions.iter().find(|it| it.holds(&real.join(&it.name))) {
            return Err(io::Error::other(format!("results would be written into {}", it.path)));
        }
        fs::create_dir_all(folder.join(RECORDS))?;
        let conditions = conditions(checklist, settings);
        Ok(Self { folder: folder.into(), checklist, settings, player, conditions })
    }

    /// Marks a submission, and saves its page and replays. Unless `is_afresh`, an earlier run's marks
    /// are kept if nothing that they depend on has changed.
    ///
    /// # Errors
    /// The message says what this machine lacks, or what cannot be written.
    pub fn mark(&self, submission: &Submission, is_afresh: bool) -> Result<Outcome, String> {
        let gathered = submission.gather();
        let digest = gathered.as_ref().ok().and_then(|files| files.digest().ok());
        let key = (&self.conditions, &digest, gathered.as_ref().map(|it| &it.notes).ok());
        let key = content_hash(format!("{key:?}").as_bytes()).to_string();
        let record_path = self.folder.join(RECORDS).join(format!("{}.json", submission.name));
        let earlier = fs::read(&record_path).ok();
        let earlier = earlier.and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        let is_current = |record: &&Record| {
            // A build may have failed for want of a library, and a pack may use the files beside it.
            let is_settled =
                record.marked.status != Status::DidNotBuild && self.checklist.runs_programs();
            let mut files = self.files_of(submission, &record.marked);
            record.key == key && digest.is_some() && is_settled && files.all(|file| file.is_file())
        };
        if let Some(Record { marked, .. }) =
            earlier.as_ref().filter(is_current).filter(|_| !is_afresh)
        {
            let marked = Marked { path: submission.path.clone(), ..marked.clone() };
            return Ok(Outcome { marked, is_kept: true });
        }

        let unbuilt = |message| {
            Marked::unmarked("", Status::DidNotBuild, message, self.checklist.max_score())
        };
        let mut marked = match gathered {
            _ if submission.is_missing() => {
                unbuilt("the download has no work by this student".into())
            }
            Ok(files) => {
                let mut marked = mark(self.checklist, &files.path, self.settings)
                    .map_err(|it| it.to_string())?;
                marked.notes.splice(..0, files.notes);
                marked
            }
            Err(error) => unbuilt(format!("the submission's files cannot be read: {error}")),
        };
        marked.path.clone_from(&submission.path);
        let _ = fs::remove_file(&record_path);
        for file in earlier.iter().flat_map(|record| self.files_of(submission, &record.marked)) {
            let _ = fs::remove_file(file);
        }
        self.save_files(submission, &mut marked)?;
        let record = Record { key, marked };
        write(&record_path, &serde_json::to_vec(&record).unwrap_or_default())?;
        Ok(Outcome { marked: record.marked, is_kept: false })
    }

    fn files_of<'b>(
        &'b self,
        submission: &Submission,
        marked: &'b Marked,
    ) -> impl Iterator<Item = PathBuf> + use<'a, 'b> {
        let replays = marked.checks.iter().flat_map(|check| [&check.replay, &check.model_replay]);
        let replays = replays.flatten().map(|replay| self.folder.join(replay));
        replays.chain([self.folder.join(page_of(submission))])
    }

    /// Writes the replays and the page, and then frees the replays' memory.
    fn save_files(&self, submission: &Submission, marked: &mut Marked) -> Result<(), String> {
        let name = &submission.name;
        for check in &mut marked.checks {
            let Some(replays) = &check.replays else { continue };
            let save = |ending: &str, bytes: &[u8], is_hidden: bool| {
                let folder = if is_hidden { format!("{HIDDEN}/{name}") } else { name.clone() };
                let path = format!("{folder}/{}.{ending}", check.id);
                write(&self.folder.join(&path), bytes).map(|()| path)
            };
            let own = save("replay", &replays.submission, check.hidden)?;
            let is_hidden = check.hidden || check.model_hidden;
            let model = replays.model.as_ref().map(|bytes| save("model.replay", bytes, is_hidden));
            (check.replay, check.model_replay) = (Some(own), model.transpose()?);
        }
        let page = report::student_page(self.checklist.title(), name, marked, self.player.as_ref());
        marked.checks.iter_mut().for_each(|check| check.replays = None);
        write(&self.folder.join(page_of(submission)), page.as_bytes())
    }

    /// Writes the class's page and spreadsheet, and returns their paths.
    ///
    /// # Errors
    /// The message says what cannot be written.
    pub fn finish(&self, class: &[(&Submission, Marked)]) -> Result<[PathBuf; 2], String> {
        let pages: Vec<_> = class.iter().map(|(submission, _)| page_of(submission)).collect();
        let entries = class.iter().zip(&pages).map(|((submission, marked), page)| Entry {
            student: &submission.name,
            page: Some(page),
            marked,
        });
        let entries: Vec<_> = entries.collect();
        let [page, csv] = [CLASS_PAGE, CLASS_CSV].map(|name| self.folder.join(name));
        write(&page, report::class_page(self.checklist.title(), &entries).as_bytes())?;
        write(&csv, report::class_csv(&entries).as_bytes())?;
        Ok([page, csv])
    }
}

/// Resolves the links in a path whose end may not exist yet.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let resolve =
        |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(resolve).ok_or_else(|| io::ErrorKind::NotFound.into())
}

fn page_of(submission: &Submission) -> String {
    format!("{}/{STUDENT_PAGE}", submission.name)
}

fn conditions(checklist: &Checklist, settings: &Settings) -> String {
    let inside = |path: &PathBuf| {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).chain([path.clone()]).collect();
        paths.sort();
        paths
    };
    let stamp =
        |path: PathBuf| (path.metadata().map(|it| (it.len(), it.modified().ok())).ok(), path);
    let jars = settings.classpath.iter().flat_map(env::split_paths).flat_map(|it| inside(&it));
    let stamps: Vec<_> = env::current_exe().into_iter().chain(jars).map(stamp).collect();
    let is_sandboxed = matches!(settings.isolation, Isolation::Sandboxed(_));
    format!("{} {is_sandboxed} {stamps:?}", checklist.digest())
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))
}
