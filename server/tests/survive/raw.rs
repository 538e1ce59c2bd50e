//! HTTP and WebSockets on a bare socket, for tests that misbehave or need thousands.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use crate::{
    program::{PATIENCE, Server},
    socket::{BINARY, JSON},
};

pub fn dial(address: &str) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// `request` is a method and a path, and each header ends its line.
pub fn head(request: &str, headers: &str) -> String {
    format!("{request} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n")
}

pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{:.500}", self.text());
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

/// An error means that no whole answer came.
pub fn http(
    mut stream: TcpStream,
    request: &str,
    headers: &str,
    body: &[u8],
) -> io::Result<Answer> {
    let headers = format!("{headers}Connection: close\r\nContent-Length: {}\r\n", body.len());
    stream.write_all(head(request, &headers).as_bytes())?;
    // A refusal may come before the body is sent, and be followed by a reset.
    let mut bytes = Vec::new();
    let _ = (stream.write_all(body), stream.read_to_end(&mut bytes));
    let parse = || {
        let end = bytes.windows(4).position(|it| it == b"\r\n\r\n")?;
        let (head, body) = (str::from_utf8(&bytes[..end]).ok()?, bytes[end + 4..].to_vec());
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
        let status = head.split(' ').nth(1)?.parse().ok()?;
        (length.parse() == Ok(body.len())).then_some(Answer { status, body })
    };
    parse().ok_or(ErrorKind::UnexpectedEof.into())
}

/// A client's text frame, with a mask that changes nothing.
pub fn frame(message: &Value) -> Vec<u8> {
    let text = message.to_string();
    [&[0x81, 0xfe][..], &(text.len() as u16).to_be_bytes(), &[0; 4], text.as_bytes()].concat()
}

/// Reads up to the server's next welcome or error, and gives that.
pub fn verdict(stream: &mut TcpStream) -> Value {
    let mut bytes = Vec::new();
    loop {
        let mut chunk = [0; 4_096];
        let read = stream.read(&mut chunk).unwrap();
        assert_ne!(read, 0, "it was closed without a word");
        bytes.extend(&chunk[..read]);
        let is_start = |it: &[u8]| it == br#"{"type":"welc"# || it == br#"{"type":"erro"#;
        if let Some(start) = bytes.windows(13).position(is_start)
            && let Some(Ok(message)) =
                serde_json::Deserializer::from_slice(&bytes[start..]).into_iter().next()
        {
            return message;
        }
    }
}

impl Server {
    pub fn dial(&self, first_bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = dial(&self.address).unwrap();
        stream.write_all(first_bytes.as_ref()).unwrap();
        stream
    }

    /// A WebSocket that has sent this, and that answers no pings. It is binary unless this has
    /// `every`, which is for JSON.
    pub fn bare_socket(&self, first: &Value) -> TcpStream {
        let protocol = if first["every"].is_null() { BINARY } else { JSON };
        let headers = format!(
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
             Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: {protocol}\r\n"
        );
        self.dial([head("GET /ws", &headers).into_bytes(), frame(first)].concat())
    }

    /// The instructor's header.
    pub fn bearer(&self) -> String {
        let token = std::fs::read_to_string(self.folder.path("data/admin-token")).unwrap();
        format!("Authorization: Bearer {}\r\n", token.trim())
    }

    #[track_caller]
    pub fn admin(&self, request: &str, body: &[u8]) -> Answer {
        http(self.dial(""), request, &self.bearer(), body).unwrap()
    }

    pub fn close_every_room(&self) {
        for room in self.admin("GET /api/rooms", b"").ok().as_array().unwrap() {
            let room = room["room"].as_str().unwrap();
            self.admin(&format!("POST /api/admin/rooms/{room}/close"), b"");
        }
    }
}
