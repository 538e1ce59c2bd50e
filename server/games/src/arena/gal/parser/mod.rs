//! Parses GAL by recursive descent. One token decides every step, so an error is always at the
//! first token that cannot continue the file, and can say what was expected.

mod cursor;

use std::collections::BTreeMap;

use cursor::{Cursor, Parsed};

use super::{
    automaton::{
        Action, Arguments, Automaton, Clause, Condition, Operand, Operator, State, Target, Term,
        Transition, weigh,
    },
    lexer::Kind,
    words::{CATEGORIES, DIRECTIONS, GalKey, NAMED_KEYS, PREDICATES, VERBS, look_up, spellings},
};
use crate::pack::{Finding, MAX_NESTING};

/// Parses the automata in the text of `file`, whose lines end in `\n`.
///
/// # Errors
/// The finding has the code `syntax`, a line and a column.
pub fn parse(file: &str, text: &str) -> Result<Vec<Automaton>, Finding> {
    let mut cursor = Cursor::new(file, text);
    let mut automata = Vec::new();
    while cursor.peek().kind != Kind::End {
        automata.push(AutomatonParser::read(&mut cursor)?);
    }
    Ok(automata)
}

/// Parses one automaton.
struct AutomatonParser<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    automaton: Automaton,
    state_indices: BTreeMap<&'a str, usize>,
    /// Whether the current condition has used `d`, `c` and `e`.
    variables: [bool; 3],
}

impl<'c, 'a> AutomatonParser<'c, 'a> {
    fn read(cursor: &'c mut Cursor<'a>) -> Parsed<Automaton> {
        let name = cursor.name("the name of an automaton")?;
        let automaton = Automaton {
            name: name.text.into(),
            place: name.place,
            states: Vec::new(),
            modes: Vec::new(),
            transitions: Vec::new(),
            anywhere: Vec::new(),
            body: String::new(),
        };
        let start = cursor.position();
        let mut this =
            Self { cursor, automaton, state_indices: BTreeMap::new(), variables: [false; 3] };
        this.cursor.expect("(", "`(` and the initial state")?;
        this.named_state("the name of the initial state")?;
        this.cursor.expect(")", "`)` after the initial state")?;
        this.cursor.expect("{", "`{`")?;
        this.cursor.expect("*", "a mode, such as `* (Start)`")?;
        this.mode()?;
        while this.cursor.take("*") {
            this.mode()?;
        }
        this.cursor.next();
        this.automaton.body = this.cursor.bare_text_from(start);
        Ok(this.automaton)
    }

    fn named_state(&mut self, expected: &str) -> Parsed<usize> {
        let name = self.cursor.name(expected)?;
        let Automaton { name: owner, states, .. } = &mut self.automaton;
        Ok(*self.state_indices.entry(name.text).or_insert_with(|| {
            states.push(State {
                name: name.text.into(),
                label: format!("{:.24} ({:.24})", owner.as_str(), name.text).into(),
                named_at: name.place,
                mode_at: None,
                transitions: Vec::new(),
            });
            states.len() - 1
        }))
    }

    fn state(&mut self) -> Parsed<Target> {
        self.cursor.expect("(", "a state in parentheses, such as `(Start)`")?;
        let target = match self.cursor.peek().text {
            ")" => Target::End,
            _ if self.cursor.take("_") => Target::Any,
            _ => Target::State(self.named_state("the name of a state, `_` or `)`")?),
        };
        self.cursor.expect(")", "`)` after the state")?;
        Ok(target)
    }

    /// Parses a mode, up to the next `*` or `}`.
    fn mode(&mut self) -> Parsed<()> {
        let place = self.cursor.peek().place;
        let source = self.state()?;
        if let Target::State(state) = source
            && self.automaton.states[state].mode_at.is_none()
        {
            self.automaton.states[state].mode_at = Some(place);
            self.automaton.modes.push(state);
        }
        self.cursor.take(":");
        while !matches!(self.cursor.peek().text, "*" | "}") {
            let has_bar = self.cursor.take("|");
            let transition =
                self.transition(if has_bar { "a condition" } else { "a transition, `*` or `}`" })?;
            let index = self.automaton.transitions.len();
            self.automaton.transitions.push(transition);
            match source {
                Target::State(state) => self.automaton.states[state].transitions.push(index),
                Target::Any => self.automaton.anywhere.push(index),
                Target::End => {}
            }
        }
        Ok(())
    }

    fn transition(&mut self, expected: &str) -> Parsed<Transition> {
        let (start, line) = (self.cursor.position(), self.cursor.peek().place.line);
        self.variables = [false; 3];
        let condition = self.condition(expected, 0)?;
        let (variables, question) = (self.variables, self.cursor.position());
        self.cursor.expect("?", "`?` after the condition, or `&` or `/` to continue it")?;
        let (choices, odds) = weigh(self.alternatives()?);
        self.cursor.expect(":", "`:` and the next state, or `/` or `;` and another action")?;
        let target = self.state()?;
        let [label, label_without_condition] =
            [start, question].map(|from| self.cursor.label(line, from));
        Ok(Transition {
            condition,
            variables,
            choices,
            odds,
            target,
            label,
            label_without_condition,
        })
    }

    fn condition(&mut self, mut expected: &str, depth: usize) -> Parsed<Condition> {
        let mut clauses = Vec::new();
        loop {
            let (place, mut negated) = (self.cursor.peek().place, false);
            while self.cursor.take("!") {
                (negated, expected) = (!negated, "a condition");
            }
            let operand = self.operand(expected, depth)?;
            let operators = [("&", Operator::And), ("/", Operator::Or)];
            let operator = operators.into_iter().find(|(mark, _)| self.cursor.take(mark));
            clauses.push(Clause {
                place,
                negated,
                operand,
                operator: operator.map(|(_, operator)| operator),
            });
            if operator.is_none() {
                return Ok(clauses);
            }
            expected = "a condition";
        }
    }

    fn operand(&mut self, expected: &str, depth: usize) -> Parsed<Operand> {
        if self.cursor.peek().text == "(" && depth >= MAX_NESTING {
            return Err(self.cursor.fault(format!("nesting is past the limit of {MAX_NESTING}")));
        }
        if self.cursor.take("(") {
            let group = self.condition("a condition", depth + 1)?;
            self.cursor.expect(")", "`)`, `&` or `/`")?;
            return Ok(Operand::Group(group));
        }
        if self.cursor.take("Key") {
            return self.key().map(Operand::Key);
        }
        let Some(predicate) = look_up(PREDICATES, self.cursor.peek().text) else {
            let known: Vec<_> = spellings(PREDICATES).chain(["Key"]).collect();
            return Err(self.cursor.unknown_word(expected, "conditions", &known));
        };
        self.cursor.next();
        Ok(Operand::Predicate(predicate, self.arguments()?))
    }

    fn key(&mut self) -> Parsed<Option<GalKey>> {
        self.cursor.expect("(", "a key in parentheses, such as `Key(a)`")?;
        let text = self.cursor.peek().text;
        let key = GalKey::parse(text);
        if key.is_none() && text != "_" {
            let expected = "a key (a lower-case letter, a number, SPACE, ENTER, FU, FD, FL or FR)";
            return Err(self.cursor.unexpected(expected, spellings(NAMED_KEYS)));
        }
        self.cursor.next();
        self.cursor.expect(")", "`)` after the key")?;
        Ok(key)
    }

    fn alternatives(&mut self) -> Parsed<Vec<(Option<i32>, Vec<Action>)>> {
        if self.cursor.peek().text == ":" {
            return Ok(vec![(None, Vec::new())]);
        }
        let mut alternatives = Vec::new();
        let mut expected = "an action or `:`";
        loop {
            let (percent, first) = self.action(expected)?;
            expected = "an action";
            let mut actions = vec![first];
            while self.cursor.take(";") {
                actions.push(self.action(expected)?.1);
            }
            alternatives.push((percent, actions));
            if !self.cursor.take("/") && !self.cursor.take("&") {
                return Ok(alternatives);
            }
        }
    }

    fn action(&mut self, mut expected: &str) -> Parsed<(Option<i32>, Action)> {
        let percent = self.cursor.number()?;
        if percent.is_some() {
            self.cursor.expect("%", "`%` after the number")?;
            expected = "an action";
        }
        let Some(verb) = look_up(VERBS, self.cursor.peek().text) else {
            let known: Vec<_> = spellings(VERBS).collect();
            return Err(self.cursor.unknown_word(expected, "actions", &known));
        };
        let line = self.cursor.next().place.line;
        Ok((percent, Action { verb, arguments: self.arguments()?, line }))
    }

    fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::default();
        if !self.cursor.take("(") || self.cursor.take(")") {
            return Ok(arguments);
        }
        self.argument(&mut arguments)?;
        while self.cursor.take(",") {
            self.argument(&mut arguments)?;
        }
        self.cursor.expect(")", "`,` or `)`")?;
        arguments.any_direction &= arguments.direction.is_none();
        Ok(arguments)
    }

    fn argument(&mut self, into: &mut Arguments) -> Parsed<()> {
        if let Some(number) = self.cursor.number()? {
            into.number.get_or_insert(number);
            return Ok(());
        }
        let text = self.cursor.peek().text;
        if let Some(direction) = look_up(DIRECTIONS, text) {
            into.direction.get_or_insert(Term::Fixed(direction));
        } else if let Some(category) = look_up(CATEGORIES, text) {
            into.category.get_or_insert(Term::Fixed(category));
        } else if text == "d" {
            into.direction.get_or_insert(Term::Variable(0));
            self.variables[0] = true;
        } else if let Some(variable) = ["c", "e"].iter().position(|name| *name == text) {
            into.category.get_or_insert(Term::Variable(variable));
            self.variables[1 + variable] = true;
        } else if text == "_" {
            into.any_direction = true;
        } else {
            let known: Vec<_> = spellings(DIRECTIONS).chain(spellings(CATEGORIES)).collect();
            let expected = "a direction, a category or a number";
            return Err(self.cursor.unknown_word(expected, "directions and categories", &known));
        }
        self.cursor.next();
        Ok(())
    }
}
