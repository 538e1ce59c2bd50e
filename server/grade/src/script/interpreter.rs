//! Carries out a check's steps.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use labcade_game_api::play::{Action as InputAction, Input};
use labcade_shared::{Name, Seat};

use super::{
    Expr, ScriptError, Step, Trace, Value,
    eval::{Binding, Moment, Scope},
    expr::Message,
    step::{Action, Comparison},
};

/// A run has at most this many ticks, which is ten minutes of play.
const MAX_TICKS: usize = 36_000;
/// A run has at most this many actions, which ends a loop in which no time passes.
const MAX_ACTIONS: usize = 1_000_000;
/// Routines may call each other this deeply.
const MAX_CALL_DEPTH: usize = 16;

/// What the steps are carried out on.
pub trait Subject {
    /// Returns every tick so far.
    fn trace(&self) -> &Trace;

    /// Returns true if no more ticks can be played.
    fn is_over(&self) -> bool;

    /// Plays one tick.
    ///
    /// # Errors
    /// The message says why the program cannot go on.
    fn play(&mut self, inputs: &[Input]) -> Result<(), String>;
}

/// What all of a checklist's checks share.
#[derive(Clone, Debug, Default)]
pub struct Library {
    pub kinds: Arc<BTreeSet<Name>>,
    pub definitions: BTreeMap<Name, Arc<Expr>>,
    pub routines: BTreeMap<Name, Vec<Step>>,
    /// The ticks for which `press` holds a key, and those that it then waits.
    pub press: [u32; 2],
}

/// What the model's run measured at each `compare`, by its line and in order.
#[derive(Clone, Debug, Default)]
pub struct Measurements(BTreeMap<u32, Vec<Vec<Value>>>);

/// Whose run this is.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Model,
    Submission(&'a Measurements),
}

/// Why a run did not reach the end of its steps.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The step `pass` was reached.
    Passed,
    /// An `expect` or a `compare` failed.
    Failed {
        message: String,
        /// What was measured.
        measure: Arc<Expr>,
        /// The tick that broke the rule, if the rule holds for every tick.
        tick: Option<usize>,
    },
    /// A `need` failed.
    Untestable(String),
    /// The program could not go on.
    Broken(String),
    /// The checklist is at fault.
    Fault(String),
}

/// The state of one run of a check.
pub struct Interpreter<'a> {
    library: &'a Library,
    subject: &'a mut dyn Subject,
    role: Role<'a>,
    pub(super) scope: Scope,
    measurements: Measurements,
    /// The inputs for the next tick.
    inputs: Vec<Input>,
    /// The message of the first `assume` that did not hold.
    excuse: Option<String>,
    seat: Seat,
    line: u32,
    actions: usize,
    calls: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(library: &'a Library, subject: &'a mut dyn Subject, role: Role<'a>) -> Self {
        Self {
            library,
            subject,
            role,
            scope: Scope::new(library.kinds.clone(), &library.definitions),
            measurements: Measurements::default(),
            inputs: Vec::new(),
            excuse: None,
            seat: 0,
            line: 0,
            actions: 0,
            calls: 0,
        }
    }

    pub fn run(&mut self, steps: &[Step]) -> Result<(), Stop> {
        for step in steps {
            self.line = step.line;
            let done = self.act(&step.action);
            if let Some(name) = self.scope.circular_name() {
                return Err(Stop::Fault(format!("the definition of `{name}` depends on itself")));
            }
            done?;
        }
        Ok(())
    }

    /// Plays on with no input, for as long as the program will.
    pub fn play_on(&mut self, ticks: usize) {
        let _ = (0..ticks).try_for_each(|_| self.tick());
    }

    pub fn trace(&self) -> &Trace {
        self.subject.trace()
    }

    /// Describes a fault at the step that was carried out last.
    pub fn error(&self, cause: String) -> ScriptError {
        ScriptError { line: self.line, cause }
    }

    pub fn into_measurements(self) -> Measurements {
        self.measurements
    }

    fn now(&self) -> Moment<'_> {
        self.scope.on(self.trace(), self.trace().now())
    }

    fn act(&mut self, action: &Action) -> Result<(), Stop> {
        self.actions += 1;
        if self.actions > MAX_ACTIONS {
            return Err(Stop::Fault(format!("the check is over the limit of {MAX_ACTIONS} steps")));
        }
        match action {
            Action::Press(keys) => {
                for key in keys {
                    self.tap(|down| InputAction::Key { key: key.clone(), down })?;
                }
            }
            Action::Edge { key, down } => self.inputs.push(Input::key(self.seat, key, *down)),
            Action::Type(text) => {
                let action = InputAction::Command { text: text.clone() };
                self.inputs.push(Input { seat: self.seat, action });
                self.tick()?;
            }
            Action::Click(place) => {
                let point = self.now().eval(place).cell();
                let point = point.and_then(|it| it.col.try_into().ok().zip(it.row.try_into().ok()));
                let missing = || Stop::Untestable(format!("there is no {} to click", place.text));
                let (x, y) = point.ok_or_else(missing)?;
                self.tap(|down| InputAction::Pointer { x, y, down })?;
            }
            Action::Seat(seat) => self.seat = *seat,
            Action::Tick => self.tick()?,
            Action::Repeat { times, until, action } => {
                for _ in 0..*times {
                    let is_stuck = matches!(**action, Action::Tick) && self.subject.is_over();
                    if is_stuck || until.as_ref().is_some_and(|it| self.now().holds(it)) {
                        break;
                    }
                    self.act(action)?;
                }
            }
            Action::Do(name) => self.call(name)?,
            Action::If(condition, action) if self.now().holds(condition) => self.act(action)?,
            Action::If(..) => {}
            Action::Let(name, expr) => {
                let value = self.now().eval(expr);
                self.scope.bind(name, Binding::Measured(value, Some(expr.clone())));
            }
            Action::Define(name, expr) => self.scope.bind(name, Binding::Defined(expr.clone())),
            Action::Begin => self.scope.begin(self.trace().now()),
            Action::Expect { always, condition, message } => {
                self.expect(*always, condition, message)?;
            }
            Action::Need { condition, .. } if self.now().holds(condition) => {}
            Action::Need { is_assumed: true, message, .. } => {
                let excuse = self.now().say(message);
                self.excuse.get_or_insert(excuse);
            }
            Action::Need { message, .. } => return Err(Stop::Untestable(self.now().say(message))),
            Action::Compare(comparison) => self.compare(comparison)?,
            Action::Pass => return Err(Stop::Passed),
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Stop> {
        if self.trace().now() >= MAX_TICKS {
            return Err(Stop::Fault(format!("the check is over the limit of {MAX_TICKS} ticks")));
        }
        let inputs = std::mem::take(&mut self.inputs);
        if self.subject.is_over() {
            Ok(())
        } else {
            self.subject.play(&inputs).map_err(Stop::Broken)
        }
    }

    fn tap(&mut self, edge: impl Fn(bool) -> InputAction) -> Result<(), Stop> {
        for (down, ticks) in [true, false].into_iter().zip(self.library.press) {
            self.inputs.push(Input { seat: self.seat, action: edge(down) });
            (0..ticks).try_for_each(|_| self.tick())?;
        }
        Ok(())
    }

    fn call(&mut self, name: &Name) -> Result<(), Stop> {
        if self.calls == MAX_CALL_DEPTH {
            return Err(Stop::Fault(format!("the routine `{name}` calls itself")));
        }
        let library = self.library;
        self.calls += 1;
        self.run(library.routines.get(name).map_or(&[], Vec::as_slice))?;
        self.calls -= 1;
        Ok(())
    }

    fn expect(&self, always: bool, condition: &Arc<Expr>, message: &Message) -> Result<(), Stop> {
        let now = self.trace().now();
        let first = if always { self.scope.began() } else { now };
        let broken =
            (first..=now).find(|&tick| !self.scope.on(self.trace(), tick).holds(condition));
        broken.map_or(Ok(()), |tick| Err(self.failure(condition, message, always.then_some(tick))))
    }

    fn compare(&mut self, comparison: &Comparison) -> Result<(), Stop> {
        let Comparison { always, measure, message, .. } = comparison;
        let measured = if *always {
            self.now().history(measure, <[Value]>::to_vec)
        } else {
            vec![self.now().eval(measure)]
        };
        let earlier = self.measurements.0.entry(self.line).or_default();
        let Role::Submission(model) = self.role else {
            earlier.push(measured);
            return Ok(());
        };
        let wanted = model.0.get(&self.line).and_then(|all| all.get(earlier.len()));
        earlier.push(Vec::new());
        let unmatched = || Stop::Untestable("the model's run has nothing to compare with".into());
        let Some((index, got, want)) =
            mismatch(&measured, wanted.ok_or_else(unmatched)?, comparison)
        else {
            return Ok(());
        };
        self.scope.bind("got", Binding::Measured(got.clone(), None));
        self.scope.bind("want", Binding::Measured(want.clone(), None));
        Err(self.failure(measure, message, always.then_some(self.scope.began() + index)))
    }

    fn failure(&self, measure: &Arc<Expr>, message: &Message, tick: Option<usize>) -> Stop {
        if let Some(excuse) = &self.excuse {
            return Stop::Untestable(excuse.clone());
        }
        let now = self.trace().now();
        let said = self.scope.on(self.trace(), tick.map_or(now, |tick| tick.min(now))).say(message);
        let message = tick.map_or_else(|| said.clone(), |tick| format!("on tick {tick}, {said}"));
        Stop::Failed { message, measure: measure.clone(), tick }
    }
}

/// Finds the first index at which either history has a value that the other lacks thereabouts. A
/// history that ends early keeps its last value.
fn mismatch<'v>(
    got: &'v [Value],
    want: &'v [Value],
    &Comparison { tolerance, slack, .. }: &Comparison,
) -> Option<(usize, &'v Value, &'v Value)> {
    let at = |values: &'v [Value], index: usize| values.get(index).or(values.last());
    let length = got.len().max(want.len());
    // A value near the end may be matched by one that has not been played yet.
    (0..length.saturating_sub(slack).max(1)).find_map(|index| {
        let near = index.saturating_sub(slack)..(index + slack + 1).min(length);
        let has = |values, wanted: &Value| {
            near.clone().filter_map(|it| at(values, it)).any(|it| it.is_near(wanted, tolerance))
        };
        let (ours, theirs) = (at(got, index)?, at(want, index)?);
        (!has(want, ours) || !has(got, theirs)).then_some((index, ours, theirs))
    })
}
