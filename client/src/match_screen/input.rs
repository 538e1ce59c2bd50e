//! Routes each input to a panel, the client's own keys, the command line or the game.

use labcade_client_core::{Control, Edit, PadButton, Status, prompt_words};
use labcade_shared::TICKS_PER_SECOND;
use macroquad::prelude::{Vec2, vec2};

use super::{Action, MatchScreen, Switch, question};
use crate::{
    app::{Context, Exit},
    input::{Button, Input},
    ui,
};

const SKIP_TICKS: i32 = 5 * TICKS_PER_SECOND as i32;
/// How far the pointer goes, in world pixels, before a click becomes a drag.
const DRAG_PIXELS: f32 = 4.0;
const SCROLL_LINES: isize = 3;
/// The position that is reported when the pointer is released outside the world.
const NOWHERE: Vec2 = Vec2::NEG_ONE;

impl MatchScreen {
    pub fn handle(&mut self, input: &Input, cx: &mut Context) -> Option<Exit> {
        if *input == Input::FocusLost {
            self.release_all(cx);
        }
        if let Input::Button(Button { name, place: Some(place), down: true, .. }) = input {
            self.viewer.learn_key(place, name);
        }
        let input = &match *input {
            Input::Control(control) => return self.act(Action::Control(control), cx),
            Input::Pad { pad, button, down } if self.is_pad_in_play(button, down) => {
                self.viewer.pad(pad, button, down, cx.now);
                return None;
            }
            Input::Pad { button: PadButton::Y, down, .. } if self.viewer.question().is_some() => {
                Input::button("y", down)
            }
            Input::Pad { button: PadButton::A, down, .. } if self.is_watching() => {
                Input::button("Space", down)
            }
            _ => input.for_menus(),
        };
        if self.panel.is_some() {
            return self.handle_panel(input, cx);
        }
        if self.viewer.question().is_some() {
            let by_key = question::key_action(input, self.is_player());
            let action = self.buttons.clicked(input, cx).or(by_key);
            return self.act(action?, cx);
        }
        if let Some(action) = self
            .buttons
            .clicked(input, cx)
            .or_else(|| self.client_key_action(input.just_pressed()?))
        {
            return self.act(action, cx);
        }
        let scroll = match (input, input.pressed()) {
            (Input::Wheel(turn), _) => *turn as isize,
            (_, Some("PageUp")) => SCROLL_LINES,
            (_, Some("PageDown")) => -SCROLL_LINES,
            _ => 0,
        };
        self.view.log_scroll = self.view.log_scroll.saturating_add_signed(scroll);
        let action = if self.is_player() {
            self.handle_player_input(input, cx)
        } else {
            self.handle_spectator_input(input, cx)
        };
        self.act(action?, cx)
    }

    /// Returns whether an edge of a gamepad's button is for the game, rather than for a menu.
    fn is_pad_in_play(&self, button: PadButton, down: bool) -> bool {
        let has_offer = self.is_over() || self.viewer.match_with_bots().is_some();
        let is_for_card = has_offer && button == PadButton::A;
        let has_dialog = self.panel.is_some() || self.viewer.question().is_some();
        let is_playing = self.is_player() && self.viewer.status() == Status::Live;
        !down || is_playing && !has_dialog && !is_for_card && button != PadButton::Start
    }

    fn is_bound(&self, button: &str) -> bool {
        self.viewer.layouts().iter().flat_map(|it| it.values()).flatten().any(|it| it == button)
    }

    fn is_watching(&self) -> bool {
        self.panel.is_none() && self.viewer.scrubber().is_some()
    }

    /// Returns the action of a key that the client reserves for itself.
    fn client_key_action(&self, name: &str) -> Option<Action> {
        let has_ended = matches!(self.viewer.status(), Status::Ended(_));
        let line = self.view.line.as_ref();
        let is_line_empty = line.is_none_or(|line| line.text().is_empty());
        Some(match name {
            "Escape" | "Enter" if has_ended => Action::Leave,
            "Escape" if self.viewer.frame().is_none() => Action::Leave,
            "Escape" => Action::OpenMenu,
            "?" if is_line_empty && !self.is_bound("?") => Action::OpenHelp,
            "m" if line.is_none() && !self.is_bound("m") => Action::Mute,
            "Delete" if self.viewer.announcement().is_some() && is_line_empty => {
                Action::DismissAnnouncement
            }
            "F1" => Action::OpenHelp,
            "F2" => Action::Mute,
            "F3" => Action::Toggle3d,
            "F4" => Action::Network,
            _ => Action::Switch(Switch::on_key(name).filter(|_| self.shows_network)?),
        })
    }

    fn handle_player_input(&mut self, input: &Input, cx: &Context) -> Option<Action> {
        if input.just_pressed() == Some("Enter") {
            if self.is_over() {
                let is_meant = self.may_restart(cx) && self.viewer.may_play_again();
                return is_meant.then_some(Action::Restart);
            }
            if self.viewer.match_with_bots().is_some() {
                return Some(Action::PlayBots);
            }
        }
        if self.viewer.controls()?.pointer {
            self.handle_pointer(input, cx);
        }
        match input {
            Input::GameKey { key, down } => self.viewer.key(key, *down, cx.now),
            _ if self.view.line.is_some() => self.handle_typing(input, cx),
            Input::Button(button) if !button.repeat && !self.press(button, cx) && button.down => {
                return self.unbound_key_action(&button.name);
            }
            _ => {}
        }
        None
    }

    /// Passes a button's edge to the game. Returns true if the button is bound.
    fn press(&mut self, button: &Button, cx: &Context) -> bool {
        let mut names = [&button.name].into_iter().chain(&button.alias);
        names.any(|name| self.viewer.button(name, button.down, cx.now))
    }

    /// Returns the action of a key that the game does not bind.
    fn unbound_key_action(&self, name: &str) -> Option<Action> {
        // A hand on W and A would hit Q by mistake.
        let is_near_hand =
            || self.viewer.shares_keyboard() || self.is_bound("w") || self.is_bound("a");
        match name {
            "q" if !is_near_hand() => Some(Action::Quit),
            "v" if self.has_depth() => Some(Action::Toggle3d),
            _ => None,
        }
    }

    fn handle_typing(&mut self, input: &Input, cx: &Context) {
        let (Some(line), Some(frame)) = (&mut self.view.line, self.viewer.frame()) else { return };
        match input.pressed() {
            Some("Up") => line.edit(Edit::Older),
            Some("Down") => line.edit(Edit::Newer),
            Some("Tab") => line.complete(prompt_words(frame)),
            Some("Enter") => {
                if let Some(command) = line.submit() {
                    self.viewer.command(&command, cx.now);
                    self.view.log_scroll = 0;
                }
            }
            _ => _ = ui::edit(line, input),
        }
    }

    /// Sends the pointer's edges, and shows what it drags.
    fn handle_pointer(&mut self, input: &Input, cx: &Context) {
        let under = self.view.world_at(cx.pointer);
        let mut send = |at: Vec2, down| {
            self.viewer.pointer(at.x.floor() as i32, at.y.floor() as i32, down, cx.now)
        };
        match (input, self.pressed_at) {
            (Input::Button(button), None) if button.name == "MouseLeft" && button.down => {
                if let Some(at) = under {
                    send(at, true);
                }
                self.pressed_at = under;
                self.view.log_scroll = 0;
                self.grab = self.viewer.frame().zip(under).and_then(|(frame, at)| {
                    let entity =
                        self.view.entity_at(frame, cx.pointer).filter(|it| it.draggable)?;
                    Some((entity.id, at - vec2(entity.x.pixel() as f32, entity.y.pixel() as f32)))
                });
            }
            (Input::Button(button), Some(_)) if button.name == "MouseLeft" && !button.down => {
                send(under.unwrap_or(NOWHERE), false);
                (self.pressed_at, self.view.dragged) = (None, None);
            }
            (Input::Pointer(_), Some(from))
                if under.is_none_or(|at| at.distance(from) > DRAG_PIXELS) =>
            {
                self.view.dragged = self.grab;
            }
            _ => {}
        }
    }

    fn handle_spectator_input(&mut self, input: &Input, cx: &Context) -> Option<Action> {
        if let Some(tick) = self.bar.scrub(input, cx) {
            return Some(Action::Control(Control::Seek(tick)));
        }
        let control = match (input.pressed()?, input.just_pressed().is_some()) {
            ("Left", _) => Control::Skip(-SKIP_TICKS),
            ("Right", _) => Control::Skip(SKIP_TICKS),
            (",", _) => Control::Step(-1),
            (".", _) => Control::Step(1),
            (_, false) => return None,
            ("Space", _) => Control::TogglePause,
            ("Up" | "+" | "=", _) => Control::Faster,
            ("Down" | "-", _) => Control::Slower,
            ("[", _) => Control::PreviousMark,
            ("]", _) => Control::NextMark,
            ("Home", _) => Control::Seek(0),
            ("l" | "End", _) => Control::Live,
            ("n", _) => Control::NextMatch,
            ("p", _) => Control::PreviousMatch,
            ("c" | "Tab", _) => Control::NextCamera,
            ("f", _) => return Some(Action::OpenFollow),
            ("i", _) => return Some(Action::Inspect),
            ("k" | "Ctrl+c", _) => return Some(Action::CopyLink),
            ("v", _) => return Some(Action::Toggle3d),
            ("q", _) => return Some(Action::Quit),
            (digit, _) => Control::Camera(digit.parse::<u8>().ok()?.checked_sub(1)?),
        };
        Some(Action::Control(control))
    }
}
