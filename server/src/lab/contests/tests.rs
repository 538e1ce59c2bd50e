use std::collections::BTreeSet;

use labcade_shared::message::Outcome::{self, Abandoned, Draw, Interrupted, Lost, Won};
use proptest::{prelude::*, test_runner::RngSeed};

use super::bracket::{Bout, Corner, Decision, How, draw, judge, table};
use crate::store::contests::{Format, Mark, Play};

fn won_by(corner: usize) -> Option<Decision> {
    let scores = Some([0, 1].map(|it| i64::from(it == corner)));
    Some(Decision { winner: Some(corner), how: How::Played, scores, replay: None })
}

fn is_bye(bout: &Bout) -> bool {
    bout.decision.as_ref().is_some_and(|decision| decision.how == How::Bye)
}

fn entrants_of(bouts: &[Bout], round: usize) -> Vec<usize> {
    let corners = bouts.iter().filter(|bout| bout.round == round).flat_map(|bout| bout.corners);
    corners.filter_map(Corner::entrant).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_knockout_is_right_for_2_to_65_whoever_wins(upsets in any::<u128>()) {
        for count in 2..=65_usize {
            let bouts = draw(Format::Knockout, count, |bout, _| won_by((upsets >> bout & 1) as usize));
            let size = count.next_power_of_two();
            let mut first = entrants_of(&bouts, 0);
            first.sort_unstable();
            prop_assert_eq!(first, Vec::from_iter(0..count));
            // Byes come in the first round only, and go to the best seeds.
            let byes = bouts.iter().filter(|bout| is_bye(bout));
            let byes: BTreeSet<_> = byes.map(|it| (it.round, it.victor().entrant())).collect();
            prop_assert_eq!(byes, (0..size - count).map(|seed| (0, Some(seed))).collect());
            for round in 1..size.ilog2() as usize {
                let before = bouts.iter().filter(|bout| bout.round == round - 1);
                let winners: Vec<_> = before.filter_map(|bout| bout.victor().entrant()).collect();
                prop_assert_eq!(entrants_of(&bouts, round), winners);
            }
            let table = table(Format::Knockout, count, &bouts);
            prop_assert_eq!(Corner::Entrant(table[0].entrant), bouts.last().unwrap().victor());
            prop_assert_eq!((table[0].lost, table[1].rank), (0, 2));
            prop_assert!(table[1..].iter().all(|tally| tally.lost == 1));
        }
    }

    #[test]
    fn a_knockout_ends_whoever_stays_away(absent in any::<u128>()) {
        for count in 2..=65 {
            let comes = |entrant: &usize| absent >> entrant & 1 == 0;
            let walkover = |_, pair: [usize; 2]| {
                Some(Decision::unplayed(How::Walkover, pair.iter().position(comes)))
            };
            let bouts = draw(Format::Knockout, count, walkover);
            prop_assert!(bouts.iter().all(|bout| bout.decision.is_some()));
            if (0..count).any(|entrant| comes(&entrant)) {
                prop_assert!(bouts.last().unwrap().victor().entrant().as_ref().is_some_and(comes));
            }
        }
    }
}

#[test]
fn the_best_seeds_meet_last() {
    for count in 2..=65_usize {
        let bouts = draw(Format::Knockout, count, |_, pair| won_by(usize::from(pair[1] < pair[0])));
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
            draw(Format::RoundRobin, count, |_, pair| won_by(usize::from(pair[1] < pair[0])));
        let pairs: BTreeSet<_> =
            bouts.iter().map(|it| BTreeSet::from(it.pair().unwrap())).collect();
        assert_eq!([bouts.len(), pairs.len()], [count * (count - 1) / 2; 2]);
        assert!(pairs.iter().all(|pair| pair.len() == 2 && pair.last() < Some(&count)));
        for round in 0..count.next_multiple_of(2) - 1 {
            assert_eq!(BTreeSet::from_iter(entrants_of(&bouts, round)).len(), count / 2 * 2);
        }
        for (tally, seed) in table(Format::RoundRobin, count, &bouts).iter().zip(0..) {
            let wins = (count - 1 - seed) as u32;
            assert_eq!((tally.entrant, tally.rank, tally.points), (seed, seed + 1, 3 * wins));
            let at_home = bouts.iter().filter(|it| it.corners[0] == Corner::Entrant(seed)).count();
            assert!(at_home.abs_diff(count - 1 - at_home) <= 1, "{seed} of {count}");
        }
    }
}

/// Each match as seat 0's outcome and who came.
fn judged(format: Format, matches: &[(Outcome, [bool; 2])]) -> Option<(How, Option<usize>)> {
    let play = |(&(outcome, came), turn): (&(Outcome, [bool; 2]), u32)| {
        let other = match outcome {
            Won => Lost,
            Lost => Won,
            same => same,
        };
        let mark = |(outcome, showed_up)| Mark { score: 0, outcome, showed_up, used_json: false };
        let seats = [outcome, other].into_iter().zip(came).map(mark).collect();
        Play { turn, id: String::new(), ticks: 1, finished_at: 0, seats }
    };
    let plays: Vec<_> = matches.iter().zip(0..).map(play).collect();
    judge(format, [5, 2], &plays).map(|decision| (decision.how, decision.winner))
}

#[test]
fn draws_no_shows_and_broken_matches_are_judged() {
    let (knockout, both) = (|matches| judged(Format::Knockout, matches), [true; 2]);
    assert_eq!(judged(Format::RoundRobin, &[(Draw, both)]), Some((How::Draw, None)));
    let (draw, won) = ((Draw, both), (Won, both));
    let cases = [
        (vec![won], Some((How::Played, Some(0)))),
        (vec![draw], None),
        // Sides swap for the second match.
        (vec![draw, won], Some((How::Played, Some(1)))),
        (vec![draw, draw], Some((How::Seeding, Some(1)))),
        (vec![(Abandoned, both), (Interrupted, [false; 2])], None),
        (vec![(Abandoned, [false, true])], Some((How::Walkover, Some(1)))),
        (vec![(Abandoned, [false; 2])], Some((How::Walkover, None))),
    ];
    for (matches, expected) in &cases {
        assert_eq!(knockout(matches), *expected, "{matches:?}");
    }
}
