//! The rooms of every node as one. On a server that stands alone, they are its own.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use labcade_shared::message::RoomListing;
use serde::de::DeserializeOwned;
use tokio::time::sleep;

use super::{
    Node,
    decrees::Decree,
    orders::{Census, Order},
    rounds::Askers,
};
use crate::{
    authority::{MatchFacts, Plan, Refusal},
    engine::{ConnectionInfo, Load, RoomInfo, Rooms},
    room::Event,
    sync::lock,
};

/// However many lobbies ask one node, it asks the others this seldom.
const CENSUS_PAUSE: Duration = Duration::from_millis(100);
/// Another node's picture is kept for a crowd that arrives together, and not past an erasure.
const PICTURE_LIFE: Duration = Duration::from_secs(10);
const MOST_PICTURE_BYTES: usize = 64 << 20;

/// Oldest first.
pub(super) type Pictures = VecDeque<(Instant, String, Arc<[u8]>)>;

/// Has the methods of [`Rooms`], which describes them.
#[derive(Clone)]
pub struct AllRooms {
    own: Rooms,
    node: Option<Arc<Node>>,
    announcement: Arc<Mutex<Option<String>>>,
}

impl AllRooms {
    pub fn new(own: Rooms, node: Option<Arc<Node>>) -> Self {
        let announcement = node.as_ref().map(|node| node.announcement.clone()).unwrap_or_default();
        Self { own, node, announcement }
    }

    pub fn own(&self) -> &Rooms {
        &self.own
    }

    /// This node, if there is a cluster.
    pub fn node(&self) -> Option<&Arc<Node>> {
        self.node.as_ref()
    }

    /// Why the other nodes are out of reach, if they are.
    pub fn trouble(&self) -> Option<&'static str> {
        self.node.as_ref()?.trouble()
    }

    pub async fn connections(&self) -> Vec<ConnectionInfo> {
        let others = self.ask::<Vec<_>>(Order::Connections).await;
        self.own.connections().await.into_iter().chain(others.into_iter().flatten()).collect()
    }

    pub async fn list(&self) -> Vec<RoomInfo> {
        match &self.node {
            Some(node) => node.censuses.ask().await.unwrap_or_default().rooms,
            None => self.own.list().await,
        }
    }

    pub async fn listings(&self) -> Vec<(RoomListing, MatchFacts)> {
        match &self.node {
            Some(_) => self.list().await.into_iter().map(|it| (it.listing, it.facts)).collect(),
            None => self.own.listings().await,
        }
    }

    /// The rooms that count for a contest; none if some of those may be missing.
    pub async fn contest_rooms(&self) -> Option<Vec<RoomInfo>> {
        let Some(node) = &self.node else { return Some(self.own.contest_rooms().await) };
        let census = node.contest_censuses.ask().await.ok().filter(|census| census.is_whole)?;
        // A match that has left the rooms by now must be in the store.
        node.records.catch_up().await.ok()?;
        Some(census.rooms)
    }

    /// The whole, and in a cluster each node's part under its name.
    pub async fn load(&self) -> (Load, Vec<(String, Load)>) {
        let mut whole = self.own.load().await;
        let Some(node) = &self.node else { return (whole, Vec::new()) };
        let mut parts = self.ask::<(String, Load)>(Order::Load).await;
        let own = whole.clone();
        for (name, part) in &parts {
            whole.rooms += part.rooms;
            whole.connections += part.connections;
            whole.players += part.players;
            whole.spectators += part.spectators;
            whole.late_ticks += part.late_ticks;
            whole.slipped_ticks += part.slipped_ticks;
            whole.busy_percent = whole.busy_percent.max(part.busy_percent);
            whole.refusing |= part.refusing;
            whole.remote_seen |= part.remote_seen;
            whole.faults.extend(part.faults.iter().map(|fault| format!("on {name}, {fault}")));
        }
        if let Some(trouble) = node.trouble() {
            whole.faults = vec![format!("matches are paused, since {trouble}")];
        }
        parts.push((node.name.clone(), own));
        parts.sort_by(|(a, _), (b, _)| a.cmp(b));
        (whole, parts)
    }

    pub async fn pause(&self, room: &str, frozen: bool) -> bool {
        self.feed(room, Event::Freeze { frozen }).await
    }

    pub async fn pause_all(&self, paused: bool) {
        match &self.node {
            Some(node) => node.decree(Decree::PauseAll(paused)).await,
            None => self.own.pause_all(paused).await,
        }
    }

    pub async fn close_because(&self, room: &str, reason: &str) -> bool {
        self.own.close_because(room, reason).await
            || self.any(Order::Close { room: room.into(), reason: reason.into() }).await
    }

    pub async fn rename(&self, player: &str, name: &str) {
        let order = Order::Rename { player: player.into(), name: name.into() };
        tokio::join!(self.own.rename(player, name), self.tell(order));
    }

    pub async fn kick(&self, player: &str, reason: &str) -> usize {
        let others =
            self.ask::<usize>(Order::Kick { player: player.into(), reason: reason.into() }).await;
        self.own.kick(player, reason).await + others.into_iter().sum::<usize>()
    }

    pub async fn disconnect(&self, connection: u64, reason: &str) -> bool {
        self.own.disconnect(connection, reason).await
            || self.any(Order::Disconnect { connection, reason: reason.into() }).await
    }

    /// Sends a notice, which lobbies also show until it is replaced, or with none withdrawn.
    pub async fn announce(&self, text: Option<String>) {
        if let Some(node) = &self.node {
            return node.decree(Decree::Announce(text)).await;
        }
        lock(&self.announcement).clone_from(&text);
        if let Some(text) = &text {
            self.own.announce(text).await;
        }
    }

    pub fn announcement(&self) -> Option<String> {
        lock(&self.announcement).clone()
    }

    pub async fn open(&self, plan: Plan) -> Result<String, Refusal> {
        self.own.open(plan).await
    }

    pub async fn start(&self, rooms: Vec<String>) {
        if !rooms.is_empty() {
            tokio::join!(self.own.start(rooms.clone()), self.tell(Order::Start(rooms)));
        }
    }

    pub async fn call_time(&self, room: &str) -> bool {
        self.feed(room, Event::CallTime).await
    }

    /// If there is none, and the match has a replay, this node has that by now.
    pub async fn unfinished(&self, id: &str) -> Option<MatchFacts> {
        let own = self.own.unfinished(id.into()).await;
        let (None, Some(node)) = (&own, &self.node) else { return own };
        let others = self.ask::<Option<_>>(Order::Unfinished(id.into())).await;
        node.catch_up().await;
        others.into_iter().flatten().next()
    }

    pub async fn replay_so_far(&self, id: &str) -> Option<Vec<u8>> {
        match self.own.replay_so_far(id.into()).await {
            None => self.fetch(Order::ReplaySoFar(id.into())).await,
            own => own,
        }
    }

    /// A picture of a pack that another node has loaded.
    pub async fn picture_from_elsewhere(&self, hash: &str) -> Option<Arc<[u8]>> {
        let pictures = &self.node.as_ref()?.pictures;
        let kept = {
            let mut pictures = lock(pictures);
            pictures.retain(|(since, ..)| since.elapsed() < PICTURE_LIFE);
            pictures.iter().find(|(_, known, _)| known == hash).map(|(.., bytes)| bytes.clone())
        };
        if kept.is_some() {
            return kept;
        }
        let bytes: Arc<[u8]> = self.fetch(Order::Picture(hash.into())).await?.into();
        let mut pictures = lock(pictures);
        pictures.push_back((Instant::now(), hash.into(), bytes.clone()));
        while pictures.iter().map(|(.., bytes)| bytes.len()).sum::<usize>() > MOST_PICTURE_BYTES {
            pictures.pop_front();
        }
        Some(bytes)
    }

    async fn feed(&self, room: &str, event: Event) -> bool {
        self.own.feed(room, event.clone()).await
            || self.any(Order::Feed { room: room.into(), event }).await
    }

    async fn any(&self, order: Order) -> bool {
        self.ask(order).await.contains(&true)
    }

    async fn fetch(&self, order: Order) -> Option<Vec<u8>> {
        self.tell(order).await.into_iter().find(|bytes| !bytes.is_empty())
    }

    async fn ask<T: DeserializeOwned>(&self, order: Order) -> Vec<T> {
        self.tell(order).await.iter().filter_map(|it| serde_json::from_slice(it).ok()).collect()
    }

    /// Gives the answers of the other nodes.
    async fn tell(&self, order: Order) -> Vec<Vec<u8>> {
        let Some(node) = &self.node else { return Vec::new() };
        node.ask_peers(&order).await.into_iter().flatten().collect()
    }
}

impl Node {
    pub(super) async fn take_censuses(
        self: Arc<Self>,
        mut askers: Askers<Census>,
        contests_only: bool,
    ) {
        loop {
            let round = askers.next_round().await;
            let order = Order::Census { contests_only };
            let (mut census, answers) =
                tokio::join!(self.own_census(contests_only), self.ask_peers(&order));
            for answer in answers {
                let part = answer.and_then(|bytes| serde_json::from_slice(&bytes).ok());
                let Census { rooms, is_whole } = part.unwrap_or_default();
                census.rooms.extend(rooms);
                census.is_whole &= is_whole;
            }
            // The same order on every node, and a room that has just moved only once.
            census.rooms.sort_by(|a, b| a.listing.room.cmp(&b.listing.room));
            census.rooms.dedup_by(|a, b| a.listing.room == b.listing.room);
            round.answer(&census);
            sleep(CENSUS_PAUSE).await;
        }
    }
}
