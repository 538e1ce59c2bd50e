//! Defines the WebSocket's JSON messages and the lists that HTTP serves. Unknown fields are
//! ignored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Name, Seat, Tick, scene::Phase};

/// The subprotocol in which scenes are binary keyframes and deltas.
pub const BINARY_PROTOCOL: &str = "labcade.v1.bincode";
/// The subprotocol in which scenes are whole JSON messages. It is the default.
pub const JSON_PROTOCOL: &str = "labcade.v1.json";

/// The key that pauses a one-seat match. The room handles it, not the game.
pub const PAUSE_KEY: &str = "pause";
/// The key that asks for a new match after the end. The room handles it, not the game.
pub const RESTART_KEY: &str = "restart";

/// The most characters in a player's name.
pub const MAX_NAME_CHARS: usize = 32;
/// The most characters in a typed line.
pub const MAX_COMMAND_CHARS: usize = 256;
/// The most ticks by which an input's `tick` may be ahead of the room and still be held until then.
pub const MAX_EARLY_TICKS: Tick = 30;

/// The prefix of a guest's `player` secret. Clients save a guest's secret, but never a personal
/// code.
pub const GUEST_PREFIX: &str = "guest-";
/// A `bad-code` error has these words in its message when the user needs a personal code rather
/// than the lab code.
pub const PERSONAL_CODE: &str = "personal code";

/// A match's options, by name.
pub type Options = BTreeMap<String, String>;

/// A message from a client to the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ClientMessage {
    /// Opens a room, or takes a free seat in one.
    Join(Join),
    /// Watches a room as a spectator.
    Watch(Watch),
    /// Takes a seat back after a lost connection.
    Resume {
        /// The token from the seat's welcome.
        token: String,
    },
    /// Reports a key edge: a key going down or up.
    Key {
        /// The game's name for the key.
        key: Name,
        /// Whether the key went down.
        down: bool,
        /// When a predicting client wants the input applied.
        #[serde(flatten)]
        timing: Timing,
    },
    /// Sends a typed line.
    Command {
        /// The typed line.
        text: String,
        /// When a predicting client wants the input applied.
        #[serde(flatten)]
        timing: Timing,
    },
    /// Reports the pointer's button going down or up.
    Pointer {
        /// The pointer's x, in world pixels.
        x: i32,
        /// The pointer's y, in world pixels.
        y: i32,
        /// Whether the button went down.
        down: bool,
        /// When a predicting client wants the input applied.
        #[serde(flatten)]
        timing: Timing,
    },
    /// Asks for a pong.
    Ping {
        /// Any value, which the pong echoes.
        #[serde(default)]
        id: serde_json::Value,
    },
    /// Says that this seat is ready for the next tick of a room in lockstep.
    Step,
    /// Gives up the seat or stops watching.
    Leave,
}

/// When an input is meant to apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    /// The input's number, which comes back in the scene's `acks`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seq: Option<u32>,
    /// The tick to apply the input on. A late input applies on the next tick.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<Tick>,
}

/// A request for a seat, either in a new room of `game` or in the existing `room`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Join {
    /// The game to open a room for.
    pub game: Option<String>,
    /// The room to join.
    pub room: Option<String>,
    /// The name to show.
    pub name: Option<String>,
    /// The pack's name. The default is the game's default pack.
    pub pack: Option<String>,
    /// The number of seats. The default is the fewest that the mode needs.
    pub seats: Option<u32>,
    /// The seed. The default is a random one.
    pub seed: Option<u64>,
    /// The match's options.
    pub options: Options,
    /// The lab code.
    pub code: Option<String>,
    /// The secret from an earlier welcome, or a personal code from the roster.
    pub player: Option<String>,
}

/// A request to spectate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watch {
    /// The room to watch.
    pub room: String,
    /// The fewest ticks between JSON scenes.
    pub every: Option<Tick>,
    /// The lab code.
    pub code: Option<String>,
    /// A player's secret or the instructor's token, for a room that not everyone may see.
    pub player: Option<String>,
}

/// A message from the server to a client, other than a scene.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ServerMessage {
    /// A join, watch or resume was accepted.
    Welcome(Box<Welcome>),
    /// A match's end is safely stored.
    Result(MatchResult),
    /// Carries an announcement from the instructor.
    Notice {
        /// The announcement.
        text: String,
    },
    /// Answers a ping.
    Pong {
        /// The ping's id.
        id: serde_json::Value,
        /// The room's tick, or 0 outside a room.
        tick: Tick,
    },
    /// Refuses a message or a connection.
    Error {
        /// The reason, for programs.
        code: ErrorCode,
        /// The reason, for people.
        message: String,
    },
    /// Stands for any message that only a newer server sends.
    #[serde(other)]
    Unknown,
}

/// The answer to a join, watch or resume.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Welcome {
    /// The room's code.
    pub room: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The client's seat, or `None` for a spectator.
    pub seat: Option<Seat>,
    /// The secret that resumes the seat.
    pub token: Option<String>,
    /// The secret that identifies this player in later joins, so that saves and results stay
    /// theirs.
    pub player: Option<String>,
    /// The game's keys.
    pub keys: Vec<Name>,
    /// How the game is played.
    pub controls: Controls,
    /// The browser client's build id. It changes whenever that client does, so an old page knows to
    /// reload.
    pub build: String,
}

/// How a game is played.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Controls {
    /// Each key's default buttons: the character that a key types, in lower case, or `Up`,
    /// `Down`, `Left`, `Right`, `Space`, `Enter`, `Shift`, `MouseLeft`, `MouseRight` or `Touch`.
    pub bindings: BTreeMap<Name, Vec<Name>>,
    /// The bindings of each of two players on one keyboard. The list is empty if the game has none.
    pub shared_keyboard: Vec<BTreeMap<Name, Vec<Name>>>,
    /// Whether typed lines are sent.
    pub typing: bool,
    /// Whether pointer edges are sent.
    pub pointer: bool,
    /// The rules in a few short paragraphs.
    pub help: Vec<String>,
    /// Sprite names, each with its meaning for the help screen.
    pub legend: Vec<(Name, String)>,
}

/// How a match ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchResult {
    /// The match's id.
    pub r#match: String,
    /// The replay's id.
    pub replay: String,
    /// Each seat's result.
    pub seats: Vec<SeatResult>,
}

/// How a match ended for one seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatResult {
    /// The player's name.
    pub name: String,
    /// The score, by the game's rules.
    pub score: i64,
    /// Whether the seat won or lost.
    pub outcome: Outcome,
}

/// How a match ended for a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The seat won.
    Won,
    /// The seat lost.
    Lost,
    /// No seat won.
    Draw,
    /// Everyone left, or the room was closed, before the end.
    Abandoned,
    /// The server could not carry the match on.
    Interrupted,
}

/// Why something was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the protocol page lists them")]
pub enum ErrorCode {
    BadMessage,
    BadVersion,
    BadOption,
    BadCode,
    BadToken,
    NoSuchGame,
    NoSuchPack,
    NoSuchRoom,
    RoomFull,
    ServerFull,
    NotAPlayer,
    TooFast,
    Kicked,
    /// Stands for any code that only a newer server sends.
    #[serde(other)]
    Unknown,
}

/// A row of `/api/games`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct GameListing {
    /// The game's id.
    pub id: String,
    /// The game's name for people.
    pub title: String,
    /// One sentence about the game.
    pub blurb: String,
    /// The packs on offer, the default first.
    pub packs: Vec<String>,
    /// Each option's usual values, the default first.
    pub options: BTreeMap<String, Vec<String>>,
    /// The fewest and most seats for each value of the option `mode`. A game without modes uses the
    /// key `""`.
    pub seats: BTreeMap<String, (Seat, Seat)>,
    /// The built-in players that the option `botN` can put in seat N.
    pub bots: Vec<String>,
    /// The uploaded programs that `botN` can also name. This is `None` if the game takes no
    /// fighters.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub fighters: Option<Vec<String>>,
    /// The values of `mode` in which bots can play. A game without modes uses `""`.
    pub bot_modes: Vec<String>,
    /// How the game is played.
    pub controls: Controls,
    /// Why each pack that is not on offer failed to load.
    pub problems: Vec<PackProblem>,
}

/// A fault that keeps a pack from being offered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackProblem {
    /// The pack's name.
    pub pack: String,
    /// The file at fault.
    pub file: String,
    /// The line at fault, counted from 1.
    pub line: Option<u32>,
    /// The cause.
    pub message: String,
}

/// A row of `/api/rooms`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct RoomListing {
    /// The room's code.
    pub room: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The current match's id.
    pub r#match: String,
    /// The current match's phase.
    pub phase: Phase,
    /// The names of those who hold seats.
    pub players: Vec<String>,
    /// How many seats can still be taken.
    pub free_seats: Seat,
    /// How many spectators are watching.
    pub spectators: u32,
}

/// A row of `/api/replays`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct ReplayListing {
    /// The match's id.
    pub id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The players' names.
    pub players: Vec<String>,
    /// The match's length.
    pub ticks: Tick,
    /// When the match began, in seconds since 1970.
    pub started_at: u64,
}
