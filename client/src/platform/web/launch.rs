//! Reads the page's first message, which does the job of the command line.

use std::{cell::RefCell, rc::Rc};

use labcade_client_core::{Address, Client, NewMatch, Seconds, Storage, Target, Viewer};
use labcade_shared::message::Options;
use serde::Deserialize;
use serde_json::json;

use super::page;

/// Where the server is, who is playing, and what to show.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Launch {
    server: String,
    name: String,
    code: String,
    player: String,
    settings: String,
    target: Option<PageTarget>,
    /// Whether the wall starts with the players' names hidden.
    pub hide_names: bool,
    /// Whether the page is a report, which wants single pictures of its own replays.
    pub stills: bool,
    /// Whether the page is the editor, which wants parts of its own scenes.
    pub excerpts: bool,
    pub kept: Kept,
}

/// What a tab has kept about the room in which it holds a seat.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Kept {
    /// The token of the second player at this keyboard.
    second_token: Option<String>,
    opened_as: Option<PageTarget>,
}

impl Kept {
    pub fn restore(self, viewer: &mut Viewer, now: Seconds) {
        if let Some(token) = self.second_token {
            viewer.resume_second_player(&token, now);
        }
        if let Some(Target::Play(new)) = self.opened_as.map(PageTarget::into_target) {
            viewer.set_opened_as(new);
        }
    }
}

/// What the page asks to show. Numbers come as text from the URL, because a seed does not fit a
/// JavaScript number.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum PageTarget {
    Play {
        game: String,
        pack: Option<String>,
        seats: Option<String>,
        seed: Option<String>,
        options: Options,
        shared_keyboard: bool,
        #[serde(default)]
        quick: bool,
    },
    Join {
        room: String,
    },
    Resume {
        token: String,
    },
    Watch {
        room: String,
        follow: Option<String>,
    },
    Replay {
        id: String,
        tick: Option<String>,
    },
}

impl Launch {
    /// Returns the client and what it is to show. No target means the wall.
    pub fn into_parts(self) -> Option<(Client, Option<Target>)> {
        let storage = Rc::new(PageStorage(RefCell::new(self.settings)));
        let client =
            Client::new(Address::parse(&self.server).ok()?, Rc::new(page::Network), storage);
        client.set_name(&self.name);
        client.set_lab_code(&self.code);
        client.set_player(&self.player);
        Some((client, self.target.map(PageTarget::into_target)))
    }
}

impl PageTarget {
    fn into_target(self) -> Target {
        match self {
            Self::Play { game, pack, seats, seed, options, shared_keyboard, quick } => {
                let new = NewMatch {
                    game,
                    pack,
                    options,
                    seats: number(seats),
                    seed: number(seed),
                    shared_keyboard,
                    ..NewMatch::default()
                };
                Target::Play(if quick { new.quick() } else { new })
            }
            Self::Join { room } => Target::Join { room },
            Self::Resume { token } => Target::Resume { token },
            Self::Watch { follow: Some(name), .. } => Target::Follow { name },
            Self::Watch { room, .. } => Target::Watch { room },
            Self::Replay { id, tick } => Target::Replay { id, tick: number(tick).unwrap_or(0) },
        }
    }
}

fn number<T: std::str::FromStr>(text: Option<String>) -> Option<T> {
    text?.trim().parse().ok()
}

struct PageStorage(RefCell<String>);

impl Storage for PageStorage {
    fn load(&self) -> Option<String> {
        Some(self.0.borrow().clone())
    }

    fn save(&self, text: &str) {
        self.0.replace(text.into());
        page::post_message(&json!({ "type": "settings", "text": text }));
    }
}
