//! Turns a checklist's text into checks, and finds every fault that needs no run to show it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::Path,
    sync::Arc,
};

use labcade_game_api::{
    game::Game,
    pack::{PackFiles, closest_name, content_hash},
};
use labcade_games::{GAMES, find_game, pack::shipped_files};
use labcade_shared::Name;

use super::{
    Case, Check, Checklist, ChecklistError, Programs, Target, Variant,
    folder::Folder,
    written::{self, Text},
};
use crate::{
    mark::example_pack,
    model::{Model, Source},
    script::{Expr, Library, ScriptError, Step, Vocabulary, parse_steps, unknown},
};

/// The version of the format.
const VERSION: u32 = 1;
/// A key is held and then left for these ticks, unless the checklist says otherwise.
const DEFAULT_PRESS: [u32; 2] = [1, 1];
const DEFAULT_SEED: u64 = 1;
const MAX_RUNS: usize = 1_000;
const MAX_ID_BYTES: usize = 64;

type Loaded<T> = Result<T, ScriptError>;

pub fn load(file: &str, text: &str, folder: Folder) -> Result<Checklist, ChecklistError> {
    let loaded =
        toml::from_str(text).map_err(|error| toml_fault(text, &error)).and_then(|written| {
            let (vocabulary, levels) = Default::default();
            Loader { text, written: &written, folder, vocabulary, levels, runs: 0 }.checklist(file)
        });
    loaded.map_err(|error| ChecklistError::on_line(file, error))
}

fn line_at(text: &str, offset: usize) -> u32 {
    let breaks = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    u32::try_from(breaks + 1).unwrap_or(u32::MAX)
}

/// Words a fault in the TOML. An unknown field gets the nearest name in place of a long list.
fn toml_fault(text: &str, error: &toml::de::Error) -> ScriptError {
    let mut quoted = error.message().split('`').skip(1).step_by(2);
    let name = quoted.next().filter(|_| error.message().starts_with("unknown field"));
    let cause = match name.filter(|name| closest_name(name, quoted.clone()).is_some()) {
        Some(name) => unknown("field", name, quoted),
        None => match error.message().trim().rsplit_once("expected u") {
            Some((found, "8" | "16" | "32" | "64")) => format!("{found}expected a whole number"),
            _ => error.message().trim().replace('\n', "; "),
        },
    };
    ScriptError { line: line_at(text, error.span().map_or(0, |span| span.start)), cause }
}

struct Loader<'a> {
    text: &'a str,
    written: &'a written::Checklist,
    folder: Folder,
    /// The names that every case may use.
    vocabulary: Vocabulary,
    /// The levels that have been read from elsewhere, by name.
    levels: BTreeMap<String, PackFiles>,
    runs: usize,
}

impl Loader<'_> {
    fn checklist(mut self, file: &str) -> Loaded<Checklist> {
        let written = self.written;
        if let Some(version) = written.version.as_ref().filter(|it| *it.get_ref() != VERSION) {
            let cause = format!("this release of Labcade reads only version {VERSION}");
            return Err(self.fault(version.span(), cause));
        }
        let game = self.game_of_packs()?;
        let library = self.library(game)?;
        let mut checks = Vec::new();
        for check in &written.check {
            checks.push(self.check(check, &checks)?);
        }
        if checks.is_empty() {
            return Err(self.fault(0..0, "there is no check; each starts with a line [[check]]"));
        }
        let target = match game {
            Some(game) => Target::Packs(game),
            None => Target::Programs(Box::new(self.programs()?)),
        };
        let stem = || Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Checklist {
            file: file.into(),
            title: written.title.clone().unwrap_or_else(stem),
            digest: content_hash([self.text, &self.folder.hashes].concat().as_bytes()).into(),
            files: self.folder.used,
            library,
            checks,
            target,
        })
    }

    fn fault(&self, span: Range<usize>, cause: impl Into<String>) -> ScriptError {
        ScriptError { line: line_at(self.text, span.start), cause: cause.into() }
    }

    fn game_of_packs(&self) -> Loaded<Option<&'static dyn Game>> {
        let written = self.written;
        let Some(name) = &written.packs else { return Ok(None) };
        if written.model.is_some() || written.probe.is_some() || written.level.is_some() {
            let cause = "a checklist for packs plays nothing, so it has no model, probe or level";
            return Err(self.fault(name.span(), cause));
        }
        let missing = || self.fault(name.span(), unknown("game", name.get_ref(), game_ids()));
        game_named(name.get_ref()).map(Some).ok_or_else(missing)
    }

    fn library(&mut self, game: Option<&'static dyn Game>) -> Loaded<Library> {
        let written = self.written;
        let kinds: BTreeSet<Name> =
            written.kinds.iter().map(|it| it.get_ref().trim().into()).collect();
        self.vocabulary = match game {
            Some(game) => Vocabulary::for_packs(&example_pack(game)),
            None => Vocabulary::for_programs(&kinds, written.model.is_some()),
        };
        if let Some(kind) = written.kinds.iter().find(|kind| Vocabulary::is_own(kind.get_ref())) {
            let cause = format!(
                "`{0}` already has a meaning; write entities[kind == '{0}']",
                kind.get_ref()
            );
            return Err(self.fault(kind.span(), cause));
        }
        let mut library =
            Library { kinds: Arc::new(kinds), press: DEFAULT_PRESS, ..Library::default() };
        if let Some(press) = &written.press {
            library.press = *press.get_ref();
            if library.press[0] == 0 {
                return Err(self.fault(press.span(), "a key must be held for at least one tick"));
            }
        }
        for (name, text) in &written.define {
            let declared = self.vocabulary.declare(&name.into());
            let expr = declared.and_then(|()| Expr::parse(text.get_ref()));
            let expr = expr.map_err(|cause| self.fault(text.span(), cause))?;
            library.definitions.insert(name.into(), expr);
        }
        for (name, text) in &written.routines {
            let steps = self.steps(text)?;
            self.vocabulary.declare_all(&steps)?;
            self.vocabulary.routines.insert(name.into());
            library.routines.insert(name.into(), steps);
        }

        // A definition or a routine may use a name that any case gives a value to.
        let mut shared = self.vocabulary.clone();
        let cases = written.check.iter().flat_map(|check| &check.case).chain(&written.probe);
        let of_checks = written.check.iter().map(|check| &check.steps);
        for text in of_checks.chain(cases.map(|case| &case.get_ref().steps)).flatten() {
            shared.declare_all(&self.steps(text)?)?;
        }
        for (expr, text) in library.definitions.values().zip(written.define.values()) {
            shared.check(expr).map_err(|cause| self.fault(text.span(), cause))?;
        }
        library.routines.values().try_for_each(|steps| shared.check_all(steps))?;
        Ok(library)
    }

    fn steps(&self, text: &Text) -> Loaded<Vec<Step>> {
        // TOML drops a line break that follows the opening quotes.
        let quoted = self.text.get(text.span()).unwrap_or_default();
        let starts_below = quoted.trim_start_matches(['\'', '"']).starts_with('\n');
        parse_steps(text.get_ref(), line_at(self.text, text.span().start) + u32::from(starts_below))
    }

    fn check(&mut self, check: &written::Check, earlier: &[Check]) -> Loaded<Check> {
        let (id, span) = (check.id.get_ref().trim(), check.id.span());
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if id.is_empty() || id.len() > MAX_ID_BYTES || !id.chars().all(is_allowed) {
            let cause = format!("an id is up to {MAX_ID_BYTES} letters, digits, `-` and `_`");
            return Err(self.fault(span, cause));
        }
        // An id names a replay's file, on systems that ignore letter case too.
        if earlier.iter().any(|other| other.id.eq_ignore_ascii_case(id)) {
            return Err(self.fault(span, format!("another check also has the id `{id}`")));
        }
        let need = |need: &Text| {
            let name = need.get_ref().trim();
            let cause = match earlier.iter().find(|other| other.id == name) {
                Some(other) if other.hidden && !check.hidden => {
                    format!("`{name}` is hidden, so only a hidden check can need it")
                }
                Some(other) => return Ok(other.id.clone()),
                None => unknown("earlier check", name, earlier.iter().map(|it| it.id.as_str())),
            };
            Err(self.fault(need.span(), cause))
        };
        let needs = check.needs.iter().map(need).collect::<Loaded<_>>()?;
        let mut cases: Vec<_> =
            check.case.iter().map(|it| (it.span(), it.get_ref().clone())).collect();
        if cases.is_empty() {
            cases.push((span, written::Case::default()));
        }
        let cases = cases.into_iter().map(|(span, case)| self.case(span, &check.complete(case)));
        Ok(Check {
            id: id.into(),
            name: check.name.as_deref().map_or(id, str::trim).into(),
            points: check.points.map_or(1, u32::from),
            hidden: check.hidden,
            only_sketches: check.only_sketches,
            needs,
            cases: cases.collect::<Loaded<_>>()?,
        })
    }

    fn case(&mut self, span: Range<usize>, case: &written::Case) -> Loaded<Case> {
        self.runs += 1;
        if self.runs > MAX_RUNS {
            return Err(self.fault(span, format!("this is over the limit of {MAX_RUNS} cases")));
        }
        let steps =
            case.steps.as_ref().map(|text| self.steps(text)).transpose()?.unwrap_or_default();
        let mut vocabulary = self.vocabulary.clone();
        vocabulary.declare_all(&steps)?;
        vocabulary.check_all(&steps)?;
        if !steps.iter().any(Step::may_judge) {
            return Err(
                self.fault(span, "this cannot fail; its `steps` need an `expect` or a `compare`")
            );
        }

        let written = self.written;
        let mut files = match (case.level.as_ref().or(written.level.as_ref()), &written.model) {
            (Some(level), _) => self.level(level)?,
            (None, Some(model)) if case.files.is_empty() && written.files.is_empty() => {
                let game = game_named(model.get_ref()).map(|game| game.info());
                game.and_then(|it| shipped_files(it.id, it.default_pack)).unwrap_or_default()
            }
            _ => PackFiles::default(),
        };
        let shared = written.files.iter().filter(|(name, _)| files.bytes(name).is_none());
        for (name, text) in shared.collect::<Vec<_>>().into_iter().chain(&case.files) {
            files.insert(name, file_text(text).as_bytes());
        }
        let option = |(name, value): (&String, &toml::Value)| {
            let value = match value {
                toml::Value::String(text) => text.clone(),
                toml::Value::Integer(number) => number.to_string(),
                toml::Value::Boolean(flag) => flag.to_string(),
                _ => {
                    let cause = format!("the option `{name}` must be a text or a whole number");
                    return Err(self.fault(span.clone(), cause));
                }
            };
            Ok((name.clone(), value))
        };
        Ok(Case {
            number: self.runs,
            line: line_at(self.text, span.start),
            files,
            seed: case.seed.unwrap_or(DEFAULT_SEED),
            seats: case.seats,
            options: case.options.iter().map(option).collect::<Loaded<_>>()?,
            steps,
            is_fallback: case.fallback,
        })
    }

    fn level(&mut self, level: &Text) -> Loaded<PackFiles> {
        let (name, listed) = (level.get_ref().trim(), &self.written.levels);
        if let Some(files) = listed.get(name) {
            return Ok(PackFiles::folder(files.iter().map(|(name, text)| (name, file_text(text)))));
        }
        if let Some(files) = self.levels.get(name) {
            return Ok(files.clone());
        }
        let shipped = || name.split_once('/').and_then(|(game, pack)| shipped_files(game, pack));
        let found =
            self.folder.level(name).or_else(|| shipped().map(Ok)).unwrap_or_else(|| {
                Err(self.missing("level", name, listed.keys().map(String::as_str)))
            });
        let files = found.map_err(|cause| self.fault(level.span(), cause))?;
        Ok(self.levels.entry(name.into()).or_insert(files).clone())
    }

    fn missing<'k>(&self, what: &str, name: &str, known: impl Iterator<Item = &'k str>) -> String {
        let cause = unknown(what, name, known);
        if cause.ends_with('?') {
            cause
        } else {
            format!("{cause}, {}", self.folder.where_sought())
        }
    }

    fn programs(&mut self) -> Loaded<Programs> {
        let written = self.written;
        let sketches = written.sketches.as_ref();
        if let Some(other) = sketches.filter(|it| !it.get_ref().eq_ignore_ascii_case("demolition"))
        {
            return Err(self.fault(other.span(), "sketches can be read only as \"demolition\""));
        }
        let variant = |it: &written::Variant| Variant {
            name: it.name.clone(),
            replacements: it
                .replace
                .clone()
                .into_iter()
                .filter(|(old, _)| !old.is_empty())
                .collect(),
        };
        let mut variants: Vec<_> = written.variant.iter().map(variant).collect();
        if variants.is_empty() {
            variants.push(Variant::default());
        }
        let probe = written.probe.as_ref().map(|probe| self.case(probe.span(), probe.get_ref()));
        let model = written.model.as_ref().map(|model| self.model(model, variants.len()));
        Ok(Programs {
            model: model.transpose()?,
            reads_sketches: sketches.is_some(),
            variants,
            probe: probe.transpose()?,
        })
    }

    fn model(&mut self, model: &Text, variants: usize) -> Loaded<Model> {
        let name = model.get_ref().trim();
        let built_in = game_named(name).map(|game| Ok(Source::BuiltIn(game)));
        let source = built_in.or_else(|| self.folder.model(name));
        let source = source.unwrap_or_else(|| Err(self.missing("built-in game", name, game_ids())));
        let source = source.map_err(|cause| self.fault(model.span(), cause))?;
        let is_shown = self.written.show_model.unwrap_or(matches!(source, Source::BuiltIn(_)));
        Ok(Model::new(source, line_at(self.text, model.span().start), !is_shown, variants))
    }
}

fn game_named(name: &str) -> Option<&'static dyn Game> {
    find_game(&name.trim().to_lowercase())
}

fn game_ids() -> impl Iterator<Item = &'static str> {
    GAMES.iter().map(|game| game.info().id)
}

/// Drops spaces after a file's opening quotes, which would give it a blank first line.
fn file_text(text: &str) -> &str {
    let first =
        text.split_once('\n').filter(|(line, _)| !line.is_empty() && line.trim().is_empty());
    first.map_or(text, |(_, rest)| rest)
}
