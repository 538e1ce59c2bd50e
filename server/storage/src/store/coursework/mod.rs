//! Hand-ins, marks, staff and workers' jobs as they are stored. Times are seconds since 1970, and
//! the names in JSON are a stored format.

mod apply;
mod jobs;
mod points;
mod queries;
mod snapshot;

use std::collections::BTreeMap;

pub(super) use apply::{apply, erase, remove_contest};
pub(super) use jobs::add as add_job;
pub use jobs::{Job, JobCounts, NewJob, Outcome, Task};
pub use points::Points;
pub use queries::{CourseQueries, HandInRecords};
use serde::{Deserialize, Serialize};
pub use snapshot::{CourseSnapshot, HandedIn};

use super::{drafts::DraftChange, new_id, now};

/// A change to coursework. It is applied as a [`Record`](super::Record) is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CourseRecord {
    /// A unique id. A record whose id has been applied before changes nothing.
    pub id: String,
    /// When the record was made.
    pub at: u64,
    /// The id of the assistant who made the change, if one did.
    pub staff: Option<String>,
    /// What the record changes.
    pub change: CourseChange,
}

impl From<CourseChange> for CourseRecord {
    fn from(change: CourseChange) -> Self {
        Self { id: new_id(), at: now(), staff: None, change }
    }
}

/// The kinds of change to coursework. Each `contest` is the id of a contest or of a hand-in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum CourseChange {
    /// Makes a hand-in, or replaces the one that has the same id.
    HandIn(Box<HandIn>),
    /// Removes a hand-in with all its work and marks.
    RemoveHandIn { id: String },
    /// Adds a version of a student's work. If its hand-in has a checklist, this adds a job too.
    Submit(Submission),
    /// Removes every version of the staff's file with this name, in any letter case.
    RemoveStaffFile { hand_in: String, name: String },
    /// Puts players in a team, or with no team leaves each alone.
    Team { hand_in: String, players: Vec<String>, team: Option<String> },
    /// Does what `Team` does as an act of staff on the first player, which the ledger records.
    Move { hand_in: String, players: Vec<String>, team: Option<String> },
    /// Sets what a played contest is worth. With no scale, it leaves the gradebook.
    Scale { contest: String, scale: Option<Scale> },
    /// Replaces one player's own deadline and speed.
    Accommodate { contest: String, player: String, accommodation: Accommodation },
    /// Replaces each of these players' marks.
    Marks { contest: String, marks: Vec<(String, Mark)> },
    /// Marks these submissions afresh, and forgets what was found in the hand-in's others.
    MarkAgain { hand_in: String, submissions: Vec<String> },
    /// Offers a handed-in game in the lobby under a title. With no title, it is withdrawn.
    Offer { submission: String, title: Option<String> },
    /// Adds an assistant or a worker.
    AddStaff(StaffMember),
    /// Makes a member's token useless.
    RevokeStaff { id: String },
    /// A worker is asking for jobs.
    WorkerSeen { id: String },
    /// Adds each job whose id is new.
    Enqueue(Vec<NewJob>),
    /// Gives a job to a worker, or leaves it there for longer. `tries` counts the workers so far.
    Lease { job: String, worker: String, tries: u32, until: u64, room: Option<String> },
    /// Ends a job, unless it has ended. `replays_file` is the id of a stored zip.
    EndJob { job: String, outcome: Outcome, replays_file: Option<String> },
    /// Keeps a roster's identifying columns: what they are, and each listed student's cells. The
    /// lab decides what the JSON holds.
    RosterColumns { class: String, layout: String, cells: Vec<(String, String)> },
    /// Changes what an author has open in the editor.
    Draft(DraftChange),
}

impl CourseChange {
    /// Returns the id of the stored file that must exist wherever this change is applied.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::HandIn(hand_in) => hand_in.checklist.as_ref()?.file.as_deref(),
            Self::Submit(submission) => Some(&submission.id),
            Self::EndJob { replays_file, .. } => replays_file.as_deref(),
            _ => None,
        }
    }
}

/// Work that a class is to hand in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HandIn {
    /// The hand-in's id, which no contest has.
    pub id: String,
    /// The id of the class that it is for.
    pub class: String,
    /// The name that people see.
    pub title: String,
    /// What students are to do, as plain text.
    pub instructions: String,
    /// Work that arrives after this time is late.
    pub deadline: Option<u64>,
    /// What full marks are. Without points, the hand-in is not in the gradebook.
    pub points: Option<Points>,
    /// What becomes of late work.
    pub late: LateRule,
    /// The most students in a team, which is 1 if they work alone.
    pub team_size: u32,
    /// What workers mark each version against.
    pub checklist: Option<ChecklistSource>,
    /// Whether students see their marks and comments.
    pub released: bool,
    /// When the hand-in was set.
    pub created_at: u64,
    /// When the instructor stopped taking work.
    pub ended_at: Option<u64>,
}

/// What becomes of work that arrives after its deadline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum LateRule {
    /// It is kept and shown as late. It counts only if no version came in time.
    #[default]
    Accept,
    /// It is not taken.
    Refuse,
    /// It counts, and loses this percentage of the points for each day that has begun.
    PercentPerDay(u8),
}

/// Where a hand-in's checklist comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChecklistSource {
    /// The name of a shipped checklist, or of the file that the instructor uploaded.
    pub name: String,
    /// The id of that stored file.
    pub file: Option<String>,
}

/// One version of a student's work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    /// The version's id, which is also that of its stored file.
    pub id: String,
    /// The id of the hand-in.
    pub hand_in: String,
    /// The id of the player who handed it in.
    pub player: String,
    /// The file's name.
    pub name: String,
    /// The file's SHA-256, in hexadecimal.
    pub sha256: String,
    /// The file's length.
    pub bytes: u64,
    /// When the file arrived.
    pub received_at: u64,
    /// The id of the version of the uploaded pack that this is a copy of.
    pub pack: Option<String>,
}

/// What an assignment, a heat or a tournament is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scale {
    /// What full marks are.
    pub points: Points,
    /// The score that earns them. Without one, the class's best score does.
    pub target: Option<u32>,
}

/// What holds for one student in place of a contest's own terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accommodation {
    /// The student's own deadline.
    pub deadline: Option<u64>,
    /// The student's own speed, in per cent.
    pub speed: Option<u8>,
    /// The class's deadline when the student got theirs.
    pub usual_deadline: Option<u64>,
}

impl Accommodation {
    /// Returns the deadline that holds for the student. If the class's has moved since they got
    /// their own, the later holds, so that an extension never turns into a penalty.
    pub fn deadline_beside(self, usual: Option<u64>) -> Option<u64> {
        match self.deadline {
            None => usual,
            Some(own) if usual == self.usual_deadline => Some(own),
            Some(own) => usual.map(|usual| usual.max(own)),
        }
    }
}

/// What staff have decided about one student's work.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    /// The mark that staff typed, before any penalty. Without one, the computed mark counts.
    pub points: Option<Points>,
    /// What staff wrote for the student.
    pub comment: String,
    /// The id of the version that the points and the overrides were given for.
    pub submission: Option<String>,
    /// The id of the version that staff chose to count.
    pub chosen: Option<String>,
    /// The verdicts that staff gave that version in place of the checklist's, by the checks' ids.
    pub overrides: BTreeMap<String, bool>,
}

/// A mark, with who last changed it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StoredMark {
    /// What was decided.
    pub mark: Mark,
    /// The id of the assistant who changed it, or `None` for the instructor.
    pub staff: Option<String>,
    /// When it was changed.
    pub at: u64,
}

/// An assistant or a worker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StaffMember {
    /// The member's id, which is no secret.
    pub id: String,
    /// The name that the ledger shows.
    pub name: String,
    /// What the member's token allows.
    pub role: Role,
    /// The SHA-256 of that token. The token itself is not kept.
    pub token_hash: String,
    /// When the member was added.
    pub created_at: u64,
    /// When the token was revoked.
    pub revoked_at: Option<u64>,
}

/// What a member of staff may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A person who may see, mark and extend.
    Assistant,
    /// A program that may only take jobs.
    Worker,
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::json!(value).to_string()
}
