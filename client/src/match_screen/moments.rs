//! Draws what has just happened: who is who, the cause of a death, and the feed.

use labcade_client_core::{Frame, Viewer, is_paused, presence_lines, program::character};
use labcade_shared::{Seat, scene::Phase};
use macroquad::prelude::{Color, Rect, Vec2, vec2};

use crate::{
    app::Context,
    gfx::{Painter, colour, columns, inset, width_of, wrap},
    render::MatchView,
    ui::LINE_HEIGHT,
};

/// The marks around a death close in on it from this far, in this many seconds.
const MARK_START: f32 = 48.0;
const MARK_TIME: f32 = 0.25;
const MARK_END: f32 = 18.0;

pub fn draw(painter: &Painter, picture: Rect, view: &MatchView, viewer: &Viewer, cx: &Context) {
    let Some(frame) = viewer.frame() else { return };
    let painter = &painter.clipped(picture);
    let [stage, field] = view.drawn.map(|place| painter.local_rect(place));
    let moments = viewer.moments();
    let is_resting = moments.tally().is_some() && frame.scene.phase == Phase::Paused;
    let is_titled = frame.scene.phase == Phase::Waiting && viewer.program_title().is_some();
    let is_under_card =
        is_resting || is_titled || is_paused(&frame.scene) || frame.scene.phase.is_over();
    if let Some((death, age)) = moments.death() {
        let point = death.at.and_then(|(x, y)| view.pixel_of(frame, vec2(x as f32, y as f32)));
        let point = point.map(|pixel| painter.screen_to_local(pixel));
        let closed = if painter.reduces_motion() { 1.0 } else { (age as f32 / MARK_TIME).min(1.0) };
        point
            .into_iter()
            .for_each(|at| mark(painter, at, MARK_START + (MARK_END - MARK_START) * closed));
        draw_cause(painter, &death.cause, point.unwrap_or(field.center()), field);
        cx.description.borrow_mut().lines.push(death.cause.to_string());
    } else if moments.is_round_starting() && !is_under_card {
        let seats = viewer.local_seats();
        for (player, &seat) in (1..).zip(&seats) {
            let name = if seats.len() > 1 { format!("P{player}") } else { "YOU".into() };
            if let Some(pixel) = head_of(frame, view, seat) {
                point_out(painter, &name, painter.screen_to_local(pixel), cx);
            }
        }
    }

    let absent = if frame.scene.phase.is_over() { Vec::new() } else { presence_lines(viewer) };
    let absent = absent.iter().map(|line| (line.as_str(), colour::GOLD));
    // On a phone, several lines would hide much of the game.
    let skipped = if cx.is_touch { moments.feed().count().saturating_sub(1) } else { 0 };
    let feed = moments.feed().skip(skipped).map(|line| (line, colour::WHITE));
    let lines: Vec<_> = absent.chain(feed).collect();
    // An upright phone has room under the game.
    let room_below = picture.bottom() - stage.bottom();
    let has_room_below = room_below >= LINE_HEIGHT * if cx.is_touch { 1.0 } else { 4.0 };
    let below = Rect { y: stage.bottom().min(picture.bottom() - 3.0 * LINE_HEIGHT), ..picture };
    let place = if has_room_below { below } else { field };
    let mut y = place.y.floor() + 4.0;
    for &(text, colour) in &lines {
        for line in wrap(text, columns(place.w - 12.0, 8.0)) {
            let w = width_of(line, 8.0) + 7.0;
            let strip = Rect::new(place.right().floor() - w - 4.0, y, w, LINE_HEIGHT + 1.0);
            painter.fill(strip, colour::INK.with_alpha(0.75));
            painter.text(line, strip.point() + vec2(4.0, 3.0), 8.0, colour);
            y = strip.bottom();
        }
        y += 2.0;
    }
    cx.description.borrow_mut().lines.extend(lines.iter().map(|(text, _)| (*text).into()));
}

/// Returns the device pixel at the middle of the top of a seat's character.
pub fn head_of(frame: &Frame, view: &MatchView, seat: Seat) -> Option<Vec2> {
    let (avatar, at) = character(frame, seat)?;
    view.pixel_of(frame, vec2(at.x + avatar.w as f32 / 2.0, at.y))
}

/// Draws a name on a tag that points down at a character.
fn point_out(painter: &Painter, name: &str, head: Vec2, cx: &Context) {
    let bob = if painter.reduces_motion() { 0.0 } else { (cx.now * 6.0).sin().abs() as f32 * 3.0 };
    let tip = (head - vec2(0.0, 10.0 + bob)).round();
    let w = width_of(name, 8.0) + 9.0;
    let tag = Rect::new(tip.x - (w / 2.0).floor(), tip.y - 19.0, w, 14.0);
    let fill = |grown: f32, colour: Color| {
        painter.fill_rounded(inset(tag, -grown, -grown), colour);
        for row in [1.0, 2.0, 3.0, 4.0, 5.0] {
            let line = Rect::new(tip.x - row + 1.0, tip.y - row, 2.0 * row - 1.0, 1.0);
            painter.fill(inset(line, -grown, -grown), colour);
        }
    };
    fill(1.0, colour::INK);
    fill(0.0, colour::GOLD);
    painter.text(name, tag.point() + vec2(5.0, 3.0), 8.0, colour::INK);
}

/// Draws four corners around a point.
fn mark(painter: &Painter, at: Vec2, reach: f32) {
    for (grown, colour) in [(1.0, colour::INK), (0.0, colour::WHITE)] {
        for way in [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)] {
            let corner = (at + way * reach).round();
            let inner = corner.min(corner - way * 6.0);
            let arms =
                [Rect::new(inner.x, corner.y, 8.0, 2.0), Rect::new(corner.x, inner.y, 2.0, 8.0)];
            arms.into_iter().for_each(|arm| painter.fill(inset(arm, -grown, -grown), colour));
        }
    }
}

/// Draws the cause of a death beside it, on the side that has more room.
fn draw_cause(painter: &Painter, cause: &str, death: Vec2, field: Rect) {
    let bounds = painter.bounds();
    let size = if width_of(cause, 16.0) + 16.0 <= field.w * 0.7 { 16.0 } else { 8.0 };
    let lines = wrap(cause, columns(bounds.w - 20.0, size));
    let w = lines.iter().map(|line| width_of(line, size)).fold(0.0, f32::max) + 14.0;
    let h = lines.len() as f32 * (size + 4.0) + 8.0;
    let clear = MARK_END + 10.0;
    let y = if death.y > field.center().y { death.y - clear - h } else { death.y + clear };
    let x = (death.x - w / 2.0).min(field.right() - w - 2.0).max(field.x + 2.0);
    let place = Rect::new(x.floor(), y.floor(), w, h);
    painter.fill_rounded(place, colour::RED);
    painter.fill_rounded(inset(place, 2.0, 2.0), colour::INK);
    for (row, line) in lines.iter().enumerate() {
        let at = place.point() + vec2(8.0, 6.0 + row as f32 * (size + 4.0));
        painter.text(line, at, size, colour::WHITE);
    }
}
