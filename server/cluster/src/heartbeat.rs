//! Writes this node's key, which tells the others that it is alive and renews its lease.

use std::{sync::Arc, time::Instant};

use tokio::time::sleep;

use crate::{
    NATS_UNREACHABLE, Result,
    extension::{TickMessage, TickSender},
    membership::{Membership, Presence, heartbeat_interval, lease_length},
    rooms::OwnedRooms,
    settings::GlobalSettings,
    store::{CLUSTER_LOST, SharedStore},
};

pub struct Heartbeat {
    pub membership: Arc<Membership>,
    pub store: Arc<SharedStore>,
    pub rooms: Arc<OwnedRooms>,
    pub settings: Arc<GlobalSettings>,
    pub tick: TickSender,
}

impl Heartbeat {
    /// Beats until it is cancelled, and logs each outage and its end.
    pub async fn run(self: Arc<Self>) {
        let mut logged = None;
        loop {
            sleep(heartbeat_interval()).await;
            let _ = self.beat().await;
            let outage = self.outage();
            match outage {
                _ if outage == logged => {}
                Some(outage) => tracing::error!("matches pause, since {outage}"),
                None => tracing::info!("NATS is back; matches go on"),
            }
            logged = outage;
        }
    }

    pub async fn beat(&self) -> Result<()> {
        let (membership, nats) = (&self.membership, &self.membership.nats);
        if !nats.is_connected() {
            return Err(NATS_UNREACHABLE.into());
        }
        self.store.check_cluster().await?;
        // A node whose tick loop hangs must fall silent, so that others take its rooms.
        if !self.tick.engine.is_running().await {
            return Err("the server is stopping".into());
        }
        let presence = Presence {
            name: membership.name.clone(),
            rooms: self.rooms.codes(),
            steady: membership.view().is_steady(),
            settings: self.settings.state(),
        };
        let ends = Instant::now() + lease_length();
        nats.nodes.put(&membership.incarnation, serde_json::to_vec(&presence)?.into()).await?;
        nats.note_lease(ends);
        self.tick.send_and_wait(TickMessage::RenewLease(ends)).await
    }

    /// Says why heartbeats are not being stored, if they are not.
    pub fn outage(&self) -> Option<&'static str> {
        let cause = if self.store.is_cluster_lost() { CLUSTER_LOST } else { NATS_UNREACHABLE };
        (!self.membership.nats.is_reachable()).then_some(cause)
    }
}
