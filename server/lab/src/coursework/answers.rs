//! Coursework as the routes send it. Times are seconds since 1970.

use labcade_shared::Tick;
use labcade_storage::store::coursework::{LateRule, Points};
use serde::{Deserialize, Serialize};

use crate::contests::answers::ContestStatus;

/// A hand-in's terms.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HandInSummary {
    /// The hand-in's id.
    pub id: String,
    /// Always `hand-in`, which tells it from the other contests.
    #[cfg_attr(feature = "typescript", ts(type = "\"hand-in\""))]
    pub kind: &'static str,
    /// The name that people see.
    pub title: String,
    /// What students are to do, as plain text.
    pub instructions: String,
    /// The class's deadline.
    pub deadline: Option<u64>,
    /// What full marks are.
    pub points: Option<Points>,
    /// What becomes of late work.
    pub late: LateRule,
    /// The most students in a team.
    pub team_size: u32,
    /// The name of the checklist.
    pub checklist: Option<String>,
    /// Whether students see their marks and comments.
    pub released: bool,
    /// When the hand-in was set.
    pub created_at: u64,
    /// This is `ended` once the class's deadline has passed, or the instructor has closed it.
    pub state: ContestStatus,
    /// Whether the instructor has stopped taking work, even late.
    pub closed: bool,
}

/// A hand-in with the whole class's work, for staff.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HandInDetails {
    /// The hand-in.
    #[serde(flatten)]
    pub summary: HandInSummary,
    /// The roster's students in its order, and then anyone else who has handed in. Each has only
    /// the version that counts, without its checks.
    pub rows: Vec<StudentWork>,
    /// The latest version of each file that staff have handed in, such as bots to beat.
    pub staff_files: Vec<VersionRow>,
}

/// A hand-in with one student's work.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HandInWork {
    /// The hand-in.
    #[serde(flatten)]
    pub summary: HandInSummary,
    /// The student's work.
    pub work: StudentWork,
    /// Why the student cannot hand in now, if they cannot.
    pub refusal: Option<String>,
}

/// One student's work for a hand-in, which they share with their team.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StudentWork {
    /// The student's id as a player.
    pub player_id: String,
    /// The student's name.
    pub name: String,
    /// The school's id for the student, or empty.
    pub student_id: String,
    /// Whether the student is on the roster.
    pub enrolled: bool,
    /// The code with which others join the student's team.
    pub team: Option<String>,
    /// The names of the team's other members.
    pub teammates: Vec<String>,
    /// The deadline that holds for this student.
    pub deadline: Option<u64>,
    /// Whether that is their own, or a teammate's.
    pub extended: bool,
    /// How many versions there are.
    pub version_count: usize,
    /// The versions, newest first.
    pub versions: Vec<VersionRow>,
    /// The mark. A student gets none before its release.
    pub mark: Option<MarkRow>,
}

/// One version of a student's work. This is also the receipt for it.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VersionRow {
    /// The version's id.
    pub id: String,
    /// The file's SHA-256, in hexadecimal.
    pub sha256: String,
    /// When the file arrived.
    pub received_at: u64,
    /// Whether that was after the deadline which now holds for the student.
    pub late: bool,
    /// The file's name.
    pub name: String,
    /// The file's length.
    pub bytes: u64,
    /// The name of the person who handed it in.
    pub by: String,
    /// Whether this is the version that counts.
    pub counts: bool,
    /// The title under which the lobby offers this game, if it does.
    pub offered_as: Option<String>,
    /// What the checklist found, if there is one.
    pub marking: Option<Marking>,
}

/// What a checklist found in one version.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Marking {
    /// How far marking got.
    pub status: MarkingStatus,
    /// Why the checks were not run.
    pub message: Option<String>,
    /// The points of the checks that passed.
    pub score: u32,
    /// The points of all the checks.
    pub max_score: u32,
    /// The verdicts. Students get only the visible ones, and both scores count only those.
    pub checks: Vec<CheckRow>,
    /// What else a reader should know.
    pub notes: Vec<String>,
}

/// How far marking got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum MarkingStatus {
    /// No worker has the job yet.
    #[default]
    Waiting,
    /// A worker is running the checks.
    Running,
    /// The checks were run.
    Marked,
    /// No program was found, or it does not compile.
    DidNotBuild,
    /// The program never showed a frame.
    DidNotStart,
    /// The checks would say nothing about this work.
    CannotBeTested,
    /// The workers could not do the job, which says nothing about the work.
    Failed,
}

/// The verdict of one check.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct CheckRow {
    /// The check's id.
    pub id: String,
    /// What the check demands.
    pub name: String,
    /// Whether the check passed, or null if it could not be tested.
    pub passed: Option<bool>,
    /// Whether staff gave that verdict in place of the checklist's.
    pub overridden: bool,
    /// The measured value and the wanted one.
    pub message: String,
    /// What the check is worth.
    pub points: u32,
    /// Whether the check is kept from students.
    pub hidden: bool,
    /// The first tick on which the run goes wrong.
    pub tick: Option<Tick>,
    /// The path of the run's replay, under the server's address.
    pub replay: Option<String>,
    /// The path of the model's replay of the same check.
    pub model_replay: Option<String>,
    /// Whether the model's replay is kept from students.
    pub model_hidden: bool,
}

/// One student's mark for a contest or a hand-in.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct MarkRow {
    /// The mark that goes to the gradebook, after any penalty.
    pub mark: Option<Points>,
    /// The mark that staff typed.
    pub given: Option<Points>,
    /// The mark that the checks or the standings give, which counts unless one was typed.
    pub computed: Option<Points>,
    /// What lateness costs.
    pub penalty: Option<Points>,
    /// What staff wrote for the student.
    pub comment: String,
    /// The name of the member of staff who last changed this.
    pub by: Option<String>,
    /// When they did.
    pub at: Option<u64>,
    /// Whether staff chose the version that counts.
    pub chosen: bool,
    /// Whether another version has come to count since.
    pub outdated: bool,
}

/// One student's mark and own terms in an assignment, a heat or a tournament.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContestMark {
    /// The student's id as a player.
    pub player_id: String,
    /// The student's name.
    pub name: String,
    /// The student's own deadline.
    pub deadline: Option<u64>,
    /// The student's own speed, in per cent.
    pub speed: Option<u8>,
    /// The mark.
    pub mark: MarkRow,
}

/// A student's released mark for an assignment, a heat or a tournament.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OwnMark {
    /// The contest's id.
    pub id: String,
    /// The contest's title.
    pub title: String,
    /// What full marks are.
    pub points: Points,
    /// The mark.
    pub mark: MarkRow,
}

/// A match that a program gave up, or that no worker could play.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ForfeitRow {
    /// The tournament's id.
    pub contest: String,
    /// The tournament's title.
    pub title: String,
    /// The bout's number, from 0.
    pub bout: usize,
    /// The program's index in the seeding, or null if the fault was a worker's.
    pub entrant: Option<usize>,
    /// The tick on which the program stopped.
    pub tick: Tick,
    /// What happened.
    pub reason: String,
    /// The end of the program's log.
    pub log: String,
}
