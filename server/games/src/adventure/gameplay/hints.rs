//! Answers `hint` with the next step of a way to win from where the players are.

use labcade_shared::Tick;

use super::reply::{Code, Reply};
use crate::adventure::{
    rules::{PlayerAction, Turn},
    search::{self, Way},
    state::State,
    world::World,
};

/// Searches run between two ticks, so a match earns only this much of their work on each tick.
const WORK_PER_TICK: usize = 100;
/// A match may be this far ahead of what it has earned, which is a few of the longest searches.
const MAX_DEBT: usize = 8 * search::HINT_WORK;

#[derive(Default)]
pub struct Hints {
    /// The last way that was found. It is kept while it still works, so that hints never send a
    /// player back and forth between two ways.
    way: Vec<PlayerAction>,
    debt: usize,
    tick: Tick,
}

impl Hints {
    pub fn pass_time(&mut self, tick: Tick) {
        self.debt = self.debt.saturating_sub((tick - self.tick) as usize * WORK_PER_TICK);
        self.tick = tick;
    }

    pub fn give(&mut self, world: &World, state: &State) -> Reply {
        let cannot = |text| Reply::new(Code::Cannot, text);
        if self.debt > MAX_DEBT {
            return cannot("Let me think. Ask again in a little while.");
        }
        if let Some(start) = self.shortest_rest(world, state) {
            self.way.drain(..start);
        } else {
            match search::way_from(world, state, &mut self.debt) {
                Way::Found(actions) => self.way = actions,
                Way::None => return cannot("The end cannot be reached from here. Try undo."),
                Way::Unknown => return cannot("I cannot see a way to the end from here."),
            }
        }
        let next = self.way.first().map(|action| action.command(world));
        Reply::new(Code::Ok, format!("Try: {}", next.unwrap_or_default()))
    }

    /// Returns the last step of the known way from which its rest still wins.
    fn shortest_rest(&mut self, world: &World, state: &State) -> Option<usize> {
        let (mut state, mut work) = (state.clone(), world.shapes.len());
        let start = (0..self.way.len()).rev().find(|&start| {
            let is_done = self.way[start..].iter().all(|action| {
                let is_at_hand = match *action {
                    PlayerAction::Act(_, shape, other) => {
                        other.into_iter().chain([shape]).all(|it| state.is_at_hand(it))
                    }
                    _ => true,
                };
                let mut turn = Turn::new(world, &mut state);
                let is_done =
                    work < search::HINT_WORK && is_at_hand && turn.perform(action).is_ok();
                work += 1 + turn.lines;
                is_done
            });
            let wins = is_done && state.page() == world.end;
            let changes = state.take_undo_log();
            state.undo(&changes);
            wins
        });
        self.debt += work;
        start
    }
}
