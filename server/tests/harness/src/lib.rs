//! Runs the real `labcade-server` for tests, and talks to it as users do.
//!
//! A [`Folder`] runs the program's commands, a [`Server`] is a running process with its HTTP
//! routes, and a [`Socket`] is one WebSocket client. [`raw`] is for clients that misbehave. Every
//! helper reports a failure by panicking.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod coursework;
mod folder;
mod host;
mod http;
pub mod raw;
mod server;
mod socket;

use std::{
    io::{Cursor, Write},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

pub use labcade_shared::message::{BINARY_PROTOCOL as BINARY, JSON_PROTOCOL as JSON};
use serde_json::{Value, json};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub use crate::{
    coursework::{HandIn, Worker, now},
    folder::{Folder, Output, ShortTimeouts, command, shell_command},
    host::Host,
    http::{CsvRow, Response},
    server::Server,
    socket::Socket,
};

/// A test fails after waiting this long for anything. It is generous, for busy machines.
pub const TIMEOUT: Duration = Duration::from_secs(90);
/// A Demolition Man map whose goal is three steps to the right.
pub const CORRIDOR: &str = "WWWWWW\nWP  GW\nWWWWWW\n";
/// A Demolition Man map whose goal is two steps to the right.
pub const SHORT: &str = "WWWWW\nWP GW\nWWWWW\n";

/// Calls `probe` until it returns something. `what` completes "gave up waiting until".
#[track_caller]
pub fn until<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(15));
    }
}

/// Waits until a condition holds.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    until("the condition holds", || holds().then_some(()));
}

/// Sends a process a signal, which is named as `kill` names it: `TERM`, `STOP` and so on.
pub fn signal(process: &Child, name: &str) {
    let kill = Command::new("sh").args(["-c", &format!("kill -{name} {}", process.id())]).status();
    assert!(kill.unwrap().success());
}

/// Returns the room options under which a match advances only by `step` messages.
pub fn lockstep() -> Value {
    json!({"clock": "lockstep"})
}

/// Returns the text of a JSON string.
#[track_caller]
pub fn text(value: &Value) -> &str {
    let Some(text) = value.as_str() else { panic!("{value} is not text") };
    text
}

/// Returns one field of each row of a JSON list.
#[track_caller]
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[field]).collect()
}

/// Finds the column and row of a seat's character in a scene of Demolition Man.
pub fn player_cell(scene: &Value, seat: u64) -> Option<(i64, i64)> {
    let mut entities = scene["entities"].as_array()?.iter();
    let player = entities.find(|it| it["kind"] == "player" && it["seat"] == seat)?;
    Some((player["x"].as_i64()? / 32, player["y"].as_i64()? / 32))
}

/// Returns the column of seat 0's character in a scene of Demolition Man.
#[track_caller]
pub fn player_column(scene: &Value) -> i64 {
    player_cell(scene, 0).unwrap().0
}

/// Makes a compressed zip file of these paths and contents.
pub fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    zip_with(CompressionMethod::Deflated, files)
}

/// Makes an uncompressed zip file, which is quicker when the contents are large.
pub fn zipped_uncompressed(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    zip_with(CompressionMethod::Stored, files)
}

fn zip_with(method: CompressionMethod, files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(path, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
