//! Reads rules, and the conditions in texts.

use super::{
    fields::{Field, FieldFile, FileKind, Line, RULE, SHAPE},
    names::{Names, new_name, tokens, unquoted},
};
use crate::{
    adventure::{
        words::{is_one_of, lookup_key, normalize_name},
        world::{Condition, Direction, Effect, Place, Rule, Sight, Test, TextLine},
    },
    pack::Report,
};

const CONDITION_FORMS: &str =
    "a condition is: if [not] has|here|shown SHAPE, or if [not] state SHAPE STATE";

/// The syntax of each action, for error messages.
const ACTION_FORMS: [&str; 7] = [
    "say TEXT",
    "show SHAPE",
    "hide SHAPE",
    "state SHAPE STATE",
    "move SHAPE PAGE|possessions",
    "goto PAGE",
    "sound NAME",
];

/// Reads the parts of a file that refer to pages and shapes by name.
pub struct Script<'a> {
    pub names: &'a Names,
    pub report: &'a mut Report,
}

impl Script<'_> {
    pub fn text(&mut self, parsed: &FieldFile) -> Vec<TextLine> {
        parsed.lines("Text").filter_map(|line| self.text_line(line)).collect()
    }

    pub fn sights(&mut self, parsed: &FieldFile) -> Vec<Sight> {
        parsed.lines("Sights").filter_map(|line| self.sight(line)).collect()
    }

    pub fn rules(&mut self, parsed: &FieldFile, kind: &FileKind) -> Vec<Rule> {
        parsed.all(RULE).filter_map(|field| self.rule(field, kind)).collect()
    }

    fn sight(&mut self, line: &Line) -> Option<Sight> {
        let TextLine { conditions, text } = self.text_line(line)?;
        let Some((names, text)) = text.split_once(':').filter(|it| !it.1.trim().is_empty()) else {
            return line.fault(self.report, "syntax", "a sight is: NAME, OTHER NAME: TEXT");
        };
        let names =
            names.split(',').map(|name| Some(lookup_key(&new_name(name, line, self.report)?)));
        let names = names.collect::<Option<_>>()?;
        Some(Sight { names, line: TextLine { conditions, text: text.trim().into() } })
    }

    fn text_line(&mut self, line: &Line) -> Option<TextLine> {
        let (mut conditions, mut text) = (Vec::new(), line.text.as_str());
        while let Some(inside) = text.strip_prefix('[').and_then(after_if) {
            let Some((condition, rest)) = inside.split_once(']') else {
                return line.fault(self.report, "syntax", "this condition has no closing ]");
            };
            conditions.extend(self.condition(condition, line));
            text = rest.trim_start();
        }
        Some(TextLine { conditions, text: text.into() })
    }

    fn rule(&mut self, Field { head, lines, .. }: &Field, kind: &FileKind) -> Option<Rule> {
        let (mut conditions, mut effects) = (Vec::new(), Vec::new());
        for line in lines {
            match after_if(&line.text) {
                Some(condition) => conditions.extend(self.condition(condition, line)),
                None => effects.extend(self.effect(line)),
            }
        }
        let words = tokens(&head.text, head, self.report)?;
        let (verb, object) = match words[..] {
            [verb, ref object @ ..] if !verb.contains(' ') => (verb, object),
            _ => return head.fault(self.report, "syntax", "#On needs a verb of one word"),
        };
        let verb = lookup_key(&new_name(verb, head, self.report)?);
        let verb =
            Direction::named(&verb).map_or(verb.as_str(), |direction| direction.name()).into();
        let object = match object {
            [] => None,
            _ if !std::ptr::eq(kind, &SHAPE) => {
                let message = format!(
                    "a rule in {} has a verb alone; one about a shape goes in that shape's file",
                    kind.place
                );
                return head.fault(self.report, "syntax", message);
            }
            _ => Some(self.names.shape(&object.join(" "), head, self.report)?),
        };
        Some(Rule { origin: head.origin.clone(), verb, object, conditions, effects })
    }

    /// Reads what follows `if`.
    fn condition(&mut self, text: &str, line: &Line) -> Option<Condition> {
        let words = tokens(text, line, self.report)?;
        let negated = words.first().is_some_and(|word| is_one_of(word, &["not"]));
        let Some((test, rest)) = words[usize::from(negated)..].split_first() else {
            return line.fault(self.report, "syntax", CONDITION_FORMS);
        };
        let test = match (normalize_name(test).as_str(), rest) {
            ("has", [_, ..]) => Test::Has,
            ("here", [_, ..]) => Test::Here,
            ("shown", [_, ..]) => Test::Shown,
            ("state", [shape @ .., state]) if !shape.is_empty() => {
                let (name, state) =
                    self.names.state((&shape.join(" "), state), line, self.report)?;
                return Some(Condition { negated, test: Test::State(state), name });
            }
            _ => return line.fault(self.report, "syntax", CONDITION_FORMS),
        };
        let name = self.names.shape(&rest.join(" "), line, self.report)?;
        Some(Condition { negated, test, name })
    }

    fn effect(&mut self, line: &Line) -> Option<Effect> {
        let (names, report) = (self.names, &mut *self.report);
        let (action, rest) = line.text.split_once(' ').unwrap_or((&line.text, ""));
        let action = normalize_name(action);
        if action == "say" && !rest.is_empty() {
            return Some(Effect::Say(rest.trim().into()));
        }
        let words = tokens(rest, line, report)?;
        let all = words.join(" ");
        match (action.as_str(), &words[..]) {
            ("show", [_, ..]) => names.shape(&all, line, report).map(Effect::Show),
            ("hide", [_, ..]) => names.shape(&all, line, report).map(Effect::Hide),
            ("goto", [_, ..]) => names.page(&all, line, report).map(Effect::Goto),
            ("sound", [_, ..]) => {
                new_name(&normalize_name(unquoted(&all)), line, report).map(Effect::Sound)
            }
            ("state", &[shape, state]) => {
                let (name, state) = names.state((shape, state), line, report)?;
                Some(Effect::State(name, state))
            }
            ("move", &[shape, place]) => {
                let name = names.shape(shape, line, report);
                let place = match is_one_of(place, &["possessions"]) {
                    true => Place::Held,
                    false => Place::Page(names.page(place, line, report)?),
                };
                Some(Effect::Move(name?, place))
            }
            _ => line.fault(report, "syntax", action_usage(&action)),
        }
    }
}

fn after_if(text: &str) -> Option<&str> {
    let (word, rest) = text.trim_start().split_once(' ')?;
    is_one_of(word, &["if"]).then_some(rest)
}

fn action_usage(action: &str) -> String {
    match ACTION_FORMS.iter().find(|form| form.split(' ').next() == Some(action)) {
        Some(form) => format!("write this as {form}, with double quotes around a longer name"),
        None if action == "if" => CONDITION_FORMS.into(),
        None => format!(
            "\"{action:.40}\" is not an action; a rule's lines are: if ..., {}",
            ACTION_FORMS.join(", ")
        ),
    }
}
