//! Reads `arena.json`.

use std::collections::BTreeMap;

use labcade_shared::{Seat, movement::arena::KEY_NAMES};

use super::{read_automata, read_map};
use crate::{
    arena::{
        ArenaPack,
        duel::Theme,
        gal::GalKey,
        roles::{self, Automata, AutomataByRole, Role},
    },
    pack::{
        Finding, PackFiles, Report, closest_name,
        json::{self, Json, Node},
    },
};

const FIELDS: [&str; 6] = ["name", "map", "automata", "behaviour", "keys", "theme"];

pub fn load(source: &PackFiles, file: &str, report: &mut Report) -> Option<ArenaPack> {
    let root = json::read(source, file, report)?;
    let mut config = Config { source, file, report };
    config.fields(&root, "arena.json", &FIELDS)?;
    if let Some(name) = root.get("name").and_then(Node::text) {
        config.report.summarise("name", name);
    }
    if root.get("map").is_none() {
        config.fault(&root, r#"there is no "map", such as "map": "map.txt""#.into());
    }
    let map = root.get("map").and_then(|node| config.file_named(node));
    let map = map.and_then(|map| read_map(source, map, config.report));
    let theme = root.get("theme").and_then(|node| config.theme(node)).unwrap_or_default();
    let mut by_role = AutomataByRole::default();
    if let Some(keys) = root.get("keys") {
        config.keys(keys, &mut by_role);
    }
    let (gal_file, automata) = match root.get("automata") {
        Some(node) => {
            let gal_file = config.file_named(node)?;
            (gal_file, read_automata(source, gal_file, config.report)?)
        }
        None => ("default.gal", roles::SHIPPED.clone()),
    };
    let behaviour = root.get("behaviour").or_else(|| root.get("behavior"));
    let assignments = behaviour.and_then(|node| config.behaviour(node)).unwrap_or_default();
    config.assign(&assignments, gal_file, &automata, &mut by_role);
    if root.get("automata").is_some() {
        config.warn_of_unused(&assignments, gal_file, &automata);
    }
    Some(ArenaPack { map: map?, theme, by_role })
}

/// The automaton that `behaviour` names for each role. An entry for both seats sorts before one for
/// a single seat, so the single seat's entry wins.
type Behaviour<'a> = BTreeMap<(Role, Option<Seat>), &'a Node>;

struct Config<'a> {
    source: &'a PackFiles,
    file: &'a str,
    report: &'a mut Report,
}

impl<'a> Config<'a> {
    fn fault(&mut self, node: &Node, message: String) {
        self.report.error("json", self.file, Some(node.line), message);
    }

    /// Lists an object's known fields by lower-case name, and warns of each unknown one.
    fn fields<'n>(
        &mut self,
        node: &'n Node,
        what: &str,
        known: &[&str],
    ) -> Option<Vec<(String, &'n Node)>> {
        let Some(fields) = node.fields() else {
            self.fault(node, format!("{what} must be an object in braces, not {node}"));
            return None;
        };
        let mut kept = Vec::new();
        for (name, value) in fields.iter().filter(|(_, value)| value.value != Json::Null) {
            let name = name.trim().to_lowercase().replace("behavior", "behaviour");
            if known.contains(&name.as_str()) {
                kept.push((name, value));
                continue;
            }
            let hint = closest_name(&name, known.iter().copied()).map_or_else(
                || format!("it has {}", known.join(", ")),
                |near| format!("did you mean {near}?"),
            );
            let message = format!("{what} has no field {:?}; {hint}", format!("{name:.40}"));
            self.report.warn("unknown-field", self.file, Some(value.line), message);
        }
        Some(kept)
    }

    fn text<'n>(&mut self, node: &'n Node, what: &str) -> Option<&'n str> {
        if node.text().is_none() {
            self.fault(node, format!("expected {what} in quotes, not {node}"));
        }
        node.text()
    }

    fn file_named(&mut self, node: &Node) -> Option<&'a str> {
        let wanted = self.text(node, "the name of a file")?;
        let missing = || Finding::missing_file(self.file, Some(node.line), wanted);
        self.report.ok_or_report(self.source.find(self.file, wanted).ok_or_else(missing))
    }

    fn theme(&mut self, node: &Node) -> Option<Theme> {
        let theme = node.text().and_then(Theme::named);
        if theme.is_none() {
            let message = format!("the theme is one of {}, not {node}", Theme::NAMES.join(", "));
            self.report.warn("unknown-field", self.file, Some(node.line), message);
        }
        theme
    }

    fn keys(&mut self, node: &Node, by_role: &mut AutomataByRole) {
        let tables = match node.items() {
            None => [node, node],
            Some([first, second]) => [first, second],
            Some(_) => {
                return self.fault(node, "a list of keys has two objects, one a seat".into());
            }
        };
        for (table, keys) in tables.into_iter().zip(&mut by_role.keys) {
            for (name, value) in self.fields(table, "keys", &KEY_NAMES).unwrap_or_default() {
                let text = value.text().map_or_else(|| value.to_string(), String::from);
                let spellings = [text.clone(), text.to_lowercase(), text.to_uppercase()];
                let key = spellings.iter().find_map(|text| GalKey::parse(text));
                if key.is_none() {
                    let keys = "a letter, a number, SPACE, ENTER, FU, FD, FL or FR";
                    self.fault(value, format!("{value} is not a GAL key, which is {keys}"));
                }
                if let Some(index) = KEY_NAMES.iter().position(|known| *known == name) {
                    keys[index] = key;
                }
            }
        }
    }

    fn behaviour<'n>(&mut self, node: &'n Node) -> Option<Behaviour<'n>> {
        let mut kinds = BTreeMap::from([("spot".to_owned(), (Role::PickupSpot, None))]);
        for role in Role::ALL {
            kinds.insert(role.kind().into(), (role, None));
            for seat in (0..2).filter(|_| role.belongs_to_a_seat()) {
                kinds.insert(format!("{}{seat}", role.kind()), (role, Some(seat)));
            }
        }
        let known: Vec<_> = kinds.keys().map(String::as_str).collect();
        let fields = self.fields(node, "behaviour", &known)?.into_iter();
        Some(fields.filter_map(|(kind, value)| Some((*kinds.get(&kind)?, value))).collect())
    }

    fn assign(
        &mut self,
        assignments: &Behaviour<'_>,
        gal_file: &str,
        automata: &Automata,
        by_role: &mut AutomataByRole,
    ) {
        for (&(role, seat), node) in assignments {
            let Some(name) = self.text(node, "the name of an automaton") else { continue };
            let found = roles::find(self.file, Some(node.line), automata, name);
            if let Some(automaton) = self.report.ok_or_report(found) {
                role.lint(gal_file, automaton, self.report);
                by_role.assign(role, seat, automaton);
            }
        }
    }

    /// Warns of an automaton that has a role's name but is not used. Someone who writes a `Bullet`
    /// expects bullets to run it.
    fn warn_of_unused(&mut self, assignments: &Behaviour<'_>, gal_file: &str, automata: &Automata) {
        for role in Role::ALL {
            let (kind, name) = (role.kind(), role.automaton_name());
            let is_assigned =
                assignments.iter().any(|(key, node)| key.0 == role || node.text() == Some(name));
            if let Some(automaton) = roles::named(automata, name).filter(|_| !is_assigned) {
                let message = format!(
                    r#"nothing runs {name}; to use it, add "{kind}": "{name}" to behaviour"#
                );
                self.report.warn("unused", gal_file, Some(automaton.line()), message);
            }
        }
    }
}
