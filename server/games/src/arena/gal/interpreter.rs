//! Runs one entity's automaton, a step at a time.

use labcade_shared::{Name, TICKS_PER_SECOND, Tick};
use rand::Rng as _;

use super::{
    automaton::{
        Action, Arguments, Automaton, Clause, Operand, Operator, Target, Term, Transition,
    },
    words::{Category, Compass, Direction, GalKey, Predicate, Verb},
};
use crate::play::Rng;

/// The effort of a condition that searches the world. A plain test takes 1.
const SEARCH_COST: u32 = 8;
/// The most actions joined by `;` that one step runs.
pub(super) const MAX_ACTIONS: usize = 16;
/// The longest `Wait`.
const MAX_WAIT: Tick = 60 * TICKS_PER_SECOND;
/// The values that `c` and `e` may take, which are the categories that something can be in.
const VARIABLE_CATEGORIES: [Category; 10] = [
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
pub struct BoundArguments {
    pub direction: Option<Direction>,
    /// The category, where `None` means any but `Void`.
    pub category: Option<Category>,
    pub number: Option<i32>,
}

impl BoundArguments {
    /// Returns the direction for an entity with this heading. The default is ahead, and `H` gives
    /// `None`.
    pub fn way(self, heading: Compass) -> Option<Compass> {
        self.direction.unwrap_or(Direction::AHEAD).resolve(heading)
    }
}

/// The game as an automaton senses it.
pub trait Environment {
    /// Returns true if this key is down. `None` means any key.
    fn key(&self, key: Option<&GalKey>) -> bool;
    fn holds(&self, predicate: Predicate, args: BoundArguments) -> bool;
}

/// What one step of an automaton decided.
#[derive(Debug, Default)]
pub struct Decision {
    /// The actions for the game to perform, in order. The interpreter has already run `Wait` and
    /// `Add`.
    pub actions: Vec<(Verb, BoundArguments)>,
    /// Whether the entity is destroyed after the actions.
    pub ends: bool,
}

/// One entity's state within its automaton. It starts in the initial state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter {
    state: usize,
    entered: Tick,
    asleep_until: Tick,
    counters: [i32; 4],
    last_fired: Option<usize>,
}

impl Interpreter {
    pub fn starting_at(tick: Tick) -> Self {
        Self { entered: tick, ..Self::default() }
    }

    pub fn state_name<'a>(&self, automaton: &'a Automaton) -> &'a Name {
        &automaton.states[self.state].name
    }

    /// Returns the inspector's two lines: the automaton with its state, and the transition that
    /// last fired.
    pub fn describe(&self, automaton: &Automaton, hide_condition: bool) -> [Name; 2] {
        let fired = self.last_fired.map(|index| &automaton.transitions[index]);
        let label =
            fired.map(
                |fired| if hide_condition { &fired.label_without_condition } else { &fired.label },
            );
        let label = label.cloned().unwrap_or(Name::new_static("nothing has fired"));
        [automaton.states[self.state].label.clone(), label]
    }

    /// Fires the first transition whose condition holds. Each test uses up some `effort`. Once that
    /// is gone the step ends with nothing fired, so that no automaton can make a tick slow.
    pub fn step(
        &mut self,
        automaton: &Automaton,
        environment: &impl Environment,
        rng: &mut Rng,
        (tick, effort): (Tick, u32),
    ) -> Decision {
        if tick < self.asleep_until {
            return Decision::default();
        }
        let mut evaluator =
            Evaluator { interpreter: self, environment, tick, effort, binding: Binding::default() };
        let mut tried = automaton.tried_in(self.state);
        let found = tried.find_map(|(index, transition)| match evaluator.matches(transition) {
            Some(true) => Some(Some((index, transition))),
            Some(false) => None,
            None => Some(None),
        });
        let binding = evaluator.binding;
        let Some((index, transition)) = found.flatten() else { return Decision::default() };
        let Some(actions) = pick_actions(transition, rng) else { return Decision::default() };
        let actions = actions.iter().take(MAX_ACTIONS);
        let actions =
            actions.filter_map(|action| self.run_action(action, binding, rng, tick)).collect();
        self.last_fired = Some(index);
        let next = match transition.target {
            Target::State(state) => state,
            Target::Any if !automaton.modes.is_empty() => {
                automaton.modes[rng.random_range(0..automaton.modes.len() as u32) as usize]
            }
            Target::Any | Target::End => self.state,
        };
        if next != self.state {
            (self.state, self.entered) = (next, tick);
        }
        Decision { actions, ends: transition.target == Target::End }
    }

    fn run_action(
        &mut self,
        action: &Action,
        binding: Binding,
        rng: &mut Rng,
        tick: Tick,
    ) -> Option<(Verb, BoundArguments)> {
        let mut args = binding.fill(&action.arguments);
        if action.arguments.any_direction {
            let way = Compass::ALL[rng.random_range(0..8_u32) as usize];
            args.direction = Some(Direction::Absolute(way));
        }
        match (action.verb, args.category) {
            (Verb::Wait, _) => {
                let ticks = args.number.and_then(|ticks| Tick::try_from(ticks).ok());
                self.asleep_until = tick + ticks.unwrap_or(0).min(MAX_WAIT);
            }
            (Verb::Add, Some(Category::Counter(which))) => {
                let counter = &mut self.counters[usize::from(which)];
                *counter = counter.saturating_add(args.number.unwrap_or(1));
            }
            (verb, _) => return Some((verb, args)),
        }
        None
    }
}

/// Picks one alternative's actions at random. Returns `None` with the chance that the percentages
/// leave over.
fn pick_actions<'a>(transition: &'a Transition, rng: &mut Rng) -> Option<&'a [Action]> {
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
    fn fill(self, arguments: &Arguments) -> BoundArguments {
        BoundArguments {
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

/// Evaluates one step's conditions. A method returns `None` once the effort is used up.
struct Evaluator<'a, S> {
    interpreter: &'a Interpreter,
    environment: &'a S,
    tick: Tick,
    effort: u32,
    binding: Binding,
}

impl<S: Environment> Evaluator<'_, S> {
    /// Tries each value of the condition's variables, and keeps the first that makes it true.
    fn matches(&mut self, transition: &Transition) -> Option<bool> {
        let [d, c, e] = transition.variables;
        let count = |used: bool, values: usize| if used { values } else { 1 };
        let category = |used: bool, index: usize| used.then(|| VARIABLE_CATEGORIES[index]);
        for way in 0..count(d, Compass::ALL.len() + 1) {
            let way =
                Compass::ALL.get(way).map_or(Direction::Here, |&way| Direction::Absolute(way));
            for first in 0..count(c, VARIABLE_CATEGORIES.len()) {
                for second in 0..count(e, VARIABLE_CATEGORIES.len()) {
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

    fn condition(&mut self, clauses: &[Clause]) -> Option<bool> {
        let (mut negated, mut value) = (false, false);
        for clause in clauses {
            negated ^= clause.negated;
            value = self.operand(&clause.operand)?;
            if clause.operator == Some(if value { Operator::Or } else { Operator::And }) {
                break;
            }
        }
        Some(value != negated)
    }

    fn operand(&mut self, operand: &Operand) -> Option<bool> {
        self.effort = self.effort.checked_sub(cost(operand))?;
        Some(match operand {
            Operand::Group(clauses) => self.condition(clauses)?,
            Operand::Key(key) => self.environment.key(key.as_ref()),
            Operand::Predicate(predicate, arguments) if arguments.any_direction => {
                let args = self.binding.fill(arguments);
                let ways = Compass::ALL.map(|way| Some(Direction::Absolute(way)));
                ways.into_iter()
                    .any(|direction| self.holds(*predicate, BoundArguments { direction, ..args }))
            }
            Operand::Predicate(predicate, arguments) => {
                self.holds(*predicate, self.binding.fill(arguments))
            }
        })
    }

    fn holds(&self, predicate: Predicate, args: BoundArguments) -> bool {
        let at_least = |amount: i64| amount >= args.number.unwrap_or(1).into();
        match (predicate, args.category) {
            (Predicate::True, _) => true,
            (Predicate::Got, Some(Category::Power)) => {
                self.environment.holds(Predicate::GotPower, args)
            }
            (Predicate::Got, Some(Category::Stuff)) => {
                self.environment.holds(Predicate::GotStuff, args)
            }
            (Predicate::Got, Some(Category::Clue)) => {
                at_least((self.tick - self.interpreter.entered).into())
            }
            (Predicate::Got, Some(Category::Counter(which))) => {
                at_least(self.interpreter.counters[usize::from(which)].into())
            }
            _ => self.environment.holds(predicate, args),
        }
    }
}

/// Returns the effort of testing an operand once, apart from what is inside its parentheses.
pub(super) fn cost(operand: &Operand) -> u32 {
    match operand {
        Operand::Predicate(Predicate::Cell | Predicate::Closest, arguments)
            if arguments.any_direction =>
        {
            SEARCH_COST * Compass::ALL.len() as u32
        }
        Operand::Predicate(Predicate::Cell | Predicate::Closest, _) => SEARCH_COST,
        _ => 1,
    }
}

/// Returns how many times a condition may be tested, which is once for each value of its variables.
pub(super) fn bindings(transition: &Transition) -> u64 {
    let values = [Compass::ALL.len() + 1, VARIABLE_CATEGORIES.len(), VARIABLE_CATEGORIES.len()];
    let used = values.into_iter().zip(transition.variables).filter(|(_, used)| *used);
    used.map(|(values, _)| values as u64).product()
}
