//! Loads an arena from a pack, or from a single map or `.gal` file.

mod config;
pub mod text_map;
mod tiled;

use std::sync::Arc;

use super::{
    ArenaPack,
    duel::Theme,
    gal,
    map::Map,
    roles::{self, Automata, AutomataByRole, Role},
};
use crate::{
    game::{Likeness, json_or_txt},
    level_files::{LevelFiles, is_tiled_json, warn_of_alternatives, warn_of_faults},
    pack::{PackFiles, Report, file_name, has_extension, short_list},
};

const CONFIG: &str = "arena.json";
/// Fields that no other game's JSON has.
const CONFIG_FIELDS: [&str; 5] =
    ["\"map\"", "\"automata\"", "\"behaviour\"", "\"behavior\"", "\"keys\""];
/// The most maps that are tried in a pack with no `arena.json`.
const MAX_MAPS_TRIED: usize = 8;
/// The map that a single `.gal` file is played on.
pub const DEFAULT_MAP: &str = include_str!("../../../../../levels/arena/foundry/map.txt");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Config,
    Gal,
    Tiled,
    Text,
}

impl Format {
    /// Tells a file's format by its extension, or else by its text, since an upload may have no
    /// name.
    fn of(source: &PackFiles, name: &str) -> Self {
        let extensions = [("gal", Self::Gal), ("tmx", Self::Tiled), ("tmj", Self::Tiled)];
        if let Some((_, format)) = extensions.iter().find(|(end, _)| has_extension(name, end)) {
            return *format;
        }
        let text = source.text(name).unwrap_or_default();
        match text.trim_start().chars().next() {
            Some('{') if is_tiled_map(&text) => Self::Tiled,
            Some('{') => Self::Config,
            _ if has_extension(name, "json") => Self::Config,
            Some('<') => Self::Tiled,
            _ if ['(', '{', '*'].iter().all(|&mark| text.contains(mark)) => Self::Gal,
            _ => Self::Text,
        }
    }
}

fn is_tiled_map(text: &str) -> bool {
    is_tiled_json(text) && text.to_ascii_lowercase().contains("\"layers\"")
}

/// Finds the maps of a pack with no `arena.json`. Tiled's come before those drawn in characters.
fn map_files(source: &PackFiles) -> LevelFiles<'_> {
    LevelFiles::find(source, &["tmx", "tmj", "json", "txt"], |name, text| match name {
        _ if has_extension(name, "txt") => text_map::likeness(text).min(Likeness::Likely),
        _ if has_extension(name, "json") && !is_tiled_map(text) => Likeness::None,
        _ if has_extension(name, "tmx") => Likeness::Exclusive,
        _ => Likeness::Certain,
    })
}

/// Finds the file that loading starts from.
fn main_file(source: &PackFiles) -> Option<&str> {
    (source.entry.as_deref().or_else(|| source.topmost(CONFIG)))
        .or_else(|| maps_in_order(source).first().copied())
        .or_else(|| source.candidates("gal").first().copied())
}

fn maps_in_order(source: &PackFiles) -> Vec<&str> {
    let mut maps: Vec<_> = map_files(source).levels().collect();
    maps.sort_by_key(|name| (has_extension(name, "txt"), !has_extension(name, "tmx")));
    maps
}

/// Reads the first valid map of a pack with no `arena.json`, and names the others.
fn read_first_map(source: &PackFiles, report: &mut Report) -> Option<Map> {
    let names = maps_in_order(source);
    let mut failures = Vec::new();
    for (index, name) in names.iter().enumerate().take(MAX_MAPS_TRIED) {
        let mut own = Report::default();
        let Some(map) = read_map(source, name, &mut own) else {
            failures.push(own);
            continue;
        };
        report.merge(own);
        failures.into_iter().for_each(|faults| warn_of_faults("map", faults, report));
        if let rest @ [next, ..] = &names[index + 1..] {
            let message = format!(
                "an arena has one map, {name}, so these are skipped: {}. To choose another, name \
                 it in arena.json",
                short_list(rest)
            );
            report.warn("skipped", next, None, message);
        }
        map_files(source).warn_of_other_folders("map", report);
        return Some(map);
    }
    failures.into_iter().for_each(|faults| report.merge(faults));
    None
}

pub fn likeness(source: &PackFiles) -> Likeness {
    let Some(name) = main_file(source) else { return Likeness::None };
    let text = source.text(name).unwrap_or_default().to_ascii_lowercase();
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    // A folder of another game's levels may hold a stray arena file, so a folder is rated lower.
    let ours = if source.entry.is_some() { Likeness::Exclusive } else { Likeness::Certain };
    let is_named_as_tiled = has_extension(name, "tmx") || has_extension(name, "tmj");
    match Format::of(source, name) {
        Format::Config if file_name(name).eq_ignore_ascii_case(CONFIG) => Likeness::Exclusive,
        Format::Config if has_any(&CONFIG_FIELDS) => Likeness::Certain,
        Format::Config => Likeness::None,
        Format::Gal if has_extension(name, "gal") => ours,
        Format::Tiled if is_named_as_tiled || has_any(&["<map ", "\"layers\""]) => ours,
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
        "json" if is_tiled_map(text) => "tmj",
        "txt" if opens_a_body => "gal",
        extension => extension,
    }
}

pub fn load(source: &PackFiles, report: &mut Report) -> Option<ArenaPack> {
    let Some(name) = main_file(source) else {
        report.error("missing-file", CONFIG, None, "there is no arena.json, map or .gal file");
        return None;
    };
    warn_of_alternatives(source, "config", name, source.named(CONFIG), report);
    let map = match Format::of(source, name) {
        Format::Config => return config::load(source, name, report),
        Format::Gal => text_map::read("map.txt", DEFAULT_MAP, &mut Report::default()),
        _ if source.entry.is_none() && !file_name(name).eq_ignore_ascii_case(CONFIG) => {
            read_first_map(source, report)
        }
        Format::Tiled | Format::Text => read_map(source, name, report),
    };
    let mut by_role = AutomataByRole::default();
    for file in source.candidates("gal") {
        if Format::of(source, file) == Format::Gal {
            assign_by_name(file, &read_automata(source, file, report)?, &mut by_role, report);
        }
    }
    Some(ArenaPack { map: map?, theme: Theme::default(), by_role })
}

/// Assigns automata when there is no `arena.json`. Each replaces the shipped one of the same name.
/// If none has such a name, the first plays seat 0, so that any file shows what it does.
fn assign_by_name(
    file: &str,
    automata: &Automata,
    by_role: &mut AutomataByRole,
    report: &mut Report,
) {
    let same_name = |role: Role| Some((role, roles::named(automata, role.automaton_name())?));
    let matches: Vec<_> = Role::ALL.into_iter().filter_map(same_name).collect();
    if let Some(first) = automata.first().filter(|_| matches.is_empty()) {
        by_role.assign(Role::Player, Some(0), first);
    }
    for (role, automaton) in matches {
        role.lint(file, automaton, report);
        by_role.assign(role, None, automaton);
    }
}

pub fn check_fighter(source: &PackFiles, report: &mut Report) {
    let Some(file) = source.candidates("gal").first().copied() else {
        return report.error("missing-file", "", None, "a fighter is a .gal file");
    };
    let all = source.files().map(|(name, _)| name).filter(|name| has_extension(name, "gal"));
    warn_of_alternatives(source, "fighter", file, all, report);
    let Some(automata) = read_automata(source, file, report) else { return };
    if let Some(player) = report.ok_or_report(roles::find(file, None, &automata, "Player")) {
        Role::Player.lint(file, player, report);
    }
    match roles::named(&automata, "Gun") {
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
        Format::Tiled => tiled::read(source, file, report),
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
