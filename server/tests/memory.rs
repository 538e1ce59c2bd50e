//! Memory stays flat as matches come and go. This is a program of its own, since it counts every
//! allocation in the process.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    fs,
    net::{SocketAddr, TcpStream},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use labcade_server::{Server, Settings};
use serde_json::{Value, json};
use tungstenite::{Message, client::client_with_config, protocol::WebSocketConfig};

/// This many matches make a quick run, and `LABCADE_MATCHES=10000` makes a thorough one.
const USUAL_MATCHES: usize = 1_000;
/// These matches fill the list of replays up to its cap, and start every thread.
const WARM_UP_MATCHES: usize = 400;
const PLAYERS: usize = 20;
/// Queues and tables keep their largest size, which varies by this much.
const SLACK_BYTES: usize = 160_000;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Connects, wins, gets the result and leaves. The secret in `player` is kept for the next match.
fn play(address: SocketAddr, player: &mut Value) {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let config = WebSocketConfig::default().read_buffer_size(4_096);
    let mut socket = client_with_config("ws://localhost/ws", stream, Some(config)).unwrap().0;
    let options = json!({"clock": "lockstep"});
    let messages = [
        json!({"type": "join", "game": "demolition", "pack": "step", "options": options, "player": player}),
        json!({"type": "key", "key": "right", "down": true}),
        json!({"type": "step"}),
        json!({"type": "leave"}),
    ];
    messages.iter().for_each(|message| socket.write(Message::text(message.to_string())).unwrap());
    socket.flush().unwrap();
    loop {
        let text = socket.read().unwrap().into_text().unwrap();
        if text.contains("overloaded") {
            // A server on a busy machine turns newcomers away, and tells them to try again.
            thread::sleep(Duration::from_millis(200));
            return play(address, player);
        }
        assert!(!text.starts_with(r#"{"type":"error""#), "{text}");
        if player.is_null() && text.starts_with(r#"{"type":"welcome""#) {
            *player = text.parse::<Value>().unwrap()["player"].take();
        } else if text.starts_with(r#"{"type":"result""#) {
            return;
        }
    }
}

fn play_many(server: &Server, players: &mut [Value], matches: usize) {
    let address = server.address();
    thread::scope(|scope| {
        for player in players {
            scope.spawn(move || (0..matches / PLAYERS).for_each(|_| play(address, player)));
        }
    });
}

#[test]
fn memory_and_disk_stay_flat_as_matches_come_and_go() {
    let folder = tempfile::tempdir().unwrap();
    let levels = folder.path().join("levels");
    fs::create_dir_all(levels.join("demolition")).unwrap();
    fs::write(levels.join("demolition/step.txt"), "WWWW\nWPGW\nWWWW\n").unwrap();
    let data = folder.path().join("data");
    let settings = Settings { levels: Some(levels), replay_disk: 1, ..Settings::local(&data) };
    let server = Server::start(settings).unwrap();
    let mut players = vec![Value::Null; PLAYERS];
    play_many(&server, &mut players, WARM_UP_MATCHES);
    let before = IN_USE.load(Relaxed);

    let matches = std::env::var("LABCADE_MATCHES").map_or(USUAL_MATCHES, |it| it.parse().unwrap());
    play_many(&server, &mut players, matches);
    let began = Instant::now();
    while IN_USE.load(Relaxed) > before + SLACK_BYTES {
        assert!(began.elapsed().as_secs() < 30, "from {before} bytes to {IN_USE:?}");
        thread::sleep(Duration::from_millis(20));
    }
    println!("{before} bytes in use before, and {IN_USE:?} after");
    // Each match writes over a kilobyte to the journal.
    assert!(fs::metadata(data.join("journal/rooms.log")).unwrap().len() < 5 << 20);
    assert!(fs::read_dir(data.join("replays")).unwrap().count() <= 256);
}
