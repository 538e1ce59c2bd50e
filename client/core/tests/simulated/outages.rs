//! Tests a room that is out of reach for a while, as when it moves to another node.

use labcade_client_core::{Status, Target, Viewer};
use labcade_shared::message::{ClientMessage, ErrorCode};

use crate::network::{Simulation, is_live, play, scene};

/// Returns a player and a spectator of an arena, ten seconds into the match.
fn pair(sim: &Simulation) -> [Viewer; 2] {
    let mut player = sim.view(&sim.client("Ada"), Target::Play(play("arena", &[])));
    let mut spectator = sim.view(&sim.client("Bo"), Target::Watch { room: "R0".into() });
    sim.run(8.0, &mut [&mut player, &mut spectator]);
    [player, spectator]
}

fn run(sim: &Simulation, time: f64, viewers: &mut [Viewer; 2]) {
    sim.run(time, &mut viewers.each_mut());
}

fn server_tick(sim: &Simulation) -> u32 {
    sim.server().rooms[0].run.scene().tick
}

#[test]
fn through_a_minute_of_refusals_both_keep_trying_and_are_back_within_a_second() {
    let outages: [fn(&Simulation, bool); 2] =
        [|sim, on| sim.net().refusing = on, |sim, on| sim.server().full = on];
    for outage in outages {
        let sim = Simulation::lan();
        let mut viewers = pair(&sim);
        outage(&sim, true);
        sim.cut_all();
        for _ in 0..240 {
            run(&sim, 0.25, &mut viewers);
            for viewer in &viewers {
                assert!(
                    matches!(viewer.status(), Status::Reconnecting(_)),
                    "{:?}",
                    viewer.status()
                );
                assert!(viewer.frame().is_some());
            }
        }
        let tries = sim.net().connections.len() - 2;
        assert!((2 * 60..2 * 120).contains(&tries), "{tries}");

        outage(&sim, false);
        sim.server().received.clear();
        run(&sim, 1.1, &mut viewers);
        assert!(viewers.iter().all(is_live));
        assert_eq!(viewers.each_ref().map(Viewer::seat), [Some(0), None]);
        let received = sim.server().received.clone();
        assert!(
            received.iter().all(|(_, it)| !matches!(it, ClientMessage::Join(_))),
            "{received:?}"
        );
    }
}

#[test]
fn clients_that_lose_a_server_together_do_not_return_together() {
    let sim = Simulation::lan();
    let mut viewers = pair(&sim);
    sim.net().refusing = true;
    sim.cut_all();
    run(&sim, 30.0, &mut viewers);
    let tries = sim.net().opened_at.clone();
    let together = tries.windows(2).filter(|pair| pair[0] == pair[1]).count();
    assert!(together * 10 < tries.len(), "{together} of {}", tries.len());
}

#[test]
fn a_reloaded_page_waits_for_its_seat_on_a_full_server_while_a_newcomer_is_told() {
    let sim = Simulation::lan();
    drop(pair(&sim));
    sim.server().full = true;
    let newcomer = sim.view(&sim.client("Cy"), Target::Watch { room: "R0".into() });
    assert_eq!(newcomer.refusal(), Some(ErrorCode::ServerFull));
    let mut reloaded = sim.view(&sim.client("Ada"), Target::Resume { token: "T0-0".into() });
    assert!(matches!(reloaded.status(), Status::Connecting(_)));
    sim.server().full = false;
    assert!(sim.until(&mut reloaded, is_live) < 1.1);
}

#[test]
fn a_tick_that_goes_back_is_shown_and_play_goes_on_from_it() {
    for (back, reconnects) in [(3, false), (3, true), (70, false), (400, true)] {
        let sim = Simulation::new(0.02, 0.005, 1);
        let mut viewers = pair(&sim);
        viewers[0].key("left", true, sim.now());
        run(&sim, 0.3, &mut viewers);
        let tick = server_tick(&sim) - back;
        sim.server().rooms[0].start_at("m0", tick);
        if reconnects {
            sim.cut_all();
        }
        run(&sim, 1.0, &mut viewers);
        for viewer in &viewers {
            let behind = i64::from(server_tick(&sim)) - i64::from(scene(viewer).tick);
            assert!((0..=12).contains(&behind), "{back}: {behind}");
        }
        let place = |sim: &Simulation| sim.server().rooms[0].run.scene().avatar(0).unwrap().x.at;
        viewers[0].release_all(sim.now());
        run(&sim, 0.5, &mut viewers);
        let before = place(&sim);
        viewers[0].key("right", true, sim.now());
        run(&sim, 0.2, &mut viewers);
        assert!(place(&sim) > before && viewers[0].net_stats().predicting, "{back}");
    }
}

#[test]
fn a_notice_before_a_move_stays_to_be_read_while_reconnecting() {
    let sim = Simulation::lan();
    let mut viewers = pair(&sim);
    sim.broadcast(r#"{"type":"notice","text":"This room is moving"}"#);
    sim.net().refusing = true;
    sim.cut_all();
    run(&sim, 5.0, &mut viewers);
    assert_eq!(viewers.each_ref().map(Viewer::notice), [Some("This room is moving"); 2]);
}
