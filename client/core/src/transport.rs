//! Defines all that the core needs from its platform. No call may block.

use labcade_shared::timeline::Seconds;

/// Opens sockets and makes HTTP requests.
pub trait Transport {
    /// Starts to open a WebSocket that offers
    /// [`BINARY_PROTOCOL`](labcade_shared::message::BINARY_PROTOCOL).
    fn open(&self, url: &str) -> Box<dyn Socket>;

    /// Starts a request.
    fn fetch(&self, request: Request) -> Box<dyn Fetch>;
}

/// A WebSocket. Dropping it closes it, after the messages that were sent have left.
pub trait Socket {
    /// Sends a text frame at once. It is called only after [`SocketEvent::Opened`].
    fn send(&mut self, text: &str);

    /// Returns the next event, and how long it has waited to be polled.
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
    /// The socket closed, failed to open, or overflowed its queue. The text gives the cause.
    Closed(String),
}

/// An HTTP request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The whole URL.
    pub url: String,
    /// The headers, whose values are printable ASCII.
    pub headers: Vec<(&'static str, String)>,
    /// The body. A request with a body is a POST, and one without is a GET.
    pub body: Option<Vec<u8>>,
}

/// An HTTP response, whatever its status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The whole body.
    pub body: Vec<u8>,
}

/// A request that is in progress. Dropping it abandons the response.
pub trait Fetch {
    /// Returns the response once it has come, or the reason that none will. It is not called again
    /// after that.
    fn poll(&mut self) -> Option<Result<Response, String>>;
}

/// Where settings are kept between runs.
pub trait Storage {
    /// Returns the text that was last saved.
    fn load(&self) -> Option<String>;

    /// Replaces the saved text. A failure is ignored, because it is not worth stopping a game for.
    fn save(&self, text: &str);
}

/// A storage that keeps nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoStorage;

impl Storage for NoStorage {
    fn load(&self) -> Option<String> {
        None
    }

    fn save(&self, _text: &str) {}
}
