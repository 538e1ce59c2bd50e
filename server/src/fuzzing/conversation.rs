//! Clients' messages, fed to a room.
//!
//! A script's first line is the `join` that opens the room. Each later one starts with a digit for
//! its sender, then has a message, `-` for a lost connection, or `+` and ticks to pass.

use std::sync::Arc;

use labcade_games::play::{Action, Save};
use labcade_shared::{
    Seat,
    codec::Decoder,
    message::{ClientMessage, Timing},
};

use super::{CATALOG, LONGEST_MATCH};
use crate::{
    authority::{Identity, Plan},
    json::parse_message,
    recording::{
        Kit, Live,
        journal::{Entry, FIRST_LINE, Moment, write_line},
        simulate,
    },
    room::{Change, Event, Holder},
};

/// Holds a conversation. A client must see the room's scene, and recovery must make it again.
/// Gives the tick that was reached.
pub fn messages(script: &[u8]) -> Option<u32> {
    let Conversation { live, entries, decoder, .. } = Conversation::hold(script)?;
    let scene = live.room.scene();
    let mut seen = decoder.scene().cloned().unwrap_or_default();
    (seen.tick..scene.tick).for_each(|_| seen.advance());
    assert_eq!(&seen, live.encoder.scene());
    assert!(serde_json::from_str::<serde_json::Value>(&scene.to_json()).is_ok());
    let recovered = simulate(live.kit.clone(), &entries, &mut Vec::new());
    assert_eq!(recovered.as_ref().map(|it| it.room.scene()), Some(scene));
    Some(scene.tick)
}

/// The journal that a conversation leaves.
pub fn journal_of(script: &[u8]) -> Option<Vec<u8>> {
    let Conversation { live, entries, .. } = Conversation::hold(script)?;
    let opening = &live.kit.opening;
    let open = Entry::Open { room: "KXQT".into(), opening: Box::new(opening.clone()) };
    let mut file = FIRST_LINE.to_vec();
    [open].iter().chain(&entries).for_each(|entry| write_line(&opening.id, entry, &mut file));
    Some(file)
}

struct Conversation {
    live: Live,
    entries: Vec<Entry>,
    decoder: Decoder,
    saves: Vec<Save>,
}

impl Conversation {
    fn hold(script: &[u8]) -> Option<Self> {
        let script = String::from_utf8_lossy(script);
        let mut lines = script.lines();
        let ClientMessage::Join(mut join) = parse_message(lines.next()?).ok()? else { return None };
        join.seed.get_or_insert(0);
        let (name, pack) = CATALOG.pack(join.game.as_deref()?, join.pack.as_deref()).ok()?;
        let plan = Plan::new(&name, pack, &join, Vec::new()).ok()?;
        let live = Live::new(Arc::new(Kit::new(plan, None, &CATALOG))).ok()?;
        let mut decoder = Decoder::default();
        assert_eq!(decoder.decode(&live.encoder.keyframe(), |_| {}), Ok(()));
        let mut this = Self { live, entries: Vec::new(), decoder, saves: Vec::new() };
        this.obey("0", ClientMessage::Join(join));
        for (sender, rest) in lines.filter_map(|line| line.split_at_checked(1)) {
            this.follow(sender, rest);
        }
        this.entries.push(Entry::Check(Moment::of(&this.live.room), this.live.room.checksum()));
        Some(this)
    }

    fn follow(&mut self, sender: &str, line: &str) {
        if let Some(ticks) = line.strip_prefix('+').and_then(|it| it.parse::<u8>().ok()) {
            for _ in 0..u64::from(ticks).min(LONGEST_MATCH - self.live.room.clock()) {
                let change = self.live.room.tick();
                self.capture(change);
            }
        } else if let ("-", Some(seat)) = (line, self.seat_of(sender)) {
            self.feed(Event::Drop { seat });
        } else if let Ok(message) = parse_message(line) {
            self.obey(sender, message);
        }
    }

    fn seat_of(&self, sender: &str) -> Option<Seat> {
        self.live.room.seat_of_token(sender).filter(|seat| self.live.room.is_present(*seat))
    }

    fn obey(&mut self, sender: &str, message: ClientMessage) {
        match (message, self.seat_of(sender)) {
            (ClientMessage::Join(join), None) => {
                let Some(seat) = self.live.room.seat_for(sender) else { return };
                let name = join.name.unwrap_or_else(|| "Guest".into());
                let identity = Identity { id: sender.into(), name };
                let holder =
                    Holder { identity, token_hash: sender.into(), sealed_secret: Vec::new() };
                self.feed(Event::Take { seat, holder, json: true, saves: self.saves.clone() });
            }
            (ClientMessage::Resume { token }, None) => {
                let Some(seat) = self.live.room.seat_of_token(&token) else { return };
                self.feed(Event::Return { seat, json: false });
            }
            (ClientMessage::Key { key, down, timing }, Some(seat)) => {
                self.input(seat, Action::Key { key, down }, timing);
            }
            (ClientMessage::Command { text, timing }, Some(seat)) => {
                self.input(seat, Action::Command { text }, timing);
            }
            (ClientMessage::Pointer { x, y, down, timing }, Some(seat)) => {
                self.input(seat, Action::Pointer { x, y, down }, timing);
            }
            (ClientMessage::Step, Some(seat)) => drop(self.live.room.mark_ready(seat)),
            (ClientMessage::Leave, Some(seat)) => self.feed(Event::Leave { seat }),
            _ => {}
        }
        if self.live.room.all_ready() {
            let change = self.live.room.play();
            self.capture(change);
        }
    }

    fn input(&mut self, seat: Seat, action: Action, timing: Timing) {
        if !self.live.room.is_swamped(seat) {
            self.feed(Event::Input { seat, action, timing });
        }
    }

    fn feed(&mut self, event: Event) {
        let moment = Moment::of(&self.live.room);
        let change = self.live.room.handle(&event);
        self.entries.push(Entry::Event(moment, event));
        self.capture(change);
    }

    fn capture(&mut self, change: Change) {
        self.live.capture(change);
        self.saves.extend(self.live.room.take_saves().into_iter().map(|(_, save)| save));
        assert_eq!(self.decoder.decode(&self.live.records, |_| {}), Ok(()));
    }
}
