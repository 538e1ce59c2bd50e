//! What the instructor decides about hosted games, and who sees them and bots' notes.

use labcade_harness::{Host, JSON, Server, column, eventually, lockstep, text};
use serde_json::{Value, json};

/// Returns the rooms and the replays in the lists of a student and of the instructor.
fn listed(server: &Server, player: &str) -> [usize; 4] {
    let count = |who, path| server.get_as(who, path).as_array().unwrap().len();
    [
        (player, "/api/rooms"),
        (&server.token, "/api/rooms"),
        (player, "/api/replays"),
        (&server.token, "/api/replays"),
    ]
    .map(|(who, path)| count(who, path))
}

#[test]
fn a_hosted_game_is_in_no_list_until_it_is_listed_and_never_on_a_leaderboard() {
    let server = Server::start_lab();
    let [ada, bo] = server.enrol(["Ada", "Bo"]);
    assert_eq!(server.connect(json!({"type": "host", "code": "WRONG"})).answer_code(), "bad-code");
    let mut host = Host::start(&server, json!({"player": ada}));
    let room = text(&host.hosting["room"]).to_owned();
    assert!(text(&host.hosting["link"]).ends_with(&format!("room={room}#code={}", server.code)));
    let mut player = server.enter(JSON, &json!({"type": "join", "room": room, "player": bo}));
    host.answer(json!({"phase": "won", "scores": [1_000_000]}));
    let result = player.message("result");
    assert_eq!([listed(&server, &ada), listed(&server, &bo)], [[0; 4]; 2]);
    assert_eq!(server.get_as(&bo, "/api/replays?mine=true"), json!([]));
    assert_eq!(server.overview()["rooms"][0]["hosted"], json!({"host": "Ada", "listed": false}));

    server.admin(&format!("POST rooms/{room}/list"), "").ok();
    assert_eq!(listed(&server, &bo), [1; 4]);
    let rooms = server.get("/api/rooms");
    assert_eq!(json!([rooms[0]["pack"], rooms[0]["author"]]), json!(["Dot", "Ada"]));
    assert_eq!(server.get_as(&bo, "/api/leaderboard"), json!([]));
    assert_eq!(
        server.get_as(&bo, &format!("/api/standing?match={}", text(&result["match"]))),
        Value::Null
    );
    server.admin(&format!("POST rooms/{room}/unlist"), "").ok();
    assert_eq!(listed(&server, &bo), [0; 4]);

    server.admin(&format!("POST rooms/{room}/list"), "").ok();
    host.socket.send(Host::game("Something rude", &[]));
    let start = host.socket.message("start");
    host.reply(&start, json!({}));
    player.message("welcome");
    assert_eq!(server.get("/api/rooms"), json!([]));
    assert_eq!(column(&server.get("/api/replays"), "pack"), ["Dot"]);
}

#[test]
fn turning_hosting_off_or_barring_the_host_closes_the_room() {
    let server = Server::start_lab();
    let [ada, bo] = server.enrol(["Ada", "Bo"]);
    let [mut adas, mut bos] =
        [&ada, &bo].map(|player| Host::start(&server, json!({"player": player})));
    server.manage("Ada", "POST players/ID/bar", "");
    adas.socket.assert_closed_with("kicked", "instructor");

    server.admin("PUT settings", r#"{"hosting":false}"#).ok();
    bos.socket.assert_closed_with("kicked", "turned hosting off");
    let error = server.connect(json!({"type": "host", "player": bo})).message("error");
    assert!(text(&error["message"]).contains("turned hosting off"), "{error}");
    eventually(|| server.metrics(["rooms"]) == [0]);
    server.admin("PUT settings", r#"{"hosting":true}"#).ok();
    Host::start(&server, json!({"player": bo}));
}

#[test]
fn only_its_author_and_the_instructor_get_a_bots_notes() {
    let server = Server::start_lab();
    let [ada, bo] = server.enrol(["Ada", "Bo"]);
    let mut bot = server.join(json!({"player": ada, "options": lockstep()}));
    assert_eq!(bot.message("welcome")["clock"], "lockstep");
    bot.step(0, 2);
    bot.send(json!({"type": "note", "text": "the goal", "marks": [{"x": 96, "y": 32, "w": 32, "h": 32}]}));
    bot.send(json!({"type": "note", "marks": "many"}));
    assert_eq!(bot.message("error")["code"], "bad-message");
    bot.tap_times("right", 2);
    bot.send(json!({"type": "step"}));
    let id = text(&bot.message("result")["replay"]).to_owned();
    let notes = |player| {
        let replay = server.replay_as(player, &id).replay();
        Vec::from_iter(replay.notes().iter().map(|note| (note.tick, note.text.to_string())))
    };
    let written = vec![(2, "the goal".to_owned())];
    assert_eq!(
        [notes(&ada), notes(&server.token), notes(&bo)],
        [written.clone(), written, Vec::new()]
    );
}
