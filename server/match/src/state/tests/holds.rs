use labcade_shared::scene::{Phase::*, Value};

use super::*;
use crate::{
    seconds,
    state::hold::{DEATH_REST, LEVEL_REST},
};

fn holding(room_options: RoomOptions) -> MatchState {
    let mut room = room(&[], room_options);
    room.enable_holds();
    room.join("Ada");
    room
}

impl MatchState {
    fn hold(&self) -> Option<Value> {
        self.scene().hud.shared.get("hold").cloned()
    }

    /// Ticks until the match has paused, and then counts the ticks for which it stays so.
    fn length_of_next_pause(&mut self) -> Clock {
        (0..seconds(10)).find(|_| self.tick() == Change::Status).unwrap();
        assert_eq!(self.scene().phase, Paused);
        (1..seconds(10)).find(|_| self.tick() == Change::Status).unwrap()
    }
}

#[test]
fn play_waits_for_the_first_press_which_applies_on_tick_1() {
    let mut room = holding(RoomOptions::default());
    room.tap(0, "restart");
    room.edge(0, "right", false, Timing::default());
    room.pass(seconds(30));
    assert_eq!((room.state(), room.hold()), ((Paused, 0), Some("start".into())));
    room.edge(0, "right", true, Timing { seq: Some(1), tick: Some(9) });
    assert_eq!((room.state(), room.hold()), ((Playing, 0), None));
    room.tick();
    assert_eq!((room.state(), room.steps()), ((Playing, 1), 1));
}

#[test]
fn the_pause_key_begins_play_and_after_that_pauses_it() {
    let mut room = holding(RoomOptions::default());
    room.tap(0, "pause");
    room.pass(5);
    room.tap(0, "pause");
    room.pass(5);
    assert_eq!((room.state(), room.hold()), ((Paused, 5), None));
}

#[test]
fn a_press_does_not_end_a_hold_behind_another_pause() {
    let mut room = holding(RoomOptions::default());
    room.handle(&Event::Freeze { frozen: true });
    room.tap(0, "right");
    assert_eq!((room.state(), room.hold()), ((Paused, 0), None));
    room.handle(&Event::Freeze { frozen: false });
    room.handle(&Event::Drop { seat: 0 });
    assert_eq!((room.state(), room.hold()), ((Paused, 0), None));
    room.handle(&Event::Return { seat: 0, json: false });
    assert_eq!((room.state(), room.hold()), ((Paused, 0), Some("start".into())));
}

#[test]
fn a_death_rests_for_as_long_as_it_should_whatever_keys_are_pressed() {
    let mut room = holding(RoomOptions::default());
    room.tap(0, "bomb");
    assert_eq!(room.length_of_next_pause(), DEATH_REST);
    room.tap(0, "bomb");
    (0..seconds(10)).find(|_| room.tick() == Change::Status).unwrap();
    let died = room.state();
    room.tap(0, "right");
    room.pass(DEATH_REST - 1);
    assert_eq!((room.state(), room.hold()), (died, Some("death".into())));
    room.pass(2);
    assert_eq!((room.state(), room.hold(), room.steps()), ((Playing, died.1 + 1), None, 0));
}

#[test]
fn a_level_rests_unless_it_is_the_last() {
    let (pack, _) = Pack::load(
        find_game("demolition").unwrap(),
        PackFiles::folder([("1.txt", CORRIDOR), ("2.txt", CORRIDOR)]),
    );
    let pack = pack.unwrap();
    let setup = Setup::new(&pack, Request::default()).unwrap();
    let mut room = MatchState::new(&pack, &setup, RoomOptions::default()).unwrap();
    room.enable_holds();
    room.join("Ada");
    (0..6).for_each(|_| room.tap(0, "right"));
    assert_eq!(room.length_of_next_pause(), LEVEL_REST);
    room.win();
    room.tick();
    assert_eq!((room.scene().phase, room.hold()), (Won, None));
}

#[test]
fn a_match_against_a_bot_waits_for_the_first_press_and_plays_on_through_deaths() {
    let mut room = room(&[("mode", "versus"), ("bots", "1")], RoomOptions::default());
    room.enable_holds();
    room.join("Ada");
    room.pass(COUNTDOWN + 1);
    assert_eq!(room.hold(), Some("start".into()));
    room.tap(0, "bomb");
    let mut deaths = 0;
    for _ in 0..seconds(5) {
        assert_eq!(room.tick(), Change::Played);
        deaths += room.scene().events.iter().filter(|event| event.kind == "death").count();
    }
    assert!(deaths > 0);
}

#[test]
fn heats_lockstep_and_shared_rooms_never_hold() {
    let options = RoomOptions::default;
    for options in
        [RoomOptions { no_pause: true, ..options() }, RoomOptions { lockstep: true, ..options() }]
    {
        assert_eq!(holding(options).state(), (Playing, 0));
    }
    let mut room = room(&[("mode", "coop")], options());
    room.enable_holds();
    room.join("Ada");
    room.join("Bo");
    room.pass(COUNTDOWN + 1);
    assert_eq!(room.state(), (Playing, 1));
}
