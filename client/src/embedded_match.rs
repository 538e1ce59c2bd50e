//! Lets the benchmark run a match's screen on its own clock and network.

use labcade_client_core::{Client, Seconds, Target, Viewer};
use macroquad::prelude::Vec2;

use crate::{
    app::Context, gfx::Gfx, match_screen::MatchScreen, platform::Platform, preferences, ui,
};

/// A match's screen with no sound, whose frames the caller runs. It needs
/// [`open_window`](crate::open_window).
pub struct EmbeddedMatch {
    gfx: Gfx,
    cx: Context,
    match_screen: MatchScreen,
}

struct NoPlatform;

impl Platform for NoPlatform {
    fn copy(&mut self, _text: &str) {}
}

impl EmbeddedMatch {
    /// Starts to connect to the target, or to load it. `is_3d` chooses the 3-D view.
    pub fn new(client: Client, target: Target, is_3d: bool, now: Seconds) -> Self {
        if is_3d {
            preferences::set_3d(&client, true);
        }
        let cx = Context {
            pointer: Vec2::splat(300.0),
            ..Context::new(client, Box::new(NoPlatform), now)
        };
        Self { gfx: Gfx::new(), match_screen: MatchScreen::new(target, &cx), cx }
    }

    /// Returns the match's viewer.
    pub fn viewer(&mut self) -> &mut Viewer {
        &mut self.match_screen.viewer
    }

    /// Decodes what has arrived, and works out the frame.
    pub fn update(&mut self, now: Seconds) {
        self.cx.now = now;
        self.match_screen.update(&mut self.cx);
    }

    /// Builds the frame's draw calls.
    pub fn draw(&mut self) {
        self.gfx
            .frame(|painter| self.match_screen.draw(&ui::painter(&painter, &self.cx), &self.cx));
        self.cx.description.take();
    }
}
