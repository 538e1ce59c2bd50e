//! Users who come and go at random, and who carry on when the server is killed under them.

use std::{
    io::{self, ErrorKind},
    net::TcpStream,
    sync::{
        Mutex, RwLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use labcade_shared::{codec::Decoder, replay::Replay};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Error, Message, WebSocket};

use crate::{
    program::{CORRIDOR, Server},
    raw::{self, Answer},
    socket::{BINARY, JSON},
};

const GAMES: [&str; 5] = ["demolition", "frogger", "runner", "arena", "adventure"];
const PAGES: [&str; 6] = [
    "/",
    "/api/games",
    "/api/leaderboard",
    "/metrics",
    "/api/admin/overview",
    "/api/admin/results",
];
const LINES: [&str; 4] = ["look", "inventory", "save one", "restore one"];
const KEY_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Crowd {
    /// Held for writing while the server is down, so that no one dials a port that it has given up.
    pub address: RwLock<String>,
    bearer: String,
    is_done: AtomicBool,
    /// Every `result` that anyone was sent.
    pub results: Mutex<Vec<Value>>,
    /// For each seat that could not be resumed, how long it had been played.
    pub lost_seats: Mutex<Vec<Duration>>,
    pub connections: AtomicU64,
    pub resumes: AtomicU64,
    /// Connections that ended without the user's wish.
    pub breaks: AtomicU64,
}

impl Crowd {
    pub fn new(server: &Server) -> Self {
        let address = RwLock::new(server.address.clone());
        Self { address, bearer: server.bearer(), ..Self::default() }
    }

    /// Keeps this many users busy for as long as `meanwhile` takes.
    pub fn mill<T>(&self, users: u64, meanwhile: impl FnOnce() -> T) -> T {
        struct Curfew<'a>(&'a AtomicBool);
        impl Drop for Curfew<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        thread::scope(|scope| {
            let _curfew = Curfew(&self.is_done);
            for number in 0..users {
                let dice = StdRng::seed_from_u64(crate::seed() * 1_000 + number);
                scope.spawn(move || {
                    User { crowd: self, dice, seat: None, secret: Value::Null }.live(number)
                });
            }
            meanwhile()
        })
    }

    fn dial(&self) -> io::Result<TcpStream> {
        self.connections.fetch_add(1, Relaxed);
        raw::dial(&self.address.read().map_err(|_| ErrorKind::NotConnected)?)
    }

    fn get(&self, path: &str) -> io::Result<Answer> {
        raw::http(self.dial()?, &format!("GET {path}"), &self.bearer, b"")
    }
}

struct User<'a> {
    crowd: &'a Crowd,
    dice: StdRng,
    /// The token to resume with, and how long its seat has been played.
    seat: Option<(Value, Duration)>,
    secret: Value,
}

impl User<'_> {
    fn live(mut self, number: u64) {
        // Between them, a few users begin with every kind of errand.
        let mut errand = number % 10;
        while !self.crowd.is_done.load(Relaxed) {
            let game = GAMES[self.dice.random_range(0..GAMES.len())];
            let outcome = match (self.seat.clone(), errand) {
                (Some((token, _)), _) => self.visit(json!({"type": "resume", "token": token})),
                (_, 0 | 1) => self.visit(json!({"game": "demolition", "pack": "corridor"})),
                (_, 2) => self.upload(),
                (_, 3) => self.browse(),
                (_, 4 | 5) => self.enter_a_room("watch"),
                (_, 6) => self.enter_a_room("join"),
                _ => self.visit(json!({ "game": game })),
            };
            if outcome.is_err() {
                self.crowd.breaks.fetch_add(1, Relaxed);
                thread::sleep(KEY_PAUSE);
            }
            errand = self.dice.random_range(0..10);
        }
    }

    fn browse(&mut self) -> io::Result<()> {
        self.crowd.get(PAGES.choose(&mut self.dice).unwrap())?.ok();
        let replays = self.crowd.get("/api/replays?limit=5")?.ok();
        if let Some(row) = replays.as_array().unwrap().choose(&mut self.dice) {
            let file = self.crowd.get(&format!("/api/replays/{}", row["id"].as_str().unwrap()))?;
            Replay::open(file.body).unwrap();
        }
        Ok(())
    }

    /// Sends in a level as a new guest, plays it and deletes it.
    fn upload(&mut self) -> io::Result<()> {
        let player =
            raw::http(self.crowd.dial()?, "POST /api/me", "", b"{}")?.ok()["player"].take();
        let header = format!("X-Player: {}\r\n", player.as_str().unwrap());
        let map = CORRIDOR.to_owned() + &"\n".repeat(self.dice.random_range(0..1_000));
        let request = "POST /api/packs/demolition?name=mine";
        let kept = raw::http(self.crowd.dial()?, request, &header, map.as_bytes())?.ok();
        self.visit(json!({"game": "demolition", "pack": "mine", "player": player}))?;
        let request = format!("DELETE /api/uploads/{}", kept["id"].as_str().unwrap());
        raw::http(self.crowd.dial()?, &request, &header, b"")?.ok();
        Ok(())
    }

    fn enter_a_room(&mut self, how: &str) -> io::Result<()> {
        let rooms = self.crowd.get("/api/rooms")?.ok();
        let suits = |room: &&Value| how == "watch" || room["free_seats"] != 0;
        let rooms: Vec<_> = rooms.as_array().unwrap().iter().filter(suits).collect();
        let Some(room) = rooms.choose(&mut self.dice) else { return Ok(()) };
        self.visit(json!({"type": how, "room": room["room"]}))
    }

    /// One WebSocket, which ends in a leave, a drop and a resume, or a drop for good.
    fn visit(&mut self, mut first: Value) -> io::Result<()> {
        // Now and then it is someone new.
        let secret = if self.dice.random_bool(0.2) { Value::Null } else { self.secret.clone() };
        for (field, usual) in [("type", json!("join")), ("player", secret)] {
            first.as_object_mut().unwrap().entry(field).or_insert(usual);
        }
        let protocol = if self.dice.random_bool(0.2) { JSON } else { BINARY };
        let request = ClientRequestBuilder::new("ws://localhost/ws".parse().unwrap());
        let shaken = tungstenite::client(request.with_sub_protocol(protocol), self.crowd.dial()?);
        let mut socket = shaken.map_err(|_| ErrorKind::ConnectionReset)?.0;
        send(&mut socket, &first)?;
        let welcome: Value = socket.read().map_err(io::Error::other)?.to_string().parse()?;
        match (welcome["code"].as_str(), self.seat.take()) {
            (None, Some(seat)) => {
                self.crowd.resumes.fetch_add(1, Relaxed);
                self.seat = Some(seat);
            }
            (None, None) => {
                self.seat = welcome["token"].as_str().map(|token| (json!(token), Duration::ZERO));
            }
            (Some("bad-token"), Some((_, age))) => self.crowd.lost_seats.lock().unwrap().push(age),
            (Some("no-such-room" | "room-full" | "server-full"), None) => {}
            _ => panic!("{first} was answered with {welcome}"),
        }
        if welcome["type"] == "welcome" {
            if welcome["player"].is_string() {
                self.secret = welcome["player"].clone();
            }
            self.stay(&mut socket, &welcome)?;
        }
        match self.dice.random_range(0..10) {
            0 => self.seat = None,
            1..4 => {}
            _ => {
                self.seat = None;
                send(&mut socket, &json!({"type": "leave"}))?;
            }
        }
        Ok(())
    }

    fn stay(&mut self, socket: &mut WebSocket<TcpStream>, welcome: &Value) -> io::Result<()> {
        let (began, mut decoder) = (Instant::now(), Decoder::default());
        let length = Duration::from_secs_f64(0.1 * 100_f64.powf(self.dice.random()));
        let (mut pressed_at, mut heard_at) = (began, began);
        socket.get_ref().set_read_timeout(Some(KEY_PAUSE))?;
        while began.elapsed() < length && !self.crowd.is_done.load(Relaxed) {
            if self.seat.is_some() && pressed_at.elapsed() >= KEY_PAUSE {
                pressed_at = Instant::now();
                self.press(socket, welcome)?;
            }
            match socket.read() {
                Ok(Message::Binary(records)) => decoder.decode(&records, |_| {}).unwrap(),
                Ok(Message::Text(text)) if !text.starts_with(r#"{"type":"scene""#) => {
                    let message: Value = text.parse()?;
                    match message["code"].as_str() {
                        None => self.crowd.results.lock().unwrap().push(message),
                        // The room that it watched has closed, or its own pack is deleted.
                        Some("no-such-room" | "no-such-pack") => break,
                        Some(_) => panic!("{message}"),
                    }
                }
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => continue,
                Err(error) => return Err(io::Error::other(error)),
            }
            let since = std::mem::replace(&mut heard_at, Instant::now()).elapsed();
            self.seat.iter_mut().for_each(|(_, age)| *age += since);
        }
        Ok(())
    }

    fn press(&mut self, socket: &mut WebSocket<TcpStream>, welcome: &Value) -> io::Result<()> {
        let dice = &mut self.dice;
        if welcome["game"] == "adventure" && dice.random_bool(0.1) {
            return send(socket, &json!({"type": "command", "text": LINES.choose(dice)}));
        }
        let key = match welcome["pack"].as_str() {
            _ if dice.random_bool(0.2) => Some("restart"),
            Some("corridor" | "mine") => Some("right"),
            _ => welcome["keys"].as_array().unwrap().choose(dice).and_then(Value::as_str),
        };
        let Some(key) = key else { return Ok(()) };
        send(socket, &json!({"type": "key", "key": key, "down": false}))?;
        send(socket, &json!({"type": "key", "key": key, "down": true}))
    }
}

fn send(socket: &mut WebSocket<TcpStream>, message: &Value) -> io::Result<()> {
    socket.send(Message::text(message.to_string())).map_err(io::Error::other)
}
