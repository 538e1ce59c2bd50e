//! What needs a hand on the engine itself: its deadlines, faulty rules, and the lab's own rooms.

use std::{net::TcpStream, sync::Arc, time::Duration};

use labcade_games::{
    game::{Levels, Match},
    play::{Input, Setup, SetupError},
};
use labcade_shared::{
    Seat, Tick,
    message::{Join, Outcome},
    replay::Replay,
    scene::{Event, Phase, Scene},
};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::{Engine, connection::Role};
use crate::{
    Server, Settings,
    authority::{Plan, Terms},
    catalog::Catalog,
    room::{Clock, seconds},
};

struct Rig {
    server: Server,
    data: tempfile::TempDir,
}

impl Rig {
    fn new() -> Self {
        let data = tempfile::tempdir().unwrap();
        Self { server: Server::start(Settings::local(data.path())).unwrap(), data }
    }

    fn with<T: Send + 'static>(&self, act: impl FnOnce(&mut Engine) -> T + Send + 'static) -> T {
        self.server.rooms().request(act).blocking_recv().unwrap()
    }

    fn pass(&self, ticks: Clock) {
        self.with(move |engine| (0..ticks).for_each(|_| engine.tick()));
    }

    fn connect(&self, first: &Value) -> WebSocket<TcpStream> {
        let stream = TcpStream::connect(self.server.address()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut socket = tungstenite::client("ws://localhost/ws", stream).unwrap().0;
        socket.send(Message::text(first.to_string())).unwrap();
        socket
    }

    fn open(&self, plan: Plan) -> String {
        self.server.block_on(self.server.rooms().open(plan)).unwrap().unwrap()
    }

    /// Ticks until the only connection is told to go, and says how long after `from` that was.
    fn time_to_expulsion(&self, from: fn(&super::Connection) -> Clock) -> Clock {
        self.with(move |engine| {
            let start = from(&engine.connections[0]);
            while !matches!(engine.connections[0].role, Role::Closing { .. }) {
                assert!(engine.now < start + seconds(60));
                engine.tick();
            }
            engine.now - start
        })
    }
}

fn next(socket: &mut WebSocket<TcpStream>, kind: &str) -> Value {
    let texts = std::iter::repeat_with(|| socket.read().unwrap()).filter(Message::is_text);
    let mut messages = texts.map(|it| serde_json::from_slice::<Value>(&it.into_data()).unwrap());
    messages.find(|message| message["type"] == kind).unwrap()
}

fn plan(options: &[(&str, &str)]) -> Plan {
    let (name, pack) = Catalog::new(None).pack("demolition", None).unwrap();
    let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let join = Join { seed: Some(1), options, ..Join::default() };
    Plan::new(&name, pack, &join, Vec::new()).unwrap()
}

#[test]
fn a_socket_has_ten_seconds_to_join_however_much_it_pings() {
    let rig = Rig::new();
    let mut socket = rig.connect(&json!({"type": "ping"}));
    next(&mut socket, "pong");
    let time =
        rig.time_to_expulsion(|it| if let Role::Idle { since } = it.role { since } else { 0 });
    assert!((seconds(10)..seconds(11)).contains(&time), "{time}");
    assert!(next(&mut socket, "error")["message"].to_string().contains("10 seconds"));
}

#[test]
fn a_silent_player_is_dropped_after_thirty_seconds_and_the_room_goes_when_the_hold_ends() {
    let rig = Rig::new();
    let mut socket = rig.connect(&json!({"type": "join", "game": "demolition"}));
    next(&mut socket, "welcome");
    let time = rig.time_to_expulsion(|connection| connection.heard_at);
    assert!((seconds(30)..seconds(31)).contains(&time), "{time}");
    rig.pass(seconds(60));
    assert_eq!(rig.with(|engine| (engine.tables.len(), engine.connections.len())), (1, 0));
    rig.pass(seconds(61));
    assert_eq!(rig.with(|engine| (engine.tables.len(), engine.by_code.len())), (0, 0));
}

#[test]
fn a_match_between_bots_closes_when_no_one_has_watched_for_a_while() {
    let rig = Rig::new();
    let options = json!({"mode": "versus", "bot0": "hunter", "bot1": "rookie"});
    let mut socket =
        rig.connect(&json!({"type": "join", "game": "demolition", "options": options}));
    assert_eq!(next(&mut socket, "welcome")["seat"], Value::Null);
    rig.pass(seconds(22));
    assert_eq!(rig.with(|engine| engine.tables.len()), 1);
    socket.send(Message::text(r#"{"type":"leave"}"#)).unwrap();
    socket.send(Message::text(r#"{"type":"ping"}"#)).unwrap();
    next(&mut socket, "pong");
    rig.pass(seconds(22));
    assert_eq!(rig.with(|engine| engine.tables.len()), 0);
}

#[test]
fn under_overload_newcomers_are_refused_and_a_player_can_still_resume() {
    let rig = Rig::new();
    let join = json!({"type": "join", "game": "demolition"});
    let token = next(&mut rig.connect(&join), "welcome")["token"].take();
    rig.with(|engine| engine.strain.pin_at_worst());
    let refusal = next(&mut rig.connect(&join), "error");
    assert_eq!(refusal["code"], "server-full");
    next(&mut rig.connect(&json!({"type": "resume", "token": token})), "welcome");
}

/// Rules that panic on the tick after any input.
struct Faulty;

impl Levels for Faulty {
    fn start(&self, _: &Setup) -> Result<Box<dyn Match>, SetupError> {
        Ok(Box::new(Self))
    }
}

impl Match for Faulty {
    fn step(&mut self, _: Tick, inputs: &[Input], _: &mut Vec<Event>) {
        assert!(inputs.is_empty(), "these rules are meant to fail");
    }
    fn draw(&self, _: &mut Scene) {}
    fn score(&self, _: Seat) -> i64 {
        0
    }
    fn call_time(&mut self) {}
}

#[test]
fn a_panic_ends_its_own_room_only() {
    let rig = Rig::new();
    let mut bystander = rig.connect(&json!({"type": "join", "game": "demolition"}));
    next(&mut bystander, "welcome");
    let mut faulty = plan(&[]);
    faulty.pack.levels = Arc::new(Faulty);
    let mut victim = rig.connect(&json!({"type": "join", "room": rig.open(faulty)}));
    let key =
        Message::text(json!({"type": "key", "key": "right", "down": true, "seq": 1}).to_string());
    victim.send(key.clone()).unwrap();
    assert_eq!(next(&mut victim, "error")["code"], "no-such-room");
    assert_eq!(next(&mut victim, "result")["seats"][0]["outcome"], "interrupted");
    bystander.send(key).unwrap();
    while next(&mut bystander, "scene")["acks"][0]["seq"] != 1 {}
}

#[test]
fn rooms_of_a_contest_start_together_survive_a_restart_and_end_when_time_is_called() {
    let rig = Rig::new();
    let terms = Terms { shared_start: true, no_pause: true, ..Terms::default() };
    let codes = [(); 2]
        .map(|()| rig.open(Plan { terms: terms.clone(), tag: Some("heat".into()), ..plan(&[]) }));
    rig.pass(seconds(5));
    rig.server.block_on(rig.server.rooms().start(codes.to_vec()));
    rig.pass(seconds(4));

    let Rig { server, data } = rig;
    drop(server);
    let server = Server::start(Settings::local(data.path())).unwrap();
    assert_eq!(server.block_on(server.rooms().call_time(&codes[0])), Some(true));
    let list = server.block_on(server.rooms().list()).unwrap();
    let [first, second] =
        [0, 1].map(|index| list.iter().find(|it| it.listing.room == codes[index]));
    let second = second.unwrap();
    assert!(second.tick >= 60 && !second.listing.phase.is_over());
    assert_eq!(second.facts.tag.as_deref(), Some("heat"));
    // With no one in it, the first closes soon after its end.
    assert!(
        first
            .is_none_or(|it| (it.listing.phase, it.standings[0].showed_up) == (Phase::Lost, false))
    );
}

#[test]
fn a_match_between_bots_is_played_out_the_same_each_time_and_leaves_a_replay() {
    let data = tempfile::tempdir().unwrap();
    std::fs::create_dir(data.path().join("replays")).unwrap();
    let catalog = Arc::new(Catalog::new(None));
    let replays =
        crate::recording::Replays::new(data.path(), u64::MAX, catalog, Default::default());
    let bots = plan(&[("mode", "versus"), ("bot0", "hunter"), ("bot1", "rookie")]);
    let [first, second] = [(); 2].map(|()| replays.play_out(&bots, |it| it.tick >= 1_000).unwrap());
    assert_eq!((first.ticks, &first.seats), (1_000, &second.seats));
    assert_ne!(first.seats[0].outcome, Outcome::Abandoned);
    let replay = Replay::open(std::fs::read(replays.path(&first.facts.id)).unwrap()).unwrap();
    let mut ticks = Vec::new();
    replay.for_each_tick(|scene| ticks.push(scene.tick)).unwrap();
    assert!(ticks.into_iter().eq(0..=1_000));
    assert!(replays.play_out(&plan(&[]), |_| true).is_err());
    assert_eq!(replays.erase(|facts| facts.id == first.facts.id), 1);
    assert_eq!([&first, &second].map(|it| replays.exists(&it.facts.id)), [false, true]);
}
