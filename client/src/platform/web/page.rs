//! Calls the functions that the page supplies in `assets/web/lib/client.js`.

use labcade_client_core::{Fetch, Request, Response, Socket, SocketEvent, Transport};
use labcade_shared::{message::BINARY_PROTOCOL, timeline::Seconds};
use macroquad::math::UVec2;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

// These are the kinds of item in a channel. An HTTP response's kind is its status.
const OPENED: u32 = 1;
const TEXT: u32 = 2;
const BINARY: u32 = 3;
const CLOSED: u32 = 4;

/// The page sends its messages on channel 0, and its files on this one.
const FILE_CHANNEL: u32 = 1;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    fn page_tell(json: *const u8, length: usize);
    fn page_open(url: *const u8, url_length: usize, protocol: *const u8, length: usize) -> u32;
    fn page_fetch(json: *const u8, json_length: usize, body: *const u8, length: usize) -> u32;
    fn page_send(channel: u32, text: *const u8, length: usize);
    fn page_take(channel: u32, into: *mut u8) -> u32;
    safe fn page_next_length(channel: u32) -> isize;
    safe fn page_next_age(channel: u32) -> f64;
    safe fn page_close(channel: u32);
    fn page_draw_text(text: *const u8, length: usize, width: u32, height: u32, into: *mut u8);
    pub safe fn page_frame_done();
    pub safe fn page_is_touch() -> bool;
    pub safe fn page_reduces_motion() -> bool;
}

/// gl.js checks this against the version that the page's plug-in states.
#[unsafe(no_mangle)]
extern "C" fn labcade_crate_version() -> u32 {
    1
}

/// Sends the page a message.
pub fn post_message(message: &Value) {
    let text = message.to_string();
    // SAFETY: the page only reads the text, during the call.
    unsafe { page_tell(text.as_ptr(), text.len()) }
}

/// Draws text in the browser's own fonts.
pub fn rasterise(text: &str, size: UVec2) -> Vec<u8> {
    let mut rgba = vec![0; (4 * size.x * size.y) as usize];
    // SAFETY: the page reads the text and writes four bytes for each pixel, during the call.
    unsafe { page_draw_text(text.as_ptr(), text.len(), size.x, size.y, rgba.as_mut_ptr()) };
    rgba
}

/// Returns the page's next message, skipping any that do not parse.
pub fn next_message<T: DeserializeOwned>() -> Option<T> {
    std::iter::from_fn(|| take(0)).find_map(|item| serde_json::from_slice(&item.bytes).ok())
}

/// Returns the next file that the page has sent.
pub fn next_file() -> Option<Vec<u8>> {
    take(FILE_CHANNEL).map(|item| item.bytes)
}

struct Item {
    kind: u32,
    bytes: Vec<u8>,
    age: Seconds,
}

impl Item {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }
}

fn take(channel: u32) -> Option<Item> {
    let mut bytes = vec![0; usize::try_from(page_next_length(channel)).ok()?];
    let age = page_next_age(channel);
    // SAFETY: the page writes just as many bytes as it has announced.
    let kind = unsafe { page_take(channel, bytes.as_mut_ptr()) };
    Some(Item { kind, bytes, age })
}

/// The browser's WebSockets and `fetch`.
pub struct Network;

impl Transport for Network {
    fn open(&self, url: &str) -> Box<dyn Socket> {
        let protocol = BINARY_PROTOCOL;
        // SAFETY: the page only reads both texts, during the call.
        Box::new(Channel(unsafe {
            page_open(url.as_ptr(), url.len(), protocol.as_ptr(), protocol.len())
        }))
    }

    fn fetch(&self, Request { url, headers, body }: Request) -> Box<dyn Fetch> {
        let method = if body.is_some() { "POST" } else { "GET" };
        let json = json!({ "url": url, "method": method, "headers": headers }).to_string();
        let body = body.unwrap_or_default();
        // SAFETY: the page copies both, during the call.
        Box::new(Channel(unsafe {
            page_fetch(json.as_ptr(), json.len(), body.as_ptr(), body.len())
        }))
    }
}

/// A queue in the page, fed by one socket or one request.
struct Channel(u32);

impl Drop for Channel {
    fn drop(&mut self) {
        page_close(self.0);
    }
}

impl Socket for Channel {
    fn send(&mut self, text: &str) {
        // SAFETY: the page only reads the text, during the call.
        unsafe { page_send(self.0, text.as_ptr(), text.len()) }
    }

    fn poll(&mut self) -> Option<(SocketEvent, Seconds)> {
        let item = take(self.0)?;
        let event = match item.kind {
            OPENED => SocketEvent::Opened,
            TEXT => SocketEvent::Text(item.text()),
            BINARY => SocketEvent::Binary(item.bytes),
            _ => SocketEvent::Closed(item.text()),
        };
        Some((event, item.age))
    }
}

impl Fetch for Channel {
    fn poll(&mut self) -> Option<Result<Response, String>> {
        let item = take(self.0)?;
        Some(match item.kind {
            CLOSED => Err(item.text()),
            status => Ok(Response { status: status as u16, body: item.bytes }),
        })
    }
}
