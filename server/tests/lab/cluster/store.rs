//! Every node has the roster, packs, saves, results and replays.

use std::fs;

use labcade_harness::{JSON, SHORT, Server, column, command, text, until, zipped};
use serde_json::{Value, json};

use super::{Nats, results_csv};

/// Says whether a command succeeds in a new adventure.
fn command_succeeds(node: &Server, player: &str, command: &str) -> bool {
    let mut socket =
        node.enter(JSON, &json!({"type": "join", "game": "adventure", "player": player}));
    socket.send(json!({"type": "command", "text": command}));
    let scene = socket.wait_for(|scene| scene["log"].to_string().contains(command));
    column(&scene["events"], "code").contains(&&json!("ok"))
}

/// Downloads all that the instructor can export.
fn exported_data(node: &Server) -> (String, Vec<u8>, Value, Vec<Vec<u8>>) {
    let mut ids = Vec::from_iter(column(&node.get("/api/replays"), "id").into_iter().cloned());
    ids.sort_by_key(Value::to_string);
    let [roster, gradebook, packs] = ["roster.csv", "gradebook.csv", "packs"]
        .map(|it| node.admin(&format!("GET {it}"), "").ok());
    (
        results_csv(node),
        [roster.body, gradebook.body].concat(),
        packs.json(),
        ids.iter().map(|id| node.replay_file(id)).collect(),
    )
}

#[test]
fn whatever_one_node_confirms_every_node_has_at_once() {
    let nats = Nats::start();
    let nodes = nats.three();
    let [a, b, c] = &nodes;
    let [ada, bo] = a.enrol(["Ada", "Bo"]);
    assert!(command_succeeds(b, &ada, "save one") && command_succeeds(c, &ada, "restore one"));
    assert!(!command_succeeds(c, &bo, "restore one"));
    // The notes are longer than any NATS message may be.
    let notes = "0123456789abcdef".repeat(60_000);
    let files = [("map.txt", SHORT), ("notes.md", &notes), ("more.md", &notes)];
    b.admin("PUT packs/demolition/big", zipped(&files)).ok();
    std::thread::scope(|scope| {
        for (node, player) in [(a, &ada), (b, &bo), (c, &ada), (c, &bo)] {
            scope.spawn(move || node.win(json!({"player": player, "pack": "big"})));
        }
    });
    let adventures = |node: &Server| node.get("/api/rooms").to_string().contains("adventure");
    for room in a.get("/api/rooms").as_array().unwrap() {
        b.admin(&format!("POST rooms/{}/close", text(&room["room"])), "").ok();
    }
    until("the adventures have results", || {
        (!adventures(c) && c.export("").len() == 7).then_some(())
    });
    let expected = exported_data(a);
    assert_eq!(expected.3.len(), 7);
    for node in [b, c, &nats.add("d")] {
        assert!(exported_data(node) == expected);
    }
}

#[test]
fn changes_made_on_several_nodes_at_once_do_not_undo_each_other() {
    let nats = Nats::start();
    let nodes = nats.three();
    let codes = std::thread::scope(|scope| {
        let imports = nodes.each_ref().map(|node| scope.spawn(|| node.enrol(["Ada", "Bo"])));
        imports.map(|import| import.join().unwrap())
    });
    assert!(codes[0] == codes[1] && codes[1] == codes[2], "a student keeps their code");
}

#[test]
fn an_erased_student_is_gone_from_nats_and_from_a_node_that_was_away() {
    let nats = Nats::start();
    let [a, b, mut c] = nats.three();
    let [zenobia, bo] = a.enrol(["Zenobia", "Bo"]);
    let play = |player| {
        let mut socket = b.enter(
            JSON,
            &json!({"type": "join", "game": "demolition", "pack": "short", "player": player}),
        );
        socket.tap_times("right", 2);
        socket.message("result");
        socket.send(json!({"type": "leave"}));
    };
    play(&zenobia);
    assert_eq!(column(&c.get("/api/replays"), "players"), [&json!(["Zenobia"])]);
    c.kill();
    play(&bo);
    assert!(nats.holds("Zenobia"));
    a.admin(&format!("DELETE players/{}", text(&a.person("Zenobia")["id"])), "").ok();
    assert_eq!(column(&b.get("/api/replays"), "players"), [&json!(["Bo"])]);
    until("NATS forgets", || (!nats.holds("Zenobia")).then_some(()));

    c.start_again_by(&mut nats.node("c"));
    assert!(exported_data(&c) == exported_data(&a) && c.export("").len() == 1);
    for node in [&a, &b, &c] {
        let folders = [node.data(), node.data().join("replays")];
        for file in folders.iter().flat_map(|it| fs::read_dir(it).unwrap()).flatten() {
            let bytes = fs::read(file.path()).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&bytes).contains("Zenobia"), "{file:?}");
        }
    }
}

#[test]
fn an_erased_replay_goes_even_if_its_upload_or_its_deletion_broke_off() {
    let nats = Nats::start();
    let a = nats.add("a");
    a.admin("PUT packs/demolition/short", SHORT).ok();
    let [zenobia] = a.enrol(["Zenobia"]);
    let id = a.win(json!({"player": zenobia}));
    a.close_every_room();
    let object = nats.replay_object(&id);
    let chunk = nats.messages().into_iter().find(|it| it.subject.contains("replays.C.")).unwrap();
    nats.with_jetstream(async |jetstream| {
        let of_another_upload = chunk.subject + "0";
        jetstream.publish(of_another_upload, chunk.payload.into()).await.unwrap().await.unwrap();
    });
    a.admin(&format!("DELETE players/{}", text(&a.person("Zenobia")["id"])), "").ok();
    until("NATS forgets", || (!nats.holds("Zenobia")).then_some(()));

    // This is what a node leaves if it dies between erasing a student and deleting their replay.
    nats.put_replay_objects([(id.clone(), object)]);
    let b = nats.add("b");
    until("NATS forgets again", || (!nats.holds("Zenobia")).then_some(()));
    assert_eq!(b.admin(&format!("GET /api/replays/{id}"), "").status, 404);
    assert_eq!(fs::read_dir(b.data().join("replays")).unwrap().count(), 0);
}

#[test]
fn a_new_node_fetches_1200_replays_in_their_order_and_leaves_no_consumer() {
    let nats = Nats::start();
    let a = nats.add("a");
    a.admin("PUT packs/demolition/short", SHORT).ok();
    let real = a.win(json!({}));
    let object = nats.replay_object(&real);
    let (card, file) = object.split_at(object.iter().position(|&byte| byte == b'\n').unwrap());
    let mut ids = Vec::from_iter((1..1_200).map(|number| format!("m{number}")));
    nats.put_replay_objects(ids.iter().map(|id| {
        let card = str::from_utf8(card).unwrap().replace(&real, id);
        (id.clone(), [card.as_bytes(), file].concat())
    }));
    let consumers = || nats.monitored("jsz").parse::<Value>().unwrap()["consumers"].as_u64();
    let before = consumers().unwrap();
    let b = nats.add("b");
    assert!(consumers().unwrap() <= before);
    ids.reverse();
    ids.push(real);
    let listed = b.admin("GET /api/replays?limit=2000", "").ok().json();
    assert_eq!(Vec::from_iter(column(&listed, "id").into_iter().map(text)), ids);
}

#[test]
fn a_lab_that_stood_alone_founds_a_cluster_and_no_other_is_swallowed_by_it() {
    let (nats, mut alone, mut other) = (Nats::start(), Server::start_lab(), Server::start_lab());
    let [ada] = alone.enrol(["Ada"]);
    alone.win(json!({"player": ada}));
    let (before, token, code) = (exported_data(&alone), alone.token.clone(), alone.code.clone());
    alone.kill();
    alone.start_again_by(&mut nats.node("a"));
    let mut b = nats.add("b");
    assert!(exported_data(&b) == before && b.token == token && b.code == code);

    other.enrol(["Bo"]);
    other.kill();
    let refused =
        nats.node("c").args(["--bind", "127.0.0.1:0", "--data"]).arg(other.data()).output();
    let refused = refused.unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(
        refused.status.code() == Some(1) && message.contains("not this cluster's"),
        "{message}"
    );
    assert!(!message.contains("s@fe") && !message.contains("s%40fe"));
    other.restart();
    assert_eq!(other.person("Bo")["student_id"], "001");

    // Any node's folder is a whole lab.
    b.kill();
    b.start_again_by(command().arg("--lab"));
    assert!(exported_data(&b) == before);
}
