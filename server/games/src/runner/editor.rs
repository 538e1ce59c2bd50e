//! Shows and paints levels in the editor.

use labcade_game_api::editor::{Edit, Edited, Field, Item, LevelEditor, LevelView, Solution, Tool};
use labcade_shared::{
    movement::runner::{PLACE, VIEW_HEIGHT, WIDTH},
    scene::{Entity, Facing, Grid, Look, MAX_ENTITIES, Rect, SUBPIXELS},
};

use super::{
    Runner, hud,
    level::{Block, Difficulty, Level, THEMES, USUAL_HEIGHT},
    load::{self, MAX_HEIGHT, MAX_LENGTH},
    search::{Verdict, find_route},
    solve::LEVEL_STATES,
    thing::Kind,
};
use crate::{
    editing::{
        self,
        json_text::{Entry, JsonText, Step},
        overlaps, snap,
    },
    pack::{
        PackFiles, has_extension,
        json::{self, Node},
        natural_order,
    },
};

/// Ground is painted in columns this wide.
const COLUMN: i32 = 32;
/// Heights and things' places are multiples of this.
const STEP: i32 = 8;
/// Ground can be painted this far past the level's end, which lengthens it.
const REACH: i32 = 4_096;
const BLOCKS: Step = Step::Field("blocks");
const THINGS: Step = Step::Field("things");

pub struct Editor;

/// As much of a level's file as can be read. Each part keeps its index in the file's list.
struct Sketch {
    theme: &'static str,
    /// Each block, with its line.
    blocks: Vec<(Block, u32)>,
    /// Each block's right edge.
    ends: Vec<i32>,
    things: Vec<SketchedThing>,
}

struct SketchedThing {
    index: usize,
    kind: Kind,
    place: Rect,
    lift: i32,
    airborne: bool,
    line: u32,
}

impl Sketch {
    fn read(files: &PackFiles, level: &str) -> Option<Self> {
        let root = json::parse(level, &files.text(level).ok()?).ok()?;
        let number = |node: &Node, name, max: i32| {
            node.get(name)?.integer().map(|it| it.clamp(0, max.into()) as i32)
        };
        let word = |node: &Node, name| {
            Some(node.get(name)?.text()?.to_lowercase().replace([' ', '_'], "-"))
        };
        let list = |name| root.get(name).and_then(Node::items).unwrap_or_default();
        let theme = THEMES.into_iter().find(|it| word(&root, "theme").as_deref() == Some(*it));
        let mut sketch = Self {
            theme: theme.unwrap_or(THEMES[0]),
            blocks: Vec::new(),
            ends: Vec::new(),
            things: Vec::new(),
        };
        root.fields()?;
        for node in list("blocks") {
            let (width, height) =
                (number(node, "width", MAX_LENGTH)?, number(node, "height", MAX_HEIGHT)?);
            sketch.ends.push(Some(sketch.length() + width).filter(|&end| end <= MAX_LENGTH)?);
            sketch.blocks.push((Block { width, height }, node.line));
        }
        let thing = |(index, node): (usize, &Node)| {
            let name = word(node, "kind")?;
            let kind = Kind::ALL.into_iter().find(|it| it.name() == name)?;
            let (x, lift) =
                (number(node, "x", MAX_LENGTH)?, number(node, "lift", MAX_HEIGHT).unwrap_or(0));
            let (w, h) = kind.size();
            let place = Rect::new(x, sketch.floor(x) - lift - h, w, h);
            let airborne = node.get("airborne").and_then(Node::boolean).unwrap_or(false);
            Some(SketchedThing { index, kind, place, lift, airborne, line: node.line })
        };
        let things =
            list("things").iter().enumerate().filter_map(thing).take(MAX_ENTITIES).collect();
        Some(Self { things, ..sketch })
    }

    fn length(&self) -> i32 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Returns the y of the ground at an x, which over a pit is the bottom of the view.
    fn floor(&self, x: i32) -> i32 {
        let block = self.blocks.get(self.ends.partition_point(|&end| end <= x));
        VIEW_HEIGHT - block.map_or(0, |(block, _)| block.height)
    }

    fn plain_blocks(&self) -> Vec<Block> {
        self.blocks.iter().map(|(block, _)| *block).collect()
    }

    /// Returns the `x` and `lift` of a thing whose top left corner is put near a point. A hazard
    /// stands on the ground.
    fn settle(&self, kind: Kind, x: i32, y: i32) -> (i32, i32) {
        let x = snap(x, STEP).min(self.length() - 1).max(0);
        let lift = snap(self.floor(x) - y - kind.size().1, STEP).clamp(0, MAX_HEIGHT);
        (x, if kind.is_hazard() { 0 } else { lift })
    }

    fn entities(&self, level: &Level) -> Vec<Entity> {
        let themed = |kind, place, layer| Entity {
            state: self.theme.into(),
            facing: Facing::Left,
            look: Look { layer, ..Look::default() },
            ..Entity::new(0, kind, place)
        };
        let start = Entity::new(0, "player", level.start(Difficulty::named("")).rect());
        let mut entities = vec![Entity { facing: Facing::Right, ..start }];
        for (column, left_over) in level.ground.iter().zip((0..level.ground.len()).rev()) {
            let [left, right, top] =
                [column.left, column.right, column.top].map(|it| it / SUBPIXELS);
            entities.push(themed(
                "block",
                Rect::new(left, top, right - left, VIEW_HEIGHT - top),
                -1,
            ));
            entities.extend(
                (left_over == 0).then(|| themed("flag", Rect::new(left, top - 112, 32, 112), 0)),
            );
        }
        entities.extend(self.things.iter().map(|it| themed(it.kind.name(), it.place, 1)));
        entities
    }

    fn items(&self) -> Vec<Item> {
        let block =
            |(index, (&(Block { width, height }, line), end)): (usize, (&(Block, u32), &i32))| {
                let shown = if height == 0 { COLUMN } else { height };
                Item {
                    id: format!("block {index}"),
                    label: if height == 0 { "Pit" } else { "Ground" }.into(),
                    place: Rect::new(end - width, VIEW_HEIGHT - shown, width, shown),
                    line,
                    fields: vec![
                        Field::number("width", "Width", width, [1, MAX_LENGTH, COLUMN]),
                        Field::number("height", "Height", height, [0, MAX_HEIGHT, STEP]),
                    ],
                    ..Item::default()
                }
            };
        let thing = |thing: &SketchedThing| {
            let mut fields = vec![Field::number("lift", "Lift", thing.lift, [0, MAX_HEIGHT, STEP])];
            let airborne = Field::flag("airborne", "Airborne", thing.airborne);
            fields.extend((thing.kind == Kind::Hopper).then_some(airborne));
            let (id, label) = (format!("thing {}", thing.index), label(thing.kind).into());
            Item { id, label, place: thing.place, line: thing.line, fields, ..Item::default() }
        };
        let blocks = self.blocks.iter().zip(&self.ends).enumerate().take(MAX_ENTITIES).map(block);
        blocks.chain(self.things.iter().map(thing)).collect()
    }

    fn tools(&self) -> Vec<Tool> {
        let themed = |name: &str| {
            if self.theme == THEMES[0] {
                name.into()
            } else {
                format!("{name}.{}", self.theme).into()
            }
        };
        let ground = |id: &str, label: &str, sprite, badge, h, down| Tool {
            id: id.into(),
            label: label.into(),
            group: "Ground",
            sprite,
            badge,
            size: (COLUMN, h),
            snap: (COLUMN, down),
            repeats: true,
        };
        let thing = |kind: Kind| Tool {
            id: kind.name().into(),
            label: label(kind).into(),
            group: if kind.is_hazard() { "Hazards" } else { "Pickups" },
            sprite: if kind.is_hazard() { themed(kind.name()) } else { kind.name().into() },
            size: kind.size(),
            snap: (STEP, STEP),
            ..Tool::default()
        };
        let mut tools = vec![
            ground("ground", "Ground", themed("block"), "", COLUMN, STEP),
            ground("pit", "Pit", format!("sky.{}", self.theme).into(), "↓", VIEW_HEIGHT, 0),
        ];
        tools.extend(Kind::ALL.map(thing));
        tools
    }

    /// Makes an edit in the text, and returns the id of the item to select.
    fn apply(&self, json: &mut JsonText, edit: &Edit) -> Option<Option<String>> {
        let mut blocks = self.plain_blocks();
        match edit {
            Edit::Paint { tool, areas } => {
                if let Some(kind) = Kind::ALL.into_iter().find(|it| it.name() == tool) {
                    return self.add_thing(json, kind, *areas.last()?).map(Some);
                }
                // A stroke keeps the height at which it began, so that its ground is level.
                let height = (VIEW_HEIGHT - areas.first()?.y).clamp(STEP, VIEW_HEIGHT);
                let left = areas.iter().map(|it| it.x).min()?.max(0);
                let right = areas.iter().map(|it| it.x + it.w).max()?;
                let right = right.min(self.length() + REACH).min(MAX_LENGTH);
                if left < right {
                    blocks = painted(&blocks, left, right, if tool == "pit" { 0 } else { height });
                }
            }
            Edit::Erase { areas } => {
                let is_hit =
                    |it: &SketchedThing| areas.iter().any(|&area| overlaps(area, it.place));
                return self.remove_things(json, is_hit).map(|()| None);
            }
            Edit::Set { item: None, field, value } if field == "theme" => {
                return json.set(&[Step::Field("theme")], format!("\"{value}\"")).map(|()| None);
            }
            Edit::Set { item: None, value, .. } => {
                let (length, wanted) = (self.length(), value.parse().ok()?);
                let last =
                    blocks.iter().rfind(|it| it.height > 0).map_or(USUAL_HEIGHT, |it| it.height);
                blocks = match wanted > length {
                    true => painted(&blocks, length, wanted, last),
                    false => between(&blocks, 0, wanted),
                };
                self.remove_things(json, |it| it.place.x >= wanted)?;
            }
            Edit::Set { item: Some(item), field, value } => {
                let (list, index) = parse_id(item)?;
                json.set(&[list, Step::Index(index), Step::Field(field)], value)?;
                return Some(Some(item.clone()));
            }
            Edit::Remove { item } => {
                let (list, index) = parse_id(item)?;
                return json.edit_list(&[list], |it| drop(it.remove(index))).map(|()| None);
            }
            Edit::Move { item, x, y } => {
                let (list, index) = parse_id(item)?;
                let mut set =
                    |name, value| json.set(&[list, Step::Index(index), Step::Field(name)], value);
                if item.starts_with("block") {
                    set("height", snap(VIEW_HEIGHT - y, STEP).clamp(0, VIEW_HEIGHT))?;
                } else {
                    let thing = self.things.iter().find(|it| it.index == index)?;
                    let (x, lift) = self.settle(thing.kind, *x, *y);
                    set("x", x)?;
                    if lift != thing.lift && !thing.kind.is_hazard() {
                        set("lift", lift)?;
                    }
                }
                return Some(Some(item.clone()));
            }
        }
        write_blocks(json, &self.plain_blocks(), &blocks).map(|()| None)
    }

    /// Lists a new thing before the first one that is further right.
    fn add_thing(&self, json: &mut JsonText, kind: Kind, area: Rect) -> Option<String> {
        let (x, lift) = self.settle(kind, area.x, area.y);
        let lift = if lift == 0 { String::new() } else { format!(", \"lift\": {lift}") };
        let text = format!("{{\"kind\": \"{}\", \"x\": {x}{lift}}}", kind.name());
        let mut index = self.things.iter().find(|it| it.place.x > x).map(|it| it.index);
        json.edit_list(&[THINGS], |list| {
            list.insert(*index.get_or_insert(list.len()), Entry::New(text))
        })?;
        Some(format!("thing {}", index?))
    }

    fn remove_things(
        &self,
        json: &mut JsonText,
        goes: impl Fn(&SketchedThing) -> bool,
    ) -> Option<()> {
        json.edit_list(&[THINGS], |list| {
            self.things
                .iter()
                .rev()
                .filter(|it| goes(it))
                .for_each(|it| drop(list.remove(it.index)));
        })
    }
}

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::Coin => "Coin",
        Kind::Gem => "Gem",
        Kind::Spikes => "Spikes",
        Kind::Walker => "Walker",
        Kind::Hopper => "Hopper",
        Kind::Chaser => "Chaser",
        Kind::DoubleJump => "Double jump",
        Kind::Invincible => "Invincibility",
    }
}

fn parse_id(item: &str) -> Option<(Step<'static>, usize)> {
    let (list, index) = item.split_once(' ')?;
    Some((if list == "block" { BLOCKS } else { THINGS }, index.parse().ok()?))
}

/// Returns the parts of the blocks that lie between two values of x.
fn between(blocks: &[Block], left: i32, right: i32) -> Vec<Block> {
    let mut end = 0;
    let part = |block: &Block| {
        end += block.width;
        let width = end.min(right) - (end - block.width).max(left);
        (width > 0).then_some(Block { width, ..*block })
    };
    blocks.iter().filter_map(part).collect()
}

/// Gives a stretch one height. It joins any neighbour of that height, and a gap before it is a pit.
fn painted(blocks: &[Block], left: i32, right: i32, height: i32) -> Vec<Block> {
    let (mut before, mut after) = (between(blocks, 0, left), between(blocks, right, MAX_LENGTH));
    let gap = left - before.iter().map(|it| it.width).sum::<i32>();
    before.extend((gap > 0).then_some(Block { width: gap, height: 0 }));
    let mut width = right - left + before.pop_if(|it| it.height == height).map_or(0, |it| it.width);
    if after.first().is_some_and(|it| it.height == height) {
        width += after.remove(0).width;
    }
    [before, vec![Block { width, height }], after].concat()
}

/// Rewrites only the blocks that differ.
fn write_blocks(json: &mut JsonText, old: &[Block], new: &[Block]) -> Option<()> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let texts = json.items(&[BLOCKS]).unwrap_or_default();
    let entry = |(index, Block { width, height }): (usize, &Block)| {
        // A changed block is written in the style of the one whose place it takes.
        let model = texts.get(index).filter(|_| index < old.len() - end);
        let mut block = JsonText(model.map_or("{}", |it| it).into());
        block.set(&[Step::Field("width")], width)?;
        block.set(&[Step::Field("height")], height)?;
        Some(Entry::New(block.0))
    };
    let changed = new.iter().enumerate().take(new.len() - end).skip(start);
    let entries: Vec<_> = changed.map(entry).collect::<Option<_>>()?;
    json.edit_list(&[BLOCKS], |list| drop(list.splice(start..old.len() - end, entries)))
}

impl LevelEditor for Editor {
    fn levels(&self, files: &PackFiles) -> Vec<String> {
        let is_level = |path: &&str| {
            let text = editing::typed(files, path).filter(|_| has_extension(path, "json"));
            text.is_some_and(|text| text.to_ascii_lowercase().contains("\"blocks"))
        };
        let mut levels: Vec<_> = files.files().map(|(path, _)| path).filter(is_level).collect();
        levels.sort_by(|a, b| natural_order(a, b));
        levels.into_iter().map(String::from).collect()
    }

    fn view(&self, files: &PackFiles, level: &str) -> Option<LevelView> {
        let sketch = Sketch::read(files, level)?;
        let level = Level::new("".into(), sketch.theme, &sketch.plain_blocks(), &[]);
        // The flag stands past the end, and belongs in the picture.
        let bounds = Rect::new(0, 0, sketch.length() + 2 * COLUMN, VIEW_HEIGHT);
        let (stage, entities) = (hud::stage(&level, 1, false), sketch.entities(&level));
        Some(LevelView {
            scene: editing::scene(&Runner, files, &stage, bounds, Grid::default(), entities),
            bounds,
            tools: sketch.tools(),
            items: sketch.items(),
            fields: vec![
                Field::number("length", "Length", sketch.length(), [2 * PLACE, MAX_LENGTH, 320]),
                Field::choice("theme", "Theme", sketch.theme, &THEMES),
            ],
            can_solve: true,
            ..LevelView::default()
        })
    }

    fn apply(&self, files: &PackFiles, level: &str, edit: &Edit) -> Result<Edited, String> {
        let edited = || {
            let mut json = JsonText(editing::typed(files, level)?.into());
            let selected = Sketch::read(files, level)?.apply(&mut json, edit)?;
            Some(Edited::file(level, json.0, selected))
        };
        edited().ok_or_else(|| "That cannot be done until the file's errors are mended.".into())
    }

    fn solve(&self, files: &PackFiles, level: &str) -> Solution {
        let trial = self.trial(files, level);
        let levels = load::pack(&trial.files, &mut Default::default()).unwrap_or_default();
        let (pack, setup) = match editing::load(&Runner, trial) {
            Ok(loaded) => loaded,
            Err(refusal) => return *refusal,
        };
        let difficulty = Difficulty::named(setup.option("difficulty"));
        let (x, verdict) =
            match levels.first().map(|it| find_route(it, difficulty, &mut { LEVEL_STATES })) {
                Some(Verdict::Stuck(x)) => (x, "no run gets past"),
                Some(Verdict::Unknown(x)) => (x, "the search reached its limit at"),
                _ => {
                    return match pack.levels.solve(&setup) {
                        Ok(inputs) => editing::follow(&pack, &setup, &inputs),
                        Err(cause) => Solution::unknown(editing::sentence(&cause)),
                    };
                }
            };
        let message = format!("On {}, {verdict} x = {x}.", difficulty.name);
        Solution { stuck: vec![Rect::new(x, 0, WIDTH, VIEW_HEIGHT)], ..Solution::unknown(message) }
    }
}
