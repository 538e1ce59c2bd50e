//! Simulates a network with a settable delay, and a clock that the test advances.

use std::{
    cell::{RefCell, RefMut},
    collections::VecDeque,
    rc::Rc,
};

use labcade_client_core::*;
use labcade_shared::scene::Scene;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::server::Server;

pub const TICK: Seconds = 1.0 / 60.0;

/// One TCP connection. Each queue holds the messages in flight, with their arrival times.
#[derive(Default)]
pub struct Connection {
    /// The messages to the server. `None` means that the client has closed the connection.
    pub up: VecDeque<(Seconds, Option<String>)>,
    pub down: VecDeque<(Seconds, SocketEvent)>,
    /// Whether the connection silently carries nothing, with neither end being told.
    pub dead: bool,
    /// Whether the client has dropped its socket.
    dropped: bool,
}

pub struct Net {
    pub now: Seconds,
    /// The delay in each direction, give or take `jitter`.
    pub delay: Seconds,
    pub jitter: Seconds,
    /// Whether new connections are refused.
    pub refusing: bool,
    /// Whether new connections silently carry nothing.
    pub partitioned: bool,
    pub connections: Vec<Connection>,
    pub opened_at: Vec<Seconds>,
    rng: Pcg32,
}

impl Net {
    pub fn send_down(&mut self, connection: usize, event: SocketEvent) {
        if self.connections[connection].dropped {
            return;
        }
        let due = self.arrival(self.connections[connection].down.back().map(|(due, _)| *due));
        self.connections[connection].down.push_back((due, event));
    }

    fn send_up(&mut self, connection: usize, text: Option<String>) {
        let due = self.arrival(self.connections[connection].up.back().map(|(due, _)| *due));
        self.connections[connection].up.push_back((due, text));
    }

    fn arrival(&mut self, not_before: Option<Seconds>) -> Seconds {
        let due = self.now + self.delay + self.jitter * self.rng.random_range(-1.0..1.0);
        due.max(not_before.unwrap_or(0.0))
    }
}

#[derive(Clone)]
pub struct Simulation {
    net: Rc<RefCell<Net>>,
    server: Rc<RefCell<Server>>,
}

impl Simulation {
    pub fn new(delay: Seconds, jitter: Seconds, seed: u64) -> Self {
        let net = Net {
            now: 100.0,
            delay,
            jitter,
            refusing: false,
            partitioned: false,
            connections: Vec::new(),
            opened_at: Vec::new(),
            rng: Pcg32::seed_from_u64(seed),
        };
        // The server's ticks fall at no particular time in the client's frames.
        let server = Server::new(net.now + TICK * (seed % 7) as f64 / 7.0);
        Self { net: Rc::new(net.into()), server: Rc::new(server.into()) }
    }

    pub fn lan() -> Self {
        Self::new(0.000_5, 0.0, 3)
    }

    pub fn net(&self) -> RefMut<'_, Net> {
        self.net.borrow_mut()
    }

    pub fn server(&self) -> RefMut<'_, Server> {
        self.server.borrow_mut()
    }

    pub fn now(&self) -> Seconds {
        self.net().now
    }

    pub fn client(&self, name: &str) -> Client {
        let client = self.client_with(Rc::new(NoStorage));
        client.set_name(name);
        client
    }

    pub fn client_with(&self, storage: Rc<dyn Storage>) -> Client {
        Client::new(Address::parse("lab.test").unwrap(), Rc::new(self.clone()), storage)
    }

    /// Opens a viewer, and gives it a second to get in.
    pub fn view(&self, client: &Client, target: Target) -> Viewer {
        let mut viewer = Viewer::new(client, target, self.now());
        self.run(1.0, &mut [&mut viewer]);
        viewer
    }

    /// Advances the clock without updating any viewer.
    pub fn advance(&self, time: Seconds) {
        let until = self.now() + time;
        let (mut net, mut server) = (self.net(), self.server());
        while net.now < until {
            net.now = (net.now + 0.001).min(until).min(server.next_tick_at);
            server.serve(&mut net);
        }
    }

    /// Advances the clock, updating the viewers sixty times a second.
    pub fn run(&self, time: Seconds, viewers: &mut [&mut Viewer]) {
        for _ in 0..(time / TICK).round() as u32 {
            self.advance(TICK);
            viewers.iter_mut().for_each(|viewer| viewer.update(self.now()));
        }
    }

    /// Updates a viewer until a condition holds, and returns how long that took.
    #[track_caller]
    pub fn until(&self, viewer: &mut Viewer, holds: impl Fn(&Viewer) -> bool) -> Seconds {
        let start = self.now();
        while !holds(viewer) {
            assert!(self.now() - start < 60.0, "gave up with {:?}", viewer.status());
            self.run(TICK, &mut [viewer]);
        }
        self.now() - start
    }

    /// Closes every socket, with no message first.
    pub fn cut_all(&self) {
        let mut net = self.net();
        let closed = SocketEvent::Closed("the connection was cut".into());
        (0..net.connections.len()).for_each(|connection| net.send_down(connection, closed.clone()));
    }

    pub fn broadcast(&self, text: &str) {
        let mut net = self.net();
        (0..net.connections.len())
            .for_each(|connection| net.send_down(connection, SocketEvent::Text(text.into())));
    }
}

pub fn play(game: &str, options: &[(&str, &str)]) -> NewMatch {
    let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    NewMatch { game: game.into(), options, ..NewMatch::default() }
}

pub fn is_live(viewer: &Viewer) -> bool {
    viewer.status() == Status::Live
}

pub fn scene(viewer: &Viewer) -> &Scene {
    &viewer.frame().unwrap().scene
}

impl Transport for Simulation {
    fn open(&self, url: &str) -> Box<dyn Socket> {
        assert_eq!(url, "ws://lab.test:7878/ws");
        let mut net = self.net();
        let (connection, now, dead) = (net.connections.len(), net.now, net.partitioned);
        net.connections.push(Connection { dead, ..Connection::default() });
        net.opened_at.push(now);
        let refusal = SocketEvent::Closed("no server is running there".into());
        let answer = if net.refusing { refusal } else { SocketEvent::Opened };
        net.send_down(connection, answer);
        Box::new(SimulatedSocket { sim: self.clone(), connection })
    }

    fn fetch(&self, request: Request) -> Box<dyn Fetch> {
        let net = self.net();
        let answer = if net.refusing {
            Err("no server is running there".into())
        } else {
            Ok(self.server().answer(request))
        };
        Box::new(SimulatedFetch { sim: self.clone(), due: net.now + 2.0 * net.delay, answer })
    }
}

struct SimulatedSocket {
    sim: Simulation,
    connection: usize,
}

impl Socket for SimulatedSocket {
    fn send(&mut self, text: &str) {
        self.sim.net().send_up(self.connection, Some(text.into()));
    }

    fn poll(&mut self) -> Option<(SocketEvent, Seconds)> {
        let now = self.sim.now();
        let connection = &mut self.sim.net().connections[self.connection];
        let (due, event) =
            connection.down.pop_front_if(|(due, _)| *due <= now && !connection.dead)?;
        Some((event, now - due))
    }
}

impl Drop for SimulatedSocket {
    fn drop(&mut self) {
        let mut net = self.sim.net();
        net.send_up(self.connection, None);
        let connection = &mut net.connections[self.connection];
        (connection.dropped, connection.down) = (true, VecDeque::new());
    }
}

struct SimulatedFetch {
    sim: Simulation,
    due: Seconds,
    answer: Result<Response, String>,
}

impl Fetch for SimulatedFetch {
    fn poll(&mut self) -> Option<Result<Response, String>> {
        (self.due <= self.sim.now()).then(|| self.answer.clone())
    }
}
