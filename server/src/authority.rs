//! What the server asks of the lab: who may play and watch what, and where results are kept.

use std::{net::IpAddr, time::Duration};

use labcade_games::{
    pack::Pack,
    play::{Controller, Request, Save, Setup},
};
use labcade_shared::{
    Seat, Tick,
    message::{ErrorCode, GameListing, Join, MatchResult, Options, Outcome, SeatResult},
};
use serde::{Deserialize, Serialize};

/// Decides and remembers on the server's behalf. No method is called on the thread that ticks, so
/// each may block.
pub trait Authority: Send + Sync {
    /// Checks the lab code of someone who watches or lists, and says who they are.
    ///
    /// # Errors
    /// If they may see nothing.
    fn viewer(&self, credentials: &Credentials) -> Result<Viewer, Refusal>;

    /// Checks a join's lab code and `player`. Its `name` is already tidy and within the limit, and
    /// is absent if it was empty.
    ///
    /// # Errors
    /// If they may not play.
    fn admit(&self, join: &Join, address: IpAddr) -> Result<Admitted, Refusal>;

    /// Where a join that names a game and no room leads. It is asked again at each restart, with
    /// the same join less its secrets.
    ///
    /// # Errors
    /// If that game or pack is not on offer to this player.
    fn place(&self, player: &Identity, join: &Join) -> Result<Placement, Refusal>;

    /// Whether a room or replay is shown to this viewer, who may then also take a free seat. It is
    /// asked for each row of a list, so it must be quick.
    fn may_see(&self, viewer: &Viewer, facts: &MatchFacts) -> bool;

    /// Adds to and takes from the catalog's list what is on offer to this viewer.
    fn offer(&self, viewer: &Viewer, games: &mut Vec<GameListing>);

    /// Stores a result durably. After a crash the same match may come again, which must change
    /// nothing.
    ///
    /// # Errors
    /// The cause; the server tries again later.
    fn record(&self, finished: &FinishedMatch) -> Result<(), String>;

    /// All that a player has saved in a pack, oldest first.
    fn saves(&self, shelf: &Shelf) -> Vec<Save>;

    /// Keeps a save in place of any of its name.
    ///
    /// # Errors
    /// The cause; the server tries again later.
    fn keep_save(&self, shelf: &Shelf, save: &Save) -> Result<(), String>;

    /// Whether a finished match's replay reaches this viewer without its seed and inputs.
    fn hides_seed(&self, _viewer: &Viewer, _facts: &MatchFacts) -> bool {
        false
    }

    /// Whether the disk cap must spare this match's replay.
    fn protects_replay(&self, facts: &MatchFacts) -> bool;
}

/// Why a client is turned away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// For programs.
    pub code: ErrorCode,
    /// For people.
    pub message: String,
    /// How long the answer is held back, to slow guessing.
    pub delay: Duration,
}

impl Refusal {
    /// A refusal that is sent at once.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), delay: Duration::ZERO }
    }
}

/// What a viewer shows, in headers or in `watch`.
#[derive(Clone)]
pub struct Credentials {
    /// The lab code.
    pub code: Option<String>,
    /// A player's secret or personal code; in `watch`, also the admin token.
    pub player: Option<String>,
    /// The token of `Authorization: Bearer`.
    pub bearer: Option<String>,
    /// Where they are.
    pub address: IpAddr,
}

/// Who is looking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// Someone with the lab code, if there is one.
    Anyone,
    /// The player with this [`Identity::id`].
    Player(String),
    /// The holder of the admin token.
    Instructor,
}

/// A player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Stable, and no secret: journals hold it.
    pub id: String,
    /// The name to show.
    pub name: String,
}

/// A player who may play.
#[derive(Clone)]
pub struct Admitted {
    /// Who they are.
    pub identity: Identity,
    /// The welcome's `player`.
    pub secret: String,
}

/// Where a join leads.
pub enum Placement {
    /// To a new room.
    Open(Box<Plan>),
    /// To the room with this code, as when a seat there is reserved.
    Enter(String),
}

/// A match to be played.
#[derive(Clone)]
pub struct Plan {
    /// The pack's name in lists, saves and results.
    pub pack_name: String,
    /// The pack.
    pub pack: Pack,
    /// Its seed, options and seats.
    pub setup: Setup,
    /// How its room behaves.
    pub terms: Terms,
    /// Opaque to the server, which keeps it in the journal and hands it back in [`MatchFacts`].
    pub tag: Option<String>,
}

impl Plan {
    /// The match that a join asks for, on ordinary terms. Options `botN` that name a seat in
    /// `fighters` are dropped, and `clock` goes to the terms.
    ///
    /// # Errors
    /// `bad-option`, with the cause.
    pub fn new(
        pack_name: &str,
        pack: Pack,
        join: &Join,
        fighters: Vec<(Seat, Controller)>,
    ) -> Result<Self, Refusal> {
        let refuse = |message| Refusal::new(ErrorCode::BadOption, message);
        let mut options = join.options.clone();
        let lockstep = take_clock(&mut options).map_err(refuse)?;
        for (seat, _) in &fighters {
            options.retain(|name, _| !name.trim().eq_ignore_ascii_case(&format!("bot{seat}")));
        }
        // 32 bits survive JavaScript and spreadsheets.
        let seed = join.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let setup = Setup::new(&pack, Request { seed, options, seats: join.seats, fighters })
            .map_err(|error| refuse(error.0))?;
        let terms = Terms { lockstep, ..Terms::default() };
        Ok(Self { pack_name: pack_name.into(), pack, setup, terms, tag: None })
    }
}

/// Removes the option `clock`, which belongs to the room, and says whether it asks for lockstep.
pub(crate) fn take_clock(options: &mut Options) -> Result<bool, String> {
    let name = options.keys().find(|name| name.trim().eq_ignore_ascii_case("clock")).cloned();
    let value = name.and_then(|name| options.remove(&name));
    match value.map(|value| value.trim().to_lowercase()).as_deref() {
        None | Some("realtime") => Ok(false),
        Some("lockstep") => Ok(true),
        Some(other) => Err(format!("the option clock is realtime or lockstep, not {other:?}")),
    }
}

/// How a room differs from an ordinary one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// A tick is played when every seat has sent `step`.
    pub lockstep: bool,
    /// A lone player cannot pause, and play goes on while they are away.
    pub no_pause: bool,
    /// The key `restart` does nothing.
    pub no_restart: bool,
    /// It waits to be started, full or not, and then counts down.
    pub shared_start: bool,
    /// Seats that only these players can take. Such a room stays open until its match ends.
    pub reserved: Vec<(Seat, Identity)>,
    /// Time is called after this tick.
    pub time_limit: Option<Tick>,
}

/// What decides who may see a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchFacts {
    /// The match's id, which is also its replay's.
    pub id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
    /// From [`Plan::tag`].
    pub tag: Option<String>,
    /// The ids of the player who opened the room and of those who have or had its seats.
    pub player_ids: Vec<String>,
}

/// A match that is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinishedMatch {
    /// Which match.
    pub facts: MatchFacts,
    /// Its room's code; empty if it was played without one.
    pub room: String,
    /// Its seed.
    pub seed: u64,
    /// Every option of the game, defaults included.
    pub options: Options,
    /// Whether it was played in lockstep.
    pub lockstep: bool,
    /// Its length.
    pub ticks: Tick,
    /// When its room was opened or restarted, in seconds since 1970.
    pub started_at: u64,
    /// When it ended, likewise.
    pub finished_at: u64,
    /// Each seat, in order.
    pub seats: Vec<Standing>,
}

impl FinishedMatch {
    /// What its players and spectators are told.
    pub fn message(&self) -> MatchResult {
        let seat = |seat: &Standing| SeatResult {
            name: seat.name.clone(),
            score: seat.score,
            outcome: seat.outcome,
        };
        let id = &self.facts.id;
        MatchResult {
            r#match: id.clone(),
            replay: id.clone(),
            seats: self.seats.iter().map(seat).collect(),
        }
    }
}

/// How a seat stands or finished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// The [`Identity::id`] of its last holder, or of whom it is reserved for; none for a bot.
    pub player_id: Option<String>,
    /// The name shown.
    pub name: String,
    /// By the game's rules.
    pub score: i64,
    /// `Abandoned` while the match runs.
    pub outcome: Outcome,
    /// Whether anyone ever took it; true for a bot.
    pub showed_up: bool,
    /// Whether its holder ever connected over the JSON protocol.
    pub used_json: bool,
}

/// One player's saves in one pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shelf {
    /// The [`Identity::id`].
    pub player_id: String,
    /// The game's id.
    pub game: String,
    /// The pack's name.
    pub pack: String,
}
