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
const GREED: u32 = 6;
/// A paced search takes frogs this near each other to be the same.
const BLUR: i32 = CELL / 4;
/// Each tick of a move looks at every thing in a lane. A state counts once more for so many looks,
/// so that a budget bounds the time on a crowded board too.
const LOOKS_PER_STATE: usize = 128;
/// About how many times a turn looks at a lane.
const LOOKS_PER_TURN: Tick = 8;

/// The moves that a search tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gait {
    /// Every move of `turns`.
    Turns,
    /// In real time, one press in this many ticks.
    Paced(Tick),
    /// Every move of real time: any number of presses on each tick.
    Free,
}

/// A press and the ticks of the world that follow it.
pub type Move = (Key, Tick);

pub enum Outcome {
    Found(Vec<Move>),
    /// No move of this gait leads home.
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

    /// Starts the frog at each of `times`, and takes each state that it visits from `budget`.
    pub fn run(
        &mut self,
        frog: Frog,
        times: impl Iterator<Item = Tick>,
        gait: Gait,
        budget: &mut usize,
    ) -> Outcome {
        let period = self.world.board.period().unwrap_or(Tick::MAX);
        let blur = if matches!(gait, Gait::Paced(_)) { BLUR } else { 1 };
        let cost = self.cost(gait);
        let homes: Vec<_> = self.free_homes().collect();
        let (mut nodes, mut seen, mut queue) = (Vec::new(), BTreeSet::new(), BinaryHeap::new());
        let starts = times.take(*budget / cost + 1);
        let mut fresh: Vec<_> =
            starts.map(|time| Node { frog, time, moves: 0, from: None }).collect();
        loop {
            for node in fresh.drain(..) {
                let Node { frog, time, moves, .. } = node;
                if seen.insert((time % period, Frog { middle: frog.middle / blur, ..frog })) {
                    let Some(left) = budget.checked_sub(cost) else { return Outcome::OutOfBudget };
                    *budget = left;
                    let cells = homes.iter().map(|&(lane, middle)| {
                        lane.abs_diff(frog.lane) + middle.abs_diff(frog.middle) / CELL as u32 / 2
                    });
                    queue.push(Reverse((moves + GREED * cells.min().unwrap_or(0), nodes.len())));
                    nodes.push(node);
                }
            }
            let Some(Reverse((_, index))) = queue.pop() else { return Outcome::Exhausted };
            for key in Key::ALL {
                let Node { mut frog, time, moves, .. } = nodes[index];
                match self.play(&mut frog, key, time, gait) {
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

    /// Whether some free home is out of reach however things move: beyond lanes with nothing to
    /// stand on, or fixed beside the board.
    pub fn is_cut_off(&self) -> bool {
        let World { board, jump, .. } = self.world;
        let has_footing = |number: i32| {
            board.lane(number).is_some_and(|lane| match lane.ground {
                Ground::Water => lane.things.iter().any(|thing| thing.role.floats()),
                Ground::Hedge => lane.things.iter().any(|thing| thing.role == Role::Gap),
                _ => true,
            })
        };
        let mut reached = BTreeSet::from([board.start.1]);
        let mut stands = vec![board.start.1];

        while let Some(lane) = stands.pop() {
            let next = [lane + 1, lane - 1, lane + jump, lane - jump].into_iter();
            stands.extend(next.filter(|next| reached.insert(*next) && has_footing(*next)));
        }
        board.homes().any(|(home, lane, number)| {
            let in_view = (-CELL / 2..board.cols * CELL + CELL / 2).contains(&home.centre);
            !reached.contains(&number) || (lane.velocity == 0 && !in_view)
        })
    }

    /// What one state takes from the budget.
    fn cost(&self, gait: Gait) -> usize {
        let looks = match gait {
            Gait::Turns => LOOKS_PER_TURN,
            Gait::Paced(ticks) => ticks,
            Gait::Free => 1,
        };
        let busiest = self.world.board.lanes.iter().map(|lane| lane.things.len()).max();
        1 + looks as usize * busiest.unwrap_or(0) / LOOKS_PER_STATE
    }

    fn free_homes(&self) -> impl Iterator<Item = (i32, i32)> {
        let free = self.world.board.homes().filter(|it| self.world.claims[it.0.index].is_none());
        free.map(|(home, _, lane)| (lane, home.centre))
    }

    /// Plays one move, and says how many ticks passed before its fate was known.
    fn play(&self, frog: &mut Frog, key: Key, time: Tick, gait: Gait) -> (Fate, Tick) {
        let pause = match gait {
            Gait::Turns => return (self.world.turn(frog, key, time), TURN),
            Gait::Paced(ticks) => ticks,
            Gait::Free => Tick::from(key == Key::Wait),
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
