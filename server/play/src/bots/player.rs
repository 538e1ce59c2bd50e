//! The conversation with one bot's process, and its time bank.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use labcade_engine::{no_such_key, parse_message};
use labcade_game_api::play::{Action, Input};
use labcade_programs::{Cause, HANG, Process, Stopped};
use labcade_shared::{
    Name, Seat, Tick,
    message::{
        ClientMessage, MAX_COMMAND_CHARS, MAX_EARLY_TICKS, MatchResult, PAUSE_KEY, RESTART_KEY,
        ServerMessage, Timing, Welcome,
    },
    replay::{BotNote, Header},
    scene::Ack,
    text::printable,
};
use serde::Deserialize;
use serde_json::json;

use super::{Bot, TimeBank};

/// The most lines in one answer, and the most inputs that wait for their ticks.
const MAX_LINES: usize = 1_024;
/// A bot's notes are kept up to this size for each tick so far, which is what a room keeps.
const NOTE_BYTES_PER_TICK: usize = 3_500;
const FIRST_NOTE_BYTES: usize = 1 << 20;
/// A shorter wait for a core is not worth giving back.
const LEAST_LOST_TIME: Duration = Duration::from_millis(5);

pub(super) struct Player {
    pub seat: Seat,
    process: Result<Process, Stopped>,
    game: String,
    keys: Vec<Name>,
    /// The inputs that wait for their ticks, each with its tick and any `seq`.
    waiting: VecDeque<(Tick, Option<u32>, Action)>,
    /// The tick of the last scene that was sent.
    shown: Option<Tick>,
    time_bank: Option<TimeBank>,
    time_left: Duration,
    /// The time that may still be given back. A bot's own threads can keep it from a core too.
    refundable: Duration,
    note_bytes_left: usize,
}

/// What a bot does on the next tick.
#[derive(Default)]
pub(super) struct Answer {
    pub inputs: Vec<Input>,
    pub ack: Option<Ack>,
}

impl Player {
    /// Starts a bot's process, and welcomes it.
    pub fn start(bot: &Bot, header: &Header, keys: &[Name]) -> Self {
        let welcome = Welcome {
            game: header.game.clone(),
            pack: header.pack.clone(),
            seat: Some(bot.seat),
            keys: keys.to_vec(),
            controls: header.controls.clone(),
            ..Welcome::default()
        };
        let mut welcome = json!(ServerMessage::Welcome(Box::new(welcome)));
        welcome["clock"] = "lockstep".into();
        let mut process = bot.program.spawn();
        process.iter_mut().for_each(|process| process.send(&welcome.to_string()));
        let time_left = bot.time_bank.map(|bank| bank.initial).unwrap_or_default();
        Self {
            seat: bot.seat,
            process,
            game: header.game.clone(),
            keys: keys.to_vec(),
            waiting: VecDeque::new(),
            shown: None,
            time_bank: bot.time_bank,
            time_left,
            refundable: HANG + time_left,
            note_bytes_left: FIRST_NOTE_BYTES,
        }
    }

    fn process(&mut self) -> Result<&mut Process, Stopped> {
        self.process.as_mut().map_err(|stopped| stopped.clone())
    }

    /// Sends a scene, and reads up to the bot's `step`. After an error, its process has ended.
    pub fn answer(
        &mut self,
        scene: &str,
        tick: Tick,
        mut keep_note: impl FnMut(BotNote),
    ) -> Result<Answer, Stopped> {
        let has_started = self.shown.replace(tick).is_some();
        let bank = self.time_bank.filter(|_| has_started);
        let increment = bank.map(|bank| bank.increment).unwrap_or_default();
        self.time_left += increment;
        self.refundable += 5 * increment;
        self.note_bytes_left += NOTE_BYTES_PER_TICK;
        let asked = Instant::now();
        self.process()?.send(scene);
        for _ in 0..MAX_LINES {
            let line =
                if bank.is_some() { self.receive_in_time()? } else { self.process()?.receive()? };
            match self.read(&line, tick, &mut keep_note) {
                Ok(false) => {}
                Ok(true) => {
                    if bank.is_some() {
                        self.time_left = self.time_left.saturating_sub(asked.elapsed());
                    }
                    return Ok(self.take_due(tick + 1));
                }
                Err(cause) => return Err(self.process()?.stop(cause)),
            }
        }
        let cause = Cause::BadLine(format!("it is the last of {MAX_LINES} with no \"step\""));
        Err(self.process()?.stop(cause))
    }

    fn receive_in_time(&mut self) -> Result<String, Stopped> {
        loop {
            let time_left = self.time_left;
            // Time that has been saved up never lets one answer hang.
            if time_left > HANG {
                return self.process()?.receive();
            }
            if let Some(line) = self.process()?.receive_within(time_left)? {
                return Ok(line);
            }
            let refund = self.process()?.take_lost_time().min(self.refundable);
            if refund < LEAST_LOST_TIME {
                return Err(self.process()?.stop(Cause::TimeBank));
            }
            self.refundable -= refund;
            self.time_left += refund;
        }
    }

    /// Acts on one line, and returns true if it was `step`.
    fn read(
        &mut self,
        line: &str,
        tick: Tick,
        keep_note: &mut impl FnMut(BotNote),
    ) -> Result<bool, Cause> {
        let bad = |cause: String| Cause::BadLine(printable(&cause).into());
        let (action, timing) = match parse_message(line) {
            Ok(ClientMessage::Step) => return Ok(true),
            Ok(ClientMessage::Key { key, .. }) if [PAUSE_KEY, RESTART_KEY].contains(&&*key) => {
                return Ok(false);
            }
            Ok(ClientMessage::Key { key, .. }) if !self.keys.contains(&key) => {
                return Err(bad(no_such_key(&self.game, &self.keys, &key)));
            }
            Ok(ClientMessage::Key { key, down, timing }) => (Action::Key { key, down }, timing),
            Ok(ClientMessage::Command { text, .. }) if text.chars().count() > MAX_COMMAND_CHARS => {
                return Err(bad(format!(
                    "a typed line has at most {MAX_COMMAND_CHARS} characters"
                )));
            }
            Ok(ClientMessage::Command { text, timing }) => (Action::Command { text }, timing),
            Ok(ClientMessage::Pointer { x, y, down, timing }) => {
                (Action::Pointer { x, y, down }, timing)
            }
            // A bot that was written for the socket may join, ping and leave, to no effect.
            Ok(_) => return Ok(false),
            Err(cause) => {
                match parse_message(line) {
                    Ok(Extra::Note) => {
                        let note = BotNote::parse(tick, self.seat, line).map_err(bad)?;
                        if let Some(left) = self.note_bytes_left.checked_sub(note.size()) {
                            self.note_bytes_left = left;
                            keep_note(note);
                        }
                    }
                    Ok(Extra::Error(crash)) => return Err(crash.into()),
                    Ok(Extra::Game) => return Err(bad("this is a game, and not a bot".into())),
                    Err(_) => return Err(bad(format!("{line:.60}: {cause}"))),
                }
                return Ok(false);
            }
        };
        if self.waiting.len() == MAX_LINES {
            return Err(bad(format!("over {MAX_LINES} inputs are waiting for their ticks")));
        }
        let Timing { seq, tick: wanted } = timing;
        let due = wanted.filter(|wanted| *wanted <= tick + MAX_EARLY_TICKS).unwrap_or(0);
        self.waiting.push_back((due, seq, action));
        Ok(false)
    }

    fn take_due(&mut self, tick: Tick) -> Answer {
        let mut answer = Answer::default();
        while let Some((_, seq, action)) = self.waiting.pop_front_if(|(due, ..)| *due <= tick) {
            answer.ack = seq.map(|seq| Ack { seq, tick }).or(answer.ack);
            answer.inputs.push(Input { seat: self.seat, action });
        }
        answer
    }

    /// Sends the last scene, unless the bot has had it, and then the result.
    pub fn finish(&mut self, scene: &str, tick: Tick, result: &MatchResult) {
        let Ok(process) = &mut self.process else { return };
        if self.shown != Some(tick) {
            process.send(scene);
        }
        process.send(&json!(ServerMessage::Result(result.clone())).to_string());
        process.close();
    }
}

/// The lines of a program that are no [`ClientMessage`].
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Extra {
    Note,
    Error(labcade_frames::Crash),
    Game,
}
