//! Loads a pack's levels from a config, a folder of maps or a single map.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use labcade_shared::message::Options;

use super::{
    INFO,
    battle::{self, Battle},
    campaign::Campaign,
    map::{self, Map, Purpose, RawMap},
    solve::solve,
    versus::Versus,
};
use crate::{
    game::{Likeness, LoadedPack, Match},
    level_files::{LevelFiles, warn_of_alternatives},
    pack::{
        Finding, PackFiles, Report, closest_name, file_name, has_extension,
        json::{self, Node},
        path_rank, shipped_files,
    },
    play::{Setup, SetupError, TimedInput},
};

/// A map gets this time and these lives when no config says otherwise.
const DEFAULT_SECONDS: u32 = 180;
const DEFAULT_LIVES: u32 = 3;

/// A pack that has no map for versus or battle plays these.
static SHIPPED_VERSUS: LazyLock<Vec<Arc<Map>>> =
    LazyLock::new(|| versus_maps(&shipped_files(INFO.id, INFO.default_pack).unwrap_or_default()));
static SHIPPED_BATTLE: LazyLock<Vec<Arc<Map>>> =
    LazyLock::new(|| versus_maps(&PackFiles::folder(battle::MAPS)));

fn versus_maps(source: &PackFiles) -> Vec<Arc<Map>> {
    read(source, &mut Report::default()).unwrap_or_default().versus
}

/// A map and its time limit.
#[derive(Clone, Debug)]
pub struct Level {
    pub map: Arc<Map>,
    pub seconds: u32,
}

/// A pack's levels and lives, and its maps for versus and battle.
#[derive(Debug, Default)]
pub struct DemolitionPack {
    pub levels: Arc<[Level]>,
    pub lives: u32,
    pub versus: Vec<Arc<Map>>,
    pub battle: Vec<Arc<Map>>,
}

impl LoadedPack for DemolitionPack {
    fn default_options(&self) -> Options {
        let mode = if self.versus.is_empty() { "battle" } else { "versus" };
        self.levels.is_empty().then(|| ("mode".into(), mode.into())).into_iter().collect()
    }

    fn start(&self, setup: &Setup) -> Result<Box<dyn Match>, SetupError> {
        let maps = |own: &[Arc<Map>], shipped: &[Arc<Map>]| {
            let own = own.iter().filter(|map| map.starts.len() >= setup.seats.len());
            let own: Vec<_> = own.cloned().collect();
            if own.is_empty() { shipped.to_vec() } else { own }
        };
        // A map with no config cannot say which of the two modes it is for, so it plays in both.
        let is_versus_only = self.levels.is_empty() && self.battle.is_empty();
        let battle = if is_versus_only { &self.versus } else { &self.battle };
        Ok(match setup.option("mode") {
            "versus" => Box::new(Versus::new(maps(&self.versus, &SHIPPED_VERSUS), setup)?),
            "battle" => Box::new(Battle::new(maps(battle, &SHIPPED_BATTLE), setup)?),
            _ => Box::new(Campaign::new(self, setup)?),
        })
    }

    fn solve(&self, setup: &Setup) -> Result<Vec<TimedInput>, String> {
        solve(self, setup)
    }
}

pub fn likeness(source: &PackFiles) -> Likeness {
    let text = |name| source.text(name).unwrap_or_default();
    if let Some(config) = config_name(source) {
        return match config_marks(&text(config)) {
            2 => Likeness::Certain,
            1 => Likeness::Likely,
            _ if has_usual_name(config) => Likeness::Likely,
            _ => Likeness::Possible,
        };
    }
    map_files(source).likeness
}

fn map_files(source: &PackFiles) -> LevelFiles<'_> {
    LevelFiles::find(source, &["txt"], |name, text| match looks_like_a_map(text) {
        true => Likeness::Likely,
        false if has_extension(name, "txt") => Likeness::Possible,
        false => Likeness::None,
    })
}

fn config_marks(text: &str) -> usize {
    let text = text.to_ascii_lowercase();
    ["levels", "lives"].iter().filter(|field| text.contains(&format!("\"{field}\""))).count()
}

/// Returns true if most of a text's characters, apart from spaces, are tiles.
fn looks_like_a_map(text: &str) -> bool {
    let rows = || text.lines().skip(map::title_lines(text));
    let written = || rows().flat_map(str::chars).filter(|tile| !tile.is_whitespace());
    let tiles = written().filter(|tile| "WBGPRY".contains(tile.to_ascii_uppercase())).count();
    tiles * 2 > written().count()
}

fn has_usual_name(config: &str) -> bool {
    file_name(config).eq_ignore_ascii_case("config.json")
}

/// Lists the files that look like this game's configs. One with the usual name needs fewer marks.
fn configs(source: &PackFiles) -> impl Iterator<Item = &str> {
    let json = source.files().map(|(name, _)| name).filter(|name| has_extension(name, "json"));
    json.filter(|name| {
        let text = source.text(name).unwrap_or_default().to_ascii_lowercase();
        let marks = config_marks(&text);
        let lists_maps = marks > 0 || text.contains("\"versus\"") || text.contains("\"battle\"");
        marks == 2 || (has_usual_name(name) && lists_maps)
    })
}

fn config_name(source: &PackFiles) -> Option<&str> {
    let text = |name| source.text(name).unwrap_or_default();
    if let Some(entry) = source.entry.as_deref() {
        let is_json = has_extension(entry, "json") || text(entry).trim_start().starts_with('{');
        return is_json.then_some(entry);
    }
    // A repository may hold other programs' configs too, even above the game's.
    let rank = |name: &&str| path_rank(name);
    (configs(source).filter(|name| has_usual_name(name)).min_by_key(rank))
        .or_else(|| source.topmost("config.json"))
        .or_else(|| source.candidates("json").into_iter().find(|it| config_marks(&text(it)) > 0))
        .or_else(|| {
            let config = configs(source).min_by_key(rank)?;
            map_files(source)
                .levels()
                .all(|map| path_rank(map) >= path_rank(config))
                .then_some(config)
        })
}

pub fn read(source: &PackFiles, report: &mut Report) -> Option<DemolitionPack> {
    match config_name(source) {
        Some(config) => {
            warn_of_alternatives(source, "config", config, configs(source), report);
            let root = json::read(source, config, report)?;
            Config { source, file: config, report, maps: BTreeMap::new() }.read(&root)
        }
        None => read_maps_without_config(source, report),
    }
}

/// Reads maps that have no config. They are played in order of name.
fn read_maps_without_config(source: &PackFiles, report: &mut Report) -> Option<DemolitionPack> {
    let files = map_files(source);
    if files.is_empty() {
        report.error("no-levels", "", None, "there is no config.json and no map (*.txt)");
    }
    let is_only_map = files.levels().count() <= 1;
    let maps = files.read("map", report, |name, report| {
        let text = report.ok_or_report(source.text(name))?;
        let raw = RawMap::new(name, &text);
        let purpose = Purpose::of(&text);
        if is_only_map {
            raw.summarise(report);
        }
        Some((purpose, Arc::new(raw.check(purpose, report)?)))
    });
    let (mut levels, mut versus) = (Vec::new(), Vec::new());
    for (purpose, map) in maps {
        match purpose {
            Purpose::Versus => versus.push(map),
            Purpose::Campaign => levels.push(Level { map, seconds: DEFAULT_SECONDS }),
        }
    }
    if source.entry.is_none() {
        report.summarise("levels", levels.len());
        report.summarise("lives", DEFAULT_LIVES);
    }
    let (levels, lives) = (levels.into(), DEFAULT_LIVES);
    report.is_ok().then_some(DemolitionPack { levels, lives, versus, battle: Vec::new() })
}

struct Config<'a> {
    source: &'a PackFiles,
    file: &'a str,
    report: &'a mut Report,
    /// The maps read so far. Each is read once, however often it is listed.
    maps: BTreeMap<(&'a str, Purpose), Option<Arc<Map>>>,
}

impl Config<'_> {
    fn read(mut self, root: &Node) -> Option<DemolitionPack> {
        self.warn_of_misspelt_fields(root, &["levels", "lives", "versus", "battle"]);
        let list = |name| root.get(name).and_then(Node::items).unwrap_or_default();
        let (listed, versus, battle) = (list("levels"), list("versus"), list("battle"));
        self.report.summarise("levels", listed.len());
        let versus_only = listed.is_empty() && versus.len() + battle.len() > 0;
        if listed.is_empty() && !versus_only {
            let message = r#""levels" must list at least one {"path": …, "time": …}"#;
            let line = root.get("levels").map(|node| node.line);
            self.report.error("no-levels", self.file, line, message);
        }
        let levels = listed.iter().filter_map(|entry| {
            self.warn_of_misspelt_fields(entry, &["path", "time"]);
            let seconds = self.positive(entry, "time", "bad-time");
            Some(Level { map: self.map(entry, Purpose::Campaign)?, seconds: seconds? })
        });
        let levels = levels.collect();
        let [versus, battle] = [versus, battle].map(|listed| {
            listed.iter().filter_map(|entry| self.map(entry, Purpose::Versus)).collect()
        });
        let lives =
            if versus_only { DEFAULT_LIVES } else { self.positive(root, "lives", "bad-lives")? };
        self.report.summarise("lives", lives);
        Some(DemolitionPack { levels, lives, versus, battle })
    }

    /// Warns of fields that are nearly ones which are missing. Authors add other fields of their own.
    fn warn_of_misspelt_fields(&mut self, node: &Node, known: &[&str]) {
        let missing: Vec<_> = known.iter().copied().filter(|it| node.get(it).is_none()).collect();
        for (name, value) in node.fields().unwrap_or_default() {
            let is_known = known.iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
            if !is_known && let Some(meant) = closest_name(name.trim(), missing.iter().copied()) {
                let message = format!("the field {name:?} is ignored; did you mean {meant:?}?");
                self.report.warn("unknown-field", self.file, Some(value.line), message);
            }
        }
    }

    fn positive(&mut self, parent: &Node, field: &str, code: &'static str) -> Option<u32> {
        let node = parent.get(field);
        let number = node.and_then(Node::integer).and_then(|number| u32::try_from(number).ok());
        let number = number.filter(|number| *number > 0);
        if number.is_none() {
            let found = node.map_or_else(|| "it is missing".into(), |node| format!("it is {node}"));
            let message =
                format!("\"{field}\" must be a whole number from 1 to {}; {found}", u32::MAX);
            self.report.error(code, self.file, Some(node.unwrap_or(parent).line), message);
        }
        number
    }

    fn map(&mut self, entry: &Node, purpose: Purpose) -> Option<Arc<Map>> {
        let node = entry.get("path").unwrap_or(entry);
        let line = Some(node.line);
        let Some(path) = node.text().filter(|path| !path.is_empty()) else {
            self.report.error("missing-file", self.file, line, "\"path\" must name a map's file");
            return None;
        };
        let found = self.source.find(self.file, path);
        let name = self
            .report
            .ok_or_report(found.ok_or_else(|| Finding::missing_file(self.file, line, path)))?;
        let map = self.maps.entry((name, purpose)).or_insert_with(|| {
            let text = self.report.ok_or_report(self.source.text(name))?;
            RawMap::new(name, &text).check(purpose, self.report).map(Arc::new)
        });
        map.clone()
    }
}
