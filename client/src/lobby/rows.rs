//! What each of the lobby's tabs lists.

use labcade_client_core::{Target, duration};

use super::{Action, LobbyScreen, Tab};
use crate::ui::Row;

/// The letters in a room's code.
const CODE_LENGTH: usize = 4;

impl LobbyScreen {
    pub(super) fn rows(&self) -> Vec<Row<Action>> {
        match self.tab {
            Tab::Play => self.settings(),
            Tab::Live => self.rooms(),
            Tab::Replays => self.replays(),
        }
    }

    fn settings(&self) -> Vec<Row<Action>> {
        let title = self.lobby.game().map_or("", |game| &game.title);
        let mut rows = vec![Row::new("Game", title, Action::NextGame).cycling()];
        for (index, choice) in self.lobby.choices().into_iter().enumerate() {
            let mut letters = choice.label.chars();
            let label: String =
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
            rows.push(Row::new(label, choice.value, Action::NextChoice(index)).cycling());
        }
        rows.push(Row::new("Your name", self.name.text(), Action::Name));
        rows
    }

    fn rooms(&self) -> Vec<Row<Action>> {
        let open = |label: &str, verb: &str, target| Row::new(label, verb, Action::Open(target));
        let mut rows = Vec::new();
        for listing in self.lobby.rooms() {
            let room = &listing.room;
            let label = format!("{room}  {}", self.describe(&listing.game, &listing.players));
            if self.is_sought(&label) {
                if listing.free_seats > 0 {
                    rows.push(open(&label, "JOIN", Target::Join { room: room.clone() }));
                }
                rows.push(open(&label, "watch", Target::Watch { room: room.clone() }));
            }
        }
        let sought = self.search.text().trim();
        if !sought.is_empty() {
            let names = self.lobby.rooms().iter().flat_map(|listing| &listing.players);
            for name in names.filter(|name| self.is_sought(name)) {
                let label = format!("{name}, from match to match");
                rows.push(open(&label, "follow", Target::Follow { name: name.clone() }));
            }
        }
        if rows.is_empty() && sought.len() == CODE_LENGTH {
            let room = sought.to_uppercase();
            rows.push(open(&format!("Room {room}"), "JOIN", Target::Join { room }));
        }
        rows
    }

    fn replays(&self) -> Vec<Row<Action>> {
        let rows = self.lobby.replays().iter().map(|replay| {
            let length = duration(replay.ticks);
            let target = Target::Replay { id: replay.id.clone(), tick: 0 };
            Row::new(self.describe(&replay.game, &replay.players), length, Action::Open(target))
        });
        rows.filter(|row| self.is_sought(&row.label)).collect()
    }

    fn describe(&self, game: &str, players: &[String]) -> String {
        let listing = self.lobby.games().iter().find(|listing| listing.id == game);
        format!("{:<15} {}", listing.map_or(game, |listing| &listing.title), players.join(", "))
    }

    fn is_sought(&self, text: &str) -> bool {
        text.to_lowercase().contains(&self.search.text().trim().to_lowercase())
    }
}
