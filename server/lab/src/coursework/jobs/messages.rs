//! What the server and a worker say to each other. `docs/workers.md` has the routes.

use labcade_game_api::play::{Setup, TimedInput};
use labcade_shared::{Seat, Tick, message::SeatResult, replay::BotNote};
use serde::{Deserialize, Serialize};

/// The kinds of job that a worker has room for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Capacity {
    /// Whether it can mark, or play a bout. Either takes a core.
    pub batch: bool,
    /// Whether it can host a game.
    pub game: bool,
}

/// A job that a worker now holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lease {
    /// The job's id.
    pub id: String,
    /// The worker renews its lease this often, in milliseconds.
    pub renew_ms: u64,
    /// What is to be done.
    #[serde(flatten)]
    pub order: Order,
}

/// What a worker is to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum Order {
    /// Mark a file against a checklist.
    Mark { work: FileRef, checklist: ChecklistRef },
    /// Play a match for at most `ticks` ticks. Its pack is the job's file `pack`, a zip, and `entry`
    /// names the level if the pack is a single file.
    Bout {
        game: String,
        entry: Option<String>,
        setup: Setup,
        ticks: Tick,
        programs: Vec<(Seat, FileRef)>,
    },
    /// Host a game, with `ticket` as the `player` of the `host` message.
    Host { work: FileRef, seats: Option<u8>, ticket: String },
    /// Play one match with a bot in the first seat, on a game's default pack.
    Try { work: FileRef, game: String },
}

/// The name under which a bout's pack is fetched.
pub const PACK_FILE: &str = "pack";

/// A file that a worker may fetch while it holds the job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRef {
    /// The file's id. A file never changes.
    pub id: String,
    /// The name that the file was sent under, which is safe on any disk.
    pub name: String,
}

/// A hand-in's checklist.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChecklistRef {
    /// The shipped checklist of this name.
    Shipped(String),
    /// A checklist's file, or a zip of it with the files that it names.
    File(FileRef),
}

/// The body of a renewal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Renewal {
    /// The code of the room that the job hosts, once it is open.
    pub room: Option<String>,
}

/// How a job ended. It is the first line of the result's body. After a marking, the rest of the body
/// is a zip of the replays that its checks name, and after a bot's try it is the replay.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    /// The work was marked, and this is its line of `grade --json`.
    Marked(serde_json::Value),
    /// The bout was played.
    Played(Played),
    /// The bot played to the end, with this result.
    Tried(SeatResult),
    /// The game's room has closed.
    Hosted,
    /// The job could not be done, for this reason.
    Failed(String),
}

/// What the programs did in a bout. The server plays these inputs again to find the result.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Played {
    /// The programs' inputs, in order.
    pub inputs: Vec<TimedInput>,
    /// The programs' notes, in order.
    pub notes: Vec<BotNote>,
    /// The programs that gave the match up, all on the same tick.
    pub forfeits: Vec<Forfeit>,
}

/// A program that crashed, ran out of time or never started.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forfeit {
    /// The program's seat.
    pub seat: Seat,
    /// The last tick that was played.
    pub tick: Tick,
    /// What happened.
    pub reason: String,
    /// The end of the program's log.
    pub log: String,
}
