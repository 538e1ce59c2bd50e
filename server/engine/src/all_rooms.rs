//! This server's rooms together with those of its peers, if it has any.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use labcade_match::{MatchFacts, Refusal, Standing};
use labcade_shared::message::RoomListing;
use labcade_support::lock;
use serde::{Deserialize, Serialize};

use crate::{Command, EngineHandle, HostChannel, Load, Reply, RoomInfo};

/// Something that the instructor sets for the whole lab, and that lasts until it is changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GlobalSetting {
    /// Every room is paused, or resumed.
    PauseAll(bool),
    /// This text is announced. `None` withdraws the announcement.
    Announce(Option<String>),
}

impl GlobalSetting {
    /// Applies the setting to one server's rooms.
    pub async fn apply(self, engine: &EngineHandle) {
        match self {
            Self::PauseAll(paused) => drop(engine.run(Command::PauseAll(paused)).await),
            Self::Announce(Some(text)) => drop(engine.run(Command::Announce(text)).await),
            Self::Announce(None) => drop(engine.run(Command::WithdrawAnnouncement).await),
        }
    }
}

/// Other servers that run rooms of the same lab.
pub trait Peers: Send + Sync {
    /// Returns this server's name among its peers.
    fn own_name(&self) -> &str;

    /// Says why the peers cannot be reached, if they cannot.
    fn outage(&self) -> Option<&'static str>;

    /// Runs a command on every peer, and returns the replies that came in time.
    fn run(&self, command: Command) -> BoxFuture<'_, Vec<Reply>>;

    /// Lists the rooms of every server, including this one.
    fn rooms(&self) -> BoxFuture<'_, Vec<RoomInfo>>;

    /// Lists every server's contest rooms. Returns `None` if some of them may be missing.
    fn contest_rooms(&self) -> BoxFuture<'_, Option<Vec<RoomInfo>>>;

    /// Waits, for a limited time, until no room is on its way from one server to another.
    fn wait_for_moving_rooms(&self) -> BoxFuture<'_, ()>;

    /// Returns each peer's name and load.
    fn loads(&self) -> BoxFuture<'_, Vec<(String, Load)>>;

    /// Applies a setting on every server, including this one and any that starts later.
    fn set(&self, setting: GlobalSetting) -> BoxFuture<'_, ()>;

    /// Returns the announcement that is in force.
    fn announcement(&self) -> Option<String>;

    /// Fetches the picture with this hash from a pack that a peer has loaded.
    fn picture<'a>(&'a self, hash: &'a str) -> BoxFuture<'a, Option<Arc<[u8]>>>;

    /// Waits briefly for this server's store to have every change that a peer has confirmed.
    fn catch_up(&self) -> BoxFuture<'_, ()>;

    /// Waits until no other server is placing a quick join with this key. The others then wait
    /// until the returned guard is dropped. There is none if the peers cannot be reached.
    fn lock_quick_joins<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Option<Box<dyn Send>>>;

    /// Connects to the session of a peer's hosted room that has this token.
    fn connect_to_host<'a>(&'a self, token: &'a str) -> BoxFuture<'a, Option<HostChannel>>;

    /// Reserves a code that no room of any server has. A secret one is too long to guess. This call
    /// blocks.
    ///
    /// # Errors
    /// If the peers cannot be reached.
    fn reserve_room_code(&self, is_secret: bool) -> Result<String, Refusal>;
}

/// Reaches every room of the lab, whichever server runs it.
#[derive(Clone)]
pub struct AllRooms {
    local: EngineHandle,
    peers: Option<Arc<dyn Peers>>,
    /// A server with no peers keeps the announcement here.
    announcement: Arc<Mutex<Option<String>>>,
}

impl AllRooms {
    /// Joins this server's engine with its peers.
    pub fn new(local: EngineHandle, peers: Option<Arc<dyn Peers>>) -> Self {
        Self { local, peers, announcement: Arc::default() }
    }

    /// Returns this server's own engine.
    pub fn local(&self) -> &EngineHandle {
        &self.local
    }

    /// Returns the other servers, unless this one runs alone.
    pub fn peers(&self) -> Option<&dyn Peers> {
        self.peers.as_deref()
    }

    /// Says why the other servers cannot be reached, if they cannot.
    pub fn outage(&self) -> Option<&'static str> {
        self.peers()?.outage()
    }

    /// Waits briefly for the store to have every change that another server has confirmed.
    pub async fn catch_up(&self) {
        if let Some(peers) = self.peers() {
            peers.catch_up().await;
        }
    }

    /// Runs a command on every server that it may concern, and combines their replies. Lists of
    /// rooms, the load and [`GlobalSetting`]s have methods of their own.
    pub async fn run(&self, command: Command) -> Reply {
        let own = self.local.run(command.clone());
        let (own, others) = match self.peers() {
            None => return own.await,
            Some(peers) if command.has_one_target() => match own.await {
                own if own.found() => return own,
                own => (own, peers.run(command).await),
            },
            Some(peers) => tokio::join!(own, peers.run(command)),
        };
        others.into_iter().fold(own, Reply::merge)
    }

    /// Lists every room with its scores.
    pub async fn list(&self) -> Vec<RoomInfo> {
        match self.peers() {
            Some(peers) => peers.rooms().await,
            None => self.local.run(Command::Rooms).await.rooms(),
        }
    }

    /// Lists each room's row of `/api/rooms`, with the facts that decide who may see it.
    pub async fn listings(&self) -> Vec<(RoomListing, MatchFacts)> {
        match self.peers() {
            Some(peers) => {
                peers.rooms().await.into_iter().map(|it| (it.listing, it.facts)).collect()
            }
            None => self.local.run(Command::Listings).await.listings(),
        }
    }

    /// Lists the rooms that count for a contest. Returns `None` if some of them may be missing.
    pub async fn contest_rooms(&self) -> Option<Vec<RoomInfo>> {
        match self.peers() {
            Some(peers) => peers.contest_rooms().await,
            None => Some(self.local.run(Command::ContestRooms).await.rooms()),
        }
    }

    /// Returns the total load and, if there are peers, each server's load by its name.
    pub async fn load(&self) -> (Load, Vec<(String, Load)>) {
        let own = self.local.run(Command::Load).await.load();
        let Some(peers) = self.peers() else { return (own, Vec::new()) };
        let (mut total, mut parts) = (own.clone(), peers.loads().await);
        parts.iter().for_each(|(name, part)| total.add(name, part));
        if let Some(outage) = peers.outage() {
            total.faults = vec![format!("matches are paused, since {outage}")];
        }
        parts.push((peers.own_name().into(), own));
        parts.sort_by(|(a, _), (b, _)| a.cmp(b));
        (total, parts)
    }

    /// Applies a setting to the whole lab.
    pub async fn set(&self, setting: GlobalSetting) {
        if let Some(peers) = self.peers() {
            return peers.set(setting).await;
        }
        if let GlobalSetting::Announce(text) = &setting {
            lock(&self.announcement).clone_from(text);
        }
        setting.apply(&self.local).await;
    }

    /// Returns the announcement, which lobbies show until it is replaced or withdrawn.
    pub fn announcement(&self) -> Option<String> {
        self.peers().map_or_else(|| lock(&self.announcement).clone(), Peers::announcement)
    }

    /// Finds a match whose result is not stored yet. If there is no such match and it left a
    /// replay, this server has that replay by the time the call returns.
    pub async fn unfinished(&self, id: &str) -> Option<MatchFacts> {
        let find = async || self.run(Command::FindUnfinished(id.into())).await.facts();
        let mut facts = find().await;
        if let Some(peers) = self.peers().filter(|_| facts.is_none()) {
            peers.wait_for_moving_rooms().await;
            facts = find().await;
        }
        if facts.is_none() {
            self.catch_up().await;
        }
        facts
    }

    /// Returns how each seat stands in the match with this id, if that has a room.
    pub async fn standings(&self, id: &str) -> Option<Vec<Standing>> {
        let mut rooms = self.local.run(Command::RoomOfMatch(id.into())).await.rooms();
        if let Some(peers) = self.peers().filter(|_| rooms.is_empty()) {
            rooms = peers.rooms().await;
        }
        Some(rooms.into_iter().find(|room| room.facts.id == id)?.standings)
    }

    /// Connects to the session of the hosted room that has this token, on whichever server it is.
    pub(crate) async fn connect_to_host(&self, token: &str) -> Option<HostChannel> {
        match self.local.connect_to_host(token).await {
            None => self.peers()?.connect_to_host(token).await,
            own => own,
        }
    }

    /// Fetches the picture with this hash from a pack that another server has loaded.
    pub async fn picture_from_peers(&self, hash: &str) -> Option<Arc<[u8]>> {
        self.peers()?.picture(hash).await
    }
}
