//! Reads one board's JSON, reporting every fault.

use labcade_shared::scene::{MAX_ENTITIES, SUBPIXELS};

use super::{
    DIFFICULTIES,
    board::{Board, CELL, CELL_PER_TURN, CELL_PIXELS, Cycle, Ground, Lane, Object, Role, TURN},
    fields::{Parser, pair},
};
use crate::pack::json::Node;

const MAX_COLS: i64 = 80;
const MAX_LANES: i64 = 22;
/// The top speed is one cell a tick, since anything faster could pass through a frog.
const MAX_SPEED: i32 = CELL_PIXELS * TURN as i32;
const MAX_CELLS_AWAY: i32 = 1_000;
const MAX_LIVES: i32 = 99;
const MAX_SECONDS: i32 = 3_600;
/// The most objects, which is a scene's limit less the four frogs of a race.
const MAX_OBJECTS: usize = MAX_ENTITIES - 4;
const DEFAULT_LIMIT_SECONDS: u32 = 10;
const DEFAULT_CYCLE: Cycle = Cycle { every: 8, lasts: 2, offset: 0 };

const BOARD_FIELDS: [&str; 9] =
    ["size", "start", "offscreen", "lanes", "difficulty", "jump", "lives", "clock", "version"];
const LANE_FIELDS: [&str; 4] = ["type", "speed", "objects", "limit"];
const OBJECT_FIELDS: [&str; 9] =
    ["type", "position", "length", "dive", "mouth", "visit", "patrol", "girl", "deadly"];
const CYCLE_FIELDS: [&str; 3] = ["every", "for", "offset"];

const GROUNDS: [(&str, Ground); 5] = [
    ("grass", Ground::Grass),
    ("road", Ground::Road),
    ("water", Ground::Water),
    ("hedge", Ground::Hedge),
    ("boulevard", Ground::Boulevard { limit: DEFAULT_LIMIT_SECONDS * TURN }),
];

/// Each type's role and width in pixels. A type with no width takes a `length`.
pub const TYPES: [(&str, (Role, Option<i32>)); 26] = [
    ("car1", (Role::Vehicle, Some(114))),
    ("car2", (Role::Vehicle, Some(114))),
    ("car3", (Role::Vehicle, Some(114))),
    ("car4", (Role::Vehicle, Some(114))),
    ("car5", (Role::Vehicle, Some(114))),
    ("car6", (Role::Vehicle, Some(114))),
    ("truck1", (Role::Vehicle, Some(154))),
    ("truck2", (Role::Vehicle, Some(154))),
    ("truck3", (Role::Vehicle, Some(154))),
    ("trailer1", (Role::Vehicle, Some(260))),
    ("trailer2", (Role::Vehicle, Some(260))),
    ("flatbed", (Role::Vehicle, Some(265))),
    ("bigcar", (Role::Vehicle, Some(112))),
    ("log1", (Role::Log, Some(64))),
    ("log2", (Role::Log, Some(128))),
    ("log3", (Role::Log, Some(192))),
    ("log4", (Role::Log, Some(256))),
    ("log5", (Role::Log, Some(320))),
    ("biglog", (Role::Log, Some(128))),
    ("exit", (Role::Home, Some(64))),
    ("open", (Role::Gap, Some(64))),
    ("vehicle", (Role::Vehicle, None)),
    ("log", (Role::Log, None)),
    ("turtles", (Role::Turtles, None)),
    ("alligator", (Role::Alligator, None)),
    ("snake", (Role::Snake, None)),
];

impl Parser<'_> {
    pub fn board(mut self, root: &Node) -> Board {
        self.warn_of_misspelt_fields(root, &BOARD_FIELDS);
        let listed = self.required(root, "lanes", "bad-size").map(|node| self.list(node, "lanes"));
        let size = self.size(root, listed);
        let lanes: Vec<_> = listed.unwrap_or_default().iter().map(|it| self.lane(it)).collect();
        // The default `offscreen` is far enough for the longest object to wrap out of sight.
        let longest = lanes.iter().flat_map(|lane| &lane.objects).map(|it| it.width).max();
        let offscreen = self.number(root, "offscreen", CELL, 0..=MAX_CELLS_AWAY);
        let board = Board {
            file: self.file.into(),
            cols: size.map_or(1, |(cols, _)| cols as i32),
            start: self.start(root, size).unwrap_or_default(),
            offscreen: offscreen.unwrap_or((longest.unwrap_or(0) / (2 * CELL) + 1) * CELL),
            difficulty: root.get("difficulty").and_then(|node| {
                let known = DIFFICULTIES.map(|name| (name, ()));
                self.choice(node, "difficulty", "bad-value", &known).map(|(name, ())| name)
            }),
            jump: self.integer(root, "jump", 2..=5),
            lives: self.integer(root, "lives", 1..=MAX_LIVES).map(|lives| lives as u8),
            own_clock: self
                .number(root, "clock", TURN as i32, 1..=MAX_SECONDS)
                .map(i32::unsigned_abs),
            clock: None,
            lanes,
        };
        if board.homes().next().is_none() {
            let message = "there is no home; put an \"exit\" in a \"hedge\" lane";
            self.report.error("no-home", self.file, None, message);
        }
        if self.objects + board.objects().filter(|(it, ..)| it.girl).count() > MAX_OBJECTS {
            let message = "there are too many objects for the limit of 2,000 things in a room";
            self.report.error("bad-value", self.file, None, message);
        }
        board
    }

    fn size(&mut self, root: &Node, lanes: Option<&[Node]>) -> Option<(i64, i64)> {
        let node = self.required(root, "size", "bad-size")?;
        let size = pair(node)
            .filter(|(cols, rows)| (1..=MAX_COLS).contains(cols) && (1..=MAX_LANES).contains(rows));
        match (size, lanes.map(<[Node]>::len)) {
            (None, _) => {
                self.fault("bad-size", node, "\"size\" must be [columns, lanes], up to 80 x 22");
            }
            (Some((_, rows)), Some(listed)) if rows != listed as i64 => {
                let message = format!("\"size\" says {rows} lanes, but {listed} are listed");
                self.fault("bad-size", node, message);
            }
            _ => {}
        }
        size
    }

    fn start(&mut self, root: &Node, size: Option<(i64, i64)>) -> Option<(i32, i32)> {
        let node = self.required(root, "start", "no-start")?;
        let (cols, rows) = size.unwrap_or((MAX_COLS, MAX_LANES));
        let start =
            pair(node).filter(|(col, row)| (0..cols).contains(col) && (0..rows).contains(row));
        if start.is_none() {
            let far = format!("[{}, {}]", cols - 1, rows - 1);
            let message = format!("\"start\" must be a [column, lane] from [0, 0] to {far}");
            self.fault("bad-value", node, message);
        }
        start.map(|(col, row)| (col as i32, row as i32))
    }

    fn lane(&mut self, node: &Node) -> Lane {
        self.warn_of_misspelt_fields(node, &LANE_FIELDS);
        let known = self.type_of(node, "lane type", &GROUNDS);
        let mut ground = known.map_or(Ground::Grass, |(_, ground)| ground);
        if let Ground::Boulevard { limit } = &mut ground {
            let ticks = self.number(node, "limit", TURN as i32, 1..=MAX_SECONDS);
            *limit = ticks.map_or(*limit, i32::unsigned_abs);
        }
        let speed = self.number(node, "speed", CELL_PER_TURN / CELL_PIXELS, -MAX_SPEED..=MAX_SPEED);
        let objects = node.get("objects").map(|it| self.list(it, "objects")).unwrap_or_default();
        let objects = objects.iter().filter_map(|it| self.object(it, known)).collect();
        Lane { ground, velocity: speed.unwrap_or(0), objects }
    }

    fn object(&mut self, node: &Node, lane: Option<(&str, Ground)>) -> Option<Object> {
        self.warn_of_misspelt_fields(node, &OBJECT_FIELDS);
        let known = self.type_of(node, "object type", &TYPES);
        self.required(node, "position", "bad-value");
        let position = self.number(node, "position", CELL, -MAX_CELLS_AWAY..=MAX_CELLS_AWAY);
        let (kind, (role, pixels)) = known?;
        let pixels = pixels.or_else(|| {
            self.required(node, "length", "bad-value")?;
            self.number(node, "length", CELL_PIXELS, 1..=MAX_COLS as i32)
        });
        let belongs = |ground| match role {
            Role::Home | Role::Gap => ground == Ground::Hedge,
            _ => !role.floats() || ground == Ground::Water,
        };
        if let Some((lane, _)) = lane.filter(|(_, ground)| !belongs(*ground)) {
            let message = format!("\"{kind}\" does nothing in a \"{lane}\" lane");
            self.report.warn("misplaced", self.file, Some(node.line), message);
        }
        let patrol =
            self.integer(node, "patrol", 0..=MAX_COLS as i32).filter(|_| role == Role::Snake);
        self.objects += 1;
        Some(Object {
            index: self.objects - 1,
            kind,
            role,
            centre: position.unwrap_or(0) + CELL / 2,
            width: pixels.unwrap_or(CELL_PIXELS) * SUBPIXELS,
            cycle: match role {
                Role::Turtles => self.cycle(node, "dive", true),
                Role::Alligator => self.cycle(node, "mouth", true),
                Role::Home => self.cycle(node, "visit", false),
                _ => None,
            },
            patrol: patrol.unwrap_or(0) * CELL,
            girl: node.get("girl").is_some_and(|it| self.boolean(it, "girl")) && role.floats(),
            deadly: role == Role::Alligator
                && node.get("deadly").is_some_and(|it| self.boolean(it, "deadly")),
        })
    }

    /// Reads a cycle, which is `false`, `true` for the default timing, or an object with its own
    /// timing.
    fn cycle(&mut self, object: &Node, field: &str, by_default: bool) -> Option<Cycle> {
        let Some(node) = object.get(field) else { return by_default.then_some(DEFAULT_CYCLE) };
        if node.fields().is_none() {
            return self.boolean(node, field).then_some(DEFAULT_CYCLE);
        }
        self.warn_of_misspelt_fields(node, &CYCLE_FIELDS);
        let mut turns = |field, range| self.integer(node, field, range).map(i32::unsigned_abs);
        let every = turns("every", 2..=MAX_SECONDS).unwrap_or(DEFAULT_CYCLE.every);
        let lasts =
            turns("for", 1..=every as i32 - 1).unwrap_or(DEFAULT_CYCLE.lasts.min(every - 1));
        Some(Cycle { every, lasts, offset: turns("offset", 0..=MAX_SECONDS).unwrap_or(0) })
    }
}
