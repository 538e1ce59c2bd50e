//! A match on the screen, and what keys do there.

use std::ops::ControlFlow;

use labcade_client_core::{Client, LineEditor, Seconds, Status, Target, Viewer, prompt_words};
use labcade_shared::{message::MAX_NAME_CHARS, scene::Phase};
use ratatui::crossterm::event::{KeyCode, KeyEvent};

use crate::keys::{self, type_into};

/// Lines that Page Up and Page Down move by.
const PAGE: usize = 8;

pub struct MatchScreen {
    pub client: Client,
    pub viewer: Viewer,
    pub command: LineEditor,
    /// The name of a player to follow, while it is being typed.
    pub search: Option<LineEditor>,
    pub help: Option<Help>,
    /// How many of the log's newest lines are scrolled out of sight.
    pub log_scroll: usize,
}

/// The open help screen.
pub struct Help {
    pub scroll: usize,
    paused_the_match: bool,
}

impl MatchScreen {
    pub fn new(client: &Client, target: Target, now: Seconds) -> Self {
        Self {
            client: client.clone(),
            viewer: Viewer::new(client, target, now),
            command: LineEditor::default(),
            search: None,
            help: None,
            log_scroll: 0,
        }
    }

    /// Whether letters go to the command line.
    pub fn is_typing(&self) -> bool {
        let typed = self.viewer.controls().is_some_and(|controls| controls.typing);
        typed && self.viewer.seat().is_some() && !self.is_over()
    }

    pub fn is_over(&self) -> bool {
        self.phase().is_some_and(Phase::is_over)
    }

    /// Whether the match has one seat, and so can be paused.
    pub fn is_alone(&self) -> bool {
        let one_seat = self.viewer.frame().is_some_and(|frame| frame.scene.players.len() == 1);
        one_seat && self.viewer.seat().is_some()
    }

    /// Breaks when the user leaves the match.
    pub fn press(&mut self, key: KeyEvent, now: Seconds) -> ControlFlow<()> {
        let ended = matches!(self.viewer.status(), Status::Ended(_));
        match key.code {
            KeyCode::Char('q') | KeyCode::Enter | KeyCode::Esc if ended => {
                return ControlFlow::Break(());
            }
            _ if self.search.is_some() => self.type_name(key, now),
            KeyCode::Char('q') if self.help.is_some() => return ControlFlow::Break(()),
            _ if self.help.is_some() => self.read_help(key.code, now),
            KeyCode::Char('?') if self.command.text().is_empty() => self.open_help(now),
            KeyCode::F(1) => self.open_help(now),
            KeyCode::PageUp => self.log_scroll += PAGE,
            KeyCode::PageDown => self.log_scroll = self.log_scroll.saturating_sub(PAGE),
            _ if self.viewer.seat().is_none() => return self.spectate(key.code, now),
            KeyCode::Esc if self.is_alone() && self.phase() == Some(Phase::Paused) => {
                self.viewer.toggle_pause(now);
            }
            KeyCode::Esc if self.is_alone() && !self.is_typing() && !self.is_over() => {
                self.viewer.toggle_pause(now);
            }
            KeyCode::Esc => self.open_help(now),
            _ if self.is_typing() => self.type_command(key, now),
            KeyCode::Enter | KeyCode::Char('r') if self.is_over() => self.viewer.restart(now),
            code => {
                let playing = self.phase() == Some(Phase::Playing);
                let bound = self.tap(code, now) && playing;
                if code == KeyCode::Char('q') && !bound {
                    return ControlFlow::Break(());
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn phase(&self) -> Option<Phase> {
        self.viewer.frame().map(|frame| frame.scene.phase)
    }

    /// Most terminals report no key-up, so a press is a tap. Says whether the key is bound.
    fn tap(&mut self, key: KeyCode, now: Seconds) -> bool {
        keys::button(key).is_some_and(|button| {
            self.viewer.button(&button, true, now);
            self.viewer.button(&button, false, now)
        })
    }

    fn spectate(&mut self, key: KeyCode, now: Seconds) -> ControlFlow<()> {
        match (key, keys::control(key)) {
            (_, Some(control)) => self.viewer.control(control, now),
            (KeyCode::Char('f'), _) => self.search = Some(LineEditor::with_limit(MAX_NAME_CHARS)),
            (KeyCode::Char('q') | KeyCode::Esc, _) => return ControlFlow::Break(()),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn type_command(&mut self, key: KeyEvent, now: Seconds) {
        match key.code {
            KeyCode::Enter => {
                self.log_scroll = 0;
                if let Some(line) = self.command.submit() {
                    self.viewer.command(&line, now);
                }
            }
            KeyCode::Tab => self.command.complete(self.viewer.frame().map_or(&[], prompt_words)),
            _ => type_into(&mut self.command, key),
        }
    }

    fn type_name(&mut self, key: KeyEvent, now: Seconds) {
        let Some(mut name) = self.search.take() else { return };
        match key.code {
            KeyCode::Enter => self.viewer.follow(name.submit().as_deref(), now),
            KeyCode::Esc => {}
            _ => type_into(self.search.insert(name), key),
        }
    }

    fn open_help(&mut self, now: Seconds) {
        let paused_the_match = self.is_alone() && self.phase() == Some(Phase::Playing);
        if paused_the_match {
            self.viewer.toggle_pause(now);
        }
        self.help = Some(Help { scroll: 0, paused_the_match });
    }

    fn read_help(&mut self, key: KeyCode, now: Seconds) {
        let Some(help) = &mut self.help else { return };
        match key {
            KeyCode::Up => help.scroll = help.scroll.saturating_sub(1),
            KeyCode::Down => help.scroll += 1,
            KeyCode::PageUp => help.scroll = help.scroll.saturating_sub(PAGE),
            KeyCode::PageDown => help.scroll += PAGE,
            _ => {
                if help.paused_the_match {
                    self.viewer.toggle_pause(now);
                }
                self.help = None;
            }
        }
    }
}
