//! Runs the client in a browser. The page supplies the lobby, the keyboard and the touch controls.

mod launch;
mod page;

use labcade_client_core::{Client, Viewer};
use labcade_shared::{Name, message::Welcome, scene::Log};
use launch::Launch;
use macroquad::{Window, time::get_time, window::next_frame};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Platform;
use crate::{
    app,
    gfx::Gfx,
    input::{Button, Input},
    wall::Wall,
};

/// Runs what the page asks for.
pub fn main() {
    let launch: Launch = page::next_message().unwrap_or_default();
    let hide_names = launch.hide_names;
    match launch.into_parts() {
        Some((client, None)) => Window::from_config(app::window(), run_wall(client, hide_names)),
        Some((client, target)) => {
            Window::from_config(app::window(), app::run(Browser::default(), client, target))
        }
        None => page::post_message(&json!({ "type": "lobby" })),
    }
}

/// What the page sends while the client runs.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum FromPage {
    Button {
        name: Name,
        alias: Option<Name>,
        down: bool,
        #[serde(default)]
        repeat: bool,
    },
    Key {
        key: Name,
        down: bool,
    },
    Text {
        text: String,
    },
    Line {
        text: String,
    },
    Blur,
    CopyLink,
    Wall {
        hide_names: bool,
        code: String,
    },
}

#[derive(Default)]
struct Browser {
    welcome: Option<Welcome>,
    state: Value,
    log: Log,
    link_wanted: bool,
}

impl Platform for Browser {
    fn copy(&mut self, link: &str) {
        page::post_message(&json!({ "type": "copy", "link": link }));
    }

    fn go_to_lobby(&mut self) -> bool {
        page::post_message(&json!({ "type": "lobby" }));
        true
    }

    fn asks_before_attempt(&self) -> bool {
        true
    }

    fn poll_input(&mut self) -> Option<Input> {
        loop {
            match page::next_message()? {
                FromPage::Button { name, alias, down, repeat } => {
                    return Some(Input::Button(Button { name, alias, down, repeat }));
                }
                FromPage::Key { key, down } => return Some(Input::GameKey { key, down }),
                FromPage::Text { text } => return Some(Input::Text(text)),
                FromPage::Line { text } => return Some(Input::SetLine(text)),
                FromPage::Blur => return Some(Input::FocusLost),
                FromPage::CopyLink => self.link_wanted = true,
                FromPage::Wall { .. } => {}
            }
        }
    }

    fn observe(&mut self, viewer: &Viewer, line: &str) {
        if let Some(welcome) =
            viewer.welcome().filter(|&welcome| Some(welcome) != self.welcome.as_ref())
        {
            page::post_message(&json!({ "type": "welcome", "welcome": welcome }));
            self.welcome = Some(welcome.clone());
        }
        if std::mem::take(&mut self.link_wanted)
            && let Some(link) = viewer.link()
        {
            self.copy(&link);
        }
        let scene = viewer.frame().map(|frame| &frame.scene);
        if let Some(scene) = scene.filter(|scene| scene.log != self.log) {
            self.log = scene.log.clone();
            let lines: Vec<_> = self.log.lines().map(Name::as_str).collect();
            page::post_message(&json!({ "type": "log", "text": lines.join("\n") }));
        }
        let scrubber = viewer.scrubber();
        let state = json!({
            "status": viewer.status().message().unwrap_or("live"),
            "refusal": viewer.refusal(),
            "signin": viewer.needs_personal_code(),
            "phase": scene.map(|scene| scene.phase),
            "level": scene.map(|scene| scene.level),
            "tick": scene.map(|scene| scene.tick),
            "live": scrubber.as_ref().map(|scrubber| scrubber.live),
            "paused": scrubber.as_ref().map(|scrubber| scrubber.paused),
            "line": line,
            "contest": viewer.contest_label(),
            "question": viewer.question().map(|question| question.text),
            "again": viewer.may_play_again(),
            "announcement": viewer.announcement(),
            "notice": viewer.notice(),
        });
        report(&mut self.state, state);
    }

    fn end_frame(&mut self) {
        page::page_frame_done();
    }
}

/// Tells the page what is on the canvas, if that has changed.
fn report(known: &mut Value, state: Value) {
    if *known != state {
        page::post_message(&json!({ "type": "state", "state": state }));
        *known = state;
    }
}

async fn run_wall(client: Client, hide_names: bool) {
    let gfx = Gfx::new();
    let mut wall = Wall::new(client.clone(), hide_names);
    let mut known = Value::Null;
    loop {
        while let Some(message) = page::next_message() {
            if let FromPage::Wall { hide_names, code } = message {
                wall.hide_names = hide_names;
                client.set_lab_code(&code);
            }
        }
        let now = get_time();
        wall.update(now);
        gfx.frame(|painter| wall.draw(&painter, now));
        let build = wall.showing().find_map(Viewer::welcome).map(|welcome| &welcome.build);
        let state =
            json!({ "tiles": wall.showing().count(), "featured": wall.featured(), "build": build });
        report(&mut known, state);
        page::page_frame_done();
        next_frame().await;
    }
}
