//! Runs the window's lobby, where the user starts a match, takes an open seat, watches, or opens a
//! replay.

mod draw;

use labcade_client_core::{
    Address, Client, LineEditor, Lobby, LobbyStatus, Target, duration, matches_search, program,
};
use labcade_shared::message::MAX_NAME_CHARS;
use macroquad::prelude::Vec2;

use crate::{
    app::{Context, Exit},
    input::Input,
    ui::{self, Buttons, Menu, Row},
};

/// The letters in a room's code, and in that of a room that a program hosts.
const CODE_LENGTHS: [usize; 2] = [4, 16];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Play,
    Live,
    Replays,
}

const TABS: [Tab; 3] = [Tab::Play, Tab::Live, Tab::Replays];

#[derive(Clone, PartialEq)]
enum Action {
    Show(Tab),
    PickGame(usize),
    NextGame,
    NextChoice(usize),
    Name,
    Start,
    Open(Target),
    Mute,
}

pub struct LobbyScreen {
    lobby: Lobby,
    tab: Tab,
    menu: Menu,
    buttons: Buttons<Action>,
    name: LineEditor,
    /// The text that filters the lists of matches and replays.
    search: LineEditor,
    /// The lab code or another server's address, whichever is being asked for.
    answer: LineEditor,
    /// Why the last answer was refused.
    error_message: String,
}

impl LobbyScreen {
    pub fn new(client: &Client) -> Self {
        let mut name = LineEditor::with_limit(MAX_NAME_CHARS);
        name.set_text(&client.name());
        Self {
            lobby: Lobby::new(client),
            tab: Tab::Play,
            menu: Menu::default(),
            buttons: Buttons::default(),
            name,
            search: LineEditor::with_limit(MAX_NAME_CHARS),
            answer: LineEditor::default(),
            error_message: String::new(),
        }
    }

    pub fn update(&mut self, cx: &mut Context) {
        let before = self.rows();
        self.lobby.update(cx.now);
        self.menu.keep_focus(&before, &self.rows());
        cx.platform.fit_window(Vec2::splat(ui::SIDE));
    }

    pub fn handle(&mut self, input: &Input, cx: &mut Context) -> Option<Exit> {
        if !matches!(self.lobby.status(), LobbyStatus::Ready) {
            self.handle_answer(input, cx);
            return None;
        }
        let rows = self.rows();
        let is_naming = self.is_naming();
        if is_naming && ui::edit(&mut self.name, input) {
            cx.client.set_name(self.name.text());
            return None;
        }
        if self.tab != Tab::Play && ui::edit(&mut self.search, input) {
            self.menu.focus_first();
            return None;
        }
        let (action, step) = match input.just_pressed() {
            Some("Tab") => (Action::Show(TABS[(self.tab as usize + 1) % TABS.len()]), 1),
            Some("Escape") => (Action::Show(Tab::Play), 1),
            Some("Enter") if self.tab == Tab::Play => (Action::Start, 1),
            Some("m") if self.tab == Tab::Play && !is_naming => (Action::Mute, 1),
            Some("F2") => (Action::Mute, 1),
            _ => match self.buttons.clicked(input, cx) {
                Some(action) => (action, 1),
                None => self.menu.handle(input, &rows, cx)?,
            },
        };
        self.act(action, step, cx)
    }

    fn is_naming(&self) -> bool {
        self.rows().get(self.menu.focus).is_some_and(|row| matches!(row.action, Action::Name))
    }

    fn act(&mut self, action: Action, step: i32, cx: &Context) -> Option<Exit> {
        match action {
            Action::Show(tab) => {
                (self.tab, self.menu) = (tab, Menu::default());
                self.search.set_text("");
                cx.play_ui_sound("menu.move");
            }
            Action::PickGame(index) => {
                self.lobby.select_game(index);
                cx.play_ui_sound("menu.select");
            }
            Action::NextGame => {
                let next = self.lobby.game_index() as i32 + step;
                self.lobby
                    .select_game(next.rem_euclid(self.lobby.games().len().max(1) as i32) as usize);
            }
            Action::NextChoice(choice) => self.lobby.cycle(choice, step),
            Action::Name => {}
            Action::Start => {
                cx.play_ui_sound("menu.start");
                return self.lobby.target().map(Exit::Open);
            }
            Action::Open(target) => return Some(Exit::Open(target)),
            Action::Mute => cx.client.change_settings(|settings| settings.muted ^= true),
        }
        None
    }

    fn handle_answer(&mut self, input: &Input, cx: &mut Context) {
        if ui::edit(&mut self.answer, input) || input.just_pressed() != Some("Enter") {
            return;
        }
        let Some(answer) = self.answer.submit() else { return self.lobby.refresh() };
        if matches!(self.lobby.status(), LobbyStatus::NeedsCode) {
            cx.client.set_lab_code(&answer);
            self.lobby.refresh();
            self.error_message = format!("The server did not take {answer}.");
        } else {
            match Address::parse(&answer) {
                Ok(address) => {
                    cx.client = cx.client.at(address);
                    *self = Self::new(&cx.client);
                }
                Err(error) => self.error_message = error.to_string(),
            }
        }
    }

    fn rows(&self) -> Vec<Row<Action>> {
        match self.tab {
            Tab::Play => self.play_rows(),
            Tab::Live => self.room_rows(),
            Tab::Replays => self.replay_rows(),
        }
    }

    fn play_rows(&self) -> Vec<Row<Action>> {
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

    fn room_rows(&self) -> Vec<Row<Action>> {
        let open = |label: &str, verb: &str, target| Row::new(label, verb, Action::Open(target));
        let mut rows = Vec::new();
        for listing in self.lobby.rooms() {
            let room = &listing.room;
            let what = self.describe(&listing.game, &listing.pack, &listing.players);
            // A long code would leave no room for the players.
            let label = format!("{room:.4}  {what}");
            if self.matches_search(&format!("{room} {label}")) {
                if listing.free_seats > 0 {
                    rows.push(open(&label, "JOIN", Target::Join { room: room.clone() }));
                }
                rows.push(open(&label, "watch", Target::Watch { room: room.clone() }));
            }
        }
        let query = self.search.text().trim();
        if !query.is_empty() {
            let names = self.lobby.rooms().iter().flat_map(|listing| &listing.players);
            for name in names.filter(|name| self.matches_search(name)) {
                let label = format!("{name}, from match to match");
                rows.push(open(&label, "follow", Target::Follow { name: name.clone() }));
            }
        }
        if rows.is_empty() && CODE_LENGTHS.contains(&query.len()) {
            let room = query.to_uppercase();
            let label = format!("Room {room}");
            rows.push(open(&label, "JOIN", Target::Join { room: room.clone() }));
            rows.push(open(&label, "watch", Target::Watch { room }));
        }
        rows
    }

    fn replay_rows(&self) -> Vec<Row<Action>> {
        let rows = self.lobby.replays().iter().map(|replay| {
            let length = duration(replay.ticks);
            let target = Target::Replay { id: replay.id.clone(), tick: 0 };
            Row::new(
                self.describe(&replay.game, &replay.pack, &replay.players),
                length,
                Action::Open(target),
            )
        });
        rows.filter(|row| self.matches_search(&row.label)).collect()
    }

    fn describe(&self, game: &str, pack: &str, players: &[String]) -> String {
        let listing = self.lobby.games().iter().find(|listing| listing.id == game);
        let title = program::title(game, pack).or(listing.map(|listing| listing.title.as_str()));
        format!("{:<15.15} {}", title.unwrap_or(game), players.join(", "))
    }

    fn matches_search(&self, text: &str) -> bool {
        matches_search(text, self.search.text())
    }
}
