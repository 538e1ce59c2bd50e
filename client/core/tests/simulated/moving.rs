//! A room that is out of reach for a while, as when it moves to another node.

use labcade_client_core::{Status, Target, Viewer};
use labcade_shared::message::{ClientMessage, ErrorCode};

use crate::network::{Lab, is_live, play, scene};

/// A player and a spectator of an arena, ten seconds in.
fn pair(lab: &Lab) -> [Viewer; 2] {
    let mut player = lab.view(&lab.client("Ada"), Target::Play(play("arena", &[])));
    let mut spectator = lab.view(&lab.client("Bo"), Target::Watch { room: "R0".into() });
    lab.run(8.0, &mut [&mut player, &mut spectator]);
    [player, spectator]
}

fn run(lab: &Lab, time: f64, viewers: &mut [Viewer; 2]) {
    lab.run(time, &mut viewers.each_mut());
}

fn server_tick(lab: &Lab) -> u32 {
    lab.server().rooms[0].run.scene().tick
}

#[test]
fn through_a_minute_of_refusals_both_keep_trying_and_are_back_within_a_second() {
    let outages: [fn(&Lab, bool); 2] =
        [|lab, on| lab.net().refusing = on, |lab, on| lab.server().full = on];
    for outage in outages {
        let lab = Lab::lan();
        let mut viewers = pair(&lab);
        outage(&lab, true);
        lab.cut_all();
        for _ in 0..240 {
            run(&lab, 0.25, &mut viewers);
            for viewer in &viewers {
                assert!(
                    matches!(viewer.status(), Status::Reconnecting(_)),
                    "{:?}",
                    viewer.status()
                );
                assert!(viewer.frame().is_some());
            }
        }
        let tries = lab.net().wires.len() - 2;
        assert!((2 * 60..2 * 120).contains(&tries), "{tries}");

        outage(&lab, false);
        lab.server().heard.clear();
        run(&lab, 1.1, &mut viewers);
        assert!(viewers.iter().all(is_live));
        assert_eq!(viewers.each_ref().map(Viewer::seat), [Some(0), None]);
        let heard = lab.server().heard.clone();
        assert!(heard.iter().all(|(_, it)| !matches!(it, ClientMessage::Join(_))), "{heard:?}");
    }
}

#[test]
fn clients_that_lose_a_server_together_do_not_return_together() {
    let lab = Lab::lan();
    let mut viewers = pair(&lab);
    lab.net().refusing = true;
    lab.cut_all();
    run(&lab, 30.0, &mut viewers);
    let tries = lab.net().opened_at.clone();
    let together = tries.windows(2).filter(|pair| pair[0] == pair[1]).count();
    assert!(together * 10 < tries.len(), "{together} of {}", tries.len());
}

#[test]
fn a_reloaded_page_waits_for_its_seat_on_a_full_server_while_a_newcomer_is_told() {
    let lab = Lab::lan();
    drop(pair(&lab));
    lab.server().full = true;
    let newcomer = lab.view(&lab.client("Cy"), Target::Watch { room: "R0".into() });
    assert_eq!(newcomer.refusal(), Some(ErrorCode::ServerFull));
    let mut reloaded = lab.view(&lab.client("Ada"), Target::Resume { token: "T0-0".into() });
    assert!(matches!(reloaded.status(), Status::Connecting(_)));
    lab.server().full = false;
    assert!(lab.until(&mut reloaded, is_live) < 1.1);
}

#[test]
fn a_tick_that_goes_back_is_shown_and_play_goes_on_from_it() {
    for (back, reconnects) in [(3, false), (3, true), (70, false), (400, true)] {
        let lab = Lab::new(0.02, 0.005, 1);
        let mut viewers = pair(&lab);
        viewers[0].key("left", true, lab.now());
        run(&lab, 0.3, &mut viewers);
        let tick = server_tick(&lab) - back;
        lab.server().rooms[0].start_at("m0", tick);
        if reconnects {
            lab.cut_all();
        }
        run(&lab, 1.0, &mut viewers);
        for viewer in &viewers {
            let behind = i64::from(server_tick(&lab)) - i64::from(scene(viewer).tick);
            assert!((0..=12).contains(&behind), "{back}: {behind}");
        }
        let place = |lab: &Lab| lab.server().rooms[0].run.scene().avatar(0).unwrap().x.at;
        viewers[0].release_all(lab.now());
        run(&lab, 0.5, &mut viewers);
        let before = place(&lab);
        viewers[0].key("right", true, lab.now());
        run(&lab, 0.2, &mut viewers);
        assert!(place(&lab) > before && viewers[0].net_stats().predicting, "{back}");
    }
}

#[test]
fn a_notice_before_a_move_stays_to_be_read_while_reconnecting() {
    let lab = Lab::lan();
    let mut viewers = pair(&lab);
    lab.broadcast(r#"{"type":"notice","text":"This room is moving"}"#);
    lab.net().refusing = true;
    lab.cut_all();
    run(&lab, 5.0, &mut viewers);
    assert_eq!(viewers.each_ref().map(Viewer::notice), [Some("This room is moving"); 2]);
}
