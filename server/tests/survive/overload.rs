//! Gives the server more work than the machine can do, however fast the machine is.

use std::{
    io::Write,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use labcade_harness::{
    BINARY, JSON, Server, Socket, eventually,
    raw::{frame, read_answer},
};
use serde_json::{Value, json};

use crate::{control::ServerWithControl, packs::traffic, size};

/// The number of ticks between a spectator's last two messages.
#[derive(Default)]
struct TickGap(AtomicU64);

impl TickGap {
    fn follow(&self, mut spectator: Socket, is_done: &AtomicBool) {
        let (mut decoder, mut last) = (labcade_shared::codec::Decoder::default(), 0);
        while !is_done.load(Relaxed) {
            let tick = match spectator.raw.read().unwrap() {
                tungstenite::Message::Binary(records) => {
                    decoder.decode(&records, |_| {}).unwrap();
                    decoder.scene().unwrap().tick.into()
                }
                tungstenite::Message::Text(text) => {
                    text.parse::<Value>().unwrap()["tick"].as_u64().unwrap_or(last)
                }
                _ => continue,
            };
            self.0.store(tick - std::mem::replace(&mut last, tick), Relaxed);
        }
    }
}

/// Adds rooms, each of which is a little work, until one is refused. Returns each size of batch that
/// came before.
fn add_rooms_until_refused(server: &Server, sockets: &mut Vec<std::net::TcpStream>) -> Vec<u64> {
    let join = json!({"type": "join", "game": "frogger", "pack": "traffic"});
    let (mut batches, began) = (Vec::new(), Instant::now());
    loop {
        assert!(began.elapsed() < Duration::from_secs(300), "it was never overloaded");
        let [batch, busy, slipped] =
            server.metrics(["spectator_batch_ticks", "busy_percent", "slipped_ticks_total"]);
        let mut socket = server.raw_socket(&join);
        let answer = read_answer(&mut socket);
        let is_refused = answer["type"] == "error";
        if is_refused || batches.last() != Some(&batch) {
            let (time, rooms) = (began.elapsed(), sockets.len());
            println!("{time:.1?}: {rooms} rooms, {busy} % busy, batch {batch}, {slipped} slipped");
            batches.push(batch);
        }
        if is_refused {
            assert_eq!(answer["code"], "server-full");
            assert!(answer["message"].to_string().contains("overloaded"), "{answer}");
            return batches;
        }
        sockets.push(socket);
        let ping = frame(&json!({"type": "ping"}));
        sockets.iter_mut().for_each(|socket| socket.write_all(&ping).unwrap());
        thread::sleep(Duration::from_millis(size(200, 250)));
    }
}

#[test]
fn spectators_give_way_first_then_newcomers_and_players_miss_nothing() {
    let server = ServerWithControl::start(&[]);
    // Rooms in which little moves are so cheap that they would fill the memory first.
    server.folder.write("levels/frogger/traffic.json", traffic(size(500, 1_995)));
    // Something moves on each tick of this duel.
    let duel = json!({"type": "join", "game": "arena", "options": {"bot0": "hard", "bot1": "hard", "duration": "3600"}});
    let host = server.enter(BINARY, &duel);
    let spectators = [BINARY, JSON].map(|protocol| server.watch(protocol, &host.welcome));
    let away = server.play("patient", &json!({})).welcome;
    let (gaps, is_done) = (<[TickGap; 2]>::default(), AtomicBool::new(false));
    thread::scope(|scope| {
        for (gap, spectator) in gaps.iter().zip(spectators) {
            scope.spawn(|| gap.follow(spectator, &is_done));
        }
        let trial = scope.spawn(|| {
            let mut sockets = Vec::new();
            let batches = add_rooms_until_refused(&server, &mut sockets);
            assert!(batches.contains(&12) && batches.ends_with(&[24, 24]), "{batches:?}");
            for (gap, ticks) in gaps.iter().zip([24, 4]) {
                eventually(|| gap.0.load(Relaxed) == ticks);
            }
            server.enter(JSON, &json!({"type": "resume", "token": away["token"]}));
            server.assert_ticks_on(10);

            let leave = frame(&json!({"type": "leave"}));
            sockets.iter_mut().for_each(|socket| drop(socket.write_all(&leave)));
            eventually(|| server.metrics(["spectator_batch_ticks", "refusing"]) == [6, 0]);
            server.win_corridor("corridor");
        });
        let outcome = trial.join();
        is_done.store(true, Relaxed);
        outcome.unwrap();
    });
    server.assert_control_match_survives();
}
