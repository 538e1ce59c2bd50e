//! Knows which nodes are alive. Each node writes its own key twice a second, and reads the others'.
//! Every interval is timed by the node that relies on it, so their clocks need not agree.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant, UNIX_EPOCH},
};

use futures_util::future::try_join_all;
use labcade_game_api::pack::content_hash;
use labcade_support::{lock, timeout};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    nats::{Nats, read_key},
    settings::SettingsState,
};

/// Returns how often a node writes its key.
pub fn heartbeat_interval() -> Duration {
    timeout(Duration::from_millis(500))
}

/// Returns how long a node may go without writing its key before it pauses its rooms.
pub fn lease_length() -> Duration {
    timeout(Duration::from_secs(3))
}

/// Returns how long a node may go unheard before the others take its rooms.
pub fn takeover_wait() -> Duration {
    2 * lease_length()
}

/// The value of a node's key.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    pub name: String,
    /// The codes of the rooms that the node owns.
    pub rooms: Vec<String>,
    /// The node has watched its peers for long enough to tell a dead one.
    pub steady: bool,
    #[serde(rename = "in_force")]
    pub settings: SettingsState,
}

struct Peer {
    presence: Presence,
    revision: u64,
    heard_at: Instant,
}

/// What is known about a node from the last time that it was heard.
#[derive(Clone, Copy)]
pub struct LastHeard {
    pub at: Instant,
    pub all_paused: bool,
}

/// Why a room needs a new owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// The owner released it.
    Stopped,
    /// The owner has gone silent.
    Dead,
}

/// This node's identity, and its view of the others.
pub struct Membership {
    /// The name that people call this node.
    pub name: String,
    /// Names this run of the node's process. An older incarnation sorts first.
    pub incarnation: String,
    pub nats: Arc<Nats>,
    view: Mutex<PeerView>,
    refreshing: tokio::sync::Mutex<()>,
}

impl Membership {
    pub fn new(name: String, nats: Arc<Nats>) -> Self {
        let millis = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let incarnation = format!("{millis:012x}{:08x}", rand::random::<u32>());
        Self { name, incarnation, nats, view: Mutex::default(), refreshing: Default::default() }
    }

    pub fn view(&self) -> MutexGuard<'_, PeerView> {
        lock(&self.view)
    }

    /// Reads the other nodes' keys.
    pub async fn refresh(&self) -> Result<()> {
        let _one_at_a_time = self.refreshing.lock().await;
        let began = Instant::now();
        let others =
            self.nats.incarnations().await?.into_iter().filter(|it| *it != self.incarnation);
        let read = async |node: String| -> Result<_> {
            Ok(read_key(&self.nats.nodes, &node).await?.map(|key| {
                (node, key.sequence, serde_json::from_slice(&key.payload).unwrap_or_default())
            }))
        };
        let seen = try_join_all(others.map(read)).await?;
        self.view().update(seen.into_iter().flatten().collect(), began, Instant::now());
        Ok(())
    }

    /// Returns true if this is the oldest living node, which runs contests and takes snapshots.
    pub fn is_leader(&self) -> bool {
        let view = self.view();
        self.nats.is_reachable()
            && view.watched.is_some()
            && view.living().all(|(node, _)| *node > *self.incarnation)
    }
}

/// The other nodes, as this one last saw them. Nodes are named by their incarnations.
#[derive(Default)]
pub struct PeerView {
    peers: BTreeMap<String, Peer>,
    /// The first and the last of an unbroken series of refreshes.
    watched: Option<(Instant, Instant)>,
}

impl PeerView {
    /// Takes in a refresh that ran from `began` to `now`. A peer's silence counts only for as long
    /// as this node was listening.
    fn update(&mut self, seen: Vec<(String, u64, Presence)>, began: Instant, now: Instant) {
        let unbroken = self.watched.filter(|(_, last)| now - *last < lease_length());
        self.watched = Some((unbroken.map_or(now, |(first, _)| first), began));
        let peers = seen.into_iter().map(|(node, revision, presence)| {
            let unchanged = self.peers.get(&node).filter(|it| it.revision == revision);
            let heard_at = unbroken.and(unchanged).map_or(now, |peer| peer.heard_at);
            (node, Peer { presence, revision, heard_at })
        });
        self.peers = peers.collect();
    }

    /// Returns true if this node has watched for long enough to tell a dead peer.
    pub fn is_steady(&self) -> bool {
        self.watched.is_some_and(|(first, _)| self.has_waited(takeover_wait(), first))
    }

    pub fn is_alive(&self, node: &str) -> bool {
        self.peers.get(node).is_some_and(|peer| !self.has_waited(takeover_wait(), peer.heard_at))
    }

    pub fn is_dead(&self, node: &str) -> bool {
        self.is_steady() && !self.is_alive(node)
    }

    pub fn living(&self) -> impl Iterator<Item = (&str, &Presence)> {
        let living = self.peers.iter().filter(|(node, _)| self.is_alive(node));
        living.map(|(node, peer)| (node.as_str(), &peer.presence))
    }

    /// Returns the revision of a node's key.
    pub fn revision(&self, node: &str) -> Option<u64> {
        self.peers.get(node).map(|peer| peer.revision)
    }

    /// A node that has left or is forgotten counts as heard just now, and as not paused.
    pub fn last_heard(&self, node: &str) -> LastHeard {
        let peer = self.peers.get(node);
        LastHeard {
            at: peer.map_or_else(Instant::now, |peer| peer.heard_at),
            all_paused: peer.is_some_and(|peer| peer.presence.settings.all_paused),
        }
    }

    /// Returns true if the node `own` should take over a room. Rendezvous hashing spreads rooms
    /// evenly, and nodes that see the same peers agree. A node whose lease is over gets no room,
    /// and only a steady node gets a dead node's.
    pub fn is_assigned(&self, own: &str, room: &str, owner: Owner) -> bool {
        let rank = |node: &str| content_hash(format!("{room} {node}").as_bytes()).to_string();
        let mut rivals = self.peers.iter().filter(|(_, peer)| {
            !self.has_waited(lease_length(), peer.heard_at)
                && (peer.presence.steady || owner == Owner::Stopped)
        });
        rivals.all(|(node, _)| rank(node) < rank(own))
    }

    fn has_waited(&self, span: Duration, since: Instant) -> bool {
        self.watched.is_some_and(|(_, last)| last.saturating_duration_since(since) >= span)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::{Owner, PeerView, Presence};

    fn look(view: &mut PeerView, start: Instant, second: u64, revisions: &[(&str, u64)]) {
        let seen = revisions.iter().map(|&(node, it)| (node.into(), it, Presence::default()));
        let now = start + Duration::from_secs(second);
        view.update(seen.collect(), now, now);
    }

    #[test]
    fn a_node_is_dead_after_six_seconds_in_which_others_were_heard() {
        let (mut view, start) = (PeerView::default(), Instant::now());
        for second in 0..=8 {
            look(&mut view, start, second, &[("quiet", second.min(2)), ("busy", second)]);
            assert_eq!(view.is_dead("quiet"), second == 8);
            assert_eq!(view.is_dead("unknown"), second >= 6);
            assert!(view.is_alive("busy"));
        }
    }

    #[test]
    fn time_in_which_nats_was_away_kills_no_one() {
        let (mut view, start) = (PeerView::default(), Instant::now());
        (0..=7).for_each(|second| look(&mut view, start, second, &[("a", second), ("b", second)]));
        for second in 60..=66 {
            look(&mut view, start, second, &[("a", 7)]);
            assert_eq!([view.is_dead("a"), view.is_dead("b")], [second == 66; 2]);
        }
    }

    #[test]
    fn no_room_is_assigned_to_a_node_that_is_silent_but_not_yet_dead() {
        let (mut view, start) = (PeerView::default(), Instant::now());
        for second in 0..=3 {
            look(&mut view, start, second, &[("quiet", 1)]);
            let all_ours =
                (0..20).all(|room| view.is_assigned("own", &room.to_string(), Owner::Stopped));
            assert_eq!((all_ours, view.is_alive("quiet")), (second == 3, true));
        }
    }

    #[test]
    fn each_room_is_assigned_to_one_node_and_all_get_some() {
        let nodes = ["a", "b", "c"];
        let views = nodes.map(|own| {
            let others: Vec<_> = nodes.iter().filter(|it| **it != own).map(|it| (*it, 1)).collect();
            let mut view = PeerView::default();
            look(&mut view, Instant::now(), 0, &others);
            view
        });
        let mut shares = [0; 3];
        for room in (0..300).map(|number| number.to_string()) {
            let takers = Vec::from_iter(
                (0..3).filter(|&n| views[n].is_assigned(nodes[n], &room, Owner::Stopped)),
            );
            assert_eq!(takers.len(), 1);
            shares[takers[0]] += 1;
        }
        assert!(shares.iter().all(|&share| share > 70), "{shares:?}");
    }
}
