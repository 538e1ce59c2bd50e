//! Lays out the wall's matches, so that any number of them fill it.

use macroquad::math::Rect;

/// A picture's assumed ratio of width to height, which is between the square games and the wide ones.
const PICTURE_SHAPE: f32 = 1.25;
/// How much the size of the first picture counts against that of the smallest.
const FEATURE_WEIGHT: f32 = 0.7;
/// The first tile's sides are tried in steps of this part of the wall's.
const STEPS: u8 = 12;

/// Returns a place for each of `count` matches. The first is the enlarged one, in the top left
/// corner, and the others are beside and below it. `caption` is the usual height of their captions.
pub fn tiles(area: Rect, count: usize, caption: f32) -> Vec<Rect> {
    let share = |step: u8| f32::from(step) / f32::from(STEPS);
    let sides = (1..=STEPS).flat_map(|w| (1..=STEPS).map(move |h| (share(w), share(h))));
    let layouts = sides.flat_map(|(w, h)| {
        let first = Rect { w: area.w * w, h: area.h * h, ..area };
        (0..count)
            .filter_map(move |beside| around(area, first, beside, count - 1 - beside, caption))
    });
    let score = |places: &[Rect]| {
        let smallest = places.iter().map(|it| picture_width(*it, caption)).fold(f32::MAX, f32::min);
        smallest * picture_width(places[0], 2.0 * caption).powf(FEATURE_WEIGHT)
    };
    layouts.max_by(|first, second| score(first).total_cmp(&score(second))).unwrap_or_default()
}

/// Fills the wall around its first tile. Returns `None` if that would leave a gap, or if the first
/// would not be twice as wide as the others.
fn around(area: Rect, first: Rect, beside: usize, below: usize, caption: f32) -> Option<Vec<Rect>> {
    let right = Rect { x: first.right(), w: area.w - first.w, ..first };
    let bottom = Rect { y: first.bottom(), h: area.h - first.h, ..area };
    let mut places = vec![first];
    for (block, count) in [(right, beside), (bottom, below)] {
        if (count == 0) != (block.size().min_element() < 1.0) {
            return None;
        }
        let longest_row = |rows: usize| count.div_ceil(rows) as f32;
        let width = |&rows: &usize| {
            let cell = Rect { w: block.w / longest_row(rows), h: block.h / rows as f32, ..block };
            picture_width(cell, caption)
        };
        let is_narrow = |&rows: &usize| 2.0 * block.w / (count / rows) as f32 <= first.w + 0.1;
        match (1..=count).filter(is_narrow).max_by(|a, b| width(a).total_cmp(&width(b))) {
            Some(rows) => places.extend(in_rows(block, count, rows)),
            None if count == 0 => {}
            None => return None,
        }
    }
    Some(places)
}

/// Shares a block among tiles. The rows that have one tile fewer have wider ones.
fn in_rows(block: Rect, count: usize, rows: usize) -> impl Iterator<Item = Rect> {
    (0..rows).flat_map(move |row| {
        let length = (count + row) / rows;
        let (w, h) = (block.w / length as f32, block.h / rows as f32);
        (0..length).map(move |n| Rect::new(block.x + n as f32 * w, block.y + row as f32 * h, w, h))
    })
}

fn picture_width(tile: Rect, caption: f32) -> f32 {
    tile.w.min((tile.h - caption).max(0.0) * PICTURE_SHAPE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matches_fill_the_wall_and_the_first_is_at_least_twice_as_wide() {
        for area in [Rect::new(0.0, 0.0, 1516.0, 1080.0), Rect::new(0.0, 0.0, 600.0, 1000.0)] {
            for count in 0..=16 {
                let places = tiles(area, count, 50.0);
                assert_eq!(places.len(), count);
                for (index, place) in places.iter().enumerate() {
                    assert!(place.right() < area.w + 0.1 && place.bottom() < area.h + 0.1);
                    assert!(places[..index].iter().all(|other| !other.contains(place.center())));
                    assert!(index == 0 || places[0].w > place.w * 1.99);
                }
                let filled: f32 = places.iter().map(|it| it.w * it.h / (area.w * area.h)).sum();
                assert!(count == 0 || (filled - 1.0).abs() < 0.001, "{count}: {filled}");
            }
        }
    }
}
