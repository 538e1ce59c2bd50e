//! The searches behind `check` and `solve`.
//!
//! A goal counts as met only when the real rules have met it, and as impossible only when
//! `possible` rules it out or every state that matters has been seen.

mod explore;
mod possible;
mod relevance;

use std::collections::BTreeSet;

use self::{
    explore::{Explorer, MAX_STATES, Stop, Strategy},
    relevance::Relevance,
};
use super::{
    rules::{Deed, runaway_message},
    words::listed,
    world::{Origin, PageId, Rule, ShapeId, World},
};
use crate::pack::Report;

/// How many pages are named when `solve` says how far one can get.
const MAX_PAGES_NAMED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Reach(PageId),
    Reveal(ShapeId),
}

#[derive(Default)]
struct Findings<'w> {
    /// The search goes on while any of these is left.
    wanted: BTreeSet<Goal>,
    met: BTreeSet<Goal>,
    walkthrough: Option<Vec<Deed>>,
    runaway: Option<&'w Rule>,
}

impl<'w> Findings<'w> {
    fn new(world: &World, wanted: BTreeSet<Goal>) -> Self {
        let mut findings = Self { wanted, ..Self::default() };
        findings.meet(Goal::Reach(world.start));
        for (id, shape) in world.shapes.iter().enumerate() {
            if shape.home.is_some() && !shape.starts_hidden {
                findings.meet(Goal::Reveal(id));
            }
        }
        findings
    }

    fn meet(&mut self, goal: Goal) {
        if self.met.insert(goal) {
            self.wanted.remove(&goal);
        }
    }

    /// Tries each order of search, first without dropping things and then with. Gives whether the
    /// goals that are left are known to be impossible.
    fn pursue(&mut self, world: &'w World, orders: [bool; 2]) -> bool {
        let relevance = Relevance::new(world);
        let needs_drops = (0..world.shapes.len()).any(|shape| relevance.is_worth_dropping(shape));
        for drops in [false, true] {
            let passes = orders.into_iter().map(|greedy| Strategy { greedy, drops });
            let mut stops = passes.map(|pass| Explorer::run(world, &relevance, pass, self));
            match stops.find(|stop| *stop != Stop::Limit) {
                Some(Stop::FoundAll) => return true,
                stop if drops || !needs_drops => return stop.is_some(),
                _ => {}
            }
        }
        false
    }
}

/// Reports an end that cannot be reached, and pages and shapes that no player will ever see.
pub fn examine(world: &World, report: &mut Report) {
    let mut findings = Findings::new(world, possible::goals(world));
    let is_settled = findings.pursue(world, [true, false]);
    let mut warn = |code, origin: &Origin, message: String| {
        report.warn(code, &origin.file, Some(origin.line), message);
    };
    if let Some(rule) = findings.runaway {
        warn("rule-loop", &rule.origin, runaway_message(rule));
    }
    if !is_settled {
        let message = limit_message("whether every page and shape can be found");
        return warn("search-limit", &world.end_origin, message);
    }
    for (id, page) in world.pages.iter().enumerate() {
        if !findings.met.contains(&Goal::Reach(id)) {
            warn("unreachable", &page.origin, format!("no player can reach {}", page.name));
        }
    }
    for (id, shape) in world.shapes.iter().enumerate() {
        let message = match shape.home {
            _ if findings.met.contains(&Goal::Reveal(id)) => continue,
            Some(_) => "is hidden, and no rule that can run shows it",
            None => "is in no page's #Shapes, and no rule that can run moves it into sight",
        };
        warn("never-shown", &shape.origin, format!("{} {message}", shape.name));
    }
    if !findings.met.contains(&Goal::Reach(world.end)) {
        let Origin { file, line } = &world.end_origin;
        report.error("unwinnable", file, Some(*line), unwinnable_message(world));
    }
}

/// Commands that win: the fewest, where the world is small enough to tell and nothing has to be
/// dropped.
pub fn walkthrough(world: &World) -> Result<Vec<String>, String> {
    let (possible, end) = (possible::goals(world), Goal::Reach(world.end));
    let is_possible = possible.contains(&end);
    // With no hope of the end, the search is only to say how far one can get.
    let mut findings = Findings::new(world, if is_possible { [end].into() } else { possible });
    let is_settled = findings.pursue(world, [!is_possible, is_possible]) || !is_possible;
    if let Some(deeds) = findings.walkthrough {
        return Ok(deeds.iter().map(|deed| deed.command(world)).collect());
    }
    let pages = world.pages.iter().enumerate();
    let reached: Vec<_> =
        pages.filter(|(id, _)| findings.met.contains(&Goal::Reach(*id))).collect();
    let names = reached.iter().take(MAX_PAGES_NAMED).map(|(_, page)| page.name.as_str());
    let names = listed(names.chain((reached.len() > MAX_PAGES_NAMED).then_some("more")), "and");
    let cause =
        if is_settled { unwinnable_message(world) } else { limit_message("whether it can be won") };
    Err(format!("{cause}; one can reach {} of {} pages: {names}", reached.len(), world.pages.len()))
}

fn unwinnable_message(world: &World) -> String {
    format!("no player can reach the end page, {}", world.pages[world.end].name)
}

fn limit_message(unknown: &str) -> String {
    format!(
        "the search stopped at its limit (at most {MAX_STATES} states), so it cannot tell {unknown}"
    )
}
