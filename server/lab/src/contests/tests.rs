use std::collections::BTreeSet;

use labcade_shared::message::Outcome::{self, Abandoned, Draw, Interrupted, Lost, Won};
use labcade_storage::store::contests::{AttemptResult, Format, SeatScore};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    answers::DecidedBy,
    bracket::{Bout, Decision, Side, decide, schedule, table},
};

fn won_by(side: usize) -> Option<Decision> {
    let scores = Some([0, 1].map(|it| i64::from(it == side)));
    Some(Decision { winner: Some(side), how: DecidedBy::Played, scores, replay: None })
}

fn is_bye(bout: &Bout) -> bool {
    bout.decision.as_ref().is_some_and(|decision| decision.how == DecidedBy::Bye)
}

fn entrants_of(bouts: &[Bout], round: usize) -> Vec<usize> {
    let sides = bouts.iter().filter(|bout| bout.round == round).flat_map(|bout| bout.sides);
    sides.filter_map(Side::entrant).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_knockout_is_right_for_2_to_65_whoever_wins(upsets in any::<u128>()) {
        for count in 2..=65_usize {
            let bouts = schedule(Format::Knockout, count, |bout, _| won_by((upsets >> bout & 1) as usize));
            let size = count.next_power_of_two();
            let mut first = entrants_of(&bouts, 0);
            first.sort_unstable();
            prop_assert_eq!(first, Vec::from_iter(0..count));
            // Byes come in the first round only, and go to the best seeds.
            let byes = bouts.iter().filter(|bout| is_bye(bout));
            let byes: BTreeSet<_> = byes.map(|it| (it.round, it.winner().entrant())).collect();
            prop_assert_eq!(byes, (0..size - count).map(|seed| (0, Some(seed))).collect());
            for round in 1..size.ilog2() as usize {
                let before = bouts.iter().filter(|bout| bout.round == round - 1);
                let winners: Vec<_> = before.filter_map(|bout| bout.winner().entrant()).collect();
                prop_assert_eq!(entrants_of(&bouts, round), winners);
            }
            let table = table(Format::Knockout, count, &bouts);
            prop_assert_eq!(Side::Entrant(table[0].entrant), bouts.last().unwrap().winner());
            prop_assert_eq!((table[0].lost, table[1].rank), (0, 2));
            prop_assert!(table[1..].iter().all(|row| row.lost == 1));
        }
    }

    #[test]
    fn a_knockout_ends_whoever_stays_away(absent in any::<u128>()) {
        for count in 2..=65 {
            let comes = |entrant: &usize| absent >> entrant & 1 == 0;
            let walkover = |_, pair: [usize; 2]| {
                Some(Decision::unplayed(DecidedBy::Walkover, pair.iter().position(comes)))
            };
            let bouts = schedule(Format::Knockout, count, walkover);
            prop_assert!(bouts.iter().all(|bout| bout.decision.is_some()));
            if (0..count).any(|entrant| comes(&entrant)) {
                prop_assert!(bouts.last().unwrap().winner().entrant().as_ref().is_some_and(comes));
            }
        }
    }
}

#[test]
fn the_best_seeds_meet_last() {
    for count in 2..=65_usize {
        let bouts =
            schedule(Format::Knockout, count, |_, pair| won_by(usize::from(pair[1] < pair[0])));
        for round in 1..=bouts.last().unwrap().round {
            let left = BTreeSet::from_iter(entrants_of(&bouts, round));
            assert_eq!(left, (0..count.next_power_of_two() >> round).collect());
        }
    }
}

#[test]
fn in_a_round_robin_of_2_to_65_everyone_meets_everyone_once_and_plays_once_a_round() {
    for count in 2..=65_usize {
        let bouts =
            schedule(Format::RoundRobin, count, |_, pair| won_by(usize::from(pair[1] < pair[0])));
        let pairs: BTreeSet<_> =
            bouts.iter().map(|it| BTreeSet::from(it.pair().unwrap())).collect();
        assert_eq!([bouts.len(), pairs.len()], [count * (count - 1) / 2; 2]);
        assert!(pairs.iter().all(|pair| pair.len() == 2 && pair.last() < Some(&count)));
        for round in 0..count.next_multiple_of(2) - 1 {
            assert_eq!(BTreeSet::from_iter(entrants_of(&bouts, round)).len(), count / 2 * 2);
        }
        for (row, seed) in table(Format::RoundRobin, count, &bouts).iter().zip(0..) {
            let wins = (count - 1 - seed) as u32;
            assert_eq!((row.entrant, row.rank, row.points), (seed, seed + 1, 3 * wins));
            let on_side_0 = bouts.iter().filter(|it| it.sides[0] == Side::Entrant(seed)).count();
            assert!(on_side_0.abs_diff(count - 1 - on_side_0) <= 1, "{seed} of {count}");
        }
    }
}

/// Decides a bout from its matches, each given as seat 0's outcome and which seats showed up.
fn decided(format: Format, matches: &[(Outcome, [bool; 2])]) -> Option<(DecidedBy, Option<usize>)> {
    let attempt = |(&(outcome, came), turn): (&(Outcome, [bool; 2]), u32)| {
        let other = match outcome {
            Won => Lost,
            Lost => Won,
            same => same,
        };
        let seat =
            |(outcome, showed_up)| SeatScore { score: 0, outcome, showed_up, used_json: false };
        let seats = [outcome, other].into_iter().zip(came).map(seat).collect();
        AttemptResult { turn, id: String::new(), ticks: 1, finished_at: 0, seats }
    };
    let attempts: Vec<_> = matches.iter().zip(0..).map(attempt).collect();
    decide(format, [5, 2], &attempts).map(|decision| (decision.how, decision.winner))
}

#[test]
fn draws_no_shows_and_broken_matches_are_decided() {
    let (knockout, both) = (|matches| decided(Format::Knockout, matches), [true; 2]);
    assert_eq!(decided(Format::RoundRobin, &[(Draw, both)]), Some((DecidedBy::Draw, None)));
    let (draw, won) = ((Draw, both), (Won, both));
    let cases = [
        (vec![won], Some((DecidedBy::Played, Some(0)))),
        (vec![draw], None),
        // Sides swap for the second match.
        (vec![draw, won], Some((DecidedBy::Played, Some(1)))),
        (vec![draw, draw], Some((DecidedBy::Seeding, Some(1)))),
        (vec![(Abandoned, both), (Interrupted, [false; 2])], None),
        (vec![(Abandoned, [false, true])], Some((DecidedBy::Walkover, Some(1)))),
        (vec![(Abandoned, [false; 2])], Some((DecidedBy::Walkover, None))),
    ];
    for (matches, expected) in &cases {
        assert_eq!(knockout(matches), *expected, "{matches:?}");
    }
}
