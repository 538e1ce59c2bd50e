//! Draws the lobby.

use labcade_client_core::LobbyStatus;
use labcade_shared::{message::GameListing, scene::Align};
use macroquad::prelude::{Rect, Vec2, vec2};

use super::{Action, LobbyScreen, TABS, Tab};
use crate::{
    app::Context,
    gfx::{Painter, centred, colour, inset},
    render::ticks,
    ui::{self, LINE_HEIGHT, SIDE},
};

const BODY: Rect = Rect { x: 16.0, y: 88.0, w: 448.0, h: 364.0 };
const CARD_HEIGHT: f32 = 84.0;
const CARD_GAP: f32 = 3.0;
/// The most game cards that show at once. Any more scroll.
const MAX_CARDS: usize = 6;

impl LobbyScreen {
    pub fn draw(&mut self, window: &Painter, cx: &Context) {
        ui::sky(window, cx);
        let square = Rect::new(0.0, 0.0, SIDE, SIDE);
        let painter = &window.viewport(square, centred(window.bounds(), square.size()));
        self.buttons.clear();
        let address = cx.client.address();
        match self.lobby.status() {
            LobbyStatus::Ready => self.draw_tabs(painter, cx),
            LobbyStatus::Loading => {
                self.draw_question(painter, cx, &format!("Calling {address}…"), "")
            }
            LobbyStatus::NeedsCode => {
                let question = "This server wants its lab code. Your instructor has it.";
                self.draw_question(painter, cx, question, "Lab code");
            }
            LobbyStatus::Unreachable(cause) => {
                let question =
                    format!("{cause}\n\nStill trying. Start labcade-server, or name another.");
                self.draw_question(painter, cx, &question, "host:port");
            }
        }
    }

    fn draw_question(&self, painter: &Painter, cx: &Context, question: &str, hint: &str) {
        ui::logo(painter, vec2(72.0, 112.0), 48.0);
        ui::paragraph(
            painter,
            question,
            Rect::new(32.0, 200.0, 416.0, 84.0),
            Align::Centre,
            colour::SILVER,
        );
        if !hint.is_empty() {
            ui::field(painter, cx, Rect::new(96.0, 290.0, 288.0, 28.0), &self.answer, hint);
            let under = Rect::new(32.0, 330.0, 416.0, 48.0);
            ui::paragraph(painter, &self.error_message, under, Align::Centre, colour::RED);
        }
    }

    fn draw_tabs(&mut self, painter: &Painter, cx: &Context) {
        ui::logo(painter, vec2(18.0, 16.0), 32.0);
        let corner = Rect::new(256.0, 14.0, 208.0, 12.0);
        let address = cx.client.address().to_string();
        painter.label(
            address.trim_start_matches("http://").trim_end_matches('/'),
            corner,
            Align::Right,
            8.0,
            colour::STEEL,
        );
        let sound = if cx.client.settings().muted { "Sound off" } else { "Sound on" };
        self.buttons.button(
            painter,
            cx,
            Rect::new(376.0, 32.0, 88.0, 18.0),
            sound,
            colour::SILVER,
            Action::Mute,
        );

        painter.panel(BODY);
        let open = self.lobby.rooms().iter().filter(|room| room.free_seats > 0).count();
        let live = format!("JOIN, WATCH ({})", self.lobby.rooms().len());
        for (index, (tab, title)) in TABS.into_iter().zip(["PLAY", &live, "REPLAYS"]).enumerate() {
            let place = Rect::new(BODY.x + index as f32 * 151.0, BODY.y - 26.0, 146.0, 24.0);
            let is_hovered = self.buttons.area(painter, cx, place, Action::Show(tab));
            let (background, foreground) = match tab {
                _ if tab == self.tab => (colour::GOLD, colour::INK),
                Tab::Live if open > 0 => (colour::SLATE, colour::LIME),
                _ => (colour::SLATE, if is_hovered { colour::WHITE } else { colour::SILVER }),
            };
            painter.fill_rounded(place, background);
            painter.label(title, place.offset(Vec2::Y), Align::Centre, 8.0, foreground);
        }
        let inner = inset(BODY, 12.0, 12.0);
        let hint = if self.tab == Tab::Play {
            self.draw_play(painter, cx, inner);
            "Arrows: choose   Enter: start   Tab: join or watch"
        } else {
            self.draw_list(painter, cx, inner);
            "Type to search   Enter: open   Tab: next page"
        };
        painter.label(hint, Rect::new(0.0, 458.0, SIDE, 18.0), Align::Centre, 8.0, colour::STEEL);
    }

    fn draw_list(&mut self, painter: &Painter, cx: &Context, place: Rect) {
        let (hint, nothing) = match self.tab {
            Tab::Live => {
                ("A name, a game or a room's code", "No one is playing yet. Be the first!")
            }
            _ => ("A name or a game", "Every match is recorded, and shows up here."),
        };
        ui::field(painter, cx, Rect { h: 24.0, ..place }, &self.search, hint);
        let list = Rect { y: place.y + 32.0, h: place.h - 32.0, ..place };
        let rows = self.rows();
        if rows.is_empty() {
            let words = if self.search.text().is_empty() { nothing } else { "Nothing matches." };
            painter.label(words, list, Align::Centre, 8.0, colour::STEEL);
        }
        self.menu.draw(painter, list, &rows, cx);
    }

    fn draw_play(&mut self, painter: &Painter, cx: &Context, place: Rect) {
        self.draw_cards(painter, cx, Rect { h: CARD_HEIGHT, ..inset(place, -6.0, -4.0) });
        let Some(game) = self.lobby.game() else { return };
        let about = Rect { y: place.y + CARD_HEIGHT + 6.0, h: 3.0 * LINE_HEIGHT, ..place };
        ui::paragraph(painter, &game.blurb, about, Align::Centre, colour::WHITE);
        let start = Rect::new(place.center().x - 88.0, place.bottom() - 34.0, 176.0, 34.0);
        let mut list = Rect { y: about.bottom() + 2.0, h: start.y - about.bottom() - 6.0, ..place };
        if !game.problems.is_empty() {
            list.h -= 3.0 * LINE_HEIGHT;
            let place = Rect { y: list.bottom(), h: 3.0 * LINE_HEIGHT, ..list };
            // Several faults take turns, a few seconds each.
            let problem = &game.problems[(cx.now / 4.0) as usize % game.problems.len()];
            let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
            let words = format!("{}/{}{line}: {}", problem.pack, problem.file, problem.message);
            ui::paragraph(painter, &words, place, Align::Left, colour::RED);
        }
        let value = self.menu.draw(painter, list, &self.rows(), cx);
        if self.is_naming() {
            ui::field(painter, cx, value, &self.name, "Type your name");
        }
        let is_hovered = self.buttons.area(painter, cx, start, Action::Start);
        let face = Rect { h: start.h - 4.0, ..start };
        painter.fill_rounded(start, colour::RUST);
        painter.fill_rounded(face, if is_hovered { colour::WHITE } else { colour::GOLD });
        painter.label("START", face.offset(Vec2::ONE), Align::Centre, 16.0, colour::INK);
    }

    fn draw_cards(&mut self, painter: &Painter, cx: &Context, place: Rect) {
        let (games, chosen) = (self.lobby.games(), self.lobby.game_index());
        let count = games.len().clamp(1, MAX_CARDS);
        let pitch = ((place.w + CARD_GAP) / count as f32).floor().min(112.0);
        let left = (place.center().x - (pitch * count as f32 - CARD_GAP) / 2.0).floor();
        let shown = games.iter().enumerate().skip((chosen + 1).saturating_sub(count)).take(count);
        for (slot, (index, game)) in shown.enumerate() {
            let card = Rect { x: left + slot as f32 * pitch, w: pitch - CARD_GAP, ..place };
            let is_hovered = self.buttons.area(painter, cx, card, Action::PickGame(index));
            let edge = match () {
                () if index == chosen => colour::GOLD,
                () if is_hovered => colour::SILVER,
                () => colour::SLATE,
            };
            painter.fill_rounded(card, edge);
            draw_card(painter, inset(card, 2.0, 2.0), game, index == chosen, cx);
        }
    }
}

/// Draws a game's card with its sprite `icon`, or else `player`. The sprite is animated while the
/// game is selected.
fn draw_card(painter: &Painter, card: Rect, game: &GameListing, is_chosen: bool, cx: &Context) {
    painter.fill(card, if is_chosen { colour::PLUM } else { colour::INK });
    let legend = game.controls.legend.iter().map(|(sprite, _)| sprite.as_str());
    let mut names = ["icon", "player"].into_iter().chain(legend).chain(["logo"]);
    let name =
        names.find(|name| painter.sprites().get(&game.id, name).is_some()).unwrap_or_default();
    let picture = Rect { y: card.y + 3.0, h: card.h - 20.0, ..inset(card, 4.0, 0.0) };
    painter.icon(&game.id, name, picture, if is_chosen { ticks(cx.now) } else { 0.0 });
    let caption = Rect { y: card.bottom() - 15.0, h: 14.0, ..inset(card, -2.0, 0.0) };
    painter.label(
        &game.id,
        caption,
        Align::Centre,
        8.0,
        if is_chosen { colour::WHITE } else { colour::STEEL },
    );
}
