//! Kills the server with `kill -9` at random moments.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    sync::atomic::Ordering::Relaxed,
    thread,
    time::{Duration, Instant},
};

use labcade_harness::{
    CsvRow, JSON, Server, eventually,
    raw::{frame, read_answer},
};
use labcade_shared::replay::Replay;
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{crowd::Crowd, seed, size};

/// Groups the export's rows by match.
fn stored_results(server: &Server) -> BTreeMap<String, Vec<CsvRow>> {
    let mut matches = BTreeMap::<_, Vec<_>>::new();
    for row in server.export("") {
        matches.entry(row["match"].clone()).or_default().push(row);
    }
    matches
}

fn assert_stored_once(result: &Value, stored: &BTreeMap<String, Vec<CsvRow>>) {
    let rows = stored.get(result["match"].as_str().unwrap());
    let rows = rows.unwrap_or_else(|| panic!("{result} is lost")).iter();
    let mut kept: Vec<_> =
        rows.map(|row| format!("{} \"{}\"", row["score"], row["outcome"])).collect();
    let seats = result["seats"].as_array().unwrap().iter();
    let mut told: Vec<_> = seats.map(|it| format!("{} {}", it["score"], it["outcome"])).collect();
    kept.sort();
    told.sort();
    assert_eq!(kept, told, "{result}");
}

fn assert_replay_is_whole(server: &Server, row: &CsvRow) {
    let file = server.admin(&format!("GET /api/replays/{}", row["match"]), "");
    assert_eq!(file.status, 200, "{row:?} has no replay");
    let (replay, mut ticks) = (Replay::open(file.body).unwrap(), Vec::new());
    replay.for_each_tick(|scene| ticks.push(scene.tick)).unwrap();
    assert!(ticks.into_iter().eq(0..=row["ticks"].parse().unwrap()), "{row:?}");
    assert!(replay.summary().is_some(), "{row:?} has a replay that is cut short");
}

#[test]
fn kills_under_load_lose_and_double_no_result_and_every_replay_opens() {
    let (mut server, mut rng) = (Server::start(&[]), StdRng::seed_from_u64(seed()));
    let (crowd, kills) = (Crowd::new(&server), size(5, 100));
    let mut early_kills = 0;
    crowd.run_users(size(12, 60), || {
        for kill in 0..kills {
            // Half the kills follow a result at once, when it is likeliest to be lost.
            thread::sleep(rng.random_range(Duration::ZERO..Duration::from_secs(5)) / size(3, 1));
            let results = || crowd.results.lock().unwrap().len();
            let before = results();
            eventually(|| kill % 2 == 1 || results() > before);
            let mut address = crowd.address.write().unwrap();
            server.restart_after(|folder| {
                if kill % 4 == 3 {
                    let flags = "--bind 127.0.0.1:0 --data data --levels levels".split(' ');
                    let mut starting = folder.command().args(flags).spawn().unwrap();
                    thread::sleep(rng.random_range(Duration::ZERO..Duration::from_millis(300)));
                    starting.kill().unwrap();
                    starting.wait().unwrap();
                    early_kills += 1;
                }
            });
            address.clone_from(&server.address);
        }
    });
    server.close_every_room();
    let files = || {
        let paths = fs::read_dir(server.folder.path("data/replays")).unwrap();
        paths.filter(|it| it.as_ref().unwrap().path().extension().unwrap() == "replay").count()
    };
    eventually(|| server.metric("rooms") == 0 && stored_results(&server).len() >= files());

    let (stored, told) = (stored_results(&server), crowd.results.into_inner().unwrap());
    told.iter().for_each(|result| assert_stored_once(result, &stored));
    for rows in stored.values() {
        assert_ne!(rows[0]["outcome"], "interrupted", "recovery played it differently");
        assert_replay_is_whole(&server, &rows[0]);
    }
    let (lost, resumes) = (crowd.lost_seats.into_inner().unwrap(), crowd.resumes.load(Relaxed));
    println!(
        "{kills} kills and {early_kills} more at start-up: {} results told, {} matches stored with \
         whole replays, {resumes} seats resumed; seats lost, by age: {lost:?}",
        told.len(),
        stored.len()
    );
    assert!(resumes > 0 && lost.iter().all(|age| age.as_secs() < 5), "{lost:?}");
}

#[test]
fn a_class_of_long_matches_is_recovered_where_it_stood() {
    const TICKS: u64 = 3 * 60 * 60;
    let (mut server, mut rng) = (Server::start(&[]), StdRng::seed_from_u64(seed()));
    let map = include_str!("../../../levels/demolition/campaign/1-first-fuse.txt");
    server.folder.write_endless_pack("long", &map.replace('G', " ").replacen('W', "G", 1));
    let join = json!({"type": "join", "game": "demolition", "pack": "long", "options": {"clock": "lockstep"}});
    let (matches, step) = (size(2, 200), frame(&json!({"type": "step"})));
    let mut players = Vec::new();
    for _ in 0..matches {
        let mut socket = server.raw_socket(&join);
        let token = read_answer(&mut socket)["token"].take();
        let mut script = Vec::new();
        // The player presses four keys a second.
        for _ in 0..TICKS / 15 {
            let key = ["up", "down", "left", "right", "bomb"][rng.random_range(0..5)];
            for (down, steps) in [(true, 8), (false, 7)] {
                script.extend(frame(&json!({"type": "key", "key": key, "down": down})));
                script.extend(step.repeat(steps));
            }
        }
        let mut reader = socket.try_clone().unwrap();
        let reading = thread::spawn(move || std::io::copy(&mut reader, &mut std::io::sink()));
        socket.write_all(&script).unwrap();
        socket.shutdown(std::net::Shutdown::Write).unwrap();
        reading.join().unwrap().unwrap();
        // A held seat would run out before the last match is played, so its player comes back.
        let resume = json!({"type": "resume", "token": token});
        players.push((server.raw_socket(&resume), resume));
        let ping = frame(&json!({"type": "ping"}));
        players.iter_mut().for_each(|(socket, _)| socket.write_all(&ping).unwrap());
    }
    let journal = server.folder.path("data/journal/rooms.log");
    let returns = || fs::read_to_string(&journal).unwrap().matches(r#"{"return""#).count();
    eventually(|| returns() == matches);

    let began = Instant::now();
    server.restart();
    let (time, megabytes) = (began.elapsed(), fs::metadata(&journal).unwrap().len() / 1_000_000);
    let peak = server.memory_kib("VmHWM") >> 10;
    println!(
        "{matches} matches of 3 minutes, {megabytes} MB: serving after {time:.2?}, {peak} MiB"
    );
    for (_, resume) in &players {
        assert_eq!(server.enter(JSON, resume).message("scene")["tick"], TICKS);
    }
}
