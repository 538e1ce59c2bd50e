//! Implements `check` and `solve`, both with [`find_route`].

use std::sync::Arc;

use labcade_shared::Tick;

use super::{
    level::{Difficulty, Level},
    race::Race,
    search::{Move, Verdict, find_route},
};
use crate::{
    game::Match,
    pack::Report,
    play::{Input, TimedInput},
};

/// The most states tried for one level at one difficulty. This limits the memory to about 100 MB.
pub const LEVEL_STATES: u32 = 2_000_000;
/// The most states tried in checking a whole pack. This limits the time to a few seconds.
pub const PACK_STATES: u32 = 12_000_000;

pub fn examine(levels: &[Arc<Level>], mut states_left: u32, report: &mut Report) {
    for level in levels {
        let mut stuck = Vec::new();
        for difficulty in Difficulty::ALL {
            let mut budget = states_left.min(LEVEL_STATES);
            states_left -= budget;
            match find_route(level, difficulty, &mut budget) {
                Verdict::Finished(_) => {}
                Verdict::Stuck(x) => stuck.push((difficulty, x)),
                Verdict::Unknown(x) => {
                    report.warn("search-limit", &level.file, None, limit_message(difficulty, x));
                }
            }
            states_left += budget;
        }
        if stuck.len() == Difficulty::ALL.len() {
            let x = stuck.iter().map(|&(_, x)| x).max().unwrap_or_default();
            let message = format!(
                "the level cannot be finished at any difficulty: the search stops at x = {x}"
            );
            report.error("impossible", &level.file, None, message);
        } else {
            for (difficulty, x) in stuck {
                report.warn("impossible", &level.file, None, impossible_message(difficulty, x));
            }
        }
    }
}

/// Finds inputs that win for seat 0. It plays the real match, to learn the tick on which each level
/// starts.
pub fn win(mut race: Race) -> Result<Vec<TimedInput>, String> {
    if race.is_endless() {
        return Err("an endless run has no finish to reach; try mode=random".into());
    }
    let mut script = Vec::new();
    let mut tick: Tick = 0;
    let mut held = false;
    while !race.phase.is_over() {
        let (index, difficulty) = (race.level_index, race.difficulty);
        let in_level = |cause| format!("{} (level {}): {cause}", race.level.name, index + 1);
        let mut moves = match find_route(&race.level, difficulty, &mut { LEVEL_STATES }) {
            Verdict::Finished(moves) => moves.into_iter(),
            Verdict::Stuck(x) => return Err(in_level(impossible_message(difficulty, x))),
            Verdict::Unknown(x) => return Err(in_level(limit_message(difficulty, x))),
        };
        while race.level_index == index && !race.phase.is_over() {
            tick += 1;
            let edges = moves.next().unwrap_or(Move::Wait).edges(held);
            held = edges.last().copied().unwrap_or(held);
            let inputs: Vec<_> = edges.iter().map(|&down| Input::key(0, "jump", down)).collect();
            race.step(tick, &inputs, &mut Vec::new());
            script.extend(inputs.into_iter().map(|input| TimedInput { tick, input }));
        }
    }
    Ok(script)
}

fn impossible_message(difficulty: Difficulty, x: i32) -> String {
    format!("the level cannot be finished on {}: the search stops at x = {x}", difficulty.name)
}

fn limit_message(difficulty: Difficulty, x: i32) -> String {
    format!("on {}, the search reached its limit of states at x = {x}", difficulty.name)
}
