//! Reads level files.

use std::{collections::BTreeSet, ops::RangeInclusive};

use labcade_shared::movement::runner::PLACE;
use unicode_normalization::UnicodeNormalization;

use super::{
    level::{Block, Level, THEMES},
    thing::{Kind, Placement},
};
use crate::{
    game::Likeness,
    level_files::{LevelFiles, is_tiled_json},
    pack::{
        PackFiles, Report, closest_name, file_name, has_extension,
        json::{self, Node},
    },
};

/// The longest level, in pixels. That is over an hour's run, and far short of overflowing a
/// position in sub-pixels.
pub const MAX_LENGTH: i32 = 1_000_000;
/// The greatest height of a block or a lift, in pixels.
pub const MAX_HEIGHT: i32 = 1_000;
/// The most things within [`DENSITY_SPAN`] pixels, which bounds the work of a tick.
const MAX_DENSE_THINGS: usize = 500;
const DENSITY_SPAN: i32 = 1_000;
/// The most characters of a level's name that fit in the HUD.
const MAX_NAME_CHARS: usize = 24;

pub fn level_files(source: &PackFiles) -> LevelFiles<'_> {
    LevelFiles::find(source, &["json"], likeness)
}

/// Judges a file by the words in it, so that one with broken JSON is still recognised.
fn likeness(file: &str, text: &str) -> Likeness {
    let text = text.to_lowercase();
    let has = |field: &str| text.contains(&format!("\"{field}\""));
    if is_tiled_json(&text) {
        Likeness::None
    } else if has("blocks") {
        Likeness::Certain
    } else if has("things") || has("theme") || (has("width") && has("height")) {
        Likeness::Likely
    } else if has_extension(file, "json") {
        Likeness::Possible
    } else {
        Likeness::None
    }
}

pub fn pack(source: &PackFiles, report: &mut Report) -> Option<Vec<Level>> {
    let files = level_files(source);
    if files.is_empty() {
        report.error("json", "", None, "the pack has no level: add a .json file");
        return None;
    }
    let levels = files.read("level", report, |file, report| Reader { file, report }.level(source));
    levels.first()?;
    report.summarise("length", levels.iter().map(|level| i64::from(level.length)).sum::<i64>());
    report.summarise("things", levels.iter().map(|level| level.things.len()).sum::<usize>());
    report.summarise("levels", levels.len());
    let themes: BTreeSet<_> = levels.iter().map(|level| level.theme).collect();
    report.summarise("themes", themes.len());
    let kinds = || levels.iter().flat_map(|level| &level.things).map(|thing| thing.kind);
    report.summarise("treasure", kinds().filter(|kind| kind.worth() > 0).count());
    report.summarise("enemies", kinds().filter(|kind| kind.is_enemy()).count());
    report.summarise("pits", levels.iter().map(Level::pits).sum::<usize>());
    Some(levels)
}

/// Collects without stopping at a fault, so that all are reported at once.
fn collect_all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

struct Reader<'a> {
    file: &'a str,
    report: &'a mut Report,
}

impl Reader<'_> {
    fn level(&mut self, source: &PackFiles) -> Option<Level> {
        let root = json::read(source, self.file, self.report)?;
        self.object(&root, "a level", &["name", "theme", "blocks", "things"])?;
        let theme = root.get("theme").map_or(Some(0), |it| self.choice(it, "theme", &THEMES));
        let blocks = self.blocks(&root);
        let length = blocks.as_ref().map_or(MAX_LENGTH, |it| it.iter().map(|it| it.width).sum());
        let things = root.get("things").map_or(Some(Vec::new()), |it| self.things(it, length));

        let bare = file_name(self.file);
        let stem = bare.rsplit_once('.').map_or(bare, |(stem, _)| stem);
        let name =
            root.get("name").and_then(Node::text).filter(|it| !it.is_empty()).unwrap_or(stem);
        let printable = name.nfc().map(|c| if c.is_control() { ' ' } else { c });
        let name = printable.take(MAX_NAME_CHARS).collect();
        let level = Level::new(name, THEMES.get(theme?)?, &blocks?, &things?);
        Some(Level { file: self.file.into(), ..level })
    }

    fn blocks(&mut self, root: &Node) -> Option<Vec<Block>> {
        let list = self.field(root, "a level", "blocks")?;
        let blocks = collect_all(self.list(list, "blocks")?.iter().map(|node| self.block(node)))?;
        let length: i64 = blocks.iter().map(|block| i64::from(block.width)).sum();
        if length <= PLACE.into() {
            let cause = format!("the blocks end at x = {length}, but the runner starts at {PLACE}");
            return self.fault(list, cause);
        }
        if length > MAX_LENGTH.into() {
            let cause = format!("the level is {length} px long, past the limit of {MAX_LENGTH}");
            return self.fault(list, cause);
        }
        Some(blocks)
    }

    fn block(&mut self, node: &Node) -> Option<Block> {
        self.object(node, "a block", &["width", "height"])?;
        let width = self.pixels(node, "a block", "width", 1..=MAX_LENGTH);
        let height = self.pixels(node, "a block", "height", 0..=MAX_HEIGHT);
        Some(Block { width: width?, height: height? })
    }

    fn things(&mut self, list: &Node, length: i32) -> Option<Vec<Placement>> {
        let nodes = self.list(list, "things")?;
        let mut things = collect_all(nodes.iter().map(|node| self.thing(node, length)))?;
        things.sort_by_key(|thing| thing.x);
        let mut spans = things.iter().zip(things.iter().skip(MAX_DENSE_THINGS));
        if let Some((first, _)) = spans.find(|(first, last)| last.x - first.x < DENSITY_SPAN) {
            let limit = format!("the limit of {MAX_DENSE_THINGS} in {DENSITY_SPAN} px");
            return self.fault(list, format!("the things from x = {} are past {limit}", first.x));
        }
        Some(things)
    }

    fn thing(&mut self, node: &Node, length: i32) -> Option<Placement> {
        self.object(node, "a thing", &["kind", "x", "lift", "airborne"])?;
        let kind = self.field(node, "a thing", "kind");
        let kind = kind.and_then(|kind| self.choice(kind, "kind", &Kind::ALL.map(Kind::name)));
        let x = self.pixels(node, "a thing", "x", 0..=length);
        let lift = match node.get("lift") {
            Some(_) => self.pixels(node, "a thing", "lift", 0..=MAX_HEIGHT),
            None => Some(0),
        };
        let airborne = node.get("airborne").map_or(Some(false), |it| {
            it.boolean().or_else(|| self.fault(it, format!("airborne is true or false, not {it}")))
        });
        Some(Placement { kind: *Kind::ALL.get(kind?)?, x: x?, lift: lift?, airborne: airborne? })
    }

    /// Checks that a value is an object. Unknown fields are ignored, with a warning if one looks
    /// like a misspelling of a missing field.
    fn object(&mut self, node: &Node, what: &str, known: &[&str]) -> Option<()> {
        let Some(fields) = node.fields() else {
            return self.fault(node, format!("{what} is an object in braces, not {node}"));
        };
        let missing: Vec<_> = known.iter().copied().filter(|it| node.get(it).is_none()).collect();
        for (name, value) in fields {
            let name = name.trim().to_lowercase();
            if name.len() > 1
                && !known.contains(&name.as_str())
                && let Some(meant) = closest_name(&name, missing.iter().copied())
            {
                let message = format!("the field {name:?} is ignored; did you mean {meant:?}?");
                self.report.warn("unknown-field", self.file, Some(value.line), message);
            }
        }
        Some(())
    }

    fn field<'n>(&mut self, node: &'n Node, what: &str, name: &str) -> Option<&'n Node> {
        node.get(name).or_else(|| self.fault(node, format!("{what} needs the field {name:?}")))
    }

    fn list<'n>(&mut self, node: &'n Node, name: &str) -> Option<&'n [Node]> {
        node.items().or_else(|| self.fault(node, format!("{name} is a list, not {node}")))
    }

    fn pixels(
        &mut self,
        node: &Node,
        what: &str,
        name: &str,
        range: RangeInclusive<i32>,
    ) -> Option<i32> {
        let node = self.field(node, what, name)?;
        let number = node.integer().and_then(|number| i32::try_from(number).ok());
        number.filter(|number| range.contains(number)).or_else(|| {
            let (least, most) = range.into_inner();
            self.fault(node, format!("{name} is a whole number from {least} to {most}, not {node}"))
        })
    }

    /// Returns the index of a word among those allowed.
    fn choice(&mut self, node: &Node, name: &str, words: &[&str]) -> Option<usize> {
        let word = node.text().unwrap_or_default().to_lowercase().replace([' ', '_'], "-");
        words.iter().position(|known| *known == word).or_else(|| {
            let hint = closest_name(&word, words.iter().copied());
            let hint = hint.map(|it| format!("; did you mean {it:?}?")).unwrap_or_default();
            self.fault(node, format!("{name} is one of {}, not {node}{hint}", words.join(", ")))
        })
    }

    fn fault<T>(&mut self, node: &Node, message: String) -> Option<T> {
        self.report.error("bad-value", self.file, Some(node.line), message);
        None
    }
}
