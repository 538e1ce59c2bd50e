//! Runs the client in a browser. The page supplies the lobby, the keyboard and the touch controls.

mod excerpts;
mod launch;
mod page;
mod stills;

use labcade_client_core::{Client, Control, Hold, LogLine, PadButton, Seconds, Viewer};
use labcade_shared::{Name, Tick, message::Welcome, scene::Log};
use launch::{Kept, Launch};
use macroquad::{Window, time::get_time, window::next_frame};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Platform;
use crate::{
    app,
    gfx::{Gfx, Rasteriser},
    input::{Button, Input},
    ui::Description,
    wall::Wall,
};

/// The page draws the scripts that the pixel font lacks.
pub const RASTERISER: Option<Rasteriser> = Some(page::rasterise);

/// Returns whether the system asks for reduced motion.
pub fn prefers_reduced_motion() -> bool {
    page::page_reduces_motion()
}

/// Runs what the page asks for.
pub fn main() {
    let mut launch: Launch = page::next_message().unwrap_or_default();
    if launch.excerpts {
        return Window::from_config(app::window(), excerpts::run());
    }
    let browser = Browser { kept: std::mem::take(&mut launch.kept), ..Browser::default() };
    let (hide_names, draws_stills) = (launch.hide_names, launch.stills);
    match launch.into_parts() {
        Some((client, _)) if draws_stills => {
            Window::from_config(app::window(), stills::run(client))
        }
        Some((client, None)) => Window::from_config(app::window(), run_wall(client, hide_names)),
        Some((client, target)) => {
            Window::from_config(app::window(), app::run(browser, client, target))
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
        place: Option<Name>,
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
    Pad {
        pad: usize,
        button: PadButton,
        down: bool,
    },
    Seek {
        tick: Tick,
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
    kept: Kept,
    second_token: String,
    state: Value,
    description: Description,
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
                FromPage::Button { name, alias, place, down, repeat } => {
                    return Some(Input::Button(Button { name, alias, place, down, repeat }));
                }
                FromPage::Key { key, down } => return Some(Input::GameKey { key, down }),
                FromPage::Text { text } => return Some(Input::Text(text)),
                FromPage::Line { text } => return Some(Input::SetLine(text)),
                FromPage::Pad { pad, button, down } => {
                    return Some(Input::Pad { pad, button, down });
                }
                FromPage::Seek { tick } => return Some(Input::Control(Control::Seek(tick))),
                FromPage::Blur => return Some(Input::FocusLost),
                FromPage::CopyLink => self.link_wanted = true,
                FromPage::Wall { .. } => {}
            }
        }
    }

    fn is_touch(&self) -> bool {
        page::page_is_touch()
    }

    fn restore(&mut self, viewer: &mut Viewer, now: Seconds) {
        std::mem::take(&mut self.kept).restore(viewer, now);
    }

    fn describe(&mut self, description: Description) {
        if description != self.description {
            page::post_message(&json!({ "type": "description", "description": description }));
            self.description = description;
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
        if let Some(token) = viewer.second_token().filter(|token| *token != self.second_token) {
            page::post_message(&json!({ "type": "second-token", "text": token }));
            self.second_token = token.into();
        }
        let scene = viewer.frame().map(|frame| &frame.scene);
        if let Some(scene) = scene.filter(|scene| scene.log != self.log) {
            self.log = scene.log.clone();
            let lines: Vec<_> = self.log.lines().map(|line| LogLine::of(line)).collect();
            page::post_message(&json!({ "type": "log", "lines": lines }));
        }
        let scrubber = viewer.scrubber();
        let state = json!({
            "status": viewer.status().message().unwrap_or("live"),
            "refusal": viewer.refusal(),
            "signin": viewer.needs_personal_code(),
            "phase": scene.map(|scene| scene.phase),
            "hold": scene.and_then(Hold::of).map(|it| if it == Hold::Start { "start" } else { "rest" }),
            "following": viewer.following(),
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
    let (mut known, mut captions) = (Value::Null, Vec::new());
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
        if wall.captions() != captions {
            captions = wall.captions().to_vec();
            page::post_message(&json!({ "type": "captions", "captions": captions }));
        }
        let build = wall.showing().find_map(Viewer::welcome).map(|welcome| &welcome.build);
        let state =
            json!({ "tiles": wall.showing().count(), "featured": wall.featured(), "build": build });
        report(&mut known, state);
        page::page_frame_done();
        next_frame().await;
    }
}
