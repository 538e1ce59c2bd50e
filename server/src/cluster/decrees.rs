//! What the instructor has said to the whole lab: pause all, and the announcement. Each decree has
//! a number, by which a node that missed one knows to take its outcome from another's key.

use serde::{Deserialize, Serialize};

use super::{Node, orders::Order};
use crate::sync::lock;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decree {
    PauseAll(bool),
    /// With none, withdraws the announcement.
    Announce(Option<String>),
}

/// The outcome of the decrees up to a number.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InForce {
    pub number: u64,
    pub all_paused: bool,
    pub announcement: Option<String>,
}

impl Node {
    pub(super) async fn decree(&self, decree: Decree) {
        let number = self.in_force.lock().await.number + 1;
        self.obey_decree(number, &decree).await;
        // So that a node that starts just now finds it.
        let _ = self.beat().await;
        self.ask_peers(&Order::Decree(number, decree)).await;
    }

    pub(super) async fn obey_decree(&self, number: u64, decree: &Decree) {
        let mut in_force = self.in_force.lock().await;
        // After a gap, the number stays behind so that the rest is fetched.
        in_force.number += u64::from(number == in_force.number + 1);
        match decree {
            Decree::PauseAll(paused) => {
                in_force.all_paused = *paused;
                self.rooms.pause_all(*paused).await;
            }
            Decree::Announce(text) => {
                in_force.announcement.clone_from(text);
                lock(&self.announcement).clone_from(text);
                if let Some(text) = text {
                    self.rooms.announce(text).await;
                }
            }
        }
    }

    pub(super) async fn adopt_missed_decrees(&self) {
        let mut in_force = self.in_force.lock().await;
        let newest = {
            let view = lock(&self.view);
            view.living().map(|(_, peer)| &peer.in_force).max_by_key(|it| it.number).cloned()
        };
        let Some(newest) = newest.filter(|it| it.number > in_force.number) else { return };
        if newest.all_paused != in_force.all_paused {
            self.rooms.pause_all(newest.all_paused).await;
        }
        lock(&self.announcement).clone_from(&newest.announcement);
        *in_force = newest;
    }
}
