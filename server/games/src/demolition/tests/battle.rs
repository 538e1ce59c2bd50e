//! Tests the mode `battle`: walking, bombs, items, riders, bots and prediction.

use std::collections::BTreeSet;

use labcade_shared::{
    movement::{KeyEdge, model},
    scene::{Camera, Death, Phase, Scene},
};
use rand::{Rng as _, SeedableRng, seq::IndexedRandom};

use super::{TestMatch, campaign};
use crate::{
    demolition::{
        INFO,
        battle::{BREAK_TICKS, MAPS, READY_TICKS, ROUND_TICKS},
        closing::CLOSING_TICKS,
    },
    pack::PackFiles,
    play::{Action, Input, Rng, Run},
    tapping::{assert_art_is_complete, scenes, spectator_rate},
    testing,
};

const BATTLE: (&str, &str) = ("mode", "battle");
const HALL: &str =
    "WWWWWWWWWWW/W1       2W/W W W W W W/W         W/W W W W W W/W3       4W/WWWWWWWWWWW";
const LONGEST_MATCH: u32 = 11 * (ROUND_TICKS + BREAK_TICKS);

/// A battle that has just begun to move.
struct TestBattle(TestMatch);

impl TestBattle {
    fn on(rows: &str, seats: u32, seed: u64) -> Self {
        let pack = testing::pack("demolition", PackFiles::single("m.txt", rows.replace('/', "\n")));
        let setup = testing::setup(&pack, seed, Some(seats), &[BATTLE]);
        let mut game = TestMatch(Run::start(&pack, &setup).unwrap());
        game.until(READY_TICKS - 1);
        Self(game)
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        let end = self.0.scene().tick + ticks;
        self.0.until(end);
        self
    }

    fn hold(&mut self, seat: u8, key: &str, ticks: u32) -> &mut Self {
        self.0.0.step(&[Input::key(seat, key, true)]);
        self.wait(ticks - 1).0.0.step(&[Input::key(seat, key, false)]);
        self
    }

    /// Taps each key, and waits until its step is done.
    fn taps(&mut self, seat: u8, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            self.0.tap_as(seat, key);
            self.wait(if key == "bomb" { 0 } else { 14 });
        }
        self
    }

    fn at(&self, seat: u8) -> (i32, i32) {
        let player = self.0.scene().avatar(seat).unwrap().rect();
        (player.x, player.y)
    }

    fn hud(&self, seat: usize, name: &str) -> i64 {
        self.0.scene().hud.seats[seat].number(name).unwrap()
    }

    /// Plays until an event of this kind, and returns how many ticks that took.
    #[track_caller]
    fn until(&mut self, kind: &str) -> u32 {
        let happens = |_: &u32| self.wait(1).0.scene().events.iter().any(|it| it.kind == kind);
        (1..400).find(happens).expect("it never happened")
    }
}

#[test]
fn there_are_five_maps_each_the_same_from_every_corner_and_all_are_played() {
    for (name, text) in MAPS {
        let text = text.replace(['1', '2', '3', '4'], "P");
        assert!(text.lines().eq(text.lines().rev()), "{name}");
        assert!(text.lines().all(|row| row.chars().eq(row.chars().rev())), "{name}");
    }
    let first = |seed| TestMatch::start(&campaign(), seed, &[BATTLE]).scene().grid.tiles().to_vec();
    assert_eq!((0..5).map(first).collect::<BTreeSet<_>>().len(), 5);
}

#[test]
fn a_pack_of_only_battle_maps_plays_them_as_a_battle() {
    let files = [("config.json", r#"{"battle":["m.txt"]}"#), ("m.txt", "WWWWW\nW1 2W\nWWWWW")];
    let pack = testing::pack("demolition", PackFiles::folder(files));
    let game = TestMatch::start(&pack, 0, &[]);
    assert_eq!((game.row(1), game.scene().hud.seats[0].number("bombs")), ("W   W", Some(1)));
    assert!(pack.levels.solve(&testing::setup(&pack, 0, None, &[])).is_err());
}

#[test]
fn no_one_moves_or_bombs_until_the_round_starts_but_a_key_can_be_held_ready() {
    let mut game = TestMatch::start(&campaign(), 0, &[BATTLE]);
    game.0.step(&[Input::key(0, "right", true), Input::key(0, "bomb", true)]);
    assert_eq!(game.until(READY_TICKS - 1).scene().avatar(0).unwrap().rect().x, 32);
    assert_eq!(game.until(READY_TICKS).scene().avatar(0).unwrap().rect().x, 34);
    assert_eq!(game.cells("bomb"), []);
}

#[test]
fn a_held_key_walks_four_cells_a_second_and_no_tapping_is_faster() {
    let mut game = TestBattle::on(HALL, 2, 0);
    assert_eq!(game.hold(0, "right", 60).wait(30).at(0), (160, 32));
    for _ in 0..60 {
        game.0.tap("left left left");
    }
    assert_eq!(game.at(0), (32, 32));
    assert_eq!(game.taps(0, "right").wait(30).at(0), (64, 32), "a tap walks one cell");
    assert_eq!(game.hold(0, "up", 9).hold(0, "down", 9).at(0), (64, 32), "walls stop a walk");
}

#[test]
fn a_walker_slides_round_a_corner_and_takes_a_turn_that_is_pressed_early() {
    let mut game = TestBattle::on(HALL, 2, 0);
    assert_eq!(game.hold(0, "right", 10).hold(0, "down", 25).at(0), (32, 64));
    let mut game = TestBattle::on(HALL, 2, 0);
    game.0.0.step(&[Input::key(0, "right", true)]);
    game.wait(14).0.0.step(&[Input::key(0, "down", true)]);
    assert_eq!(game.wait(29).at(0), (96, 64));
}

#[test]
fn a_player_has_one_bomb_which_can_be_left_but_not_entered() {
    let mut game = TestBattle::on(HALL, 2, 0);
    game.taps(0, "right bomb right bomb");
    assert_eq!(game.0.cells("bomb"), [(2, 1)]);
    assert_eq!(game.hold(0, "left", 20).at(0), (96, 32));
    game.taps(0, "down").until("explosion");
    assert_eq!(game.0.cells("fire").len(), 4);
    assert_eq!(game.taps(0, "bomb").0.cells("bomb"), [(3, 2)]);
}

#[test]
fn fire_sets_off_other_bombs_and_the_feed_says_whose_fire_it_was() {
    let mut game = TestBattle::on("WWWWWWWW/W 1 2 3W/W WWWWWW/WWWWWWWW", 3, 0);
    game.taps(0, "bomb left down").taps(1, "bomb").until("explosion");
    let deaths = Death::all(&game.0.scene().events);
    assert_eq!(deaths[0].feed(&game.0.scene().players), "Player 1 blew up Player 2");
    assert_eq!(game.until("explosion"), 4);
    assert_eq!(Death::all(&game.0.scene().events)[0].by, Some(1));
    assert_eq!(game.hud(0, "score"), 1);
}

#[test]
fn bricks_drop_each_item_and_each_raises_its_power() {
    let mut found = BTreeSet::new();
    for seed in 0..24 {
        let mut game = TestBattle::on("WWWWWWWW/W 1BW 2W/W WWWWWW/WWWWWWWW", 2, seed);
        game.taps(0, "bomb left down").until("crumble");
        assert_eq!(game.0.cells("item"), [], "an item is hidden until the fire is out");
        let item = game.wait(30).0.scene().all("item").next().map(|item| item.state.to_string());
        game.taps(0, "up right right");
        let powers = ["bombs", "range", "speed"].map(|name| game.hud(0, name));
        let raised =
            ["bomb", "range", "speed"].map(|name| i64::from(item.as_deref() == Some(name)));
        assert_eq!(powers, [1 + raised[0], 2 + raised[1], 1 + raised[2]]);
        assert_eq!(game.wait(30).hold(0, "left", 15).at(0).0, 64 - 5 * raised[2] as i32);
        found.insert(item);
    }
    assert_eq!(found.len(), 4, "{found:?}");
}

#[test]
fn the_dead_ride_the_edge_and_return_when_their_bomb_hits() {
    let mut game = TestBattle::on(HALL, 3, 0);
    game.taps(0, "bomb").until("death");
    assert_eq!((game.0.cells("rider"), game.0.cells("aim")), (vec![(1, 0)], vec![]));
    game.wait(60).taps(0, "down right right left left");
    assert_eq!((game.0.cells("rider"), game.0.cells("aim")), (vec![(1, 0)], vec![(1, 3)]));
    assert_eq!(game.taps(0, "bomb bomb").0.cells("lob").len(), 1);
    game.until("revive");
    assert_eq!((game.at(0), game.0.cells("rider")), ((32, 160), vec![(1, 6)]));
    assert!(game.wait(120).0.scene().avatar(0).is_some(), "the fire does no harm on returning");
}

#[test]
fn idle_seats_are_crushed_and_three_drawn_rounds_end_the_match() {
    let mut game = TestMatch::start(&campaign(), 0, &[BATTLE]);
    assert_eq!(game.until(ROUND_TICKS - CLOSING_TICKS).cells("player").len(), 2);
    assert_eq!(game.until(ROUND_TICKS - CLOSING_TICKS + 120).cells("player"), []);
    let scene = game.until(LONGEST_MATCH).scene();
    assert_eq!(
        (scene.phase, scene.level, scene.hud.shared.number("winner")),
        (Phase::Ended, 2, None)
    );
}

#[test]
fn each_bot_beats_an_idle_seat_without_losing_a_round() {
    for (seed, bot) in (0..10).zip(["hunter", "rookie"].into_iter().cycle()) {
        let mut game = TestMatch::start(&campaign(), seed, &[BATTLE, ("bot1", bot)]);
        let scene = game.until(LONGEST_MATCH).scene();
        assert_eq!((scene.hud.shared.number("winner"), scene.level), (Some(1), 2), "{bot} {seed}");
    }
}

#[test]
fn four_bots_use_everything_which_has_its_art_and_costs_under_400_bytes_a_second() {
    let pack = campaign();
    let options = [BATTLE, ("bots", "4")];
    let played = scenes(&pack, &testing::setup(&pack, 1, None, &options), &[], 9_000);
    assert_art_is_complete(&pack, &played);
    let events = || played.iter().flat_map(|scene| &scene.events);
    for (kind, code) in
        [("pickup", "bomb"), ("pickup", "range"), ("pickup", "speed"), ("throw", "")]
    {
        assert!(events().any(|event| event.kind == kind && event.code == code), "{kind} {code}");
    }
    let rate = spectator_rate(&played);
    println!("{rate} bytes a second");
    assert!(rate < 400);
}

/// Returns all that a client cannot foresee.
fn surprises(scene: &Scene) -> impl PartialEq {
    let bombs: Vec<_> = scene.all("bomb").map(|bomb| bomb.id).collect();
    (bombs, scene.grid.clone(), scene.cut, scene.hud.seats[0].get("alive").cloned())
}

#[test]
fn a_client_predicts_twelve_ticks_ahead_exactly() {
    let (mut moving, mut riding) = (0, 0);
    for seed in 0..5 {
        let mut game = TestMatch::start(&campaign(), seed, &[BATTLE, ("bots", "3")]);
        let mut rng = Rng::seed_from_u64(seed);
        let mut step = |_| {
            let edges = (0..rng.random_range(-9..4))
                .map(|_| Input::key(0, INFO.keys.choose(&mut rng).unwrap(), rng.random()));
            let inputs: Vec<_> = edges.collect();
            game.0.step(&inputs);
            (game.scene().clone(), inputs)
        };
        let played: Vec<_> = (0..1_500).map(&mut step).collect();
        for window in played.windows(13).step_by(3) {
            let mut world = window[0].0.clone();
            let mut me = world.entities.iter().find(|it| it.body.is_some()).unwrap().clone();
            for (truth, inputs) in &window[1..] {
                if surprises(truth) != surprises(&window[0].0) {
                    break;
                }
                let edges = inputs.iter().filter_map(|input| match &input.action {
                    Action::Key { key, down } => Some(KeyEdge { key: key.clone(), down: *down }),
                    _ => None,
                });
                world.advance();
                let edges: Vec<_> = edges.collect();
                model("demolition").unwrap().predict(
                    &mut me,
                    &mut Camera::default(),
                    &world,
                    &edges,
                );
                let real = truth.entity(me.id).unwrap();
                assert_eq!(
                    (me.x, me.y, me.facing),
                    (real.x, real.y, real.facing),
                    "{}",
                    truth.tick
                );
                moving += u32::from(me.state == "walk");
                riding += u32::from(me.state == "walk" && me.kind == "rider");
            }
        }
    }
    assert!(moving > 5_000 && riding > 500, "{moving}, {riding}");
}

#[test]
fn the_model_survives_a_damaged_scene() {
    let (game, mut rng) = (TestBattle::on(HALL, 2, 0), Rng::seed_from_u64(2));
    for _ in 0..2_000 {
        let mut world = game.0.scene().clone();
        let mut wild = || *[i32::MIN, -1, 0, 7, i32::MAX, rng.random()].choose(&mut rng).unwrap();
        world.tick = wild().cast_unsigned();
        let mut me = world.entities[0].clone();
        let numbers = [&mut me.x.at, &mut me.y.at].into_iter();
        numbers.chain(&mut me.body.as_mut().unwrap().state).for_each(|value| *value = wild());
        model("demolition").unwrap().predict(&mut me, &mut Camera::default(), &world, &[]);
        assert!(me.x.velocity.abs() + me.y.velocity.abs() <= 800);
    }
}
