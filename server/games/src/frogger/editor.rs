//! Shows and paints boards in the editor.

use std::sync::Arc;

use labcade_game_api::editor::{Edit, Edited, Field, Item, LevelEditor, LevelView, Solution, Tool};
use labcade_shared::scene::{MAX_ENTITIES, Rect, Scene};

use super::{
    DIFFICULTIES, Frogger,
    board::{Board, CELL_PIXELS as CELL, Role},
    fields::{Parser, pair},
    gameplay::{FroggerMatch, MatchSettings},
    load::CHECK_BUDGET,
    parse::TYPES,
    solve::solve,
};
use crate::{
    editing::{
        self,
        json_text::{
            Entry, JsonText,
            Step::{self, Field as Named, Index},
        },
        overlaps, snap,
    },
    game::Match,
    pack::{
        PackFiles, Report, has_extension,
        json::{self, Node},
        natural_order,
    },
};

const MAX_COLS: i32 = 80;
const MAX_LANES: i32 = 22;
const LANES: Step = Named("lanes");
const OBJECTS: Step = Named("objects");
const START: &str = "start";
const GROUNDS: [(&str, &str); 5] = [
    ("grass", "Grass"),
    ("road", "Road"),
    ("water", "Water"),
    ("boulevard", "Boulevard"),
    ("hedge", "Hedge"),
];
/// Each object's type, label, group and sprite, and its cells if its type has no width of its own.
const PALETTE: [(&str, &str, &str, &str, i32); 11] = [
    ("vehicle", "Buggy", "Traffic", "buggy1.right", 1),
    ("car1", "Car", "Traffic", "car1.right", 0),
    ("car4", "Other car", "Traffic", "car4.right", 0),
    ("truck1", "Truck", "Traffic", "truck1.right", 0),
    ("trailer1", "Trailer", "Traffic", "trailer1.right", 0),
    ("snake", "Snake", "Traffic", "snake", 1),
    ("log", "Log", "River", "log", 3),
    ("turtles", "Turtles", "River", "turtles", 3),
    ("alligator", "Alligator", "River", "alligator", 3),
    ("exit", "Home", "Start and homes", "exit", 0),
    ("open", "Gap", "Start and homes", "open", 0),
];

pub struct Editor;

/// As much of a board's file as can be read. Each part keeps its index in the file's list.
struct Sketch<'a> {
    cols: i32,
    start: (i32, i32),
    lanes: &'a [Node],
}

struct SketchedObject<'a> {
    index: usize,
    kind: &'static str,
    role: Role,
    place: Rect,
    node: &'a Node,
}

fn word(node: &Node, field: &str) -> String {
    node.get(field).and_then(Node::text).unwrap_or_default().to_lowercase()
}

fn number(node: &Node, field: &str, factor: i32) -> Option<i32> {
    node.get(field)?.scaled(factor).map(|it| it.clamp(-100_000, 100_000) as i32)
}

fn belongs(role: Role, ground: &str) -> bool {
    match role {
        Role::Home | Role::Gap => ground == "hedge",
        Role::Vehicle => !matches!(ground, "water" | "hedge"),
        Role::Snake => ground != "hedge",
        _ => ground == "water",
    }
}

fn title(word: &str) -> String {
    editing::sentence(word).trim_end_matches('.').into()
}

fn parse(files: &PackFiles, level: &str) -> Option<Node> {
    json::parse(level, &files.text(level).ok()?).ok()
}

impl<'a> Sketch<'a> {
    fn read(root: &'a Node) -> Option<Self> {
        let (cols, _) =
            pair(root.get("size")?).filter(|(cols, _)| (1..=i64::from(MAX_COLS)).contains(cols))?;
        let lanes =
            root.get("lanes")?.items().filter(|it| (1..=MAX_LANES as usize).contains(&it.len()))?;
        let (col, lane) = root.get(START).and_then(pair).unwrap_or_default();
        let start = (col.clamp(0, cols - 1) as i32, lane.clamp(0, lanes.len() as i64 - 1) as i32);
        Some(Self { cols: cols as i32, start, lanes })
    }

    fn row(&self, lane: usize) -> Rect {
        Rect::new(0, (self.lanes.len() - 1 - lane) as i32 * CELL, self.cols * CELL, CELL)
    }

    /// Returns the lane nearest to a box of one lane's height with this top edge.
    fn lane_at(&self, top: i32) -> usize {
        let last = self.lanes.len() as i32 - 1;
        (last - snap(top, CELL) / CELL).clamp(0, last) as usize
    }

    fn objects(&self, lane: usize) -> impl Iterator<Item = SketchedObject<'a>> + use<'a> {
        let (row, list) = (self.row(lane), self.lanes[lane].get("objects").and_then(Node::items));
        list.unwrap_or_default().iter().enumerate().take(MAX_ENTITIES).filter_map(
            move |(index, node)| {
                let name = word(node, "type");
                let &(kind, (role, width)) = TYPES.iter().find(|(kind, _)| *kind == name)?;
                let w = width.or_else(|| number(node, "length", CELL)).unwrap_or(CELL).max(1);
                let x = number(node, "position", CELL)? + CELL / 2 - w / 2;
                Some(SketchedObject { index, kind, role, place: Rect { x, w, ..row }, node })
            },
        )
    }

    fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (lane, node) in self.lanes.iter().enumerate() {
            let (ground, speed) = (word(node, "type"), number(node, "speed", 1).unwrap_or(0));
            let mut fields = vec![Field::number("speed", "Speed", speed, [-3_840, 3_840, 32])];
            let limit = Field::number(
                "limit",
                "Seconds",
                number(node, "limit", 1).unwrap_or(10),
                [1, 3_600, 1],
            );
            fields.extend((ground == "boulevard").then_some(limit));
            let badge = match speed {
                0 => String::new(),
                ..0 => format!("← {}", -speed),
                _ => format!("{speed} →"),
            };
            let (id, label) =
                (lane.to_string(), format!("{} lane", title(&format!("{ground:.20}"))));
            items.push(Item { id, label, badge, place: self.row(lane), line: node.line, fields });
        }
        for lane in 0..self.lanes.len() {
            items.extend(self.objects(lane).map(|object| Item {
                id: format!("{lane} {}", object.index),
                label: if object.role == Role::Home { "Home".into() } else { title(object.kind) },
                place: object.place,
                line: object.node.line,
                fields: object.fields(),
                ..Item::default()
            }));
        }
        items.truncate(MAX_ENTITIES);
        items
    }

    fn start_item(&self, root: &Node) -> Item {
        let place = Rect { x: self.start.0 * CELL, w: CELL, ..self.row(self.start.1 as usize) };
        let line = root.get(START).unwrap_or(root).line;
        Item { id: START.into(), label: "Start".into(), place, line, ..Item::default() }
    }

    fn tools(&self) -> Vec<Tool> {
        let tool = |id: &str, label: &str, group, sprite: &str, width, across| Tool {
            id: id.into(),
            label: label.into(),
            group,
            sprite: sprite.into(),
            size: (width, CELL),
            snap: (across, CELL),
            repeats: across == 0,
            ..Tool::default()
        };
        let grounds = GROUNDS.map(|(id, label)| tool(id, label, "Lanes", id, self.cols * CELL, 0));
        let objects = PALETTE.map(|(id, label, group, sprite, cells)| {
            let (role, width) = role_and_width(id, cells);
            tool(
                id,
                label,
                group,
                sprite,
                width,
                if belongs(role, "hedge") { CELL } else { CELL / 2 },
            )
        });
        let start = tool(START, "Start", "Start and homes", "player", CELL, CELL);
        grounds.into_iter().chain(objects).chain([start]).collect()
    }

    /// Finds the lane and the `position` for an object whose top left corner is put near a point.
    fn settle(&self, role: Role, place: Rect) -> Result<(usize, String), &'static str> {
        let lane = self.lane_at(place.y);
        if !belongs(role, &word(&self.lanes[lane], "type")) {
            return Err(match role {
                Role::Home | Role::Gap => "That goes in a hedge lane.",
                Role::Vehicle | Role::Snake => "That goes on a road, a boulevard or grass.",
                _ => "That goes in a water lane.",
            });
        }
        let left = place.x + place.w / 2 - CELL / 2;
        let halves = match role {
            Role::Home | Role::Gap => 2 * (snap(left, CELL) / CELL).clamp(0, self.cols - 1),
            _ => (snap(left, CELL / 2) / (CELL / 2)).clamp(-8, 2 * self.cols + 6),
        };
        let (sign, half) =
            (if halves < 0 { "-" } else { "" }, if halves % 2 == 0 { "" } else { ".5" });
        Ok((lane, format!("{sign}{}{half}", halves.abs() / 2)))
    }

    /// Makes an edit in the text, and returns the id of the item to select.
    fn apply(&self, json: &mut JsonText, edit: &Edit) -> Result<Option<String>, &'static str> {
        const BROKEN: &str = "That cannot be done until the file's errors are mended.";
        let done = |outcome: Option<()>| outcome.map(|()| None).ok_or(BROKEN);
        match edit {
            Edit::Paint { tool, areas } => {
                let area = *areas.last().ok_or(BROKEN)?;
                let Some(&(kind, .., cells)) = PALETTE.iter().find(|(id, ..)| id == tool) else {
                    if tool == START {
                        return done(self.move_start(json, area.x, area.y));
                    }
                    let is_hit =
                        |&lane: &usize| areas.iter().any(|&it| overlaps(it, self.row(lane)));
                    let mut lanes = (0..self.lanes.len()).filter(is_hit);
                    return done(lanes.try_for_each(|lane| self.set_ground(json, lane, tool)));
                };
                let (lane, position) = self.settle(role_and_width(kind, cells).0, area)?;
                let length =
                    if cells == 0 { String::new() } else { format!(", \"length\": {cells}") };
                let text = format!("{{\"type\": \"{kind}\", \"position\": {position}{length}}}");
                add_object(json, lane, text).map(Some).ok_or(BROKEN)
            }
            Edit::Erase { areas } => done((0..self.lanes.len()).try_for_each(|lane| {
                self.remove_objects(json, lane, |it| {
                    areas.iter().any(|&area| overlaps(area, it.place))
                })
            })),
            Edit::Move { item, x, y } => match parse_id(item) {
                None => self.move_start(json, *x, *y).map(|()| Some(START.into())).ok_or(BROKEN),
                Some((from, None)) => {
                    let to = self.lane_at(*y);
                    done(json.edit_list(&[LANES], |list| {
                        let lane = list.remove(from);
                        list.insert(to, lane);
                    }))?;
                    Ok(Some(to.to_string()))
                }
                Some((from, Some(index))) => {
                    let object = self.objects(from).find(|it| it.index == index).ok_or(BROKEN)?;
                    let (to, position) =
                        self.settle(object.role, Rect { x: *x, y: *y, ..object.place })?;
                    let path = [LANES, Index(from), OBJECTS, Index(index), Named("position")];
                    done(json.set(&path, position))?;
                    if to == from {
                        return Ok(Some(item.clone()));
                    }
                    let text = json.get(&path[..4]).ok_or(BROKEN)?.into();
                    done(self.remove_objects(json, from, |it| it.index == index))?;
                    add_object(json, to, text).map(Some).ok_or(BROKEN)
                }
            },
            Edit::Remove { item } => match parse_id(item) {
                None => Err("A board needs its start."),
                Some((_, None)) if self.lanes.len() == 1 => Err("A board needs a lane."),
                Some((lane, None)) => done(self.change_lanes(json, |list| drop(list.remove(lane)))),
                Some((lane, index)) => {
                    done(self.remove_objects(json, lane, |it| Some(it.index) == index))
                }
            },
            Edit::Set { item: None, field, value } => {
                let count: usize = value.parse().map_err(|_| BROKEN)?;
                if field == "columns" {
                    done(json.set(&[Named("size"), Index(0)], count))?;
                    let is_inside = self.start.0 < count as i32;
                    return if is_inside {
                        Ok(None)
                    } else {
                        done(json.set(&[Named(START), Index(0)], count - 1))
                    };
                }
                // Lanes come and go just below the top one, which usually holds the homes.
                done(self.change_lanes(json, |list| {
                    let top = list.pop();
                    list.resize(count - 1, Entry::New(r#"{"type": "grass"}"#.into()));
                    list.extend(top);
                }))
            }
            Edit::Set { item: Some(item), field, value } => {
                let (lane, index) = parse_id(item).ok_or(BROKEN)?;
                let object = index.into_iter().flat_map(|index| [OBJECTS, Index(index)]);
                let path: Vec<_> =
                    [LANES, Index(lane)].into_iter().chain(object).chain([Named(field)]).collect();
                json.set(&path, value).map(|()| Some(item.clone())).ok_or(BROKEN)
            }
        }
    }

    fn move_start(&self, json: &mut JsonText, x: i32, y: i32) -> Option<()> {
        let (col, lane) = ((snap(x, CELL) / CELL).clamp(0, self.cols - 1), self.lane_at(y));
        let in_place = json
            .set(&[Named(START), Index(0)], col)
            .and_then(|()| json.set(&[Named(START), Index(1)], lane));
        in_place.or_else(|| json.set(&[Named(START)], format!("[{col}, {lane}]")))
    }

    /// Changes a lane's type. What cannot be on the new ground goes, and roads and rivers move.
    fn set_ground(&self, json: &mut JsonText, lane: usize, ground: &str) -> Option<()> {
        if word(&self.lanes[lane], "type") == ground {
            return Some(());
        }
        json.set(&[LANES, Index(lane), Named("type")], format!("\"{ground}\""))?;
        let moves = number(&self.lanes[lane], "speed", 1).is_some_and(|speed| speed != 0);
        if moves != matches!(ground, "road" | "water") {
            let speed = if moves { 0 } else { [CELL, -CELL][lane % 2] };
            json.set(&[LANES, Index(lane), Named("speed")], speed)?;
        }
        let stays = |role| belongs(role, ground) && (role != Role::Vehicle || ground == "road");
        self.remove_objects(json, lane, |it| !stays(it.role))
    }

    /// Changes the list of lanes, and keeps `size` and `start` in step with it.
    fn change_lanes(
        &self,
        json: &mut JsonText,
        change: impl FnOnce(&mut Vec<Entry>),
    ) -> Option<()> {
        json.edit_list(&[LANES], change)?;
        let count = json.items(&[LANES])?.len() as i32;
        json.set(&[Named("size"), Index(1)], count)?;
        if self.start.1 < count { Some(()) } else { json.set(&[Named(START), Index(1)], count - 1) }
    }

    fn remove_objects(
        &self,
        json: &mut JsonText,
        lane: usize,
        goes: impl Fn(&SketchedObject) -> bool,
    ) -> Option<()> {
        let indices: Vec<_> = self.objects(lane).filter(goes).map(|it| it.index).collect();
        if indices.is_empty() {
            return Some(());
        }
        json.edit_list(&[LANES, Index(lane), OBJECTS], |list| {
            indices.iter().rev().for_each(|&index| drop(list.remove(index)));
        })
    }
}

impl SketchedObject<'_> {
    fn fields(&self) -> Vec<Field> {
        let flag = |id, label, by_default| {
            Field::flag(
                id,
                label,
                self.node.get(id).map_or(by_default, |it| it.boolean() != Some(false)),
            )
        };
        let cells = |id, label, min| {
            Field::number(id, label, number(self.node, id, 1).unwrap_or(min), [min, MAX_COLS, 1])
        };
        let takes_length =
            TYPES.iter().any(|&(kind, (_, width))| kind == self.kind && width.is_none());
        let own = match self.role {
            Role::Log => vec![flag("girl", "Girl frog", false)],
            Role::Turtles => vec![flag("dive", "Dives", true)],
            Role::Alligator => vec![flag("mouth", "Bites", true), flag("deadly", "Deadly", false)],
            Role::Snake => vec![cells("patrol", "Patrol", 0)],
            Role::Home => vec![flag("visit", "Alligator visits", false)],
            Role::Vehicle | Role::Gap => Vec::new(),
        };
        takes_length.then(|| cells("length", "Length", 1)).into_iter().chain(own).collect()
    }
}

fn role_and_width(kind: &str, cells: i32) -> (Role, i32) {
    let known = TYPES.iter().find(|(name, _)| *name == kind).map(|(_, facts)| *facts);
    known.map_or((Role::Vehicle, CELL), |(role, width)| (role, width.unwrap_or(cells * CELL)))
}

/// Reads the id of a lane or of an object in it. The start has neither.
fn parse_id(item: &str) -> Option<(usize, Option<usize>)> {
    let mut numbers = item.split(' ').map(|it| it.parse().ok());
    Some((numbers.next()??, numbers.next().flatten()))
}

fn add_object(json: &mut JsonText, lane: usize, text: String) -> Option<String> {
    let path = [LANES, Index(lane), OBJECTS];
    json.edit_list(&path, |list| list.push(Entry::New(text)))?;
    Some(format!("{lane} {}", json.items(&path)?.len() - 1))
}

/// Starts a match on a board, with a stand-in for each value that has an error.
fn start_match(level: &str, root: &Node, sketch: &Sketch) -> Option<FroggerMatch> {
    let board = Parser::new(level, &mut Report::default()).board(root);
    let board = Board { cols: sketch.cols, start: sketch.start, ..board };
    let difficulty = board.difficulty.unwrap_or(DIFFICULTIES[0]);
    FroggerMatch::new(
        vec![Arc::new(board)],
        MatchSettings { by_turns: false, difficulty, seats: 1 },
    )
}

impl LevelEditor for Editor {
    fn levels(&self, files: &PackFiles) -> Vec<String> {
        let is_board = |path: &&str| {
            let text = editing::typed(files, path).filter(|_| has_extension(path, "json"));
            text.is_some_and(|text| text.to_ascii_lowercase().contains("\"lanes"))
        };
        let mut boards: Vec<_> = files.files().map(|(path, _)| path).filter(is_board).collect();
        boards.sort_by(|a, b| natural_order(a, b));
        boards.into_iter().map(String::from).collect()
    }

    fn view(&self, files: &PackFiles, level: &str) -> Option<LevelView> {
        let root = parse(files, level)?;
        let sketch = Sketch::read(&root)?;
        let mut drawn = Scene::default();
        start_match(level, &root, &sketch)?.draw(&mut drawn);
        let bounds = drawn.grid.bounds();
        let mut items = sketch.items();
        items.push(sketch.start_item(&root));
        Some(LevelView {
            scene: editing::scene(
                &Frogger,
                files,
                &drawn.stage,
                bounds,
                drawn.grid,
                drawn.entities,
            ),
            bounds,
            cell: CELL,
            tools: sketch.tools(),
            items,
            fields: vec![
                Field::number("columns", "Columns", sketch.cols, [1, MAX_COLS, 1]),
                Field::number("lanes", "Lanes", sketch.lanes.len() as i32, [2, MAX_LANES, 1]),
            ],
            can_solve: true,
            ..LevelView::default()
        })
    }

    fn apply(&self, files: &PackFiles, level: &str, edit: &Edit) -> Result<Edited, String> {
        let unreadable = "This board cannot be read.";
        let root = parse(files, level).ok_or(unreadable)?;
        let mut json = JsonText(editing::typed(files, level).ok_or(unreadable)?.into());
        let selected = Sketch::read(&root).ok_or(unreadable)?.apply(&mut json, edit)?;
        Ok(Edited::file(level, json.0, selected))
    }

    fn solve(&self, files: &PackFiles, level: &str) -> Solution {
        let (pack, setup) = match editing::load(&Frogger, self.trial(files, level)) {
            Ok(loaded) => loaded,
            Err(refusal) => return *refusal,
        };
        let solution = || {
            let root = parse(files, level)?;
            let sketch = Sketch::read(&root)?;
            Some(match solve(start_match(level, &root, &sketch)?, &mut { CHECK_BUDGET }) {
                Ok(inputs) => editing::follow(&pack, &setup, &inputs),
                Err(failure) => {
                    let lane = (failure.lane as usize + 1).min(sketch.lanes.len() - 1);
                    let message = editing::sentence(&failure.message);
                    Solution { stuck: vec![sketch.row(lane)], ..Solution::unknown(message) }
                }
            })
        };
        solution().unwrap_or_else(|| Solution::unknown("This board cannot be read."))
    }
}
