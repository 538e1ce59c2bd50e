//! Getting into a room, and back into it.

use labcade_client_core::{Fighter, NewMatch, SocketEvent, Status, Target, Viewer};
use labcade_shared::message::{ClientMessage, ErrorCode, Join};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::network::{Lab, TICK, is_live, play, scene};

fn arena(lab: &Lab) -> Viewer {
    lab.view(&lab.client("Ada"), Target::Play(play("arena", &[])))
}

fn words(viewer: &Viewer) -> String {
    viewer.status().words().unwrap().into()
}

fn cut(lab: &Lab) {
    let mut net = lab.net();
    let wire = net.wires.len() - 1;
    net.send_down(wire, SocketEvent::Closed("the connection was cut".into()));
}

fn joins(lab: &Lab) -> Vec<Join> {
    let heard = lab.server().heard.clone().into_iter();
    heard
        .filter_map(|it| if let ClientMessage::Join(join) = it.1 { Some(join) } else { None })
        .collect()
}

fn edges(lab: &Lab) -> Vec<String> {
    let heard = lab.server().heard.clone().into_iter();
    let edge = |(wire, message)| match message {
        ClientMessage::Key { key, down, .. } => Some(format!("{wire} {key} {down}")),
        _ => None,
    };
    heard.filter_map(edge).collect()
}

#[test]
fn edges_leave_in_order_without_waiting_for_a_frame() {
    let lab = Lab::lan();
    let mut viewer = lab.view(&lab.client("Ada"), Target::Play(play("demolition", &[])));
    for (button, down) in [("Right", true), ("Right", true), ("Right", false), ("Space", true)] {
        assert!(viewer.button(button, down, lab.now()));
    }
    assert!(!viewer.button("x", true, lab.now()));
    viewer.release_all(lab.now());
    lab.pass(0.002);
    assert_eq!(edges(&lab), ["0 right true", "0 right false", "0 bomb true", "0 bomb false"]);
}

#[test]
fn a_cut_connection_resumes_the_same_seat_with_no_key_held() {
    let lab = Lab::lan();
    let mut viewer = arena(&lab);
    viewer.key("up", true, lab.now());
    cut(&lab);
    lab.run(TICK, &mut [&mut viewer]);
    assert_eq!(words(&viewer), "Connection lost: the connection was cut. Reconnecting...");
    viewer.key("jump", true, lab.now());
    assert!(lab.until(&mut viewer, is_live) < 0.35);
    viewer.key("up", true, lab.now());
    lab.run(0.1, &mut [&mut viewer]);
    assert_eq!(edges(&lab), ["0 up true", "1 up true"]);
    assert_eq!((joins(&lab).len(), viewer.seat()), (1, Some(0)));
}

#[test]
fn a_half_open_socket_is_noticed_within_five_seconds_and_replaced() {
    let lab = Lab::lan();
    let mut viewer = arena(&lab);
    lab.net().wires[0].dead = true;
    assert!((4.0..5.1).contains(&lab.until(&mut viewer, |viewer| !is_live(viewer))));
    assert!(words(&viewer).contains("silent"));
    assert!(lab.until(&mut viewer, is_live) < 0.35);
}

#[test]
fn a_tab_that_was_hidden_keeps_its_socket_and_is_live_on_its_first_frame() {
    let lab = Lab::lan();
    let mut viewer = arena(&lab);
    lab.pass(25.0);
    viewer.update(lab.now());
    assert!(scene(&viewer).tick.abs_diff(lab.server().rooms[0].run.scene().tick) <= 1);
    assert!(is_live(&viewer) && lab.net().wires.len() == 1);
}

#[test]
fn a_server_that_is_down_is_tried_ever_less_often_until_it_is_back() {
    let lab = Lab::lan();
    lab.net().refusing = true;
    let mut viewer = arena(&lab);
    lab.run(30.0, &mut [&mut viewer]);
    let expected = "Cannot reach http://lab.test:7878: no server is running there. Trying again...";
    assert_eq!(words(&viewer), expected);
    let waits: Vec<_> = lab.net().opened_at.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(waits[0] < 0.3 && waits[4..].iter().all(|wait| (0.5..1.1).contains(wait)), "{waits:?}");
    lab.net().refusing = false;
    assert!(lab.until(&mut viewer, is_live) < 1.1);
}

#[test]
fn a_server_that_comes_back_without_the_match_ends_it_in_words() {
    let lab = Lab::lan();
    let mut viewer = arena(&lab);
    lab.server().rooms.clear();
    cut(&lab);
    lab.run(10.0, &mut [&mut viewer]);
    assert!(words(&viewer).starts_with("The match is gone"));
    assert_eq!((viewer.refusal(), lab.net().wires.len()), (Some(ErrorCode::BadToken), 2));
}

#[test]
fn after_any_run_of_faults_the_player_is_back_in_the_one_room_and_up_to_date() {
    for seed in 0..6 {
        let (lab, mut dice) = (Lab::new(0.03, 0.02, seed), Pcg32::seed_from_u64(seed));
        let mut viewer = lab.view(&lab.client("Ada"), Target::Play(play("demolition", &[])));
        for _ in 0..8 {
            let wire = lab.net().wires.len() - 1;
            match dice.random_range(0..4) {
                0 => cut(&lab),
                1 => lab.net().wires[wire].dead = true,
                2 => lab.net().send_down(wire, SocketEvent::Binary(vec![200, 1, 2])),
                _ => lab.broadcast("not JSON"),
            }
            lab.net().partitioned = dice.random_ratio(1, 3);
            lab.net().refusing = dice.random_ratio(1, 3);
            lab.run(dice.random_range(0.0..6.0), &mut [&mut viewer]);
        }
        lab.net().partitioned = false;
        lab.net().refusing = false;
        lab.run(15.0, &mut [&mut viewer]);
        assert_eq!((viewer.status(), joins(&lab).len()), (Status::Live, 1), "seed {seed}");
        let behind = lab.server().rooms[0].run.scene().tick - scene(&viewer).tick;
        assert!(behind <= 5, "seed {seed}: {behind}");
    }
}

#[test]
fn a_kick_is_shown_and_final_while_a_notice_passes() {
    let lab = Lab::lan();
    let mut viewer = arena(&lab);
    lab.broadcast(r#"{"type":"notice","text":"Five minutes left"}"#);
    lab.run(5.0, &mut [&mut viewer]);
    assert_eq!(viewer.notice(), Some("Five minutes left"));
    lab.broadcast(r#"{"type":"error","code":"kicked","message":"the room was closed"}"#);
    cut(&lab);
    lab.run(5.0, &mut [&mut viewer]);
    assert_eq!(viewer.status(), Status::Ended("The room was closed.".into()));
    assert_eq!((viewer.notice(), lab.net().wires.len()), (None, 1));
}

#[test]
fn a_players_secret_goes_back_only_to_the_server_that_gave_it() {
    let lab = Lab::lan();
    let client = lab.client("Ada");
    client.at(labcade_client_core::Address::parse("other.test").unwrap()).set_player("elsewhere");
    for _ in 0..2 {
        lab.view(&client, Target::Play(play("demolition", &[]))).leave();
    }
    let secrets: Vec<_> = joins(&lab).into_iter().map(|join| join.player).collect();
    assert_eq!(secrets, [None, Some("guest-0".into())]);
    assert!(lab.server().heard.contains(&(0, ClientMessage::Leave)));
}

#[test]
fn two_players_on_one_keyboard_have_a_socket_and_keys_each() {
    let lab = Lab::lan();
    let new = NewMatch { shared_keyboard: true, ..play("arena", &[]) };
    let mut viewer = lab.view(&lab.client("Ada"), Target::Play(new));
    for layout in viewer.controls().unwrap().shared_keyboard.clone() {
        viewer.button(&layout["jump"][0], true, lab.now());
    }
    lab.run(1.0, &mut [&mut viewer]);
    assert_eq!(edges(&lab), ["0 jump true", "1 jump true"]);
    assert_eq!((&joins(&lab)[1].player, viewer.net_stats().corrections), (&None, 0));
}

#[test]
fn a_fighter_is_sent_under_a_new_secret_and_then_plays_or_its_fault_is_shown() {
    let lab = Lab::lan();
    let send = |name: &str| {
        let fighter = Some(Fighter { name: name.into(), text: b"Player".into() });
        lab.view(&lab.client("Ada"), Target::Play(NewMatch { fighter, ..play("arena", &[]) }))
    };
    lab.server().route("api/me", 200, r#"{"name":"Ada","player":"guest-new"}"#);
    lab.server().route("api/packs/arena?name=Hard", 200, r#"{"name":"hard"}"#);
    let fault = r#"{"errors":[{"line":3,"message":"expected a state"}]}"#;
    lab.server().route("api/packs/arena?name=bad", 422, fault);

    assert!(is_live(&send("Hard")));
    assert_eq!(lab.server().requests[1].headers, [("X-Player", "guest-new".into())]);
    assert_eq!(joins(&lab)[0].options, play("", &[("bot0", "hard"), ("bots", "1")]).options);
    assert_eq!(words(&send("bad")), "The fighter bad was not taken: line 3: expected a state.");
}
