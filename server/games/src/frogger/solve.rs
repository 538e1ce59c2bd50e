//! Wins a match one crossing at a time, and plays each crossing in the real match as it is found.

use labcade_shared::{Tick, scene::Phase};

use super::{
    board::TURN,
    frog::{Frog, Key},
    gameplay::FroggerMatch,
    search::{Move, MoveSet, Outcome, Search},
};
use crate::{
    game::Match,
    play::{Input, TimedInput},
};

/// The ticks between presses in real time. A person's pace is tried first.
const PACES: [Tick; 2] = [15, 5];
/// The most states for one pace, which leaves the rest of the budget for the full search.
const PACED_BUDGET: usize = 40_000;

pub struct Failure {
    /// The code is `unwinnable` only when that is proved, and otherwise `search-limit`.
    pub code: &'static str,
    pub file: String,
    pub message: String,
    /// The furthest lane that a frog reached.
    pub lane: i32,
}

/// Finds inputs that win a match. Seat 0 makes every crossing.
pub fn solve(game: FroggerMatch, budget: &mut usize) -> Result<Vec<TimedInput>, Failure> {
    let mut solver = Solver { game, tick: 0, pending: Vec::new(), inputs: Vec::new() };
    while solver.game.phase == Phase::Playing && solver.game.players[0].lives > 0 {
        if solver.game.players[0].death.is_some() {
            solver.play(&[(Key::Wait, 1)]);
        } else {
            solver.play(&crossing(&solver.game, budget)?);
        }
    }
    if solver.game.holders().all(|holder| holder.is_some()) {
        return Ok(solver.inputs);
    }
    Err(failure(&solver.game, false, solver.game.board().start.1))
}

struct Solver {
    game: FroggerMatch,
    tick: Tick,
    /// The key edges for the next tick.
    pending: Vec<Input>,
    inputs: Vec<TimedInput>,
}

impl Solver {
    fn play(&mut self, moves: &[Move]) {
        let by_turns = self.game.settings.by_turns;
        for (index, &(key, ticks)) in moves.iter().enumerate() {
            if by_turns || key != Key::Wait {
                self.pending.extend(Input::tap(0, key.name()));
            }
            let is_last = index + 1 == moves.len();
            for _ in 0..if by_turns { 1 } else { ticks.max(is_last.into()) } {
                self.tick += 1;
                self.game.step(self.tick, &self.pending, &mut Vec::new());
                let tick = self.tick;
                self.inputs.extend(self.pending.drain(..).map(|input| TimedInput { tick, input }));
            }
        }
    }
}

fn crossing(game: &FroggerMatch, budget: &mut usize) -> Result<Vec<Move>, Failure> {
    let (frog, now, by_turns) = (game.players[0].frog, game.time, game.settings.by_turns);
    let mut search = Search::new(game.world());
    for move_set in
        if by_turns { [MoveSet::Turns].into() } else { Vec::from(PACES.map(MoveSet::Paced)) }
    {
        let granted = PACED_BUDGET.min(*budget);
        let mut left = granted;
        let outcome = search.run(frog, [now].into_iter(), move_set, &mut left);
        *budget -= granted - left;
        match outcome {
            Outcome::Found(moves) => return Ok(moves),
            _ if search.is_cut_off() => return Err(failure(game, true, search.furthest_lane)),
            _ => {}
        }
    }
    let (move_set, stride) = if by_turns { (MoveSet::Turns, TURN) } else { (MoveSet::Free, 1) };
    let is_proved = match search.run(frog, [now].into_iter(), move_set, budget) {
        Outcome::Found(moves) => return Ok(moves),
        Outcome::OutOfBudget => false,
        // A frog that started at another moment might do better, so a proof tries them all.
        Outcome::Exhausted => game.board().period().is_some_and(|period| {
            let (frog, times) =
                (Frog::at_start(game.board()), (0..period).step_by(stride as usize));
            matches!(search.run(frog, times, move_set, budget), Outcome::Exhausted)
        }),
    };
    Err(failure(game, is_proved, search.furthest_lane))
}

fn failure(game: &FroggerMatch, is_proved: bool, lane: i32) -> Failure {
    let (filled, homes) = (game.holders().flatten().count(), game.holders().count());
    let progress = format!(
        "{filled} of {homes} homes were filled, and the next frog got as far as lane {lane}"
    );
    let (code, verdict) = if is_proved {
        ("unwinnable", "the board cannot be won")
    } else {
        ("search-limit", "the search stopped without an answer")
    };
    Failure {
        code,
        file: game.board().file.clone(),
        message: format!("{verdict}: {progress}"),
        lane,
    }
}
