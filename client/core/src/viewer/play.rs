//! What a player does. Each input leaves at once; a spectator's goes nowhere.

use labcade_shared::{
    message::{ClientMessage, MAX_COMMAND_CHARS, PAUSE_KEY, RESTART_KEY, Timing},
    timeline::Seconds,
};

use super::Viewer;
use crate::keyboard::Keyboard;

impl Viewer {
    /// A button went down or up; says whether it is bound. Buttons are named as in
    /// [`Controls::bindings`](labcade_shared::message::Controls::bindings).
    pub fn button(&mut self, button: &str, down: bool, now: Seconds) -> bool {
        let Some(live) = &mut self.live else { return false };
        let Some(welcome) = live.welcome().filter(|it| it.seat.is_some()) else { return false };
        let layouts = if live.shares_keyboard {
            welcome.controls.shared_keyboard.clone()
        } else {
            vec![self.client.bindings(&welcome.game, &welcome.controls)]
        };
        let mut bound = false;
        for (local, layout) in layouts.iter().enumerate() {
            for (key, _) in layout.iter().filter(|(_, names)| names.iter().any(|it| it == button)) {
                bound = true;
                if down {
                    live.press(local, |keyboard| keyboard.press(button, key), now);
                }
            }
            if !down {
                live.press(local, |keyboard| keyboard.release(button), now);
            }
        }
        bound
    }

    /// One of the game's keys went down or up with no button, as from touch controls.
    pub fn key(&mut self, key: &str, down: bool, now: Seconds) {
        let button = format!("key {key}");
        if let Some(live) = &mut self.live {
            let change = |keyboard: &mut Keyboard| {
                if down { keyboard.press(&button, key) } else { keyboard.release(&button) }
            };
            live.press(0, change, now);
        }
    }

    /// Lets go of every key, as when the window loses focus.
    pub fn release_all(&mut self, now: Seconds) {
        if let Some(live) = &mut self.live {
            (0..live.locals.len()).for_each(|local| live.press(local, Keyboard::release_all, now));
        }
    }

    /// Sends a typed line, cut to the length that a server takes.
    pub fn command(&mut self, text: &str, now: Seconds) {
        let text = text.chars().take(MAX_COMMAND_CHARS).collect();
        self.send_as(1, &[ClientMessage::Command { text, timing: Timing::default() }], now);
    }

    /// The pointer's button went down or up, at a place in world pixels.
    pub fn pointer(&mut self, x: i32, y: i32, down: bool, now: Seconds) {
        self.send_as(1, &[ClientMessage::Pointer { x, y, down, timing: Timing::default() }], now);
    }

    /// Pauses a one-seat match, or lets it go on.
    pub fn toggle_pause(&mut self, now: Seconds) {
        self.send_as(1, &tap(PAUSE_KEY), now);
    }

    /// Asks for a new match after the end, for everyone at this keyboard.
    pub fn restart(&mut self, now: Seconds) {
        self.send_as(usize::MAX, &tap(RESTART_KEY), now);
    }

    /// Gives up the seat. Dropping the viewer without this keeps the seat for resuming.
    pub fn leave(&mut self) {
        for local in self.live.iter_mut().flat_map(|live| &mut live.locals) {
            local.session.leave(self.now);
        }
    }

    /// Sends messages from each of the first `players` at this client.
    fn send_as(&mut self, players: usize, messages: &[ClientMessage], now: Seconds) {
        let locals = self.live.iter_mut().flat_map(|live| &mut live.locals);
        for local in locals.take(players).filter(|local| local.seat().is_some()) {
            messages.iter().for_each(|message| local.session.send(message, now));
        }
    }
}

fn tap(key: &str) -> [ClientMessage; 2] {
    [true, false].map(|down| ClientMessage::Key {
        key: key.into(),
        down,
        timing: Timing::default(),
    })
}
