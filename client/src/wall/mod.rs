//! Shows the projector wall: many live matches at once, with the one that has most at stake
//! enlarged.

mod layout;
mod rotation;

use std::collections::BTreeMap;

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
        // Captions must be read from the back of the room, so a letter is about 16 pixels on a
        // 1080-line projector.
        let letter = (painter.bounds().h / 520.0).round().max(1.0) * 8.0;
        if self.order.is_empty() {
            return self.draw_empty(painter, letter, now);
        }
        let left = GLIDE_REMAINING.powf((now - std::mem::replace(&mut self.drawn_at, now)) as f32);
        let places =
            layout::tiles(inset(painter.bounds(), letter / 4.0, letter / 4.0), self.order.len());
        // Tiles are drawn in reverse, so that the featured match grows over the others.
        for (room, goal) in self.order.iter().zip(places).rev() {
            let Some(tile) = self.tiles.get_mut(room) else { continue };
            let from = tile.place.unwrap_or(goal);
            let (at, size) =
                (goal.point().lerp(from.point(), left), goal.size().lerp(from.size(), left));
            let place = *tile.place.insert(Rect::new(at.x, at.y, size.x, size.y));
            let featured = self.featured.as_ref() == Some(room);
            let headline = featured.then(|| self.director.reason().unwrap_or("LIVE"));
            tile.draw(painter, inset(place, letter / 4.0, letter / 4.0), letter, headline, now);
        }
    }

    fn draw_empty(&self, painter: &Painter, letter: f32, now: Seconds) {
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

impl Tile {
    fn draw(
        &mut self,
        painter: &Painter,
        place: Rect,
        letter: f32,
        headline: Option<&str>,
        now: Seconds,
    ) {
        let strip = letter * 1.75;
        painter.fill(place, colour::NIGHT);
        let picture = Rect { h: place.h - strip, ..place };
        self.view.draw(&painter.clipped(picture), picture, &self.viewer, now);

        let players = self.viewer.frame().into_iter().flat_map(|frame| &frame.scene.players);
        let names: Vec<_> =
            players.map(|player| player.name.as_str()).filter(|name| !name.is_empty()).collect();
        let status = self.viewer.status();
        let mut caption = inset(Rect { y: picture.bottom(), h: strip, ..place }, letter / 2.0, 0.0);
        if let Some(headline) = headline {
            painter.outline(place, letter / 4.0, colour::GOLD);
            painter.label(headline, caption, Align::Right, letter, colour::GOLD);
            caption.w -= (headline.len() + 1) as f32 * letter;
        }
        painter.label(
            status.message().unwrap_or(&names.join(", ")),
            caption,
            Align::Left,
            letter,
            colour::WHITE,
        );
    }
}
