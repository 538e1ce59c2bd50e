//! Gathers every node's rooms into one list.

use std::{sync::Arc, time::Duration};

use labcade_engine::{Command, EngineHandle, RoomInfo};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use crate::{
    requests::{PeerClient, PeerRequest, parse},
    rooms::Takeover,
    single_flight::Requests,
};

/// However many lobbies ask one node, it waits this long before it asks the others again.
const PAUSE_BETWEEN_LISTS: Duration = Duration::from_millis(100);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RoomList {
    pub rooms: Vec<RoomInfo>,
    /// This is false if some rooms may be missing, as while they move to another node.
    #[serde(rename = "is_whole")]
    pub is_complete: bool,
}

pub struct RoomLister {
    pub engine: EngineHandle,
    pub peers: Arc<PeerClient>,
    pub takeover: Arc<Takeover>,
}

impl RoomLister {
    /// Lists this node's rooms.
    pub async fn own_rooms(&self, contests_only: bool) -> RoomList {
        let was_settled = self.takeover.is_settled();
        let command = if contests_only { Command::ContestRooms } else { Command::Rooms };
        let rooms = self.engine.run(command).await.rooms();
        let is_complete = was_settled
            && self.takeover.is_settled()
            && self.engine.is_running().await
            && self.peers.membership.nats.is_reachable();
        RoomList { rooms, is_complete }
    }

    /// Answers requests for every node's rooms, until it is cancelled.
    pub async fn serve(self: Arc<Self>, mut requests: Requests<RoomList>, contests_only: bool) {
        let request = PeerRequest::ListRooms { contests_only };
        loop {
            let waiters = requests.next().await;
            let (mut list, answers) =
                tokio::join!(self.own_rooms(contests_only), self.peers.ask_all(&request));
            for answer in answers {
                let part: RoomList = answer.and_then(|bytes| parse(&bytes)).unwrap_or_default();
                list.rooms.extend(part.rooms);
                list.is_complete &= part.is_complete;
            }
            // Every node gives the same order, and a room that has just moved appears once.
            list.rooms.sort_by(|a, b| a.listing.room.cmp(&b.listing.room));
            list.rooms.dedup_by(|a, b| a.listing.room == b.listing.room);
            waiters.answer(&list);
            sleep(PAUSE_BETWEEN_LISTS).await;
        }
    }
}
