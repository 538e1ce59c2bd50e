use labcade_shared::scene::Ack;

use super::*;
use crate::MAX_WAITING_INPUTS;

fn timing(seq: u32, tick: Tick) -> Timing {
    Timing { seq: Some(seq), tick: Some(tick) }
}

#[test]
fn edges_within_one_tick_all_apply_and_a_repeated_down_does_not() {
    let mut room = solo(RoomOptions::default());
    (0..3).for_each(|_| room.tap(0, "right"));
    (0..3).for_each(|_| room.press(0, "left"));
    room.tick();
    assert_eq!(room.steps(), 2);
}

#[test]
fn an_early_input_waits_for_its_tick_and_any_other_applies_on_the_next() {
    // Tick 11 is next, so 41 is thirty early.
    for (asked, applied) in [(3, 11), (11, 11), (41, 41), (42, 11), (Tick::MAX, 11)] {
        let mut room = solo(RoomOptions::default());
        room.pass(10);
        room.edge(0, "right", true, timing(7, asked));
        room.pass(Clock::from(applied) - 11);
        assert_eq!((room.steps(), room.scene().players[0].ack), (0, None));
        room.tick();
        assert_eq!(room.steps(), 1);
        assert_eq!(room.scene().players[0].ack, Some(Ack { seq: 7, tick: applied }));
    }
}

#[test]
fn a_release_never_overtakes_its_press() {
    let mut room = solo(RoomOptions::default());
    room.edge(0, "right", true, timing(1, 5));
    room.edge(0, "right", false, timing(2, 1));
    room.pass(6);
    assert_eq!((room.steps(), room.scene().keys_down(0).count()), (1, 0));
}

#[test]
fn an_input_with_no_effect_is_still_acknowledged() {
    let mut room = solo(RoomOptions::default());
    room.edge(0, "right", false, timing(4, 0));
    room.tick();
    assert_eq!(room.scene().players[0].ack, Some(Ack { seq: 4, tick: 1 }));
}

#[test]
fn a_disconnection_releases_held_keys_and_forgets_the_numbering() {
    let mut room = pair(RoomOptions::default());
    room.edge(0, "right", true, timing(9, 0));
    room.pass(2);
    assert_eq!(room.scene().keys_down(0).count(), 1);
    room.handle(&Event::Drop { seat: 0 });
    room.tick();
    assert_eq!((room.scene().keys_down(0).count(), room.scene().players[0].ack), (0, None));
    room.handle(&Event::Return { seat: 0, json: false });
    room.press(0, "right");
    room.tick();
    assert_eq!(room.steps(), 2);
}

#[test]
fn a_tap_during_a_pause_does_nothing_and_a_key_held_through_it_is_down() {
    let mut room = solo(RoomOptions::default());
    room.tap(0, "pause");
    for seq in 0..5_000 {
        room.edge(0, "right", seq % 2 == 0, timing(seq, 0));
    }
    room.press(0, "right");
    assert!(!room.is_input_queue_full(0));
    room.tap(0, "pause");
    room.tick();
    assert_eq!(room.steps(), 1);
}

#[test]
fn a_lockstep_seat_that_never_steps_is_full_at_the_limit() {
    let mut room = solo(RoomOptions { lockstep: true, ..RoomOptions::default() });
    for edge in 0..MAX_WAITING_INPUTS {
        assert!(!room.is_input_queue_full(0));
        room.edge(0, "up", edge % 2 == 0, Timing::default());
    }
    assert!(room.is_input_queue_full(0));
}

#[test]
fn the_checksum_tells_matches_apart_that_went_differently() {
    let checksums = ["right", "right", "up"].map(|key| {
        let mut room = solo(RoomOptions::default());
        room.tap(0, key);
        room.tick();
        room.checksum()
    });
    assert!(checksums[0] == checksums[1] && checksums[0] != checksums[2]);
}
