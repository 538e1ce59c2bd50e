//! The screen of a match, with its clock and network in the caller's hands, for the benchmark.

use labcade_client_core::{Client, Seconds, Target, Viewer};
use macroquad::prelude::Vec2;

use crate::{
    app::Context,
    audio::Audio,
    gfx::Gfx,
    platform::Platform,
    session::{DEPTH_PREFERENCE, Session},
    ui,
};

/// A match on screen, in silence. It needs [`open_window`](crate::open_window).
pub struct Driven {
    gfx: Gfx,
    cx: Context,
    session: Session,
}

struct NoPlatform;

impl Platform for NoPlatform {
    fn copy(&mut self, _text: &str) {}
}

impl Driven {
    /// Starts to connect or to load. `in_depth` chooses the 3-D view.
    pub fn new(client: Client, target: Target, in_depth: bool, now: Seconds) -> Self {
        if in_depth {
            client.change_settings(|it| {
                drop(it.preferences.insert(DEPTH_PREFERENCE.into(), "on".into()))
            });
        }
        let (platform, audio) = (Box::new(NoPlatform), Audio::new());
        let cx = Context { client, platform, audio, pointer: Vec2::splat(300.0), now };
        Self { gfx: Gfx::new(), session: Session::new(target, &cx), cx }
    }

    /// What it shows.
    pub fn viewer(&mut self) -> &mut Viewer {
        &mut self.session.viewer
    }

    /// Decodes what has arrived, and works out the frame.
    pub fn update(&mut self, now: Seconds) {
        self.cx.now = now;
        self.session.update(&mut self.cx);
    }

    /// Builds the frame's draw calls.
    pub fn draw(&mut self) {
        self.gfx.frame(|pen| self.session.draw(&ui::pen(&pen), &self.cx));
    }
}
