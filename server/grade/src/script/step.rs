//! Parses the steps of a check.

use std::sync::Arc;

use labcade_shared::{Name, Seat};

use super::{
    Expr, ScriptError,
    cursor::Cursor,
    expr::{Message, Piece},
    vocabulary::unknown,
};

const VERBS: [&str; 18] = [
    "press", "hold", "release", "type", "click", "seat", "wait", "repeat", "do", "if", "let",
    "define", "begin", "expect", "need", "assume", "compare", "pass",
];
/// The most `if` and `repeat` clauses before one step.
const MAX_CLAUSES: usize = 8;

/// One line of a check.
#[derive(Clone, Debug)]
pub struct Step {
    /// The line in the checklist, from 1.
    pub line: u32,
    pub action: Action,
}

impl Step {
    /// Returns true if the step could be what stops a run from passing.
    pub fn may_judge(&self) -> bool {
        self.action.chain().any(|action| match action {
            Action::Need { is_assumed, .. } => !is_assumed,
            other => matches!(other, Action::Expect { .. } | Action::Compare(_) | Action::Do(_)),
        })
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Press(Vec<Name>),
    /// A key goes down or comes up.
    Edge {
        key: Name,
        down: bool,
    },
    Type(String),
    Click(Arc<Expr>),
    Seat(Seat),
    /// One tick passes.
    Tick,
    Repeat {
        times: u32,
        until: Option<Arc<Expr>>,
        action: Box<Action>,
    },
    Do(Name),
    If(Arc<Expr>, Box<Action>),
    Let(Name, Arc<Expr>),
    Define(Name, Arc<Expr>),
    Begin,
    Expect {
        always: bool,
        condition: Arc<Expr>,
        message: Message,
    },
    /// A precondition. An assumed one matters only if the run then fails.
    Need {
        is_assumed: bool,
        condition: Arc<Expr>,
        message: Message,
    },
    Compare(Comparison),
    Pass,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// Whether every tick since `begin` is compared, and not only the last.
    pub always: bool,
    pub measure: Arc<Expr>,
    /// How far numbers may differ.
    pub tolerance: u64,
    /// How many ticks early or late a value may be.
    pub slack: usize,
    pub message: Message,
}

impl Action {
    /// Lists this action, and those that it repeats or guards.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |action| match action {
            Self::Repeat { action, .. } | Self::If(_, action) => Some(action),
            _ => None,
        })
    }
}

/// Parses steps, of which the first is on `first_line` of the checklist. A line that starts with
/// `else`, `and` or `or` continues the one before.
pub fn parse_steps(text: &str, first_line: u32) -> Result<Vec<Step>, ScriptError> {
    let mut joined: Vec<(u32, String)> = Vec::new();
    for (text, line) in text.lines().map(str::trim).zip(first_line..) {
        let continues = ["else", "and", "or"].iter().any(|word| Cursor::new(text).take(word));
        match joined.last_mut() {
            _ if text.is_empty() || text.starts_with('#') => {}
            Some((_, step)) if continues => step.extend([" ", text]),
            _ => joined.push((line, text.into())),
        }
    }
    let parse = |(line, text): (u32, String)| {
        let mut cursor = Cursor::new(&text);
        let action = action(&mut cursor, 0).and_then(|action| cursor.finish().map(|()| action));
        action.map(|action| Step { line, action }).map_err(|cause| ScriptError { line, cause })
    };
    joined.into_iter().map(parse).collect()
}

fn action(cursor: &mut Cursor<'_>, clauses: usize) -> Result<Action, String> {
    let guarded = |cursor: &mut Cursor<'_>| {
        cursor.require(":")?;
        if clauses == MAX_CLAUSES {
            return Err(format!("a step is over the limit of {MAX_CLAUSES} clauses"));
        }
        action(cursor, clauses + 1).map(Box::new)
    };
    let verb = cursor.name()?.to_lowercase();
    Ok(match verb.as_str() {
        "press" => {
            let mut keys = vec![word(cursor, "a key")?];
            while !cursor.rest().is_empty() {
                keys.push(word(cursor, "a key")?);
            }
            Action::Press(keys)
        }
        "hold" | "release" => Action::Edge { key: word(cursor, "a key")?, down: verb == "hold" },
        "type" => Action::Type(cursor.quoted()?.into()),
        "click" => Action::Click(Expr::read(cursor)?),
        "seat" => Action::Seat(cursor.number()?.try_into().map_err(|_| "there is no such seat")?),
        "wait" => {
            let (times, until) = limit(cursor)?;
            cursor.take("ticks");
            Action::Repeat { times, until, action: Box::new(Action::Tick) }
        }
        "repeat" => {
            let (times, until) = limit(cursor)?;
            Action::Repeat { times, until, action: guarded(cursor)? }
        }
        "do" => Action::Do(word(cursor, "a routine's name")?),
        "if" => Action::If(Expr::read(cursor)?, guarded(cursor)?),
        "let" | "define" => {
            let name = cursor.name()?.into();
            cursor.require("=")?;
            (if verb == "let" { Action::Let } else { Action::Define })(name, Expr::read(cursor)?)
        }
        "begin" => Action::Begin,
        "expect" | "need" | "assume" => {
            let always = verb == "expect" && cursor.take("always");
            let condition = Expr::read(cursor)?;
            let message = message(cursor)?.unwrap_or_else(|| Message::for_condition(&condition));
            if verb == "expect" {
                Action::Expect { always, condition, message }
            } else {
                Action::Need { is_assumed: verb == "assume", condition, message }
            }
        }
        "compare" => Action::Compare(comparison(cursor)?),
        "pass" => Action::Pass,
        _ => return Err(unknown("step", &verb, VERBS)),
    })
}

fn word(cursor: &mut Cursor<'_>, what: &str) -> Result<Name, String> {
    let word = cursor.take_while(|c| !c.is_whitespace());
    if word.is_empty() { Err(cursor.expected(what)) } else { Ok(word.into()) }
}

/// Reads `N`, or `up to N until CONDITION`.
fn limit(cursor: &mut Cursor<'_>) -> Result<(u32, Option<Arc<Expr>>), String> {
    if cursor.take("until") {
        return Err("give a limit, as in `up to 300 until ...`".into());
    }
    if !cursor.take("up") {
        return Ok((cursor.number()?, None));
    }
    cursor.require("to")?;
    let times = cursor.number()?;
    cursor.take("ticks");
    cursor.require("until")?;
    Ok((times, Some(Expr::read(cursor)?)))
}

fn message(cursor: &mut Cursor<'_>) -> Result<Option<Message>, String> {
    cursor.take("else").then(|| Message::parse(cursor.quoted()?)).transpose()
}

fn comparison(cursor: &mut Cursor<'_>) -> Result<Comparison, String> {
    let always = cursor.take("always");
    let measure = Expr::read(cursor)?;
    let (mut tolerance, mut slack) = (0, 0);
    while cursor.take("within") {
        let number = cursor.number()?;
        // Without `always`, a number of ticks is the measure's own unit.
        if (cursor.take("ticks") || cursor.take("tick")) && always {
            slack = number as usize;
        } else {
            tolerance = number.into();
        }
    }
    let message = match message(cursor)? {
        Some(message) => message,
        None => {
            let mut message = Message::parse(" is {got}, not {want}")?;
            message.0.insert(0, Piece::Words(measure.text.to_string()));
            message
        }
    };
    Ok(Comparison { always, measure, tolerance, slack, message })
}
