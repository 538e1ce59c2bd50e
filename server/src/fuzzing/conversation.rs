//! Runs a script of clients' messages against one match.
//!
//! A script's first line is the `join` that opens the room. Each later one starts with a digit for
//! its sender, then has a message, `-` for a lost connection, or `+` and ticks to pass.

use std::sync::Arc;

use labcade_engine::parse_message;
use labcade_game_api::play::{Action, Save};
use labcade_match::{
    Change, Event, Holder, Identity, MatchContext, Plan, RunningMatch,
    journal::{Entry, Moment, simulate},
};
use labcade_shared::{
    Seat,
    codec::Decoder,
    message::{ClientMessage, Timing},
};
use labcade_storage::journal::{FIRST_LINE, write_line};

use super::{CATALOG, LONGEST_MATCH};

/// Runs a script. A client must see the match's scene, and recovery must make it again.
/// Returns the tick that was reached.
pub fn messages(script: &[u8]) -> Option<u32> {
    let Conversation { running, entries, decoder, .. } = Conversation::run(script)?;
    let scene = running.state.scene();
    let mut seen = decoder.scene().cloned().unwrap_or_default();
    (seen.tick..scene.tick).for_each(|_| seen.advance());
    assert_eq!(&seen, running.encoder.scene());
    assert!(serde_json::from_str::<serde_json::Value>(&scene.to_json()).is_ok());
    let recovered = simulate(running.context.clone(), &entries, &mut Vec::new());
    assert_eq!(recovered.as_ref().map(|it| it.state.scene()), Some(scene));
    Some(scene.tick)
}

/// Returns the journal that a script leaves.
pub fn journal_of(script: &[u8]) -> Option<Vec<u8>> {
    let Conversation { running, entries, .. } = Conversation::run(script)?;
    let header = &running.context.header;
    let open = Entry::Open { room: "KXQT".into(), header: Box::new(header.clone()) };
    let mut file = FIRST_LINE.to_vec();
    [open].iter().chain(&entries).for_each(|entry| write_line(&header.id, entry, &mut file));
    Some(file)
}

struct Conversation {
    running: RunningMatch,
    entries: Vec<Entry>,
    decoder: Decoder,
    saves: Vec<Save>,
}

impl Conversation {
    fn run(script: &[u8]) -> Option<Self> {
        let script = String::from_utf8_lossy(script);
        let mut lines = script.lines();
        let ClientMessage::Join(mut join) = parse_message(lines.next()?).ok()? else { return None };
        join.seed.get_or_insert(0);
        let (name, pack) = CATALOG.pack(join.game.as_deref()?, join.pack.as_deref()).ok()?;
        let plan = Plan::new(&name, pack, &join, Vec::new()).ok()?;
        let bundle = CATALOG.bundle(&plan.pack);
        let running = RunningMatch::new(Arc::new(MatchContext::new(plan, None, bundle, 0))).ok()?;
        let mut decoder = Decoder::default();
        assert_eq!(decoder.decode(&running.encoder.keyframe(), |_| {}), Ok(()));
        let mut this = Self { running, entries: Vec::new(), decoder, saves: Vec::new() };
        this.handle_message("0", ClientMessage::Join(join));
        for (sender, rest) in lines.filter_map(|line| line.split_at_checked(1)) {
            this.run_line(sender, rest);
        }
        this.entries.push(Entry::Checkpoint(
            Moment::of(&this.running.state),
            this.running.state.checksum(),
        ));
        Some(this)
    }

    fn run_line(&mut self, sender: &str, line: &str) {
        if let Some(ticks) = line.strip_prefix('+').and_then(|it| it.parse::<u8>().ok()) {
            for _ in 0..u64::from(ticks).min(LONGEST_MATCH - self.running.state.clock()) {
                let change = self.running.state.tick();
                self.encode(change);
            }
        } else if let ("-", Some(seat)) = (line, self.seat_of(sender)) {
            self.handle_event(Event::Drop { seat });
        } else if let Ok(message) = parse_message(line) {
            self.handle_message(sender, message);
        }
    }

    fn seat_of(&self, sender: &str) -> Option<Seat> {
        self.running
            .state
            .seat_of_token(sender)
            .filter(|seat| self.running.state.is_connected(*seat))
    }

    fn handle_message(&mut self, sender: &str, message: ClientMessage) {
        match (message, self.seat_of(sender)) {
            (ClientMessage::Join(join), None) => {
                let Some(seat) = self.running.state.seat_for(sender) else { return };
                let name = join.name.unwrap_or_else(|| "Guest".into());
                let identity = Identity { id: sender.into(), name };
                let holder =
                    Holder { identity, token_hash: sender.into(), sealed_secret: Vec::new() };
                self.handle_event(Event::Take {
                    seat,
                    holder,
                    json: true,
                    saves: self.saves.clone(),
                });
            }
            (ClientMessage::Resume { token }, None) => {
                let Some(seat) = self.running.state.seat_of_token(&token) else { return };
                self.handle_event(Event::Return { seat, json: false });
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
            (ClientMessage::Step, Some(seat)) => drop(self.running.state.mark_stepped(seat)),
            (ClientMessage::Leave, Some(seat)) => self.handle_event(Event::Leave { seat }),
            _ => {}
        }
        if self.running.state.all_have_stepped() {
            let change = self.running.state.play();
            self.encode(change);
        }
    }

    fn input(&mut self, seat: Seat, action: Action, timing: Timing) {
        if !self.running.state.is_input_queue_full(seat) {
            self.handle_event(Event::Input { seat, action, timing });
        }
    }

    fn handle_event(&mut self, event: Event) {
        let moment = Moment::of(&self.running.state);
        let change = self.running.state.handle(&event);
        self.entries.push(Entry::Event(moment, event));
        self.encode(change);
    }

    fn encode(&mut self, change: Change) {
        self.running.encode(change);
        self.saves.extend(self.running.state.take_saves().into_iter().map(|(_, save)| save));
        assert_eq!(self.decoder.decode(&self.running.records, |_| {}), Ok(()));
    }
}
