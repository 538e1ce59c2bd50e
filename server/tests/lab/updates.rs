//! Lobbies and dashboards are sent what changes, and nothing else.

use labcade_harness::{Server, Socket, column};
use serde_json::{Value, json};

use crate::contests::Contest;

/// Waits for an answer to one subscription that passes a test.
fn answer(socket: &mut Socket, id: u64, passes: impl Fn(&Value) -> bool) -> Value {
    socket.wait_for(|message| message["id"] == id && passes(&message["body"]))["body"].take()
}

#[test]
fn a_lobby_is_sent_each_change_as_the_route_would_answer() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let headers = json!({"X-Lab-Code": lab.code, "X-Player": ada});
    let follow = |path: &str, change: &dyn Fn()| {
        let mut socket = lab.subscribe(&[path], &headers);
        let before = answer(&mut socket, 0, |_| true);
        change();
        let after = lab.get_as(&ada, &format!("/{path}"));
        assert_ne!(before, after, "{path}");
        // Without a change of its stamp, an answer would come only after the second heartbeat.
        let messages = socket.read_through(|message| message["body"] == after);
        assert!(messages.iter().filter(|message| **message == json!({})).count() < 2, "{path}");
        assert!(messages.iter().all(|message| message["body"] != before), "{path}");
    };

    let win = || drop(lab.win(json!({"player": ada})));
    follow("api/leaderboard", &win);
    follow("api/replays?limit=20&fair=true", &win);
    follow("api/replays", &|| {
        drop(lab.manage("Ada", "PUT players/ID/name", r#"{"name": "Ada L"}"#))
    });
    follow("api/rooms", &|| lab.close_every_room());
    follow("api/lab", &|| drop(lab.admin("POST announce", r#"{"text": "Ten minutes"}"#).ok()));
    follow("api/contests", &|| drop(Contest::create(&lab, json!({"kind": "assignment"}))));
    follow("api/games", &|| {
        drop(lab.admin("PUT offers", r#"{"game": "arena", "offered": false}"#).ok())
    });
}

#[test]
fn a_subscription_ends_when_its_route_refuses() {
    let lab = Server::start_lab();
    let paths = ["api/admin/overview", "api/me", "api/admin/results.csv", "api/lab"];
    let mut socket = lab.subscribe(&paths, &json!({"X-Lab-Code": lab.code}));
    let mut firsts = paths.map(|_| socket.wait_for(|message| message["id"].is_u64()));
    firsts.sort_by_key(|message| message["id"].as_u64());
    assert_eq!(column(&json!(firsts), "status"), [401, 404, 404, 200]);

    lab.admin("POST lab-code", r#"{"code": "NEW"}"#).ok();
    assert_eq!(socket.wait_for(|message| message["id"] == 3), json!({"id": 3, "status": 401}));
    socket.send("[]");
    assert_eq!(socket.message("error")["code"], "bad-message");
}

#[test]
fn the_dashboard_is_sent_its_overview() {
    let lab = Server::start_lab();
    let headers = json!({"Authorization": format!("Bearer {}", lab.token)});
    let mut socket = lab.subscribe(&["api/admin/overview"], &headers);
    answer(&mut socket, 0, |overview| overview["rooms"] == json!([]));
    let _ada = lab.play("short", &json!({}));
    answer(&mut socket, 0, |overview| overview["rooms"][0]["players"] == json!(["Ada"]));
}
