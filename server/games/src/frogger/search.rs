//! Searches for one crossing, from the start to any free home.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use labcade_shared::Tick;

use super::{
    board::{CELL, Ground, Role, TURN},
    frog::{Fate, Frog, Key, World},
};

/// How many moves of waiting are worth one cell nearer home. It is high, since any crossing will
/// do and a greedy search visits far fewer states.
const HEURISTIC_WEIGHT: u32 = 6;
/// A paced search treats frogs that are this near each other as the same.
const MERGE_DISTANCE: i32 = CELL / 4;
/// Each tick of a move tests every object in a lane. A state costs one more unit of the budget for
/// this many tests, so that the budget also bounds the time on a crowded board.
const TESTS_PER_STATE: usize = 128;
/// About how many times a turn tests the objects in a lane.
const TESTS_PER_TURN: Tick = 8;

/// The moves that a search tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveSet {
    /// Every move of the mode `turns`.
    Turns,
    /// One press in this many ticks, in real time.
    Paced(Tick),
    /// Every move of real time, with any number of presses on each tick.
    Free,
}

/// A press and the ticks of the world that follow it.
pub type Move = (Key, Tick);

pub enum Outcome {
    Found(Vec<Move>),
    /// No series of these moves leads home.
    Exhausted,
    OutOfBudget,
}

struct Node {
    frog: Frog,
    time: Tick,
    moves: u32,
    from: Option<(usize, Move)>,
}

pub struct Search<'a> {
    world: World<'a>,
    /// The highest lane on which a frog has been safe.
    pub furthest_lane: i32,
}

impl<'a> Search<'a> {
    pub fn new(world: World<'a>) -> Self {
        Self { world, furthest_lane: world.board.start.1 }
    }

    /// Searches with the frog starting at each of `times`. Every state that is visited is charged
    /// to `budget`.
    pub fn run(
        &mut self,
        frog: Frog,
        times: impl Iterator<Item = Tick>,
        move_set: MoveSet,
        budget: &mut usize,
    ) -> Outcome {
        let period = self.world.board.period().unwrap_or(Tick::MAX);
        let merge_distance = if matches!(move_set, MoveSet::Paced(_)) { MERGE_DISTANCE } else { 1 };
        let cost = self.cost(move_set);
        let homes: Vec<_> = self.free_homes().collect();
        let (mut nodes, mut seen, mut queue) = (Vec::new(), BTreeSet::new(), BinaryHeap::new());
        let starts = times.take(*budget / cost + 1);
        let mut fresh: Vec<_> =
            starts.map(|time| Node { frog, time, moves: 0, from: None }).collect();
        loop {
            for node in fresh.drain(..) {
                let Node { frog, time, moves, .. } = node;
                if seen
                    .insert((time % period, Frog { middle: frog.middle / merge_distance, ..frog }))
                {
                    let Some(left) = budget.checked_sub(cost) else { return Outcome::OutOfBudget };
                    *budget = left;
                    let cells = homes.iter().map(|&(lane, middle)| {
                        lane.abs_diff(frog.lane) + middle.abs_diff(frog.middle) / CELL as u32 / 2
                    });
                    queue.push(Reverse((
                        moves + HEURISTIC_WEIGHT * cells.min().unwrap_or(0),
                        nodes.len(),
                    )));
                    nodes.push(node);
                }
            }
            let Some(Reverse((_, index))) = queue.pop() else { return Outcome::Exhausted };
            for key in Key::ALL {
                let Node { mut frog, time, moves, .. } = nodes[index];
                match self.play(&mut frog, key, time, move_set) {
                    (Fate::Dead(_), _) => {}
                    (Fate::Home(_), ticks) => {
                        return Outcome::Found(path(&nodes, index, (key, ticks)));
                    }
                    (Fate::Safe, ticks) => {
                        self.furthest_lane = self.furthest_lane.max(frog.lane);
                        let from = Some((index, (key, ticks)));
                        fresh.push(Node { frog, time: time + ticks, moves: moves + 1, from });
                    }
                }
            }
        }
    }

    /// Returns true if some home is out of reach however the objects move. It is either beyond
    /// lanes with nothing to stand on, or fixed beside the board.
    pub fn is_cut_off(&self) -> bool {
        let World { board, jump, .. } = self.world;
        let has_footing = |number: i32| {
            board.lane(number).is_some_and(|lane| match lane.ground {
                Ground::Water => lane.objects.iter().any(|object| object.role.floats()),
                Ground::Hedge => lane.objects.iter().any(|object| object.role == Role::Gap),
                _ => true,
            })
        };
        let mut reached = BTreeSet::from([board.start.1]);
        let mut to_visit = vec![board.start.1];

        while let Some(lane) = to_visit.pop() {
            let next = [lane + 1, lane - 1, lane + jump, lane - jump].into_iter();
            to_visit.extend(next.filter(|next| reached.insert(*next) && has_footing(*next)));
        }
        board.homes().any(|(home, lane, number)| {
            let in_view = (-CELL / 2..board.cols * CELL + CELL / 2).contains(&home.centre);
            !reached.contains(&number) || (lane.velocity == 0 && !in_view)
        })
    }

    /// Returns how much of the budget one state uses.
    fn cost(&self, move_set: MoveSet) -> usize {
        let tests = match move_set {
            MoveSet::Turns => TESTS_PER_TURN,
            MoveSet::Paced(ticks) => ticks,
            MoveSet::Free => 1,
        };
        let busiest = self.world.board.lanes.iter().map(|lane| lane.objects.len()).max();
        1 + tests as usize * busiest.unwrap_or(0) / TESTS_PER_STATE
    }

    fn free_homes(&self) -> impl Iterator<Item = (i32, i32)> {
        let free = self.world.board.homes().filter(|it| self.world.claims[it.0.index].is_none());
        free.map(|(home, _, lane)| (lane, home.centre))
    }

    /// Plays one move, and returns the frog's fate with the ticks that passed before it was known.
    fn play(&self, frog: &mut Frog, key: Key, time: Tick, move_set: MoveSet) -> (Fate, Tick) {
        let pause = match move_set {
            MoveSet::Turns => return (self.world.turn(frog, key, time), TURN),
            MoveSet::Paced(ticks) => ticks,
            MoveSet::Free => Tick::from(key == Key::Wait),
        };
        let mut fate = if key == Key::Wait { Fate::Safe } else { self.world.hop(frog, key, time) };
        let mut ticks = 0;
        while fate == Fate::Safe && ticks < pause {
            fate = self.world.tick(frog, time + ticks);
            ticks += 1;
        }
        (fate, ticks)
    }
}

fn path(nodes: &[Node], end: usize, last: Move) -> Vec<Move> {
    let steps = std::iter::successors(Some((end, last)), |(index, _)| nodes[*index].from);
    let mut moves: Vec<_> = steps.map(|(_, step)| step).collect();
    moves.reverse();
    moves
}
