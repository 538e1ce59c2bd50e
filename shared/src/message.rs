//! The JSON messages of the WebSocket, and the lists that HTTP serves. Unknown fields are ignored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Name, Seat, Tick, scene::Phase};

/// The subprotocol in which scenes are binary keyframes and deltas.
pub const BINARY_PROTOCOL: &str = "labcade.v1.bincode";
/// The subprotocol in which scenes are whole JSON messages; also the default.
pub const JSON_PROTOCOL: &str = "labcade.v1.json";

/// The room's own key that pauses a one-seat match.
pub const PAUSE_KEY: &str = "pause";
/// The room's own key that asks for a new match after the end.
pub const RESTART_KEY: &str = "restart";

/// The most characters in a player's name.
pub const MAX_NAME_CHARS: usize = 32;
/// The most characters in a typed line.
pub const MAX_COMMAND_CHARS: usize = 256;
/// How far ahead of the room an input's `tick` may be and still wait for it.
pub const MAX_EARLY_TICKS: Tick = 30;

/// How a guest's `player` starts. Clients keep a guest's secret, and never a personal code.
pub const GUEST_PREFIX: &str = "guest-";
/// In the message of every `bad-code` that a personal code, and not the lab code, would mend.
pub const PERSONAL_CODE: &str = "personal code";

/// A match's options, by name.
pub type Options = BTreeMap<String, String>;

/// What a client sends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ClientMessage {
    /// Opens a room, or takes a free seat in one.
    Join(Join),
    /// Spectates.
    Watch(Watch),
    /// Takes a seat back.
    Resume {
        /// From the seat's welcome.
        token: String,
    },
    /// A key edge.
    Key {
        /// The game's name for the key.
        key: Name,
        /// Whether it went down.
        down: bool,
        /// For prediction.
        #[serde(flatten)]
        timing: Timing,
    },
    /// A typed line.
    Command {
        /// The line.
        text: String,
        /// For prediction.
        #[serde(flatten)]
        timing: Timing,
    },
    /// A pointer button's edge.
    Pointer {
        /// In world pixels.
        x: i32,
        /// In world pixels.
        y: i32,
        /// Whether it went down.
        down: bool,
        /// For prediction.
        #[serde(flatten)]
        timing: Timing,
    },
    /// Asks for a pong.
    Ping {
        /// Echoed in the pong.
        #[serde(default)]
        id: serde_json::Value,
    },
    /// In lockstep, this seat is ready for the next tick.
    Step,
    /// Gives up the seat or stops watching.
    Leave,
}

/// When an input is meant to apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    /// Comes back in the scene's `acks`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seq: Option<u32>,
    /// The tick to apply it on; a late input applies on the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<Tick>,
}

/// A request for a seat: in a new room of `game`, or in `room`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Join {
    /// The game to open a room for.
    pub game: Option<String>,
    /// The room to join.
    pub room: Option<String>,
    /// The name to show.
    pub name: Option<String>,
    /// The pack; else the game's default.
    pub pack: Option<String>,
    /// The number of seats; else the fewest that the mode needs.
    pub seats: Option<u32>,
    /// The seed; else a random one.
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

/// What the server sends, apart from scenes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ServerMessage {
    /// A join, watch or resume was accepted.
    Welcome(Box<Welcome>),
    /// A match's end is safely stored.
    Result(MatchResult),
    /// The instructor announces.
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
    /// A refusal.
    Error {
        /// For programs.
        code: ErrorCode,
        /// For people.
        message: String,
    },
    /// A message from a later server.
    #[serde(other)]
    Unknown,
}

/// The answer to a join, watch or resume.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Welcome {
    /// The room's code.
    pub room: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// The seat; none for a spectator.
    pub seat: Option<Seat>,
    /// The secret that resumes the seat.
    pub token: Option<String>,
    /// The secret that makes later saves and results this player's own.
    pub player: Option<String>,
    /// The game's keys.
    pub keys: Vec<Name>,
    /// How the game is played.
    pub controls: Controls,
    /// Changes whenever the server's browser client does, so that an old page can reload.
    pub build: String,
}

/// How a game is played.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    /// Each key's default buttons: the character that a key types, in lower case, or `Up`,
    /// `Down`, `Left`, `Right`, `Space`, `Enter`, `Shift`, `MouseLeft`, `MouseRight` or `Touch`.
    pub bindings: BTreeMap<Name, Vec<Name>>,
    /// The bindings of each of two players on one keyboard; empty if the game has none.
    pub shared_keyboard: Vec<BTreeMap<Name, Vec<Name>>>,
    /// Whether typed lines are sent.
    pub typing: bool,
    /// Whether pointer edges are sent.
    pub pointer: bool,
    /// The rules in a few short paragraphs.
    pub help: Vec<String>,
    /// Sprites, each with what it means.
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
    /// By the game's rules.
    pub score: i64,
    /// Won, lost or otherwise.
    pub outcome: Outcome,
}

/// How a match ended for a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It won.
    Won,
    /// It lost.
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
    /// A code from a later server.
    #[serde(other)]
    Unknown,
}

/// A row of `/api/games`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GameListing {
    /// The game's id.
    pub id: String,
    /// Its name for people.
    pub title: String,
    /// One sentence about it.
    pub blurb: String,
    /// The packs on offer, the default first.
    pub packs: Vec<String>,
    /// Each option's usual values, the default first.
    pub options: BTreeMap<String, Vec<String>>,
    /// The fewest and most seats for each value of the option `mode`, or for `""` without one.
    pub seats: BTreeMap<String, (Seat, Seat)>,
    /// The built-in players that the option `botN` can put in seat N.
    pub bots: Vec<String>,
    /// The uploaded programs that `botN` can also name, if the game takes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fighters: Option<Vec<String>>,
    /// The values of `mode` in which bots can play, or `""`.
    pub bot_modes: Vec<String>,
    /// How it is played.
    pub controls: Controls,
    /// Why each pack that is not on offer failed to load.
    pub problems: Vec<PackProblem>,
}

/// A fault that keeps a pack from being offered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackProblem {
    /// The pack's name.
    pub pack: String,
    /// The file at fault.
    pub file: String,
    /// The line at fault, from 1.
    pub line: Option<u32>,
    /// The cause.
    pub message: String,
}

/// A row of `/api/rooms`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Where the match stands.
    pub phase: Phase,
    /// The names of those who hold seats.
    pub players: Vec<String>,
    /// How many seats can still be taken.
    pub free_seats: Seat,
    /// How many are watching.
    pub spectators: u32,
}

/// A row of `/api/replays`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Its length.
    pub ticks: Tick,
    /// When it began, in seconds since 1970.
    pub started_at: u64,
}
