//! Wins a match one crossing at a time, playing each in the real match as it is found.

use labcade_shared::{Tick, scene::Phase};

use super::{
    board::TURN,
    frog::{Frog, Key},
    outing::Outing,
    search::{Gait, Move, Outcome, Search},
};
use crate::{
    game::Match,
    play::{Input, TimedInput},
};

/// Ticks between presses in real time. A person's pace is tried first.
const PACES: [Tick; 2] = [15, 5];
/// The most states for one pace, which leaves the rest of the budget for the full search.
const PACED_BUDGET: usize = 40_000;

pub struct Failure {
    /// `unwinnable` only when that is proved, else `search-limit`.
    pub code: &'static str,
    pub file: String,
    pub message: String,
}

/// Seat 0 does all the crossing.
pub fn solve(outing: Outing, budget: &mut usize) -> Result<Vec<TimedInput>, Failure> {
    let mut solver = Solver { outing, tick: 0, pending: Vec::new(), inputs: Vec::new() };
    while solver.outing.phase == Phase::Playing && solver.outing.racers[0].lives > 0 {
        if solver.outing.racers[0].death.is_some() {
            solver.play(&[(Key::Wait, 1)]);
        } else {
            solver.play(&crossing(&solver.outing, budget)?);
        }
    }
    if solver.outing.holders().all(|holder| holder.is_some()) {
        return Ok(solver.inputs);
    }
    Err(failure(&solver.outing, false, solver.outing.board().start.1))
}

struct Solver {
    outing: Outing,
    tick: Tick,
    /// The edges of the coming tick.
    pending: Vec<Input>,
    inputs: Vec<TimedInput>,
}

impl Solver {
    fn play(&mut self, moves: &[Move]) {
        let by_turns = self.outing.style.by_turns;
        for (index, &(key, ticks)) in moves.iter().enumerate() {
            if by_turns || key != Key::Wait {
                self.pending.extend(Input::tap(0, key.name()));
            }
            let is_last = index + 1 == moves.len();
            for _ in 0..if by_turns { 1 } else { ticks.max(is_last.into()) } {
                self.tick += 1;
                self.outing.step(self.tick, &self.pending, &mut Vec::new());
                let tick = self.tick;
                self.inputs.extend(self.pending.drain(..).map(|input| TimedInput { tick, input }));
            }
        }
    }
}

fn crossing(outing: &Outing, budget: &mut usize) -> Result<Vec<Move>, Failure> {
    let (frog, now, by_turns) = (outing.racers[0].frog, outing.time, outing.style.by_turns);
    let mut search = Search::new(outing.world());
    for gait in if by_turns { [Gait::Turns].into() } else { Vec::from(PACES.map(Gait::Paced)) } {
        let granted = PACED_BUDGET.min(*budget);
        let mut left = granted;
        let outcome = search.run(frog, [now].into_iter(), gait, &mut left);
        *budget -= granted - left;
        match outcome {
            Outcome::Found(moves) => return Ok(moves),
            _ if search.is_cut_off() => return Err(failure(outing, true, search.furthest_lane)),
            _ => {}
        }
    }
    let (gait, stride) = if by_turns { (Gait::Turns, TURN) } else { (Gait::Free, 1) };
    let is_proved = match search.run(frog, [now].into_iter(), gait, budget) {
        Outcome::Found(moves) => return Ok(moves),
        Outcome::OutOfBudget => false,
        // A frog that started at another moment might do better, so a proof tries them all.
        Outcome::Exhausted => outing.board().period().is_some_and(|period| {
            let (frog, times) =
                (Frog::at_start(outing.board()), (0..period).step_by(stride as usize));
            matches!(search.run(frog, times, gait, budget), Outcome::Exhausted)
        }),
    };
    Err(failure(outing, is_proved, search.furthest_lane))
}

fn failure(outing: &Outing, is_proved: bool, lane: i32) -> Failure {
    let (filled, homes) = (outing.holders().flatten().count(), outing.holders().count());
    let progress = format!(
        "{filled} of {homes} homes were filled, and the next frog got as far as lane {lane}"
    );
    let (code, verdict) = if is_proved {
        ("unwinnable", "the board cannot be won")
    } else {
        ("search-limit", "the search stopped without an answer")
    };
    Failure { code, file: outing.board().file.clone(), message: format!("{verdict}: {progress}") }
}
