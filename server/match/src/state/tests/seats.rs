use labcade_game_api::play::{Input, Save};
use labcade_shared::message::Outcome;

use super::*;
use crate::SEAT_HOLD;

#[test]
fn a_dropped_player_keeps_the_seat_for_two_minutes() {
    let mut room = pair(RoomOptions::default());
    room.handle(&Event::Drop { seat: 0 });
    room.pass(SEAT_HOLD - 1);
    assert_eq!((room.join("Cy"), room.seat_of_token("hash-Ada")), (None, Some(0)));
    assert_eq!((&*room.scene().players[0].name, room.is_connected(0)), ("Ada", false));
    room.pass(1);
    assert_eq!((room.free_seats(), room.seat_of_token("hash-Ada")), (1, None));
    assert_eq!(room.scene().players[0].name, "");
    assert_eq!(room.join("Cy"), Some(0));
    assert_eq!(room.player_ids(), ["id-Ada", "id-Bo", "id-Cy"]);
}

#[test]
fn a_player_who_lost_the_token_gets_the_held_seat_by_joining() {
    let mut room = pair(RoomOptions::default());
    assert_eq!(room.join("Bo"), None);
    room.handle(&Event::Drop { seat: 1 });
    assert_eq!(room.join("Bo"), Some(1));
}

#[test]
fn a_room_is_empty_once_no_seat_is_held() {
    let mut room = pair(RoomOptions::default());
    room.handle(&Event::Leave { seat: 0 });
    room.handle(&Event::Drop { seat: 1 });
    room.pass(SEAT_HOLD - 1);
    assert!(!room.is_empty());
    room.pass(1);
    assert!(room.is_empty());
}

#[test]
fn a_reserved_seat_is_for_its_player_only_and_is_theirs_in_the_result() {
    let reserved = vec![(0, identity("Ada")), (1, identity("Bo"))];
    let mut room = room(&[("mode", "coop")], RoomOptions { reserved, ..RoomOptions::default() });
    assert!(!room.is_empty());
    assert_eq!((room.join("Cy"), room.join("Bo")), (None, Some(1)));
    let standings = room.standings(Outcome::Abandoned);
    let seen = standings.iter().map(|it| (it.player_id.as_deref(), &*it.name, it.showed_up));
    assert!(seen.eq([(Some("id-Ada"), "Ada", false), (Some("id-Bo"), "Bo", true)]));
}

#[test]
fn a_result_has_the_last_holders_latest_name_and_any_use_of_json() {
    let mut room = pair(RoomOptions::default());
    room.handle(&Event::Return { seat: 1, json: true });
    room.handle(&Event::Return { seat: 1, json: false });
    room.handle(&Event::Rename { seat: 1, name: "Beau".into() });
    room.handle(&Event::Leave { seat: 1 });
    room.win();
    let seat = &room.standings(Outcome::Abandoned)[1];
    assert_eq!((&*seat.name, seat.outcome, seat.used_json), ("Beau", Outcome::Won, true));
    assert_eq!(room.last_holder_id(1), Some("id-Bo"));
    room.join("Cy");
    let seat = &room.interrupted_standings()[1];
    assert_eq!((&*seat.name, seat.outcome, seat.used_json), ("Cy", Outcome::Interrupted, false));
}

#[test]
fn saves_come_before_a_seats_first_input_and_never_pass_to_its_next_holder() {
    let mut room = room(&[], RoomOptions::default());
    let saves = vec![Save { name: "a".into(), data: "b".into() }];
    let holder =
        Holder { identity: identity("Ada"), token_hash: String::new(), sealed_secret: Vec::new() };
    room.handle(&Event::Take { seat: 0, holder, json: false, saves: saves.clone() });
    room.press(0, "right");
    room.tick();
    let saves_input = |saves| Input { seat: 0, action: Action::Saves { saves } };
    assert_eq!(room.applied_inputs(), [saves_input(saves), Input::key(0, "right", true)]);
    room.handle(&Event::Leave { seat: 0 });
    room.join("Bo");
    room.tick();
    assert_eq!(room.applied_inputs().last(), Some(&saves_input(Vec::new())));
}

#[test]
fn an_event_for_a_seat_that_is_free_or_absent_does_nothing() {
    let mut room = room(&[("mode", "coop")], RoomOptions::default());
    let before = room.scene().clone();
    for seat in [0, 9] {
        room.handle(&Event::Return { seat, json: true });
        room.handle(&Event::Drop { seat });
        room.tap(seat, "right");
        room.mark_stepped(seat);
    }
    assert_eq!((room.scene(), room.holders().count()), (&before, 0));
}
