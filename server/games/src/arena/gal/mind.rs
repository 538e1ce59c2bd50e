//! The interpreter: one entity's place in its automaton, and one step from there.

use labcade_shared::{Name, TICKS_PER_SECOND, Tick};
use rand::Rng as _;

use super::{
    automaton::{Action, Arguments, Automaton, Joint, Link, Operand, Target, Term, Transition},
    words::{Category, Compass, Direction, GalKey, Sense, Verb},
};
use crate::play::Rng;

/// A look at the world costs this many times a plain test.
const LOOK_COST: u32 = 8;
/// The most actions joined by `;` that one step runs.
pub(super) const MAX_ACTIONS: usize = 16;
/// The longest `Wait`.
const MAX_WAIT: Tick = 60 * TICKS_PER_SECOND;
/// What `c` and `e` may stand for: the categories that something can be.
const SEEN_CATEGORIES: [Category; 10] = [
    Category::Adversary,
    Category::OtherPlayer,
    Category::Danger,
    Category::Moveable,
    Category::Pickable,
    Category::Team,
    Category::OwnPlayer,
    Category::Obstacle,
    Category::Jumpable,
    Category::Void,
];

/// The arguments of a call, with its variables filled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    pub direction: Option<Direction>,
    /// `None` is any but `Void`.
    pub category: Option<Category>,
    pub number: Option<i32>,
}

impl Terms {
    /// Where it points for this heading: ahead unless it says otherwise, and nowhere for `H`.
    pub fn way(self, heading: Compass) -> Option<Compass> {
        self.direction.unwrap_or(Direction::AHEAD).resolve(heading)
    }
}

/// What a game tells an automaton.
pub trait Senses {
    /// Whether that key is down, or with `None` any key.
    fn key(&self, key: Option<&GalKey>) -> bool;
    fn holds(&self, sense: Sense, terms: Terms) -> bool;
}

/// What a step decided.
#[derive(Debug, Default)]
pub struct Firing {
    /// For the game to carry out in order. `Wait` and `Add` are already done.
    pub orders: Vec<(Verb, Terms)>,
    /// Whether the entity is destroyed after them.
    pub ends: bool,
}

/// An entity's own part of a running automaton. It starts in the initial state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mind {
    state: usize,
    entered: Tick,
    asleep_until: Tick,
    counters: [i32; 4],
    last_fired: Option<usize>,
}

impl Mind {
    pub fn born(tick: Tick) -> Self {
        Self { entered: tick, ..Self::default() }
    }

    pub fn state_name<'a>(&self, automaton: &'a Automaton) -> &'a Name {
        &automaton.states[self.state].name
    }

    /// The inspector's lines: the automaton with its state, and the transition that last fired.
    pub fn describe(&self, automaton: &Automaton, discreet: bool) -> [Name; 2] {
        let fired = self.last_fired.map(|index| &automaton.transitions[index]);
        let label = fired.map(|fired| if discreet { &fired.discreet_label } else { &fired.label });
        let label = label.cloned().unwrap_or(Name::new_static("nothing has fired"));
        [automaton.states[self.state].label.clone(), label]
    }

    /// Fires the first transition that holds. Tests use up `effort`, and once it is gone the step
    /// ends with none fired, so that no automaton can make a tick slow.
    pub fn step(
        &mut self,
        automaton: &Automaton,
        senses: &impl Senses,
        rng: &mut Rng,
        (tick, effort): (Tick, u32),
    ) -> Firing {
        if tick < self.asleep_until {
            return Firing::default();
        }
        let mut trial = Trial { mind: self, senses, tick, effort, binding: Binding::default() };
        let mut tried = automaton.tried_in(self.state);
        let found = tried.find_map(|(index, transition)| match trial.matches(transition) {
            Some(true) => Some(Some((index, transition))),
            Some(false) => None,
            None => Some(None),
        });
        let binding = trial.binding;
        let Some((index, transition)) = found.flatten() else { return Firing::default() };
        let Some(actions) = draw(transition, rng) else { return Firing::default() };
        let actions = actions.iter().take(MAX_ACTIONS);
        let orders = actions.filter_map(|action| self.order(action, binding, rng, tick)).collect();
        self.last_fired = Some(index);
        let next = match transition.target {
            Target::State(state) => state,
            Target::Any if !automaton.modes.is_empty() => {
                automaton.modes[rng.random_range(0..automaton.modes.len() as u32) as usize]
            }
            Target::Any | Target::Gone => self.state,
        };
        if next != self.state {
            (self.state, self.entered) = (next, tick);
        }
        Firing { orders, ends: transition.target == Target::Gone }
    }

    fn order(
        &mut self,
        action: &Action,
        binding: Binding,
        rng: &mut Rng,
        tick: Tick,
    ) -> Option<(Verb, Terms)> {
        let mut terms = binding.fill(&action.arguments);
        if action.arguments.any_direction {
            let way = Compass::ALL[rng.random_range(0..8_u32) as usize];
            terms.direction = Some(Direction::Absolute(way));
        }
        match (action.verb, terms.category) {
            (Verb::Wait, _) => {
                let ticks = terms.number.and_then(|ticks| Tick::try_from(ticks).ok());
                self.asleep_until = tick + ticks.unwrap_or(0).min(MAX_WAIT);
            }
            (Verb::Add, Some(Category::Counter(which))) => {
                let counter = &mut self.counters[usize::from(which)];
                *counter = counter.saturating_add(terms.number.unwrap_or(1));
            }
            (verb, _) => return Some((verb, terms)),
        }
        None
    }
}

/// The actions of one alternative, or none if the draw falls in what the percentages leave over.
fn draw<'a>(transition: &'a Transition, rng: &mut Rng) -> Option<&'a [Action]> {
    let certain = transition.choices.first().is_some_and(|first| first.below == transition.odds);
    let roll = if certain { 0 } else { rng.random_range(0..transition.odds) };
    let chosen = transition.choices.partition_point(|choice| choice.below <= roll);
    transition.choices.get(chosen).map(|choice| choice.actions.as_slice())
}

/// The values of `d`, and of `c` and `e`.
#[derive(Clone, Copy, Default)]
struct Binding {
    direction: Option<Direction>,
    categories: [Option<Category>; 2],
}

impl Binding {
    fn fill(self, arguments: &Arguments) -> Terms {
        Terms {
            direction: arguments.direction.and_then(|term| match term {
                Term::Fixed(direction) => Some(direction),
                Term::Variable(_) => self.direction,
            }),
            category: arguments.category.and_then(|term| match term {
                Term::Fixed(category) => Some(category),
                Term::Variable(which) => self.categories[which],
            }),
            number: arguments.number,
        }
    }
}

/// The testing of one step's conditions. Each method gives `None` once the effort is used up.
struct Trial<'a, S> {
    mind: &'a Mind,
    senses: &'a S,
    tick: Tick,
    effort: u32,
    binding: Binding,
}

impl<S: Senses> Trial<'_, S> {
    /// Tries each value of the condition's variables, and keeps the first that makes it true.
    fn matches(&mut self, transition: &Transition) -> Option<bool> {
        let [d, c, e] = transition.variables;
        let count = |used: bool, values: usize| if used { values } else { 1 };
        let category = |used: bool, index: usize| used.then(|| SEEN_CATEGORIES[index]);
        for way in 0..count(d, Compass::ALL.len() + 1) {
            let way =
                Compass::ALL.get(way).map_or(Direction::Here, |&way| Direction::Absolute(way));
            for first in 0..count(c, SEEN_CATEGORIES.len()) {
                for second in 0..count(e, SEEN_CATEGORIES.len()) {
                    let categories = [category(c, first), category(e, second)];
                    self.binding = Binding { direction: d.then_some(way), categories };
                    if self.condition(&transition.condition)? {
                        return Some(true);
                    }
                }
            }
        }
        Some(false)
    }

    fn condition(&mut self, links: &[Link]) -> Option<bool> {
        let (mut negated, mut value) = (false, false);
        for link in links {
            negated ^= link.negated;
            value = self.operand(&link.operand)?;
            if link.joint == Some(if value { Joint::Or } else { Joint::And }) {
                break;
            }
        }
        Some(value != negated)
    }

    fn operand(&mut self, operand: &Operand) -> Option<bool> {
        self.effort = self.effort.checked_sub(cost(operand))?;
        Some(match operand {
            Operand::Group(links) => self.condition(links)?,
            Operand::Key(key) => self.senses.key(key.as_ref()),
            Operand::Sense(sense, arguments) if arguments.any_direction => {
                let terms = self.binding.fill(arguments);
                let ways = Compass::ALL.map(|way| Some(Direction::Absolute(way)));
                ways.into_iter().any(|direction| self.holds(*sense, Terms { direction, ..terms }))
            }
            Operand::Sense(sense, arguments) => self.holds(*sense, self.binding.fill(arguments)),
        })
    }

    fn holds(&self, sense: Sense, terms: Terms) -> bool {
        let at_least = |amount: i64| amount >= terms.number.unwrap_or(1).into();
        match (sense, terms.category) {
            (Sense::True, _) => true,
            (Sense::Got, Some(Category::Power)) => self.senses.holds(Sense::GotPower, terms),
            (Sense::Got, Some(Category::Stuff)) => self.senses.holds(Sense::GotStuff, terms),
            (Sense::Got, Some(Category::Clue)) => at_least((self.tick - self.mind.entered).into()),
            (Sense::Got, Some(Category::Counter(which))) => {
                at_least(self.mind.counters[usize::from(which)].into())
            }
            _ => self.senses.holds(sense, terms),
        }
    }
}

/// The effort of testing an operand once, apart from what is inside its parentheses.
pub(super) fn cost(operand: &Operand) -> u32 {
    match operand {
        Operand::Sense(Sense::Cell | Sense::Closest, arguments) if arguments.any_direction => {
            LOOK_COST * Compass::ALL.len() as u32
        }
        Operand::Sense(Sense::Cell | Sense::Closest, _) => LOOK_COST,
        _ => 1,
    }
}

/// How many times a condition may be tested, once for each value of its variables.
pub(super) fn bindings(transition: &Transition) -> u64 {
    let values = [Compass::ALL.len() + 1, SEEN_CATEGORIES.len(), SEEN_CATEGORIES.len()];
    let used = values.into_iter().zip(transition.variables).filter(|(_, used)| *used);
    used.map(|(values, _)| values as u64).product()
}
