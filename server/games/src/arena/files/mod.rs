//! From a pack, or a lone map or `.gal` file, to an arena.

mod config;
mod text_map;
mod tiled_map;
mod tiled_screen;

use std::sync::Arc;

use super::{
    Venue,
    cast::{self, Automata, Cast, Role},
    duel::Theme,
    gal,
    map::Map,
};
use crate::{
    game::{Likeness, json_or_txt},
    pack::{PackFiles, Report, file_name, has_extension},
};

const CONFIG: &str = "arena.json";
/// Fields that no other game's JSON has.
const CONFIG_MARKS: [&str; 5] =
    ["\"map\"", "\"automata\"", "\"behaviour\"", "\"behavior\"", "\"keys\""];
/// Where a lone `.gal` file plays.
pub const DEFAULT_MAP: &str = include_str!("../../../../../levels/arena/foundry/map.txt");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Config,
    Gal,
    Tiled,
    Text,
}

impl Format {
    /// By the file's extension or else by its text, since an uploaded file may have no name.
    fn of(source: &PackFiles, name: &str) -> Self {
        let extensions = [("json", Self::Config), ("gal", Self::Gal), ("tmx", Self::Tiled)];
        if let Some((_, format)) = extensions.iter().find(|(end, _)| has_extension(name, end)) {
            return *format;
        }
        let text = source.text(name).unwrap_or_default();
        match text.trim_start().chars().next() {
            Some('{') => Self::Config,
            Some('<') => Self::Tiled,
            _ if ['(', '{', '*'].iter().all(|&mark| text.contains(mark)) => Self::Gal,
            _ => Self::Text,
        }
    }
}

/// The file that says what a source is.
fn main_file(source: &PackFiles) -> Option<&str> {
    let first = |extension| source.candidates(extension).first().copied();
    let is_map = |name: &&str| {
        source.text(name).is_ok_and(|text| text_map::likeness(&text) > Likeness::None)
    };
    (source.entry.as_deref().or_else(|| source.topmost(CONFIG)))
        .or_else(|| first("tmx"))
        .or_else(|| source.candidates("txt").into_iter().find(is_map))
        .or_else(|| first("gal"))
}

pub fn likeness(source: &PackFiles) -> Likeness {
    let Some(name) = main_file(source) else { return Likeness::None };
    let text = source.text(name).unwrap_or_default().to_ascii_lowercase();
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    // A folder of another game's levels may hold a stray file of ours.
    let ours = if source.entry.is_some() { Likeness::Exclusive } else { Likeness::Certain };
    match Format::of(source, name) {
        Format::Config if file_name(name).eq_ignore_ascii_case(CONFIG) => Likeness::Exclusive,
        Format::Config if has_any(&CONFIG_MARKS) => Likeness::Certain,
        Format::Config => Likeness::None,
        Format::Gal if has_extension(name, "gal") => ours,
        Format::Tiled if has_extension(name, "tmx") || has_any(&["<map "]) => ours,
        Format::Gal if has_any(&["?"]) => Likeness::Likely,
        Format::Gal | Format::Tiled => Likeness::None,
        Format::Text => text_map::likeness(&text),
    }
}

/// Chooses the extension for an uploaded file that has no name.
pub fn guess_extension(text: &str) -> &'static str {
    // Of the kinds of plain text, only an automaton has a bracket followed by a brace.
    let opens_a_body = text.split(')').skip(1).any(|rest| rest.trim_start().starts_with('{'));
    match json_or_txt(text) {
        "txt" if text.trim_start().starts_with('<') => "tmx",
        "txt" if opens_a_body => "gal",
        extension => extension,
    }
}

pub fn load(source: &PackFiles, report: &mut Report) -> Option<Venue> {
    let Some(name) = main_file(source) else {
        report.error("missing-file", CONFIG, None, "there is no arena.json, map or .gal file");
        return None;
    };
    let map = match Format::of(source, name) {
        Format::Config => return config::load(source, name, report),
        Format::Gal => text_map::read("map.txt", DEFAULT_MAP, &mut Report::default()),
        Format::Tiled | Format::Text => read_map(source, name, report),
    };
    let mut cast = Cast::default();
    for file in source.candidates("gal") {
        if Format::of(source, file) == Format::Gal {
            cast_by_name(file, &read_automata(source, file, report)?, &mut cast, report);
        }
    }
    Some(Venue { map: map?, theme: Theme::default(), cast })
}

/// With no `arena.json`, an automaton replaces the shipped one of its name. If none has such a
/// name, the first plays seat 0, so that any file shows what it does.
fn cast_by_name(file: &str, automata: &Automata, cast: &mut Cast, report: &mut Report) {
    let namesake = |role: Role| Some((role, cast::named(automata, role.automaton_name())?));
    let namesakes: Vec<_> = Role::ALL.into_iter().filter_map(namesake).collect();
    if let Some(first) = automata.first().filter(|_| namesakes.is_empty()) {
        cast.assign(Role::Player, Some(0), first);
    }
    for (role, automaton) in namesakes {
        role.lint(file, automaton, report);
        cast.assign(role, None, automaton);
    }
}

pub fn check_fighter(source: &PackFiles, report: &mut Report) {
    let Some(file) = source.candidates("gal").first().copied() else {
        return report.error("missing-file", "", None, "a fighter is a .gal file");
    };
    let Some(automata) = read_automata(source, file, report) else { return };
    if let Some(player) = report.ok_or_report(cast::find(file, None, &automata, "Player")) {
        Role::Player.lint(file, player, report);
    }
    match cast::named(&automata, "Gun") {
        Some(gun) => Role::Gun.lint(file, gun, report),
        None => {
            let message = "there is no automaton named Gun, so only a key can make it shoot";
            report.warn("no-gun", file, None, message);
        }
    }
    for other in automata.iter().filter(|other| !matches!(other.name.as_str(), "Player" | "Gun")) {
        let message =
            format!("a fighter uses only Player and Gun, not {:.40}", other.name.as_str());
        report.warn("unused", file, Some(other.line()), message);
    }
}

fn read_map(source: &PackFiles, file: &str, report: &mut Report) -> Option<Map> {
    let text = report.ok_or_report(source.text(file))?;
    match Format::of(source, file) {
        Format::Tiled => tiled_map::read(source, file, report),
        _ => text_map::read(file, &text, report),
    }
}

fn read_automata(source: &PackFiles, file: &str, report: &mut Report) -> Option<Automata> {
    let automata =
        report.ok_or_report(source.text(file).and_then(|text| gal::parse(file, &text)))?;
    gal::lint(file, &automata, report);
    let names: Vec<_> = automata.iter().map(|automaton| automaton.name.as_str()).collect();
    report.summarise("automata", names);
    let transitions: usize = automata.iter().map(gal::Automaton::transition_count).sum();
    report.summarise("transitions", transitions);
    Some(automata.into_iter().map(Arc::new).collect())
}
