//! Writes a scene as JSON, for the JSON protocol and the `simulate` and `replay` commands.

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{
    Ack, Align, Banner, Entity, Event, Facing, Hud, Phase, Rect, SUBPIXELS, Scene, Value, Values,
};
use crate::{
    Name, Seat, Tick,
    program::{self, Colour, Drawing, HIDDEN_VALUE_PREFIX, Shape},
};

impl Scene {
    /// Returns the `scene` message, on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&SceneJson::new(self, self.tick)).unwrap_or_default()
    }

    /// Returns the `scene` message with its tick written as 0, for telling whether anything else
    /// changed.
    pub fn to_timeless_json(&self) -> String {
        serde_json::to_string(&SceneJson::new(self, 0)).unwrap_or_default()
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "scene")]
struct SceneJson<'a> {
    r#match: &'a str,
    tick: Tick,
    game: &'a str,
    phase: Phase,
    #[serde(skip_serializing_if = "Option::is_none")]
    countdown: Option<u8>,
    level: u32,
    cell: i32,
    grid: Vec<&'a str>,
    entities: Vec<EntityJson<'a>>,
    hud: HudJson<'a>,
    events: Vec<EventJson<'a>>,
    views: Vec<Rect>,
    log: Vec<&'a Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    banner: Option<&'a Banner>,
    players: Vec<PlayerJson<'a>>,
    acks: Vec<Option<Ack>>,
}

impl<'a> SceneJson<'a> {
    fn new(scene: &'a Scene, tick: Tick) -> Self {
        let seats = || scene.players.iter().zip(0..=Seat::MAX);
        let is_shown = |event: &&Event| !event.is_note() || program::is_program(scene);
        Self {
            r#match: &scene.match_id,
            tick,
            game: &scene.game,
            phase: scene.phase,
            countdown: (scene.phase == Phase::Countdown).then_some(scene.countdown),
            level: scene.level,
            cell: scene.grid.cell(),
            grid: scene.grid.lines().collect(),
            entities: scene.entities.iter().map(|it| EntityJson::new(it, scene.tick)).collect(),
            hud: HudJson(&scene.hud),
            events: scene.events.iter().filter(is_shown).map(EventJson::new).collect(),
            views: seats().map(|(_, seat)| scene.view(seat)).collect(),
            log: scene.log.lines().collect(),
            banner: scene.banner.as_ref(),
            players: seats()
                .map(|(player, seat)| PlayerJson {
                    name: &player.name,
                    present: player.present,
                    keys: scene.keys_down(seat).collect(),
                })
                .collect(),
            acks: scene.players.iter().map(|player| player.ack).collect(),
        }
    }
}

#[derive(Serialize)]
struct PlayerJson<'a> {
    name: &'a str,
    present: bool,
    keys: Vec<&'a Name>,
}

#[derive(Serialize)]
struct EntityJson<'a> {
    id: u32,
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seat: Option<Seat>,
    #[serde(flatten)]
    rect: Rect,
    facing: Facing,
    state: &'a str,
    frame: u8,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    draggable: bool,
    #[serde(skip_serializing_if = "<[Name]>::is_empty")]
    debug: &'a [Name],
    #[serde(skip_serializing_if = "str::is_empty")]
    sprite: &'a str,
    #[serde(flatten)]
    drawing: DrawingJson,
}

/// What only a program's entity has.
#[derive(Serialize)]
struct DrawingJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<Shape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    colour: Option<Colour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tint: Option<Colour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Colour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stroke: Option<Decimal>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flip: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    align: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    points: Vec<[Decimal; 2]>,
}

impl From<Drawing> for DrawingJson {
    fn from(drawing: Drawing) -> Self {
        let Drawing { shape, colour, tint, outline, stroke, flip, align, points, .. } = drawing;
        let pixels = |at: i32| Decimal((f64::from(at) * 1e2 / f64::from(SUBPIXELS)).round() / 1e2);
        let align = align.map(|align| match align {
            Align::Left => "left",
            Align::Centre => "centre",
            Align::Right => "right",
        });
        let stroke = (stroke != 0).then(|| pixels(stroke));
        let points = points.into_iter().map(|point| point.map(pixels)).collect();
        Self { shape, colour, tint, outline, stroke, flip, align, points }
    }
}

/// A number that is written without a point if it is whole.
struct Decimal(f64);

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(number) = *self;
        if number.fract() == 0.0 {
            (number as i64).serialize(serializer)
        } else {
            number.serialize(serializer)
        }
    }
}

impl<'a> EntityJson<'a> {
    fn new(entity: &'a Entity, tick: Tick) -> Self {
        Self {
            id: entity.id,
            kind: &entity.kind,
            seat: entity.seat,
            rect: entity.rect(),
            facing: entity.facing,
            state: &entity.state,
            frame: entity.animation.frame(tick),
            name: &entity.name,
            text: &entity.text,
            draggable: entity.draggable,
            debug: &entity.debug,
            sprite: &entity.look.sprite,
            drawing: Drawing::of(entity).into(),
        }
    }
}

#[derive(Serialize)]
struct EventJson<'a> {
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seat: Option<Seat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<i32>,
    #[serde(skip_serializing_if = "str::is_empty")]
    code: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
}

impl<'a> EventJson<'a> {
    fn new(event: &'a Event) -> Self {
        let (x, y) = event.at.unzip();
        Self { kind: &event.kind, seat: event.seat, x, y, code: &event.code, text: &event.text }
    }
}

struct HudJson<'a>(&'a Hud);

impl Serialize for HudJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in &self.0.shared.0 {
            if !name.starts_with(HIDDEN_VALUE_PREFIX) {
                map.serialize_entry(name, value)?;
            }
        }
        if !self.0.seats.is_empty() {
            map.serialize_entry("seats", &self.0.seats)?;
        }
        map.end()
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Counter(counter) => match program::decimal(self) {
                Some(number) => Decimal(number).serialize(serializer),
                None => counter.shown().serialize(serializer),
            },
            Self::Text(text) => text.serialize(serializer),
            Self::List(names) => names.serialize(serializer),
        }
    }
}
