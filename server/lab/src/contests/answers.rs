//! Contests as the routes send them. Times are seconds since 1970, and an entrant is named by its
//! index in the seeding.

use labcade_shared::{
    Tick,
    message::{Options, Outcome},
};
use labcade_storage::store::{
    contests::{Entrant, Format},
    coursework::Points,
};
use serde::Serialize;

/// A contest without its standings.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContestSummary {
    /// The contest's id.
    pub id: String,
    /// The name that people see.
    pub title: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The matches' options, defaults included.
    pub options: Options,
    /// The names of the bots and fighters that each player faces.
    pub opponents: Vec<String>,
    /// The seed, which only the instructor is sent, since students could practise on it. It is text
    /// because it may not fit a JavaScript number.
    pub seed: Option<String>,
    /// The most seconds that a match is played for.
    pub time_limit: Option<u32>,
    /// When the contest was created.
    pub created_at: u64,
    /// How far the contest has got.
    pub state: ContestStatus,
    /// Whether the wall shows this contest.
    pub on_wall: bool,
    /// What full marks are, if the contest is in the gradebook.
    pub points: Option<Points>,
    /// The score that earns full marks, unless the class's best score does.
    pub target: Option<u32>,
    /// The fields that depend on the kind of contest.
    #[serde(flatten)]
    pub kind: KindSummary,
}

/// How far a contest has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum ContestStatus {
    /// The instructor has not started the contest.
    Waiting,
    /// The contest is being played.
    Running,
    /// The contest is over.
    Ended,
}

/// The part of a [`ContestSummary`] that depends on the kind of contest.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum KindSummary {
    /// Each student has some attempts before a deadline.
    Assignment {
        /// How many attempts each student has.
        attempts: u32,
        /// When the assignment closes.
        deadline: Option<u64>,
        /// Whether students may see each other's scores and replays.
        released: bool,
        /// How the viewer stands.
        you: OwnScore,
    },
    /// Each student plays one match, and all start together.
    Heat {
        /// Whether a student may still enter after the start.
        late_entry: bool,
        /// The seconds until the heat ends.
        seconds_left: Option<u64>,
        /// How the viewer stands.
        you: OwnScore,
    },
    /// Entrants meet in bouts of two.
    Tournament {
        /// How the entrants are paired.
        format: Format,
        /// Whether bouts between automata are simulated at full speed.
        fast: bool,
        /// How many seconds a bout waits for a person.
        wait: u32,
        /// The number of bouts, not counting byes.
        bout_count: usize,
        /// How many of those bouts have been decided.
        decided: usize,
        /// How the viewer stands, or null if the viewer has no part in the tournament.
        you: Option<OwnEntrant>,
    },
}

/// How the viewer stands in an assignment or a heat.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OwnScore {
    /// What the viewer is doing.
    pub status: PlayerStatus,
    /// The score that counts.
    pub score: Option<i64>,
    /// How many attempts the viewer has begun.
    pub attempts: u32,
    /// How many more attempts the viewer may begin.
    pub attempts_left: u32,
    /// The code of the room that the viewer is playing in.
    pub room: Option<String>,
    /// The id of the replay of the attempt that counts.
    pub replay: Option<String>,
    /// Whether the viewer can begin or return to an attempt now.
    pub may_enter: bool,
    /// Why the viewer cannot enter.
    pub refusal: Option<String>,
    /// Whether the viewer's next attempt would be marked as late.
    pub late: bool,
}

/// How the viewer, or the viewer's fighter, stands in a tournament.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OwnEntrant {
    /// The entrant's index.
    pub entrant: usize,
    /// The fighter's name, or null if the viewer plays in person.
    pub fighter: Option<String>,
    /// The entrant's rank, from 1.
    pub rank: Option<usize>,
    /// The number of the entrant's next bout.
    pub bout: Option<usize>,
    /// The name of the opponent in that bout, once it is known.
    pub opponent: Option<String>,
    /// The code of that bout's room, once it is open.
    pub room: Option<String>,
    /// Whether the viewer can take a seat in that room.
    pub may_enter: bool,
}

/// A contest with its standings.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContestDetails {
    /// The contest.
    #[serde(flatten)]
    pub summary: ContestSummary,
    /// The standings.
    #[serde(flatten)]
    pub standings: Standings,
}

/// A contest's standings, whose shape depends on the kind of contest and on the viewer.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Standings {
    /// An assignment or a heat, as the instructor sees it.
    Scores {
        /// How many players have each status.
        counts: StatusCounts,
        /// Every player, best first.
        rows: Vec<ScoreRow>,
    },
    /// An assignment or a heat, as students and the wall see it.
    PublicScores {
        /// How many players have each status.
        counts: StatusCounts,
        /// The players who have entered, best first. It is empty until an assignment is released.
        rows: Vec<PublicScoreRow>,
    },
    /// A tournament.
    Bracket {
        /// The entrants, best seed first.
        entrants: Vec<EntrantRow>,
        /// The entrants' results, best first.
        table: Vec<TableRow>,
        /// Every bout, in order of play.
        bouts: Vec<BoutRow>,
    },
}

/// What a player is doing in an assignment or a heat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum PlayerStatus {
    /// The player has not entered.
    Absent,
    /// The player is in a room, waiting for the start.
    Ready,
    /// The player's match is under way.
    Playing,
    /// The player has finished an attempt, and is not in another.
    Done,
}

/// How many players have each [`PlayerStatus`].
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[allow(missing_docs, reason = "each field counts the status of its name")]
pub struct StatusCounts {
    pub absent: usize,
    pub ready: usize,
    pub playing: usize,
    pub done: usize,
}

/// One player's row in an assignment or a heat, as the instructor sees it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScoreRow {
    /// The player's id.
    pub player_id: String,
    /// The player's name.
    pub name: String,
    /// The school's id for the student, or empty.
    pub student_id: String,
    /// Whether the player is on the roster.
    pub enrolled: bool,
    /// What the player is doing.
    pub status: PlayerStatus,
    /// The rank, from 1, once the player has a score.
    pub rank: Option<usize>,
    /// The score that counts.
    pub score: Option<i64>,
    /// How the attempt that counts ended.
    pub outcome: Option<Outcome>,
    /// The length of the attempt that counts.
    pub ticks: Option<Tick>,
    /// How many attempts the player has begun.
    pub attempts: u32,
    /// How many more attempts the player may begin.
    pub attempts_left: u32,
    /// The code of the room that the player is playing in.
    pub room: Option<String>,
    /// The id of the replay of the attempt that counts.
    pub replay: Option<String>,
    /// When the attempt that counts ended.
    pub finished_at: Option<u64>,
    /// Whether the attempt that counts was played over the JSON protocol.
    pub used_json: bool,
    /// How many of the player's attempts were played over the JSON protocol.
    pub json_attempts: usize,
    /// Whether the attempt that counts began after the contest had closed.
    pub late: bool,
    /// Whether the player has an unused extra attempt or rerun, which can be taken back.
    pub extra_attempt: bool,
    /// How many of the player's attempts the server lost. They do not count.
    pub interrupted: u32,
}

/// One player's row in an assignment or a heat, as students and the wall see it.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PublicScoreRow {
    /// The player's name, or a placeholder if names are hidden.
    pub name: String,
    /// Whether the player is the viewer.
    pub you: bool,
    /// The rank, from 1, once the player has a score.
    pub rank: Option<usize>,
    /// What the player is doing.
    pub status: PlayerStatus,
    /// The score that counts.
    pub score: Option<i64>,
    /// How the attempt that counts ended.
    pub outcome: Option<Outcome>,
    /// The length of the attempt that counts.
    pub ticks: Option<Tick>,
    /// The code of the room that the player is playing in.
    pub room: Option<String>,
    /// The id of the replay of the attempt that counts.
    pub replay: Option<String>,
}

/// One entrant of a tournament.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct EntrantRow {
    /// What kind of entrant this is.
    pub kind: EntrantKind,
    /// The entrant's name, or a placeholder if names are hidden.
    pub name: String,
    /// The name of a fighter's author, unless names are hidden.
    pub author: Option<String>,
    /// The school's id for the person, or for a fighter's author. Only the instructor is sent it.
    pub student_id: Option<String>,
    /// Whether the entrant is the viewer, or the viewer's fighter.
    pub you: bool,
    /// Whether the entrant has withdrawn, or can no longer play.
    pub withdrawn: bool,
    /// Whether the entrant is the staff's, and so a mark to beat.
    pub staff: bool,
}

/// The kinds of entrant in a tournament.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum EntrantKind {
    /// A person.
    Player,
    /// One of the game's built-in players.
    Bot,
    /// An uploaded program.
    Fighter,
}

impl EntrantKind {
    pub(super) fn of(entrant: &Entrant) -> Self {
        match entrant {
            Entrant::Player(_) => Self::Player,
            Entrant::Bot(_) => Self::Bot,
            Entrant::Fighter(_) => Self::Fighter,
        }
    }
}

/// One entrant's results in a tournament.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TableRow {
    /// The entrant's index.
    pub entrant: usize,
    /// The rank, from 1. Entrants who are level share a rank.
    pub rank: usize,
    /// The number of bouts won, not counting byes.
    pub won: u32,
    /// The number of bouts drawn.
    pub drawn: u32,
    /// The number of bouts lost.
    pub lost: u32,
    /// Three points for each win and one for each draw.
    pub points: u32,
    /// The sum of the entrant's scores.
    pub scored: i64,
    /// The sum of the opponents' scores.
    pub conceded: i64,
    /// How many rounds of a knockout the entrant has got through, byes included.
    #[serde(skip)]
    pub(super) rounds: usize,
}

/// One bout of a tournament.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BoutRow {
    /// The bout's position in the order of play, from 0.
    pub number: usize,
    /// The round, from 0.
    pub round: usize,
    /// The index of each side's entrant, or null where that is not known or there is none.
    pub entrants: [Option<usize>; 2],
    /// How far the bout has got.
    pub state: BoutStatus,
    /// The index of the entrant who won.
    pub winner: Option<usize>,
    /// How the bout was decided.
    pub how: Option<DecidedBy>,
    /// Each side's final score, or its score so far.
    pub scores: Option<[i64; 2]>,
    /// The code of the bout's room, while that is open.
    pub room: Option<String>,
    /// The id of the replay of the match that decided the bout.
    pub replay: Option<String>,
}

/// How far a bout has got.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum BoutStatus {
    /// The bout has no room yet.
    Pending,
    /// The bout's room is waiting for its players.
    Called,
    /// The bout's match is under way.
    Playing,
    /// The bout is over.
    Decided,
}

/// How a bout was decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum DecidedBy {
    /// One side won a match.
    Played,
    /// A round robin's match was drawn.
    Draw,
    /// A knockout's matches were drawn, so the better seed goes on.
    Seeding,
    /// A side did not come or withdrew, or the instructor awarded the bout.
    Walkover,
    /// A side had no opponent.
    Bye,
}
