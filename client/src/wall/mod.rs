//! Shows the projector wall: many live matches at once, with the one that has most at stake
//! enlarged.

mod caption;
mod layout;
mod rotation;

use std::collections::BTreeMap;

use caption::{Caption, LINE_HEIGHT};
use labcade_client_core::{Client, Director, Lobby, LobbyStatus, Status, Target, Viewer};
use labcade_shared::{scene::Align, timeline::Seconds};
use macroquad::math::Rect;
use rotation::Rotation;

use crate::{
    gfx::{Painter, centred, colour, inset},
    render::{self, MatchView},
};

/// The share of the distance to its place that a tile still has to go after a second.
const GLIDE_REMAINING: f32 = 0.0005;
/// How long a tile whose connection has ended waits before it asks again.
const RETRY: Seconds = 5.0;
/// A browser opens its sockets one after another. On a slow machine, those at the end of a longer
/// queue would time out.
const MAX_CONNECTING: usize = 4;
/// This many of a small tile's letters are as high as the wall, which makes them 28 pixels on a
/// 1080-line projector.
const LETTERS_DOWN: f32 = 38.0;
/// This keeps the letters' size when an announcement takes some of the height.
const LETTERS_ACROSS: f32 = 54.0;
const FEATURED_LETTER_SCALE: f32 = 1.75;

/// The projector wall, with a viewer for each match that it shows.
pub struct Wall {
    client: Client,
    lobby: Lobby,
    rotation: Rotation,
    director: Director,
    tiles: BTreeMap<String, Tile>,
    order: Vec<String>,
    featured: Option<String>,
    drawn_at: Seconds,
    /// The area that was last laid out, and the tiles' places in it.
    layout: (Rect, Vec<Rect>),
    captions: Vec<Caption>,
    /// Whether players are shown by number.
    pub hide_names: bool,
}

struct Tile {
    viewer: Viewer,
    view: MatchView,
    place: Option<Rect>,
    opened_at: Seconds,
}

impl Wall {
    /// Creates an empty wall, which finds its matches by itself.
    pub fn new(client: Client, hide_names: bool) -> Self {
        Self {
            lobby: Lobby::new(&client),
            client,
            rotation: Rotation::default(),
            director: Director::default(),
            tiles: BTreeMap::new(),
            order: Vec::new(),
            featured: None,
            drawn_at: 0.0,
            layout: Default::default(),
            captions: Vec::new(),
            hide_names,
        }
    }

    /// Returns the room that is enlarged.
    pub fn featured(&self) -> Option<&str> {
        self.featured.as_deref()
    }

    /// Returns the viewers of the matches that have a picture.
    pub fn showing(&self) -> impl Iterator<Item = &Viewer> {
        self.tiles.values().map(|tile| &tile.viewer).filter(|viewer| viewer.frame().is_some())
    }

    /// Returns what the page must write under the tiles, as they were last drawn.
    pub fn captions(&self) -> &[Caption] {
        &self.captions
    }

    /// Updates every match, and lets the director choose which to enlarge.
    pub fn update(&mut self, now: Seconds) {
        self.lobby.update(now);
        self.order =
            self.rotation.update(self.lobby.rooms(), self.featured.as_deref(), now).to_vec();
        self.tiles.retain(|room, tile| {
            let ended = matches!(tile.viewer.status(), Status::Ended(_));
            self.order.contains(room) && !(ended && now - tile.opened_at > RETRY)
        });
        for room in &self.order {
            if !self.tiles.contains_key(room) && self.connecting_count() >= MAX_CONNECTING {
                continue;
            }
            let tile = self.tiles.entry(room.clone()).or_insert_with(|| Tile {
                viewer: Viewer::new(&self.client, Target::Watch { room: room.clone() }, now),
                view: MatchView::default(),
                place: None,
                opened_at: now,
            });
            tile.viewer.hide_names(self.hide_names);
            tile.viewer.update(now);
            tile.view.update(&mut tile.viewer, now);
            if let Some(frame) = tile.viewer.frame() {
                self.director.observe(room, frame, now);
            }
        }
        self.featured = self.director.featured(now).map(String::from);
    }

    /// Draws the wall over all of the painter's bounds.
    pub fn draw(&mut self, painter: &Painter, now: Seconds) {
        self.captions.clear();
        if self.order.is_empty() {
            return self.draw_empty(painter, now);
        }
        let bounds = painter.bounds();
        let letter = (bounds.h / LETTERS_DOWN).max(bounds.w / LETTERS_ACROSS).round();
        let gap = (letter / 8.0).round();
        let area = inset(bounds, gap, gap);
        if (self.layout.0, self.layout.1.len()) != (area, self.order.len()) {
            self.layout = (area, layout::tiles(area, self.order.len(), 1.5 * letter * LINE_HEIGHT));
        }
        let left = GLIDE_REMAINING.powf((now - std::mem::replace(&mut self.drawn_at, now)) as f32);
        // Tiles are drawn in reverse, so that the featured match grows over the others.
        for (index, (room, goal)) in self.order.iter().zip(&self.layout.1).enumerate().rev() {
            let Some(tile) = self.tiles.get_mut(room) else { continue };
            let from = tile.place.unwrap_or(*goal);
            let (at, size) =
                (goal.point().lerp(from.point(), left), goal.size().lerp(from.size(), left));
            let place = *tile.place.insert(Rect::new(at.x, at.y, size.x, size.y));
            let place = inset(place, gap, gap);
            let is_featured = index == 0 && self.featured.as_ref() == Some(room);
            let reason = is_featured.then(|| self.director.reason().unwrap_or("LIVE"));
            let letter = if index == 0 { (letter * FEATURED_LETTER_SCALE).round() } else { letter };
            let inner = if is_featured { inset(place, gap, gap) } else { place };
            let caption = Caption::new(room, &tile.viewer, inner, letter, reason);
            let picture = Rect { h: inner.h - caption.height(), ..inner };
            painter.fill(place, colour::NIGHT);
            tile.view.draw(&painter.clipped(picture), picture, &tile.viewer, now);
            if is_featured {
                painter.outline(place, gap, colour::GOLD);
            }
            self.captions.push(caption);
        }
    }

    fn connecting_count(&self) -> usize {
        let is_connecting = |tile: &&Tile| matches!(tile.viewer.status(), Status::Connecting(_));
        self.tiles.values().filter(is_connecting).count()
    }

    fn draw_empty(&self, painter: &Painter, now: Seconds) {
        let letter = (painter.bounds().w / 500.0).round().max(1.0) * 8.0;
        let (title, line) = match self.lobby.status() {
            LobbyStatus::Ready => ("INSERT PLAYER", "Start a match and it will be shown here"),
            LobbyStatus::Loading => ("", ""),
            _ => ("BACK SOON", "Waiting for the server"),
        };
        let bounds = painter.bounds();
        let row = |down: f32, height: f32| {
            centred(bounds, (bounds.w, height * letter).into()).offset((0.0, down * letter).into())
        };
        painter.label(title, row(-6.0, 4.0), Align::Centre, letter * 3.0, colour::GOLD);
        painter.label(line, row(6.0, 2.0), Align::Centre, letter, colour::SILVER);
        let games = self.lobby.games();
        for (index, game) in games.iter().enumerate() {
            let across = (index as f32 - (games.len() - 1) as f32 / 2.0) * letter * 7.0;
            let hop = (now as f32 * 3.0 - index as f32).sin().max(0.0) * letter;
            let place =
                centred(bounds, (letter * 5.0, letter * 5.0).into()).offset((across, -hop).into());
            painter.icon(&game.id, "player", place, render::ticks(now));
        }
    }
}
