//! Reads a `frame` line, which says what has changed.

use std::fmt;

use labcade_shared::{
    Name, Seat,
    scene::{Banner, Event, Grid, Hud, Log, MAX_ENTITIES, Phase},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};

use crate::{
    Fault, MAX_FRAME_BYTES, MAX_SEATS,
    assets::AssetList,
    entities::{self, Listed, WrittenEntity},
    fields::{
        Coordinate, Lines, List, Number, Object, Paint, Sentence, Whole, Word, grouped, nullable,
    },
    hud::WrittenHud,
    layout::{Size, Tiles, World},
};

const MAX_EVENTS: usize = 256;
const MAX_BANNER_LINES: usize = 16;
/// The most tiles that the codec carries.
const MAX_TILES: usize = 1 << 18;
const MAX_GRID_SIDE: usize = 4_096;
const SEATS: usize = MAX_SEATS as usize;

pub type SeatNumber = Whole<0, { MAX_SEATS as u32 - 1 }>;

/// A checked frame. The default one changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Frame(pub(crate) Box<Changes>);

impl Frame {
    /// Returns whether this frame ends the match.
    pub fn ends_match(&self) -> bool {
        self.0.phase.is_some_and(Phase::is_over)
    }
}

/// What a frame replaces. A field that it leaves out is `None`.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub cell: Option<u16>,
    /// The tiles, whose own cell size is not used.
    pub grid: Option<Grid>,
    pub entities: Option<Vec<Listed>>,
    pub hud: Option<Hud>,
    pub events: Vec<Event>,
    pub log: Option<Log>,
    pub banner: Option<Option<Banner>>,
    pub views: Option<Vec<View>>,
    pub level: Option<u32>,
    pub phase: Option<Phase>,
    pub scores: Option<Vec<i64>>,
    pub world: World,
    pub assets: Option<AssetList>,
}

/// The part of the world that a seat sees.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct View {
    pub x: Coordinate,
    pub y: Coordinate,
    pub w: Coordinate,
    pub h: Coordinate,
}

#[derive(Deserialize)]
pub struct WrittenFrame {
    pub r#type: Name,
    cell: Option<Whole<0, 1_024>>,
    grid: Option<List<String, MAX_GRID_SIDE>>,
    entities: Option<List<Object<WrittenEntity>, MAX_ENTITIES>>,
    hud: Option<WrittenHud>,
    events: Option<List<Object<WrittenEvent>, MAX_EVENTS>>,
    log: Option<Lines<MAX_FRAME_BYTES>>,
    #[serde(default, deserialize_with = "nullable")]
    banner: Option<Option<WrittenBanner>>,
    views: Option<List<Object<View>, SEATS>>,
    level: Option<Whole<0, { u32::MAX }>>,
    phase: Option<WrittenPhase>,
    scores: Option<List<Number, SEATS>>,
    size: Option<Size>,
    background: Option<Paint>,
    tiles: Option<Tiles>,
}

impl WrittenFrame {
    /// Checks the limits that span several fields.
    pub fn check(self, assets: AssetList) -> Result<Frame, Fault> {
        let views = self.views.map(|views| views.0.into_iter().map(|it| it.0).collect::<Vec<_>>());
        let is_empty = |view: &View| view.w.pixels() < 1 || view.h.pixels() < 1;
        if let Some(index) = views.iter().flatten().position(is_empty) {
            return Err(Fault::new(format!("views[{index}]"), "w and h must be at least 1"));
        }
        let log = self.log.map(|Lines(mut lines)| {
            let mut log = Log::default();
            let kept = lines.drain(lines.len().saturating_sub(Log::CAPACITY)..);
            kept.for_each(|line| log.push(line));
            log
        });
        let events = self.events.unwrap_or_default().0;
        Ok(Frame(Box::new(Changes {
            cell: self.cell.map(|cell| cell.0 as u16),
            grid: self.grid.map(|rows| grid(&rows.0)).transpose()?,
            entities: self.entities.map(|list| entities::check(list.0)).transpose()?,
            hud: self.hud.map(|hud| hud.0),
            events: events.into_iter().map(|event| event.0.into()).collect(),
            log,
            banner: self.banner.map(|banner| banner.and_then(|banner| banner.0)),
            views,
            level: self.level.map(|level| level.0),
            phase: self.phase.map(Phase::from),
            scores: self.scores.map(|it| it.0.iter().map(|score| score.0.round() as i64).collect()),
            world: World::new(self.size, self.background, self.tiles),
            assets: Some(assets),
        })))
    }
}

fn grid(rows: &[String]) -> Result<Grid, Fault> {
    let tile = |character: char| u8::try_from(character).unwrap_or(b'?');
    let tiles = |row: &String| row.trim_end_matches(['\r', '\n']).chars().map(tile).collect();
    let rows: Vec<Vec<u8>> = rows.iter().map(tiles).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    if columns > MAX_GRID_SIDE || columns * rows.len() > MAX_TILES {
        let [tiles, side] = [MAX_TILES, MAX_GRID_SIDE].map(grouped);
        let limits = format!("a grid has at most {tiles} tiles, and {side} each way");
        return Err(Fault::new(
            "grid",
            format!("{columns} x {} is too large; {limits}", rows.len()),
        ));
    }
    Ok(Grid::from_rows(0, &rows))
}

/// The phases that a program may set. The others are the room's.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WrittenPhase {
    Playing,
    Won,
    Lost,
    Ended,
}

impl From<WrittenPhase> for Phase {
    fn from(phase: WrittenPhase) -> Self {
        match phase {
            WrittenPhase::Playing => Self::Playing,
            WrittenPhase::Won => Self::Won,
            WrittenPhase::Lost => Self::Lost,
            WrittenPhase::Ended => Self::Ended,
        }
    }
}

#[derive(Deserialize)]
struct WrittenEvent {
    kind: Word,
    seat: Option<SeatNumber>,
    x: Option<Coordinate>,
    y: Option<Coordinate>,
    code: Option<Word>,
    text: Option<Sentence>,
}

impl From<WrittenEvent> for Event {
    fn from(event: WrittenEvent) -> Self {
        Self {
            kind: event.kind.0,
            seat: event.seat.map(|seat| seat.0 as Seat),
            at: event.x.zip(event.y).map(|(x, y)| (x.pixels(), y.pixels())),
            code: Word::or_empty(event.code),
            text: Sentence::or_empty(event.text),
        }
    }
}

/// A banner, given as an object or as text whose first line is the title. Empty text is no banner.
struct WrittenBanner(Option<Banner>);

impl<'de> Visitor<'de> for WrittenBanner {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("text, or an object with a title and lines")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let mut lines = Lines::<MAX_BANNER_LINES>::default().visit_str::<E>(text)?.0.into_iter();
        Ok(Self(lines.next().map(|title| Banner { title, lines: lines.collect() })))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        struct Parts {
            title: Option<Sentence>,
            lines: Option<Lines<MAX_BANNER_LINES>>,
        }
        let parts = Parts::deserialize(de::value::MapAccessDeserializer::new(fields))?;
        let (title, lines) = (Sentence::or_empty(parts.title), parts.lines.unwrap_or_default().0);
        Ok(Self(Some(Banner { title, lines }).filter(|it| *it != Banner::default())))
    }
}

impl<'de> Deserialize<'de> for WrittenBanner {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(None))
    }
}
