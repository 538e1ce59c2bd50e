//! Works out the names and scores under a tile. The page writes them, since it has every script.

use std::cmp::Reverse;

use labcade_client_core::{Status, Viewer, program};
use labcade_shared::{Seat, scene::Scene};
use macroquad::math::Rect;
use serde::Serialize;

use crate::gfx::colour;

/// A line's height, in letters. The page's style sheet has the same number.
pub const LINE_HEIGHT: f32 = 1.2;
/// A first name, a surname and a score need about this many times a letter's height.
const COLUMN_WIDTH: f32 = 7.5;
/// A caption leaves the picture nearly half of its tile, and so has four lines on the smallest.
const LARGEST_SHARE: f32 = 0.55;

/// The words under one tile. Lengths are in device pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Caption {
    room: String,
    /// The left, top, width and height.
    place: [f32; 4],
    letter: f32,
    columns: usize,
    /// A line above the seats: why the match is enlarged, or that it has no connection. A program's
    /// game has its title in place of the reason.
    headline: Option<String>,
    seats: Vec<SeatLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct SeatLine {
    /// The seat, if the match has several.
    seat: Option<Seat>,
    colour: [u8; 4],
    name: String,
    score: Option<i64>,
    present: bool,
}

impl Caption {
    /// Makes the caption for the foot of a tile. If the seats do not all fit, it has the leaders.
    pub fn new(
        room: &str,
        viewer: &Viewer,
        tile: Rect,
        letter: f32,
        reason: Option<&'static str>,
    ) -> Self {
        let headline = match viewer.status() {
            Status::Live => reason,
            Status::Connecting(_) => Some("CONNECTING"),
            Status::Reconnecting(_) => Some("RECONNECTING"),
            Status::Ended(_) => Some("CLOSED"),
        };
        let title = viewer.program_title().filter(|_| viewer.status() == Status::Live);
        let headline = title.or(headline).map(String::from);
        let mut seats = viewer.frame().map(|frame| seat_lines(&frame.scene)).unwrap_or_default();
        let (line, heading) = (letter * LINE_HEIGHT, usize::from(headline.is_some()));
        let columns = ((tile.w / (letter * COLUMN_WIDTH)) as usize).clamp(1, seats.len().max(1));
        let most_rows = ((tile.h * LARGEST_SHARE / line) as usize).saturating_sub(heading).max(1);
        if seats.len() > columns * most_rows {
            seats.sort_by_key(|seat| Reverse(seat.score));
            seats.truncate(columns * most_rows);
        }
        let height = (heading + seats.len().div_ceil(columns)) as f32 * line;
        let place = [tile.x, tile.bottom() - height, tile.w, height].map(f32::round);
        Self { room: room.into(), place, letter, columns, headline, seats }
    }

    /// Returns the height that the caption takes from its tile.
    pub fn height(&self) -> f32 {
        self.place[3]
    }
}

fn seat_lines(scene: &Scene) -> Vec<SeatLine> {
    let seated = (0..).zip(&scene.players).filter(|(_, player)| !player.name.is_empty());
    let lines = seated.map(|(seat, player)| SeatLine {
        seat: (scene.players.len() > 1).then_some(seat),
        colour: colour::of_seat(&scene.stage, seat).into(),
        name: player.name.to_string(),
        score: program::score(scene, seat).or_else(|| scene.hud.for_seat(seat, "kills")?.number()),
        present: player.present,
    });
    lines.collect()
}
