//! Tests properties that hold for any play and any file.

use labcade_shared::codec::assert_round_trip;
use proptest::{prelude::*, sample::select};
use serde_json::json;

use super::{board, classic, with};
use crate::{
    frogger::{Frogger, parse::TYPES},
    pack::{Pack, PackFiles},
    tapping::{assert_art_is_complete, random_taps, scenes, seeded, spectator_rate},
    testing::setup,
};

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn random_play_repeats_exactly_and_survives_the_wire(
        seed: u64,
        (mode, seats) in select(&[("turns", 1), ("realtime", 1), ("realtime", 4), ("arcade", 2)]),
    ) {
        let pack = classic();
        let setup = setup(&pack, seed, Some(seats), &[("mode", mode)]);
        let inputs = random_taps(&pack, &setup, 400);
        let played = scenes(&pack, &setup, &inputs, 400);
        prop_assert!(played == scenes(&pack, &setup, &inputs, 400));
        assert_round_trip(played);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_numbers_play_or_get_an_error(
        ground in select(&["road", "water", "hedge", "boulevard"]),
        kind in select(&["vehicle", "turtles", "alligator", "snake", "exit", "open"]),
        mode in select(&["turns", "realtime", "arcade"]),
        speed in select(&[0, 1, -3840, 3840, i64::MAX]),
        position in select(&[-1000, 5, 1000, i64::MIN]),
        size in select(&[0, 1, 2, 80]),
        offscreen in select(&[0, 1000]),
    ) {
        let cycle = json!({"every": size + 1, "offset": 3600});
        let thing = json!({"type": kind, "position": position, "length": size, "patrol": size,
            "girl": true, "dive": cycle, "mouth": cycle, "visit": cycle});
        let lane = json!({"type": ground, "speed": speed, "limit": size, "objects": [thing]});
        let board = with(board(&[lane]), json!({"offscreen": offscreen}));
        let (pack, report) = Pack::load(&Frogger, PackFiles::single("b.json", board.to_string()));
        prop_assert_eq!(pack.is_some(), report.is_ok());
        if let Some(pack) = pack {
            let setup = setup(&pack, 0, None, &[("mode", mode)]);
            scenes(&pack, &setup, &random_taps(&pack, &setup, 200), 200);
        }
    }

    #[test]
    fn random_bytes_get_an_error(bytes: Vec<u8>) {
        prop_assert!(!Pack::load(&Frogger, PackFiles::single("b.json", bytes)).1.is_ok());
    }
}

#[test]
fn traffic_costs_no_bytes() {
    let rate = |lanes: &[_]| {
        let pack = super::pack(&[board(lanes)]);
        spectator_rate(&scenes(&pack, &setup(&pack, 0, None, &[]), &[], 1_200))
    };
    let cars: Vec<_> = (0..6).map(|n| super::at("flatbed", 2 * n)).collect();
    assert_eq!(rate(&[super::lane("road", -173, json!(cars))]), rate(&[]));
}

#[test]
fn a_spectator_receives_under_400_bytes_a_second() {
    let pack = classic();
    let setup = setup(&pack, 0, None, &[("difficulty", "hard")]);
    let rate = spectator_rate(&scenes(&pack, &setup, &pack.levels.solve(&setup).unwrap(), 10_000));
    println!("{rate} bytes a second");
    assert!(rate < 400);
}

#[test]
fn everything_has_its_art() {
    let every_type = json!(TYPES.map(|(name, _)| super::at(name, 0)));
    let lanes = [64, -64].map(|speed| super::lane("water", speed, every_type.clone()));
    // The solver must jump both of these deadly lanes.
    let all_types = super::pack(&[with(board(&lanes), json!({"jump": 3}))]);
    for pack in [classic(), all_types] {
        for seats in [1, 4] {
            let setup = setup(&pack, 0, Some(seats), &[("difficulty", "hard")]);
            let mut inputs = pack.levels.solve(&setup).unwrap();
            assert_art_is_complete(&pack, &scenes(&pack, &setup, &inputs, 2_000));
            inputs = random_taps(&pack, &setup, 600);
            assert_art_is_complete(&pack, &scenes(&pack, &setup, &inputs, 600));
        }
    }
}
