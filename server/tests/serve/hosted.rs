//! A program hosts a room over the socket, and behaves well or badly.

use labcade_harness::{
    BINARY, Folder, Host, JSON, Server, ShortTimeouts, Socket, column, command, eventually, text,
};
use serde_json::{Value, json};

/// This is `sprite dot`, `frame` and `kw`, a line each.
const DOT_SPRITE: &str = "c3ByaXRlIGRvdApmcmFtZQprdwo=";

/// Returns a host and its one player, with ten ticks played.
fn playing(server: &Server) -> (Host, Socket) {
    let mut host = Host::start(server, json!({}));
    let mut ada = host.seat(server, "Ada");
    host.play_to(10);
    ada.scene(|scene| scene["tick"] == 10);
    (host, ada)
}

/// Asserts that a player sees the game stop, and that the match keeps its ten ticks.
#[track_caller]
fn assert_stopped(server: &Server, ada: &mut Socket) {
    let messages = ada.read_through_result();
    let [.., scene, result] = &messages[..] else { panic!("{messages:?}") };
    assert_eq!(scene["banner"]["title"], "THE GAME STOPPED");
    assert_eq!(result["seats"][0]["outcome"], "interrupted");
    assert_eq!(server.replay_scenes(&result["replay"]).last().unwrap()["tick"], 10);
}

#[test]
fn two_play_while_a_third_watches_and_the_replay_has_every_tick() {
    let server = Server::start(&[]);
    let mut host = Host::start(&server, json!({"seats": 2}));
    let room = text(&host.hosting["room"]).to_owned();
    assert!(room.len() >= 16, "{room} could be guessed");
    assert_eq!(host.hosting["link"], format!("http://{}/play?room={room}", server.address));
    let (mut ada, mut bo) = (host.seat(&server, "Ada"), host.seat(&server, "Bo"));
    let welcome = &bo.welcome;
    assert_eq!(
        json!([
            welcome["game"],
            welcome["pack"],
            welcome["keys"],
            welcome["seat"],
            welcome["clock"]
        ]),
        json!(["program", "Dot", ["left", "right"], 1, "realtime"])
    );
    let mut spectator = server.watch(BINARY, &host.hosting);

    host.play_to(3);
    bo.tap("left");
    bo.ping();
    let inputs = host.play_until(|request| request["inputs"] != json!([]))["inputs"].take();
    assert_eq!(inputs[0], json!({"seat": 1, "type": "key", "key": "left", "down": true}));
    let last = host.answer(json!({"phase": "ended", "scores": [3, 7]}))["tick"].as_u64().unwrap();

    let result = ada.message("result");
    let seats = json!([
        {"name": "Ada", "score": 3, "outcome": "lost"}, {"name": "Bo", "score": 7, "outcome": "won"},
    ]);
    assert_eq!(result["seats"], seats);
    // A program answers every request, so also the ticks that were on their way at the end.
    let hosts_result = loop {
        let message = host.socket.wait_for(|it| it["type"] == "tick" || it["type"] == "result");
        if message["type"] == "result" {
            break message;
        }
        host.reply(&message, json!({"phase": "ended"}));
    };
    assert_eq!(hosts_result, result);
    let places = |scenes: Vec<Value>| {
        let played = scenes.into_iter().filter(|it| it["type"] == "scene" && it["tick"] != 0);
        Vec::from_iter(played.map(|scene| scene["entities"][0]["x"].as_u64().unwrap()))
    };
    assert_eq!(places(spectator.read_through_result()), Vec::from_iter(1..=last));
    assert_eq!(places(server.replay_scenes(&result["replay"])), Vec::from_iter(1..=last));

    ada.tap("restart");
    bo.tap("restart");
    assert_eq!(host.play_until(|request| request["type"] == "start")["seats"], 2);
    ada.scene(|scene| scene["match"] != result["match"]);
}

#[test]
fn a_newcomer_gets_the_seat_of_a_player_who_has_gone_but_not_in_the_middle_of_play() {
    let server = Server::start(&[]);
    let (mut host, mut ada) = playing(&server);
    let join = json!({"type": "join", "room": host.hosting["room"], "name": "Bo"});
    let mut spectator = server.watch(JSON, &host.hosting);
    let is_away = |scene: &Value| scene["players"][0]["present"] == false;
    let welcome = ada.welcome.take();
    drop(ada);
    spectator.scene(is_away);
    assert_eq!(server.connect(join.clone()).answer_code(), "room-full");

    let mut ada = server.resume(&welcome);
    host.answer(json!({"phase": "won"}));
    ada.message("result");
    spectator.message("result");
    drop(ada);
    spectator.scene(is_away);
    let mut bo = server.enter(JSON, &join);
    host.play_until(|request| request["type"] == "start");
    host.play_to(3);
    assert_eq!(bo.scene(|scene| scene["tick"] == 3)["players"][0]["name"], "Bo");
}

#[test]
fn a_silent_host_has_eight_ticks_in_flight_pauses_its_room_and_can_resume() {
    let server = Server::start(&[]);
    let (mut host, mut ada) = playing(&server);
    let paused = ada.phase("paused");
    assert_eq!((&paused["tick"], &paused["banner"]["title"]), (&json!(10), &json!("PAUSED")));
    host.socket.send(json!({"type": "ping", "id": 1}));
    let mut in_flight = host.socket.read_through(|message| message["type"] == "pong");
    in_flight.pop();
    assert_eq!(json!(column(&json!(in_flight), "tick")), json!(Vec::from_iter(11..=18)));

    host.resume(&server);
    assert_eq!(Vec::from_iter((0..8).map(|_| host.answer(json!({})))), in_flight);
    host.play_to(30);
    let scene = ada.scene(|scene| scene["tick"] == 30);
    assert_eq!((&scene["phase"], &scene["banner"]), (&json!("playing"), &Value::Null));

    let wrong = format!("{}x", text(&host.hosting["token"]));
    assert_eq!(
        server.connect(json!({"type": "resume", "token": wrong})).answer_code(),
        "bad-token"
    );
    host.socket.send(json!({"type": "leave"}));
    assert_eq!(ada.message("result")["seats"][0]["outcome"], "abandoned");
    ada.assert_closed_with("kicked", "stopped hosting");
}

#[test]
fn a_host_that_vanishes_for_ten_minutes_leaves_an_interrupted_match() {
    let server = Server::start_by(ShortTimeouts(10).apply(command()), Folder::new(), &[]);
    let (host, mut ada) = playing(&server);
    drop(host);
    ada.phase("paused");
    let result = ada.message("result");
    assert_eq!(result["seats"][0]["outcome"], "interrupted");
    ada.assert_closed_with("kicked", "away for too long");
    assert_eq!(server.replay_scenes(&result["replay"]).last().unwrap()["tick"], 10);
}

#[test]
fn each_fault_stops_only_its_own_game_and_tells_the_author_why() {
    let server = Server::start(&[]);
    let (mut bystander, mut bo) = playing(&server);
    let huge = json!({"type": "frame", "banner": "x".repeat(10 << 20)}).to_string();
    let crowd =
        json!({"type": "frame", "entities": vec![json!({"kind": "a", "x": 0, "y": 0}); 2_001]});
    let faults = [
        ("nonsense".to_owned(), "tick 11"),
        (
            json!({"type": "frame", "entities": [{"kind": "a", "x": "far", "y": 0}]}).to_string(),
            "x",
        ),
        (huge, "256 KiB"),
        (crowd.to_string(), "2,000"),
    ];
    for (line, words) in faults {
        let (mut host, mut ada) = playing(&server);
        host.request();
        host.socket.send(line);
        let error = host.socket.message("error");
        let message = text(&error["message"]);
        assert!(message.starts_with("tick 11: ") && message.contains(words), "{error}");
        assert_stopped(&server, &mut ada);
    }
    bystander.play_to(40);
    bo.scene(|scene| scene["tick"] == 40);
}

#[test]
fn a_flood_of_frames_loses_the_room() {
    let server = Server::start(&[]);
    let mut host = Host::start(&server, json!({}));
    let mut spectator = server.watch(JSON, &host.hosting);
    (0..5_000).for_each(|_| host.socket.send(json!({"type": "frame"})));
    assert!(text(&host.socket.message("error")["message"]).contains("no start or tick"));
    host.socket.assert_closed_with("too-fast", "240 a second");
    assert_eq!(spectator.message("error")["code"], "no-such-room");
}

#[test]
fn a_crash_is_kept_from_players_and_a_new_game_line_restarts_the_room() {
    let server = Server::start(&[]);
    let (mut host, mut ada) = playing(&server);
    host.socket.send(json!({"type": "error", "message": "secret", "file": "dot.py", "line": 3}));
    assert_stopped(&server, &mut ada);
    let mut spectator = server.watch(JSON, &host.hosting);
    assert!(!spectator.message("scene").to_string().contains("secret"));

    host.socket.send(Host::game("Dash", &["fire"]));
    let start = host.socket.message("start");
    // This frame answers a request from before the restart, and must not be taken for tick 0.
    host.reply(&json!({"tick": 99}), json!({"seq": start["seq"].as_u64().unwrap() - 1}));
    host.reply(&start, json!({"seq": start["seq"]}));
    let welcome = ada.message("welcome");
    assert_eq!((&welcome["pack"], &welcome["keys"]), (&json!("Dash"), &json!(["fire"])));
    assert_eq!(welcome["token"], ada.welcome["token"]);
    assert_eq!(spectator.message("welcome")["token"], Value::Null);
    assert_eq!(ada.message("scene")["entities"][0]["x"], 0);
    ada.tap("fire");
    host.play_until(|request| request["inputs"][0]["key"] == "fire");
}

#[test]
fn the_link_gives_a_fresh_match_after_everyone_has_left() {
    let server = Server::start(&[]);
    let (mut host, mut ada) = playing(&server);
    ada.send(json!({"type": "leave"}));
    host.play_until(|request| request["type"] == "start");
    let mut bo = host.seat(&server, "Bo");
    assert_eq!(host.answer(json!({"phase": "won", "scores": [5]}))["tick"], 1);
    assert_eq!(bo.wait_for(|it| it["seats"][0]["name"] == "Bo")["seats"][0]["outcome"], "won");
}

#[test]
fn a_picture_sent_in_mid_match_is_served_and_is_in_the_replay() {
    let server = Server::start(&[]);
    let (mut host, mut ada) = playing(&server);
    host.socket.send(json!({"type": "asset", "name": "dot.sprite", "data": DOT_SPRITE}));
    let entities = json!([{"kind": "dot", "x": 0, "y": 0, "sprite": "dot"}]);
    host.answer(json!({"entities": entities, "phase": "won"}));
    let replay =
        server.fetch(&format!("/api/replays/{}", text(&ada.message("result")["replay"])), &[]);
    let (replay, hash) =
        (replay.replay(), labcade_games::pack::content_hash(b"sprite dot\nframe\nkw\n"));
    assert_eq!(
        server.fetch(&format!("/api/assets/{hash}"), &[]).ok().text(),
        "sprite dot\nframe\nkw\n"
    );
    assert!(replay.picture(&hash).is_some());
}

#[test]
fn a_server_that_stops_or_is_killed_interrupts_the_match_and_keeps_its_replay() {
    for stop in [Server::terminate, Server::kill] {
        let mut server = Server::start(&[]);
        let (host, mut ada) = playing(&server);
        let unplayed = Host::start(&server, json!({}));
        let id = ada.phase("paused")["match"].take();
        eventually(|| server.has_stored("\"check\""));
        stop(&mut server);
        server.start_again_at_same_address();
        eventually(|| !server.export("").is_empty());
        let rows = server.export("");
        assert_eq!(
            (rows.len(), &*rows[0]["outcome"], &*rows[0]["player"]),
            (1, "interrupted", "Ada")
        );
        assert!(server.replay_scenes(&id).len() > 1);
        for host in [host, unplayed] {
            let resume = json!({"type": "resume", "token": host.hosting["token"]});
            assert_eq!(server.connect(resume).answer_code(), "bad-token");
        }
    }
}

#[test]
fn a_bot_at_a_breakpoint_keeps_its_socket_when_others_lose_theirs() {
    let server = Server::start_by(ShortTimeouts(10).apply(command()), Folder::new(), &[]);
    let join = |name, breakpoints| {
        let join =
            json!({"type": "join", "game": "frogger", "name": name, "breakpoints": breakpoints});
        let socket = server.raw_socket(&join);
        eventually(|| server.overview()["connections"].to_string().contains(name));
        socket
    };
    let _sockets = [join("Stopped", true), join("Silent", false)];
    eventually(|| !server.overview()["connections"].to_string().contains("Silent"));
    assert!(server.overview()["connections"].to_string().contains("Stopped"));
}
