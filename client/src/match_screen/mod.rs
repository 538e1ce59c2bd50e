//! Shows a match that is being played, watched or replayed, with its menus and panels.

mod bar;
mod header;
mod help;
mod input;
mod network;
mod panel;
mod question;
mod status;

use labcade_client_core::{Control, Seconds, Status, Target, Viewer};
use labcade_shared::{
    Name,
    message::ErrorCode,
    scene::{EntityId, Phase},
};
use macroquad::prelude::{Rect, Vec2, vec2};

use self::{bar::Bar, network::Switch, panel::Panel, status::Toast};
use crate::{
    app::{Context, Exit},
    gfx::Painter,
    render::MatchView,
    ui::{self, Buttons},
};

/// How long the server may take to show a pause that was asked for.
const PAUSE_ROUND_TRIP: Seconds = 1.0;

/// The saved preferences hold this name while the 3-D view is chosen.
pub const VIEW_3D_PREFERENCE: &str = "3d";

/// What a key, a button or a menu's row does.
#[derive(Clone)]
enum Action {
    Control(Control),
    OpenMenu,
    OpenHelp,
    OpenKeys,
    OpenFollow,
    Close,
    Mute,
    Toggle3d,
    Inspect,
    Network,
    Switch(Switch),
    CopyLink,
    Restart,
    Answer(bool),
    DismissAnnouncement,
    Rebind(Name),
    ResetKeys,
    Follow(Option<String>),
    Leave,
    Quit,
}

pub struct MatchScreen {
    target: Target,
    pub viewer: Viewer,
    view: MatchView,
    panel: Option<Panel>,
    bar: Bar,
    buttons: Buttons<Action>,
    shows_network: bool,
    toast: Toast,
    /// Whether the client last asked to pause or to resume, and when.
    pause: (bool, Seconds),
    /// The phase and countdown on screen, and when they began.
    phase: Option<((Phase, u8), Seconds)>,
    /// Where in the world the pointer's button went down, while it is held.
    pressed_at: Option<Vec2>,
    /// The draggable entity that the pointer went down on, and the point in its box.
    grab: Option<(EntityId, Vec2)>,
}

impl MatchScreen {
    pub fn new(target: Target, cx: &Context) -> Self {
        let mut view = MatchView::default();
        view.is_3d = cx.client.settings().preferences.contains_key(VIEW_3D_PREFERENCE);
        let open =
            if cx.platform.asks_before_attempt() { Viewer::new } else { Viewer::asking_first };
        Self {
            viewer: open(&cx.client, target.clone(), cx.now),
            target,
            view,
            panel: None,
            bar: Bar::default(),
            buttons: Buttons::default(),
            shows_network: false,
            toast: Default::default(),
            pause: (false, Seconds::NEG_INFINITY),
            phase: None,
            pressed_at: None,
            grab: None,
        }
    }

    /// Gives up the seat.
    pub fn leave(&mut self) {
        self.viewer.leave();
    }

    pub fn update(&mut self, cx: &mut Context) {
        self.viewer.update(cx.now);
        self.view.update(&mut self.viewer, cx.now);
        self.bar.update(&self.viewer, cx.now);
        if self.is_typing() != self.view.line.is_some() {
            self.view.line = self.is_typing().then(Default::default);
        }
        match &mut self.panel {
            Some(Panel::Code(_)) => {}
            _ if self.viewer.refusal() == Some(ErrorCode::BadCode) => {
                self.panel = Some(Panel::Code(Default::default()));
            }
            Some(Panel::Follow { lobby, .. }) => lobby.update(cx.now),
            _ => {}
        }
        cx.platform.observe(&self.viewer, self.view.line.as_ref().map_or("", |line| line.text()));
        self.play_sounds(cx);
        if let Some(frame) = self.viewer.frame() {
            let stage = &frame.scene.stage;
            let label = self.viewer.contest_label().map_or(0.0, |_| header::LABEL_HEIGHT);
            let size =
                vec2(stage.width.into(), f32::from(stage.height) + label + self.bar_height());
            cx.platform.fit_window(size.max(Vec2::splat(ui::SIDE)));
        }
    }

    /// Plays the sounds of the frame's events and of a new phase. The first frame shows a hint.
    fn play_sounds(&mut self, cx: &mut Context) {
        let Some(frame) = self.viewer.frame() else { return };
        let scene = &frame.scene;
        scene.game.as_str().clone_into(&mut cx.audio.game);
        let mut sounds: Vec<_> =
            frame.events.iter().map(|event| (&event.kind, &event.code)).collect();
        sounds.sort();
        sounds.dedup();
        let mut has_played = false;
        for (kind, code) in sounds {
            has_played |= cx.audio.play(&scene.game, kind, code);
        }
        let phase = (scene.phase, scene.countdown);
        match self.phase.map(|(before, _)| before) {
            Some(before) if before == phase => return,
            Some((before, _)) => match scene.phase {
                Phase::Countdown => cx.play_ui_sound("match.count"),
                Phase::Playing if before == Phase::Countdown => cx.play_ui_sound("match.go"),
                Phase::Won | Phase::Ended if !has_played => cx.play_ui_sound("match.won"),
                Phase::Lost if !has_played => cx.play_ui_sound("match.lost"),
                _ => {}
            },
            None if self.is_typing() => {}
            None if scene.stage.has_depth => self.show_toast("?: help   V: 3-D view", cx),
            None => self.show_toast("?: help   Esc: menu", cx),
        }
        self.phase = Some((phase, cx.now));
    }

    pub fn draw(&mut self, painter: &Painter, cx: &Context) {
        self.buttons.clear();
        let question = self.viewer.question();
        let has_ended = matches!(self.viewer.status(), Status::Ended(_));
        self.view.is_covered = self.panel.is_some() || question.is_some() || has_ended;
        self.view.pointer = Some(cx.pointer).filter(|_| self.panel.is_none());
        let all = painter.bounds();
        let top = header::draw(painter, &self.viewer, &mut self.buttons, cx);
        let picture = Rect { y: top, h: (all.h - top - self.bar_height()).max(1.0), ..all };
        self.view.draw(painter, picture, &self.viewer, cx.now);
        let under = Rect { y: picture.bottom(), h: self.bar_height(), ..all };
        self.bar.draw(painter, under, &self.viewer, &mut self.buttons, cx);
        if self.shows_network {
            network::draw(painter, &self.viewer, &mut self.buttons, cx);
        }
        let is_asking_for_code = matches!(self.panel, Some(Panel::Code(_)));
        status::draw(painter, picture, &self.viewer, is_asking_for_code, &mut self.buttons, cx);
        if let Some(question) = question {
            self.buttons.clear();
            question::draw(painter, &question, &mut self.buttons, cx);
        }
        self.draw_panel(painter, cx);
        self.toast.draw(painter, picture, cx.now);
    }

    fn bar_height(&self) -> f32 {
        if self.is_player() { 0.0 } else { bar::HEIGHT }
    }

    fn is_player(&self) -> bool {
        self.viewer.seat().is_some()
    }

    fn is_typing(&self) -> bool {
        self.is_player() && self.viewer.controls().is_some_and(|controls| controls.typing)
    }

    fn is_over(&self) -> bool {
        self.viewer.frame().is_some_and(|frame| frame.scene.phase.is_over())
    }

    fn has_depth(&self) -> bool {
        self.viewer.frame().is_some_and(|frame| frame.scene.stage.has_depth)
    }

    fn show_toast(&mut self, message: &str, cx: &Context) {
        self.toast = Toast::new(message, cx.now);
    }

    /// Opens or closes a panel. A one-seat match is paused while a panel is open.
    fn set_panel(&mut self, panel: Option<Panel>, cx: &Context) {
        self.release_all(cx);
        self.toast = Default::default();
        let wanted = panel.is_some();
        self.panel = panel;
        let Some(frame) = self.viewer.frame().filter(|_| self.is_player()) else { return };
        let (asked, when) = self.pause;
        // The instructor's pause hides whether the player's own is on.
        let is_paused = if cx.now - when < PAUSE_ROUND_TRIP || self.viewer.is_paused_by_instructor()
        {
            asked
        } else {
            frame.scene.phase == Phase::Paused
        };
        if frame.scene.players.len() < 2 && !self.is_over() && is_paused != wanted {
            self.viewer.toggle_pause(cx.now);
            self.pause = (wanted, cx.now);
        }
    }

    fn release_all(&mut self, cx: &Context) {
        self.viewer.release_all(cx.now);
        (self.pressed_at, self.view.dragged) = (None, None);
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Option<Exit> {
        match action {
            Action::Control(control) => self.viewer.control(control, cx.now),
            Action::OpenMenu => self.set_panel(Some(Panel::Menu(Default::default())), cx),
            Action::OpenHelp => self.set_panel(Some(Panel::Help { scroll: 0.0 }), cx),
            Action::OpenKeys => {
                self.set_panel(Some(Panel::Keys { menu: Default::default(), asking: None }), cx)
            }
            Action::OpenFollow => self.set_panel(Some(Panel::follow(cx)), cx),
            Action::Close => self.set_panel(None, cx),
            Action::Mute => {
                cx.client.change_settings(|settings| settings.muted ^= true);
                self.show_toast(
                    if cx.client.settings().muted { "Sound off" } else { "Sound on" },
                    cx,
                );
            }
            Action::Toggle3d if !self.has_depth() => {
                self.show_toast("This game has no 3-D view", cx)
            }
            Action::Toggle3d => {
                self.view.is_3d ^= true;
                cx.client.change_settings(|settings| {
                    if self.view.is_3d {
                        settings.preferences.insert(VIEW_3D_PREFERENCE.into(), "on".into());
                    } else {
                        settings.preferences.remove(VIEW_3D_PREFERENCE);
                    }
                });
            }
            Action::Inspect => self.view.inspecting ^= true,
            Action::Network => self.shows_network ^= true,
            Action::Switch(switch) => switch.step(&mut self.viewer),
            Action::CopyLink => match self.viewer.link() {
                Some(link) => {
                    cx.platform.copy(&link);
                    self.show_toast(&format!("Copied {link}"), cx);
                }
                None => self.show_toast("A replay from a file has no link", cx),
            },
            Action::Restart => {
                self.set_panel(None, cx);
                self.viewer.play_again(cx.now);
                let has_others = self.viewer.frame().is_some_and(|it| it.scene.players.len() > 1);
                if has_others && self.viewer.question().is_none() {
                    self.show_toast("It starts when everyone has asked", cx);
                }
            }
            Action::Answer(false) if !self.is_player() => return Some(Exit::Quit),
            Action::Answer(yes) => self.viewer.answer(yes, cx.now),
            Action::DismissAnnouncement => self.viewer.dismiss_announcement(),
            Action::Rebind(key) => {
                if let Some(Panel::Keys { asking, .. }) = &mut self.panel {
                    *asking = Some(key);
                }
            }
            Action::ResetKeys => cx.client.reset_bindings(&self.viewer.welcome()?.game),
            Action::Follow(name) => {
                self.set_panel(None, cx);
                self.viewer.follow(name.as_deref(), cx.now);
            }
            Action::Leave => return Some(Exit::Lobby),
            Action::Quit => return Some(Exit::Quit),
        }
        None
    }
}
