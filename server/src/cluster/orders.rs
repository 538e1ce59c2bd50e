//! Asking the other nodes about their rooms, and answering them.

use std::sync::{Arc, atomic::Ordering};

use async_nats::{Message, Subscriber};
use futures_util::{StreamExt, future::join_all};
use serde::{Deserialize, Serialize};
use tokio::{task::spawn_blocking, time::timeout};

use super::{
    Node, Outcome,
    decrees::Decree,
    nats::PATIENCE,
    parcels::{Joiner, cut},
};
use crate::{engine::RoomInfo, room::Event, sync::lock};

/// One method of [`Rooms`](crate::engine::Rooms), unless it says otherwise.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// A node has come or gone.
    Look,
    /// Answered by a [`Census`], if need be of only the rooms that count for a contest.
    Census {
        contests_only: bool,
    },
    Connections,
    Load,
    Feed {
        room: String,
        event: Event,
    },
    /// With its number.
    Decree(u64, Decree),
    Close {
        room: String,
        reason: String,
    },
    Rename {
        player: String,
        name: String,
    },
    Kick {
        player: String,
        reason: String,
    },
    Disconnect {
        connection: u64,
        reason: String,
    },
    Start(Vec<String>),
    Unfinished(String),
    /// Answered by the bytes, or by none.
    ReplaySoFar(String),
    /// Likewise, for the picture with this hash.
    Picture(String),
}

/// Rooms at one moment.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Census {
    pub rooms: Vec<RoomInfo>,
    /// False if some may be missing, as while they move to another node.
    pub is_whole: bool,
}

pub fn subject(shift: &str) -> String {
    format!("labcade.node.{shift}.orders")
}

impl Node {
    /// Each living peer's answer; none for one that gave none in time.
    pub(super) async fn ask_peers(&self, order: &Order) -> Vec<Option<Vec<u8>>> {
        lock(&self.late_orders).note(order);
        let peers: Vec<_> = lock(&self.view).living().map(|(shift, _)| subject(shift)).collect();
        join_all(peers.into_iter().map(|peer| async { self.ask(peer, order).await.ok() })).await
    }

    async fn ask(&self, peer: String, order: &Order) -> Outcome<Vec<u8>> {
        if !self.nats.is_in_touch() {
            return Err("NATS cannot be reached".into());
        }
        let (client, mut joiner) = (&self.nats.client, Joiner::default());
        let inbox = client.new_inbox();
        let mut pieces = client.subscribe(inbox.clone()).await?;
        client.publish_with_reply(peer, inbox, serde_json::to_vec(order)?.into()).await?;
        loop {
            // If no one listens, NATS answers with an empty message, which is no piece.
            let piece = timeout(PATIENCE, pieces.next()).await?.ok_or("the node is stopping")?;
            if let Some(answer) = joiner.add(&piece.payload)? {
                return Ok(answer);
            }
        }
    }

    pub(super) async fn take_orders(self: Arc<Self>, mut orders: Subscriber) {
        while let Some(message) = orders.next().await {
            let node = self.clone();
            tokio::spawn(async move { node.answer(message).await });
        }
    }

    async fn answer(&self, message: Message) -> Outcome<()> {
        let answer = self.obey(serde_json::from_slice(&message.payload)?).await?;
        let inbox = message.reply.ok_or("no one is waiting")?;
        let mut number = 0;
        let next_number = || {
            number += 1;
            number
        };
        for piece in cut(&answer, self.nats.message_bytes(), next_number) {
            self.nats.client.publish(inbox.clone(), piece).await?;
        }
        Ok(())
    }

    async fn obey(&self, order: Order) -> Outcome<Vec<u8>> {
        use serde_json::to_vec as json;
        let rooms = &self.rooms;
        lock(&self.late_orders).note(&order);
        Ok(match order {
            Order::Look => {
                self.has_orphans.store(true, Ordering::Relaxed);
                self.look_for_peers().await?;
                self.look_now.notify_one();
                Vec::new()
            }
            Order::Census { contests_only } => json(&self.own_census(contests_only).await)?,
            Order::Connections => json(&rooms.connections().await)?,
            Order::Load => json(&(&self.name, rooms.load().await))?,
            Order::Feed { room, event } => json(&rooms.feed(&room, event).await)?,
            Order::Decree(number, decree) => json(&self.obey_decree(number, &decree).await)?,
            Order::Close { room, reason } => json(&rooms.close_because(&room, &reason).await)?,
            Order::Rename { player, name } => json(&rooms.rename(&player, &name).await)?,
            Order::Kick { player, reason } => json(&rooms.kick(&player, &reason).await)?,
            Order::Disconnect { connection, reason } => {
                json(&rooms.disconnect(connection, &reason).await)?
            }
            Order::Start(codes) => json(&rooms.start(codes).await)?,
            Order::Unfinished(id) => json(&rooms.unfinished(id).await)?,
            Order::ReplaySoFar(id) => rooms.replay_so_far(id).await.unwrap_or_default(),
            Order::Picture(hash) => {
                let catalog = self.catalog.clone();
                spawn_blocking(move || catalog.picture(&hash)).await?.unwrap_or_default().to_vec()
            }
        })
    }

    pub(super) async fn own_census(&self, contests_only: bool) -> Census {
        let is_settled = || {
            !self.has_orphans.load(Ordering::Relaxed) && self.takeovers.load(Ordering::Relaxed) == 0
        };
        let was_settled = is_settled();
        let rooms =
            if contests_only { self.rooms.contest_rooms().await } else { self.rooms.list().await };
        let is_whole = was_settled && is_settled() && self.rooms.is_running().await;
        Census { rooms, is_whole: is_whole && self.nats.is_in_touch() }
    }
}
