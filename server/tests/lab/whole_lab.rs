//! Two hundred students play from one address, and the server crashes in the middle.

use std::{thread, time::Instant};

use labcade_harness::{Server, text, until};
use labcade_shared::{replay::Replay, scene::Phase};
use serde_json::{Value, json};

const STUDENTS: usize = 200;

/// Does something for every student at once.
fn everyone<T: Send, U: Send>(students: Vec<T>, action: impl Fn(usize, T) -> U + Sync) -> Vec<U> {
    let action = &action;
    thread::scope(|scope| {
        let each = students
            .into_iter()
            .enumerate()
            .map(|(place, it)| scope.spawn(move || action(place, it)));
        each.collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn a_lab_of_200_survives_a_crash_with_one_result_and_one_replay_each() {
    let mut lab = Server::start_lab();
    let names: [String; STUDENTS] = std::array::from_fn(|place| format!("Student {place}"));
    let codes = lab.enrol(names.each_ref().map(String::as_str));

    let start = Instant::now();
    let seated = everyone(codes.to_vec(), |_, code| {
        let mut socket = lab.join(json!({"player": code}));
        (socket.message("welcome")["token"].take(), socket)
    });
    println!("{STUDENTS} students were seated in {:?}", start.elapsed());

    // A quarter finish, the rest get half way, and the last are finishing as the server dies.
    let mut played = everyone(seated, |place, (token, mut socket)| {
        socket.tap("right");
        let moved = socket.wait_for(|scene| scene["entities"][0]["x"] == 64);
        if place < STUDENTS / 4 {
            socket.tap("right");
            socket.message("result");
        } else {
            let a_journal_sync_later = moved["tick"].as_u64().map(|tick| tick + 90);
            socket.wait_for(|scene| scene["tick"].as_u64() > a_journal_sync_later);
        }
        (token, moved["match"].clone(), socket)
    });
    played[STUDENTS * 3 / 4..].iter_mut().for_each(|(_, _, socket)| socket.tap("right"));
    lab.restart();
    assert!(lab.export("").len() >= STUDENTS / 4, "a result that was sent is lost");

    let matches = everyone(played, |place, (token, id, _)| {
        let mut socket = lab.connect(json!({"type": "resume", "token": token}));
        let is_settled = |message: &Value| {
            message["type"] == "error"
                || ["playing", "won"].contains(&message["phase"].as_str().unwrap_or(""))
        };
        let standing = socket.wait_for(is_settled);
        if standing["phase"] == "playing" {
            assert!(place >= STUDENTS / 4);
            assert_eq!(standing["match"], id);
            // A slow disk may have lost the first step. If it did not, the second tap is ignored.
            socket.tap_times("right", 2);
            socket.message("result");
        }
        id
    });

    let mut rows =
        until("all is stored", || Some(lab.export("")).filter(|rows| rows.len() >= STUDENTS));
    rows.sort_by_key(|row| row["student_id"].clone());
    assert_eq!(rows.len(), STUDENTS);
    for ((row, name), id) in rows.iter().zip(&names).zip(&matches) {
        assert_eq!([&row["player"], &row["outcome"], &row["replay"]], [name, "won", text(id)]);
        let file = lab.as_player("", &format!("GET /api/replays/{}", row["replay"]), "").ok().body;
        let mut phases = Vec::new();
        Replay::open(file).unwrap().for_each_tick(|scene| phases.push(scene.phase)).unwrap();
        assert_eq!((phases.len() - 1).to_string(), row["ticks"]);
        assert_eq!(phases.last(), Some(&Phase::Won));
    }
}
