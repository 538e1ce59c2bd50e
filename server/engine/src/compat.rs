//! Deprecated names, which keep older programs compiling.

use crate::{Command, ConnectionInfo, EngineHandle, Load, RoomInfo};

#[allow(missing_docs, reason = "each note names the command to use")]
impl EngineHandle {
    #[deprecated = "run `Command::Connections`"]
    pub async fn connections(&self) -> Vec<ConnectionInfo> {
        self.run(Command::Connections).await.connections()
    }

    #[deprecated = "run `Command::Rooms`"]
    pub async fn list(&self) -> Vec<RoomInfo> {
        self.run(Command::Rooms).await.rooms()
    }

    #[deprecated = "run `Command::Load`"]
    pub async fn load(&self) -> Load {
        self.run(Command::Load).await.load()
    }

    #[deprecated = "run `Command::PauseAll`"]
    pub async fn pause_all(&self, paused: bool) {
        self.run(Command::PauseAll(paused)).await;
    }

    #[deprecated = "run `Command::close`"]
    pub async fn close_because(&self, room: &str, reason: &str) -> bool {
        self.run(Command::close(room, reason)).await.found()
    }

    #[deprecated = "run `Command::Rename`"]
    pub async fn rename(&self, player_id: &str, name: &str) {
        self.run(Command::Rename { player: player_id.into(), name: name.into() }).await;
    }

    #[deprecated = "run `Command::kick`"]
    pub async fn kick(&self, player_id: &str, reason: &str) -> usize {
        self.run(Command::kick(player_id, reason)).await.count()
    }

    #[deprecated = "run `Command::ErasePlayer`"]
    pub async fn forget(&self, player_id: &str) {
        self.run(Command::ErasePlayer(player_id.into())).await;
    }

    #[deprecated = "run `Command::Disconnect`"]
    pub async fn disconnect(&self, connection: u64, reason: &str) -> bool {
        self.run(Command::Disconnect { connection, reason: reason.into() }).await.found()
    }

    #[deprecated = "run `Command::Announce`"]
    pub async fn announce(&self, text: &str) {
        self.run(Command::Announce(text.into())).await;
    }

    #[deprecated = "run `Command::Start`"]
    pub async fn start(&self, rooms: Vec<String>) {
        self.run(Command::Start(rooms)).await;
    }

    #[deprecated = "run `Command::call_time`"]
    pub async fn call_time(&self, room: &str) -> bool {
        self.run(Command::call_time(room)).await.found()
    }
}
