//! Handles the lobby's keys, which start a match, join or watch one, or pick a replay.

mod draw;

use labcade_client_core::{Client, LineEditor, Lobby, LobbyStatus, Seconds, Target};
use labcade_shared::message::MAX_NAME_CHARS;
use ratatui::crossterm::event::{KeyCode, KeyEvent};

use crate::keys::type_into;

/// What the user has decided.
pub enum LobbyAction {
    Show(Target),
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Play,
    Matches,
    Replays,
    Contests,
}

const TABS: [Tab; 4] = [Tab::Play, Tab::Matches, Tab::Replays, Tab::Contests];

/// What the bottom line can ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Name,
    LabCode,
    PersonalCode,
    Room,
    Follow,
}

pub struct LobbyScreen {
    client: Client,
    lobby: Lobby,
    tab: Tab,
    row: usize,
    asking: Option<(Question, LineEditor)>,
    tried_a_code: bool,
}

impl LobbyScreen {
    pub fn new(client: &Client) -> Self {
        Self {
            client: client.clone(),
            lobby: Lobby::new(client).with_contests(),
            tab: Tab::Play,
            row: 0,
            asking: None,
            tried_a_code: false,
        }
    }

    pub fn update(&mut self, now: Seconds) {
        let selected = self.row_ids().into_iter().nth(self.row);
        self.lobby.update(now);
        // The selection stays on the same match as others come and go.
        let ids = self.row_ids();
        let moved = ids.iter().position(|id| Some(id) == selected.as_ref());
        self.row = moved.unwrap_or(self.row).min(ids.len().saturating_sub(1));
        if self.lobby.status() == LobbyStatus::NeedsCode && self.asking.is_none() {
            self.ask(Question::LabCode);
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<LobbyAction> {
        if self.asking.is_some() {
            return self.answer(key);
        }
        let rows = self.row_ids().len().max(1);
        match key.code {
            KeyCode::Char('q') | KeyCode::Esc => return Some(LobbyAction::Quit),
            KeyCode::Enter => return self.selection(true).map(LobbyAction::Show),
            KeyCode::Char('w') if self.tab == Tab::Matches => {
                return self.selection(false).map(LobbyAction::Show);
            }
            KeyCode::Tab => self.switch_tab(1),
            KeyCode::BackTab => self.switch_tab(TABS.len() - 1),
            KeyCode::Up => self.row = (self.row + rows - 1) % rows,
            KeyCode::Down => self.row = (self.row + 1) % rows,
            KeyCode::Left => self.change(-1),
            KeyCode::Right | KeyCode::Char(' ') => self.change(1),
            KeyCode::Char('n') => self.ask(Question::Name),
            KeyCode::Char('c') => self.ask(Question::PersonalCode),
            KeyCode::Char('r') => self.ask(Question::Room),
            KeyCode::Char('f') => self.ask(Question::Follow),
            _ => {}
        }
        None
    }

    /// Returns an id for each row of the current tab.
    fn row_ids(&self) -> Vec<String> {
        match self.tab {
            Tab::Play => {
                let choices = self.lobby.choices().into_iter().map(|choice| choice.label);
                [String::new()].into_iter().chain(choices).collect()
            }
            Tab::Matches => self.lobby.rooms().iter().map(|room| room.room.clone()).collect(),
            Tab::Replays => self.lobby.replays().iter().map(|replay| replay.id.clone()).collect(),
            Tab::Contests => self.lobby.contests().iter().map(|it| it.id.clone()).collect(),
        }
    }

    fn selection(&self, may_join: bool) -> Option<Target> {
        match self.tab {
            Tab::Play => self.lobby.target(),
            Tab::Matches => {
                let listing = self.lobby.rooms().get(self.row)?;
                let room = listing.room.clone();
                let joins = may_join && listing.free_seats > 0;
                Some(if joins { Target::Join { room } } else { Target::Watch { room } })
            }
            Tab::Contests => self.lobby.contests().get(self.row)?.target(),
            Tab::Replays => {
                Some(Target::Replay { id: self.lobby.replays().get(self.row)?.id.clone(), tick: 0 })
            }
        }
    }

    fn switch_tab(&mut self, steps: usize) {
        (self.tab, self.row) = (TABS[(self.tab as usize + steps) % TABS.len()], 0);
    }

    fn change(&mut self, step: i32) {
        match (self.tab, self.row.checked_sub(1)) {
            (Tab::Play, Some(choice)) => self.lobby.cycle(choice, step),
            (Tab::Play, None) => {
                let games = self.lobby.games().len().max(1);
                let index = (self.lobby.game_index() + games).saturating_add_signed(step as isize);
                self.lobby.select_game(index % games);
            }
            _ => {}
        }
    }

    fn ask(&mut self, question: Question) {
        let mut line = LineEditor::default();
        if question == Question::Name {
            line = LineEditor::with_limit(MAX_NAME_CHARS);
            line.set_text(&self.client.name());
        }
        self.asking = Some((question, line));
    }

    fn answer(&mut self, key: KeyEvent) -> Option<LobbyAction> {
        let (question, mut line) = self.asking.take()?;
        match (key.code, question) {
            (KeyCode::Esc, Question::LabCode) => return Some(LobbyAction::Quit),
            (KeyCode::Esc, _) => {}
            (KeyCode::Enter, Question::Name) => self.client.set_name(line.text()),
            (KeyCode::Enter, Question::LabCode) => {
                self.client.set_lab_code(&line.submit()?);
                self.tried_a_code = true;
                self.lobby.refresh();
            }
            (KeyCode::Enter, Question::PersonalCode) => {
                self.client.set_player(&line.submit()?);
                self.lobby.refresh();
            }
            (KeyCode::Enter, Question::Room) => {
                return Some(LobbyAction::Show(Target::Join { room: line.submit()? }));
            }
            (KeyCode::Enter, Question::Follow) => {
                return Some(LobbyAction::Show(Target::Follow { name: line.submit()? }));
            }
            _ => {
                type_into(&mut line, key);
                self.asking = Some((question, line));
            }
        }
        None
    }
}
