//! Tests getting into a room, and back into it.

use labcade_client_core::{Fighter, NewMatch, SocketEvent, Status, Target, Viewer};
use labcade_shared::message::{ClientMessage, ErrorCode, Join};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::network::{Simulation, TICK, is_live, play, scene};

fn arena(sim: &Simulation) -> Viewer {
    sim.view(&sim.client("Ada"), Target::Play(play("arena", &[])))
}

fn status_message(viewer: &Viewer) -> String {
    viewer.status().message().unwrap().into()
}

fn cut(sim: &Simulation) {
    let mut net = sim.net();
    let connection = net.connections.len() - 1;
    net.send_down(connection, SocketEvent::Closed("the connection was cut".into()));
}

fn joins(sim: &Simulation) -> Vec<Join> {
    let received = sim.server().received.clone().into_iter();
    received
        .filter_map(|it| if let ClientMessage::Join(join) = it.1 { Some(join) } else { None })
        .collect()
}

fn edges(sim: &Simulation) -> Vec<String> {
    let received = sim.server().received.clone().into_iter();
    let edge = |(connection, message)| match message {
        ClientMessage::Key { key, down, .. } => Some(format!("{connection} {key} {down}")),
        _ => None,
    };
    received.filter_map(edge).collect()
}

#[test]
fn edges_leave_in_order_without_waiting_for_a_frame() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Ada"), Target::Play(play("demolition", &[])));
    for (button, down) in [("Right", true), ("Right", true), ("Right", false), ("Space", true)] {
        assert!(viewer.button(button, down, sim.now()));
    }
    assert!(!viewer.button("x", true, sim.now()));
    viewer.release_all(sim.now());
    sim.advance(0.002);
    assert_eq!(edges(&sim), ["0 right true", "0 right false", "0 bomb true", "0 bomb false"]);
}

#[test]
fn a_cut_connection_resumes_the_same_seat_with_no_key_held() {
    let sim = Simulation::lan();
    let mut viewer = arena(&sim);
    viewer.key("up", true, sim.now());
    cut(&sim);
    sim.run(TICK, &mut [&mut viewer]);
    assert_eq!(status_message(&viewer), "Connection lost: the connection was cut. Reconnecting...");
    viewer.key("jump", true, sim.now());
    assert!(sim.until(&mut viewer, is_live) < 0.35);
    viewer.key("up", true, sim.now());
    sim.run(0.1, &mut [&mut viewer]);
    assert_eq!(edges(&sim), ["0 up true", "1 up true"]);
    assert_eq!((joins(&sim).len(), viewer.seat()), (1, Some(0)));
}

#[test]
fn a_half_open_socket_is_noticed_within_five_seconds_and_replaced() {
    let sim = Simulation::lan();
    let mut viewer = arena(&sim);
    sim.net().connections[0].dead = true;
    assert!((4.0..5.1).contains(&sim.until(&mut viewer, |viewer| !is_live(viewer))));
    assert!(status_message(&viewer).contains("silent"));
    assert!(sim.until(&mut viewer, is_live) < 0.35);
}

#[test]
fn a_tab_that_was_hidden_keeps_its_socket_and_is_live_on_its_first_frame() {
    let sim = Simulation::lan();
    let mut viewer = arena(&sim);
    sim.advance(25.0);
    viewer.update(sim.now());
    assert!(scene(&viewer).tick.abs_diff(sim.server().rooms[0].run.scene().tick) <= 1);
    assert!(is_live(&viewer) && sim.net().connections.len() == 1);
}

#[test]
fn a_server_that_is_down_is_tried_ever_less_often_until_it_is_back() {
    let sim = Simulation::lan();
    sim.net().refusing = true;
    let mut viewer = arena(&sim);
    sim.run(30.0, &mut [&mut viewer]);
    let expected = "Cannot reach http://lab.test:7878: no server is running there. Trying again...";
    assert_eq!(status_message(&viewer), expected);
    let waits: Vec<_> = sim.net().opened_at.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(waits[0] < 0.3 && waits[4..].iter().all(|wait| (0.5..1.1).contains(wait)), "{waits:?}");
    sim.net().refusing = false;
    assert!(sim.until(&mut viewer, is_live) < 1.1);
}

#[test]
fn a_server_that_comes_back_without_the_match_ends_it_with_a_message() {
    let sim = Simulation::lan();
    let mut viewer = arena(&sim);
    sim.server().rooms.clear();
    cut(&sim);
    sim.run(10.0, &mut [&mut viewer]);
    assert!(status_message(&viewer).starts_with("The match is gone"));
    assert_eq!((viewer.refusal(), sim.net().connections.len()), (Some(ErrorCode::BadToken), 2));
}

#[test]
fn after_any_run_of_faults_the_player_is_back_in_the_one_room_and_up_to_date() {
    for seed in 0..6 {
        let (sim, mut rng) = (Simulation::new(0.03, 0.02, seed), Pcg32::seed_from_u64(seed));
        let mut viewer = sim.view(&sim.client("Ada"), Target::Play(play("demolition", &[])));
        for _ in 0..8 {
            let connection = sim.net().connections.len() - 1;
            match rng.random_range(0..4) {
                0 => cut(&sim),
                1 => sim.net().connections[connection].dead = true,
                2 => sim.net().send_down(connection, SocketEvent::Binary(vec![200, 1, 2])),
                _ => sim.broadcast("not JSON"),
            }
            sim.net().partitioned = rng.random_ratio(1, 3);
            sim.net().refusing = rng.random_ratio(1, 3);
            sim.run(rng.random_range(0.0..6.0), &mut [&mut viewer]);
        }
        sim.net().partitioned = false;
        sim.net().refusing = false;
        sim.run(15.0, &mut [&mut viewer]);
        assert_eq!((viewer.status(), joins(&sim).len()), (Status::Live, 1), "seed {seed}");
        let behind = sim.server().rooms[0].run.scene().tick - scene(&viewer).tick;
        assert!(behind <= 5, "seed {seed}: {behind}");
    }
}

#[test]
fn a_kick_is_shown_and_final_while_a_notice_passes() {
    let sim = Simulation::lan();
    let mut viewer = arena(&sim);
    sim.broadcast(r#"{"type":"notice","text":"Five minutes left"}"#);
    sim.run(5.0, &mut [&mut viewer]);
    assert_eq!(viewer.notice(), Some("Five minutes left"));
    sim.broadcast(r#"{"type":"error","code":"kicked","message":"the room was closed"}"#);
    cut(&sim);
    sim.run(5.0, &mut [&mut viewer]);
    assert_eq!(viewer.status(), Status::Ended("The room was closed.".into()));
    assert_eq!((viewer.notice(), sim.net().connections.len()), (None, 1));
}

#[test]
fn a_players_secret_goes_back_only_to_the_server_that_gave_it() {
    let sim = Simulation::lan();
    let client = sim.client("Ada");
    client.at(labcade_client_core::Address::parse("other.test").unwrap()).set_player("elsewhere");
    for _ in 0..2 {
        sim.view(&client, Target::Play(play("demolition", &[]))).leave();
    }
    let secrets: Vec<_> = joins(&sim).into_iter().map(|join| join.player).collect();
    assert_eq!(secrets, [None, Some("guest-0".into())]);
    assert!(sim.server().received.contains(&(0, ClientMessage::Leave)));
}

#[test]
fn two_players_on_one_keyboard_have_a_socket_and_keys_each() {
    let sim = Simulation::lan();
    let new = NewMatch { shared_keyboard: true, ..play("arena", &[]) };
    let mut viewer = sim.view(&sim.client("Ada"), Target::Play(new));
    for layout in viewer.controls().unwrap().shared_keyboard.clone() {
        viewer.button(&layout["jump"][0], true, sim.now());
    }
    sim.run(1.0, &mut [&mut viewer]);
    assert_eq!(edges(&sim), ["0 jump true", "1 jump true"]);
    assert_eq!((&joins(&sim)[1].player, viewer.net_stats().corrections), (&None, 0));
}

#[test]
fn a_shared_keyboard_keeps_its_places_on_azerty_and_its_keys_can_be_changed() {
    let sim = Simulation::lan();
    let new = NewMatch { shared_keyboard: true, ..play("arena", &[]) };
    let mut viewer = sim.view(&sim.client("Ada"), Target::Play(new));
    let bound = |viewer: &Viewer, keys: [(usize, &str); 3]| {
        keys.map(|(player, key)| viewer.layouts()[player][key].join(" "))
    };
    viewer.learn_key("a", "q");
    viewer.learn_key("w", "z");
    assert_eq!(bound(&viewer, [(0, "left"), (0, "up"), (0, "pop")]), ["q", "z", "a"]);
    let jumps = [(0, "jump"), (1, "jump"), (1, "left")];
    viewer.rebind(0, "jump", "l");
    assert_eq!(bound(&viewer, jumps), ["l", "Space", "Left"]);
    viewer.reset_bindings();
    assert_eq!(bound(&viewer, jumps), ["Space", "l", "Left"]);
}

#[test]
fn the_second_player_never_uses_or_replaces_the_first_ones_secret() {
    let sim = Simulation::lan();
    let client = sim.client("Ada");
    client.set_player("guest-ada");
    for _ in 0..2 {
        sim.view(&client, Target::Play(NewMatch { shared_keyboard: true, ..play("arena", &[]) }));
    }
    let people: Vec<_> = joins(&sim).into_iter().map(|it| (it.name.unwrap(), it.player)).collect();
    // The simulated server answers each join with a secret that is named after its connection.
    let ada = |secret: &str| ("Ada".to_owned(), Some(secret.to_owned()));
    let second = ("Player 2".to_owned(), None);
    assert_eq!(people, [ada("guest-ada"), second.clone(), ada("guest-0"), second]);
}

#[test]
fn a_fighter_is_sent_under_a_new_secret_and_then_plays_or_its_fault_is_shown() {
    let sim = Simulation::lan();
    let send = |name: &str| {
        let fighter = Some(Fighter { name: name.into(), text: b"Player".into() });
        sim.view(&sim.client("Ada"), Target::Play(NewMatch { fighter, ..play("arena", &[]) }))
    };
    sim.server().route("api/me", 200, r#"{"name":"Ada","player":"guest-new"}"#);
    sim.server().route("api/packs/arena?name=Hard", 200, r#"{"name":"hard"}"#);
    let fault = r#"{"errors":[{"line":3,"message":"expected a state"}]}"#;
    sim.server().route("api/packs/arena?name=bad", 422, fault);

    assert!(is_live(&send("Hard")));
    assert_eq!(sim.server().requests[1].headers, [("X-Player", "guest-new".into())]);
    assert_eq!(joins(&sim)[0].options, play("", &[("bot0", "hard"), ("bots", "1")]).options);
    assert_eq!(
        status_message(&send("bad")),
        "The fighter bad was not taken: line 3: expected a state."
    );
}

#[test]
fn a_fighter_with_no_game_goes_to_the_game_that_the_server_lists_as_taking_fighters() {
    let sim = Simulation::lan();
    let send = |status, games: &str| {
        sim.server().route("api/games", status, games);
        let fighter = Some(Fighter { name: "hard".into(), text: b"Player".into() });
        sim.view(&sim.client("Ada"), Target::Play(NewMatch { fighter, ..NewMatch::default() }))
    };
    sim.server().route("api/me", 200, r#"{"player":"guest-new"}"#);
    sim.server().route("api/packs/arena?name=hard", 200, "{}");
    let viewer = send(200, r#"[{"id":"frogger"},{"id":"arena","fighters":[]}]"#);
    assert_eq!(scene(&viewer).game, "arena");
    assert_eq!(
        status_message(&send(200, r#"[{"id":"frogger"}]"#)),
        "The fighter hard was not taken: no game on offer takes fighters."
    );
    assert_eq!(send(401, "").refusal(), Some(ErrorCode::BadCode));
}
