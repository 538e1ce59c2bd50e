//! Keeps "pause all" and the announcement the same on every node. Each change has a number, by
//! which a node that missed one knows to copy the settings from another node's key.

use std::sync::Mutex;

use labcade_engine::{EngineHandle, GlobalSetting};
use labcade_support::lock;
use serde::{Deserialize, Serialize};

use crate::membership::Membership;

/// The settings after every change up to `number`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingsState {
    pub number: u64,
    pub all_paused: bool,
    pub announcement: Option<String>,
}

pub struct GlobalSettings {
    engine: EngineHandle,
    state: Mutex<SettingsState>,
    /// This is held until the engine has a change, so that it gets changes in the state's order.
    applying: tokio::sync::Mutex<()>,
}

impl GlobalSettings {
    pub fn new(engine: EngineHandle) -> Self {
        Self { engine, state: Mutex::default(), applying: Default::default() }
    }

    pub fn state(&self) -> SettingsState {
        lock(&self.state).clone()
    }

    /// Applies the change with this number to this node.
    pub async fn apply(&self, number: u64, setting: GlobalSetting) {
        let _applying = self.applying.lock().await;
        {
            let mut state = lock(&self.state);
            // After a gap, the number stays behind, so that the missed change is still copied.
            state.number += u64::from(number == state.number + 1);
            match &setting {
                GlobalSetting::PauseAll(paused) => state.all_paused = *paused,
                GlobalSetting::Announce(text) => state.announcement.clone_from(text),
            }
        }
        setting.apply(&self.engine).await;
    }

    /// Copies the settings of a peer that has had more changes than this node.
    pub async fn catch_up(&self, membership: &Membership) {
        let _applying = self.applying.lock().await;
        let own = self.state();
        let newest = {
            let view = membership.view();
            view.living().map(|(_, peer)| &peer.settings).max_by_key(|it| it.number).cloned()
        };
        if let Some(newest) = newest.filter(|it| it.number > own.number) {
            if newest.all_paused != own.all_paused {
                GlobalSetting::PauseAll(newest.all_paused).apply(&self.engine).await;
            }
            if newest.announcement != own.announcement {
                GlobalSetting::Announce(newest.announcement.clone()).apply(&self.engine).await;
            }
            *lock(&self.state) = newest;
        }
    }
}
