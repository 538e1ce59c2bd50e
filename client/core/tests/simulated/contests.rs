//! Tests that an attempt is spent only by a player who was told so.

use std::{cell::RefCell, rc::Rc};

use labcade_client_core::{Status, Storage, Target, Viewer};
use labcade_shared::{
    message::{ClientMessage, ErrorCode},
    scene::Phase,
};
use serde_json::{Value, json};

use crate::network::{Simulation, is_live, play};

#[derive(Default)]
pub struct SavedText(RefCell<Option<String>>);

impl Storage for SavedText {
    fn load(&self) -> Option<String> {
        self.0.borrow().clone()
    }

    fn save(&self, text: &str) {
        self.0.replace(Some(text.into()));
    }
}

fn entry() -> Target {
    Target::Play(play("demolition", &[("contest", "c1")]))
}

fn describe(sim: &Simulation, kind: &str, you: Value) {
    let contest = json!({"id": "c1", "kind": kind, "title": "Week 1", "you": you});
    sim.server().route("api/contests/c1", 200, &contest.to_string());
    sim.server().route("api/contests", 200, &json!([contest]).to_string());
}

fn stand(sim: &Simulation, attempts: u32, left: u32, room: Option<&str>) {
    let may_enter = left > 0 || room.is_some();
    let you =
        json!({"attempts": attempts, "attempts_left": left, "room": room, "may_enter": may_enter});
    describe(sim, "assignment", you);
}

fn finish(sim: &Simulation, viewer: &mut Viewer) {
    sim.server().rooms[0].run.scene_mut().phase = Phase::Won;
    sim.broadcast(r#"{"type":"result","match":"m0","replay":"m0","seats":[]}"#);
    sim.run(1.0, &mut [viewer]);
}

fn count(sim: &Simulation, suits: impl Fn(&ClientMessage) -> bool) -> usize {
    sim.advance(0.01);
    sim.server().received.iter().filter(|(_, message)| suits(message)).count()
}

fn restarts(sim: &Simulation) -> usize {
    count(sim, |it| matches!(it, ClientMessage::Key { key, down: true, .. } if key == "restart"))
}

fn joins(sim: &Simulation) -> usize {
    count(sim, |it| matches!(it, ClientMessage::Join(_)))
}

fn ask_first(sim: &Simulation) -> Viewer {
    let mut viewer = Viewer::asking_first(&sim.client("Ada"), entry(), sim.now());
    sim.run(1.0, &mut [&mut viewer]);
    viewer
}

#[test]
fn another_attempt_needs_a_yes_that_comes_after_the_question_could_be_read() {
    let sim = Simulation::lan();
    // At first the server has not yet counted the new room.
    stand(&sim, 0, 3, None);
    let mut viewer = sim.view(&sim.client("Ada"), entry());
    assert_eq!(viewer.contest_label().unwrap(), "Assignment - Week 1");
    stand(&sim, 1, 2, Some("R0"));
    sim.until(&mut viewer, |it| {
        it.contest_label().unwrap() == "Assignment - Attempt 1 of 3 - Week 1"
    });
    stand(&sim, 1, 2, None);
    finish(&sim, &mut viewer);
    assert_eq!(viewer.attempts_left().unwrap(), "2 attempts left");

    viewer.play_again(sim.now());
    viewer.answer(true, sim.now());
    sim.run(1.0, &mut [&mut viewer]);
    viewer.play_again(sim.now());
    assert!(viewer.question().unwrap().text.contains("one of your 2 remaining attempts"));
    viewer.answer(false, sim.now());
    viewer.answer(true, sim.now());
    assert_eq!((viewer.question(), restarts(&sim)), (None, 0));

    viewer.play_again(sim.now());
    sim.run(1.0, &mut [&mut viewer]);
    viewer.answer(true, sim.now());
    assert_eq!((viewer.question(), restarts(&sim)), (None, 1));
}

#[test]
fn no_restart_is_offered_without_an_attempt_until_one_is_granted() {
    let sim = Simulation::lan();
    stand(&sim, 1, 0, Some("R0"));
    let mut viewer = sim.view(&sim.client("Ada"), entry());
    stand(&sim, 1, 0, None);
    finish(&sim, &mut viewer);
    viewer.play_again(sim.now());
    assert_eq!((viewer.may_play_again(), viewer.question(), restarts(&sim)), (false, None, 0));
    assert_eq!(viewer.attempts_left().unwrap(), "No attempts left");

    stand(&sim, 1, 1, None);
    sim.until(&mut viewer, Viewer::may_play_again);
    viewer.play_again(sim.now());
    let closed =
        json!({"attempts": 1, "attempts_left": 1, "refusal": "this assignment has closed"});
    describe(&sim, "assignment", closed);
    sim.until(&mut viewer, |it| it.question().is_none());
    assert_eq!(viewer.attempts_left().unwrap(), "This assignment has closed");
}

#[test]
fn a_heat_or_a_bout_is_entered_unasked_and_offers_no_restart() {
    for (kind, you) in
        [("heat", json!({"may_enter": true, "attempts_left": 1})), ("tournament", json!(null))]
    {
        let sim = Simulation::lan();
        describe(&sim, kind, you);
        let mut viewer = ask_first(&sim);
        finish(&sim, &mut viewer);
        assert!(viewer.contest_label().unwrap().to_lowercase().starts_with(kind));
        assert!(is_live(&viewer) && !viewer.may_play_again());
    }
}

#[test]
fn an_ordinary_match_starts_again_at_once_and_a_contest_asks_even_with_no_answer() {
    for (target, expected) in [(Target::Play(play("demolition", &[])), 1), (entry(), 0)] {
        let sim = Simulation::lan();
        let mut viewer = sim.view(&sim.client("Ada"), target);
        finish(&sim, &mut viewer);
        viewer.play_again(sim.now());
        assert_eq!((restarts(&sim), viewer.question().is_some()), (expected, expected == 0));
    }
}

#[test]
fn the_first_attempt_waits_for_a_yes_but_a_running_one_is_entered_by_its_room() {
    let sim = Simulation::lan();
    sim.net().refusing = true;
    stand(&sim, 0, 1, None);
    let mut viewer = ask_first(&sim);
    assert!(viewer.status().message().unwrap().starts_with("Cannot reach"));
    sim.net().refusing = false;
    sim.until(&mut viewer, |it| it.question().is_some());
    sim.run(5.0, &mut [&mut viewer]);
    assert!(viewer.question().unwrap().text.contains("your only attempt") && joins(&sim) == 0);
    viewer.answer(true, sim.now());
    sim.until(&mut viewer, is_live);

    let sim = Simulation::lan();
    sim.view(&sim.client("Bo"), Target::Play(play("arena", &[])));
    stand(&sim, 1, 1, Some("R0"));
    let viewer = ask_first(&sim);
    assert_eq!(viewer.contest_label().unwrap(), "Assignment - Attempt 1 of 2 - Week 1");
    assert_eq!(count(&sim, |it| matches!(it, ClientMessage::Join(it) if it.room.is_some())), 1);
}

#[test]
fn a_missing_lab_code_is_asked_for_before_the_question() {
    let sim = Simulation::lan();
    sim.server().route("api/contests/c1", 401, r#"{"message":"this lab needs its lab code"}"#);
    let viewer = ask_first(&sim);
    assert_eq!(viewer.status(), Status::Ended("This lab needs its lab code.".into()));
    assert_eq!((viewer.refusal(), joins(&sim)), (Some(ErrorCode::BadCode), 0));
}

#[test]
fn a_reload_on_the_end_screen_still_asks() {
    let (sim, storage) = (Simulation::lan(), Rc::new(SavedText::default()));
    stand(&sim, 1, 1, None);
    let mut viewer = sim.view(&sim.client_with(storage.clone()), entry());
    finish(&sim, &mut viewer);
    let token = viewer.welcome().unwrap().token.clone().unwrap();
    drop(viewer);
    let mut viewer = sim.view(&sim.client_with(storage), Target::Resume { token });
    viewer.play_again(sim.now());
    assert_eq!((viewer.question().unwrap().title.as_str(), restarts(&sim)), ("Week 1", 0));
}

#[test]
fn a_join_whose_answer_was_lost_is_not_repeated_after_its_seat_may_have_gone() {
    for (outage, expected) in [(5.0, 2), (130.0, 1)] {
        let sim = Simulation::new(0.1, 0.0, 1);
        let mut viewer = Viewer::new(&sim.client("Ada"), entry(), sim.now());
        sim.until(&mut viewer, |_| !sim.server().rooms.is_empty());
        sim.net().connections[0].dead = true;
        sim.net().refusing = true;
        sim.run(outage, &mut [&mut viewer]);
        sim.net().refusing = false;
        sim.run(15.0, &mut [&mut viewer]);
        assert_eq!((joins(&sim), is_live(&viewer)), (expected, expected == 2));
    }
}

#[test]
fn a_lost_seat_is_not_joined_again() {
    let sim = Simulation::lan();
    let mut viewer = sim.view(&sim.client("Ada"), entry());
    sim.server().rooms[0].closed = true;
    sim.cut_all();
    sim.run(10.0, &mut [&mut viewer]);
    assert_eq!((viewer.refusal(), joins(&sim)), (Some(ErrorCode::BadToken), 1));
}
