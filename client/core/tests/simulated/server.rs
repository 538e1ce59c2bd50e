//! A fake server with the real rules and codec, whose inputs wait for their tick. Its matches start
//! at once, and only a test pauses them.

use std::collections::{BTreeMap, VecDeque};

use labcade_client_core::{Request, Response, Seconds, SocketEvent};
use labcade_games::{
    find_game,
    pack::{Pack, PackFiles, shipped_files},
    play::{self, Input, Run, Setup},
};
use labcade_shared::{
    Seat, Tick,
    codec::Encoder,
    message::*,
    replay::{Header, Recorder, header_chunk},
    scene::{Ack, Banner, Phase},
};

use crate::network::{Net, TICK};

pub struct Room {
    pub run: Run,
    pub closed: bool,
    pack: Pack,
    setup: Setup,
    controls: Controls,
    encoder: Encoder,
    recorder: Recorder,
    file: Vec<u8>,
    batch: Vec<u8>,
    inboxes: Vec<VecDeque<(Timing, Input)>>,
    taken: Seat,
    /// The room's speed in per cent. The first room's sets the pace of the whole server.
    pub speed: u8,
    /// Whether the run was replaced since the last tick.
    is_new: bool,
    /// Each member's seat, by connection. A spectator has no seat.
    members: BTreeMap<usize, Option<Seat>>,
}

#[derive(Default)]
pub struct Server {
    pub next_tick_at: Seconds,
    pub rooms: Vec<Room>,
    /// Every message except pings, with the index of its connection.
    pub received: Vec<(usize, ClientMessage)>,
    pub requests: Vec<Request>,
    /// The fixed responses, by route.
    pub routes: BTreeMap<String, Response>,
    /// Whether everyone is turned away with `server-full`.
    pub full: bool,
    /// The pack that new rooms play in place of their game's default.
    pub source: Option<PackFiles>,
}

pub fn pack_and_setup(join: &Join, source: Option<PackFiles>) -> (Pack, Setup) {
    let game = find_game(join.game.as_ref().unwrap()).unwrap();
    let source = source.or_else(|| shipped_files(game.info().id, game.info().default_pack));
    let (pack, report) = Pack::load(game, source.unwrap());
    let pack = pack.unwrap_or_else(|| panic!("{:?}", report.errors));
    let (seed, seats) = (join.seed.unwrap_or(0), join.seats);
    let mut options = join.options.clone();
    options.remove("contest");
    let request = play::Request { seed, seats, options, fighters: vec![] };
    let setup = Setup::new(&pack, request).unwrap();
    (pack, setup)
}

impl Server {
    pub fn new(first_tick_at: Seconds) -> Self {
        Self { next_tick_at: first_tick_at, ..Self::default() }
    }

    pub fn route(&mut self, route: &str, status: u16, body: &str) {
        self.routes.insert(route.into(), Response { status, body: body.into() });
    }

    pub fn serve(&mut self, net: &mut Net) {
        let now = net.now;
        for connection in 0..net.connections.len() {
            while !net.connections[connection].dead
                && let Some((_, text)) =
                    net.connections[connection].up.pop_front_if(|(due, _)| *due <= now)
            {
                match text {
                    Some(text) => {
                        self.handle(net, connection, serde_json::from_str(&text).unwrap())
                    }
                    None => self.rooms.iter_mut().for_each(|room| room.remove_member(connection)),
                }
            }
        }
        if now >= self.next_tick_at {
            let speed = self.rooms.first().map_or(100, |room| room.speed);
            self.next_tick_at += TICK * (100.0 / f64::from(speed));
            self.rooms.iter_mut().filter(|room| !room.closed).for_each(|room| room.tick(net));
        }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        let route = request.url.strip_prefix("http://lab.test:7878/").unwrap().to_owned();
        self.requests.push(request);
        let body = if let Some(fixed) = self.routes.get(&route) {
            return fixed.clone();
        } else if let Some(id) = route.strip_prefix("api/replays/")
            && let Some(room) = self.rooms.iter().find(|room| room.run.scene().match_id == id)
        {
            room.replay()
        } else if route.split('?').next() == Some("api/rooms") {
            let open = self.rooms.iter().enumerate().filter(|(_, room)| !room.closed);
            let listings = open.map(|(index, room)| RoomListing {
                room: format!("R{index}"),
                players: room.run.scene().players.iter().map(|it| it.name.to_string()).collect(),
                ..RoomListing::default()
            });
            serde_json::to_vec(&listings.collect::<Vec<_>>()).unwrap()
        } else {
            return Response { status: 404, body: Vec::new() };
        };
        Response { status: 200, body }
    }

    fn handle(&mut self, net: &mut Net, connection: usize, message: ClientMessage) {
        let index = |code: &str| code[1..2].parse::<usize>().unwrap();
        match &message {
            ClientMessage::Ping { id } => {
                return send_message(
                    net,
                    connection,
                    &ServerMessage::Pong { id: id.clone(), tick: 0 },
                );
            }
            _ if self.full => {
                let (code, message) = (ErrorCode::ServerFull, "the server is full".into());
                send_message(net, connection, &ServerMessage::Error { code, message });
                net.send_down(connection, SocketEvent::Closed("the server closed it".into()));
            }
            ClientMessage::Join(join) => {
                let index = join.room.as_deref().map(index).unwrap_or_else(|| {
                    self.rooms.push(Room::open(join, self.source.clone(), self.rooms.len()));
                    self.rooms.len() - 1
                });
                let room = &mut self.rooms[index];
                let seat = room.taken;
                room.taken += 1;
                let name = join.name.as_deref().unwrap_or("Guest").into();
                room.run.scene_mut().players[usize::from(seat)].name = name;
                self.admit(net, connection, index, Some(seat));
            }
            ClientMessage::Resume { token } => {
                self.admit(net, connection, index(token), token[3..].parse().ok());
            }
            ClientMessage::Watch(watch) => self.admit(net, connection, index(&watch.room), None),
            ClientMessage::Key { key, down, timing } => {
                for room in &mut self.rooms {
                    if let Some(&Some(seat)) = room.members.get(&connection) {
                        let input = Input::key(seat, key, *down);
                        room.inboxes[usize::from(seat)].push_back((*timing, input));
                    }
                }
            }
            _ => {}
        }
        self.received.push((connection, message));
    }

    fn admit(&mut self, net: &mut Net, connection: usize, index: usize, seat: Option<Seat>) {
        let Some(room) = self.rooms.get_mut(index).filter(|room| !room.closed) else {
            let code = if seat.is_some() { ErrorCode::BadToken } else { ErrorCode::NoSuchRoom };
            return send_message(
                net,
                connection,
                &ServerMessage::Error { code, message: "no such room".into() },
            );
        };
        let older = room.members.iter().find(|(_, held)| seat.is_some() && **held == seat);
        if let Some((&older, _)) = older {
            room.remove_member(older);
        }
        room.send_batch(net);
        room.members.insert(connection, seat);
        let welcome = Welcome {
            room: format!("R{index}"),
            game: room.run.scene().game.to_string(),
            seat,
            token: seat.map(|seat| format!("T{index}-{seat}")),
            player: seat.map(|_| format!("guest-{connection}")),
            controls: room.controls.clone(),
            ..Welcome::default()
        };
        send_message(net, connection, &ServerMessage::Welcome(welcome.into()));
        net.send_down(connection, SocketEvent::Binary(room.encoder.keyframe()));
    }
}

impl Room {
    fn open(join: &Join, source: Option<PackFiles>, index: usize) -> Self {
        let (pack, setup) = pack_and_setup(join, source);
        let mut run = Run::start(&pack, &setup).unwrap();
        run.scene_mut().match_id = format!("m{index}").into();
        let encoder = Encoder::new(run.scene());
        Self {
            run,
            closed: false,
            controls: pack.game.controls(),
            recorder: Recorder::new(&encoder),
            encoder,
            file: header_chunk(&Header::default()),
            batch: Vec::new(),
            inboxes: vec![VecDeque::new(); setup.seats.len()],
            taken: 0,
            speed: 100,
            is_new: false,
            members: BTreeMap::new(),
            pack,
            setup,
        }
    }

    /// Starts a match with this id at a tick. It may be a new match, or the same one as a recovery
    /// might leave it.
    pub fn start_at(&mut self, match_id: &str, tick: Tick) {
        let mut run = Run::start(&self.pack, &self.setup).unwrap();
        (0..tick).for_each(|_| run.step(&[]));
        run.scene_mut().match_id = match_id.into();
        run.scene_mut().players.clone_from(&self.run.scene().players);
        self.run = run;
        self.file = header_chunk(&Header::default());
        self.is_new = true;
    }

    pub fn pause(&mut self, banner: Option<Banner>) {
        let scene = self.run.scene_mut();
        (scene.phase, scene.banner) = (Phase::Paused, banner);
    }

    /// Returns the replay so far.
    pub fn replay(&self) -> Vec<u8> {
        [self.file.clone(), self.recorder.so_far(&self.encoder).to_chunk()].concat()
    }

    fn remove_member(&mut self, connection: usize) {
        if let Some(Some(seat)) = self.members.remove(&connection) {
            let releases = self.run.releases(seat).into_iter();
            self.inboxes[usize::from(seat)] = releases.map(|it| (Timing::default(), it)).collect();
        }
    }

    fn tick(&mut self, net: &mut Net) {
        let tick = self.run.scene().tick + 1;
        let mut inputs = Vec::new();
        for (inbox, player) in self.inboxes.iter_mut().zip(&mut self.run.scene_mut().players) {
            while let Some((timing, input)) = inbox.pop_front_if(|it| it.0.tick <= Some(tick)) {
                player.ack = timing.seq.map(|seq| Ack { seq, tick }).or(player.ack);
                inputs.push(input);
            }
        }
        if self.run.scene().phase != Phase::Paused {
            self.run.step(&inputs);
        }
        if self.speed != 100 {
            self.run.scene_mut().hud.shared.set("speed_percent", self.speed);
        }
        let mut records = Vec::new();
        self.encoder.encode(self.run.scene(), &mut records);
        let segment = if std::mem::take(&mut self.is_new) {
            self.recorder = Recorder::new(&self.encoder);
            None
        } else {
            self.recorder.record(&self.encoder, &records)
        };
        self.file.extend(segment.iter().flat_map(|segment| segment.to_chunk()));
        self.batch.extend(&records);
        self.send(net, true, &records);
        if tick.is_multiple_of(6) || self.run.is_over() {
            if self.encoder.has_unsent_ticks() {
                self.encoder.write_heartbeat(&mut self.batch);
            }
            self.send_batch(net);
        }
    }

    fn send_batch(&mut self, net: &mut Net) {
        let batch = std::mem::take(&mut self.batch);
        self.send(net, false, &batch);
    }

    fn send(&self, net: &mut Net, to_players: bool, records: &[u8]) {
        for (&connection, seat) in &self.members {
            if seat.is_some() == to_players && !records.is_empty() {
                net.send_down(connection, SocketEvent::Binary(records.into()));
            }
        }
    }
}

fn send_message(net: &mut Net, connection: usize, message: &ServerMessage) {
    net.send_down(connection, SocketEvent::Text(serde_json::to_string(message).unwrap()));
}
