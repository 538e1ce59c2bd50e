//! The questions that the engine and the routes put to the lab.

use std::net::IpAddr;

use labcade_game_api::play::Save;
use labcade_match::{FinishedMatch, Identity, MatchFacts, Plan, Refusal, SaveKey};
use labcade_shared::message::{ErrorCode, GameListing, Join};

/// Decides who may play and watch what, and keeps results and saves. No method is called on the
/// tick loop's thread, so each may block.
pub trait Authority: Send + Sync {
    /// Checks the lab code of someone who watches or lists, and says who they are.
    ///
    /// # Errors
    /// If they may see nothing.
    fn viewer(&self, credentials: &Credentials) -> Result<Viewer, Refusal>;

    /// Checks a join's lab code and `player`. The join's `name` is already normalized and within
    /// the limit, and is absent if it was empty.
    ///
    /// # Errors
    /// If the sender may not play.
    fn admit(&self, join: &Join, address: IpAddr) -> Result<Admitted, Refusal>;

    /// Decides where a join that names a game and no room leads. Each rematch asks again, with the
    /// same join without its secrets.
    ///
    /// # Errors
    /// If that game or pack is not on offer to this player.
    fn place(&self, player: &Identity, join: &Join) -> Result<Placement, Refusal>;

    /// Checks that a player who has a seat may still begin a match, as for a rematch.
    ///
    /// # Errors
    /// If the player may no longer play.
    fn readmit(&self, _player: &Identity) -> Result<(), Refusal> {
        Ok(())
    }

    /// Checks the secrets of a `host` message, as [`Authority::admit`] does a join's.
    ///
    /// # Errors
    /// If the sender may not play.
    fn admit_host(&self, host: &Join, address: IpAddr) -> Result<Admitted, Refusal> {
        self.admit(host, address)
    }

    /// Decides whether a player's program may host a room, and returns the tag of its matches. Each
    /// restart of the program asks again.
    ///
    /// # Errors
    /// If the player may not host.
    fn allow_hosting(&self, _host: &Admitted) -> Result<Option<String>, Refusal> {
        Err(Refusal::new(ErrorCode::NoSuchGame, "this server hosts no programs"))
    }

    /// Returns the link at which people play in a room.
    fn room_link(&self, room: &str) -> String {
        format!("/play?room={room}")
    }

    /// Returns true if this viewer may see a room or replay, and so may also take a free seat.
    /// Lists ask this for every row, so it must be quick.
    fn may_see(&self, viewer: &Viewer, facts: &MatchFacts) -> bool;

    /// Changes the catalog's list of games and packs to those that are on offer to this viewer.
    fn offer(&self, viewer: &Viewer, games: &mut Vec<GameListing>);

    /// Stores a result durably. After a crash the same match may come again, which must change
    /// nothing.
    ///
    /// # Errors
    /// Returns the cause, and the server tries again later.
    fn record(&self, finished: &FinishedMatch) -> Result<(), String>;

    /// Returns all that a player has saved in a pack, oldest first.
    fn saves(&self, key: &SaveKey) -> Vec<Save>;

    /// Stores a save, replacing any save of the same name.
    ///
    /// # Errors
    /// Returns the cause, and the server tries again later.
    fn keep_save(&self, key: &SaveKey, save: &Save) -> Result<(), String>;

    /// Returns true if this viewer gets a finished match's replay without its seed and inputs.
    fn hides_seed(&self, _viewer: &Viewer, _facts: &MatchFacts) -> bool {
        false
    }

    /// Returns true if this match's replay must be kept even when replays are over their disk cap.
    fn protects_replay(&self, facts: &MatchFacts) -> bool;
}

/// The secrets that a viewer sent, in HTTP headers or in `watch`.
#[derive(Clone)]
pub struct Credentials {
    /// The lab code.
    pub code: Option<String>,
    /// A player's secret or personal code. In `watch`, it may also be the admin token.
    pub player: Option<String>,
    /// The token of `Authorization: Bearer`.
    pub bearer: Option<String>,
    /// The viewer's IP address.
    pub address: IpAddr,
}

/// Someone who asks to see a list, a room or a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// Someone who has the lab code, if there is one.
    Anyone,
    /// The player with this [`Identity::id`].
    Player(String),
    /// The holder of the admin token.
    Instructor,
}

/// A player who may play.
#[derive(Clone)]
pub struct Admitted {
    /// The player's id and name.
    pub identity: Identity,
    /// The secret that the welcome returns as `player`.
    pub secret: String,
}

/// Where a join leads.
pub enum Placement {
    /// The join opens a new room.
    Open(Box<Plan>),
    /// The join enters the room with this code, as when a seat there is reserved.
    Enter(String),
}
