//! Handles and draws the dialogs that open over a match.

use labcade_client_core::{Control, LineEditor, Lobby};
use labcade_shared::{Name, scene::Align};
use macroquad::prelude::{Rect, vec2};

use super::{Action, MatchScreen, help};
use crate::{
    app::{Context, Exit},
    gfx::{Painter, colour},
    input::Input,
    ui::{self, LINE_HEIGHT, Menu, ROW_HEIGHT, Row},
};

const WIDTH: f32 = 336.0;
const MAX_ROWS: usize = 14;
const FOLLOW_ROWS: usize = 8;
const FIELD_ROOM: f32 = 30.0;

pub enum Panel {
    Menu(Menu),
    Help {
        scroll: f32,
    },
    /// The key bindings. `asking` is the key that the next button press will be bound to.
    Keys {
        menu: Menu,
        asking: Option<Name>,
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
        let is_escape = input.just_pressed() == Some("Escape");
        let action = match self.panel.as_mut()? {
            Panel::Keys { asking: asking @ Some(_), .. } => {
                let button = input.just_pressed()?;
                let (key, welcome) = (asking.take()?, self.viewer.welcome()?);
                if is_reserved(button) {
                    if !is_escape {
                        self.show_toast(
                            &format!("The client keeps {} for itself", ui::key_cap(button)),
                            cx,
                        );
                    }
                } else {
                    cx.client.rebind(&welcome.game, &welcome.controls, &key, button);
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
            Panel::Help { scroll } => {
                *scroll += match (input, input.pressed().unwrap_or_default()) {
                    (Input::Wheel(turn), _) => -turn * 3.0 * LINE_HEIGHT,
                    (_, "Up" | "PageUp") => -3.0 * LINE_HEIGHT,
                    (_, "Down" | "PageDown") => 3.0 * LINE_HEIGHT,
                    _ => 0.0,
                };
                let closes =
                    matches!(input.just_pressed()?, "?" | "F1" | "Enter" | "Space" | "MouseLeft");
                closes.then_some(Action::Close)?
            }
            Panel::Follow { menu, search, is_fresh, .. } => {
                *is_fresh &= matches!(input, Input::Text(_));
                if !*is_fresh && ui::edit(search, input) {
                    menu.focus = 0;
                }
                menu.handle(input, &rows, cx)?.0
            }
            Panel::Menu(_) if matches!(input.just_pressed(), Some("?" | "F1")) => Action::OpenHelp,
            Panel::Menu(_) if matches!(input.just_pressed(), Some("m" | "F2")) => Action::Mute,
            Panel::Menu(menu) | Panel::Keys { menu, .. } => menu.handle(input, &rows, cx)?.0,
        };
        self.act(action, cx)
    }

    pub(super) fn draw_panel(&mut self, painter: &Painter, cx: &Context) {
        let rows = self.rows(cx);
        let height = rows.len().min(MAX_ROWS) as f32 * ROW_HEIGHT;
        let room = self.viewer.welcome().map(|welcome| format!("ROOM {}", welcome.room));
        match &mut self.panel {
            None => {}
            Some(Panel::Menu(menu)) => {
                let is_alone = self.viewer.frame().is_some_and(|it| it.scene.players.len() < 2);
                let (title, footer) = match (self.pause.0 && is_alone, room) {
                    _ if self.viewer.is_paused_by_instructor() => {
                        ("PAUSED".into(), "The instructor has paused the game".into())
                    }
                    (true, room) => ("PAUSED".into(), room.unwrap_or_default()),
                    (false, Some(room)) => (room, "The match does not wait".into()),
                    (false, None) => ("REPLAY".into(), String::new()),
                };
                menu.draw(
                    painter,
                    ui::dialog(painter, &title, vec2(WIDTH, height), &footer),
                    &rows,
                    cx,
                );
            }
            Some(Panel::Help { scroll }) => help::draw(painter, &self.viewer, scroll, cx),
            Some(Panel::Keys { menu, asking }) => {
                let footer = if asking.is_some() {
                    "Esc: keep it as it is"
                } else {
                    "Enter: change   Esc: back"
                };
                menu.draw(
                    painter,
                    ui::dialog(painter, "KEYS", vec2(WIDTH, height), footer),
                    &rows,
                    cx,
                );
            }
            Some(Panel::Follow { menu, search, .. }) => {
                let size = vec2(WIDTH, FIELD_ROOM + FOLLOW_ROWS as f32 * ROW_HEIGHT);
                let place =
                    ui::dialog(painter, "FOLLOW A PLAYER", size, "Enter: follow   Esc: back");
                ui::field(painter, cx, Rect { h: 24.0, ..place }, search, "Type a name");
                let list = Rect { y: place.y + FIELD_ROOM, h: place.h - FIELD_ROOM, ..place };
                menu.draw(painter, list, &rows, cx);
            }
            Some(Panel::Code(line)) => {
                let title =
                    if self.viewer.needs_personal_code() { "YOUR CODE" } else { "LAB CODE" };
                let place =
                    ui::dialog(painter, title, vec2(WIDTH, 68.0), "Enter: go on   Esc: lobby");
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
            }
        }
    }

    fn rows(&self, cx: &Context) -> Vec<Row<Action>> {
        match &self.panel {
            Some(Panel::Menu(_)) => self.menu_rows(cx),
            Some(Panel::Keys { asking, .. }) => self.key_rows(asking.as_ref(), cx),
            Some(Panel::Follow { search, lobby, .. }) => {
                self.follow_rows(search.text().trim(), lobby)
            }
            _ => Vec::new(),
        }
    }

    fn menu_rows(&self, cx: &Context) -> Vec<Row<Action>> {
        let switch = |label, key, is_on, action| {
            Row::new(label, format!("{}  {key}", if is_on { "on" } else { "off" }), action)
        };
        let is_player = self.is_player();
        let is_watching = !is_player && self.viewer.welcome().is_some();
        let has_keys = is_player && self.viewer.welcome().is_some_and(|it| !it.keys.is_empty());
        let link = if self.viewer.welcome().is_some() {
            "Copy a link to this room"
        } else {
            "Copy a link to this moment"
        };
        let rows = [
            (true, Row::new("Carry on", "Esc", Action::Close)),
            (self.viewer.may_play_again(), Row::new("Play again", "", Action::Restart)),
            (true, Row::new("Help", "?", Action::OpenHelp)),
            (
                has_keys && !self.viewer.shares_keyboard(),
                Row::new("Change keys", "", Action::OpenKeys),
            ),
            (is_watching, Row::new("Next match", "N", Action::Control(Control::NextMatch))),
            (is_watching, Row::new("Follow a player", "F", Action::OpenFollow)),
            (true, switch("Sound", "F2", !cx.client.settings().muted, Action::Mute)),
            (self.has_depth(), switch("3-D view", "F3", self.view.is_3d, Action::Toggle3d)),
            (
                true,
                switch(
                    "Inspector",
                    if is_player { "  " } else { " I" },
                    self.view.inspecting,
                    Action::Inspect,
                ),
            ),
            (true, switch("Network panel", "F4", self.shows_network, Action::Network)),
            (self.viewer.link().is_some(), Row::new(link, "", Action::CopyLink)),
            (
                self.viewer.announcement().is_some(),
                Row::new("Hide the announcement", "Delete", Action::DismissAnnouncement),
            ),
            (true, Row::new("Leave for the lobby", "", Action::Leave)),
        ];
        rows.into_iter().filter_map(|(applies, row)| applies.then_some(row)).collect()
    }

    fn key_rows(&self, asking: Option<&Name>, cx: &Context) -> Vec<Row<Action>> {
        let Some(welcome) = self.viewer.welcome() else { return Vec::new() };
        let bindings = cx.client.bindings(&welcome.game, &welcome.controls);
        let rows = welcome.keys.iter().map(|key| {
            let buttons = if asking == Some(key) {
                "Press a key…".into()
            } else {
                help::buttons(&bindings, key)
            };
            Row::new(key.as_str(), buttons, Action::Rebind(key.clone()))
        });
        rows.chain([Row::new("Back to the usual keys", "", Action::ResetKeys)]).collect()
    }

    fn follow_rows(&self, query: &str, lobby: &Lobby) -> Vec<Row<Action>> {
        let mut rows = Vec::new();
        if let Some(name) = self.viewer.following().filter(|_| query.is_empty()) {
            rows.push(Row::new(format!("Stop following {name}"), "", Action::Follow(None)));
        }
        let lower = query.to_lowercase();
        for room in lobby.rooms() {
            let names = room.players.iter().filter(|name| name.to_lowercase().contains(&lower));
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
