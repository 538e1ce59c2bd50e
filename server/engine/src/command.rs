//! The commands that the lab and the routes can give the engine, and their replies.

use std::net::SocketAddr;

use labcade_match::{Clock, Event, Identity, MatchFacts, Standing};
use labcade_shared::{Seat, Tick, message::RoomListing};
use labcade_support::Limit;
use serde::{Deserialize, Serialize};

/// Something to do or to find out. Servers send these to each other as JSON, so the names are part
/// of the cluster's protocol. A room's code may be in any letter case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Command {
    /// Lists every WebSocket. The reply is [`Reply::Connections`].
    Connections,
    /// Lists every room with its scores. The reply is [`Reply::Rooms`].
    Rooms,
    /// Lists the matches that count for a contest, until their results are stored and their rooms
    /// have closed. The reply is [`Reply::Rooms`].
    ContestRooms,
    /// Lists the room of the match with this id, if there is one. The reply is [`Reply::Rooms`].
    RoomOfMatch(String),
    /// Lists every room without its scores, which is cheaper. The reply is [`Reply::Listings`].
    Listings,
    /// Asks how busy the server is. The reply is [`Reply::Load`].
    Load,
    /// Lists who has lately been limited to a fair share. The reply is [`Reply::Limits`].
    Limits,
    /// Asks whether the engine still runs. The reply is [`Reply::Found`].
    CheckRunning,
    /// Gives an event to the match in a room. The reply is [`Reply::Found`].
    #[serde(rename = "feed")]
    Event { room: String, event: Event },
    /// Closes a room and tells those in it the reason. A running match ends as abandoned. The
    /// reply is [`Reply::Found`].
    Close { room: String, reason: String },
    /// Begins the countdown of these rooms with a shared start, all on the same tick.
    Start(Vec<String>),
    /// Pauses or resumes every room, including those that open during the pause.
    PauseAll(bool),
    /// Sends a notice to every player and spectator, and to all who come while it stands.
    Announce(String),
    /// Takes the announcement off everyone's screen.
    WithdrawAnnouncement,
    /// Closes a room whose match was awarded without being played out, and tells each player
    /// whether they won. The reply is [`Reply::Found`].
    Walkover { room: String, winner: Option<Seat> },
    /// Sends away the spectators who may no longer see their matches.
    CheckSpectators,
    /// Changes the name on each seat of the player with this id.
    Rename { player: String, name: String },
    /// Frees each seat of the player with this id, and tells them the reason. The reply is
    /// [`Reply::Count`], of seats.
    Kick { player: String, reason: String },
    /// Closes the connection with this [`ConnectionInfo::id`], and frees its seat. The reply is
    /// [`Reply::Found`].
    Disconnect { connection: u64, reason: String },
    /// Removes an erased player's matches from the journal, each as soon as it is closed.
    ErasePlayer(String),
    /// Finds the match with this id, unless its result is stored. The reply is [`Reply::Match`].
    #[serde(rename = "unfinished")]
    FindUnfinished(String),
    /// Reads the replay of the running match with this id. The reply is [`Reply::Replay`].
    ReplaySoFar(String),
    /// Finds the oldest room that waits for this player's quick join, which has this key. The
    /// reply is [`Reply::QuickRoom`].
    FindQuickRoom { key: String, player: String },
}

impl Command {
    /// Makes the command that pauses or resumes one room.
    pub fn pause(room: &str, paused: bool) -> Self {
        Self::Event { room: room.into(), event: Event::Freeze { frozen: paused } }
    }

    /// Makes the command that ends a room's match now, with the scores that it has.
    pub fn call_time(room: &str) -> Self {
        Self::Event { room: room.into(), event: Event::CallTime }
    }

    /// Makes a [`Command::Close`].
    pub fn close(room: &str, reason: &str) -> Self {
        Self::Close { room: room.into(), reason: reason.into() }
    }

    /// Makes a [`Command::Kick`].
    pub fn kick(player: &str, reason: &str) -> Self {
        Self::Kick { player: player.into(), reason: reason.into() }
    }

    /// Returns true if the command concerns one room, connection or match, which only one server
    /// can have.
    pub(crate) fn has_one_target(&self) -> bool {
        matches!(
            self,
            Self::Event { .. }
                | Self::Close { .. }
                | Self::Walkover { .. }
                | Self::Disconnect { .. }
                | Self::FindUnfinished(_)
                | Self::ReplaySoFar(_)
        )
    }
}

/// The engine's answer to a [`Command`]. Each accessor returns an empty value for any other
/// variant, so a caller needs no special case for an engine that has stopped.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Reply {
    /// The engine stopped before it could answer.
    Unanswered,
    /// The command was carried out.
    Done,
    /// Whether the room or connection exists.
    Found(bool),
    /// How many things the command changed.
    Count(usize),
    /// The open WebSockets.
    Connections(Vec<ConnectionInfo>),
    /// The rooms, with their scores.
    Rooms(Vec<RoomInfo>),
    /// Each room's row of `/api/rooms`, with the facts that decide who may see it.
    Listings(Vec<(RoomListing, MatchFacts)>),
    /// How busy the server is.
    Load(Load),
    /// The latest limits.
    Limits(Vec<Limit>),
    /// The match, if it was found.
    Match(Option<MatchFacts>),
    /// The replay's file, if the match was found.
    Replay(Option<Vec<u8>>),
    /// The room, if one is waiting.
    QuickRoom(Option<QuickRoom>),
}

impl Reply {
    /// Returns true if the command's room, connection or match exists.
    pub fn found(&self) -> bool {
        matches!(self, Self::Found(true) | Self::Match(Some(_)) | Self::Replay(Some(_)))
    }

    /// Returns the value of a [`Reply::Count`].
    pub fn count(self) -> usize {
        if let Self::Count(count) = self { count } else { 0 }
    }

    /// Returns the value of a [`Reply::Connections`].
    pub fn connections(self) -> Vec<ConnectionInfo> {
        if let Self::Connections(connections) = self { connections } else { Vec::new() }
    }

    /// Returns the value of a [`Reply::Rooms`].
    pub fn rooms(self) -> Vec<RoomInfo> {
        if let Self::Rooms(rooms) = self { rooms } else { Vec::new() }
    }

    /// Returns the value of a [`Reply::Listings`].
    pub fn listings(self) -> Vec<(RoomListing, MatchFacts)> {
        if let Self::Listings(listings) = self { listings } else { Vec::new() }
    }

    /// Returns the value of a [`Reply::Load`].
    pub fn load(self) -> Load {
        if let Self::Load(load) = self { load } else { Load::default() }
    }

    /// Returns the value of a [`Reply::Limits`].
    pub fn limits(self) -> Vec<Limit> {
        if let Self::Limits(limits) = self { limits } else { Vec::new() }
    }

    /// Returns the value of a [`Reply::Match`].
    pub fn facts(self) -> Option<MatchFacts> {
        if let Self::Match(facts) = self { facts } else { None }
    }

    /// Returns the value of a [`Reply::Replay`].
    pub fn replay(self) -> Option<Vec<u8>> {
        if let Self::Replay(file) = self { file } else { None }
    }

    /// Combines two servers' replies to the same command.
    pub(crate) fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::Count(own), Self::Count(theirs)) => Self::Count(own + theirs),
            (Self::Connections(mut own), Self::Connections(theirs)) => {
                own.extend(theirs);
                Self::Connections(own)
            }
            (Self::Limits(own), Self::Limits(theirs)) => Self::Limits([own, theirs].concat()),
            (Self::QuickRoom(own), Self::QuickRoom(theirs)) => Self::QuickRoom(own.max(theirs)),
            (own, theirs) if theirs.found() && !own.found() => theirs,
            (own, _) => own,
        }
    }
}

/// A room that waits for a quick join. The oldest is the greatest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct QuickRoom {
    /// The ticks since its match was opened.
    pub age: Clock,
    /// The room's code.
    pub code: String,
}

/// One WebSocket.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ConnectionInfo {
    /// A number that no other connection ever has.
    pub id: u64,
    /// The client's address.
    pub address: SocketAddr,
    /// The player, if the connection has a seat.
    pub player: Option<Identity>,
    /// The code of the room that the connection plays in or watches.
    pub room: Option<String>,
    /// The connection's seat in that room.
    pub seat: Option<Seat>,
    /// The round trip of the last ping that was answered.
    pub round_trip_ms: Option<u32>,
    /// Whether the connection uses the JSON protocol.
    pub json: bool,
}

/// One room.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoomInfo {
    /// The room's row of `/api/rooms`.
    pub listing: RoomListing,
    /// The facts of the room's match.
    pub facts: MatchFacts,
    /// The tick that the match has reached.
    pub tick: Tick,
    /// Whether the instructor has paused the room.
    pub frozen: bool,
    /// Each seat's score so far.
    pub standings: Vec<Standing>,
}

/// How busy a server is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Load {
    /// The number of open rooms.
    pub rooms: usize,
    /// The number of open WebSockets.
    pub connections: usize,
    /// The number of connections that have a seat.
    pub players: usize,
    /// The number of connections that watch.
    pub spectators: usize,
    /// The share of the last second in which the tick loop was working.
    pub busy_percent: u8,
    /// The number of ticks so far that began a whole tick late or more.
    pub late_ticks: u64,
    /// The number of ticks so far that were skipped after a stall.
    pub slipped_ticks: u64,
    /// The number of ticks that a spectator now gets in one write.
    pub spectator_batch_ticks: u32,
    /// Whether overload is turning newcomers away.
    pub refusing: bool,
    /// Whether the instructor has paused every room.
    pub all_paused: bool,
    /// Whether another machine has ever opened a WebSocket.
    pub remote_seen: bool,
    /// A sentence for each kind of data that is not being saved.
    pub faults: Vec<String>,
}

impl Load {
    /// Adds the load of another server, which has this name.
    pub(crate) fn add(&mut self, name: &str, other: &Self) {
        self.rooms += other.rooms;
        self.connections += other.connections;
        self.players += other.players;
        self.spectators += other.spectators;
        self.late_ticks += other.late_ticks;
        self.slipped_ticks += other.slipped_ticks;
        self.busy_percent = self.busy_percent.max(other.busy_percent);
        self.refusing |= other.refusing;
        self.remote_seen |= other.remote_seen;
        self.faults.extend(other.faults.iter().map(|fault| format!("on {name}, {fault}")));
    }
}
