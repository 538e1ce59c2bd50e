//! The window's lobby: start a match, take an open seat, watch, or see a replay.

mod draw;
mod rows;

use labcade_client_core::{Address, Client, LineEditor, Lobby, LobbyStatus, Target};
use labcade_shared::message::MAX_NAME_CHARS;
use macroquad::prelude::Vec2;

use crate::{
    app::{Context, Exit},
    input::Input,
    ui::{self, Buttons, Menu},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Play,
    Live,
    Replays,
}

const TABS: [Tab; 3] = [Tab::Play, Tab::Live, Tab::Replays];

#[derive(Clone)]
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
    /// Narrows the lists of matches and replays.
    search: LineEditor,
    /// The lab code or another server's address, whichever is being asked for.
    answer: LineEditor,
    /// Why the last answer would not do.
    complaint: String,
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
            complaint: String::new(),
        }
    }

    pub fn update(&mut self, cx: &mut Context) {
        self.lobby.update(cx.now);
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
            self.menu.focus = 0;
            return None;
        }
        let (action, step) = match input.struck() {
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
                cx.chime("menu.move");
            }
            Action::PickGame(index) => {
                self.lobby.select_game(index);
                cx.chime("menu.select");
            }
            Action::NextGame => {
                let next = self.lobby.game_index() as i32 + step;
                self.lobby
                    .select_game(next.rem_euclid(self.lobby.games().len().max(1) as i32) as usize);
            }
            Action::NextChoice(choice) => self.lobby.cycle(choice, step),
            Action::Name => {}
            Action::Start => {
                cx.chime("menu.start");
                return self.lobby.target().map(Exit::Open);
            }
            Action::Open(target) => return Some(Exit::Open(target)),
            Action::Mute => cx.client.change_settings(|settings| settings.muted ^= true),
        }
        None
    }

    fn handle_answer(&mut self, input: &Input, cx: &mut Context) {
        if ui::edit(&mut self.answer, input) || input.struck() != Some("Enter") {
            return;
        }
        let Some(answer) = self.answer.submit() else { return self.lobby.refresh() };
        if matches!(self.lobby.status(), LobbyStatus::NeedsCode) {
            cx.client.set_lab_code(&answer);
            self.lobby.refresh();
            self.complaint = format!("The server did not take {answer}.");
        } else {
            match Address::parse(&answer) {
                Ok(address) => {
                    cx.client = cx.client.at(address);
                    *self = Self::new(&cx.client);
                }
                Err(error) => self.complaint = error.to_string(),
            }
        }
    }
}
