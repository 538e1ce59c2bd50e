//! Tests properties that hold for any play and any file.

use labcade_shared::{
    codec::{Encoder, assert_round_trip},
    scene::Scene,
};
use proptest::prelude::*;

use super::campaign;
use crate::{
    demolition::Demolition,
    pack::{Pack, PackFiles},
    play::{Input, Run},
    tapping::{assert_art_is_complete, random_taps, scenes, seeded, spectator_rate},
    testing::setup,
};

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn random_play_repeats_exactly_and_survives_the_wire(seed: u64, mode in 0..4_usize) {
        let pack = campaign();
        let setup = setup(&pack, seed, None, &[("mode", ["solo", "coop", "versus", "battle"][mode])]);
        let inputs = random_taps(&pack, &setup, 600);
        let played = scenes(&pack, &setup, &inputs, 600);
        prop_assert!(played == scenes(&pack, &setup, &inputs, 600));
        assert_round_trip(played);
    }

    #[test]
    fn a_tick_at_rest_is_just_as_if_it_were_played_drawn_and_compared(seed: u64, coop: bool) {
        let pack = campaign();
        let setup = setup(&pack, seed, None, &[("mode", if coop { "coop" } else { "solo" })]);
        let taps = random_taps(&pack, &setup, 900);
        let (mut run, mut rules) = (Run::start(&pack, &setup)?, pack.levels.start(&setup)?);
        let (mut quick, mut full) = (Encoder::new(run.scene()), Encoder::new(run.scene()));
        let mut rests = 0;
        while run.scene().tick < 960 && !run.is_over() {
            let tick = run.scene().tick + 1;
            let due = taps.iter().filter(|timed| timed.tick == tick);
            let inputs: Vec<_> = due.map(|timed| timed.input.clone()).collect();
            run.step(&inputs);
            let (entities, events) = Default::default();
            let mut drawn = Scene { entities, events, ..run.scene().clone() };
            // A press for a seat that has no player does nothing, but makes the rules play the tick
            // in full.
            let idle = [Input::key(9, "up", true)];
            rules.step(tick, &[&inputs[..], &idle].concat(), &mut drawn.events);
            rules.draw(&mut drawn);
            drawn.entities.sort_by_key(|entity| entity.id);
            prop_assert_eq!(run.scene(), &drawn);

            let (mut quick_bytes, mut full_bytes) = (Vec::new(), Vec::new());
            full.encode(&drawn, &mut full_bytes);
            if run.is_at_rest() {
                rests += 1;
                quick.encode_at_rest(&drawn, &mut quick_bytes);
            } else {
                quick.encode(&drawn, &mut quick_bytes);
            }
            prop_assert_eq!(quick_bytes, full_bytes);
        }
        prop_assert!(rests > run.scene().tick / 2);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_map_plays_or_gets_an_error(text in "W{5}\n(W[PGBRY12 é]{1,3}WW?\n){1,3}W{4,5}") {
        let (pack, report) = Pack::load(&Demolition, PackFiles::single("map.txt", text));
        prop_assert_eq!(pack.is_some(), report.is_ok());
        if let Some(pack) = pack {
            let setup = setup(&pack, 0, None, &[]);
            scenes(&pack, &setup, &random_taps(&pack, &setup, 200), 200);
        }
    }

    #[test]
    fn random_bytes_get_an_error(bytes: Vec<u8>, name in "config\\.json|map\\.txt") {
        prop_assert!(!Pack::load(&Demolition, PackFiles::single(&name, bytes)).1.is_ok());
    }
}

#[test]
fn a_spectator_receives_under_300_bytes_a_second_or_400_of_four_players() {
    let pack = campaign();
    let solo = setup(&pack, 0, None, &[]);
    let duel = setup(&pack, 0, None, &[("mode", "versus"), ("bot0", "hunter"), ("bot1", "hunter")]);
    let four = ["bot0", "bot1", "bot2", "bot3"].map(|seat| (seat, "hunter"));
    let four = setup(&pack, 0, Some(4), &[&[("mode", "versus")], &four[..]].concat());
    let solution = pack.levels.solve(&solo).unwrap();
    for (setup, inputs) in [(&solo, &solution[..]), (&duel, &[]), (&four, &[])] {
        let rate = spectator_rate(&scenes(&pack, setup, inputs, 10_000));
        println!("{} seats: {rate} bytes a second", setup.seat_count());
        assert!(rate < if setup.seat_count() < 4 { 300 } else { 400 });
    }
}

#[test]
fn everything_has_its_art() {
    let pack = campaign();
    let solo = setup(&pack, 0, None, &[]);
    assert_art_is_complete(
        &pack,
        &scenes(&pack, &solo, &pack.levels.solve(&solo).unwrap(), 10_000),
    );
    let four_seats = setup(&pack, 0, Some(4), &[("mode", "versus")]);
    assert_art_is_complete(&pack, &scenes(&pack, &four_seats, &[], 3_000));
}
