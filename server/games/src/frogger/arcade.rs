//! Lays out the course of the mode `arcade`: a pack's boards, round and round, faster on each lap.

use std::sync::Arc;

use super::board::{Board, TURN};

pub const LAPS: usize = 3;
/// Each lap adds this percentage of the boards' own speeds.
const PERCENT_PER_LAP: i32 = 25;

/// Lists the boards of every lap, in the order of play.
pub fn course(boards: &[Arc<Board>], difficulty: &str) -> Vec<Arc<Board>> {
    let (percent, seconds) = match difficulty {
        "easy" => (75, 45),
        "hard" => (125, 25),
        _ => (100, 30),
    };
    let lap = |lap: i32| {
        boards.iter().map(move |board| {
            let board = board.for_arcade(percent + PERCENT_PER_LAP * lap, seconds * TURN);
            // Lives are set on the first lap only, or each lap would refill them.
            Arc::new(Board { lives: board.lives.filter(|_| lap == 0), ..board })
        })
    };
    (0..LAPS as i32).flat_map(lap).collect()
}
