//! A class hands in during the last minute, while the server and a worker are killed.

use std::{
    thread,
    time::{Duration, Instant},
};

use labcade_harness::{
    HandIn, JSON, SHORT, Server, TIMEOUT, Worker, eventually, now, raw, text, until,
    zipped_uncompressed,
};
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{seed, size};

const CHECKLIST: &str = r#"
version = 1
title = "A level"
packs = "demolition"

[[check]]
id = "level"
name = "There is a level"
steps = 'expect summary.levels >= 1 else "there is no level"'
"#;

/// What a student saw of their upload. The times are seconds since 1970.
struct Sent {
    began: u64,
    answered: u64,
    receipt: Value,
}

fn work_of(student: usize) -> Vec<u8> {
    let mut noise = vec![0; size(300_000, 5_000_000)];
    StdRng::seed_from_u64(student as u64).fill(&mut noise[..]);
    zipped_uncompressed(&[("map.txt", SHORT.as_bytes()), ("report.pdf", &noise)])
}

/// Sends work until it gets a receipt, as a student would.
fn hand_in(address: &str, request: &str, code: &str, work: &[u8]) -> Sent {
    until("a receipt comes", || {
        let began = now();
        let answer = raw::request(
            raw::connect(address).ok()?,
            request,
            &format!("X-Player: {code}\r\n"),
            work,
        );
        Some(Sent { began, receipt: answer.ok()?.ok().json(), answered: now() })
    })
}

#[test]
fn every_receipt_has_its_file_and_every_job_ends_once() {
    let (mut server, mut rng) = (Server::start(&[]), StdRng::seed_from_u64(seed()));
    let (students, seconds) = (size(12, 200), size(4, 60));
    let rows: String = (0..students).map(|number| format!("S{number},{number}\n")).collect();
    let roster = server.admin("PUT roster", format!("Name,ID\n{rows}")).ok().json();
    // A tenth of the class comes after the deadline.
    let deadline = now() + seconds * 9 / 10;
    let set = HandIn::set(&server, json!({"deadline": deadline, "points": 1}));
    server.admin(&format!("PUT contests/{}/checklist", set.0), CHECKLIST).ok();
    let mut workers = [(); 2].map(|()| Worker::start(&server, &["--jobs", "1"]));
    let live = json!({"type": "join", "game": "demolition", "pack": "endless", "options": {}});
    server.folder.write_endless_pack("endless", labcade_harness::CORRIDOR);
    let mut player = server.enter(JSON, &live);

    let (address, request) =
        (server.address.clone(), format!("POST /api/contests/{}/submissions?name=work.zip", set.0));
    let (began, mut loads) = (Instant::now(), Vec::new());
    let sent: Vec<Sent> = thread::scope(|scope| {
        let senders = Vec::from_iter((0..students).map(|student| {
            let (address, request, code) = (&address, &request, text(&roster[student]["code"]));
            let at = Duration::from_millis(rng.random_range(0..seconds * 1_000));
            scope.spawn(move || {
                thread::sleep(at);
                hand_in(address, request, code, &work_of(student))
            })
        }));
        for kill in 1..=3 {
            player.scene(|_| began.elapsed() > Duration::from_secs(seconds) * kill / 4);
            loads.push(server.overview()["load"].take());
            server.kill();
            server.start_again_at_same_address();
            player = server.resume(&player.welcome);
            if kill == 2 {
                workers[0].child.kill().unwrap();
            }
        }
        player.scene(|_| {
            senders.iter().all(|sender| sender.is_finished()) || began.elapsed() > 2 * TIMEOUT
        });
        senders.into_iter().map(|sender| sender.join().unwrap()).collect()
    });
    loads.push(server.overview()["load"].take());
    drop(player);
    eventually(|| {
        let jobs = server.admin("GET staff", "").ok().json()["workers"].take();
        jobs["waiting"] == 0 && jobs["running"] == 0
    });
    let drained = began.elapsed();

    let mut versions = 0;
    for (student, Sent { began, answered, receipt }) in sent.iter().enumerate() {
        let (code, at) = (text(&roster[student]["code"]), receipt["received_at"].as_u64().unwrap());
        let file = server.as_player(
            code,
            &format!("GET /api/submissions/{}/file", text(&receipt["id"])),
            "",
        );
        assert!(file.ok().body == work_of(student), "{receipt}");
        assert!(
            (*began..=*answered).contains(&at) && receipt["late"] == (at > deadline),
            "{receipt}"
        );
        for version in set.work(&server, code)["versions"].as_array().unwrap() {
            assert_eq!(version["marking"]["score"], 1, "{version}");
            versions += 1;
        }
    }
    assert_eq!(std::fs::read_dir(server.data().join("coursework")).unwrap().count(), versions + 1);
    let ends: usize =
        workers.iter().map(|worker| worker.log().matches("has ended\n").count()).sum();
    assert!(ends <= versions, "{ends} ends of {versions} jobs were taken");
    let sum = |field: &str| loads.iter().map(|load| load[field].as_u64().unwrap()).sum::<u64>();
    println!(
        "{students} receipts for {versions} versions, {} of them late; all marked after {drained:.0?}; \
         {} ticks began a whole tick late, and {} were skipped; the server used at most {} MiB",
        sent.iter().filter(|it| it.receipt["late"] == true).count(),
        sum("late_ticks"),
        sum("slipped_ticks"),
        server.memory_kib("VmHWM") >> 10,
    );
    // Only the full size has a core to itself.
    if size(false, true) {
        assert_eq!(sum("slipped_ticks"), 0);
    }
}
