//! From a target to a session or a replay.

use labcade_shared::{
    message::{ErrorCode, Join},
    timeline::Seconds,
};
use serde::Deserialize;

use super::{Viewer, live::Live};
use crate::{
    Fighter, NewMatch, Target,
    http::{Pending, escape},
    playback::Playback,
    session::{Goal, sentence},
};

/// A fighter on its way to the server. A user who has no secret yet asks for one first.
pub(super) struct Upload {
    request: Option<Pending>,
    name: String,
    /// The match to open. It holds the fighter until that has been sent.
    then: NewMatch,
}

/// The answer to either request.
#[derive(Deserialize)]
struct Receipt {
    /// The name that a fighter is kept under.
    name: Option<String>,
    /// A new guest's secret.
    player: Option<String>,
}

impl Viewer {
    pub(super) fn show(&mut self, target: Target, now: Seconds) {
        (self.live, self.playback, self.put_off, self.frame) = (None, None, None, None);
        (self.failure, self.camera) = (None, 0);
        let client = &self.client;
        let live = |goal| Some(Live::new(client, goal, now));
        match target {
            Target::Play(new) => self.open_room(new, now),
            Target::Join { room } => {
                self.live = live(Goal::Join(Join { room: Some(code(&room)), ..Join::default() }));
            }
            Target::Resume { token } => self.live = live(Goal::Resume(token)),
            Target::Watch { room } => self.live = live(Goal::Watch(code(&room))),
            Target::Follow { name } => self.follow(Some(&name), now),
            Target::Replay { id, tick } => {
                self.playback = Some(Playback::from_server(client, &id, tick, now));
            }
            Target::ReplayFile(bytes) => self.playback = Some(Playback::from_file(bytes, now)),
        }
    }

    pub(super) fn finish_upload(&mut self, now: Seconds) {
        let answer = self.upload.as_mut().and_then(|it| Pending::take_json(&mut it.request));
        let Some(answer) = answer else { return };
        let Some(Upload { name, mut then, .. }) = self.upload.take() else { return };
        match answer {
            Ok(Receipt { player, .. }) if then.fighter.is_some() => {
                self.client.set_player(&player.unwrap_or_default());
                self.send_fighter(then);
            }
            Ok(Receipt { name: kept_as, .. }) => {
                if !then.options.contains_key("bot1") {
                    then.options.entry("bots".into()).or_insert_with(|| "1".into());
                }
                then.options.insert("bot0".into(), kept_as.unwrap_or(name));
                self.open_room(then, now);
            }
            Err(failure) => {
                let mut words = sentence(&format!("the fighter {name} was not taken: {failure}"));
                if failure.code == "name-taken" {
                    words += " A fighter is named after its file, so rename that.";
                }
                self.failure = Some((failure.needs_code().then_some(ErrorCode::BadCode), words));
            }
        }
    }

    fn send_fighter(&mut self, mut then: NewMatch) {
        let Some(Fighter { name, text }) = then.fighter.take() else { return };
        let route = format!("api/packs/{}?name={}", escape(&then.game), escape(&name));
        self.upload =
            Some(Upload { request: Some(self.client.request(&route, Some(text))), name, then });
    }

    fn open_room(&mut self, new: NewMatch, now: Seconds) {
        if let Some(fighter) = &new.fighter {
            if self.client.secrets().player.is_some() {
                return self.send_fighter(new);
            }
            let guest = serde_json::json!({ "name": self.client.name() });
            let request = Some(self.client.request("api/me", Some(guest.to_string().into())));
            self.upload = Some(Upload { request, name: fighter.name.clone(), then: new });
            return;
        }
        let NewMatch { game, pack, options, seats, seed, shared_keyboard, .. } = new;
        let seats = seats.or(shared_keyboard.then_some(2));
        let join = Join { game: Some(game), pack, options, seats, seed, ..Join::default() };
        let live = self.live.insert(Live::new(&self.client, Goal::Join(join), now));
        live.shares_keyboard = shared_keyboard;
    }
}

/// A room's code as the server writes it.
fn code(room: &str) -> String {
    room.trim().to_uppercase()
}
