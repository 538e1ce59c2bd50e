//! Reads a frame's entities, and matches them to the last frame's.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    mem,
};

use labcade_shared::{
    Name, Seat,
    program::{Drawing, Shape},
    scene::{Animation, Entity, EntityId, Facing, Look, SUBPIXELS},
};
use serde::Deserialize;

use crate::{
    Fault,
    fields::{Coordinate, Lines, List, Object, Paint, Sentence, TextAlign, Whole, Word},
    frame::SeatNumber,
    motion::Track,
};

/// The most entities, debug lines and numbers of drawings in a frame. A decoder may count each
/// twice, and takes 100,000.
const MAX_ITEMS: usize = 40_000;
/// The numbers in a drawing without points, and one for the entity itself.
const ITEMS_PER_ENTITY: usize = 11;
const DEFAULT_SIDE: i32 = 16;
/// Once a program has given any id, those that Labcade gives start here, out of its way.
const FIRST_SPARE_ID: EntityId = 1_000_000;
/// The most kinds whose first steps are remembered.
const MAX_LAUNCHES: usize = 64;
/// An entity that changes its sprite and moves this far is drawn as another, with no slide.
const SWAP_DISTANCE: i32 = 8 * SUBPIXELS;

#[derive(Deserialize)]
pub struct WrittenEntity {
    id: Option<Whole<0, { u32::MAX }>>,
    kind: Word,
    x: Coordinate,
    y: Coordinate,
    w: Option<Coordinate>,
    h: Option<Coordinate>,
    seat: Option<SeatNumber>,
    facing: Option<Facing>,
    state: Option<Word>,
    frame: Option<Whole<0, { u32::MAX }>>,
    name: Option<Word>,
    draggable: Option<bool>,
    debug: Option<Lines<16>>,
    sprite: Option<Word>,
    tint: Option<Paint>,
    flip: Option<bool>,
    shape: Option<Shape>,
    points: Option<List<[Coordinate; 2], { Drawing::MAX_POINTS }>>,
    #[serde(alias = "color")]
    colour: Option<Paint>,
    outline: Option<Paint>,
    stroke: Option<Coordinate>,
    text: Option<Sentence>,
    align: Option<TextAlign>,
}

/// An entity as a frame lists it. Its id, motion, size and body are yet to be worked out.
#[derive(Clone, Debug)]
pub struct Listed {
    pub entity: Entity,
    pub picture_size: Option<[i32; 2]>,
    id: Option<EntityId>,
    place: [i64; 2],
    size: [Option<i32>; 2],
    drawing: Drawing,
}

impl From<WrittenEntity> for Listed {
    fn from(written: WrittenEntity) -> Self {
        let points = written.points.unwrap_or_default().0;
        let drawing = Drawing {
            rank: 0,
            shape: written.shape.or((!points.is_empty()).then_some(Shape::Polygon)),
            colour: written.colour.map(|it| it.0),
            tint: written.tint.map(|it| it.0),
            outline: written.outline.map(|it| it.0),
            stroke: written.stroke.map_or(0, |it| it.subpixels().max(0)),
            flip: written.flip.unwrap_or(false),
            align: written.align.map(Into::into),
            points: points.into_iter().map(|point| point.map(Coordinate::subpixels)).collect(),
        };
        let mut place = [written.x.0, written.y.0];
        let mut size = [written.w, written.h].map(|side| side.map(Coordinate::pixels));
        if drawing.shape != Some(Shape::Line) {
            // A box with a negative side reaches the other way.
            for (at, side) in place.iter_mut().zip(&mut size) {
                *at += i64::from(side.unwrap_or(0).min(0)) * Coordinate::PIXEL;
                *side = side.map(i32::abs);
            }
        }
        // 240 frames come round together with an animation of nearly any length.
        let frame = written.frame.map(|it| if it.0 < 255 { it.0 } else { it.0 % 240 } as u8);
        let entity = Entity {
            kind: written.kind.0,
            seat: written.seat.map(|seat| seat.0 as Seat),
            facing: written.facing.unwrap_or_default(),
            state: Word::or_empty(written.state),
            animation: frame.map(Animation::still).unwrap_or_default(),
            look: Look { sprite: Word::or_empty(written.sprite), ..Look::default() },
            name: Word::or_empty(written.name),
            text: Sentence::or_empty(written.text),
            draggable: written.draggable.unwrap_or(false),
            debug: written.debug.unwrap_or_default().0,
            ..Entity::default()
        };
        Self { entity, picture_size: None, id: written.id.map(|id| id.0), place, size, drawing }
    }
}

impl Listed {
    /// Returns whether the program has not said how to draw the entity.
    pub fn is_bare(&self) -> bool {
        self.drawing.shape_for(&self.entity).is_none() && self.entity.text.is_empty()
    }

    /// Returns the size, with the defaults for what the program left out.
    fn size(&self, cell: u16) -> [i32; 2] {
        let side = if cell == 0 { DEFAULT_SIDE } else { cell.into() };
        let in_proportion = |known: i32, from: i32, to: i32| {
            (i64::from(known) * i64::from(to) / i64::from(from.max(1))).min(1 << 22) as i32
        };
        let reach = |axis: usize| self.drawing.points.iter().map(|it| it[axis] / SUBPIXELS).max();
        let is_text = self.drawing.shape.is_none() && self.entity.look.sprite.is_empty();
        match (self.size, self.picture_size) {
            ([Some(w), Some(h)], _) => [w, h],
            ([Some(w), None], Some([across, down])) => [w, in_proportion(w, across, down)],
            ([None, Some(h)], Some([across, down])) => [in_proportion(h, down, across), h],
            (_, Some(size)) => size,
            ([w, h], None) if is_text && !self.entity.text.is_empty() => {
                let h = h.unwrap_or(DEFAULT_SIDE);
                [w.unwrap_or(in_proportion(h, 1, self.entity.text.chars().count() as i32)), h]
            }
            (size, None) => [0, 1].map(|axis| size[axis].or(reach(axis)).unwrap_or(side)),
        }
    }
}

/// Checks what no single entity can show.
pub fn check(written: Vec<Object<WrittenEntity>>) -> Result<Vec<Listed>, Fault> {
    let entities: Vec<Listed> = written.into_iter().map(|it| it.0.into()).collect();
    let fault = |index: usize, field: &str, message: &str| {
        Err(Fault::new(format!("entities[{index}].{field}"), message))
    };
    let ids = || entities.iter().enumerate().filter_map(|(index, it)| Some((index, it.id?)));
    if !ids().is_sorted_by(|a, b| a.1 < b.1) {
        let mut seen = HashSet::with_capacity(entities.len());
        if let Some((index, id)) = ids().find(|(_, id)| !seen.insert(*id)) {
            return fault(index, "id", &format!("another entity also has the id {id}"));
        }
    }
    let mut items = 0;
    for (index, Listed { entity, drawing, .. }) in entities.iter().enumerate() {
        items += ITEMS_PER_ENTITY + entity.debug.len() + 2 * drawing.points.len();
        if drawing.shape == Some(Shape::Polygon) && drawing.points.len() < 3 {
            return fault(index, "points", "a polygon needs at least 3 points");
        } else if items > MAX_ITEMS {
            return Err(Fault::new("entities", "there are too many points and debug lines in all"));
        }
    }
    Ok(entities)
}

/// What is remembered of an entity from frame to frame.
#[derive(Clone)]
struct Tracked {
    entity: Entity,
    /// The id that the program gave, if any.
    own_id: Option<EntityId>,
    tracks: [Track; 2],
    is_new: bool,
}

/// The entities of a match, in the order that the program last listed them.
#[derive(Default)]
pub struct EntityTracker {
    tracked: Vec<Tracked>,
    /// The indices of `tracked`, in rising order of id.
    by_id: Vec<usize>,
    last_id: EntityId,
    /// Each kind's last first step, and whether the one before was the same. The next entity of
    /// the kind, such as a bullet, then starts with that velocity.
    launches: HashMap<Name, ([i32; 2], bool)>,
}

impl EntityTracker {
    /// Lists the entities in rising order of id.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.by_id.iter().map(|&index| &self.tracked[index].entity)
    }

    pub fn is_still(&self) -> bool {
        self.tracked.iter().all(|it| it.tracks.iter().all(Track::is_still))
    }

    /// Moves on by a tick on which the frame left the entities out.
    pub fn hold(&mut self) {
        for Tracked { entity, tracks, .. } in &mut self.tracked {
            tracks.iter_mut().for_each(|track| _ = track.update(track.at()));
            [entity.x, entity.y] = tracks.map(|track| track.axis);
        }
    }

    /// Moves on by a tick, to these entities.
    pub fn update(&mut self, listed: Vec<Listed>, cell: u16) {
        let old = mem::replace(&mut self.tracked, Vec::with_capacity(listed.len()));
        let is_same = |(old, new): (&Tracked, &Listed)| {
            old.own_id == new.id && (new.id.is_some() || old.entity.kind == new.entity.kind)
        };
        let is_same_list = old.len() == listed.len() && old.iter().zip(&listed).all(is_same);
        let matches = if is_same_list { Vec::new() } else { self.find_matches(&old, &listed) };
        let (mut rank, mut previous_id) = (0, 0);
        for (index, mut new) in listed.into_iter().enumerate() {
            let (id, before) = match matches.get(index) {
                Some(&(id, before)) => (id, before.map(|before| &old[before])),
                None => (old[index].entity.id, Some(&old[index])),
            };
            // Clients draw by rank and then by id, so the rank rises wherever the id falls.
            rank += i32::from(id < previous_id);
            previous_id = id;
            new.drawing.rank = rank;
            [new.entity.w, new.entity.h] = new.size(cell);
            let mut entity = Entity { id, body: new.drawing.to_body(), ..new.entity };
            let tracks = match before {
                Some(before) => self.follow(before, &mut entity, new.place),
                None => {
                    let launch = self.launches.get(&entity.kind).filter(|(_, repeats)| *repeats);
                    [0, 1]
                        .map(|axis| Track::new(new.place[axis], launch.map_or(0, |it| it.0[axis])))
                }
            };
            [entity.x, entity.y] = tracks.map(|track| track.axis);
            self.tracked.push(Tracked { entity, own_id: new.id, tracks, is_new: before.is_none() });
        }
        if !is_same_list {
            self.by_id = (0..self.tracked.len()).collect();
            self.by_id.sort_by_key(|&index| self.tracked[index].entity.id);
        }
    }

    /// Returns the tracks of an entity that was in the last frame, and marks a jump as a warp.
    fn follow(&mut self, before: &Tracked, entity: &mut Entity, place: [i64; 2]) -> [Track; 2] {
        let mut tracks = before.tracks;
        let has_jumped = tracks[0].update(place[0]) | tracks[1].update(place[1]);
        let steps = tracks.map(|track| track.step());
        let is_swapped = entity.look.sprite != before.entity.look.sprite
            && steps.iter().any(|step| step.unsigned_abs() > SWAP_DISTANCE as u32);
        entity.warp = before.entity.warp.wrapping_add(u8::from(has_jumped || is_swapped));
        if before.is_new {
            if self.launches.len() == MAX_LAUNCHES {
                self.launches.clear();
            }
            let launch = self.launches.entry(entity.kind.clone()).or_default();
            *launch = (steps, launch.0 == steps);
        }
        tracks
    }

    /// Returns each listed entity's id, and its index in the last frame if it was there.
    fn find_matches(
        &mut self,
        old: &[Tracked],
        listed: &[Listed],
    ) -> Vec<(EntityId, Option<usize>)> {
        let own_ids: HashSet<EntityId> = listed.iter().filter_map(|it| it.id).collect();
        let mut by_own_id = HashMap::new();
        let mut by_kind = HashMap::<&str, VecDeque<usize>>::new();
        for (index, tracked) in old.iter().enumerate() {
            match tracked.own_id {
                Some(id) => drop(by_own_id.insert(id, index)),
                None => by_kind.entry(&tracked.entity.kind).or_default().push_back(index),
            }
        }
        if !own_ids.is_empty() {
            self.last_id = self.last_id.max(FIRST_SPARE_ID - 1);
        }
        let find = |new: &Listed| {
            if let Some(id) = new.id {
                return (id, by_own_id.get(&id).copied());
            }
            let before = by_kind.get_mut(new.entity.kind.as_str()).and_then(VecDeque::pop_front);
            if let Some(index) = before.filter(|&index| !own_ids.contains(&old[index].entity.id)) {
                return (old[index].entity.id, Some(index));
            }
            self.last_id = self.last_id.wrapping_add(1);
            while own_ids.contains(&self.last_id) {
                self.last_id = self.last_id.wrapping_add(1);
            }
            (self.last_id, None)
        };
        listed.iter().map(find).collect()
    }
}
