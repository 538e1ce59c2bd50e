//! A real client, whose server is the input.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use labcade_client_core::{
    Address, Client, Fetch, NoStorage, Request, Response, Seconds, Socket, SocketEvent, Target,
    Transport, Viewer, excitement, prompt_words, stakes,
};
use labcade_shared::message::{ClientMessage, ServerMessage};

const FRAME: Seconds = 1.0 / 60.0;

/// What the client is yet to receive. It answers pings by itself, which prediction needs.
#[derive(Clone, Default)]
struct Wire(Rc<RefCell<VecDeque<SocketEvent>>>);

impl Transport for Wire {
    fn open(&self, _url: &str) -> Box<dyn Socket> {
        self.0.replace([SocketEvent::Opened].into());
        Box::new(self.clone())
    }

    fn fetch(&self, _request: Request) -> Box<dyn Fetch> {
        Box::new(self.clone())
    }
}

impl Socket for Wire {
    fn send(&mut self, text: &str) {
        let message = serde_json::from_str(text).expect("a client sends only messages");
        if let ClientMessage::Ping { id } = message {
            let pong = serde_json::to_string(&ServerMessage::Pong { id, tick: 0 });
            self.0.borrow_mut().push_back(SocketEvent::Text(pong.unwrap_or_default()));
        }
    }

    fn poll(&mut self) -> Option<(SocketEvent, Seconds)> {
        Some((self.0.borrow_mut().pop_front()?, 0.0))
    }
}

impl Fetch for Wire {
    fn poll(&mut self) -> Option<Result<Response, String>> {
        Some(Err("there is no HTTP here".into()))
    }
}

pub struct Audience {
    pub viewer: Viewer,
    pub now: Seconds,
    wire: Wire,
}

impl Audience {
    pub fn new(target: Target) -> Self {
        let wire = Wire::default();
        let address = Address::parse("fuzz.invalid").expect("that is a host");
        let client = Client::new(address, Rc::new(wire.clone()), Rc::new(NoStorage));
        Self { viewer: Viewer::new(&client, target, 0.0), now: 0.0, wire }
    }

    pub fn hear(&mut self, event: SocketEvent) {
        self.wire.0.borrow_mut().push_back(event);
    }

    /// Does all that a front end asks of the core for a frame, and says whether there was one.
    pub fn frame(&mut self) -> bool {
        self.now += FRAME;
        self.viewer.update(self.now);
        self.viewer.take_pictures();
        self.viewer.scrubber();
        self.viewer.link();
        self.viewer.status();
        let Some(frame) = self.viewer.frame() else { return false };
        assert_eq!(frame.places.len(), frame.scene.entities.len());
        let scene = &frame.scene;
        for entity in &scene.entities {
            entity.animation.frame(scene.tick);
        }
        let _ = (excitement(&frame.events), stakes(scene), prompt_words(frame));
        true
    }
}
