//! Walks the tree of a world's states with the real rules.
//!
//! A node keeps only its turn's changes, and one working state is carried from node to node, so a
//! state costs the same in a world of any size.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use super::{Findings, Goal, relevance::Relevance};
use crate::adventure::{
    rules::{Deed, Refusal, Turn},
    state::{Change, Entry, State},
    world::{DROP, ENTER, Place, TAKE, World},
};

/// The most states that one pass keeps: about 40 MB.
pub const MAX_STATES: usize = 100_000;
/// The most changes that it keeps with them, for worlds whose every turn changes a great deal.
const MAX_CHANGES: usize = 4 * MAX_STATES;
/// The most lines of rules, changes and shapes that one pass looks at: a second or so.
const MAX_WORK: usize = 6_000_000;

/// How one pass goes about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strategy {
    /// Goes on from the state in which most has been done, rather than the nearest.
    pub greedy: bool,
    /// Tries putting things down, on every page. That is seldom needed, and multiplies the states.
    pub drops: bool,
}

/// Why a pass stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    FoundAll,
    NoStatesLeft,
    Limit,
}

struct Node {
    parent: usize,
    depth: usize,
    deed: Option<Deed>,
    entries: Box<[Entry]>,
    fingerprint: u128,
    progress: i32,
}

pub struct Explorer<'a, 'w> {
    world: &'w World,
    relevance: &'a Relevance<'w>,
    strategy: Strategy,
    findings: &'a mut Findings<'w>,
    state: State,
    /// The node that `state` is at.
    at: usize,
    nodes: Vec<Node>,
    known: BTreeSet<u128>,
    queue: BinaryHeap<(i32, Reverse<usize>)>,
    work: usize,
    changes: usize,
}

impl<'a, 'w> Explorer<'a, 'w> {
    pub fn run(
        world: &'w World,
        relevance: &'a Relevance<'w>,
        strategy: Strategy,
        findings: &'a mut Findings<'w>,
    ) -> Stop {
        let (state, nodes) = (State::new(world), Vec::new());
        let (known, queue) = Default::default();
        let (at, work, changes) = (0, 0, 0);
        Self { world, relevance, strategy, findings, state, at, nodes, known, queue, work, changes }
            .explore()
    }

    fn explore(mut self) -> Stop {
        // The opening is the root's own turn, and is never taken back.
        self.attempt(None);
        while !self.findings.wanted.is_empty() {
            let Some((_, Reverse(node))) = self.queue.pop() else { return Stop::NoStatesLeft };
            self.travel(node);
            for deed in self.deeds() {
                if self.work > MAX_WORK
                    || self.nodes.len() >= MAX_STATES
                    || self.changes > MAX_CHANGES
                {
                    return if self.findings.wanted.is_empty() {
                        Stop::FoundAll
                    } else {
                        Stop::Limit
                    };
                }
                let entries = self.attempt(Some(deed));
                self.state.undo(&entries);
            }
        }
        Stop::FoundAll
    }

    /// Does a deed, notes what came of it, and gives its changes.
    fn attempt(&mut self, deed: Option<Deed>) -> Vec<Entry> {
        let mut turn = Turn::new(self.world, &mut self.state);
        let done = match &deed {
            Some(deed) => turn.perform(deed),
            None => turn.begin(),
        };
        self.work += 1 + turn.lines;
        if let Err(Refusal::Runaway(rule)) = done {
            self.findings.runaway.get_or_insert(rule);
        }
        let entries = self.state.take_journal();
        let (mut fingerprint, mut progress, depth) = match self.nodes.get(self.at) {
            Some(node) => (node.fingerprint, node.progress, node.depth + 1),
            None => (0, 0, 0),
        };
        for &Entry { undo, redo } in &entries {
            fingerprint ^= self.relevance.fingerprint(undo) ^ self.relevance.fingerprint(redo);
            progress += self.relevance.progress(redo) - self.relevance.progress(undo);
            match redo {
                Change::Page(page) => self.findings.meet(Goal::Reach(page)),
                Change::Shape(shape, now) if !now.hidden && now.place != Place::Nowhere => {
                    self.findings.meet(Goal::Reveal(shape));
                }
                _ => {}
            }
        }
        self.work += entries.len();
        if self.state.page() == self.world.end {
            if self.findings.walkthrough.is_none() {
                self.findings.walkthrough = Some(self.path(deed));
            }
        } else if self.known.insert(fingerprint) {
            let priority = if self.strategy.greedy { progress } else { 0 };
            self.queue.push((priority, Reverse(self.nodes.len())));
            self.changes += entries.len();
            let (parent, entries) = (self.at, entries.as_slice().into());
            self.nodes.push(Node { parent, depth, deed, entries, fingerprint, progress });
        }
        entries
    }

    /// Every deed that might change something that matters.
    fn deeds(&mut self) -> BTreeSet<Deed> {
        let (world, state) = (self.world, &self.state);
        let mut deeds: BTreeSet<_> = state.open_exits(world).into_iter().map(Deed::Go).collect();
        let page = &world.pages[state.page()];
        self.work += page.doors.len() + page.rules.len() + world.rules.len();
        let lone = page.rules.iter().chain(&world.rules);
        let lone = lone.filter(|rule| rule.verb != ENTER && rule.changes_things());
        deeds.extend(lone.map(|rule| Deed::Lone(rule.verb.clone())));
        for id in state.at_hand() {
            let shape = &world.shapes[id];
            self.work += 1 + shape.rules.len();
            for rule in shape.rules.iter().filter(|rule| rule.changes_things()) {
                let other = rule.object.map(|name| state.resolve(world, name));
                if other.is_none_or(|other| other.is_some_and(|other| state.is_at_hand(other))) {
                    deeds.insert(Deed::Act(rule.verb.clone(), id, other.flatten()));
                }
            }
            let built_in = match state.status(id).place {
                Place::Held if self.strategy.drops && self.relevance.is_worth_dropping(id) => {
                    Some(DROP)
                }
                Place::Page(_) if self.relevance.is_worth_taking(id) => Some(TAKE),
                _ => None,
            };
            let through = shape.door.map(|_| ENTER);
            deeds.extend(built_in.into_iter().chain(through).map(|verb| Deed::on(verb, id)));
        }
        deeds
    }

    /// Carries the working state to a node, by way of the nearest ancestor that they share.
    fn travel(&mut self, target: usize) {
        let (mut to, mut descent) = (target, Vec::new());
        while self.at != to {
            let (here, there) = (&self.nodes[self.at], &self.nodes[to]);
            if here.depth >= there.depth {
                self.state.undo(&here.entries);
                self.work += here.entries.len();
                self.at = here.parent;
            } else {
                descent.push(there);
                to = there.parent;
            }
        }
        for entry in descent.into_iter().rev().flat_map(|node| &node.entries) {
            self.state.apply(entry.redo);
            self.work += 1;
        }
        self.at = target;
    }

    /// The deeds from the start to here, and then `last`.
    fn path(&self, last: Option<Deed>) -> Vec<Deed> {
        let ancestors = std::iter::successors(self.nodes.get(self.at), |node| {
            (node.depth > 0).then(|| &self.nodes[node.parent])
        });
        let mut deeds: Vec<_> =
            last.into_iter().chain(ancestors.filter_map(|node| node.deed.clone())).collect();
        deeds.reverse();
        deeds
    }
}
