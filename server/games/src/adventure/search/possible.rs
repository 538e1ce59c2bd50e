//! Works out what could ever happen if nothing were ever lost and every `not` condition held.
//!
//! That is more than can really happen, so any goal missing from the result is proved impossible.
//! This takes one pass, and finds the usual faults even in worlds with far too many states to
//! search.

use std::collections::{BTreeMap, BTreeSet};

use super::Goal;
use crate::adventure::world::{
    Direction, ENTER, Effect, NameId, PageId, Place, Rule, ShapeId, Test, World,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Reached(PageId),
    Visible(ShapeId),
    AtHand(ShapeId),
    /// This fact and those below it are true of at least one shape with the name.
    Revealed(NameId),
    Moved(NameId),
    Shown(NameId),
    Usable(NameId),
    Held(NameId),
    InState(NameId, usize),
}

/// Forward chaining over implications, each of which says that some facts together imply others.
#[derive(Default)]
struct Implications {
    /// For each implication, the number of premises still unknown, and the conclusions.
    clauses: Vec<(usize, Vec<Fact>)>,
    waiting_for: BTreeMap<Fact, Vec<usize>>,
    found: Vec<Fact>,
}

/// Returns the goals that are not proved impossible.
pub fn goals(world: &World) -> BTreeSet<Goal> {
    let mut implications = Implications::default();
    implications.add([], [Fact::Reached(world.start)]);
    world.rules.iter().for_each(|rule| implications.add_rule(None, rule));
    (0..world.pages.len()).for_each(|page| implications.add_page(world, page));
    (0..world.shapes.len()).for_each(|shape| implications.add_shape(world, shape));
    let goal = |fact| match fact {
        Fact::Reached(page) => Some(Goal::Reach(page)),
        Fact::Visible(shape) => Some(Goal::Reveal(shape)),
        _ => None,
    };
    implications.conclude().into_iter().filter_map(goal).collect()
}

impl Implications {
    fn add_page(&mut self, world: &World, id: PageId) {
        let (page, reached) = (&world.pages[id], Fact::Reached(id));
        for rule in page.rules.iter().filter(|rule| id != world.end || rule.verb == ENTER) {
            self.add_rule(Some(reached), rule);
        }
        if id == world.end {
            return;
        }
        let mut exits = page.exits;
        for &door in &page.doors {
            if let Some((direction, to)) = world.shapes[door].door {
                exits[direction as usize] = None;
                self.add([reached, Fact::Visible(door)], [Fact::Reached(to)]);
            }
        }
        let open = Direction::ALL.into_iter().filter_map(|direction| exits[direction as usize]);
        self.add([reached], open.map(Fact::Reached));
    }

    fn add_shape(&mut self, world: &World, id: ShapeId) {
        let shape = &world.shapes[id];
        let (name, visible, at_hand) = (shape.name_id, Fact::Visible(id), Fact::AtHand(id));
        self.add([], [Fact::InState(name, 0)]);
        self.add(shape.starts_hidden.then_some(Fact::Revealed(name)), [Fact::Shown(name)]);
        match shape.home {
            Some(home) => {
                self.add(shape.starts_hidden.then_some(Fact::Revealed(name)), [visible]);
                self.add([visible, Fact::Reached(home)], [at_hand]);
            }
            None => self.add([Fact::Moved(name)], [visible]),
        }
        self.add([visible, Fact::Moved(name)], [at_hand, Fact::Held(name)]);
        let held = shape.takeable.then_some(Fact::Held(name));
        let beyond = shape.door.map(|(_, to)| Fact::Reached(to));
        self.add([at_hand], [Fact::Usable(name)].into_iter().chain(held).chain(beyond));
        shape.rules.iter().for_each(|rule| self.add_rule(Some(at_hand), rule));
    }

    fn add_rule(&mut self, owner: Option<Fact>, rule: &Rule) {
        let conditions = rule.conditions.iter().filter(|it| !it.negated).map(|it| match it.test {
            Test::Has => Fact::Held(it.name),
            Test::Here => Fact::Usable(it.name),
            Test::Shown => Fact::Shown(it.name),
            Test::State(state) => Fact::InState(it.name, state),
        });
        let effects = rule.effects.iter().filter_map(|effect| match *effect {
            Effect::Show(name) => Some(Fact::Revealed(name)),
            Effect::State(name, state) => Some(Fact::InState(name, state)),
            Effect::Move(name, Place::Held | Place::Page(_)) => Some(Fact::Moved(name)),
            Effect::Goto(page) => Some(Fact::Reached(page)),
            _ => None,
        });
        self.add(conditions.chain(owner).chain(rule.object.map(Fact::Usable)), effects);
    }

    fn add(
        &mut self,
        premises: impl IntoIterator<Item = Fact>,
        conclusions: impl IntoIterator<Item = Fact>,
    ) {
        let mut unknown = 0;
        for premise in premises {
            self.waiting_for.entry(premise).or_default().push(self.clauses.len());
            unknown += 1;
        }
        if unknown == 0 {
            self.found.extend(conclusions);
        } else {
            self.clauses.push((unknown, conclusions.into_iter().collect()));
        }
    }

    fn conclude(mut self) -> BTreeSet<Fact> {
        let mut known = BTreeSet::new();
        while let Some(fact) = self.found.pop() {
            known.insert(fact);
            for clause in self.waiting_for.remove(&fact).unwrap_or_default() {
                let (unknown, conclusions) = &mut self.clauses[clause];
                *unknown -= 1;
                if *unknown == 0 {
                    self.found.append(conclusions);
                }
            }
        }
        known
    }
}
