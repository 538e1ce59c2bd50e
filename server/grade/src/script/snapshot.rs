//! Keeps what a check can read of every scene of a run.

use std::sync::Arc;

use labcade_shared::scene::{self, Grid, Scene};

use super::value::{Cell, Entity, Value};

/// The names of the values that every scene has.
pub const SCENE_NAMES: [&str; 10] =
    ["entities", "hud", "phase", "level", "window", "banner", "events", "log", "score", "scores"];
/// The fields of `window`.
pub const WINDOW_FIELDS: [&str; 6] = ["width", "height", "background", "red", "green", "blue"];

/// What a check can read of one scene, or of a pack.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// A record of the named values.
    pub values: Value,
    pub grid: Grid,
}

/// The snapshots of a run, one for each tick. Those that are equal share their memory.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    snapshots: Vec<Arc<Snapshot>>,
    bytes: usize,
}

impl Trace {
    /// Makes a trace of one tick, from a record of named values.
    pub fn of(values: Value) -> Self {
        Self { snapshots: vec![Arc::new(Snapshot { values, grid: Grid::default() })], bytes: 0 }
    }

    /// Adds the next tick, with each seat's score.
    pub fn push(&mut self, scene: &Scene, scores: &[i64]) {
        let last = self.snapshots.last();
        let mut values = read(scene, scores);
        let mut is_same = last.is_some_and(|last| last.grid == scene.grid);
        let grid = last.filter(|_| is_same).map_or(&scene.grid, |last| &last.grid).clone();
        self.bytes += if is_same { 0 } else { grid.tiles().len() };
        for (name, value) in SCENE_NAMES.into_iter().zip(&mut values) {
            match last.and_then(|last| last.values.own_field(name)).filter(|it| it == value) {
                Some(kept) => *value = kept,
                None => {
                    is_same = false;
                    self.bytes += weight(value);
                }
            }
        }
        let snapshot = last.filter(|_| is_same).cloned().unwrap_or_else(|| {
            Arc::new(Snapshot { values: Value::record(SCENE_NAMES.into_iter().zip(values)), grid })
        });
        self.snapshots.push(snapshot);
    }

    /// Returns the last tick.
    pub fn now(&self) -> usize {
        self.snapshots.len().saturating_sub(1)
    }

    /// Returns a tick's snapshot. A run that has ended stays as it was.
    pub fn at(&self, tick: usize) -> Option<&Snapshot> {
        self.snapshots.get(tick.min(self.now())).map(Arc::as_ref)
    }

    /// Estimates the memory in use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Returns the values that [`SCENE_NAMES`] names.
fn read(scene: &Scene, scores: &[i64]) -> [Value; SCENE_NAMES.len()] {
    let mut entities: Vec<_> = scene.entities.iter().map(|it| entity(it, scene)).collect();
    entities.sort();
    let seats = scene.hud.seats.iter().map(|values| Value::record(hud(values)));
    let seats = (!scene.hud.seats.is_empty()).then(|| ("seats", seats.collect()));
    let [red, green, blue] = scene.stage.background;
    let window = [
        Value::Number(scene.stage.width.into()),
        Value::Number(scene.stage.height.into()),
        Value::text(&format!("#{red:02x}{green:02x}{blue:02x}")),
        Value::Number(red.into()),
        Value::Number(green.into()),
        Value::Number(blue.into()),
    ];
    let events = scene.events.iter().filter(|event| !event.is_note());
    [
        entities.into_iter().map(|entity| Value::Entity(Arc::new(entity))).collect(),
        Value::record(hud(&scene.hud.shared).chain(seats)),
        serde_json::to_value(scene.phase).map(|name| Value::from(&name)).unwrap_or_default(),
        Value::Number(scene.level.into()),
        Value::record(WINDOW_FIELDS.into_iter().zip(window)),
        scene.banner.as_ref().map_or(Value::None, |banner| Value::Text(banner.title.clone())),
        events.map(|event| Value::Text(event.kind.clone())).collect(),
        scene.log.lines().map(|line| Value::Text(line.clone())).collect(),
        scores.first().copied().into(),
        scores.iter().copied().map(Value::Number).collect(),
    ]
}

fn entity(entity: &scene::Entity, scene: &Scene) -> Entity {
    let scene::Rect { x, y, w, h } = entity.rect();
    let index =
        |at: i32, size: i32| at.saturating_add(size / 2).div_euclid(scene.grid.cell().max(1));
    let (col, row) = (index(x, w), index(y, h));
    Entity {
        cell: Cell { col: col.into(), row: row.into() },
        kind: entity.kind.clone(),
        x,
        y,
        w,
        h,
        facing: entity.facing.name(),
        frame: entity.animation.frame(scene.tick),
        state: entity.state.clone(),
        name: entity.name.clone(),
        text: entity.text.clone(),
        seat: entity.seat,
        tile: scene.grid.get(col, row),
    }
}

fn hud(values: &scene::Values) -> impl Iterator<Item = (&str, Value)> {
    values.0.iter().map(|(name, value)| {
        let value = match value {
            scene::Value::Flag(flag) => Value::Flag(*flag),
            // A number that is sent as text looks the same to a player.
            scene::Value::Text(text) => {
                text.trim().parse().map_or_else(|_| Value::Text(text.clone()), Value::Number)
            }
            scene::Value::List(names) => names.iter().cloned().map(Value::Text).collect(),
            other => other.number().into(),
        };
        (name.as_str(), value)
    })
}

fn weight(value: &Value) -> usize {
    let within = match value {
        Value::Text(text) => text.len(),
        Value::List(items) => items.iter().map(weight).sum(),
        Value::Record(fields) => fields.iter().map(|(name, it)| name.len() + weight(it)).sum(),
        Value::Entity(it) => size_of::<Entity>() + it.name.len() + it.text.len(),
        _ => 0,
    };
    size_of::<Value>() + within
}
