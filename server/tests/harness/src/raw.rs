//! Speaks HTTP and WebSocket over a plain TCP stream, for clients that misbehave, that expect
//! broken connections, or that come in thousands.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use crate::{BINARY, JSON, Response, TIMEOUT};

/// Opens a connection whose reads and writes time out.
pub fn connect(address: &str) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Formats the head of a request. `request` is a method and a path, and each header ends its line.
pub fn request_head(request: &str, headers: &str) -> String {
    format!("{request} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n")
}

/// Sends a request, and reads until the server closes the stream. An error means that no whole
/// response came.
pub fn request(
    mut stream: TcpStream,
    request: &str,
    headers: &str,
    body: &[u8],
) -> io::Result<Response> {
    let headers = format!("{headers}Connection: close\r\nContent-Length: {}\r\n", body.len());
    stream.write_all(request_head(request, &headers).as_bytes())?;
    // A refusal may come before the body is sent, and be followed by a reset.
    let mut bytes = Vec::new();
    let _ = (stream.write_all(body), stream.read_to_end(&mut bytes));
    let parse = || {
        let end = bytes.windows(4).position(|it| it == b"\r\n\r\n")?;
        let (head, body) = (str::from_utf8(&bytes[..end]).ok()?, bytes[end + 4..].to_vec());
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
        let status = head.split(' ').nth(1)?.parse().ok()?;
        (length.parse() == Ok(body.len())).then_some(Response { status, body })
    };
    parse().ok_or(ErrorKind::UnexpectedEof.into())
}

/// Makes a client's text frame, with a mask that changes nothing.
pub fn frame(message: &Value) -> Vec<u8> {
    let text = message.to_string();
    [&[0x81, 0xfe][..], &(text.len() as u16).to_be_bytes(), &[0; 4], text.as_bytes()].concat()
}

/// Makes the bytes that open a WebSocket and send a first message. The socket is binary, unless the
/// message has `every`, which only JSON spectators may ask for.
pub(crate) fn handshake(first: &Value) -> Vec<u8> {
    let protocol = if first["every"].is_null() { BINARY } else { JSON };
    let headers = format!(
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
         Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: {protocol}\r\n"
    );
    [request_head("GET /ws", &headers).into_bytes(), frame(first)].concat()
}

/// Reads up to the server's next welcome or error, and returns that message.
pub fn read_answer(stream: &mut TcpStream) -> Value {
    let mut bytes = Vec::new();
    loop {
        let mut chunk = [0; 4_096];
        let read = stream.read(&mut chunk).unwrap();
        assert_ne!(read, 0, "the socket was closed without a message");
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
