//! Works out where shapes are drawn, on the page and in the possessions area.

use std::cmp::Reverse;

use labcade_shared::scene::Rect;

use super::{
    state::State,
    world::{Place, Point, ShapeId, World},
};

/// The page's picture, in world pixels.
pub const PAGE: Rect = Rect::new(0, 0, 640, 360);
/// The possessions area, in world pixels.
pub const POSSESSIONS: Rect = Rect::new(0, 360, 640, 64);

/// The most shapes drawn in one place. Any more can still be named in commands.
const MAX_DRAWN: usize = 1_000;
/// The width of a character of text.
const CHARACTER: i32 = 8;
const LABEL_HEIGHT: i32 = 24;
/// The space around a shape that is placed automatically.
const GAP: i32 = 8;
/// How many spots are tried in all before shapes may overlap. A page has room for fewer than this.
const MAX_TRIES: usize = 2_000;

/// Returns the box of each shape at hand, from back to front. Larger shapes are behind smaller
/// ones, so that none is covered.
pub fn arrange(world: &World, state: &State) -> Vec<(ShapeId, Rect)> {
    let mut boxes = on_page(world, state);
    boxes.sort_by_key(|(_, rect)| Reverse(rect.w * rect.h));
    boxes.extend(in_possessions(world, state));
    boxes
}

/// Returns a shape's size on the page, which is that of its picture or else of its label.
pub fn size(world: &World, state: &State, id: ShapeId) -> Point {
    let shape = &world.shapes[id];
    match shape.image_in(state.status(id).state) {
        Some(image) => shrink_to_fit(image.size, (PAGE.w, PAGE.h)),
        None => ((shape.name.chars().count() as i32 + 2) * CHARACTER, LABEL_HEIGHT),
    }
}

/// Returns the nearest top left corner that keeps a box wholly on the page.
pub fn within_page((x, y): Point, (w, h): Point) -> Point {
    (x.min(PAGE.w - w).max(0), y.min(PAGE.h - h).max(0))
}

fn on_page(world: &World, state: &State) -> Vec<(ShapeId, Rect)> {
    let (mut boxes, mut unplaced) = (Vec::new(), Vec::new());
    for id in state.visible(Place::Page(state.page())).take(MAX_DRAWN) {
        let (w, h) = size(world, state, id);
        let Some((x, y)) = state.status(id).spot else {
            unplaced.push((id, (w, h)));
            continue;
        };
        // A shape may hang over the edge, so long as its middle can be clicked.
        let is_on = PAGE.contains(x.saturating_add(w / 2), y.saturating_add(h / 2));
        let (x, y) = if is_on { (x, y) } else { within_page((x, y), (w, h)) };
        boxes.push((id, Rect::new(x, y, w, h)));
    }
    let mut finder = SpotFinder { x: GAP, bottom: PAGE.h - GAP, tries: 0 };
    for (id, size) in unplaced {
        boxes.push((id, finder.free_spot(size, &boxes)));
    }
    boxes
}

/// Hands out spots in rows, from the bottom left of the page upward.
struct SpotFinder {
    x: i32,
    bottom: i32,
    tries: usize,
}

impl SpotFinder {
    fn free_spot(&mut self, (w, h): Point, taken: &[(ShapeId, Rect)]) -> Rect {
        loop {
            if self.x > GAP && self.x + w > PAGE.w - GAP {
                (self.x, self.bottom) = (GAP, self.bottom - LABEL_HEIGHT - GAP);
            }
            if self.bottom < LABEL_HEIGHT {
                self.bottom = PAGE.h - GAP;
            }
            let (x, y) = within_page((self.x, self.bottom - h), (w, h));
            let spot = Rect::new(x, y, w, h);
            self.tries += 1;
            let mut obstacles = taken.iter().filter(|_| self.tries <= MAX_TRIES);
            let Some((_, obstacle)) = obstacles.find(|(_, rect)| overlap(*rect, spot)) else {
                self.x += w + GAP;
                return spot;
            };
            self.x = self.x.max(obstacle.x + obstacle.w) + GAP;
        }
    }
}

/// Lays out the held shapes in one row if they fit, or else in a grid of equal cells.
fn in_possessions(world: &World, state: &State) -> Vec<(ShapeId, Rect)> {
    let held: Vec<_> = state.visible(Place::Held).take(MAX_DRAWN).collect();
    let fit = |id: ShapeId, room: Point| {
        let (w, h) = size(world, state, id);
        let is_label = world.shapes[id].image_in(state.status(id).state).is_none();
        if is_label { (w.min(room.0), h.min(room.1)) } else { shrink_to_fit((w, h), room) }
    };
    let centred = |id, cell: Rect, margin: i32| {
        let (w, h) = fit(id, ((cell.w - margin).max(1), (cell.h - margin).max(1)));
        (id, Rect::new(cell.x + (cell.w - w) / 2, cell.y + (cell.h - h) / 2, w, h))
    };
    let slot = |id| (fit(id, (PAGE.w / 2, POSSESSIONS.h - GAP)).0 + GAP).max(POSSESSIONS.h);
    if held.iter().map(|&id| slot(id)).sum::<i32>() <= POSSESSIONS.w {
        let mut x = 0;
        let next = |id| {
            x += slot(id);
            centred(id, Rect::new(x - slot(id), POSSESSIONS.y, slot(id), POSSESSIONS.h), GAP)
        };
        return held.into_iter().map(next).collect();
    }
    let count = held.len() as i32;
    let rows = (count / 6).isqrt().max(2);
    let columns = (count + rows - 1) / rows;
    let (w, h) = (POSSESSIONS.w / columns, POSSESSIONS.h / rows);
    let cell = |n: i32| Rect::new(n % columns * w, POSSESSIONS.y + n / columns * h, w, h);
    held.into_iter().zip(0..).map(|(id, n)| centred(id, cell(n), 2)).collect()
}

/// Shrinks a size to fit in `room`, keeping its proportions.
fn shrink_to_fit((w, h): Point, room: Point) -> Point {
    let scaled = |side: i32, to: i32, from: i32| {
        (i64::from(side) * i64::from(to) / i64::from(from.max(1))).max(1) as i32
    };
    let (w, h) = if w > room.0 { (room.0, scaled(h, room.0, w)) } else { (w, h) };
    if h > room.1 { (scaled(w, room.1, h), room.1) } else { (w, h) }
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h
}
