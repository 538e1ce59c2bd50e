//! Simulates users who come and go at random, and who carry on when the server is killed.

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

use labcade_harness::{BINARY, CORRIDOR, JSON, Response, Server, raw};
use labcade_shared::{codec::Decoder, replay::Replay};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Error, Message, WebSocket};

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
    /// A test locks the address while the server is down, so that no one connects to a freed port.
    pub address: RwLock<String>,
    bearer: String,
    is_done: AtomicBool,
    /// Every `result` that anyone was sent.
    pub results: Mutex<Vec<Value>>,
    /// The playing time of each seat that could not be resumed.
    pub lost_seats: Mutex<Vec<Duration>>,
    pub connections: AtomicU64,
    pub resumes: AtomicU64,
    /// The number of connections that ended against the user's wish.
    pub broken_connections: AtomicU64,
}

impl Crowd {
    pub fn new(server: &Server) -> Self {
        let address = RwLock::new(server.address.clone());
        Self { address, bearer: server.authorization_line(), ..Self::default() }
    }

    /// Keeps this many users busy for as long as `meanwhile` takes.
    pub fn run_users<T>(&self, users: u64, meanwhile: impl FnOnce() -> T) -> T {
        struct StopOnDrop<'a>(&'a AtomicBool);
        impl Drop for StopOnDrop<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        thread::scope(|scope| {
            let _stop = StopOnDrop(&self.is_done);
            for number in 0..users {
                let rng = StdRng::seed_from_u64(crate::seed() * 1_000 + number);
                scope.spawn(move || {
                    User { crowd: self, rng, seat: None, secret: Value::Null }.live(number)
                });
            }
            meanwhile()
        })
    }

    fn connect(&self) -> io::Result<TcpStream> {
        self.connections.fetch_add(1, Relaxed);
        raw::connect(&self.address.read().map_err(|_| ErrorKind::NotConnected)?)
    }

    fn get(&self, path: &str) -> io::Result<Response> {
        raw::request(self.connect()?, &format!("GET {path}"), &self.bearer, b"")
    }
}

struct User<'a> {
    crowd: &'a Crowd,
    rng: StdRng,
    /// The token to resume with, and how long its seat has been played.
    seat: Option<(Value, Duration)>,
    secret: Value,
}

impl User<'_> {
    fn live(mut self, number: u64) {
        // Each user begins with another activity, so that a few users cover them all.
        let mut activity = number % 10;
        while !self.crowd.is_done.load(Relaxed) {
            let game = GAMES[self.rng.random_range(0..GAMES.len())];
            let outcome = match (self.seat.clone(), activity) {
                (Some((token, _)), _) => self.visit(json!({"type": "resume", "token": token})),
                (_, 0 | 1) => self.visit(json!({"game": "demolition", "pack": "corridor"})),
                (_, 2) => self.upload(),
                (_, 3) => self.browse(),
                (_, 4 | 5) => self.enter_a_room("watch"),
                (_, 6) => self.enter_a_room("join"),
                _ => self.visit(json!({ "game": game })),
            };
            if outcome.is_err() {
                self.crowd.broken_connections.fetch_add(1, Relaxed);
                thread::sleep(KEY_PAUSE);
            }
            activity = self.rng.random_range(0..10);
        }
    }

    fn browse(&mut self) -> io::Result<()> {
        self.crowd.get(PAGES.choose(&mut self.rng).unwrap())?.ok();
        let replays = self.crowd.get("/api/replays?limit=5")?.ok().json();
        if let Some(row) = replays.as_array().unwrap().choose(&mut self.rng) {
            let file = self.crowd.get(&format!("/api/replays/{}", row["id"].as_str().unwrap()))?;
            Replay::open(file.body).unwrap();
        }
        Ok(())
    }

    /// Sends in a level as a new guest, plays it and deletes it.
    fn upload(&mut self) -> io::Result<()> {
        let player =
            raw::request(self.crowd.connect()?, "POST /api/me", "", b"{}")?.ok().json()["player"]
                .take();
        let header = format!("X-Player: {}\r\n", player.as_str().unwrap());
        let map = CORRIDOR.to_owned() + &"\n".repeat(self.rng.random_range(0..1_000));
        let request = "POST /api/packs/demolition?name=mine";
        let kept =
            raw::request(self.crowd.connect()?, request, &header, map.as_bytes())?.ok().json();
        self.visit(json!({"game": "demolition", "pack": "mine", "player": player}))?;
        let request = format!("DELETE /api/uploads/{}", kept["id"].as_str().unwrap());
        raw::request(self.crowd.connect()?, &request, &header, b"")?.ok();
        Ok(())
    }

    fn enter_a_room(&mut self, how: &str) -> io::Result<()> {
        let rooms = self.crowd.get("/api/rooms")?.ok().json();
        let suits = |room: &&Value| how == "watch" || room["free_seats"] != 0;
        let rooms: Vec<_> = rooms.as_array().unwrap().iter().filter(suits).collect();
        let Some(room) = rooms.choose(&mut self.rng) else { return Ok(()) };
        self.visit(json!({"type": how, "room": room["room"]}))
    }

    /// Uses one WebSocket. The user then leaves, or drops it and resumes, or drops it for good.
    fn visit(&mut self, mut first: Value) -> io::Result<()> {
        // Now and then the user comes back as a new guest.
        let secret = if self.rng.random_bool(0.2) { Value::Null } else { self.secret.clone() };
        for (field, usual) in [("type", json!("join")), ("player", secret)] {
            first.as_object_mut().unwrap().entry(field).or_insert(usual);
        }
        let protocol = if self.rng.random_bool(0.2) { JSON } else { BINARY };
        let request = ClientRequestBuilder::new("ws://localhost/ws".parse().unwrap());
        let shaken =
            tungstenite::client(request.with_sub_protocol(protocol), self.crowd.connect()?);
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
        match self.rng.random_range(0..10) {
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
        let length = Duration::from_secs_f64(0.1 * 100_f64.powf(self.rng.random()));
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
                        // The watched room has closed, or the user's own pack is deleted.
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
        let rng = &mut self.rng;
        if welcome["game"] == "adventure" && rng.random_bool(0.1) {
            return send(socket, &json!({"type": "command", "text": LINES.choose(rng)}));
        }
        let key = match welcome["pack"].as_str() {
            _ if rng.random_bool(0.2) => Some("restart"),
            Some("corridor" | "mine") => Some("right"),
            _ => welcome["keys"].as_array().unwrap().choose(rng).and_then(Value::as_str),
        };
        let Some(key) = key else { return Ok(()) };
        send(socket, &json!({"type": "key", "key": key, "down": false}))?;
        send(socket, &json!({"type": "key", "key": key, "down": true}))
    }
}

fn send(socket: &mut WebSocket<TcpStream>, message: &Value) -> io::Result<()> {
    socket.send(Message::text(message.to_string())).map_err(io::Error::other)
}
