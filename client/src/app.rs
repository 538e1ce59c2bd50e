//! Runs the main loop, and switches between the lobby and a match.

use labcade_client_core::{Client, Seconds, Target};
use macroquad::prelude::{Conf, Vec2, get_time, is_quit_requested, next_frame, prevent_quit};

use crate::{
    audio::Audio,
    gfx::Gfx,
    input::{Input, Inputs},
    lobby::LobbyScreen,
    match_screen::MatchScreen,
    platform::Platform,
    ui,
};

/// The state that every screen works with.
pub struct Context {
    pub client: Client,
    pub platform: Box<dyn Platform>,
    pub audio: Audio,
    /// Where the pointer last was, in device pixels.
    pub pointer: Vec2,
    pub now: Seconds,
}

impl Context {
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
    let (platform, audio) = (Box::new(platform), Audio::new());
    let mut cx = Context { client, platform, audio, pointer: Vec2::NEG_ONE, now: get_time() };
    let mut has_seen_lobby = false;
    let mut screen = Screen::Lobby;
    let mut exit = Some(target.map_or(Exit::Lobby, Exit::Open));
    loop {
        cx.now = get_time();
        for input in inputs.take(&mut *cx.platform) {
            if let Input::Pointer(at) = input {
                cx.pointer = at;
            }
            exit = exit.or_else(|| match &mut screen {
                Screen::Lobby => lobby.handle(&input, &mut cx),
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
                screen = Screen::Match(Box::new(MatchScreen::new(target, &cx)))
            }
            Some(_) if cx.platform.go_to_lobby() => return,
            Some(Exit::Quit) if !has_seen_lobby => return,
            Some(_) => (screen, has_seen_lobby) = (Screen::Lobby, true),
        }
        cx.audio.is_on = cx.platform.has_sound() && !cx.client.settings().muted;
        cx.audio.update();
        match &mut screen {
            Screen::Lobby => {
                lobby.update(&mut cx);
                gfx.frame(|painter| lobby.draw(&ui::painter(&painter), &cx));
            }
            Screen::Match(match_screen) => {
                match_screen.update(&mut cx);
                gfx.frame(|painter| match_screen.draw(&ui::painter(&painter), &cx));
            }
        }
        next_frame().await;
        cx.platform.end_frame();
    }
}
