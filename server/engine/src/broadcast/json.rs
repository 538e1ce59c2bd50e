//! Whole scenes for clients of the JSON protocol. A scene is rendered once, and only when it is due
//! to someone.

use labcade_match::{Change, Clock};
use labcade_shared::{
    Tick,
    scene::{Phase, Scene},
};

use super::CurrentScene;
use crate::{
    ConnectionId, Connections,
    connection::{WebSocket, text_frame},
};

/// The protocol promises a scene every second. This leaves room for a late tick.
const REPEAT_TICKS: Clock = 50;

#[derive(Default)]
pub struct JsonFeed {
    text: String,
    frame: Vec<u8>,
    /// `text` and `frame` hold the present scene.
    is_current: bool,
    changed_since_render: Changed,
    /// This number grows with each scene that is worth sending.
    version: u64,
    lockstep: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Changed {
    #[default]
    No,
    /// Only comparing the two texts will tell.
    Maybe,
    Yes,
}

/// What one JSON client has been sent.
pub struct JsonRecipient {
    pub connection: ConnectionId,
    /// The fewest ticks that the client wants between scenes.
    every: Tick,
    sent_version: u64,
    sent_at: Clock,
    sent_tick: Tick,
    sent_phase: Phase,
}

impl JsonRecipient {
    /// The caller must send the new reader a whole scene at once.
    pub fn new(connection: ConnectionId, every: Tick, now: Clock) -> Self {
        Self {
            connection,
            every: if every > 1 { every } else { 0 },
            sent_version: 0,
            sent_at: now,
            sent_tick: 0,
            sent_phase: Phase::Waiting,
        }
    }

    /// Returns when the reader must be sent the scene again, even if it has not changed.
    pub fn repeat_due(&self) -> Clock {
        self.sent_at + REPEAT_TICKS.max(self.every.into())
    }

    fn note_sent(&mut self, version: u64, scene: &Scene) {
        (self.sent_version, self.sent_tick, self.sent_phase) = (version, scene.tick, scene.phase);
    }
}

impl JsonFeed {
    /// Records a change of the scene. In lockstep, and on a tick with events, a scene is sent even
    /// if it looks like the last one.
    pub fn note(&mut self, change: Change, scene: &Scene, lockstep: bool) {
        self.lockstep = lockstep;
        self.is_current &= change == Change::None;
        self.changed_since_render = self.changed_since_render.max(match change {
            Change::None => Changed::No,
            Change::Played if lockstep || !scene.events.is_empty() => Changed::Yes,
            Change::Played | Change::Status => Changed::Maybe,
        });
    }

    pub fn is_lockstep(&self) -> bool {
        self.lockstep
    }

    /// Sends the scene to each reader who is due one and is not behind.
    pub fn serve(
        &mut self,
        readers: &mut [JsonRecipient],
        current: CurrentScene<'_>,
        connections: &mut Connections,
    ) {
        for reader in readers {
            if let Some(connection) = connections.get_mut(reader.connection)
                && !connection.socket.is_behind()
                && let Some(frame) = self.take_due(reader, current)
            {
                connection.socket.send_scenes(frame);
            }
        }
    }

    /// Returns the scene's frame if it has changed or must be repeated, and counts it as sent.
    pub fn take_due(
        &mut self,
        reader: &mut JsonRecipient,
        current: CurrentScene<'_>,
    ) -> Option<&[u8]> {
        let (scene, now) = (current.encoder.scene(), current.now);
        let is_overdue = now >= reader.repeat_due();
        let may_send = scene.tick.abs_diff(reader.sent_tick) >= reader.every
            || scene.phase != reader.sent_phase;
        let may_differ =
            self.changed_since_render != Changed::No || reader.sent_version != self.version;
        if !(is_overdue || (may_send && may_differ)) {
            return None;
        }
        self.render(scene);
        if !is_overdue && reader.sent_version == self.version {
            return None;
        }
        reader.note_sent(self.version, scene);
        reader.sent_at = now;
        Some(&self.frame)
    }

    pub fn frame(&mut self, scene: &Scene) -> &[u8] {
        self.render(scene);
        &self.frame
    }

    /// Sends the scene, whatever the reader has had before.
    pub fn send_whole_scene(
        &mut self,
        reader: &mut JsonRecipient,
        socket: &mut WebSocket,
        scene: &Scene,
    ) {
        socket.send_whole_scene(self.frame(scene));
        reader.note_sent(self.version, scene);
    }

    fn render(&mut self, scene: &Scene) {
        if self.is_current {
            return;
        }
        let text = scene.to_json();
        self.version += u64::from(match std::mem::take(&mut self.changed_since_render) {
            Changed::No => false,
            Changed::Maybe => without_tick(&text) != without_tick(&self.text),
            Changed::Yes => true,
        });
        (self.frame, self.text, self.is_current) = (text_frame(&text), text, true);
    }
}

/// Splits a scene's JSON around its tick. Only the type and the match's id come before the tick.
fn without_tick(json: &str) -> Option<(&str, &str)> {
    let (before, rest) = json.split_once("\"tick\":")?;
    Some((before, rest.trim_start_matches(|c: char| c.is_ascii_digit())))
}
