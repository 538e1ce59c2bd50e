//! Tests what the instructor and the server tell a player.

use std::rc::Rc;

use labcade_client_core::{Control, Status, Target, Viewer};
use labcade_shared::scene::{Banner, Phase};
use serde_json::json;

use crate::{
    contests::SavedText,
    network::{Simulation, is_live, play},
};

fn demolition() -> Target {
    Target::Play(play("demolition", &[]))
}

fn announce(sim: &Simulation, text: &str, viewer: &mut Viewer) {
    sim.broadcast(&json!({"type": "notice", "text": text, "announcement": true}).to_string());
    sim.run(0.1, &mut [viewer]);
}

#[test]
fn an_announcement_stays_beside_other_notices_until_it_is_withdrawn() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Ada"), demolition());
    announce(&sim, "Stop\n\nat four", &mut viewer);
    sim.broadcast(r#"{"type":"notice","text":"Your result is waiting."}"#);
    sim.run(1.0, &mut [&mut viewer]);
    assert_eq!(viewer.notice(), Some("Your result is waiting."));
    sim.run(60.0, &mut [&mut viewer]);
    assert_eq!((viewer.announcement(), viewer.notice()), (Some("Stop at four"), None));
    announce(&sim, "", &mut viewer);
    assert_eq!((viewer.announcement(), viewer.notice()), (None, None));
}

#[test]
fn an_announcement_that_was_withdrawn_during_an_outage_goes() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Ada"), demolition());
    announce(&sim, "Stop at four", &mut viewer);
    sim.cut_all();
    sim.until(&mut viewer, |it| it.announcement().is_none());
    assert!(is_live(&viewer));
}

#[test]
fn a_dismissed_announcement_stays_away_until_it_is_made_anew() {
    let (sim, storage) = (Simulation::lan(), Rc::new(SavedText::default()));
    let mut viewer = sim.view(&sim.client_with(storage.clone()), demolition());
    announce(&sim, "Stop at four", &mut viewer);
    viewer.dismiss_announcement();
    sim.cut_all();
    sim.run(1.0, &mut [&mut viewer]);
    announce(&sim, "Stop at four", &mut viewer);
    assert!(is_live(&viewer) && viewer.announcement().is_none());

    let mut viewer = sim.view(&sim.client_with(storage), demolition());
    announce(&sim, "Stop at four", &mut viewer);
    sim.run(10.0, &mut [&mut viewer]);
    assert_eq!(viewer.announcement(), None);
    announce(&sim, "", &mut viewer);
    announce(&sim, "Stop at four", &mut viewer);
    assert_eq!(viewer.announcement(), Some("Stop at four"));
}

#[test]
fn a_pause_shows_its_banner_and_only_the_instructors_is_theirs() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Ada"), demolition());
    let banner = |title: &str, lines: &[&str]| Banner {
        title: title.into(),
        lines: lines.iter().map(|&line| line.into()).collect(),
    };
    let instructors = banner("PAUSED", &["The instructor has paused the game."]);
    for (own, shown, by_instructor) in [
        (None, banner("PAUSED", &[]), false),
        (Some(banner("LEVEL 2", &[])), banner("PAUSED", &["LEVEL 2"]), false),
        (Some(instructors.clone()), instructors, true),
    ] {
        sim.server().rooms[0].pause(own);
        sim.run(1.0, &mut [&mut viewer]);
        assert_eq!(
            (viewer.pause_banner(), viewer.is_paused_by_instructor()),
            (Some(shown), by_instructor)
        );
    }
}

#[test]
fn a_walkover_is_no_fault_and_has_no_replay() {
    for (outcome, headline) in [("won", "YOU WIN"), ("lost", "WALKOVER")] {
        let sim = Simulation::lan();
        let mut player = sim.view(&sim.client("Ada"), demolition());
        let mut spectator = sim.view(&sim.client("Bo"), Target::Watch { room: "R0".into() });
        let seats = json!([{"name": "Ada", "score": 0, "outcome": outcome}]);
        sim.broadcast(
            &json!({"type": "result", "match": "m0", "replay": "", "seats": seats}).to_string(),
        );
        sim.broadcast(r#"{"type":"error","code":"kicked","message":"it is a walkover"}"#);
        sim.run(1.0, &mut [&mut player, &mut spectator]);
        assert_eq!((player.walkover(), spectator.walkover()), (Some(headline), Some("WALKOVER")));
        assert_eq!(player.status(), Status::Ended("It is a walkover.".into()));
        spectator.control(Control::Seek(0), sim.now());
        assert!(sim.server().requests.is_empty() && !player.may_play_again());
    }
}

#[test]
fn a_refused_restart_shows_its_cause_and_keeps_the_seat() {
    for code in ["bad-code", "bad-option"] {
        let sim = Simulation::lan();
        let mut viewer = sim.view(&sim.client("Ada"), demolition());
        sim.server().rooms[0].run.scene_mut().phase = Phase::Lost;
        sim.broadcast(
            &json!({"type": "error", "code": code, "message": "guests cannot play"}).to_string(),
        );
        sim.run(1.0, &mut [&mut viewer]);
        assert_eq!((viewer.notice(), viewer.status()), (Some("Guests cannot play."), Status::Live));
    }
}

#[test]
fn a_walkover_in_the_middle_of_a_match_is_told_from_being_thrown_out() {
    for (message, headline) in [("you win by a walkover", Some("WALKOVER")), ("barred", None)] {
        let sim = Simulation::lan();
        let mut viewer = sim.view(&sim.client("Ada"), demolition());
        sim.broadcast(&json!({"type": "error", "code": "kicked", "message": message}).to_string());
        sim.run(1.0, &mut [&mut viewer]);
        assert_eq!(viewer.walkover(), headline);
    }
}
