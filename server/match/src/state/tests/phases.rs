use labcade_shared::{
    message::{Join, Outcome},
    scene::Phase::*,
};

use super::*;
use crate::{Plan, StepOutcome, seconds, state::phase::RECONNECT_WAIT};

#[test]
fn a_room_for_one_starts_at_once() {
    let mut room = solo(RoomOptions::default());
    assert_eq!(room.state(), (Playing, 0));
    assert_eq!(room.tick(), Change::Played);
    assert_eq!(room.state(), (Playing, 1));
}

#[test]
fn a_larger_room_waits_until_it_is_full_and_counts_down_three_seconds() {
    let mut room = room(&[("mode", "coop")], RoomOptions::default());
    room.join("Ada");
    room.pass(seconds(5));
    assert_eq!(room.state(), (Waiting, 0));
    room.join("Bo");
    for second in [3, 2, 1] {
        assert_eq!((room.state(), room.scene().countdown), ((Countdown, 0), second));
        room.pass(59);
        assert_eq!(room.tick(), Change::Status);
    }
    assert_eq!((room.state(), room.scene().countdown), ((Playing, 0), 0));
}

#[test]
fn a_match_never_starts_in_a_room_that_is_no_longer_full_or_that_everyone_has_left() {
    let departures =
        [vec![Event::Leave { seat: 1 }], vec![Event::Drop { seat: 0 }, Event::Drop { seat: 1 }]];
    for events in departures {
        let mut room = room(&[("mode", "coop")], RoomOptions::default());
        room.join("Ada");
        room.join("Bo");
        room.pass(COUNTDOWN - 1);
        events.iter().for_each(|event| _ = room.handle(event));
        room.pass(seconds(5));
        assert_eq!(room.state(), (Waiting, 0));
        room.join("Bo");
        assert_eq!(room.scene().countdown, 3);
    }
}

#[test]
fn once_begun_a_larger_room_never_waits_or_pauses() {
    let mut room = pair(RoomOptions::default());
    room.tap(0, "pause");
    room.handle(&Event::Leave { seat: 1 });
    room.handle(&Event::Drop { seat: 0 });
    room.pass(10);
    assert_eq!(room.state(), (Playing, 10));
}

#[test]
fn a_lone_player_pauses_between_presses_and_while_away() {
    let mut room = solo(RoomOptions::default());
    room.tap(0, "pause");
    room.pass(10);
    assert_eq!(room.state(), (Paused, 0));
    room.tap(0, "pause");
    room.pass(10);
    room.handle(&Event::Drop { seat: 0 });
    room.pass(10);
    assert_eq!(room.state(), (Paused, 10));
    room.handle(&Event::Return { seat: 0, json: false });
    assert_eq!(room.state(), (Playing, 10));
}

#[test]
fn a_player_cannot_undo_the_instructors_pause() {
    let mut room = solo(RoomOptions::default());
    room.handle(&Event::Freeze { frozen: true });
    for _ in 0..2 {
        room.tap(0, "pause");
        room.pass(10);
    }
    assert_eq!((room.state(), room.is_frozen()), ((Paused, 0), true));
    room.handle(&Event::Freeze { frozen: false });
    assert_eq!(room.state(), (Playing, 0));
}

#[test]
fn bots_are_never_waited_for_even_in_lockstep() {
    let mut room = room(&[("mode", "versus"), ("bots", "1")], RoomOptions::default());
    assert_eq!((room.join("Ada"), room.join("Bo")), (Some(0), None));
    assert_eq!(room.state(), (Countdown, 0));

    let lockstep = RoomOptions { lockstep: true, ..RoomOptions::default() };
    let mut room = super::room(&[("mode", "versus"), ("bots", "1"), ("bot0", "rookie")], lockstep);
    room.pass(COUNTDOWN + 10);
    assert_eq!((room.state(), room.has_people()), ((Playing, 10), false));
}

#[test]
fn a_tick_keeps_its_events_while_it_stands_still() {
    let mut room = solo(RoomOptions::default());
    room.win();
    let events = room.scene().events.clone();
    assert!(!events.is_empty());
    assert_eq!(
        [room.tick(), room.handle(&Event::Drop { seat: 0 })],
        [Change::None, Change::Status]
    );
    assert_eq!((room.state(), &room.scene().events), ((Won, 1), &events));
}

#[test]
fn a_restart_needs_every_seat_and_a_match_that_is_over() {
    let mut room = pair(RoomOptions::default());
    room.tap(1, "restart");
    room.win();
    room.tap(0, "restart");
    assert!(!room.wants_restart());
    room.tap(1, "restart");
    assert!(room.wants_restart());
    room.cancel_restart();
    room.tap(0, "restart");
    assert!(!room.wants_restart());
    room.handle(&Event::Drop { seat: 0 });
    room.handle(&Event::Leave { seat: 1 });
    assert!(!room.wants_restart(), "it would hold an empty room for two minutes more");
    room.handle(&Event::Return { seat: 0, json: false });
    assert!(room.wants_restart());
}

#[test]
fn a_heat_starts_on_its_signal_never_pauses_and_ends_on_time() {
    let mut room = solo(RoomOptions {
        no_pause: true,
        no_restart: true,
        shared_start: true,
        time_limit: Some(100),
        ..RoomOptions::default()
    });
    room.pass(seconds(5));
    assert_eq!(room.state(), (Waiting, 0));
    room.handle(&Event::Start);
    room.pass(COUNTDOWN);
    room.tap(0, "pause");
    room.handle(&Event::Drop { seat: 0 });
    room.pass(99);
    assert_eq!(room.state(), (Playing, 99));
    room.pass(5);
    assert_eq!(room.state(), (Lost, 100));
    room.handle(&Event::Return { seat: 0, json: false });
    room.tap(0, "restart");
    assert!(!room.wants_restart());
}

#[test]
fn calling_time_ends_even_a_paused_match() {
    let mut room = solo(RoomOptions::default());
    room.tap(0, "pause");
    assert_eq!(room.handle(&Event::CallTime), Change::Status);
    assert_eq!(room.standings(Outcome::Abandoned)[0].outcome, Outcome::Lost);
}

#[test]
fn after_a_crash_a_match_waits_for_its_players_and_counts_down() {
    let mut room = pair(RoomOptions::default());
    room.pass(10);
    room.handle(&Event::Recover);
    room.handle(&Event::Return { seat: 0, json: false });
    room.pass(RECONNECT_WAIT - 1);
    assert_eq!(room.state(), (Paused, 10));
    room.handle(&Event::Return { seat: 1, json: false });
    room.pass(COUNTDOWN - 1);
    assert_eq!(room.state(), (Countdown, 10));
    room.pass(2);
    assert_eq!(room.state(), (Playing, 11));
}

#[test]
fn after_a_crash_only_a_contest_goes_on_with_no_one_back() {
    for (no_pause, phase) in [(false, Paused), (true, Countdown)] {
        let mut room = pair(RoomOptions { no_pause, ..RoomOptions::default() });
        room.handle(&Event::Recover);
        room.pass(RECONNECT_WAIT);
        assert_eq!(room.state(), (phase, 0));
        room.handle(&Event::Return { seat: 0, json: false });
        assert_eq!(room.state(), (Countdown, 0));
    }
}

#[test]
fn in_lockstep_a_tick_waits_for_every_seat_that_is_here() {
    let mut room = pair(RoomOptions { lockstep: true, ..RoomOptions::default() });
    room.pass(seconds(5));
    assert_eq!(
        [room.mark_stepped(0), room.mark_stepped(0)],
        [StepOutcome::Awaited, StepOutcome::Unneeded]
    );
    assert!(!room.all_have_stepped());
    assert_eq!(room.mark_stepped(1), StepOutcome::Awaited);
    assert!(room.all_have_stepped());
    room.play();
    assert_eq!((room.state(), room.all_have_stepped()), ((Playing, 1), false));
    room.mark_stepped(0);
    room.handle(&Event::Drop { seat: 1 });
    assert!(room.all_have_stepped());
    room.handle(&Event::Drop { seat: 0 });
    assert!(!room.all_have_stepped());
}

#[test]
fn a_slowed_match_plays_its_share_of_the_ticks() {
    let files = PackFiles::single("m.txt", CORRIDOR);
    let pack = Pack::load(find_game("demolition").unwrap(), files).0.unwrap();
    for (speed, ticks) in [("25", 30), ("50%", 60), ("75", 90), ("100", 120)] {
        let join = Join { options: [("speed".into(), speed.into())].into(), ..Join::default() };
        let plan = Plan::new("m", pack.clone(), &join, Vec::new()).unwrap();
        let mut room = MatchState::new(&pack, &plan.setup, plan.terms).unwrap();
        room.join("Ada");
        room.pass(seconds(2));
        assert_eq!(room.state(), (Playing, ticks));
    }
}
