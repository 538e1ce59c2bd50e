//! Every match is recorded.

use std::fs;

use labcade_harness::{BINARY, JSON, Server, eventually, lockstep};
use labcade_shared::replay::Replay;
use rand::{Rng, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

fn download(server: &Server, id: &Value) -> Vec<u8> {
    server.fetch(&format!("/api/replays/{}", id.as_str().unwrap()), &[]).body
}

#[test]
fn a_replay_is_what_spectators_got_and_what_its_inputs_simulate_after_the_level_is_gone() {
    let server = Server::start(&[]);
    let map = "WWWWWWWW\nWP  G  W\nWWWWWWWW\nW R  Y W\nW      W\nWWWWWWWW\n";
    server.folder.write("levels/demolition/busy/map.txt", map);
    let mut ada = server.play("busy", &lockstep());
    let spectators = [JSON, BINARY].map(|protocol| {
        let mut spectator = server.watch(protocol, &ada.welcome);
        std::thread::spawn(move || spectator.read_through_result())
    });
    ada.tap("bomb");
    for tick in 0..700 {
        // The first segment's inputs are enough to go to the disk, and the second's are not.
        ada.tap_times("up", usize::from(tick < 290 || tick == 400));
        ada.step(tick, tick + 1);
    }
    ada.tap_times("right", 3);
    let id = ada.step(700, 701)["match"].take();
    fs::remove_dir_all(server.folder.path("levels/demolition")).unwrap();

    ada.message("result");
    let printed = server.replay_scenes(&id);
    assert_eq!(printed.len(), 702);
    let [json, binary] = spectators.map(|spectator| {
        let mut seen = spectator.join().unwrap();
        seen.retain(|message| message["type"] == "scene");
        seen.dedup_by_key(|scene| scene["tick"].clone());
        seen
    });
    assert!(binary == printed);
    // A JSON reader that is held up for long enough misses scenes, as it may.
    assert!(json.iter().all(|scene| *scene == printed[scene["tick"].as_u64().unwrap() as usize]));

    let replay = Replay::open(server.replay_file(&id)).unwrap();
    replay.files().for_each(|(name, bytes)| server.folder.write(&format!("kept/{name}"), bytes));
    let made: Value = replay.provenance().unwrap();
    assert_eq!(made["inputs"].as_array().unwrap().len(), 2 * (1 + 291 + 3));
    let inputs = made["inputs"].as_array().unwrap().iter().map(|input| format!("{input}\n"));
    server.folder.write("inputs", inputs.collect::<String>());
    let seed = &made["setup"]["seed"];
    let simulated =
        server.folder.run(&format!("simulate kept --ticks 999 --seed {seed} --inputs inputs"));
    let entities =
        |scenes: &[Value]| Vec::from_iter(scenes.iter().map(|it| it["entities"].clone()));
    assert!(entities(&simulated.lines()) == entities(&printed));
}

#[test]
fn a_running_match_is_served_so_far_with_no_seed_or_inputs() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &lockstep());
    ada.tap("right");
    for (from, to) in [(0, 10), (10, 400)] {
        let scene = ada.step(from, to);
        let replay = Replay::open(download(&server, &scene["match"])).unwrap();
        assert_eq!((u64::from(replay.ticks()), replay.summary()), (to, None));
        assert_eq!(replay.provenance::<Value>(), None);
    }
    assert_eq!(server.get("/api/replays"), json!([]));
    assert_eq!(server.fetch("/api/replays/..%2Fjournal%2Frooms", &[]).status, 404);
}

#[test]
fn a_cut_replay_plays_up_to_the_cut_and_a_damaged_one_is_an_error() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &lockstep());
    let id = ada.step(0, 400)["match"].take();
    let mut file = download(&server, &id);
    server.folder.write("cut", &file[..file.len() - 100]);
    let cut = server.folder.run("replay cut");
    assert!(
        cut.status == 0 && cut.lines().len() > 300 && cut.err.contains("before its match's end")
    );
    file[40] ^= 1;
    server.folder.write("damaged", file);
    server.folder.run("replay damaged").assert_fails(1, "damaged near byte");
    server.folder.run("replay log").assert_fails(1, "not a Labcade replay");
}

#[test]
fn half_a_replay_that_is_mostly_pictures_still_plays() {
    let server = Server::start(&[]);
    let join = json!({"type": "join", "game": "adventure", "options": lockstep()});
    let file = download(&server, &server.enter(JSON, &join).step(0, 20)["match"]);
    assert_eq!(Replay::open(file[..file.len() / 2].into()).unwrap().ticks(), 20);
}

#[test]
fn three_minutes_of_demolition_man_take_under_50_kb() {
    let server = Server::start(&[]);
    let map = include_str!("../../../levels/demolition/campaign/1-first-fuse.txt");
    server
        .folder
        .write("levels/demolition/long/map.txt", map.replace('G', " ").replacen('W', "G", 1));
    let config = json!({"levels": [{"path": "map.txt", "time": 200}], "lives": 999});
    server.folder.write("levels/demolition/long/config.json", config.to_string());
    let join = json!({"type": "join", "game": "demolition", "pack": "long", "seed": 1, "options": lockstep()});
    let mut ada = server.enter(BINARY, &join);
    let mut random = StdRng::seed_from_u64(1);
    let mut tick = 0;
    // Ada presses about four keys a second.
    while tick < 10_800 {
        let key = ["up", "down", "left", "right", "bomb"][random.random_range(0..5)];
        for down in [true, false] {
            ada.send(json!({"type": "key", "key": key, "down": down, "seq": tick}));
            let until = tick + random.random_range(3..13);
            ada.step(std::mem::replace(&mut tick, until), until);
        }
    }
    ada.send(json!({"type": "leave"}));
    eventually(|| server.get("/api/replays") != json!([]));
    let bytes = download(&server, &server.get("/api/replays")[0]["id"]).len();
    assert!(bytes < 50_000, "{bytes}");
}

#[test]
fn replays_are_listed_newest_first_across_a_restart() {
    let mut server = Server::start(&[]);
    let first = server.win_corridor("corridor");
    server.restart();
    let second = server.win_corridor("corridor");
    let list = server.get("/api/replays");
    assert_eq!(json!([list[0]["id"], list[1]["id"]]), json!([second, first]));
    assert_eq!((&list[1]["game"], &list[1]["players"]), (&json!("demolition"), &json!(["Ada"])));
}

#[test]
fn past_the_disk_cap_the_oldest_go() {
    let server = Server::start(&["--replay-disk", "1"]);
    // Each replay has a pack of its own, and noise does not compress.
    let ids = [(); 3].map(|()| {
        let noise: Vec<u8> = (0..400_000).map(|_| rand::random()).collect();
        server.folder.write("levels/demolition/corridor/noise.bin", noise);
        server.win_corridor("corridor")
    });
    let kept = ids.map(|id| Replay::open(download(&server, &id)).is_ok());
    assert_eq!(kept, [false, true, true]);
    // Each replay and each pack is a file.
    assert_eq!(fs::read_dir(server.folder.path("data/replays")).unwrap().count(), 4);
}

#[test]
fn when_replays_cannot_be_written_it_says_so_and_play_goes_on() {
    let server = Server::start(&[]);
    fs::remove_dir(server.folder.path("data/replays")).unwrap();
    server.win_corridor("corridor");
    assert!(server.log().contains("replays are not being saved"));
    fs::create_dir(server.folder.path("data/replays")).unwrap();
    assert!(!server.replay_scenes(&server.win_corridor("corridor")).is_empty());
    assert!(server.log().contains("replays are being saved again"));
}
