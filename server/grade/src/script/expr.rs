//! Parses expressions, and the messages that hold them.

use std::sync::Arc;

use labcade_game_api::pack::MAX_NESTING;
use labcade_shared::Name;

use super::{Value, cursor::Cursor, vocabulary::unknown};

/// An expression, with the text that it was read from.
#[derive(Clone, Debug)]
pub struct Expr {
    pub text: Name,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub enum Node {
    Literal(Value),
    Name(Name),
    Field(Arc<Expr>, Name),
    /// A list, and the condition that its items must meet.
    Filter(Arc<Expr>, Arc<Expr>),
    Binary(Operator, Arc<Expr>, Arc<Expr>),
    Call(Function, Vec<Arc<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    More,
    In,
    NotIn,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// The operators, from the loosest binding to the tightest.
const OPERATORS: [&[(&str, Operator)]; 5] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::Unequal),
        ("<=", Operator::AtMost),
        (">=", Operator::AtLeast),
        ("<", Operator::Less),
        (">", Operator::More),
        ("in", Operator::In),
        ("not in", Operator::NotIn),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];
/// The index of the comparisons among [`OPERATORS`]. The word `not` binds just more loosely.
const COMPARISONS: usize = 2;
/// An expression is evaluated by recursion, which this keeps within a thread's stack.
const MAX_TERMS: usize = 4 * MAX_NESTING;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Not,
    Negate,
    Cell,
    List,
    When,
    Path,
    Changes,
    Durations,
    Seen,
    Moves,
    Each,
    At,
    Ago,
    Tile,
    Tiles,
    Distance,
    Direction,
    Towards,
    Shift,
    Abs,
    Min,
    Max,
    Distinct,
    Item,
}

/// The functions that have names, with their numbers of arguments.
const FUNCTIONS: [(&str, Function, usize); 20] = [
    ("when", Function::When, 1),
    ("path", Function::Path, 1),
    ("changes", Function::Changes, 1),
    ("durations", Function::Durations, 1),
    ("seen", Function::Seen, 1),
    ("moves", Function::Moves, 1),
    ("each", Function::Each, 2),
    ("at", Function::At, 2),
    ("ago", Function::Ago, 2),
    ("tile", Function::Tile, 1),
    ("tiles", Function::Tiles, 1),
    ("distance", Function::Distance, 2),
    ("direction", Function::Direction, 1),
    ("towards", Function::Towards, 1),
    ("shift", Function::Shift, 2),
    ("abs", Function::Abs, 1),
    ("min", Function::Min, 1),
    ("max", Function::Max, 1),
    ("distinct", Function::Distinct, 1),
    ("item", Function::Item, 2),
];

impl Expr {
    /// Parses a text that is one expression.
    pub fn parse(text: &str) -> Result<Arc<Self>, String> {
        let mut cursor = Cursor::new(text);
        let expr = Self::read(&mut cursor)?;
        cursor.finish().map(|()| expr)
    }

    /// Reads an expression, and leaves whatever follows it.
    pub(super) fn read(cursor: &mut Cursor<'_>) -> Result<Arc<Self>, String> {
        let expr = Parser { cursor, terms: 0, depth: 0 }.binary(0)?;
        if cursor.rest().starts_with('=') {
            return Err("write `==` to compare two values".into());
        }
        Ok(expr)
    }

    /// Lists the expressions directly within this one.
    pub(super) fn parts(&self) -> Vec<&Arc<Self>> {
        match &self.node {
            Node::Literal(_) | Node::Name(_) => Vec::new(),
            Node::Field(base, _) => vec![base],
            Node::Filter(left, right) | Node::Binary(_, left, right) => vec![left, right],
            Node::Call(_, arguments) => arguments.iter().collect(),
        }
    }
}

struct Parser<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    terms: usize,
    depth: usize,
}

type Parsed = Result<Arc<Expr>, String>;

impl Parser<'_, '_> {
    /// Makes the expression that began where the cursor had `start` left.
    fn made(&mut self, start: &str, node: Node) -> Parsed {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!("an expression is over the limit of {MAX_TERMS} terms"));
        }
        let text = start[..start.len() - self.cursor.rest().len()].trim_end().into();
        Ok(Arc::new(Expr { text, node }))
    }

    fn nested(&mut self, level: usize) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("nesting is past the limit of {MAX_NESTING}"));
        }
        let expr = self.binary(level);
        self.depth -= 1;
        expr
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let start = self.cursor.rest();
        let Some(operators) = OPERATORS.get(level) else { return self.postfix() };
        if level == COMPARISONS && self.cursor.take("not") {
            let operand = self.nested(level)?;
            return self.made(start, Node::Call(Function::Not, vec![operand]));
        }
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(it, _)| self.cursor.take(it)) {
            let right = self.binary(level + 1)?;
            left = self.made(start, Node::Binary(operator, left, right))?;
        }
        Ok(left)
    }

    fn postfix(&mut self) -> Parsed {
        let start = self.cursor.rest();
        let mut expr = self.primary()?;
        loop {
            let node = if self.cursor.take(".") {
                Node::Field(expr, self.cursor.name()?.into())
            } else if self.cursor.take("[") {
                let condition = self.nested(0)?;
                self.cursor.require("]")?;
                Node::Filter(expr, condition)
            } else {
                return Ok(expr);
            };
            expr = self.made(start, node)?;
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.cursor.rest();
        let node = if self.cursor.take("-") {
            Node::Call(Function::Negate, vec![self.nested(OPERATORS.len())?])
        } else if self.cursor.take("[") {
            Node::Call(Function::List, self.list("]")?)
        } else if self.cursor.take("(") {
            match &self.list(")")?[..] {
                [inner] => inner.node.clone(),
                pair @ [_, _] => Node::Call(Function::Cell, pair.into()),
                _ => return Err("a cell is written as (COLUMN, ROW)".into()),
            }
        } else if start.starts_with(|c: char| c.is_ascii_digit()) {
            Node::Literal(Value::Number(self.cursor.number()?.into()))
        } else if start.starts_with(['"', '\'', '“']) {
            Node::Literal(Value::text(self.cursor.quoted()?))
        } else {
            self.named()?
        };
        self.made(start, node)
    }

    fn named(&mut self) -> Result<Node, String> {
        let missing = self.cursor.expected("a value");
        let name = self.cursor.name().map_err(|_| missing)?;
        if !self.cursor.take("(") {
            return Ok(match name {
                "true" | "false" => Node::Literal(Value::Flag(name == "true")),
                "nothing" => Node::Literal(Value::None),
                _ => Node::Name(name.into()),
            });
        }
        let known = FUNCTIONS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let &(_, function, count) =
            known.ok_or_else(|| unknown("function", name, FUNCTIONS.map(|it| it.0)))?;
        let arguments = self.list(")")?;
        if arguments.len() != count {
            let wanted = if count == 1 { "one value" } else { "two values" };
            return Err(format!("{name} takes {wanted}, not {}", arguments.len()));
        }
        Ok(Node::Call(function, arguments))
    }

    fn list(&mut self, close: &str) -> Result<Vec<Arc<Expr>>, String> {
        let mut items = Vec::new();
        while !self.cursor.take(close) {
            if !items.is_empty() && !self.cursor.take(",") {
                return Err(self.cursor.expected(&format!("`,` or `{close}`")));
            }
            items.push(self.nested(0)?);
        }
        Ok(items)
    }
}

/// A message, as the expressions whose values are written one after another.
#[derive(Clone, Debug, Default)]
pub struct Message(pub Vec<Piece>);

#[derive(Clone, Debug)]
pub enum Piece {
    Words(String),
    Value(Arc<Expr>),
}

impl Message {
    /// Parses words with expressions in braces.
    pub fn parse(mut text: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some((words, rest)) = text.split_once('{') {
            let (expr, rest) = rest.split_once('}').ok_or("a `{` in the message is not closed")?;
            pieces.extend([Piece::Words(words.into()), Piece::Value(Expr::parse(expr)?)]);
            text = rest;
        }
        pieces.push(Piece::Words(text.into()));
        Ok(Self(pieces))
    }

    /// Words the failure of a condition that has no message of its own.
    pub fn for_condition(condition: &Expr) -> Self {
        let broken = || Self(vec![Piece::Words(format!("`{}` is not so", condition.text))]);
        let Node::Binary(operator, measured, wanted) = &condition.node else { return broken() };
        let relation = match operator {
            Operator::Equal => "not",
            Operator::Unequal => "but should not be",
            Operator::AtMost => "but should be at most",
            Operator::AtLeast => "but should be at least",
            Operator::Less => "but should be less than",
            Operator::More => "but should be more than",
            Operator::In => "but should be among",
            Operator::NotIn => "but should not be among",
            _ => return broken(),
        };
        Self(vec![
            Piece::Words(format!("{} is ", measured.text)),
            Piece::Value(measured.clone()),
            Piece::Words(format!(", {relation} ")),
            Piece::Value(wanted.clone()),
        ])
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Arc<Expr>> {
        self.0.iter().filter_map(|it| if let Piece::Value(expr) = it { Some(expr) } else { None })
    }
}
