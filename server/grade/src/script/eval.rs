//! Evaluates expressions on the ticks of a run.

use std::{
    cell::{Cell as Counter, RefCell},
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use labcade_shared::Name;

use super::{
    Expr, Trace, Value,
    expr::{Function, Message, Node, Operator, Piece},
    moves,
    value::Cell,
};

/// Definitions may refer to each other this deeply.
const MAX_DEFINITION_DEPTH: usize = 16;
/// Joining lists gives nothing past this length, or a loop could double one until memory ran out.
const MAX_JOINED_ITEMS: usize = 1 << 20;

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Binding {
    /// A value that was measured once, with the expression that measured it.
    Measured(Value, Option<Arc<Expr>>),
    /// An expression that is evaluated at each use.
    Defined(Arc<Expr>),
}

/// The names that a check has given values to, and the tick that its history begins on.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    kinds: Arc<BTreeSet<Name>>,
    bindings: BTreeMap<Name, Binding>,
    began: usize,
    /// The values of expressions since `began`, by their texts. Without them, waiting for a
    /// history would take quadratic time. They hold for one trace only.
    histories: RefCell<HashMap<Name, Vec<Value>>>,
    depth: Counter<usize>,
    /// A definition that was found to refer to itself.
    circular: RefCell<Option<Name>>,
}

impl Scope {
    pub fn new(kinds: Arc<BTreeSet<Name>>, definitions: &BTreeMap<Name, Arc<Expr>>) -> Self {
        let defined =
            |(name, expr): (&Name, &Arc<_>)| (name.clone(), Binding::Defined(Arc::clone(expr)));
        Self { kinds, bindings: definitions.iter().map(defined).collect(), ..Self::default() }
    }

    /// Returns a copy that can be used with another trace.
    pub fn fresh(&self) -> Self {
        Self { histories: RefCell::default(), ..self.clone() }
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.histories.get_mut().clear();
        self.bindings.insert(name.into(), binding);
    }

    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.get(name)
    }

    pub fn began(&self) -> usize {
        self.began
    }

    pub fn begin(&mut self, tick: usize) {
        self.histories.get_mut().clear();
        self.began = tick;
    }

    pub fn circular_name(&self) -> Option<Name> {
        self.circular.borrow().clone()
    }

    pub fn on<'a>(&'a self, trace: &'a Trace, tick: usize) -> Moment<'a> {
        Moment { scope: self, trace, tick, item: None }
    }
}

/// One tick of a run, on which expressions are evaluated.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    scope: &'a Scope,
    trace: &'a Trace,
    tick: usize,
    /// The item that a filter is judging.
    item: Option<&'a Value>,
}

impl Moment<'_> {
    pub fn eval(self, expr: &Expr) -> Value {
        match &expr.node {
            Node::Literal(value) => value.clone(),
            Node::Name(name) => self.look_up(name),
            Node::Field(base, name) => self.eval(base).field(name),
            Node::Filter(list, condition) => {
                let passes = |it: &&Value| Moment { item: Some(it), ..self }.holds(condition);
                self.eval(list).items().iter().filter(passes).cloned().collect()
            }
            Node::Binary(Operator::Or, a, b) => Value::Flag(self.holds(a) || self.holds(b)),
            Node::Binary(Operator::And, a, b) => Value::Flag(self.holds(a) && self.holds(b)),
            Node::Binary(operator, a, b) => {
                apply(*operator, &self.eval(a), &self.eval(b)).unwrap_or_default()
            }
            Node::Call(function, arguments) => self.call(*function, arguments).unwrap_or_default(),
        }
    }

    pub fn holds(self, condition: &Expr) -> bool {
        self.eval(condition).is_true()
    }

    pub fn say(self, message: &Message) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Value(expr) => self.eval(expr).to_string(),
        };
        message.0.iter().map(word).collect()
    }

    /// Passes on an expression's values, from the history's first tick to this one.
    pub fn history<T>(self, expr: &Expr, read: impl FnOnce(&[Value]) -> T) -> T {
        let Scope { histories, began, .. } = self.scope;
        // The entry is taken out, since the expression may have histories within it.
        let mut values = histories.borrow_mut().remove(&expr.text).unwrap_or_default();
        let missing = began + values.len()..=self.tick;
        values.extend(missing.map(|tick| Moment { tick, item: None, ..self }.eval(expr)));
        let result = read(&values[..(self.tick + 1).saturating_sub(*began)]);
        histories.borrow_mut().insert(expr.text.clone(), values);
        result
    }

    fn look_up(self, name: &Name) -> Value {
        let of_item =
            |item: &Value| if name == "it" { Some(item.clone()) } else { item.own_field(name) };
        let in_scene = |name: &str| self.trace.at(self.tick)?.values.own_field(name);
        match (self.item.and_then(of_item), self.scope.binding(name)) {
            (Some(value), _) => value,
            (_, Some(Binding::Measured(value, _))) => value.clone(),
            (_, Some(Binding::Defined(expr))) => self.expand(name, expr),
            _ if name == "tick" => Value::count(self.tick),
            _ if self.scope.kinds.contains(name) => {
                let is_of_kind = |it: &&Value| matches!(it, Value::Entity(it) if it.kind == *name);
                let entities = in_scene("entities").unwrap_or_default();
                entities.items().iter().filter(is_of_kind).cloned().collect()
            }
            _ => in_scene(name).unwrap_or_default(),
        }
    }

    fn expand(self, name: &Name, expr: &Expr) -> Value {
        let Scope { depth, circular, .. } = self.scope;
        if depth.get() == MAX_DEFINITION_DEPTH || circular.borrow().is_some() {
            circular.borrow_mut().get_or_insert_with(|| name.clone());
            return Value::None;
        }
        depth.set(depth.get() + 1);
        let value = Moment { item: None, ..self }.eval(expr);
        depth.set(depth.get() - 1);
        value
    }

    fn call(self, function: Function, arguments: &[Arc<Expr>]) -> Option<Value> {
        let argument = |index: usize| arguments.get(index).map(|expr| self.eval(expr));
        let number = |index| argument(index)?.number();
        let cell = |index| argument(index)?.cell();
        let grid = &self.trace.at(self.tick)?.grid;
        let on_tick = |tick: i64| {
            let tick = usize::try_from(tick).ok().filter(|tick| *tick <= self.trace.now())?;
            Some(Moment { tick, ..self }.eval(arguments.get(1)?))
        };
        Some(match function {
            Function::When
            | Function::Path
            | Function::Changes
            | Function::Durations
            | Function::Seen => {
                let began = self.scope.began;
                self.history(arguments.first()?, |values| summarise(function, values, began))
            }
            Function::Moves => self
                .history(arguments.first()?, |values| moves::list(values, self.scope.began, grid)),
            Function::Each => {
                let wanted = arguments.get(1)?;
                let of = |item: &Value| Moment { item: Some(item), ..self }.eval(wanted);
                argument(0)?.items().iter().map(of).collect()
            }
            Function::Not => Value::Flag(!argument(0)?.is_true()),
            Function::Negate => apply(Operator::Multiply, &argument(0)?, &Value::Number(-1))?,
            Function::Cell => Value::Cell(Cell { col: number(0)?, row: number(1)? }),
            Function::List => arguments.iter().map(|expr| self.eval(expr)).collect(),
            Function::At => on_tick(number(0)?)?,
            Function::Ago => {
                on_tick(i64::try_from(self.tick).ok()?.checked_sub(number(0)?)?.max(0))?
            }
            Function::Tile => cell(0)?.tile(grid),
            Function::Tiles => {
                let Value::Text(wanted) = argument(0)? else { return None };
                let cols = i64::from(grid.cols());
                let tiles = grid.tiles().iter().zip(0..);
                let found = tiles.filter(|(tile, _)| wanted.as_bytes().contains(tile));
                found.map(|(_, at)| Value::Cell(Cell { col: at % cols, row: at / cols })).collect()
            }
            Function::Distance => {
                let (a, b) = (cell(0)?, cell(1)?);
                let steps = a.col.abs_diff(b.col).checked_add(a.row.abs_diff(b.row))?;
                i64::try_from(steps).ok().into()
            }
            Function::Direction => cell(0)?.direction(),
            Function::Towards => {
                let way = argument(0)?;
                let steps = [(0, -1), (0, 1), (-1, 0), (1, 0)].map(|(col, row)| Cell { col, row });
                Value::Cell(steps.into_iter().find(|step| step.direction() == way)?)
            }
            Function::Shift => {
                let by = argument(1)?;
                argument(0)?.items().iter().filter_map(|it| apply(Operator::Add, it, &by)).collect()
            }
            Function::Abs => number(0)?.checked_abs().into(),
            Function::Min => argument(0)?.items().iter().filter_map(Value::number).min().into(),
            Function::Max => argument(0)?.items().iter().filter_map(Value::number).max().into(),
            Function::Distinct => Value::set(argument(0)?.items().iter().cloned()),
            Function::Item => {
                let index = usize::try_from(number(1)?).ok()?.checked_sub(1)?;
                argument(0)?.items().get(index)?.clone()
            }
        })
    }
}

/// Applies a function to a history that starts on the tick `began`.
fn summarise(function: Function, values: &[Value], began: usize) -> Value {
    let runs = || values.chunk_by(PartialEq::eq);
    match function {
        Function::When => values
            .iter()
            .position(Value::is_true)
            .map_or(Value::None, |it| Value::count(began + it)),
        Function::Path => runs().filter_map(<[Value]>::first).cloned().collect(),
        Function::Changes => Value::count(runs().skip(1).count()),
        // The first and last runs are cut short by the ends of the history.
        Function::Durations => {
            let whole = runs().count().saturating_sub(2);
            runs().skip(1).take(whole).map(|run| Value::count(run.len())).collect()
        }
        _ => Value::set(runs().filter_map(<[Value]>::first).flat_map(Value::items).cloned()),
    }
}

fn apply(operator: Operator, a: &Value, b: &Value) -> Option<Value> {
    let order = a.number().zip(b.number()).map(|(a, b)| a.cmp(&b));
    let is_in = || match (a, b) {
        (Value::Text(part), Value::Text(whole)) => whole.contains(part.as_str()),
        _ => b.items().contains(a),
    };
    Some(Value::Flag(match operator {
        Operator::Equal => a == b,
        Operator::Unequal => a != b,
        Operator::AtMost => order.is_some_and(|it| it.is_le()),
        Operator::AtLeast => order.is_some_and(|it| it.is_ge()),
        Operator::Less => order.is_some_and(|it| it.is_lt()),
        Operator::More => order.is_some_and(|it| it.is_gt()),
        Operator::In => is_in(),
        Operator::NotIn => !is_in(),
        _ => return calculate(operator, a, b),
    }))
}

fn calculate(operator: Operator, a: &Value, b: &Value) -> Option<Value> {
    let numbers = match operator {
        Operator::Add => i64::checked_add,
        Operator::Subtract => i64::checked_sub,
        Operator::Multiply => i64::checked_mul,
        _ => i64::checked_div,
    };
    let cells = |a: &Cell, col, row| {
        Some(Value::Cell(Cell { col: numbers(a.col, col)?, row: numbers(a.row, row)? }))
    };
    match (a, operator, b) {
        (Value::Number(a), _, Value::Number(b)) => Some(Value::Number(numbers(*a, *b)?)),
        (Value::Cell(a), _, Value::Cell(b)) => cells(a, b.col, b.row),
        (Value::Cell(a), Operator::Multiply | Operator::Divide, &Value::Number(b)) => {
            cells(a, b, b)
        }
        (Value::List(a), Operator::Add, _) if a.len() + b.items().len() <= MAX_JOINED_ITEMS => {
            Some(a.iter().chain(b.items()).cloned().collect())
        }
        (Value::List(a), Operator::Subtract, _) => {
            let removed: BTreeSet<_> = b.items().iter().collect();
            Some(a.iter().filter(|item| !removed.contains(item)).cloned().collect())
        }
        _ => None,
    }
}
