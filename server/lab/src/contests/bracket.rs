//! Pairs a tournament's entrants, decides its bouts from their matches, and computes its table.

use std::cmp::{Ordering, Reverse};

use labcade_shared::message::Outcome;
use labcade_storage::store::contests::{AttemptResult, Format};

use super::answers::{DecidedBy, TableRow};

const POINTS_FOR_A_WIN: u32 = 3;
/// A drawn knockout bout is played once more with the sides swapped. Then the better seed goes on.
const DRAWS_BEFORE_SEEDING: usize = 2;

/// One side of a bout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The entrant with this index in the seeding.
    Entrant(usize),
    /// The side has no entrant, so the other side has a bye.
    Empty,
    /// The side goes to the winner of an earlier bout that is not decided yet.
    Pending,
}

impl Side {
    pub fn entrant(self) -> Option<usize> {
        if let Self::Entrant(entrant) = self { Some(entrant) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The side that won, 0 or 1.
    pub winner: Option<usize>,
    pub how: DecidedBy,
    /// Each side's score, if the bout was played.
    pub scores: Option<[i64; 2]>,
    pub replay: Option<String>,
}

impl Decision {
    pub fn unplayed(how: DecidedBy, winner: Option<usize>) -> Self {
        Self { winner, how, scores: None, replay: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bout {
    /// The bout's position in the order of play, from 0.
    pub number: usize,
    pub round: usize,
    pub sides: [Side; 2],
    pub decision: Option<Decision>,
}

impl Bout {
    /// Returns the bout's entrants, if both are known.
    pub fn pair(&self) -> Option<[usize; 2]> {
        Some([self.sides[0].entrant()?, self.sides[1].entrant()?])
    }

    /// Returns who goes on to the next round.
    pub fn winner(&self) -> Side {
        let Some(decision) = &self.decision else { return Side::Pending };
        decision.winner.and_then(|it| self.sides.get(it).copied()).unwrap_or(Side::Empty)
    }
}

/// Lists every bout in order of play. `decision_of` is given the number and the entrants of each
/// bout whose entrants are known.
pub fn schedule(
    format: Format,
    entrants: usize,
    mut decision_of: impl FnMut(usize, [usize; 2]) -> Option<Decision>,
) -> Vec<Bout> {
    let mut bouts = Vec::new();
    let mut add = |round, sides: [Side; 2]| {
        let number = bouts.len();
        let decision = match sides {
            [Side::Entrant(one), Side::Entrant(other)] => decision_of(number, [one, other]),
            _ if sides.contains(&Side::Pending) => None,
            _ => {
                let alone = sides.iter().position(|side| *side != Side::Empty);
                Some(Decision::unplayed(DecidedBy::Bye, alone))
            }
        };
        let bout = Bout { number, round, sides, decision };
        let winner = bout.winner();
        bouts.push(bout);
        winner
    };
    match format {
        Format::Knockout => {
            let mut field = seeded_field(entrants);
            for round in 0..field.len().ilog2() as usize {
                field = field.as_chunks().0.iter().map(|&sides| add(round, sides)).collect();
            }
        }
        Format::RoundRobin => {
            for (round, pair) in round_robin_pairs(entrants) {
                add(round, pair.map(Side::Entrant));
            }
        }
    }
    bouts
}

/// Returns the sides of a knockout's first round. The best seeds get the byes and meet last.
fn seeded_field(entrants: usize) -> Vec<Side> {
    let mut seeds = vec![0];
    while seeds.len() < entrants {
        let last = 2 * seeds.len() - 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, last - seed]).collect();
    }
    let side = |seed| if seed < entrants { Side::Entrant(seed) } else { Side::Empty };
    seeds.into_iter().map(side).collect()
}

/// Lists a round robin's pairs, each with its round, by the circle method: one entrant stays fixed
/// and the rest rotate. With an odd number the fixed entrant is a dummy, and its opponent rests.
fn round_robin_pairs(entrants: usize) -> impl Iterator<Item = (usize, [usize; 2])> {
    let rotating = entrants.next_multiple_of(2).saturating_sub(1);
    let pair = move |round: usize, step: usize| {
        let one = (round + step) % rotating;
        let other = if step == 0 { rotating } else { (round + rotating - step) % rotating };
        let swaps = if step == 0 { round % 2 == 1 } else { step % 2 == 1 };
        (round, if swaps { [other, one] } else { [one, other] })
    };
    let pairs =
        (0..rotating).flat_map(move |round| (0..=rotating / 2).map(move |it| pair(round, it)));
    pairs.filter(move |(_, pair)| !pair.contains(&entrants))
}

/// Returns the seat that a side has in a bout's attempt. The sides swap seats at each attempt, so
/// this also returns the side that has a seat.
pub fn seat_of_side(side: usize, turn: u32) -> usize {
    side ^ (turn % 2) as usize
}

/// Decides a bout from its matches, or returns `None` if another is needed. A match that was cut
/// short with both entrants present is played again.
pub fn decide(format: Format, pair: [usize; 2], attempts: &[AttemptResult]) -> Option<Decision> {
    let mut draws = 0;
    for attempt in attempts {
        let [Some(one), Some(other)] =
            [0, 1].map(|it| attempt.seats.get(seat_of_side(it, attempt.turn)))
        else {
            continue;
        };
        let seats = [one, other];
        let played = |how, winner| {
            let (scores, replay) = (Some(seats.map(|it| it.score)), Some(attempt.id.clone()));
            Some(Decision { winner, how, scores, replay })
        };
        match one.outcome {
            Outcome::Interrupted => {}
            _ if !(one.showed_up && other.showed_up) => {
                let came = seats.iter().position(|seat| seat.showed_up);
                return Some(Decision::unplayed(DecidedBy::Walkover, came));
            }
            Outcome::Abandoned => {}
            Outcome::Won => return played(DecidedBy::Played, Some(0)),
            Outcome::Lost => return played(DecidedBy::Played, Some(1)),
            Outcome::Draw if format == Format::RoundRobin => return played(DecidedBy::Draw, None),
            Outcome::Draw if draws + 1 < DRAWS_BEFORE_SEEDING => draws += 1,
            Outcome::Draw => {
                return played(DecidedBy::Seeding, Some(usize::from(pair[1] < pair[0])));
            }
        }
    }
    None
}

/// Returns the table, best first. A knockout ranks by the round reached. A round robin ranks by
/// points, then by the difference of scores, then by the score.
pub fn table(format: Format, entrants: usize, bouts: &[Bout]) -> Vec<TableRow> {
    let mut table: Vec<_> =
        (0..entrants).map(|entrant| TableRow { entrant, ..TableRow::default() }).collect();
    for (bout, side) in bouts.iter().flat_map(|bout| [(bout, 0), (bout, 1)]) {
        let row = bout.sides[side].entrant().and_then(|entrant| table.get_mut(entrant));
        let (Some(row), Some(decision)) = (row, &bout.decision) else { continue };
        let has_won = decision.winner == Some(side);
        row.rounds += usize::from(has_won);
        match decision.how {
            DecidedBy::Bye => {}
            DecidedBy::Draw => row.drawn += 1,
            _ if has_won => row.won += 1,
            _ => row.lost += 1,
        }
        row.points = POINTS_FOR_A_WIN * row.won + row.drawn;
        let scores = decision.scores.unwrap_or_default();
        row.scored += scores[side];
        row.conceded += scores[1 - side];
    }
    let best_first = |it: &TableRow| match format {
        Format::Knockout => Reverse((it.rounds as u32, 0, 0)),
        Format::RoundRobin => Reverse((it.points, it.scored - it.conceded, it.scored)),
    };
    let ranks = rank(&mut table, |one, other| best_first(one).cmp(&best_first(other)));
    table.into_iter().zip(ranks).map(|(row, rank)| TableRow { rank, ..row }).collect()
}

/// Sorts rows, keeping ties in their order, and returns each row's rank from 1. Ties share a rank.
pub fn rank<T>(rows: &mut [T], order: impl Fn(&T, &T) -> Ordering) -> Vec<usize> {
    rows.sort_by(&order);
    rows.iter().map(|row| 1 + rows.partition_point(|better| order(better, row).is_lt())).collect()
}
