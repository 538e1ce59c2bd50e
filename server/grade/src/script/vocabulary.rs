//! Finds misspelt names when a checklist is loaded. In a run, one would read as nothing, and fail
//! the whole class.

use std::collections::BTreeSet;

use labcade_game_api::pack::closest_name;
use labcade_shared::Name;

use super::{
    Expr, ScriptError, Step, Value,
    expr::{Function, Message, Node},
    moves,
    snapshot::{SCENE_NAMES, WINDOW_FIELDS},
    step::Action,
    value::Entity,
};

/// The names that the interpreter itself gives values to.
const OWN_NAMES: [&str; 4] = ["tick", "it", "got", "want"];

/// Every name that a checklist's steps may use.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// The names that no step may give a value to.
    fixed: BTreeSet<Name>,
    variables: BTreeSet<Name>,
    fields: BTreeSet<Name>,
    pub routines: BTreeSet<Name>,
    /// Whether there is a game to play.
    plays: bool,
    has_model: bool,
}

impl Vocabulary {
    /// Makes the vocabulary of checks on programs whose entities have these kinds.
    pub fn for_programs(kinds: &BTreeSet<Name>, has_model: bool) -> Self {
        let fixed = SCENE_NAMES.into_iter().chain(OWN_NAMES).map(Name::from);
        let fields = Entity::FIELDS.into_iter().chain(WINDOW_FIELDS).chain(Value::LIST_FIELDS);
        let fields = fields.chain(moves::FIELDS);
        Self {
            fixed: fixed.chain(kinds.iter().cloned()).collect(),
            fields: fields.map(Name::from).collect(),
            plays: true,
            has_model,
            ..Self::default()
        }
    }

    /// Makes the vocabulary of checks on packs, from a record of one pack's values.
    pub fn for_packs(example: &Value) -> Self {
        let names = |value: &Value| match value {
            Value::Record(fields) => fields.to_vec(),
            _ => Vec::new(),
        };
        let (fixed, mut values): (BTreeSet<_>, Vec<_>) = names(example).into_iter().unzip();
        let mut vocabulary = Self { fixed, ..Self::default() };
        vocabulary.fixed.extend(OWN_NAMES.map(Name::from));
        vocabulary.fields.extend(Value::LIST_FIELDS.map(Name::from));
        while let Some(value) = values.pop() {
            for (name, inner) in value.items().iter().flat_map(names) {
                vocabulary.fields.insert(name);
                values.push(inner);
            }
        }
        vocabulary
    }

    /// Returns true for a name that means something in every checklist for programs.
    pub fn is_own(name: &str) -> bool {
        SCENE_NAMES.contains(&name) || OWN_NAMES.contains(&name)
    }

    /// Adds a name that the checklist gives a value to.
    pub fn declare(&mut self, name: &Name) -> Result<(), String> {
        // Within a filter, an entity's field would hide the name.
        let is_field = Entity::FIELDS.iter().chain(&moves::FIELDS).any(|field| field == name);
        if self.fixed.contains(name) || self.plays && is_field {
            return Err(format!("the name `{name}` already has a meaning; choose another"));
        }
        self.variables.insert(name.clone());
        Ok(())
    }

    /// Adds the names that these steps give values to.
    pub fn declare_all(&mut self, steps: &[Step]) -> Result<(), ScriptError> {
        each_action(steps, |action| match action {
            Action::Let(name, _) | Action::Define(name, _) => self.declare(name),
            _ => Ok(()),
        })
    }

    pub fn check_all(&self, steps: &[Step]) -> Result<(), ScriptError> {
        each_action(steps, |action| self.check_action(action))
    }

    pub fn check(&self, expr: &Expr) -> Result<(), String> {
        self.check_within(expr, false)
    }

    fn check_action(&self, action: &Action) -> Result<(), String> {
        let with_message = |expr: &Expr, message: &Message| {
            self.check(expr)?;
            message.exprs().try_for_each(|expr| self.check(expr))
        };
        match action {
            Action::Compare(_) if !self.has_model => {
                Err("`compare` needs a `model`; without one, use `expect`".into())
            }
            Action::Press(_)
            | Action::Edge { .. }
            | Action::Type(_)
            | Action::Click(_)
            | Action::Tick
                if !self.plays =>
            {
                Err("a check on a pack plays nothing".into())
            }
            Action::Do(name) if !self.routines.contains(name) => {
                Err(unknown("routine", name, self.routines.iter().map(Name::as_str)))
            }
            Action::Click(expr)
            | Action::Repeat { until: Some(expr), .. }
            | Action::If(expr, _)
            | Action::Let(_, expr)
            | Action::Define(_, expr) => self.check(expr),
            Action::Expect { condition, message, .. } | Action::Need { condition, message, .. } => {
                with_message(condition, message)
            }
            Action::Compare(it) => with_message(&it.measure, &it.message),
            _ => Ok(()),
        }
    }

    fn check_within(&self, expr: &Expr, is_in_filter: bool) -> Result<(), String> {
        match &expr.node {
            Node::Name(name) => {
                let fields = self.fields.iter().filter(|_| is_in_filter);
                let known = self.fixed.iter().chain(&self.variables).chain(fields);
                if !known.clone().any(|known| known == name) {
                    let message = unknown("name", name, known.map(Name::as_str));
                    let hint = if self.plays { " (a kind must be listed in `kinds`)" } else { "" };
                    return Err(message + hint);
                }
            }
            // The names in a HUD are each game's own.
            Node::Field(base, name) if !self.fields.contains(name) && !reads_hud(base) => {
                return Err(unknown("field", name, self.fields.iter().map(Name::as_str)));
            }
            Node::Filter(..) | Node::Call(Function::Each, _) => {
                if let [list, of_item] = expr.parts()[..] {
                    self.check_within(list, is_in_filter)?;
                    return if reads_hud(list) { Ok(()) } else { self.check_within(of_item, true) };
                }
            }
            _ => {}
        }
        expr.parts().into_iter().try_for_each(|part| self.check_within(part, is_in_filter))
    }
}

fn reads_hud(expr: &Expr) -> bool {
    matches!(&expr.node, Node::Name(name) if name == "hud")
        || expr.parts().first().is_some_and(|base| reads_hud(base))
}

fn each_action(
    steps: &[Step],
    mut visit: impl FnMut(&Action) -> Result<(), String>,
) -> Result<(), ScriptError> {
    steps.iter().try_for_each(|step| {
        let visited = step.action.chain().try_for_each(&mut visit);
        visited.map_err(|cause| ScriptError { line: step.line, cause })
    })
}

/// Says that there is no such thing, and suggests the nearest name.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let hint = closest_name(name, known).map(|it| format!("; did you mean `{it}`?"));
    format!("there is no {what} `{name}`{}", hint.unwrap_or_default())
}
