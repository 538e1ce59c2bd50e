//! Which nodes are there. Each writes its key twice a second, which renews its lease, and reads the
//! others'. Every span is timed by the node that relies on it, so clocks need not agree.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::try_join_all;
use labcade_games::pack::content_hash;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::{Node, Outcome, decrees::InForce, nats::entry};
use crate::sync::lock;

pub const BEAT: Duration = Duration::from_millis(500);
/// A node that cannot write for this long pauses its rooms.
pub const LEASE: Duration = Duration::from_secs(3);
/// A node that is not heard for this long loses them.
pub const TAKEOVER_WAIT: Duration = Duration::from_secs(6);

/// The value of a node's key.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    pub name: String,
    /// The codes of the rooms whose journals it keeps.
    pub rooms: Vec<String>,
    /// Whether it has listened for long enough to tell a dead node.
    pub steady: bool,
    pub in_force: InForce,
}

pub struct Peer {
    pub presence: Presence,
    revision: u64,
    heard_at: Instant,
}

/// How things stood with a node when it was last heard.
#[derive(Clone, Copy)]
pub struct LastWord {
    pub heard_at: Instant,
    pub all_paused: bool,
}

/// The other nodes, as this one last saw them.
#[derive(Default)]
pub struct View {
    /// By their shifts, and so oldest first.
    peers: BTreeMap<String, Peer>,
    /// The first and the last of an unbroken run of looks.
    looks: Option<(Instant, Instant)>,
}

impl View {
    /// Takes in a look that ran from `began` to `now`. Silence counts only while this node listens.
    fn update(&mut self, seen: Vec<(String, u64, Presence)>, began: Instant, now: Instant) {
        let first = self.looks.filter(|(_, last)| now - *last < LEASE).map(|(first, _)| first);
        self.looks = Some((first.unwrap_or(now), began));
        let peers = seen.into_iter().map(|(shift, revision, presence)| {
            let known = self.peers.get(&shift).filter(|it| it.revision == revision);
            let heard_at = first.and(known).map_or(now, |peer| peer.heard_at);
            (shift, Peer { presence, revision, heard_at })
        });
        self.peers = peers.collect();
    }

    pub fn is_steady(&self) -> bool {
        self.looks.is_some_and(|(first, _)| self.has_waited(TAKEOVER_WAIT, first))
    }

    pub fn is_alive(&self, shift: &str) -> bool {
        self.peers.get(shift).is_some_and(|peer| !self.has_waited(TAKEOVER_WAIT, peer.heard_at))
    }

    pub fn is_dead(&self, shift: &str) -> bool {
        self.is_steady() && !self.is_alive(shift)
    }

    pub fn living(&self) -> impl Iterator<Item = (&str, &Presence)> {
        let living = self.peers.iter().filter(|(shift, _)| self.is_alive(shift));
        living.map(|(shift, peer)| (shift.as_str(), &peer.presence))
    }

    pub fn revision(&self, shift: &str) -> Option<u64> {
        self.peers.get(shift).map(|peer| peer.revision)
    }

    /// Of a node that has left or is forgotten, only that nothing is known.
    pub fn last_word(&self, shift: &str) -> LastWord {
        let peer = self.peers.get(shift);
        LastWord {
            heard_at: peer.map_or_else(Instant::now, |peer| peer.heard_at),
            all_paused: peer.is_some_and(|peer| peer.presence.in_force.all_paused),
        }
    }

    /// Whether a room falls to the node `own`. Rooms are spread evenly, and nodes that see the same
    /// peers agree. None falls to one whose lease is over, and only a steady node can take one from
    /// the dead.
    pub fn falls_to(&self, own: &str, room: &str, from_the_dead: bool) -> bool {
        let rank = |shift: &str| content_hash(format!("{room} {shift}").as_bytes()).to_string();
        let mut rivals = self.peers.iter().filter(|(_, peer)| {
            !self.has_waited(LEASE, peer.heard_at) && (peer.presence.steady || !from_the_dead)
        });
        rivals.all(|(shift, _)| rank(shift) < rank(own))
    }

    fn has_waited(&self, span: Duration, since: Instant) -> bool {
        self.looks.is_some_and(|(_, last)| last.saturating_duration_since(since) >= span)
    }
}

impl Node {
    pub(super) async fn keep_beating(self: Arc<Self>) {
        let mut logged = None;
        loop {
            sleep(BEAT).await;
            let _ = self.beat().await;
            let trouble = self.trouble();
            match trouble {
                _ if trouble == logged => {}
                Some(trouble) => tracing::error!("matches pause, since {trouble}"),
                None => tracing::info!("NATS is back; matches go on"),
            }
            logged = trouble;
        }
    }

    /// A node whose engine hangs falls silent too, since this waits for it.
    pub(super) async fn beat(&self) -> Outcome<()> {
        if !self.nats.is_connected() {
            return Err("NATS cannot be reached".into());
        }
        self.records.check_cluster().await?;
        self.rooms.request(|_| ()).await?;
        let in_force = self.in_force.lock().await.clone();
        let presence = Presence {
            name: self.name.clone(),
            in_force,
            rooms: self.keepers.rooms(),
            steady: lock(&self.view).is_steady(),
        };
        let ends = Instant::now() + LEASE;
        self.nats.nodes.put(&self.shift, serde_json::to_vec(&presence)?.into()).await?;
        self.nats.note_lease(ends);
        Ok(self.rooms.request(move |engine| engine.renew_lease(ends)).await?)
    }

    pub(super) async fn look_for_peers(&self) -> Outcome<()> {
        let _one_at_a_time = self.looking.lock().await;
        let (nodes, began) = (&self.nats.nodes, Instant::now());
        let shifts = self.nats.shifts().await?;
        let read = async |shift: String| -> Outcome<_> {
            Ok(entry(nodes, &shift).await?.map(|entry| {
                (shift, entry.sequence, serde_json::from_slice(&entry.payload).unwrap_or_default())
            }))
        };
        let seen =
            try_join_all(shifts.into_iter().filter(|it| *it != self.shift).map(read)).await?;
        lock(&self.view).update(seen.into_iter().flatten().collect(), began, Instant::now());
        Ok(())
    }

    /// Whether this is the oldest living node, which conducts contests and tidies up.
    pub fn leads(&self) -> bool {
        self.nats.is_in_touch() && lock(&self.view).living().all(|(shift, _)| *shift > *self.shift)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::{Presence, View};

    fn look(view: &mut View, start: Instant, second: u64, revisions: &[(&str, u64)]) {
        let seen = revisions.iter().map(|&(shift, it)| (shift.into(), it, Presence::default()));
        let now = start + Duration::from_secs(second);
        view.update(seen.collect(), now, now);
    }

    #[test]
    fn a_node_is_dead_after_six_seconds_in_which_others_were_heard() {
        let (mut view, start) = (View::default(), Instant::now());
        for second in 0..=8 {
            look(&mut view, start, second, &[("quiet", second.min(2)), ("busy", second)]);
            assert_eq!(view.is_dead("quiet"), second == 8);
            assert_eq!(view.is_dead("unknown"), second >= 6);
            assert!(view.is_alive("busy"));
        }
    }

    #[test]
    fn time_in_which_nats_was_away_kills_no_one() {
        let (mut view, start) = (View::default(), Instant::now());
        (0..=7).for_each(|second| look(&mut view, start, second, &[("a", second), ("b", second)]));
        for second in 60..=66 {
            look(&mut view, start, second, &[("a", 7)]);
            assert_eq!([view.is_dead("a"), view.is_dead("b")], [second == 66; 2]);
        }
    }

    #[test]
    fn no_room_falls_to_a_node_that_is_silent_but_not_yet_dead() {
        let (mut view, start) = (View::default(), Instant::now());
        for second in 0..=3 {
            look(&mut view, start, second, &[("quiet", 1)]);
            let all_ours = (0..20).all(|room| view.falls_to("own", &room.to_string(), false));
            assert_eq!((all_ours, view.is_alive("quiet")), (second == 3, true));
        }
    }

    #[test]
    fn each_room_falls_to_one_node_and_all_get_some() {
        let shifts = ["a", "b", "c"];
        let views = shifts.map(|own| {
            let others: Vec<_> =
                shifts.iter().filter(|it| **it != own).map(|it| (*it, 1)).collect();
            let mut view = View::default();
            look(&mut view, Instant::now(), 0, &others);
            view
        });
        let mut shares = [0; 3];
        for room in (0..300).map(|number| number.to_string()) {
            let takers =
                Vec::from_iter((0..3).filter(|&n| views[n].falls_to(shifts[n], &room, false)));
            assert_eq!(takers.len(), 1);
            shares[takers[0]] += 1;
        }
        assert!(shares.iter().all(|&share| share > 70), "{shares:?}");
    }
}
