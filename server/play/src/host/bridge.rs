//! Keeps a program and its room in step, through restarts of either and lost connections.

use std::{
    collections::VecDeque,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use labcade_programs::{Built, Cause, GameProcess, Stopped};
use labcade_shared::message::{ErrorCode, ServerMessage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Event, HostError, Order, Request, socket::Socket};

/// The server keeps a room for this long without its host.
const RESUME_TIME: Duration = Duration::from_secs(600);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const SLOWEST_RETRY: Duration = Duration::from_secs(3);
/// Closing a room waits this long for the server to finish.
const LEAVE_TIME: Duration = Duration::from_secs(2);
/// Eight ticks and a `start` can be unanswered at once.
const KEPT_ANSWERS: usize = 9;

pub(super) struct Bridge<'a> {
    request: Request,
    report: &'a mut dyn FnMut(Event),
    program: Built,
    game: Game,
    socket: Option<Socket>,
    /// There is none while a room is being asked for.
    room: Option<Hosting>,
    has_hosted: bool,
    outage: Option<Outage>,
}

enum Game {
    Running(Box<Running>),
    /// It stopped with this `error` line, and the room waits for another.
    Stopped(String),
}

struct Running {
    process: GameProcess,
    /// Until the first `start`, any tick is meant for the process before this one.
    has_started: bool,
    /// The lines of the last answers, under their requests' numbers.
    answers: VecDeque<(u64, Vec<String>)>,
}

#[derive(Deserialize)]
struct Hosting {
    room: String,
    token: String,
    link: String,
    player: Option<String>,
}

struct Outage {
    began: Instant,
    /// The wait before the next attempt.
    retry: Duration,
}

impl Game {
    fn start(program: &Built) -> Result<Self, Stopped> {
        let process = GameProcess::start(program)?;
        Ok(Self::Running(Box::new(Running {
            process,
            has_started: false,
            answers: VecDeque::new(),
        })))
    }

    /// Returns the line that tells the server of this state, if it may not know.
    fn news(&self) -> Option<String> {
        match self {
            Self::Running(game) if game.has_started => None,
            Self::Running(game) => Some(game.process.game_line().into()),
            Self::Stopped(error) => Some(error.clone()),
        }
    }
}

impl<'a> Bridge<'a> {
    pub fn start(
        request: Request,
        program: Built,
        report: &'a mut dyn FnMut(Event),
    ) -> Result<Self, HostError> {
        let game = Game::start(&program).map_err(HostError::NotStarted)?;
        let (socket, room, outage) = (None, None, None);
        Ok(Self { request, report, program, game, socket, room, has_hosted: false, outage })
    }

    pub fn run(mut self, orders: &Receiver<Order>) -> Result<(), HostError> {
        loop {
            let outage = self.outage.as_ref().filter(|_| self.socket.is_none());
            match orders.recv_timeout(outage.map_or(Duration::ZERO, |outage| outage.retry)) {
                Ok(Order::Restart(program)) => self.restart(program)?,
                Ok(Order::Close) | Err(RecvTimeoutError::Disconnected) => {
                    self.leave();
                    return Ok(());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            match self.socket.as_mut().map(Socket::receive) {
                None => self.connect()?,
                Some(Ok(Some(line))) => self.handle(&line)?,
                Some(Ok(None)) => {}
                Some(Err(cause)) => self.lose_connection(cause)?,
            }
        }
    }

    /// Takes the room back, or else asks for one.
    fn connect(&mut self) -> Result<(), HostError> {
        match Socket::connect(&self.request.address) {
            Ok(socket) => self.socket = Some(socket),
            Err(cause) => return self.lose_connection(cause),
        }
        if let Some(Hosting { token, .. }) = &self.room {
            return self.send(&[json!({"type": "resume", "token": token}).to_string()]);
        }
        // A new room has none of the assets that the process has sent, so it needs a new one.
        if !matches!(&self.game, Game::Running(game) if !game.has_started) {
            self.game = Game::start(&self.program).map_err(HostError::NotStarted)?;
        }
        let mut host = json!(self.request.join);
        host["type"] = "host".into();
        self.send(&Vec::from_iter([host.to_string()].into_iter().chain(self.game.news())))
    }

    fn lose_connection(&mut self, cause: String) -> Result<(), HostError> {
        self.socket = None;
        match &mut self.outage {
            Some(outage) if outage.began.elapsed() < RESUME_TIME => {
                outage.retry = (2 * outage.retry).min(SLOWEST_RETRY);
            }
            None if self.has_hosted => {
                self.outage = Some(Outage { began: Instant::now(), retry: FIRST_RETRY });
                (self.report)(Event::Disconnected(cause));
            }
            _ => {
                return Err(HostError::Unreachable {
                    address: self.request.address.clone(),
                    cause,
                });
            }
        }
        Ok(())
    }

    fn send(&mut self, lines: &[String]) -> Result<(), HostError> {
        let Some(socket) = &mut self.socket else { return Ok(()) };
        let Err(cause) = socket.send(lines.iter().map(String::as_str)) else { return Ok(()) };
        // The server may have said why it hung up.
        while let Some(Ok(Some(line))) = self.socket.as_mut().map(Socket::receive) {
            if let Ok(ServerMessage::Error { code, message }) = serde_json::from_str(&line) {
                self.handle_error(code, message)?;
            }
        }
        self.lose_connection(cause)
    }

    fn send_news(&mut self) -> Result<(), HostError> {
        self.send(self.game.news().as_slice())
    }

    fn restart(&mut self, program: Built) -> Result<(), HostError> {
        match Game::start(&program) {
            Ok(game) => {
                (self.game, self.program) = (game, program);
                (self.report)(Event::Restarted);
                self.send_news()
            }
            Err(stopped) => {
                (self.report)(Event::NotRestarted(stopped));
                Ok(())
            }
        }
    }

    fn leave(mut self) {
        let Some(mut socket) = self.socket.take() else { return };
        let (began, mut sent) = (Instant::now(), socket.send([r#"{"type":"leave"}"#]));
        // Hanging up with lines unread would reset the connection, and could lose that message.
        while sent.is_ok() && began.elapsed() < LEAVE_TIME {
            sent = socket.receive().map(drop);
        }
    }

    fn handle(&mut self, line: &str) -> Result<(), HostError> {
        let Ok(message) = serde_json::from_str::<Value>(line) else { return Ok(()) };
        match message["type"].as_str() {
            Some("start" | "tick") => return self.answer(message),
            Some("hosting") => {
                return Hosting::deserialize(message).map_or(Ok(()), |it| self.greet(it));
            }
            _ => {}
        }
        match ServerMessage::deserialize(message) {
            Ok(ServerMessage::Result(result)) => (self.report)(Event::Result(result)),
            Ok(ServerMessage::Notice { text }) => (self.report)(Event::Notice(text)),
            Ok(ServerMessage::Error { code, message }) => self.handle_error(code, message)?,
            _ => {}
        }
        Ok(())
    }

    fn greet(&mut self, hosting: Hosting) -> Result<(), HostError> {
        (self.outage, self.has_hosted) = (None, true);
        // A guest stays the same person if another room has to be opened.
        self.request.join.player = self.request.join.player.take().or(hosting.player.clone());
        let opened = Event::Opened { room: hosting.room.clone(), link: hosting.link.clone() };
        if self.room.replace(hosting).is_none() {
            (self.report)(opened);
            return Ok(());
        }
        (self.report)(Event::Resumed);
        self.send_news()
    }

    fn handle_error(&mut self, code: ErrorCode, message: String) -> Result<(), HostError> {
        match code {
            ErrorCode::BadToken if self.room.is_some() => {
                self.room = None;
                self.lose_connection(message)
            }
            ErrorCode::ServerFull if self.has_hosted => self.lose_connection(message),
            ErrorCode::BadMessage | ErrorCode::BadOption if self.room.is_some() => {
                self.game = Game::Stopped(json!({"type": "error", "message": message}).to_string());
                (self.report)(Event::Rejected(message));
                Ok(())
            }
            _ => Err(HostError::Refused(code, message)),
        }
    }

    /// Answers a `start` or a `tick`. One that is sent again gets the same lines as before.
    fn answer(&mut self, mut request: Value) -> Result<(), HostError> {
        let Game::Running(game) = &mut self.game else { return Ok(()) };
        let seq = request.as_object_mut().and_then(|it| it.remove("seq")?.as_u64()).unwrap_or(0);
        let is_start = request["type"] == "start";
        if let Some((_, lines)) = game.answers.iter().find(|(answered, _)| *answered == seq) {
            let lines = lines.clone();
            return self.send(&lines);
        }
        game.has_started |= is_start;
        if !game.has_started {
            return Ok(());
        }
        let mut lines = Vec::new();
        match game.process.answer(&request.to_string(), |asset| lines.push(asset)) {
            Ok((_, frame)) => {
                // By this number the server knows a frame whose `start` crossed a restart.
                let fields = frame.strip_suffix('}').filter(|_| is_start);
                lines.push(fields.map(|it| format!("{it},\"seq\":{seq}}}")).unwrap_or(frame));
                if game.answers.len() == KEPT_ANSWERS {
                    game.answers.pop_front();
                }
                game.answers.push_back((seq, lines.clone()));
                self.send(&lines)
            }
            Err(stopped) => {
                self.game = Game::Stopped(error_line(&stopped.cause));
                let tick = request["tick"].as_u64().unwrap_or(0);
                (self.report)(Event::Stopped { tick, stopped });
                self.send_news()
            }
        }
    }
}

fn error_line(cause: &Cause) -> String {
    json!({"type": "error", "message": cause.to_string()}).to_string()
}
