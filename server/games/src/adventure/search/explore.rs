//! Searches the tree of a world's states, using the real rules.
//!
//! A node stores only the changes that its turn made, and one working state is moved from node to
//! node. A node therefore costs the same in a world of any size.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use super::{Goal, SearchResults, relevance::Relevance};
use crate::adventure::{
    rules::{PlayerAction, Refusal, Turn},
    state::{Change, State, UndoEntry},
    world::{DROP, ENTER, Place, TAKE, World},
};

/// The most states that one pass keeps, which take about 40 MB.
pub const MAX_STATES: usize = 100_000;
/// The most changes that one pass keeps. This limits worlds where every turn changes a great deal.
const MAX_CHANGES: usize = 4 * MAX_STATES;
/// The most rule lines, changes and shapes that one pass looks at, which takes about a second.
pub const MAX_WORK: usize = 6_000_000;

/// Which state a pass expands next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The state with the most progress.
    Greedy,
    /// The state nearest the start.
    BreadthFirst,
}

/// How one pass searches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strategy {
    pub order: Order,
    /// Whether to try dropping things, on every page. That is seldom needed, and multiplies the
    /// states.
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
    action: Option<PlayerAction>,
    entries: Box<[UndoEntry]>,
    fingerprint: u128,
    progress: i32,
}

pub struct Explorer<'a, 'w> {
    world: &'w World,
    relevance: &'a Relevance<'w>,
    strategy: Strategy,
    results: &'a mut SearchResults<'w>,
    state: State,
    /// The node that `state` is at.
    current: usize,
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
        results: &'a mut SearchResults<'w>,
    ) -> Stop {
        let (state, nodes) =
            (results.origin.cloned().unwrap_or_else(|| State::new(world)), Vec::new());
        let (known, queue) = Default::default();
        let (current, work, changes) = (0, 0, 0);
        let mut explorer = Self {
            world,
            relevance,
            strategy,
            results,
            state,
            current,
            nodes,
            known,
            queue,
            work,
            changes,
        };
        let stop = explorer.explore();
        explorer.results.work += explorer.work;
        stop
    }

    fn explore(&mut self) -> Stop {
        // The root node's turn is the arrival on the first page, which is never undone.
        self.try_action(None);
        while !self.results.wanted.is_empty() {
            let Some((_, Reverse(node))) = self.queue.pop() else { return Stop::NoStatesLeft };
            self.move_to_node(node);
            for action in self.actions() {
                if self.work > self.results.max_work
                    || self.nodes.len() >= MAX_STATES
                    || self.changes > MAX_CHANGES
                {
                    return if self.results.wanted.is_empty() {
                        Stop::FoundAll
                    } else {
                        Stop::Limit
                    };
                }
                let entries = self.try_action(Some(action));
                self.state.undo(&entries);
            }
        }
        Stop::FoundAll
    }

    /// Performs an action, records the goals that it met and any new state, and returns its
    /// changes.
    fn try_action(&mut self, action: Option<PlayerAction>) -> Vec<UndoEntry> {
        let mut turn = Turn::new(self.world, &mut self.state);
        let done = match &action {
            Some(action) => turn.perform(action),
            None if self.results.origin.is_some() => Ok(()),
            None => turn.begin(),
        };
        self.work += 1 + turn.lines;
        if let Err(Refusal::RuleLoop(rule)) = done {
            self.results.rule_loop.get_or_insert(rule);
        }
        let entries = self.state.take_undo_log();
        let (mut fingerprint, mut progress, depth) = match self.nodes.get(self.current) {
            Some(node) => (node.fingerprint, node.progress, node.depth + 1),
            None => (0, 0, 0),
        };
        for &UndoEntry { undo, redo } in &entries {
            fingerprint ^= self.relevance.fingerprint(undo) ^ self.relevance.fingerprint(redo);
            progress += self.relevance.progress(redo) - self.relevance.progress(undo);
            // A player who wants a hint may have left things lying about, so fetching them counts.
            if self.results.origin.is_some() {
                progress += i32::from(is_held(redo)) - i32::from(is_held(undo));
            }
            match redo {
                Change::Page(page) => self.results.meet(Goal::Reach(page)),
                Change::Shape(shape, now) if !now.hidden && now.place != Place::Nowhere => {
                    self.results.meet(Goal::Reveal(shape));
                }
                _ => {}
            }
        }
        self.work += entries.len();
        if self.state.page() == self.world.end {
            if self.results.walkthrough.is_none() {
                self.results.walkthrough = Some(self.path(action));
            }
        } else if self.known.insert(fingerprint) {
            let priority = if self.strategy.order == Order::Greedy { progress } else { 0 };
            self.queue.push((priority, Reverse(self.nodes.len())));
            self.changes += entries.len();
            let (parent, entries) = (self.current, entries.as_slice().into());
            self.nodes.push(Node { parent, depth, action, entries, fingerprint, progress });
        }
        entries
    }

    /// Lists every action that might change something that matters.
    fn actions(&mut self) -> BTreeSet<PlayerAction> {
        let (world, state) = (self.world, &self.state);
        let mut actions: BTreeSet<_> =
            state.open_exits(world).into_iter().map(PlayerAction::Go).collect();
        let page = &world.pages[state.page()];
        self.work += page.doors.len() + page.rules.len() + world.rules.len();
        let bare = page.rules.iter().chain(&world.rules);
        let bare = bare.filter(|rule| rule.verb != ENTER && rule.changes_things());
        actions.extend(bare.map(|rule| PlayerAction::Bare(rule.verb.clone())));
        for id in state.at_hand() {
            let shape = &world.shapes[id];
            self.work += 1 + shape.rules.len();
            for rule in shape.rules.iter().filter(|rule| rule.changes_things()) {
                let other = rule.object.map(|name| state.resolve(world, name));
                if other.is_none_or(|other| other.is_some_and(|other| state.is_at_hand(other))) {
                    actions.insert(PlayerAction::Act(rule.verb.clone(), id, other.flatten()));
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
            actions
                .extend(built_in.into_iter().chain(through).map(|verb| PlayerAction::on(verb, id)));
        }
        actions
    }

    /// Moves the working state to another node, by way of their nearest common ancestor.
    fn move_to_node(&mut self, target: usize) {
        let (mut to, mut descent) = (target, Vec::new());
        while self.current != to {
            let (here, there) = (&self.nodes[self.current], &self.nodes[to]);
            if here.depth >= there.depth {
                self.state.undo(&here.entries);
                self.work += here.entries.len();
                self.current = here.parent;
            } else {
                descent.push(there);
                to = there.parent;
            }
        }
        for entry in descent.into_iter().rev().flat_map(|node| &node.entries) {
            self.state.apply(entry.redo);
            self.work += 1;
        }
        self.current = target;
    }

    /// Lists the actions from the start to the current node, followed by `last`.
    fn path(&self, last: Option<PlayerAction>) -> Vec<PlayerAction> {
        let ancestors = std::iter::successors(self.nodes.get(self.current), |node| {
            (node.depth > 0).then(|| &self.nodes[node.parent])
        });
        let mut actions: Vec<_> =
            last.into_iter().chain(ancestors.filter_map(|node| node.action.clone())).collect();
        actions.reverse();
        actions
    }
}

fn is_held(value: Change) -> bool {
    matches!(value, Change::Shape(_, status) if status.place == Place::Held)
}
