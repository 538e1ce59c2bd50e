//! Lays out the wall's matches.

use macroquad::math::Rect;

/// A tile's assumed ratio of width to height, which is between the square games and the wide ones.
const TILE_SHAPE: f32 = 1.25;
/// This many columns and rows are enough for sixteen matches around a large one, on any screen.
const MOST_CELLS_A_SIDE: usize = 8;
/// How much the size of the first tile counts against that of the others.
const FEATURE_WEIGHT: f32 = 0.7;

/// A grid whose top left `span` × `span` cells are one tile.
#[derive(Clone, Copy)]
struct Grid {
    cols: usize,
    rows: usize,
    span: usize,
}

/// Returns a place for each of `count` matches. The first is the enlarged one.
pub fn tiles(area: Rect, count: usize) -> Vec<Rect> {
    let Some(Grid { cols, rows, span }) = best_grid(area, count).filter(|_| count > 1) else {
        return vec![area; count.min(1)];
    };
    let (w, h) = (area.w / cols as f32, area.h / rows as f32);
    let tile = |col: usize, row: usize, side: usize| {
        Rect::new(
            area.x + col as f32 * w,
            area.y + row as f32 * h,
            w * side as f32,
            h * side as f32,
        )
    };
    let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| (col, row)));
    let others = cells.filter(|&(col, row)| col >= span || row >= span);
    std::iter::once(tile(0, 0, span))
        .chain(others.map(|(col, row)| tile(col, row, 1)))
        .take(count)
        .collect()
}

fn best_grid(area: Rect, count: usize) -> Option<Grid> {
    let sides = || 2..=MOST_CELLS_A_SIDE;
    let grids = sides().flat_map(|cols| {
        sides()
            .flat_map(move |rows| (2..=cols.min(rows)).map(move |span| Grid { cols, rows, span }))
    });
    let score = |grid: &Grid| {
        let small = (area.w / grid.cols as f32).min(area.h / grid.rows as f32 * TILE_SHAPE);
        small * (small * grid.span as f32).powf(FEATURE_WEIGHT)
    };
    let roomy = grids.filter(|grid| grid.cols * grid.rows - grid.span * grid.span + 1 >= count);
    roomy.max_by(|first, second| score(first).total_cmp(&score(second)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_match_has_its_own_place_and_the_first_is_at_least_twice_as_wide() {
        for area in [Rect::new(0.0, 0.0, 1516.0, 1080.0), Rect::new(0.0, 0.0, 600.0, 1000.0)] {
            for count in 0..=16 {
                let places = tiles(area, count);
                assert_eq!(places.len(), count);
                for (index, place) in places.iter().enumerate() {
                    assert!(place.right() < area.w + 0.1 && place.bottom() < area.h + 0.1);
                    assert!(places[..index].iter().all(|other| !other.contains(place.center())));
                    assert!(index == 0 || places[0].w > place.w * 1.99);
                }
            }
        }
    }
}
