//! Tests holds, quick matches, rematches and slowed matches.

use std::thread;

use labcade_harness::{BINARY, JSON, Server, Socket, column, eventually, player_column};
use serde_json::{Value, json};

fn join(server: &Server, more: Value) -> Socket {
    let mut join = json!({"type": "join", "game": "demolition", "pack": "corridor"});
    join.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server.enter(JSON, &join)
}

fn quick(server: &Server) -> Socket {
    join(server, json!({"quick": true, "options": {"mode": "coop"}}))
}

#[test]
fn holds_leave_no_trace_in_the_replay_or_the_leaderboard() {
    let server = Server::start(&[]);
    let mut ada = join(&server, json!({"name": "Ada", "holds": true}));
    let mut spectator = server.watch(BINARY, &ada.welcome);
    for socket in [&mut ada, &mut spectator] {
        let scene = socket.phase("paused");
        assert_eq!((&scene["tick"], &scene["hud"]["hold"]), (&json!(0), &json!("start")));
    }
    ada.tap("bomb");
    let rest = ada.scene(|scene| scene["hud"]["hold"] == "death");
    assert_eq!(ada.phase("playing")["tick"], rest["tick"]);
    ada.tap_times("right", 3);
    let replay = server.replay_scenes(&ada.message("result")["replay"]);
    assert!(replay.iter().all(|it| it["phase"] != "paused" && it["hud"]["hold"].is_null()));
    let deaths =
        replay.iter().filter(|it| column(&it["events"], "kind").contains(&&json!("death")));
    assert_eq!(deaths.count(), 1);
    server.win_corridor("corridor");
    assert_eq!(column(&server.get("/api/leaderboard"), "players"), [2]);

    ada.tap("restart");
    assert_eq!(ada.scene(|scene| scene["match"] != rest["match"])["hud"]["hold"], "start");
}

#[test]
fn a_slowed_match_with_holds_outlives_the_server_and_has_its_own_leaderboard() {
    let mut server = Server::start(&[]);
    let mut ada = join(&server, json!({"holds": true, "options": {"speed": "50"}}));
    ada.tap("right");
    let before = ada.scene(|scene| scene["tick"].as_u64() > Some(20));
    assert_eq!(before["hud"]["speed_percent"], 50);
    server.terminate();
    server.restart();
    let mut ada = server.resume(&ada.welcome);
    let after = ada.phase("playing");
    assert_eq!((&after["match"], player_column(&after)), (&before["match"], 2));
    ada.tap_times("right", 2);
    ada.message("result");
    server.win_corridor("corridor");
    let boards = server.get("/api/leaderboard");
    let mut speeds =
        Vec::from_iter(column(&boards, "options").iter().map(|it| it["speed"].as_str()));
    speeds.sort();
    assert_eq!(speeds, [None, Some("50")]);
}

#[test]
fn a_speed_is_refused_where_it_cannot_apply() {
    let server = Server::start(&[]);
    for options in [
        json!({"speed": "33"}),
        json!({"speed": "50", "mode": "coop"}),
        json!({"speed": "50", "clock": "lockstep"}),
    ] {
        let error = server.join(json!({"pack": "corridor", "options": options})).read().unwrap();
        assert_eq!(error["code"], "bad-option");
        assert!(error["message"].to_string().contains("speed"), "{error}");
    }
}

#[test]
fn quick_joins_that_come_at_once_fill_rooms_two_by_two() {
    let server = Server::start(&[]);
    let invited = join(&server, json!({"options": {"mode": "coop"}}));
    let other_pack =
        join(&server, json!({"quick": true, "pack": null, "options": {"mode": "coop"}}));
    let mut sockets: Vec<_> = thread::scope(|scope| {
        let joins = Vec::from_iter((0..8).map(|_| scope.spawn(|| quick(&server))));
        joins.into_iter().map(|it| it.join().unwrap()).collect()
    });
    for socket in &mut sockets {
        socket.phase("countdown");
        assert!(
            [&invited, &other_pack].iter().all(|it| it.welcome["room"] != socket.welcome["room"])
        );
    }
    assert_eq!(server.metric("rooms"), 6);
}

#[test]
fn a_quick_join_passes_over_a_player_who_has_gone_and_then_takes_the_oldest_room() {
    let server = Server::start(&[]);
    let gone = quick(&server).welcome.clone();
    let mut spectator = server.watch(JSON, &gone);
    spectator.scene(|scene| scene["players"][0]["present"] == false);
    // The next scene is a second later, which makes this room the older.
    spectator.message("scene");
    let bo = quick(&server);
    assert_ne!(bo.welcome["room"], gone["room"]);
    let _ada = server.resume(&gone);
    let next = [(); 2].map(|()| quick(&server));
    assert_eq!(next.each_ref().map(|it| &it.welcome["room"]), [&gone["room"], &bo.welcome["room"]]);
}

#[test]
fn both_players_see_who_has_asked_for_a_rematch() {
    let server = Server::start(&[]);
    let [mut ada, mut bo] = [(); 2].map(|()| quick(&server));
    ada.phase("playing");
    ada.tap_times("right", 3);
    let end = bo.phase("won");
    bo.tap("restart");
    for socket in [&mut ada, &mut bo] {
        let scene = socket.scene(|scene| scene["hud"]["seats"][1]["rematch"] == true);
        assert!(scene["hud"]["seats"][0]["rematch"].is_null());
    }
    ada.tap("restart");
    let next = bo.scene(|scene| scene["match"] != end["match"]);
    assert!(next["hud"]["seats"][1]["rematch"].is_null());
    eventually(|| server.get("/api/replays").as_array().unwrap().len() == 1);
}
