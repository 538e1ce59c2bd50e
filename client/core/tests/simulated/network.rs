//! A network whose delay is a field, and a clock that the test winds.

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

/// One TCP connection. Each queue holds what is on its way, with when it arrives.
#[derive(Default)]
pub struct Wire {
    /// None says that the client has closed.
    pub up: VecDeque<(Seconds, Option<String>)>,
    pub down: VecDeque<(Seconds, SocketEvent)>,
    /// Nothing gets through, and neither end is told.
    pub dead: bool,
    /// The client has let go of its end.
    dropped: bool,
}

pub struct Net {
    pub now: Seconds,
    /// Each way, give or take `jitter`.
    pub delay: Seconds,
    pub jitter: Seconds,
    /// New connections are refused.
    pub refusing: bool,
    /// New connections are dead.
    pub partitioned: bool,
    pub wires: Vec<Wire>,
    pub opened_at: Vec<Seconds>,
    dice: Pcg32,
}

impl Net {
    pub fn send_down(&mut self, wire: usize, event: SocketEvent) {
        if self.wires[wire].dropped {
            return;
        }
        let due = self.arrival(self.wires[wire].down.back().map(|(due, _)| *due));
        self.wires[wire].down.push_back((due, event));
    }

    fn send_up(&mut self, wire: usize, text: Option<String>) {
        let due = self.arrival(self.wires[wire].up.back().map(|(due, _)| *due));
        self.wires[wire].up.push_back((due, text));
    }

    fn arrival(&mut self, not_before: Option<Seconds>) -> Seconds {
        let due = self.now + self.delay + self.jitter * self.dice.random_range(-1.0..1.0);
        due.max(not_before.unwrap_or(0.0))
    }
}

#[derive(Clone)]
pub struct Lab {
    net: Rc<RefCell<Net>>,
    server: Rc<RefCell<Server>>,
}

impl Lab {
    pub fn new(delay: Seconds, jitter: Seconds, seed: u64) -> Self {
        let net = Net {
            now: 100.0,
            delay,
            jitter,
            refusing: false,
            partitioned: false,
            wires: Vec::new(),
            opened_at: Vec::new(),
            dice: Pcg32::seed_from_u64(seed),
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

    /// Lets time pass with no one drawing.
    pub fn pass(&self, time: Seconds) {
        let until = self.now() + time;
        let (mut net, mut server) = (self.net(), self.server());
        while net.now < until {
            net.now = (net.now + 0.001).min(until).min(server.next_tick_at);
            server.serve(&mut net);
        }
    }

    /// Draws sixty frames a second.
    pub fn run(&self, time: Seconds, viewers: &mut [&mut Viewer]) {
        for _ in 0..(time / TICK).round() as u32 {
            self.pass(TICK);
            viewers.iter_mut().for_each(|viewer| viewer.update(self.now()));
        }
    }

    /// Draws until something holds, and says how long that took.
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
        (0..net.wires.len()).for_each(|wire| net.send_down(wire, closed.clone()));
    }

    pub fn broadcast(&self, text: &str) {
        let mut net = self.net();
        (0..net.wires.len()).for_each(|wire| net.send_down(wire, SocketEvent::Text(text.into())));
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

impl Transport for Lab {
    fn open(&self, url: &str) -> Box<dyn Socket> {
        assert_eq!(url, "ws://lab.test:7878/ws");
        let mut net = self.net();
        let (wire, now, dead) = (net.wires.len(), net.now, net.partitioned);
        net.wires.push(Wire { dead, ..Wire::default() });
        net.opened_at.push(now);
        let refusal = SocketEvent::Closed("no server is running there".into());
        let answer = if net.refusing { refusal } else { SocketEvent::Opened };
        net.send_down(wire, answer);
        Box::new(End { lab: self.clone(), wire })
    }

    fn fetch(&self, request: Request) -> Box<dyn Fetch> {
        let net = self.net();
        let answer = if net.refusing {
            Err("no server is running there".into())
        } else {
            Ok(self.server().answer(request))
        };
        Box::new(Reply { lab: self.clone(), due: net.now + 2.0 * net.delay, answer })
    }
}

struct End {
    lab: Lab,
    wire: usize,
}

impl Socket for End {
    fn send(&mut self, text: &str) {
        self.lab.net().send_up(self.wire, Some(text.into()));
    }

    fn poll(&mut self) -> Option<(SocketEvent, Seconds)> {
        let now = self.lab.now();
        let wire = &mut self.lab.net().wires[self.wire];
        let (due, event) = wire.down.pop_front_if(|(due, _)| *due <= now && !wire.dead)?;
        Some((event, now - due))
    }
}

impl Drop for End {
    fn drop(&mut self) {
        let mut net = self.lab.net();
        net.send_up(self.wire, None);
        let wire = &mut net.wires[self.wire];
        (wire.dropped, wire.down) = (true, VecDeque::new());
    }
}

struct Reply {
    lab: Lab,
    due: Seconds,
    answer: Result<Response, String>,
}

impl Fetch for Reply {
    fn poll(&mut self) -> Option<Result<Response, String>> {
        (self.due <= self.lab.now()).then(|| self.answer.clone())
    }
}
