//! All that the core needs from its platform. No call may block.

use labcade_shared::timeline::Seconds;

/// Opens sockets and makes HTTP requests.
pub trait Transport {
    /// Starts to open a WebSocket that offers
    /// [`BINARY_PROTOCOL`](labcade_shared::message::BINARY_PROTOCOL).
    fn open(&self, url: &str) -> Box<dyn Socket>;

    /// Starts a request.
    fn fetch(&self, request: Request) -> Box<dyn Fetch>;
}

/// A WebSocket. Dropping it closes it, after what was sent has left.
pub trait Socket {
    /// Sends a text frame at once. It is called only after [`SocketEvent::Opened`].
    fn send(&mut self, text: &str);

    /// The next event, and how long it has waited to be polled.
    fn poll(&mut self) -> Option<(SocketEvent, Seconds)>;
}

/// What happens to a socket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SocketEvent {
    /// The handshake is done.
    Opened,
    /// A text frame came.
    Text(String),
    /// A binary frame came.
    Binary(Vec<u8>),
    /// It closed, failed to open, or held more than its queue allows; with the cause in words.
    Closed(String),
}

/// An HTTP request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The whole address.
    pub url: String,
    /// Headers, each printable ASCII.
    pub headers: Vec<(&'static str, String)>,
    /// With a body it is a POST, else a GET.
    pub body: Option<Vec<u8>>,
}

/// An HTTP answer, whatever its status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The whole body.
    pub body: Vec<u8>,
}

/// A request under way. Dropping it gives up on the answer.
pub trait Fetch {
    /// The answer once it has come, or why none will. It is not polled after that.
    fn poll(&mut self) -> Option<Result<Response, String>>;
}

/// Where settings are kept between runs.
pub trait Storage {
    /// The text that was last saved.
    fn load(&self) -> Option<String>;

    /// Replaces it. A failure is not worth stopping a game for.
    fn save(&self, text: &str);
}

/// Keeps nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoStorage;

impl Storage for NoStorage {
    fn load(&self) -> Option<String> {
        None
    }

    fn save(&self, _text: &str) {}
}
