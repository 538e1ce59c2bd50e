//! Handles and draws the dialogs that open over a match.

use labcade_client_core::{Control, Hold, KeyHint, LineEditor, Lobby, key_guide, matches_search};
use labcade_shared::{Name, scene::Align};
use macroquad::prelude::{Rect, vec2};

use super::{
    Action, MatchScreen,
    help::{self, Help},
};
use crate::{
    app::{Context, Exit},
    gfx::{Painter, colour},
    input::Input,
    preferences,
    ui::{self, Menu, Row},
};

const WIDTH: f32 = 336.0;
const FOLLOW_ROWS: usize = 8;
const FIELD_ROOM: f32 = 30.0;

pub enum Panel {
    Menu(Menu),
    Help(Help),
    /// The key bindings. `asking` is the player and the key that the next button press will be bound to.
    Keys {
        menu: Menu,
        asking: Option<(usize, Name)>,
    },
    /// The search for a player. `is_fresh` is true until a key goes down, so that the key that
    /// opened the panel types nothing.
    Follow {
        menu: Menu,
        search: LineEditor,
        lobby: Box<Lobby>,
        is_fresh: bool,
    },
    Code(LineEditor),
}

impl Panel {
    pub fn follow(cx: &Context) -> Self {
        let lobby = Box::new(Lobby::new(&cx.client));
        Self::Follow { menu: Menu::default(), search: LineEditor::default(), lobby, is_fresh: true }
    }
}

impl MatchScreen {
    pub(super) fn handle_panel(&mut self, input: &Input, cx: &mut Context) -> Option<Exit> {
        let rows = self.rows(cx);
        let is_closed = self.buttons.clicked(input, cx).is_some();
        let is_escape = is_closed || input.just_pressed() == Some("Escape");
        let action = match self.panel.as_mut()? {
            Panel::Keys { asking: asking @ Some(_), .. } => {
                let button = if is_closed { "Escape" } else { input.just_pressed()? };
                let (player, key) = asking.take()?;
                if is_reserved(button) {
                    if !is_escape {
                        self.show_toast(
                            &format!("The client keeps {} for itself", ui::key_cap(button)),
                            cx,
                        );
                    }
                } else {
                    self.viewer.rebind(player, &key, button);
                }
                return None;
            }
            Panel::Code(_) if is_escape => Action::Leave,
            Panel::Keys { .. } if is_escape => Action::OpenMenu,
            _ if is_escape => Action::Close,
            Panel::Code(line) => {
                if !ui::edit(line, input) && input.just_pressed() == Some("Enter") {
                    let code = line.submit()?;
                    if self.viewer.needs_personal_code() {
                        cx.client.set_player(&code);
                    } else {
                        cx.client.set_lab_code(&code);
                    }
                    return Some(Exit::Open(self.target.clone()));
                }
                return None;
            }
            Panel::Help(help) => help.is_closed_by(input, cx).then_some(Action::Close)?,
            Panel::Follow { menu, search, is_fresh, .. } => {
                *is_fresh &= matches!(input, Input::Text(_));
                if !*is_fresh && ui::edit(search, input) {
                    menu.focus_first();
                }
                menu.handle(input, &rows, cx)?.0
            }
            Panel::Menu(_) if matches!(input.just_pressed(), Some("?" | "F1")) => Action::OpenHelp,
            Panel::Menu(_) if matches!(input.just_pressed(), Some("m" | "F2")) => Action::Mute,
            Panel::Menu(menu) | Panel::Keys { menu, .. } => match menu.handle(input, &rows, cx)? {
                (Action::Music(_), step) => Action::Music(step),
                (action, _) => action,
            },
        };
        self.act(action, cx)
    }

    /// Refreshes the list of players to follow, while it is open.
    pub(super) fn update_follow_panel(&mut self, cx: &Context) {
        let Some(Panel::Follow { .. }) = self.panel else { return };
        let before = self.rows(cx);
        if let Some(Panel::Follow { lobby, .. }) = &mut self.panel {
            lobby.update(cx.now);
        }
        let after = self.rows(cx);
        if let Some(Panel::Follow { menu, .. }) = &mut self.panel {
            menu.keep_focus(&before, &after);
        }
    }

    pub(super) fn draw_panel(&mut self, painter: &Painter, cx: &Context) {
        if self.panel.is_none() {
            return;
        }
        let (rows, (title, footer)) = (self.rows(cx), self.menu_heading());
        let size = vec2(WIDTH, rows.len() as f32 * ui::row_height(cx));
        let dialog = |title, size, keys| ui::dialog(painter, cx, title, size, cx.key_hint(keys));
        let place = match &mut self.panel {
            None => return,
            Some(Panel::Menu(menu)) => {
                let place = ui::dialog(painter, cx, &title, size, &footer);
                menu.draw(painter, place, &rows, cx);
                place
            }
            Some(Panel::Help(help)) => help.draw(painter, &self.viewer, cx),
            Some(Panel::Keys { menu, asking }) => {
                let keys = if asking.is_some() {
                    "Esc: keep it as it is"
                } else {
                    "Enter: change   Esc: back"
                };
                let place = dialog("KEYS", size, keys);
                menu.draw(painter, place, &rows, cx);
                place
            }
            Some(Panel::Follow { menu, search, .. }) => {
                let field = if cx.is_touch && search.text().is_empty() { 0.0 } else { FIELD_ROOM };
                let size = vec2(WIDTH, field + FOLLOW_ROWS as f32 * ui::row_height(cx));
                let place = dialog("FOLLOW A PLAYER", size, "Enter: follow   Esc: back");
                if field > 0.0 {
                    ui::field(painter, cx, Rect { h: 24.0, ..place }, search, "Type a name");
                }
                menu.draw(
                    painter,
                    Rect { y: place.y + field, h: place.h - field, ..place },
                    &rows,
                    cx,
                );
                place
            }
            Some(Panel::Code(line)) => {
                let title =
                    if self.viewer.needs_personal_code() { "YOUR CODE" } else { "LAB CODE" };
                let place = dialog(title, vec2(WIDTH, 68.0), "Enter: go on   Esc: lobby");
                let status = self.viewer.status();
                let why = status.message().unwrap_or_default();
                ui::paragraph(
                    painter,
                    why,
                    Rect { h: 36.0, ..place },
                    Align::Centre,
                    colour::SILVER,
                );
                let field = Rect { y: place.bottom() - 24.0, h: 24.0, ..place };
                ui::field(painter, cx, field, line, "Your instructor has it");
                place
            }
        };
        let close = ui::close_button(place);
        self.buttons.clear();
        self.buttons.blank(painter, cx, close, "Close", Action::Close);
        painter.label("×", close, Align::Centre, 16.0, colour::WHITE);
    }

    /// Returns the menu's title and the line under its rows.
    fn menu_heading(&self) -> (String, String) {
        let Some(welcome) = self.viewer.welcome() else { return ("REPLAY".into(), String::new()) };
        let room = format!("ROOM {}", welcome.room);
        let is_alone = self.viewer.frame().is_some_and(|it| it.scene.players.len() < 2);
        let is_held = self.viewer.frame().is_some_and(|it| Hold::of(&it.scene).is_some());
        match () {
            () if self.viewer.is_paused_by_instructor() => {
                let why = self.viewer.pause_banner().and_then(|it| it.lines.into_iter().next());
                ("PAUSED".into(), why.unwrap_or_default().trim_end_matches('.').into())
            }
            () if self.is_over() || !self.is_player() => (room, String::new()),
            () if is_alone || is_held => ("PAUSED".into(), room),
            () => (room, "The match does not wait".into()),
        }
    }

    fn rows(&self, cx: &Context) -> Vec<Row<Action>> {
        match &self.panel {
            Some(Panel::Menu(_)) => self.menu_rows(cx),
            Some(Panel::Keys { asking, .. }) => self.key_rows(asking.as_ref()),
            Some(Panel::Follow { search, lobby, .. }) => {
                self.follow_rows(search.text().trim(), lobby)
            }
            _ => Vec::new(),
        }
    }

    fn menu_rows(&self, cx: &Context) -> Vec<Row<Action>> {
        let switch = |label, key, is_on, action| {
            Row::new(
                label,
                format!("{}{}", if is_on { "on" } else { "off" }, cx.key_hint(key)),
                action,
            )
        };
        let is_player = self.is_player();
        let is_watching = !is_player && self.viewer.welcome().is_some();
        let has_keys = is_player && self.viewer.welcome().is_some_and(|it| !it.keys.is_empty());
        let music = format!("{}%", preferences::music(&cx.client));
        let reduces_motion = preferences::reduces_motion(&cx.client);
        let link = if cx.is_touch {
            "Copy a link"
        } else if self.viewer.welcome().is_some() {
            "Copy a link to this room"
        } else {
            "Copy a link to this moment"
        };
        let rows = [
            (true, Row::new("Carry on", cx.key_hint("Esc"), Action::Close)),
            (self.viewer.may_play_again(), Row::new("Play again", "", Action::Restart)),
            (true, Row::new("Help", cx.key_hint("?"), Action::OpenHelp)),
            (has_keys && !cx.is_touch, Row::new("Change keys", "", Action::OpenKeys)),
            (
                is_watching,
                Row::new("Next match", cx.key_hint("N"), Action::Control(Control::NextMatch)),
            ),
            (is_watching, Row::new("Follow a player", cx.key_hint("F"), Action::OpenFollow)),
            (true, switch("Sound", "  F2", !cx.client.settings().muted, Action::Mute)),
            (true, Row::new("Music", music, Action::Music(1)).cycling()),
            (true, switch("Less motion", "    ", reduces_motion, Action::ToggleMotion)),
            (self.has_depth(), switch("3-D view", "  F3", self.view.is_3d, Action::Toggle3d)),
            (
                true,
                switch(
                    "Inspector",
                    if is_player { "    " } else { "   I" },
                    self.view.inspecting,
                    Action::Inspect,
                ),
            ),
            (true, switch("Network panel", "  F4", self.shows_network, Action::Network)),
            (self.viewer.link().is_some(), Row::new(link, "", Action::CopyLink)),
            (
                self.viewer.announcement().is_some(),
                Row::new(
                    "Hide the announcement",
                    cx.key_hint("Delete"),
                    Action::DismissAnnouncement,
                ),
            ),
            (true, Row::new("Leave for the lobby", "", Action::Leave)),
        ];
        rows.into_iter().filter_map(|(applies, row)| applies.then_some(row)).collect()
    }

    fn key_rows(&self, asking: Option<&(usize, Name)>) -> Vec<Row<Action>> {
        let layouts = self.viewer.layouts();
        let mut rows = Vec::new();
        for (player, (layout, hints)) in layouts.iter().zip(key_guide(&self.viewer)).enumerate() {
            let whose = if layouts.len() > 1 { format!("P{} ", player + 1) } else { String::new() };
            for KeyHint { key, action, .. } in hints {
                let is_asked = asking.is_some_and(|it| (it.0, &it.1) == (player, &key));
                let buttons =
                    if is_asked { "Press a key…".into() } else { help::buttons(layout, &key) };
                rows.push(Row::new(
                    format!("{whose}{action}"),
                    buttons,
                    Action::Rebind(player, key),
                ));
            }
        }
        rows.push(Row::new("Back to the usual keys", "", Action::ResetKeys));
        rows
    }

    fn follow_rows(&self, query: &str, lobby: &Lobby) -> Vec<Row<Action>> {
        let mut rows = Vec::new();
        if let Some(name) = self.viewer.following().filter(|_| query.is_empty()) {
            rows.push(Row::new(format!("Stop following {name}"), "", Action::Follow(None)));
        }
        for room in lobby.rooms() {
            let names = room.players.iter().filter(|name| matches_search(name, query));
            rows.extend(
                names.map(|name| Row::new(name, &room.game, Action::Follow(Some(name.clone())))),
            );
        }
        if rows.is_empty() && !query.is_empty() {
            rows.push(Row::new(
                format!("Wait for {query}"),
                "",
                Action::Follow(Some(query.into())),
            ));
        }
        rows
    }
}

/// Returns whether the client needs a button for itself, so that no game may have it.
fn is_reserved(button: &str) -> bool {
    let is_function_key =
        button.strip_prefix('F').is_some_and(|number| number.parse::<u8>().is_ok());
    matches!(button, "Escape" | "?" | "m") || is_function_key || button.starts_with("Ctrl+")
}
