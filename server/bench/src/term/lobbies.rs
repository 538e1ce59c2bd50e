//! Keeps many lobbies open while results come, as each server's own lobby page would.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::json;

use super::{Client, Row, Term, history, with_users};
use crate::Result;

const LOBBIES: u32 = 200;
const MATCHES: u32 = 20_000;
const RESULT_EVERY: Duration = Duration::from_millis(500);
/// The first release's lobby asks for these every two seconds, and for the rest every six.
const LIVE_PATHS: [&str; 3] = ["api/lab", "api/contests", "api/rooms?fair=true"];
const LIBRARY_PATHS: [&str; 3] = ["api/games", "api/replays?limit=20&fair=true", "api/leaderboard"];
const POLL_EVERY: Duration = Duration::from_secs(2);
/// The lobbies open over this time.
const WARM_UP: Duration = Duration::from_secs(6);

pub fn measure(term: &Term<'_>) -> Result<Vec<Row>> {
    let (programs, lobbies) = (term.bench.programs(), LOBBIES.div_ceil(term.bench.flags.shrink));
    let folders =
        programs.iter().map(|program| term.folder(program, MATCHES)).collect::<Result<Vec<_>>>()?;
    let trial = |index: usize| {
        let server = term.serve(programs[index], &folders[index])?;
        let user = |number: u32, is_done: &AtomicBool| {
            let (client, student) = (Client::new(&server.address), history::code(number));
            sleep(WARM_UP * (number % lobbies) / lobbies);
            match index {
                _ if number == lobbies => play(&client, is_done),
                0 => subscribe(&client, &student, is_done),
                _ => poll(&client, &student, is_done),
            }
        };
        with_users(lobbies + 1, user, || {
            sleep(WARM_UP + POLL_EVERY);
            let start = server.cpu_snapshot()?;
            sleep(term.length());
            Ok(server.usage_since(&start)?.cpu_percent)
        })
    };
    Ok(vec![term.beside_baseline(
        format!("{lobbies} open lobbies and two results a second"),
        0.05,
        trial,
    )?])
}

/// Calls `act` with 0, 1, 2 and so on, once in each period.
fn repeat(period: Duration, is_done: &AtomicBool, act: impl Fn(u32) -> Result<()>) -> Result<()> {
    for turn in (0..).take_while(|_| !is_done.load(Relaxed)) {
        let began = Instant::now();
        act(turn)?;
        sleep(period.saturating_sub(began.elapsed()));
    }
    Ok(())
}

fn play(client: &Client, is_done: &AtomicBool) -> Result<()> {
    let win = |_| {
        client
            .win(json!({"player": history::code(rand::random()), "pack": history::PACK}))
            .map(drop)
    };
    repeat(RESULT_EVERY, is_done, win)
}

fn poll(client: &Client, student: &str, is_done: &AtomicBool) -> Result<()> {
    repeat(POLL_EVERY, is_done, |turn| {
        let mut paths = LIVE_PATHS.iter().chain(LIBRARY_PATHS.iter().filter(|_| turn % 3 == 0));
        paths.try_for_each(|path| client.get(student, path).map(drop))
    })
}

fn subscribe(client: &Client, student: &str, is_done: &AtomicBool) -> Result<()> {
    let paths = LIVE_PATHS.iter().chain(&LIBRARY_PATHS).zip(0..);
    let wanted =
        paths.map(|(path, id)| json!({"id": id, "path": path, "headers": {"X-Player": student}}));
    let mut socket =
        client.connect("labcade.v1.updates", &json!({"subscribe": Vec::from_iter(wanted)}))?;
    let mut answers = 0;
    while !is_done.load(Relaxed) {
        match socket.read()? {
            text if text.contains(r#""status":200"#) => answers += 1,
            text if text == "{}" => {}
            text => return Err(text.as_str().into()),
        }
    }
    // A server that pushed nothing new would cost little.
    if answers > LIVE_PATHS.len() + LIBRARY_PATHS.len() {
        Ok(())
    } else {
        Err("no change was pushed".into())
    }
}
