//! Switches between the lobby and a match.

use labcade_client_core::{Client, Seconds, Status, Target};
use labcade_shared::message::ErrorCode;
use ratatui::{
    Frame,
    crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers},
    style::Stylize,
    widgets::Block,
};

use crate::{
    colour::{INK, WHITE},
    lobby::{LobbyAction, LobbyScreen},
    screen::MatchScreen,
    view::Sprites,
};

pub struct App {
    client: Client,
    /// The lobby. There is none if the flags named a match, and leaving that match ends the
    /// program.
    lobby: Option<LobbyScreen>,
    screen: Option<MatchScreen>,
    outcome: Option<Result<(), String>>,
}

impl App {
    pub fn new(client: Client, target: Option<Target>, now: Seconds) -> Self {
        let lobby = target.is_none().then(|| LobbyScreen::new(&client));
        let screen = target.map(|target| MatchScreen::new(&client, target, now));
        Self { client, lobby, screen, outcome: None }
    }

    /// Returns the program's outcome, once it is ready to end.
    pub fn outcome(&self) -> Option<Result<(), String>> {
        self.outcome.clone()
    }

    pub fn wants_mouse(&self) -> bool {
        self.screen.as_ref().is_some_and(MatchScreen::wants_mouse)
    }

    pub fn update(&mut self, now: Seconds) {
        match (&mut self.screen, &mut self.lobby) {
            (Some(screen), lobby) => {
                screen.update(now);
                let viewer = &screen.viewer;
                if let (Status::Ended(why), None, None) = (viewer.status(), viewer.frame(), lobby)
                    && viewer.walkover().is_none()
                {
                    let needs_code = viewer.refusal() == Some(ErrorCode::BadCode);
                    let advice = if needs_code { " See --code and --player." } else { "" };
                    self.outcome.get_or_insert(Err(why + advice));
                }
            }
            (None, Some(lobby)) => lobby.update(now),
            (None, None) => drop(self.outcome.get_or_insert(Ok(()))),
        }
    }

    pub fn handle(&mut self, event: &Event, now: Seconds) {
        if let (Event::Mouse(event), Some(screen)) = (event, &mut self.screen) {
            screen.click(*event, now);
        }
        let Event::Key(mut key) = *event else { return };
        if key.kind == KeyEventKind::Release {
            return;
        }
        match (key.code, key.modifiers) {
            (KeyCode::Char('c'), KeyModifiers::CONTROL) => return self.quit(),
            // A pasted line ends with a line feed.
            (KeyCode::Char('j'), KeyModifiers::CONTROL) => key = KeyCode::Enter.into(),
            _ => {}
        }
        if let Some(screen) = &mut self.screen {
            if screen.press(key, now).is_break() {
                self.leave_match();
            }
        } else if let Some(lobby) = &mut self.lobby {
            match lobby.press(key) {
                Some(LobbyAction::Show(target)) => {
                    self.screen = Some(MatchScreen::new(&self.client, target, now));
                }
                Some(LobbyAction::Quit) => self.quit(),
                None => {}
            }
        }
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>, sprites: &Sprites) {
        frame.render_widget(Block::new().fg(WHITE).bg(INK), frame.area());
        if let Some(screen) = &mut self.screen {
            screen.draw(frame, sprites);
        } else if let Some(lobby) = &self.lobby {
            lobby.draw(frame);
        }
    }

    fn leave_match(&mut self) {
        if let Some(mut screen) = self.screen.take() {
            screen.viewer.leave();
        }
    }

    fn quit(&mut self) {
        self.leave_match();
        self.outcome = Some(Ok(()));
    }
}
