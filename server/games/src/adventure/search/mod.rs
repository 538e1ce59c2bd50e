//! The searches behind `check` and `solve`.
//!
//! A goal counts as met only when the real rules have met it. It counts as impossible only when the
//! `possible` module rules it out, or when every state that matters has been visited.

mod explore;
mod possible;
mod relevance;

use std::collections::BTreeSet;

use self::{
    explore::{Explorer, MAX_STATES, MAX_WORK, Order, Stop, Strategy},
    relevance::Relevance,
};
use super::{
    rules::{PlayerAction, rule_loop_message},
    state::State,
    words::listed,
    world::{Origin, PageId, Rule, ShapeId, World},
};
use crate::pack::Report;

/// How many pages are named when `solve` says how far one can get.
const MAX_PAGES_NAMED: usize = 20;

/// The most work in one pass of the search for a hint.
pub const HINT_WORK: usize = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Reach(PageId),
    Reveal(ShapeId),
}

/// How much of a world a search has covered.
#[derive(PartialEq, Eq)]
enum Coverage {
    /// Every goal that was not met is impossible.
    Complete,
    /// The search stopped at its limit.
    Partial,
}

#[derive(Default)]
struct SearchResults<'w> {
    /// The goals not yet met. The search goes on while any is left.
    wanted: BTreeSet<Goal>,
    met: BTreeSet<Goal>,
    walkthrough: Option<Vec<PlayerAction>>,
    rule_loop: Option<&'w Rule>,
    /// The state to search from, if that is not the start of a match.
    origin: Option<&'w State>,
    /// The most work in one pass.
    max_work: usize,
    /// The work of all passes so far.
    work: usize,
}

impl<'w> SearchResults<'w> {
    fn new(world: &World, wanted: BTreeSet<Goal>) -> Self {
        let mut results = Self { wanted, max_work: MAX_WORK, ..Self::default() };
        results.meet(Goal::Reach(world.start));
        for (id, shape) in world.shapes.iter().enumerate() {
            if shape.home.is_some() && !shape.starts_hidden {
                results.meet(Goal::Reveal(id));
            }
        }
        results
    }

    fn meet(&mut self, goal: Goal) {
        if self.met.insert(goal) {
            self.wanted.remove(&goal);
        }
    }

    /// Searches in each order, first without dropping things and then with.
    fn search(&mut self, world: &'w World, orders: [Order; 2]) -> Coverage {
        let relevance = Relevance::new(world);
        self.work += relevance.work;
        let needs_drops = (0..world.shapes.len()).any(|shape| relevance.is_worth_dropping(shape));
        for drops in [false, true] {
            let passes = orders.into_iter().map(|order| Strategy { order, drops });
            let mut stops = passes.map(|pass| Explorer::run(world, &relevance, pass, self));
            match stops.find(|stop| *stop != Stop::Limit) {
                Some(Stop::FoundAll) => return Coverage::Complete,
                Some(_) if drops || !needs_drops => return Coverage::Complete,
                None if !needs_drops => break,
                _ => {}
            }
        }
        Coverage::Partial
    }
}

/// Reports an end that cannot be reached, and pages and shapes that no player will ever see.
pub fn examine(world: &World, report: &mut Report) {
    let mut results = SearchResults::new(world, possible::goals(world));
    let is_complete =
        results.search(world, [Order::Greedy, Order::BreadthFirst]) == Coverage::Complete;
    let mut warn = |code, origin: &Origin, message: String| {
        report.warn(code, &origin.file, Some(origin.line), message);
    };
    if let Some(rule) = results.rule_loop {
        warn("rule-loop", &rule.origin, rule_loop_message(rule));
    }
    if !is_complete {
        let message = limit_message("whether every page and shape can be found");
        return warn("search-limit", &world.end_origin, message);
    }
    for (id, page) in world.pages.iter().enumerate() {
        if !results.met.contains(&Goal::Reach(id)) {
            warn("unreachable", &page.origin, format!("no player can reach {}", page.name));
        }
    }
    for (id, shape) in world.shapes.iter().enumerate() {
        let message = match shape.home {
            _ if results.met.contains(&Goal::Reveal(id)) => continue,
            Some(_) => "is hidden, and no rule that can run shows it",
            None => "is in no page's #Shapes, and no rule that can run moves it into sight",
        };
        warn("never-shown", &shape.origin, format!("{} {message}", shape.name));
    }
    if !results.met.contains(&Goal::Reach(world.end)) {
        let Origin { file, line } = &world.end_origin;
        report.error("unwinnable", file, Some(*line), unwinnable_message(world));
    }
}

/// Finds commands that win. They are the fewest possible if the world is small enough to search
/// fully and nothing has to be dropped.
pub fn walkthrough(world: &World) -> Result<Vec<String>, String> {
    let (possible, end) = (possible::goals(world), Goal::Reach(world.end));
    let is_possible = possible.contains(&end);
    // If the end cannot be reached, the search only finds out how far a player can get.
    let mut results = SearchResults::new(world, if is_possible { [end].into() } else { possible });
    let orders = if is_possible {
        [Order::BreadthFirst, Order::Greedy]
    } else {
        [Order::Greedy, Order::BreadthFirst]
    };
    let is_complete = results.search(world, orders) == Coverage::Complete || !is_possible;
    if let Some(actions) = results.walkthrough {
        return Ok(actions.iter().map(|action| action.command(world)).collect());
    }
    let pages = world.pages.iter().enumerate();
    let reached: Vec<_> = pages.filter(|(id, _)| results.met.contains(&Goal::Reach(*id))).collect();
    let names = reached.iter().take(MAX_PAGES_NAMED).map(|(_, page)| page.name.as_str());
    let names = listed(names.chain((reached.len() > MAX_PAGES_NAMED).then_some("more")), "and");
    let cause = if is_complete {
        unwinnable_message(world)
    } else {
        limit_message("whether it can be won")
    };
    Err(format!("{cause}; one can reach {} of {} pages: {names}", reached.len(), world.pages.len()))
}

/// What a short search knows of the way to the end.
pub enum Way {
    Found(Vec<PlayerAction>),
    None,
    Unknown,
}

/// Searches briefly for a way to win from a state, and adds what that took to `work`.
pub fn way_from(world: &World, state: &State, work: &mut usize) -> Way {
    let wanted = [Goal::Reach(world.end)].into();
    let mut results =
        SearchResults { wanted, origin: Some(state), max_work: HINT_WORK, ..Default::default() };
    let coverage = results.search(world, [Order::BreadthFirst, Order::Greedy]);
    *work += results.work;
    match (results.walkthrough, coverage) {
        (Some(actions), _) => Way::Found(actions),
        (None, Coverage::Complete) => Way::None,
        (None, Coverage::Partial) => Way::Unknown,
    }
}

fn unwinnable_message(world: &World) -> String {
    format!("no player can reach the end page, {}", world.pages[world.end].name)
}

fn limit_message(unknown: &str) -> String {
    format!(
        "the search stopped at its limit (at most {MAX_STATES} states), so it cannot tell {unknown}"
    )
}
