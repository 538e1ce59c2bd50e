//! Runs a real client whose server is the fuzzer's input.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use labcade_client_core::{
    Address, Client, Fetch, NoStorage, Request, Response, Seconds, Socket, SocketEvent, Target,
    Transport, Viewer, excitement, note_line, program, prompt_words, stakes,
};
use labcade_shared::message::{ClientMessage, ServerMessage};

const FRAME: Seconds = 1.0 / 60.0;

/// A transport that queues what the client is yet to receive. It answers pings, for prediction.
#[derive(Clone, Default)]
struct QueueTransport(Rc<RefCell<VecDeque<SocketEvent>>>);

impl Transport for QueueTransport {
    fn open(&self, _url: &str) -> Box<dyn Socket> {
        self.0.replace([SocketEvent::Opened].into());
        Box::new(self.clone())
    }

    fn fetch(&self, _request: Request) -> Box<dyn Fetch> {
        Box::new(self.clone())
    }
}

impl Socket for QueueTransport {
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

impl Fetch for QueueTransport {
    fn poll(&mut self) -> Option<Result<Response, String>> {
        Some(Err("there is no HTTP here".into()))
    }
}

pub struct FuzzedClient {
    pub viewer: Viewer,
    pub now: Seconds,
    transport: QueueTransport,
}

impl FuzzedClient {
    pub fn new(target: Target) -> Self {
        let transport = QueueTransport::default();
        let address = Address::parse("fuzz.invalid").expect("that is a host");
        let client = Client::new(address, Rc::new(transport.clone()), Rc::new(NoStorage));
        Self { viewer: Viewer::new(&client, target, 0.0), now: 0.0, transport }
    }

    pub fn receive(&mut self, event: SocketEvent) {
        self.transport.0.borrow_mut().push_back(event);
    }

    /// Does all that a front end asks of the core for a frame, and says whether there was one.
    pub fn frame(&mut self) -> bool {
        self.now += FRAME;
        self.viewer.update(self.now);
        self.viewer.take_pictures();
        self.viewer.take_sounds();
        self.viewer.scrubber();
        self.viewer.link();
        self.viewer.status();
        let Some(frame) = self.viewer.frame() else { return false };
        assert_eq!(frame.places.len(), frame.scene.entities.len());
        let scene = &frame.scene;
        for (entity, at) in program::listed(frame) {
            entity.animation.frame(scene.tick);
            program::Appearance::of(scene, entity, at);
        }
        program::score_rows(scene);
        self.viewer.bot_notes().into_iter().for_each(|note| drop(note_line(scene, note)));
        let _ = (excitement(&frame.events), stakes(scene), prompt_words(frame));
        true
    }
}
