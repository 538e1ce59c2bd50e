//! Who meets whom in a tournament, and the table that follows from its bouts.

use std::cmp::{Ordering, Reverse};

use labcade_shared::message::Outcome;
use serde::Serialize;

use crate::store::contests::{Format, Play};

const POINTS_FOR_A_WIN: u32 = 3;
/// A drawn knockout bout is played once more with the sides swapped. Then the better seed goes on.
const DRAWS_BEFORE_SEEDING: usize = 2;

/// One side of a bout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Corner {
    /// By place in the seeding.
    Entrant(usize),
    /// No one will come.
    Empty,
    /// An earlier bout is still to be decided.
    Pending,
}

impl Corner {
    pub fn entrant(self) -> Option<usize> {
        if let Self::Entrant(entrant) = self { Some(entrant) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Played,
    Draw,
    /// By seeding, after draws.
    Seeding,
    Walkover,
    Bye,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The corner that won, 0 or 1.
    pub winner: Option<usize>,
    pub how: How,
    /// By corner, if it was played.
    pub scores: Option<[i64; 2]>,
    pub replay: Option<String>,
}

impl Decision {
    pub fn unplayed(how: How, winner: Option<usize>) -> Self {
        Self { winner, how, scores: None, replay: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bout {
    /// Its place in the order of play.
    pub number: usize,
    pub round: usize,
    pub corners: [Corner; 2],
    pub decision: Option<Decision>,
}

impl Bout {
    /// Its entrants, if both are known.
    pub fn pair(&self) -> Option<[usize; 2]> {
        Some([self.corners[0].entrant()?, self.corners[1].entrant()?])
    }

    /// Who goes on from it.
    pub fn victor(&self) -> Corner {
        let Some(decision) = &self.decision else { return Corner::Pending };
        decision.winner.and_then(|it| self.corners.get(it).copied()).unwrap_or(Corner::Empty)
    }
}

/// Every bout in order of play. `decide` is asked about each whose entrants are known.
pub fn draw(
    format: Format,
    entrants: usize,
    mut decide: impl FnMut(usize, [usize; 2]) -> Option<Decision>,
) -> Vec<Bout> {
    let mut bouts = Vec::new();
    let mut add = |round, corners: [Corner; 2]| {
        let number = bouts.len();
        let decision = match corners {
            [Corner::Entrant(one), Corner::Entrant(other)] => decide(number, [one, other]),
            _ if corners.contains(&Corner::Pending) => None,
            _ => {
                let alone = corners.iter().position(|corner| *corner != Corner::Empty);
                Some(Decision::unplayed(How::Bye, alone))
            }
        };
        let bout = Bout { number, round, corners, decision };
        let victor = bout.victor();
        bouts.push(bout);
        victor
    };
    match format {
        Format::Knockout => {
            let mut field = seeded_field(entrants);
            for round in 0..field.len().ilog2() as usize {
                field = field.as_chunks().0.iter().map(|&corners| add(round, corners)).collect();
            }
        }
        Format::RoundRobin => {
            for (round, pair) in circle(entrants) {
                add(round, pair.map(Corner::Entrant));
            }
        }
    }
    bouts
}

/// The first round's corners, such that the best seeds get the byes and meet last.
fn seeded_field(entrants: usize) -> Vec<Corner> {
    let mut seeds = vec![0];
    while seeds.len() < entrants {
        let last = 2 * seeds.len() - 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, last - seed]).collect();
    }
    let corner = |seed| if seed < entrants { Corner::Entrant(seed) } else { Corner::Empty };
    seeds.into_iter().map(corner).collect()
}

/// The circle method: one entrant stands still and the rest turn. With an odd number, that one is
/// no one, and whoever faces it rests.
fn circle(entrants: usize) -> impl Iterator<Item = (usize, [usize; 2])> {
    let turning = entrants.next_multiple_of(2).saturating_sub(1);
    let pair = move |round: usize, step: usize| {
        let one = (round + step) % turning;
        let other = if step == 0 { turning } else { (round + turning - step) % turning };
        let swaps = if step == 0 { round % 2 == 1 } else { step % 2 == 1 };
        (round, if swaps { [other, one] } else { [one, other] })
    };
    let pairs =
        (0..turning).flat_map(move |round| (0..=turning / 2).map(move |it| pair(round, it)));
    pairs.filter(move |(_, pair)| !pair.contains(&entrants))
}

/// The seat of a corner, and the corner of a seat: sides swap at each turn.
pub fn side(corner: usize, turn: u32) -> usize {
    corner ^ (turn % 2) as usize
}

/// What a bout's matches decide. One that was cut short with both there is played again.
pub fn judge(format: Format, pair: [usize; 2], plays: &[Play]) -> Option<Decision> {
    let mut draws = 0;
    for play in plays {
        let [Some(one), Some(other)] = [0, 1].map(|it| play.seats.get(side(it, play.turn))) else {
            continue;
        };
        let marks = [one, other];
        let played = |how, winner| {
            let (scores, replay) = (Some(marks.map(|it| it.score)), Some(play.id.clone()));
            Some(Decision { winner, how, scores, replay })
        };
        match one.outcome {
            Outcome::Interrupted => {}
            _ if !(one.showed_up && other.showed_up) => {
                let came = marks.iter().position(|mark| mark.showed_up);
                return Some(Decision::unplayed(How::Walkover, came));
            }
            Outcome::Abandoned => {}
            Outcome::Won => return played(How::Played, Some(0)),
            Outcome::Lost => return played(How::Played, Some(1)),
            Outcome::Draw if format == Format::RoundRobin => return played(How::Draw, None),
            Outcome::Draw if draws + 1 < DRAWS_BEFORE_SEEDING => draws += 1,
            Outcome::Draw => return played(How::Seeding, Some(usize::from(pair[1] < pair[0]))),
        }
    }
    None
}

/// An entrant's line of the table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub entrant: usize,
    /// From 1; those who are level share one.
    pub rank: usize,
    pub won: u32,
    pub drawn: u32,
    pub lost: u32,
    pub points: u32,
    pub scored: i64,
    pub conceded: i64,
    /// How many rounds of a knockout they have got through.
    #[serde(skip)]
    rounds: usize,
}

/// Best first. A knockout ranks by the round reached; a round robin by points, then the difference
/// of scores, then the score.
pub fn table(format: Format, entrants: usize, bouts: &[Bout]) -> Vec<Tally> {
    let mut table: Vec<_> =
        (0..entrants).map(|entrant| Tally { entrant, ..Tally::default() }).collect();
    for (bout, corner) in bouts.iter().flat_map(|bout| [(bout, 0), (bout, 1)]) {
        let tally = bout.corners[corner].entrant().and_then(|entrant| table.get_mut(entrant));
        let (Some(tally), Some(decision)) = (tally, &bout.decision) else { continue };
        let has_won = decision.winner == Some(corner);
        tally.rounds += usize::from(has_won);
        match decision.how {
            How::Bye => {}
            How::Draw => tally.drawn += 1,
            _ if has_won => tally.won += 1,
            _ => tally.lost += 1,
        }
        tally.points = POINTS_FOR_A_WIN * tally.won + tally.drawn;
        let scores = decision.scores.unwrap_or_default();
        tally.scored += scores[corner];
        tally.conceded += scores[1 - corner];
    }
    let merit = |it: &Tally| match format {
        Format::Knockout => Reverse((it.rounds as u32, 0, 0)),
        Format::RoundRobin => Reverse((it.points, it.scored - it.conceded, it.scored)),
    };
    let ranks = rank(&mut table, |one, other| merit(one).cmp(&merit(other)));
    table.into_iter().zip(ranks).map(|(tally, rank)| Tally { rank, ..tally }).collect()
}

/// Sorts rows, keeping the order of those that are level, and gives each one's rank from 1.
pub fn rank<T>(rows: &mut [T], order: impl Fn(&T, &T) -> Ordering) -> Vec<usize> {
    rows.sort_by(&order);
    rows.iter().map(|row| 1 + rows.partition_point(|better| order(better, row).is_lt())).collect()
}
