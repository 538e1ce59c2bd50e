//! Shows a match, and handles the keys that are pressed during it.

use std::ops::ControlFlow;

use labcade_client_core::{
    Client, Hold, LineEditor, Seconds, Status, Target, Viewer, is_paused, prompt_words,
};
use labcade_shared::{message::MAX_NAME_CHARS, program::is_program, scene::Phase};
use ratatui::{
    Frame,
    crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind},
    layout::{Constraint, Layout, Position},
};

use crate::{
    auto_repeat::{AutoRepeat, Edge},
    keys::{self, type_into},
    view::{self, Help, MatchView, Sprites},
    widgets::prompt,
};

/// The lines that Page Up and Page Down move by.
const PAGE: usize = 8;

pub struct MatchScreen {
    client: Client,
    pub viewer: Viewer,
    auto_repeat: AutoRepeat,
    command: LineEditor,
    /// The name of a player to follow, while it is being typed.
    search: Option<LineEditor>,
    help: Option<Help>,
    view: MatchView,
    /// Whether bots' notes are shown.
    inspecting: bool,
}

impl MatchScreen {
    pub fn new(client: &Client, target: Target, now: Seconds) -> Self {
        Self {
            client: client.clone(),
            viewer: Viewer::asking_first(client, target, now),
            auto_repeat: AutoRepeat::default(),
            command: LineEditor::default(),
            search: None,
            help: None,
            view: MatchView::default(),
            inspecting: false,
        }
    }

    pub fn update(&mut self, now: Seconds) {
        let edges = self.auto_repeat.update(now);
        self.send(edges, now);
        self.viewer.update(now);
        self.view.thumbnails.update(&mut self.viewer);
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>, sprites: &Sprites) {
        let rows = [Constraint::Fill(1), Constraint::Length(1)];
        let [body, footer] = Layout::vertical(rows).areas(frame.area());
        if let Some(help) = &mut self.help {
            return help.draw(frame, body, footer, &self.viewer, sprites);
        }
        let body = view::draw_header(frame, body, &self.viewer);
        if let Some(match_frame) = self.viewer.frame() {
            let command = self.is_typing().then_some(&self.command);
            self.view.draw(frame, body, match_frame, command, sprites);
        }
        if self.inspecting {
            view::draw_notes(frame, body, self.view.projection.as_ref(), &self.viewer);
        }
        view::draw_card(frame, body, &self.viewer);
        match &self.search {
            Some(name) => prompt(frame, footer, "Follow the player: ", name),
            None => view::draw_footer(frame, footer, &self.viewer, self.key_hints()),
        }
    }

    fn key_hints(&self) -> &'static [(&'static str, &'static str)] {
        match self.viewer.scrubber() {
            _ if self.viewer.question().is_some() => &[("y", "start"), ("n", "not now")],
            _ if matches!(self.viewer.status(), Status::Ended(_)) => &[("q", "quit")],
            Some(_) if self.viewer.has_bot_notes() => {
                &[("i", "notes"), ("?", "help"), ("q", "quit")]
            }
            Some(_) => &[("?", "help"), ("q", "quit")],
            None if self.viewer.may_play_again() => {
                &[("Enter", "play again"), ("?", "help"), ("q", "quit")]
            }
            None if self.viewer.match_with_bots().is_some() => {
                &[("Enter", "play a bot"), ("?", "help"), ("q", "quit")]
            }
            None if self.is_typing() => &[("Tab", "complete"), ("PgUp", "scroll"), ("Esc", "menu")],
            None if self.may_pause() && !self.is_over() => {
                &[("Esc", "pause"), ("?", "help"), ("q", "quit")]
            }
            None => &[("?", "help"), ("q", "quit")],
        }
    }

    /// Returns whether letters go to the command line.
    fn is_typing(&self) -> bool {
        let typed = self.viewer.controls().is_some_and(|controls| controls.typing);
        typed && self.viewer.seat().is_some() && !self.is_over()
    }

    fn is_over(&self) -> bool {
        self.phase().is_some_and(Phase::is_over)
    }

    /// Returns whether the user can pause and resume: the match has one seat, has had its first
    /// press, and is not paused by the instructor.
    fn may_pause(&self) -> bool {
        let one_seat = self.viewer.frame().is_some_and(|frame| {
            frame.scene.players.len() == 1 && Hold::of(&frame.scene) != Some(Hold::Start)
        });
        one_seat && self.viewer.seat().is_some() && !self.viewer.is_paused_by_instructor()
    }

    /// Handles a key. Returns `Break` when the user leaves the match.
    pub fn press(&mut self, key: KeyEvent, now: Seconds) -> ControlFlow<()> {
        let ended = matches!(self.viewer.status(), Status::Ended(_));
        match key.code {
            KeyCode::Char('q') | KeyCode::Enter | KeyCode::Esc if ended => {
                return ControlFlow::Break(());
            }
            KeyCode::Char('x') if key.modifiers == KeyModifiers::CONTROL => {
                self.viewer.dismiss_announcement();
            }
            _ if self.viewer.question().is_some() => return self.answer(key.code, now),
            _ if self.search.is_some() => self.type_name(key, now),
            KeyCode::Char('q') if self.help.is_some() => return ControlFlow::Break(()),
            _ if self.help.is_some() => self.handle_help_key(key.code, now),
            KeyCode::Char('?') if self.command.text().is_empty() && !self.is_in_play("?") => {
                self.open_help(now)
            }
            KeyCode::F(1) => self.open_help(now),
            KeyCode::PageUp => self.view.log_scroll += PAGE,
            KeyCode::PageDown => self.view.log_scroll = self.view.log_scroll.saturating_sub(PAGE),
            _ if self.viewer.seat().is_none() => return self.spectate(key.code, now),
            KeyCode::Esc if self.may_pause() && self.is_paused() => {
                self.viewer.toggle_pause(now);
            }
            KeyCode::Esc if self.may_pause() && !self.is_typing() && !self.is_over() => {
                self.viewer.toggle_pause(now);
            }
            KeyCode::Esc => self.open_help(now),
            _ if self.is_typing() => self.type_command(key, now),
            KeyCode::Enter | KeyCode::Char('r') if self.is_over() => self.viewer.play_again(now),
            KeyCode::Enter if let Some(target) = self.viewer.match_with_bots() => {
                self.viewer.leave();
                *self = Self::new(&self.client, target, now);
            }
            KeyCode::Char('q') if !self.is_in_play("q") => return ControlFlow::Break(()),
            code => self.report(code, now),
        }
        ControlFlow::Continue(())
    }

    /// Returns whether the user plays a world that takes clicks. The terminal's own selection of
    /// text works at all other times.
    pub fn wants_mouse(&self) -> bool {
        let is_mouse = |button: &str| button.starts_with("Mouse");
        let takes_clicks = self.viewer.controls().is_some_and(|it| {
            it.pointer || it.bindings.values().flatten().any(|button| is_mouse(button))
        });
        let is_playing = self.viewer.seat().is_some() && self.viewer.program_title().is_some();
        takes_clicks && is_playing && self.help.is_none()
    }

    /// Passes a mouse button's edge to the game.
    pub fn click(&mut self, event: MouseEvent, now: Seconds) {
        let (button, down) = match event.kind {
            MouseEventKind::Down(button) => (button, true),
            MouseEventKind::Up(button) => (button, false),
            _ => return,
        };
        let position = Position::new(event.column, event.row);
        let at = self.view.projection.as_ref().and_then(|it| it.world_at(position));
        if button == MouseButton::Left && self.viewer.controls().is_some_and(|it| it.pointer) {
            // As in the window, a release outside the world is at (-1, -1).
            match at {
                Some(at) => {
                    self.viewer.pointer(at.x.floor() as i32, at.y.floor() as i32, down, now)
                }
                None if !down => self.viewer.pointer(-1, -1, down, now),
                None => {}
            }
        }
        self.viewer.button(&format!("Mouse{button:?}"), down, now);
    }

    /// Enter is no answer, since it put the question and may still be held. In a match, any other
    /// letter is a no, so that a player who is still typing commands does not come to a `y`.
    fn answer(&mut self, key: KeyCode, now: Seconds) -> ControlFlow<()> {
        match key {
            KeyCode::Char('y' | 'Y') => self.viewer.answer(true, now),
            KeyCode::Char(_) | KeyCode::Esc if self.viewer.seat().is_some() => {
                self.viewer.answer(false, now);
            }
            KeyCode::Char('n' | 'N' | 'q') | KeyCode::Esc => return ControlFlow::Break(()),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn phase(&self) -> Option<Phase> {
        self.viewer.frame().map(|frame| frame.scene.phase)
    }

    fn is_paused(&self) -> bool {
        self.viewer.frame().is_some_and(|frame| is_paused(&frame.scene))
    }

    /// Returns whether the game takes a button just now.
    fn is_in_play(&self, button: &str) -> bool {
        let is_running = matches!(self.phase(), Some(Phase::Playing | Phase::Paused));
        let mut buttons = self.viewer.layouts().into_iter().flatten().flat_map(|(_, it)| it);
        is_running && !self.is_paused() && buttons.any(|bound| bound == button)
    }

    /// Passes a key to the game. A character that clients can predict moves while keys are held,
    /// and so may anything in a program's game.
    fn report(&mut self, key: KeyCode, now: Seconds) {
        let Some((button, frame)) = keys::button(key).zip(self.viewer.frame()) else { return };
        let holds_keys = is_program(&frame.scene)
            || frame.scene.entities.iter().any(|entity| entity.body.is_some());
        let edges = self.auto_repeat.report(button, holds_keys, now);
        self.send(edges, now);
    }

    fn send(&mut self, edges: Vec<Edge>, now: Seconds) {
        for (button, down) in edges {
            self.viewer.button(&button, down, now);
        }
    }

    fn spectate(&mut self, key: KeyCode, now: Seconds) -> ControlFlow<()> {
        match (key, keys::control(key)) {
            (_, Some(control)) => self.viewer.control(control, now),
            (KeyCode::Char('i'), _) => self.inspecting ^= true,
            (KeyCode::Char('f'), _) => self.search = Some(LineEditor::with_limit(MAX_NAME_CHARS)),
            (KeyCode::Char('q') | KeyCode::Esc, _) => return ControlFlow::Break(()),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn type_command(&mut self, key: KeyEvent, now: Seconds) {
        match key.code {
            KeyCode::Enter => {
                self.view.log_scroll = 0;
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
        let paused_the_match = self.may_pause() && !self.is_paused() && !self.is_over();
        if paused_the_match {
            self.viewer.toggle_pause(now);
        }
        self.help = Some(Help { scroll: 0, paused_the_match });
    }

    fn handle_help_key(&mut self, key: KeyCode, now: Seconds) {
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
