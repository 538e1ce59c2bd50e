//! Finds inputs that win a campaign, by letting the bot try each level under the real rules.

use labcade_shared::{Tick, scene::Phase};

use super::{
    bot::{Bot, DistanceMap, Skill},
    campaign::Campaign,
    load::DemolitionPack,
    map::{Cell, GOAL},
};
use crate::{
    game::Match,
    play::{Input, Setup, TimedInput},
};

/// The ticks between moves. A person's pace is tried first, and then ever quicker ones.
const PACES: [Tick; 4] = [15, 10, 4, 1];
const TRIES_PER_PACE: u64 = 8;
/// The most moves in one try, which bounds the search whatever a level's time.
const MAX_MOVES: Tick = 1_000;

pub fn solve(maps: &DemolitionPack, setup: &Setup) -> Result<Vec<TimedInput>, String> {
    if let mode @ ("versus" | "battle") = setup.option("mode") {
        return Err(format!("{mode} has no goal to solve for"));
    }
    let mut game = Campaign::new(maps, setup).map_err(|error| error.0)?;
    let mut inputs: Vec<TimedInput> = Vec::new();
    while game.phase == Phase::Playing {
        let (number, grid) = (game.index + 1, &game.board.grid);
        let cells =
            (0..grid.rows()).flat_map(|row| (0..grid.cols()).map(move |col| Cell { row, col }));
        let goals: Vec<_> = cells.filter(|cell| game.board.tile(*cell) == GOAL).collect();
        let distances = DistanceMap::to(grid, &goals);
        if game.board.players.iter().all(|player| distances.cost(player.cell) == DistanceMap::NONE)
        {
            return Err(format!("level {number} cannot be won: solid walls shut off every goal"));
        }
        let started = inputs.last().map_or(0, |last| last.tick);
        let mut tries =
            PACES.into_iter().flat_map(|pace| (0..TRIES_PER_PACE).map(move |seed| (pace, seed)));
        let found = tries.find_map(|(pace, seed)| attempt(&game, &goals, started, pace, seed));
        let (next, presses) = found.ok_or_else(|| {
            format!("search-limit: got as far as level {number}, which may still be winnable")
        })?;
        game = next;
        inputs.extend(presses);
    }
    Ok(inputs)
}

/// Plays one level without losing a life, or gives up and returns `None`.
fn attempt(
    start: &Campaign,
    goals: &[Cell],
    started: Tick,
    pace: Tick,
    seed: u64,
) -> Option<(Campaign, Vec<TimedInput>)> {
    let variant = seed as u32;
    let skill = Skill {
        pace,
        margin: 0,
        bombs: 4,
        miss_percent: 0,
        overlook_percent: 0,
        range: (variant % 4) as i32,
    };
    let mut bot = Bot::new(0, Skill { margin: pace * (1 - variant / 4), ..skill }, seed);
    let (mut game, mut inputs) = (start.clone(), Vec::new());
    for tick in started + 1..=started + MAX_MOVES * pace {
        let presses = bot.travel(&game.board, goals);
        let edges: Vec<_> = presses.iter().flat_map(|press| Input::tap(0, press.key())).collect();
        game.step(tick, &edges, &mut Vec::new());
        inputs.extend(edges.into_iter().map(|input| TimedInput { tick, input }));
        if game.lives < start.lives || game.phase == Phase::Lost {
            return None;
        }
        if game.index > start.index || game.phase == Phase::Won {
            return Some((game, inputs));
        }
    }
    None
}
