//! The loop that every screen runs in.

use labcade_client_core::{Client, Seconds, Target};
use macroquad::prelude::{Conf, Vec2, get_time, is_quit_requested, next_frame, prevent_quit};

use crate::{
    audio::Audio,
    gfx::Gfx,
    input::{Input, Inputs},
    lobby::LobbyScreen,
    platform::Platform,
    session::Session,
    ui,
};

/// What every screen works with.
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
    pub fn chime(&self, name: &str) {
        self.audio.play(labcade_art::UI_SHEET, name, "");
    }
}

/// Where a screen sends its user.
pub enum Exit {
    Lobby,
    Open(Target),
    /// Out of the program, unless it began in the lobby.
    Quit,
}

enum Screen {
    Lobby,
    Session(Box<Session>),
}

/// The window's settings.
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
                Screen::Session(session) => session.handle(&input, &mut cx),
            });
        }
        if let Screen::Session(session) = &mut screen
            && (exit.is_some() || is_quit_requested())
        {
            session.leave();
        }
        match exit.take() {
            _ if is_quit_requested() => return,
            None => {}
            Some(Exit::Open(target)) => {
                screen = Screen::Session(Box::new(Session::new(target, &cx)))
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
                gfx.frame(|pen| lobby.draw(&ui::pen(&pen), &cx));
            }
            Screen::Session(session) => {
                session.update(&mut cx);
                gfx.frame(|pen| session.draw(&ui::pen(&pen), &cx));
            }
        }
        next_frame().await;
        cx.platform.end_frame();
    }
}
