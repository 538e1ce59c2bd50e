//! Runs the main loop, and switches between the lobby and a match.

use std::cell::RefCell;

use labcade_client_core::{Client, Seconds, Target};
use macroquad::prelude::{Conf, Vec2, get_time, is_quit_requested, next_frame, prevent_quit};

use crate::{
    audio::Audio,
    gfx::Gfx,
    input::{Input, Inputs},
    lobby::LobbyScreen,
    match_screen::MatchScreen,
    platform::Platform,
    preferences,
    ui::{self, Description},
};

/// The state that every screen works with.
pub struct Context {
    pub client: Client,
    pub platform: Box<dyn Platform>,
    pub audio: Audio,
    /// Where the pointer last was, in device pixels.
    pub pointer: Vec2,
    pub now: Seconds,
    /// Whether the user has a finger for a pointer, and so needs large buttons and no key hints.
    pub is_touch: bool,
    /// Whether the last press came from a gamepad.
    pub uses_pad: bool,
    /// What this frame's menus and cards say and offer.
    pub description: RefCell<Description>,
}

impl Context {
    pub fn new(client: Client, platform: Box<dyn Platform>, now: Seconds) -> Self {
        let (is_touch, description) = (platform.is_touch(), RefCell::default());
        let (audio, pointer) = (Audio::new(), Vec2::NEG_ONE);
        Self { client, platform, audio, pointer, now, is_touch, uses_pad: false, description }
    }

    /// Returns a hint about keys, or nothing if the user may have no keyboard.
    pub fn key_hint<'a>(&self, hint: &'a str) -> &'a str {
        if self.is_touch { "" } else { hint }
    }

    /// Plays one of the menus' sounds.
    pub fn play_ui_sound(&self, name: &str) {
        self.audio.play(labcade_art::UI_SHEET, name, "");
    }
}

/// Where a screen sends its user.
pub enum Exit {
    Lobby,
    Open(Target),
    /// Quits the program, or goes back to the lobby if the user has been there.
    Quit,
}

enum Screen {
    Lobby,
    Match(Box<MatchScreen>),
}

/// Returns the window's settings.
pub fn window() -> Conf {
    let side = ui::SIDE as i32;
    Conf {
        window_title: "Labcade".into(),
        window_width: side,
        window_height: side,
        high_dpi: true,
        sample_count: 1,
        ..Conf::default()
    }
}

/// Shows a target, or else the lobby, until the user leaves.
pub async fn run(platform: impl Platform + 'static, client: Client, target: Option<Target>) {
    prevent_quit();
    let gfx = Gfx::new();
    let mut inputs = Inputs::new();
    let mut lobby = LobbyScreen::new(&client);
    let mut cx = Context::new(client.with_holds(), Box::new(platform), get_time());
    let mut has_seen_lobby = false;
    let mut screen = Screen::Lobby;
    let mut exit = Some(target.map_or(Exit::Lobby, Exit::Open));
    loop {
        (cx.now, cx.is_touch) = (get_time(), cx.platform.is_touch());
        for input in inputs.take(&mut *cx.platform) {
            match input {
                Input::Pointer(at) => cx.pointer = at,
                Input::Pad { .. } => cx.uses_pad = true,
                Input::Button(_) => cx.uses_pad = false,
                _ => {}
            }
            exit = exit.or_else(|| match &mut screen {
                Screen::Lobby => lobby.handle(&input.for_menus(), &mut cx),
                Screen::Match(match_screen) => match_screen.handle(&input, &mut cx),
            });
        }
        if let Screen::Match(match_screen) = &mut screen
            && (exit.is_some() || is_quit_requested())
        {
            match_screen.leave();
        }
        match exit.take() {
            _ if is_quit_requested() => return,
            None => {}
            Some(Exit::Open(target)) => {
                let mut opened = Box::new(MatchScreen::new(target, &cx));
                cx.platform.restore(&mut opened.viewer, cx.now);
                screen = Screen::Match(opened);
            }
            Some(_) if cx.platform.go_to_lobby() => return,
            Some(Exit::Quit) if !has_seen_lobby => return,
            Some(_) => (screen, has_seen_lobby) = (Screen::Lobby, true),
        }
        cx.audio.is_on = cx.platform.has_sound() && !cx.client.settings().muted;
        cx.audio.update();
        gfx.reduces_motion.set(preferences::reduces_motion(&cx.client));
        match &mut screen {
            Screen::Lobby => {
                cx.audio.leave_match();
                lobby.update(&mut cx);
                gfx.frame(|painter| lobby.draw(&ui::painter(&painter, &cx), &cx));
            }
            Screen::Match(match_screen) => {
                match_screen.update(&mut cx);
                gfx.frame(|painter| match_screen.draw(&ui::painter(&painter, &cx), &cx));
            }
        }
        cx.platform.describe(cx.description.take());
        next_frame().await;
        cx.platform.end_frame();
    }
}
